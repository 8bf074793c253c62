//! Those who wait for a seat. They are no members: nothing waits for them, and they have no vote.

use instep_core::SeatKey;
use serde::{Deserialize, Serialize};

use super::{MAX_NAME_BYTES, MAX_QUEUE};

#[derive(Clone, Debug, Default, PartialEq, Eq, Hash, Serialize, Deserialize)]
pub struct Waiter {
    /// That of its first player, so that a reload keeps its place.
    pub key: SeatKey,
    pub seats: u8,
    pub name: String,
}

/// The next to be seated comes first.
#[derive(Clone, Debug, Default, PartialEq, Eq, Hash, Serialize, Deserialize)]
pub struct Queue(pub Vec<Waiter>);

impl Queue {
    pub fn place_of(&self, key: SeatKey) -> Option<usize> {
        self.0.iter().position(|waiter| waiter.key == key)
    }

    /// What those ahead of `key` leave of `free` seats. A party that does not fit holds nobody up.
    pub fn seats_left_for(&self, key: SeatKey, free: usize) -> usize {
        let ahead = self.0.iter().take_while(|waiter| waiter.key != key);
        ahead.fold(free, |free, waiter| {
            free.checked_sub(waiter.seats.into()).unwrap_or(free)
        })
    }

    /// The first whom `free` seats would let in.
    pub fn next_for(&self, free: usize) -> Option<SeatKey> {
        let next = self.0.iter().find(|it| usize::from(it.seats) <= free);
        next.map(|waiter| waiter.key)
    }

    pub fn has_room_for(&self, key: SeatKey) -> bool {
        self.0.len() < MAX_QUEUE && self.place_of(key).is_none()
    }

    pub fn is_well_formed(&self) -> bool {
        self.0.len() <= MAX_QUEUE && self.0.iter().all(|it| it.name.len() <= MAX_NAME_BYTES)
    }
}

#[test]
fn free_seats_go_in_order_to_those_who_fit() {
    let waiter = |(key, seats)| Waiter {
        key: SeatKey::new(key),
        seats,
        name: String::new(),
    };
    let queue = Queue([(1, 2), (2, 1), (3, 1)].map(waiter).into());
    let left = |free| [1, 2, 3, 4].map(|key| queue.seats_left_for(SeatKey::new(key), free));
    assert_eq!((left(1), left(3)), ([1, 1, 0, 0], [3, 1, 0, 0]));
    assert_eq!(
        [0, 1, 2].map(|free| queue.next_for(free)),
        [None, Some(SeatKey::new(2)), Some(SeatKey::new(1))]
    );
}
