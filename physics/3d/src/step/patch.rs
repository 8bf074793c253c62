//! Where two convex parts touch, or will during the tick.

use rapier3d_f64::parry::query::{
    ContactManifold, DefaultQueryDispatcher, PersistentQueryDispatcher,
};
use rapier3d_f64::parry::shape::Shape;
use smallvec::{SmallVec, smallvec};

use super::slot::Slot;
use super::{MARGIN, SLOP};
use crate::float::{Pose, Vector};
use crate::shape::{Nearest, Solid, sweep};

/// A place where two surfaces meet.
#[derive(Clone, Copy, Default)]
pub(super) struct Point {
    /// From the first body's centre of mass, and from the second's or the world's origin.
    pub arms: [Vector; 2],
    /// How far apart they are now, along the normal. Negative in an overlap.
    pub gap: f64,
    /// The solver's last impulse on the first body, and its last about the normal.
    pub push: Vector,
    pub twist: f64,
    /// The whole impulse along the normal during this tick.
    pub total: f64,
}

/// Some points with a common normal.
#[derive(Clone)]
pub(super) struct Patch {
    /// From the first body toward the second.
    pub normal: Vector,
    /// How much of the tick passes before they meet.
    pub share: f64,
    pub points: SmallVec<[Point; 4]>,
}

/// One side of a possible contact.
#[derive(Clone, Copy)]
pub(super) struct Side<'a> {
    shape: &'a dyn Shape,
    pub pose: Pose,
    centre: Vector,
    shift: Vector,
    swing: f64,
}

impl<'a> Side<'a> {
    pub fn of(slot: &Slot, solid: &'a Solid) -> Self {
        Self {
            shape: &*solid.shape,
            pose: slot.pose * solid.pose,
            centre: slot.centre,
            shift: slot.shift,
            swing: slot.swing,
        }
    }

    pub fn still(shape: &'a dyn Shape) -> Self {
        Self {
            shape,
            pose: Pose::IDENTITY,
            centre: Vector::ZERO,
            shift: Vector::ZERO,
            swing: 0.0,
        }
    }
}

impl Patch {
    pub fn gap(&self) -> f64 {
        (self.points.iter()).fold(f64::MAX, |least, point| least.min(point.gap))
    }

    /// The patch of two sides that meet within the tick, if they do.
    pub fn find(a: Side<'_>, b: Side<'_>) -> Option<Self> {
        let (approach, swing) = (a.shift - b.shift, a.swing + b.swing);
        // Stop just short: surfaces that meet exactly have no normal.
        let (short, reach) = (
            swing + SLOP / 10.0,
            approach.length() + swing + 2.0 * MARGIN,
        );
        let meeting = sweep(
            (a.shape, a.pose),
            (b.shape, b.pose),
            approach,
            short,
            MARGIN,
        )?;
        let share = meeting.share;
        // Faces that do not yet lie over each other give no points.
        Self::after(share, a, b, reach).or_else(|| {
            let Nearest { normal, points } = meeting.nearest?;
            let on_a = points[0] - approach * share;
            let point = Point {
                arms: [on_a - a.centre, points[1] - b.centre],
                gap: (points[1] - on_a).dot(normal),
                ..Point::default()
            };
            Some(Self {
                normal,
                share,
                points: smallvec![point],
            })
        })
    }

    /// The patch after a `share` of the tick, with its gaps carried back to now.
    fn after(share: f64, a: Side<'_>, b: Side<'_>, reach: f64) -> Option<Self> {
        let advance = (a.shift - b.shift) * share;
        let relative = a.pose.append_translation(advance).inv_mul(&b.pose);
        let mut manifold = ContactManifold::<(), ()>::new();
        (DefaultQueryDispatcher)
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
        let points = manifold.points.iter().map(|found| Point {
            arms: [
                a.pose * found.local_p1 - a.centre,
                b.pose * found.local_p2 - b.centre,
            ],
            gap: found.dist + advance.dot(normal),
            ..Point::default()
        });
        let points = SmallVec::from_iter(points.filter(|point| point.gap <= reach));
        (!points.is_empty()).then_some(Self {
            normal,
            share,
            points,
        })
    }

    /// Adds this to `all`, as part of one that has the same `key` and plane if there is one. The solver
    /// does far better on one wide patch than on several small ones, as under the legs of a table.
    pub fn add_to<K: PartialEq>(self, key: K, all: &mut Vec<(K, Self)>) {
        let is_alike = |(other, it): &&mut (K, Self)| {
            *other == key
                && it.normal.dot(self.normal) > 1.0 - 1e-9
                && (it.gap() - self.gap()).abs() < MARGIN
        };
        match all.iter_mut().find(is_alike) {
            Some((_, alike)) => alike.points.extend(self.points),
            None => all.push((key, self)),
        }
    }

    /// Keeps up to four points: a deep one, and those that span the most with it.
    pub fn reduce(&mut self) {
        let (normal, all) = (self.normal, std::mem::take(&mut self.points));
        let best = |score: &dyn Fn(&Point) -> f64| {
            let scored = all.iter().map(|point| (score(point), *point));
            scored
                .max_by(|a, b| a.0.total_cmp(&b.0))
                .expect("a patch has a point")
        };
        // Of points about as deep as each other, a corner is best.
        let aslant = Vector::new(0.007, 0.005, 0.003).reject_from_normalized(normal);
        let (_, first) = best(&|point| point.arms[0].dot(aslant) - point.gap);
        let (length, second) = best(&|point| point.arms[0].distance(first.arms[0]));
        let across = normal
            .cross(second.arms[0] - first.arms[0])
            .normalize_or_zero();
        let sides =
            [across, -across].map(|side| best(&|point| (point.arms[0] - first.arms[0]).dot(side)));
        let apart = [(length, second), sides[0], sides[1]]
            .into_iter()
            .filter(|it| it.0 > SLOP / 10.0);
        self.points.push(first);
        self.points.extend(apart.map(|it| it.1));
    }
}
