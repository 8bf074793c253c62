//! Writes this peer's own log, some ticks of local lag ahead of its clock.

use std::time::Duration;

use instep_core::{AnyWorld, Encoded, Lag, Pacing, Rules, Tick};

use super::entry;
use super::ledger::Ledger;
use crate::Controller;
use crate::room::roster::Stay;

/// Rollback hides the rest. More lag than this is felt more than the corrections that it saves.
const MOST_AUTO_ROLLBACK_LAG: Duration = Duration::from_millis(67);

/// How long an input takes to reach another member.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord)]
pub struct Reach {
    pub one_way: Duration,
    pub jitter: Duration,
}

#[derive(Default)]
pub struct Writer {
    pub stay: Stay,
    pub lag: u32,
    wanted_lag: u32,
    /// Whether the lag has been used, and so must now change gently.
    started: bool,
    /// A tick whose input was read and skipped, as it only held the one before.
    skipped: Tick,
    pub loses_inputs: bool,
}

impl Writer {
    pub fn new(stay: Stay) -> Self {
        Self {
            stay,
            ..Self::default()
        }
    }

    pub fn aim_at(&mut self, lag: Lag, reach: impl FnOnce() -> Reach, rules: &Rules) {
        self.wanted_lag = match lag {
            Lag::Fixed(ticks) => ticks,
            _ => {
                let ideal = ideal_lag(reach(), rules);
                // The dead band keeps a link on the edge between two values from flapping.
                let settled =
                    (-0.8..0.3).contains(&(ideal - f64::from(self.wanted_lag))) && ideal > 0.0;
                if settled {
                    self.wanted_lag
                } else {
                    ideal.ceil() as u32
                }
            }
        }
        .min(Lag::MAX_TICKS);
        if !self.started {
            self.lag = self.wanted_lag;
        }
    }

    /// Writes neutral input through `tick`, for ticks in which the players had no say.
    pub fn skip_through(&self, tick: Tick, ledger: &mut Ledger, now: Duration) {
        if let Some(track) = ledger
            .track(self.stay)
            .filter(|track| track.log.end() < tick)
        {
            let (held, neutral) = (track.held.clone(), track.neutral.clone());
            self.write_through(self.skipped, &held, ledger, now);
            self.write_through(tick, &neutral, ledger, now);
        }
    }

    /// Reads the local players for the clock's `tick`, unless the log is still too far ahead for that.
    pub fn play(
        &mut self,
        tick: Tick,
        world: &dyn AnyWorld,
        controller: &mut dyn Controller,
        ledger: &mut Ledger,
        now: Duration,
    ) -> bool {
        let Some(track) = ledger
            .track(self.stay)
            .filter(|track| track.log.end() < tick + self.lag)
        else {
            return false;
        };
        self.started = true;
        let may_change = self.lag != self.wanted_lag && world.lag_may_change();
        if may_change && self.lag < self.wanted_lag {
            self.lag += 1;
        }
        let (slot, held, seats) = (tick + self.lag, track.held.clone(), &track.member.seats);
        let input = entry::pack(seats.len(), |player| {
            controller.input(player, seats[player], slot, world)
        });
        self.write_through(slot - 1, &held, ledger, now);
        // Lag falls by skipping a tick of input, so it waits for one that says nothing new.
        if may_change && self.lag > self.wanted_lag && (input == held || self.loses_inputs) {
            (self.lag, self.skipped) = (self.lag - 1, slot);
        } else {
            self.write_through(slot, &input, ledger, now);
        }
        true
    }

    fn write_through(&self, last: Tick, entry: &Encoded, ledger: &mut Ledger, now: Duration) {
        ledger.append(self.stay, Tick::ZERO, last, entry, now);
    }
}

/// The lag that [`Lag::Auto`] starts with.
pub fn suggested_lag(reach: Reach, rules: &Rules) -> u32 {
    (ideal_lag(reach, rules).ceil() as u32).min(Lag::MAX_TICKS)
}

fn ideal_lag(reach: Reach, rules: &Rules) -> f64 {
    let ticks = |time: Duration| time.as_secs_f64() * f64::from(rules.tick_rate());
    // An input must be there in time even if it waited for a packet, and that one was lost.
    let latest = ticks(reach.one_way + reach.jitter * 2)
        + 2.0 * f64::from(rules.netplay().send_period().max(2));
    match rules.netplay().pacing() {
        _ if reach.one_way.is_zero() => 0.0,
        Pacing::Rollback => ticks((reach.one_way / 2).min(MOST_AUTO_ROLLBACK_LAG))
            .min(ticks(MOST_AUTO_ROLLBACK_LAG).floor())
            .max(latest - f64::from(rules.netplay().max_rollback().unwrap_or(u32::MAX))),
        Pacing::Lockstep => latest,
        _ => 0.0,
    }
}
