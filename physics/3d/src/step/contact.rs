//! Contacts, and the search for those between bodies.

use instep_core::Fx;
use rapier3d_f64::parry::bounding_volume::BoundingVolume;

use super::patch::{Patch, Point, Side};
use super::slot::Slot;
use super::{SLOP, Tie};
use crate::float::{Vector, vector};
use crate::{Motion, Other};

/// Normals with a product above this are one.
pub(super) const PARALLEL: f64 = 0.9999;
/// A point starts from the last impulse of one that was this near.
const SAME_POINT: f64 = 0.05;

/// Two bodies, or a body and a mesh, that touch or may do so within the tick.
pub(super) struct Contact {
    /// The slot of the first body, which is dynamic if either is.
    pub first: usize,
    pub second: Option<usize>,
    /// The second, as the first body's state names it.
    pub other: Other,
    pub patch: Patch,
    pub friction: f64,
    pub bounciness: f64,
    /// False if a sensor takes part.
    pub solid: bool,
    /// Whether it goes to the solver.
    pub solved: bool,
}

impl Contact {
    /// With something whose friction and bounciness are `material`.
    pub fn new(
        slots: &[Slot],
        first: usize,
        other: Other,
        mut patch: Patch,
        material: (Fx, Fx),
    ) -> Self {
        let slot = &slots[first];
        patch.reduce();
        for point in &mut patch.points {
            let kept = slot.impulses.iter().filter(|kept| kept.other == other);
            let kept = kept.map(|kept| (vector(kept.arm).distance(point.arms[0]), kept));
            if let Some((..SAME_POINT, kept)) = kept.min_by(|a, b| a.0.total_cmp(&b.0)) {
                (point.push, point.twist) = (vector(kept.push), kept.twist.to_f64());
            }
        }
        let grip = |friction: Fx| friction.max(Fx::ZERO).to_f64();
        Self {
            first,
            second: None,
            other,
            patch,
            friction: (grip(slot.material.0) * grip(material.0)).sqrt(),
            bounciness: slot
                .material
                .1
                .max(material.1)
                .clamp(Fx::ZERO, Fx::ONE)
                .to_f64(),
            solid: !slot.sensor,
            solved: false,
        }
    }

    /// Adds this to `all`, unless an earlier pass found it.
    pub fn add_to(self, all: &mut Vec<Self>, slots: &[Slot]) {
        let is_same = |known: &Self| {
            (known.first, known.other) == (self.first, self.other)
                && known.patch.gap() < self.patch.gap() + SLOP
                && known.patch.normal.dot(self.patch.normal) > PARALLEL
        };
        if !(self.bodies().any(|slot| slots[slot].solved) && all.iter().any(is_same)) {
            all.push(self);
        }
    }

    /// The slots of its one or two bodies.
    pub fn bodies(&self) -> impl Iterator<Item = usize> + use<> {
        [self.first].into_iter().chain(self.second)
    }

    /// How hard it pushed during this tick.
    pub fn impulse(&self) -> f64 {
        self.patch.points.iter().map(|point| point.total).sum()
    }

    /// How much more of `rate`, along the normal, the first body has at `point` than the second.
    pub fn closing(
        &self,
        slots: &[Slot],
        point: &Point,
        rate: impl Fn(&Slot, Vector) -> Vector,
    ) -> f64 {
        let second = self
            .second
            .map_or(Vector::ZERO, |slot| rate(&slots[slot], point.arms[1]));
        (rate(&slots[self.first], point.arms[0]) - second).dot(self.patch.normal)
    }

    /// The least gap on the bodies' present ways, now or at the end of the tick.
    pub fn least_gap(&self, slots: &[Slot]) -> f64 {
        let least = |point: &Point| point.gap - self.closing(slots, point, Slot::shift_at).max(0.0);
        self.patch.points.iter().map(least).fold(f64::MAX, f64::min)
    }

    /// Whether the bodies overlap too far, or are being driven into each other.
    pub fn presses(&self, slots: &[Slot]) -> bool {
        let gap = self.patch.gap();
        self.solid && (gap < -SLOP || self.least_gap(slots) < gap.min(0.0))
    }
}

/// Adds the contacts of the bodies that are searching with all others.
pub(super) fn between_bodies(slots: &[Slot], ties: &[Tie], all: &mut Vec<Contact>) {
    let tied = ties.iter().filter(|tie| !tie.joint.collisions);
    let mut tied = Vec::from_iter(tied.filter_map(|tie| Some(ordered(tie.near, tie.far?))));
    tied.sort_unstable();
    for (low, high) in pairs(slots)
        .into_iter()
        .filter(|pair| tied.binary_search(pair).is_err())
    {
        let (first, second) = if slots[low].is_dynamic() {
            (low, high)
        } else {
            (high, low)
        };
        let (a, b) = (&slots[first], &slots[second]);
        let mut patches = Vec::new();
        for solid in a.shape.solids() {
            let reach = a.reach_of(solid);
            for other in b.shape.solids() {
                if reach.intersects(&b.reach_of(other))
                    && let Some(patch) = Patch::find(Side::of(a, solid), Side::of(b, other))
                {
                    patch.add_to((), &mut patches);
                }
            }
        }
        for ((), patch) in patches {
            let mut contact = Contact::new(slots, first, Other::Entity(b.id), patch, b.material);
            (contact.second, contact.solid) = (Some(second), !a.sensor && !b.sensor);
            contact.add_to(all, slots);
        }
    }
}

/// The broad phase: sorts the bounds along the axis on which they are spread widest, and sweeps.
/// The order of the pairs owes nothing to that.
fn pairs(slots: &[Slot]) -> Vec<(usize, usize)> {
    let corners = slots
        .iter()
        .map(|slot| (slot.bounds.mins, slot.bounds.mins));
    let extent = corners.reduce(|all, one| (all.0.min(one.0), all.1.max(one.1)));
    let axis = extent.map_or(0, |(low, high)| (high - low).max_position());
    let mut order = Vec::from_iter(slots.iter().map(|slot| slot.bounds).zip(0..));
    order.sort_unstable_by(|a, b| a.0.mins[axis].total_cmp(&b.0.mins[axis]));
    let mut found = Vec::new();
    for (at, &(bounds, slot)) in order.iter().enumerate() {
        let near = order[at + 1..]
            .iter()
            .take_while(|other| other.0.mins[axis] <= bounds.maxs[axis]);
        let met = near
            .filter(|other| bounds.intersects(&other.0) && interact(&slots[slot], &slots[other.1]));
        found.extend(met.map(|other| ordered(slot, other.1)));
    }
    found.sort_unstable();
    found
}

fn ordered(a: usize, b: usize) -> (usize, usize) {
    (a.min(b), a.max(b))
}

fn interact(a: &Slot, b: &Slot) -> bool {
    let either_moves = a.motion != Motion::Static || b.motion != Motion::Static;
    let matters = a.is_dynamic() || b.is_dynamic() || (either_moves && (a.sensor || b.sensor));
    let agree = a.layers.overlaps(b.collides_with) && b.layers.overlaps(a.collides_with);
    matters && agree && (a.is_searching || b.is_searching)
}
