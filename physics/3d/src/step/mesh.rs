//! Contacts with the terrain, with no snag at the seams between its triangles.
//!
//! A body that slides over a seam meets the edge of the next triangle. That edge lies in the plane
//! of a nearer contact, which already keeps the body clear of it, so it is left out. This needs no
//! list of neighbours, and so works on meshes that are not welded.

use rapier3d_f64::parry::bounding_volume::BoundingVolume;

use super::contact::{Contact, PARALLEL};
use super::patch::{Patch, Side};
use super::slot::Slot;
use super::{MARGIN, SLOP};
use crate::float::Vector;
use crate::shape::Solid;
use crate::terrain::Face;
use crate::{Motion, Other, Terrain};

/// A corner that stands out of a plane by less than this is in it.
const FLUSH: f64 = SLOP / 2.0;

/// A patch on one triangle.
struct Found<'a> {
    face: &'a Face,
    /// The normal of the side that the body is on, into the triangle.
    inward: Vector,
    patch: Patch,
}

/// Adds the contacts of one body with the terrain.
pub(super) fn contacts(slots: &[Slot], first: usize, terrain: &Terrain, all: &mut Vec<Contact>) {
    let slot = &slots[first];
    if !slot.is_searching || slot.motion == Motion::Static || !(slot.is_dynamic() || slot.sensor) {
        return;
    }
    let mut patches = Vec::new();
    for solid in slot.shape.solids() {
        for (mesh, patch) in without_seams(slot, search(slot, solid, terrain)) {
            patch.add_to(mesh, &mut patches);
        }
    }
    for (mesh, patch) in patches {
        let made_of = &terrain.meshes()[mesh as usize];
        let material = (made_of.friction, made_of.bounciness);
        Contact::new(slots, first, Other::Wall(mesh), patch, material).add_to(all, slots);
    }
}

/// The patches of one part: the earliest first, and of those the deepest.
fn search<'a>(slot: &Slot, solid: &Solid, terrain: &'a Terrain) -> Vec<Found<'a>> {
    let (side, mut found) = (Side::of(slot, solid), Vec::new());
    let (bounds, middle) = (
        slot.reach_of(solid).loosened(MARGIN / 2.0),
        side.pose * solid.middle,
    );
    for face in terrain.faces_in(bounds, slot.collides_with) {
        let inward = face.normal * (face.triangle.a - middle).dot(face.normal).signum();
        // The road under a car gets no further than this.
        let nearest = solid.support().support_point(&side.pose, inward);
        if (face.triangle.a - nearest).dot(inward)
            <= slot.shift.dot(inward).max(0.0) + slot.swing + MARGIN
            && let Some(patch) = Patch::find(side, Side::still(&face.triangle))
        {
            found.push(Found {
                face,
                inward,
                patch,
            });
        }
    }
    let order = |it: &Found| (it.patch.share, it.patch.gap());
    found.sort_by(|a, b| {
        order(a)
            .0
            .total_cmp(&order(b).0)
            .then(order(a).1.total_cmp(&order(b).1))
    });
    found
}

/// Leaves out the hidden edges, and makes one patch of those that share a mesh and a plane.
fn without_seams(slot: &Slot, found: Vec<Found<'_>>) -> Vec<(u32, Patch)> {
    let mut kept: Vec<(u32, Patch)> = Vec::new();
    for Found {
        face,
        inward,
        mut patch,
    } in found
    {
        let corners = face.triangle.vertices();
        let is_hidden = |corner: &Vector| {
            let behind = |it: &Patch| (*corner - it.points[0].arms[1]).dot(it.normal) >= -FLUSH;
            kept.iter().any(|(_, it)| behind(it))
        };
        if patch.normal.dot(inward) > PARALLEL {
            // An edge that is all but flat would still trip a fast body.
            patch.normal = inward;
        } else if corners.iter().all(is_hidden) {
            continue;
        } else {
            let depth = |corner: &Vector| corner.dot(patch.normal);
            let nearest = corners.iter().map(depth).fold(f64::MAX, f64::min);
            if corners
                .iter()
                .filter(|it| depth(it) <= nearest + FLUSH)
                .all(is_hidden)
            {
                // The foot of a ramp: it is the slope that is met.
                patch.normal = inward;
            }
        }
        if patch.normal == inward {
            for point in &mut patch.points {
                point.gap = (corners[0] - slot.centre - point.arms[0]).dot(inward);
            }
        }
        patch.add_to(face.mesh, &mut kept);
    }
    kept
}
