//! What all bodies of a game share.

use instep_core::Vec3;

use crate::Terrain;

/// The surroundings of a physics phase. It is cheap to make, so make it on every tick, from
/// constants, assets and state.
#[doc(alias = "PhysicsWorld")]
#[derive(Clone, Debug, Default)]
#[must_use]
pub struct Space {
    pub(crate) gravity: Vec3,
    pub(crate) terrain: Option<Terrain>,
}

impl Space {
    /// No gravity and no terrain.
    pub const fn new() -> Self {
        Self {
            gravity: Vec3::ZERO,
            terrain: None,
        }
    }

    /// With this acceleration on every dynamic body, in metres a second squared.
    pub fn with_gravity(self, gravity: Vec3) -> Self {
        Self { gravity, ..self }
    }

    /// With these meshes.
    pub fn with_terrain(self, terrain: &Terrain) -> Self {
        Self {
            terrain: Some(terrain.clone()),
            ..self
        }
    }
}
