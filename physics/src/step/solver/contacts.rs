//! The rows of a contact: one for its friction, then one for each point.

use rapier2d_f64::math::Vector;

use super::STILL;
use super::rows::{Mover, Row};
use crate::step::Scale;
use crate::step::contact::Contact;
use crate::step::patch::Point;
use crate::step::slot::Slot;

/// Bouncing at the speed that this many ticks of falling give would never come to rest.
const RESTING_TICKS: f64 = 3.0;
/// Bodies that pressed on the last tick and close no faster than this, in metres a second, have not
/// hit. The next tick stops them.
const NUDGE: f64 = 0.25;
/// How fast an overlap is undone, in metres a second.
const PARTING_SPEED: f64 = 3.0;

#[inline]
fn row(contact: &Contact, arms: [Vector; 2], axis: Vector, movers: &[Mover]) -> Row {
    let ends = [contact.first, contact.second.unwrap_or(movers.len() - 1)];
    Row::new(
        movers,
        ends,
        axis,
        [arms[0].perp_dot(axis), arms[1].perp_dot(axis)],
    )
}

#[inline]
fn add_points(
    contact: &Contact,
    movers: &[Mover],
    rows: &mut Vec<Row>,
    aim: impl Fn(&Point) -> (f64, f64),
) {
    for point in contact.patch.points() {
        let (target, impulse) = aim(point);
        rows.push(row(contact, point.arms, contact.patch.normal, movers).aimed(target, impulse));
    }
    if let ([.., first, second], 2) = (&mut rows[..], contact.patch.count) {
        first.pair_with(second, movers);
    }
}

/// Adds the rows that let the bodies close their gap during the tick, and go no farther.
#[inline]
pub(super) fn add_rows(contact: &Contact, movers: &[Mover], scale: Scale, rows: &mut Vec<Row>) {
    let points = contact.patch.points();
    let (first, last) = (&points[0], &points[points.len() - 1]);
    // The points are on one line, so friction does the same at either. It acts where they touch.
    let arms = if first.gap <= last.gap {
        first.arms
    } else {
        last.arms
    };
    let grip = points.iter().map(|point| point.impulse.y).sum();
    let friction = row(contact, arms, contact.patch.normal.perp(), movers);
    rows.push(
        friction
            .friction(contact.friction, points.len())
            .aimed(0.0, grip),
    );
    add_points(contact, movers, rows, |point| {
        (
            -point.gap.max(0.0) / scale.seconds,
            point.impulse.x.max(0.0),
        )
    });
}

/// Whether solving its rows has left the bodies closing, or has stopped some that may bounce.
#[inline]
pub(super) fn is_blow(contact: &Contact, rows: &[Row], before: &[Mover], scale: Scale) -> bool {
    let least = STILL * scale.metre;
    rows[1..].iter().any(|row| {
        let is_old = || contact.patch.points().iter().any(|it| it.impulse.x > 0.0);
        let is_early = || -row.target > least && (-row.target > NUDGE * scale.metre || !is_old());
        row.impulse > 0.0
            && (is_early() || (contact.bounciness > 0.0 && -row.speed(before) > least))
    })
}

/// Notes the impulses from which the next tick starts.
#[inline]
pub(super) fn keep(contact: &mut Contact, rows: &[Row]) {
    for (point, row) in contact.patch.points_mut().iter_mut().zip(&rows[1..]) {
        (point.impulse, point.total) = (Vector::new(row.impulse, 0.0), row.impulse);
    }
    contact.patch.points[0].impulse.y = rows[0].impulse;
}

/// The most speed that gravity and forces give one of its bodies in the tick.
pub(super) fn falling(contact: &Contact, slots: &[Slot]) -> f64 {
    let gains = contact.bodies().map(|slot| slots[slot].gain.length());
    gains.fold(0.0, f64::max)
}

/// Gives the rows of its points their targets for the second pass. `movers` are as for [`rebound`],
/// and `bounciness` is the most in the island.
pub(super) fn aim_blow(
    contact: &mut Contact,
    rows: &mut [Row],
    slots: &[Slot],
    movers: [&[Mover]; 2],
    bounciness: f64,
    scale: Scale,
) {
    for (number, row) in rows.iter_mut().enumerate() {
        let point = &contact.patch.points[number];
        if row.impulse <= 0.0 && contact.gap_left(slots, point) > scale.hair() {
            // They do not meet here before the next tick.
            row.target = -1e30;
            continue;
        }
        row.target = rebound(contact, point, slots, movers, scale);
        if row.target > 0.0 {
            contact.patch.points[number].impulse = Vector::ZERO;
        } else {
            row.target *= bounciness;
        }
    }
}

/// The speed at which the bodies should part at a point that they reach during the tick, or zero
/// if they come too slowly to bounce. They came into the tick as `before` says, and `warm` has what
/// gravity and the last tick's impulses make of that.
fn rebound(
    contact: &Contact,
    point: &Point,
    slots: &[Slot],
    [before, warm]: [&[Mover]; 2],
    scale: Scale,
) -> f64 {
    let closing = |movers: &[Mover]| {
        contact.closing(point, |slot| (movers[slot].velocity, movers[slot].spin))
    };
    let (falling, early) = (falling(contact, slots), closing(before));
    let gain = (closing(warm) - early)
        .max(-2.0 * falling)
        .min(2.0 * falling);
    // A body's velocity is the mean over the last tick, and so half a tick's gain behind.
    let start = early + gain / 2.0;
    if start < 0.0 && start + gain < 0.0 {
        // A point that was opening may close again after a blow elsewhere. Letting it do so at its
        // old speed keeps the energy; it bounces on the next tick.
        return start;
    }
    let impact = (start * start + 2.0 * gain * point.gap.max(0.0) / scale.seconds)
        .max(0.0)
        .sqrt();
    if contact.bounciness == 0.0 || impact < RESTING_TICKS * falling {
        return 0.0;
    }
    impact * contact.bounciness + gain / 2.0
}

/// Adds the rows that would undo an overlap once the bodies have moved, and start no other.
pub(super) fn add_parting(
    contact: &Contact,
    slots: &[Slot],
    movers: &[Mover],
    scale: Scale,
    rows: &mut Vec<Row>,
) {
    add_points(contact, movers, rows, |point| {
        let gap = contact.gap_left(slots, point);
        // A little is left, so that the contact does not come and go.
        let depth = -gap - (-gap).max(0.0).min(scale.slop() / 2.0);
        (
            (depth / scale.seconds).min(PARTING_SPEED * scale.metre),
            0.0,
        )
    });
}
