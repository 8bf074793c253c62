//! What carries a session's packets to other peers.
//!
//! A [`Transport`] finds the other peers of a room, keeps links to them, and moves datagrams that may be lost,
//! doubled or reordered. It reads no clock: the caller passes the time to [`Transport::poll`].

mod impaired;
#[cfg(all(feature = "lan", not(target_arch = "wasm32")))]
mod lan;
#[cfg(any(feature = "relay", feature = "signalling"))]
pub(crate) mod messages;
#[cfg(feature = "relay")]
mod stopwatch;
#[cfg(feature = "relay")]
mod tunnel;
#[cfg(feature = "relay")]
mod webrtc;

use std::{fmt, time::Duration};

pub use impaired::{Impaired, Impairment};
#[cfg(all(feature = "lan", not(target_arch = "wasm32")))]
pub use lan::Lan;
#[cfg(feature = "relay")]
#[doc(hidden)]
pub use webrtc::fetch;
#[cfg(feature = "relay")]
pub use webrtc::{Access, WebRtc};

/// The one spelling of a room's name, whatever its letter case, its composition and the space around it.
#[cfg(all(
    any(feature = "lan", feature = "signalling"),
    not(target_arch = "wasm32")
))]
pub(crate) fn room_name(typed: &str) -> String {
    use unicode_normalization::UnicodeNormalization;
    typed.trim().to_lowercase().nfc().collect()
}

/// The largest packet that a transport carries, in bytes. Larger ones are dropped.
pub const MAX_PACKET: usize = 60_000;

/// A connection to one other peer. A peer that connects again gets a new one.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct LinkId(u32);

impl LinkId {
    /// The link with this number. A transport never uses a number twice.
    pub const fn new(number: u32) -> Self {
        Self(number)
    }

    /// The number that it was made from.
    pub const fn get(self) -> u32 {
        self.0
    }
}

impl fmt::Display for LinkId {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "link {}", self.0)
    }
}

/// Unreliable, unordered datagrams to and from the other peers of one room.
pub trait Transport {
    /// The next thing that happened. Call it until it returns `None`, many times a second.
    ///
    /// `now` counts from any fixed moment and never goes back.
    fn poll(&mut self, now: Duration) -> Option<Event>;

    /// Sends one packet. One that is empty, is for a closed link, or would only grow stale in a queue is dropped.
    fn send(&mut self, link: LinkId, packet: &[u8]);

    /// How far connecting has got.
    fn progress(&self) -> Progress;

    /// What sets an open link apart, if this transport keeps others from altering its packets.
    fn binding(&self, _link: LinkId) -> Option<Binding> {
        None
    }

    /// Which way an open link goes.
    fn route(&self, _link: LinkId) -> Route {
        Route::Direct
    }

    /// Says that the other end of `link` is not to be relied on, so that this peer gets other links.
    fn distrust(&mut self, _link: LinkId) {}

    /// Says that this peer wants a seat, so that one that came to watch gets a player's links.
    /// Repeating this does no harm.
    fn take_part(&mut self) {}
}

/// What a transport vouches for about one link.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Binding {
    pub(crate) digest: [u8; 16],
    pub(crate) role: Role,
}

impl Binding {
    /// `handshake` is the same at both ends, and on no other link: a record of the exchange that
    /// gave the link its keys. `role` is what the other end was let in as.
    pub fn new(handshake: &[u8], role: Role) -> Self {
        let digest = crate::keys::digest("binding", &handshake);
        Self { digest, role }
    }
}

impl<T: Transport + ?Sized> Transport for Box<T> {
    fn poll(&mut self, now: Duration) -> Option<Event> {
        (**self).poll(now)
    }

    fn send(&mut self, link: LinkId, packet: &[u8]) {
        (**self).send(link, packet);
    }

    fn progress(&self) -> Progress {
        (**self).progress()
    }

    fn binding(&self, link: LinkId) -> Option<Binding> {
        (**self).binding(link)
    }

    fn route(&self, link: LinkId) -> Route {
        (**self).route(link)
    }

    fn distrust(&mut self, link: LinkId) {
        (**self).distrust(link);
    }

    fn take_part(&mut self) {
        (**self).take_part();
    }
}

/// What a transport reports.
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum Event {
    /// A link can now carry packets.
    Opened(LinkId),
    /// A link is gone for good.
    Closed(LinkId),
    /// A packet arrived on an open link.
    Packet(LinkId, Vec<u8>),
    /// The signalling server is out of reach. Open links go on, but nobody new can connect until it is back.
    SignallingLost,
    /// The signalling server is back.
    SignallingRestored,
    /// This peer could not get into the room. No link has opened, and none will.
    Failed(Failure),
}

/// How far connecting has got, for a waiting screen and for the choice between starting a match and joining one.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
#[non_exhaustive]
pub struct Progress {
    /// How many players and hosts came before this peer and are still there; `None` until that is known.
    ///
    /// At `Some(0)` there is no match to join, so a player or host starts one.
    pub earlier: Option<usize>,
    /// Links that are being set up.
    pub connecting: usize,
    /// Links that are open.
    pub open: usize,
    /// Those of them that go through the server.
    pub relayed: usize,
}

impl Progress {
    /// Which way the open links go, if there are any.
    pub fn route(&self) -> Option<Route> {
        (self.open > 0).then_some(match self.relayed {
            0 => Route::Direct,
            relayed if relayed < self.open => Route::Mixed,
            _ => Route::Relay,
        })
    }
}

/// Which way a peer's packets go.
#[derive(Clone, Copy, Debug, PartialEq, Eq, serde::Serialize)]
#[serde(rename_all = "lowercase")]
pub enum Route {
    /// Straight to every other peer, or through a TURN server.
    Direct,
    /// All through the signalling server.
    Relay,
    /// Some links each way.
    Mixed,
}

impl fmt::Display for Route {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(match self {
            Self::Direct => "direct",
            Self::Relay => "relay",
            Self::Mixed => "mixed",
        })
    }
}

impl fmt::Display for Progress {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match (self.earlier, self.connecting, self.open) {
            (None, ..) => write!(f, "Looking for the room"),
            (Some(0), 0, 0) => write!(f, "Waiting for another player"),
            (_, 0, 1) => write!(f, "Connected to 1 peer"),
            (_, 0, open @ 2..) => write!(f, "Connected to {open} peers"),
            (_, 0 | 1, 0) => write!(f, "Connecting to another peer"),
            (_, more, open) => write!(f, "Connected to {open} of {} peers", open + more),
        }
    }
}

/// What a peer does in a room, which decides whom it is linked to.
#[derive(
    Clone, Copy, Debug, Default, PartialEq, Eq, Hash, serde::Serialize, serde::Deserialize,
)]
#[serde(rename_all = "lowercase")]
#[non_exhaustive]
pub enum Role {
    /// Takes a seat.
    #[default]
    Player,
    /// Watches, until it asks for a seat.
    Spectator,
    /// Has no seat, and forwards for the others.
    Host,
}

/// The steps of connecting, in order.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
#[non_exhaustive]
pub enum Step {
    /// Finding a network interface to use.
    Network,
    /// Reaching the signalling server.
    Server,
    /// Being let into the room.
    Room,
    /// Trading an offer and an answer with another peer, through the server.
    Handshake,
    /// Finding a path for packets between the two peers.
    Path,
}

impl fmt::Display for Step {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let doing = match self {
            Self::Network => "finding a network",
            Self::Server => "reaching the server",
            Self::Room => "entering the room",
            Self::Handshake => "greeting another peer",
            Self::Path => "finding a path to another peer",
        };
        write!(f, "step {} of 5, {doing}", *self as u8 + 1)
    }
}

/// Why a peer could not connect: at which step, what went wrong, and what to try.
#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error)]
#[error("could not connect at {step}: {cause}.\n{advice}")]
pub struct Failure {
    step: Step,
    cause: String,
    advice: String,
}

impl Failure {
    /// `cause` is a clause with no full stop; `advice` is whole sentences.
    pub fn new(step: Step, cause: impl Into<String>, advice: impl Into<String>) -> Self {
        Self {
            step,
            cause: cause.into(),
            advice: advice.into(),
        }
    }

    /// The step that failed.
    pub fn step(&self) -> Step {
        self.step
    }
}
