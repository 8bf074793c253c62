//! The benchmark's scenes, and some more.

#[path = "../../../games/bench/src/physics/scenes.rs"]
mod measured;

use instep_core::{Angle, Fx, Vec2, fx};
use instep_physics::{Body, Shape, Wall};

pub use self::measured::*;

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

/// A car at the top speed, 17 metres a tick, heading for a wall of no thickness at x = 40.
pub fn thin_wall(heading: Angle) -> Scene {
    let wall = Wall::open((-100..=100).map(|y| at(40, y * 20)).collect::<Vec<_>>()).unwrap();
    let car = car(Vec2::ZERO)
        .with_angle(heading)
        .with_velocity(heading.direction() * 1000);
    Scene::new([wall], [car])
}

/// Bodies of every shape die and are born in a heap, around a sensor and a turning paddle.
pub fn churning() -> Scene {
    let loose = shapes()
        .into_iter()
        .cycle()
        .zip(0..12)
        .map(|(shape, number)| {
            Body::new(shape, at(number % 4 * 2 - 3, number / 4 * 2 - 2)).with_bounciness(fx!(0.2))
        });
    let paddle = Body::new(Shape::capsule(fx!(3), fx!(0.2)), at(0, -2))
        .with_motion(instep_physics::Motion::Kinematic)
        .with_spin(Fx::ONE);
    let sensor = Body::sensor(Shape::circle(Fx::ONE), at(2, -2));
    Scene {
        churn: true,
        ..Scene::new([pen(fx!(4))], loose.chain([paddle, sensor])).with_gravity()
    }
}
