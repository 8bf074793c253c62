//! Judges the recordings that peers leave.

use std::collections::{BTreeMap, BTreeSet};

use instep::replay::Replay;
use instep::{Seat, Tick};

use super::{folder, instep, wait_for};

pub fn open_replay(name: &str) -> Replay {
    Replay::open(folder().join(name)).unwrap()
}

/// Each recording plays natively to the hashes that its peer computed live, and agrees with the first on all the
/// ticks that both hashed, of which there are `at_least` so many.
#[track_caller]
pub fn assert_same_hashes(recordings: &[&str], at_least: usize) {
    let first: BTreeMap<_, _> = open_replay(recordings[0]).hashes().collect();
    for name in recordings {
        instep(&format!("replay verify {name}")).ends_with(0);
        let replay = open_replay(name);
        let shared: Vec<_> = replay
            .hashes()
            .filter(|(tick, _)| first.contains_key(tick))
            .collect();
        assert!(
            shared.len() >= at_least,
            "{name} shares only {} hashed ticks with {}",
            shared.len(),
            recordings[0]
        );
        for (tick, hash) in shared {
            assert_eq!(
                hash, first[&tick],
                "{name} and {} differ on tick {tick}",
                recordings[0]
            );
        }
    }
}

/// How many different inputs each seat gave in a recording. A seat that nobody touched gave one.
pub fn kinds_of_input(name: &str) -> Vec<usize> {
    let replay = open_replay(name);
    let mut seen = BTreeMap::<Seat, BTreeSet<Vec<u8>>>::new();
    let ticks = std::iter::successors(Some(replay.first_tick()), |&tick: &Tick| Some(tick + 1));
    for input in ticks
        .take_while(|&tick| tick <= replay.last_tick())
        .filter_map(|tick| replay.input(tick))
    {
        for (seat, bytes) in input.inputs() {
            seen.entry(seat).or_default().insert(bytes.to_vec());
        }
    }
    seen.values().map(BTreeSet::len).collect()
}

/// Waits until a recording that is being written has grown by so many ticks.
#[track_caller]
pub fn wait_for_ticks(name: &str, ticks: u32) {
    let last = || {
        Replay::open(folder().join(name))
            .map(|replay| replay.last_tick())
            .map_err(|error| error.to_string())
    };
    let goal = wait_for(name, last) + ticks;
    wait_for(name, || {
        last().and_then(|tick| {
            (tick >= goal)
                .then_some(())
                .ok_or(format!("tick {tick} of {goal}"))
        })
    });
}
