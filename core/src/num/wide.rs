//! Integer arithmetic on the raw bits, wide enough that nothing overflows on the way.

pub(super) const FRACTION_BITS: u32 = 32;

/// The exact product of two numbers' bits, with 64 fraction bits.
#[inline]
pub(super) const fn product(a: i64, b: i64) -> i128 {
    a as i128 * b as i128
}

/// Brings a product back to 32 fraction bits, rounding toward zero.
#[inline]
pub(super) const fn rescale(product: i128) -> i128 {
    let bias = (product >> 127) as u32;
    (product + bias as i128) >> FRACTION_BITS
}

#[inline]
pub(super) const fn narrow(bits: i128) -> Option<i64> {
    if bits as i64 as i128 == bits {
        Some(bits as i64)
    } else {
        None
    }
}

/// The square root, rounded down.
#[inline]
pub(super) fn sqrt(square: u128) -> u128 {
    if square >> 100 != 0 {
        return square.isqrt();
    }
    // The float is only a first guess, ten times quicker than `isqrt`. The loops make the result exact whatever it is.
    let rough = ((square >> 50) as i64) as f64 * (1u64 << 50) as f64
        + (square as i64 & ((1 << 50) - 1)) as f64;
    let mut root = rough.sqrt() as i64;
    while product(root, root) as u128 > square {
        root -= 1;
    }
    while product(root + 1, root + 1) as u128 <= square {
        root += 1;
    }
    root as u128
}
