//! The simulator repeats itself, and its checker catches what is planted.

use instep_netcode::room::Bug;
use instep_netcode::sim::{Chaos, Link, Problem, Sim, Topology, seconds};

use crate::games::{Counter, Leaky};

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

#[test]
fn chaos_catches_each_planted_bug() {
    for bug in [Bug::SealAtShortest, Bug::NoFence, Bug::LagLosesInput] {
        let fails = |seed, bug: Option<Bug>| {
            let setup = bug.into_iter().fold(
                Sim::of::<Counter>(Link::LAN).with_seed(seed),
                |setup, bug| setup.with_bug(bug),
            );
            Chaos::default()
                .run(setup)
                .unwrap()
                .problems
                .into_iter()
                .next()
        };
        let caught = (0..300).find_map(|seed| {
            Some((
                seed,
                fails(seed, Some(bug)).filter(|_| fails(seed, None).is_none())?,
            ))
        });
        let (seed, problem) = caught.unwrap_or_else(|| panic!("no seed caught {bug:?}"));
        println!("{bug:?}, seed {seed}: {problem}");
        assert_eq!(
            matches!(problem, Problem::InputAltered { .. }),
            bug == Bug::LagLosesInput,
            "{problem}"
        );
    }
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
