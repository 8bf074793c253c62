//! Fetching a whole world: on joining, and again whenever this peer's turns out to be wrong.

use std::time::Duration;

use instep_core::Tick;

use super::logs::Ledger;
use super::net::{Link, Links, Message, Net};
use super::probe::Mark;
use super::roster::{Ancestry, Seats};
use super::snapshot::{Arrival, Chunk, Download};
use super::tally::Tally;
use crate::{LinkId, Misconduct};

/// A sender that brings nothing for this long is exchanged for another.
const STALLED_AFTER: Duration = Duration::from_millis(1500);

#[derive(Default)]
pub struct Recovery {
    download: Option<Download>,
    not_before: Tick,
    /// The neighbour to ask first.
    preferred: Option<LinkId>,
}

impl Recovery {
    pub fn not_before(&self) -> Tick {
        self.not_before
    }

    pub fn donor(&self) -> Option<LinkId> {
        self.download.as_ref().map(|download| download.donor)
    }

    /// The tick of the world that is coming, which any neighbour may be asked to compute again.
    pub fn tick(&self) -> Option<Tick> {
        self.download.as_ref()?.tick()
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
        let download = self
            .download
            .as_mut()
            .filter(|download| download.donor == link);
        download.map_or(Ok(()), |download| download.take_chunk(chunk, now))
    }

    /// The nearest neighbour with a world, or the next after the one that failed.
    fn next_donor(&mut self, failed: Option<LinkId>, links: &Links) -> Option<LinkId> {
        let donors = links.relays().filter(|link| link.confirmed().is_some());
        let (nearest, mut ids) = (donors.clone(), donors.map(|link| link.id));
        match (self.preferred.take(), failed) {
            (Some(preferred), _) if ids.clone().any(|id| id == preferred) => Some(preferred),
            (_, Some(failed)) => ids.clone().find(|&id| id > failed).or(ids.next()),
            _ => Some(nearest.min_by_key(|link| link.round_trip.smoothed())?.id),
        }
    }

    /// Keeps a download going, for a world no later than `confirmable`. An error is its donor's.
    pub fn fetch(
        &mut self,
        seats: &Seats,
        confirmable: Tick,
        (ledger, ancestry): (&Ledger, &Ancestry),
        net: &mut Net,
        tally: &mut Tally,
    ) -> Result<Option<Arrival>, (LinkId, Misconduct)> {
        self.not_before = self.not_before.max(ledger.playable_from());
        let is_outdated = |download: &mut Download| download.is_outdated(self.not_before, ancestry);
        let is_going = |download: &mut Download| {
            net.links.get(download.donor).is_some_and(Link::is_greeted)
                && net.now - download.progressed_at < STALLED_AFTER
                && !is_outdated(download)
        };
        if !self.download.as_mut().is_some_and(is_going) {
            let (failed, not_before) = (self.donor(), self.not_before);
            self.download.take_if(is_outdated);
            let Some(donor) = self.next_donor(failed, &net.links) else {
                return Ok(None);
            };
            failed.iter().for_each(|_| tally.mark(Mark::DonorChanged));
            self.download = Some(match self.download.take() {
                Some(begun) => begun.resume(donor, not_before, net.now),
                None => Download::new(donor, not_before, seats.clone(), net.now),
            });
        }
        let Some(download) = &mut self.download else {
            return Ok(None);
        };
        if let Some(request) = download.ask(net.now) {
            net.send(download.donor, &Message::Request(request));
        }
        let read = download.read(&ledger.rules, ancestry, self.not_before..=confirmable);
        let (donor, is_mixed) = (download.donor, download.is_mixed);
        if matches!(read, Ok(Some(Arrival::Whole(_))) | Err(_)) {
            self.download = None;
        }
        match read {
            Err(_) if is_mixed => Ok(None),
            read => read.map_err(|misconduct| (donor, misconduct)),
        }
    }
}
