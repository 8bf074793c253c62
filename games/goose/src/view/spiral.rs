//! Where the squares lie on the screen.

use std::f32::consts::TAU;

use instep::view::*;

use crate::rules::Square;

/// Half the width of the track.
pub const HALF_WIDTH: f32 = 38.0;
/// The middle of the pond, which is the goal.
pub const POND: Point = point(452.0, 362.0);
const MIDDLE: Point = point(452.0, 346.0);
const OUTER: Point = point(440.0, 322.0);
const PITCH: f32 = 86.0;
const TURNS: f32 = 2.6;
/// The start is this many squares longer than the rest, to hold every pawn.
pub const START_EXTRA: f32 = 1.0;

/// The middle of the track, as points with their distances along it.
pub struct Spiral(Vec<(f32, Point)>);

impl Spiral {
    pub fn new() -> Self {
        const SAMPLES: u16 = 1500;
        let mut points = vec![(0.0, curve(0.0))];
        for sample in 1..=SAMPLES {
            let (distance, last) = points[points.len() - 1];
            let next = curve(TURNS * f32::from(sample) / f32::from(SAMPLES));
            points.push((distance + last.distance(next), next));
        }
        Self(points)
    }

    /// The place `along` the track, where square n runs from n to n + 1, and `outward` of its middle.
    pub fn at(&self, along: f32, outward: f32) -> Point {
        let (length, _) = self.0[self.0.len() - 1];
        let distance =
            (along + START_EXTRA) / (Square::GOAL.number() as f32 + START_EXTRA) * length;
        let next = self
            .0
            .partition_point(|&(at, _)| at < distance)
            .clamp(1, self.0.len() - 1);
        let [(from_distance, from), (to_distance, to)] = [self.0[next - 1], self.0[next]];
        let middle = from.lerp(
            to,
            (distance - from_distance) / (to_distance - from_distance),
        );
        middle + (to - from).normalize_or_zero().perp() * outward
    }

    /// Where the pawn of `seat` stands on `square`.
    pub fn stand(&self, square: Square, seat: Seat) -> Point {
        let (column, row) = (f32::from(seat.get() / 2), f32::from(seat.get() % 2));
        match square {
            Square::START => self.at(0.55 - column * 0.52 - row * 0.2, row * 30.0 - 4.0),
            Square::GOAL => POND + point(-92.0, 22.0),
            _ => self.at(square.number() as f32 + 0.5, 0.0) + point(0.0, 18.0),
        }
    }
}

/// A spiral with squarish corners, from the bottom left, anticlockwise and inward.
fn curve(turns: f32) -> Point {
    const SQUARENESS: f32 = 2.7;
    let way = Point::from_angle((0.35 - turns) * TAU);
    let reach =
        (way.x.abs().powf(SQUARENESS) + way.y.abs().powf(SQUARENESS)).powf(-1.0 / SQUARENESS);
    MIDDLE + way * reach * (OUTER - PITCH * turns)
}
