//! A spatial index over the rows of one table. It only narrows a search down, so its shape never
//! changes a result. It knows only the ground, over which most 3D games are spread too.

use crate::{Fx, Place, Vec2};

const NO_ROW: u32 = u32::MAX;
const SAMPLES: usize = 64;

#[derive(Clone, Copy)]
struct Node {
    bucket: u32,
    previous: u32,
    next: u32,
}

/// Square cells that wrap around, so that a far outlier costs nothing. Each bucket is a linked
/// list, so that moving one entity does not touch the rest. One more bucket holds the rows that
/// have no position.
#[derive(Default)]
pub(super) struct Grid {
    current: bool,
    cell_bits: u32,
    side_bits: u32,
    heads: Vec<u32>,
    nodes: Vec<Node>,
}

impl Grid {
    pub fn is_current(&self) -> bool {
        self.current
    }

    pub fn invalidate(&mut self) {
        self.current = false;
    }

    pub fn rebuild(&mut self, rows: usize, position: impl Fn(usize) -> Option<Place>) {
        self.side_bits = rows.next_power_of_two().ilog2().div_ceil(2);
        let spread = spread((0..SAMPLES).filter_map(|sample| position(sample * rows / SAMPLES)));
        self.cell_bits = ((spread >> self.side_bits).max(1).ilog2() + 1).min(62);
        self.heads.clear();
        self.heads.resize(self.everywhere() as usize + 1, NO_ROW);
        self.nodes.clear();
        self.nodes.resize(
            rows,
            Node {
                bucket: 0,
                previous: NO_ROW,
                next: NO_ROW,
            },
        );
        for row in 0..rows {
            self.link(row as u32, self.bucket(position(row)));
        }
        self.current = true;
    }

    #[inline]
    pub fn moved(&mut self, row: usize, position: Option<Place>) {
        if self.current && self.nodes[row].bucket != self.bucket(position) {
            self.unlink(row as u32);
            self.link(row as u32, self.bucket(position));
        }
    }

    /// Visits, once each, at least the rows within `radius` of `centre`.
    pub fn visit_near(&self, centre: Vec2, radius: Fx, mut visit: impl FnMut(u32)) {
        let cells = |middle: Fx| {
            let first = middle.to_bits().saturating_sub(radius.to_bits()) >> self.cell_bits;
            let last = middle.to_bits().saturating_add(radius.to_bits()) >> self.cell_bits;
            (first..=last).take(1 << self.side_bits)
        };
        for y in cells(centre.y) {
            for x in cells(centre.x) {
                self.visit_bucket(self.cell_bucket(x, y), &mut visit);
            }
        }
    }

    pub fn visit_everywhere(&self, mut visit: impl FnMut(u32)) {
        self.visit_bucket(self.everywhere(), &mut visit);
    }

    #[inline]
    fn visit_bucket(&self, bucket: u32, visit: &mut impl FnMut(u32)) {
        let mut row = self.heads[bucket as usize];
        while row != NO_ROW {
            visit(row);
            row = self.nodes[row as usize].next;
        }
    }

    #[inline]
    fn everywhere(&self) -> u32 {
        1 << (2 * self.side_bits)
    }

    #[inline]
    fn cell_bucket(&self, x: i64, y: i64) -> u32 {
        let mask = (1 << self.side_bits) - 1;
        (y as u32 & mask) << self.side_bits | x as u32 & mask
    }

    #[inline]
    fn bucket(&self, position: Option<Place>) -> u32 {
        position.map_or(self.everywhere(), |Place { ground: at, .. }| {
            self.cell_bucket(
                at.x.to_bits() >> self.cell_bits,
                at.y.to_bits() >> self.cell_bits,
            )
        })
    }

    #[inline]
    fn link(&mut self, row: u32, bucket: u32) {
        let next = std::mem::replace(&mut self.heads[bucket as usize], row);
        self.nodes[row as usize] = Node {
            bucket,
            previous: NO_ROW,
            next,
        };
        if next != NO_ROW {
            self.nodes[next as usize].previous = row;
        }
    }

    fn unlink(&mut self, row: u32) {
        let Node {
            bucket,
            previous,
            next,
        } = self.nodes[row as usize];
        match previous {
            NO_ROW => self.heads[bucket as usize] = next,
            _ => self.nodes[previous as usize].next = next,
        }
        if next != NO_ROW {
            self.nodes[next as usize].previous = previous;
        }
    }
}

/// The width, in raw bits, of the area that most of `samples` lie in.
fn spread(samples: impl Iterator<Item = Place>) -> u64 {
    let (mut xs, mut ys, mut count) = ([0; SAMPLES], [0; SAMPLES], 0);
    for Place { ground: at, .. } in samples {
        (xs[count], ys[count]) = (at.x.to_bits(), at.y.to_bits());
        count += 1;
    }
    let width = |values: &mut [i64]| {
        values.sort_unstable();
        let trimmed = values.len() / 16;
        values
            .get(trimmed)
            .map_or(0, |low| low.abs_diff(values[values.len() - 1 - trimmed]))
    };
    width(&mut xs[..count]).max(width(&mut ys[..count]))
}
