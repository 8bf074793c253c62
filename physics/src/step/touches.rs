//! Which contacts the bodies keep, and the touches and separations that follow from that.

use std::ops::Range;

use instep_core::{AnyId, Vec2};
use rapier2d_f64::math::Vector;

use super::Scale;
use super::contact::Contact;
use super::slot::Slot;
use crate::float::{fixed, fixed_vector, vector};
use crate::touch::KeptContact;
use crate::{Other, Touch};

#[derive(Clone, Copy)]
pub(crate) enum Event {
    Touched(Touch),
    Separated(Other),
}

/// A list for each slot, end to end.
struct BySlot<T> {
    items: Vec<T>,
    ends: Vec<usize>,
}

impl<T> Default for BySlot<T> {
    fn default() -> Self {
        Self {
            items: Vec::new(),
            ends: Vec::new(),
        }
    }
}

impl<T> BySlot<T> {
    fn clear(&mut self) {
        self.items.clear();
        self.ends.clear();
    }

    fn end_slot(&mut self) {
        self.ends.push(self.items.len());
    }

    fn of_all(&self, slots: Range<usize>) -> &[T] {
        let start = |slot: usize| slot.checked_sub(1).map_or(0, |before| self.ends[before]);
        &self.items[start(slots.start)..start(slots.end)]
    }

    fn of(&self, slot: usize) -> &[T] {
        self.of_all(slot..slot + 1)
    }
}

/// A touching contact as one of its bodies sees it.
struct Half {
    slot: usize,
    kept: KeptContact,
    touch: Touch,
}

#[derive(Default)]
pub(super) struct Touches {
    before: BySlot<KeptContact>,
    after: BySlot<KeptContact>,
    events: BySlot<(AnyId, Event)>,
    halves: Vec<Half>,
}

impl Touches {
    pub fn clear(&mut self) {
        self.before.clear();
        self.after.clear();
        self.events.clear();
        self.halves.clear();
    }

    /// Notes what the body in the next slot kept from the last tick.
    pub fn remember(&mut self, kept: &[KeptContact]) {
        self.before.items.extend_from_slice(kept);
        self.before.end_slot();
    }

    pub fn recall_impulses(&self, contacts: &mut [Contact]) {
        for contact in contacts {
            let before = self.before.of(contact.first);
            let found = before.binary_search_by_key(&(contact.other, contact.piece), key);
            let Some([left, right]) = found.ok().and_then(|at| before[at].impulses) else {
                continue;
            };
            match contact.patch.points_mut() {
                [first, second] => (first.impulse, second.impulse) = (vector(left), vector(right)),
                only => only[0].impulse = vector(left) + vector(right),
            }
        }
    }

    pub fn update(&mut self, slots: &[Slot], contacts: &[Contact], scale: Scale) {
        for contact in contacts {
            if self.is_touch(contact, slots, scale) {
                self.halves.extend(halves(contact, slots));
            }
        }
        self.halves
            .sort_unstable_by_key(|half| (half.slot, key(&half.kept)));
        let mut rest = &self.halves[..];
        for (index, slot) in slots.iter().enumerate() {
            let own;
            (own, rest) = rest.split_at(rest.iter().take_while(|half| half.slot == index).count());
            self.after.items.extend(own.iter().map(|half| half.kept));
            self.after.end_slot();
            let (before, after) = (self.before.of(index), self.after.of(index));
            if !(before.is_empty() && after.is_empty()) {
                let events = separations(before, after).chain(beginnings(before, own));
                self.events
                    .items
                    .extend(events.map(|event| (slot.id, event)));
            }
            self.events.end_slot();
        }
    }

    fn is_touch(&self, contact: &Contact, slots: &[Slot], scale: Scale) -> bool {
        if !contact.solid {
            return contact.least_gap(slots, scale) <= 0.0;
        }
        // A wider gap ends a touch than begins one, so that it does not flicker.
        let touched = names(self.before.of(contact.first), contact.other);
        contact.impulse() > 0.0
            || contact.patch.gap()
                <= if touched {
                    scale.margin()
                } else {
                    scale.slop()
                }
    }

    pub fn of(&self, slot: usize) -> &[KeptContact] {
        self.after.of(slot)
    }

    pub fn differ(&self, slot: usize) -> bool {
        self.before.of(slot) != self.after.of(slot)
    }

    /// Separations stay before touches, and walls after bodies.
    pub fn sort_events(&mut self, rank: &dyn Fn(AnyId) -> u16) {
        let rank = |other| match other {
            Other::Entity(id) => rank(id),
            Other::Wall(_) => u16::MAX,
        };
        for of_one in self.events.items.chunk_by_mut(|a, b| a.0 == b.0) {
            of_one.sort_by_key(|&(_, event)| match event {
                Event::Separated(other) => (false, rank(other)),
                Event::Touched(touch) => (true, rank(touch.other)),
            });
        }
    }

    pub fn events(&self, slots: Range<usize>) -> &[(AnyId, Event)] {
        self.events.of_all(slots)
    }
}

fn key(kept: &KeptContact) -> (Other, u32) {
    (kept.other, kept.piece)
}

fn names(kept: &[KeptContact], other: Other) -> bool {
    kept.binary_search_by_key(&other, |kept| kept.other).is_ok()
}

fn halves(contact: &Contact, slots: &[Slot]) -> impl Iterator<Item = Half> {
    let (first, patch) = (&slots[contact.first], &contact.patch);
    let mut impulses = [Vec2::ZERO; 2];
    impulses
        .iter_mut()
        .zip(patch.points())
        .for_each(|(kept, point)| *kept = fixed_vector(point.impulse));
    let nearest = patch
        .points()
        .iter()
        .filter(|point| point.gap <= patch.gap() + first.inner_radius / 100.0);
    let arm = nearest.clone().map(|point| point.arms[0]).sum::<Vector>() / nearest.count() as f64;
    let touch = Touch {
        other: contact.other,
        point: fixed_vector(first.pose.translation + patch.run_up + arm),
        normal: fixed_vector(-patch.normal),
        impulse: fixed(contact.impulse()),
    };
    let impulses = (contact.solved && impulses != [Vec2::ZERO; 2]).then_some(impulses);
    let kept = KeptContact {
        other: contact.other,
        piece: contact.piece,
        impulses,
    };
    let other = Other::Entity(first.id);
    let mirror = contact.second.map(|slot| Half {
        slot,
        kept: KeptContact {
            other,
            piece: 0,
            impulses: None,
        },
        touch: Touch {
            other,
            normal: -touch.normal,
            ..touch
        },
    });
    [Half {
        slot: contact.first,
        kept,
        touch,
    }]
    .into_iter()
    .chain(mirror)
}

fn separations(before: &[KeptContact], after: &[KeptContact]) -> impl Iterator<Item = Event> {
    let others = before
        .chunk_by(|a, b| a.other == b.other)
        .map(|pieces| pieces[0].other);
    others
        .filter(|&other| !names(after, other))
        .map(Event::Separated)
}

/// A wall met on several pieces is one touch: at the hardest, with the impulse of all.
fn beginnings(before: &[KeptContact], now: &[Half]) -> impl Iterator<Item = Event> {
    let by_other = now.chunk_by(|a, b| a.kept.other == b.kept.other);
    by_other
        .filter(|pieces| !names(before, pieces[0].kept.other))
        .filter_map(|pieces| {
            let touches = pieces.iter().map(|half| half.touch);
            let impulse = touches.clone().map(|touch| touch.impulse).sum();
            let hardest = touches.max_by_key(|touch| touch.impulse)?;
            Some(Event::Touched(Touch { impulse, ..hardest }))
        })
}
