//! How far a car has come, and who leads.

use std::cmp::Reverse;

use instep_core::{Fx, State, Vec3, fx};

use super::{Spot, Track};
use crate::float::{fixed, vector};

/// The most sections that a car is followed over in a tick. So it gains nothing by leaving the road
/// for another part of the lap, and is not confused by a bridge.
const STRIDE: u32 = 16;
/// A car this far beyond a wall, or below the road, is lost.
const ASTRAY: Fx = fx!(3);
/// How far back a car is put, so that returning is never a short cut.
const SET_BACK: Fx = fx!(6);

/// How far a car has come on a [`Track`].
#[derive(State, Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct Progress {
    /// From the start line, over all laps. It is negative on the grid, and falls in reverse.
    pub distance: Fx,
    checkpoints: u32,
}

/// What a car has just passed for the first time.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Passed {
    /// The end of this sector, counted from 0, but for the last.
    Checkpoint(u8),
    /// The end of this lap, counted from 1.
    Lap(u32),
}

impl Progress {
    /// That of a car at `distance`, which has passed all before that.
    pub fn new(track: &Track, distance: Fx) -> Self {
        let sectors = distance.max(Fx::ZERO) / track.length() * Fx::from(Track::SECTORS);
        Self {
            distance,
            checkpoints: sectors.to_int() as u32,
        }
    }

    /// Follows the car to `position`. Call it on every tick.
    pub fn update(&mut self, track: &Track, position: Vec3) -> Option<Passed> {
        self.distance = track.follow(self.distance, position);
        let (laps, sector) = (self.laps(), self.sector());
        if self.distance
            < track.length() * Fx::from(laps) + track.checkpoints()[usize::from(sector)]
        {
            return None;
        }
        self.checkpoints = self.checkpoints.saturating_add(1);
        Some(if self.sector() == 0 {
            Passed::Lap(self.laps())
        } else {
            Passed::Checkpoint(sector)
        })
    }

    /// How many laps it has completed.
    pub fn laps(&self) -> u32 {
        self.checkpoints / u32::from(Track::SECTORS)
    }

    /// The sector that it has yet to complete, from 0.
    pub fn sector(&self) -> u8 {
        (self.checkpoints % u32::from(Track::SECTORS)) as u8
    }
}

/// Puts cars in order, the leader first. `standing` gives a car's progress, and its time if it has
/// finished. Those that tie keep their order.
#[doc(alias("standings", "positions"))]
pub fn places<T>(
    cars: impl IntoIterator<Item = T>,
    standing: impl Fn(&T) -> (Progress, Option<u32>),
) -> Vec<T> {
    let mut cars = Vec::from_iter(cars);
    cars.sort_by_key(|car| match standing(car) {
        (_, Some(time)) => (time, Reverse(Fx::MAX)),
        (progress, None) => (u32::MAX, Reverse(progress.distance)),
    });
    cars
}

impl Track {
    /// How many sectors a lap has.
    pub const SECTORS: u8 = 3;

    /// The distance at which each sector ends. The last is the length of the lap.
    pub fn checkpoints(&self) -> [Fx; Self::SECTORS as usize] {
        std::array::from_fn(|sector| self.length() * Fx::from(sector + 1) / Fx::from(Self::SECTORS))
    }

    /// How far to the left of the centre line a car at `position` is.
    pub fn offset(&self, progress: &Progress, position: Vec3) -> Fx {
        let node = self.node_at(progress.distance);
        (position - node.centre).dot(node.left)
    }

    /// Whether a car at `position` is beyond the walls, or has fallen off.
    pub fn is_lost(&self, progress: &Progress, position: Vec3) -> bool {
        let (node, left) = (
            self.node_at(progress.distance),
            self.offset(progress, position),
        );
        left > node.walls[0] + ASTRAY
            || -left > node.walls[1] + ASTRAY
            || (position - node.centre).dot(node.up) < -ASTRAY
    }

    /// Where to put a car that is lost or stuck: in the middle of the road, a little way back.
    #[doc(alias("respawn", "reset"))]
    pub fn return_point(&self, progress: &Progress) -> Spot {
        self.spot(progress.distance - SET_BACK, Fx::ZERO)
    }

    /// The distance of `position`, which was at `before` a moment ago.
    fn follow(&self, before: Fx, position: Vec3) -> Fx {
        let past = |index: i64| {
            let node = self.node(index);
            (vector(position) - vector(node.centre))
                .truncate()
                .dot(vector(node.forward).truncate())
        };
        let mut index = self.index_at(before);
        for _ in 0..STRIDE {
            match (past(index) < 0.0, past(index + 1) >= 0.0) {
                (true, false) => index -= 1,
                (false, true) => index += 1,
                _ => break,
            }
        }
        let (behind, ahead) = (past(index).max(0.0), (-past(index + 1)).max(0.0));
        self.0.spacing * (Fx::from(index) + fixed(behind / (behind + ahead)))
    }
}
