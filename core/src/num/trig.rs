//! Sine and arc tangent on integers.
//!
//! Each folds its argument into the first eighth of a turn, which makes every symmetry exact, and sums a Taylor series
//! there with 62 fraction bits.

use fixed::types::I2F62;

const ONE: i64 = 1 << 62;
const QUARTER_TURN: u32 = 1 << 30;
const EIGHTH_TURN: u32 = 1 << 29;
/// tan(π/8): above it, the series for the arc tangent is taken about π/4.
const TAN_SIXTEENTH_TURN: i64 = I2F62::SQRT_2.to_bits() - ONE;

const SINE: [i64; 6] = inverse_factorials(1);
const COSINE: [i64; 7] = inverse_factorials(0);
const ARC_TANGENT: [i64; 13] = {
    let mut terms = [0; 13];
    let mut index = 0;
    while index < terms.len() {
        terms[index] = ONE / (2 * index as i64 + 1);
        index += 1;
    }
    terms
};

/// 1/first!, 1/(first + 2)!, and so on, for a `first` of 0 or 1.
const fn inverse_factorials<const N: usize>(first: i64) -> [i64; N] {
    let mut terms = [ONE; N];
    let mut index = 1;
    while index < N {
        let power = first + 2 * index as i64;
        terms[index] = terms[index - 1] / (power * (power - 1));
        index += 1;
    }
    terms
}

#[inline]
fn times(a: i64, b: i64) -> i64 {
    ((i128::from(a) * i128::from(b)) >> 62) as i64
}

/// terms[0] − terms[1]·x² + terms[2]·x⁴ − …
#[inline]
fn alternating(terms: &[i64], x: i64) -> i64 {
    let square = times(x, x);
    terms
        .iter()
        .rev()
        .fold(0, |sum, term| term - times(square, sum))
}

/// From 62 fraction bits to the nearest value with 32.
#[inline]
fn rounded(value: i64) -> i64 {
    (value + (1 << 29)) >> 30
}

/// The sine of `turn` × 2⁻³² turns, with 32 fraction bits.
pub(super) fn sine(turn: u32) -> i64 {
    let radians = |turn: u32| times(i64::from(turn) << 32, I2F62::FRAC_PI_2.to_bits());
    let in_half = turn % (2 * QUARTER_TURN);
    let in_quarter = in_half.min(2 * QUARTER_TURN - in_half);
    let size = rounded(if in_quarter <= EIGHTH_TURN {
        let x = radians(in_quarter);
        times(x, alternating(&SINE, x))
    } else {
        alternating(&COSINE, radians(QUARTER_TURN - in_quarter))
    });
    if turn == in_half { size } else { -size }
}

/// The direction of (x, y) in 2⁻³² turns; zero for the origin.
pub(super) fn direction(y: i64, x: i64) -> u32 {
    let (across, up) = (x.unsigned_abs(), y.unsigned_abs());
    let in_quarter = if up <= across {
        in_eighth(up, across)
    } else {
        QUARTER_TURN - in_eighth(across, up)
    };
    let in_half = if x < 0 {
        2 * QUARTER_TURN - in_quarter
    } else {
        in_quarter
    };
    if y < 0 {
        in_half.wrapping_neg()
    } else {
        in_half
    }
}

fn in_eighth(short: u64, long: u64) -> u32 {
    if short == 0 {
        return 0;
    }
    let quotient = |a: u128, b: u128| ((a << 62) / b) as i64;
    let turns = |t: i64| {
        rounded(times(
            times(t, alternating(&ARC_TANGENT, t)),
            I2F62::FRAC_1_TAU.to_bits(),
        )) as u32
    };
    let (short, long) = (u128::from(short), u128::from(long));
    if short << 62 <= long * TAN_SIXTEENTH_TURN as u128 {
        turns(quotient(short, long))
    } else {
        EIGHTH_TURN - turns(quotient(long - short, long + short))
    }
}
