//! A body during a step.

use std::f64::consts::FRAC_PI_4;

use instep_core::{AnyId, Fx};
use rapier3d_f64::parry::bounding_volume::{Aabb, BoundingVolume};

use super::{Event, MARGIN, TOP_SPEED};
use crate::body::{Inertia, KeptImpulse};
use crate::float::{Pose, Rotation, Vector, fixed_rotation, fixed_vector, vector};
use crate::shape::Solid;
use crate::{Body, Layers, Motion, Other, Shape, Terrain};

/// Damping stops a body that is slower than this, in metres or radians a second.
const CRAWL: f64 = 0.002;
/// How far its centre is kept from a mesh that it would have crossed.
const CLEARANCE: f64 = 0.01;

/// How fast a body goes and spins.
#[derive(Clone, Copy, Default, PartialEq)]
pub(super) struct Speed {
    pub velocity: Vector,
    pub spin: Vector,
}

impl Speed {
    pub fn at(self, arm: Vector) -> Vector {
        self.velocity + self.spin.cross(arm)
    }

    /// The limit on spin is rapier's own, so that a body spins alike whether or not it touches anything.
    fn limited(self, seconds: f64) -> Self {
        Self {
            velocity: self.velocity.clamp_length_max(TOP_SPEED),
            spin: self.spin.clamp_length_max(FRAC_PI_4 / seconds),
        }
    }
}

pub(crate) struct Slot {
    pub(crate) id: AnyId,
    pub(crate) events: Vec<Event>,
    pub(super) shape: Shape,
    pub(super) pose: Pose,
    /// Of its mass, in the world.
    pub(super) centre: Vector,
    pub(super) inertia: Inertia,
    pub(super) motion: Motion,
    pub(super) sensor: bool,
    pub(super) layers: Layers,
    pub(super) collides_with: Layers,
    pub(super) material: (Fx, Fx),
    /// What gravity and forces add to the velocity during the tick.
    pub(super) gain: Vector,
    /// At the end of the tick: in free flight, and as far as is known.
    pub(super) free: Speed,
    pub(super) speed: Speed,
    /// How far its centre goes during the tick, and how it turns, as far as is known.
    pub(super) shift: Vector,
    pub(super) turn: Rotation,
    /// How far that turn can move its surface.
    pub(super) swing: f64,
    /// All that it could reach, and half the margin.
    pub(super) bounds: Aabb,
    /// Whether contacts have yet to be looked for along `shift`.
    pub(super) is_searching: bool,
    /// Whether it goes to the solver.
    pub(super) solved: bool,
    /// As the body has them, until `touches` has run.
    pub(super) touching: Vec<Other>,
    pub(super) impulses: Vec<KeptImpulse>,
    /// Whether the body is still and nothing was applied to it.
    undisturbed: bool,
}

impl Slot {
    pub(super) fn new(id: AnyId, body: &Body, gravity: Vector, seconds: f64) -> Self {
        let (pose, inertia) = (body.pose(), body.inertia());
        let (gain, spin_gain) = body.gains(&inertia, gravity, seconds);
        let free = match body.motion {
            Motion::Static => Speed::default(),
            _ => Speed {
                velocity: vector(body.velocity) + gain,
                spin: vector(body.spin) + spin_gain,
            }
            .limited(seconds),
        };
        let mut slot = Self {
            id,
            events: Vec::new(),
            shape: body.shape.clone(),
            pose,
            centre: pose * body.shape.mass().centre,
            inertia,
            motion: body.motion,
            sensor: body.sensor,
            layers: body.layers,
            collides_with: body.collides_with,
            material: (body.friction, body.bounciness),
            gain: gain.clamp_length_max(TOP_SPEED),
            free,
            speed: free,
            shift: free.velocity * seconds,
            turn: turn_by(free.spin * seconds),
            swing: 0.0,
            bounds: Aabb::new_invalid(),
            is_searching: true,
            solved: false,
            touching: body.touching.clone(),
            impulses: body.impulses.clone(),
            undisturbed: body.is_still() && body.load.is_none() && body.impulses.is_empty(),
        };
        slot.extend_reach();
        slot
    }

    fn extend_reach(&mut self) {
        self.swing = 2.0 * self.turn.xyz().length() * self.shape.swing_radius();
        let solids = self.shape.solids().iter();
        self.bounds = solids.fold(self.bounds, |all, solid| all.merged(&self.reach_of(solid)));
    }

    /// All that one of its parts could reach, and half the margin.
    pub(super) fn reach_of(&self, solid: &Solid) -> Aabb {
        let now = solid.shape.compute_aabb(&(self.pose * solid.pose));
        now.merged(&now.translated(self.shift))
            .loosened(self.swing + MARGIN / 2.0)
    }

    /// Takes what the solver gave.
    pub(super) fn deflect(&mut self, speed: Speed, shift: Vector, turn: Rotation) {
        self.is_searching = shift.distance(self.shift) > 2.0 * MARGIN;
        (self.speed, self.shift, self.turn) = (speed, shift, turn);
        if self.is_searching {
            self.extend_reach();
        }
    }

    /// How far the point at `arm` goes during the tick.
    pub(super) fn shift_at(&self, arm: Vector) -> Vector {
        self.shift + (self.turn.xyz() * 2.0).cross(arm)
    }

    pub(super) fn is_dynamic(&self) -> bool {
        self.motion == Motion::Dynamic
    }

    /// Whether there is anything to [`write`](Self::write).
    pub(crate) fn has_news(&self) -> bool {
        !self.undisturbed
            || self.solved
            || self.speed != Speed::default()
            || !self.events.is_empty()
    }

    /// Keeps the middle of each part from crossing a mesh, however hard a crowd squeezes it.
    pub(super) fn stop_short_of(&mut self, terrain: &Terrain) {
        if !self.is_dynamic() || self.sensor {
            return;
        }
        for solid in self.shape.solids() {
            let middle = self.pose * (solid.pose * solid.middle);
            if let Some(crossing) = terrain.first_crossing(middle, self.shift, self.collides_with) {
                let clearance = CLEARANCE / self.shift.dot(crossing.normal).abs();
                self.shift *= (crossing.share - clearance).max(0.0);
            }
        }
    }

    pub(super) fn write(&self, body: &mut Body, seconds: f64) {
        body.load = None;
        body.touching.clone_from(&self.touching);
        body.impulses.clone_from(&self.impulses);
        if self.motion == Motion::Static {
            return;
        }
        let arm = self.pose.translation - self.centre;
        body.position += fixed_vector(self.shift + (self.turn * arm - arm));
        if self.turn != Rotation::IDENTITY {
            body.rotation = fixed_rotation((self.turn * self.pose.rotation).normalize());
        }
        let damped = |rate: Vector, damping: Fx| {
            fixed_vector(if damping <= Fx::ZERO || !self.is_dynamic() {
                rate
            } else if rate.length() < CRAWL && self.gain == Vector::ZERO {
                Vector::ZERO
            } else {
                rate / (1.0 + damping.to_f64() * seconds)
            })
        };
        let speed = self.speed.limited(seconds);
        body.velocity = damped(speed.velocity, body.damping);
        body.spin = damped(speed.spin, body.spin_damping);
    }
}

/// The turn about `axis` by its length, from the series of the tangent of half of that.
fn turn_by(axis: Vector) -> Rotation {
    let square = axis.length_squared() / 4.0;
    let tan =
        axis * 0.5 * (1.0 + square * (1.0 / 3.0 + square * (2.0 / 15.0 + square * 17.0 / 315.0)));
    Rotation::from_xyzw(tan.x, tan.y, tan.z, 1.0).normalize()
}
