//! Contacts with a piece of wall that do not snag where it joins the next.
//!
//! On its own, a segment has two ends that a sliding body would run into. Each contact on an end
//! is therefore judged together with the neighbour there.

use rapier2d_f64::math::{Pose, Vector};
use rapier2d_f64::parry::shape::{HalfSpace, Segment};

use super::patch::{Side, find};
use crate::step::Scale;
use crate::step::patch::Patch;
use crate::terrain::Piece;

/// The sine of an angle so small that a normal counts as square to a segment.
const SQUARE: f64 = 1e-4;

pub(super) fn patch(body: Side<'_>, piece: &Piece, scale: Scale) -> Option<Patch> {
    let Segment { a: start, b: end } = piece.segment;
    let patch = find(body, Side::still(&piece.segment, Pose::IDENTITY), scale)?;
    let (along, outward) = ((end - start).normalize(), -patch.normal);
    let lean = outward.dot(along);
    if lean.abs() <= SQUARE {
        return Some(patch);
    }
    let (joint, far, beyond) = if lean > 0.0 {
        (end, start, piece.after)
    } else {
        (start, end, piece.before)
    };
    let Some(beyond) = beyond else {
        return Some(patch);
    };
    let (inward, onward) = ((joint - far).normalize(), (beyond - joint).normalize());
    let centre = body.pose.translation - joint;
    let side = if inward.perp_dot(centre) < 0.0 {
        -1.0
    } else {
        1.0
    };
    let hollow = inward.perp_dot(onward) * side >= -SQUARE && onward.perp_dot(centre) * side > 0.0;
    if !hollow {
        // On an outer corner, a normal that leans over the neighbour is the neighbour's to give.
        return (outward.dot(onward) <= SQUARE).then_some(patch);
    }
    // In a flat or hollow joint nothing sticks out, so this piece acts as if it went on.
    let face = HalfSpace::new(inward.perp() * side);
    let patch = find(
        body,
        Side::still(&face, Pose::from_translation(joint)),
        scale,
    )?;
    let past_far_end = |arm: Vector| (joint + arm - far).dot(inward) < 0.0;
    patch.filter(|point| !past_far_end(point.arms[1]))
}
