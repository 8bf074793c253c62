//! One protocol over every shape of network.

use instep_core::Seat;
use instep_netcode::PeerState;
use instep_netcode::sim::{Link, PeerId, Sim, Topology, seconds};
use instep_netcode::transport::Role;

use crate::games::{Counter, Move, Turns, idle, script, tally};

fn hosted(hosts: u32, players: u8) -> Sim {
    Sim::of::<Counter>(Link::DSL)
        .with_topology(Topology::Hosts(hosts))
        .with_players(players)
}

#[track_caller]
fn assert_all_play(room: &mut Sim, players: u32) {
    room.assert_converges();
    let running = || room.peers().filter(|peer| peer.state() != PeerState::Gone);
    assert!(
        running().all(|peer| peer.report().players == players),
        "{room}"
    );
}

#[test]
fn sixty_four_players_agree_through_a_host_and_an_uplink_does_not_grow_with_the_room() {
    let uplink = |players| {
        let mut room = hosted(1, players);
        let [ann] = room.first();
        room.run(seconds(2));
        let before = room.peer(ann).report().sent_bytes;
        room.run(seconds(3));
        room.assert_agreed();
        let report = room.peer(ann).report();
        assert!(
            report.players == u32::from(players) && report.confirmed.get() > 270,
            "{report:?}"
        );
        report.sent_bytes - before
    };
    let (few, many) = (uplink(4), uplink(64));
    assert!(many * 4 <= few * 5, "{few} bytes among 4, {many} among 64");
}

#[test]
fn a_host_sends_a_busy_crowd_each_input_about_once_and_makes_up_for_loss() {
    let busy = |_| {
        script(|tick| Move {
            stick: tick.get() as i8,
            tap: false,
        })
    };
    let setup = Sim::of::<Counter>(Link::millis(60, 0).with_loss(1.0));
    let setup = setup.with_topology(Topology::Hosts(1));
    let mut room = setup.with_controllers(busy).with_players(48);
    let [ann] = room.first();
    room.run(seconds(2));
    let before = room.peer(ann).report().received_bytes;
    room.run(seconds(3));
    room.assert_agreed();
    let report = room.peer(ann).report();
    let for_each_input = (report.received_bytes - before) as f64 / (47.0 * 180.0);
    assert!(
        for_each_input < 6.0 && report.confirmed.get() > 270,
        "{for_each_input}, {report:?}"
    );
}

#[test]
fn a_host_keeps_an_empty_room_alive() {
    let mut room = hosted(1, 1);
    let [ann, _host] = room.first();
    room.run(seconds(3));
    room.crash(ann);
    room.run(seconds(10));
    room.reload(ann);
    assert_all_play(&mut room, 1);
    assert_eq!(tally(room.peer(ann).confirmed::<Counter>(), 0).outages, 1);
}

#[test]
fn players_join_and_leave_through_a_host() {
    let mut room = hosted(1, 2);
    let [ann, bob] = room.first();
    room.join();
    room.watch();
    assert_all_play(&mut room, 3);
    room.leave(ann);
    room.crash(bob);
    assert_all_play(&mut room, 1);
}

#[test]
fn when_one_of_several_hosts_dies_its_players_move_to_another() {
    for dying in [7, 9].map(PeerId::new) {
        let mut room = hosted(3, 6);
        room.run(seconds(2));
        assert_eq!(room.peer(dying).role(), Role::Host);
        room.crash(dying);
        assert_all_play(&mut room, 6);
        assert!(
            room.first::<6>()
                .iter()
                .zip(0..)
                .all(|(&peer, seat)| room.peer(peer).seats() == [Seat::new(seat)])
        );
    }
}

#[test]
fn a_player_who_cannot_reach_the_host_plays_through_another() {
    let mut room = hosted(1, 2);
    let [ann, _, host] = room.first();
    room.run(seconds(1));
    let far = room.join();
    room.disconnect(far, host);
    room.connect(far, ann);
    assert_all_play(&mut room, 3);
    assert!(tally(room.peer(host).confirmed::<Counter>(), 2).taps > 0);
}

#[test]
fn with_hosts_and_peer_links_nobody_is_dropped_when_a_path_fails() {
    let mut room = hosted(2, 4);
    let [ann, bob, cat, dan, first_host, second_host] = room.first();
    room.connect(ann, bob);
    room.connect(cat, dan);
    room.run(seconds(2));
    room.cut(first_host, second_host);
    room.cut(cat, first_host);
    room.run(seconds(8));
    assert!(
        room.peers()
            .all(|peer| peer.restores() == 0 && peer.report().confirmed.get() > 540),
        "{room}"
    );
    assert_all_play(&mut room, 4);
}

#[test]
fn a_chain_of_five_agrees() {
    let mut room = Sim::of::<Counter>(Link::DSL)
        .with_topology(Topology::Manual)
        .with_players(5);
    let chain = room.first::<5>();
    chain
        .windows(2)
        .for_each(|pair| room.connect(pair[0], pair[1]));
    room.run(seconds(5));
    assert_all_play(&mut room, 5);
}

#[test]
fn two_players_who_never_meet_take_turns_through_a_third() {
    let setup = Sim::of::<Turns>(Link::LAN)
        .with_topology(Topology::Manual)
        .with_controllers(|_| idle());
    let mut room = setup.with_players(3);
    let [ann, bob, courier] = room.first();
    let visit = |room: &mut Sim, peer| {
        room.connect(courier, peer);
        room.run(seconds(3));
        room.disconnect(courier, peer);
        room.run(seconds(30));
    };
    for (round, mover) in [(1, ann), (1, bob), (2, ann), (2, bob)] {
        let mut moves = [Move::TAP].into_iter();
        room.control(mover, script(move |_| moves.next().unwrap_or_default()));
        [ann, bob, ann, bob]
            .into_iter()
            .for_each(|peer| visit(&mut room, peer));
        let seat = room.peer(mover).seats()[0].get();
        assert_eq!(
            [ann, bob].map(|peer| tally(room.peer(peer).confirmed::<Turns>(), seat).taps),
            [round; 2],
            "{room}"
        );
    }
    room.assert_agreed();
}
