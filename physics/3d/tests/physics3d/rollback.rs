//! The next state follows from the bytes of this one.

use instep_core::prelude::*;
use instep_core::{AnyWorld, Rules, TickInput, TickOutput};
use instep_physics3d::*;

use crate::sandbox::*;

/// Every shape tumbling into a bowl, some tied together, and a car driving through them.
fn heap() -> (Run, Vec<Id<Thing>>) {
    let heights = Vec::from_iter(
        (0..441).map(|at: i32| Fx::from((at % 21 - 10).pow(2) + (at / 21 - 10).pow(2)) / 30),
    );
    let mut run = Run::new(
        GRAVITY,
        [Mesh::height_field(v(-10.0, -10.0, 0.0), Vec2::ONE, 21, &heights).unwrap()],
    );
    let mut ids = vec![run.add_car(v(-5.0, 0.0, 1.0), 0, 3.0)];
    run.press(ids[0], 0.7, 0.3, 0.0);
    for (shape, at) in shapes().into_iter().cycle().zip(0..12) {
        let body = Body::new(
            shape,
            v(f64::from(at % 3) * 0.3, 0.0, f64::from(at) * 1.5 + 1.0),
        )
        .with_spin(Vec3::ONE);
        let tie = Joint::ball(
            -Vec3::Z * fx!(0.75),
            Anchor::on(ids[at as usize], Vec3::Z * fx!(0.75)),
        );
        ids.push(run.add(if at % 4 == 3 {
            body.with_joint(tie)
        } else {
            body.with_bounciness(fx!(0.3))
        }));
    }
    (run, ids)
}

#[test]
fn restoring_through_bytes_on_every_tick_equals_an_unbroken_run() {
    // On a thread of its own, so that the two runs do not even share scratch memory.
    let unbroken = std::thread::spawn(|| {
        let (mut run, _) = heap();
        Vec::from_iter((0..600).map(|_| {
            run.run(1);
            run.hash()
        }))
    });
    let (run, _) = heap();
    let level =
        instep_core::state::from_bytes(&instep_core::state::to_bytes(run.assets())).unwrap();
    let rules = Rules::with_assets::<Sandbox>(level);
    let mut world = AnyWorld::duplicate(&**run);
    for hash in unbroken.join().unwrap() {
        world = rules.restore(&world.snapshot()).unwrap();
        world.step(&TickInput::default(), &mut TickOutput::default());
        assert_eq!(world.hash(), hash, "on tick {}", world.tick());
    }
}

#[test]
fn a_heap_stays_in_its_bowl_and_each_touch_has_one_separation() {
    let (mut run, ids) = heap();
    run.run(400);
    for thing in ids.into_iter().map(|id| run.thing(id)) {
        assert!(thing.body.position.z > Fx::ZERO || thing.body.position.xy().length() > fx!(10));
        assert!(!thing.touches.is_empty());
        assert_eq!(
            thing.touches.len(),
            thing.separations.len() + thing.body.touching().count()
        );
    }
}

#[test]
fn what_happens_far_away_changes_nothing_here() {
    let ((mut alone, ids), (mut together, _)) = (heap(), heap());
    for at in 0..20 {
        together.add(Body::new(
            Shape::sphere(Fx::ONE),
            Vec3::from_ints(100 + at % 5, at / 5, 0),
        ));
    }
    alone.run(200);
    together.run(200);
    ids.into_iter()
        .for_each(|id| assert_eq!(alone.body(id), together.body(id)));
}
