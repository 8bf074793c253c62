//! A body during a step.

use std::f64::consts::FRAC_PI_4;

use instep_core::{Angle, AnyId, Fx, Vec2};
use rapier2d_f64::math::{Pose, Vector};
use rapier2d_f64::parry::bounding_volume::{Aabb, BoundingVolume};

use super::Scale;
use super::hull::Hull;
use super::patch::Side;
use crate::float::{fixed, fixed_vector, pose, vector};
use crate::geometry::{Convex, Geometry};
use crate::{Body, Layers, Motion, Terrain};

/// Damping stops a body that is slower than this, in metres or radians a second.
const CRAWL: f64 = 0.002;

pub(super) struct Slot {
    pub id: AnyId,
    pub geometry: Geometry,
    /// That of a ball is not turned.
    pub pose: Pose,
    pub angle: Angle,
    /// The point about which it turns.
    pub centre: Vector,
    pub inner_radius: f64,
    pub outer_radius: f64,
    /// All that it could reach on its path, and half the margin.
    pub bounds: Aabb,
    /// The shift for which its contacts are found, and whether that has yet to be done.
    path: Vector,
    pub has_new_path: bool,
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
    /// The velocity and spin at the end of a tick of free flight.
    pub free: (Vector, f64),
    /// The same, until the solver has run.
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
        let pose = pose(body.position, angle);
        let (centre, outer_radius) = match geometry {
            Geometry::Compound(_) if body.motion == Motion::Dynamic => {
                let centre = geometry.centre();
                (pose * centre, outer_radius + centre.length())
            }
            _ => (pose.translation, outer_radius),
        };
        let mut slot = Self {
            id,
            geometry,
            pose,
            angle: body.angle,
            centre,
            inner_radius,
            outer_radius,
            path: velocity * scale.seconds,
            has_new_path: true,
            free: (velocity, spin),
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
        let others = 1..self.geometry.part_count();
        others.fold(self.bounds_of(0, scale), |all, part| {
            all.merged(&self.bounds_of(part, scale))
        })
    }

    #[inline]
    fn bounds_of(&self, part: usize, scale: Scale) -> Aabb {
        let now = match self.geometry.part(part, &self.pose) {
            (Convex::Ball(ball), pose) => {
                Aabb::from_half_extents(pose.translation, Vector::splat(ball.radius))
            }
            (convex, pose) => convex.shape().compute_aabb(&pose),
        };
        let room = Vector::splat(self.swing(scale) + scale.margin() / 2.0);
        let (back, ahead) = (self.shift.min(Vector::ZERO), self.shift.max(Vector::ZERO));
        Aabb::new(now.mins + back - room, now.maxs + ahead + room)
    }

    /// The parts that may reach into `bounds`, which the whole is known to.
    #[inline]
    pub fn parts_in(&self, bounds: &Aabb, scale: Scale) -> impl Iterator<Item = usize> {
        let count = self.geometry.part_count();
        (0..count).filter(move |&part| count == 1 || self.bounds_of(part, scale).intersects(bounds))
    }

    #[inline]
    pub fn side(&self, part: usize, scale: Scale) -> Side {
        Side {
            hull: Hull::of(self.geometry.part(part, &self.pose)),
            centre: self.centre,
            shift: self.shift,
            swing: self.swing(scale),
        }
    }

    /// Its shift, and its turn in radians.
    #[inline]
    pub fn moved(&self) -> (Vector, f64) {
        (self.shift, self.turn.to_radians().to_f64())
    }

    /// Sets those, within the limits of speed.
    #[inline]
    pub fn move_by(&mut self, shift: Vector, radians: f64, scale: Scale) {
        let shift = shift.clamp_length_max(scale.top_speed() * scale.seconds);
        self.shift = if shift.is_finite() {
            shift
        } else {
            Vector::ZERO
        };
        self.turn = Angle::from_radians(fixed(radians.clamp(-FRAC_PI_4, FRAC_PI_4)));
    }

    /// Sets its velocity and spin. Platforms differ in the sign of a NaN, so none may be sorted later.
    #[inline]
    pub fn leave_with(&mut self, velocity: Vector, spin: f64, scale: Scale) {
        (self.velocity, self.spin) = match velocity.is_finite() && spin.is_finite() {
            true => (velocity, spin.clamp(-scale.top_spin(), scale.top_spin())),
            false => (Vector::ZERO, 0.0),
        };
    }

    /// Takes its shift for its path if that leads where its contacts were not looked for.
    #[inline]
    pub fn check_path(&mut self, scale: Scale) -> bool {
        self.has_new_path = self.solved && self.is_dynamic() && self.shift != Vector::ZERO && {
            let share =
                self.shift.dot(self.path) / self.path.length_squared().max(f64::MIN_POSITIVE);
            let astray = self.shift - self.path * share.clamp(0.0, 1.0);
            astray.length_squared() > scale.margin() * scale.margin()
        };
        if self.has_new_path {
            self.path = self.shift;
            self.bounds = self.swept_bounds(scale);
        }
        self.has_new_path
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

    /// Keeps the middle of each part from crossing a wall, whatever the solver has left undone.
    pub fn stop_short_of(&mut self, terrain: &Terrain) {
        if !self.is_dynamic() || self.sensor || self.shift == Vector::ZERO {
            return;
        }
        for (convex, pose) in self.geometry.parts(&self.pose) {
            let crossing = terrain.first_crossing(pose.translation, self.shift, self.collides_with);
            if let Some((share, normal, _)) = crossing {
                let clearance = convex.radii().0 / self.shift.dot(normal).abs();
                self.shift *= (share - clearance).max(0.0);
            }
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
        if self.centre != self.pose.translation && self.turn != Angle::ZERO {
            let arm = self.centre - self.pose.translation;
            body.position += fixed_vector(arm - pose(Vec2::ZERO, self.turn).rotation * arm);
        }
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
