//! The one scalar of game code.

use std::{fmt, str::FromStr};

use bytemuck::{Pod, Zeroable};
use fixed::types::I32F32;

use super::{overflow, wide};

/// An exact [`Fx`] constant from a decimal literal. No float is involved.
///
/// ```
/// use instep_core::{Fx, fx};
/// const GRAVITY: Fx = fx!(-9.75);
/// assert_eq!(GRAVITY * 4, fx!(-39));
/// ```
#[macro_export]
macro_rules! fx {
    (- $digits:literal) => {
        const { $crate::Fx::from_literal(concat!("-", stringify!($digits))) }
    };
    ($digits:literal) => {
        const { $crate::Fx::from_literal(stringify!($digits)) }
    };
}

/// A fixed-point number from −2³¹ to just under 2³¹, in steps of 2⁻³². Write one with [`fx!`](crate::fx).
///
/// Sums are exact. Products, quotients and roots are rounded toward zero, so they are off by less than one step, and
/// repeated damping comes to rest. A result out of range saturates, and `check` reports it.
///
/// ```
/// # use instep_core::{Fx, fx};
/// let speed = fx!(2.5) * 3 + Fx::ratio(1, 4);
/// assert_eq!(speed, fx!(7.75));
/// assert_eq!(speed.to_int(), 7);
/// assert!(Fx::ratio(1, 3) * 3 < Fx::ONE); // A third is rounded.
/// ```
#[doc(alias("fixed", "float", "scalar"))]
#[derive(Clone, Copy, Default, PartialEq, Eq, PartialOrd, Ord, Hash, Pod, Zeroable)]
#[repr(transparent)]
pub struct Fx(i64);

impl Fx {
    /// 0.
    pub const ZERO: Fx = Fx(0);
    /// 0.5.
    pub const HALF: Fx = Fx(1 << 31);
    /// 1.
    pub const ONE: Fx = Fx::from_int(1);
    /// The smallest step, 2⁻³².
    pub const EPSILON: Fx = Fx(1);
    /// The lowest value, −2³¹.
    pub const MIN: Fx = Fx(i64::MIN);
    /// The highest value, 2³¹ − 2⁻³².
    pub const MAX: Fx = Fx(i64::MAX);
    /// π.
    pub const PI: Fx = Fx(I32F32::PI.to_bits());
    /// 2π.
    pub const TAU: Fx = Fx(I32F32::TAU.to_bits());

    /// A whole number.
    #[inline]
    pub const fn from_int(whole: i32) -> Fx {
        Fx((whole as i64) << wide::FRACTION_BITS)
    }

    /// The number `bits` × 2⁻³².
    #[inline]
    pub const fn from_bits(bits: i64) -> Fx {
        Fx(bits)
    }

    /// The number in steps of 2⁻³².
    #[inline]
    pub const fn to_bits(self) -> i64 {
        self.0
    }

    #[doc(hidden)]
    pub const fn from_literal(digits: &str) -> Fx {
        Fx(I32F32::lit(digits).to_bits())
    }

    /// `numerator / denominator`, rounded toward zero.
    ///
    /// # Panics
    /// Where integer division does, as on a zero denominator.
    #[inline]
    pub const fn ratio(numerator: i32, denominator: i32) -> Fx {
        Fx(Fx::from_int(numerator).0 / denominator as i64)
    }

    /// `self * factor` for constants, where operators are not allowed.
    ///
    /// # Panics
    /// On overflow, which in a constant stops the build.
    pub const fn times(self, factor: Fx) -> Fx {
        self.checked_mul(factor)
            .expect("the product does not fit in an Fx")
    }

    /// `self / divisor` for constants, where operators are not allowed.
    ///
    /// # Panics
    /// On overflow or a zero divisor, which in a constant stops the build.
    pub const fn over(self, divisor: Fx) -> Fx {
        self.checked_div(divisor)
            .expect("the quotient does not fit in an Fx")
    }

    /// The product, or `None` if it is out of range.
    #[inline]
    pub const fn checked_mul(self, factor: Fx) -> Option<Fx> {
        Fx::checked(wide::rescale(wide::product(self.0, factor.0)))
    }

    /// The quotient, or `None` if it is out of range or `divisor` is zero.
    #[inline]
    pub const fn checked_div(self, divisor: Fx) -> Option<Fx> {
        if divisor.0 == 0 {
            return None;
        }
        Fx::checked(((self.0 as i128) << wide::FRACTION_BITS) / divisor.0 as i128)
    }

    #[inline]
    const fn checked(bits: i128) -> Option<Fx> {
        match wide::narrow(bits) {
            Some(bits) => Some(Fx(bits)),
            None => None,
        }
    }

    #[inline]
    pub(super) fn saturating(bits: i128) -> Fx {
        Fx(wide::narrow(bits).unwrap_or_else(|| overflow::saturated(bits < 0)))
    }

    /// The whole part, rounded toward zero. For a grid cell, use `x.floor().to_int()`.
    #[inline]
    pub const fn to_int(self) -> i32 {
        (self.0 / Fx::ONE.0) as i32
    }

    /// The nearest float, for drawing and sound. Never bring it back into the rules.
    #[inline]
    pub const fn to_f32(self) -> f32 {
        self.to_f64() as f32
    }

    /// The nearest float, for drawing and sound. Never bring it back into the rules.
    #[inline]
    pub const fn to_f64(self) -> f64 {
        self.0 as f64 / Fx::ONE.0 as f64
    }

    /// The distance from zero.
    #[inline]
    pub fn abs(self) -> Fx {
        if self.0 < 0 { -self } else { self }
    }

    /// −1, 0 or 1.
    #[inline]
    pub const fn signum(self) -> Fx {
        Fx::from_int(self.0.signum() as i32)
    }

    /// The lower of the two.
    #[inline]
    pub const fn min(self, other: Fx) -> Fx {
        if self.0 <= other.0 { self } else { other }
    }

    /// The higher of the two.
    #[inline]
    pub const fn max(self, other: Fx) -> Fx {
        if self.0 >= other.0 { self } else { other }
    }

    /// The nearest value from `low` to `high`; `high` if they are the wrong way round.
    #[inline]
    pub const fn clamp(self, low: Fx, high: Fx) -> Fx {
        self.max(low).min(high)
    }

    /// The whole number at or below.
    #[inline]
    pub const fn floor(self) -> Fx {
        Fx(self.0 & -Fx::ONE.0)
    }

    /// The whole number at or above.
    #[inline]
    pub fn ceil(self) -> Fx {
        if self.floor() == self {
            self
        } else {
            self.floor() + 1
        }
    }

    /// The nearest whole number; halves go away from zero.
    #[inline]
    pub fn round(self) -> Fx {
        let half = i128::from(Fx::HALF.0) - i128::from(self.0 < 0);
        Fx::saturating((i128::from(self.0) + half) & -i128::from(Fx::ONE.0))
    }

    /// What lies above [`floor`](Fx::floor): from 0 up to 1.
    #[inline]
    pub const fn fract(self) -> Fx {
        Fx(self.0 & (Fx::ONE.0 - 1))
    }

    /// The square root, rounded down. That of a negative number is zero, and counts as an overflow.
    #[inline]
    pub fn sqrt(self) -> Fx {
        if self.0 < 0 {
            return Fx(overflow::counted(0));
        }
        Fx(wide::sqrt((self.0 as u128) << wide::FRACTION_BITS) as i64)
    }

    /// `self` at a `share` of 0, `other` at 1, and the straight line through them elsewhere.
    #[inline]
    pub fn lerp(self, other: Fx, share: Fx) -> Fx {
        let way = wide::product(other.0, share.0) - wide::product(self.0, share.0);
        Fx::saturating(i128::from(self.0) + wide::rescale(way))
    }

    /// Moves by at most `step` toward `target`, and stops on it.
    #[inline]
    pub fn move_towards(self, target: Fx, step: Fx) -> Fx {
        let step = step.0.max(0);
        target.clamp(
            Fx(self.0.saturating_sub(step)),
            Fx(self.0.saturating_add(step)),
        )
    }
}

macro_rules! from_whole {
    ($($whole:ty),*) => {$(
        impl From<$whole> for Fx {
            #[inline]
            fn from(whole: $whole) -> Fx {
                Fx::from_int(whole.into())
            }
        }
    )*};
}
from_whole!(i8, i16, i32, u8, u16);

macro_rules! from_wide_whole {
    ($($whole:ty),*) => {$(
        /// A number out of range saturates, and `check` reports it.
        impl From<$whole> for Fx {
            #[inline]
            fn from(whole: $whole) -> Fx {
                Fx::saturating((whole as i128) << wide::FRACTION_BITS)
            }
        }
    )*};
}
from_wide_whole!(u32, u64, i64, usize);

/// The shortest decimal that reads back as the same number, unless a precision is given.
impl fmt::Display for Fx {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        fmt::Display::fmt(&I32F32::from_bits(self.0), f)
    }
}

impl fmt::Debug for Fx {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        fmt::Display::fmt(self, f)
    }
}

/// Text that is no decimal, or one out of range.
#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error)]
#[error("`{text}` is not a decimal number between -2147483648 and 2147483648")]
pub struct ParseFxError {
    text: String,
}

/// Reads a decimal such as `-1.25` or `3e-2` to the nearest step, with no float on the way.
impl FromStr for Fx {
    type Err = ParseFxError;

    fn from_str(text: &str) -> Result<Fx, ParseFxError> {
        match I32F32::from_str(text.trim()) {
            Ok(number) => Ok(Fx(number.to_bits())),
            Err(_) => Err(ParseFxError {
                text: text.chars().take(40).collect(),
            }),
        }
    }
}
