//! Finding the rows of a table by where their entities are.

use std::cell::Ref;

use smallvec::SmallVec;

use super::{Mode, Shape, Table};
use crate::world::grid::Grid;
use crate::{AnyId, Fx, Place, Vec2, Vec3};

/// Up to this many rows, looking at each is faster than keeping an index.
const SCANNED_ROWS: usize = 64;

/// The rows chosen for a culled world.
#[derive(Clone, Default)]
pub(in crate::world) struct Pick {
    /// Ascending.
    pub live: Vec<u32>,
    /// In any order, and perhaps twice or live too.
    pub frozen: Vec<u32>,
}

impl Table {
    pub fn rows_near(&self, centre: Place, radius: Fx) -> SmallVec<[u32; 32]> {
        let mut found = SmallVec::new();
        let consider = |row: u32| {
            if self.is_near(row, centre, radius) {
                found.push(row);
            }
        };
        if self.len() > SCANNED_ROWS {
            self.grid().visit_near(centre.ground, radius, consider);
            found.sort_unstable();
        } else if self.len() > 0 {
            bits(self.rows.near_mask(0, centre.ground, radius)).for_each(consider);
        }
        found
    }

    #[inline]
    fn is_near(&self, row: u32, centre: Place, radius: Fx) -> bool {
        let position = self.rows.place(row as usize);
        position.is_some_and(|at| at.is_within(centre, radius))
    }

    fn grid(&self) -> Ref<'_, Grid> {
        if !self.grid.borrow().is_current() {
            let rows = self.rows();
            (self.grid.borrow_mut()).rebuild(self.len(), |row| rows.place(row));
        }
        self.grid.borrow()
    }

    pub fn visit_positions(&self, visit: &mut dyn FnMut(AnyId, Vec3)) {
        for (row, &id) in self.ids.iter().enumerate() {
            (self.rows.place(row).into_iter()).for_each(|at| visit(id, at.point()));
        }
    }

    /// Visits each entity that `before` has elsewhere, with its position there and here.
    pub fn visit_moves(&self, before: &Self, visit: &mut dyn FnMut(AnyId, Vec3, Vec3)) {
        let (rows, earlier_rows) = (self.rows(), before.rows());
        let mut earlier = before.ids.iter().enumerate().peekable();
        for (row, &id) in self.ids.iter().enumerate() {
            while earlier.next_if(|(_, other)| **other < id).is_some() {}
            if let Some((earlier, _)) = earlier.next_if(|(_, other)| **other == id)
                && let (Some(from), Some(to)) = (earlier_rows.place(earlier), rows.place(row))
                && from != to
            {
                visit(id, from.point(), to.point());
            }
        }
    }

    /// Adds to `rows`, ascending, what is everywhere or within `radius` of a centre.
    pub fn pick_near(&self, centres: &[Place], radius: Fx, rows: &mut Vec<u32>) {
        // An index pays only if it outlives the tick, which it does when some entities rest.
        if self.len() > SCANNED_ROWS && self.idle > 0 {
            let grid = self.grid();
            grid.visit_everywhere(|row| rows.push(row));
            for &centre in centres {
                grid.visit_near(centre.ground, radius, |row| {
                    rows.extend(self.is_near(row, centre, radius).then_some(row));
                });
            }
            rows.sort_unstable();
            return rows.dedup();
        }
        let is_near = |at: Place| centres.iter().any(|&centre| centre.is_within(at, radius));
        // A mask for each block, as a branch for each row would often be guessed wrong.
        for first in (0..self.len()).step_by(64) {
            let near = |centre: Vec2| self.rows.near_mask(first, centre, radius);
            let mask = centres
                .iter()
                .map(|centre| near(centre.ground))
                .reduce(|a, b| a | b);
            let maybe = bits(mask.unwrap_or_else(|| near(Vec2::ZERO))).map(|at| first as u32 + at);
            rows.extend(maybe.filter(|&row| self.rows.place(row as usize).is_none_or(is_near)));
        }
    }

    /// Makes this a copy of some rows of `source`.
    pub fn copy_pick_from(&mut self, source: &Self, pick: &Pick, shape: &mut Shape) {
        if self.len() + source.len() == 0 {
            return;
        }
        shape.clear();
        shape.sources.extend(pick.live.iter().chain(&pick.frozen));
        let rows = shape.sources.iter();
        if pick.frozen.is_empty() {
            (shape.modes).extend(rows.map(|&row| source.modes[row as usize]));
        } else {
            shape.sources.sort_unstable();
            shape.sources.dedup();
            let mode = |row: &u32| match pick.live.binary_search(row) {
                Ok(_) => source.modes[*row as usize],
                Err(_) => Mode::Frozen,
            };
            shape.modes.extend(shape.sources.iter().map(mode));
        }
        let ids = source.ids();
        (shape.ids).extend(shape.sources.iter().map(|&row| ids[row as usize]));
        self.rows.refill(|rows| {
            rows.gather(0, [source.rows(); 2], &shape.sources);
            rows.truncate(shape.sources.len());
        });
        self.take_shape(shape);
    }
}

/// The positions of the bits that are set, ascending.
fn bits(mut mask: u64) -> impl Iterator<Item = u32> {
    std::iter::from_fn(move || {
        let at = (mask != 0).then(|| mask.trailing_zeros())?;
        mask &= mask - 1;
        Some(at)
    })
}
