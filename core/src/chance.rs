//! Random numbers that every peer draws alike.

use std::ops::Range;

use crate::{Angle, Fx, State};

const GOLDEN_GAMMA: u64 = 0x9e37_79b9_7f4a_7c15;

/// The SplitMix64 finaliser. Ids and luck are built on it, so it can never change.
#[inline]
const fn scramble(mut bits: u64) -> u64 {
    bits = (bits ^ (bits >> 30)).wrapping_mul(0xbf58_476d_1ce4_e5b9);
    bits = (bits ^ (bits >> 27)).wrapping_mul(0x94d0_49bb_1331_11eb);
    bits ^ (bits >> 31)
}

/// Folds `parts` into one well-mixed number.
#[inline]
pub(crate) fn mix<const N: usize>(parts: [u64; N]) -> u64 {
    parts.into_iter().fold(0, |mixed, part| {
        scramble(mixed.wrapping_add(GOLDEN_GAMMA) ^ part)
    })
}

/// A stream of random numbers. Rules get theirs from [`Cx::chance`](crate::Cx::chance), and may keep
/// one in a field, as for a sequence that two players must both be dealt.
///
/// ```
/// # use instep_core::Chance;
/// let mut chance = Chance::new(7); // In the rules, `cx.chance()`.
/// let die = chance.int(1..7);
/// let loot = chance.pick(&["sword", "shield", "potion"]);
/// assert_eq!((die, loot), (4, Some(&"sword"))); // On every machine.
/// ```
#[doc(alias("rng", "random"))]
#[derive(State, Clone, Debug, PartialEq, Eq)]
pub struct Chance {
    state: u64,
}

impl Chance {
    /// The stream that this seed names.
    pub const fn new(seed: u64) -> Self {
        Self {
            state: scramble(seed),
        }
    }

    /// 64 random bits.
    pub fn bits(&mut self) -> u64 {
        self.state = self.state.wrapping_add(GOLDEN_GAMMA);
        scramble(self.state)
    }

    fn below_wide(&mut self, limit: u64) -> u64 {
        ((u128::from(self.bits()) * u128::from(limit)) >> 64) as u64
    }

    /// A number from 0 up to but not including `limit`; 0 if that is 0.
    pub fn below(&mut self, limit: u32) -> u32 {
        self.below_wide(limit.into()) as u32
    }

    /// A whole number in `range`; its start if it is empty.
    #[doc(alias("random_range", "gen_range"))]
    pub fn int(&mut self, range: Range<i32>) -> i32 {
        let span = range.end.max(range.start).abs_diff(range.start);
        range.start.wrapping_add_unsigned(self.below(span))
    }

    /// A number in `range`; its start if it is empty.
    pub fn fx(&mut self, range: Range<Fx>) -> Fx {
        let (start, end) = (range.start.to_bits(), range.end.to_bits());
        Fx::from_bits(start.wrapping_add_unsigned(self.below_wide(end.max(start).abs_diff(start))))
    }

    /// Any direction.
    pub fn angle(&mut self) -> Angle {
        Angle::from_bits(self.bits() as u32)
    }

    /// True once in `times`, on average; always if that is 0.
    #[doc(alias = "probability")]
    pub fn one_in(&mut self, times: u32) -> bool {
        self.below(times) == 0
    }

    /// One of `items`, unless there is none.
    #[doc(alias = "choose")]
    pub fn pick<'a, T>(&mut self, items: &'a [T]) -> Option<&'a T> {
        items.get(self.below_wide(items.len() as u64) as usize)
    }

    /// Puts `items` in a random order.
    pub fn shuffle<T>(&mut self, items: &mut [T]) {
        for last in (1..items.len()).rev() {
            items.swap(last, self.below_wide(last as u64 + 1) as usize);
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_die_is_fair_and_stays_in_range() {
        let mut chance = Chance::new(1);
        let mut counts = [0; 6];
        for _ in 0..6000 {
            counts[(chance.int(-2..4) + 2) as usize] += 1;
        }
        assert!(
            counts.iter().all(|count| (900..1100).contains(count)),
            "{counts:?}"
        );
    }

    #[test]
    fn the_widest_and_the_empty_range_are_safe() {
        let mut chance = Chance::new(2);
        assert!(chance.fx(Fx::MIN..Fx::MAX) < Fx::MAX);
        assert!(chance.int(i32::MIN..i32::MAX) < i32::MAX);
        assert_eq!(chance.int(5..5), 5);
        assert_eq!(chance.pick::<u8>(&[]), None);
    }
}
