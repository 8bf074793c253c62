//! Bounces, after rapier has stopped the bodies.
//!
//! rapier's own bounce visits each point once, so a box that lands flat leaves spinning, and too
//! fast. This one repeats until the points agree.

use rapier2d_f64::math::Vector;

use crate::step::contact::Contact;
use crate::step::slot::Slot;

/// Always the same, so that no island's result depends on another's.
const ROUNDS: u32 = 12;
/// Bouncing at the speed that this many ticks of falling give would never come to rest.
const RESTING_TICKS: f64 = 3.0;

/// A point of a contact, and the least speed at which the bodies should part there if they meet.
pub(super) struct Bounce {
    contact: usize,
    point: usize,
    speed: f64,
    /// What a unit impulse adds to each body's velocity and spin.
    responses: [(Vector, f64); 2],
    /// The impulse that changes the speed at the point by one.
    mass: f64,
}

/// To be called before the solver changes the velocities.
pub(super) fn expected(slots: &[Slot], contacts: &[Contact]) -> Vec<Bounce> {
    let mut bounces = Vec::new();
    for (index, contact) in contacts.iter().enumerate() {
        if !contact.solved || contact.bounciness == 0.0 {
            continue;
        }
        let falling = contact
            .bodies()
            .map(|slot| slots[slot].gain.length())
            .fold(0.0, f64::max);
        for (point, place) in contact.patch.points().iter().enumerate() {
            // A point that was opening may close again after a blow elsewhere. Letting it do so
            // at its old speed keeps the energy; it bounces on the next tick.
            let closing = contact.closing_speed(slots, place);
            if closing.abs() >= RESTING_TICKS * falling {
                bounces.push(Bounce::new(
                    slots,
                    contacts,
                    index,
                    point,
                    closing * contact.bounciness,
                ));
            }
        }
    }
    bounces
}

pub(super) fn apply(mut bounces: Vec<Bounce>, slots: &mut [Slot], contacts: &mut [Contact]) {
    bounces.retain(|bounce| contacts[bounce.contact].patch.points()[bounce.point].total > 0.0);
    for _ in 0..ROUNDS {
        for bounce in &bounces {
            bounce.correct(slots, &mut contacts[bounce.contact]);
        }
    }
}

impl Bounce {
    fn new(slots: &[Slot], contacts: &[Contact], contact: usize, point: usize, speed: f64) -> Self {
        let patch = &contacts[contact].patch;
        let (mut responses, mut yielding) = ([(Vector::ZERO, 0.0); 2], 0.0);
        for (side, slot) in contacts[contact].bodies().enumerate() {
            let push = [-patch.normal, patch.normal][side];
            let lever = patch.points()[point].arms[side].perp_dot(push);
            let (per_mass, per_inertia) = slots[slot].inverse_mass_and_inertia();
            responses[side] = (push * per_mass, lever * per_inertia);
            yielding += per_mass + lever * lever * per_inertia;
        }
        Self {
            contact,
            point,
            speed,
            responses,
            mass: 1.0 / yielding,
        }
    }

    fn correct(&self, slots: &mut [Slot], contact: &mut Contact) {
        let point = contact.patch.points()[self.point];
        // A contact can give back what it has pushed, but never pull.
        let impulse =
            ((contact.closing_speed(slots, &point) + self.speed) * self.mass).max(-point.total);
        contact.patch.points_mut()[self.point].total += impulse;
        for (slot, (velocity, spin)) in contact.bodies().zip(self.responses) {
            slots[slot].velocity += velocity * impulse;
            slots[slot].spin += spin * impulse;
        }
    }
}
