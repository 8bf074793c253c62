//! Moves one island through the tick, in up to three passes over its joints and contacts.
//!
//! 1. The velocities that take the bodies up to each other and no farther give their shifts.
//! 2. If something has hit, the velocities that they leave with are found, bounces included.
//! 3. If something overlaps or a joint is open, `mend` adds to the shifts.
//!
//! `contacts` and `joints` make the `rows` of each pass, which a `system` solves.

mod contacts;
mod exact;
mod joints;
mod mend;
mod rows;
mod system;

use std::ops::Range;

use rapier2d_f64::math::Vector;

use self::rows::Mover;
use self::system::System;
use super::Scale;
use super::contact::Contact;
use super::islands::Member;
use super::joints::Link;
use super::slot::Slot;
use crate::Motion;

/// An island in which nothing is faster than this, in metres a second, is still.
const STILL: f64 = 1e-4;
/// The share of its energy that an island may gain in a tick: as it begins to swing, and by the
/// solver's errors in a bounce.
const SWING_GAIN: f64 = 0.002;
const BOUNCE_GAIN: f64 = 0.0002;

/// The lists of a step, and which of their members make up an island.
struct Island<'a> {
    members: &'a Members,
    slots: &'a mut [Slot],
    contacts: &'a mut [Contact],
    links: &'a mut [Link],
    scale: Scale,
}

#[derive(Default)]
struct Members {
    bodies: Vec<usize>,
    links: Vec<usize>,
    /// Each with its place among the rows of all contacts.
    contacts: Vec<(usize, Range<usize>)>,
}

impl Island<'_> {
    fn motion(&self, mover: usize) -> Motion {
        (self.slots.get(mover)).map_or(Motion::Static, |slot| slot.motion)
    }
}

impl Members {
    fn gather(&mut self, members: &[(u32, Member)], contacts: &[Contact]) {
        self.bodies.clear();
        self.links.clear();
        self.contacts.clear();
        for &(_, member) in members {
            match member {
                Member::Body(slot) => self.bodies.push(slot as usize),
                Member::Joint(link) => self.links.push(link as usize),
                Member::Contact(at) => {
                    let start = self.contacts.last().map_or(0, |(_, rows)| rows.end);
                    let count = 1 + contacts[at as usize].patch.count;
                    self.contacts.push((at as usize, start..start + count));
                }
            }
        }
    }
}

/// Allocations only.
#[derive(Default)]
pub(super) struct Solver {
    members: Members,
    passes: Passes,
    mending: System,
}

impl Solver {
    pub fn solve<'a>(
        &mut self,
        islands: impl Iterator<Item = &'a [(u32, Member)]>,
        slots: &mut [Slot],
        contacts: &mut [Contact],
        links: &mut [Link],
        scale: Scale,
    ) {
        self.passes.begin(slots);
        for members in islands {
            self.members.gather(members, contacts);
            let members = &self.members;
            let island = &mut Island {
                members,
                slots,
                contacts,
                links,
                scale,
            };
            let is_settled = self.passes.advance(island);
            if self.passes.keep(island) {
                self.passes.strike(island);
            }
            let movers = &self.passes.system.movers;
            for &body in &members.bodies {
                island.slots[body].leave_with(movers[body].velocity, movers[body].spin, scale);
            }
            mend::mend(&mut self.mending, movers, island, is_settled);
        }
    }
}

/// The first two passes, of which the second goes on from the rows of the first.
#[derive(Default)]
struct Passes {
    system: System,
    /// How many of its rows are those of joints.
    joint_rows: usize,
    /// The movers as they came into the tick, and after the warm start.
    before: Vec<Mover>,
    warm: Vec<Mover>,
    /// The inertia that each end of a joint needs.
    needs: Vec<(usize, f64)>,
}

impl Passes {
    fn begin(&mut self, slots: &[Slot]) {
        for movers in [&mut self.system.movers, &mut self.before, &mut self.warm] {
            movers.clear();
            movers.resize(slots.len() + 1, Mover::default());
        }
        for (index, slot) in slots.iter().enumerate().filter(|(_, slot)| slot.solved) {
            let ((velocity, spin), (per_mass, per_inertia)) =
                (slot.free, slot.inverse_mass_and_inertia());
            let mover = Mover {
                velocity,
                spin,
                per_mass,
                per_inertia,
            };
            (self.system.movers[index], self.warm[index]) = (mover, mover);
            let velocity = velocity - slot.gain;
            self.before[index] = Mover { velocity, ..mover };
        }
    }

    /// The first pass. Says whether it has met all its rows.
    fn advance(&mut self, island: &mut Island<'_>) -> bool {
        let (scale, members) = (island.scale, island.members);
        self.steady_links(island);
        let system = &mut self.system;
        let (movers, rows) = (&system.movers, &mut system.rows);
        rows.clear();
        for &link in &members.links {
            joints::add_rows(&island.links[link], island.slots, movers, scale, rows);
        }
        self.joint_rows = rows.len();
        for (contact, _) in &members.contacts {
            contacts::add_rows(&island.contacts[*contact], movers, scale, rows);
        }
        system.cap_kinematic(island);
        joints::aim(island, [&self.before; 2], &mut system.rows);
        rows::warm_start(&mut system.rows, &mut system.movers);
        (members.bodies.iter()).for_each(|&body| self.warm[body] = system.movers[body]);
        let mut is_settled = system.settle(island);
        if !members.links.is_empty() {
            let change = joints::aim(island, [&self.before, &system.movers], &mut system.rows);
            if change > STILL * scale.metre {
                is_settled = system.settle(island);
            }
            system.limit_gain(island, system.energy(island) * SWING_GAIN);
        }

        let is_still = members.bodies.iter().all(|&body| {
            let Mover { velocity, spin, .. } = system.movers[body];
            let edge = spin * island.slots[body].outer_radius;
            velocity.abs().max_element().max(edge.abs()) < STILL * scale.metre
        });
        for &body in &members.bodies {
            let Mover { velocity, spin, .. } = &mut system.movers[body];
            if is_still {
                (*velocity, *spin) = (Vector::ZERO, 0.0);
            }
            island.slots[body].move_by(*velocity * scale.seconds, *spin * scale.seconds, scale);
        }
        is_settled
    }

    /// Gives more inertia, at the same angular momentum, to a body that its joints pull so hard that
    /// it would swing to and fro within a tick, as a light link of a chain does under a heavy load.
    fn steady_links(&mut self, island: &Island<'_>) {
        self.needs.clear();
        for link in island.members.links.iter().map(|&link| &island.links[link]) {
            let ends = joints::ends(link, island.slots);
            if ends.map(|end| island.motion(end)) == [Motion::Dynamic; 2] {
                let pull = link.joint.impulse().to_f64() * island.scale.seconds;
                let needs = link.arms.map(|arm| pull * arm.length());
                self.needs.extend(ends.into_iter().zip(needs));
            }
        }
        self.needs.sort_by_key(|need| need.0);
        for needs in self.needs.chunk_by(|a, b| a.0 == b.0) {
            let mover = &mut self.system.movers[needs[0].0];
            let times = (needs.iter().map(|need| need.1).sum::<f64>() * mover.per_inertia).max(1.0);
            (mover.per_inertia, mover.spin) = (mover.per_inertia / times, mover.spin / times);
        }
    }

    /// Notes the impulses of the first pass, and says whether the second is needed.
    fn keep(&self, island: &mut Island<'_>) -> bool {
        let (of_joints, of_contacts) = self.system.rows.split_at(self.joint_rows);
        joints::keep(island, of_joints);
        let mut has_blow = false;
        for (contact, rows) in &island.members.contacts {
            let (contact, rows) = (&mut island.contacts[*contact], &of_contacts[rows.clone()]);
            has_blow |= contacts::is_blow(contact, rows, &self.before, island.scale);
            contacts::keep(contact, rows);
        }
        has_blow
    }

    /// The second pass.
    fn strike(&mut self, island: &mut Island<'_>) {
        let (scale, system) = (island.scale, &mut self.system);
        let of_points =
            |rows: &Range<usize>| self.joint_rows + rows.start + 1..self.joint_rows + rows.end;
        let members = island.members.contacts.iter();
        let members = members.map(|(contact, rows)| (*contact, of_points(rows)));
        let bounciness = members.clone().map(|it| island.contacts[it.0].bounciness);
        let bounciness = bounciness.fold(0.0, f64::max);
        rows::make_passive(&mut system.rows);
        for (contact, rows) in members.clone() {
            let (contact, movers) = (
                &mut island.contacts[contact],
                [&self.before[..], &self.warm],
            );
            let rows = &mut system.rows[rows];
            contacts::aim_blow(contact, rows, island.slots, movers, bounciness, scale);
        }
        system.settle(island);
        if bounciness > 0.0 {
            // A bounce under gravity leaves up to a tick's fall faster than it came.
            let (mut lift, mut most, energy) = (0.0, 0.0, system.energy(island));
            for (contact, rows) in members.clone() {
                let falling = contacts::falling(&island.contacts[contact], island.slots);
                for row in system.rows[rows].iter().filter(|row| row.target > 0.0) {
                    lift += row.impulse * falling / 2.0;
                    most += row.target * row.target / row.yielding();
                }
            }
            system.limit_gain(island, energy * BOUNCE_GAIN + f64::min(lift, energy + most));
        }
        for (contact, rows) in members {
            let points = island.contacts[contact].patch.points_mut().iter_mut();
            // A point has pushed even if a bounce elsewhere has since done its work.
            for (point, row) in points
                .zip(&system.rows[rows])
                .filter(|it| it.1.impulse > 0.0)
            {
                point.total = row.impulse;
            }
        }
    }
}
