//! Games in which everybody waits.

use instep_core::{Lag, Presence, Seat};
use instep_netcode::sim::{Link, Sim, millis, seconds};

use crate::games::{Lockstep, Move, Paused, Turns, idle, script, tally};

#[test]
fn nothing_is_confirmed_against_a_player_who_cannot_move() {
    let mut room = Sim::of::<Paused>(Link::DSL).with_players(2);
    let [ann, bob] = room.first();
    room.run(seconds(2));
    room.freeze(bob, seconds(4));
    room.run(seconds(3));
    let report = room.peer(ann).report();
    assert!(
        report.confirmed.get() <= 125 && report.paused_ms > Some(2000),
        "{report:?}"
    );
    room.run(seconds(3));
    room.assert_converges();
    assert_eq!(tally(room.peer(ann).confirmed::<Paused>(), 1).outages, 0);
    assert_eq!([ann, bob].map(|peer| room.peer(peer).restores()), [0, 0]);
}

#[test]
fn a_pause_ends_when_the_game_has_waited_long_enough() {
    let mut room = Sim::of::<Paused>(Link::DSL).with_players(2);
    let [ann, bob] = room.first();
    room.run(seconds(1));
    room.crash(ann);
    let waited = room.run_until(|room| {
        room.peer(bob).confirmed::<Paused>().presence(Seat::new(0)) == Presence::Empty
    });
    assert!((seconds(5)..seconds(7)).contains(&waited), "{waited:?}");
    room.assert_converges();
}

#[test]
fn a_paused_duel_goes_on_after_either_page_reloads() {
    for reloading in 0..2 {
        let mut room = Sim::of::<Paused>(Link::DSL).with_players(2);
        let peer = room.first::<2>()[usize::from(reloading)];
        room.run(seconds(2));
        let taps = tally(room.peer(peer).confirmed::<Paused>(), reloading).taps;
        room.crash(peer);
        room.run(seconds(2));
        room.reload(peer);
        room.assert_converges();
        assert_eq!(room.peer(peer).seats(), [Seat::new(reloading)]);
        assert!(tally(room.peer(peer).confirmed::<Paused>(), reloading).taps > taps);
    }
}

#[test]
fn lockstep_never_predicts_and_hides_the_link_behind_its_lag() {
    let mut room = Sim::of::<Lockstep>(Link::millis(50, 3))
        .with_lag(Lag::Auto)
        .with_players(3);
    room.run(seconds(20));
    for report in room.peers().map(|peer| peer.report()) {
        assert_eq!((report.rollbacks, report.predicted_ticks), (0, 0));
        assert!(
            report.confirmed.get() > 1150 && (3..=9).contains(&report.lag_ticks),
            "{report:?}"
        );
    }
    room.assert_converges();
}

#[test]
fn a_game_of_turns_sends_next_to_nothing_while_it_waits_and_shows_a_move_at_once() {
    let mut room = Sim::of::<Turns>(Link::DSL)
        .with_controllers(|_| idle())
        .with_players(3);
    let [ann, bob, _] = room.first();
    room.run(seconds(5));
    let before = room.peer(ann).report().sent_packets;
    room.run(seconds(60));
    let packets = room.peer(ann).report().sent_packets - before;
    assert!(packets <= 2 * 2 * 60, "{packets} packets in a minute");

    let mut moves = [Move::TAP].into_iter();
    room.control(ann, script(move |_| moves.next().unwrap_or_default()));
    let took = room.run_until(|room| tally(room.peer(bob).confirmed::<Turns>(), 0).taps == 1);
    assert!(took.as_millis() < 300, "{took:?}");
    room.assert_converges();
}

#[test]
fn a_game_of_turns_carries_on_after_minutes_out_of_reach() {
    let mut room = Sim::of::<Turns>(Link::DSL).with_players(3);
    let [ann, _, cat] = room.first();
    room.run(seconds(5));
    room.isolate(cat);
    room.run(seconds(300));
    let taps = tally(room.peer(ann).confirmed::<Turns>(), 2).taps;
    room.heal();
    room.run(seconds(20));
    let after = tally(room.peer(ann).confirmed::<Turns>(), 2);
    assert!(after.taps > taps && after.outages == 0, "{after:?}");
    room.assert_converges();
}

#[test]
fn a_game_of_turns_starts_soon_though_the_first_statuses_were_lost() {
    let mut room = Sim::of::<Turns>(Link::millis(110, 0)).with_players(2);
    let [ann, bob] = room.first();
    room.run(millis(105));
    room.isolate(bob);
    room.run(millis(435));
    room.heal();
    let took = room.run_until(|room| room.peer(ann).report().confirmed.get() > 1);
    assert!(took < seconds(1), "{took:?}");
    room.leave(bob);
    room.assert_converges();
}

#[test]
fn a_visitor_who_leaves_at_any_moment_of_its_admission_is_not_waited_for() {
    for stay in (0..900).step_by(60) {
        let mut room = Sim::of::<Turns>(Link::millis(40, 0)).with_players(2);
        let [ann, bob] = room.first();
        room.run(seconds(2));
        let visitor = room.join();
        room.run(millis(stay));
        room.isolate(bob);
        room.leave(visitor);
        room.run(seconds(30));
        room.heal();
        room.run(seconds(20));
        assert_eq!(room.peer(ann).report().players, 2, "after {stay} ms");
        room.assert_converges();
    }
}
