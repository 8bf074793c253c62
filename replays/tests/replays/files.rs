//! Files that are cut, damaged or foreign.

use std::cell::Cell;
use std::io;

use instep_core::*;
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
fn a_recording_that_never_finds_room_ends_in_an_error() {
    let mut disk = [0; 64];
    let mut recorder = Recorder::new(&rules(), &mut disk[..]);
    recorder.begin(&*Peer::found(Bug::None).at(0), Origin::Founded);
    assert_eq!(
        recorder.error().map(io::Error::kind),
        Some(io::ErrorKind::WriteZero)
    );
    assert!(recorder.finish().is_err());
}

/// Takes as many bytes as there is room for.
struct Disk<'a> {
    file: Vec<u8>,
    room: &'a Cell<usize>,
}

impl io::Write for Disk<'_> {
    fn write(&mut self, bytes: &[u8]) -> io::Result<usize> {
        let count = bytes.len().min(self.room.get());
        self.room.set(self.room.get() - count);
        self.file.extend(&bytes[..count]);
        match count {
            0 => Err(io::ErrorKind::StorageFull.into()),
            _ => Ok(count),
        }
    }

    fn flush(&mut self) -> io::Result<()> {
        Ok(())
    }
}

fn recorder_with<'a>(rules: &Rules, room: &'a Cell<usize>) -> Recorder<Disk<'a>> {
    let file = Vec::new();
    Recorder::new(rules, Disk { file, room })
}

#[test]
fn a_disk_that_fills_at_any_byte_loses_nothing_once_there_is_room() {
    let mut peer = Peer::found(Bug::None);
    let whole = peer.run_to(130).replay();
    for fits in 0..peer.recorder.output().len() {
        let room = Cell::new(fits);
        let mut recorder = recorder_with(&rules(), &room);
        recorder.begin(&*peer.at(0), Origin::Founded);
        for world in &peer.worlds[1..] {
            let hash = world.tick().is_every(60).then(|| world.hash());
            recorder.tick(&whole.input(world.tick()).unwrap(), &**world, hash);
        }
        assert_eq!(recorder.error().unwrap().kind(), io::ErrorKind::StorageFull);
        assert_eq!(recorder.output().file, whole.bytes()[..fits]);
        room.set(usize::MAX);
        recorder.retry();
        assert!(recorder.error().is_none());
        assert_eq!(recorder.finish().unwrap().file, whole.bytes());
    }
}

#[test]
fn a_disk_that_stays_full_costs_bounded_memory_and_leaves_a_break() {
    let mut peer = Peer::found(Bug::None);
    peer.run_to(420);
    let (room, id) = (Cell::new(0), MatchId::from_bits(7));
    let mut recorder = recorder_with(&rules(), &room);
    recorder.identify(id);
    recorder.begin(&*peer.at(0), Origin::Founded);
    let mut heavy = TickInput::default();
    let (key, player) = (SeatKey::new(1), vec![0; 1 << 19]);
    heavy.push_change(Seat::new(0), SeatChange::Joined { key, player });
    (1..300).for_each(|tick| recorder.tick(&heavy, &*peer.at(tick), None));
    recorder.abandon(Tick::new(100));
    room.set(usize::MAX);
    (300..=420).for_each(|tick| recorder.tick(&TickInput::default(), &*peer.at(tick), None));

    let replay = Replay::from_bytes(recorder.finish().unwrap().file).unwrap();
    assert_eq!(replay.branches().next().unwrap().last_tick().get(), 180);
    assert_eq!((replay.match_id(), replay.last_tick().get()), (id, 420));
    assert!(matches!(
        replay.dump(Tick::new(101), None),
        Err(ReplayError::InBreak { resumes, .. }) if resumes.get() == 300
    ));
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
