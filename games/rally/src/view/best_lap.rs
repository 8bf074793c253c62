//! A driver's best lap so far, to race against.

use instep::view::*;

/// A place on a lap, by the ticks since that began.
type Sample = (f32, Vec3, Quat);

#[derive(Default)]
pub struct BestLap {
    laps: u8,
    current: Vec<Sample>,
    best: Vec<Sample>,
}

impl BestLap {
    /// `was_best` tells of the lap before this one, of which `laps` are complete.
    pub fn record(&mut self, laps: u8, was_best: bool, sample: Sample) {
        if laps != self.laps {
            let done = std::mem::take(&mut self.current);
            // A lap that was joined half way, or that a rollback took back, makes no ghost.
            if was_best && laps > self.laps && done.first().is_some_and(|first| first.0 < 30.0) {
                self.best = done;
            }
            self.laps = laps;
        }
        self.current
            .truncate(self.current.partition_point(|it| it.0 < sample.0));
        self.current.push(sample);
    }

    pub fn at(&self, ticks: f32) -> Option<(Vec3, Quat)> {
        let next = self.best.partition_point(|it| it.0 <= ticks);
        let (from, to) = (self.best.get(next.checked_sub(1)?)?, self.best.get(next)?);
        let share = (ticks - from.0) / (to.0 - from.0);
        Some((from.1.lerp(to.1, share), from.2.lerp(to.2, share)))
    }
}

#[test]
fn only_a_whole_best_lap_becomes_the_ghost() {
    let mut best = BestLap::default();
    let mut lap = |laps: u8, was_best: bool, first: u8| {
        for ticks in (first..100).step_by(2).map(f32::from) {
            best.record(
                laps,
                was_best,
                (ticks, vec3(ticks, laps.into(), 0.0), Quat::IDENTITY),
            );
        }
        best.at(61.0).map(|(at, _)| at)
    };
    assert_eq!([lap(0, false, 50), lap(1, true, 0)], [None; 2]);
    assert_eq!(
        [lap(2, true, 0), lap(3, false, 0)],
        [Some(vec3(61.0, 1.0, 0.0)); 2]
    );
}
