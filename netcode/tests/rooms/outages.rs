//! Under `PlayOn`, whatever happens to one peer, the others go on.

use instep_core::{Lag, Presence, Seat, SeatChange};
use instep_netcode::room::Mark;
use instep_netcode::sim::{Event, Link, PeerId, Sim, Topology, Trace, millis, seconds};
use instep_netcode::{Notice, PeerState};

use crate::games::{Counter, tally};

#[track_caller]
fn assert_undisturbed(room: &Sim, healthy: impl IntoIterator<Item = PeerId>, story: &str) {
    for peer in healthy.into_iter().map(|peer| room.peer(peer)) {
        let pause = peer.longest_pause();
        assert!(
            pause <= millis(250),
            "{story}: peer {} paused for {pause:?}",
            peer.id()
        );
        assert_eq!(
            peer.restores(),
            0,
            "{story}: peer {} was thrown out\n{room}",
            peer.id()
        );
    }
}

#[test]
fn no_healthy_peer_pauses_whatever_happens_to_another() {
    let faults = [
        "crash:P",
        "leave:P",
        "reload:P",
        "isolate:P",
        "freeze:P:0.4",
        "freeze:P:5",
        "slow:P:5",
        "slow:P:50",
        "drift:P:20",
        "drift:P:-20",
        "corrupt:P",
        "flood:P",
        "garble:P",
    ];
    for (fault, victim) in faults
        .into_iter()
        .flat_map(|fault| [(fault, 1), (fault, 3)])
    {
        let event: Event = fault.replace('P', &victim.to_string()).parse().unwrap();
        let mut room = Sim::of::<Counter>(Link::millis(50, 10).with_loss(2.0)).with_players(4);
        room.run(seconds(2));
        room.apply(event);
        room.run(seconds(6));
        assert_eq!(room.converge(), [], "{event}\n{room}");
        assert_undisturbed(
            &room,
            room.first::<4>()
                .into_iter()
                .filter(|peer| peer.get() != victim),
            &event.to_string(),
        );
    }
}

#[test]
fn a_peer_on_a_link_with_long_silences_holds_nobody_up() {
    let slots = (0..9000)
        .step_by(4)
        .filter(|ms| !(2000..3450).contains(ms) && !(6000..6400).contains(ms));
    let trace: Trace = slots
        .map(|ms| format!("{ms}\n"))
        .collect::<String>()
        .parse()
        .unwrap();
    let mut room = Sim::of::<Counter>(Link::DSL).with_players(4);
    let [mobile, others @ ..] = room.first::<4>();
    room.follow_trace(mobile, &trace);
    room.run(seconds(30));
    room.assert_converges();
    assert_undisturbed(&room, others, "trace");
}

#[test]
fn last_inputs_that_reached_one_survivor_end_the_seat_on_the_same_tick_for_all() {
    let mut room = Sim::of::<Counter>(Link::DSL).with_players(3);
    let [ann, bob, victim] = room.first();
    let spectator = room.watch();
    room.run(seconds(2));
    room.mute(victim, bob);
    room.mute(victim, spectator);
    room.run(millis(100));
    room.crash(victim);
    room.assert_converges();
    let ends = [ann, bob, spectator].map(|peer| tally(room.peer(peer).confirmed::<Counter>(), 2));
    assert_eq!(ends, [ends[0]; 3]);
    assert_eq!(ends[0].outages, 1);
    assert_undisturbed(&room, [ann, bob], "crash");
}

#[test]
fn a_seal_brings_the_last_inputs_to_a_member_that_never_got_them() {
    let mut room = Sim::of::<Counter>(Link::LAN)
        .with_lag(Lag::Fixed(0))
        .with_players(3);
    let [ann, bob, leaver] = room.first();
    room.run(seconds(2));
    room.mute(leaver, bob);
    // Too short for Bob to ask Ann for that log.
    room.run(millis(35));
    room.leave(leaver);
    room.run(seconds(1));
    assert!(room.marks(Mark::TailFetched) > 0);
    room.assert_converges();
    assert_undisturbed(&room, [ann, bob], "leave");
}

#[test]
fn a_player_who_leaves_as_the_coordinator_crashes_has_left() {
    for topology in [Topology::Mesh, Topology::Hosts(3)] {
        for delay in [0, 30, 100] {
            let mut room = Sim::of::<Counter>(Link::LAN)
                .with_topology(topology)
                .with_players(3);
            let [_, bob, leaver] = room.first();
            room.run(seconds(2));
            room.crash(room.coordinator());
            room.run(millis(delay));
            room.leave(leaver);
            room.assert_converges();
            let presence = room.peer(bob).confirmed::<Counter>().presence(Seat::new(2));
            assert_eq!(presence, Presence::Empty, "{topology:?}, {delay} ms");
        }
    }
}

#[test]
fn a_hidden_tab_is_away_and_then_back_in_its_seat() {
    let mut room = Sim::of::<Counter>(Link::DSL).with_players(3);
    let [hidden, bob, cat] = room.first();
    room.run(seconds(1));
    room.freeze(hidden, seconds(20));
    room.run(seconds(10));
    assert_eq!(
        room.peer(bob).confirmed::<Counter>().presence(Seat::new(0)),
        Presence::Away
    );
    room.run(seconds(12));
    assert_eq!(
        (room.peer(hidden).state(), room.peer(hidden).seats()),
        (PeerState::Playing, &[Seat::new(0)][..])
    );
    assert!(
        room.peer(bob)
            .notices()
            .any(|notice| *notice == Notice::Seat(Seat::new(0), SeatChange::Returned))
    );
    room.assert_converges();
    assert_undisturbed(&room, [bob, cat], "hidden tab");
}

#[test]
fn a_seat_is_freed_when_its_player_stays_away() {
    let mut room = Sim::of::<Counter>(Link::LAN).with_players(2);
    let [ann, bob] = room.first();
    room.run(seconds(1));
    room.crash(bob);
    let waited = room.run_at_most(seconds(65), |room| {
        room.peer(ann).confirmed::<Counter>().seats().count() == 1
    });
    assert!(waited && room.now() > seconds(60), "{room}");
}

#[test]
fn logs_go_round_a_broken_link() {
    for one_way in [false, true] {
        let mut room = Sim::of::<Counter>(Link::DSL).with_players(3);
        let [ann, bob, cat] = room.first();
        room.run(seconds(1));
        room.apply(if one_way {
            Event::Mute(bob, ann)
        } else {
            Event::Cut(ann, bob)
        });
        room.run(seconds(10));
        assert!(room.marks(Mark::Forwarded) > 0);
        assert_eq!(room.marks(Mark::Sealed), 0);
        assert!(room.peer(ann).report().confirmed.get() > 600);
        room.assert_agreed();
        assert_undisturbed(&room, [ann, bob, cat], "cut");
    }
}

#[test]
fn both_sides_of_a_split_play_on_and_the_smaller_rejoins_the_larger() {
    let mut room = Sim::of::<Counter>(Link::DSL).with_players(5);
    let [ann, bob, large @ ..] = room.first::<5>();
    room.run(seconds(1));
    for other in large {
        room.cut(ann, other);
        room.cut(bob, other);
    }
    room.run(seconds(8));
    assert_eq!(
        [ann, large[0]].map(|peer| room.peer(peer).report().players),
        [2, 3]
    );
    assert!(
        room.peers().all(|peer| peer.report().confirmed.get() > 450),
        "{room}"
    );
    room.assert_converges();
    assert_eq!(room.peer(bob).seats(), [Seat::new(1)]);
    assert!(room.peer(ann).restores() > 0);
    assert_undisturbed(&room, large, "split");
}

#[test]
fn the_room_outlives_every_one_of_its_founders() {
    let mut room = Sim::of::<Counter>(Link::WIFI).with_players(2);
    for _ in 0..5 {
        room.join();
        room.assert_converges();
        room.crash(room.coordinator());
    }
    room.assert_converges();
    let report = room.peers().last().unwrap().report();
    assert!(
        u64::from(report.confirmed.get()) > room.now().as_secs() * 55,
        "the match started again\n{room}"
    );
}
