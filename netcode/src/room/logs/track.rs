//! One stay's log as this peer holds it, with the guess that goes on from its end.

use std::time::Duration;

use instep_core::{Encoded, Rules, Tick};

use super::entry;
use super::head::Proof;
use super::log::InputLog;
use super::route::Route;
use crate::room::roster::Member;

/// A log that holds this many changes takes no more until some are confirmed and forgotten.
const MOST_RUNS: usize = 16_384;

pub struct Track {
    pub member: Member,
    pub route: Route,
    pub proof: Proof,
    /// When entries were last taken back, as they were forged.
    pub retracted_at: Option<Duration>,
    /// Whether it trails the clock by more than the game allows.
    pub is_late: bool,
    /// When the log last grew, by any route.
    pub grew_at: Duration,
    /// When a relay last heard of its owner.
    pub reported_at: Duration,
    pub log: InputLog,
    /// Of a sealed log: the last tick that its owner wrote, and the last that it covers.
    seal: Option<(Tick, Tick)>,
    /// The last tick whose entry this peer has gone without.
    pub skipped_through: Tick,
    pub neutral: Encoded,
    /// What lasts of the newest entry.
    pub held: Encoded,
    hold_ticks: u32,
    /// How often the input has changed.
    pub changes: usize,
}

impl Track {
    pub fn new(rules: &Rules, member: Member, base: Tick, now: Duration) -> Self {
        let neutral = entry::neutral(rules, member.seats.len());
        Self {
            log: InputLog::after(base.max(member.log_from - 1)),
            proof: Proof::new(&member),
            retracted_at: None,
            is_late: false,
            member,
            route: Route::default(),
            grew_at: now,
            reported_at: Duration::ZERO,
            seal: None,
            skipped_through: Tick::ZERO,
            held: neutral.clone(),
            neutral,
            hold_ticks: rules.guessed_hold(),
            changes: 0,
        }
    }

    /// When its owner last showed any sign of life.
    pub fn heard_at(&self) -> Duration {
        self.grew_at.max(self.word_at().unwrap_or_default())
    }

    /// When its owner was last heard, here or by a relay. A log may grow long after its owner is gone,
    /// so only this is passed on.
    pub fn word_at(&self) -> Option<Duration> {
        Some(self.route.direct_at.max(self.reported_at)).filter(|at| !at.is_zero())
    }

    /// Forgets every sign of life after `time`.
    pub fn unhear_since(&mut self, time: Duration) {
        self.grew_at = self.grew_at.min(time);
        self.route.direct_at = self.route.direct_at.min(time);
        self.reported_at = self.reported_at.min(time);
    }

    /// The last tick of a sealed log.
    pub fn sealed_at(&self) -> Option<Tick> {
        self.seal.map(|(_, last)| last)
    }

    /// Whether the log is sealed and all here.
    pub fn is_complete(&self) -> bool {
        self.sealed_at().is_some_and(|last| self.log.end() >= last)
    }

    /// The entry of `tick` or a guess at it; nothing if the stay does not cover that tick.
    #[inline]
    pub fn entry(&self, tick: Tick) -> Option<&[u8]> {
        if tick < self.member.log_from || self.sealed_at().is_some_and(|last| tick > last) {
            return None;
        }
        Some(match tick.since(self.log.end()) {
            0 => self.log.get(tick).unwrap_or(&self.neutral),
            ahead if ahead <= self.hold_ticks => &self.held,
            _ => &self.neutral,
        })
    }

    /// Goes on after `tick`, without the entries that are missing until then.
    pub fn skip_through(&mut self, tick: Tick) {
        (self.log, self.skipped_through) = (InputLog::after(tick), tick);
    }

    /// Gives `entry` to the ticks from the log's end through `last`. Returns whether it is a change.
    pub fn extend_to(&mut self, rules: &Rules, last: Tick, entry: &[u8]) -> bool {
        let runs = self.log.run_count();
        if runs < MOST_RUNS {
            let written = self.seal.map_or(last, |(written, _)| written);
            self.log.extend_to(last.min(written), entry);
            self.pad(rules);
        }
        let changed = self.log.run_count() != runs;
        if changed {
            self.changes += 1;
            self.held = entry::held(rules, self.member.seats.len(), entry);
        }
        changed
    }

    /// Ends the log on tick `last`, with nothing that its owner wrote after `written`.
    pub fn seal(&mut self, rules: &Rules, written: Tick, last: Tick) {
        self.seal = Some((written, last));
        self.log.truncate(written);
        if self.member.seats.is_empty() {
            self.log = InputLog::after(last);
        }
        self.pad(rules);
    }

    /// Once all that was written of a sealed log is here, goes on from it as the guess would, so that
    /// sealing a silent stay rolls nobody back.
    fn pad(&mut self, rules: &Rules) {
        let Some((written, last)) = self
            .seal
            .filter(|&(written, last)| (written..last).contains(&self.log.end()))
        else {
            return;
        };
        match self.log.last_entry() {
            Some(newest) => {
                let held = entry::held(rules, self.member.seats.len(), newest);
                self.log
                    .extend_to(last.min(written + self.hold_ticks), &held);
            }
            None if written >= self.member.log_from => return self.skip_through(last),
            None => {}
        }
        self.log.extend_to(last, &self.neutral);
    }
}
