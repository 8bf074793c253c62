//! Directions and turns.

use std::fmt;
use std::ops::{Add, AddAssign, Div, DivAssign, Mul, MulAssign, Neg, Sub, SubAssign};

use bytemuck::{Pod, Zeroable};
use fixed::types::I2F62;

use super::{Fx, Vec2, ops::assigning, trig, wide};

/// A direction, counter-clockwise from the x axis, in 2³² steps to the turn. It wraps around and never overflows.
///
/// Wherever a sign matters (scaling, [`to_degrees`](Angle::to_degrees)) it is read as the shorter way round, from −180°
/// up to 180°. Sine and cosine are within 2⁻³² of the truth, and [`atan2`](Angle::atan2) within one step.
///
/// ```
/// # use instep_core::{Angle, Vec2};
/// let to_target = Vec2::from_ints(0, 8);
/// let heading = Angle::ZERO.turn_towards(to_target.angle(), Angle::degrees(45));
/// assert_eq!(heading, Angle::degrees(45));
/// assert_eq!((heading * 2).direction(), Vec2::Y);
/// ```
#[doc(alias("rotation", "heading"))]
#[derive(Clone, Copy, Default, PartialEq, Eq, Hash, Pod, Zeroable)]
#[repr(transparent)]
pub struct Angle(u32);

impl Angle {
    /// Along the x axis.
    pub const ZERO: Angle = Angle(0);
    /// 90°: along the y axis.
    pub const QUARTER: Angle = Angle(1 << 30);
    /// 180°.
    pub const HALF: Angle = Angle(1 << 31);

    /// The angle of `bits` × 2⁻³² turns.
    #[inline]
    pub const fn from_bits(bits: u32) -> Angle {
        Angle(bits)
    }

    /// The angle in steps of 2⁻³² turns.
    #[inline]
    pub const fn to_bits(self) -> u32 {
        self.0
    }

    /// A whole number of degrees.
    #[inline]
    pub const fn degrees(degrees: i32) -> Angle {
        Angle::from_degrees(Fx::from_int(degrees))
    }

    /// Any number of degrees, to the nearest step.
    #[inline]
    pub const fn from_degrees(degrees: Fx) -> Angle {
        let bits = degrees.to_bits();
        Angle((bits / 360 + bits % 360 / 180) as u32)
    }

    /// Any number of turns.
    #[inline]
    pub const fn from_turns(turns: Fx) -> Angle {
        Angle(turns.to_bits() as u32)
    }

    /// Any number of radians.
    #[inline]
    pub const fn from_radians(radians: Fx) -> Angle {
        Angle((wide::product(radians.to_bits(), I2F62::FRAC_1_TAU.to_bits()) / (1 << 62)) as u32)
    }

    /// The direction of the point (`x`, `y`); zero for the origin.
    #[inline]
    pub fn atan2(y: Fx, x: Fx) -> Angle {
        Angle(trig::direction(y.to_bits(), x.to_bits()))
    }

    /// In turns, from −0.5 up to 0.5.
    #[inline]
    pub const fn to_turns(self) -> Fx {
        Fx::from_bits(self.signed())
    }

    /// In degrees, from −180 up to 180.
    #[inline]
    pub const fn to_degrees(self) -> Fx {
        Fx::from_bits(self.signed() * 360)
    }

    /// In radians, from −π up to π.
    #[inline]
    pub const fn to_radians(self) -> Fx {
        self.to_turns().times(Fx::TAU)
    }

    /// Radians as a float, from −π up to π, for drawing.
    #[inline]
    pub const fn to_f32(self) -> f32 {
        self.to_turns().to_f32() * std::f32::consts::TAU
    }

    /// The sine.
    #[inline]
    pub fn sin(self) -> Fx {
        Fx::from_bits(trig::sine(self.0))
    }

    /// The cosine.
    #[inline]
    pub fn cos(self) -> Fx {
        (self + Angle::QUARTER).sin()
    }

    /// The vector of length 1 that points this way.
    #[inline]
    pub fn direction(self) -> Vec2 {
        Vec2::new(self.cos(), self.sin())
    }

    /// The direction with left and right swapped.
    #[inline]
    pub fn mirrored(self) -> Angle {
        Angle::HALF - self
    }

    /// Turns by at most `step` toward `target`, the shorter way round, and stops on it.
    #[inline]
    pub fn turn_towards(self, target: Angle, step: Angle) -> Angle {
        let most = step.signed().abs();
        self + Angle((target - self).signed().clamp(-most, most) as u32)
    }

    /// `self` at a `share` of 0 and `other` at 1, the shorter way round.
    #[inline]
    pub fn lerp(self, other: Angle, share: Fx) -> Angle {
        self + (other - self) * share
    }

    #[inline]
    const fn signed(self) -> i64 {
        self.0 as i32 as i64
    }
}

impl Neg for Angle {
    type Output = Angle;
    #[inline]
    fn neg(self) -> Angle {
        Angle(self.0.wrapping_neg())
    }
}

impl Add for Angle {
    type Output = Angle;
    #[inline]
    fn add(self, other: Angle) -> Angle {
        Angle(self.0.wrapping_add(other.0))
    }
}

impl Sub for Angle {
    type Output = Angle;
    #[inline]
    fn sub(self, other: Angle) -> Angle {
        Angle(self.0.wrapping_sub(other.0))
    }
}

impl Mul<Fx> for Angle {
    type Output = Angle;
    #[inline]
    fn mul(self, factor: Fx) -> Angle {
        Angle::from_turns(self.to_turns() * factor)
    }
}

impl Mul<i32> for Angle {
    type Output = Angle;
    #[inline]
    fn mul(self, factor: i32) -> Angle {
        Angle::from_turns(self.to_turns() * factor)
    }
}

impl Div<i32> for Angle {
    type Output = Angle;
    #[inline]
    fn div(self, divisor: i32) -> Angle {
        Angle::from_turns(self.to_turns() / divisor)
    }
}

assigning! { Angle:
    AddAssign::add_assign = add(Angle);
    SubAssign::sub_assign = sub(Angle);
    MulAssign::mul_assign = mul(Fx, i32);
    DivAssign::div_assign = div(i32);
}

/// Degrees, with enough places to tell any two angles apart unless a precision is given.
impl fmt::Display for Angle {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match f.precision() {
            Some(places) => write!(f, "{:.places$}°", self.to_degrees()),
            None => write!(
                f,
                "{}°",
                format!("{:.8}", self.to_degrees())
                    .trim_end_matches('0')
                    .trim_end_matches('.')
            ),
        }
    }
}

impl fmt::Debug for Angle {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        fmt::Display::fmt(self, f)
    }
}
