//! Which history goes on when two meet, who is told, and what is final meanwhile.

use instep_core::{Presence, Seat, Tick};
use instep_netcode::room::Mark;
use instep_netcode::sim::{Link, PeerId, Sim, Topology, millis, seconds};
use instep_netcode::{Notice, PeerState, Precedence};

use crate::games::{Counter, Move, Paused, Turns, script, tally};

fn reasons_to_give_way(room: &Sim, peer: PeerId) -> Vec<Precedence> {
    let notices = room.peer(peer).notices();
    let reasons = notices.filter_map(|notice| match notice {
        Notice::GaveWay(why) => Some(*why),
        _ => None,
    });
    reasons.collect()
}

fn hosted<G: instep_core::Game>(players: u8) -> Sim {
    Sim::of::<G>(Link::DSL)
        .with_topology(Topology::Hosts(1))
        .with_players(players)
}

#[test]
fn a_laptop_that_wakes_with_an_old_match_joins_the_two_who_play_another() {
    let mut room = Sim::of::<Counter>(Link::DSL).with_players(1);
    let [laptop] = room.first();
    room.run(seconds(60));
    room.sleep(laptop, seconds(20));
    let pair = [room.join(), room.join()];
    room.run(seconds(15));
    let theirs = room.peer(pair[0]).match_id();
    assert_ne!(room.peer(laptop).match_id(), theirs);
    room.run(seconds(10));
    room.assert_converges();
    assert_eq!(room.peer(laptop).match_id(), theirs);
    assert_eq!(reasons_to_give_way(&room, laptop), [Precedence::Players]);
    assert_eq!(pair.map(|peer| room.peer(peer).restores()), [0, 0]);
}

#[test]
fn a_host_that_was_cut_off_follows_its_players() {
    let mut room = hosted::<Counter>(3);
    let [ann, bob, cat, host] = room.first();
    room.run(seconds(5));
    room.isolate(host);
    room.run(seconds(6));
    for (a, b) in [(ann, bob), (ann, cat), (bob, cat)] {
        room.connect(a, b);
    }
    room.run(seconds(20));
    let restores = |room: &Sim| [ann, bob, cat].map(|peer| room.peer(peer).restores());
    let before = restores(&room);
    room.assert_converges();
    assert_eq!(restores(&room), before);
    assert_eq!(reasons_to_give_way(&room, host), [Precedence::Players]);
}

#[test]
fn of_two_equal_sides_exactly_one_gives_way_however_little_sets_them_apart() {
    for fast_for in [0, 2, 5, 10, 20] {
        let mut room = Sim::of::<Counter>(Link::millis(100, 0)).with_players(2);
        let [ann, bob] = room.first();
        room.run(seconds(2));
        room.isolate(ann);
        room.run(seconds(6));
        room.drift(bob, 26.0);
        room.run(seconds(fast_for));
        room.assert_converges();
        let gave_way = [ann, bob].map(|peer| reasons_to_give_way(&room, peer).len());
        assert_eq!(gave_way[0] + gave_way[1], 1, "{fast_for} s\n{room}");
    }
}

#[test]
fn a_desync_is_repaired_on_the_peer_that_cannot_reproduce_itself() {
    for corrupt in 0..2 {
        let mut room = Sim::of::<Paused>(Link::DSL).with_players(2);
        let peers = room.first::<2>();
        room.run(seconds(5));
        assert!(room.corrupt(peers[corrupt]));
        room.run(seconds(4));
        room.assert_converges();
        let restores = peers.map(|peer| room.peer(peer).restores());
        assert_eq!((restores[corrupt], restores[1 - corrupt]), (1, 0));
        assert_eq!(room.marks(Mark::Recomputed), 1);
    }
}

#[test]
fn a_host_that_restarts_is_not_waited_for() {
    for has_save in [false, true] {
        for mut room in [hosted::<Turns>(2), hosted::<Paused>(2)] {
            let [ann, bob, host] = room.first();
            room.run(seconds(10));
            let (id, tick) = (room.peer(ann).match_id(), room.peer(ann).report().confirmed);
            match has_save {
                true => room.resume(host),
                false => room.reload(host),
            }
            room.run(seconds(4));
            let report = room.peer(ann).report();
            assert!(report.confirmed > tick + 60, "{has_save}\n{room}");
            room.assert_converges();
            assert!(room.peers().all(|peer| peer.match_id() == id));
            assert_eq!([ann, bob].map(|peer| room.peer(peer).restores()), [0, 0]);
        }
    }
}

#[test]
fn a_save_goes_on_unless_two_are_playing_another_match() {
    for (visitors, why) in [(1, Precedence::Saved), (2, Precedence::Players)] {
        let mut room = Sim::of::<Counter>(Link::DSL).with_players(1);
        let [ann] = room.first();
        let host = room.join_with(|config| {
            (config.with_role(instep_netcode::transport::Role::Host)).with_saving()
        });
        room.run(seconds(5));
        let saved = room.peer(host).match_id();
        [ann, host].into_iter().for_each(|peer| room.crash(peer));
        let first = Vec::from_iter((0..visitors).map(|_| room.join()))[0];
        room.run(seconds(30));
        let theirs = room.peer(first).match_id();
        room.resume(host);
        room.assert_converges();
        let (loser, kept) = [(first, saved), (host, theirs)][visitors - 1];
        assert_eq!(reasons_to_give_way(&room, loser), [why], "{room}");
        assert_eq!(
            [first, host].map(|peer| room.peer(peer).match_id()),
            [kept; 2]
        );
    }
}

#[test]
fn a_visitor_who_gave_up_waiting_is_not_admitted_later() {
    let mut room = Sim::of::<Turns>(Link::DSL).with_players(2);
    let [ann, bob] = room.first();
    room.run(seconds(2));
    room.isolate(bob);
    let visitor = room.join();
    room.run(seconds(10));
    room.crash(visitor);
    room.run(seconds(60));
    room.assert_converges();
    let presence = room.peer(ann).confirmed::<Turns>().presence(Seat::new(2));
    assert_eq!(presence, Presence::Empty, "{room}");
}

#[test]
fn eighteen_players_play_on_when_the_other_110_crash_at_once() {
    let busy = |_| {
        script(|tick| Move {
            stick: tick.get().wrapping_mul(97) as i8,
            tap: false,
        })
    };
    let mut room = Sim::of::<Counter>(Link::ROUGH)
        .with_topology(Topology::Hosts(1))
        .with_controllers(busy)
        .with_players(128);
    let players = room.first::<128>();
    room.run(seconds(3));
    players[18..].iter().for_each(|&peer| room.crash(peer));
    room.run(seconds(6));
    room.assert_converges();
    for (seat, survivor) in (0..).zip(players[..18].iter().map(|&peer| room.peer(peer))) {
        assert_eq!(
            (survivor.state(), survivor.restores()),
            (PeerState::Playing, 0)
        );
        assert_eq!(tally(survivor.confirmed::<Counter>(), seat).outages, 0);
    }
}

#[test]
fn a_tick_is_final_once_no_player_can_be_playing_it_differently() {
    let mut room = Sim::of::<Counter>(Link::DSL).with_players(3);
    let [ann, _, cat] = room.first();
    let is_final = |room: &Sim, peer, tick| room.peer(peer).picture().unwrap().is_final(tick);
    room.run(seconds(5));
    let won_on = room.peer(ann).report().confirmed;
    assert!(!is_final(&room, ann, won_on));
    let took = room.run_until(|room| is_final(room, ann, won_on));
    assert!(took < millis(2500), "{took:?}");

    room.isolate(cat);
    room.run(seconds(10));
    let apart = Tick::new(12 * 60);
    for peer in [ann, cat] {
        assert!(room.peer(peer).report().confirmed > apart && !is_final(&room, peer, apart));
    }
    room.heal();
    room.run_until(|room| [ann, cat].iter().all(|&peer| is_final(room, peer, apart)));
    room.assert_converges();
}
