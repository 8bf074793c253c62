//! Files that are cut, damaged or foreign.

use std::io;

use instep_core::{Journal, Origin, Tick, TickInput};
use instep_replay::{Recorder, Replay, ReplayError};

use crate::orchard::*;

fn file() -> Vec<u8> {
    trial(Bug::None).with_ticks(200).record().unwrap()
}

fn refusal(bytes: impl Into<Vec<u8>>) -> String {
    Replay::from_bytes(bytes).unwrap_err().to_string()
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
