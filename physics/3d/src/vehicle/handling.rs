//! Steering, drifts and flight.

use instep_core::{Angle, Fx, fx};

use super::chassis::Chassis;
use super::tuning::{Air, Drift, Steering, Tuning};
use super::wheels::Feet;
use super::{Pedals, Vehicle};
use crate::float::{Vector, fixed, lerp};

/// Full steering asks for this share of the grip, so that the limit can be felt.
const FULL_STEERING: f64 = 1.1;
/// The least steering that begins a drift, and the share of its least speed at which it ends.
const DRIFT_STEERING: Fx = fx!(0.25);
const DRIFT_ENDS: f64 = 0.7;
/// How quickly a drift takes up its angle, and a caught slide loses its own, a second.
const SWINGING: f64 = 4.0;
/// How quickly the spin follows in a drift, a second.
const DRIFT_RESPONSE: f64 = 12.0;
/// The assist fades in between these speeds: slower, a car slips sideways by its geometry alone.
const ASSISTED: (f64, f64) = (6.0, 14.0);
/// How quickly spin dies away in flight, a second.
const FLIGHT_DAMPING: f64 = 4.0;
/// Past this cosine from upright, a car lies on its side or its roof.
const OVERTURNED: f64 = 0.5;

impl Vehicle {
    pub(super) fn handle(
        &mut self,
        chassis: &mut Chassis,
        tuning: &Tuning,
        pedals: Pedals,
        feet: &Feet,
    ) {
        let (air, speed, mass) = (tuning.air, chassis.velocity.length(), chassis.inertia.mass);
        let drag = (air.drag.to_f64() * speed / mass).min(1.0 / chassis.seconds);
        chassis.accelerate(-chassis.velocity * drag);
        let footing = feet.len() as f64 / tuning.wheels.len().max(1) as f64;
        let downforce = air.downforce.to_f64() * speed * speed / mass;
        chassis.accelerate(-chassis.up * (downforce * footing));
        // How hard the tyres can turn it on a road, and on this ground.
        let on_road = tuning.tyres.grip.to_f64() * (chassis.gravity.length() + downforce);
        let surface = feet
            .iter()
            .map(|foot| foot.surface.grip.to_f64())
            .sum::<f64>()
            / feet.len().max(1) as f64;
        if let Some(steering) = tuning.steering {
            self.turn_wheels(
                chassis,
                tuning,
                steering,
                pedals.steer,
                on_road * if feet.is_empty() { 1.0 } else { surface },
            );
        }
        self.drift = match tuning
            .drift
            .filter(|_| pedals.drift)
            .map(|drift| drift.speed.to_f64())
        {
            Some(least) if self.drift != 0 && chassis.forward_speed() > least * DRIFT_ENDS => {
                self.drift.signum()
            }
            Some(least)
                if chassis.forward_speed() > least
                    && footing > 0.0
                    && pedals.steer.abs() > DRIFT_STEERING =>
            {
                pedals.steer.signum().to_int() as i8
            }
            _ => 0,
        };
        if footing < 0.5 {
            self.fly(chassis, air, pedals.pitch);
        } else if let Some(drift) = tuning.drift.filter(|_| self.drift != 0) {
            let normal = feet
                .iter()
                .map(|foot| foot.normal)
                .sum::<Vector>()
                .normalize_or_zero();
            self.slide(chassis, drift, normal, on_road * surface * footing);
        } else if let Some(steering) = tuning.steering {
            self.catch_slide(chassis, steering.assist.to_f64() * footing);
        }
    }

    fn turn_wheels(
        &mut self,
        chassis: &Chassis,
        tuning: &Tuning,
        steering: Steering,
        wanted: Fx,
        grip: f64,
    ) {
        // The wheel comes back twice as fast as it is turned.
        let pace = if (wanted - self.steer) * self.steer < Fx::ZERO {
            2.0
        } else {
            1.0
        };
        let step = (pace * chassis.seconds / steering.time.to_f64().max(1e-3)).min(2.0);
        self.steer = self.steer.move_towards(wanted, fixed(step));
        let places = || tuning.wheels.iter().map(|wheel| wheel.at.x.to_f64());
        let wheelbase =
            (places().fold(f64::MIN, f64::max) - places().fold(f64::MAX, f64::min)).max(0.1);
        let at_lock = steering.lock.sin().to_f64() / wheelbase;
        let speed = chassis.forward_speed();
        let sharpest = at_lock.min(FULL_STEERING * grip / (speed * speed).max(1e-6));
        let angle = Angle::atan2(
            fixed(sharpest * wheelbase),
            steering
                .lock
                .cos()
                .lerp(Fx::ONE, fixed(1.0 - sharpest / at_lock)),
        );
        self.sharpest = fixed(sharpest);
        self.wheel_angle = angle.to_radians() * self.steer;
    }

    /// The tyres let go: the path bends as steered, and the nose swings inside it.
    fn slide(&self, chassis: &mut Chassis, drift: Drift, normal: Vector, grip: f64) {
        let side = f64::from(self.drift);
        let into = (self.steer.to_f64() * side + 1.0) / 2.0;
        let turning = side * grip * lerp(drift.widest.to_f64(), drift.tightest.to_f64(), into);
        chassis.accelerate(normal.cross(chassis.velocity).normalize_or_zero() * turning);
        let angle = side * drift.angle.sin().to_f64() * lerp(0.5, 1.0, into);
        let spin = turning / chassis.velocity.length() + SWINGING * (angle - slip(chassis));
        steer_spin(chassis, spin, DRIFT_RESPONSE);
    }

    fn catch_slide(&self, chassis: &mut Chassis, assist: f64) {
        let speed = chassis.forward_speed();
        let share = ((speed - ASSISTED.0) / (ASSISTED.1 - ASSISTED.0)).clamp(0.0, 1.0);
        let spin = speed * (self.sharpest * self.steer).to_f64() - SWINGING / 2.0 * slip(chassis);
        steer_spin(chassis, spin, assist * share);
    }

    fn fly(&self, chassis: &mut Chassis, air: Air, pitch: Fx) {
        let level = (-chassis.gravity).normalize_or(chassis.up);
        let righting = match chassis.up.dot(level) < OVERTURNED {
            true => chassis.up.cross(level).normalize_or(chassis.forward) * 5.0,
            false => chassis.up.cross(level),
        };
        let flown = chassis.left * (air.pitch * pitch).to_f64()
            + chassis.up * (air.yaw * self.steer).to_f64();
        let damping = if air.levelling > Fx::ZERO {
            FLIGHT_DAMPING.min(1.0 / chassis.seconds)
        } else {
            0.0
        };
        chassis.turn(righting * air.levelling.to_f64() + flown - chassis.spin * damping);
    }
}

/// The sine of how far the nose points to the left of the path.
fn slip(chassis: &Chassis) -> f64 {
    -chassis.velocity.normalize_or_zero().dot(chassis.left)
}

fn steer_spin(chassis: &mut Chassis, wanted: f64, response: f64) {
    chassis.turn(
        chassis.up * (wanted - chassis.spin.dot(chassis.up)) * response.min(1.0 / chassis.seconds),
    );
}
