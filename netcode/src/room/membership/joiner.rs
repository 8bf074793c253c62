//! Getting into a match: knocking until one is let in, denied, or should start one oneself.

use std::time::Duration;

use super::context::{Context, Effect, End, Neighbour};
use super::message::{Denial, Message};
use crate::LinkId;
use crate::room::policy::Policy;
use crate::room::roster::{Application, MAX_MEMBERS, PeerId};
use crate::transport::Role;

/// The neighbour that this peer knocks at.
#[derive(Clone, Debug, Default, PartialEq, Eq, Hash)]
pub struct Door {
    link: Option<LinkId>,
    since: Duration,
    knocked_at: Option<Duration>,
    has_knocked_with_roster: bool,
    /// When the first and the latest of a run of such denials came.
    seat_in_use: Option<(Duration, Duration)>,
}

impl Door {
    pub fn at(link: Option<LinkId>, now: Duration) -> Self {
        Self {
            link,
            since: now,
            ..Self::default()
        }
    }

    /// Has the next knock go out at once.
    pub fn hasten(&mut self) {
        self.knocked_at = None;
    }

    /// Knocks at one of the neighbours that are `open`, each in turn, and tells whether there is any.
    /// One that `has_place` in the queue only shows that it is still there, once at each door.
    pub fn knock(
        &mut self,
        open: impl Fn(&Neighbour) -> bool,
        [has_roster, has_place]: [bool; 2],
        cx: &mut Context<'_>,
    ) -> bool {
        let facts = cx.facts;
        let doors = (facts.neighbours.iter().filter(|door| open(door))).map(|door| door.link);
        if facts.since(self.since) > cx.policy.door
            || doors.clone().all(|door| Some(door) != self.link)
        {
            let next = doors.clone().find(|&door| Some(door) > self.link);
            (self.link, self.since, self.knocked_at) = (next.or(doors.min()), facts.now, None);
        }
        let Policy { quiet, repeat, .. } = *cx.policy;
        let period = if has_place {
            Duration::MAX
        } else if has_roster && self.has_knocked_with_roster {
            quiet / 4
        } else {
            repeat
        };
        if let Some(link) = self.link
            && cx.is_due(&mut self.knocked_at, period)
        {
            self.has_knocked_with_roster = has_roster;
            let application = (has_roster || !cx.is_spectator())
                .then(|| cx.application.clone().signed(facts.keys));
            cx.send(
                link,
                Message::Knock {
                    application,
                    has_roster,
                },
            );
        }
        self.link.is_some()
    }

    pub fn take_denial(&mut self, denial: Denial, cx: &mut Context<'_>) {
        if denial == Denial::Full {
            return (cx.effects).extend((!cx.policy.queues).then_some(Effect::End(End::Full)));
        }
        let (facts, policy) = (cx.facts, cx.policy);
        // A run outlasts some loss. But a door that has just come takes every member for heard.
        let run = (self.seat_in_use).filter(|&(_, latest)| facts.since(latest) < 2 * policy.quiet);
        let since = run.map_or(facts.now, |(since, _)| since);
        self.seat_in_use = Some((since, facts.now));
        // After a reload the old stay falls quiet. If it does not, the token was copied, as when a
        // tab is duplicated, and this peer is another player.
        if facts.since(since) > 3 * policy.quiet + policy.door {
            self.seat_in_use = None;
            cx.effects.push(Effect::NewToken);
        }
    }
}

/// A peer that is in no match.
#[derive(Clone, Debug, Default, PartialEq, Eq, Hash)]
pub struct Joiner {
    /// Whether there seems to be nobody to join.
    pub may_found: bool,
    /// Whether it has a save or an orphaned world, which must meet any other match as a match of its own.
    pub must_found: bool,
    /// How many players a new match waits for.
    pub gather: u8,
    /// Those who wait with this peer for its match to start.
    pub gathered: Vec<(Application, Duration)>,
    pub door: Door,
    /// When there last was a door, or no reason to expect one.
    pub hopeful_at: Duration,
    /// Whether it has had a neighbour. After that, a few lost packets do not start the wait afresh.
    pub has_met: bool,
}

impl Joiner {
    pub fn take_application(&mut self, application: Application, now: Duration) {
        self.forget(application.peer);
        if self.gathered.len() < MAX_MEMBERS {
            self.gathered.push((application, now));
        }
    }

    pub fn forget(&mut self, peer: PeerId) {
        self.gathered.retain(|(known, _)| known.peer != peer);
    }

    pub fn has_door(&self) -> bool {
        self.door.link.is_some()
    }

    pub fn update(&mut self, cx: &mut Context<'_>) {
        let (facts, me) = (cx.facts, cx.application);
        let has_match = facts.neighbours.iter().any(Neighbour::is_door);
        let open = |door: &Neighbour| match has_match {
            true => door.is_door(),
            false => {
                door.is_gathering && !facts.has_fallback && !(self.may_found && door.peer > me.peer)
            }
        };
        let is_alone = me.attempt == 0 && facts.neighbours.is_empty() && !self.may_found;
        self.has_met |= !is_alone;
        if !self.must_found && self.door.knock(open, [false; 2], cx) || !self.has_met {
            return self.hopeful_at = facts.now;
        } else if is_alone {
            return;
        }
        self.may_found |= !cx.is_spectator() && self.is_stranded(cx);
        self.gathered
            .retain(|(_, heard_at)| facts.since(*heard_at) < cx.policy.door);
        let others = self.gathered.iter().map(|(other, _)| other.players.len());
        let is_gathered = me.players.len() + others.sum::<usize>() >= usize::from(self.gather);
        if self.may_found && (is_gathered || facts.has_fallback || has_match) {
            cx.effects.push(Effect::Found);
        }
    }

    /// Whether waiting is pointless: this peer has a world to go on from, or is the first of several
    /// that all wait. One that has a world gets a head start on those that would begin anew.
    fn is_stranded(&self, cx: &Context<'_>) -> bool {
        let (facts, stranded) = (&cx.facts, cx.policy.stranded);
        let comes_later =
            |it: &Neighbour| it.role == Role::Spectator || it.peer > cx.application.peer;
        match facts.has_fallback {
            true => facts.since(self.hopeful_at) > stranded,
            false => {
                facts.since(self.hopeful_at) > 2 * stranded
                    && facts.neighbours.iter().all(comes_later)
            }
        }
    }
}
