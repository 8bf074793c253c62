//! What a world does with a table whose kind it knows only at run time: copy, cut, hash and encode it.

use std::any::Any;

use smallvec::SmallVec;
use xxhash_rust::xxh3::xxh3_64_with_seed;

use super::{Mode, Pick, Table};
use crate::state::{DecodeError, Reader, encode_slice};
use crate::world::kinds::kind_of;
use crate::world::order::Order;
use crate::world::staging::{AnyStaging, Staging};
use crate::{AnyId, Entity, Fx, Game, KindLayout, Seat, State, Vec2};

/// Up to this many rows, looking at each is faster than keeping an index.
const SCANNED_ROWS: usize = 48;

impl<G: Game, E: Entity<G>> Table<G, E> {
    fn same_kind(other: &dyn AnyTable<G>) -> &Self {
        (other as &dyn Any)
            .downcast_ref()
            .expect("worlds of one game list their kinds alike")
    }
}

pub(in crate::world) trait AnyTable<G: Game>: Any + Send {
    fn staging(&self) -> Box<dyn AnyStaging<G>>;
    fn layout(&self) -> KindLayout;
    fn len(&self) -> usize;
    fn awake_len(&self) -> usize;
    fn row_of(&self, id: AnyId) -> Option<usize>;
    fn position_at(&self, row: u32) -> Option<Vec2>;
    fn rows_near(&self, centre: Vec2, radius: Fx) -> SmallVec<[u32; 32]>;
    fn visit_positions(&self, visit: &mut dyn FnMut(AnyId, Vec2));
    /// Visits each entity that `before` has elsewhere, with its position there and here.
    fn visit_moves(&self, before: &dyn AnyTable<G>, visit: &mut dyn FnMut(AnyId, Vec2, Vec2));
    /// Visits the id and position of each entity that belongs to one of `seats`.
    fn visit_seated(&self, seats: &[Seat], visit: &mut dyn FnMut(AnyId, Option<Vec2>));
    fn copy_from(&mut self, source: &dyn AnyTable<G>);

    /// Picks, in any order and perhaps twice, what is everywhere or within `radius` of a centre.
    fn pick_near(&self, centres: &[Vec2], radius: Fx, picks: &mut Vec<Pick>);
    fn visit_references(&self, picks: &[Pick], visit: &mut dyn FnMut(AnyId));
    fn copy_picks_from(&mut self, source: &dyn AnyTable<G>, picks: &[Pick]);

    fn hash(&self, seed: u64, scratch: &mut Vec<u8>) -> u64;
    /// Writes a count, the ids, then the entities.
    fn encode(&self, out: &mut Vec<u8>);
    fn encode_rows(&self, rows: &[u32], out: &mut Vec<u8>);
    /// Appends what was encoded. The table is unusable until it is [sorted](Self::sort).
    fn append(&mut self, input: &mut Reader<'_>) -> Result<(), DecodeError>;
    fn sort(&mut self);
}

impl<G: Game, E: Entity<G>> AnyTable<G> for Table<G, E> {
    fn staging(&self) -> Box<dyn AnyStaging<G>> {
        Box::new(Staging::<G, E>::default())
    }

    fn layout(&self) -> KindLayout {
        KindLayout::of::<G, E>()
    }

    fn len(&self) -> usize {
        self.ids.len()
    }

    fn awake_len(&self) -> usize {
        self.ids.len() - self.idle
    }

    #[inline]
    fn row_of(&self, id: AnyId) -> Option<usize> {
        self.ids.binary_search(&id).ok()
    }

    fn position_at(&self, row: u32) -> Option<Vec2> {
        self.rows[row as usize].position()
    }

    fn rows_near(&self, centre: Vec2, radius: Fx) -> SmallVec<[u32; 32]> {
        let mut found = SmallVec::new();
        let consider = |row: u32| {
            if self.is_near(row, centre, radius) {
                found.push(row);
            }
        };
        if self.rows.len() <= SCANNED_ROWS {
            (0..self.rows.len() as u32).for_each(consider);
        } else {
            self.grid().visit_near(centre, radius, consider);
            found.sort_unstable();
        }
        found
    }

    fn visit_moves(&self, before: &dyn AnyTable<G>, visit: &mut dyn FnMut(AnyId, Vec2, Vec2)) {
        let mut before = Self::same_kind(before).iter().peekable();
        for (id, entity) in self.iter() {
            while before.next_if(|(earlier, _)| *earlier < id).is_some() {}
            if let Some((_, earlier)) = before.next_if(|(earlier, _)| *earlier == id)
                && let (Some(from), Some(to)) = (earlier.position(), entity.position())
                && from != to
            {
                visit(id.any(), from, to);
            }
        }
    }

    fn visit_positions(&self, visit: &mut dyn FnMut(AnyId, Vec2)) {
        for (id, entity) in self.iter() {
            entity
                .position()
                .into_iter()
                .for_each(|at| visit(id.any(), at));
        }
    }

    fn visit_seated(&self, seats: &[Seat], visit: &mut dyn FnMut(AnyId, Option<Vec2>)) {
        for (id, entity) in self.iter() {
            if entity.seat().is_some_and(|seat| seats.contains(&seat)) {
                visit(id.any(), entity.position());
            }
        }
    }

    fn copy_from(&mut self, source: &dyn AnyTable<G>) {
        let source = Self::same_kind(source);
        self.ids.copy_from(&source.ids);
        self.modes.copy_from(&source.modes);
        self.rows.copy_from(&source.rows);
        self.idle = source.idle;
        self.grid.get_mut().invalidate();
    }

    fn pick_near(&self, centres: &[Vec2], radius: Fx, picks: &mut Vec<Pick>) {
        let mut pick = |row| picks.push(Pick { row, frozen: false });
        // An index pays only if it outlives the tick, which it does when some entities rest.
        if self.rows.len() > SCANNED_ROWS && !self.all_awake() {
            let grid = self.grid();
            grid.visit_everywhere(&mut pick);
            for &centre in centres {
                grid.visit_near(centre, radius, |row| {
                    if self.is_near(row, centre, radius) {
                        pick(row);
                    }
                });
            }
            return;
        }
        // A mask for each block, as a branch for each row would often be guessed wrong.
        for (block, first) in self.rows.chunks(64).zip((0..).step_by(64)) {
            let mut mask = if centres.is_empty() {
                u64::MAX >> (64 - block.len())
            } else {
                0
            };
            for &centre in centres {
                let may_be_near = |at: Vec2| centre.may_be_within(at, radius);
                let bit = |entity: &E| u64::from(entity.position().is_none_or(may_be_near));
                mask |= (block.iter().rev()).fold(0, |mask, entity| mask << 1 | bit(entity));
            }
            let is_near = |at: Vec2| centres.iter().any(|&centre| centre.is_within(at, radius));
            while mask != 0 {
                let at = mask.trailing_zeros();
                mask &= mask - 1;
                if block[at as usize].position().is_none_or(is_near) {
                    pick(first + at);
                }
            }
        }
    }

    fn visit_references(&self, picks: &[Pick], visit: &mut dyn FnMut(AnyId)) {
        picks
            .iter()
            .for_each(|pick| self.rows[pick.row as usize].visit_ids(visit));
    }

    fn copy_picks_from(&mut self, source: &dyn AnyTable<G>, picks: &[Pick]) {
        let source = Self::same_kind(source);
        let (ids, rows, modes) = (&*source.ids, &*source.rows, &*source.modes);
        self.ids.refill(|picked| {
            picked.clear();
            picked.extend(picks.iter().map(|pick| ids[pick.row as usize]));
        });
        self.modes.refill(|picked| {
            picked.clear();
            picked.extend(picks.iter().map(|pick| match pick.frozen {
                true => Mode::Frozen,
                false => modes[pick.row as usize],
            }));
        });
        self.rows.refill(|picked| {
            picked.truncate(picks.len());
            let mut sources = picks.iter().map(|pick| &rows[pick.row as usize]);
            (picked.iter_mut().zip(&mut sources)).for_each(|(row, source)| row.copy_from(source));
            picked.extend(sources.map(E::duplicate));
        });
        self.reshaped();
    }

    fn hash(&self, seed: u64, scratch: &mut Vec<u8>) -> u64 {
        if self.ids.is_empty() {
            return seed;
        }
        let ids = xxh3_64_with_seed(bytemuck::cast_slice(&self.ids[..]), seed);
        let rows = E::plain_bytes(&self.rows).unwrap_or_else(|| {
            scratch.clear();
            self.rows.iter().for_each(|entity| entity.encode(scratch));
            scratch
        });
        xxh3_64_with_seed(rows, ids)
    }

    fn encode(&self, out: &mut Vec<u8>) {
        (self.ids.len() as u32).encode(out);
        out.extend_from_slice(bytemuck::cast_slice(&self.ids[..]));
        encode_slice(&self.rows, out);
    }

    fn encode_rows(&self, rows: &[u32], out: &mut Vec<u8>) {
        (rows.len() as u32).encode(out);
        rows.iter()
            .for_each(|&row| self.ids[row as usize].encode(out));
        rows.iter()
            .for_each(|&row| self.rows[row as usize].encode(out));
    }

    fn append(&mut self, input: &mut Reader<'_>) -> Result<(), DecodeError> {
        let count = u32::decode(input)? as usize;
        let mut encoded_ids = Reader::new(input.take(count.saturating_mul(size_of::<AnyId>()))?);
        input.reserve::<E>(count)?;
        let (ids, rows, modes) = (self.ids.edit(), self.rows.edit(), self.modes.edit());
        for _ in 0..count {
            let id = AnyId::decode(&mut encoded_ids)?;
            if id.kind() != Some(kind_of::<G, E>()) {
                return Err(DecodeError::invalid("an entity has the id of another kind"));
            }
            let entity = E::decode(input)?;
            ids.push(id);
            modes.push(Self::mode_of(&entity));
            rows.push(entity);
        }
        Ok(())
    }

    fn sort(&mut self) {
        if !self.ids.is_sorted_by(|a, b| a < b) {
            let unsorted = std::mem::take(self);
            self.insert(Order::default().of(&unsorted.ids), &unsorted.rows);
        }
        self.reshaped();
    }
}
