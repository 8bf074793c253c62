//! Which contacts the bodies keep, and the touches and separations that follow from that.

use instep_core::AnyId;
use smallvec::SmallVec;

use super::contact::Contact;
use super::patch::Point;
use super::slot::Slot;
use super::{MARGIN, SLOP};
use crate::body::KeptImpulse;
use crate::float::{Vector, fixed, fixed_vector};
use crate::{Other, Touch};

/// The impulse of meeting faster than this is not kept, as it would be given again.
const BLOW: f64 = 0.5;

#[derive(Clone, Copy)]
pub(crate) enum Event {
    Touched(Touch),
    Separated(Other),
}

pub(super) fn update(slots: &mut [Slot], contacts: &[Contact], rank: &dyn Fn(AnyId) -> u16) {
    let touching = contacts.iter().filter(|contact| is_touch(contact, slots));
    let mut halves = Vec::from_iter(touching.flat_map(|contact| halves(contact, slots)));
    halves.sort_by_key(|(slot, touch)| (*slot, touch.other));
    let mut rest = &halves[..];
    for (index, slot) in slots.iter_mut().enumerate() {
        let own;
        (own, rest) = rest.split_at(rest.partition_point(|half| half.0 == index));
        note(slot, own, rank);
        slot.impulses.clear();
    }
    for contact in contacts.iter().filter(|contact| contact.solved) {
        let is_resting = |point: &&Point| {
            contact.closing(slots, point, |slot, arm| slot.free.at(arm) - slot.gain) < BLOW
        };
        let pushing = contact
            .patch
            .points
            .iter()
            .filter(|point| point.push != Vector::ZERO)
            .filter(is_resting);
        let pushing = SmallVec::<[_; 4]>::from_iter(pushing);
        slots[contact.first]
            .impulses
            .extend(pushing.iter().map(|point| KeptImpulse {
                other: contact.other,
                arm: fixed_vector(point.arms[0]),
                push: fixed_vector(point.push),
                twist: fixed(point.twist),
            }));
    }
}

fn is_touch(contact: &Contact, slots: &[Slot]) -> bool {
    if !contact.solid {
        return contact.least_gap(slots) <= 0.0;
    }
    // A wider gap ends a touch than begins one, so that it does not flicker.
    let touched = slots[contact.first].touching.contains(&contact.other);
    contact.impulse() > 0.0 || contact.patch.gap() <= if touched { MARGIN } else { SLOP }
}

/// A contact as each of its bodies sees it.
fn halves(contact: &Contact, slots: &[Slot]) -> impl Iterator<Item = (usize, Touch)> + use<> {
    let (first, patch) = (&slots[contact.first], &contact.patch);
    let nearest = patch
        .points
        .iter()
        .filter(|point| point.gap <= patch.gap() + SLOP);
    let count = nearest.clone().count() as f64;
    let arm = nearest.clone().map(|point| point.arms[1]).sum::<Vector>() / count;
    let origin = (contact.second).map_or(Vector::ZERO, |slot| {
        slots[slot].centre + slots[slot].shift * patch.share
    });
    let touch = Touch {
        other: contact.other,
        point: fixed_vector(origin + arm),
        normal: fixed_vector(-patch.normal),
        impulse: fixed(contact.impulse()),
    };
    let mirrored = Touch {
        other: Other::Entity(first.id),
        normal: -touch.normal,
        ..touch
    };
    contact.bodies().zip([touch, mirrored])
}

/// Separations come before touches, and meshes after bodies. A thing met in several places is one
/// touch: at the hardest, with the impulse of all.
fn note(slot: &mut Slot, now: &[(usize, Touch)], rank: &dyn Fn(AnyId) -> u16) {
    let by_other = now.chunk_by(|a, b| a.1.other == b.1.other);
    let ended = slot
        .touching
        .iter()
        .filter(|&&other| now.iter().all(|half| half.1.other != other));
    slot.events
        .extend(ended.map(|&other| Event::Separated(other)));
    for places in by_other
        .clone()
        .filter(|places| !slot.touching.contains(&places[0].1.other))
    {
        let touches = places.iter().map(|half| half.1);
        let impulse = touches.clone().map(|touch| touch.impulse).sum();
        let hardest = touches.max_by_key(|touch| touch.impulse);
        slot.events
            .extend(hardest.map(|hardest| Event::Touched(Touch { impulse, ..hardest })));
    }
    slot.touching.clear();
    slot.touching
        .extend(by_other.map(|places| places[0].1.other));
    let rank = |other| match other {
        Other::Entity(id) => rank(id),
        Other::Wall(_) => u16::MAX,
    };
    slot.events.sort_by_key(|event| match *event {
        Event::Separated(other) => (false, rank(other)),
        Event::Touched(touch) => (true, rank(touch.other)),
    });
}
