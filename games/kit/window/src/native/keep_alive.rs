//! Keeping a native peer in its match while its window gets no frames. Wayland gives a covered window
//! none, and holds the main thread for as long.

use std::sync::{Arc, Mutex, Weak};
use std::time::Duration;

use instep_core::{AnyWorld, Encoded};
use instep_netcode::transport::Failure;
use instep_peer::platform::{self, Recording};

type RecordedPeer = Box<instep_peer::Peer<Option<Recording>>>;

/// A frame that is this late is not waited for. The room takes 250 ms for a freeze.
const LATE_AFTER: Duration = Duration::from_millis(100);
const PERIOD: Duration = Duration::from_millis(8);

struct Parked {
    peer: RecordedPeer,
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

/// A thread that plays on with a peer between frames, if they are late.
pub struct KeepAlive(Arc<Mutex<Option<Parked>>>);

impl KeepAlive {
    /// The first `people` players press nothing meanwhile, and the others are bots.
    pub fn start(people: usize) -> Self {
        let slot = Arc::default();
        let watched = Arc::downgrade(&slot);
        std::thread::spawn(move || attend(&watched, people));
        Self(slot)
    }

    /// Holds `peer` until `frame` comes.
    pub async fn until(
        &self,
        frame: impl Future<Output = ()>,
        peer: RecordedPeer,
    ) -> (RecordedPeer, Option<Failure>) {
        let slot = || self.0.lock().expect("the rules have panicked");
        let (since, failure) = (platform::now(), None);
        *slot() = Some(Parked {
            peer,
            since,
            failure,
        });
        frame.await;
        let parked = slot().take().expect("only this takes it back");
        (parked.peer, parked.failure)
    }
}

fn attend(slot: &Weak<Mutex<Option<Parked>>>, people: usize) {
    let mut players = |player, seat, tick, world: &dyn AnyWorld| match player < people {
        true => Encoded::new(),
        false => world.bot(seat, tick),
    };
    while let Some(slot) = slot.upgrade() {
        if let Ok(Some(parked)) = slot.lock().as_deref_mut()
            && platform::now() > parked.since + LATE_AFTER
        {
            parked.failure = parked
                .peer
                .advance(platform::now(), &mut players)
                .err()
                .or(parked.failure.take());
            while parked.peer.driver.session_mut().poll_cue().is_some() {}
        }
        drop(slot);
        std::thread::sleep(PERIOD);
    }
}
