//! Each joint holds what it says, under load too.

use std::f64::consts::TAU;

use instep_core::{Angle, Fx, Vec2, fx};
use instep_physics::{Anchor, Body, Joint, JointKind, Motion, PhysicsQueries, Shape, Wall};

use crate::sandbox::{Run, Scene, Thing, assert_near, on};
use crate::scenes::{at, ball, block, car, floor, xy};

const ORIGIN: Anchor = Anchor::world(Vec2::ZERO);

/// The widest gap between the anchors of any hinge.
pub fn widest_gap(run: &Run) -> Fx {
    let place = |body: &Body, point: Vec2| body.position + point.rotate(body.angle);
    let gaps = run.bodies().flat_map(|body| {
        let hinges = body.joints.iter().filter(|it| it.kind == JointKind::Hinge);
        hinges.map(move |joint| {
            let far = joint
                .to
                .entity
                .and_then(|id| run.world.get::<Thing>(id.typed()));
            let far = far.map_or(joint.to.point, |far| place(&far.body, joint.to.point));
            place(body, joint.anchor).distance(far)
        })
    });
    gaps.max().unwrap_or_default()
}

#[test]
fn a_pendulum_keeps_its_length_and_its_swing() {
    let rod =
        Joint::spring(Vec2::ZERO, ORIGIN, Fx::ZERO, Fx::ZERO, Fx::ZERO).with_limits(fx!(2), fx!(2));
    for joint in [Joint::hinge(at(-2, 0), ORIGIN), rod] {
        let mut run = Scene::new([], [ball(at(2, 0)).with_joint(joint)])
            .with_gravity()
            .start();
        let heights = (0..1200).map(|_| {
            assert_near(run.ticks(1).body(0).position.length(), 2.0, 0.001);
            run.body(0).position.y
        });
        assert_near(
            Vec::from_iter(heights)[1000..]
                .iter()
                .copied()
                .max()
                .unwrap(),
            0.0,
            0.02,
        );
    }
}

#[test]
fn a_hinge_turns_within_its_limits_as_hard_as_its_motor_can() {
    let arm = |joint: Joint| {
        Scene::new([], [block(Vec2::X).with_joint(joint)])
            .with_gravity()
            .start()
    };
    let hinge = Joint::hinge(-Vec2::X, ORIGIN);
    let radians = |joint| arm(joint).ticks(240).body(0).angle.to_radians();
    let limited = hinge.with_limits(fx!(-0.5), fx!(1));
    assert_near(radians(limited), -0.5, 0.001);
    assert_near(
        radians(limited.with_angle(Angle::from_radians(fx!(0.2)))),
        -0.3,
        0.001,
    );
    assert_near(radians(hinge.with_limits(Fx::ZERO, Fx::ZERO)), 0.0, 1e-6);
    // Its weight gives a torque of 10.
    assert_near(radians(limited.with_motor(Fx::ONE, fx!(11))), 1.0, 0.001);
    assert_near(radians(limited.with_motor(Fx::ONE, fx!(8))), -0.5, 0.001);
    assert_near(radians(hinge.with_motor(fx!(0.5), fx!(100))), 2.0, 0.001);
    let past_half_a_turn = hinge
        .with_limits(Fx::ZERO, fx!(5))
        .with_motor(fx!(3), fx!(100));
    assert_near(radians(past_half_a_turn), 5.0 - TAU, 0.001);
}

#[test]
fn a_slider_runs_down_its_rail_to_the_end_and_a_motor_brings_it_back() {
    let rail = Joint::slider(xy(0.3, 0.0), Anchor::world(xy(0.3, 0.0)), at(4, 3))
        .with_limits(fx!(-5), fx!(5));
    let slide = |joint| {
        Scene::new([], [block(Vec2::ZERO).with_joint(joint)])
            .with_gravity()
            .start()
    };
    let mut run = slide(rail);
    assert!(
        run.ticks(60)
            .body(0)
            .velocity
            .is_within(xy(-4.8, -3.6), fx!(0.001))
    );
    assert!(
        run.ticks(60)
            .body(0)
            .position
            .is_within(at(-4, -3), fx!(0.001))
    );
    assert_near(run.body(0).angle.to_degrees(), 0.0, 0.01);
    assert_near(run.body(0).joints[0].impulse(), 10.0 / 60.0, 0.001);
    let mut run = slide(rail.with_motor(fx!(5), fx!(50)));
    assert!(
        run.ticks(90)
            .body(0)
            .position
            .is_within(at(4, 3), fx!(0.001))
    );
}

#[test]
fn a_slider_turns_with_the_body_that_it_is_on() {
    let wheel = ball(Vec2::ZERO)
        .with_motion(Motion::Kinematic)
        .with_spin(Fx::ONE);
    let bead = ball(Vec2::X).with_joint(Joint::slider(Vec2::ZERO, on(0, Vec2::ZERO), Vec2::X));
    let mut run = Scene::new([], [wheel, bead.with_velocity(Vec2::Y)]).start();
    let bead = run.ticks(120).body(1);
    assert_near(bead.position.length(), 2.0_f64.cosh(), 0.05);
    assert_near(bead.position.angle().to_radians(), 2.0, 0.001);
    assert_near(bead.angle.to_radians(), 2.0, 0.001);
}

#[test]
fn a_spring_swings_as_hooke_says_and_damping_stills_it() {
    let hung = |stiffness: i32, damping: i32| {
        let spring = Joint::spring(
            Vec2::ZERO,
            ORIGIN,
            fx!(2),
            Fx::from_int(stiffness),
            Fx::from_int(damping),
        );
        Scene::new([], [block(at(0, -2)).with_joint(spring)])
            .with_gravity()
            .start()
    };
    let mut run = hung(10, 0);
    for tick in 1..=600 {
        let swing = (10.0_f64.sqrt() * (f64::from(tick) + 0.5) / 60.0).cos();
        assert_near(run.ticks(1).body(0).position.y, swing - 3.0, 0.015);
    }
    assert_near(hung(20, 6).ticks(300).body(0).position.y, -2.5, 0.001);
    assert_near(
        hung(100_000_000, 0).ticks(30).body(0).position.y,
        -2.0,
        0.001,
    );
    assert!(hung(20, 6).ticks(400).body(0).is_still());
}

#[test]
fn a_rope_pulls_only_when_it_is_taut() {
    let rope = Joint::spring(Vec2::ZERO, ORIGIN, Fx::ZERO, Fx::ZERO, Fx::ZERO)
        .with_limits(Fx::ZERO, fx!(3));
    let mut run = Scene::new([], [block(Vec2::Y).with_joint(rope)])
        .with_gravity()
        .start();
    assert_near(run.ticks(48).body(0).velocity.y, -8.0, 1e-6);
    assert_eq!(run.body(0).joints[0].impulse(), Fx::ZERO);
    assert_near(run.ticks(30).body(0).position.y, -3.0, 0.001);
}

#[test]
fn a_light_chain_holds_a_load_a_hundred_times_a_link() {
    let link = |number: u16| {
        let to = number
            .checked_sub(1)
            .map_or(ORIGIN, |before| on(before, Vec2::X / 2));
        let link = Body::new(
            Shape::rectangle(Fx::ONE, fx!(0.2)),
            xy(f64::from(number) + 0.5, 0.0),
        );
        let density = if number == 9 { 100 } else { 1 };
        link.with_joint(Joint::hinge(-Vec2::X / 2, to))
            .with_density(Fx::from_int(density))
    };
    let mut run = Scene::new([], (0..10).map(link)).with_gravity().start();
    for tick in 0..900 {
        let gap = widest_gap(run.ticks(1));
        assert!(gap < fx!(0.02), "{gap} on tick {tick}");
        let load = run.body(9);
        assert!(
            load.velocity.length_squared() + load.position.y * 20 < fx!(15),
            "{load:?}"
        );
    }
}

#[test]
fn a_trailer_stays_hitched_through_a_crash() {
    let trailer =
        car(at(-5, 0)).with_joint(Joint::hinge(at(3, 0), on(0, at(-2, 0))).with_collisions(true));
    let wall = Wall::open([at(10, -30), at(50, 30)]).unwrap();
    let mut run = Scene::new(
        [wall],
        [car(Vec2::ZERO), trailer].map(|it| it.with_velocity(at(60, 0))),
    )
    .start();
    for _ in 0..180 {
        let gap = widest_gap(run.ticks(1));
        assert!(gap < fx!(0.02), "{gap}");
    }
    assert!(run.body(0).velocity.x < fx!(50));
}

#[test]
fn a_cart_drives_on_motors_at_the_speed_of_its_wheels() {
    let wheel = |x: i32| {
        let axle =
            Joint::hinge(Vec2::ZERO, on(0, at(x, 0) - Vec2::Y / 2)).with_motor(fx!(-8), fx!(200));
        ball(at(x, 0) + Vec2::Y / 2).with_joint(axle)
    };
    let chassis = Body::new(Shape::rectangle(fx!(4), Fx::ONE), Vec2::Y).with_density(fx!(20));
    let mut run = Scene::new([floor()], [chassis, wheel(-2), wheel(2)])
        .with_gravity()
        .start();
    assert!(
        run.ticks(180)
            .body(0)
            .velocity
            .is_within(at(4, 0), fx!(0.001))
    );
    assert_eq!(run.reports_of(0), [], "joined bodies do not collide");
}

#[test]
fn a_joint_keeps_momentum_and_one_that_starts_open_closes_without_a_throw() {
    let joint = Joint::hinge(-Vec2::X, on(0, Vec2::X));
    let mut run = Scene::new([], [block(Vec2::ZERO), block(at(9, 0)).with_joint(joint)]).start();
    assert!(widest_gap(run.ticks(60)) < fx!(0.001) && run.bodies().all(Body::is_still));

    let spun = block(at(2, 0)).with_joint(joint).with_velocity(at(3, 8));
    let mut run = Scene::new([], [block(Vec2::ZERO), spun]).start();
    let momentum: Vec2 = run.ticks(300).body(0).velocity + run.body(1).velocity;
    assert!(momentum.is_within(at(3, 8), fx!(0.0001)) && widest_gap(&run) < fx!(0.001));
}

#[test]
fn a_joint_to_nothing_or_to_itself_does_nothing() {
    for to in [on(7, Vec2::ZERO), on(0, Vec2::X)] {
        let body = ball(Vec2::ZERO).with_joint(Joint::hinge(Vec2::ZERO, to));
        let mut run = Scene::new([], [body]).with_gravity().start();
        assert_near(run.ticks(60).body(0).velocity.y, -10.0, 1e-6);
    }
}

#[test]
fn a_static_body_can_keep_the_joint_and_the_picture_shows_it() {
    let hook = ball(at(0, 5))
        .with_motion(Motion::Static)
        .with_joint(Joint::hinge(at(0, -2), on(1, Vec2::Y)));
    let scene = Scene::new([], [hook, block(at(0, 2))]).with_gravity();
    let (space, mut run) = (scene.space(), scene.start());
    assert_eq!(run.ticks(60).body(1).position, at(0, 2));
    assert_near(run.body(0).joints[0].impulse(), 10.0 / 60.0, 1e-6);
    let mut lines = Vec::new();
    run.world
        .debug_lines::<(Thing,)>(&space, |from, to, _| lines.push((from, to)));
    assert!(lines.contains(&(at(0, 5), at(0, 3))));
}
