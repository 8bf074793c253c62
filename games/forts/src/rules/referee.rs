//! When a round begins, and who wins it.

use instep::prelude::*;

use super::fort::FortNews;
use super::relic::RelicNews;
use super::{Cue, Fort, Forts, Relic};

const ROUND: Timer = Timer::ticks(8 * 60 * Forts::TICK_RATE);
const INTERVAL: Timer = Timer::ticks(8 * Forts::TICK_RATE);

/// How far a round has come.
#[derive(State, Clone, Copy, Debug, Default, PartialEq, Eq)]
pub enum Round {
    /// One player practises. The round starts afresh when a second arrives.
    #[default]
    Practice,
    /// It is being fought.
    Fought,
    /// It is over, and this player has won, or nobody has.
    Won(Option<Seat>),
}

/// Starts and ends rounds.
#[derive(State, Clone, Copy, Debug, Default)]
pub struct Referee {
    /// How far the round has come.
    pub round: Round,
    /// Runs until the round, or the interval after it, ends.
    pub clock: Timer,
}

impl Referee {
    pub(super) fn lets_play(world: &World<Forts>) -> bool {
        world
            .single::<Self>()
            .is_none_or(|(_, referee)| !matches!(referee.round, Round::Won(_)))
    }

    fn begin(&mut self, cx: &mut Cx<Forts>) {
        self.round = if cx.all::<Fort>().len() > 1 {
            Round::Fought
        } else {
            Round::Practice
        };
        self.clock = ROUND;
        cx.all::<Fort>()
            .for_each(|(id, _)| cx.send(id, FortNews::Rebuild));
        cx.all::<Relic>()
            .for_each(|(id, _)| cx.send(id, RelicNews::Reset));
        cx.cue(Cue::Horn);
    }

    /// The result, once there is one: the last fort standing, or a lead in relics that those still
    /// at large cannot close, or any lead when time is up.
    fn result(&self, world: &World<Forts>) -> Option<Round> {
        let standing = world.all::<Fort>().filter(|(_, fort)| fort.stands());
        let mut ranking: Vec<_> = standing
            .map(|(_, fort)| (Relic::held_by(fort.seat, world), fort.seat))
            .collect();
        ranking.sort_unstable();
        let at_large =
            world.all::<Relic>().len() - ranking.iter().map(|(held, _)| held).sum::<usize>();
        let time_is_up = !self.clock.is_running();
        match ranking[..] {
            [] => Some(Round::Won(None)),
            [(_, last)] => Some(Round::Won(Some(last))),
            [.., (second, _), (first, leader)] => (time_is_up || first > second + at_large)
                .then_some(Round::Won((first > second).then_some(leader))),
        }
    }
}

impl Entity<Forts> for Referee {
    type Message = ();

    fn tick(&mut self, cx: &mut Cx<Forts>) {
        let waiting = self.clock.counting();
        match self.round {
            Round::Practice if cx.all::<Fort>().len() > 1 => self.begin(cx),
            Round::Won(_) if !waiting => self.begin(cx),
            Round::Fought if let Some(round) = self.result(cx) => {
                *self = Self {
                    round,
                    clock: INTERVAL,
                };
                cx.cue(Cue::Horn);
            }
            _ => {}
        }
    }
}
