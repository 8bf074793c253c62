//! Driving a match from a loop of your own, and testing it on a simulated network.
//!
//! | Part | For |
//! |---|---|
//! | [`Match`] | a whole match of any [`Setup`], recorded, for a renderer of your own |
//! | [`Session`] | one peer's part in a match: a [`Room`], or a `Duel` on ggrs |
//! | [`transport`] | what carries its packets; a [`Driver`](crate::Driver) joins the two |
//! | [`sim`] | a whole room in one process, on a simulated clock and network |

pub use instep_netcode::room::ConfigError;
pub use instep_netcode::{
    Bots, Companion, Controller, CueEvent, CueStage, Ending, Lateness, LinkId, Misconduct, Notice,
    Offender, PeerReport, PeerState, Picture, Precedence, Refusal, Room, RoomConfig, SeatToken,
    Session, sim, transport,
};
#[cfg(feature = "online")]
pub use instep_netcode::{Duel, DuelError};
pub use instep_peer::{Error, Launch, Match, Setup, Status};
