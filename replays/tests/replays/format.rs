//! A file put together from `docs/replay-format.md` alone, which pins format 1 byte for byte.

use instep_core::*;
use instep_replay::{Event, Recorder, Replay};
use miniz_oxide::{deflate::compress_to_vec, inflate::decompress_to_vec};
use serde::Serialize;
use xxhash_rust::xxh3::{xxh3_64, xxh3_64_with_seed};

pub const PREAMBLE: &[u8] = b"instep replay\n\x01\0";
pub const HEADER: u8 = 0;
pub const BEGIN: u8 = 1;
pub const TICKS: u8 = 2;
pub const SNAPSHOT: u8 = 3;
pub const END: u8 = 6;
const MATCH: u8 = 64;
const EDITION: u8 = 65;
const PATCH: u8 = 66;
const CLOSING: u8 = 67;

/// Appends a frame that claims `length` bytes.
pub fn with_frame(file: impl Into<Vec<u8>>, length: usize, part: &[u8]) -> Vec<u8> {
    let mut file = file.into();
    let (at, length) = (file.len() as u64, (length as u32).to_le_bytes());
    file.extend(length);
    file.extend(&xxh3_64_with_seed(&length, at).to_le_bytes()[..2]);
    file.extend(part);
    file.extend(&xxh3_64_with_seed(part, at).to_le_bytes()[..4]);
    file
}

pub fn with_part(file: impl Into<Vec<u8>>, part: &impl Serialize) -> Vec<u8> {
    let part = wire(part);
    with_frame(file, part.len(), &part)
}

pub fn wire(value: &impl Serialize) -> Vec<u8> {
    postcard::to_stdvec(value).unwrap()
}

pub fn packed(bytes: &[u8]) -> (u64, Vec<u8>) {
    (bytes.len() as u64, compress_to_vec(bytes, 6))
}

struct Tally;

#[derive(State, Default)]
struct Step(u8);

#[derive(State, Default)]
struct Total {
    sum: u16,
}

impl Input for Step {
    fn held(&self) -> Self {
        Self(self.0)
    }

    fn from_pad(_: Pad) -> Self {
        Self::default()
    }
}

impl Entity<Tally> for Total {
    type Message = ();

    fn tick(&mut self, cx: &mut Cx<Tally>) {
        self.sum += u16::from(cx.input(Seat::new(0)).0);
    }
}

impl Game for Tally {
    const NAME: &'static str = "tally";
    type Entities = (Total,);
    type Input = Step;
    type Cue = ();
    type Assets = ();
    type Settings = ();
    type Player = ();
}

pub fn rules() -> Rules {
    Rules::of::<Tally>().unwrap()
}

fn structure(name: &str, fields: &[(&str, &[u8])]) -> Vec<u8> {
    let fields = fields
        .iter()
        .map(|(name, layout)| [&wire(name), *layout].concat());
    let opening = wire(&(12_u8, name, fields.len()));
    [opening].into_iter().chain(fields).flatten().collect()
}

/// The header, inflated.
pub fn header() -> Vec<u8> {
    let [u8, u16, u32, u64] = [[1, 0], [1, 1], [1, 2], [1, 3]];
    let list = |item: &[u8]| [&[8], item].concat();
    let (unit, step) = (structure("", &[]), structure("Step", &[("0", &u8)]));
    let variants = ["Empty", "Playing", "Away"].map(|name| (name, 0_u8));
    let seat = structure(
        "SeatState",
        &[
            ("presence", &wire(&(13_u8, "Presence", &variants[..]))),
            ("key", &structure("SeatKey", &[("0", &u64)])),
            ("player", &unit),
            ("inputs", &list(&step)),
        ],
    );
    let head = structure(
        "World",
        &[
            ("tick", &structure("Tick", &[("0", &u32)])),
            ("seed", &u64),
            ("settings", &unit),
            ("seats", &list(&seat)),
        ],
    );
    let total = structure("Total", &[("sum", &u16)]);
    let layout_hash = xxh3_64(&[&head[..], &[1], &total].concat());
    let identity = wire(&("tally", 1_u32, 60_u32, layout_hash, xxh3_64(&[])));
    let kinds = [wire(&(1_u8, "Total")), total, unit.clone()].concat();
    let neutral_input = vec![1, 0];
    [
        identity,
        head,
        kinds,
        step,
        unit.clone(),
        unit,
        neutral_input,
    ]
    .concat()
}

/// The snapshot and the hash of a world with seed 5 and one `Total`.
fn world(tick: u32, seats: &[u8], sum: u16) -> (Vec<u8>, [u8; 8]) {
    let head = [&tick.to_le_bytes()[..], &5_u64.to_le_bytes(), seats].concat();
    let (id, sum) = ([7, 0, 0, 0, 0, 0, 0, 1], sum.to_le_bytes());
    let hash = xxh3_64_with_seed(&sum, xxh3_64_with_seed(&id, xxh3_64(&head)));
    (
        [&head[..], &[1, 0, 0, 0], &id, &sum].concat(),
        hash.to_le_bytes(),
    )
}

/// Appends a Begin at `tick`, with nobody seated.
pub fn with_begin(file: Vec<u8>, origin: u8, tick: u32) -> Vec<u8> {
    let (snapshot, hash) = world(tick, &[0], 0);
    let file = with_part(file, &(EDITION, 2_u8));
    with_part(file, &(BEGIN, origin, tick, hash, packed(&snapshot)))
}

/// A file up to its first world, of tick 0.
pub fn opening(header: &[u8]) -> Vec<u8> {
    with_begin(with_part(PREAMBLE, &(HEADER, packed(header))), 0, 0)
}

/// A file up to the Patch, which holds assets of no bytes.
fn with_patch() -> Vec<u8> {
    let start = with_part(PREAMBLE, &(HEADER, packed(&header())));
    let assets = packed(&structure("", &[]));
    with_part(start, &(PATCH, 1_u32, 1_u32, xxh3_64(&[]), Some(assets)))
}

const SEATS_AFTER_PLAY: [u8; 13] = [1, 1, 9, 0, 0, 0, 0, 0, 0, 0, 2, 4, 3];

/// Appends three ticks: seat 0 joins with key 9 and steps 3, holds that, and then steps 4.
fn with_play(file: Vec<u8>) -> Vec<u8> {
    let flags = vec![0b0101_1111_u8, 0b101];
    let bytes = vec![1_u8, 5, 1, 0, 0, 9, 0, 1, 3, 4];
    with_part(
        file,
        &(
            TICKS,
            3_u8,
            Some(world(3, &SEATS_AFTER_PLAY, 10).1),
            flags,
            bytes,
        ),
    )
}

#[test]
fn the_documented_file_plays_and_is_what_a_recorder_writes() {
    let (last, hash) = world(3, &SEATS_AFTER_PLAY, 10);
    let file = with_play(with_begin(with_patch(), 0, 0));
    let file = with_part(
        with_part(file, &(CLOSING, 3_u32, hash, packed(&last))),
        &END,
    );
    let replay = Replay::from_bytes(file.clone()).unwrap();
    assert!(replay.is_complete() && replay.verify(&rules()).unwrap().is_none());
    let last = replay.last_world(&rules()).unwrap();
    assert_eq!(last.typed::<Tally>().single::<Total>().unwrap().1.sum, 10);

    let mut recorder = Recorder::in_memory(&rules());
    let (_, _, deflated): (u8, u64, &[u8]) =
        postcard::from_bytes(&recorder.output()[22..]).unwrap();
    assert_eq!(decompress_to_vec(deflated).unwrap(), header());
    let mut world = rules().restore(&world(0, &[0], 0).0).unwrap();
    recorder.begin(&*world, Origin::Founded);
    for tick in 1..=3 {
        let input = replay.input(Tick::new(tick)).unwrap();
        world.step(&input, &mut TickOutput::default());
        recorder.tick(&input, &*world, (tick == 3).then(|| world.hash()));
    }
    assert_eq!(recorder.finish().unwrap(), file);
}

#[test]
fn what_a_later_build_may_add_is_passed_over() {
    let longer_header = [header(), wire(&"a new field")].concat();
    let file = with_play(with_part(opening(&longer_header), &(64_u8, "a note")));
    let replay = Replay::from_bytes(with_part(file.clone(), &END)).unwrap();
    assert!(replay.is_complete() && replay.verify(&rules()).unwrap().is_none());
    assert!(matches!(
        replay.events(),
        [(_, Event::Began(_)), (_, Event::Seat(..))]
    ));
    for unknown in [7_u8, 63, 128] {
        let error = Replay::from_bytes(with_part(file.clone(), &unknown)).unwrap_err();
        assert!(error.to_string().contains("a part is malformed"));
    }
}

#[test]
fn the_ticks_of_a_later_edition_are_read_but_not_played() {
    let (snapshot, hash) = world(0, &[0], 0);
    let start = with_part(PREAMBLE, &(HEADER, packed(&header())));
    let begin = (BEGIN, 0_u8, 0_u32, hash, packed(&snapshot));
    let file = with_play(with_part(with_part(start, &(EDITION, 9_u8)), &begin));
    let replay = Replay::from_bytes(file).unwrap();
    assert!(replay.dump(Tick::ZERO, Some(&rules())).is_ok());
    let error = replay.last_world(&rules()).err().unwrap().to_string();
    assert!(error.contains("edition 9") && error.contains("newer instep"));
}

#[test]
fn the_documented_identity_is_read_and_is_what_a_recorder_writes() {
    let (id, start) = (0x0102_0304_0506_0708_u64, with_patch());
    let file = with_begin(with_part(start, &(MATCH, id.to_le_bytes())), 0, 0);
    let match_id = |file| Replay::from_bytes(file).unwrap().match_id();
    assert_eq!(match_id(file.clone()).to_bits(), id);
    assert_eq!(
        match_id(opening(&header())).to_bits(),
        xxh3_64(&5_u64.to_le_bytes())
    );

    let mut recorder = Recorder::in_memory(&rules());
    recorder.identify(MatchId::from_bits(id));
    recorder.begin(
        &*rules().restore(&world(0, &[0], 0).0).unwrap(),
        Origin::Founded,
    );
    assert_eq!(*recorder.output(), file);
}
