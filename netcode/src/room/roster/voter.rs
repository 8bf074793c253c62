//! A member's side of changing the roster: it promises to stop confirming, then accepts.

use instep_core::Tick;
use serde::{Deserialize, Serialize};

use super::{Ballot, Cause, Change, Stay};
use crate::room::logs::{InputLog, Ledger};

/// A coordinator's call to get ready for a change.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct Prepare {
    pub ballot: Ballot,
    /// Members may go on confirming through this tick.
    pub through: Tick,
    pub ending: Vec<(Stay, Cause)>,
    /// Members report what they hold of those stays' logs after this tick.
    pub copies_after: Tick,
}

/// A member's word that it confirms nothing that the change could contradict.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct Promise {
    pub ballot: Ballot,
    /// Its confirmed tick, if it has a world.
    pub confirmed: Option<Tick>,
    /// Its copy of each ending log.
    pub copies: Vec<InputLog>,
}

/// What this member has bound itself to, until the roster changes.
#[derive(Default)]
pub struct Voter {
    promised: Option<Ballot>,
    fence: Option<Tick>,
    sealing: bool,
    accepted: Option<Change>,
}

impl Voter {
    pub fn promised(&self) -> Option<Ballot> {
        self.promised
    }

    /// The last tick that may be confirmed.
    pub fn fence(&self) -> Tick {
        self.fence.unwrap_or(Tick::MAX)
    }

    pub fn is_sealing(&self) -> bool {
        self.sealing
    }

    pub fn has_accepted(&self) -> bool {
        self.accepted.is_some()
    }

    /// Promises, unless a higher ballot has this member's word or the call names a stranger.
    pub fn promise(
        &mut self,
        call: &Prepare,
        ledger: &Ledger,
        confirmed: Option<Tick>,
    ) -> Option<Promise> {
        if self.promised > Some(call.ballot) {
            return None;
        }
        let copy = |&(stay, _): &(Stay, Cause)| {
            Some(ledger.track(stay)?.log().copy_after(call.copies_after))
        };
        let copies: Vec<InputLog> = call.ending.iter().map(copy).collect::<Option<_>>()?;
        // The fence never rises: an earlier ballot may yet turn out to have won.
        self.fence = Some(
            copies
                .iter()
                .map(InputLog::end)
                .fold(self.fence().min(call.through), Tick::min),
        );
        self.promised = Some(call.ballot);
        self.sealing |= !copies.is_empty();
        Some(Promise {
            ballot: call.ballot,
            confirmed,
            copies,
        })
    }

    pub fn accept(&mut self, change: &Change) -> bool {
        let is_promised = self.promised == Some(change.ballot);
        if is_promised {
            self.accepted = Some(change.clone());
        }
        is_promised
    }

    /// Whether to follow `change`, which `witness` says has taken effect.
    ///
    /// Having accepted another, this member must stand by that one, as it may take effect too. But
    /// if the other keeps the witness, it cannot: that needs the witness's acceptance.
    pub fn may_follow(&self, change: &Change, witness: Stay) -> bool {
        self.accepted.as_ref().is_none_or(|accepted| {
            accepted.ballot == change.ballot || accepted.seal_of(witness).is_none()
        })
    }
}
