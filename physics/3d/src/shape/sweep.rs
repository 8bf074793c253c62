//! When two convex parts meet on straight paths.
//!
//! parry's own shape cast now and then misses a square hit between aligned boxes. This one advances
//! only by a gap that it has measured between the two support points, so it can stop early but
//! never miss.

use rapier3d_f64::parry::query::gjk::{self, CsoPoint, GJKResult, VoronoiSimplex};
use rapier3d_f64::parry::shape::{Ball, Shape, SupportMap};

use crate::float::{Pose, Vector};

const MOST_STEPS: u32 = 24;

pub(crate) struct Meeting {
    /// Of the way.
    pub share: f64,
    /// None if they overlap deeply.
    pub nearest: Option<Nearest>,
}

/// Where two shapes are nearest.
#[derive(Clone, Copy)]
pub(crate) struct Nearest {
    /// From the first toward the second.
    pub normal: Vector,
    /// On each, in the world, once the first has moved.
    pub points: [Vector; 2],
}

/// Moves `a` by `motion` until it is `short` of `b`, or up to `leeway` more.
pub(crate) fn sweep(
    a: (&dyn Shape, Pose),
    b: (&dyn Shape, Pose),
    motion: Vector,
    short: f64,
    leeway: f64,
) -> Option<Meeting> {
    let ((core_a, radius_a), (core_b, radius_b)) = (core(a.0), core(b.0));
    let (mut meeting, mut simplex) = (
        Meeting {
            share: 0.0,
            nearest: None,
        },
        VoronoiSimplex::new(),
    );
    let mut direction =
        a.1.inverse_transform_point(b.1.translation)
            .normalize_or(Vector::X);
    for step in 0..MOST_STEPS {
        let pose = a.1.append_translation(motion * meeting.share);
        let relative = pose.inv_mul(&b.1);
        let reach = motion.length() + short + leeway + radius_a + radius_b;
        simplex.reset(CsoPoint::from_shapes(&relative, core_a, core_b, direction));
        match gjk::closest_points(&relative, core_a, core_b, reach, true, &mut simplex) {
            GJKResult::ClosestPoints(on_a, on_b, found) => {
                let normal = pose.rotation * found;
                let points = [
                    pose * on_a + normal * radius_a,
                    pose * on_b - normal * radius_b,
                ];
                (direction, meeting.nearest) = (found, Some(Nearest { normal, points }));
            }
            GJKResult::NoIntersection(found) => direction = found,
            _ => break,
        }
        let gap = -CsoPoint::from_shapes(&relative, core_a, core_b, direction)
            .point
            .dot(direction)
            - radius_a
            - radius_b;
        // Once on its way, it goes all the way.
        if gap <= short + if step == 0 { leeway } else { leeway.min(short) } {
            break;
        }
        let closing = motion.dot(pose.rotation * direction);
        if gap - short > closing * (1.0 - meeting.share) {
            return None;
        }
        meeting.share += (gap - short) / closing;
    }
    Some(meeting)
}

/// A shape without its rounding, and the radius of that.
fn core(shape: &dyn Shape) -> (&dyn SupportMap, f64) {
    const POINT: &Ball = &Ball { radius: 0.0 };
    match shape.as_polygonal_feature_map() {
        Some((core, radius)) => (core, radius),
        None => (POINT, shape.as_ball().map_or(0.0, |ball| ball.radius)),
    }
}
