//! Where two things touch, or will during the tick, as parry finds it.

use rapier2d_f64::math::{Pose, Vector};
use rapier2d_f64::parry::query::{
    self, ContactManifold, DefaultQueryDispatcher, PersistentQueryDispatcher, ShapeCastOptions,
};
use rapier2d_f64::parry::shape::Shape;

use crate::step::Scale;
use crate::step::patch::Patch;
use crate::step::slot::Slot;

/// One side of a possible contact.
#[derive(Clone, Copy)]
pub(super) struct Side<'a> {
    pub shape: &'a dyn Shape,
    pub pose: Pose,
    shift: Vector,
    swing: f64,
    inner_radius: f64,
}

impl<'a> Side<'a> {
    pub fn of(slot: &'a Slot, scale: Scale) -> Self {
        let shape = slot.geometry.part(0, &slot.pose).0.shape();
        Self {
            shape,
            pose: slot.pose,
            shift: slot.shift,
            swing: slot.swing(scale),
            inner_radius: slot.inner_radius,
        }
    }

    pub fn still(shape: &'a dyn Shape, pose: Pose) -> Self {
        Self {
            shape,
            pose,
            shift: Vector::ZERO,
            swing: 0.0,
            inner_radius: f64::MAX,
        }
    }
}

/// The patch of two sides that are near enough to meet within the tick, if they do.
pub(super) fn find(a: Side<'_>, b: Side<'_>, scale: Scale) -> Option<Patch> {
    let (approach, leeway) = (a.shift - b.shift, a.swing + b.swing + scale.margin());
    let reach = approach.length() + leeway;
    let now = after(0.0, a, b, reach);
    if now.is_some_and(|now| now.gap() <= scale.margin()) {
        return now;
    }
    // Stop just short: outlines that meet exactly have no normal.
    let short = scale.slop() / 10.0;
    let meeting = if approach.length() > a.inner_radius.min(b.inner_radius) / 2.0 {
        sweep(a, b, short)
    } else {
        now.and_then(|now| meeting(&now, approach, short))
    };
    // Sliding past changes the normal, and may turn out to be a miss.
    let then = meeting.and_then(|share| after(share, a, b, reach));
    then.or(now.filter(|now| now.gap() <= leeway))
}

/// The share of the tick after which the gap would be down to `short`, if the normal held.
fn meeting(patch: &Patch, approach: Vector, short: f64) -> Option<f64> {
    let (way, closing) = ((patch.gap() - short).max(0.0), approach.dot(patch.normal));
    (way < closing).then(|| way / closing)
}

/// The patch after a `share` of the tick, with its gaps carried back to now.
fn after(share: f64, a: Side<'_>, b: Side<'_>, reach: f64) -> Option<Patch> {
    let advance = (a.shift - b.shift) * share;
    let relative = a.pose.append_translation(advance).inv_mul(&b.pose);
    let mut manifold = ContactManifold::<(), ()>::new();
    DefaultQueryDispatcher
        .contact_manifold_convex_convex(
            &relative,
            a.shape,
            b.shape,
            None,
            None,
            reach,
            &mut manifold,
        )
        .ok()?;
    let normal = (a.pose.rotation * manifold.local_n1).try_normalize()?;
    let mut patch = Patch {
        normal,
        share,
        run_up: a.shift * share,
        points: Default::default(),
        count: manifold.points.len(),
    };
    for (point, found) in patch.points.iter_mut().zip(&manifold.points) {
        point.arms = [
            a.pose.rotation * found.local_p1,
            b.pose.rotation * found.local_p2,
        ];
        point.gap = found.dist + advance.dot(normal);
    }
    if let [first, second] = patch.points_mut()
        && normal.perp_dot(second.arms[0] - first.arms[0]) < 0.0
    {
        std::mem::swap(first, second);
    }
    patch.filter(|point| point.gap <= reach)
}

/// The share of the tick after which two sides first come within `short` of each other.
fn sweep(a: Side<'_>, b: Side<'_>, short: f64) -> Option<f64> {
    let options = ShapeCastOptions {
        max_time_of_impact: 1.0,
        target_distance: short,
        ..Default::default()
    };
    let hit = query::cast_shapes(
        &a.pose, a.shift, a.shape, &b.pose, b.shift, b.shape, options,
    );
    Some(hit.ok()??.time_of_impact)
}
