//! Judging who has fallen silent.

use std::time::Duration;

use instep_core::Tick;

use super::context::Context;
use crate::room::policy::Policy;
use crate::room::probe::Bug;
use crate::room::roster::{Member, Roster};

#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub struct Liveness {
    /// The time that this peer was frozen, or not yet here, counts against nobody.
    woke_at: Duration,
    listening_since: Duration,
    accompanied_at: Duration,
    known: Tick,
    moved_at: Duration,
    /// When the match last stood still through no fault of those who are heard: this peer's clock was
    /// held, or a change may have been waiting for one who is not.
    excused_at: Duration,
}

impl Liveness {
    pub fn new(now: Duration) -> Self {
        Self {
            woke_at: now,
            listening_since: now,
            accompanied_at: now,
            known: Tick::ZERO,
            moved_at: now,
            excused_at: now,
        }
    }

    pub fn update(&mut self, roster: &Roster, has_company: bool, cx: &Context<'_>) {
        let facts = &cx.facts;
        let is_missed =
            |it: &Member| !cx.is_me(it) && pause_for(it, cx).is_some() && self.is_unheard(it, cx);
        if facts.known >= facts.clock || roster.members.iter().any(is_missed) {
            self.excused_at = facts.now;
        }
        if has_company || roster.members.len() <= 1 {
            self.accompanied_at = facts.now;
        } else if facts.since(self.accompanied_at) < cx.policy.deaf {
            self.listen(facts.now);
        }
        if facts.known != self.known {
            (self.known, self.moved_at) = (facts.known, facts.now);
        }
    }

    /// Holds back accusations for a while.
    pub fn listen(&mut self, now: Duration) {
        self.listening_since = now;
    }

    pub fn is_listening(&self, now: Duration, policy: &Policy) -> bool {
        now.saturating_sub(self.listening_since) < policy.listen
    }

    /// How long the match has stood still.
    pub fn waited(&self, cx: &Context<'_>) -> Duration {
        cx.facts.since(self.moved_at)
    }

    pub fn is_unheard(&self, member: &Member, cx: &Context<'_>) -> bool {
        self.unheard_for(member, cx) > cx.policy.unheard
    }

    fn unheard_for(&self, member: &Member, cx: &Context<'_>) -> Duration {
        cx.facts.since(cx.facts.heard_at(member).max(self.woke_at))
    }

    /// Whether the room should go on without `member`.
    pub fn is_silent(&self, member: &Member, cx: &Context<'_>) -> bool {
        !self.is_listening(cx.facts.now, cx.policy) && self.is_overdue(member, 1, cx)
    }

    /// Whether to believe another who calls `member` silent. In a room that has long stood still, any
    /// change is better than objections without end.
    pub fn is_doubtful(&self, member: &Member, cx: &Context<'_>) -> bool {
        let is_deadlocked = pause_for(member, cx).is_none()
            && self.waited(cx) > cx.policy.deadlock + cx.policy.late;
        is_deadlocked || self.is_overdue(member, 2, cx)
    }

    /// Whether `member` has used up the patience that there is for it, divided by `strictness`.
    fn is_overdue(&self, member: &Member, strictness: u32, cx: &Context<'_>) -> bool {
        let (facts, policy) = (&cx.facts, cx.policy);
        let (unheard, end) = (self.unheard_for(member, cx), facts.log_end(member));
        let retracted_at = (facts.progress)(member.stay).retracted_at;
        if retracted_at.is_some_and(|at| facts.since(at) < policy.unheard) {
            // Its log has to come again, by a way that is not forged.
            return false;
        }
        if let Some(limit) = pause_for(member, cx) {
            // Word of one behind two hosts is older than `quiet` by the time that it comes.
            let is_excused =
                unheard < policy.unheard / 2 && facts.since(self.excused_at) < limit / strictness;
            let holds_up = end <= facts.known && end < facts.clock && !is_excused;
            return unheard > limit.max(policy.unheard) / strictness
                || holds_up && self.waited(cx) > limit / strictness;
        }
        // A newcomer's log has yet to find its route.
        let is_new = end < member.log_from;
        let late = policy.late * (1 + u32::from(is_new)) / strictness;
        let is_late = facts.clock.since(end) > policy.ticks(late);
        // A host that is late holds nobody up.
        let matters = member.is_player() || unheard > policy.quiet / strictness;
        unheard > policy.unheard / strictness || is_late && matters
    }
}

/// How long the match stands still for `member`. Only a seated player is ever waited for.
pub fn pause_for(member: &Member, cx: &Context<'_>) -> Option<Duration> {
    let is_awaited = member.is_player() || cx.policy.has(Bug::WaitForHost);
    cx.policy.pause.filter(|_| is_awaited)
}
