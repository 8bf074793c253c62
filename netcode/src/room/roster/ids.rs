//! What peers, stays and rosters are known by, and how many there can be.

use instep_core::Seat;
use serde::{Deserialize, Serialize};
use smallvec::SmallVec;
use xxhash_rust::xxh3::xxh3_64;

/// The most members of a room: players' peers and hosts.
pub const MAX_MEMBERS: usize = 288;
/// The most players on one peer.
pub const MAX_LOCAL_PLAYERS: usize = 8;
/// The most bytes that a game's `Player` value may encode to.
pub const MAX_PLAYER_BYTES: usize = 128;

/// One run of a program, whatever links it comes in by.
#[derive(
    Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord, Hash, Serialize, Deserialize,
)]
pub struct PeerId([u8; 8]);

impl PeerId {
    pub fn new(entropy: u64) -> Self {
        Self(xxh3_64(&entropy.to_le_bytes()).to_le_bytes())
    }
}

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
        Self(xxh3_64(&postcard::to_stdvec(value).expect("a roster serialises")).to_le_bytes())
    }

    pub fn tag(self) -> RosterTag {
        [self.0[0], self.0[1]]
    }
}

pub type Seats = SmallVec<[Seat; MAX_LOCAL_PLAYERS]>;
