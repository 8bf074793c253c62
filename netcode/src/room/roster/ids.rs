//! What peers, stays and rosters are known by, and how many there can be.

use instep_core::Seat;
use serde::{Deserialize, Serialize};
use smallvec::SmallVec;

use crate::keys;

/// The most members of a room: players' peers and hosts.
pub const MAX_MEMBERS: usize = 288;
/// The most players on one peer.
pub const MAX_LOCAL_PLAYERS: usize = 8;
/// The most bytes that a game's `Player` value may encode to.
pub const MAX_PLAYER_BYTES: usize = 128;
/// The most peers in a room's queue. Others wait for a place in it.
pub const MAX_QUEUE: usize = 32;
/// The most bytes of the name that the queue shows.
pub const MAX_NAME_BYTES: usize = 24;

/// One run of a program, whatever links it comes in by: its public key.
pub type PeerId = keys::PublicKey;

/// One unbroken membership of a peer, numbered in order of admission.
#[derive(
    Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord, Hash, Serialize, Deserialize,
)]
pub struct Stay(u32);

impl Stay {
    pub fn new(number: u32) -> Self {
        Self(number)
    }

    pub fn number(self) -> u32 {
        self.0
    }
}

/// A hash of a roster and so of all before it.
#[derive(
    Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord, Hash, Serialize, Deserialize,
)]
pub struct RosterId([u8; 8]);

/// The start of a [`RosterId`], for packets in which every byte counts.
pub type RosterTag = [u8; 2];

impl RosterId {
    pub fn of(value: &impl Serialize) -> Self {
        Self(keys::digest("roster", value))
    }

    pub fn tag(self) -> RosterTag {
        [self.0[0], self.0[1]]
    }
}

pub type Seats = SmallVec<[Seat; MAX_LOCAL_PLAYERS]>;
