//! Every log and every change of seats: all that decides the inputs of a tick.

use std::time::Duration;

use instep_core::{Pacing, Rules, Seat, SeatChange, Tick, TickInput};

use super::entry;
use super::track::Track;
use crate::LinkId;
use crate::rollback::Feed;
use crate::room::roster::{Change, Roster, Stay};

/// How long confirmed entries are kept, for peers that are behind.
const KEPT_FOR: Duration = Duration::from_secs(20);
/// How far a forwarded log may run past its signed head.
const MOST_UNSIGNED: Duration = Duration::from_secs(10);
/// In a turn-based game a peer can be behind by hours, so moves are kept by count.
const KEPT_MOVES: usize = 2048;

pub struct Ledger {
    pub rules: Rules,
    /// The ticks on which rosters began, oldest first, and what happened to the seats.
    seat_changes: Vec<(Tick, Vec<(Seat, SeatChange)>)>,
    /// Entries through this tick are only for passing on, so this peer can do without them.
    optional_through: Tick,
    forgotten_through: Tick,
    /// In order of stay. Sealed ones remain for a while.
    pub tracks: Vec<Track>,
    revised_from: Tick,
    /// Counts the changes of input in all logs.
    pub changes: u64,
}

impl Ledger {
    /// A ledger that fetches the logs after tick `after`, for a peer that needs those after `base`.
    pub fn new(rules: Rules, roster: &Roster, after: Tick, base: Tick, now: Duration) -> Self {
        let mut ledger = Self {
            rules,
            seat_changes: Vec::new(),
            optional_through: base,
            forgotten_through: Tick::ZERO,
            tracks: Vec::new(),
            revised_from: Tick::ZERO,
            changes: 0,
        };
        ledger.begin_roster(roster, after, now);
        ledger
    }

    fn begin_roster(&mut self, roster: &Roster, after: Tick, now: Duration) {
        for member in &roster.members {
            if self.position(member.stay).is_none() {
                self.tracks
                    .push(Track::new(&self.rules, member.clone(), after, now));
            }
        }
        self.seat_changes
            .push((roster.since, roster.seat_changes.clone()));
    }

    /// The tracks of the present members but `me`, oldest first.
    pub fn open_tracks_but(&self, me: Option<Stay>) -> impl Iterator<Item = &Track> {
        let tracks = self.tracks.iter();
        tracks.filter(move |track| track.sealed_at().is_none() && Some(track.member.stay) != me)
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

    /// Does without the entries through `tick`, which a neighbour lacks, if they are only for passing on.
    pub fn skip_through(&mut self, stay: Stay, tick: Tick) {
        if tick <= self.optional_through
            && let Some(track) = self.track_mut(stay)
            && tick > track.log.end()
            && !track.is_complete()
        {
            track.skip_through(tick);
        }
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
        let end = track.log.end();
        // Two bytes of a packet can repeat an entry, so its length bounds what a packet makes us keep.
        if after > end
            || last <= end
            || track.is_complete()
            || entry.len() > entry::most_bytes(track.member.seats.len())
        {
            return false;
        }
        self.changes += u64::from(track.extend_to(&self.rules, last, entry));
        self.revised_from = self.revised_from.min(end.next());
        track.grew_at = now;
        true
    }

    /// The last tick of `stay`'s log to take from `link`, which is not its owner's. A forger could
    /// otherwise hide by passing no heads on.
    pub fn forwardable_through(&self, stay: Stay, link: LinkId) -> Option<Tick> {
        let track = self
            .track(stay)
            .filter(|track| track.route.relay.is_some())?;
        let signed = track.proof.signed_through().max(self.optional_through);
        match track.sealed_at().is_some() || !track.member.is_player() {
            true => Some(Tick::MAX),
            false if track.proof.is_forger(link) => None,
            false if track.route.is_ending => Some(Tick::MAX),
            false => Some(signed + self.rules.ticks_in(MOST_UNSIGNED)),
        }
    }

    /// The last tick whose inputs have all come from their owners, or are proven.
    pub fn trusted_through(&self) -> Tick {
        let open = self.players().filter(|track| track.sealed_at().is_none());
        (open.map(|track| track.proof.trusted_through())).fold(Tick::MAX, Tick::min)
    }

    /// Takes back the entries after `tick`, to fetch them again.
    pub fn retract(&mut self, stay: Stay, tick: Tick, now: Duration) {
        if let Some(track) = self.track_mut(stay) {
            track.log.truncate(tick);
            (track.retracted_at, track.held) = (Some(now), track.neutral.clone());
            self.revised_from = self.revised_from.min(tick.next());
        }
    }

    /// The last tick for which every player's log is here. A host's log only shows the way to it.
    pub fn known_through(&self) -> Tick {
        let awaited = self.players().filter(|track| !track.is_complete());
        let end = |track: &Track| match track.sealed_at() {
            Some(_) => track.log.end(),
            None => track.log.end().min(track.proof.confirmable()),
        };
        awaited.map(end).fold(Tick::MAX, Tick::min)
    }

    /// The first tick that a world must have reached, to be played on with the entries that are here.
    pub fn playable_from(&self) -> Tick {
        (self.players().map(|track| track.skipped_through)).fold(self.forgotten_through, Tick::max)
    }

    /// The seats whose inputs are guessed on `tick`, each with for how many ticks.
    pub fn guessed_on(&self, tick: Tick) -> impl Iterator<Item = (Seat, u32)> {
        let guessed = self
            .players()
            .filter(move |it| it.log.end() < tick && it.entry(tick).is_some());
        guessed.flat_map(move |track| {
            let ticks = tick.since(track.log.end());
            track.member.seats.iter().map(move |&seat| (seat, ticks))
        })
    }

    fn players(&self) -> impl Iterator<Item = &Track> {
        self.tracks.iter().filter(|track| track.member.is_player())
    }

    /// The first tick whose inputs may have changed since the last call.
    pub fn take_revised_from(&mut self) -> Tick {
        std::mem::replace(&mut self.revised_from, Tick::MAX)
    }

    /// Moves on to `roster`, which `change` has made.
    pub fn apply(&mut self, change: &Change, roster: &Roster, now: Duration) {
        for seal in &change.seals {
            if let Some(at) = self.position(seal.stay) {
                self.tracks[at].seal(&self.rules, seal.written_through, change.at - 1);
            }
        }
        (self.tracks.iter_mut()).for_each(|track| track.route.is_ending = false);
        if !change.is_of_queue_only() {
            self.begin_roster(roster, Tick::ZERO, now);
        }
        self.revised_from = self.revised_from.min(change.last_unchanged().next());
        self.changes += 1;
    }

    /// Lets go of what no peer can still need, given that this one needs nothing through `tick`.
    pub fn forget_before(&mut self, tick: Tick) {
        self.forgotten_through = self.forgotten_through.max(tick);
        let horizon = tick - self.rules.ticks_in(KEPT_FOR);
        let is_by_turns = self.rules.netplay().pacing() == Pacing::Turns;
        let kept_runs = if is_by_turns { KEPT_MOVES } else { 1 };
        self.tracks.retain_mut(|track| {
            track.log.forget_through(horizon, kept_runs);
            track.sealed_at().is_none_or(|last| last >= horizon)
        });
        self.seat_changes.retain(|&(at, _)| at > tick);
    }
}

impl Feed for Ledger {
    fn fill(&self, tick: Tick, input: &mut TickInput) {
        input.clear();
        let changes = self.seat_changes.iter().filter(|(at, _)| *at == tick);
        for (seat, change) in changes.flat_map(|(_, changes)| changes) {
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
