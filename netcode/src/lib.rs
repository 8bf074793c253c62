//! Rollback, the room protocol, transports and a network simulator for instep.

#[cfg(all(feature = "signalling", not(target_arch = "wasm32")))]
pub mod signalling;
pub mod transport;

#[cfg(feature = "ggrs")]
mod duel;

#[cfg(feature = "ggrs")]
pub use duel::{Duel, DuelError};
pub use transport::LinkId;
mod rollback;
pub mod room;
mod session;
pub mod sim;

pub use room::{Room, RoomConfig, SeatToken};
pub use session::{
    Bots, Controller, CueEvent, CueStage, CueTracker, Ending, Misconduct, Notice, PeerReport,
    PeerState, Picture, Refusal, Session,
};
