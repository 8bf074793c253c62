//! Solves at once the rows that are not at a bound, by Gaussian elimination.
//!
//! Sweeps pass a load on by one body's mass at a time, so they need as many as one body is times
//! heavier than the one under it. This takes no longer for any masses.

use super::rows::{Mover, Row};

/// With more rows than this it would cost more than all the sweeps.
const MOST_ROWS: usize = 128;
/// The share of a row's yielding that is added to it, so that rows may repeat each other.
const SLACK: f64 = 1e-9;

/// Allocations only.
#[derive(Default)]
pub(super) struct Exact {
    /// The rows that are solved for, each with a bit for each dynamic body. Bodies share bits.
    free: Vec<(usize, u64)>,
    /// The upper triangle of their couplings after elimination, with the diagonal inverted.
    matrix: Vec<f64>,
    /// What to add to each one's impulse.
    steps: Vec<f64>,
    /// The same for each row, free or not.
    steps_by_row: Vec<f64>,
    /// The free rows that have reached a bound since.
    held: Vec<usize>,
    /// For each of those, how all must change if it does and those before it do not.
    reliefs: Vec<f64>,
}

impl Exact {
    /// Moves the impulses toward the solution, and holds each that reaches a bound on the way. Says
    /// whether there were few enough rows to do so.
    pub fn improve(&mut self, rows: &mut [Row], all: &mut [Mover]) -> bool {
        self.free.clear();
        for (at, row) in rows.iter().enumerate() {
            let [low, high] = row.bounds_before(&rows[at + 1..], |_, row| row.impulse);
            if low < row.impulse && row.impulse < high && row.yielding() > 0.0 {
                let bit = |mover: usize| u64::from(all[mover].per_mass > 0.0) << (mover % 64);
                self.free
                    .push((at, bit(row.movers[0]) | bit(row.movers[1])));
            }
        }
        let count = self.free.len();
        if count == 0 || count > MOST_ROWS {
            return false;
        }
        self.eliminate(rows, all);
        self.steps.clear();
        (self.steps).extend(self.free.iter().map(|&(at, _)| rows[at].shortfall(all)));
        substitute(&self.matrix, &mut self.steps);
        self.steps_by_row.clear();
        self.steps_by_row.resize(rows.len(), 0.0);
        self.held.clear();
        self.reliefs.clear();
        while let Some(place) = self.take_steps(rows, all) {
            self.hold(place);
        }
        true
    }

    fn eliminate(&mut self, rows: &[Row], all: &[Mover]) {
        let count = self.free.len();
        self.matrix.clear();
        self.matrix.resize(count * count, 0.0);
        for (place, line) in self.matrix.chunks_exact_mut(count).enumerate() {
            let (row, bodies) = (&rows[self.free[place].0], self.free[place].1);
            line[place] = row.yielding() * (1.0 + SLACK);
            for (entry, other) in line[place + 1..].iter_mut().zip(&self.free[place + 1..]) {
                if bodies & other.1 != 0 {
                    *entry = row.coupling(&rows[other.0], all);
                }
            }
        }
        for place in 0..count {
            let (line, below) = self.matrix[place * count..].split_at_mut(count);
            let row = &rows[self.free[place].0];
            // Two joints that say nearly the same would pull against each other without end.
            if row.is_unbounded() && line[place] < row.yielding() * SLACK * 100.0 {
                line.fill(0.0);
                continue;
            }
            line[place] = 1.0 / line[place].max(row.yielding() * SLACK);
            let end = line
                .iter()
                .rposition(|&entry| entry != 0.0)
                .map_or(0, |last| last + 1);
            for (later, column) in below.chunks_exact_mut(count).zip(place + 1..end) {
                if line[column] != 0.0 {
                    subtract(
                        &mut later[column..end],
                        &line[column..end],
                        line[column] * line[place],
                    );
                }
            }
        }
    }

    /// Takes as much of the steps as the bounds allow, and returns the place of the row that stops them.
    fn take_steps(&mut self, rows: &mut [Row], all: &mut [Mover]) -> Option<usize> {
        for (&(at, _), &step) in self.free.iter().zip(&self.steps) {
            self.steps_by_row[at] = step;
        }
        let (mut tightest, mut share) = (None, 1.0);
        for (place, &(at, _)) in self.free.iter().enumerate() {
            let room = room(&rows[at..], &self.steps_by_row[at..]);
            if room < share && !self.held.contains(&place) {
                (tightest, share) = (Some(place), room);
            }
        }
        for (&(at, _), step) in self.free.iter().zip(&mut self.steps) {
            rows[at].set(rows[at].impulse + *step * share, all);
            *step *= 1.0 - share;
        }
        tightest
    }

    /// Changes the steps to those that solve the other rows while this one stays as it is.
    fn hold(&mut self, place: usize) {
        let (count, start) = (self.free.len(), self.reliefs.len());
        self.reliefs.resize(start + count, 0.0);
        let (earlier, relief) = self.reliefs.split_at_mut(start);
        relief[place] = 1.0;
        substitute(&self.matrix, relief);
        let cancel = |values: &mut [f64], relief: &[f64], place: usize| {
            if relief[place] > 0.0 {
                subtract(values, relief, values[place] / relief[place]);
            }
            values[place] = 0.0;
        };
        for (earlier, &place) in earlier.chunks_exact(count).zip(&self.held) {
            cancel(relief, earlier, place);
        }
        cancel(&mut self.steps, relief, place);
        self.held.push(place);
    }
}

/// Turns changes of speed into the impulses that make them.
fn substitute(matrix: &[f64], values: &mut [f64]) {
    let lines = matrix.chunks_exact(values.len()).enumerate();
    for (place, line) in lines.clone() {
        let factor = values[place] * line[place];
        if factor != 0.0 {
            subtract(&mut values[place + 1..], &line[place + 1..], factor);
        }
    }
    for (place, line) in lines.rev() {
        let later = line[place + 1..].iter().zip(&values[place + 1..]).rev();
        let done: f64 = later.map(|(entry, value)| entry * value).sum();
        values[place] = (values[place] - done) * line[place];
    }
}

#[inline]
fn subtract(values: &mut [f64], other: &[f64], factor: f64) {
    (values.iter_mut().zip(other)).for_each(|(value, other)| *value -= other * factor);
}

/// The share of the steps at which the first row reaches a bound, which may move with them.
#[inline]
fn room(rows: &[Row], steps: &[f64]) -> f64 {
    let (row, rest) = (&rows[0], &rows[1..]);
    let then = row.bounds_before(rest, |after, row| row.impulse + steps[1 + after]);
    let impulse = row.impulse + steps[0];
    let (side, sign) = match (impulse < then[0], impulse > then[1]) {
        (false, false) => return 1.0,
        (true, _) => (0, 1.0),
        (_, true) => (1, -1.0),
    };
    let now = row.bounds_before(rest, |_, row| row.impulse);
    let margin = ((row.impulse - now[side]) * sign).max(0.0);
    margin / (margin + (then[side] - impulse) * sign)
}
