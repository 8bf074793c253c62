//! Comparing hashes of confirmed ticks with the neighbours', and finding out whose world is wrong.
//!
//! On a mismatch each side plays again from the last world that all agreed on. One that then comes to
//! the other's hash has mended itself. Otherwise each says how its check went, and the weaker side
//! takes a snapshot. A fault may have come with a snapshot, so a peer also plays again when one that
//! agrees with it, and has computed for less long, is in a dispute.

use std::cmp::Reverse;
use std::collections::VecDeque;
use std::time::Duration;

use instep_core::{AnyWorld, Tick, WorldHash};
use serde::{Deserialize, Serialize};

use super::logs::Ledger;
use super::policy::Policy;
use super::probe::Bug;
use super::roster::Stay;
use crate::LinkId;
use crate::rollback::{Feed, copy_into, play_toward};
use crate::transport::Role;

const KEPT_HASHES: usize = 16;
/// A world that the neighbours never comment on is let go after this many frames with a new hash.
const MOST_UNCONFIRMED: u32 = 20;
/// The same, while a snapshot may have to be resumed.
const MOST_WANTED_FOR: u32 = 60;

type ShortHash = [u8; 4];

fn short(hash: WorldHash) -> ShortHash {
    (hash.to_bits() as u32).to_le_bytes()
}

/// What a peer says of its world.
#[derive(Clone, Copy, Debug, Serialize, Deserialize)]
pub struct Testimony {
    /// The last tick that it hashed, and that hash and the one before.
    hashed: Tick,
    hashes: [Option<ShortHash>; 2],
    /// The tick of the snapshot that its world has been computed from, as a fault may have come with
    /// that. Zero once all members have agreed on a later tick.
    since: Tick,
    /// While it is in a dispute, once it has played again.
    check: Option<Check>,
}

#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
struct Check {
    /// Whether it came to its own hash again.
    is_reproduced: bool,
    /// The earliest `since` of those who agree with it and have done so too.
    eldest: Tick,
    /// Whether it has heard from all who could bring that further back, or has given up on them.
    is_complete: bool,
    /// How many of its neighbours agree with it.
    support: u16,
    stay: Option<Stay>,
}

impl Testimony {
    /// Whether this peer goes on against `other` and its `allies`, once all have checked themselves.
    fn beats(&self, other: &Self, allies: &[Self]) -> bool {
        let rank = |side: &Self| {
            let check = side.check.filter(|check| check.is_complete)?;
            let (eldest, stay) = (Reverse(check.eldest), check.stay.map(Reverse));
            Some((check.is_reproduced, eldest, check.support, stay))
        };
        rank(other).is_some()
            && allies
                .iter()
                .chain([other])
                .all(|side| rank(self) > rank(side))
    }
}

/// A neighbour that has confirmed the same inputs.
#[derive(Clone, Copy)]
pub struct Witness<'a> {
    pub link: LinkId,
    pub testimony: &'a Testimony,
    /// A spectator can make a peer check its world, but has no say.
    pub has_say: bool,
}

pub enum Finding {
    /// A neighbour's hash of this tick differs.
    Differs(Tick),
    /// This peer has something new to say.
    Checked,
    /// Playing again gave this world, which is the neighbours'.
    Recomputed(Box<dyn AnyWorld>),
    /// This peer is in the wrong about that tick, and this neighbour is not.
    Outranked(Tick, LinkId),
}

struct Dispute {
    tick: Tick,
    own: ShortHash,
    /// Nothing if the dispute is an ally's.
    theirs: Option<ShortHash>,
    began_at: Duration,
    is_reported: bool,
    rerun: Option<Box<dyn AnyWorld>>,
    /// How the rerun went, and when it ended.
    check: Option<(Check, Duration)>,
}

pub struct Audit {
    tick_rate: u32,
    /// Newest first.
    own: VecDeque<(Tick, ShortHash)>,
    /// The newest kept world that all agreed on, and the one to follow it.
    base: Box<dyn AnyWorld>,
    next: Option<Box<dyn AnyWorld>>,
    unconfirmed: u32,
    has_hashed: bool,
    pub since: Tick,
    dispute: Option<Dispute>,
    judged_through: Tick,
}

impl Audit {
    pub fn new(world: &dyn AnyWorld, tick_rate: u32) -> Self {
        Self {
            tick_rate,
            own: VecDeque::with_capacity(KEPT_HASHES),
            base: world.duplicate(),
            next: None,
            unconfirmed: 0,
            has_hashed: false,
            since: world.tick(),
            dispute: None,
            judged_through: Tick::ZERO,
        }
    }

    /// The tick after which a check needs the inputs.
    pub fn needs_after(&self) -> Tick {
        self.base.tick()
    }

    /// The world that a check starts from.
    pub fn base(&self) -> &dyn AnyWorld {
        &*self.base
    }

    pub fn record(&mut self, world: &dyn AnyWorld, hash: WorldHash) {
        self.own.truncate(KEPT_HASHES - 1);
        self.own.push_front((world.tick(), short(hash)));
        self.has_hashed = true;
        if self
            .next
            .as_ref()
            .is_none_or(|next| next.tick() <= self.base.tick())
        {
            self.next = Some(copy_into(self.next.take(), world));
        }
    }

    pub fn testimony(&self) -> Testimony {
        Testimony {
            hashed: self.own.front().map_or(Tick::ZERO, |&(tick, _)| tick),
            hashes: [0, 1].map(|back| Some(self.own.get(back)?.1)),
            since: self.since,
            check: self
                .dispute
                .as_ref()
                .and_then(|dispute| Some(dispute.check?.0)),
        }
    }

    /// The newest tick that both have hashed, with this peer's hash of it and the neighbour's.
    fn compare(&self, witness: &Witness<'_>) -> Option<(Tick, ShortHash, ShortHash)> {
        let Testimony { hashed, hashes, .. } = *witness.testimony;
        (0..).zip(hashes).find_map(|(back, theirs)| {
            let tick = hashed - back * self.tick_rate;
            let (_, own) = self
                .own
                .iter()
                .take_while(|own| own.0 >= tick)
                .find(|own| own.0 == tick)?;
            Some((tick, *own, theirs?))
        })
    }

    pub fn agrees(&self, witness: &Witness<'_>) -> Option<bool> {
        self.compare(witness).map(|(_, own, theirs)| own == theirs)
    }

    /// The newest tick on which `witness` is seen to have had this peer's world.
    pub fn agreed_with(&self, witness: &Witness<'_>) -> Option<Tick> {
        let (tick, own, theirs) = self.compare(witness)?;
        (own == theirs).then_some(tick)
    }

    /// Notes that all members have agreed on `tick`. A world to play again from is kept until they
    /// have on a later one, and while neighbours are fetching a world that is `wanted` from it.
    pub fn settle(&mut self, tick: Tick, mut wanted: impl Iterator<Item = Tick>, policy: &Policy) {
        if tick > self.since {
            self.since = Tick::ZERO;
        }
        self.unconfirmed += u32::from(std::mem::take(&mut self.has_hashed));
        // A spectator may yet speak up.
        let safe = tick - policy.ticks(policy.unheard);
        if let Some(next) = &mut self.next
            && next.tick() > self.base.tick()
            && self.dispute.is_none()
            && (next.tick() <= safe || self.unconfirmed > MOST_UNCONFIRMED)
            && (self.unconfirmed > MOST_WANTED_FOR
                || !wanted.any(|it| (self.base.tick()..next.tick()).contains(&it)))
        {
            std::mem::swap(next, &mut self.base);
            self.unconfirmed = 0;
        }
    }

    pub fn review<'a>(
        &mut self,
        witnesses: impl Iterator<Item = Witness<'a>> + Clone,
        me: Option<Stay>,
        inputs: &Ledger,
        policy: &Policy,
        now: Duration,
    ) -> Option<Finding> {
        let rivals = witnesses
            .clone()
            .filter(|it| self.agrees(it) == Some(false));
        let rivals = Vec::from_iter(rivals);
        let allies = witnesses.filter(|it| it.has_say && self.agrees(it) == Some(true));
        let mut allies = allies.map(|ally| *ally.testimony);
        if self.dispute.is_none() {
            let is_called = allies.any(|ally| ally.check.is_some() && ally.since > self.since);
            return self.open_dispute(rivals, is_called, now);
        }
        let allies = Vec::from_iter(allies);
        let own = self.testimony();
        let dispute = self.dispute.as_mut()?;
        let (waited, elders) = (
            now - dispute.began_at,
            allies.iter().filter(|ally| ally.since < own.since),
        );
        let checked = elders.clone().filter_map(|elder| elder.check);
        let mut check = Check {
            is_reproduced: true,
            eldest: (checked.filter(|check| check.is_reproduced))
                .fold(own.since, |eldest, check| eldest.min(check.eldest)),
            is_complete: waited > 2 * policy.dispute
                || elders
                    .into_iter()
                    .all(|elder| elder.check.is_some_and(|check| check.is_complete)),
            support: allies.len() as u16,
            stay: me,
        };
        // Forged inputs may be the cause, which the next heads would show.
        check.is_complete &=
            inputs.trusted_through() >= dispute.tick || waited > 3 * policy.dispute;
        let Some((before, ended_at)) = &mut dispute.check else {
            return dispute.play_again(check, inputs, policy, now);
        };
        // An ally's dispute makes way for one of this peer's own.
        if dispute.theirs.is_some() == rivals.is_empty() || now - *ended_at > 4 * policy.dispute {
            if dispute.theirs.is_some() || rivals.is_empty() {
                self.judged_through = own.hashed;
            }
            self.dispute = None;
            return None;
        }
        check.is_reproduced = before.is_reproduced;
        if std::mem::replace(before, check) != check {
            return Some(Finding::Checked);
        }
        let is_followed = policy.role == Role::Spectator && allies.is_empty();
        // A rival may have no link to the ally that outranks it, so that counts only for a while.
        let allies = if waited < 3 * policy.dispute {
            &allies[..]
        } else {
            &[]
        };
        let wins = |rival: &&Witness<'_>| {
            rival.has_say
                && rival.testimony.check.is_some()
                && (is_followed || rival.testimony.beats(&own, allies))
        };
        let winner = rivals
            .iter()
            .filter(|_| waited > policy.dispute)
            .find(wins)?;
        Some(Finding::Outranked(dispute.tick, winner.link))
    }

    fn open_dispute(
        &mut self,
        rivals: Vec<Witness<'_>>,
        is_called: bool,
        now: Duration,
    ) -> Option<Finding> {
        let differences = rivals.iter().filter_map(|rival| {
            let (tick, own, theirs) = self.compare(rival)?;
            Some((tick, own, Some(theirs), rival.has_say))
        });
        let newest = self.own.front().filter(|_| is_called);
        let (tick, own, theirs, is_reported) = differences
            .chain(newest.map(|&(tick, own)| (tick, own, None, false)))
            .filter(|(tick, ..)| *tick > self.judged_through)
            .min_by_key(|&(tick, _, theirs, has_say)| (!has_say, theirs.is_none(), tick))?;
        self.dispute = Some(Dispute {
            tick,
            own,
            theirs,
            began_at: now,
            is_reported,
            rerun: Some(self.base.duplicate()).filter(|base| base.tick() < tick),
            check: None,
        });
        is_reported.then_some(Finding::Differs(tick))
    }
}

impl Dispute {
    /// Plays a frame's share of the ticks again, and in the end fills in `check`.
    fn play_again(
        &mut self,
        mut check: Check,
        inputs: &impl Feed,
        policy: &Policy,
        now: Duration,
    ) -> Option<Finding> {
        if let Some(world) = self.rerun.as_mut().filter(|_| !policy.has(Bug::NoRerun)) {
            // The other side needs a moment to hear this peer's hash, and to save its own evidence.
            if !play_toward(self.tick, &mut **world, inputs) || now - self.began_at < policy.defer {
                return None;
            }
            let hash = short(world.hash());
            check.is_reproduced = hash == self.own;
            if !check.is_reproduced && !std::mem::replace(&mut self.is_reported, true) {
                return Some(Finding::Differs(self.tick));
            } else if self
                .theirs
                .map_or(!check.is_reproduced, |theirs| hash == theirs)
            {
                return self.rerun.take().map(Finding::Recomputed);
            }
        }
        (self.rerun, self.check) = (None, Some((check, now)));
        Some(Finding::Checked)
    }
}
