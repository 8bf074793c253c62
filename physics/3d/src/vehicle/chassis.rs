//! A vehicle's body during one tick, in floats.

use crate::body::Inertia;
use crate::float::{Pose, Vector, fixed_vector, vector};
use crate::{Body, Layers, Space};

/// Gathers impulses, and knows the speed that they leave at the end of the tick. Tyres act on that
/// speed, with gravity already in it: or else a parked car would creep.
pub(super) struct Chassis {
    pub seconds: f64,
    pub gravity: Vector,
    pub pose: Pose,
    pub centre: Vector,
    pub forward: Vector,
    pub left: Vector,
    pub up: Vector,
    pub inertia: Inertia,
    pub collides_with: Layers,
    pub velocity: Vector,
    pub spin: Vector,
    impulse: Vector,
    angular_impulse: Vector,
}

impl Chassis {
    pub fn new(body: &Body, space: &Space, tick_rate: u32) -> Self {
        let (pose, inertia, seconds) = (
            body.pose(),
            body.inertia(),
            1.0 / f64::from(tick_rate.max(1)),
        );
        let (gain, spin_gain) = body.gains(&inertia, vector(space.gravity), seconds);
        Self {
            seconds,
            gravity: vector(space.gravity) * body.gravity_scale.to_f64(),
            pose,
            centre: pose * body.shape.mass().centre,
            forward: pose.rotation * Vector::X,
            left: pose.rotation * Vector::Y,
            up: pose.rotation * Vector::Z,
            inertia,
            collides_with: body.collides_with,
            velocity: vector(body.velocity) + gain,
            spin: vector(body.spin) + spin_gain,
            impulse: Vector::ZERO,
            angular_impulse: Vector::ZERO,
        }
    }

    pub fn forward_speed(&self) -> f64 {
        self.velocity.dot(self.forward)
    }

    pub fn velocity_at(&self, arm: Vector) -> Vector {
        self.velocity + self.spin.cross(arm)
    }

    pub fn kick(&mut self, impulse: Vector, arm: Vector) {
        self.impulse += impulse;
        self.velocity += impulse * self.inertia.per_impulse;
        self.twist(arm.cross(impulse));
    }

    pub fn accelerate(&mut self, acceleration: Vector) {
        self.kick(
            acceleration * (self.inertia.mass * self.seconds),
            Vector::ZERO,
        );
    }

    /// Changes the spin at this rate.
    pub fn turn(&mut self, acceleration: Vector) {
        if self.inertia.moments != Vector::ZERO {
            self.twist(self.inertia.per_twist.inverse() * acceleration * self.seconds);
        }
    }

    fn twist(&mut self, angular_impulse: Vector) {
        self.angular_impulse += angular_impulse;
        self.spin += self.inertia.per_twist * angular_impulse;
    }

    /// Leaves all that was gathered to the physics phase.
    pub fn load(self, body: &mut Body) {
        body.push(fixed_vector(self.impulse / self.seconds));
        body.twist(fixed_vector(self.angular_impulse / self.seconds));
    }
}
