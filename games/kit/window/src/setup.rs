//! What a match is to be, before it starts.

use std::path::PathBuf;

use instep_core::{Rules, State, state};
use instep_peer::{Ghost, Link, Options, ReplayMatch};
use instep_replay::Replay;

use crate::Error;

/// The kind of a match and its options, for [`Match::start`](crate::Match::start).
#[derive(Clone)]
#[must_use]
pub struct Setup {
    pub(crate) place: Place,
    pub(crate) options: Options,
    pub(crate) ghost: Option<Opener<Ghost>>,
    pub(crate) record: Record,
    /// Whether a link or a command line asked for it, and no menu.
    pub(crate) is_asked: bool,
    /// The first mistake in it, which starting it reports.
    pub(crate) mistake: Option<Error>,
}

#[derive(Clone)]
pub enum Place {
    Local,
    Room(Link),
    Replay(Opener<ReplayMatch>),
    /// A local match of the program before its rebuild, and whether it was paused.
    Resumed(Replay, bool),
}

/// A replay, and what opens it. Only a program that makes one has the code for that.
pub struct Opener<T> {
    replay: Replay,
    open: fn(&Replay, &Rules) -> anyhow::Result<T>,
}

impl<T> Opener<T> {
    pub fn open(&self, rules: &Rules) -> anyhow::Result<T> {
        (self.open)(&self.replay, rules)
    }
}

impl<T> Clone for Opener<T> {
    fn clone(&self) -> Self {
        Self {
            replay: self.replay.clone(),
            open: self.open,
        }
    }
}

/// Where a native match is recorded.
#[derive(Clone, Debug, PartialEq)]
pub enum Record {
    /// To this file or, given none, among the recent recordings.
    To(Option<PathBuf>),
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

    /// On this machine: one person, and bots in the other seats.
    pub fn local() -> Self {
        Self::new(Place::Local, Options::default())
    }

    /// On this machine, against a dummy, with the settings of [`View::TRAINING`](instep_view::View::TRAINING).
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
        let setup = Self::new(
            Place::Replay(Opener {
                replay: replay.clone(),
                open: ReplayMatch::new,
            }),
            Options::default(),
        );
        Self {
            record: Record::Nowhere,
            ..setup.watching()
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
            ghost: Some(Opener {
                replay: replay.clone(),
                open: Ghost::new,
            }),
            ..self
        }
    }

    /// Starts only once so many players are in the room.
    pub fn waiting_for(self, players: u8) -> Self {
        self.with_option("players", &players.to_string())
    }

    /// Takes no seat.
    pub fn watching(self) -> Self {
        self.with_option("watch", "true")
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
    /// if a rebuild brings their match back.
    pub fn people(&self) -> u8 {
        match self.place {
            Place::Resumed(..) => 0,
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
