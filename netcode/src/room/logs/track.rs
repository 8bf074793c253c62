//! One stay's log as this peer holds it, with the guess that goes on from its end.

use std::time::Duration;

use instep_core::{Encoded, Rules, Tick};

use super::{InputLog, Route, entry};
use crate::room::roster::Member;

/// How long a silent player is guessed to hold their input, before the guess is neutral.
const GUESSED_HOLD: Duration = Duration::from_millis(500);
/// A log that holds this many changes takes no more until some are confirmed and forgotten.
const MOST_RUNS: usize = 16_384;

pub struct Track {
    pub member: Member,
    pub route: Route,
    /// When the log last grew, by any route.
    pub grew_at: Duration,
    log: InputLog,
    /// How a sealed log ends. Until the log reaches the tail, the rest must still be fetched.
    tail: Option<InputLog>,
    neutral: Encoded,
    held: Encoded,
    hold_ticks: u32,
    changes: usize,
}

impl Track {
    pub fn new(rules: &Rules, member: Member, base: Tick, now: Duration) -> Self {
        let neutral = entry::neutral(rules, member.seats.len());
        Self {
            log: InputLog::after(base.max(member.log_from - 1)),
            member,
            route: Route::default(),
            grew_at: now,
            tail: None,
            held: neutral.clone(),
            neutral,
            hold_ticks: rules.ticks_in(GUESSED_HOLD),
            changes: 0,
        }
    }

    pub fn log(&self) -> &InputLog {
        &self.log
    }

    /// When its owner last showed any sign of life.
    pub fn heard_at(&self) -> Duration {
        self.grew_at.max(self.route.direct_at)
    }

    /// How often the input has changed.
    pub fn changes(&self) -> usize {
        self.changes
    }

    pub fn neutral(&self) -> &Encoded {
        &self.neutral
    }

    /// What lasts of the newest entry.
    pub fn held(&self) -> &Encoded {
        &self.held
    }

    /// The last tick of a sealed log.
    pub fn sealed_at(&self) -> Option<Tick> {
        self.tail.as_ref().map(InputLog::end)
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

    /// Gives `entry` to the ticks from the log's end through `last`. Returns whether it is a change.
    pub fn extend_to(&mut self, rules: &Rules, last: Tick, entry: &[u8]) -> bool {
        let runs = self.log.run_count();
        if runs < MOST_RUNS {
            self.log.extend_to(
                self.tail
                    .as_ref()
                    .map_or(last, |tail| last.min(tail.base())),
                entry,
            );
            if let Some(tail) = &self.tail {
                self.log.absorb(tail);
            }
        }
        let changed = self.log.run_count() != runs;
        if changed {
            self.changes += 1;
            self.held = entry::held(rules, self.member.seats.len(), entry);
        }
        changed
    }

    /// Ends the log with `tail`, in place of whatever this peer holds of those ticks.
    pub fn seal(&mut self, tail: &InputLog) {
        self.log.truncate(tail.base());
        self.log.absorb(tail);
        self.tail = Some(tail.clone());
    }

    /// Gives up on the entries that are missing before a sealed log's tail. Returns whether any were.
    pub fn skip_to_tail(&mut self) -> bool {
        let tail = self
            .tail
            .as_ref()
            .filter(|tail| tail.base() > self.log.end());
        tail.map(|tail| self.log = tail.clone()).is_some()
    }

    /// Goes on from the end of `log` through `last` as the guess would, so that sealing a silent
    /// stay rolls nobody back.
    pub fn pad_as_guessed(&self, rules: &Rules, log: &mut InputLog, last: Tick) {
        if let Some(held) = log
            .last_entry()
            .map(|newest| entry::held(rules, self.member.seats.len(), newest))
        {
            log.extend_to(last.min(log.end() + self.hold_ticks), &held);
        }
        log.extend_to(last, &self.neutral);
    }

    pub fn forget_through(&mut self, tick: Tick, kept_runs: usize) {
        self.log.forget_through(tick, kept_runs);
    }
}
