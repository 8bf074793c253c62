//! The course of a race: countdown, racing, results, and on to the next track.

use instep::physics3d::{Track, places};
use instep::prelude::*;

use super::{Car, Cue, Rally, Times};

const COUNTDOWN_SECONDS: u32 = 4;
/// How long the rest have to finish once somebody has.
const GRACE_SECONDS: u32 = 45;
const RESULTS_SECONDS: u32 = 10;

/// Where a race stands.
#[derive(State, Clone, Debug)]
pub enum Stage {
    /// The cars wait on the grid.
    Countdown(Timer),
    /// The race is on. The timer starts when the winner finishes.
    Racing(Option<Timer>),
    /// The race is over, and ended in this order.
    Results(Timer, Vec<Standing>),
}

/// One line of the standings or the results.
#[derive(State, Clone, Copy, Debug)]
pub struct Standing {
    /// Whose it is.
    pub seat: Seat,
    /// How many laps the car has completed.
    pub laps: u8,
    /// How far it has come.
    pub distance: Fx,
    /// How long it took.
    pub times: Times,
}

/// The cars in order, the leader first.
pub fn standings(world: &World<Rally>) -> Vec<Standing> {
    let mut cars = Vec::from_iter(world.all::<Car>().map(|(_, car)| car));
    cars.sort_by_key(|car| car.seat);
    let standing = |car: &Car| Standing {
        seat: car.seat,
        laps: car.laps,
        distance: car.progress.distance,
        times: car.times,
    };
    places(cars, |car| (car.progress, car.times.finished))
        .into_iter()
        .map(standing)
        .collect()
}

/// Runs the races. There is one, and it is everywhere.
#[derive(State, Clone, Debug)]
pub struct Referee {
    /// Where this race is held.
    pub track: Handle<Track>,
    /// Where it stands.
    pub stage: Stage,
    /// Ticks since its start.
    pub clock: u32,
}

impl Referee {
    pub(super) fn call_race(track: Handle<Track>) -> Self {
        Self {
            track,
            stage: Stage::Countdown(Timer::ticks(COUNTDOWN_SECONDS * Rally::TICK_RATE)),
            clock: 0,
        }
    }

    pub(super) fn officiate(&mut self, cx: &mut Cx<'_, Rally>) {
        match &mut self.stage {
            Stage::Countdown(_) if cx.all::<Car>().len() == 0 => {}
            Stage::Countdown(timer) => {
                let over = timer.rings();
                if timer.remaining().is_multiple_of(Rally::TICK_RATE) {
                    cx.cue(Cue::Count((timer.remaining() / Rally::TICK_RATE) as u8));
                }
                if over {
                    self.stage = Stage::Racing(None);
                }
            }
            Stage::Racing(grace) => {
                self.clock = self.clock.saturating_add(1);
                if is_over(grace, cx) {
                    self.stage = Stage::Results(cx.timer(RESULTS_SECONDS), standings(cx.world()));
                }
            }
            Stage::Results(timer, _) => {
                if timer.rings() {
                    *self = Self::call_race(cx.assets().tracks.cycle(self.track, 1));
                }
            }
        }
    }
}

impl Entity<Rally> for Referee {
    type Message = ();
}

/// Once somebody has won, the race ends with the grace, or when nobody present is still racing.
fn is_over(grace: &mut Option<Timer>, cx: &Cx<'_, Rally>) -> bool {
    let mut cars = cx.all::<Car>().map(|(_, car)| car);
    if grace.is_none() && cars.clone().any(|car| car.times.finished.is_some()) {
        *grace = Some(cx.timer(GRACE_SECONDS));
    }
    let is_out =
        |car: &Car| car.times.finished.is_some() || cx.presence(car.seat) != Presence::Playing;
    grace
        .as_mut()
        .is_some_and(|timer| timer.rings() || cars.all(is_out))
}
