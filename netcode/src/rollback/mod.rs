//! The confirmed and the predicted world.

mod corrections;

pub(crate) use corrections::Corrections;
