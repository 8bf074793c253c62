//! Input past a limit of state or of snapshots is refused, with little allocated.

use std::collections::{BTreeMap, BTreeSet, VecDeque};

use super::*;
use crate::*;

const FREE_BYTES: u32 = 16 << 20;

/// The error of `decode`, which must allocate less than `most` bytes in all on the way to it.
#[track_caller]
fn refusal<T>(most: u32, decode: impl FnOnce() -> Result<T, DecodeError>) -> DecodeError {
    let mut error = None;
    let allocated = allocation_counter::measure(|| error = decode().err()).bytes_total;
    assert!(
        allocated < u64::from(most),
        "{allocated} bytes were allocated"
    );
    error.expect("it is refused")
}

fn counts(counts: &[u32]) -> Vec<u8> {
    let mut bytes = Vec::new();
    counts
        .iter()
        .for_each(|&count| put_count(count, &mut bytes));
    bytes
}

#[test]
fn a_huge_length_is_refused_by_type_and_by_layout() {
    #[track_caller]
    fn check<T: State>() {
        let (huge, layout) = (counts(&[u32::MAX]), T::layout());
        assert_eq!(refusal(1, || from_bytes::<T>(&huge)), DecodeError::TooLarge);
        assert_eq!(
            refusal(1, || Value::from_bytes(&layout, &huge)),
            DecodeError::TooLarge
        );
    }
    check::<String>();
    check::<Vec<u64>>();
    check::<Vec<()>>();
    check::<VecDeque<[u8; 0]>>();
    check::<BTreeSet<()>>();
    check::<BTreeMap<(), ()>>();
}

#[test]
fn a_length_within_the_limit_allocates_only_for_the_bytes_that_follow() {
    let claim = counts(&[1 << 20]);
    assert_eq!(
        refusal(1, || from_bytes::<Vec<u64>>(&claim)),
        DecodeError::Truncated
    );
}

#[test]
fn lists_of_nothing_share_one_allowance() {
    let lists = counts(&[3, FREE_BYTES / 64, FREE_BYTES / 64, FREE_BYTES]);
    assert_eq!(
        refusal(1000, || from_bytes::<Vec<Vec<()>>>(&lists)),
        DecodeError::TooLarge
    );

    let arrays = (0..4).fold(<()>::layout(), |item, _| {
        Layout::Array(Box::new(item), 1000)
    });
    // A list that outgrows its first guess is allocated about twice over.
    let error = refusal(3 * FREE_BYTES, || Value::from_bytes(&arrays, &[]));
    assert_eq!(error, DecodeError::TooLarge);
}

#[test]
fn the_allowance_is_as_documented() {
    let bytes = vec![0; 17 << 20];
    for (given, limit) in [
        (0, 16 << 20),
        (10, (16 << 20) + 640),
        (bytes.len(), 1 << 30),
    ] {
        let mut input = Reader::new(&bytes[..given]);
        assert_eq!(input.reserve::<u8>(limit), Ok(()));
        assert_eq!(input.reserve::<()>(1), Err(DecodeError::TooLarge));
    }
}

#[test]
#[should_panic(expected = "at most 32 types deep")]
fn state_nests_32_types_deep_and_no_more() {
    const { assert!(depth_around(&[31]) == 32) };
    depth_around(&[0, 32]);
}

#[test]
fn a_layout_nests_64_deep_and_no_more() {
    let (option, flag) = (7, 0);
    let read = |depth: usize| {
        postcard::from_bytes::<Layout>(&[vec![option; depth - 1], vec![flag]].concat())
    };
    assert!(read(65).is_err() && read(1_000_000).is_err());
    assert!(read(64).is_ok());
}

#[test]
fn a_long_key_is_not_repeated_in_the_path_of_all_below_it() {
    let value = |item| Value::of(&BTreeMap::from([("é".repeat(50_000), [item; 1000])])).unwrap();
    let (a, b) = (value(0_u8), value(1));
    let allocated = allocation_counter::measure(|| {
        assert_eq!((a.diff(&b).len(), a.leaves().len()), (1000, 1000));
    });
    assert!(allocated.bytes_total < 4 << 20, "{allocated:?}");
}

/// Its entities take 4 KiB of memory for one byte of a snapshot.
struct Vaults;

#[derive(State)]
struct Vault(Option<[u64; 512]>);

#[derive(State, Default)]
struct Prayer(Vec<u8>);

impl Input for Prayer {
    fn held(&self) -> Self {
        Self::default()
    }

    fn from_pad(_: Pad) -> Self {
        Self::default()
    }
}

impl Entity<Vaults> for Vault {
    type Message = ();
}

impl Game for Vaults {
    const NAME: &'static str = "vaults";
    type Entities = (Vault,);
    type Input = Prayer;
    type Cue = ();
    type Assets = ();
    type Settings = ();
    type Player = ();
}

/// The part of a snapshot that holds this many empty vaults.
fn vaults(count: u32) -> Vec<u8> {
    let mut part = to_bytes(&count);
    (0..count).for_each(|serial| AnyId::new(0, serial.into()).encode(&mut part));
    part.resize(part.len() + count as usize, 0);
    part
}

fn snapshot(entities: &[u8]) -> Vec<u8> {
    let (tick, seed, seats) = (0_u32, 0_u64, 0_u8);
    [&to_bytes(&(tick, seed, seats)), entities].concat()
}

#[test]
fn a_snapshot_of_too_many_entities_is_refused_unread() {
    let rules = Rules::of::<Vaults>().unwrap();
    let (heavy, endless) = (snapshot(&vaults(5000)), snapshot(&[0xff; 4]));
    assert_eq!(
        refusal(2000, || rules.restore(&heavy)),
        DecodeError::TooLarge
    );
    assert_eq!(
        refusal(2000, || rules.restore(&endless)),
        DecodeError::Truncated
    );
    assert_eq!(
        refusal(2000, || Dump::read(rules.layout(), &endless)),
        DecodeError::Truncated
    );
}

#[test]
fn the_parts_of_a_snapshot_share_one_allowance() {
    let (rules, part) = (Rules::of::<Vaults>().unwrap(), vaults(2000));
    let mut world = rules.restore(&snapshot(&part)).unwrap();
    world.append_part(&part).unwrap();
    assert_eq!(
        refusal(1, || world.append_part(&part)),
        DecodeError::TooLarge
    );
}

#[test]
fn an_input_past_the_limit_is_neutral_with_no_network_too() {
    let (mut game, seat) = (Scenario::<Vaults>::new().with_players(1), Seat::new(0));
    // The length takes two bytes.
    for (given, read) in [
        (MAX_INPUT_BYTES - 2, MAX_INPUT_BYTES - 2),
        (MAX_INPUT_BYTES - 1, 0),
    ] {
        game.tap(seat, Prayer(vec![1; given]));
        assert_eq!(game.input(seat).0.len(), read);
    }
}
