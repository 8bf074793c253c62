//! Collision layers.

use std::ops::{BitOr, Not};

use instep_core::State;

/// A set of the 16 collision layers. Two things collide if each is on a layer that the other
/// collides with.
#[doc(alias("collision_groups", "mask", "filter"))]
#[derive(State, Clone, Copy, Debug, PartialEq, Eq)]
pub struct Layers(u16);

impl Layers {
    /// No layer.
    pub const NONE: Self = Self(0);
    /// Layer 0, where bodies and walls are unless they say otherwise.
    pub const DEFAULT: Self = Self::only(0);
    /// Every layer.
    pub const ALL: Self = Self(u16::MAX);

    /// Just the layer with this number.
    ///
    /// # Panics
    /// If it is above 15.
    pub const fn only(layer: u8) -> Self {
        assert!(layer < 16, "collision layers are numbered from 0 to 15");
        Self(1 << layer)
    }

    /// Whether any layer is in both sets.
    pub const fn overlaps(self, other: Self) -> bool {
        self.0 & other.0 != 0
    }
}

impl BitOr for Layers {
    type Output = Self;

    fn bitor(self, other: Self) -> Self {
        Self(self.0 | other.0)
    }
}

impl Not for Layers {
    type Output = Self;

    fn not(self) -> Self {
        Self(!self.0)
    }
}
