//! Seeded storms. `CHAOS_SEEDS=0..10000` plays those seeds instead of the usual few.

use std::collections::BTreeMap;
use std::ops::Range;
use std::panic::{AssertUnwindSafe, catch_unwind};

use instep_netcode::room::Mark;
use instep_netcode::sim::{Chaos, Link, Setup, Sim, Topology};

use crate::games::{Counter, Field, Lockstep, Paused, Rotating, Stones, Turns};

fn seeds(usual: u64) -> Range<u64> {
    let Ok(text) = std::env::var("CHAOS_SEEDS") else {
        return 0..usual;
    };
    let number = |text: &str| {
        text.parse()
            .expect("CHAOS_SEEDS is a seed, or a range such as 0..100")
    };
    text.split_once("..").map_or_else(
        || number(&text)..number(&text) + 1,
        |(from, to)| number(from)..number(to),
    )
}

/// Plays every seed, and gives how often each rare path ran.
fn weather(usual: u64, setup: impl Fn() -> Setup) -> BTreeMap<Mark, u64> {
    let (mut marks, mut failed) = (BTreeMap::new(), Vec::new());
    let test = std::thread::current().name().unwrap_or("chaos").to_owned();
    for seed in seeds(usual) {
        let run = catch_unwind(AssertUnwindSafe(|| {
            Chaos::default().run(setup().with_seed(seed)).unwrap()
        }));
        match run {
            Ok(run) if run.problems.is_empty() => {
                Mark::ALL
                    .iter()
                    .for_each(|&mark| *marks.entry(mark).or_default() += run.sim.marks(mark));
                continue;
            }
            Ok(run) if failed.len() < 5 => println!("\n{run}"),
            Ok(run) => println!("\n{}", run.problems[0]),
            Err(_) => {}
        }
        println!("CHAOS_SEEDS={seed} cargo test -p instep-netcode --test rooms {test}");
        failed.push(seed);
    }
    println!("{marks:?}");
    assert!(
        failed.is_empty(),
        "{} seeds failed: {failed:?}",
        failed.len()
    );
    marks
}

#[test]
fn a_mesh_that_plays_on() {
    let marks = weather(260, || Sim::of::<Counter>(Link::LAN));
    // Forwarding nearly always beats a seal, so that path has a test of its own among the outages.
    let is_unreached = |&(mark, count): &(Mark, u64)| count == 0 && mark != Mark::TailFetched;
    let unreached: Vec<_> = marks.into_iter().filter(is_unreached).collect();
    assert!(
        unreached.is_empty() || seeds(260).count() < 260,
        "no seed reached {unreached:?}"
    );
}

#[test]
fn a_duel_that_pauses() {
    weather(40, || Sim::of::<Paused>(Link::LAN));
}

#[test]
fn a_duel_with_a_queue() {
    weather(40, || Sim::of::<Rotating>(Link::LAN));
}

#[test]
fn lockstep() {
    weather(20, || Sim::of::<Lockstep>(Link::LAN));
}

#[test]
fn turns() {
    weather(20, || Sim::of::<Turns>(Link::LAN));
}

#[test]
fn one_host() {
    weather(20, || {
        Sim::of::<Counter>(Link::LAN).with_topology(Topology::Hosts(1))
    });
}

#[test]
fn a_queue_behind_a_host() {
    weather(10, || {
        Sim::of::<Rotating>(Link::LAN).with_topology(Topology::Hosts(1))
    });
}

#[test]
fn two_hosts() {
    weather(20, || {
        Sim::of::<Counter>(Link::LAN).with_topology(Topology::Hosts(2))
    });
}

#[test]
fn a_culled_world_whose_snapshot_takes_a_while() {
    weather(10, || {
        Sim::of::<Field>(Link::LAN).with_settings(&Stones(500))
    });
}
