//! The scenes in which a solver that keeps nothing would be expected to fail.

use instep_core::{Angle, Fx, Vec2, fx};
use instep_physics::{Body, Motion, Other, Shape, Wall};

use crate::sandbox::{Report, Scene, assert_near};
use crate::scenes::{self, at, ball, block, car, shapes};

#[test]
fn no_shape_snags_while_grinding_over_300_seams() {
    for shape in shapes() {
        let mut run = scenes::grinding(shape).start();
        for _ in 0..600 {
            let body = run.ticks(1).body(0);
            assert_near(body.velocity.x, 30.0, 0.01);
            assert_near(body.position.y, 0.5, 0.01);
        }
        let reports = run.reports_of(0);
        assert!(
            matches!(
                reports[..],
                [Report::Touched {
                    other: Other::Wall(0),
                    ..
                }]
            ),
            "{reports:?}"
        );
    }
}

#[test]
fn a_car_keeps_its_speed_around_the_inside_of_a_ring() {
    let ring = (0..120)
        .map(|step| Angle::degrees(step * 3).direction() * 40)
        .collect::<Vec<_>>();
    let car = car(Vec2::new(Fx::ZERO, fx!(-38.9)))
        .with_friction(Fx::ZERO)
        .with_velocity(at(40, 0));
    let mut run = Scene::new([Wall::closed(ring).unwrap()], [car]).start();
    for _ in 0..180 {
        let speed = run.body(0).velocity.length();
        let car = run.ticks(1).body(0);
        assert!(
            car.velocity.length() > speed * fx!(0.99),
            "{speed} fell to {}",
            car.velocity.length()
        );
        assert!(
            car.outline()
                .iter()
                .all(|corner| corner.length() < fx!(40.05))
        );
    }
}

#[test]
fn a_ball_rolls_off_an_outer_corner() {
    let table = Wall::closed([at(-5, -5), at(0, -5), at(0, 0), at(-5, 0)]).unwrap();
    let ball = ball(Vec2::new(fx!(-2), Fx::HALF))
        .with_friction(Fx::ZERO)
        .with_velocity(at(2, 0));
    let mut run = Scene::new([table], [ball]).with_gravity().start();
    assert_near(run.ticks(55).body(0).velocity.x, 2.0, 0.001);
    assert!(run.ticks(60).body(0).position.y < fx!(-2) && run.body(0).velocity.x >= fx!(1.99));
}

#[test]
fn eight_cars_pile_up_in_a_corner_and_settle() {
    let mut run = scenes::pile_up().start();
    for _ in 0..900 {
        let corners: Vec<_> = run.ticks(1).bodies().flat_map(Body::outline).collect();
        let farthest = corners
            .iter()
            .map(|corner| corner.x.abs().max(corner.y.abs()))
            .max()
            .unwrap();
        assert!(
            farthest < fx!(20.5),
            "a car is {} m into the wall",
            farthest - 20
        );
    }
    for (number, car) in run.bodies().enumerate() {
        assert_near(car.velocity.length(), 0.0, 0.05);
        assert!(car.touching().count() > 0);
        assert!(
            run.bodies()
                .skip(number + 1)
                .all(|other| !other.position.is_within(car.position, fx!(1.97)))
        );
    }
}

#[test]
fn a_stack_of_ten_stands_for_a_minute() {
    let scene = scenes::stack();
    let mut run = scene.clone().start();
    run.ticks(3600);
    for (number, before) in (0..).zip(&scene.bodies) {
        let body = run.body(number);
        assert_near(body.position.x, before.position.x.to_f64(), 0.02);
        assert_near(body.position.y, before.position.y.to_f64(), 0.07);
        assert_near(body.velocity.length(), 0.0, 0.002);
    }
    assert!(
        run.reports
            .iter()
            .all(|report| matches!(report.1, Report::Touched { .. }))
    );
}

#[test]
fn the_fastest_car_never_passes_the_thinnest_wall() {
    for degrees in -80..=80 {
        let mut run = scenes::thin_wall(Angle::degrees(degrees)).start();
        for _ in 0..40 {
            assert!(run.ticks(1).body(0).position.x < fx!(40), "at {degrees}°");
        }
        assert!(
            matches!(run.reports_of(0)[0], Report::Touched { impulse, .. } if impulse > fx!(10_000))
        );
    }
}

#[test]
fn a_bullet_hits_a_thin_body_and_misses_one_beside_its_path() {
    let bullet = Body::new(Shape::circle(fx!(0.01)), Vec2::ZERO).with_velocity(at(900, 0));
    let sheet = |y: Fx| Body::new(Shape::rectangle(fx!(0.01), fx!(2)), Vec2::new(fx!(20), y));
    for motion in [Motion::Static, Motion::Dynamic] {
        let target = sheet(Fx::ZERO).with_motion(motion).with_density(fx!(1000));
        let mut run = Scene::new([], [bullet.clone(), target]).start();
        run.ticks(10);
        assert!(run.body(0).position.x < run.body(1).position.x);
    }
    let mut run = Scene::new([], [bullet, sheet(fx!(1.1))]).start();
    assert_eq!(run.ticks(10).body(0).velocity, at(900, 0));
    assert_eq!(run.reports, []);
}

#[test]
fn a_fast_glancing_ball_cuts_at_the_true_angle() {
    let slick = |body: Body| body.with_friction(Fx::ZERO).with_bounciness(Fx::ONE);
    let cue = slick(ball(at(-9, 0))).with_velocity(at(200, 0));
    let mut run = Scene::new([], [cue, slick(ball(Vec2::Y / 2))]).start();
    assert_near(
        run.ticks(6).body(1).velocity.angle().to_degrees(),
        30.0,
        0.1,
    );
    assert_near(run.body(0).velocity.angle().to_degrees(), -60.0, 0.5);
    assert_near(run.body(0).spin.abs() + run.body(1).spin.abs(), 0.0, 0.1);
}

#[test]
fn a_box_that_a_blow_launches_stays_behind_the_wall() {
    let wall = Wall::open([at(3, -20), at(3, 20)]).unwrap();
    let hammer = car(at(-4, 0)).with_velocity(at(400, 0));
    let mut run = Scene::new([wall], [hammer, block(Vec2::ZERO).with_bounciness(Fx::ONE)]).start();
    for _ in 0..30 {
        assert!(run.ticks(1).bodies().all(|body| body.position.x < fx!(3)));
    }
}

#[test]
fn a_fast_box_hits_another_corner_to_corner() {
    let flying = block(at(-5, -5)).with_velocity(at(600, 590));
    let mut run = Scene::new([], [flying, block(Vec2::ZERO).with_motion(Motion::Static)]).start();
    assert!(
        matches!(run.ticks(1).reports_of(0)[..], [Report::Touched { impulse, .. }] if impulse > fx!(100))
    );
}
