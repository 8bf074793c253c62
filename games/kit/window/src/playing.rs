//! A match as a value.

use std::any::Any;
use std::cell::{Ref, RefCell, RefMut};
use std::fmt;
use std::rc::Rc;

use instep_core::{Game, Seat, World};
use instep_netcode::{Companion, Notice, PeerReport};
use instep_replay::Replay;
use instep_view::{View, backend};

use crate::running::{self, Running};
use crate::{Error, Setup, Status, Window, platform};

/// A match of the window's game: local, in a room, in training or from a replay.
///
/// In a frame with no [`update`](Self::update), as under a pause menu, a match on this machine stands
/// still, and one in a room goes on with nothing pressed. Dropping it leaves it, and completes its recording.
pub struct Match {
    pub(crate) window: Window,
    pub(crate) running: Rc<RefCell<Running>>,
}

impl Match {
    /// Starts a match, or begins to enter its room. The window's devices are shared out among its people.
    ///
    /// # Errors
    /// If the setup is wrong. A room that cannot be reached shows later, as [`Status::Over`].
    pub fn start(window: &Window, setup: Setup) -> Result<Self, Error> {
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

    /// Plays the ticks that are due, with what the people at this screen press. Under the page's menu it does nothing.
    pub fn update(&mut self) {
        if platform::is_menu_open() {
            return;
        }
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
        self.running.borrow().status()
    }

    /// Its figures: ping, jitter, route, lag, rollbacks; and who waits for a seat.
    pub fn report(&self) -> PeerReport {
        self.running.borrow().report()
    }

    /// Who else is in its room.
    pub fn company(&self) -> Vec<Companion> {
        (self.running.borrow().game.as_ref()).map_or_else(Vec::new, running::Game::company)
    }

    /// [`View::result`], as of the last [`draw`](Self::draw).
    pub fn result(&self) -> Option<String> {
        self.running.borrow().result.clone()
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
        self.running.borrow().seats()
    }

    /// In a room, asks for seats. If none are free it watches on, from the back of the queue, which
    /// the [`report`](Self::report) has.
    pub fn sit(&mut self) {
        let mut running = self.running.borrow_mut();
        if running.set_wants_seat(true) {
            (self.window.0.devices.borrow_mut()).set_people(running.setup.options.people());
        }
    }

    /// In a room, gives up its seats or its place in the queue, and watches on.
    pub fn stand(&mut self) {
        self.running.borrow_mut().set_wants_seat(false);
    }

    /// Whether it has seats that it keeps, or waits for some.
    pub fn wants_seat(&self) -> bool {
        let running = self.running.borrow();
        running.wants_seat().unwrap_or(!running.setup.options.watch)
    }

    /// Goes back to the tick that was [taken over](Setup::take_over), or to the state that training has
    /// saved. Tells whether there is one. The attempt stays in the recording, as a branch.
    pub fn try_again(&mut self) -> bool {
        self.running.borrow_mut().try_again()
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
        self.running.borrow().invitation()
    }

    /// All that has been played of it, for [`Setup::replay`] or [`Setup::with_ghost`].
    pub fn replay(&mut self) -> Result<Replay, Error> {
        Ok(self.running.borrow_mut().replay()?)
    }

    /// The same again. For a room that is a new one, in which all who ask for this meet, and which
    /// waits for as many players as this one has had. If it never began, it is the same room.
    pub fn rematch(&self) -> Setup {
        self.running.borrow().rematch()
    }

    /// Gives up its seats, as dropping it does.
    pub fn leave(self) {}
}

impl fmt::Debug for Match {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_tuple("Match").field(&self.status()).finish()
    }
}
