//! The way from fixed point to `f64` and back.
//!
//! Only operations that IEEE 754 defines exactly are used on the floats. Trigonometry stays in
//! fixed point.

use instep_core::{Angle, Vec2};
pub(crate) use instep_physics_common::fixed;
use rapier2d_f64::math::{Pose, Rotation, Vector};

#[inline]
pub(crate) fn fixed_vector(vector: Vector) -> Vec2 {
    Vec2::new(fixed(vector.x), fixed(vector.y))
}

#[inline]
pub(crate) fn vector(vector: Vec2) -> Vector {
    Vector::new(vector.x.to_f64(), vector.y.to_f64())
}

#[inline]
pub(crate) fn pose(position: Vec2, angle: Angle) -> Pose {
    let rotation = match angle {
        Angle::ZERO => Rotation::IDENTITY,
        _ => Rotation::from_cos_sin_unchecked(angle.cos().to_f64(), angle.sin().to_f64()),
    };
    Pose::from_parts(vector(position), rotation)
}
