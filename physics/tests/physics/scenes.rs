//! The benchmark's scenes, and some more.

#[path = "../../../games/bench/src/physics/scenes.rs"]
mod measured;

use instep_core::{Angle, Fx, Vec2, fx};
use instep_physics::{Anchor, Body, Joint, Motion, Shape, Wall};

pub use self::measured::*;
use crate::sandbox::on;

pub fn xy(x: f64, y: f64) -> Vec2 {
    let exact = |value: f64| Fx::from_bits((value * Fx::ONE.to_bits() as f64).round() as i64);
    Vec2::new(exact(x), exact(y))
}

/// A static box with these opposite corners.
pub fn slab(low: Vec2, high: Vec2) -> Body {
    let size = high - low;
    Body::new(Shape::rectangle(size.x, size.y), (low + high) / 2).with_motion(Motion::Static)
}

/// One of each, all a metre high.
pub fn shapes() -> [Shape; 4] {
    let corners = [(-6, -5), (6, -5), (4, 5), (-3, 5)].map(|(x, y)| at(x, y) / 10);
    [
        Shape::circle(Fx::HALF),
        Shape::rectangle(fx!(1.5), Fx::ONE),
        Shape::capsule(Fx::ONE, Fx::HALF),
        Shape::polygon(corners).unwrap(),
    ]
}

pub fn dumbbell() -> Shape {
    let end = |x: i32| (Shape::circle(fx!(0.3)), at(x, 0) / 2, Angle::ZERO);
    let bar = (Shape::rectangle(Fx::ONE, fx!(0.2)), Vec2::ZERO, Angle::ZERO);
    Shape::compound([end(-1), end(1), bar]).unwrap()
}

/// A car at the top speed, 17 metres a tick, heading for a wall of no thickness at x = 40.
pub fn thin_wall(heading: Angle) -> Scene {
    let wall = Wall::open((-100..=100).map(|y| at(40, y * 20)).collect::<Vec<_>>()).unwrap();
    let car = car(Vec2::ZERO)
        .with_angle(heading)
        .with_velocity(heading.direction() * 1000);
    Scene::new([wall], [car])
}

/// Bodies of every shape die and are born in a heap, around a sensor, a turning paddle and two
/// compounds on joints.
pub fn churning() -> Scene {
    let loose = shapes()
        .into_iter()
        .cycle()
        .zip(0..12)
        .map(|(shape, number)| {
            Body::new(shape, at(number % 4 * 2 - 3, number / 4 * 2 - 2)).with_bounciness(fx!(0.2))
        });
    let paddle = Body::new(Shape::capsule(fx!(3), fx!(0.2)), at(0, -2))
        .with_motion(Motion::Kinematic)
        .with_spin(Fx::ONE);
    let sensor = Body::sensor(Shape::circle(Fx::ONE), at(2, -2));
    let rail =
        Joint::slider(Vec2::ZERO, Anchor::world(at(0, 3)), Vec2::X).with_motor(Fx::ONE, fx!(3));
    let spring = Joint::spring(
        Vec2::X / 2,
        Anchor::world(at(-2, 4)),
        Fx::ONE,
        fx!(20),
        Fx::ONE,
    );
    let tied = [
        Body::new(dumbbell(), at(0, 3)).with_joint(rail.with_limits(fx!(-2), fx!(2))),
        Body::new(dumbbell(), at(-1, 3))
            .with_joint(spring)
            .with_joint(Joint::hinge(Vec2::X, on(14, Vec2::ZERO))),
    ];
    Scene {
        churn: true,
        ..Scene::new([pen(fx!(4))], loose.chain([paddle, sensor]).chain(tied)).with_gravity()
    }
}
