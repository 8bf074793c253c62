//! Points and directions in space.

use std::fmt;
use std::iter::Sum;
use std::ops::{Add, AddAssign, Div, DivAssign, Mul, MulAssign, Neg, Sub, SubAssign};

use bytemuck::{Pod, Zeroable};

use super::{Fx, Vec2, ops::assigning, wide};

/// A point or a direction in space. z is up, so the plane of [`Vec2`] is the ground.
///
/// Lengths, distances, dot and cross products are worked out at full width and rounded once, toward zero: they are off
/// by less than 2⁻³², and overflow only if the result itself does not fit.
///
/// It is not in the prelude, because a view's `Vec3` is made of floats: write `use instep::Vec3`.
///
/// ```
/// # use instep_core::{Vec2, Vec3, fx};
/// let (nest, hawk) = (Vec2::from_ints(1, 1).extend(fx!(0)), Vec3::from_ints(3, 4, 6));
/// assert_eq!(nest.distance(hawk), fx!(7));
/// assert_eq!(hawk.xy(), Vec2::from_ints(3, 4));
/// assert_eq!(Vec3::X.cross(Vec3::Y), Vec3::Z);
/// ```
#[doc(alias("vector", "point", "3d"))]
#[derive(
    Clone, Copy, Default, PartialEq, Eq, PartialOrd, Ord, Hash, Pod, Zeroable, crate::State,
)]
#[repr(C)]
pub struct Vec3 {
    /// East; on a thing, forward.
    pub x: Fx,
    /// North; on a thing, to its left.
    pub y: Fx,
    /// Upward.
    pub z: Fx,
}

impl Vec3 {
    /// The origin.
    pub const ZERO: Vec3 = Vec3::from_ints(0, 0, 0);
    /// One along each axis.
    pub const ONE: Vec3 = Vec3::from_ints(1, 1, 1);
    /// One forward.
    pub const X: Vec3 = Vec3::from_ints(1, 0, 0);
    /// One to the left.
    pub const Y: Vec3 = Vec3::from_ints(0, 1, 0);
    /// One up.
    pub const Z: Vec3 = Vec3::from_ints(0, 0, 1);

    /// The vector (`x`, `y`, `z`).
    #[inline]
    pub const fn new(x: Fx, y: Fx, z: Fx) -> Vec3 {
        Vec3 { x, y, z }
    }

    /// A vector of whole numbers.
    #[inline]
    pub const fn from_ints(x: i32, y: i32, z: i32) -> Vec3 {
        Vec3::new(Fx::from_int(x), Fx::from_int(y), Fx::from_int(z))
    }

    /// The vector (`all`, `all`, `all`).
    #[inline]
    pub const fn splat(all: Fx) -> Vec3 {
        Vec3::new(all, all, all)
    }

    /// The vector of `[x, y, z]`.
    #[inline]
    pub const fn from_array([x, y, z]: [Fx; 3]) -> Vec3 {
        Vec3 { x, y, z }
    }

    /// `[x, y, z]`.
    #[inline]
    pub const fn to_array(self) -> [Fx; 3] {
        [self.x, self.y, self.z]
    }

    /// Its shadow on the ground.
    #[doc(alias = "truncate")]
    #[inline]
    pub const fn xy(self) -> Vec2 {
        Vec2::new(self.x, self.y)
    }

    /// `[x, y, z]` as floats, for drawing.
    #[inline]
    pub const fn to_f32(self) -> [f32; 3] {
        [self.x.to_f32(), self.y.to_f32(), self.z.to_f32()]
    }

    /// `[x, y, z]` as floats, for drawing.
    #[inline]
    pub const fn to_f64(self) -> [f64; 3] {
        [self.x.to_f64(), self.y.to_f64(), self.z.to_f64()]
    }

    /// The dot product.
    #[inline]
    pub fn dot(self, other: Vec3) -> Fx {
        wide::dot(self.to_array(), other.to_array())
    }

    /// The cross product: square to both, by the right-hand rule.
    #[inline]
    pub fn cross(self, other: Vec3) -> Vec3 {
        let yz = |it: Vec3| Vec2::new(it.y, it.z);
        let zx = |it: Vec3| Vec2::new(it.z, it.x);
        Vec3::new(
            yz(self).cross(yz(other)),
            zx(self).cross(zx(other)),
            self.xy().cross(other.xy()),
        )
    }

    /// The length.
    #[doc(alias = "magnitude")]
    #[inline]
    pub fn length(self) -> Fx {
        self.distance(Vec3::ZERO)
    }

    /// The length squared, which overflows from a length of 46,341. To compare distances, use
    /// [`is_within`](Vec3::is_within).
    #[inline]
    pub fn length_squared(self) -> Fx {
        self.dot(self)
    }

    /// The distance to `other`.
    #[inline]
    pub fn distance(self, other: Vec3) -> Fx {
        Fx::saturating(wide::sqrt(self.wide_distance_squared(other)) as i128)
    }

    /// Whether `other` is at most `radius` away. Exact, with no root and no overflow.
    #[inline]
    pub fn is_within(self, other: Vec3, radius: Fx) -> bool {
        radius >= Fx::ZERO && self.wide_distance_squared(other) <= wide::square(radius, Fx::ZERO)
    }

    #[inline]
    fn wide_distance_squared(self, other: Vec3) -> u128 {
        (wide::square(self.x, other.x).saturating_add(wide::square(self.y, other.y)))
            .saturating_add(wide::square(self.z, other.z))
    }

    /// The same direction with length 1, each part within 2⁻³¹; zero stays zero.
    pub fn normalize_or_zero(self) -> Vec3 {
        wide::unit(self.to_array()).map_or(Vec3::ZERO, Vec3::from_array)
    }

    /// The same direction, no longer than `most`.
    #[inline]
    pub fn clamp_length(self, most: Fx) -> Vec3 {
        if self.is_within(Vec3::ZERO, most) {
            self
        } else {
            self.normalize_or_zero() * most.max(Fx::ZERO)
        }
    }

    /// Moves by at most `step` toward `target`, and stops on it.
    #[inline]
    pub fn move_towards(self, target: Vec3, step: Fx) -> Vec3 {
        self + (target - self).clamp_length(step)
    }

    /// `self` at a `share` of 0, `other` at 1, and the straight line through them elsewhere.
    #[inline]
    pub fn lerp(self, other: Vec3, share: Fx) -> Vec3 {
        self.zip(other, |from, to| from.lerp(to, share))
    }

    /// What is left without the part along `normal`, which has length 1: a velocity that slides along a wall.
    #[doc(alias("project", "slide"))]
    #[inline]
    pub fn reject_from(self, normal: Vec3) -> Vec3 {
        self - normal * self.dot(normal)
    }

    /// Each part's distance from zero.
    #[inline]
    pub fn abs(self) -> Vec3 {
        self.map(Fx::abs)
    }

    /// The lower of each part.
    #[inline]
    pub const fn min(self, other: Vec3) -> Vec3 {
        self.xy().min(other.xy()).extend(self.z.min(other.z))
    }

    /// The higher of each part.
    #[inline]
    pub const fn max(self, other: Vec3) -> Vec3 {
        self.xy().max(other.xy()).extend(self.z.max(other.z))
    }

    /// The nearest point in the box from `low` to `high`.
    #[inline]
    pub const fn clamp(self, low: Vec3, high: Vec3) -> Vec3 {
        self.max(low).min(high)
    }

    #[inline]
    fn map(self, change: impl Fn(Fx) -> Fx) -> Vec3 {
        Vec3::new(change(self.x), change(self.y), change(self.z))
    }

    #[inline]
    fn zip(self, other: Vec3, join: impl Fn(Fx, Fx) -> Fx) -> Vec3 {
        Vec3::new(
            join(self.x, other.x),
            join(self.y, other.y),
            join(self.z, other.z),
        )
    }
}

impl Neg for Vec3 {
    type Output = Vec3;
    #[inline]
    fn neg(self) -> Vec3 {
        self.map(Fx::neg)
    }
}

impl Add for Vec3 {
    type Output = Vec3;
    #[inline]
    fn add(self, other: Vec3) -> Vec3 {
        self.zip(other, Fx::add)
    }
}

impl Sub for Vec3 {
    type Output = Vec3;
    #[inline]
    fn sub(self, other: Vec3) -> Vec3 {
        self.zip(other, Fx::sub)
    }
}

super::vector::scaling!(Vec3: Fx, i32);

assigning! { Vec3:
    AddAssign::add_assign = add(Vec3);
    SubAssign::sub_assign = sub(Vec3);
    MulAssign::mul_assign = mul(Fx, i32);
    DivAssign::div_assign = div(Fx, i32);
}

impl Sum for Vec3 {
    fn sum<I: Iterator<Item = Vec3>>(terms: I) -> Vec3 {
        terms.fold(Vec3::ZERO, Add::add)
    }
}

/// Writes `(x, y, z)`, each part with the formatter's precision.
pub(super) fn write_parts(f: &mut fmt::Formatter<'_>, parts: &[Fx]) -> fmt::Result {
    for (index, part) in parts.iter().enumerate() {
        f.write_str(if index == 0 { "(" } else { ", " })?;
        match f.precision() {
            Some(places) => write!(f, "{part:.places$}")?,
            None => write!(f, "{part}")?,
        }
    }
    f.write_str(")")
}

impl fmt::Display for Vec3 {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write_parts(f, &self.to_array())
    }
}

impl fmt::Debug for Vec3 {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        fmt::Display::fmt(self, f)
    }
}
