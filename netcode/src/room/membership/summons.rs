//! Letting a member answer who is said not to.

use std::time::Duration;

use super::context::Context;
use super::liveness::pause_for;
use crate::room::roster::{Member, Stay};

#[derive(Clone, Debug, PartialEq, Eq, Hash)]
struct Call {
    stay: Stay,
    /// When it was last accused, and since when it has not answered.
    accused_at: Duration,
    silent_since: Duration,
    asked_at: Option<Duration>,
}

/// The accused members that this one is asking itself, so as not to take a coordinator's word.
#[derive(Clone, Debug, Default, PartialEq, Eq, Hash)]
pub struct Summons(Vec<Call>);

impl Summons {
    /// Has `member` asked for a while, and tells whether it has had its time to answer in vain.
    pub fn ask(&mut self, member: &Member, cx: &Context<'_>) -> bool {
        let (stay, now) = (member.stay, cx.facts.now);
        let known = self.0.extract_if(.., |call| call.stay == stay).next();
        let (silent_since, asked_at) =
            known.map_or((now, None), |it| (it.silent_since, it.asked_at));
        self.0.push(Call {
            stay,
            accused_at: now,
            silent_since,
            asked_at,
        });
        let pause = pause_for(member, cx).unwrap_or_default();
        cx.facts.since(silent_since) > cx.policy.quiet.max(pause / 2)
    }

    pub fn take_answer(&mut self, from: Stay, now: Duration) {
        for call in self.0.iter_mut().filter(|call| call.stay == from) {
            call.silent_since = now;
        }
    }

    /// The members to ask now.
    pub fn due(&mut self, cx: &Context<'_>) -> Vec<Stay> {
        self.0
            .retain(|call| cx.facts.since(call.accused_at) < cx.policy.answer);
        let due = |call: &mut Call| {
            cx.is_due(&mut call.asked_at, cx.policy.repeat)
                .then_some(call.stay)
        };
        self.0.iter_mut().filter_map(due).collect()
    }
}
