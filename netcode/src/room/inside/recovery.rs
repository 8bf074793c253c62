//! Getting a whole world: on joining, and again whenever this peer's turns out to be wrong.

use std::time::Duration;

use instep_core::{Journal, Origin, Tick};

use super::{Exit, Inside, Peer};
use crate::room::hashes::Finding;
use crate::room::net::{Link, Net};
use crate::room::probe::Mark;
use crate::room::snapshot::{Arrival, Chunk, Download};
use crate::{Ending, LinkId, Misconduct, Notice};

/// A sender that brings nothing for this long is exchanged for another.
const STALLED_AFTER: Duration = Duration::from_millis(1500);
/// With nobody to ask for this long, the match is lost to this peer.
const STRANDED_AFTER: Duration = Duration::from_secs(4);

pub struct Recovery {
    download: Option<Download>,
    not_before: Tick,
    /// The neighbour to ask first.
    preferred: Option<LinkId>,
    hopeful_at: Duration,
}

impl Recovery {
    pub fn new(not_before: Tick, now: Duration) -> Self {
        Self {
            download: None,
            not_before,
            preferred: None,
            hopeful_at: now,
        }
    }

    pub fn not_before(&self) -> Tick {
        self.not_before
    }

    pub fn donor(&self) -> Option<LinkId> {
        self.download.as_ref().map(|download| download.donor)
    }

    pub fn progress(&self) -> Option<f32> {
        self.download.as_ref().map(Download::progress)
    }

    /// Starts over, for a snapshot no older than `tick`.
    pub fn restart(&mut self, tick: Tick, preferred: Option<LinkId>) {
        (self.download, self.not_before, self.preferred) =
            (None, self.not_before.max(tick), preferred);
    }

    pub fn take_chunk(
        &mut self,
        link: LinkId,
        chunk: Chunk,
        now: Duration,
    ) -> Result<(), Misconduct> {
        self.download
            .as_mut()
            .filter(|download| download.donor == link)
            .map_or(Ok(()), |download| download.take_chunk(chunk, now))
    }

    /// The nearest neighbour with a world, or the next after the one that failed.
    fn next_donor(&mut self, net: &Net) -> Option<LinkId> {
        let donors = net.links.live_members().filter(|link| can_donate(link));
        let preferred = self
            .preferred
            .take()
            .filter(|&preferred| donors.clone().any(|link| link.id == preferred));
        let next = self.donor().and_then(|failed| {
            donors
                .clone()
                .find(|link| link.id > failed)
                .or(donors.clone().next())
        });
        preferred.or(next
            .or(donors.min_by_key(|link| link.round_trip.smoothed()))
            .map(|link| link.id))
    }
}

fn can_donate(link: &Link) -> bool {
    link.is_live_member()
        && link
            .standing
            .as_ref()
            .is_some_and(|standing| standing.is_whole)
}

impl Inside {
    pub(super) fn recover(&mut self, peer: &mut Peer, journal: &mut dyn Journal) {
        if peer.replica.needs_after().is_none() {
            return self.fetch(peer, journal);
        }
        self.recovery.hopeful_at = peer.net.now;
        // The members have gone on, and none of them has the logs from where this spectator stands.
        if self.vouched > self.ledger.known_through()
            && self.health.waited() > STRANDED_AFTER + peer.net.pace.quiet
        {
            self.exit = Some(Exit::Rejoin(None));
        }
        match peer
            .replica
            .hashes_mut()
            .review(&peer.net.links, self.me(), peer.net.now)
        {
            Some(Finding::Differs(tick)) => {
                peer.replica.give_evidence(tick, journal);
                peer.tally.report.desyncs += 1;
                peer.net.notices.push_back(Notice::Desync(tick));
                // The other side needs this peer's hash to save its own evidence in time.
                peer.net.announce();
            }
            Some(Finding::Outvoted(tick, _)) if !peer.tally.may_repair(peer.net.now) => {
                self.leave(Ending::KeepsDesyncing(tick), peer.net.now)
            }
            Some(Finding::Outvoted(_, donor)) => {
                self.recovery
                    .restart(peer.replica.confirmed().unwrap_or_default(), Some(donor));
                peer.replica.distrust(Origin::Repaired);
                peer.net.probe.mark(Mark::Repaired);
                peer.net.announce();
            }
            None => {}
        }
    }

    fn fetch(&mut self, peer: &mut Peer, journal: &mut dyn Journal) {
        let (net, recovery) = (&mut peer.net, &mut self.recovery);
        let is_going = |download: &Download| {
            net.links
                .get(download.donor)
                .is_some_and(|link| link.is_greeted())
                && net.now - download.progressed_at < STALLED_AFTER
                && !download.is_outdated(&self.ledger)
        };
        if !recovery.download.as_ref().is_some_and(is_going) {
            if recovery.download.is_some() {
                net.probe.mark(Mark::DonorChanged);
            }
            recovery.download = recovery.next_donor(net).map(|donor| {
                Download::new(donor, recovery.not_before, self.seats.clone(), net.now)
            });
        }
        let Some(download) = &mut recovery.download else {
            if net.now - recovery.hopeful_at > STRANDED_AFTER + net.pace.quiet {
                net.probe.mark(Mark::Stranded);
                self.exit = Some(Exit::Rejoin(None));
            }
            return;
        };
        recovery.hopeful_at = net.now;
        download.ask(net);
        match download.read(&self.ledger) {
            Ok(None) => {}
            Ok(Some(arrival)) => {
                if matches!(arrival, Arrival::Whole(_)) {
                    recovery.download = None;
                    net.announce();
                }
                peer.replica.take(arrival, net, journal);
            }
            Err(misconduct) => {
                let donor = download.donor;
                peer.ban(donor, misconduct, Some(self));
            }
        }
    }
}
