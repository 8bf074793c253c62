//! This peer's place in the match's time, kept level with the others' so that nobody takes all the
//! rollbacks.
//!
//! What is levelled is the tick that each peer is writing, which is its clock plus its lag. So one that
//! takes more lag sees an older tick with fewer rollbacks, and the others notice nothing.

use std::time::Duration;

use instep_core::Tick;
use serde::{Deserialize, Serialize};
use smallvec::SmallVec;

use crate::Rhythm;

/// A longer wait between frames is a gap: this peer was frozen.
const GAP: Duration = Duration::from_millis(250);
/// The share of an offset that is made up in a second, and the most that the pace may change.
const GAIN: f64 = 2.0;
const MOST_SLEW: f64 = 0.5;
/// The same share for the first tick of an offset, which is mostly noise.
const FINE_GAIN: f64 = 0.5;
/// How fast such offsets are taken for a difference of pace, the seconds in which that is forgotten
/// again, and the most that it may be.
const DRIFT_GAIN: f64 = 0.1;
const DRIFT_MEMORY: f64 = 80.0;
const MOST_DRIFT: f64 = 0.01;
/// The weight of a new sample of a neighbour's clock.
const SMOOTHING: f64 = 0.4;

/// A clock's position, in sixteenths of a tick.
#[derive(Clone, Copy, Debug, Serialize, Deserialize)]
pub struct Reading(u64);

impl Reading {
    fn of(ticks: f64) -> Self {
        Self((ticks * 16.0).round() as u64)
    }

    fn ticks(self) -> f64 {
        (self.0 as f64 / 16.0).min(u32::MAX.into())
    }
}

/// Where a neighbour's clock stood when this peer's time began, had it run at this one's pace since.
#[derive(Default)]
pub struct ClockEstimate(Option<f64>);

impl ClockEstimate {
    pub fn add(&mut self, reading: Reading, taken_at: Duration, tick_rate: u32) {
        let origin = reading.ticks() - ticks_of(taken_at, tick_rate);
        let known = self
            .0
            .filter(|known| (origin - known).abs() < ticks_of(GAP, tick_rate));
        self.0 = Some(known.map_or(origin, |known| known + SMOOTHING * (origin - known)));
    }

    pub fn clear(&mut self) {
        self.0 = None;
    }
}

fn ticks_of(time: Duration, tick_rate: u32) -> f64 {
    time.as_secs_f64() * f64::from(tick_rate)
}

/// What happened to a clock in one frame.
#[derive(Clone, Copy, Default)]
pub struct Movement {
    /// The tick that it stood at before, or after the ticks that it skipped.
    pub from: Tick,
    pub to: Tick,
    /// Whether it would have reached another tick, but was held.
    pub held: bool,
    /// Whether this peer has been frozen. Short gaps in a row are only a slow machine.
    pub has_woken: bool,
}

pub struct Clock {
    position: f64,
    tick: Tick,
    rhythm: Rhythm,
    /// How much faster the match's time runs than this machine's.
    drift: f64,
    pub lag: u32,
    tick_rate: u32,
    read_at: Duration,
    held_at: Option<Duration>,
    had_gap: bool,
    /// Whether the match goes on while this peer is frozen.
    pub skips_gaps: bool,
}

impl Clock {
    /// Starts in the middle of `tick`, where frames at the tick rate do not straddle ticks.
    pub fn at(tick: Tick, tick_rate: u32, skips_gaps: bool, now: Duration) -> Self {
        Self {
            position: f64::from(tick.get()) + 0.5,
            tick,
            rhythm: Rhythm::default(),
            drift: 0.0,
            lag: 0,
            tick_rate,
            read_at: now,
            held_at: None,
            had_gap: false,
            skips_gaps,
        }
    }

    /// Sets this clock by another that showed `reading` some time `ago`.
    pub fn set(&mut self, reading: Reading, ago: Duration) {
        self.position = reading.ticks() + ticks_of(ago, self.tick_rate);
        self.tick = Tick::new(self.position as u32);
    }

    /// Makes up a small `offset` at once, which only a clock that no inputs go by can afford.
    pub fn nudge(&mut self, offset: f64) {
        self.position = (self.position + offset.clamp(-2.0, 2.0)).max(0.0);
    }

    pub fn tick(&self) -> Tick {
        self.tick
    }

    pub fn fraction(&self) -> f32 {
        (self.position - f64::from(self.tick.get())).clamp(0.0, 1.0) as f32
    }

    pub fn reading(&self) -> Reading {
        Reading::of(self.position)
    }

    fn level(&self) -> f64 {
        self.position + self.rhythm.lean() + f64::from(self.lag)
    }

    /// What others level by, unless the clock has lately been held.
    pub fn steady_reading(&self) -> Option<Reading> {
        self.held_at
            .is_none_or(|at| self.read_at - at > GAP)
            .then(|| Reading::of(self.level()))
    }

    /// How far the median clock is ahead of this one, which has a say only if it `counts`.
    pub fn offset_to<'a>(
        &self,
        others: impl Iterator<Item = &'a ClockEstimate>,
        counts: bool,
    ) -> f64 {
        let own_origin = self.level() - ticks_of(self.read_at, self.tick_rate);
        let offsets = others.filter_map(|estimate| Some(estimate.0? - own_origin));
        let mut offsets: SmallVec<[f64; 32]> = offsets.chain(counts.then_some(0.0)).collect();
        offsets.sort_unstable_by(f64::total_cmp);
        match offsets.len() {
            0 => 0.0,
            count => f64::midpoint(offsets[(count - 1) / 2], offsets[count / 2]),
        }
    }

    /// As much of `offset` as logs that are `written` through that tick bear out. Leaping on a
    /// reading alone would let one false packet have a whole window predicted on every frame.
    pub fn supported_offset(&self, offset: f64, written: Tick) -> f64 {
        offset.min(ticks_of(GAP, self.tick_rate).max(written.since(self.tick()).into()))
    }

    /// Moves to `now`, toward a clock that is `offset` ahead, but not past tick `limit`.
    pub fn run(&mut self, now: Duration, offset: f64, limit: Tick) -> Movement {
        let (from, elapsed) = (self.tick(), now - std::mem::replace(&mut self.read_at, now));
        let (after_gap, gap) = (elapsed > GAP, ticks_of(GAP, self.tick_rate));
        let (fine, tick_rate) = (offset.clamp(-1.0, 1.0), f64::from(self.tick_rate));
        let lesson = if fine == offset {
            fine * DRIFT_GAIN / tick_rate
        } else {
            0.0
        };
        self.drift += (lesson - self.drift / DRIFT_MEMORY) * elapsed.min(GAP).as_secs_f64();
        self.drift = self.drift.clamp(-MOST_DRIFT, MOST_DRIFT);
        let slew = self.drift + (fine * FINE_GAIN + (offset - fine) * GAIN) / tick_rate;
        let step =
            ticks_of(elapsed.min(GAP), self.tick_rate) * (1.0 + slew.clamp(-MOST_SLEW, MOST_SLEW));
        let leap = ticks_of(elapsed.saturating_sub(GAP), self.tick_rate)
            + if offset > gap { offset } else { 0.0 };
        let free = self.position + step + if self.skips_gaps { leap } else { 0.0 };
        self.position = free.min(f64::from(limit.get()) + 0.999).max(self.position);
        let held = self.position < free;
        if held || after_gap && !self.skips_gaps {
            self.held_at = Some(now);
        }
        let (ahead, frame) = (
            self.position - f64::from(from.get()),
            ticks_of(elapsed, self.tick_rate),
        );
        let to = (from + self.rhythm.ticks(ahead, frame))
            .min(limit)
            .max(from);
        self.tick = to;
        let had_gap = std::mem::replace(&mut self.had_gap, after_gap);
        Movement {
            from: from.max(to - (2.0 * gap).ceil() as u32),
            to,
            held: held && to == from,
            has_woken: after_gap && !(had_gap && elapsed < 3 * GAP),
        }
    }

    /// Moves an estimate on to `now`, at the match's pace.
    pub fn carry(&self, estimate: &mut ClockEstimate, now: Duration) {
        let gained = self.drift * ticks_of((now - self.read_at).min(GAP), self.tick_rate);
        estimate.0 = estimate.0.map(|origin| origin + gained);
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    const FRAME: Duration = Duration::from_nanos(16_666_667);

    fn estimate(tick: u32) -> ClockEstimate {
        let mut estimate = ClockEstimate::default();
        estimate.add(
            Clock::at(Tick::new(tick), 60, true, Duration::ZERO).reading(),
            Duration::ZERO,
            60,
        );
        estimate
    }

    fn tick_after_ten_seconds(others: &[u32]) -> u32 {
        let others: Vec<_> = others.iter().map(|&tick| estimate(tick)).collect();
        let mut clock = Clock::at(Tick::new(100), 60, true, Duration::ZERO);
        for frame in 1..=600 {
            clock.run(
                FRAME * frame,
                clock.offset_to(others.iter(), true),
                Tick::MAX,
            );
        }
        clock.tick().get()
    }

    #[test]
    fn a_clock_joins_the_others_but_not_one_that_is_late() {
        assert_eq!(tick_after_ten_seconds(&[110, 110]), 710);
        assert_eq!(tick_after_ten_seconds(&[90, 90]), 690);
        assert_eq!(tick_after_ten_seconds(&[100, 20]), 700);
    }

    #[test]
    fn a_gap_is_skipped_only_where_the_match_plays_on() {
        let after_gap = |skips| {
            Clock::at(Tick::ZERO, 60, skips, Duration::ZERO).run(
                Duration::from_secs(5),
                0.0,
                Tick::MAX,
            )
        };
        assert_eq!(
            (after_gap(true).to.get(), after_gap(false).to.get()),
            (300, 15)
        );
    }
}
