//! Heavy things on light ones, and bodies that are pushed into a wall.

use instep_core::{Fx, Vec2, fx};
use instep_physics::{Body, Motion, Shape, Wall};

use crate::sandbox::{Scene, assert_near};
use crate::scenes::{at, ball, block, car, floor, pen, shapes, slab, xy};

/// Some bodies with a wall at x = 1 on their right, in each way that one can be made.
fn against_walls(bodies: &[Body]) -> [Scene; 2] {
    let (wall, sheet) = (
        Wall::open([at(1, -9), at(1, 9)]).unwrap(),
        slab(at(1, -9), xy(1.02, 9.0)),
    );
    [
        Scene::new([wall], bodies.to_vec()),
        Scene::new([], [bodies, &[sheet]].concat()),
    ]
}

fn rightmost(body: &Body) -> Fx {
    body.outline().iter().map(|point| point.x).max().unwrap()
}

#[test]
fn a_heavy_box_rests_on_light_ones_without_sinking() {
    for (ratio, light, drop) in [
        (100, 1, 0.0),
        (10_000, 1, 0.0),
        (1000, 1, 3.0),
        (100, 5, 0.5),
        (1000, 3, 0.0),
    ] {
        let level = |level: u16| xy(0.03 * f64::from(level % 3), f64::from(level) + 0.5);
        let heavy = block(level(light) + xy(0.0, drop)).with_density(Fx::from_int(ratio));
        let bodies = (0..light).map(|at| block(level(at))).chain([heavy]);
        let mut run = Scene::new([floor()], bodies).with_gravity().start();
        for _ in 0..180 {
            let sunk = level(light).y - run.ticks(1).body(light).position.y;
            assert!(
                sunk < fx!(0.01),
                "{ratio} times heavier, on {light}, it sank {sunk}"
            );
        }
        for number in 0..=light {
            let body = run.body(number);
            assert!(
                body.is_still() && body.position.is_within(level(number), fx!(0.01)),
                "{ratio} on {light}: {body:?}"
            );
        }
    }
}

#[test]
fn a_heavy_slab_rolls_on_light_balls() {
    let slab = Body::new(Shape::rectangle(fx!(8), Fx::ONE), xy(0.0, 1.5)).with_density(fx!(500));
    let bodies = [
        slab.with_velocity(Vec2::X),
        ball(xy(-1.0, 0.5)),
        ball(xy(2.0, 0.5)),
    ];
    let mut run = Scene::new([floor()], bodies).with_gravity().start();
    assert!(
        run.ticks(120)
            .body(0)
            .position
            .is_within(xy(2.0, 1.5), fx!(0.01))
    );
    assert_near(run.body(1).velocity.x, 0.5, 0.01);
}

#[test]
fn a_pyramid_stands_and_comes_to_an_exact_stop() {
    let places = (0..12).flat_map(|row| (row..12).map(move |x| (f64::from(x), f64::from(row))));
    let bodies = places.map(|(x, row)| block(xy((x - row / 2.0) * 1.1, row + 0.5)));
    let scene = Scene::new([floor()], bodies).with_gravity();
    let mut run = scene.clone().start();
    run.ticks(120);
    for (number, before) in (0..).zip(&scene.bodies) {
        let body = run.body(number);
        assert!(
            body.is_still() && body.position.is_within(before.position, fx!(0.005)),
            "{body:?}"
        );
    }
}

#[test]
fn no_force_pushes_a_body_into_a_wall() {
    for (shape, pull) in shapes()
        .into_iter()
        .flat_map(|shape| [100, 10_000, 1_000_000].map(|pull| (shape.clone(), pull)))
    {
        let body = Body::new(shape, at(-1, 0)).with_upright(true);
        for scene in against_walls(std::slice::from_ref(&body)) {
            let mut run = Scene {
                thrusts: vec![at(pull, 0) * body.mass()],
                ..scene
            }
            .start();
            for _ in 0..30 {
                assert!(rightmost(run.ticks(1).body(0)) < fx!(1.001));
            }
            assert_near(rightmost(run.body(0)), 1.0, 0.001);
            assert!(run.body(0).is_still());
        }
    }
}

#[test]
fn nor_does_a_heavy_body_at_any_speed() {
    for speed in [2, 30, 400] {
        for light in [ball(at(-1, 0)), block(at(-1, 0)), block(xy(0.5, 0.0))] {
            for scene in against_walls(&[car(at(-4, 0)).with_velocity(at(speed, 0)), light]) {
                let mut run = Scene {
                    thrusts: vec![at(24_000, 0)],
                    ..scene
                }
                .start();
                for _ in 0..60 {
                    let [car, light] = [rightmost(run.ticks(1).body(0)), rightmost(run.body(1))];
                    assert!(
                        light < fx!(1.01) && car < fx!(0.02),
                        "at {speed} m/s they reach {car} and {light}"
                    );
                }
                assert!(run.bodies().all(Body::is_still));
            }
        }
    }
}

#[test]
fn a_kinematic_body_goes_through_what_it_crushes_and_the_wall_holds() {
    for (shape, speed) in shapes()
        .into_iter()
        .flat_map(|shape| [1, 20].map(|speed| (shape.clone(), speed)))
    {
        let piston = slab(at(-4, -3), xy(-1.2, 3.0))
            .with_motion(Motion::Kinematic)
            .with_velocity(at(speed, 0));
        for scene in against_walls(&[Body::new(shape.clone(), xy(-0.1, 0.2)), piston]) {
            let mut run = scene.start();
            for _ in 0..400 / speed {
                let body = run.ticks(1).body(0);
                let is_calm = body.velocity.length() < Fx::from_int(speed * 3);
                assert!(
                    is_calm && rightmost(body) < fx!(1.02),
                    "at {speed} m/s: {body:?}"
                );
            }
        }
    }
}

#[test]
fn a_body_that_is_put_into_a_wall_comes_out_on_its_side_and_stays_there() {
    for shape in shapes() {
        for scene in against_walls(&[Body::new(shape.clone(), xy(0.8, 0.0))]) {
            let mut run = scene.start();
            assert_near(rightmost(run.ticks(40).body(0)), 1.0, 0.006);
            assert!(run.body(0).is_still());
        }
    }
}

#[test]
fn a_body_in_too_small_a_room_stays_in_it() {
    let mut run = Scene::new([pen(fx!(0.4))], [block(xy(0.01, 0.02))])
        .with_gravity()
        .start();
    for _ in 0..120 {
        let body = run.ticks(1).body(0);
        assert!(
            body.position.length() < fx!(0.2) && body.velocity.length() < fx!(0.01),
            "{body:?}"
        );
    }
}

#[test]
fn a_heap_with_heavy_bodies_on_top_comes_to_rest() {
    let body = |number: u8| {
        let (column, row) = (f64::from(number % 6), f64::from(number / 6));
        let place = xy(column * 2.1 - 5.2 + row * 0.03, row * 1.3 - 5.4);
        let density = if number < 54 { 1 } else { 100 };
        Body::new(shapes()[usize::from(number % 4)].clone(), place)
            .with_density(Fx::from_int(density))
            .with_spin_damping(fx!(2))
    };
    let bin = Wall::open([at(-7, 20), at(-7, -6), at(7, -6), at(7, 20)]).unwrap();
    let mut run = Scene::new([bin], (0..60).map(body)).with_gravity().start();
    run.ticks(480);
    for (number, body) in run.bodies().enumerate() {
        assert!(
            body.velocity.length() < fx!(0.02) && body.position.y > fx!(-5.51),
            "{body:?}"
        );
        let radius = |body: &Body| match body.shape {
            Shape::Polygon(_) => fx!(0.425),
            _ => fx!(0.495),
        };
        let overlaps = |it: &Body| {
            it.position
                .is_within(body.position, radius(it) + radius(body))
        };
        assert!(!run.bodies().skip(number + 1).any(overlaps), "{body:?}");
    }
}

#[test]
fn in_pixels_a_heavy_box_lands_on_a_light_one_as_it_does_in_metres() {
    let [metres, pixels] = [1, 64].map(|metre| {
        let square = Shape::rectangle(Fx::from_int(metre), Fx::from_int(metre));
        let light = Body::new(square.clone(), xy(0.0, 0.5) * metre);
        let heavy = Body::new(square, xy(0.2, 4.0) * metre)
            .with_density(fx!(500))
            .with_bounciness(fx!(0.3));
        let mut scene = Scene::new(
            [Wall::open([at(-9, 0) * metre, at(9, 0) * metre]).unwrap()],
            [light, heavy],
        );
        (scene.gravity, scene.metre) = (at(0, -10) * metre, Fx::from_int(metre));
        let mut run = scene.start();
        assert!(run.ticks(180).bodies().all(Body::is_still));
        run.body(1).position / metre
    });
    assert!(metres.is_within(xy(0.2, 1.5), fx!(0.005)) && pixels.is_within(metres, fx!(0.001)));
}
