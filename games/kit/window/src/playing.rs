//! A match as a value.

use std::any::Any;
use std::cell::{Ref, RefCell, RefMut};
use std::fmt;
use std::rc::Rc;
use std::time::Duration;

use instep_core::{Game, Seat, World};
use instep_netcode::{Notice, PeerReport, PeerState};
use instep_replay::Replay;
use instep_view::{View, backend};

use crate::running::{self, Running};
use crate::setup::{Place, Record};
use crate::{Error, Setup, Window, platform};

/// A shorter wait for a player is not worth a word.
const NOTABLE_PAUSE: Duration = Duration::from_millis(700);

/// A match of the window's game: local, in a room, in training or from a replay.
///
/// In a frame with no [`update`](Self::update), as under a pause menu, a match on this machine stands
/// still, and one in a room goes on with nothing pressed. Dropping it leaves it, and completes its recording.
pub struct Match {
    pub(crate) window: Window,
    pub(crate) running: Rc<RefCell<Running>>,
}

/// How a match is going. It prints as a line for the player.
#[derive(Clone, Debug, PartialEq)]
#[non_exhaustive]
pub enum Status {
    /// There is no world to draw yet, for this reason.
    Waiting(String),
    /// All is well.
    Playing,
    /// It plays near the player, and this share of the rest of the world has arrived.
    Loading(f32),
    /// It has stood still for so long, as a player is out of reach.
    Paused(Duration),
    /// The room has gone on without this peer, which is trying to return.
    Away,
    /// It cannot go on, for this reason.
    Over(String),
}

impl Match {
    /// Starts a match, or begins to enter its room. The window's devices are shared out among its people.
    ///
    /// # Errors
    /// If the setup is wrong. A room that cannot be reached shows later, as [`Status::Over`].
    pub fn start(window: &Window, mut setup: Setup) -> Result<Self, Error> {
        setup.mistake.take().map_or(Ok(()), Err)?;
        let layout = window.0.assets.borrow().rules.layout().player.clone();
        if (setup.options.chosen_players.iter())
            .any(|it| instep_core::state::Value::from_bytes(&layout, it).is_err())
        {
            return Err(anyhow::anyhow!("`with_player` takes the game's own `Player`").into());
        }
        let people = setup.options.people();
        let running = Rc::new(RefCell::new(Running::new(window, setup)?));
        if people > 0 {
            window.0.devices.borrow_mut().set_people(people);
        }
        window.0.matches.borrow_mut().push(Rc::clone(&running));
        Ok(Self {
            window: window.clone(),
            running,
        })
    }

    /// Plays the ticks that are due, with what the people at this screen press.
    pub fn update(&mut self) {
        let mut running = self.running.borrow_mut();
        running.is_played = true;
        let picture = running.game.as_ref().and_then(|it| it.picture());
        if picture.is_some_and(|it| !it.seats.is_empty()) && running.setup.options.people() > 0 {
            self.window.0.devices.borrow_mut().keep();
        }
        running.advance(&self.window, self.window.0.now.get());
    }

    /// Has the view draw it and play its sounds, once there is a world.
    pub fn draw(&mut self) {
        let mut running = self.running.borrow_mut();
        let moves = match &running.game {
            Some(running::Game::Room(..)) => true,
            game => running.is_played && !game.as_ref().is_some_and(running::Game::is_paused),
        };
        running.show(
            &self.window,
            if moves { self.window.dt() } else { 0.0 },
            true,
        );
        backend::begin(backend::window());
    }

    /// How it is going.
    pub fn status(&self) -> Status {
        let (running, report) = (self.running.borrow(), self.report());
        let paused = report.paused_ms.map(Duration::from_millis);
        match (&running.ending, &running.game, report.snapshot_progress) {
            (Some(why), ..) => Status::Over(why.clone()),
            (_, None, _) => Status::Waiting("Connecting".into()),
            (_, Some(game @ running::Game::Room(peer, _)), _) if game.picture().is_none() => {
                Status::Waiting(peer.driver.progress().to_string())
            }
            (.., Some(share)) => Status::Loading(share),
            _ if report.state == PeerState::Away => Status::Away,
            _ => (paused.filter(|it| *it >= NOTABLE_PAUSE)).map_or(Status::Playing, Status::Paused),
        }
    }

    /// Its figures: ping, jitter, route, lag, rollbacks; and who waits for a seat.
    pub fn report(&self) -> PeerReport {
        (self.running.borrow().game.as_ref())
            .map_or_else(PeerReport::default, running::Game::report)
    }

    /// The next thing to tell the player, such as that somebody has joined.
    pub fn poll_notice(&mut self) -> Option<Notice> {
        self.running.borrow_mut().notices.pop_front()
    }

    /// The newest world that no rollback can change, to read a result from.
    ///
    /// # Panics
    /// If `G` is not the window's game.
    pub fn confirmed<G: Game>(&self) -> Option<Ref<'_, World<G>>> {
        Ref::filter_map(self.running.borrow(), |it| {
            Some(it.game.as_ref()?.picture()?.confirmed.typed())
        })
        .ok()
    }

    /// The seats of this peer's players: the people's, then the bots'.
    pub fn seats(&self) -> Vec<Seat> {
        let running = self.running.borrow();
        let picture = running.game.as_ref().and_then(|it| it.picture());
        picture.map_or_else(Vec::new, |it| it.seats.to_vec())
    }

    /// In a room, asks for seats. If none are free it watches on, from the back of the queue, which
    /// the [`report`](Self::report) has.
    pub fn sit(&mut self) {
        self.running.borrow_mut().set_wants_seat(&self.window, true);
    }

    /// In a room, gives up its seats or its place in the queue, and watches on.
    pub fn stand(&mut self) {
        self.running
            .borrow_mut()
            .set_wants_seat(&self.window, false);
    }

    /// Whether it has seats that it keeps, or waits for some.
    pub fn wants_seat(&self) -> bool {
        let running = self.running.borrow();
        running.wants_seat().unwrap_or(!running.setup.options.watch)
    }

    /// Goes back to the tick that was [taken over](Setup::take_over), or to the state that training has
    /// saved. Tells whether there is one. The attempt stays in the recording, as a branch.
    pub fn try_again(&mut self) -> bool {
        let mut running = self.running.borrow_mut();
        let Some(running::Game::Local(local, journal)) = &mut running.game else {
            return false;
        };
        let is_back = local.load_state(journal);
        running.restored |= is_back;
        is_back
    }

    /// Its view, once there is a world, to hand it an option such as a skin.
    pub fn view<V: View>(&mut self) -> Option<RefMut<'_, V>> {
        let running = self.running.borrow_mut();
        RefMut::filter_map(running, |it| {
            (&mut **it.view.as_mut()? as &mut dyn Any).downcast_mut()
        })
        .ok()
    }

    /// The link to send to a friend, if it is in a room.
    pub fn invitation(&self) -> Option<String> {
        let running = self.running.borrow();
        let Place::Room(link) = &running.setup.place else {
            return None;
        };
        Some(platform::invitation(
            &running.setup.options.invitation(link),
        ))
    }

    /// All that has been played of it, for [`Setup::replay`] or [`Setup::with_ghost`].
    pub fn replay(&mut self) -> Result<Replay, Error> {
        Ok(self.running.borrow_mut().replay()?)
    }

    /// The same again. For a room that is a new one, in which all who ask for this meet, and which
    /// waits for as many players as this one has had. If it never began, it is the same room.
    pub fn rematch(&self) -> Setup {
        let running = self.running.borrow();
        let (old, players) = (running.setup.clone(), running.most_players.min(255) as u8);
        let mut setup = Setup {
            record: Record::To(None),
            is_asked: false,
            ..old
        };
        match setup.place {
            Place::Room(_) if players == 0 => setup,
            Place::Room(link) => {
                (setup.place, setup.options.listed) =
                    (Place::Room(link.next().without_option("listed")), false);
                let players = players.max(setup.options.players.unwrap_or(0));
                setup.waiting_for(players)
            }
            Place::Replay(_) => Setup {
                record: Record::Nowhere,
                ..setup
            },
            Place::TakenOver(_) => setup,
            Place::Local | Place::Resumed(..) => Setup {
                place: Place::Local,
                ..setup
            },
        }
    }

    /// Gives up its seats, as dropping it does.
    pub fn leave(self) {}
}

impl fmt::Debug for Match {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_tuple("Match").field(&self.status()).finish()
    }
}

impl fmt::Display for Status {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::Waiting(why) | Self::Over(why) => f.write_str(why),
            Self::Playing => f.write_str("Playing"),
            Self::Loading(_) => f.write_str("Loading the rest of the world"),
            Self::Paused(time) => write!(f, "Waiting for a player, {} s", time.as_secs()),
            Self::Away => f.write_str("Lost touch with the room; returning"),
        }
    }
}
