//! Where each log comes from, and what passes over each link.

use std::collections::BTreeMap;
use std::time::Duration;

use instep_core::Tick;

use super::packet::Wants;
use crate::LinkId;
use crate::room::roster::Stay;

/// A turn-based game sends at the usual pace for this long after a move.
const LIVELY_FOR: Duration = Duration::from_secs(1);

/// Where one log is fetched from.
#[derive(Clone, Copy, Default)]
pub struct Route {
    /// The link to its owner, if that works.
    pub direct: Option<LinkId>,
    /// A neighbour that is asked to forward it.
    pub relay: Option<LinkId>,
    /// When its owner last sent any packet of logs.
    pub direct_at: Duration,
    /// Another that is asked as well while the log stands still. Each gets its turn.
    pub scout: Option<LinkId>,
    pub relay_since: Duration,
    pub relays_tried: usize,
    /// Whether a seal waits for its end, which its owner may have gone without signing.
    pub is_ending: bool,
}

impl Route {
    /// Stays with a neighbour that has brought the log on.
    pub fn delivered_by(&mut self, link: LinkId) {
        if self.scout == Some(link) {
            self.relay = self.scout.take();
        }
    }

    /// Turns to a neighbour that should have the end of a log which is being sealed. It may be waiting for this peer to fetch that
    /// from another, so the others keep their turns.
    pub fn prefer(&mut self, link: LinkId, now: Duration) {
        self.is_ending = true;
        if self.relay != Some(link) {
            (self.scout, self.relay_since) = (self.relay.replace(link), now);
        }
    }

    pub fn links(self) -> impl Iterator<Item = LinkId> {
        [self.direct, self.relay, self.scout].into_iter().flatten()
    }
}

/// How far one log has been sent to a neighbour that is owed too much to get each entry twice.
#[derive(Default)]
pub struct Sent {
    pub through: Tick,
    acknowledged: Tick,
    /// When to take all that is not acknowledged for lost.
    lost_at: Duration,
}

impl Sent {
    /// The tick to go on after. Acknowledgements come every `period`, the first after a `round_trip`.
    pub fn resume(
        &mut self,
        acknowledged: Tick,
        [round_trip, period]: [Duration; 2],
        now: Duration,
    ) -> Tick {
        let has_moved = std::mem::replace(&mut self.acknowledged, acknowledged) != acknowledged;
        if acknowledged >= self.through || !has_moved && now >= self.lost_at {
            (self.through, self.lost_at) = (acknowledged, now + round_trip + 2 * period);
        } else if has_moved {
            self.lost_at = now + 2 * period;
        }
        self.through
    }
}

/// What passes over one link.
#[derive(Default)]
pub struct Feeding {
    /// What the neighbour asks of this peer.
    pub theirs: Wants,
    pub ours: Wants,
    pub sent: BTreeMap<Stay, Sent>,
    pub sent_at: Duration,
    /// The counts of changes in this peer's log and in all logs, when it last sent.
    pub sent_changes: (usize, u64),
    pub lively_until: Duration,
    pub heads_sent_at: Option<Duration>,
}

impl Feeding {
    /// Whether this peer depends on the neighbour for logs other than its own.
    pub fn is_relay(&self) -> bool {
        self.ours.all_after.is_some() || self.ours.listed.len() > 1
    }

    /// Sends at the usual pace for a while, as the neighbour may have missed moves.
    pub fn wake(&mut self, now: Duration) {
        self.lively_until = now + LIVELY_FOR;
    }
}
