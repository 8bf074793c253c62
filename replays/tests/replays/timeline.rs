//! Joins, leaves, breaks and seeking.

use instep_core::*;
use instep_replay::{Event, Playback, Replay, ReplayError, save};

use crate::orchard::*;

fn hashed_ticks(replay: &Replay) -> Vec<u32> {
    replay.hashes().map(|(tick, _)| tick.get()).collect()
}

#[test]
fn comings_and_goings_play_to_the_same_worlds_from_anywhere() {
    let mut peer = Peer::found(Bug::None);
    let changes = [
        (5, joining()),
        (0, SeatChange::Away),
        (0, SeatChange::Returned),
        (1, SeatChange::Left),
    ];
    for ((seat, change), tick) in changes.into_iter().zip([59, 60, 700, 1919]) {
        peer.run_to(tick)
            .step_with(|input| input.push_change(Seat::new(seat), change));
    }
    let replay = peer.run_to(4000).replay();
    assert!(replay.verify(&rules()).unwrap().is_none());
    assert_eq!(
        Vec::from_iter(replay.seats().unwrap()),
        [0, 1, 5].map(Seat::new)
    );
    assert_eq!(
        Vec::from_iter(replay.stored_ticks()),
        [0, 1920, 3840].map(Tick::new)
    );
    assert_eq!(
        replay.events().last(),
        Some(&(Tick::new(1920), Event::Seat(Seat::new(1), SeatChange::Left)))
    );

    let mut playback = Playback::new(&replay, &rules()).unwrap();
    for tick in [4000, 0, 61, 62, 60, 1920, 1919, 3999, 1] {
        playback.seek(Tick::new(tick)).unwrap();
        assert_eq!(playback.world().hash(), peer.at(tick).hash(), "tick {tick}");
    }
    while playback.step().unwrap() {
        assert_eq!(
            playback.world().hash(),
            peer.worlds[playback.tick().get() as usize].hash()
        );
    }
    assert_eq!(playback.tick(), Tick::new(4000));
}

#[test]
fn inputs_of_any_length_come_back_as_they_went_in() {
    let mut peer = Peer::found(Bug::None);
    let mut given = Vec::new();
    for round in 0..200_u8 {
        peer.step_with(|input| {
            let bytes = vec![round / 3; usize::from(round / 2 % 5) * 59 + 4];
            input.set_input(Seat::new(255 - round / 7), &bytes);
            given.push(input.clone());
        });
    }
    let replay = peer.replay();
    assert!(
        (2..)
            .map_while(|tick| replay.input(Tick::new(tick)))
            .eq(given)
    );
}

#[test]
fn an_abandoned_branch_is_left_out_and_its_break_is_stepped_over() {
    let (mut room, mut stray) = (Peer::found(Bug::None), Peer::found(Bug::None));
    room.run_to(400);
    stray
        .run_to(70)
        .step_with(|input| input.push_change(Seat::new(0), SeatChange::Away));
    stray.run_to(310).recorder.abandon(Tick::new(70));
    stray.restore(room.at(230), Origin::Rejoined);
    let replay = stray.run_to(400).replay();

    assert_eq!(hashed_ticks(&replay), [0, 60, 240, 300, 360]);
    assert!(
        replay
            .hashes()
            .all(|(tick, hash)| room.at(tick.get()).hash() == hash)
    );
    assert!(replay.verify(&rules()).unwrap().is_none());
    assert_eq!(
        replay.events()[3..],
        [(Tick::new(230), Event::Began(Origin::Rejoined))]
    );
    assert!(matches!(
        replay.dump(Tick::new(71), Some(&rules())),
        Err(ReplayError::InBreak { .. })
    ));
    let mut playback = Playback::starting_at(&replay, &rules(), Tick::new(70)).unwrap();
    assert!(playback.step().unwrap());
    assert_eq!(playback.world().hash(), room.at(230).hash());
}

#[test]
fn a_repair_keeps_the_evidence_and_plays_on() {
    let mut room = Peer::found(Bug::Platform);
    room.run_to(190);
    IS_WASM.set(true);
    let mut odd = Peer::found(Bug::Platform);
    let wrong = odd.run_to(130).desync(120).at(120).hash();
    IS_WASM.set(false);
    odd.restore(room.at(115), Origin::Repaired);
    let replay = odd.run_to(190).replay();

    assert_eq!(hashed_ticks(&replay), [0, 60, 120, 180]);
    let mut playback = Playback::starting_at(&replay, &rules(), Tick::new(90)).unwrap();
    while playback.step().unwrap() && playback.tick().get() < 120 {}
    assert_eq!(playback.world().hash(), wrong);
    while playback.step().unwrap() {}
    assert_eq!(playback.world().hash(), room.at(190).hash());
}

#[test]
fn a_match_resumes_from_a_save_or_from_its_recording() {
    let mut peer = Peer::found(Bug::None);
    let world = peer.run_to(131).at(131);
    for file in [save(&rules(), &*world), peer.recorder.bytes()] {
        let resumed = Replay::from_bytes(file)
            .unwrap()
            .last_world(&rules())
            .unwrap();
        assert_eq!(resumed.hash(), world.hash());
        assert_eq!(resumed.seat_key(Seat::new(1)), SeatKey::new(9));
    }
}

#[test]
fn a_nudged_world_differs_in_the_one_field_named() {
    let (rules, world) = (rules(), Peer::found(Bug::None).run_to(9).at(9));
    let before = Dump::read(rules.layout(), &world.snapshot()).unwrap();
    assert_eq!(before.to_snapshot(), world.snapshot());
    for pick in 0..9 {
        let mut after = before.clone();
        let (entity, field) = after.nudge(pick).unwrap();
        assert_eq!(places(&before.diff(&after)), [(entity, &*field)]);
        assert_ne!(
            rules.restore(&after.to_snapshot()).unwrap().hash(),
            world.hash()
        );
    }
}

#[test]
fn a_branch_is_abandoned_whole_when_a_repair_went_back_before_its_start() {
    let mut room = Peer::found(Bug::None);
    let mut peer = Peer::begin(room.run_to(200).at(100), Origin::Joined);
    peer.run_to(110).restore(room.at(50), Origin::Repaired);
    peer.run_to(130).recorder.abandon(Tick::new(70));
    peer.restore(room.at(150), Origin::Rejoined);
    let replay = peer.run_to(200).replay();
    assert_eq!(
        (hashed_ticks(&replay), replay.seats().unwrap().len()),
        (vec![180], 2)
    );
}
