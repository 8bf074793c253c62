//! Rollback, the room protocol, transports and a network simulator for instep. Games reach it as
//! `instep::net`, and only what that exports is stable.
//!
//! | Module | Holds |
//! |---|---|
//! | `session` | [`Session`], one peer's part in a match, and what it hands to the view |
//! | `keys` | [`SeatToken`], and the Ed25519 keys by which peers and seats are known |
//! | [`room`] | [`Room`], the session in which peers come and go |
//! | `duel` | `Duel`, the session of two players on ggrs |
//! | `rollback` | a room's confirmed and predicted worlds |
//! | [`transport`] | what carries a session's packets: WebRTC, or UDP on a LAN |
//! | `signalling` | the server that introduces WebRTC peers |
//! | [`sim`] | a whole room in one process, on a simulated clock and network |

#[cfg(feature = "ggrs")]
mod duel;
mod keys;
mod rollback;
pub mod room;
mod session;
#[cfg(all(feature = "signalling", not(target_arch = "wasm32")))]
pub mod signalling;
pub mod sim;
pub mod transport;

#[cfg(feature = "ggrs")]
pub use duel::{Duel, DuelError};
pub use keys::SeatToken;
pub use room::{Room, RoomConfig};
#[doc(hidden)]
pub use session::Rhythm;
pub use session::{
    Bots, Companion, Controller, CueEvent, CueStage, CueTracker, Ending, Lateness, Misconduct,
    Notice, Offender, PeerReport, PeerState, Picture, Precedence, Refusal, Session,
};
pub use transport::LinkId;
