//! A vehicle on ray-cast wheels.
//!
//! | Module | Holds |
//! |---|---|
//! | `tuning` | the file |
//! | `chassis` | the body in floats, and the impulses that it gathers |
//! | `wheels` | springs and tyres |
//! | `engine` | revs and gears |
//! | `handling` | steering, drifts and flight |

mod chassis;
mod engine;
mod handling;
pub mod tuning;
mod wheels;

use instep_core::{Fx, State, Vec3};

use self::chassis::Chassis;
use self::tuning::Tuning;
use crate::float::{fixed, vector};
use crate::{Body, Space};

/// What a driver does during a tick. Each number is held to its range.
#[doc(alias = "controls")]
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct Pedals {
    /// From −1, to the right, to 1.
    pub steer: Fx,
    /// From −1, in reverse, to 1.
    pub throttle: Fx,
    /// From 0 to 1. It holds a vehicle still.
    pub brake: Fx,
    /// From 0 to 1.
    pub boost: Fx,
    /// In flight: from −1, nose up, to 1.
    pub pitch: Fx,
    /// A drift begins if this is held while steering at speed, and lasts as long as it is held.
    #[doc(alias = "handbrake")]
    pub drift: bool,
}

/// What a vehicle keeps beside its [`Body`].
#[doc(alias = "car")]
#[derive(State, Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct Vehicle {
    /// Where the steering is, from −1, to the right, to 1.
    pub steer: Fx,
    /// How far that turns the wheels, in radians to the left.
    pub wheel_angle: Fx,
    /// From 1 up, or −1 for reverse.
    pub gear: i8,
    /// The engine's revs a minute.
    pub rpm: Fx,
    /// 1 in a drift to the left, −1 to the right, and else 0.
    pub drift: i8,
    /// How far it has rolled forward. Over a wheel's radius, that is the wheel's turn in radians.
    pub rolled: Fx,
    /// In the order of [`Tuning::wheels`].
    pub wheels: Vec<WheelState>,
    /// Seconds until the new gear is in.
    shifting: Fx,
    /// The curvature of its path at full steering.
    sharpest: Fx,
}

/// One wheel of a [`Vehicle`].
#[derive(State, Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct WheelState {
    /// How far the hub is below [`Wheel::at`](tuning::Wheel::at).
    pub drop: Fx,
    /// What it is on, as a place in [`Terrain::meshes`](crate::Terrain::meshes).
    pub ground: Option<u32>,
    /// From 0, while it grips, to 1.
    pub skid: Fx,
}

impl Vehicle {
    /// One that stands in first gear, to go with [`Tuning::body`].
    pub fn new(tuning: &Tuning) -> Self {
        let wheel = WheelState {
            drop: tuning.standing_drop(),
            ground: None,
            skid: Fx::ZERO,
        };
        Self {
            steer: Fx::ZERO,
            wheel_angle: Fx::ZERO,
            gear: 1,
            rpm: tuning
                .engine
                .as_ref()
                .map_or(Fx::ZERO, |engine| engine.idle),
            drift: 0,
            rolled: Fx::ZERO,
            wheels: vec![wheel; tuning.wheels.len()],
            shifting: Fx::ZERO,
            sharpest: Fx::ZERO,
        }
    }

    /// Pushes `body` as springs, tyres, engine and air do. Call it once a tick, after any other
    /// push and before the physics phase, with that phase's `space` and the game's tick rate.
    pub fn drive(
        &mut self,
        body: &mut Body,
        tuning: &Tuning,
        pedals: Pedals,
        space: &Space,
        tick_rate: u32,
    ) {
        let (signed, plain) = (
            |it: Fx| it.clamp(-Fx::ONE, Fx::ONE),
            |it: Fx| it.clamp(Fx::ZERO, Fx::ONE),
        );
        let pedals = Pedals {
            steer: signed(pedals.steer),
            throttle: signed(pedals.throttle),
            pitch: signed(pedals.pitch),
            brake: plain(pedals.brake),
            boost: plain(pedals.boost),
            drift: pedals.drift,
        };
        if self.wheels.len() != tuning.wheels.len() {
            self.wheels = Self::new(tuning).wheels;
        }
        let mut chassis = Chassis::new(body, space, tick_rate);
        let feet = wheels::stand(&mut self.wheels, &mut chassis, tuning, space);
        let traction = self.run_engine(&mut chassis, tuning, pedals, !feet.is_empty());
        self.handle(&mut chassis, tuning, pedals, &feet);
        wheels::grip(self, &feet, &mut chassis, tuning, traction);
        self.rolled += fixed(chassis.forward_speed() * chassis.seconds);
        chassis.load(body);
    }

    /// Whether no wheel is on the ground.
    pub fn is_airborne(&self) -> bool {
        self.wheels.iter().all(|wheel| wheel.ground.is_none())
    }

    /// The [steering](Pedals::steer) that takes it through `point` on an arc, for a bot.
    #[doc(alias = "pure_pursuit")]
    pub fn steer_towards(&self, body: &Body, point: Vec3) -> Fx {
        let way = body.pose().inverse_transform_point(vector(point));
        let curvature = 2.0 * way.y / (way.x * way.x + way.y * way.y).max(0.01);
        match way.x > 0.0 {
            true => fixed((curvature / self.sharpest.to_f64().max(1e-6)).clamp(-1.0, 1.0)),
            false => fixed(way.y.signum()),
        }
    }
}
