//! An island's rows and what they act on, with the guards for rows that cannot all be met.

use super::Island;
use super::exact::Exact;
use super::rows::{self, Mover, Row};
use crate::Motion;
use crate::step::slot::Slot;

/// A kinematic body gives at most this many times the impulse that would carry off the whole
/// island. More than that could only crush something into a wall.
const CRUSH: f64 = 8.0;
/// How often the contacts with what is static are solved after all else has failed.
const LAST_SWEEPS: u32 = 4;

#[derive(Default)]
pub(super) struct System {
    /// One for each slot, and a last one for the world.
    pub movers: Vec<Mover>,
    /// Those of the joints, then those of the contacts.
    pub rows: Vec<Row>,
    exact: Exact,
    /// The impulse of each row before its gain is limited.
    aimed: Vec<f64>,
}

impl System {
    /// Solves the rows, and says whether all are met. If not, what is static has the last word.
    pub fn settle(&mut self, island: &Island<'_>) -> bool {
        let (rows, movers) = (&mut self.rows, &mut self.movers);
        if rows::solve(rows, movers, &mut self.exact, island.scale.metre) {
            return true;
        }
        for _ in 0..LAST_SWEEPS {
            for rows in rows.chunk_by_mut(|a, b| a.movers == b.movers) {
                // A joint has the world first, and a contact second.
                if island.motion(rows[0].movers[1]) == Motion::Static {
                    rows::sweep(rows, movers);
                }
            }
        }
        false
    }

    /// Lets a kinematic body pass through what it cannot push aside.
    pub fn cap_kinematic(&mut self, island: &Island<'_>) {
        let is_kinematic = |&end: &usize| island.motion(end) == Motion::Kinematic;
        let speed = |slot: &Slot| slot.free.0.length() + slot.free.1.abs() * slot.outer_radius;
        let add = |(mass, momentum), &body: &usize| {
            let own = 1.0 / self.movers[body].per_mass;
            (mass + own, momentum + own * speed(&island.slots[body]))
        };
        let (bodies, mut whole) = (&island.members.bodies, None);
        for row in &mut self.rows {
            if let Some(pusher) = row.movers.into_iter().find(is_kinematic) {
                let (mass, momentum) =
                    *whole.get_or_insert_with(|| bodies.iter().fold((0.0, 0.0), add));
                let pace = speed(&island.slots[pusher]) + island.scale.metre;
                row.cap(CRUSH * (momentum + mass * pace));
            }
        }
    }

    /// The kinetic energy that the island would have in free flight.
    pub fn energy(&self, island: &Island<'_>) -> f64 {
        let of_body = |&body: &usize| {
            let ((velocity, spin), mover) = (island.slots[body].free, &self.movers[body]);
            let inertia = if mover.per_inertia > 0.0 {
                1.0 / mover.per_inertia
            } else {
                0.0
            };
            (velocity.length_squared() / mover.per_mass + spin * spin * inertia) / 2.0
        };
        island.members.bodies.iter().map(of_body).sum()
    }

    /// Takes back what energy the rows have added beyond `allowed`, by going toward the impulses that
    /// aim at nothing. In a jam, even a slight target can be met only by shooting out sideways.
    pub fn limit_gain(&mut self, island: &Island<'_>, allowed: f64) {
        let work = rows::work(&self.rows, &self.movers);
        if work <= allowed {
            return;
        }
        self.aimed.clear();
        for row in &mut self.rows {
            self.aimed.push(row.impulse);
            row.set(0.0, &mut self.movers);
        }
        rows::make_passive(&mut self.rows);
        self.settle(island);
        let least = rows::work(&self.rows, &self.movers).min(0.0);
        let share = (allowed - least) / (work - least);
        for (row, aimed) in self.rows.iter_mut().zip(&self.aimed) {
            let impulse = row.impulse + (aimed - row.impulse) * share;
            row.set(impulse, &mut self.movers);
        }
    }
}
