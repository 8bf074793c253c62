//! Integer arithmetic on the raw bits, wide enough that nothing overflows on the way.

use super::Fx;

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

/// The exact square of the distance between two numbers, with 64 fraction bits.
#[inline]
pub(super) fn square(a: Fx, b: Fx) -> u128 {
    u128::from(a.to_bits().abs_diff(b.to_bits())).pow(2)
}

/// The sum of the products, rounded once.
#[inline]
pub(super) fn dot<const N: usize>(a: [Fx; N], b: [Fx; N]) -> Fx {
    // Terms may cancel after their sum has passed 128 bits, so the carries are counted.
    let (mut sum, mut carries) = (0_i128, 0_i32);
    for (a, b) in a.into_iter().zip(b) {
        let term = product(a.to_bits(), b.to_bits());
        let (next, carried) = sum.overflowing_add(term);
        carries += i32::from(carried) * term.signum() as i32;
        sum = next;
    }
    Fx::saturating(match carries {
        0 => rescale(sum),
        _ => i128::from(carries) << 64,
    })
}

/// The same direction with length 1, or `None` for zero.
pub(super) fn unit<const N: usize>(parts: [Fx; N]) -> Option<[Fx; N]> {
    let any = (parts.iter()).fold(0, |any, part| any | part.to_bits().unsigned_abs());
    if any == 0 {
        return None;
    }
    // Scaled to 48 bits, a tiny vector keeps its precision and a huge one has a length that fits.
    let scaled = parts.map(|part| match any.leading_zeros().checked_sub(16) {
        Some(spare) => Fx::from_bits(part.to_bits() << spare),
        None => part / (1 << (16 - any.leading_zeros())),
    });
    let squared = scaled.iter().map(|&part| square(part, Fx::ZERO)).sum();
    let length = Fx::from_bits(sqrt(squared) as i64);
    Some(scaled.map(|part| part / length))
}
