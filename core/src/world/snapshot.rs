//! A world as bytes, and its hash.
//!
//! A snapshot is the head (tick, seed, settings, seats), then for each kind a `u32` count, the ids
//! and the entities. A part is the same without the head.

use std::cell::RefCell;
use std::sync::Arc;

use xxhash_rust::xxh3::xxh3_64;

use super::schema::Schema;
use super::seats::Seats;
use crate::state::{DecodeError, Layout, Reader};
use crate::{Game, KindLayout, State, Tick, World, WorldHash};

// Ids and plain entities are hashed and written as they lie in memory.
const _: () = assert!(
    cfg!(target_endian = "little"),
    "instep needs a little-endian target"
);

/// The most that a world may take as a snapshot, if a room is to start with it or a replay to hold it.
pub const MAX_WORLD_BYTES: usize = 127 << 20;

thread_local! {
    static HASHED_BYTES: RefCell<Vec<u8>> = const { RefCell::new(Vec::new()) };
}

/// The fields of a snapshot's head, in order.
pub(crate) fn head_layout<G: Game>() -> Layout {
    let fields = [
        ("tick", Tick::layout()),
        ("seed", u64::layout()),
        ("settings", G::Settings::layout()),
        ("seats", Seats::<G>::layout()),
    ];
    Layout::of_struct("World", fields)
}

impl<G: Game> World<G> {
    pub(crate) fn kind_layouts() -> Vec<KindLayout> {
        let kinds = Schema::<G>::new().kinds;
        kinds.iter().map(|kind| (kind.layout)()).collect()
    }

    fn encode_head(&self, out: &mut Vec<u8>) {
        self.tick.encode(out);
        self.seed.encode(out);
        self.settings.encode(out);
        self.seats.encode(out);
    }

    /// Appends the whole state to `out`.
    pub fn write_snapshot(&self, out: &mut Vec<u8>) {
        self.encode_head(out);
        self.tables.iter().for_each(|table| table.encode(out));
    }

    /// The world that [`write_snapshot`](Self::write_snapshot) wrote.
    ///
    /// # Errors
    /// If the bytes are not a snapshot of this game.
    pub fn from_snapshot(snapshot: &[u8], assets: Arc<G::Assets>) -> Result<Self, DecodeError> {
        let mut input = Reader::new(snapshot);
        let (tick, seed) = (Tick::decode(&mut input)?, u64::decode(&mut input)?);
        let settings = G::Settings::decode(&mut input)?;
        G::check_settings(&settings, &assets)
            .map_err(|_| DecodeError::invalid("the game refuses the snapshot's settings"))?;
        let mut world = Self::empty(seed, Arc::new(settings), assets);
        world.tick = tick;
        world.seats = Seats::decode(&mut input)?;
        world.read_entities(input)?;
        world.sort_parts();
        Ok(world)
    }

    pub(super) fn append_part(&mut self, part: &[u8]) -> Result<(), DecodeError> {
        self.read_entities(Reader::continuing(part, self.allowance))
    }

    fn read_entities(&mut self, mut input: Reader<'_>) -> Result<(), DecodeError> {
        self.tables
            .iter_mut()
            .enumerate()
            .try_for_each(|(kind, table)| table.append(kind, &mut input))?;
        self.allowance = input.allowance();
        input.finish()
    }

    pub(super) fn sort_parts(&mut self) {
        self.tables.iter_mut().for_each(|table| table.sort());
    }

    /// A hash of all that a snapshot holds, the same on every platform.
    pub fn hash(&self) -> WorldHash {
        HASHED_BYTES.with_borrow_mut(|scratch| {
            scratch.clear();
            self.encode_head(scratch);
            let head = xxh3_64(scratch);
            WorldHash::from_bits(
                self.tables
                    .iter()
                    .fold(head, |hash, table| table.hash(hash, scratch)),
            )
        })
    }
}
