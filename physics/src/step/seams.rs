//! Keeps bodies from snagging where tiles, pieces of wall, the parts of a compound or resting bodies join.
//!
//! On its own, each such piece has corners that a sliding body would run into. But a contact keeps
//! its body on one side of a line for the whole tick, so what lies behind that line is out of
//! reach. A contact with such a corner is a ghost, and takes the normal of the true surface.

use rapier2d_f64::math::Vector;

use super::Scale;
use super::contact::Contact;
use super::patch::{Patch, Side};
use super::slot::Slot;
use crate::Terrain;

/// The cosine of an angle so small that two normals count as one.
const SAME: f64 = 1.0 - 1e-12;

/// A body that is slower than this, in metres a second, is part of the ground for those that pass.
const CREEP: f64 = 0.02;

/// A contact as a part of one body sees it, where the other side may be one piece among several.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
struct View {
    /// A slot and its part.
    mover: (usize, usize),
    contact: usize,
    /// Which side of the contact the piece is on.
    side: usize,
}

/// The piece that a view has in front of it.
struct Surface {
    piece: Side,
    /// The slot of its body, if that moves as no other can.
    owner: Option<usize>,
    /// The velocity of one that does not.
    velocity: Vector,
    /// Toward the mover.
    outward: Vector,
    /// How far the piece reaches that way, and how far the contact's points do.
    level: f64,
    points: [Vector; 2],
}

enum Ghost {
    /// The whole piece is behind the line, as in a flat floor or past an outer corner.
    Flush,
    /// Only the corner is, as at the foot of a ramp. This is the normal of the face that rises.
    Hollow(Vector),
}

#[derive(Default)]
pub(super) struct Seams {
    views: Vec<View>,
    surfaces: Vec<Surface>,
    is_ghost: Vec<bool>,
}

impl Seams {
    /// Mends or removes the ghosts among the contacts from `fresh` on.
    pub fn smooth(
        &mut self,
        slots: &[Slot],
        terrain: Option<&Terrain>,
        contacts: &mut Vec<Contact>,
        fresh: usize,
        scale: Scale,
    ) {
        self.collect(slots, contacts, scale);
        let side_of = |contact: &Contact, side: usize| {
            let part = contact.parts()[side];
            match [Some(contact.first), contact.second][side] {
                Some(slot) => slots[slot].side(part, scale),
                None => terrain.expect("it has a wall").piece(part).into(),
            }
        };
        let mut any_removed = false;
        for views in self.views.chunk_by(|a, b| a.mover == b.mover) {
            let first = views[0].outward(contacts);
            if (views.iter()).all(|view| view.outward(contacts).dot(first) > SAME) {
                continue;
            }
            self.surfaces.clear();
            self.surfaces.extend(views.iter().map(|view| {
                let piece = side_of(&contacts[view.contact], view.side);
                Surface::new(piece, view, slots, contacts, scale)
            }));
            let mover = slots[views[0].mover.0].side(views[0].mover.1, scale);
            let surfaces = &self.surfaces;
            let ghost = |at: usize, by: usize| surfaces[at].ghost(&surfaces[by], &mover, scale);
            let all = 0..views.len();
            self.is_ghost.clear();
            (self.is_ghost)
                .extend((all.clone()).map(|at| all.clone().any(|by| ghost(at, by).is_some())));
            for at in all
                .clone()
                .filter(|&at| self.is_ghost[at] && views[at].contact >= fresh)
            {
                let mut real = all.clone().filter(|&by| !self.is_ghost[by]);
                let Some((ghost, by)) = real.find_map(|by| Some((ghost(at, by)?, by))) else {
                    continue;
                };
                let (patch, piece) = (&mut contacts[views[at].contact].patch, &surfaces[at].piece);
                let along = |outward: Vector, share| match views[at].side {
                    0 => Patch::along(outward, piece, &mover, share, scale),
                    _ => Patch::along(-outward, &mover, piece, share, scale),
                };
                *patch = match ghost {
                    _ if patch.count == 0 => continue,
                    Ghost::Hollow(outward) => along(outward, patch.share).0,
                    Ghost::Flush => match along(surfaces[by].outward, 0.0) {
                        (facing, true) => facing,
                        (apart, false) => Patch { count: 0, ..apart },
                    },
                };
                any_removed |= patch.count == 0;
            }
        }
        if any_removed {
            contacts.retain(|contact| contact.patch.count > 0);
        }
    }

    fn collect(&mut self, slots: &[Slot], contacts: &[Contact], scale: Scale) {
        self.views.clear();
        let is_pieced = |slot: usize, mover: usize| {
            let (slot, mover) = (&slots[slot], &slots[mover]);
            let is_crossed = || mover.is_dynamic() && !rests(mover, scale) && rests(slot, scale);
            !slot.is_dynamic() || slot.geometry.part_count() > 1 || is_crossed()
        };
        for (index, contact) in contacts.iter().enumerate().filter(|it| it.1.solid) {
            let mut view = |slot, side: usize| {
                self.views.push(View {
                    mover: (slot, contact.parts()[1 - side]),
                    contact: index,
                    side,
                })
            };
            if contact
                .second
                .is_none_or(|second| is_pieced(second, contact.first))
            {
                view(contact.first, 1);
            }
            if let Some(second) = contact
                .second
                .filter(|&second| is_pieced(contact.first, second))
            {
                view(second, 0);
            }
        }
        self.views.sort_unstable();
    }
}

/// Whether a body came into the tick with hardly any motion.
#[inline]
fn rests(slot: &Slot, scale: Scale) -> bool {
    let ((velocity, spin), most) = (slot.free, CREEP * scale.metre);
    (velocity - slot.gain).length_squared() < most * most && spin.abs() * slot.outer_radius < most
}

/// Whether a body is a platform that does not turn.
fn glides(slot: &Slot) -> bool {
    !slot.is_dynamic() && slot.spin == 0.0
}

impl View {
    fn outward(&self, contacts: &[Contact]) -> Vector {
        contacts[self.contact].patch.normal * [1.0, -1.0][self.side]
    }
}

impl Surface {
    fn new(piece: Side, view: &View, slots: &[Slot], contacts: &[Contact], scale: Scale) -> Self {
        let (contact, outward) = (&contacts[view.contact], view.outward(contacts));
        let owner = [Some(contact.first), contact.second][view.side];
        let ends = [0, contact.patch.count.saturating_sub(1)];
        Self {
            owner: owner.filter(|&slot| !rests(&slots[slot], scale) && !glides(&slots[slot])),
            velocity: owner
                .filter(|&slot| glides(&slots[slot]))
                .map_or(Vector::ZERO, |slot| slots[slot].free.0),
            outward,
            level: piece.hull.reach(outward),
            points: ends.map(|end| piece.centre + contact.patch.points[end].arms[view.side]),
            piece,
        }
    }

    /// How far this sticks out of the line of `other`.
    fn over(&self, other: &Self) -> f64 {
        self.piece.hull.reach(other.outward) - other.level
    }

    /// Whether the contact with `other` shows that the one with this is a ghost.
    fn ghost(&self, other: &Self, mover: &Side, scale: Scale) -> Option<Ghost> {
        let together = self.owner == other.owner && self.velocity == other.velocity;
        if !together || self.outward.dot(other.outward) > SAME {
            return None;
        }
        let over = self.over(other);
        if over <= scale.slop() {
            return (over < other.over(self)).then_some(Ghost::Flush);
        }
        let is_buried = |point: &Vector| point.dot(other.outward) <= other.level + scale.slop();
        let (face, _) = self.piece.hull.face_toward(other.outward);
        let gap = |outward: Vector, level: f64| -mover.hull.reach(-outward) - level;
        let sunk = gap(other.outward, other.level).min(0.0);
        let rises = self.points.iter().all(is_buried)
            && face.dot(other.outward) > 1e-3
            && face.dot(self.outward) <= SAME
            && gap(face, self.piece.hull.reach(face)) >= sunk - scale.slop();
        rises.then_some(Ghost::Hollow(face))
    }
}
