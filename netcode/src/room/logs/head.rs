//! The signed head of a log, by which those who get the log through others know that it is its owner's.

use std::time::Duration;

use instep_core::Tick;
use serde::{Deserialize, Serialize};

use super::log::InputLog;
use crate::LinkId;
use crate::keys::{self, Keys, Signature, Statement};
use crate::room::roster::{Member, Stay};

/// A hash chain over every change of a log's entry through one tick.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
struct Chain {
    /// Changes when the owner has left a gap in it, as nobody could forward its log.
    era: u8,
    through: Tick,
    digest: [u8; 16],
    /// A digest of the entry on that tick, so that the chain can go on without a copy of it.
    entry: [u8; 8],
}

impl Chain {
    fn extended(mut self, log: &InputLog, through: Tick) -> Self {
        let mark = |entry: &[u8]| keys::digest("entry", &entry);
        let mut before = self.through;
        for (last, entry) in log.runs_after(self.through) {
            if before < through && (before > self.through || mark(entry) != self.entry) {
                self.digest = keys::digest("change", &(self.digest, before, entry));
            }
            before = last;
        }
        self.entry = mark(log.get(through).unwrap_or_default());
        Self { through, ..self }
    }
}

#[derive(Clone, Copy, Debug, Serialize, Deserialize)]
pub struct Head {
    pub stay: Stay,
    chain: Chain,
    signature: Signature,
}

fn statement(owner: &Member, chain: Chain) -> Statement {
    Statement::new("head", &(owner.attempt, chain))
}

/// A copy of a log is not what its owner has signed.
#[derive(Debug, PartialEq, Eq)]
pub enum Mismatch {
    /// It all came from the owner.
    Owner,
    /// What came after this tick is in doubt. If the same neighbour has done this twice, it is named.
    Forwarded(Tick, Option<LinkId>),
}

/// How far one log is known to be its owner's.
#[derive(Default)]
pub struct Proof {
    chain: Chain,
    /// When this peer last moved the head of its own log.
    moved_at: Duration,
    /// The newest head that this copy bears out, and when it did. Only such a one is passed on.
    pub proven: Option<(Head, Duration)>,
    /// The first and the latest head that the copy has yet to reach, and where each came from. Were
    /// only the latest kept, a forger could stay ahead of every check.
    pending: Option<(Head, LinkId)>,
    latest: Option<(Head, LinkId)>,
    /// The neighbours that have forwarded entries which are not proven, each with the last tick.
    forwarders: Vec<(LinkId, Tick)>,
    /// A neighbour stands here once for each time that it has forwarded other entries than it proved.
    strikes: Vec<LinkId>,
    /// Whether the last check failed.
    pub is_doubted: bool,
}

impl Proof {
    pub fn new(owner: &Member) -> Self {
        let mut proof = Self::default();
        proof.chain.through = owner.log_from - 1;
        proof
    }

    /// The last tick that the owner is known to have signed for.
    pub fn signed_through(&self) -> Tick {
        (self.latest.as_ref()).map_or(self.chain.through, |(head, _)| head.chain.through)
    }

    /// The last tick before entries that may be forged.
    pub fn trusted_through(&self) -> Tick {
        self.forwarders
            .first()
            .map_or(Tick::MAX, |_| self.chain.through)
    }

    /// The last tick that may be confirmed. Entries that come again after a forgery wait for their proof, as
    /// they replace some that may be final.
    pub fn confirmable(&self) -> Tick {
        if self.is_doubted {
            self.trusted_through()
        } else {
            Tick::MAX
        }
    }

    /// An honest neighbour may have passed on a forgery before it knew, but not after its own check.
    pub fn is_forger(&self, link: LinkId) -> bool {
        self.strikes
            .iter()
            .filter(|&&struck| struck == link)
            .count()
            > 1
    }

    pub fn note_forwarder(&mut self, link: LinkId, last: Tick) {
        self.forwarders.retain(|&(known, _)| known != link);
        self.forwarders.push((link, last));
    }

    /// Signs this peer's own log, once a second. With no `keys` nobody needs that.
    pub fn advance(&mut self, me: &Member, log: &InputLog, keys: Option<&dyn Keys>, now: Duration) {
        if log.end() <= self.chain.through || now - self.moved_at < Duration::from_secs(1) {
            return;
        }
        self.moved_at = now;
        let Some(keys) = keys else {
            let was_whole = self.proven.take().is_some() || self.chain.era == 0;
            self.chain.era = self.chain.era.wrapping_add(was_whole.into());
            return self.chain.through = log.end();
        };
        let (stay, chain) = (me.stay, self.chain.extended(log, log.end()));
        let signature = keys.sign(&statement(me, chain));
        (self.chain, self.proven) = (
            chain,
            Some((
                Head {
                    stay,
                    chain,
                    signature,
                },
                now,
            )),
        );
    }

    /// Takes a head that came by `link`. With no `keys`, that is the owner's link, which proves it.
    /// Tells whether its signature holds.
    pub fn take(
        &mut self,
        head: Head,
        link: LinkId,
        owner: &Member,
        keys: Option<&dyn Keys>,
    ) -> bool {
        if head.chain.through <= self.signed_through() {
            return true;
        }
        let is_signed = |keys: &dyn Keys| {
            keys.verify(owner.peer, &statement(owner, head.chain), head.signature)
        };
        let holds = keys.is_none_or(is_signed);
        self.latest = holds.then_some((head, link)).or(self.latest);
        holds
    }

    /// Holds the copy against a head that it has reached.
    pub fn check(&mut self, log: &InputLog, now: Duration) -> Option<Mismatch> {
        if self.pending.is_none() && self.signed_through() > self.chain.through {
            self.pending = self.latest;
        }
        let (head, link) = self
            .pending
            .take_if(|(head, _)| head.chain.through <= log.end())?;
        let (from, through) = (self.chain.through, head.chain.through);
        // A newcomer lacks the start of the log, and so takes its first head on trust.
        let has_start = log.base() <= from && head.chain.era == self.chain.era;
        self.is_doubted = has_start && self.chain.extended(log, through) != head.chain;
        if !self.is_doubted {
            (self.chain, self.proven) = (head.chain, Some((head, now)));
            self.forwarders.retain(|&(_, last)| last > through);
            return None;
        }
        match std::mem::take(&mut self.forwarders)[..] {
            [] => {
                self.chain = head.chain;
                Some(Mismatch::Owner)
            }
            [(sole, _)] if sole == link => {
                self.strikes.push(link);
                Some(Mismatch::Forwarded(
                    from,
                    self.is_forger(link).then_some(link),
                ))
            }
            _ => {
                // The owner may have told this peer another story than the forwarder.
                self.latest = None;
                Some(Mismatch::Forwarded(from, None))
            }
        }
    }
}
