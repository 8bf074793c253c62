//! A coordinator's side of changing the roster: one ballot, from the first call to the last
//! acceptance.

use std::time::Duration;

use instep_core::Tick;

use super::context::Context;
use super::message::{Prepare, Promise, Vote};
use crate::room::probe::Bug;
use crate::room::roster::{Ballot, Cause, Change, Roster, Seal, Stay};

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

/// The last tick before a change that ends these stays, and may seat one who `has_world`.
pub fn fence(ending: &[(Stay, Cause)], has_world: bool, roster: &Roster, cx: &Context<'_>) -> Tick {
    let (facts, policy) = (&cx.facts, cx.policy);
    let is_missed = |&(stay, cause): &_| cause != Cause::Stood && roster.player(stay).is_some();
    // A change set for when it will be known stalls nobody and rolls nobody back. But under
    // `Pause` no tick may pass without the player who is being waited for.
    let through = if policy.pause.is_some() && ending.iter().any(is_missed) {
        Tick::ZERO
    } else if roster.members.len() <= ending.len() + 1 && !has_world {
        facts.clock
    } else {
        facts.clock + policy.ticks(2 * (facts.round_trip)())
    };
    through.max(roster.since)
}

impl Round {
    pub fn new(call: Prepare, roster: &Roster, now: Duration) -> Self {
        let mut round = Self {
            ends: vec![None; call.ending.len()],
            call,
            ..Self::default()
        };
        round.begin_step(roster, now);
        round
    }

    fn begin_step(&mut self, roster: &Roster, now: Duration) {
        let votes = |&stay: &Stay| self.call.keeps(stay) || stay == self.call.ballot.proposer;
        self.awaited = roster.stays().filter(votes).collect();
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

    /// Completes `change` from the promises, and starts to collect acceptances.
    pub fn propose(&mut self, change: Change, roster: &Roster, cx: &Context<'_>) {
        let ends = self.ends.iter().map(|end| end.unwrap_or_default());
        // Under `Pause` the change comes right after what was written, and no input is dropped. One
        // who stands may have confirmed all that it wrote.
        let soon = cx.facts.clock + cx.policy.ticks(cx.policy.deadlock);
        let is_kept = |&(&(_, cause), end): &(&_, Tick)| match cx.policy.pause {
            Some(_) => end < Tick::MAX,
            None => cause == Cause::Stood && end < soon,
        };
        let written = self.call.ending.iter().zip(ends.clone()).filter(is_kept);
        let through = match self.call.through {
            Tick::MAX => cx.facts.clock.max(roster.since),
            through => through.max(self.confirmed),
        };
        let through = written.map(|(_, end)| end).fold(through, Tick::max);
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
            ..change
        };
        change.signature = cx.facts.keys.sign(&change.statement());
        self.change = Some(change);
        self.begin_step(roster, cx.facts.now);
    }
}
