//! The score and the clock.

use instep::prelude::*;

use super::{Cue, SEATS, Snowballs};

const ROUND: Timer = Timer::ticks(120 * Snowballs::TICK_RATE);
const INTERVAL: Timer = Timer::ticks(6 * Snowballs::TICK_RATE);

/// Keeps the score. It has no position, so it is everywhere and no interest radius culls it.
#[derive(State, Clone, Debug)]
pub struct Referee {
    scores: [u32; SEATS as usize],
    /// Runs until the round, or the interval after it, ends.
    pub clock: Timer,
    /// Whether the round is over and its result on show.
    pub interval: bool,
}

/// What the referee is told.
#[derive(State, Clone, Copy, Debug)]
pub enum Report {
    /// A snowball has rolled into a goal.
    Goal { seat: Seat, points: u16 },
    /// A seat has a new player, who does not inherit its score.
    Joined(Seat),
}

impl Referee {
    pub(super) fn new() -> Self {
        Self {
            scores: [0; SEATS as usize],
            clock: ROUND,
            interval: false,
        }
    }

    /// The points of `seat` in this round.
    pub fn score(&self, seat: Seat) -> u32 {
        self.scores.get(seat.index()).copied().unwrap_or(0)
    }

    /// The player with the most points, unless that is a tie.
    pub fn leader(&self, world: &World<Snowballs>) -> Option<Seat> {
        let best = world.seats().max_by_key(|&seat| self.score(seat))?;
        world
            .seats()
            .all(|seat| seat == best || self.score(seat) < self.score(best))
            .then_some(best)
    }
}

impl Entity<Snowballs> for Referee {
    type Message = Report;

    fn tick(&mut self, cx: &mut Cx<Snowballs>) {
        if self.clock.counting() {
            return;
        }
        cx.cue(Cue::Whistle);
        if self.interval {
            *self = Self::new();
        } else {
            (self.clock, self.interval) = (INTERVAL, true);
        }
    }

    fn receive(&mut self, reports: &[Report], _: &mut Cx<Snowballs>) {
        for &report in reports {
            let (Report::Goal { seat, .. } | Report::Joined(seat)) = report;
            let Some(score) = self.scores.get_mut(seat.index()) else {
                continue;
            };
            match report {
                Report::Goal { points, .. } if !self.interval => {
                    *score = score.saturating_add(points.into())
                }
                Report::Goal { .. } => {}
                Report::Joined(_) => *score = 0,
            }
        }
    }
}
