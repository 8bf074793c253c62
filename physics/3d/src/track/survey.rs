//! Finds the lap in a bare model.
//!
//! The ground is felt out with rays, cell by cell, as far as a car could roll. A stretch of it holds
//! a lap if, once cut across, its two sides are still joined. The lap keeps as clear of the edges as
//! it can.

use std::cmp::Reverse;
use std::collections::{BTreeMap, BinaryHeap};

use super::plan::Point;
use super::{round, wrap};
use crate::float::{Vector, fixed, fixed_vector, vector};
use crate::{Layers, Terrain};

/// Cells are made large enough that there are about this many, and at least this large.
const CELLS: (f64, f64) = (120_000.0, 0.5);
/// A car rolls over a step this high, and up a slope of this much.
const STEP: f64 = 0.2;
const SLOPE: f64 = 0.5;
/// The least upward share of the ground's normal.
const STEEPEST: f64 = 0.5;
/// What stands this high is in the way.
const BUMPER: f64 = 0.3;
/// A lap keeps this far from any edge, and a road reaches no farther from it than the second.
const CLEARANCE: (f64, f64) = (1.5, 20.0);
/// About how far apart the lap's points are.
const SPACING: f64 = 2.0;
const SHORTEST: f64 = 50.0;
const WAYS: [(i32, i32); 4] = [(1, 0), (0, 1), (-1, 0), (0, -1)];

struct Cell {
    at: Vector,
    /// Its neighbours, by `WAYS`.
    next: [Option<usize>; 4],
}

struct Survey<'a> {
    ground: &'a Terrain,
    size: f64,
    /// The cells over each square of the grid: one for each level.
    columns: BTreeMap<(i32, i32), Vec<(f64, usize)>>,
}

/// The centre line of the longest lap, preferring one between walls. It starts nearest to the first
/// of `start`, and runs along the second.
pub(super) fn lap(ground: &Terrain, start: (Vector, Vector)) -> Option<Vec<Point>> {
    let triangles = ground.meshes().iter().flat_map(|mesh| {
        (mesh.triangles().iter())
            .map(|corners| corners.map(|corner| vector(mesh.vertices()[corner as usize])))
    });
    let flat = triangles.map(|[a, b, c]| ([a, b, c], (b - a).cross(c - a) / 2.0));
    let flat = Vec::from_iter(flat.filter(|(_, area)| area.z.abs() > STEEPEST * area.length()));
    let area: f64 = flat.iter().map(|(_, area)| area.length()).sum();
    let mut survey = Survey {
        ground,
        size: (area / CELLS.0).sqrt().max(CELLS.1),
        columns: BTreeMap::new(),
    };
    let mut best = (0.0, Vec::new());
    let apart = survey.size.max(CLEARANCE.0) * 2.0;
    for seed in flat
        .into_iter()
        .flat_map(|(corners, _)| scattered(corners, apart))
    {
        let cells = survey.flood(seed);
        if let Some(line) = longest_loop(&cells, survey.size) {
            let line = survey.smoothed(line);
            let walled =
                (0..line.len()).filter(|&at| survey.edges(&line, at).iter().all(|edge| edge.1));
            let score = walled.count() as f64 + line.len() as f64 / 20.0;
            best = if score > best.0 { (score, line) } else { best };
        }
    }
    let mut line = best.1;
    let nearest = |line: &[Vector]| {
        (0..line.len()).min_by(|&a, &b| {
            line[a]
                .distance(start.0)
                .total_cmp(&line[b].distance(start.0))
        })
    };
    let first = nearest(&line)?;
    if (*round(&line, first, 1) - line[first]).dot(start.1) < 0.0 {
        line.reverse();
    }
    let first = nearest(&line)?;
    line.rotate_left(first);
    let point = |at| Point {
        at: fixed_vector(line[at]),
        road: survey.edges(&line, at).map(|edge| fixed(edge.0.max(2.0))),
        ..Point::default()
    };
    Some((0..line.len()).map(point).collect())
}

/// Points all over a triangle, as walls may part one into several stretches of ground.
fn scattered([a, b, c]: [Vector; 3], apart: f64) -> impl Iterator<Item = Vector> {
    let parts = ((b - a).cross(c - a).length().sqrt() / apart).ceil();
    let share = move |part: u32| (f64::from(part) + 1.0 / 3.0) / parts;
    (0..parts as u32).flat_map(move |i| {
        (0..parts as u32 - i).map(move |j| a + (b - a) * share(i) + (c - a) * share(j))
    })
}

impl Survey<'_> {
    /// The ground under or over `point`, within a cell's rise.
    fn ground_at(&self, point: Vector) -> Option<Vector> {
        let rise = Vector::Z * (STEP + SLOPE * self.size);
        let hit = self
            .ground
            .first_crossing(point + rise, -2.0 * rise, Layers::ALL)?;
        (hit.normal.z > STEEPEST).then(|| point + rise * (1.0 - 2.0 * hit.share))
    }

    fn is_blocked(&self, from: Vector, to: Vector) -> bool {
        self.ground
            .first_crossing(from + Vector::Z * BUMPER, to - from, Layers::ALL)
            .is_some()
    }

    fn roll(&self, from: Vector, by: Vector) -> Option<Vector> {
        self.ground_at(from + by)
            .filter(|&to| !self.is_blocked(from, to))
    }

    /// All cells that can be reached from `seed`; none if those are known.
    fn flood(&mut self, seed: Vector) -> Vec<Cell> {
        // Off round numbers, where models have their seams.
        let (size, offset) = (self.size, Vector::new(0.137, 0.119, 0.0));
        let square = |at: Vector| ((at.x - offset.x) / size + 0.5).floor() as i32;
        let square = |at: Vector| (square(at), ((at.y - offset.y) / size + 0.5).floor() as i32);
        let on_grid = |(x, y): (i32, i32)| Vector::new(f64::from(x), f64::from(y), 0.0) * size;
        let level = |column: &[(f64, usize)], at: Vector| {
            column
                .iter()
                .find(|it| (it.0 - at.z).abs() < STEP)
                .map(|it| it.1)
        };
        let Some(at) = self.ground_at(on_grid(square(seed)) + offset + Vector::Z * seed.z) else {
            return Vec::new();
        };
        if self
            .columns
            .get(&square(at))
            .is_some_and(|column| level(column, at).is_some())
        {
            return Vec::new();
        }
        let mut own = BTreeMap::from([(square(at), vec![(at.z, 0)])]);
        let (mut cells, mut done) = (
            vec![Cell {
                at,
                next: [None; 4],
            }],
            0,
        );
        while done < cells.len() {
            for (way, step) in WAYS.into_iter().enumerate() {
                let Some(at) = self.roll(cells[done].at, on_grid(step)) else {
                    continue;
                };
                if self
                    .columns
                    .get(&square(at))
                    .is_some_and(|column| level(column, at).is_some())
                {
                    continue;
                }
                let column = own.entry(square(at)).or_default();
                cells[done].next[way] = level(column, at).or_else(|| {
                    column.push((at.z, cells.len()));
                    cells.push(Cell {
                        at,
                        next: [None; 4],
                    });
                    Some(cells.len() - 1)
                });
            }
            done += 1;
        }
        own.into_iter()
            .for_each(|(square, column)| self.columns.entry(square).or_default().extend(column));
        cells
    }

    /// Without the grid's steps, thinned out, and back on the ground.
    fn smoothed(&self, mut line: Vec<Vector>) -> Vec<Vector> {
        for _ in 0..(8.0 / (self.size * self.size)) as usize + 4 {
            line = (0..line.len())
                .map(|at| (*round(&line, at, -1) + line[at] * 2.0 + *round(&line, at, 1)) / 4.0)
                .collect();
        }
        let count = line.len() / (SPACING / self.size).max(1.0) as usize;
        (0..count).map(|at| line[at * line.len() / count]).collect()
    }

    /// To the left and to the right: how far a car could roll, and whether a wall stops it.
    fn edges(&self, line: &[Vector], at: usize) -> [(f64, bool); 2] {
        let left = Vector::Z
            .cross(*round(line, at, 1) - *round(line, at, -1))
            .normalize_or_zero();
        [left, -left].map(|way| {
            let (mut here, mut reach) = (self.ground_at(line[at]).unwrap_or(line[at]), 0.0);
            while reach < CLEARANCE.1
                && let Some(next) = self.roll(here, way / 4.0)
            {
                (here, reach) = (next, reach + 0.25);
            }
            (reach, self.is_blocked(here, here + way))
        })
    }
}

fn longest_loop(cells: &[Cell], size: f64) -> Option<Vec<Vector>> {
    if (cells.len() as f64) * size * size < SHORTEST * CLEARANCE.0 {
        return None;
    }
    let edges = (0..cells.len()).filter(|&at| cells[at].next.contains(&None));
    let clearance = Vec::from_iter(
        spread(cells, edges, |_| Some(size))
            .into_iter()
            .map(|it| it.0 + size / 2.0),
    );
    let is_clear = |at: usize| clearance[at] >= CLEARANCE.0;
    let central = |at: usize| {
        let room = clearance[at].min(CLEARANCE.1);
        is_clear(at).then_some(size / (room * room * room))
    };
    let origin = (0..cells.len()).max_by(|&a, &b| clearance[a].total_cmp(&clearance[b]))?;
    let distances = spread(cells, [origin], |at| is_clear(at).then_some(size));
    let reached = (0..cells.len()).filter(|&at| distances[at].0.is_finite());
    let farthest = reached.max_by(|&a, &b| distances[a].0.total_cmp(&distances[b].0))?;
    let half_lap = path(&spread(cells, [origin], central), farthest);
    // A cut through a pit lane finds only the way round the pits, so try several.
    let loops = (1..4).filter_map(|quarter| {
        let middle = half_lap.len() * quarter / 4;
        let is_in_band =
            |at: usize| (distances[at].0 - distances[half_lap[middle]].0).abs() <= 2.0 * size;
        let cut = spread(cells, [half_lap[middle]], |at| {
            is_in_band(at).then_some(size)
        });
        let is_cut = |at: usize| cut[at].0.is_finite();
        let before = half_lap.iter().position(|&at| is_cut(at))?.checked_sub(1)?;
        let after = half_lap.iter().rposition(|&at| is_cut(at))? + 1;
        let around = spread(cells, [*half_lap.get(after)?], |at| {
            central(at).filter(|_| !is_cut(at))
        });
        let joined = around[half_lap[before]].0.is_finite();
        joined.then(|| {
            [
                &path(&around, half_lap[before])[..],
                &half_lap[before + 1..after],
            ]
            .concat()
        })
    });
    let line = Vec::from_iter(
        loops
            .max_by_key(Vec::len)?
            .into_iter()
            .map(|at| cells[at].at),
    );
    let length: f64 = (0..line.len())
        .map(|at| line[at].distance(line[wrap(line.len(), at, 1)]))
        .sum();
    (length >= SHORTEST).then_some(line)
}

/// Dijkstra's search: each cell's least cost from `sources`, and the cell before it on that way.
/// `cost` is that of entering a cell.
fn spread(
    cells: &[Cell],
    sources: impl IntoIterator<Item = usize>,
    cost: impl Fn(usize) -> Option<f64>,
) -> Vec<(f64, usize)> {
    let mut best = vec![(f64::INFINITY, 0); cells.len()];
    // The bits of positive floats are in their order.
    let mut open = BinaryHeap::from_iter(sources.into_iter().map(|at| Reverse((0, at, at))));
    while let Some(Reverse((bits, at, from))) = open.pop() {
        if best[at].0.is_finite() {
            continue;
        }
        best[at] = (f64::from_bits(bits), from);
        for way in 0..4 {
            let Some(next) = cells[at].next[way] else {
                continue;
            };
            let aslant = cells[next].next[(way + 1) % 4].filter(|_| cost(next).is_some());
            for (to, length) in [(Some(next), 1.0), (aslant, std::f64::consts::SQRT_2)] {
                if let Some((to, cost)) = to
                    .filter(|&to| best[to].0.is_infinite())
                    .and_then(|to| Some((to, cost(to)?)))
                {
                    open.push(Reverse(((best[at].0 + cost * length).to_bits(), to, at)));
                }
            }
        }
    }
    best
}

/// From its source to `end`.
fn path(spread: &[(f64, usize)], end: usize) -> Vec<usize> {
    let mut path = Vec::from_iter(std::iter::successors(Some(end), |&at| {
        Some(spread[at].1).filter(|&from| from != at)
    }));
    path.reverse();
    path
}
