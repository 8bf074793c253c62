//! Revs and gears.

use std::f64::consts::TAU;

use instep_core::Fx;

use super::chassis::Chassis;
use super::tuning::{Engine, Tuning};
use super::{Pedals, Vehicle};
use crate::float::{fixed, lerp};

/// The share of the red line at which it shifts up, and what the lower gear must be under to shift down.
const SHIFT_UP: f64 = 0.96;
const SHIFT_DOWN: f64 = 0.8;
/// The share of the red line at which the clutch slips as it pulls away.
const PULLING_AWAY: f64 = 0.45;
/// How quickly the revs follow, a second.
const RESPONSE: f64 = 14.0;

/// What is asked of the tyres.
#[derive(Clone, Copy)]
pub(super) struct Traction {
    /// A force.
    pub drive: f64,
    /// An acceleration.
    pub braking: f64,
}

impl Vehicle {
    pub(super) fn run_engine(
        &mut self,
        chassis: &mut Chassis,
        tuning: &Tuning,
        pedals: Pedals,
        is_grounded: bool,
    ) -> Traction {
        let braking = (tuning.tyres.brakes * pedals.brake).to_f64();
        let wheel = tuning.wheels.iter().find(|wheel| wheel.driven);
        let (Some(engine), Some(wheel)) = (
            tuning.engine.as_ref().filter(|it| !it.gears.is_empty()),
            wheel,
        ) else {
            return Traction {
                drive: 0.0,
                braking,
            };
        };
        let (radius, redline, throttle) = (
            wheel.radius.to_f64(),
            engine.redline.to_f64(),
            pedals.throttle.to_f64(),
        );
        let ratio = |gear: i8| {
            engine.gears[usize::from(gear.unsigned_abs()).clamp(1, engine.gears.len()) - 1].to_f64()
        };
        let speed = chassis.forward_speed();
        let revs = |gear: i8| {
            (speed * f64::from(gear.signum())).max(0.0) / radius * ratio(gear) * 60.0
                / TAU
                / redline
        };

        self.shifting = (self.shifting - fixed(chassis.seconds)).max(Fx::ZERO);
        match self.gear {
            _ if throttle < 0.0 => self.gear = -1,
            ..=0 if throttle > 0.0 => self.gear = 1,
            _ if !is_grounded || self.shifting > Fx::ZERO => {}
            gear @ 1.. if revs(gear) > SHIFT_UP && (gear as usize) < engine.gears.len() => {
                (self.gear, self.shifting) = (gear.saturating_add(1), engine.shift_time);
            }
            gear @ 2.. if revs(gear - 1) < SHIFT_DOWN => self.gear -= 1,
            _ => {}
        }
        let free = if is_grounded { PULLING_AWAY } else { 1.0 } * throttle.abs();
        let share = revs(self.gear).max(free);
        let wanted = (share.min(1.0) * redline).max(engine.idle.to_f64());
        self.rpm = fixed(lerp(
            self.rpm.to_f64(),
            wanted,
            (RESPONSE * chassis.seconds).min(1.0),
        ));

        if is_grounded {
            chassis.accelerate(chassis.forward * (engine.boost * pedals.boost).to_f64());
        }
        let torque = if self.shifting > Fx::ZERO {
            0.0
        } else {
            torque(engine, share)
        };
        Traction {
            drive: torque * throttle * ratio(self.gear) / radius,
            braking: braking + engine.braking.to_f64() * (1.0 - throttle.abs() * 4.0).max(0.0),
        }
    }
}

/// At this share of the red line. It fades just beyond.
fn torque(engine: &Engine, share: f64) -> f64 {
    let last = engine.torque.len().saturating_sub(1);
    let place = share.min(1.0) * last as f64;
    let at = |index: usize| {
        engine
            .torque
            .get(index.min(last))
            .map_or(0.0, |it| it.to_f64())
    };
    let below = place as usize;
    lerp(at(below), at(below + 1), place - below as f64) * ((1.02 - share) * 50.0).clamp(0.0, 1.0)
}
