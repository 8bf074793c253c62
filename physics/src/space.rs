//! What all bodies of a game share.

use instep_core::{Fx, Vec2, fx};

use crate::Terrain;

/// The surroundings of a physics phase. It is cheap to make, so make it on every tick, from
/// constants, assets and state.
#[doc(alias = "PhysicsWorld")]
#[derive(Clone, Debug)]
#[must_use]
pub struct Space {
    pub(crate) gravity: Vec2,
    pub(crate) terrain: Option<Terrain>,
    pub(crate) metre: Fx,
}

impl Default for Space {
    fn default() -> Self {
        Self::new()
    }
}

impl Space {
    /// No gravity and no walls, measured in metres.
    pub const fn new() -> Self {
        Self {
            gravity: Vec2::ZERO,
            terrain: None,
            metre: Fx::ONE,
        }
    }

    /// With this acceleration on every dynamic body, in units a second squared.
    pub fn with_gravity(self, gravity: Vec2) -> Self {
        Self { gravity, ..self }
    }

    /// With these walls.
    pub fn with_terrain(self, terrain: &Terrain) -> Self {
        Self {
            terrain: Some(terrain.clone()),
            ..self
        }
    }

    /// For a game in other units, such as 50 pixels to the metre. It scales the solver's
    /// tolerances and its speed limit, and is held between 0.001 and 1,000.
    #[doc(alias("pixels_per_meter", "length_unit"))]
    pub fn with_metre(self, units: Fx) -> Self {
        Self {
            metre: units.clamp(fx!(0.001), fx!(1000)),
            ..self
        }
    }
}
