//! The third pass: undoes overlaps and closes joints by moving the bodies, and adds no velocity.

use rapier2d_f64::math::Vector;

use super::rows::{Mover, Row};
use super::system::System;
use super::{Island, contacts, joints};
use crate::step::contact::Contact;

/// A round moves a body at most this many times as far as what it mends, and turns it by at most
/// this many radians. Between lines that are nearly parallel, the way out can be long.
const LEVERAGE: f64 = 3.0;
const MOST_TURNED: f64 = 0.25;
/// Only a joint that was wide open gets more than one.
const MOST_ROUNDS: u32 = 3;

/// `masses` are the movers of the first pass, and `is_settled` says whether that met all its rows.
pub(super) fn mend(
    system: &mut System,
    masses: &[Mover],
    island: &mut Island<'_>,
    is_settled: bool,
) {
    let (scale, members) = (island.scale, island.members);
    let is_deep = |contact: &Contact| {
        // Rows that are met let no overlap grow.
        let may_be = !is_settled || contact.patch.gap() < -scale.slop() / 2.0;
        let is_deep = |point| contact.gap_left(island.slots, point) < -scale.slop();
        may_be && contact.patch.points().iter().any(is_deep)
    };
    let overlaps = (members.contacts.iter()).any(|(at, _)| is_deep(&island.contacts[*at]));
    for round in 0..MOST_ROUNDS {
        let (slots, rows, mut open) = (&*island.slots, &mut system.rows, 0.0_f64);
        rows.clear();
        for &link in &members.links {
            open = open.max(joints::add_mending(
                &island.links[link],
                slots,
                masses,
                scale,
                rows,
            ));
        }
        let is_needed = match round {
            0 => overlaps || open > scale.hair(),
            _ => open > scale.slop(),
        };
        if !is_needed {
            return;
        }
        for (contact, _) in &members.contacts {
            contacts::add_parting(&island.contacts[*contact], slots, masses, scale, rows);
        }
        system.movers.resize(masses.len(), Mover::default());
        for end in rows.iter().flat_map(|row| row.movers) {
            let mover = &mut system.movers[end];
            *mover = masses[end];
            (mover.velocity, mover.spin) = (Vector::ZERO, 0.0);
        }
        system.cap_kinematic(island);
        system.settle(island);
        apply(system, island);
    }
}

fn apply(system: &System, island: &mut Island<'_>) {
    let (scale, bodies) = (island.scale, &island.members.bodies);
    let need = |row: &Row| match row.bounds[0] < 0.0 {
        true => row.target.abs(),
        false => row.target,
    };
    let most = LEVERAGE * system.rows.iter().map(need).fold(0.0, f64::max);
    let seconds = bodies.iter().fold(scale.seconds, |seconds, &body| {
        let Mover { velocity, spin, .. } = system.movers[body];
        let speed = (velocity.length()).max(spin.abs() * island.slots[body].inner_radius);
        (seconds.min(scale.seconds * most / speed)).min(MOST_TURNED / spin.abs())
    });
    for &body in bodies {
        let Mover { velocity, spin, .. } = system.movers[body];
        let (shift, turn) = island.slots[body].moved();
        island.slots[body].move_by(shift + velocity * seconds, turn + spin * seconds, scale);
    }
}
