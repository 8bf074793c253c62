//! Points and directions in the plane.

use std::fmt;
use std::iter::Sum;
use std::ops::{Add, AddAssign, Div, DivAssign, Mul, MulAssign, Neg, Sub, SubAssign};

use bytemuck::{Pod, Zeroable};

use super::{Angle, Fx, Vec3, ops::assigning, wide};

/// A point or a direction. Right and up are positive.
///
/// Lengths, distances, dot and cross products are worked out at full width and rounded once, toward zero: they are off
/// by less than 2⁻³², and overflow only if the result itself does not fit.
///
/// ```
/// # use instep_core::{Vec2, fx};
/// let (hunter, prey) = (Vec2::from_ints(1, 1), Vec2::from_ints(4, 5));
/// assert_eq!(hunter.distance(prey), fx!(5));
/// let velocity = (prey - hunter).normalize_or_zero() * 2;
/// assert!(velocity.is_within(Vec2::new(fx!(1.2), fx!(1.6)), fx!(0.000001)));
/// ```
#[doc(alias("vector", "point"))]
#[derive(
    Clone, Copy, Default, PartialEq, Eq, PartialOrd, Ord, Hash, Pod, Zeroable, crate::State,
)]
#[repr(C)]
pub struct Vec2 {
    /// To the right.
    pub x: Fx,
    /// Upward.
    pub y: Fx,
}

impl Vec2 {
    /// The origin.
    pub const ZERO: Vec2 = Vec2::from_ints(0, 0);
    /// One along each axis.
    pub const ONE: Vec2 = Vec2::from_ints(1, 1);
    /// One to the right.
    pub const X: Vec2 = Vec2::from_ints(1, 0);
    /// One up.
    pub const Y: Vec2 = Vec2::from_ints(0, 1);

    /// The vector (`x`, `y`).
    #[inline]
    pub const fn new(x: Fx, y: Fx) -> Vec2 {
        Vec2 { x, y }
    }

    /// A vector of whole numbers.
    #[inline]
    pub const fn from_ints(x: i32, y: i32) -> Vec2 {
        Vec2::new(Fx::from_int(x), Fx::from_int(y))
    }

    /// The vector (`both`, `both`).
    #[inline]
    pub const fn splat(both: Fx) -> Vec2 {
        Vec2::new(both, both)
    }

    /// The point in space at height `z` above this one.
    #[inline]
    pub const fn extend(self, z: Fx) -> Vec3 {
        Vec3::new(self.x, self.y, z)
    }

    /// `[x, y]` as floats, for drawing.
    #[inline]
    pub const fn to_f32(self) -> [f32; 2] {
        [self.x.to_f32(), self.y.to_f32()]
    }

    /// The dot product.
    #[inline]
    pub fn dot(self, other: Vec2) -> Fx {
        Fx::saturating(wide::rescale(
            product(self.x, other.x).saturating_add(product(self.y, other.y)),
        ))
    }

    /// The cross product: positive if `other` points to the left of `self`.
    #[doc(alias = "perp_dot")]
    #[inline]
    pub fn cross(self, other: Vec2) -> Fx {
        Fx::saturating(wide::rescale(
            product(self.x, other.y) - product(self.y, other.x),
        ))
    }

    /// The length.
    #[doc(alias = "magnitude")]
    #[inline]
    pub fn length(self) -> Fx {
        self.distance(Vec2::ZERO)
    }

    /// The length squared, which overflows from a length of 46,341. To compare distances, use
    /// [`is_within`](Vec2::is_within).
    #[inline]
    pub fn length_squared(self) -> Fx {
        self.dot(self)
    }

    /// The distance to `other`.
    #[inline]
    pub fn distance(self, other: Vec2) -> Fx {
        Fx::saturating(wide::sqrt(self.wide_distance_squared(other)) as i128)
    }

    /// Whether `other` is at most `radius` away. Exact, with no root and no overflow.
    #[inline]
    pub fn is_within(self, other: Vec2, radius: Fx) -> bool {
        self.may_be_within(other, radius)
            && radius >= Fx::ZERO
            && self.wide_distance_squared(other) <= product(radius, radius) as u128
    }

    /// True for all that [`is_within`](Self::is_within), and little else. Most things are far, and a
    /// box rules them out with no branch and without 128 bits, which wasm lacks.
    #[inline]
    pub(crate) fn may_be_within(self, other: Vec2, radius: Fx) -> bool {
        let radius = radius.to_bits() as u64;
        let is_near = |a: Fx, b: Fx| {
            let from_edge = (a.to_bits() as u64).wrapping_add(radius);
            from_edge.wrapping_sub(b.to_bits() as u64) <= radius << 1
        };
        is_near(self.x, other.x) & is_near(self.y, other.y)
    }

    #[inline]
    fn wide_distance_squared(self, other: Vec2) -> u128 {
        wide::square(self.x, other.x).saturating_add(wide::square(self.y, other.y))
    }

    /// The same direction with length 1, each part within 2⁻³¹; zero stays zero.
    pub fn normalize_or_zero(self) -> Vec2 {
        wide::unit([self.x, self.y]).map_or(Vec2::ZERO, |[x, y]| Vec2 { x, y })
    }

    /// The same direction, no longer than `most`.
    #[inline]
    pub fn clamp_length(self, most: Fx) -> Vec2 {
        if self.is_within(Vec2::ZERO, most) {
            self
        } else {
            self.normalize_or_zero() * most.max(Fx::ZERO)
        }
    }

    /// Moves by at most `step` toward `target`, and stops on it.
    #[inline]
    pub fn move_towards(self, target: Vec2, step: Fx) -> Vec2 {
        self + (target - self).clamp_length(step)
    }

    /// `self` at a `share` of 0, `other` at 1, and the straight line through them elsewhere.
    #[inline]
    pub fn lerp(self, other: Vec2, share: Fx) -> Vec2 {
        Vec2::new(self.x.lerp(other.x, share), self.y.lerp(other.y, share))
    }

    /// The direction that it points in; zero for the zero vector.
    #[inline]
    pub fn angle(self) -> Angle {
        Angle::atan2(self.y, self.x)
    }

    /// Turned counter-clockwise about the origin.
    #[inline]
    pub fn rotate(self, angle: Angle) -> Vec2 {
        let Vec2 { x: cos, y: sin } = angle.direction();
        Vec2::new(
            self.cross(Vec2::new(sin, cos)),
            self.dot(Vec2::new(sin, cos)),
        )
    }

    /// Turned a quarter to the left.
    #[inline]
    pub fn perp(self) -> Vec2 {
        Vec2::new(-self.y, self.x)
    }

    /// With left and right swapped.
    #[inline]
    pub fn mirrored(self) -> Vec2 {
        Vec2::new(-self.x, self.y)
    }

    /// Each part's distance from zero.
    #[inline]
    pub fn abs(self) -> Vec2 {
        self.map(Fx::abs)
    }

    /// The lower of each part.
    #[inline]
    pub const fn min(self, other: Vec2) -> Vec2 {
        Vec2::new(self.x.min(other.x), self.y.min(other.y))
    }

    /// The higher of each part.
    #[inline]
    pub const fn max(self, other: Vec2) -> Vec2 {
        Vec2::new(self.x.max(other.x), self.y.max(other.y))
    }

    /// The nearest point in the box from `low` to `high`.
    #[inline]
    pub const fn clamp(self, low: Vec2, high: Vec2) -> Vec2 {
        self.max(low).min(high)
    }

    #[inline]
    fn map(self, change: impl Fn(Fx) -> Fx) -> Vec2 {
        Vec2::new(change(self.x), change(self.y))
    }
}

#[inline]
fn product(a: Fx, b: Fx) -> i128 {
    wide::product(a.to_bits(), b.to_bits())
}

impl Neg for Vec2 {
    type Output = Vec2;
    #[inline]
    fn neg(self) -> Vec2 {
        self.map(Fx::neg)
    }
}

impl Add for Vec2 {
    type Output = Vec2;
    #[inline]
    fn add(self, other: Vec2) -> Vec2 {
        Vec2::new(self.x + other.x, self.y + other.y)
    }
}

impl Sub for Vec2 {
    type Output = Vec2;
    #[inline]
    fn sub(self, other: Vec2) -> Vec2 {
        Vec2::new(self.x - other.x, self.y - other.y)
    }
}

macro_rules! scaling {
    ($vector:ty: $($scalar:ty),*) => {$(
        impl Mul<$scalar> for $vector {
            type Output = $vector;
            #[inline]
            fn mul(self, factor: $scalar) -> $vector {
                self.map(|part| part * factor)
            }
        }

        impl Mul<$vector> for $scalar {
            type Output = $vector;
            #[inline]
            fn mul(self, vector: $vector) -> $vector {
                vector * self
            }
        }

        impl Div<$scalar> for $vector {
            type Output = $vector;
            #[inline]
            fn div(self, divisor: $scalar) -> $vector {
                self.map(|part| part / divisor)
            }
        }
    )*};
}
pub(super) use scaling;
scaling!(Vec2: Fx, i32);

assigning! { Vec2:
    AddAssign::add_assign = add(Vec2);
    SubAssign::sub_assign = sub(Vec2);
    MulAssign::mul_assign = mul(Fx, i32);
    DivAssign::div_assign = div(Fx, i32);
}

impl Sum for Vec2 {
    fn sum<I: Iterator<Item = Vec2>>(terms: I) -> Vec2 {
        terms.fold(Vec2::ZERO, Add::add)
    }
}

impl fmt::Display for Vec2 {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match f.precision() {
            Some(places) => write!(f, "({:.places$}, {:.places$})", self.x, self.y),
            None => write!(f, "({}, {})", self.x, self.y),
        }
    }
}

impl fmt::Debug for Vec2 {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        fmt::Display::fmt(self, f)
    }
}
