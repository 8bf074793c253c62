//! Keeping a native peer in its match while its window gets no frames. Wayland gives a covered window
//! none, and holds the main thread for as long.

use std::sync::{Arc, Mutex, Weak};
use std::time::Duration;

use instep_core::{AnyWorld, Encoded};
use instep_netcode::transport::Failure;
use instep_peer::platform::{self, Recording};

use crate::Window;
use crate::running::Game;

type RecordedPeer = Box<instep_peer::Peer<instep_peer::Recent<Option<Recording>>>>;

/// A frame that is this late is not waited for. The room takes 250 ms for a freeze.
const LATE_AFTER: Duration = Duration::from_millis(100);
const PERIOD: Duration = Duration::from_millis(8);

struct Parked {
    peer: RecordedPeer,
    /// So many of its players press nothing meanwhile, and the others are bots.
    people: usize,
    since: Duration,
    failure: Option<Failure>,
}

// SAFETY: `PeerConfig` makes a peer's session and transport, of types that share nothing with the rest of
// the program. Only the duel is not `Send`, for ggrs's socket, whose `Rc`s are all inside it.
#[allow(
    unsafe_code,
    reason = "ggrs is `Send` only with a feature that would bind every game's types"
)]
unsafe impl Send for Parked {}

/// A thread that plays on with a window's peers between frames, if those are late.
pub struct KeepAlive(Arc<Mutex<Vec<Parked>>>);

impl KeepAlive {
    pub fn start() -> Self {
        let slot = Arc::default();
        let watched = Arc::downgrade(&slot);
        std::thread::spawn(move || attend(&watched));
        Self(slot)
    }

    /// Holds the peers until `frame` comes.
    pub async fn until(&self, frame: impl Future<Output = ()>, window: &Window) {
        let slot = || self.0.lock().expect("the rules have panicked");
        let mut owners = Vec::new();
        for owner in window.running() {
            if let Ok(mut running) = owner.try_borrow_mut()
                && let Some(Game::Room(peer, link)) =
                    running.game.take_if(|it| matches!(it, Game::Room(..)))
            {
                let (people, since) = (running.setup.options.people(), platform::now());
                slot().push(Parked {
                    peer,
                    people,
                    since,
                    failure: None,
                });
                owners.push((owner.clone(), link));
            }
        }
        frame.await;
        for ((owner, link), parked) in owners.into_iter().zip(slot().drain(..)) {
            let mut running = owner.borrow_mut();
            let failure = parked.failure.map(|it| it.to_string());
            running.ending = running.ending.take().or(failure);
            running.game = Some(Game::Room(parked.peer, link));
        }
    }
}

fn attend(slot: &Weak<Mutex<Vec<Parked>>>) {
    while let Some(slot) = slot.upgrade() {
        for parked in slot.lock().iter_mut().flat_map(|all| all.iter_mut()) {
            let mut players =
                |player, seat, tick, world: &dyn AnyWorld| match player < parked.people {
                    true => Encoded::new(),
                    false => world.bot(seat, tick),
                };
            if platform::now() > parked.since + LATE_AFTER {
                let failure = parked.peer.advance(platform::now(), &mut players).err();
                parked.failure = failure.or(parked.failure.take());
                while parked.peer.driver.session_mut().poll_cue().is_some() {}
            }
        }
        drop(slot);
        std::thread::sleep(PERIOD);
    }
}
