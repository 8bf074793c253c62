//! Joining, watching, leaving and returning.

use instep_core::{Presence, Seat};
use instep_netcode::sim::{Link, PeerId, Sim, millis, seconds};
use instep_netcode::{Ending, PeerState};

use crate::games::{Counter, Field, Move, Stones, script, tally};

#[test]
fn a_friend_joins_ten_minutes_late_and_the_first_player_never_pauses() {
    let mut room = Sim::of::<Counter>(Link::DSL).with_players(0);
    let first = room.join();
    room.run(seconds(600));
    let friend = room.join();
    room.run(seconds(3));
    assert_eq!(room.peer(friend).state(), PeerState::Playing);
    assert!(room.peer(friend).report().confirmed.get() > 36_000);
    assert!(tally(room.peer(first).confirmed::<Counter>(), 1).taps > 0);
    assert_eq!(room.peer(first).report().stalled_frames, 0);
    room.assert_converges();
}

#[test]
fn survivors_agree_when_the_coordinator_dies_during_a_join() {
    let mut room = Sim::of::<Counter>(Link::DSL).with_players(3);
    room.run(seconds(2));
    let late = room.join();
    room.run_until(|room| room.peer(late).is_receiving_snapshot());
    room.crash(room.coordinator());
    room.run(seconds(5));
    assert_eq!(room.peer(late).state(), PeerState::Playing);
    room.assert_converges();
}

#[test]
fn ten_players_who_open_the_link_at_once_end_in_one_match() {
    let mut room = Sim::of::<Counter>(Link::WIFI).with_players(0);
    let players = [(); 10].map(|()| room.join());
    room.run(seconds(6));
    assert!(
        players
            .iter()
            .all(|&player| room.peer(player).report().players == 10),
        "{room}"
    );
    room.assert_converges();
}

#[test]
fn a_snapshot_of_five_megabytes_arrives_and_the_joiner_plays_long_before() {
    let link = Link::millis(50, 2).with_loss(0.5).with_rate(10_000);
    let mut room = Sim::of::<Field>(link)
        .with_settings(&Stones(52_000))
        .with_players(1);
    let [donor] = room.first();
    let late = room.join();
    room.run_until(|room| room.peer(late).report().caught_up_after_ms.is_some());
    let report = room.peer(late).report();
    assert!(report.received_bytes > 5_000_000);
    assert!(report.playing_after_ms.unwrap() <= 1000, "{report:?}");
    let transfer_ms = report.received_bytes * 8 / 10_000;
    assert!(
        report.caught_up_after_ms.unwrap() <= 2 * transfer_ms + 2000,
        "{report:?}"
    );
    assert!(
        room.peer(donor).longest_pause() <= millis(50),
        "{:?}",
        room.peer(donor).longest_pause()
    );
    assert_eq!(room.peer(late).confirmed::<Field>().entity_count(), 52_002);
    room.assert_agreed();
}

/// What a newcomer has received once it has a large world, if `mishap` comes at 70% of that.
fn bytes_to_join(mishap: fn(&mut Sim, PeerId, PeerId)) -> u64 {
    let mut room = Sim::of::<Field>(Link::DSL.with_rate(1000))
        .with_settings(&Stones(20_000))
        .with_players(3);
    let late = room.watch();
    room.run_until(|room| room.peer(late).report().snapshot_progress > Some(0.7));
    assert!(room.now() > seconds(10), "every world of that time is past");
    let sender = room.peers().find(|peer| peer.activity().sending_snapshot);
    let sender = sender.unwrap().id();
    mishap(&mut room, sender, late);
    room.run_until(|room| room.peer(late).report().caught_up_after_ms.is_some());
    let bytes = room.peer(late).report().received_bytes;
    room.assert_converges();
    bytes
}

#[test]
fn a_transfer_goes_on_where_it_stopped_from_another_donor_or_after_a_blackout() {
    let undisturbed = bytes_to_join(|_, _, _| {});
    let crash = bytes_to_join(|room, sender, _| room.crash(sender));
    let blackout = bytes_to_join(|room, _, late| {
        room.isolate(late);
        room.run(seconds(2));
        room.heal();
    });
    assert!(
        crash.max(blackout) < undisturbed * 11 / 10,
        "{undisturbed} {crash} {blackout}"
    );
}

#[test]
fn a_large_world_comes_over_a_lossy_data_channel_at_nearly_its_pace() {
    let mut room = Sim::of::<Field>(Link::millis(40, 0).with_loss(3.0).with_sctp())
        .with_settings(&Stones(7000))
        .with_players(1);
    let late = room.join();
    room.run_until(|room| room.peer(late).report().caught_up_after_ms.is_some());
    let report = room.peer(late).report();
    // Such a channel carries 70 bytes a millisecond.
    assert!(
        report.caught_up_after_ms < Some(report.received_bytes / 70 * 3 / 2),
        "{report:?}"
    );
    assert_eq!(report.stalled_frames, 0);
}

#[test]
fn a_spectator_of_a_long_match_watches_its_present() {
    let mut room = Sim::of::<Counter>(Link::DSL).with_players(1);
    let [player] = room.first();
    room.run(seconds(300));
    let spectator = room.watch();
    room.run(seconds(3));
    let [played, watched] = [player, spectator].map(|peer| room.peer(peer).report().confirmed);
    assert!(played.since(watched) < 30, "{room}");
}

#[test]
fn a_spectator_comes_and_freezes_and_holds_nobody_up() {
    let mut room = Sim::of::<Counter>(Link::DSL).with_players(2);
    let [ann, _] = room.first();
    room.run(seconds(1));
    let spectator = room.watch();
    room.run_until(|room| room.peer(spectator).state() == PeerState::Watching);
    room.freeze(spectator, seconds(8));
    room.run(seconds(5));
    let report = room.peer(ann).report();
    assert_eq!((report.players, report.stalled_frames), (2, 0));
    assert!(report.predicted_ticks < 10);
    room.assert_converges();
}

#[test]
fn a_peer_leaves_when_every_tick_is_confirmed() {
    let mut room = Sim::of::<Counter>(Link::PERFECT)
        .with_lag(instep_core::Lag::Fixed(4))
        .with_players(3);
    let [ann, bob, _] = room.first();
    room.run(seconds(1));
    room.run_until(|room| room.peers().all(|peer| peer.report().predicted_ticks == 0));
    room.leave(ann);
    room.run(seconds(1));
    assert_eq!(room.peer(ann).ending(), Some(&Ending::Left));
    assert_eq!(
        room.peer(bob).confirmed::<Counter>().presence(Seat::new(0)),
        Presence::Empty
    );
    room.assert_converges();
}

#[test]
fn a_reloaded_page_gets_its_own_seat_and_entity_back() {
    for reloading in 0..3 {
        let taps_early = |_| {
            script(|tick| Move {
                stick: 0,
                tap: (20..27).contains(&tick.get()),
            })
        };
        let mut room = Sim::of::<Counter>(Link::DSL)
            .with_controllers(taps_early)
            .with_players(3);
        let peer = room.first::<3>()[usize::from(reloading)];
        room.run(seconds(2));
        room.reload(peer);
        room.assert_converges();
        assert_eq!(room.peer(peer).seats(), [Seat::new(reloading)]);
        assert_eq!(
            tally(room.peer(peer).confirmed::<Counter>(), reloading).taps,
            7
        );
    }
}

#[test]
fn a_second_tab_with_the_same_token_does_not_take_a_live_seat() {
    let mut room = Sim::of::<Counter>(Link::DSL).with_players(2);
    let [_, bob] = room.first();
    room.run(seconds(1));
    let token = room.peer(bob).token();
    let twin = room.join_with(|config| config.with_token(token));
    room.assert_converges();
    assert_eq!(room.peer(bob).seats(), [Seat::new(1)]);
    assert_eq!(room.peer(twin).seats(), [Seat::new(2)]);
}

#[test]
fn several_players_share_one_peer() {
    let mut room = Sim::of::<Counter>(Link::DSL).with_players(1);
    let [ann] = room.first();
    let sofa = room.join_with(|config| config.with_players(&[(); 3]));
    room.run(seconds(3));
    room.reload(sofa);
    room.assert_converges();
    assert_eq!(room.peer(sofa).seats(), [1, 2, 3].map(Seat::new));
    assert!((1..=3).all(|seat| tally(room.peer(ann).confirmed::<Counter>(), seat).taps > 0));
}

#[test]
fn a_saved_match_resumes_with_its_players_in_their_seats() {
    let mut before = Sim::of::<Counter>(Link::DSL).with_players(2);
    before.run(seconds(3));
    let [ann_token, bob_token] = before.first().map(|peer| before.peer(peer).token());
    let save = before
        .peers()
        .next()
        .unwrap()
        .confirmed::<Counter>()
        .clone();

    let setup = Sim::of::<Counter>(Link::DSL)
        .with_seed(1)
        .with_controllers(|_| crate::games::idle());
    let mut room = setup.with_save(Box::new(save.clone())).with_players(0);
    let bob = room.join_with(|config| config.with_token(bob_token));
    room.run(seconds(1));
    assert_eq!(
        room.peer(bob).confirmed::<Counter>().presence(Seat::new(0)),
        Presence::Away
    );
    let ann = room.join_with(|config| config.with_token(ann_token));
    room.assert_converges();
    assert_eq!(
        [ann, bob].map(|peer| room.peer(peer).seats()[0].get()),
        [0, 1]
    );
    assert_eq!(
        tally(room.peer(ann).confirmed::<Counter>(), 0).taps,
        tally(&save, 0).taps
    );
}
