//! A rigid body, as state.

use instep_core::{Fx, Quat, State, Vec3, fx};

use crate::float::{Matrix, Pose, Vector, fixed, fixed_vector, pose, vector};
use crate::{Joint, Layers, Motion, Other, Shape};

const LEAST_DENSITY: f64 = 1e-6;

/// A rigid body: a field of an entity that is [`Physical`](crate::Physical).
///
/// The rules may read and set any public field between physics phases. Rates are per second.
#[doc(alias = "RigidBody")]
#[derive(State, Clone, Debug, PartialEq, Eq)]
pub struct Body {
    /// Where the origin of its shape is.
    #[state(position)]
    pub position: Vec3,
    /// How it is turned.
    pub rotation: Quat,
    /// That of its centre of mass. Held to 1,000 metres a second.
    pub velocity: Vec3,
    /// Radians a second about each axis of the world. Held to an eighth of a turn a tick.
    #[doc(alias("angular_velocity", "angvel"))]
    pub spin: Vec3,
    /// The solid that it fills.
    pub shape: Shape,
    /// What moves it.
    pub motion: Motion,
    /// Mass for each cubic metre; 1 at first. It acts as at least 10⁻⁶, so no mass is zero.
    pub density: Fx,
    /// 0 slides freely; 0.5 at first. A contact has the geometric mean of its two sides.
    pub friction: Fx,
    /// From 0, as at first, to 1, which loses no speed. A contact has the higher of its two sides.
    #[doc(alias = "restitution")]
    pub bounciness: Fx,
    /// Drag on the velocity: at 1, about two thirds are lost in a second. 0 at first.
    #[doc(alias("linear_damping", "drag"))]
    pub damping: Fx,
    /// The same for the spin.
    #[doc(alias = "angular_damping")]
    pub spin_damping: Fx,
    /// The share of gravity that it feels; 1 at first.
    pub gravity_scale: Fx,
    /// The layers that it is on.
    pub layers: Layers,
    /// The layers that it collides with; all at first.
    #[doc(alias("mask", "filter"))]
    pub collides_with: Layers,
    /// A sensor reports touches, and nothing pushes it or is pushed by it.
    pub sensor: bool,
    /// An upright body is not spun by collisions or forces, as suits a walking figure.
    #[doc(alias("fixed_rotation", "lock_rotations"))]
    pub upright: bool,
    /// What ties it to others. A joint is kept by just one of its two bodies.
    pub joints: Vec<Joint>,
    pub(crate) load: Option<Load>,
    /// Sorted. Which pairs touch is state, so that callbacks survive a rollback.
    pub(crate) touching: Vec<Other>,
    /// The solver starts from these, or stacks would fall. Only one body of a contact has them.
    pub(crate) impulses: Vec<KeptImpulse>,
}

/// What acts on a body during the next physics phase.
#[derive(State, Clone, Copy, Debug, Default, PartialEq, Eq)]
pub(crate) struct Load {
    pub force: Vec3,
    pub torque: Vec3,
}

/// The solver's last impulse at one point of a contact.
#[derive(State, Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) struct KeptImpulse {
    pub other: Other,
    /// From the centre of mass.
    pub arm: Vec3,
    pub push: Vec3,
    pub twist: Fx,
}

/// The start of a contact.
#[doc(alias("contact", "collision"))]
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct Touch {
    /// What was touched.
    pub other: Other,
    /// Where, in the world.
    pub point: Vec3,
    /// Of length 1, from the other toward this body: upward for a floor.
    pub normal: Vec3,
    /// How hard they were pushed apart on this tick, as mass times speed. Zero for a sensor.
    pub impulse: Fx,
}

impl Body {
    /// A dynamic body at rest.
    pub fn new(shape: Shape, position: Vec3) -> Self {
        Self {
            position,
            rotation: Quat::IDENTITY,
            velocity: Vec3::ZERO,
            spin: Vec3::ZERO,
            shape,
            motion: Motion::Dynamic,
            density: Fx::ONE,
            friction: fx!(0.5),
            bounciness: Fx::ZERO,
            damping: Fx::ZERO,
            spin_damping: Fx::ZERO,
            gravity_scale: Fx::ONE,
            layers: Layers::DEFAULT,
            collides_with: Layers::ALL,
            sensor: false,
            upright: false,
            joints: Vec::new(),
            load: None,
            touching: Vec::new(),
            impulses: Vec::new(),
        }
    }

    /// A static sensor.
    #[doc(alias = "trigger")]
    pub fn sensor(shape: Shape, position: Vec3) -> Self {
        Self {
            sensor: true,
            motion: Motion::Static,
            ..Self::new(shape, position)
        }
    }

    crate::setters! {
        with_rotation sets rotation: Quat;
        with_velocity sets velocity: Vec3;
        with_spin sets spin: Vec3;
        with_motion sets motion: Motion;
        with_density sets density: Fx;
        with_friction sets friction: Fx;
        with_bounciness sets bounciness: Fx;
        with_damping sets damping: Fx;
        with_spin_damping sets spin_damping: Fx;
        with_gravity_scale sets gravity_scale: Fx;
        with_layers sets layers: Layers;
        with_collides_with sets collides_with: Layers;
        with_upright sets upright: bool;
    }

    /// This with the density that gives its shape this mass.
    #[must_use]
    pub fn with_mass(self, mass: Fx) -> Self {
        let density = fixed(mass.to_f64() / self.shape.mass().volume);
        self.with_density(density)
    }

    /// This with one more joint.
    #[must_use]
    pub fn with_joint(mut self, joint: Joint) -> Self {
        self.joints.push(joint);
        self
    }

    /// Its volume times its density.
    pub fn mass(&self) -> Fx {
        fixed(self.inertia().mass)
    }

    /// In the world.
    #[doc(alias = "center_of_mass")]
    pub fn centre_of_mass(&self) -> Vec3 {
        self.position + fixed_vector(self.pose().rotation * self.shape.mass().centre)
    }

    /// Applies a force at the centre of mass, all through the next physics phase.
    ///
    /// It lasts for that phase only, so push on every tick for a steady force.
    #[doc(alias("apply_force", "add_force"))]
    pub fn push(&mut self, force: Vec3) {
        self.load.get_or_insert_default().force += force;
    }

    /// Applies a force at a point of the world, all through the next physics phase.
    #[doc(alias = "apply_force_at_point")]
    pub fn push_at(&mut self, force: Vec3, point: Vec3) {
        self.push(force);
        self.twist((point - self.centre_of_mass()).cross(force));
    }

    /// Applies a torque, all through the next physics phase.
    #[doc(alias("apply_torque", "add_torque"))]
    pub fn twist(&mut self, torque: Vec3) {
        self.load.get_or_insert_default().torque += torque;
    }

    /// Applies an impulse at the centre of mass, at once.
    ///
    /// It does nothing to a body that is not [dynamic](Motion::Dynamic).
    #[doc(alias = "apply_impulse")]
    pub fn kick(&mut self, impulse: Vec3) {
        self.kick_at(impulse, self.centre_of_mass());
    }

    /// Applies an impulse at a point of the world, at once.
    #[doc(alias = "apply_impulse_at_point")]
    pub fn kick_at(&mut self, impulse: Vec3, point: Vec3) {
        let (inertia, arm) = (self.inertia(), vector(point - self.centre_of_mass()));
        self.velocity += fixed_vector(vector(impulse) * inertia.per_impulse);
        self.spin += fixed_vector(inertia.per_twist * arm.cross(vector(impulse)));
    }

    /// Whether it neither moves nor spins. Damping brings a body in flight to an exact stop.
    pub fn is_still(&self) -> bool {
        self.velocity == Vec3::ZERO && self.spin == Vec3::ZERO
    }

    /// All that it touched in the last physics phase.
    #[doc(alias = "contacts")]
    pub fn touching(&self) -> impl Iterator<Item = Other> {
        self.touching.iter().copied()
    }

    pub(crate) fn pose(&self) -> Pose {
        pose(self.position, self.rotation)
    }

    pub(crate) fn inertia(&self) -> Inertia {
        let (unit, density) = (self.shape.mass(), self.density.to_f64().max(LEAST_DENSITY));
        let (mass, moments) = (unit.volume * density, unit.inertia * density);
        let is_dynamic = self.motion == Motion::Dynamic;
        let axes = Matrix::from_quat(self.pose().rotation * unit.frame);
        let turns = is_dynamic && !self.upright;
        Inertia {
            mass,
            moments: if turns { moments } else { Vector::ZERO },
            per_impulse: if is_dynamic { 1.0 / mass } else { 0.0 },
            per_twist: match turns {
                true => axes * Matrix::from_diagonal(moments.recip()) * axes.transpose(),
                false => Matrix::ZERO,
            },
        }
    }

    /// What gravity and its load add to its velocity and its spin in a tick of so many `seconds`.
    pub(crate) fn gains(
        &self,
        inertia: &Inertia,
        gravity: Vector,
        seconds: f64,
    ) -> (Vector, Vector) {
        if self.motion != Motion::Dynamic {
            return (Vector::ZERO, Vector::ZERO);
        }
        let Load { force, torque } = self.load.unwrap_or_default();
        let acceleration =
            gravity * self.gravity_scale.to_f64() + vector(force) * inertia.per_impulse;
        (
            acceleration * seconds,
            inertia.per_twist * vector(torque) * seconds,
        )
    }
}

/// How a body yields, as it is turned now.
#[derive(Clone, Copy)]
pub(crate) struct Inertia {
    pub mass: f64,
    /// About its principal axes; zero if it cannot be turned, as rapier has it.
    pub moments: Vector,
    /// The velocity that a unit impulse gives, and the spin that an angular one does.
    pub per_impulse: f64,
    pub per_twist: Matrix,
}

impl Inertia {
    /// The speed along `direction` that a unit impulse that way gives to the point at `arm`.
    pub fn yielding(&self, arm: Vector, direction: Vector) -> f64 {
        let lever = arm.cross(direction);
        self.per_impulse + lever.dot(self.per_twist * lever)
    }
}
