//! Springs and tyres.

use std::f64::consts::TAU;

use instep_core::{Angle, Fx};
use smallvec::SmallVec;

use super::chassis::Chassis;
use super::engine::Traction;
use super::tuning::{Surface, Tuning};
use super::{Vehicle, WheelState};
use crate::Space;
use crate::float::{Vector, fixed, vector};

/// A wheel does not stand on ground that leans from the body's floor by more than this cosine.
/// Standing on a wall would throw the car over it.
const STEEPEST: f64 = 0.6;
/// The dampers act as if a hub moved no faster than this, so that a kerb gives no blow.
const DAMPED_SPEED: f64 = 4.0;
/// The last share of the travel, and how many more springs act there.
const BUMP_STOP: (f64, f64) = (0.25, 4.0);
/// Tyres grip no better under more than this many times their standing load.
const MOST_LOAD: f64 = 2.5;
/// How often each tyre answers the others.
const ROUNDS: u32 = 6;
/// Slower than this, a tyre does not give sideways at all.
const CRAWL: f64 = 0.5;
/// A tyre that slides sideways this much faster than it grips at skids fully.
const FULL_SKID: f64 = 4.0;

/// A wheel that is on the ground.
pub(super) struct Foot {
    wheel: usize,
    pub surface: Surface,
    pub normal: Vector,
    /// From the centre of mass to where its tyre pushes.
    arm: Vector,
    /// The spring's impulse.
    load: f64,
}

pub(super) type Feet = SmallVec<[Foot; 4]>;

/// Finds the ground under each wheel, and lets the springs push.
pub(super) fn stand(
    states: &mut [WheelState],
    chassis: &mut Chassis,
    tuning: &Tuning,
    space: &Space,
) -> Feet {
    let (springs, mut feet) = (tuning.suspension, Feet::new());
    let (travel, rate) = (springs.travel.to_f64(), springs.frequency.to_f64() * TAU);
    let carried = chassis.inertia.mass / states.len() as f64;
    // Any more would overshoot within the tick.
    let damping = (2.0 * springs.damping.to_f64() * rate).min(0.5 / chassis.seconds);
    for (index, (wheel, state)) in tuning.wheels.iter().zip(states).enumerate() {
        let (top, reach) = (
            chassis.pose * vector(wheel.at),
            travel + wheel.radius.to_f64(),
        );
        let before = state.drop.to_f64();
        *state = WheelState {
            drop: springs.travel,
            ground: None,
            skid: Fx::ZERO,
        };
        let Some(terrain) = &space.terrain else {
            continue;
        };
        let ground = terrain.first_crossing(top, -chassis.up * reach, chassis.collides_with);
        let Some(ground) = ground.filter(|ground| ground.normal.dot(chassis.up) > STEEPEST) else {
            continue;
        };
        let drop = ground.share * reach - wheel.radius.to_f64();
        (state.drop, state.ground) = (fixed(drop), Some(ground.mesh));
        let pressed = travel - drop
            + BUMP_STOP.1 * (BUMP_STOP.0 * travel - drop).clamp(0.0, BUMP_STOP.0 * travel);
        let rising = ((before - drop) / chassis.seconds).clamp(-DAMPED_SPEED, DAMPED_SPEED);
        let load = (rate * rate * pressed + damping * rising).max(0.0) * carried * chassis.seconds;
        let arm = top - chassis.up * (ground.share * reach) - chassis.centre;
        chassis.kick(chassis.up * load, arm);
        feet.push(Foot {
            wheel: index,
            surface: tuning.surface(&terrain.meshes()[ground.mesh as usize].surface),
            normal: ground.normal,
            arm: arm - chassis.up * (arm.dot(chassis.up) * (1.0 - springs.lean.to_f64())),
            load,
        });
    }
    feet
}

/// One direction in which a tyre resists sliding.
struct Resistance {
    arm: Vector,
    direction: Vector,
    /// The speed at which it slides, for each unit of impulse that it gives.
    softness: f64,
    /// The impulse that changes that balance by one.
    mass: f64,
    limit: f64,
    impulse: f64,
}

/// Lets the tyres drive, brake and hold the road.
pub(super) fn grip(
    vehicle: &mut Vehicle,
    feet: &Feet,
    chassis: &mut Chassis,
    tuning: &Tuning,
    traction: Traction,
) {
    let (tyres, count) = (tuning.tyres, tuning.wheels.len() as f64);
    let standing = chassis.inertia.mass * chassis.gravity.length() * chassis.seconds / count;
    // Sharing the load evenly keeps the rear from letting go under braking.
    let load = (feet.iter().map(|foot| foot.load).sum::<f64>() / feet.len() as f64)
        .min(MOST_LOAD * standing);
    let driven = tuning.wheels.iter().filter(|wheel| wheel.driven).count() as f64;
    let [cos, sin] =
        [Angle::cos, Angle::sin].map(|of| of(Angle::from_radians(vehicle.wheel_angle)).to_f64());
    let (slip, mut all) = (
        tyres.slip.to_radians().to_f64(),
        SmallVec::<[Resistance; 8]>::new(),
    );
    for foot in feet.iter().filter(|_| load > 0.0) {
        let wheel = &tuning.wheels[foot.wheel];
        let (heading, grip) = match wheel.steers {
            true => (chassis.forward * cos + chassis.left * sin, tyres.grip),
            false => (chassis.forward, tyres.grip * tyres.rear_grip),
        };
        let across = foot.normal.cross(heading).normalize_or_zero();
        let along = across.cross(foot.normal);
        let limit = (grip * foot.surface.grip).to_f64() * load;
        let [rolling, sliding] = [along, across].map(|way| chassis.velocity_at(foot.arm).dot(way));
        let drive = if wheel.driven {
            traction.drive * chassis.seconds / driven
        } else {
            0.0
        };
        chassis.kick(along * drive.clamp(-limit, limit), foot.arm);
        let slowing = |rate: f64| rate * chassis.inertia.mass * chassis.seconds / count;
        let brake = slowing(traction.braking).min(limit)
            + slowing(foot.surface.drag.to_f64() * rolling.abs());
        let hold = if vehicle.drift == 0 { limit } else { 0.0 };
        let softness = slip * (rolling.abs() - CRAWL).max(0.0) / (grip.to_f64() * load).max(1e-12);
        for (direction, softness, limit) in [(along, 0.0, brake), (across, softness, hold)] {
            let mass = 1.0 / (chassis.inertia.yielding(foot.arm, direction) + softness).max(1e-12);
            all.push(Resistance {
                arm: foot.arm,
                direction,
                softness,
                mass,
                limit,
                impulse: 0.0,
            });
        }
        let strain = drive.abs().max(if rolling.abs() > 1.0 {
            slowing(traction.braking)
        } else {
            0.0
        });
        let skid = ((sliding.abs() - slip * rolling.abs()) / FULL_SKID)
            .max(strain / limit.max(1e-12) - 1.0);
        vehicle.wheels[foot.wheel].skid = fixed(skid.clamp(0.0, 1.0));
    }
    for _ in 0..ROUNDS {
        for it in &mut all {
            let excess = chassis.velocity_at(it.arm).dot(it.direction) + it.softness * it.impulse;
            let impulse = (it.impulse - excess * it.mass).min(it.limit).max(-it.limit);
            chassis.kick(it.direction * (impulse - it.impulse), it.arm);
            it.impulse = impulse;
        }
    }
}
