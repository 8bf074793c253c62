//! A file that the rules now play differently is not shown as if they did not.

use instep_core::*;
use instep_replay::{Playback, Replay, ReplayError, diff, save};

use crate::orchard::*;

/// A match as it went with rules that differ from these on tick 100.
fn played_by_other_rules(play: impl FnOnce(&mut Peer)) -> Peer {
    IS_WASM.set(true);
    let mut peer = Peer::found(Bug::Platform);
    play(&mut peer);
    IS_WASM.set(false);
    peer
}

#[track_caller]
fn missed_hash<T>(result: Result<T, ReplayError>) -> u32 {
    match result.err() {
        Some(ReplayError::PlaysDifferently { tick }) => tick.get(),
        other => panic!("{other:?}"),
    }
}

#[test]
fn no_tick_is_shown_unless_the_next_hash_is_met() {
    let peer = played_by_other_rules(|peer| _ = peer.run_to(150));
    let (replay, rules) = (peer.replay(), rules());
    for tick in [61, 100, 119, 120, 150].map(Tick::new) {
        assert_eq!(missed_hash(replay.dump(tick, Some(&rules))), 120);
    }
    assert_eq!(missed_hash(replay.last_world(&rules)), 120);

    let mut playback = Playback::starting_at(&replay, &rules, Tick::new(30)).unwrap();
    assert_eq!(missed_hash(playback.seek(Tick::new(110))), 120);
    assert_eq!(playback.world().hash(), peer.at(30).hash());
    (30..60).for_each(|_| assert!(playback.step().unwrap()));
    assert_eq!(missed_hash(playback.step()), 120);
    assert_eq!(playback.world().hash(), peer.at(60).hash());
}

#[test]
fn a_desync_excuses_only_the_hashes_around_it() {
    let peer = played_by_other_rules(|peer| _ = peer.run_to(490).desync(480).run_to(560));
    let dump = |tick| peer.replay().dump(Tick::new(tick), Some(&rules()));
    assert_eq!(missed_hash(dump(110)), 120);
    assert!(dump(450).is_ok());
    assert_eq!(missed_hash(dump(510)), 540);
}

#[test]
fn a_desync_with_few_stored_worlds_plays_through_to_its_repair() {
    let mut room = Peer::found(Bug::Platform);
    let mut odd = played_by_other_rules(|peer| {
        let kept = peer.run_to(130).at(90);
        (peer.recorder).desync(Tick::new(120), &mut [&*kept].into_iter());
        peer.run_to(190);
    });
    odd.restore(room.run_to(300).at(185), Origin::Repaired);
    let mut playback = Playback::new(&odd.run_to(300).replay(), &rules()).unwrap();
    while playback.step().unwrap() {}
    assert_eq!(playback.world().hash(), room.at(300).hash());
}

#[test]
fn diff_names_no_field_of_a_world_that_was_not_recorded() {
    let [a, b] = [10, 20].map(|x| {
        played_by_other_rules(|peer| {
            let pad = encode(&Pad::NEUTRAL.with_stick(x, 0));
            peer.run_to(130)
                .step_with(|input| input.set_input(Seat::new(1), &pad));
            peer.run_to(200);
        })
    });
    let compare = |other: &Replay| diff(&a.replay(), other, Some(&rules()), &mut |_, _| {});
    let parting = compare(&b.replay()).unwrap().unwrap();
    assert_eq!(places(&parting.differences), [("Seat#1".into(), "input.x")]);
    let report = parting.report("a", "b").to_string();
    assert!(report.contains("misses a hash on tick 120"), "{report}");

    let saved = Replay::from_bytes(save(&rules(), &*a.at(150))).unwrap();
    assert_eq!(missed_hash(compare(&saved)), 120);
}
