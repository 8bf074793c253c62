//! Finds the contacts of the pairs that may meet, part by part.

use rapier2d_f64::parry::bounding_volume::BoundingVolume;

use super::Step;
use super::contact::{Contact, near_walls, ordered};
use super::patch::Patch;
use crate::Terrain;

impl Step {
    /// Adds the contacts of the bodies that have a new path, unless they are known.
    pub(super) fn find_contacts(&mut self, terrain: Option<&Terrain>) {
        let (scale, slots, contacts) = (self.scale, &self.slots[..], &mut self.contacts);
        let fresh = contacts.len();
        let of_new_paths = contacts
            .iter()
            .filter(|it| it.bodies().any(|slot| slots[slot].has_new_path));
        self.known.clear();
        self.known
            .extend(of_new_paths.map(|it| (it.first, it.second, it.parts())));
        self.known.sort_unstable();
        let is_new =
            |first, second, parts| self.known.binary_search(&(first, second, parts)).is_err();

        for &pair in self.pairs.find(slots) {
            if self.joints.keep_apart(pair) {
                continue;
            }
            let pair = ordered(slots, pair);
            let (a, b) = (&slots[pair[0]], &slots[pair[1]]);
            for own in a.parts_in(&b.bounds, scale) {
                let side = a.side(own, scale);
                for theirs in b.parts_in(&a.bounds, scale) {
                    if is_new(pair[0], Some(pair[1]), [own, theirs])
                        && let Some(patch) = Patch::find(&side, &b.side(theirs, scale), scale)
                    {
                        contacts.push(Contact::between(slots, pair, [own, theirs], patch));
                    }
                }
            }
        }
        if let Some(terrain) = terrain {
            for (first, slot) in slots.iter().enumerate().filter(|it| it.1.has_new_path) {
                near_walls(slot, terrain, scale, |number, piece| {
                    let bounds = piece.segment.local_aabb().loosened(scale.margin() / 2.0);
                    for own in slot.parts_in(&bounds, scale) {
                        let parts = [own, number as usize];
                        if is_new(first, None, parts)
                            && let Some(patch) =
                                Patch::find(&slot.side(own, scale), &piece.into(), scale)
                        {
                            contacts.push(Contact::with_wall(slots, first, terrain, parts, patch));
                        }
                    }
                });
            }
        }
        self.seams.smooth(slots, terrain, contacts, fresh, scale);
        self.touches.recall_impulses(&mut contacts[fresh..]);
    }
}
