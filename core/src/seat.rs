//! A player's place in a game.

use std::fmt;

use serde::{Deserialize, Serialize};

use crate::State;

/// A player's place in the game, numbered from 0. A newcomer takes the lowest free one.
#[doc(alias("player", "handle", "slot"))]
#[derive(
    State, Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord, Hash, Serialize, Deserialize,
)]
pub struct Seat(u8);

impl Seat {
    /// The seat with this number.
    pub const fn new(number: u8) -> Self {
        Self(number)
    }

    /// This seat's number.
    pub const fn get(self) -> u8 {
        self.0
    }

    /// This seat's number, for indexing.
    pub const fn index(self) -> usize {
        self.0 as usize
    }
}

impl fmt::Display for Seat {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        self.0.fmt(f)
    }
}

/// Who is in a seat.
#[doc(alias("connected", "disconnected"))]
#[derive(State, Clone, Copy, Debug, Default, PartialEq, Eq)]
pub enum Presence {
    /// Nobody.
    #[default]
    Empty,
    /// A player whose inputs arrive.
    Playing,
    /// A player who is out of reach and may return. The seat's input is neutral meanwhile.
    Away,
}

/// A digest of the public key that owns a seat. It is part of the world, so that a saved
/// match knows its players.
#[derive(
    State, Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord, Hash, Serialize, Deserialize,
)]
pub struct SeatKey(u64);

impl SeatKey {
    /// The key with this digest.
    pub const fn new(digest: u64) -> Self {
        Self(digest)
    }
}
