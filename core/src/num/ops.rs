//! The operators of [`Fx`], among themselves and with `i32`.

use std::iter::Sum;
use std::ops::{
    Add, AddAssign, Div, DivAssign, Mul, MulAssign, Neg, Rem, RemAssign, Sub, SubAssign,
};

use super::{Fx, overflow};

#[inline]
fn or_saturated(bits: Option<i64>, negative: impl FnOnce() -> bool) -> Fx {
    Fx::from_bits(bits.unwrap_or_else(|| overflow::saturated(negative())))
}

/// What stands in for a quotient that does not exist or does not fit. 0 / 0 is 0.
#[cold]
fn failed_quotient(dividend: Fx, negative_divisor: bool) -> Fx {
    Fx::from_bits(match dividend.to_bits() {
        0 => overflow::counted(0),
        bits => overflow::saturated((bits < 0) != negative_divisor),
    })
}

impl Neg for Fx {
    type Output = Fx;
    #[inline]
    fn neg(self) -> Fx {
        or_saturated(self.to_bits().checked_neg(), || false)
    }
}

impl Add for Fx {
    type Output = Fx;
    #[inline]
    fn add(self, other: Fx) -> Fx {
        or_saturated(self.to_bits().checked_add(other.to_bits()), || {
            other < Fx::ZERO
        })
    }
}

impl Sub for Fx {
    type Output = Fx;
    #[inline]
    fn sub(self, other: Fx) -> Fx {
        or_saturated(self.to_bits().checked_sub(other.to_bits()), || {
            other > Fx::ZERO
        })
    }
}

impl Mul for Fx {
    type Output = Fx;
    #[inline]
    fn mul(self, other: Fx) -> Fx {
        or_saturated(self.checked_mul(other).map(Fx::to_bits), || {
            (self < Fx::ZERO) != (other < Fx::ZERO)
        })
    }
}

impl Div for Fx {
    type Output = Fx;
    #[inline]
    fn div(self, other: Fx) -> Fx {
        self.checked_div(other)
            .unwrap_or_else(|| failed_quotient(self, other < Fx::ZERO))
    }
}

/// The remainder has the sign of the dividend, as with integers.
impl Rem for Fx {
    type Output = Fx;
    #[inline]
    fn rem(self, other: Fx) -> Fx {
        Fx::from_bits(match other.to_bits() {
            0 => overflow::counted(0),
            divisor => self.to_bits().wrapping_rem(divisor),
        })
    }
}

impl Mul<i32> for Fx {
    type Output = Fx;
    #[inline]
    fn mul(self, whole: i32) -> Fx {
        or_saturated(self.to_bits().checked_mul(whole.into()), || {
            (self < Fx::ZERO) != (whole < 0)
        })
    }
}

impl Div<i32> for Fx {
    type Output = Fx;
    #[inline]
    fn div(self, whole: i32) -> Fx {
        match self.to_bits().checked_div(whole.into()) {
            Some(bits) => Fx::from_bits(bits),
            None => failed_quotient(self, whole < 0),
        }
    }
}

/// Implements an operator on mixed operands by making an `Fx` of the whole number.
macro_rules! mixed {
    ($($left:ty, $operator:ident::$method:ident, $right:ty;)*) => {$(
        impl $operator<$right> for $left {
            type Output = Fx;
            #[inline]
            fn $method(self, other: $right) -> Fx {
                Fx::from(self).$method(Fx::from(other))
            }
        }
    )*};
}
mixed! {
    Fx, Add::add, i32;
    Fx, Sub::sub, i32;
    Fx, Rem::rem, i32;
    i32, Add::add, Fx;
    i32, Sub::sub, Fx;
    i32, Mul::mul, Fx;
    i32, Div::div, Fx;
}

/// Implements `a += b` and its kin from `a + b`.
macro_rules! assigning {
    ($left:ty: $($assign:ident::$assign_method:ident = $method:ident($($right:ty),+);)*) => {$($(
        impl $assign<$right> for $left {
            #[inline]
            fn $assign_method(&mut self, other: $right) {
                *self = self.$method(other);
            }
        }
    )+)*};
}
pub(super) use assigning;

assigning! { Fx:
    AddAssign::add_assign = add(Fx, i32);
    SubAssign::sub_assign = sub(Fx, i32);
    MulAssign::mul_assign = mul(Fx, i32);
    DivAssign::div_assign = div(Fx, i32);
    RemAssign::rem_assign = rem(Fx, i32);
}

impl Sum for Fx {
    fn sum<I: Iterator<Item = Fx>>(terms: I) -> Fx {
        terms.fold(Fx::ZERO, Add::add)
    }
}
