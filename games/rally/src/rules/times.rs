//! Laps and sectors, in ticks of the referee's clock.

use instep::physics3d::{Passed, Track};
use instep::prelude::*;

use super::Cue;

const SECTORS: usize = Track::SECTORS as usize;

/// A car's times in this race.
#[derive(State, Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct Times {
    /// When its present lap began.
    pub lap_began: u32,
    /// How long each sector of that lap took.
    pub sectors: [Option<u32>; SECTORS],
    /// The least that each has ever taken.
    pub best_sectors: [Option<u32>; SECTORS],
    /// How long its last lap took.
    pub last_lap: Option<u32>,
    /// The least that one has taken.
    pub best_lap: Option<u32>,
    /// When it finished.
    pub finished: Option<u32>,
    /// When its present sector began.
    sector_began: u32,
    /// One who joins in the middle of a lap sets no best time on it.
    is_part_lap: bool,
}

impl Times {
    pub(super) fn joining(clock: u32) -> Self {
        Self {
            lap_began: clock,
            sector_began: clock,
            is_part_lap: true,
            ..Self::default()
        }
    }

    /// Notes what was `passed` at this `clock`, in a race of so many `laps`.
    pub(super) fn note(&mut self, passed: Passed, clock: u32, laps: u8) -> Cue {
        let index = match passed {
            Passed::Checkpoint(index) => index,
            Passed::Lap(_) => Track::SECTORS - 1,
        };
        let counts = !self.is_part_lap;
        let improve = |best: &mut Option<u32>, ticks: u32| {
            let is_best = counts && best.is_none_or(|best| ticks < best);
            *best = if is_best { Some(ticks) } else { *best };
            is_best
        };
        let ticks = clock.saturating_sub(self.sector_began);
        (self.sectors[usize::from(index)], self.sector_began) = (Some(ticks), clock);
        let is_best = improve(&mut self.best_sectors[usize::from(index)], ticks);
        let Passed::Lap(lap) = passed else {
            return Cue::Sector {
                index,
                ticks,
                is_best,
            };
        };
        let ticks = clock.saturating_sub(self.lap_began);
        let is_best = improve(&mut self.best_lap, ticks);
        (self.last_lap, self.is_part_lap) = (Some(ticks), false);
        if lap >= u32::from(laps) {
            self.finished = Some(clock);
            return Cue::Finish;
        }
        (self.lap_began, self.sectors) = (clock, [None; SECTORS]);
        Cue::Lap { ticks, is_best }
    }
}
