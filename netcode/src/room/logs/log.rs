//! The inputs of one stay, tick by tick.

use std::collections::VecDeque;

use instep_core::{Encoded, Tick};

/// Ticks in a row with the same entry.
#[derive(Clone, Debug, PartialEq, Eq)]
struct Run {
    last: Tick,
    entry: Encoded,
}

/// A stretch of an append-only log with one entry for each tick after `base`.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct InputLog {
    base: Tick,
    runs: VecDeque<Run>,
}

impl InputLog {
    pub fn after(base: Tick) -> Self {
        Self {
            base,
            runs: VecDeque::new(),
        }
    }

    pub fn base(&self) -> Tick {
        self.base
    }

    pub fn end(&self) -> Tick {
        self.runs.back().map_or(self.base, |run| run.last)
    }

    pub fn run_count(&self) -> usize {
        self.runs.len()
    }

    pub fn last_entry(&self) -> Option<&[u8]> {
        self.runs.back().map(|run| run.entry.as_slice())
    }

    #[inline]
    pub fn get(&self, tick: Tick) -> Option<&[u8]> {
        let run = self
            .runs
            .get(self.run_holding(tick))
            .filter(|_| tick > self.base)?;
        Some(&run.entry)
    }

    /// Nearly every look-up is for a recent tick, so this searches from the end first.
    #[inline]
    fn run_holding(&self, tick: Tick) -> usize {
        match self
            .runs
            .iter()
            .rev()
            .take(8)
            .position(|run| run.last < tick)
        {
            Some(later_runs) => self.runs.len() - later_runs,
            None => self.runs.partition_point(|run| run.last < tick),
        }
    }

    /// Gives `entry` to every tick through `last` that has none yet.
    pub fn extend_to(&mut self, last: Tick, entry: &[u8]) {
        if last <= self.end() {
            return;
        }
        match self.runs.back_mut() {
            Some(run) if *run.entry == *entry => run.last = last,
            _ => self.runs.push_back(Run {
                last,
                entry: Encoded::from_slice(entry),
            }),
        }
    }

    /// The runs that hold ticks after `tick`, each as its last tick and its entry.
    pub fn runs_after(&self, tick: Tick) -> impl Iterator<Item = (Tick, &[u8])> {
        self.runs
            .range(self.run_holding(tick.next())..)
            .map(|run| (run.last, run.entry.as_slice()))
    }

    /// How often the entry changes after `tick`.
    pub fn changes_after(&self, tick: Tick) -> usize {
        (self.runs.len() - self.run_holding(tick)).saturating_sub(1)
    }

    /// Removes the entries after `tick`.
    pub fn truncate(&mut self, tick: Tick) {
        if tick <= self.base {
            *self = Self::after(tick);
        } else if tick < self.end() {
            self.runs.truncate(self.run_holding(tick) + 1);
            if let Some(run) = self.runs.back_mut() {
                run.last = tick;
            }
        }
    }

    /// Forgets runs that end by `tick`, but keeps at least the last `kept_runs`.
    pub fn forget_through(&mut self, tick: Tick, kept_runs: usize) {
        while self.runs.len() > kept_runs
            && let Some(run) = self.runs.pop_front_if(|run| run.last <= tick)
        {
            self.base = run.last;
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn log(base: u32, entries: &[u8]) -> InputLog {
        let mut log = InputLog::after(Tick::new(base));
        entries
            .iter()
            .for_each(|&entry| log.extend_to(log.end().next(), &[entry]));
        log
    }

    #[test]
    fn every_tick_finds_its_entry() {
        let entries: Vec<u8> = (0..60).map(|tick| tick / 3).collect();
        let log = log(10, &entries);
        assert_eq!(log.run_count(), 20);
        let found = |tick| log.get(Tick::new(tick)).map(|entry| entry[0]);
        assert_eq!((0..80).filter_map(found).collect::<Vec<_>>(), entries);
    }

    #[test]
    fn a_log_is_cut_inside_a_run_and_forgets_whole_runs() {
        let mut cut = log(0, &[1, 2, 2, 2, 3]);
        cut.truncate(Tick::new(3));
        assert_eq!(cut, log(0, &[1, 2, 2]));
        cut.forget_through(Tick::new(9), 1);
        assert_eq!(cut, log(1, &[2, 2]));
    }
}
