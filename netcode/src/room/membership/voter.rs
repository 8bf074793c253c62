//! A member's side of changing the roster: it promises to stop confirming, then accepts.

use std::time::Duration;

use instep_core::Tick;

use super::context::{Context, Facts};
use super::message::{Prepare, Promise};
use crate::room::probe::Bug;
use crate::room::roster::{Ballot, Cause, Change, Roster, RosterId, Stay};

/// What this member has bound itself to, until the roster changes.
#[derive(Clone, Debug, Default, PartialEq, Eq, Hash)]
pub struct Voter {
    pub promised: Option<Ballot>,
    pub promised_at: Duration,
    /// The last tick that may be confirmed.
    pub fence: Option<Tick>,
    pub is_sealing: bool,
    /// The stays that its newest promise lets end.
    pub ending: Vec<(Stay, Cause)>,
    /// The rosters that the changes which it has accepted would make.
    pub accepted_ids: Vec<RosterId>,
    /// The newest change that it has accepted, and the roster which that would make.
    pub accepted: Option<(Change, RosterId)>,
}

/// How far this peer holds the log of `stay`. No tick depends on a host's, so that is never short.
pub fn held_through(stay: Stay, roster: &Roster, facts: &Facts<'_>) -> Tick {
    (roster.player(stay)).map_or(Tick::MAX, |player| facts.log_end(player))
}

impl Voter {
    /// Promises, unless a higher ballot has this member's word.
    pub fn promise(
        &mut self,
        call: &Prepare,
        roster: &Roster,
        cx: &Context<'_>,
    ) -> Option<Promise> {
        if self.promised > Some(call.ballot) {
            return None;
        }
        let end = |&(stay, _): &(Stay, _)| held_through(stay, roster, &cx.facts);
        let ends: Vec<Tick> = call.ending.iter().map(end).collect();
        // The fence never rises: an earlier ballot may yet turn out to have won. The log of one who
        // stands is sealed whole, however little of it is here.
        let cut = (call.ending.iter().zip(&ends)).filter(|(it, _)| it.1 != Cause::Stood);
        let fence = cut.map(|(_, &end)| end).chain(self.fence);
        self.fence =
            Some(fence.fold(call.through, Tick::min)).filter(|_| !cx.policy.has(Bug::NoFence));
        (self.promised, self.promised_at) = (Some(call.ballot), cx.facts.now);
        self.ending.clone_from(&call.ending);
        self.is_sealing |= !ends.is_empty();
        Some(Promise {
            ballot: call.ballot,
            confirmed: cx.facts.confirmed.unwrap_or_default(),
            ends,
        })
    }

    /// Whether to follow `change`, which has taken effect at its proposer and at `witness`.
    ///
    /// Having accepted another, this member must stand by that one, as it may take effect too. But
    /// it cannot if it keeps either of those two, who will accept nothing more.
    pub fn may_follow(&self, change: &Change, witness: Option<Stay>) -> bool {
        self.accepted.as_ref().is_none_or(|(accepted, _)| {
            let mut moved_on = witness.into_iter().chain([change.ballot.proposer]);
            accepted.ballot == change.ballot
                || moved_on.any(|stay| accepted.seal_of(stay).is_none())
        })
    }
}
