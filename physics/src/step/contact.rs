//! The narrow phase: where two things touch, or will during the tick.

use instep_core::Fx;
use rapier2d_f64::math::{Pose, Vector};
use rapier2d_f64::parry::bounding_volume::BoundingVolume;
use rapier2d_f64::parry::query::{
    self, ContactManifold, DefaultQueryDispatcher, PersistentQueryDispatcher, ShapeCastOptions,
};
use rapier2d_f64::parry::shape::Shape;

use super::slot::Slot;
use super::{Scale, seam};
use crate::{Motion, Other, Terrain};

/// A place where two outlines meet.
#[derive(Clone, Copy, Default)]
pub(super) struct Point {
    /// From the first body's centre, and from the second's.
    pub arms: [Vector; 2],
    /// How far apart they are now, along the normal. Negative in an overlap.
    pub gap: f64,
    /// The solver's last impulse along the normal (x) and across it (y).
    pub impulse: Vector,
    /// The whole impulse along the normal during this tick.
    pub total: f64,
}

/// One or two points with a common normal, in their order across it.
#[derive(Clone, Copy)]
pub(super) struct Patch {
    /// From the first body toward the second.
    pub normal: Vector,
    /// How far the first body goes before they meet.
    pub run_up: Vector,
    points: [Point; 2],
    count: usize,
}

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
    fn of(slot: &'a Slot, scale: Scale) -> Self {
        let shape = slot.geometry.shape();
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

impl Patch {
    pub fn points(&self) -> &[Point] {
        &self.points[..self.count]
    }

    pub fn points_mut(&mut self) -> &mut [Point] {
        &mut self.points[..self.count]
    }

    pub fn gap(&self) -> f64 {
        self.points()
            .iter()
            .fold(f64::MAX, |least, point| least.min(point.gap))
    }

    /// Only the points that `keep` wants, unless that is none.
    pub fn filter(mut self, keep: impl Fn(&Point) -> bool) -> Option<Self> {
        let all = self;
        self.count = 0;
        for point in all.points().iter().filter(|point| keep(point)) {
            self.points[self.count] = *point;
            self.count += 1;
        }
        (self.count > 0).then_some(self)
    }

    /// The patch of two sides that are near enough to meet within the tick, if they do.
    pub fn find(a: Side<'_>, b: Side<'_>, scale: Scale) -> Option<Self> {
        let (approach, leeway) = (a.shift - b.shift, a.swing + b.swing + scale.margin());
        let reach = approach.length() + leeway;
        let now = Self::after(0.0, a, b, reach);
        if now.is_some_and(|now| now.gap() <= scale.margin()) {
            return now;
        }
        // Stop just short: outlines that meet exactly have no normal.
        let short = scale.slop() / 10.0;
        let meeting = if approach.length() > a.inner_radius.min(b.inner_radius) / 2.0 {
            sweep(a, b, short)
        } else {
            now.and_then(|now| now.meeting(approach, short))
        };
        // Sliding past changes the normal, and may turn out to be a miss.
        let then = meeting.and_then(|share| Self::after(share, a, b, reach));
        then.or(now.filter(|now| now.gap() <= leeway))
    }

    /// The share of the tick after which the gap would be down to `short`, if the normal held.
    fn meeting(&self, approach: Vector, short: f64) -> Option<f64> {
        let (way, closing) = ((self.gap() - short).max(0.0), approach.dot(self.normal));
        (way < closing).then(|| way / closing)
    }

    /// The patch after a `share` of the tick, with its gaps carried back to now.
    fn after(share: f64, a: Side<'_>, b: Side<'_>, reach: f64) -> Option<Self> {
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
        let mut patch = Self {
            normal,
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

/// Two bodies, or a body and a piece of wall, that touch or may do so within the tick.
#[derive(Clone, Copy)]
pub(super) struct Contact {
    /// The slot of the first body, which is dynamic if either is.
    pub first: usize,
    pub second: Option<usize>,
    /// The second, as the first body's state names it.
    pub other: Other,
    pub piece: u32,
    pub patch: Patch,
    pub friction: f64,
    pub bounciness: f64,
    /// False if a sensor takes part.
    pub solid: bool,
    /// Whether it goes to the solver.
    pub solved: bool,
}

impl Contact {
    pub fn between(slots: &[Slot], low: u32, high: u32, scale: Scale) -> Option<Self> {
        let (low, high) = (low as usize, high as usize);
        let (first, second) = if slots[low].is_dynamic() {
            (low, high)
        } else {
            (high, low)
        };
        let (a, b) = (&slots[first], &slots[second]);
        let patch = Patch::find(Side::of(a, scale), Side::of(b, scale), scale)?;
        let contact = Self::new(
            slots,
            first,
            Other::Entity(b.id),
            patch,
            (b.friction, b.bounciness),
        );
        Some(Self {
            second: Some(second),
            solid: !a.sensor && !b.sensor,
            ..contact
        })
    }

    /// Adds the contacts of one body with the terrain.
    pub fn with_walls(
        slots: &[Slot],
        first: usize,
        terrain: &Terrain,
        scale: Scale,
        all: &mut Vec<Self>,
    ) {
        let slot = &slots[first];
        if slot.motion == Motion::Static || !(slot.is_dynamic() || slot.sensor) {
            return;
        }
        let bounds = slot.bounds.loosened(scale.margin() / 2.0);
        for (number, piece, wall) in terrain.pieces_in(&bounds, slot.collides_with) {
            if let Some(patch) = seam::patch(Side::of(slot, scale), piece, scale) {
                let surface = (wall.friction, wall.bounciness);
                let contact = Self::new(slots, first, Other::Wall(piece.wall), patch, surface);
                all.push(Self {
                    piece: number,
                    ..contact
                });
            }
        }
    }

    fn new(slots: &[Slot], first: usize, other: Other, patch: Patch, surface: (Fx, Fx)) -> Self {
        let (slot, (friction, bounciness)) = (&slots[first], surface);
        let grip = |friction: Fx| friction.max(Fx::ZERO).to_f64();
        Self {
            first,
            second: None,
            other,
            piece: 0,
            patch,
            friction: (grip(slot.friction) * grip(friction)).sqrt(),
            bounciness: slot
                .bounciness
                .max(bounciness)
                .clamp(Fx::ZERO, Fx::ONE)
                .to_f64(),
            solid: !slot.sensor,
            solved: false,
        }
    }

    /// The slots of its one or two bodies.
    pub fn bodies(&self) -> impl Iterator<Item = usize> + use<> {
        [self.first].into_iter().chain(self.second)
    }

    /// How hard it pushed during this tick.
    pub fn impulse(&self) -> f64 {
        self.patch.points().iter().map(|point| point.total).sum()
    }

    /// How fast the bodies near each other at `point`.
    pub fn closing_speed(&self, slots: &[Slot], point: &Point) -> f64 {
        let velocity =
            |slot: usize, arm: Vector| slots[slot].velocity + arm.perp() * slots[slot].spin;
        let second = self
            .second
            .map_or(Vector::ZERO, |slot| velocity(slot, point.arms[1]));
        (velocity(self.first, point.arms[0]) - second).dot(self.patch.normal)
    }

    /// The least gap that free flight would leave, now or at the end of the tick.
    pub fn least_gap(&self, slots: &[Slot], scale: Scale) -> f64 {
        let least =
            |point: &Point| point.gap - self.closing_speed(slots, point).max(0.0) * scale.seconds;
        self.patch
            .points()
            .iter()
            .map(least)
            .fold(f64::MAX, f64::min)
    }
}
