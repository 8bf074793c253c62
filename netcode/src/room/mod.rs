//! Rooms: peers that come and go while all who stay compute the same match.

mod config;
mod probe;

pub use config::{ConfigError, MAX_LOCAL_PLAYERS, MAX_PLAYER_BYTES, RoomConfig, SeatToken};
pub use probe::{Activity, Bug, Mark};
