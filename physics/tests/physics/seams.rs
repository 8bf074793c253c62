//! A surface made of pieces acts as one.

use instep_core::{Angle, Chance, Fx, Vec2, fx};
use instep_physics::{Body, Motion, Shape, Wall};

use crate::sandbox::{Scene, assert_near};
use crate::scenes::{at, shapes, slab, xy};

const TILES: i32 = 40;

/// Each way to lay tiles a metre wide along the x axis turned by `angle`, with `body` first.
fn floors(body: &Body, angle: Angle) -> Vec<(&'static str, Scene)> {
    let corners =
        |x: i32| [at(x, 0), at(x + 1, 0), at(x + 1, -1), at(x, -1)].map(|it| it.rotate(angle));
    let tile = |x: i32, y: i32| {
        let mut tile = slab(at(x, y - 1), at(x + 1, y)).with_angle(angle);
        tile.position = tile.position.rotate(angle);
        tile
    };
    let row = || -2..TILES;
    let tiles = || row().flat_map(|x| [tile(x, 0), tile(x, -1)]);
    let parts = tiles().map(|it| (it.shape, it.position, angle));
    let compound = Body::new(Shape::compound(parts).unwrap(), Vec2::ZERO);
    let of_bodies = |rest: Vec<Body>| Scene::new([], [vec![body.clone()], rest].concat());
    let of_walls = |walls: Vec<Wall>| Scene::new(walls, [body.clone()]);
    let top = |x: i32| Wall::open(&corners(x)[..2]).unwrap();
    let mixed = row().step_by(2).map(|x| tile(x + 1, 0));
    let crates = row().map(|x| {
        tile(x, 0)
            .with_motion(Motion::Dynamic)
            .with_density(fx!(50))
    });
    let bed = Wall::open([at(-2, -1), at(TILES, -1)].map(|it| it.rotate(angle))).unwrap();
    let scenes = [
        ("static bodies", of_bodies(tiles().collect())),
        (
            "kinematic bodies",
            of_bodies(
                tiles()
                    .map(|it| it.with_motion(Motion::Kinematic))
                    .collect(),
            ),
        ),
        (
            "a static compound",
            of_bodies(vec![compound.clone().with_motion(Motion::Static)]),
        ),
        (
            "a dynamic compound",
            of_bodies(vec![
                compound
                    .with_gravity_scale(Fx::ZERO)
                    .with_density(fx!(1_000_000)),
            ]),
        ),
        (
            "a row of crates",
            Scene::new([bed], [body.clone()].into_iter().chain(crates)),
        ),
        ("open walls", of_walls(row().map(top).collect())),
        (
            "closed walls",
            of_walls(row().map(|x| Wall::closed(corners(x)).unwrap()).collect()),
        ),
        (
            "walls and bodies",
            Scene::new(
                row().step_by(2).map(top),
                [body.clone()].into_iter().chain(mixed),
            ),
        ),
    ];
    let gravity = at(0, -10).rotate(angle);
    Vec::from(scenes.map(|(name, scene)| (name, Scene { gravity, ..scene })))
}

/// All a metre high, and lying on y = 0 with no friction.
fn sliders() -> impl Iterator<Item = Body> + Clone {
    let figure = Body::new(Shape::rectangle(fx!(0.8), Fx::ONE), Vec2::ZERO);
    let standing =
        Body::new(Shape::capsule(fx!(0.4), fx!(0.3)), Vec2::ZERO).with_angle(Angle::QUARTER);
    let upright = [figure, standing].map(|body| body.with_upright(true));
    let loose = shapes().map(|shape| Body::new(shape, Vec2::ZERO));
    (upright.into_iter().chain(loose)).map(|mut body| {
        body.position = xy(0.5, 0.5);
        body.with_friction(Fx::ZERO)
    })
}

#[test]
fn a_box_or_a_capsule_slides_from_one_tile_to_the_next() {
    for body in sliders().take(2) {
        let body = body.with_velocity(Vec2::X);
        let tiles = [slab(at(0, -1), at(1, 0)), slab(at(1, -1), at(2, 0))];
        let walls = [0, 1].map(|x| Wall::open([at(x, 0), at(x + 1, 0)]).unwrap());
        let on_tiles = Scene::new([], [body.clone()].into_iter().chain(tiles));
        for scene in [on_tiles, Scene::new(walls, [body])] {
            let mut run = scene.with_gravity().start();
            assert_near(run.ticks(60).body(0).position.x, 1.5, 1e-6);
            assert_near(run.body(0).position.y, 0.5, 1e-6);
        }
    }
}

#[test]
fn no_shape_snags_on_any_tiles_at_any_speed_or_slope() {
    for (speed, degrees, start) in [
        (0.1, 0, 0.55),
        (3.0, 0, 0.5),
        (3.0, 90, 0.5),
        (7.0, 200, 0.3),
        (55.0, 31, 0.5),
    ] {
        let angle = Angle::degrees(degrees);
        for mut body in sliders() {
            body.position = xy(start, 0.5).rotate(angle);
            (body.velocity, body.angle) = (xy(speed, 0.0).rotate(angle), body.angle + angle);
            for (name, scene) in floors(&body, angle) {
                let mut run = scene.start();
                for _ in 0..40 {
                    let now = run.ticks(1).body(0);
                    let is_level = (now.position.rotate(-angle).y - Fx::HALF).abs() < fx!(0.001);
                    let is_steady = now.velocity.is_within(body.velocity, fx!(0.001));
                    assert!(
                        is_level && is_steady,
                        "on {name} at {speed} m/s and {degrees}°: {now:?}"
                    );
                }
            }
        }
    }
}

#[test]
fn a_body_that_lands_near_a_seam_keeps_its_way() {
    let mut chance = Chance::new(1);
    for body in sliders().take(3).cycle().take(60) {
        let mut body = body.with_bounciness(Fx::from_int(chance.below(2) as i32));
        body.position = Vec2::new(chance.fx(fx!(0)..fx!(1)), chance.fx(fx!(0.5)..fx!(1.5)));
        body.velocity = Vec2::new(chance.fx(fx!(0)..fx!(60)), chance.fx(fx!(-60)..fx!(-3)));
        for (name, scene) in floors(&body, Angle::ZERO) {
            let mut run = scene.start();
            let now = run.ticks(22).body(0);
            let is_steady = (now.velocity.x - body.velocity.x).abs() < fx!(0.01);
            assert!(
                is_steady && now.position.y > fx!(0.499),
                "on {name}, {body:?} became {now:?}"
            );
        }
    }
}

#[test]
fn a_sunken_body_and_uneven_tiles_do_not_snag_but_a_step_stops() {
    let slid = |sunk: f64, step: f64| {
        let mut body = sliders().next().unwrap().with_velocity(Vec2::X);
        body.position = xy(0.55, 0.5 - sunk);
        let bodies = [
            body,
            slab(at(0, -1), at(1, 0)),
            slab(at(1, -1), xy(2.0, step)),
        ];
        Scene::new([], bodies)
            .with_gravity()
            .start()
            .ticks(60)
            .body(0)
            .position
            .x
    };
    assert_near(slid(0.3, 0.0), 1.55, 0.001);
    assert_near(slid(0.0, 0.004), 1.55, 0.001);
    assert_near(slid(0.0, 0.02), 0.6, 0.001);
}

#[test]
fn a_ramp_turns_a_body_and_does_not_stop_it() {
    for (degrees, speed) in [(2, 4), (2, 50), (30, 4), (30, 50), (-5, 4)] {
        let slope = Angle::degrees(degrees);
        let (foot, top) = (at(2, 0), at(2, 0) + slope.direction() * 90);
        let mut plank = slab(at(0, -1), at(90, 0)).with_angle(slope);
        plank.position = foot + plank.position.rotate(slope);
        for body in sliders().take(3) {
            let body = body.with_velocity(at(speed, 0));
            let walls = [[at(-1, 0), foot], [foot, top]].map(|ends| Wall::open(ends).unwrap());
            let tiles = [body.clone(), slab(at(-1, -1), foot), plank.clone()];
            for scene in [Scene::new(walls, [body]), Scene::new([], tiles)] {
                let mut run = scene.with_gravity().start();
                let now = run.ticks(40).body(0);
                let energy = now.velocity.length_squared() + (now.position.y - Fx::HALF) * 20;
                let along = (slope.cos() * speed).to_f64();
                assert_near(energy.sqrt(), along, along * 0.03);
            }
        }
    }
}

#[test]
fn a_body_does_not_catch_on_a_corner_that_it_just_clears() {
    for body in sliders() {
        let bodies = [
            body.with_velocity(at(7, 0)),
            slab(at(2, -1), xy(3.0, -0.002)),
        ];
        let mut run = Scene::new([], bodies).start();
        assert_eq!(run.ticks(40).body(0).velocity, at(7, 0));
    }
}
