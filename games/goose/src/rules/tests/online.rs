//! The same rules in a simulated room.

use instep::net::Bots;
use instep::net::PeerState;
use instep::net::sim::{Link, PeerId, Sim, seconds};
use instep::prelude::*;
use instep::replay::Trial;
use instep::{AnyWorld, Rules, encode};

use crate::Goose;
use crate::rules::{Act, Table};

fn table(room: &Sim, peer: PeerId) -> Table {
    room.peer(peer)
        .confirmed::<Goose>()
        .single::<Table>()
        .unwrap()
        .1
        .clone()
}

fn always(act: Act) -> impl FnMut(usize, Seat, Tick, &dyn AnyWorld) -> instep::Encoded {
    move |_, _, _, _| encode(&act)
}

#[test]
fn the_rules_are_deterministic() {
    Trial::new(&Rules::of::<Goose>().unwrap())
        .with_players(4)
        .with_ticks(5000)
        .assert_deterministic();
}

#[test]
fn next_to_nothing_is_sent_while_waiting_and_a_roll_then_shows_at_once() {
    let mut room = Sim::of::<Goose>(Link::DSL)
        .with_controllers(|_| always(Act::Wait))
        .with_players(3);
    let [first, _, third] = room.first();
    room.run(seconds(10));
    let before = room.peer(first).report();
    room.run(seconds(600));
    let after = room.peer(first).report();
    let (bytes, packets) = (
        after.sent_bytes - before.sent_bytes,
        after.sent_packets - before.sent_packets,
    );
    // To each of the two others, a sign of life each second, and a signed head every third.
    assert!(
        packets <= 2 * 800 && bytes < 2 * 600 * 60,
        "{bytes} bytes in {packets} packets in ten minutes"
    );

    room.control(first, always(Act::Roll));
    let wait = room.run_until(|room| table(room, third).turn == Some(Seat::new(1)));
    assert!(wait < seconds(1), "{wait:?}");
    room.assert_agreed();
}

#[test]
fn play_goes_on_after_a_player_was_out_of_reach_for_minutes() {
    let mut room = Sim::of::<Goose>(Link::DSL).with_players(3);
    let [first, _, third] = room.first();
    room.run(seconds(20));
    room.isolate(third);
    room.run(seconds(10));
    let before = table(&room, first);
    room.run(seconds(600));
    assert_eq!(table(&room, first), before);

    room.heal();
    assert!(room.run_at_most(seconds(900), |room| table(room, third).winner.is_some()));
    assert!(
        room.peers()
            .all(|peer| peer.state() == PeerState::Playing && peer.report().players == 3)
    );
    room.assert_agreed();
}

#[test]
fn rolls_out_of_turn_do_nothing_on_any_peer() {
    let mut room = Sim::of::<Goose>(Link::ROUGH)
        .with_controllers(|_| always(Act::Roll))
        .with_players(3);
    let [first, second, third] = room.first();
    room.control(first, always(Act::Wait));
    room.run(seconds(20));
    for peer in [first, second, third] {
        assert_eq!(
            (table(&room, peer).turn, table(&room, peer).last_move),
            (Some(Seat::new(0)), Tick::ZERO)
        );
    }
    room.control(first, Bots);
    room.run_until(|room| table(room, third).last_move > Tick::ZERO);
    room.assert_agreed();
}

#[test]
fn players_come_and_go_in_the_middle_of_a_game() {
    let mut room = Sim::of::<Goose>(Link::DSL).with_players(2);
    let [first, second] = room.first();
    room.run(seconds(10));
    room.join();
    room.run(seconds(10));
    room.leave(first);
    room.reload(second);
    room.run(seconds(20));
    assert_eq!(room.peer(second).report().players, 2);
    assert!(room.run_at_most(seconds(900), |room| table(room, second).winner.is_some()));
    room.assert_agreed();
}
