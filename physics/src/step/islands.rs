//! Chooses what the solver must see: groups of touching bodies in which something presses.

use super::Scale;
use super::contact::Contact;
use super::slot::Slot;
use crate::Motion;

/// A union-find over the slots. Only dynamic bodies join islands, as nothing passes through others.
#[derive(Default)]
pub(super) struct Islands {
    parents: Vec<usize>,
    pressed: Vec<bool>,
}

impl Islands {
    /// Sets `solved` on the contacts of each such island, and on the moving bodies in them.
    pub fn mark_pressed(&mut self, slots: &mut [Slot], contacts: &mut [Contact], scale: Scale) {
        self.parents.clear();
        self.parents.extend(0..slots.len());
        self.pressed.clear();
        self.pressed.resize(slots.len(), false);
        for contact in contacts.iter().filter(|contact| contact.solid) {
            let root = self.root(contact.first);
            if let Some(second) = contact.second.filter(|&second| slots[second].is_dynamic()) {
                let joined = self.root(second);
                self.parents[joined] = root;
                self.pressed[root] |= self.pressed[joined];
            }
            self.pressed[root] |= presses(contact, slots, scale);
        }
        for contact in contacts.iter_mut().filter(|contact| contact.solid) {
            let root = self.root(contact.first);
            contact.solved = self.pressed[root];
            for slot in contact.bodies() {
                slots[slot].solved |= contact.solved && slots[slot].motion != Motion::Static;
            }
        }
    }

    fn root(&mut self, mut slot: usize) -> usize {
        while self.parents[slot] != slot {
            self.parents[slot] = self.parents[self.parents[slot]];
            slot = self.parents[slot];
        }
        slot
    }
}

/// Whether the bodies overlap too far, or free flight would drive them into each other.
fn presses(contact: &Contact, slots: &[Slot], scale: Scale) -> bool {
    let gap = contact.patch.gap();
    gap < -scale.slop() || contact.least_gap(slots, scale) < gap.min(0.0)
}
