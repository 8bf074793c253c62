//! The entities of one kind, in order of id.

mod bytes;
mod places;

use std::cell::RefCell;

pub(super) use self::places::Pick;
use super::column::Column;
use super::grid::Grid;
use super::rows::Rows;
use crate::{AnyId, Seat};

#[derive(Clone, Copy, PartialEq, Eq)]
enum Mode {
    Awake,
    Resting,
    /// Outside a culled world, but kept because something inside refers to it.
    Frozen,
}

impl Mode {
    fn of(rows: &Rows, row: usize) -> Self {
        match rows.is_resting(row) {
            true => Self::Resting,
            false => Self::Awake,
        }
    }
}

pub(super) struct Table {
    ids: Column<Vec<AnyId>>,
    rows: Column<Rows>,
    modes: Column<Vec<Mode>>,
    /// How many rows are not awake.
    idle: usize,
    grid: RefCell<Grid>,
}

/// The buffers in which a table's next shape is worked out.
#[derive(Default)]
pub(super) struct Shape {
    ids: Vec<AnyId>,
    modes: Vec<Mode>,
    /// Where each row comes from.
    sources: Vec<u32>,
}

impl Shape {
    fn clear(&mut self) {
        self.ids.clear();
        self.modes.clear();
        self.sources.clear();
    }
}

impl Table {
    pub fn new(empty: Rows) -> Self {
        Self {
            ids: Column::new(Vec::new()),
            rows: Column::new(empty),
            modes: Column::new(Vec::new()),
            idle: 0,
            grid: RefCell::default(),
        }
    }

    #[inline]
    pub fn ids(&self) -> &[AnyId] {
        &self.ids
    }

    #[inline]
    pub fn rows(&self) -> &Rows {
        &self.rows
    }

    #[inline]
    pub fn len(&self) -> usize {
        self.ids.len()
    }

    #[inline]
    pub fn awake_len(&self) -> usize {
        self.len() - self.idle
    }

    pub fn row_of(&self, id: AnyId) -> Option<usize> {
        self.ids.binary_search(&id).ok()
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

    /// Visits the row of each entity that belongs to one of `seats`.
    pub fn visit_seated(&self, seats: &[Seat], visit: &mut dyn FnMut(usize)) {
        let mut next = 0;
        while let Some((row, seat)) = self.rows.next_seated(next) {
            if seats.contains(&seat) {
                visit(row);
            }
            next = row + 1;
        }
    }

    pub fn copy_from(&mut self, source: &Self) {
        // Most kinds of a large game have no entities.
        if self.len() + source.len() > 0 {
            self.ids.copy_from(&source.ids);
            self.modes.copy_from(&source.modes);
            self.rows.copy_from(&source.rows);
            self.idle = source.idle;
            self.grid.get_mut().invalidate();
        }
    }

    /// The entities, to change one that is not frozen. Then call [`changed`](Self::changed).
    pub fn rows_mut(&mut self) -> &mut Rows {
        self.rows.edit()
    }

    pub fn changed(&mut self, row: usize) {
        let mode = Mode::of(&self.rows, row);
        if mode != self.modes[row] {
            self.idle -= usize::from(self.modes[row] != Mode::Awake);
            self.idle += usize::from(mode != Mode::Awake);
            self.modes.edit()[row] = mode;
        }
        if self.grid.get_mut().is_current() {
            self.grid.get_mut().moved(row, self.rows.place(row));
        }
    }

    /// Exchanges some rows, none of them frozen, for their next states.
    pub fn swap_some(&mut self, rows: &[u32], next: &mut Rows) {
        self.rows.edit().swap(rows, next);
        rows.iter().for_each(|&row| self.changed(row as usize));
    }

    /// Makes `next` as long as this table, to be written over.
    pub fn make_room(&self, next: &mut Rows) {
        self.rows.recycle(next);
        next.truncate(self.len());
        match self.len() - next.len() {
            0 => {}
            1..=16 => (next.len()..self.len())
                .for_each(|row| next.gather(row, [&self.rows; 2], &[row as u32])),
            _ => (**next).copy_from(&self.rows),
        }
    }

    /// Exchanges every row, all of them awake, for its next state.
    pub fn swap_all(&mut self, next: &mut Rows, some_rest: bool) {
        self.rows.replace(next);
        self.grid.get_mut().invalidate();
        if some_rest {
            for (row, mode) in self.modes.edit().iter_mut().enumerate() {
                *mode = Mode::of(&self.rows, row);
            }
            self.reshaped();
        }
    }

    /// Adds entities, whose ids each come with a row of `entities`, and then removes some. Both
    /// lists are sorted. An id that is taken, as one in 2⁵² may be, keeps its entity.
    pub fn merge(
        &mut self,
        (added, entities): (&[(AnyId, u32)], &Rows),
        removed: &[(AnyId, u32)],
        shape: &mut Shape,
        spare: &mut Rows,
    ) {
        let (ids, modes) = (&self.ids[..], &self.modes[..]);
        let (mut added, mut removed) = (added.iter().peekable(), removed.iter().peekable());
        let mut passed = 0;
        shape.clear();
        while passed < ids.len() || added.peek().is_some() {
            let next = [added.peek(), removed.peek()].into_iter().flatten();
            let next = next.map(|(id, _)| *id).min();
            let is_before = |id: &&AnyId| next.is_none_or(|next| **id < next);
            let kept = passed..passed + ids[passed..].iter().take_while(is_before).count();
            if !kept.is_empty() {
                shape.ids.extend(&ids[kept.clone()]);
                shape.modes.extend(&modes[kept.clone()]);
                shape.sources.extend(kept.start as u32..kept.end as u32);
                passed = kept.end;
            }
            let is_next = |(id, _): &&(AnyId, u32)| Some(*id) == next;
            let is_taken = ids.get(passed) == next.as_ref();
            match (added.next_if(is_next), removed.next_if(is_next)) {
                (_, Some(_)) => passed += usize::from(is_taken),
                (Some(&(id, row)), None) if !is_taken => {
                    shape.ids.push(id);
                    shape.modes.push(Mode::of(entities, row as usize));
                    shape.sources.push(ids.len() as u32 + row);
                }
                _ => {}
            }
        }
        self.rows.recycle(spare);
        spare.gather(0, [&self.rows, entities], &shape.sources);
        spare.truncate(shape.sources.len());
        self.rows.replace(spare);
        self.take_shape(shape);
    }

    fn take_shape(&mut self, shape: &Shape) {
        self.ids.refill(|ids| ids.clone_from(&shape.ids));
        self.modes.refill(|modes| modes.clone_from(&shape.modes));
        self.reshaped();
    }

    fn reshaped(&mut self) {
        let idle = self.modes.iter().filter(|&&mode| mode != Mode::Awake);
        self.idle = idle.count();
        self.grid.get_mut().invalidate();
    }
}
