//! Finding a way through the forest. Costs are whole numbers and ties go by tile, so every peer
//! finds the same way.

use std::cmp::Reverse;
use std::collections::BinaryHeap;

use instep::prelude::*;

use super::{Terrain, Tile};

const STRAIGHT: u16 = 10;
const DIAGONAL: u16 = 14;
const STEPS: [(i8, i8); 8] = [
    (1, 0),
    (0, 1),
    (-1, 0),
    (0, -1),
    (1, 1),
    (-1, 1),
    (-1, -1),
    (1, -1),
];
/// The room that a soldier needs on each side.
const ELBOW: Fx = fx!(0.25);
/// How many tiles along a route a soldier looks for a short cut.
const LOOKAHEAD: usize = 10;

/// The cost from one tile to another with nothing in the way.
fn crow_flies(from: Tile, to: Tile) -> u16 {
    let (across, along) = (
        u16::from(from.x.abs_diff(to.x)),
        u16::from(from.y.abs_diff(to.y)),
    );
    across.min(along) * DIAGONAL + across.abs_diff(along) * STRAIGHT
}

fn slot(tile: Tile) -> usize {
    tile.y as usize * Terrain::SIZE as usize + tile.x as usize
}

impl Terrain {
    /// The shortest way, by A*, from `from` to `to`, or to the nearest tile that can be reached.
    /// It begins with `from`, which is on the map.
    pub(super) fn route(&self, from: Tile, to: Tile) -> Vec<Tile> {
        let mut reached = vec![(u16::MAX, from); (Self::SIZE * Self::SIZE) as usize];
        reached[slot(from)].0 = 0;
        let mut best = (crow_flies(from, to), from);
        let mut frontier = BinaryHeap::from([Reverse((best.0, best.0, from))]);
        while let Some(Reverse((_, left, tile))) = frontier.pop() {
            best = best.min((left, tile));
            if tile == to {
                break;
            }
            for next in self.neighbours(tile) {
                let cost = reached[slot(tile)].0.saturating_add(crow_flies(tile, next));
                if cost < reached[slot(next)].0 {
                    reached[slot(next)] = (cost, tile);
                    let left = crow_flies(next, to);
                    frontier.push(Reverse((cost.saturating_add(left), left, next)));
                }
            }
        }
        let back = |&tile: &Tile| (tile != from).then(|| reached[slot(tile)].1);
        let mut route: Vec<Tile> = std::iter::successors(Some(best.1), back).collect();
        route.reverse();
        route
    }

    /// The tiles one step away, without squeezing past the corner of a tree.
    fn neighbours(&self, tile: Tile) -> impl Iterator<Item = Tile> {
        let open = move |right, up| self.is_open(tile.offset(right, up));
        let steps = STEPS
            .into_iter()
            .filter(move |&(right, up)| open(right, up) && open(right, 0) && open(0, up));
        steps.map(move |(right, up)| tile.offset(right, up))
    }

    /// `point` if a soldier can stand there, or else the nearest place close by where one can.
    pub(super) fn footing(&self, point: Vec2, coming_from: Vec2) -> Vec2 {
        if self.is_open_at(point) {
            return point;
        }
        let tile = Tile::at(point);
        let around = (-3..=3).flat_map(|right| (-3..=3).map(move |up| tile.offset(right, up)));
        let places = around.filter(|&tile| self.is_open(tile)).map(Tile::centre);
        places
            .min_by_key(|place| place.distance(point) * 2 + place.distance(coming_from))
            .unwrap_or(point)
    }

    /// Where to walk straight to next, on the way from `from` to `to`.
    pub(super) fn waypoint(&self, from: Vec2, to: Vec2) -> Vec2 {
        let to = self.footing(to, from);
        if Tile::at(from) == Tile::at(to) || self.is_clear(from, to) {
            return to;
        }
        let route = self.route(Tile::at(from), Tile::at(to));
        let ahead = || {
            route
                .iter()
                .skip(1)
                .take(LOOKAHEAD)
                .map(|tile| tile.centre())
        };
        ahead()
            .rfind(|&point| self.is_clear(from, point))
            .or(ahead().next())
            .unwrap_or(from)
    }

    /// Whether a soldier can walk straight from one point to the other.
    fn is_clear(&self, from: Vec2, to: Vec2) -> bool {
        let probes = ((to - from).length() / ELBOW).to_int() + 1;
        let (stride, side) = (
            (to - from) / probes,
            (to - from).normalize_or_zero().perp() * ELBOW,
        );
        (1..=probes)
            .map(|probe| from + stride * probe)
            .all(|at| self.is_open_at(at + side) && self.is_open_at(at - side))
    }

    /// Where a soldier at `from` ends up when it tries to move by `step`, sliding along trees.
    pub(super) fn slide(&self, from: Vec2, step: Vec2) -> Vec2 {
        let (across, along) = (Vec2::new(step.x, Fx::ZERO), Vec2::new(Fx::ZERO, step.y));
        [across, along].into_iter().fold(from, |at, part| {
            if self.is_open_at(at + part) {
                at + part
            } else {
                at
            }
        })
    }
}
