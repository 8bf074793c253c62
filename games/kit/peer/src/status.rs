//! How a match is going, in a word.

use std::fmt;
use std::time::Duration;

/// How a match is going. It prints as a line for the player.
#[derive(Clone, Debug, PartialEq)]
#[non_exhaustive]
pub enum Status {
    /// There is no world to draw yet, for this reason.
    Waiting(String),
    /// All is well.
    Playing,
    /// It plays near the player, and this share of the rest of the world has arrived.
    Loading(f32),
    /// It has stood still for so long, as a player is out of reach.
    Paused(Duration),
    /// The room has gone on without this peer, which is trying to return.
    Away,
    /// It cannot go on, for this reason.
    Over(String),
}

impl fmt::Display for Status {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::Waiting(why) | Self::Over(why) => f.write_str(why),
            Self::Playing => f.write_str("Playing"),
            Self::Loading(_) => f.write_str("Loading the rest of the world"),
            Self::Paused(time) => write!(f, "Waiting for a player, {} s", time.as_secs()),
            Self::Away => f.write_str("Lost touch with the room; returning"),
        }
    }
}
