//! Files that are cut, damaged, foreign or hostile.

use std::io;

use instep_core::{Journal, Origin, Tick, TickInput};
use instep_replay::{Recorder, Replay, ReplayError};
use xxhash_rust::xxh3::xxh3_64_with_seed;

use crate::orchard::*;

fn file() -> Vec<u8> {
    trial(Bug::None).with_ticks(200).record().unwrap()
}

fn refusal(bytes: impl Into<Vec<u8>>) -> String {
    Replay::from_bytes(bytes).unwrap_err().to_string()
}

/// Appends a frame as `docs/replay-format.md` describes it, which claims `length` bytes.
fn frame(mut file: Vec<u8>, length: usize, part: &[u8]) -> Vec<u8> {
    let (at, length) = (file.len() as u64, (length as u32).to_le_bytes());
    file.extend(length);
    file.extend(&xxh3_64_with_seed(&length, at).to_le_bytes()[..2]);
    file.extend(part);
    file.extend(&xxh3_64_with_seed(part, at).to_le_bytes()[..4]);
    file
}

fn with_part(file: Vec<u8>, part: &impl serde::Serialize) -> Vec<u8> {
    let part = postcard::to_stdvec(part).unwrap();
    frame(file, part.len(), &part)
}

fn deflated(bytes: &[u8]) -> Vec<u8> {
    miniz_oxide::deflate::compress_to_vec(bytes, 1)
}

#[test]
fn a_file_cut_at_any_byte_opens_up_to_its_last_whole_part() {
    let file = file();
    let mut ends = Vec::new();
    for length in 0..file.len() {
        match Replay::from_bytes(&file[..length]) {
            Ok(replay) => {
                assert!(!replay.is_complete() && replay.verify(&rules()).unwrap().is_none());
                ends.push(replay.last_tick().get());
                let padded = Replay::from_bytes([&file[..length], &[0; 4096]].concat()).unwrap();
                assert!(padded.last_tick() >= replay.last_tick());
            }
            Err(error) => assert!(ends.is_empty() && matches!(error, ReplayError::NoMatch)),
        }
    }
    ends.dedup();
    assert_eq!(ends, [0, 60, 120, 180, 200]);
    assert!(Replay::from_bytes(file).unwrap().is_complete());
}

#[test]
fn a_killed_recorder_loses_less_than_a_second() {
    let mut peer = Peer::found(Bug::None);
    let replay = Replay::from_bytes(peer.run_to(179).recorder.output().clone()).unwrap();
    assert_eq!(
        (replay.last_tick(), replay.is_complete()),
        (Tick::new(120), false)
    );
}

#[test]
fn damage_to_any_byte_is_noticed() {
    let file = file();
    for at in 16..file.len() {
        let mut damaged = file.clone();
        damaged[at] ^= 0x10;
        assert!(
            refusal(damaged).starts_with("it is damaged at byte"),
            "byte {at}"
        );
    }
}

#[test]
fn a_foreign_file_is_named_for_what_it_is() {
    assert_eq!(refusal("x,y,a,b,c,d\n"), "it is not an instep replay");
    assert!(refusal(*b"instep replay\n\x02\0").contains("format 2, and this build reads format 1"));
    assert!(refusal(*b"instep replay\r\n\x01\0").contains("line ends were converted"));
}

#[test]
fn a_huge_claim_is_refused_unread() {
    let preamble = || file()[..16].to_vec();
    let (header, snapshot) = (0_u8, 3_u8);
    let long_part = frame(file(), u32::MAX as usize, &[]);
    let long_header = with_part(preamble(), &(header, 1_u64 << 40, deflated(&[])));
    let long_snapshot = with_part(
        file(),
        &(snapshot, 1_u32, [0_u8; 8], 1_u64 << 40, deflated(&[])),
    );
    for file in [long_part, long_header, long_snapshot] {
        assert!(matches!(
            Replay::from_bytes(file),
            Err(ReplayError::TooLarge { .. })
        ));
    }
    let bomb = with_part(preamble(), &(header, 100_u64, deflated(&vec![0; 4 << 20])));
    assert!(refusal(bomb).contains("does not inflate to the size it states"));

    let option = 7;
    let mut nested = postcard::to_stdvec(rules().identity()).unwrap();
    nested.extend([option; 500_000]);
    let nested = with_part(
        preamble(),
        &(header, nested.len() as u64, deflated(&nested)),
    );
    assert!(refusal(nested).contains("nests too deeply"));
}

#[test]
fn a_full_disk_ends_the_recording_and_not_the_match() {
    let mut disk = [0; 64];
    let mut recorder = Recorder::new(&rules(), &mut disk[..]);
    recorder.begin(&*Peer::found(Bug::None).at(0), Origin::Founded);
    assert_eq!(
        recorder.error().map(io::Error::kind),
        Some(io::ErrorKind::WriteZero)
    );
    assert!(recorder.finish().is_err());
}

#[test]
fn a_world_that_the_rules_panic_on_is_an_error() {
    let mut peer = Peer::found(Bug::Panic);
    let before = peer.run_to(99).at(99);
    peer.recorder.tick(&TickInput::default(), &*before, None);
    let replay = peer.replay();
    for error in [
        replay.verify(&rules()).err(),
        replay.last_world(&rules()).err(),
    ] {
        assert_eq!(
            error.unwrap().to_string(),
            "the rules panic on tick 100 of it: a worm"
        );
    }
}
