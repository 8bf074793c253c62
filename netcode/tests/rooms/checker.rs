//! The simulator repeats itself, and its checker catches what is planted.

use instep_core::Game;
use instep_netcode::room::Bug;
use instep_netcode::sim::Topology::{Hosts, Mesh};
use instep_netcode::sim::{Chaos, Link, Problem, Sim, Topology, seconds};

use crate::games::{Counter, Leaky, Paused, Turns};

#[test]
fn the_same_seed_gives_the_same_run_and_another_does_not() {
    let story = |seed| {
        let run = Chaos::default()
            .run(Sim::of::<Counter>(Link::LAN).with_seed(seed))
            .unwrap();
        (
            run.to_string(),
            run.sim
                .peers()
                .map(|peer| peer.report())
                .collect::<Vec<_>>(),
        )
    };
    assert_eq!(story(3), story(3));
    assert_ne!(story(3).1, story(4).1);
}

/// Finds a seed that passes without `bug`, and with it has a problem that `is_expected`.
#[track_caller]
fn assert_chaos_catches<G: Game>(bug: Bug, topology: Topology, is_expected: fn(&Problem) -> bool) {
    let setup = |seed| {
        Sim::of::<G>(Link::LAN)
            .with_topology(topology)
            .with_seed(seed)
    };
    let problems = |setup| Chaos::default().run(setup).unwrap().problems;
    let caught =
        (0..2000).find(|&seed| problems(setup(seed).with_bug(bug)).iter().any(is_expected));
    let seed = caught.unwrap_or_else(|| panic!("no seed caught {bug:?}"));
    println!("{bug:?}: seed {seed}");
    assert_eq!(problems(setup(seed)), []);
}

#[test]
fn chaos_catches_members_who_confirm_what_the_room_does_not() {
    for bug in [Bug::SealAtShortest, Bug::NoFence] {
        assert_chaos_catches::<Counter>(bug, Mesh, |problem| {
            matches!(problem, Problem::TakenBack { .. })
        });
    }
}

#[test]
fn chaos_catches_a_frozen_room() {
    let is_frozen = |problem: &_| matches!(problem, Problem::Halted { .. } | Problem::Stuck { .. });
    assert_chaos_catches::<Turns>(Bug::WaitForHost, Hosts(1), is_frozen);
}

#[test]
fn chaos_catches_a_split_room_and_a_wrong_verdict() {
    assert_chaos_catches::<Counter>(Bug::NeverGiveWay, Mesh, |problem| {
        matches!(problem, Problem::Split { .. })
    });
    assert_chaos_catches::<Counter>(Bug::FewerPlayersWin, Mesh, |problem| {
        matches!(problem, Problem::Overruled { .. })
    });
}

#[test]
fn chaos_catches_a_repair_towards_the_corrupt_side() {
    assert_chaos_catches::<Paused>(Bug::NoRerun, Mesh, |problem| {
        matches!(problem, Problem::RepairedToCorrupt { .. })
    });
}

#[test]
fn chaos_catches_a_lost_input_and_a_tick_that_is_final_too_soon() {
    assert_chaos_catches::<Counter>(Bug::LagLosesInput, Mesh, |problem| {
        matches!(problem, Problem::InputAltered { .. })
    });
    assert_chaos_catches::<Counter>(Bug::FinalAtOnce, Mesh, |problem| {
        matches!(problem, Problem::FinalTooSoon { .. })
    });
}

#[test]
fn chaos_catches_a_room_that_a_modified_client_has_its_way_with() {
    for bug in [Bug::NoSignatures, Bug::BelieveClaims, Bug::BelieveAccusers] {
        assert_chaos_catches::<Counter>(bug, Mesh, |problem| {
            matches!(problem, Problem::Ousted { .. })
        });
    }
    assert_chaos_catches::<Counter>(Bug::NoHeads, Hosts(1), |problem| {
        matches!(problem, Problem::Unnamed { .. })
    });
}

#[test]
fn rules_that_read_a_static_are_named_by_tick_entity_and_field() {
    let mut room = Sim::of::<Leaky>(Link::DSL).with_players(2);
    room.run(seconds(2));
    let Some(Problem::Desync(desync)) = room.problems().into_iter().next() else {
        panic!("{room}")
    };
    assert_eq!(
        (desync.tick.get(), desync.field.as_str(), desync.planted),
        (100, "outages", false)
    );
    assert!(desync.entity.starts_with("Tally#"));
}

#[test]
fn a_desync_is_a_disagreement_until_it_is_repaired() {
    let mut room = Sim::of::<Counter>(Link::LAN).with_players(2);
    let [_, bob] = room.first();
    room.run_until(|room| room.peer(bob).report().confirmed.get() >= 70);
    room.corrupt(bob);
    room.run_until(|room| room.peer(bob).report().confirmed.get() >= 90);
    assert!(matches!(
        room.problems()[..],
        [Problem::WorldsDiffer { .. }]
    ));
    room.assert_converges();
}

#[test]
fn peers_that_have_no_link_do_not_pass_for_converged() {
    let mut room = Sim::of::<Counter>(Link::LAN)
        .with_topology(Topology::Manual)
        .with_players(2);
    assert!(!room.converge().is_empty());
}
