//! Bounces, after rapier has stopped the bodies.
//!
//! rapier's own bounce visits each point once, so a box that lands flat leaves spinning. This one
//! repeats until the points agree.

use super::contact::Contact;
use super::patch::Point;
use super::slot::Slot;

/// Always the same, so that no island's result depends on another's.
const ROUNDS: u32 = 12;
/// Bouncing at the speed that this many ticks of falling give would never come to rest.
const RESTING_TICKS: f64 = 3.0;

pub(super) fn apply(slots: &mut [Slot], contacts: &mut [Contact], seconds: f64) {
    let mut bounces = Vec::new();
    for (index, contact) in contacts
        .iter()
        .enumerate()
        .filter(|it| it.1.bounciness > 0.0)
    {
        for (at, point) in contact
            .patch
            .points
            .iter()
            .enumerate()
            .filter(|it| it.1.total > 0.0)
        {
            bounces.extend(
                parting_speed(slots, contact, point, seconds).map(|speed| (index, at, speed)),
            );
        }
    }
    for _ in 0..ROUNDS {
        for &(contact, point, speed) in &bounces {
            correct(slots, &mut contacts[contact], point, speed);
        }
    }
}

/// The speed that keeps the right share of the energy, though they meet in the middle of a tick.
fn parting_speed(slots: &[Slot], contact: &Contact, point: &Point, seconds: f64) -> Option<f64> {
    let closing = contact.closing(slots, point, |slot, arm| slot.free.at(arm));
    let falling = contact
        .bodies()
        .map(|slot| slots[slot].gain.length())
        .fold(0.0, f64::max);
    let gain = contact.closing(slots, point, |slot, _| slot.gain);
    let before = closing - gain / 2.0;
    let meeting = (before * before + 2.0 * gain / seconds * point.gap)
        .max(0.0)
        .sqrt();
    (closing > RESTING_TICKS * falling).then_some(meeting * contact.bounciness + gain / 2.0)
}

fn correct(slots: &mut [Slot], contact: &mut Contact, at: usize, speed: f64) {
    let (point, normal) = (contact.patch.points[at], contact.patch.normal);
    let sides = || contact.bodies().zip(point.arms).zip([-normal, normal]);
    let yielding: f64 = sides()
        .map(|((slot, arm), _)| slots[slot].inertia.yielding(arm, normal))
        .sum();
    let closing = contact.closing(slots, &point, |slot, arm| slot.speed.at(arm));
    // A contact can give back what it has pushed, but never pull.
    let impulse = ((closing + speed) / yielding).max(-point.total);
    for ((slot, arm), direction) in sides() {
        let Slot { speed, inertia, .. } = &mut slots[slot];
        speed.velocity += direction * (impulse * inertia.per_impulse);
        speed.spin += inertia.per_twist * arm.cross(direction * impulse);
    }
    contact.patch.points[at].total += impulse;
}
