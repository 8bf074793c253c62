//! Chooses what the solver must see: groups of bodies with a joint, or in which something presses.

use super::Tie;
use super::contact::Contact;
use super::slot::Slot;
use crate::Motion;

/// Sets `solved` on the contacts of each such island, and on the moving bodies in them.
pub(super) fn mark_pressed(slots: &mut [Slot], ties: &[Tie], contacts: &mut [Contact]) {
    if ties.is_empty() && contacts.is_empty() {
        return;
    }
    let mut islands = Islands((0..slots.len()).collect());
    // Only dynamic bodies join islands, as nothing passes through others.
    for contact in contacts.iter().filter(|contact| contact.solid) {
        if let Some(second) = contact.second.filter(|&second| slots[second].is_dynamic()) {
            let (root, joined) = (islands.root(contact.first), islands.root(second));
            islands.0[joined] = root;
        }
    }
    let mut pressed = vec![false; slots.len()];
    let pressing = contacts
        .iter()
        .filter(|contact| contact.solved || contact.presses(slots));
    for slot in pressing
        .map(|contact| contact.first)
        .chain(ties.iter().flat_map(Tie::ends))
    {
        pressed[islands.root(slot)] = true;
    }
    for contact in contacts.iter_mut() {
        contact.solved = contact.solid && pressed[islands.root(contact.first)];
    }
    let solved = contacts.iter().filter(|contact| contact.solved);
    for slot in solved
        .flat_map(Contact::bodies)
        .chain(ties.iter().flat_map(Tie::ends))
    {
        slots[slot].solved = slots[slot].motion != Motion::Static;
    }
}

/// A union-find over the slots: each one's parent.
struct Islands(Vec<usize>);

impl Islands {
    fn root(&mut self, mut slot: usize) -> usize {
        while self.0[slot] != slot {
            self.0[slot] = self.0[self.0[slot]];
            slot = self.0[slot];
        }
        slot
    }
}
