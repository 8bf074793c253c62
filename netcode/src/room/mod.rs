//! Rooms: peers that come and go while all who stay compute the same match.
//!
//! Each module uses only those above it:
//!
//! | Module | Decides |
//! |---|---|
//! | `probe`, `policy` | what the simulator sees and plants; every limit on waiting |
//! | `roster`, `config` | who is a member from which tick; what a peer chose |
//! | `membership` | who is in the room, and which history holds |
//! | `clock`, `logs` | which tick it is; what each player did |
//! | `snapshot`, `audit`, `evidence` | how a world travels; whether worlds differ, and whose is wrong; what the other side had |
//! | `net`, `exchange`, `heads` | who is at the end of each link; which log goes over which; whether it is its owner's |
//! | `tally`, `company`, `finality`, `replica` | what a peer reports, of itself and of the others; which ticks are final; which worlds can be trusted |
//! | `recovery`, `pacer` | where a missing world comes from; a frame's timing |
//! | `play` | a frame of one match, through the parts above |
//! | `session` | [`Room`]: which part gets each packet and effect |

mod audit;
mod clock;
mod company;
mod config;
mod evidence;
mod exchange;
mod finality;
mod heads;
pub(crate) mod logs;
pub(crate) mod membership;
pub(crate) mod net;
mod pacer;
mod play;
pub(crate) mod policy;
pub(crate) mod probe;
mod recovery;
mod replica;
pub(crate) mod roster;
mod session;
mod snapshot;
mod tally;

pub use self::config::{ConfigError, RoomConfig};
pub use self::probe::{Activity, Bug, Mark};
pub use self::session::Room;
