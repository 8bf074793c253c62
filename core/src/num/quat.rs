//! Turns in space.

use std::fmt;
use std::ops::{Mul, MulAssign};

use bytemuck::{Pod, Zeroable};

use super::{Angle, Fx, Vec3, ops::assigning, vector3::write_parts, wide};

/// A turn in space, as a quaternion of length 1. Unturned, a thing has x forward, y to its left and z up.
///
/// `a * b` turns by `b` and then by `a`. Each product may shorten the result by 2⁻³¹, so
/// [`normalize`](Quat::normalize) one that is multiplied on every tick.
///
/// ```
/// # use instep_core::{Angle, Quat, Vec3, fx};
/// let north = Quat::from_rotation_z(Angle::QUARTER);
/// assert!(north.forward().is_within(Vec3::Y, fx!(0.000001)));
/// let climbing = north * Quat::from_rotation_y(Angle::degrees(-30));
/// assert!((climbing * (Vec3::X * 10)).is_within(Vec3::new(fx!(0), fx!(8.66), fx!(5)), fx!(0.001)));
/// ```
#[doc(alias("quaternion", "rotation", "orientation"))]
#[derive(Clone, Copy, PartialEq, Eq, Hash, Pod, Zeroable, crate::State)]
#[repr(C)]
pub struct Quat {
    /// The axis's x, times the sine of half the angle.
    pub x: Fx,
    /// The same for y.
    pub y: Fx,
    /// The same for z.
    pub z: Fx,
    /// The cosine of half the angle.
    pub w: Fx,
}

impl Quat {
    /// No turn.
    pub const IDENTITY: Quat = Quat::new(Fx::ZERO, Fx::ZERO, Fx::ZERO, Fx::ONE);

    /// The quaternion with these parts, as they are.
    #[inline]
    pub const fn new(x: Fx, y: Fx, z: Fx, w: Fx) -> Quat {
        Quat { x, y, z, w }
    }

    #[inline]
    fn from_parts(Vec3 { x, y, z }: Vec3, w: Fx) -> Quat {
        Quat { x, y, z, w }
    }

    /// A turn by `angle` about `axis`, counter-clockwise as seen from its tip. An axis of zero gives no turn.
    pub fn from_axis_angle(axis: Vec3, angle: Angle) -> Quat {
        Quat::from_half_angle(axis, angle / 2)
    }

    fn from_half_angle(axis: Vec3, half: Angle) -> Quat {
        match axis.normalize_or_zero() {
            Vec3::ZERO => Quat::IDENTITY,
            axis => Quat::from_parts(axis * half.sin(), half.cos()),
        }
    }

    /// A roll: a positive angle lifts the left side.
    pub fn from_rotation_x(angle: Angle) -> Quat {
        Quat::from_axis_angle(Vec3::X, angle)
    }

    /// A pitch: a positive angle lowers the nose.
    pub fn from_rotation_y(angle: Angle) -> Quat {
        Quat::from_axis_angle(Vec3::Y, angle)
    }

    /// A yaw: a positive angle turns to the left.
    pub fn from_rotation_z(angle: Angle) -> Quat {
        Quat::from_axis_angle(Vec3::Z, angle)
    }

    /// A turn about `radians`, by its length: what an angular velocity does in a time.
    pub fn from_scaled_axis(radians: Vec3) -> Quat {
        Quat::from_half_angle(radians, Angle::from_radians(radians.length() / 2))
    }

    /// The shortest turn that takes the direction `from` to the direction `to`; none if either is zero.
    pub fn from_rotation_arc(from: Vec3, to: Vec3) -> Quat {
        let (from, to) = (from.normalize_or_zero(), to.normalize_or_zero());
        let halfway = from + to;
        // Between opposites any axis will do, and rounding must not be what picks it.
        if halfway.is_within(Vec3::ZERO, crate::fx!(0.00002)) {
            return Quat::from_axis_angle(any_square_to(from), Angle::HALF);
        }
        let halfway = halfway.normalize_or_zero();
        Quat::from_parts(from.cross(halfway), from.dot(halfway)).normalize()
    }

    /// The turn after which a thing faces `forward`, with its top as near to `up` as that allows.
    #[doc(alias = "look_at")]
    pub fn looking(forward: Vec3, up: Vec3) -> Quat {
        let facing = Quat::from_rotation_arc(Vec3::X, forward);
        let top = facing.inverse() * up.normalize_or_zero();
        facing * Quat::from_rotation_x(Angle::atan2(-top.y, top.z))
    }

    /// The axis, as long as the angle is in radians, the shorter way round.
    pub fn to_scaled_axis(self) -> Vec3 {
        let axis = if self.w < Fx::ZERO {
            -self.xyz()
        } else {
            self.xyz()
        };
        axis.normalize_or_zero() * (self.half_angle().to_radians() * 2)
    }

    fn half_angle(self) -> Angle {
        Angle::atan2(self.xyz().length(), self.w.abs())
    }

    /// `[x, y, z, w]` as floats, for drawing.
    #[inline]
    pub fn to_f32(self) -> [f32; 4] {
        self.to_array().map(Fx::to_f32)
    }

    /// `[x, y, z, w]` as floats, for drawing.
    #[inline]
    pub fn to_f64(self) -> [f64; 4] {
        self.to_array().map(Fx::to_f64)
    }

    #[inline]
    const fn to_array(self) -> [Fx; 4] {
        [self.x, self.y, self.z, self.w]
    }

    #[inline]
    const fn xyz(self) -> Vec3 {
        Vec3::new(self.x, self.y, self.z)
    }

    /// The turn that undoes this one.
    #[doc(alias = "conjugate")]
    #[inline]
    pub fn inverse(self) -> Quat {
        Quat::from_parts(-self.xyz(), self.w)
    }

    /// The same turn with length 1, each part within 2⁻³¹; zero becomes no turn.
    pub fn normalize(self) -> Quat {
        wide::unit(self.to_array()).map_or(Quat::IDENTITY, |[x, y, z, w]| Quat { x, y, z, w })
    }

    /// The dot product: 1 or −1 for the same turn, and 0 for turns half a turn apart.
    #[inline]
    pub fn dot(self, other: Quat) -> Fx {
        wide::dot(self.to_array(), other.to_array())
    }

    /// The size of the shortest turn from this to `other`, up to [`Angle::HALF`], which reads as −180°.
    pub fn angle_between(self, other: Quat) -> Angle {
        (self.inverse() * other).half_angle() * 2
    }

    /// `self` at a `share` of 0 and `other` at 1, turning evenly the shorter way round.
    #[doc(alias = "lerp")]
    pub fn slerp(self, other: Quat, share: Fx) -> Quat {
        let way = (self.inverse() * other).to_scaled_axis();
        (self * Quat::from_scaled_axis(way * share)).normalize()
    }

    /// Where the nose of a thing so turned points.
    #[inline]
    pub fn forward(self) -> Vec3 {
        self * Vec3::X
    }

    /// Where its left side points.
    #[inline]
    pub fn left(self) -> Vec3 {
        self * Vec3::Y
    }

    /// Where its top points.
    #[inline]
    pub fn up(self) -> Vec3 {
        self * Vec3::Z
    }

    /// Where its nose points, seen from above.
    #[doc(alias = "yaw")]
    pub fn heading(self) -> Angle {
        self.forward().xy().angle()
    }
}

/// A direction square to `way`: the vertical if it can be, so that what turns about stays upright.
fn any_square_to(way: Vec3) -> Vec3 {
    let other = if way.z.abs() < Fx::HALF {
        Vec3::Z
    } else {
        way.cross(Vec3::X)
    };
    other.reject_from(way) * i32::from(way != Vec3::ZERO)
}

impl Default for Quat {
    fn default() -> Quat {
        Quat::IDENTITY
    }
}

impl Mul for Quat {
    type Output = Quat;
    fn mul(self, other: Quat) -> Quat {
        let Quat { x, y, z, w } = other;
        let part = |signed| wide::dot(self.to_array(), signed);
        Quat::new(
            part([w, z, -y, x]),
            part([-z, w, x, y]),
            part([y, -x, w, z]),
            part([-x, -y, -z, w]),
        )
    }
}

impl Mul<Vec3> for Quat {
    type Output = Vec3;
    fn mul(self, vector: Vec3) -> Vec3 {
        let twice = self.xyz().cross(vector) * 2;
        vector + twice * self.w + self.xyz().cross(twice)
    }
}

assigning! { Quat:
    MulAssign::mul_assign = mul(Quat);
}

impl fmt::Display for Quat {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write_parts(f, &self.to_array())
    }
}

impl fmt::Debug for Quat {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        fmt::Display::fmt(self, f)
    }
}
