//! A rigid body, as state.

use instep_core::{Angle, Fx, State, Vec2, fx};

use crate::float::{fixed, fixed_vector, vector};
use crate::touch::KeptContact;
use crate::{Joint, Layers, Motion, Other, Shape};

/// A rigid body: a field of an entity that is [`Physical`](crate::Physical).
///
/// The rules may read and set any public field between physics phases. Rates are per second.
#[doc(alias = "RigidBody")]
#[derive(State, Clone, Debug, PartialEq, Eq)]
pub struct Body {
    /// Where the origin of its shape is.
    #[state(position)]
    pub position: Vec2,
    /// Where its x axis points.
    pub angle: Angle,
    /// That of its centre of mass. Held to 1,000 metres a second.
    pub velocity: Vec2,
    /// Radians a second, counter-clockwise. Held to an eighth of a turn a tick.
    #[doc(alias("angular_velocity", "angvel"))]
    pub spin: Fx,
    /// Its outline.
    pub shape: Shape,
    /// What moves it.
    pub motion: Motion,
    /// Mass for each unit of area; 1 at first. It acts as at least 10⁻⁶, so no mass is zero.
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
    ///
    /// ```
    /// # mod court { include!(concat!(env!("CARGO_MANIFEST_DIR"), "/doctests/court.rs")); }
    /// # use court::*;
    /// const GHOSTS: Layers = Layers::only(1);
    /// # let mut court = Scenario::<Court>::new();
    /// let ghost = court.spawn(Ball::moving(Vec2::ZERO, Vec2::X * 5));
    /// let ball = court.spawn(Ball::new(Vec2::from_ints(3, 0)));
    /// court.edit(ghost, |ghost| ghost.body.layers = GHOSTS);
    /// court.edit(ball, |ball| ball.body.collides_with = !GHOSTS);
    /// court.run(60);
    /// assert!(court.get(ball).unwrap().body.is_still()); // The ghost went through.
    /// ```
    #[doc(alias("mask", "filter"))]
    pub collides_with: Layers,
    /// A sensor reports touches, and nothing pushes it or is pushed by it.
    pub sensor: bool,
    /// An upright body is not spun by collisions or forces, as suits a walking figure.
    #[doc(alias("fixed_rotation", "lock_rotations"))]
    pub upright: bool,
    pub(crate) load: Option<Load>,
    /// Sorted. Which pairs touch is state, so that callbacks survive a rollback.
    pub(crate) contacts: Vec<KeptContact>,
    /// What ties it to other bodies or to the world. Only one of two bodies keeps their joint.
    #[state(default)]
    pub joints: Vec<Joint>,
}

/// What acts on a body during the next physics phase.
#[derive(State, Clone, Copy, Debug, Default, PartialEq, Eq)]
pub(crate) struct Load {
    pub force: Vec2,
    pub torque: Fx,
}

macro_rules! setters {
    ($($setter:ident sets $field:ident: $type:ty;)*) => {$(
        #[doc = concat!("This body with another [`", stringify!($field), "`](Self::", stringify!($field), ").")]
        #[must_use]
        pub fn $setter(self, $field: $type) -> Self {
            Self { $field, ..self }
        }
    )*};
}

impl Body {
    /// A dynamic body at rest.
    ///
    /// ```
    /// # use instep_core::{Vec2, fx};
    /// # use instep_physics::{Body, Shape};
    /// let barrel = Body::new(Shape::rectangle(fx!(2), fx!(1)), Vec2::from_ints(0, 5))
    ///     .with_density(fx!(4))
    ///     .with_bounciness(fx!(0.25));
    /// assert_eq!(barrel.mass(), fx!(8));
    /// ```
    pub fn new(shape: Shape, position: Vec2) -> Self {
        Self {
            position,
            angle: Angle::ZERO,
            velocity: Vec2::ZERO,
            spin: Fx::ZERO,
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
            load: None,
            contacts: Vec::new(),
            joints: Vec::new(),
        }
    }

    /// A static sensor.
    #[doc(alias = "trigger")]
    pub fn sensor(shape: Shape, position: Vec2) -> Self {
        Self {
            sensor: true,
            motion: Motion::Static,
            ..Self::new(shape, position)
        }
    }

    setters! {
        with_angle sets angle: Angle;
        with_velocity sets velocity: Vec2;
        with_spin sets spin: Fx;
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

    /// This body with one more of its [`joints`](Self::joints).
    #[must_use]
    pub fn with_joint(mut self, joint: Joint) -> Self {
        self.joints.push(joint);
        self
    }

    /// The point of the world about which it turns: its position, unless it is a dynamic compound.
    #[doc(alias = "center_of_mass")]
    pub fn centre_of_mass(&self) -> Vec2 {
        match (&self.shape, self.motion) {
            (Shape::Compound(_), Motion::Dynamic) => {
                self.position + fixed_vector(self.shape.geometry().centre()).rotate(self.angle)
            }
            _ => self.position,
        }
    }

    /// Its area times its density.
    pub fn mass(&self) -> Fx {
        fixed(self.shape.geometry().mass_and_inertia(self.density).0)
    }

    /// Applies a force at the centre, all through the next physics phase.
    ///
    /// It lasts for that phase only, so push on every tick for a steady force.
    ///
    /// ```
    /// # mod court { include!(concat!(env!("CARGO_MANIFEST_DIR"), "/doctests/court.rs")); }
    /// # use court::*;
    /// # impl Ball {
    /// fn tick(&mut self, _: &mut Cx<Court>) {
    ///     self.body.push(Vec2::X * 3 * self.body.mass());
    /// }
    /// # }
    ///
    /// # let mut court = Scenario::<Court>::new();
    /// let ball = court.spawn(Ball::new(Vec2::ZERO));
    /// court.run(60); // One second.
    /// assert!(court.get(ball).unwrap().body.velocity.is_within(Vec2::X * 3, fx!(0.001)));
    /// ```
    #[doc(alias("apply_force", "add_force"))]
    pub fn push(&mut self, force: Vec2) {
        self.load.get_or_insert_default().force += force;
    }

    /// Applies a force at a point of the world, all through the next physics phase.
    #[doc(alias = "apply_force_at_point")]
    pub fn push_at(&mut self, force: Vec2, point: Vec2) {
        self.push(force);
        self.twist((point - self.centre_of_mass()).cross(force));
    }

    /// Applies a torque, counter-clockwise, all through the next physics phase.
    #[doc(alias("apply_torque", "add_torque"))]
    pub fn twist(&mut self, torque: Fx) {
        self.load.get_or_insert_default().torque += torque;
    }

    /// Applies an impulse at the centre, at once.
    ///
    /// It does nothing to a body that is not [dynamic](Motion::Dynamic).
    ///
    /// ```
    /// # use instep_core::{Vec2, fx};
    /// # use instep_physics::{Body, Shape};
    /// let mut body = Body::new(Shape::rectangle(fx!(2), fx!(1)), Vec2::ZERO); // A mass of 2.
    /// body.kick(Vec2::from_ints(0, 10));
    /// assert_eq!(body.velocity, Vec2::from_ints(0, 5));
    /// ```
    #[doc(alias = "apply_impulse")]
    pub fn kick(&mut self, impulse: Vec2) {
        self.kick_at(impulse, self.centre_of_mass());
    }

    /// Applies an impulse at a point of the world, at once.
    #[doc(alias = "apply_impulse_at_point")]
    pub fn kick_at(&mut self, impulse: Vec2, point: Vec2) {
        if self.motion != Motion::Dynamic {
            return;
        }
        let (mass, inertia) = self.shape.geometry().mass_and_inertia(self.density);
        self.velocity += fixed_vector(vector(impulse) / mass);
        if !self.upright {
            self.spin +=
                fixed(vector(point - self.centre_of_mass()).perp_dot(vector(impulse)) / inertia);
        }
    }

    /// Whether it neither moves nor spins. Damping brings a body to an exact stop.
    #[doc(alias = "is_sleeping")]
    pub fn is_still(&self) -> bool {
        self.velocity == Vec2::ZERO && self.spin == Fx::ZERO
    }

    /// All that it touched in the last physics phase.
    #[doc(alias = "contacts")]
    pub fn touching(&self) -> impl Iterator<Item = Other> {
        self.contacts
            .chunk_by(|a, b| a.other == b.other)
            .map(|pieces| pieces[0].other)
    }

    /// Points of the world around each of its convex parts, for drawing.
    pub fn outlines(&self) -> Vec<Vec<Vec2>> {
        let mut outlines = self.shape.outlines();
        let points = outlines.iter_mut().flatten();
        points.for_each(|point| *point = self.position + point.rotate(self.angle));
        outlines
    }

    /// Points of the world around its edge, or around the convex hull of a compound.
    pub fn outline(&self) -> Vec<Vec2> {
        let place = |point: Vec2| self.position + point.rotate(self.angle);
        self.shape.outline().into_iter().map(place).collect()
    }
}
