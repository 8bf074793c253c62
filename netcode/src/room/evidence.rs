//! Trading evidence after a desync, so that one recording shows both sides.
//!
//! Each side holds on to its recent worlds. It sends the other a short hash of each, and is sent the first
//! world that differs.

use std::time::Duration;

use instep_core::{AnyWorld, Tick};
use miniz_oxide::{deflate::compress_to_vec, inflate::decompress_to_vec_with_limit};
use serde::{Deserialize, Serialize};
use smallvec::SmallVec;

use crate::LinkId;
use crate::rollback::History;

/// For how long worlds are held, and asked for.
const PATIENCE: Duration = Duration::from_secs(20);
/// With the two below, 20 KB a second, which leaves a lossy link room for inputs and a repair.
const ASK_PERIOD: Duration = Duration::from_millis(100);
const PIECE_BYTES: usize = 1000;
const PIECES_IN_AN_ANSWER: usize = 2;
const MOST_HASHES: usize = 1024;
const MOST_PACKED_BYTES: usize = 256 << 10;
const MOST_WORLD_BYTES: usize = 4 << 20;
/// So many neighbours may each have parted on another tick.
const MOST_PACKED: usize = 4;

type ShortHash = [u8; 3];

#[derive(Clone, Debug, Serialize, Deserialize)]
pub enum Message {
    /// The sender's worlds, oldest first, each with the step from the tick before.
    Hashes(Vec<(u32, ShortHash)>),
    /// Asks for the world of this tick, from this byte on.
    More(Tick, u32),
    Piece(Piece),
}

#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct Piece {
    agreed: Option<Tick>,
    tick: Tick,
    size: u32,
    offset: u32,
    bytes: Vec<u8>,
}

impl Message {
    pub fn is_well_formed(&self) -> bool {
        match self {
            Self::Hashes(hashes) => hashes.len() <= MOST_HASHES,
            Self::More(..) => true,
            Self::Piece(it) => {
                it.bytes.len() <= PIECE_BYTES && it.size as usize <= MOST_PACKED_BYTES
            }
        }
    }
}

struct Held {
    since: Duration,
    worlds: Vec<(Box<dyn AnyWorld>, ShortHash)>,
    /// Empty for a world that is too large.
    packed: Vec<(Tick, Vec<u8>)>,
    answered: Vec<(LinkId, Duration)>,
}

struct Fetch {
    link: LinkId,
    asked_at: Option<Duration>,
    /// All pieces so far, as one.
    arrived: Option<Piece>,
}

#[derive(Default)]
pub struct Evidence {
    held: Option<Held>,
    fetch: Option<Fetch>,
}

impl Evidence {
    /// This peer's hash differs from that of the neighbour on `link`, if it knows of one.
    pub fn begin(&mut self, recent: &History, link: Option<LinkId>, now: Duration) {
        self.held = Some(Held::new(recent, now));
        self.fetch = link.map(|link| Fetch {
            link,
            asked_at: None,
            arrived: None,
        });
    }

    /// The question that is due.
    pub fn poll(&mut self, now: Duration) -> Option<(LinkId, Message)> {
        if self.held.take_if(|it| now - it.since > PATIENCE).is_some() {
            self.fetch = None;
        }
        let (held, fetch) = (self.held.as_ref()?, self.fetch.as_mut()?);
        if fetch.asked_at.is_some_and(|at| now - at < ASK_PERIOD) {
            return None;
        }
        fetch.asked_at = Some(now);
        let mut before = Tick::ZERO;
        let step = |(world, hash): &(Box<dyn AnyWorld>, ShortHash)| {
            let tick = world.tick();
            (tick.since(std::mem::replace(&mut before, tick)), *hash)
        };
        let message = match &fetch.arrived {
            Some(piece) => Message::More(piece.tick, piece.bytes.len() as u32),
            None => Message::Hashes(held.worlds.iter().map(step).collect()),
        };
        Some((fetch.link, message))
    }

    /// Takes a message, and gives the answers to it.
    pub fn handle(
        &mut self,
        link: LinkId,
        message: Message,
        recent: &History,
        now: Duration,
    ) -> SmallVec<[Message; PIECES_IN_AN_ANSWER]> {
        if let Message::Piece(piece) = message {
            let fetch = self.fetch.as_mut().filter(|it| it.link == link);
            match fetch.map(|it| &mut it.arrived) {
                Some(slot @ None) if piece.offset == 0 => *slot = Some(piece),
                Some(Some(all))
                    if (piece.tick, piece.offset) == (all.tick, all.bytes.len() as u32) =>
                {
                    all.bytes.extend(piece.bytes);
                }
                _ => {}
            }
            return SmallVec::new();
        }
        // A spectator's word starts no dispute, but it may have one of its own.
        let held = self.held.get_or_insert_with(|| Held::new(recent, now));
        held.answer(link, &message, now).unwrap_or_default()
    }

    /// The last agreed tick and the other side's snapshot, once that has come whole.
    pub fn take_arrived(&mut self) -> Option<(Option<Tick>, Vec<u8>)> {
        let is_whole = |it: &Piece| it.bytes.len() >= it.size as usize;
        let fetch = self
            .fetch
            .take_if(|it| it.arrived.as_ref().is_some_and(is_whole));
        let Piece { agreed, bytes, .. } = fetch?.arrived?;
        Some((
            agreed,
            decompress_to_vec_with_limit(&bytes, MOST_WORLD_BYTES).ok()?,
        ))
    }
}

impl Held {
    fn new(recent: &History, now: Duration) -> Self {
        let hold = |world: &dyn AnyWorld| {
            let [hash @ .., _] = (world.hash().to_bits() as u32).to_le_bytes();
            (world.duplicate(), hash)
        };
        Self {
            since: now,
            worlds: recent.worlds().map(hold).collect(),
            packed: Vec::new(),
            answered: Vec::new(),
        }
    }

    fn find(&self, tick: Tick) -> Option<&(Box<dyn AnyWorld>, ShortHash)> {
        let at = self.worlds.binary_search_by_key(&tick, |it| it.0.tick());
        Some(&self.worlds[at.ok()?])
    }

    fn answer(
        &mut self,
        link: LinkId,
        question: &Message,
        now: Duration,
    ) -> Option<SmallVec<[Message; PIECES_IN_AN_ANSWER]>> {
        self.answered.retain(|(_, at)| now - *at < ASK_PERIOD / 2);
        if self.answered.iter().any(|(other, _)| *other == link) {
            return None;
        }
        self.answered.push((link, now));
        let (agreed, tick, from) = match question {
            Message::Hashes(theirs) => self
                .parting(theirs)
                .map(|(agreed, tick)| (agreed, tick, 0))?,
            Message::More(tick, from) => (None, *tick, *from as usize),
            Message::Piece(_) => return None,
        };
        let packed = self.pack(tick)?;
        let pieces = packed
            .get(from..)?
            .chunks(PIECE_BYTES)
            .take(PIECES_IN_AN_ANSWER);
        let piece = |(index, bytes): (usize, &[u8])| {
            Message::Piece(Piece {
                agreed,
                tick,
                size: packed.len() as u32,
                offset: (from + index * PIECE_BYTES) as u32,
                bytes: bytes.to_vec(),
            })
        };
        Some(pieces.enumerate().map(piece).collect())
    }

    /// The last tick with an equal hash, and the first with another.
    fn parting(&self, theirs: &[(u32, ShortHash)]) -> Option<(Option<Tick>, Tick)> {
        let (mut tick, mut agreed) = (Tick::ZERO, None);
        for (step, hash) in theirs {
            tick = tick + *step;
            match self.find(tick) {
                Some((_, own)) if own == hash => agreed = Some(tick),
                Some(_) => return Some((agreed, tick)),
                None => {}
            }
        }
        None
    }

    fn pack(&mut self, tick: Tick) -> Option<&[u8]> {
        if self.packed.len() < MOST_PACKED && self.packed.iter().all(|it| it.0 != tick) {
            let snapshot = Some(self.find(tick)?.0.snapshot());
            let packed = (snapshot.filter(|it| it.len() <= MOST_WORLD_BYTES))
                .map(|it| compress_to_vec(&it, 1))
                .filter(|it| it.len() <= MOST_PACKED_BYTES);
            self.packed.push((tick, packed.unwrap_or_default()));
        }
        Some(&self.packed.iter().find(|it| it.0 == tick)?.1)
    }
}
