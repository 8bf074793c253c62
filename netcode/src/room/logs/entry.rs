//! A log entry: the inputs of one peer's seats for one tick. One seat's input stands as it is; with
//! several, each has its length before it.

use instep_core::{Encoded, MAX_INPUT_BYTES, Rules};

use crate::room::roster::MAX_LOCAL_PLAYERS;

pub const MAX_ENTRY_BYTES: usize = most_bytes(MAX_LOCAL_PLAYERS);

pub const fn most_bytes(seats: usize) -> usize {
    seats * (MAX_INPUT_BYTES + 1)
}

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

/// One input for each seat. One that is missing or too long comes out empty, alike on every peer.
#[inline]
pub fn unpack(seats: usize, mut entry: &[u8]) -> impl Iterator<Item = &[u8]> {
    (0..seats).map(move |_| {
        let length = if seats == 1 {
            entry.len()
        } else {
            entry.split_off_first().map_or(0, |&length| length.into())
        };
        entry
            .split_off(..length)
            .filter(|input| input.len() <= MAX_INPUT_BYTES)
            .unwrap_or_default()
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

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn an_input_past_the_limit_is_neither_written_nor_played() {
        let lengths =
            |seats, entry: &[u8]| unpack(seats, entry).map(<[u8]>::len).collect::<Vec<_>>();
        let written = pack(2, |player| vec![7; 241 - player].into());
        assert_eq!(lengths(2, &written), [0, 240]);
        assert_eq!(lengths(1, &[7; 240]), [240]);
        assert_eq!(lengths(1, &[7; 241]), [0]);
        assert_eq!(lengths(2, &[&[241; 242][..], &[1, 7]].concat()), [0, 1]);
    }
}
