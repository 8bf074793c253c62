//! Fixed-point numbers that give the same bits in every build, on every machine.
//!
//! Results are rounded alike on both sides of zero, so a move to the left is the exact mirror image of the same move to
//! the right. A result out of range, or a division by zero, saturates and is counted: see [`take_overflows`].

mod angle;
mod ops;
mod overflow;
mod quat;
mod rect;
mod scalar;
#[cfg(test)]
mod tests;
#[cfg(test)]
mod tests_3d;
mod trig;
mod vector;
mod vector3;
mod wide;

pub use angle::Angle;
pub use overflow::take_overflows;
pub use quat::Quat;
pub use rect::Rect;
pub use scalar::{Fx, ParseFxError};
pub use vector::Vec2;
pub use vector3::Vec3;
