//! Prediction, lag, clocks, cues and desyncs in a room that nobody enters or leaves.

use std::cell::Cell;
use std::rc::Rc;

use instep_core::{Fx, Interest, Lag, Seat};
use instep_netcode::sim::{Link, PeerId, Sim, millis, seconds};
use instep_netcode::{CueStage, Ending, Notice};

use crate::games::{Counter, Field, Move, Stones, Walker, idle, script, tally};

/// Runs until the frame in which `peer` reads a tap.
fn press(room: &mut Sim, peer: PeerId) {
    let pressed = Rc::new(Cell::new(false));
    let finger = Rc::clone(&pressed);
    room.control(
        peer,
        script(move |_| Move {
            stick: 0,
            tap: !finger.replace(true),
        }),
    );
    room.run_until(|_| pressed.get());
}

#[test]
fn twenty_five_players_on_rough_links_agree_and_hardly_stall() {
    let mut room = Sim::of::<Counter>(Link::ROUGH).with_players(25);
    room.run(seconds(15));
    room.assert_agreed();
    for report in room.peers().map(|peer| peer.report()) {
        assert!(
            report.players == 25 && report.confirmed.get() > 840,
            "{report:?}"
        );
        assert!(report.stalled_frames * 1000 <= report.frames, "{report:?}");
    }
}

#[test]
fn a_press_shows_within_85_ms_at_50_ms_one_way() {
    for seed in 0..20 {
        let mut room = Sim::of::<Counter>(Link::millis(50, 0))
            .with_seed(seed)
            .with_controllers(|_| idle())
            .with_players(2);
        let [ann, bob] = room.first();
        room.run(seconds(3) + millis(seed * 7));
        press(&mut room, ann);
        let took = room.run_until(|room| tally(room.peer(bob).predicted::<Counter>(), 0).taps == 1);
        assert!(took <= millis(85), "seed {seed}: {took:?}");
    }
}

#[test]
fn with_no_lag_a_press_shows_in_the_frame_that_reads_it() {
    let mut room = Sim::of::<Counter>(Link::DSL)
        .with_lag(Lag::Fixed(0))
        .with_controllers(|_| idle())
        .with_players(2);
    let [ann, _] = room.first();
    room.run(seconds(1));
    press(&mut room, ann);
    assert_eq!(tally(room.peer(ann).predicted::<Counter>(), 0).taps, 1);
}

#[test]
fn every_tap_counts_once_while_the_lag_goes_from_2_to_6_to_1() {
    let mut room = Sim::of::<Counter>(Link::DSL)
        .with_lag(Lag::Fixed(2))
        .with_players(2);
    let [ann, bob] = room.first();
    let (taps, mut reads) = (Rc::new(Cell::new(0)), 0);
    let counted = Rc::clone(&taps);
    let tapping = move |_| {
        reads += 1;
        let tap = reads % 3 != 0;
        counted.set(counted.get() + u32::from(tap));
        Move { stick: 0, tap }
    };
    room.control(ann, script(tapping));
    for lag in [2, 6, 1] {
        room.set_lag(ann, Lag::Fixed(lag));
        room.run(seconds(2));
        assert_eq!(room.peer(ann).report().lag_ticks, lag);
    }
    room.control(ann, idle());
    room.assert_converges();
    assert_eq!(
        tally(room.peer(bob).confirmed::<Counter>(), 0).taps,
        taps.get()
    );
}

#[test]
fn automatic_lag_follows_the_link() {
    let lag_on = |link| {
        let mut room = Sim::of::<Counter>(link).with_lag(Lag::Auto).with_players(2);
        room.run(seconds(10));
        room.peers().next().unwrap().report().lag_ticks
    };
    assert!(lag_on(Link::LAN) <= 1 && lag_on(Link::OVERSEAS) > lag_on(Link::LAN));
}

/// The ticks that each of two busy players plays again in two minutes, for each tick.
fn rollback_costs(link: Link, prepare: impl FnOnce(&mut Sim, PeerId)) -> [f64; 2] {
    let busy = |_| {
        script(|tick| Move {
            stick: tick.get() as i8,
            tap: false,
        })
    };
    let setup = Sim::of::<Counter>(link).with_lag(Lag::Fixed(1));
    let mut room = setup.with_controllers(busy).with_players(2);
    let peers = room.first::<2>();
    prepare(&mut room, peers[0]);
    let mut after = |length| {
        room.run(seconds(length));
        peers.map(|peer| room.peer(peer).report().resimulated_ticks as f64)
    };
    let (before, after) = (after(20), after(120));
    [0, 1].map(|at| (after[at] - before[at]) / 7200.0)
}

#[test]
fn a_fast_clock_takes_no_more_of_the_rollbacks() {
    for (percent, most) in [(0.1, 1.1), (0.5, 1.1), (-0.5, 1.1), (2.0, 1.6)] {
        let [a, b] = rollback_costs(Link::millis(60, 0), |room, ann| room.drift(ann, percent));
        assert!(a.max(b) / a.min(b) < most, "{percent}%: {a} and {b}");
    }
}

#[test]
fn a_players_lag_changes_only_its_own_rollbacks() {
    let [none, much] = [0, 3].map(|lag| {
        rollback_costs(Link::millis(90, 0), |room, ann| {
            room.drift(ann, 0.1);
            room.set_lag(ann, Lag::Fixed(lag));
        })
    });
    let saved = [none[0] - much[0], none[1] - much[1]];
    assert!(
        (saved[0] - 3.0).abs() < 0.2 && saved[1].abs() < 0.2,
        "{saved:?}"
    );
}

#[test]
fn a_lost_press_is_one_tick_late() {
    let frames_to_arrive = |is_lost| {
        let setup = Sim::of::<Counter>(Link::millis(50, 0)).with_lag(Lag::Fixed(0));
        let mut room = setup.with_controllers(|_| idle()).with_players(2);
        let [ann, bob] = room.first();
        room.run(seconds(2));
        if is_lost {
            room.mute(ann, bob);
        }
        press(&mut room, ann);
        room.heal();
        let rollbacks = room.peer(bob).report().rollbacks;
        let took = room.run_until(|room| room.peer(bob).report().rollbacks > rollbacks);
        (took.as_secs_f64() * 60.0).round()
    };
    assert_eq!(frames_to_arrive(true), frames_to_arrive(false) + 1.0);
}

#[test]
fn constant_deep_rollbacks_raise_no_false_desync() {
    let mut room = Sim::of::<Counter>(Link::millis(150, 30).with_loss(5.0))
        .with_lag(Lag::Fixed(0))
        .with_players(3);
    room.run(seconds(20));
    for report in room.peers().map(|peer| peer.report()) {
        assert!(
            report.rollbacks > 200 && report.deepest_rollback >= 9 && report.desyncs == 0,
            "{report:?}"
        );
    }
    room.assert_agreed();
}

#[test]
fn each_tap_is_cued_once_and_then_confirmed() {
    let taps = |_| {
        script(|tick| Move {
            stick: tick.get() as i8,
            tap: tick.is_every(10) && tick.get() <= 200,
        })
    };
    let mut room = Sim::of::<Counter>(Link::ROUGH)
        .with_controllers(taps)
        .with_players(2);
    room.run(seconds(6));
    for peer in room.peers() {
        let world = peer.confirmed::<Counter>();
        let count = |stage| peer.cues().filter(|cue| cue.stage == stage).count() as u32;
        let taps = tally(world, 0).taps + tally(world, 1).taps;
        assert!(taps > 30);
        assert_eq!(
            [
                CueStage::Predicted,
                CueStage::Confirmed,
                CueStage::Cancelled
            ]
            .map(count),
            [taps, taps, 0]
        );
    }
}

#[test]
fn a_corrupted_peer_is_named_and_repaired_and_the_majority_is_left_alone() {
    for victim in 0..3 {
        let mut room = Sim::of::<Counter>(Link::DSL).with_players(3);
        let victim = room.first::<3>()[victim];
        room.run(seconds(2));
        let tick = room.peer(victim).report().confirmed.next();
        assert!(room.corrupt(victim));
        room.assert_converges();
        let [desync] = room.desyncs() else {
            panic!("{:?}", room.desyncs())
        };
        assert_eq!((desync.peer, desync.tick), (victim, tick));
        assert!(desync.entity.starts_with("Tally#"), "{desync}");
        assert!(
            room.peer(victim)
                .notices()
                .any(|notice| matches!(notice, Notice::Desync(_)))
        );
        assert!(
            room.peers()
                .all(|peer| peer.restores() == u32::from(peer.id() == victim)),
            "{room}"
        );
    }
}

#[test]
fn a_peer_that_keeps_desyncing_is_stopped() {
    let mut room = Sim::of::<Counter>(Link::DSL).with_players(3);
    let [ann, _, faulty] = room.first();
    for _ in 0..12 {
        room.run(seconds(3));
        room.corrupt(faulty);
    }
    assert!(
        matches!(room.peer(faulty).ending(), Some(Ending::KeepsDesyncing(_))),
        "{room}"
    );
    assert_eq!(
        (room.peer(ann).report().players, room.peer(ann).restores()),
        (2, 0)
    );
}

#[test]
fn a_shot_from_outside_the_radius_shows_late_and_the_confirmed_world_is_never_wrong() {
    let hits_with = |interest| {
        let shoots = |_| {
            script(|tick| Move {
                stick: 0,
                tap: tick.get() == 60,
            })
        };
        let setup = Sim::of::<Field>(Link::millis(100, 0))
            .with_settings(&Stones(200))
            .with_lag(Lag::Fixed(0));
        let mut room = setup
            .with_interest(interest)
            .with_controllers(shoots)
            .with_players(2);
        let [ann, _] = room.first();
        room.run_until(|room| room.peer(ann).report().confirmed.get() >= 120);
        room.assert_agreed();
        let [seen, known] = [
            room.peer(ann).predicted::<Field>(),
            room.peer(ann).confirmed(),
        ];
        let hits = |world: &instep_core::World<Field>| {
            world.of_seat::<Walker>(Seat::new(0)).unwrap().1.hits
        };
        (
            seen.entity_count() < 20,
            hits(seen),
            hits(known),
            known.tick(),
            known.hash(),
        )
    };
    let (culled, whole) = (
        hits_with(Interest::Radius(Fx::from_int(50))),
        hits_with(Interest::Off),
    );
    assert_eq!((culled.0, whole.0, culled.1, culled.2), (true, false, 1, 1));
    assert_eq!((culled.3, culled.4), (whole.3, whole.4));
}
