//! Ray casts and debug drawing.

use instep_core::{Angle, Fx, Vec2, fx};
use instep_physics::{Body, Layers, Other, PhysicsQueries, Ray, Shape};

use crate::sandbox::{Scene, Thing, assert_near};
use crate::scenes::{at, ball, block, pen};

#[test]
fn a_ray_meets_the_nearest_solid_thing_on_its_layers() {
    let diamond = block(at(3, 0))
        .with_angle(Angle::degrees(45))
        .with_layers(Layers::only(1));
    let sensor = Body::sensor(Shape::circle(Fx::HALF), at(1, 0));
    let scene = Scene::new(
        [pen(fx!(10))],
        [ball(Vec2::ZERO), diamond, sensor, ball(at(6, 0))],
    );
    let (space, run) = (scene.space(), scene.start());
    let cast = |ray: Ray| run.world.cast_ray::<(Thing,)>(&space, ray);
    let right = Ray::new(Vec2::ZERO, at(50, 0));

    let hit = cast(right).unwrap();
    assert_eq!(hit.other, Other::Entity(run.id(1)));
    assert_near(hit.distance, 3.0 - 0.5_f64.sqrt(), 1e-6);

    let hit = cast(right.with_layers(Layers::DEFAULT)).unwrap();
    assert_eq!(hit.other, Other::Entity(run.id(3)));
    assert_near(hit.normal.x, -1.0, 1e-6);

    let hit = cast(Ray::new(Vec2::ZERO, at(0, -40))).unwrap();
    assert_eq!(
        (hit.other, hit.point, hit.normal),
        (Other::Wall(0), at(0, -10), Vec2::Y)
    );
    assert_eq!(
        cast(Ray::new(Vec2::ZERO, at(-20, -20))).unwrap().point,
        at(-10, -10)
    );
    assert_eq!(cast(Ray::new(Vec2::ZERO, at(0, 9))), None);
    assert_eq!(cast(Ray::new(at(1, 5), at(1, 5))), None);
}

#[test]
fn the_debug_picture_has_every_wall_and_outline() {
    let scene = Scene::new([pen(fx!(10))], [block(at(2, 0)).with_angle(Angle::QUARTER)]);
    let (space, run) = (scene.space(), scene.start());
    let mut lines = Vec::new();
    run.world.debug_lines::<(Thing,)>(&space, |from, to, body| {
        lines.push((from * 2, to * 2, body.is_some()))
    });
    assert_eq!(lines.len(), 4 + 4 + 1);
    assert!(lines.contains(&(at(-20, 20), at(-20, -20), false)));
    assert!(
        lines.contains(&(at(3, 1), at(3, -1), true)) && lines.contains(&(at(4, 0), at(4, 1), true))
    );
}
