//! The racing line, and how fast it can be driven.

use instep_core::Fx;

use super::layout::Section;
use super::{Track, round};
use crate::float::{Vector, fixed, vector};
use crate::{Space, Tuning};

/// How far the line keeps from the edge of the road, and from a wall.
const MARGINS: (f64, f64) = (1.4, 2.2);
/// How many sections a driver looks ahead.
const HORIZON: i64 = 120;
/// The share of the grip that braking may count on.
const BRAKING: f64 = 0.75;
/// The range of what [`Track::safe_speed`] gives.
const SPEEDS: (f64, f64) = (4.0, 150.0);

/// Relaxes a line toward the least curvature: first over long stretches, then short ones.
pub(super) fn find(sections: &mut [Section]) {
    let count = sections.len();
    let point = |sections: &[Section], at, steps| {
        let section: &Section = round(sections, at, steps);
        section.place(section.line).with_z(0.0)
    };
    for stride in [16, 8, 4, 2, 1]
        .into_iter()
        .filter(|stride| stride * 24 <= count as isize)
    {
        for at in (0..count).cycle().take(count * 24) {
            let around = |steps: isize| {
                point(sections, at, steps * stride) + point(sections, at, -steps * stride)
            };
            let (smooth, section) = ((around(1) * 4.0 - around(2)) / 6.0, &sections[at]);
            let wanted = (smooth - section.centre)
                .truncate()
                .dot(section.left.truncate())
                / section.left.truncate().length_squared();
            let [left, right] = [0, 1]
                .map(|side| (section.road[side] - MARGINS.0).min(section.walls[side] - MARGINS.1));
            sections[at].line = if left < -right {
                (left - right) / 2.0
            } else {
                wanted.clamp(-right, left)
            };
        }
    }
    for at in 0..count {
        sections[at].bend = curvature([-2, 0, 2].map(|steps| point(sections, at, steps)));
    }
}

/// Of the circle through three points, seen from above; positive to the left.
pub(super) fn curvature([a, b, c]: [Vector; 3]) -> f64 {
    2.0 * (b - a).cross(c - b).z / (a.distance(b) * b.distance(c) * a.distance(c)).max(1e-9)
}

impl Track {
    /// How fast a vehicle on the racing line can go at `distance`, and still brake for what lies
    /// ahead: bends, with their banking and their surface, and crests. It is meant for bots.
    pub fn safe_speed(&self, distance: Fx, tuning: &Tuning, space: &Space) -> Fx {
        let (gravity, first) = (vector(space.gravity).length(), self.index_at(distance));
        let (mut squared, mut known) = (SPEEDS.1 * SPEEDS.1, (u32::MAX, 0.0));
        for node in (first..first + HORIZON).rev().map(|index| self.node(index)) {
            if known.0 != node.mesh {
                let surface = tuning.surface(&self.terrain().meshes()[node.mesh as usize].surface);
                known = (node.mesh, (tuning.tyres.grip * surface.grip).to_f64());
            }
            let (grip, bend) = (known.1, node.bend.to_f64());
            let banking = -node.left.z.to_f64() * bend.signum();
            let demand = bend.abs() + grip * node.crest.to_f64().max(0.0);
            let brakes = BRAKING * tuning.tyres.brakes.to_f64().min(grip * gravity)
                + gravity * node.forward.z.to_f64();
            squared += 2.0 * brakes.max(0.0) * self.0.spacing.to_f64();
            squared = squared.min((grip + banking) * gravity / demand.max(1e-9));
        }
        fixed(squared.max(0.0).sqrt().clamp(SPEEDS.0, SPEEDS.1))
    }
}
