//! The entities of one kind, in order of id.

mod erased;

use std::borrow::Cow;
use std::cell::{Ref, RefCell};
use std::marker::PhantomData;

pub(super) use self::erased::AnyTable;
use super::column::Column;
use super::grid::Grid;
use crate::{AnyId, Entity, Fx, Game, Id, State, Vec2};

/// Up to this many new rows, making room for each is faster than merging.
const INSERTED_ROWS: usize = 4;

#[derive(State, Clone, Copy, PartialEq, Eq)]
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
    ids: Column<AnyId>,
    rows: Column<E>,
    modes: Column<Mode>,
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
        self.ids.iter().map(|id| id.typed()).zip(&*self.rows)
    }

    pub fn columns(&self) -> (&[AnyId], &[E]) {
        (&self.ids, &self.rows)
    }

    pub fn all_awake(&self) -> bool {
        self.idle == 0
    }

    /// The id of the entity that lies at this very address.
    pub fn id_at(&self, entity: &E) -> Option<AnyId> {
        match size_of::<E>() {
            0 => Some(*self.ids.first()?).filter(|_| self.ids.len() == 1),
            _ => Some(self.ids[self.rows.element_offset(entity)?]),
        }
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

    #[inline]
    pub fn near(&self, centre: Vec2, radius: Fx) -> impl Iterator<Item = (Id<E>, &E)> {
        let rows = self.rows_near(centre, radius);
        rows.into_iter().map(|row| self.entry(row as usize))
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
        let result = change(&mut self.rows.edit()[row]);
        self.changed(row);
        result
    }

    /// Exchanges some rows, none of them frozen, for their next states.
    pub fn swap_some(&mut self, rows: &[usize], next: &mut [E]) {
        let entities = self.rows.edit();
        for (&row, next) in rows.iter().zip(next) {
            std::mem::swap(&mut entities[row], next);
        }
        rows.iter().for_each(|&row| self.changed(row));
    }

    #[inline]
    fn changed(&mut self, row: usize) {
        let entity = &self.rows[row];
        let mode = Self::mode_of(entity);
        if mode != self.modes[row] {
            self.idle -= usize::from(self.modes[row] != Mode::Awake);
            self.idle += usize::from(mode != Mode::Awake);
            self.modes.edit()[row] = mode;
        }
        self.grid.get_mut().moved(row, entity.position());
    }

    /// Used memory for [`swap_all`](Self::swap_all), if there is any.
    pub fn spare_rows(&self) -> Option<Vec<E>> {
        self.rows.spare()
    }

    /// Exchanges every row, all of them awake, for its next state.
    pub fn swap_all(&mut self, next: &mut Vec<E>, some_rest: bool) {
        self.rows.replace(next);
        self.grid.get_mut().invalidate();
        if some_rest {
            (self.modes.edit().iter_mut().zip(&*self.rows))
                .for_each(|(mode, entity)| *mode = Self::mode_of(entity));
            self.reshaped();
        }
    }

    /// Removes the entities with these ids, which are sorted.
    pub fn remove(&mut self, removed: &[(AnyId, u32)]) {
        let Some(first) = removed.iter().find_map(|&(id, _)| self.row_of(id)) else {
            return;
        };
        let (ids, rows, modes) = (self.ids.edit(), self.rows.edit(), self.modes.edit());
        let (mut removed, mut kept) = (removed.iter().map(|&(id, _)| id).peekable(), first);
        for row in first..ids.len() {
            while removed.next_if(|&id| id < ids[row]).is_some() {}
            if removed.peek() != Some(&ids[row]) {
                (ids[kept], modes[kept]) = (ids[row], modes[row]);
                rows.swap(kept, row);
                kept += 1;
            }
        }
        ids.truncate(kept);
        rows.truncate(kept);
        modes.truncate(kept);
        self.reshaped();
    }

    /// Adds entities, whose sorted ids each come with a position in `entities`.
    pub fn insert(&mut self, order: &[(AnyId, u32)], entities: &[E]) {
        let (ids, rows, modes) = (self.ids.edit(), self.rows.edit(), self.modes.edit());
        if order.len() <= INSERTED_ROWS {
            for &(id, at) in order {
                if let Err(row) = ids.binary_search(&id) {
                    ids.insert(row, id);
                    modes.insert(row, Self::mode_of(&entities[at as usize]));
                    rows.insert(row, entities[at as usize].duplicate());
                }
            }
            return self.reshaped();
        }
        let old = ids.len();
        let order = without(order, ids);
        // The new rows are first put at the end, where they belong in an empty table.
        ids.extend(order.iter().map(|&(id, _)| id));
        rows.extend(
            order
                .iter()
                .map(|&(_, at)| entities[at as usize].duplicate()),
        );
        modes.extend(rows[old..].iter().map(Self::mode_of));
        let mut unmoved = old;
        for (before, &(id, at)) in order.iter().enumerate().rev().filter(|_| old > 0) {
            while unmoved > 0 && ids[unmoved - 1] > id {
                unmoved -= 1;
                let to = unmoved + before + 1;
                (ids[to], modes[to]) = (ids[unmoved], modes[unmoved]);
                rows.swap(to, unmoved);
            }
            let (row, entity) = (unmoved + before, &entities[at as usize]);
            (ids[row], modes[row]) = (id, Self::mode_of(entity));
            rows[row].copy_from(entity);
        }
        self.reshaped();
    }

    fn reshaped(&mut self) {
        self.ids.share();
        self.rows.share();
        self.modes.share();
        let idle = self.modes.iter().filter(|&&mode| mode != Mode::Awake);
        self.idle = idle.count();
        self.grid.get_mut().invalidate();
    }
}

/// `order` without the ids that are `taken`, as two are equal once in 2⁵² times.
fn without<'a>(order: &'a [(AnyId, u32)], mut taken: &[AnyId]) -> Cow<'a, [(AnyId, u32)]> {
    let mut order = Cow::Borrowed(order);
    for at in (0..order.len()).rev() {
        while taken.last().is_some_and(|&id| id > order[at].0) {
            taken.split_off_last();
        }
        match taken.last() {
            Some(&id) if id == order[at].0 => _ = order.to_mut().remove(at),
            Some(_) => {}
            None => break,
        }
    }
    order
}
