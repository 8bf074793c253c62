//! A file past a limit is refused with the cause, and with little allocated.

use std::io::Write;

use instep_core::Tick;
use instep_core::state::put_count;
use instep_replay::{Playback, Replay, ReplayError, diff};

use crate::format::*;

/// Enough for a header and the state of an inflater.
const LITTLE: u64 = 100 << 10;

/// Fails unless `read` is refused with `words`, having held less than `most` bytes.
#[track_caller]
fn assert_refused<T>(words: &str, most: u64, read: impl FnOnce() -> Result<T, ReplayError>) {
    let mut error = None;
    let held = allocation_counter::measure(|| error = read().err()).bytes_max;
    let error = error.expect("it is refused").to_string();
    assert!(
        error.contains(words) && held < most,
        "{held} bytes: {error}"
    );
}

#[track_caller]
fn assert_unopened(words: &str, file: Vec<u8>) {
    assert_refused(words, LITTLE, || Replay::from_bytes(file));
}

fn file() -> Vec<u8> {
    opening(&header())
}

/// Appends a tick that states this many seats and this long a list of changes.
fn with_reseating(file: Vec<u8>, seats: u32, length: usize, changes: &[u8]) -> Vec<u8> {
    let mut bytes = Vec::new();
    put_count(seats, &mut bytes);
    put_count(length as u32, &mut bytes);
    bytes.extend(changes);
    with_part(file, &(TICKS, 1_u8, None::<()>, vec![0b11_u8], bytes))
}

fn with_idle_ticks(file: Vec<u8>, count: u8) -> Vec<u8> {
    with_part(file, &(TICKS, count, None::<()>, vec![0_u8; 32], ""))
}

#[test]
fn a_file_over_a_gibibyte_is_refused_unread() {
    let mut sparse = tempfile::NamedTempFile::new().unwrap();
    sparse.write_all(&file()).unwrap();
    sparse.as_file().set_len((1 << 30) + 1).unwrap();
    assert_refused("1073741825 bytes for the file", LITTLE, || {
        Replay::open(sparse.path())
    });
}

#[test]
fn a_size_one_past_its_limit_is_refused_unread() {
    let (part, header) = (128 << 20, 1_usize << 20);
    assert!(Replay::from_bytes(with_frame(file(), part, &[])).is_ok());
    assert_unopened("for one part", with_frame(file(), part + 1, &[]));
    assert_unopened(
        "for its header",
        with_part(PREAMBLE, &(HEADER, header + 1, "")),
    );
    let snapshot = (SNAPSHOT, 0_u32, [0_u8; 8], part + 1, "");
    assert_unopened("for a snapshot", with_part(file(), &snapshot));
    assert_unopened("more than 256 seats", with_reseating(file(), 257, 1, &[0]));
    assert_unopened(
        "more than 1 MiB",
        with_reseating(file(), 0, (1 << 20) + 1, &[]),
    );
}

#[test]
fn a_bomb_is_inflated_no_further_than_the_size_that_it_states() {
    let (words, bomb) = (
        "does not inflate to the size",
        (100_u64, packed(&vec![0; 2 << 20]).1),
    );
    assert_unopened(words, with_part(PREAMBLE, &(HEADER, &bomb)));
    let boast = (128_u64 << 20, packed(&[0]).1);
    for snapshot in [bomb, boast] {
        let begin = (BEGIN, 0_u8, 0_u32, [0_u8; 8], snapshot);
        let replay = Replay::from_bytes(with_part(file(), &begin)).unwrap();
        assert_refused(words, LITTLE, || replay.dump(Tick::ZERO, None));
        assert_refused(words, LITTLE, || replay.verify(&rules()));
    }
}

/// A header whose snapshots are just a head with this layout.
fn header_of(head: &[u8]) -> Vec<u8> {
    // No kinds, a flag each for the input, the player and the settings, and an empty neutral input.
    [&wire(rules().identity()), head, &[0; 5]].concat()
}

#[test]
fn a_layout_that_nests_too_deeply_is_refused() {
    let options = |depth| opening(&header_of(&[vec![7; depth], vec![0]].concat()));
    assert!(Replay::from_bytes(options(63)).is_ok());
    assert_unopened("nests too deeply", options(64));
    assert_unopened("nests too deeply", options(10_000));
}

#[test]
fn a_layout_of_countless_empty_values_is_refused() {
    let empty_tuples = wire(&(9_u8, (12_u8, "", 0_u8), u32::MAX));
    let replay = Replay::from_bytes(opening(&header_of(&empty_tuples))).unwrap();
    assert_refused("more memory than the limit", LITTLE, || replay.seats());
}

#[test]
fn a_flood_of_events_is_refused_at_the_limit() {
    let away = wire(&vec![(0_u8, 1_u8); 1 << 15]);
    let flood = (0..32).fold(file(), |file, _| with_reseating(file, 0, away.len(), &away));
    assert_refused("more than 1048576 joins", 64 << 20, || {
        Replay::from_bytes(flood)
    });
}

#[test]
fn ticks_end_before_their_number_overflows() {
    let late = || with_begin(file(), 2, u32::MAX - 10);
    assert!(Replay::from_bytes(with_idle_ticks(late(), 9)).is_ok());
    assert_unopened("past the last tick", with_idle_ticks(late(), 10));
    assert_unopened("past the last tick", with_begin(file(), 2, u32::MAX));
}

#[test]
fn a_break_of_years_costs_nothing() {
    let far = 4_000_000_000;
    let file = with_idle_ticks(with_begin(with_idle_ticks(file(), 2), 2, far), 2);
    let replay = Replay::from_bytes(file).unwrap();
    let mut playback = Playback::new(&replay, &rules()).unwrap();
    let steps = std::iter::from_fn(|| playback.step().unwrap().then(|| playback.tick().get()));
    assert_eq!(Vec::from_iter(steps.take(9)), [1, 2, far, far + 1, far + 2]);
    playback.seek(Tick::new(far / 2)).unwrap();
    assert_eq!(playback.tick().get(), far);

    assert!(replay.verify(&rules()).unwrap().is_none());
    let mut calls = 0;
    let parting = diff(&replay, &replay, Some(&rules()), &mut |_, _| calls += 1);
    assert!(parting.unwrap().is_none() && calls < 10);
}

#[test]
fn a_flood_of_branches_costs_a_few_bytes_each() {
    let long = (0..10_000).fold(file(), |file, _| with_idle_ticks(file, 2));
    let flood = (0..10_000).rev().fold(long, |file, run: u32| {
        with_idle_ticks(with_begin(file, 0, 2 * run + 1), 1)
    });
    let held = allocation_counter::measure(|| {
        let replay = Replay::from_bytes(flood).unwrap();
        let ends = replay.branches().map(|branch| branch.last_tick().get());
        assert_eq!(ends.filter(|&last| last > 0).count(), 10_000);
    });
    assert!(held.bytes_max < 2 << 20, "{held:?}");
}
