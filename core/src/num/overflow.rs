//! Counts results that did not fit, so that saturation is never silent.

use std::cell::Cell;

thread_local! {
    static OVERFLOWS: Cell<u32> = const { Cell::new(0) };
}

/// How many fixed-point results saturated on this thread since the last call.
///
/// Overflow, division by zero and the square root of a negative number all count. This is for tools: rules must not
/// call it.
pub fn take_overflows() -> u32 {
    OVERFLOWS.take()
}

/// Counts one overflow and hands back the bits that stand in for the result.
#[cold]
#[inline(never)]
pub(super) fn counted(bits: i64) -> i64 {
    OVERFLOWS.set(OVERFLOWS.get().saturating_add(1));
    bits
}

#[inline]
pub(super) fn saturated(negative: bool) -> i64 {
    counted(if negative { i64::MIN } else { i64::MAX })
}
