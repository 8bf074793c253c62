//! The way from fixed point to `f64` and back.
//!
//! Only operations that IEEE 754 defines exactly are used on the floats: no method of `f64` such as
//! `sin` or `powf`, which differ between platforms.

use instep_core::{Quat, Vec3};
pub(crate) use instep_physics_common::fixed;
pub(crate) use rapier3d_f64::math::{Matrix, Pose, Rotation, Vector};

#[inline]
pub(crate) fn vector(vector: Vec3) -> Vector {
    Vector::from_array(vector.to_f64())
}

#[inline]
pub(crate) fn fixed_vector(vector: Vector) -> Vec3 {
    Vec3::new(fixed(vector.x), fixed(vector.y), fixed(vector.z))
}

/// Of length 1, whatever the rules have written.
#[inline]
pub(crate) fn rotation(quat: Quat) -> Rotation {
    let rotation = Rotation::from_array(quat.to_f64());
    match rotation.length_squared() > 0.0 {
        true => rotation.normalize(),
        false => Rotation::IDENTITY,
    }
}

#[inline]
pub(crate) fn fixed_rotation(rotation: Rotation) -> Quat {
    let [x, y, z, w] = rotation.to_array().map(fixed);
    Quat::new(x, y, z, w)
}

#[inline]
pub(crate) fn pose(position: Vec3, quat: Quat) -> Pose {
    Pose::from_parts(vector(position), rotation(quat))
}

pub(crate) fn lerp(from: f64, to: f64, share: f64) -> f64 {
    from + (to - from) * share
}
