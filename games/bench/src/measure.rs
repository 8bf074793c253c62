//! Timing two sides, and the row that tells the result.

use instep_peer::platform::now;
use serde::{Deserialize, Serialize};

/// How many times each side of a comparison is timed.
pub const ROUNDS: usize = 21;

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

/// Has the sides take turns, so that all meet the same noise, and gives each one's figures.
fn rounds<const N: usize>(mut sides: [&mut dyn FnMut() -> f64; N]) -> [[f64; ROUNDS]; N] {
    let rounds = [(); ROUNDS].map(|()| sides.each_mut().map(|side| side()));
    std::array::from_fn(|side| rounds.map(|round| round[side]))
}

/// Each side's median.
pub fn interleave<const N: usize>(sides: [&mut dyn FnMut() -> f64; N]) -> [f64; N] {
    rounds(sides).map(|mut figures| *figures.select_nth_unstable_by(ROUNDS / 2, f64::total_cmp).1)
}

/// Each side's mean, for when the rounds are parts of one whole.
pub fn interleave_means<const N: usize>(sides: [&mut dyn FnMut() -> f64; N]) -> [f64; N] {
    rounds(sides).map(|figures| figures.iter().sum::<f64>() / ROUNDS as f64)
}
