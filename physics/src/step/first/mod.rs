//! The step of the first edition, in which rapier solves the contacts. It is here so that replays of
//! 0.1.0 play to their hashes, and must not change a bit. That edition had no joints or compounds.

mod bounce;
mod patch;
mod proxy;
mod seam;
mod solver;

use self::patch::Side;
use super::Step;
use super::contact::{Contact, near_walls, ordered};
use crate::Terrain;

pub(super) fn run(step: &mut Step, terrain: Option<&Terrain>) {
    let (scale, slots, contacts) = (step.scale, &mut step.slots[..], &mut step.contacts);
    for &pair in step.pairs.find(slots) {
        let pair = ordered(slots, pair);
        let [a, b] = pair.map(|slot| Side::of(&slots[slot], scale));
        let found = patch::find(a, b, scale);
        contacts.extend(found.map(|patch| Contact::between(slots, pair, [0; 2], patch)));
    }
    if let Some(terrain) = terrain {
        for (first, slot) in slots.iter().enumerate() {
            near_walls(slot, terrain, scale, |number, piece| {
                if let Some(patch) = seam::patch(Side::of(slot, scale), piece, scale) {
                    let parts = [0, number as usize];
                    contacts.push(Contact::with_wall(slots, first, terrain, parts, patch));
                }
            });
        }
    }
    step.touches.recall_impulses(contacts);
    (step.islands).mark_pressed(slots, contacts, &[], |_, it, slots| {
        it.presses(slots, scale)
    });
    let bounces = bounce::expected(slots, contacts);
    solver::solve(slots, contacts, scale);
    bounce::apply(bounces, slots, contacts);
}
