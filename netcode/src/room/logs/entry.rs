//! A log entry: the inputs of one peer's seats for one tick. One seat's input stands as it is; with
//! several, each has its length before it.

use instep_core::{Encoded, MAX_INPUT_BYTES, Rules};

use crate::room::MAX_LOCAL_PLAYERS;

pub const MAX_ENTRY_BYTES: usize = MAX_LOCAL_PLAYERS * (MAX_INPUT_BYTES + 1);

pub fn pack(seats: usize, mut input: impl FnMut(usize) -> Encoded) -> Encoded {
    let mut entry = Encoded::new();
    for player in 0..seats {
        let mut input = input(player);
        if input.len() > MAX_INPUT_BYTES {
            log::warn!(
                "an input of {} bytes is over the limit of {MAX_INPUT_BYTES}, and counts as neutral",
                input.len()
            );
            input.clear();
        }
        if seats > 1 {
            entry.push(input.len() as u8);
        }
        entry.extend_from_slice(&input);
    }
    entry
}

/// One input for each seat. What a damaged entry lacks comes out empty, alike on every peer.
#[inline]
pub fn unpack(seats: usize, mut entry: &[u8]) -> impl Iterator<Item = &[u8]> {
    (0..seats).map(move |_| {
        let length = if seats == 1 {
            entry.len()
        } else {
            entry.split_off_first().map_or(0, |&length| length.into())
        };
        entry.split_off(..length).unwrap_or_default()
    })
}

pub fn neutral(rules: &Rules, seats: usize) -> Encoded {
    pack(seats, |_| Encoded::from_slice(rules.neutral_input()))
}

/// What lasts of `entry` into the next tick.
pub fn held(rules: &Rules, seats: usize, entry: &[u8]) -> Encoded {
    let mut inputs = unpack(seats, entry);
    pack(seats, |_| {
        rules.held_input(inputs.next().unwrap_or_default())
    })
}
