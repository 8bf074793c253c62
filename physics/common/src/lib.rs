//! What bodies in two and in three dimensions share. Games reach it through `instep::physics` and
//! `instep::physics3d`.

mod layers;

use instep_core::{AnyId, Fx, State};
pub use layers::Layers;

/// What moves a body.
#[doc(alias("RigidBodyType", "BodyType"))]
#[derive(State, Clone, Copy, Debug, PartialEq, Eq)]
pub enum Motion {
    /// Forces, gravity and collisions.
    Dynamic,
    /// Only its velocity and spin, as set by the rules. It pushes dynamic bodies aside.
    Kinematic,
    /// Nothing.
    #[doc(alias = "fixed")]
    Static,
}

/// What drives a joint.
#[derive(State, Clone, Copy, Debug, PartialEq, Eq)]
pub struct Motor {
    /// The speed that it aims for; for a hinge, in radians a second.
    pub speed: Fx,
    /// The most force that it uses; for a hinge, torque.
    #[doc(alias = "max_torque")]
    pub max_force: Fx,
}

/// What a body or a ray has met.
#[derive(State, Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Other {
    /// The body of this entity.
    Entity(AnyId),
    /// The wall, or in 3D the mesh, at this place in the terrain.
    Wall(u32),
}

impl Other {
    /// The entity's id, or for a wall one that finds nothing: `cx.get::<Car>(other.id())`.
    pub fn id<E: ?Sized>(self) -> instep_core::Id<E> {
        match self {
            Self::Entity(id) => id.typed(),
            Self::Wall(_) => instep_core::Id::default(),
        }
    }
}

/// Rounds toward zero and saturates. A NaN becomes zero, so none can reach state.
#[inline]
pub fn fixed(value: f64) -> Fx {
    Fx::from_bits((value * Fx::ONE.to_bits() as f64) as i64)
}
