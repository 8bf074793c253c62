//! Timing two sides, and the row that tells the result.

use instep_peer::platform::now;
use serde::{Deserialize, Serialize};

/// How many times each side of a comparison is timed. The median counts.
const ROUNDS: usize = 21;

/// One figure of instep's, beside its baseline's.
#[derive(Serialize, Deserialize)]
pub struct Row {
    pub name: String,
    pub unit: String,
    pub instep: f64,
    pub baseline: f64,
    pub ratio: f64,
    pub against: String,
}

impl Row {
    pub fn new(
        name: impl Into<String>,
        unit: &str,
        [instep, baseline]: [f64; 2],
        against: &str,
    ) -> Self {
        Self {
            name: name.into(),
            unit: unit.to_owned(),
            instep,
            baseline,
            ratio: instep / baseline,
            against: against.to_owned(),
        }
    }
}

/// How long `work` takes, in microseconds.
pub fn time(work: impl FnOnce()) -> f64 {
    let start = now();
    work();
    (now() - start).as_secs_f64() * 1e6
}

/// Has two sides take turns, so that both meet the same noise, and gives each one's median.
pub fn interleave(mut sides: [&mut dyn FnMut() -> f64; 2]) -> [f64; 2] {
    let rounds: Vec<_> = (0..ROUNDS)
        .map(|_| sides.each_mut().map(|side| side()))
        .collect();
    [0, 1].map(|side| {
        let mut figures: Vec<_> = rounds.iter().map(|round| round[side]).collect();
        *figures.select_nth_unstable_by(ROUNDS / 2, f64::total_cmp).1
    })
}
