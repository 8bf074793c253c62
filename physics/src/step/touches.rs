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
#[derive(Clone, Copy, Default)]
struct Half {
    contact: usize,
    is_first: bool,
}

#[derive(Default)]
pub(super) struct Touches {
    before: BySlot<KeptContact>,
    after: BySlot<KeptContact>,
    events: BySlot<(AnyId, Event)>,
    /// The contacts that touch, and then their halves by slot, which begin at `starts`.
    touching: Vec<usize>,
    halves: Vec<Half>,
    starts: Vec<usize>,
}

impl Touches {
    pub fn clear(&mut self) {
        self.before.clear();
        self.after.clear();
        self.events.clear();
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

    pub fn update(
        &mut self,
        slots: &[Slot],
        contacts: &[Contact],
        scale: Scale,
        is_sensed: impl Fn(&Contact) -> bool,
    ) {
        self.touching.clear();
        for (index, contact) in contacts.iter().enumerate() {
            let is_touch = match contact.solid {
                true => self.is_touch(contact, scale),
                false => is_sensed(contact),
            };
            self.touching.extend(is_touch.then_some(index));
        }
        self.split(slots.len(), contacts);
        for (index, slot) in slots.iter().enumerate() {
            let own = &mut self.halves[self.starts[index]..self.starts[index + 1]];
            own.sort_unstable_by_key(|half| half.key(slots, contacts));
            (self.after.items).extend(own.iter().map(|half| half.kept(slots, contacts)));
            self.after.end_slot();
            let (before, after) = (self.before.of(index), self.after.of(index));
            if !before.iter().map(key).eq(after.iter().map(key)) {
                let begun = beginnings(before, own, slots, contacts);
                let events = separations(before, after).chain(begun);
                (self.events.items).extend(events.map(|event| (slot.id, event)));
            }
            self.events.end_slot();
        }
    }

    /// Gives each slot its halves of the contacts that touch, by counting.
    fn split(&mut self, slots: usize, contacts: &[Contact]) {
        self.starts.clear();
        self.starts.resize(slots + 1, 0);
        for &contact in &self.touching {
            contacts[contact]
                .bodies()
                .for_each(|slot| self.starts[slot] += 1);
        }
        for slot in 0..slots {
            self.starts[slot + 1] += self.starts[slot];
        }
        self.halves.resize(self.starts[slots], Half::default());
        for &contact in &self.touching {
            contacts[contact].bodies().for_each(|slot| {
                let is_first = slot == contacts[contact].first;
                self.starts[slot] -= 1;
                self.halves[self.starts[slot]] = Half { contact, is_first };
            });
        }
    }

    fn is_touch(&self, contact: &Contact, scale: Scale) -> bool {
        // A wider gap ends a touch than begins one, so that it does not flicker.
        let touched = || names(self.before.of(contact.first), contact.other);
        contact.impulse() > 0.0
            || contact.patch.gap()
                <= if touched() {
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

impl Half {
    #[inline]
    fn key(self, slots: &[Slot], contacts: &[Contact]) -> (Other, u32) {
        let contact = &contacts[self.contact];
        match self.is_first {
            true => (contact.other, contact.piece),
            false => (Other::Entity(slots[contact.first].id), contact.piece),
        }
    }

    #[inline]
    fn kept(self, slots: &[Slot], contacts: &[Contact]) -> KeptContact {
        let (contact, (other, piece)) = (&contacts[self.contact], self.key(slots, contacts));
        let mut impulses = [Vec2::ZERO; 2];
        if self.is_first && contact.solved {
            for (kept, point) in impulses.iter_mut().zip(contact.patch.points()) {
                *kept = fixed_vector(point.impulse);
            }
        }
        let impulses = (impulses != [Vec2::ZERO; 2]).then_some(impulses);
        KeptContact {
            other,
            piece,
            impulses,
        }
    }

    fn touch(self, slots: &[Slot], contacts: &[Contact]) -> Touch {
        let contact = &contacts[self.contact];
        let (first, patch) = (&slots[contact.first], &contact.patch);
        let nearest = patch
            .points()
            .iter()
            .filter(|point| point.gap <= patch.gap() + first.inner_radius / 100.0);
        let arm =
            nearest.clone().map(|point| point.arms[0]).sum::<Vector>() / nearest.count() as f64;
        let normal = fixed_vector(-patch.normal);
        Touch {
            other: self.key(slots, contacts).0,
            point: fixed_vector(first.centre + patch.run_up + arm),
            normal: if self.is_first { normal } else { -normal },
            impulse: fixed(contact.impulse()),
        }
    }
}

fn separations(before: &[KeptContact], after: &[KeptContact]) -> impl Iterator<Item = Event> {
    let others = before
        .chunk_by(|a, b| a.other == b.other)
        .map(|pieces| pieces[0].other);
    others
        .filter(|&other| !names(after, other))
        .map(Event::Separated)
}

/// A wall or a compound met on several pieces is one touch: at the hardest, with the impulse of all.
fn beginnings(
    before: &[KeptContact],
    now: &[Half],
    slots: &[Slot],
    contacts: &[Contact],
) -> impl Iterator<Item = Event> {
    let other = |half: &Half| half.key(slots, contacts).0;
    now.chunk_by(move |a, b| other(a) == other(b))
        .filter(move |pieces| !names(before, other(&pieces[0])))
        .filter_map(|pieces| {
            let touches = pieces.iter().map(|half| half.touch(slots, contacts));
            let impulse = touches.clone().map(|touch| touch.impulse).sum();
            let hardest = touches.max_by_key(|touch| touch.impulse)?;
            Some(Event::Touched(Touch { impulse, ..hardest }))
        })
}
