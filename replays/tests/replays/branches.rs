//! What a peer played and gave up stays in its recording.

use instep_core::*;
use instep_replay::{Playback, Replay};

use crate::orchard::*;

fn span(replay: &Replay) -> (u32, u32) {
    (replay.first_tick().get(), replay.last_tick().get())
}

fn spans(replay: &Replay) -> Vec<(u32, u32)> {
    replay.branches().map(|branch| span(&branch)).collect()
}

fn world_of_seed(seed: u64) -> Box<dyn AnyWorld> {
    rules().start(seed, &state::to_bytes(&Bug::None)).unwrap()
}

#[test]
fn abandoned_ticks_are_a_branch_that_plays_from_the_start() {
    let (mut room, mut stray) = (Peer::found(Bug::None), Peer::found(Bug::None));
    stray
        .run_to(70)
        .step_with(|input| input.push_change(Seat::new(5), joining()));
    let (before, last) = (stray.run_to(310).replay(), stray.at(310));
    stray.recorder.abandon(Tick::new(70));
    stray.restore(room.run_to(230).at(230), Origin::Rejoined);
    let replay = stray.run_to(400).replay();

    assert_eq!(spans(&replay), [(0, 310)]);
    let branch = replay.branches().next().unwrap();
    for branch in [Replay::from_bytes(branch.bytes()).unwrap(), branch] {
        assert!(branch.hashes().eq(before.hashes()));
        assert_eq!(branch.events(), before.events());
        assert_eq!(branch.match_id(), replay.match_id());
        assert_eq!(branch.branches().len(), 0);
        assert!(branch.verify(&rules()).unwrap().is_none());
        let mut playback = Playback::new(&branch, &rules()).unwrap();
        while playback.step().unwrap() {}
        assert_eq!(playback.world().hash(), last.hash());
    }
}

#[test]
fn another_match_sets_all_ticks_aside_whether_or_not_they_were_abandoned() {
    let ids = [7, 8].map(MatchId::from_bits);
    for abandoned in [None, Some(0), Some(70)] {
        let mut peer = Peer::begin(world_of_seed(1), Origin::Founded);
        peer.recorder.identify(ids[0]);
        peer.restore(world_of_seed(1), Origin::Founded);
        peer.run_to(130);
        (abandoned.iter()).for_each(|&tick| peer.recorder.abandon(Tick::new(tick)));
        peer.recorder.identify(ids[1]);
        peer.restore(Peer::found(Bug::None).run_to(200).at(200), Origin::Joined);
        let replay = peer.run_to(250).replay();

        assert_eq!((replay.match_id(), span(&replay)), (ids[1], (200, 250)));
        assert_eq!(spans(&replay), [(0, 130)]);
        assert_eq!(replay.branches().next().unwrap().match_id(), ids[0]);
        assert_eq!(replay.events().len(), 1);
    }
}

#[test]
fn with_no_identity_the_seed_tells_matches_apart() {
    let mut peer = Peer::found(Bug::None);
    let mut other = Peer::begin(world_of_seed(2), Origin::Founded);
    peer.run_to(130)
        .restore(other.run_to(40).at(40), Origin::Joined);
    let replay = peer.run_to(90).replay();
    assert_eq!((span(&replay), spans(&replay)), ((40, 90), vec![(0, 130)]));
    assert_eq!(
        [replay.branches().next().unwrap(), replay].map(|line| line.match_id()),
        [1, 2].map(MatchId::of_seed)
    );
}

#[test]
fn each_new_start_leaves_a_branch_unless_nothing_was_played() {
    let mut peer = Peer::found(Bug::None);
    let saved = peer.run_to(50).at(50);
    for until in [50, 200, 50, 90] {
        peer.run_to(until)
            .restore(saved.duplicate(), Origin::Founded);
    }
    let replay = peer.run_to(60).replay();
    assert_eq!(span(&replay), (0, 60));
    assert_eq!(spans(&replay), [(0, 200), (0, 90)]);
}

#[test]
fn a_recording_that_ends_by_giving_up_all_it_has_still_opens() {
    let mut peer = Peer::begin(Peer::found(Bug::None).run_to(50).at(50), Origin::Joined);
    peer.run_to(130).recorder.abandon(Tick::ZERO);
    let replay = peer.replay();
    assert_eq!((span(&replay), spans(&replay)), ((50, 130), vec![]));
    assert!(replay.verify(&rules()).unwrap().is_none());
}
