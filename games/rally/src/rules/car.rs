//! A player's car.

use instep::physics3d::{
    Body, Layers, Pedals, Physical, Progress, Spot, Touch, Track, Tuning, Vehicle,
};
use instep::prelude::*;

use super::{Cue, Rally, Referee, Stage, Times, bot, race, space};

/// The track is on other layers.
const CARS: Layers = Layers::only(1);
/// The ticks of drifting that each level of charge takes, and of boost that it gives.
const CHARGES: [(u16, u32); 2] = [(45, 35), (110, 75)];
const PAD_BOOST_TICKS: u32 = 55;
/// A car that has just been put on the road passes through others for this long, and until it is clear of them.
const GHOST_TICKS: u32 = 120;
const CLEAR: Fx = fx!(4.5);
const ROLLING_SPEED: Fx = fx!(8);
/// A car that stays within this distance for so long, though it is driven or lies over, is put back on the road.
const STUCK: (Fx, u16) = (fx!(2), 210);
/// Changes of speed in a collision: the least that is heard, and the least that spoils a drift's charge.
const AUDIBLE_JOLT: Fx = fx!(0.5);
const SPOILING_JOLT: Fx = fx!(5);

/// A player's car.
#[derive(State, Clone, Debug)]
pub struct Car {
    /// Whose it is.
    pub seat: Seat,
    /// Where it is.
    pub body: Body,
    /// Its wheels and its engine.
    pub vehicle: Vehicle,
    /// How far it has come.
    pub progress: Progress,
    /// How many laps of the race it has completed.
    pub laps: u8,
    /// How long they took.
    pub times: Times,
    /// From 0 to 1, forward or in reverse.
    pub throttle: Fx,
    /// Whether its brake lights are on.
    pub braking: bool,
    /// What is left of its boost.
    pub boost: Timer,
    /// For how many ticks it has been drifting.
    pub charge: u16,
    /// How often it was put back on the road in this race.
    pub rescues: u16,
    ghost: Timer,
    /// The distance near which it has been for so many ticks.
    stuck: (Fx, u16),
}

impl Car {
    fn new(seat: Seat, spot: Spot, track: &Track, tuning: &Tuning) -> Self {
        let progress = Progress::new(track, spot.distance);
        Self {
            seat,
            body: tuning
                .body(spot)
                .with_bounciness(fx!(0.15))
                .with_layers(CARS)
                .with_collides_with(!CARS),
            vehicle: Vehicle::new(tuning),
            progress,
            laps: progress.laps() as u8,
            times: Times::default(),
            throttle: Fx::ZERO,
            braking: false,
            boost: Timer::default(),
            charge: 0,
            rescues: 0,
            ghost: Timer::default(),
            stuck: (spot.distance, 0),
        }
    }

    fn rolling(seat: Seat, spot: Spot, track: &Track, tuning: &Tuning) -> Self {
        let mut car = Self::new(seat, spot, track, tuning);
        (car.body.velocity, car.ghost) = (
            spot.rotation.forward() * ROLLING_SPEED,
            Timer::ticks(GHOST_TICKS),
        );
        car
    }

    /// One who joins a race that is on drives at once, from just behind the last car.
    pub(super) fn entering(
        seat: Seat,
        referee: &Referee,
        track: &Track,
        world: &World<Rally>,
    ) -> Self {
        let tuning = &world.assets().tuning;
        if matches!(referee.stage, Stage::Countdown(_)) {
            return Self::new(seat, grid(seat, track, world), track, tuning);
        }
        let present = world
            .all::<Car>()
            .filter(|(_, car)| world.presence(car.seat) == Presence::Playing);
        let last = present
            .map(|(_, car)| car.progress.distance)
            .min()
            .unwrap_or_default();
        let latest = track.length() * (Fx::from(world.settings().laps) - Fx::HALF);
        let spot = track.spot((last - 15).min(latest), Fx::ZERO);
        Self {
            times: Times::joining(referee.clock),
            ..Self::rolling(seat, spot, track, tuning)
        }
    }

    /// Whether it passes through other cars.
    pub fn is_ghost(&self) -> bool {
        !self.body.collides_with.overlaps(CARS)
    }

    /// Whether a boost is pushing it.
    pub fn is_boosting(&self) -> bool {
        self.boost.is_running()
    }

    /// How much of a boost its drift has earned, from 0 to 2.
    pub fn charge_level(&self) -> u8 {
        CHARGES
            .iter()
            .filter(|(ticks, _)| self.charge >= *ticks)
            .count() as u8
    }

    /// Whether it is being driven against the lap.
    pub fn is_wrong_way(&self, track: &Track) -> bool {
        let ahead = track.node_at(self.progress.distance).forward;
        self.body.velocity.dot(ahead) < fx!(-3)
            && self.body.rotation.forward().dot(ahead) < Fx::ZERO
    }

    /// Negative in reverse.
    pub fn speed(&self) -> Fx {
        self.body.velocity.dot(self.body.rotation.forward())
    }

    /// The phase before the physics.
    pub(super) fn drive(&mut self, cx: &mut Cx<'_, Rally>) {
        let Some((referee, track)) = race(cx.world()) else {
            return;
        };
        let (pad, is_away) = (
            *cx.input(self.seat),
            cx.presence(self.seat) != Presence::Playing,
        );
        let is_done = self.times.finished.is_some();
        match referee.stage {
            Stage::Countdown(_) => return self.wait(pad, track, cx),
            Stage::Racing(_) if !is_done => self.race(pad, track, cx),
            _ => self.race(bot::cruise(self, track, cx.world()), track, cx),
        }
        let is_inside = || {
            cx.others::<Car>().any(|(_, car)| {
                !car.is_ghost() && car.body.position.is_within(self.body.position, CLEAR)
            })
        };
        let is_ghost =
            self.ghost.counting() || is_done || is_away || (self.is_ghost() && is_inside());
        self.body.collides_with = if is_ghost { !CARS } else { Layers::ALL };
    }

    /// Keeps its place on the grid as players come and go, and revs.
    fn wait(&mut self, pad: Pad, track: &Track, cx: &mut Cx<'_, Rally>) {
        let (spot, tuning) = (grid(self.seat, track, cx.world()), &cx.assets().tuning);
        if self.progress != Progress::new(track, spot.distance) {
            *self = Self::new(self.seat, spot, track, tuning);
        }
        let (asked, rpm) = (self.pedals(pad), self.vehicle.rpm);
        let held = Pedals {
            steer: asked.steer,
            brake: Fx::ONE,
            ..Pedals::default()
        };
        self.vehicle.drive(
            &mut self.body,
            tuning,
            held,
            &space(cx.world()),
            Rally::TICK_RATE,
        );
        self.throttle = asked.throttle.max(Fx::ZERO);
        if let Some(engine) = &tuning.engine {
            self.vehicle.rpm = rpm.lerp(
                engine.idle.lerp(engine.redline, self.throttle * fx!(0.8)),
                fx!(0.1),
            );
        }
        self.body.collides_with = Layers::ALL;
    }

    fn race(&mut self, pad: Pad, track: &Track, cx: &mut Cx<'_, Rally>) {
        let pedals = self.pedals(pad);
        let is_lost = track.is_lost(&self.progress, self.body.position);
        if self.is_stuck(pedals) || is_lost || cx.input(self.seat).pressed(Button::Start) {
            self.rescue(track, &cx.assets().tuning);
            cx.cue(Cue::Rescue);
        }
        let (was_airborne, gear) = (self.vehicle.is_airborne(), self.vehicle.gear);
        let boost = if self.boost.counting() {
            Fx::ONE - pedals.brake
        } else {
            Fx::ZERO
        };
        let (tuning, space) = (&cx.assets().tuning, space(cx.world()));
        self.vehicle.drive(
            &mut self.body,
            tuning,
            Pedals { boost, ..pedals },
            &space,
            Rally::TICK_RATE,
        );
        (self.throttle, self.braking) = (pedals.throttle.abs(), pedals.brake > Fx::ZERO);
        let jolt = -self
            .body
            .velocity
            .dot(track.node_at(self.progress.distance).up);
        if was_airborne && !self.vehicle.is_airborne() && jolt > fx!(2) {
            cx.cue(Cue::Land { jolt });
        }
        if gear > 0 && self.vehicle.gear > gear {
            cx.cue(Cue::Shift);
        }
        self.earn_boost(track, cx);
    }

    /// The brake reverses a car that has stopped.
    fn pedals(&self, pad: Pad) -> Pedals {
        let pedal = |is_pressed: bool, trigger: Fx| if is_pressed { Fx::ONE } else { trigger };
        let gas = pedal(
            pad.down(Button::A) || pad.stick().y > Fx::HALF,
            pad.right_trigger(),
        );
        // A thumb that steers often drags the stick down, so that brakes only off the gas.
        let is_pulled = pad.stick().y < -Fx::HALF && gas == Fx::ZERO;
        let back = pedal(pad.down(Button::B) || is_pulled, pad.left_trigger());
        let (throttle, brake) = match self.speed() {
            speed if speed < Fx::ONE && gas == Fx::ZERO => (-back, Fx::ZERO),
            speed if speed < -Fx::ONE => (gas, gas),
            _ => (gas * (Fx::ONE - back), back),
        };
        let drift = pad.down(Button::D) || pad.down(Button::R);
        Pedals {
            steer: -pad.stick().x,
            throttle,
            brake,
            boost: Fx::ZERO,
            pitch: -back,
            drift,
        }
    }

    /// From a pad on the road, and at the end of a drift.
    fn earn_boost(&mut self, track: &Track, cx: &mut Cx<'_, Rally>) {
        let mut grounds = self
            .vehicle
            .wheels
            .iter()
            .filter_map(|wheel| track.terrain().meshes().get(wheel.ground? as usize));
        let mut ticks = if grounds.any(|mesh| mesh.surface == "boost") {
            PAD_BOOST_TICKS
        } else {
            0
        };
        if self.vehicle.drift == 0 {
            let earned = CHARGES[..usize::from(self.charge_level())].last();
            (ticks, self.charge) = (ticks.max(earned.map_or(0, |(_, ticks)| *ticks)), 0);
        } else if !self.vehicle.is_airborne() {
            self.charge = self.charge.saturating_add(1);
        }
        if ticks > self.boost.remaining() {
            if !self.is_boosting() {
                cx.cue(Cue::Boost);
            }
            self.boost = Timer::ticks(ticks);
        }
    }

    fn is_stuck(&mut self, pedals: Pedals) -> bool {
        let is_trying = pedals.throttle != Fx::ZERO || self.body.rotation.up().z < Fx::HALF;
        let (place, ticks) = self.stuck;
        self.stuck = match (self.progress.distance - place).abs() < STUCK.0
            && self.speed().abs() < ROLLING_SPEED
        {
            true => (place, ticks.saturating_add(is_trying.into())),
            false => (self.progress.distance, 0),
        };
        self.stuck.1 >= STUCK.1
    }

    fn rescue(&mut self, track: &Track, tuning: &Tuning) {
        let spot = track.return_point(&self.progress);
        self.progress.distance = spot.distance;
        *self = Self {
            progress: self.progress,
            laps: self.laps,
            times: self.times,
            rescues: self.rescues.saturating_add(1),
            ..Self::rolling(self.seat, spot, track, tuning)
        };
    }

    /// The phase after the physics: notes how far the car has come.
    pub(super) fn follow_track(&mut self, cx: &mut Cx<'_, Rally>) {
        let Some((referee, track)) =
            race(cx.world()).filter(|(it, _)| !matches!(it.stage, Stage::Countdown(_)))
        else {
            return;
        };
        let passed = self.progress.update(track, self.body.position);
        if let (Some(passed), Stage::Racing(_), None) =
            (passed, &referee.stage, self.times.finished)
        {
            self.laps = self.progress.laps() as u8;
            let cue = self.times.note(passed, referee.clock, cx.settings().laps);
            cx.cue(cue);
        }
    }
}

/// The first to have come starts at the back.
fn grid(seat: Seat, track: &Track, world: &World<Rally>) -> Spot {
    track.grid(world.seats().filter(|&other| other > seat).count() as u32)
}

impl Entity<Rally> for Car {
    type Message = ();

    fn seat(&self) -> Option<Seat> {
        Some(self.seat)
    }
}

impl Physical<Rally> for Car {
    fn body(&self) -> &Body {
        &self.body
    }

    fn body_mut(&mut self) -> &mut Body {
        &mut self.body
    }

    fn touched(&mut self, touch: Touch, cx: &mut Cx<'_, Rally>) {
        let jolt = touch.impulse / self.body.mass();
        if jolt >= SPOILING_JOLT {
            self.charge = 0;
        }
        if jolt >= AUDIBLE_JOLT {
            cx.cue(Cue::Crash {
                at: touch.point,
                jolt,
            });
        }
    }
}
