//! Checkpoints, laps and their times.

use instep::prelude::*;

use super::{Cue, Track};

/// How far a car has come. Times are in ticks from the start of the race.
#[derive(State, Clone, Copy, Debug, Default)]
pub struct Progress {
    /// Along the centre line, over all laps. It is negative on the grid, and falls the wrong way.
    pub distance: Fx,
    /// Checkpoints passed, in order, over all laps.
    passed: u16,
    /// When this lap began, unless the car joined in the middle of it.
    pub lap_began: Option<u32>,
    /// Its quickest whole lap.
    pub best_lap: Option<u32>,
    /// When it ended its last lap.
    pub finished: Option<u32>,
}

impl Progress {
    pub(super) fn on_grid(distance: Fx) -> Self {
        Self {
            distance,
            lap_began: Some(0),
            ..Self::default()
        }
    }

    /// That of a car that joins the race at `distance`.
    pub(super) fn joining(distance: Fx, track: &Track) -> Self {
        let passed = (0..u16::MAX)
            .take_while(|&number| track.checkpoint(number) <= distance)
            .count();
        Self {
            distance,
            passed: passed as u16,
            ..Self::default()
        }
    }

    /// How many laps it has ended.
    pub fn laps(&self, track: &Track) -> usize {
        usize::from(self.passed) / track.checkpoints.len()
    }

    /// Counts the next checkpoint if the car has reached it.
    pub(super) fn pass(&mut self, track: &Track, laps: u8, clock: u32) -> Option<Cue> {
        if self.finished.is_some() || self.distance < track.checkpoint(self.passed) {
            return None;
        }
        let laps_before = self.laps(track);
        self.passed = self.passed.saturating_add(1);
        let time = self.lap_began.map(|began| clock.saturating_sub(began));
        if self.laps(track) == laps_before {
            return time.map(Cue::Checkpoint);
        }
        self.best_lap = self.best_lap.into_iter().chain(time).min();
        self.lap_began = Some(clock);
        if self.laps(track) < usize::from(laps) {
            return time.map(Cue::Lap);
        }
        self.finished = Some(clock);
        Some(Cue::Finish)
    }
}
