//! The roster and every log: all that decides the inputs of a tick.

use std::time::Duration;

use instep_core::{Pacing, Rules, Tick, TickInput};

use super::{Track, entry};
use crate::rollback::Feed;
use crate::room::roster::{Change, Lineage, Roster, Stay};

/// How long confirmed entries are kept, for peers that are behind.
const KEPT_FOR: Duration = Duration::from_secs(20);
/// In a turn-based game a peer can be behind by hours, so moves are kept by count.
const KEPT_MOVES: usize = 2048;

pub struct Ledger {
    pub rules: Rules,
    lineage: Lineage,
    /// In order of stay. Sealed ones remain for a while.
    tracks: Vec<Track>,
    revised_from: Tick,
    /// Counts the changes of input in all logs.
    changes: u64,
}

impl Ledger {
    /// A ledger for a peer that needs the ticks after `base`.
    pub fn new(rules: Rules, roster: Roster, base: Tick, now: Duration) -> Self {
        let tracks = roster
            .members()
            .iter()
            .map(|member| Track::new(&rules, member.clone(), base, now))
            .collect();
        Self {
            rules,
            lineage: Lineage::new(roster),
            tracks,
            revised_from: Tick::ZERO,
            changes: 0,
        }
    }

    pub fn roster(&self) -> &Roster {
        self.lineage.current()
    }

    pub fn lineage(&self) -> &Lineage {
        &self.lineage
    }

    pub fn tracks(&self) -> &[Track] {
        &self.tracks
    }

    pub fn tracks_mut(&mut self) -> &mut [Track] {
        &mut self.tracks
    }

    /// The tracks of the present members, oldest first.
    pub fn open_tracks(&self) -> impl Iterator<Item = &Track> + Clone {
        self.tracks
            .iter()
            .filter(|track| track.sealed_at().is_none())
    }

    fn position(&self, stay: Stay) -> Option<usize> {
        self.tracks
            .binary_search_by_key(&stay, |track| track.member.stay)
            .ok()
    }

    pub fn track(&self, stay: Stay) -> Option<&Track> {
        self.position(stay).map(|at| &self.tracks[at])
    }

    pub fn track_mut(&mut self, stay: Stay) -> Option<&mut Track> {
        self.position(stay).map(|at| &mut self.tracks[at])
    }

    pub fn changes(&self) -> u64 {
        self.changes
    }

    /// Takes entries for the ticks after `after` through `last`, unless that would leave a gap.
    /// Returns whether the log grew.
    pub fn append(
        &mut self,
        stay: Stay,
        after: Tick,
        last: Tick,
        entry: &[u8],
        now: Duration,
    ) -> bool {
        let Some(track) = self.position(stay).map(|at| &mut self.tracks[at]) else {
            return false;
        };
        let end = track.log().end();
        // Two bytes of a packet can repeat an entry, so its length bounds what a packet makes us keep.
        if after > end || last <= end || entry.len() > entry::most_bytes(track.member.seats.len()) {
            return false;
        }
        self.changes += u64::from(track.extend_to(&self.rules, last, entry));
        self.revised_from = self.revised_from.min(end.next());
        track.grew_at = now;
        true
    }

    /// The last tick for which every log is here.
    pub fn known_through(&self) -> Tick {
        let awaited = self.tracks.iter().filter(|track| !track.is_complete());
        // A room that everybody has left goes no further than their leaving.
        awaited
            .map(|track| track.log().end())
            .min()
            .unwrap_or(self.roster().since())
    }

    /// The first tick whose inputs may have changed since the last call.
    pub fn take_revised_from(&mut self) -> Tick {
        std::mem::replace(&mut self.revised_from, Tick::MAX)
    }

    /// Moves on to the next roster, unless `change` makes no sense for this one.
    pub fn apply(&mut self, change: &Change, now: Duration) -> bool {
        let Some(next) = self.roster().changed(change, self.rules.netplay()) else {
            return false;
        };
        for seal in &change.seals {
            if let Some(track) = self.track_mut(seal.stay) {
                track.seal(&seal.tail);
            }
        }
        let admitted = next
            .members()
            .iter()
            .filter(|member| member.admitted == next.epoch());
        self.tracks.extend(
            admitted.map(|member| Track::new(&self.rules, member.clone(), Tick::ZERO, now)),
        );
        let tails = change.seals.iter().map(|seal| seal.tail.base().next());
        self.revised_from = tails.fold(self.revised_from.min(change.at), Tick::min);
        self.changes += 1;
        self.lineage.push(change.clone(), next);
        true
    }

    /// Lets go of what no peer can still need, given that this one needs nothing through `tick`.
    pub fn forget_before(&mut self, tick: Tick) {
        let horizon = tick - self.rules.ticks_in(KEPT_FOR);
        let kept_runs = if self.rules.netplay().pacing() == Pacing::Turns {
            KEPT_MOVES
        } else {
            1
        };
        self.tracks
            .retain(|track| track.sealed_at().is_none_or(|last| last >= horizon));
        self.tracks
            .iter_mut()
            .for_each(|track| track.forget_through(horizon, kept_runs));
        self.lineage.forget_before(tick);
    }
}

impl Feed for Ledger {
    fn fill(&self, tick: Tick, input: &mut TickInput) {
        input.clear();
        for (seat, change) in self.lineage.seat_changes_at(tick) {
            input.push_change(*seat, change.clone());
        }
        for track in &self.tracks {
            if let Some(entry) = track.entry(tick) {
                let seats = &track.member.seats;
                seats
                    .iter()
                    .zip(entry::unpack(seats.len(), entry))
                    .for_each(|(&seat, bytes)| input.set_input(seat, bytes));
            }
        }
    }
}
