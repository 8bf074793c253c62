//! The parts of a file and their framing. `docs/replay-format.md` describes the same in words.

use std::ops::RangeInclusive;

use instep_core::{GameLayout, Identity, MatchId, Origin, Tick, WorldHash};
use miniz_oxide::{deflate::compress_to_vec, inflate::decompress_to_vec_with_limit};
use serde::{Deserialize, Serialize};
use xxhash_rust::xxh3::xxh3_64_with_seed;

use crate::ReplayError;

/// The version of the file format that this build writes, and the newest that it reads.
pub const VERSION: u16 = 1;
/// The line end shows up a transfer that took the file for text.
const MAGIC: &[u8; 14] = b"instep replay\n";

pub const MAX_FILE: usize = 1 << 30;
pub const MAX_PART: usize = 128 << 20;
pub const MAX_HEADER: usize = 1 << 20;
/// Of one tick's list of changes of seats.
pub const MAX_CHANGES: usize = 1 << 20;
/// An event takes two bytes in a file and up to some hundreds in memory.
pub const MAX_EVENTS: usize = 1 << 20;

/// The kinds of part that a later build may add without a new [`VERSION`], as a file reads without them.
const EXTRA_KINDS: RangeInclusive<u8> = 64..=127;
const MATCH_KIND: u8 = 64;
const EDITION_KIND: u8 = 65;
const PATCH_KIND: u8 = 66;
const CLOSING_KIND: u8 = 67;
const EVIDENCE_KIND: u8 = 68;
const ARRIVALS_KIND: u8 = 69;

/// A frame opens with the part's length and a check of it, and closes with a check of the part.
const OPENING: usize = 6;
const CLOSING: usize = 4;

/// A later build may add fields at the end, which this one passes over.
#[derive(Serialize, Deserialize)]
pub struct Header {
    pub identity: Identity,
    pub layout: GameLayout,
    /// What a seat with no input does.
    pub neutral_input: Vec<u8>,
}

/// Stored by position: add new kinds at the end, with a new [`VERSION`].
#[derive(Serialize, Deserialize)]
pub enum Part<'a> {
    Header(#[serde(borrow)] Packed<'a>),
    Begin(Origin, #[serde(borrow)] Stored<'a>),
    Ticks {
        count: u8,
        hash: Option<Hash>,
        flags: &'a [u8],
        bytes: &'a [u8],
    },
    Snapshot(#[serde(borrow)] Stored<'a>),
    Desync(Tick),
    Abandon(Tick),
    End,
    /// The match that the next Begin is of. Its kind is [`MATCH_KIND`].
    #[serde(skip)]
    Match(MatchId),
    /// The number of the edition that computes the ticks after the next Begin. Its kind is [`EDITION_KIND`].
    #[serde(skip)]
    Edition(u8),
    /// What the ticks after the next Begin are computed with. Its kind is [`PATCH_KIND`].
    #[serde(skip)]
    Patch(Patch<'a>),
    /// The world of the last hash, for a build that cannot compute hashes of this layout. Its kind is [`CLOSING_KIND`].
    #[serde(skip)]
    Closing(Stored<'a>),
    /// The last tick that another peer agreed on, and its first world that differed. Its kind is [`EVIDENCE_KIND`].
    #[serde(skip)]
    Evidence(Option<Tick>, Stored<'a>),
    /// What was known of some ticks as they were shown. Its kind is [`ARRIVALS_KIND`].
    #[serde(skip)]
    Arrivals(Packed<'a>),
    /// Any other of the [`EXTRA_KINDS`].
    #[serde(skip)]
    Extra,
}

/// A state of the game: the version of its rules, and its assets.
#[derive(Serialize, Deserialize)]
pub struct Patch<'a> {
    pub rules: u32,
    pub input_history: u32,
    pub assets_hash: u64,
    /// Their layout and then their value, unless they are in a file of their own.
    #[serde(borrow)]
    pub assets: Option<Packed<'a>>,
}

/// A world as its peer computed it.
#[derive(Serialize, Deserialize)]
pub struct Stored<'a> {
    pub tick: Tick,
    pub hash: Hash,
    #[serde(borrow)]
    pub snapshot: Packed<'a>,
}

impl Stored<'_> {
    /// The seed, which follows the tick in the snapshot's head. Damage is left for whoever reads
    /// the whole.
    pub fn seed(&self) -> u64 {
        let head = decompress_to_vec_with_limit(self.snapshot.deflated, 512)
            .unwrap_or_else(|unfinished| unfinished.output);
        let seed = head.get(4..).and_then(<[u8]>::first_chunk);
        seed.map_or(0, |seed| u64::from_le_bytes(*seed))
    }
}

/// At full width, which is shorter than a variable-length number for random bits.
#[derive(Clone, Copy, Serialize, Deserialize)]
pub struct Hash([u8; 8]);

impl From<WorldHash> for Hash {
    fn from(hash: WorldHash) -> Self {
        Self(hash.to_bits().to_le_bytes())
    }
}

impl From<Hash> for WorldHash {
    fn from(hash: Hash) -> Self {
        Self::from_bits(u64::from_le_bytes(hash.0))
    }
}

/// Deflated bytes, and their size when inflated.
#[derive(Serialize, Deserialize)]
pub struct Packed<'a> {
    pub size: u64,
    pub deflated: &'a [u8],
}

impl<'a> Packed<'a> {
    pub fn new(bytes: &[u8], buffer: &'a mut Vec<u8>) -> Self {
        // A large world is packed between two frames, so there speed comes first.
        *buffer = compress_to_vec(bytes, if bytes.len() < 32 << 10 { 6 } else { 1 });
        Self {
            size: bytes.len() as u64,
            deflated: buffer,
        }
    }

    /// `at` is where the part lies in its file.
    pub fn unpack(&self, at: usize) -> Result<Vec<u8>, ReplayError> {
        decompress_to_vec_with_limit(self.deflated, self.size as usize)
            .ok()
            .filter(|bytes| bytes.len() as u64 == self.size)
            .ok_or_else(|| {
                ReplayError::damaged(at, "a part does not inflate to the size it states")
            })
    }
}

pub fn limit(what: &'static str, claimed: u64, limit: usize) -> Result<(), ReplayError> {
    match claimed <= limit as u64 {
        true => Ok(()),
        false => Err(ReplayError::TooLarge {
            what,
            claimed,
            limit,
        }),
    }
}

pub fn preamble() -> Vec<u8> {
    [&MAGIC[..], &VERSION.to_le_bytes()].concat()
}

/// Seeded with the frame's place in the file, so that a part lost or moved is noticed too.
fn check<const N: usize>(bytes: &[u8], at: usize) -> [u8; N] {
    let hash = xxh3_64_with_seed(bytes, at as u64).to_le_bytes();
    std::array::from_fn(|index| hash[index])
}

/// Fills `frame` with a part that will lie `at` bytes into its file.
pub fn write_frame(part: &Part<'_>, at: usize, frame: &mut Vec<u8>) {
    frame.clear();
    frame.resize(OPENING, 0);
    match part {
        Part::Match(id) => postcard::to_io(&(MATCH_KIND, id), &mut *frame),
        Part::Edition(number) => postcard::to_io(&[EDITION_KIND, *number], &mut *frame),
        Part::Patch(patch) => postcard::to_io(&(PATCH_KIND, patch), &mut *frame),
        Part::Closing(world) => postcard::to_io(&(CLOSING_KIND, world), &mut *frame),
        Part::Evidence(agreed, world) => {
            postcard::to_io(&(EVIDENCE_KIND, agreed, world), &mut *frame)
        }
        Part::Arrivals(list) => postcard::to_io(&(ARRIVALS_KIND, list), &mut *frame),
        part => postcard::to_io(part, &mut *frame),
    }
    .expect("a part serialises");
    let (opening, body) = frame.split_at_mut(OPENING);
    let length = (body.len() as u32).to_le_bytes();
    opening[..4].copy_from_slice(&length);
    opening[4..].copy_from_slice(&check::<2>(&length, at));
    let closing = check::<CLOSING>(body, at);
    frame.extend(closing);
}

/// Checks how a file opens, and returns where its first frame lies.
pub fn first_frame(file: &[u8]) -> Result<usize, ReplayError> {
    match file.strip_prefix(MAGIC).and_then(|rest| rest.first_chunk()) {
        Some(version) => match u16::from_le_bytes(*version) {
            VERSION => Ok(MAGIC.len() + version.len()),
            0 => Err(ReplayError::NotAReplay),
            newer => Err(ReplayError::NewerFormat(newer)),
        },
        None if preamble().starts_with(file) => Err(ReplayError::NoMatch),
        None if file.starts_with(b"instep replay\r\n") => Err(ReplayError::damaged(
            MAGIC.len() - 1,
            "its line ends were converted, as if it were text",
        )),
        None => Err(ReplayError::NotAReplay),
    }
}

/// The part in the frame at `at` and where the next lies, or `None` if the file ends first.
pub fn read_frame(file: &[u8], at: usize) -> Result<Option<(Part<'_>, usize)>, ReplayError> {
    let Some((opening, rest)) = file[at..].split_first_chunk::<OPENING>() else {
        return Ok(None);
    };
    let [length @ .., _, _] = *opening;
    // After a power cut, a file may end in zeros where its last blocks were never written.
    let unwritten = |from: usize| file[from..].iter().all(|byte| *byte == 0);
    if opening[4..] != check::<2>(&length, at) {
        let damage = ReplayError::damaged(at, "the length of a part fails its checksum");
        return if unwritten(at + OPENING - 1) {
            Ok(None)
        } else {
            Err(damage)
        };
    }
    let length = u32::from_le_bytes(length) as usize;
    limit("one part", length as u64, MAX_PART)?;
    let Some((body, closing)) = rest
        .get(..length + CLOSING)
        .map(|rest| rest.split_at(length))
    else {
        return Ok(None);
    };
    let next = at + OPENING + length + CLOSING;
    if closing != check::<CLOSING>(body, at) {
        let damage = ReplayError::damaged(at, "a part fails its checksum");
        return if next < file.len() && unwritten(next - 1) {
            Ok(None)
        } else {
            Err(damage)
        };
    }
    let part = match body {
        [MATCH_KIND, rest @ ..] => whole(rest).map_or(Part::Extra, Part::Match),
        [EDITION_KIND, rest @ ..] => whole(rest).map_or(Part::Extra, Part::Edition),
        [PATCH_KIND, rest @ ..] => whole(rest).map_or(Part::Extra, Part::Patch),
        [CLOSING_KIND, rest @ ..] => whole(rest).map_or(Part::Extra, Part::Closing),
        [EVIDENCE_KIND, rest @ ..] => {
            whole(rest).map_or(Part::Extra, |(agreed, world)| Part::Evidence(agreed, world))
        }
        [ARRIVALS_KIND, rest @ ..] => whole(rest).map_or(Part::Extra, Part::Arrivals),
        [kind, ..] if EXTRA_KINDS.contains(kind) => Part::Extra,
        _ => whole(body).ok_or_else(|| ReplayError::damaged(at, "a part is malformed"))?,
    };
    Ok(Some((part, next)))
}

/// The value that fills `bytes` exactly.
fn whole<'a, T: Deserialize<'a>>(bytes: &'a [u8]) -> Option<T> {
    let (value, rest) = postcard::take_from_bytes(bytes).ok()?;
    rest.is_empty().then_some(value)
}
