//! What a match is to be, before it starts.

use std::cell::Cell;
use std::path::PathBuf;
use std::rc::Rc;

use instep_core::{Rules, Seat, State, Tick, state};
use instep_replay::Replay;

use crate::{Error, Ghost, Link, LocalMatch, Options, ReplayMatch};

/// The kind of a match and its options, for `Match::start`.
#[derive(Clone)]
#[must_use]
pub struct Setup {
    #[doc(hidden)]
    pub place: Place,
    #[doc(hidden)]
    pub options: Options,
    pub(crate) ghost: Option<Opener<Ghost>>,
    #[doc(hidden)]
    pub record: Record,
    /// Whether a link or a command line asked for it, and no menu.
    #[doc(hidden)]
    pub is_asked: bool,
    /// The first mistake in it, which starting it reports.
    pub(crate) mistake: Option<Error>,
}

/// Where a match is played.
#[derive(Clone)]
pub enum Place {
    /// On this machine.
    Local,
    /// In this room.
    Room(Link),
    /// Nowhere: it is a recording.
    Replay(Opener<ReplayMatch>),
    /// On this machine, from a tick of a recording.
    TakenOver(Opener<LocalMatch>),
    /// A local match of the program before its rebuild, and whether it was paused.
    Resumed(Replay, bool),
}

/// What makes something of a replay. Only a program that has one has the code for that.
pub struct Opener<T> {
    open: Open<T>,
    /// What it has made already, to find mistakes early.
    pub(crate) ready: Rc<Cell<Option<T>>>,
}

type Open<T> = Rc<dyn Fn(&Rules, &Options) -> anyhow::Result<T>>;

impl<T> Opener<T> {
    fn new(
        replay: &Replay,
        open: impl Fn(&Replay, &Rules, &Options) -> anyhow::Result<T> + 'static,
    ) -> Self {
        let replay = replay.clone();
        Self {
            open: Rc::new(move |rules, options| open(&replay, rules, options)),
            ready: Rc::default(),
        }
    }

    pub(crate) fn open(&self, rules: &Rules, options: &Options) -> anyhow::Result<T> {
        (self.ready.take()).map_or_else(|| (self.open)(rules, options), Ok)
    }
}

impl<T> Clone for Opener<T> {
    fn clone(&self) -> Self {
        Self {
            open: self.open.clone(),
            ready: self.ready.clone(),
        }
    }
}

/// Where a match is recorded.
#[derive(Clone, Debug, PartialEq)]
pub enum Record {
    /// To this file or, given none, among the recent recordings.
    To(Option<PathBuf>),
    /// It is not.
    Nowhere,
}

impl Setup {
    pub(crate) fn new(place: Place, options: Options) -> Self {
        Self {
            place,
            options,
            ghost: None,
            record: Record::To(None),
            is_asked: false,
            mistake: None,
        }
    }

    /// The reverse of [`Running::query_to_resume`](crate::Running::query_to_resume).
    #[doc(hidden)]
    pub fn resumed(query: &str, played: Replay) -> anyhow::Result<Self> {
        let link: Link = format!("lan://game/room?{query}").parse()?;
        let place = Place::Resumed(played, link.option("paused")?.unwrap_or(false));
        Ok(Self::new(place, Options::new(Some(&link), &[])?))
    }

    /// On this machine: one person, and bots in the other seats.
    pub fn local() -> Self {
        Self::new(Place::Local, Options::default())
    }

    /// On this machine, against a dummy, with the settings of `View::TRAINING`.
    pub fn training() -> Self {
        Self::local().with_option("training", "true")
    }

    /// In the room of `link`, with the link's options. Whoever comes first founds it.
    pub fn join(link: &Link) -> Self {
        let options = Options::new(Some(link), &[]).map_err(Error::from);
        Self {
            mistake: options.as_ref().err().cloned(),
            ..Self::new(Place::Room(link.clone()), options.unwrap_or_default())
        }
    }

    /// A recording, played in real time.
    pub fn replay(replay: &Replay) -> Self {
        let opener = Opener::new(replay, |replay, rules, _| ReplayMatch::new(replay, rules));
        (Self::new(Place::Replay(opener), Options::default()).watching()).unrecorded()
    }

    /// On this machine, from `tick` of a recording: one person plays `seat`, or else the first that is
    /// playing, and the others do what was recorded. [`Match::try_again`](crate::Match::try_again) goes
    /// back to that tick.
    #[doc(alias = "replay_takeover")]
    pub fn take_over(replay: &Replay, tick: Tick, seat: Option<Seat>) -> Self {
        let opener = Opener::new(replay, move |replay, rules, options| {
            LocalMatch::taking_over(replay, rules, tick, seat, options.local_lag())
        });
        Self::new(Place::TakenOver(opener), Options::default())
    }

    /// Is not recorded.
    pub fn unrecorded(self) -> Self {
        Self {
            record: Record::Nowhere,
            ..self
        }
    }

    /// So many people play at this screen.
    pub fn with_people(mut self, count: u8) -> Self {
        self.options.local = Some(count);
        self
    }

    /// This peer brings so many bots.
    pub fn with_bots(mut self, count: u8) -> Self {
        self.options.bots = Some(count);
        self
    }

    /// Gives the next local player this [`Game::Player`](instep_core::Game::Player), such as a character:
    /// first the people, then the bots.
    pub fn with_player(mut self, player: &impl State) -> Self {
        self.options.chosen_players.push(state::to_bytes(player));
        self
    }

    /// Uses these [`Game::Settings`](instep_core::Game::Settings), if this peer founds the match.
    pub fn with_settings(mut self, settings: &impl State) -> Self {
        self.options.chosen_settings = Some(state::to_bytes(settings));
        self
    }

    /// Races against a recording.
    pub fn with_ghost(self, replay: &Replay) -> Self {
        Self {
            ghost: Some(Opener::new(replay, |replay, rules, _| {
                Ghost::new(replay, rules)
            })),
            ..self
        }
    }

    /// Starts only once so many players are in the room.
    pub fn waiting_for(self, players: u8) -> Self {
        self.with_option("players", &players.to_string())
    }

    /// Takes no seat, until [`Match::sit`](crate::Match::sit).
    pub fn watching(self) -> Self {
        self.with_option("watch", "true")
    }

    /// Watches a room that others are in, so that the player sees the [`report`](crate::Match::report)
    /// of ping, jitter and lag before accepting with [`Match::sit`](crate::Match::sit).
    pub fn asking(self) -> Self {
        self.with_option("ask", "true")
    }

    /// Sets any option that a link takes, such as `lag` or `name`.
    pub fn with_option(mut self, name: &str, value: &str) -> Self {
        if let Err(cause) = self.options.set(name, value) {
            self.mistake
                .get_or_insert(cause.context(format!("{name}={value}")).into());
        }
        if let Place::Room(link) = &mut self.place
            && ["players", "listed"].contains(&name)
        {
            *link = link.clone().with_option(name, value);
        }
        self
    }

    /// How many people at this screen have still to choose what they bring: none if they only watch, or
    /// go on with a match that was played before.
    pub fn people(&self) -> u8 {
        match self.place {
            Place::Resumed(..) | Place::TakenOver(_) => 0,
            _ => self.options.people() as u8,
        }
    }

    /// Whether nothing was asked for but to play: it is local, with no option but a name.
    pub fn is_plain(&self) -> bool {
        let named = |mut options: Options| options.set("name", "").map(|()| options).ok();
        matches!(
            (&self.place, &self.ghost, &self.record),
            (Place::Local, None, Record::To(None))
        ) && named(self.options.clone()) == named(Options::default())
    }
}

impl std::fmt::Debug for Setup {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        // A room's name and a host's key are secrets.
        f.debug_struct("Setup")
            .field("people", &self.people())
            .finish_non_exhaustive()
    }
}
