//! Judging who has fallen silent, by their logs alone.

use std::time::Duration;

use instep_core::{Outage, Pacing, Tick};

use crate::room::logs::{Ledger, Track};

/// Under `PlayOn`, how far a log may trail the clock.
const TIME_OUT: Duration = Duration::from_secs(1);
/// How long to listen after a gap in one's own clock or hearing, before accusing anybody.
const LISTENING: Duration = Duration::from_millis(700);
/// A peer that hears nobody takes the fault for its own for this long.
const DEAFNESS: Duration = Duration::from_millis(2500);
/// Under `PlayOn`, a match that stands still for this long takes any accusation.
const DEADLOCK: Duration = Duration::from_secs(5);

pub struct Health {
    now: Duration,
    clock: Tick,
    listening_until: Duration,
    heard_at: Duration,
    /// The last tick known of all logs, and when that or the roster last moved.
    known: (Tick, u32),
    moved_at: Duration,
}

impl Health {
    pub fn new(now: Duration) -> Self {
        Self {
            now,
            clock: Tick::ZERO,
            listening_until: now + LISTENING,
            heard_at: now,
            known: (Tick::ZERO, 0),
            moved_at: now,
        }
    }

    pub fn update(&mut self, now: Duration, clock: Tick, ledger: &Ledger, hears_somebody: bool) {
        (self.now, self.clock) = (now, clock);
        if hears_somebody || ledger.roster().members().len() < 2 {
            self.heard_at = now;
        } else if now - self.heard_at < DEAFNESS {
            self.listen();
        }
        let known = (ledger.known_through(), ledger.roster().epoch());
        if known != self.known {
            (self.known, self.moved_at) = (known, now);
        }
    }

    /// Holds back accusations for a while.
    pub fn listen(&mut self) {
        self.listening_until = self.now + LISTENING;
    }

    /// Starts every wait afresh: the time that this peer was frozen counts against nobody.
    pub fn wake(&mut self, now: Duration) {
        (self.now, self.heard_at, self.moved_at) = (now, now, now);
        self.listen();
    }

    pub fn is_listening(&self) -> bool {
        self.now < self.listening_until
    }

    /// How long the match has stood still.
    pub fn waited(&self) -> Duration {
        self.now - self.moved_at
    }

    /// Whether the room should go on without `track`'s owner.
    pub fn is_silent(&self, track: &Track, ledger: &Ledger) -> bool {
        !self.is_listening() && self.has_used(1.0, track, ledger)
    }

    /// Whether to believe another member who calls `track` silent. In a room that has long stood
    /// still, any change is better than objections without end.
    pub fn is_doubtful(&self, track: &Track, ledger: &Ledger) -> bool {
        let is_deadlocked =
            ledger.rules.netplay().outage() == Outage::PlayOn && self.waited() > DEADLOCK;
        is_deadlocked || self.has_used(0.5, track, ledger)
    }

    /// Whether `track` has used this share of the patience that the game has for it.
    fn has_used(&self, share: f32, track: &Track, ledger: &Ledger) -> bool {
        let (rules, log) = (&ledger.rules, track.log());
        match rules.netplay().outage() {
            Outage::Pause(limit) => {
                log.end() <= self.known.0
                    && limit.is_some_and(|limit| self.waited().div_f64(share.into()) > limit)
            }
            _ => {
                // A newcomer's log has yet to find its route, and turns are sent seldom.
                let allowance = if rules.netplay().pacing() == Pacing::Turns {
                    10
                } else {
                    1 + u32::from(log.run_count() == 0)
                };
                let time_out = TIME_OUT.mul_f32(share) * allowance;
                // Once the clock has run out its window, no log falls further behind it.
                let is_lost = self.waited() > time_out * 6
                    && self.now.saturating_sub(track.heard_at()) > time_out * 2;
                is_lost || self.clock.since(log.end()) > rules.ticks_in(time_out)
            }
        }
    }
}
