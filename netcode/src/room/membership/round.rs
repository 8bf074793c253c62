//! A coordinator's side of changing the roster: one ballot, from the first call to the last
//! acceptance.

use std::time::Duration;

use instep_core::{Seat, Tick};

use super::context::Context;
use super::message::{Prepare, Promise, Request, Vote};
use crate::room::probe::Bug;
use crate::room::roster::{Application, Ballot, Cause, Change, Roster, Seal, Stay};

#[derive(Clone, Debug, Default, PartialEq, Eq, Hash)]
pub struct Round {
    pub call: Prepare,
    /// The members that the change keeps, and that have not answered the present step.
    pub awaited: Vec<Stay>,
    pub step_began: Duration,
    pub called_at: Option<Duration>,
    /// What is proposed, once all have promised.
    pub change: Option<Change>,
    /// The latest tick that a promise has confirmed, and the longest copy of each ending log.
    confirmed: Tick,
    ends: Vec<Option<Tick>>,
}

impl Round {
    pub fn new(
        ballot: Ballot,
        (ending, grounds): (Vec<(Stay, Cause)>, Vec<Request>),
        roster: &Roster,
        cx: &Context<'_>,
    ) -> Self {
        let (facts, policy) = (&cx.facts, cx.policy);
        let is_player = |&(stay, _): &(Stay, _)| roster.player(stay).is_some();
        // A change set for when it will be known stalls nobody and rolls nobody back. But under
        // `Pause` no tick may pass without the player who is being waited for.
        let through = if policy.pause.is_some() && ending.iter().any(is_player) {
            Tick::ZERO
        } else if roster.members.len() == ending.len() + 1 {
            facts.clock
        } else {
            facts.clock + policy.ticks(2 * (facts.round_trip)())
        };
        let mut round = Self {
            ends: vec![None; ending.len()],
            call: Prepare {
                ballot,
                through: through.max(roster.since),
                ending,
                grounds,
            },
            ..Self::default()
        };
        round.begin_step(roster, facts.now);
        round
    }

    fn begin_step(&mut self, roster: &Roster, now: Duration) {
        self.awaited = roster.stays().filter(|&it| self.call.keeps(it)).collect();
        (self.step_began, self.called_at) = (now, None);
    }

    /// What the awaited are asked.
    pub fn step(&self) -> Vote {
        let prepare = || Vote::Prepare(self.call.clone());
        self.change.clone().map_or_else(prepare, Vote::Propose)
    }

    pub fn take_promise(&mut self, from: Stay, promise: &Promise, cx: &Context<'_>) {
        let fits = promise.ballot == self.call.ballot && promise.ends.len() == self.ends.len();
        if !fits || self.change.is_some() || !self.awaited.contains(&from) {
            return;
        }
        self.awaited.retain(|&stay| stay != from);
        self.confirmed = self.confirmed.max(promise.confirmed);
        for (longest, &end) in self.ends.iter_mut().zip(&promise.ends) {
            *longest = Some(match *longest {
                Some(shortest) if cx.policy.has(Bug::SealAtShortest) => shortest.min(end),
                _ => end.max(longest.unwrap_or_default()),
            });
        }
    }

    pub fn take_acceptance(&mut self, from: Stay, ballot: Ballot) {
        if self.change.is_some() && ballot == self.call.ballot {
            self.awaited.retain(|&stay| stay != from);
        }
    }

    /// Draws up the change from the promises, and starts to collect acceptances.
    pub fn propose(
        &mut self,
        admitted: Vec<Application>,
        released: Vec<Seat>,
        roster: &Roster,
        cx: &Context<'_>,
    ) {
        let ends = self.ends.iter().map(|end| end.unwrap_or_default());
        // Under `Pause` the change comes right after what was written, and no input is dropped.
        let written = ends
            .clone()
            .filter(|&end| cx.policy.pause.is_some() && end < Tick::MAX);
        let through = written.fold(self.call.through.max(self.confirmed), Tick::max);
        let seal = |(&(stay, cause), end): (_, Tick)| Seal {
            stay,
            cause,
            written_through: end.min(through),
        };
        let mut change = Change {
            parent: roster.id(),
            ballot: self.call.ballot,
            at: through.next(),
            seals: self.call.ending.iter().zip(ends).map(seal).collect(),
            released,
            admitted,
            ..Change::default()
        };
        change.signature = cx.facts.keys.sign(&change.statement());
        self.change = Some(change);
        self.begin_step(roster, cx.facts.now);
    }
}
