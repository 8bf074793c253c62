//! The entities of one kind, in order of id.

use std::any::Any;
use std::cell::{Ref, RefCell};
use std::marker::PhantomData;
use std::sync::atomic::{AtomicU64, Ordering};

use smallvec::SmallVec;
use xxhash_rust::xxh3::xxh3_64_with_seed;

use super::grid::Grid;
use super::kinds::kind_of;
use super::staging::{AnyStaging, Staging};
use crate::state::{DecodeError, Reader, encode_slice};
use crate::{AnyId, Entity, Fx, Game, Id, KindLayout, Seat, State, Vec2};

/// Up to this many rows, looking at each is faster than keeping an index.
const SCANNED_ROWS: usize = 48;

#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub(super) enum Mode {
    Awake,
    Resting,
    /// Outside a culled world, but kept because something inside refers to it.
    Frozen,
}

/// A row chosen for a culled world.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub(super) struct Pick {
    pub row: u32,
    pub frozen: bool,
}

pub(super) struct Table<G, E> {
    ids: Vec<AnyId>,
    /// Tables with the same stamp have the same ids, which then need no copying.
    stamp: u64,
    rows: Vec<E>,
    modes: Vec<Mode>,
    /// How many rows are not awake.
    idle: usize,
    grid: RefCell<Grid>,
    game: PhantomData<fn() -> G>,
}

impl<G, E> Default for Table<G, E> {
    fn default() -> Self {
        let (ids, rows, modes) = Default::default();
        Self {
            ids,
            stamp: 0,
            rows,
            modes,
            idle: 0,
            grid: RefCell::default(),
            game: PhantomData,
        }
    }
}

impl<G: Game, E: Entity<G>> Table<G, E> {
    #[inline]
    pub fn get(&self, id: AnyId) -> Option<&E> {
        self.row_of(id).map(|row| &self.rows[row])
    }

    #[inline]
    pub fn entry(&self, row: usize) -> (Id<E>, &E) {
        (self.ids[row].typed(), &self.rows[row])
    }

    #[inline]
    pub fn iter(&self) -> impl ExactSizeIterator<Item = (Id<E>, &E)> + Clone {
        self.ids.iter().map(|id| id.typed()).zip(&self.rows)
    }

    pub fn columns(&self) -> (&[AnyId], &[E]) {
        (&self.ids, &self.rows)
    }

    pub fn all_awake(&self) -> bool {
        self.idle == 0
    }

    /// The row of `id`, unless the entity is gone or frozen.
    pub fn live_row(&self, id: AnyId) -> Option<usize> {
        self.row_of(id)
            .filter(|&row| self.modes[row] != Mode::Frozen)
    }

    pub fn awake_rows(&self) -> impl Iterator<Item = usize> {
        // A bit mask for each block compiles to vector compares, so rest costs next to nothing.
        self.modes
            .chunks(32)
            .enumerate()
            .flat_map(|(block, modes)| {
                let awake = |(at, &mode): (usize, &Mode)| u32::from(mode == Mode::Awake) << at;
                let mut mask = modes
                    .iter()
                    .enumerate()
                    .map(awake)
                    .fold(0, |mask, bit| mask | bit);
                std::iter::from_fn(move || {
                    let at = (mask != 0).then(|| mask.trailing_zeros())?;
                    mask &= mask - 1;
                    Some(block * 32 + at as usize)
                })
            })
    }

    pub fn rows_near(&self, centre: Vec2, radius: Fx) -> SmallVec<[u32; 32]> {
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

    #[inline]
    fn is_near(&self, row: u32, centre: Vec2, radius: Fx) -> bool {
        self.rows[row as usize]
            .position()
            .is_some_and(|at| at.is_within(centre, radius))
    }

    fn grid(&self) -> Ref<'_, Grid> {
        if !self.grid.borrow().is_current() {
            self.grid
                .borrow_mut()
                .rebuild(self.rows.len(), |row| self.rows[row].position());
        }
        self.grid.borrow()
    }

    #[inline]
    fn mode_of(entity: &E) -> Mode {
        if entity.resting() {
            Mode::Resting
        } else {
            Mode::Awake
        }
    }

    /// Changes the entity in a row that is not frozen.
    #[inline]
    pub fn change<R>(&mut self, row: usize, change: impl FnOnce(&mut E) -> R) -> R {
        let entity = &mut self.rows[row];
        let result = change(entity);
        let mode = Self::mode_of(entity);
        self.idle -= usize::from(self.modes[row] != Mode::Awake);
        self.idle += usize::from(mode != Mode::Awake);
        self.modes[row] = mode;
        self.grid.get_mut().moved(row, entity.position());
        result
    }

    /// Exchanges every row, all of them awake, for its next state.
    pub fn swap_rows(&mut self, next: &mut Vec<E>) {
        std::mem::swap(&mut self.rows, next);
        for (mode, entity) in self.modes.iter_mut().zip(&self.rows) {
            if entity.resting() {
                *mode = Mode::Resting;
                self.idle += 1;
            }
        }
        self.grid.get_mut().invalidate();
    }

    /// Removes the entities with these ids, which are sorted.
    pub fn remove(&mut self, doomed: &[AnyId]) {
        let Some(first) = doomed.iter().find_map(|&id| self.row_of(id)) else {
            return;
        };
        let mut kept = first;
        for row in first..self.ids.len() {
            if doomed.binary_search(&self.ids[row]).is_err() {
                self.ids.swap(kept, row);
                self.rows.swap(kept, row);
                self.modes.swap(kept, row);
                kept += 1;
            }
        }
        self.ids.truncate(kept);
        self.rows.truncate(kept);
        self.modes.truncate(kept);
        self.reshaped();
    }

    pub fn insert(&mut self, born: &mut Vec<(AnyId, E)>) {
        if born.len() > 16 {
            born.drain(..)
                .for_each(|(id, entity)| self.push(id, entity));
            return self.sort();
        }
        for (id, entity) in born.drain(..) {
            if let Err(row) = self.ids.binary_search(&id) {
                self.ids.insert(row, id);
                self.modes.insert(row, Self::mode_of(&entity));
                self.rows.insert(row, entity);
            }
        }
        self.reshaped();
    }

    fn push(&mut self, id: AnyId, entity: E) {
        self.ids.push(id);
        self.modes.push(Self::mode_of(&entity));
        self.rows.push(entity);
    }

    fn restamp(&mut self) {
        static NEXT_STAMP: AtomicU64 = AtomicU64::new(1);
        self.stamp = NEXT_STAMP.fetch_add(1, Ordering::Relaxed);
    }

    fn reshaped(&mut self) {
        self.restamp();
        self.idle = self
            .modes
            .iter()
            .filter(|&&mode| mode != Mode::Awake)
            .count();
        self.grid.get_mut().invalidate();
    }

    fn same_kind(other: &dyn AnyTable<G>) -> &Self {
        (other as &dyn Any)
            .downcast_ref()
            .expect("worlds of one game list their kinds alike")
    }
}

/// A table whose kind is known only at run time.
pub(super) trait AnyTable<G: Game>: Any + Send {
    fn staging(&self) -> Box<dyn AnyStaging<G>>;
    fn layout(&self) -> KindLayout;
    fn len(&self) -> usize;
    fn awake_len(&self) -> usize;
    fn row_of(&self, id: AnyId) -> Option<usize>;
    fn position_at(&self, row: u32) -> Option<Vec2>;
    fn visit_positions(&self, visit: &mut dyn FnMut(AnyId, Vec2));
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
        if std::mem::replace(&mut self.stamp, source.stamp) != source.stamp {
            self.ids.clone_from(&source.ids);
        }
        self.modes.clone_from(&source.modes);
        E::copy_vec(&mut self.rows, &source.rows);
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
        let is_near = |at: Vec2| centres.iter().any(|&centre| at.is_within(centre, radius));
        for (row, entity) in (0..).zip(&self.rows) {
            if entity.position().is_none_or(is_near) {
                pick(row);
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
        self.ids.clear();
        self.modes.clear();
        self.rows.truncate(picks.len());
        for (at, pick) in picks.iter().enumerate() {
            let row = pick.row as usize;
            self.ids.push(source.ids[row]);
            self.modes.push(if pick.frozen {
                Mode::Frozen
            } else {
                source.modes[row]
            });
            match self.rows.get_mut(at) {
                Some(entity) => entity.copy_from(&source.rows[row]),
                None => self.rows.push(source.rows[row].duplicate()),
            }
        }
        self.reshaped();
    }

    fn hash(&self, seed: u64, scratch: &mut Vec<u8>) -> u64 {
        if self.ids.is_empty() {
            return seed;
        }
        let ids = xxh3_64_with_seed(bytemuck::cast_slice(&self.ids), seed);
        let rows = E::plain_bytes(&self.rows).unwrap_or_else(|| {
            scratch.clear();
            self.rows.iter().for_each(|entity| entity.encode(scratch));
            scratch
        });
        xxh3_64_with_seed(rows, ids)
    }

    fn encode(&self, out: &mut Vec<u8>) {
        (self.ids.len() as u32).encode(out);
        out.extend_from_slice(bytemuck::cast_slice(&self.ids));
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
        self.restamp();
        let count = u32::decode(input)? as usize;
        let mut ids = Reader::new(input.take(count.saturating_mul(size_of::<AnyId>()))?);
        input.reserve::<E>(count)?;
        for _ in 0..count {
            let id = AnyId::decode(&mut ids)?;
            if id.kind() != Some(kind_of::<G, E>()) {
                return Err(DecodeError::invalid("an entity has the id of another kind"));
            }
            self.push(id, E::decode(input)?);
        }
        Ok(())
    }

    fn sort(&mut self) {
        if !self.ids.is_sorted_by(|a, b| a < b) {
            let mut order: Vec<(AnyId, usize)> = self.ids.iter().copied().zip(0..).collect();
            order.sort_unstable();
            order.dedup_by_key(|(id, _)| *id);
            self.ids = order.iter().map(|&(id, _)| id).collect();
            self.modes = order.iter().map(|&(_, row)| self.modes[row]).collect();
            self.rows = order
                .iter()
                .map(|&(_, row)| self.rows[row].duplicate())
                .collect();
        }
        self.reshaped();
    }
}
