//! What a body can touch, and what it is told.

use instep_core::{Fx, State, Vec2};

use crate::Other;

/// The start of a contact.
#[doc(alias("contact", "collision"))]
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct Touch {
    /// What was touched.
    pub other: Other,
    /// Where, in the world.
    pub point: Vec2,
    /// Of length 1, from the other toward this body: upward for a floor.
    pub normal: Vec2,
    /// How hard they were pushed apart on this tick, as mass times speed. Zero for a sensor.
    pub impulse: Fx,
}

/// A contact as a body's state keeps it.
#[derive(State, Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) struct KeptContact {
    pub other: Other,
    /// Which parts of the bodies, or which segment of the terrain.
    pub piece: u32,
    /// At each of two points, the last impulse along the normal (x) and across it (y). The solver
    /// starts from these, or stacks would fall. Only one of the two bodies has them.
    pub impulses: Option<[Vec2; 2]>,
}
