//! The course of a race: countdown, racing, results, and on to the next track.

use std::cmp::Reverse;

use instep::prelude::*;

use super::obstacle::ClearAway;
use super::{Car, Cue, Obstacle, Progress, Racer, Track};

const COUNTDOWN_SECONDS: u32 = 4;
/// How long the rest have to finish once somebody has.
const GRACE_SECONDS: u32 = 30;
const RESULTS_SECONDS: u32 = 9;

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
    /// How far the car came, and its times.
    pub progress: Progress,
}

/// The cars in order, the leader first.
pub fn standings(world: &World<Racer>) -> Vec<Standing> {
    let cars = world.all::<Car>().map(|(_, car)| Standing {
        seat: car.seat,
        progress: car.progress,
    });
    let mut order: Vec<_> = cars.collect();
    order.sort_by_key(|Standing { seat, progress }| {
        // Cars drive on after the finish, so between those that cross on one tick it is the seat.
        let distance = if progress.finished.is_some() {
            Fx::MAX
        } else {
            progress.distance
        };
        (
            progress.finished.unwrap_or(u32::MAX),
            Reverse(distance),
            *seat,
        )
    });
    order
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
    /// Sets out the obstacles of `track` and begins the countdown.
    pub(super) fn call_race(track: Handle<Track>, cx: &mut Cx<'_, Racer>) -> Self {
        for (id, _) in cx.all::<Obstacle>() {
            cx.send(id, ClearAway);
        }
        for &(kind, at) in &cx.assets().0[track].obstacles {
            cx.spawn(Obstacle::new(kind, at));
        }
        Self {
            track,
            stage: Stage::Countdown(cx.timer(COUNTDOWN_SECONDS)),
            clock: 0,
        }
    }
}

impl Entity<Racer> for Referee {
    type Message = ();

    fn tick(&mut self, cx: &mut Cx<'_, Racer>) {
        match &mut self.stage {
            Stage::Countdown(_) if cx.all::<Car>().len() == 0 => {}
            Stage::Countdown(timer) => {
                let over = timer.rings();
                if timer.remaining().is_multiple_of(Racer::TICK_RATE) {
                    cx.cue(Cue::Count((timer.remaining() / Racer::TICK_RATE) as u8));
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
                    *self = Self::call_race(cx.assets().0.cycle(self.track, 1), cx);
                }
            }
        }
    }
}

/// Once somebody has won, the race ends with the grace, or when nobody present is still racing.
fn is_over(grace: &mut Option<Timer>, cx: &Cx<'_, Racer>) -> bool {
    let mut cars = cx.all::<Car>().map(|(_, car)| car);
    if grace.is_none() && cars.clone().any(|car| car.progress.finished.is_some()) {
        *grace = Some(cx.timer(GRACE_SECONDS));
    }
    let is_out =
        |car: &Car| car.progress.finished.is_some() || cx.presence(car.seat) != Presence::Playing;
    grace
        .as_mut()
        .is_some_and(|timer| timer.rings() || cars.all(is_out))
}
