//! Sending a world to a peer that has none: nearest things first, over packets that may be lost,
//! and paced so that inputs go ahead of it.
//!
//! A snapshot travels as a stream of frames, each a `u32` length and that many bytes: a [`Preface`],
//! then each part, deflated. The stream is cut into numbered [`Chunk`]s.
//!
//! Any peer that can compute the same world cuts it into the same parts, so another can go on from
//! the part at which one sender stopped.

mod download;
mod pacing;
mod upload;

pub use download::{Arrival, Download};
use instep_core::{Tick, WorldHash};
use serde::{Deserialize, Serialize};
pub use upload::{Sources, Uploads};

use super::roster::{MAX_LOCAL_PLAYERS, RosterId, Seats};

/// The most bytes of a snapshot, before compression: room for the largest first world to double.
const MAX_SNAPSHOT_BYTES: usize = 256 << 20;
const _: () = assert!(MAX_SNAPSHOT_BYTES > 2 * instep_core::MAX_WORLD_BYTES);
/// Each part costs a decompressor, however short it is. One of a real world is 8 KiB or more.
const MOST_PARTS: u32 = 1 << 15;

const CHUNK_BYTES: usize = 1080;
/// How many chunks past the first missing one may be under way.
const MOST_CHUNKS_AHEAD: u32 = 2048;

/// Asks for a snapshot, and says how much of it has come.
#[derive(Clone, Debug, Default, Serialize, Deserialize)]
pub struct Request {
    /// A higher number replaces an earlier transfer.
    transfer: u32,
    not_before: Tick,
    seats: Seats,
    resumes: Option<Bookmark>,
    /// Every chunk before this one has come.
    missing: u32,
    /// A bit for each later chunk that has.
    later: Vec<u8>,
}

/// How much of which world has come by earlier transfers.
#[derive(Clone, Copy, Debug, Serialize, Deserialize)]
struct Bookmark {
    tick: Tick,
    hash: WorldHash,
    parts: u32,
}

impl Request {
    pub fn is_well_formed(&self) -> bool {
        self.seats.len() <= MAX_LOCAL_PLAYERS && self.later.len() <= MOST_CHUNKS_AHEAD as usize / 8
    }
}

/// One with no bytes says that the sender is still computing the world.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct Chunk {
    transfer: u32,
    number: u32,
    bytes: Vec<u8>,
}

impl Chunk {
    pub fn is_well_formed(&self) -> bool {
        self.bytes.len() <= CHUNK_BYTES
    }
}

#[derive(Clone, Copy, Debug, Serialize, Deserialize)]
struct Preface {
    /// The sender's roster when it took the snapshot.
    roster: RosterId,
    tick: Tick,
    hash: WorldHash,
    parts: u32,
    /// Whether the parts go on from the request's bookmark.
    resumes: bool,
    /// Whether the first part is enough to play on.
    playable: bool,
}
