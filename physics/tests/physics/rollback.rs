//! The next state follows from the bytes of this one, and callbacks come in pairs.

use std::collections::BTreeSet;

use instep_core::{Fx, Rules, TickInput, TickOutput, Vec2, fx};

use crate::sandbox::{Report, Sandbox, Scene, Thing};
use crate::scenes::{self, at, ball};

const TICKS: u32 = 10_000;

#[test]
fn restoring_through_bytes_on_every_tick_equals_an_unbroken_run() {
    // On a thread of its own, so that the two runs do not even share scratch memory.
    let unbroken = std::thread::spawn(|| {
        let mut run = scenes::churning().start();
        (0..TICKS)
            .map(|_| run.ticks(1).world.hash())
            .collect::<Vec<_>>()
    });
    let rules = Rules::with_assets::<Sandbox>(scenes::churning());
    let mut world = rules.start(1, rules.default_settings()).unwrap();
    let mut unrelated = scenes::bumping(4, fx!(3)).start();
    for hash in unbroken.join().unwrap() {
        unrelated.ticks(1);
        world = rules.restore(&world.snapshot()).unwrap();
        world.step(&TickInput::default(), &mut TickOutput::default());
        assert_eq!(world.hash(), hash, "on tick {}", world.tick());
    }
}

#[test]
fn each_touch_has_exactly_one_separation() {
    let mut run = scenes::churning().start();
    let (mut open, mut with_the_dead) = (BTreeSet::new(), 0);
    for _ in 0..TICKS {
        for (id, report) in std::mem::take(&mut run.ticks(1).reports) {
            match report {
                Report::Touched { other, .. } => {
                    assert!(open.insert((id, other)), "a second touch")
                }
                Report::Separated(other) => {
                    assert!(open.remove(&(id, other)), "a separation with no touch");
                    let is_entity = matches!(other, instep_physics::Other::Entity(_));
                    with_the_dead +=
                        u32::from(is_entity && run.world.get::<Thing>(other.id()).is_none());
                }
            }
        }
        open.retain(|(id, _)| run.world.get::<Thing>(id.typed()).is_some());
        let things = run.world.all::<Thing>();
        let touching = things
            .flat_map(|(id, thing)| thing.body.touching().map(move |other| (id.any(), other)));
        assert_eq!(open, touching.collect());
    }
    assert!(
        with_the_dead > 500,
        "only {with_the_dead} bodies died in contact"
    );
}

#[test]
fn what_happens_far_away_changes_nothing_here() {
    let near = scenes::pile_up();
    let far = (0..40).map(|number| {
        ball(at(100, 0) + Vec2::new(fx!(0.9) * (number % 7), Fx::from_int(number / 7)))
    });
    let both = Scene {
        bodies: near.bodies.iter().cloned().chain(far).collect(),
        ..near.clone()
    };
    let (mut alone, mut together) = (near.start(), both.start());
    alone.ticks(200);
    together.ticks(200);
    for number in 0..8 {
        assert_eq!(alone.body(number), together.body(number));
    }
}
