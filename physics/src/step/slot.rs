//! A body during a step.

use instep_core::{Angle, AnyId, Fx};
use rapier2d_f64::math::{Pose, Vector};
use rapier2d_f64::parry::bounding_volume::Aabb;

use super::Scale;
use crate::float::{fixed, fixed_vector, pose, vector};
use crate::shape::Geometry;
use crate::{Body, Layers, Motion, Terrain};

/// Damping stops a body that is slower than this, in metres or radians a second.
const CRAWL: f64 = 0.002;

pub(super) struct Slot {
    pub id: AnyId,
    pub geometry: Geometry,
    pub pose: Pose,
    pub inner_radius: f64,
    pub outer_radius: f64,
    /// All that it could reach in free flight, and half the margin.
    pub bounds: Aabb,
    pub motion: Motion,
    pub sensor: bool,
    pub upright: bool,
    pub layers: Layers,
    pub collides_with: Layers,
    pub density: Fx,
    pub friction: Fx,
    pub bounciness: Fx,
    /// What gravity and forces add to the velocity during the tick.
    pub gain: Vector,
    /// The velocity and spin at the end of the tick: of free flight, until the solver has run.
    pub velocity: Vector,
    pub spin: f64,
    /// How far it goes during the tick, likewise.
    pub shift: Vector,
    pub turn: Angle,
    /// Whether it goes to the solver.
    pub solved: bool,
    /// Whether the body is still and nothing was applied to it.
    undisturbed: bool,
}

impl Slot {
    #[inline]
    pub fn new(id: AnyId, body: &Body, scale: Scale) -> Self {
        let geometry = body.shape.geometry();
        let (inner_radius, outer_radius) = geometry.radii();
        let (gain, spin_gain) = gains(body, &geometry, scale);
        let (velocity, spin) = match body.motion {
            Motion::Static => (Vector::ZERO, 0.0),
            _ => (
                (vector(body.velocity) + gain).clamp_length_max(scale.top_speed()),
                (body.spin.to_f64() + spin_gain).clamp(-scale.top_spin(), scale.top_spin()),
            ),
        };
        let angle = if geometry.is_round() {
            Angle::ZERO
        } else {
            body.angle
        };
        let mut slot = Self {
            id,
            geometry,
            pose: pose(body.position, angle),
            inner_radius,
            outer_radius,
            bounds: Aabb::new_invalid(),
            motion: body.motion,
            sensor: body.sensor,
            upright: body.upright,
            layers: body.layers,
            collides_with: body.collides_with,
            density: body.density,
            friction: body.friction,
            bounciness: body.bounciness,
            gain: gain.clamp_length_max(scale.top_speed()),
            velocity,
            spin,
            shift: velocity * scale.seconds,
            turn: Angle::from_radians(fixed(spin * scale.seconds)),
            solved: false,
            undisturbed: body.is_still() && body.load.is_none(),
        };
        slot.bounds = slot.swept_bounds(scale);
        slot
    }

    #[inline]
    fn swept_bounds(&self, scale: Scale) -> Aabb {
        let now = match self.geometry {
            Geometry::Ball(ball) => {
                Aabb::from_half_extents(self.pose.translation, Vector::splat(ball.radius))
            }
            _ => self.geometry.shape().compute_aabb(&self.pose),
        };
        let room = Vector::splat(self.swing(scale) + scale.margin() / 2.0);
        let (back, ahead) = (self.shift.min(Vector::ZERO), self.shift.max(Vector::ZERO));
        Aabb::new(now.mins + back - room, now.maxs + ahead + room)
    }

    /// How far its spin can move its outline during the tick.
    #[inline]
    pub fn swing(&self, scale: Scale) -> f64 {
        if self.geometry.is_round() {
            0.0
        } else {
            self.spin.abs() * scale.seconds * self.outer_radius
        }
    }

    pub fn is_dynamic(&self) -> bool {
        self.motion == Motion::Dynamic
    }

    /// How readily an impulse moves it and spins it.
    pub fn inverse_mass_and_inertia(&self) -> (f64, f64) {
        if !self.is_dynamic() {
            return (0.0, 0.0);
        }
        let (mass, inertia) = self.geometry.mass_and_inertia(self.density);
        (1.0 / mass, if self.upright { 0.0 } else { 1.0 / inertia })
    }

    pub fn is_fast(&self) -> bool {
        self.shift.length_squared() > self.inner_radius * self.inner_radius
    }

    pub fn is_idle(&self) -> bool {
        self.undisturbed && !self.solved && self.velocity == Vector::ZERO
    }

    /// Keeps its centre from crossing a wall. Contacts are found before the solver runs, so they
    /// miss a body that a blow launches, or that a crowd squeezes through.
    pub fn stop_short_of(&mut self, terrain: &Terrain) {
        let crossing =
            terrain.first_crossing(self.pose.translation, self.shift, self.collides_with);
        if let Some((share, normal, _)) = crossing.filter(|_| self.is_dynamic() && !self.sensor) {
            let clearance = self.inner_radius / self.shift.dot(normal).abs();
            self.shift *= (share - clearance).max(0.0);
        }
    }

    #[inline]
    pub fn write(&self, body: &mut Body, scale: Scale) {
        body.load = None;
        if self.motion == Motion::Static {
            return;
        }
        body.position += fixed_vector(self.shift);
        body.angle += self.turn;
        let kept = |damping: Fx, speed_squared: f64, crawl: f64| {
            if damping <= Fx::ZERO || !self.is_dynamic() {
                1.0
            } else if speed_squared < crawl * crawl && self.gain == Vector::ZERO {
                0.0
            } else {
                1.0 / (1.0 + damping.to_f64() * scale.seconds)
            }
        };
        let velocity = self.velocity.clamp_length_max(scale.top_speed());
        let share = kept(body.damping, velocity.length_squared(), CRAWL * scale.metre);
        body.velocity = fixed_vector(velocity * share);
        let spin = self.spin.clamp(-scale.top_spin(), scale.top_spin());
        body.spin = fixed(spin * kept(body.spin_damping, spin * spin, CRAWL));
    }
}

/// What gravity and the body's load add to its velocity and its spin in one tick.
#[inline]
fn gains(body: &Body, geometry: &Geometry, scale: Scale) -> (Vector, f64) {
    if body.motion != Motion::Dynamic {
        return (Vector::ZERO, 0.0);
    }
    let fall = scale.gravity * (body.gravity_scale.to_f64() * scale.seconds);
    let Some(load) = body.load else {
        return (fall, 0.0);
    };
    let (mass, inertia) = geometry.mass_and_inertia(body.density);
    let torque = if body.upright {
        0.0
    } else {
        load.torque.to_f64()
    };
    (
        fall + vector(load.force) * (scale.seconds / mass),
        torque * scale.seconds / inertia,
    )
}
