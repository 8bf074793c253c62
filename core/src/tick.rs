//! Time as the rules see it: tick numbers and timers.

use std::fmt;
use std::ops::{Add, Sub};

use serde::{Deserialize, Serialize};

use crate::State;

/// The number of a step of the rules. A match starts at tick 0, and its first inputs make tick 1.
#[doc(alias("frame", "step"))]
#[derive(
    State, Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord, Hash, Serialize, Deserialize,
)]
pub struct Tick(u32);

impl Tick {
    /// The start of a match.
    pub const ZERO: Self = Self(0);
    /// Later than any tick of a match.
    pub const MAX: Self = Self(u32::MAX);

    /// The tick with this number.
    pub const fn new(number: u32) -> Self {
        Self(number)
    }

    /// This tick's number.
    pub const fn get(self) -> u32 {
        self.0
    }

    /// The tick after this one.
    #[must_use]
    pub const fn next(self) -> Self {
        Self(self.0.saturating_add(1))
    }

    /// How many ticks this one comes after `earlier`; 0 if it does not.
    pub const fn since(self, earlier: Self) -> u32 {
        self.0.saturating_sub(earlier.0)
    }

    /// Whether this is one of every `period` ticks.
    pub const fn is_every(self, period: u32) -> bool {
        self.0.is_multiple_of(period)
    }
}

impl Add<u32> for Tick {
    type Output = Self;

    fn add(self, ticks: u32) -> Self {
        Self(self.0.saturating_add(ticks))
    }
}

impl Sub<u32> for Tick {
    type Output = Self;

    fn sub(self, ticks: u32) -> Self {
        Self(self.0.saturating_sub(ticks))
    }
}

impl fmt::Display for Tick {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        self.0.fmt(f)
    }
}

/// A countdown that is plain state, so it rolls back with its entity. The default has run out.
///
/// Its owner counts it down once a tick, with [`counting`](Self::counting) or
/// [`rings`](Self::rings). For one in seconds, see [`Cx::timer`](crate::Cx::timer).
#[doc(alias("cooldown", "countdown"))]
#[derive(State, Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct Timer {
    remaining: u32,
    paused: bool,
}

impl Timer {
    /// A timer that runs for this many ticks.
    pub const fn ticks(ticks: u32) -> Self {
        Self {
            remaining: ticks,
            paused: false,
        }
    }

    /// Counts one tick, and tells whether the timer was still running.
    ///
    /// Every call counts, so to ask without counting, use [`is_running`](Self::is_running).
    ///
    /// ```
    /// # use instep_core::Timer;
    /// let mut stun = Timer::ticks(2);
    /// let stunned = [stun.counting(), stun.counting(), stun.counting()];
    /// assert_eq!(stunned, [true, true, false]);
    /// ```
    pub fn counting(&mut self) -> bool {
        let was_running = self.is_running();
        if !self.paused {
            self.remaining = self.remaining.saturating_sub(1);
        }
        was_running
    }

    /// Counts one tick, and tells whether that was the last.
    ///
    /// It rings once, and a timer of 0 ticks never does.
    ///
    /// ```
    /// # use instep_core::Timer;
    /// let mut fuse = Timer::ticks(2);
    /// let rang = [fuse.rings(), fuse.rings(), fuse.rings()];
    /// assert_eq!(rang, [false, true, false]);
    /// ```
    #[doc(alias("just_finished", "expired"))]
    pub fn rings(&mut self) -> bool {
        self.counting() && !self.is_running()
    }

    /// Whether any time is left.
    pub const fn is_running(self) -> bool {
        self.remaining > 0
    }

    /// The ticks that are left.
    pub const fn remaining(self) -> u32 {
        self.remaining
    }

    /// Stops counting until [`resume`](Self::resume), as in hit-stop.
    pub fn pause(&mut self) {
        self.paused = true;
    }

    /// Counts on after a [`pause`](Self::pause).
    pub fn resume(&mut self) {
        self.paused = false;
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_timer_runs_for_its_ticks_and_not_while_paused() {
        let mut timer = Timer::ticks(2);
        assert!(!timer.rings());
        timer.pause();
        assert!(timer.counting() && timer.counting());
        timer.resume();
        assert!(timer.rings());
        assert!(!timer.counting() && !timer.rings());
    }
}
