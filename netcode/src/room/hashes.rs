//! Comparing hashes of confirmed ticks with the neighbours', and deciding who must be repaired.

use std::cmp::Reverse;
use std::collections::VecDeque;
use std::time::Duration;

use instep_core::{Tick, WorldHash};
use smallvec::SmallVec;

use super::net::{Link, Links};
use super::roster::Stay;
use crate::LinkId;

const KEPT_HASHES: usize = 16;
/// A majority is acted on at once. Anything less waits for late votes, and for a neighbour that
/// knows better to step back.
const DECIDED_AFTER: Duration = Duration::from_millis(1500);

type ShortHash = [u8; 4];

pub enum Finding {
    /// A neighbour's hash of this tick differs.
    Differs(Tick),
    /// This peer is in the wrong about that tick, and this neighbour is not.
    Outvoted(Tick, LinkId),
}

struct Vote {
    link: LinkId,
    stay: Stay,
    hash: ShortHash,
    /// Nothing once the voter has doubted its own world.
    weight: Option<usize>,
}

struct Dispute {
    tick: Tick,
    hash: ShortHash,
    since: Duration,
    votes: Vec<Vote>,
}

pub struct Hashes {
    tick_rate: u32,
    /// Newest first.
    own: VecDeque<(Tick, ShortHash)>,
    dispute: Option<Dispute>,
    judged_through: Tick,
}

impl Hashes {
    pub fn new(tick_rate: u32) -> Self {
        Self {
            tick_rate,
            own: VecDeque::with_capacity(KEPT_HASHES),
            dispute: None,
            judged_through: Tick::ZERO,
        }
    }

    pub fn record(&mut self, tick: Tick, hash: WorldHash) {
        self.own.truncate(KEPT_HASHES - 1);
        self.own
            .push_front((tick, (hash.to_bits() as u32).to_le_bytes()));
    }

    /// The newest hashed tick, with its hash and the one before.
    pub fn newest(&self) -> (Tick, SmallVec<[ShortHash; 2]>) {
        (
            self.own.front().map_or(Tick::ZERO, |&(tick, _)| tick),
            self.own.iter().take(2).map(|&(_, hash)| hash).collect(),
        )
    }

    /// The newest tick that both have hashed, with this peer's hash of it and the neighbour's.
    fn compare(&self, link: &Link) -> Option<(Tick, ShortHash, ShortHash)> {
        link.hashes(self.tick_rate).find_map(|(tick, theirs)| {
            self.own
                .iter()
                .take_while(|own| own.0 >= tick)
                .find(|own| own.0 == tick)
                .map(|&(_, own)| (tick, own, theirs))
        })
    }

    /// How many neighbours agree with this peer.
    pub fn support(&self, links: &Links) -> usize {
        links
            .live_members()
            .filter_map(|link| self.compare(link))
            .filter(|(_, own, theirs)| own == theirs)
            .count()
    }

    /// `me` is nothing for a spectator, which has no vote.
    pub fn review(&mut self, links: &Links, me: Option<Stay>, now: Duration) -> Option<Finding> {
        let Some(dispute) = &mut self.dispute else {
            let differing =
                |&(tick, own, theirs): &(Tick, _, _)| own != theirs && tick > self.judged_through;
            let (tick, hash, _) = links
                .live_members()
                .filter_map(|link| self.compare(link))
                .filter(differing)
                .min()?;
            self.dispute = Some(Dispute {
                tick,
                hash,
                since: now,
                votes: Vec::new(),
            });
            return Some(Finding::Differs(tick));
        };
        dispute.collect_votes(links, self.tick_rate);
        let is_overdue = now - dispute.since > DECIDED_AFTER;
        let electorate = links.live_members().count() + usize::from(me.is_some());
        let winner = dispute
            .winner(me, is_overdue, electorate)
            .map(|link| Finding::Outvoted(dispute.tick, link));
        if winner.is_some() || is_overdue {
            (self.dispute, self.judged_through) = (None, self.newest().0);
        }
        winner
    }
}

impl Dispute {
    fn collect_votes(&mut self, links: &Links, tick_rate: u32) {
        for link in links.live_members() {
            let (Some(stay), Some(standing)) = (link.member, &link.standing) else {
                continue;
            };
            let weight = standing
                .is_whole
                .then_some(1 + usize::from(standing.support));
            match self.votes.iter_mut().find(|vote| vote.stay == stay) {
                Some(vote) => vote.weight = vote.weight.and(weight),
                None => {
                    let hash = link.hashes(tick_rate).find(|&(tick, _)| tick == self.tick);
                    self.votes.extend(hash.map(|(_, hash)| Vote {
                        link: link.id,
                        stay,
                        hash,
                        weight,
                    }));
                }
            }
        }
    }

    /// A neighbour on the side that beats this peer's: the larger, or else the one with the oldest member.
    fn winner(&self, me: Option<Stay>, is_overdue: bool, electorate: usize) -> Option<LinkId> {
        let rank = |hash: ShortHash| {
            let side = self
                .votes
                .iter()
                .filter(|vote| vote.hash == hash && vote.weight.is_some());
            let own = me.filter(|_| hash == self.hash);
            let seen = side.clone().count() + usize::from(own.is_some());
            // Behind a host a player sees one vote, so the host says how many agree with it.
            let claimed = side
                .clone()
                .filter_map(|vote| vote.weight)
                .max()
                .filter(|_| is_overdue);
            (
                seen.max(claimed.unwrap_or(0)),
                side.map(|vote| vote.stay).chain(own).min().map(Reverse),
            )
        };
        let rivals = self
            .votes
            .iter()
            .filter(|vote| vote.hash != self.hash && vote.weight.is_some());
        let best = rivals.max_by_key(|vote| rank(vote.hash))?;
        let wins = if is_overdue {
            rank(best.hash) > rank(self.hash)
        } else {
            me.is_some() && rank(best.hash).0 * 2 > electorate
        };
        wins.then_some(best.link)
    }
}
