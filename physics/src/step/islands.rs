//! Chooses what the solver must see: groups of tied or touching bodies in which something presses.

use super::contact::Contact;
use super::joints::Link;
use super::slot::Slot;
use crate::Motion;

/// What belongs to an island, by its place in the step's list of such.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub(super) enum Member {
    /// A dynamic one.
    Body(u32),
    Joint(u32),
    Contact(u32),
}

/// A union-find over the slots. Only dynamic bodies join islands, as nothing passes through others.
#[derive(Default)]
pub(super) struct Islands {
    parents: Vec<usize>,
    pressed: Vec<bool>,
    members: Vec<(u32, Member)>,
}

impl Islands {
    /// Finds the islands in which something presses, and sets `solved` on their contacts and on the
    /// moving bodies of those. A joint presses until its bodies are solved.
    pub fn mark_pressed(
        &mut self,
        slots: &mut [Slot],
        contacts: &mut [Contact],
        links: &[Link],
        presses: impl Fn(usize, &Contact, &[Slot]) -> bool,
    ) {
        self.parents.clear();
        self.parents.extend(0..slots.len());
        self.pressed.clear();
        self.pressed.resize(slots.len(), false);
        for (index, contact) in contacts.iter().enumerate().filter(|it| it.1.solid) {
            let root = self.join(slots, contact.first, contact.second);
            self.pressed[root] = self.pressed[root] || presses(index, contact, slots);
        }
        for (first, second) in links.iter().map(|link| link.bodies(slots)) {
            let root = self.join(slots, first, second);
            self.pressed[root] |= !slots[first].solved;
        }
        self.members.clear();
        for (link, index) in links.iter().zip(0..) {
            self.enrol(slots, link.bodies(slots), Member::Joint(index));
        }
        for (contact, index) in contacts.iter_mut().zip(0..).filter(|it| it.0.solid) {
            let bodies = (contact.first, contact.second);
            contact.solved |= self.enrol(slots, bodies, Member::Contact(index));
        }
        for (slot, index) in (0..slots.len()).zip(0..) {
            if slots[slot].solved && slots[slot].is_dynamic() {
                self.enrol(slots, (slot, None), Member::Body(index));
            }
        }
    }

    /// The members of each such island, in an order that owes nothing to other islands.
    pub fn pressed(&mut self) -> impl Iterator<Item = &[(u32, Member)]> {
        self.members.sort_by_key(|&(root, _)| root);
        self.members.chunk_by(|a, b| a.0 == b.0)
    }

    #[inline]
    fn join(&mut self, slots: &[Slot], first: usize, second: Option<usize>) -> usize {
        let root = self.root(first);
        if let Some(second) = second.filter(|&second| slots[second].is_dynamic()) {
            let joined = self.root(second);
            self.parents[joined] = root;
            self.pressed[root] |= self.pressed[joined];
        }
        root
    }

    #[inline]
    fn enrol(
        &mut self,
        slots: &mut [Slot],
        bodies: (usize, Option<usize>),
        member: Member,
    ) -> bool {
        let root = self.root(bodies.0);
        if self.pressed[root] {
            self.members.push((root as u32, member));
            for slot in [bodies.0].into_iter().chain(bodies.1) {
                slots[slot].solved |= slots[slot].motion != Motion::Static;
            }
        }
        self.pressed[root]
    }

    #[inline]
    fn root(&mut self, mut slot: usize) -> usize {
        while self.parents[slot] != slot {
            self.parents[slot] = self.parents[self.parents[slot]];
            slot = self.parents[slot];
        }
        slot
    }
}
