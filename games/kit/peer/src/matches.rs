//! A match for a renderer other than instep's own.

use std::cell::RefCell;
use std::fmt;
use std::rc::Rc;

use instep_core::{AnyWorld, Encoded, Files, Game, Rules, Seat, Tick};
use instep_netcode::{Companion, Controller, CueEvent, Notice, PeerReport, Picture};
use instep_replay::Replay;

use crate::platform::{matches, now};
use crate::{Error, GameInfo, Running, Setup, Status};

/// A game with its assets loaded, and the match that was asked for. Cheap to clone.
#[derive(Clone)]
pub struct Launch {
    info: GameInfo,
    rules: Rules,
    asked: Setup,
}

impl Launch {
    /// For a program that takes no command line. It asks for a match on this machine.
    ///
    /// # Errors
    /// If an asset is wrong.
    pub fn of<G: Game>() -> Result<Self, Error> {
        let info = GameInfo::of::<G>();
        Ok(Self::new(&info, info.load()?, Setup::local()))
    }

    #[doc(hidden)]
    pub fn new(info: &GameInfo, rules: Rules, asked: Setup) -> Self {
        let info = info.clone();
        Self { info, rules, asked }
    }

    /// What the command line or the page's address asks for.
    pub fn asked(&self) -> Setup {
        self.asked.clone()
    }

    /// The game's rules.
    pub fn rules(&self) -> &Rules {
        &self.rules
    }

    /// The game's assets as files, the same natively and in a page.
    pub fn files(&self) -> &Files {
        self.rules.files()
    }
}

/// A match with no window: local, in a room, in training or from a replay.
///
/// Each frame, [`update`](Self::update) it, take its cues, and draw its picture. It is recorded as a
/// window's is. Dropping it leaves it, and completes the recording.
pub struct Match(Rc<RefCell<Running>>);

impl Match {
    /// Starts a match, or begins to enter its room.
    ///
    /// # Errors
    /// If the setup is wrong. A room that cannot be reached shows later, as [`Status::Over`].
    pub fn start(launch: &Launch, setup: Setup) -> Result<Self, Error> {
        let running = Running::new(&launch.info, launch.rules.clone(), setup)?;
        let running = Rc::new(RefCell::new(running));
        matches::keep_alive(&running);
        Ok(Self(running))
    }

    /// Plays the ticks that are due. `people` is asked for the inputs of the people at this screen, and
    /// the game's bot for those of its other players.
    pub fn update(&mut self, people: &mut dyn Controller) {
        let running = &mut *self.0.borrow_mut();
        advance(running, people);
        matches::announce(running);
    }

    /// Lets a frame pass in its place: a match on this machine stands still, and a room goes on with
    /// nothing pressed.
    pub fn pause(&mut self) {
        let running = &mut *self.0.borrow_mut();
        rest(running);
        matches::announce(running);
    }

    /// Reads what to draw, once there is a world.
    pub fn with_picture<T>(&self, read: impl FnOnce(Picture<'_>) -> T) -> Option<T> {
        self.0.borrow().picture().map(read)
    }

    /// The next news of a cue.
    pub fn poll_cue(&mut self) -> Option<CueEvent> {
        self.0.borrow_mut().game.as_mut()?.poll_cue()
    }

    /// The next thing to tell the player, such as that somebody has joined.
    pub fn poll_notice(&mut self) -> Option<Notice> {
        self.0.borrow_mut().notices.pop_front()
    }

    /// How it is going.
    pub fn status(&self) -> Status {
        self.0.borrow().status()
    }

    /// Its figures: ping, jitter, route, lag, rollbacks; and who waits for a seat.
    pub fn report(&self) -> PeerReport {
        self.0.borrow().report()
    }

    /// Who else is in its room.
    pub fn company(&self) -> Vec<Companion> {
        (self.0.borrow().game.as_ref()).map_or_else(Vec::new, |it| it.company())
    }

    /// In a room, asks for seats, or a place in the queue.
    pub fn sit(&mut self) {
        self.0.borrow_mut().set_wants_seat(true);
    }

    /// In a room, gives up its seats or its place in the queue, and watches on.
    pub fn stand(&mut self) {
        self.0.borrow_mut().set_wants_seat(false);
    }

    /// Goes back to the tick that was [taken over](Setup::take_over). Tells whether there is one.
    pub fn try_again(&mut self) -> bool {
        self.0.borrow_mut().try_again()
    }

    /// The link to send to a friend, if it is in a room.
    pub fn invitation(&self) -> Option<String> {
        self.0.borrow().invitation()
    }

    /// All that has been played of it, for [`Setup::replay`].
    ///
    /// # Errors
    /// If nothing is recorded.
    pub fn replay(&mut self) -> Result<Replay, Error> {
        Ok(self.0.borrow_mut().replay()?)
    }

    /// The same again. For a room that is a new one, in which all who ask for this meet.
    pub fn rematch(&self) -> Setup {
        self.0.borrow().rematch()
    }
}

fn advance(running: &mut Running, people: &mut dyn Controller) {
    let count = running.setup.options.people();
    running.advance(
        now(),
        &mut |player, seat, tick, world: &dyn AnyWorld| match player < count {
            true => people.input(player, seat, tick, world),
            false => world.bot(seat, tick),
        },
    );
    running.tend();
}

pub(crate) fn rest(running: &mut Running) {
    if !running.game.as_mut().is_some_and(|it| it.rest()) {
        advance(running, &mut |_, _: Seat, _: Tick, _: &dyn AnyWorld| {
            Encoded::new()
        });
    }
}

impl Drop for Match {
    fn drop(&mut self) {
        let Ok(mut running) = self.0.try_borrow_mut() else {
            return;
        };
        while !running.leave() {
            rest(&mut running);
            if !matches::wait_for_farewell() {
                break;
            }
        }
        if let Err(error) = running.finish() {
            note!("error: {error:#}");
        }
    }
}

impl fmt::Debug for Match {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_tuple("Match").field(&self.status()).finish()
    }
}

impl fmt::Debug for Launch {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_tuple("Launch").field(&self.info.name).finish()
    }
}
