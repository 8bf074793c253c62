//! Scenes that the tests and the benchmark share.

use instep_core::{Angle, Chance, Fx, Vec2, fx};
use instep_physics::{Body, Shape, Wall};

use crate::sandbox::Scene;

pub fn at(x: i32, y: i32) -> Vec2 {
    Vec2::from_ints(x, y)
}

pub fn ball(position: Vec2) -> Body {
    Body::new(Shape::circle(Fx::HALF), position)
}

pub fn block(position: Vec2) -> Body {
    Body::new(Shape::rectangle(Fx::ONE, Fx::ONE), position)
}

pub fn car(position: Vec2) -> Body {
    Body::new(Shape::rectangle(fx!(4), fx!(2)), position).with_density(fx!(150))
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

/// Along y = 0, with a seam every metre.
pub fn floor() -> Wall {
    Wall::open((-20..=500).map(|x| at(x, 0)).collect::<Vec<_>>()).unwrap()
}

pub fn pen(half_side: Fx) -> Wall {
    Wall::closed([at(-1, -1), at(1, -1), at(1, 1), at(-1, 1)].map(|corner| corner * half_side))
        .unwrap()
}

/// A body with no friction, pressed against a seamed wall at 30 metres a second.
pub fn grinding(shape: Shape) -> Scene {
    let body = Body::new(shape, Vec2::Y / 2)
        .with_friction(Fx::ZERO)
        .with_velocity(at(30, 0));
    Scene {
        thrusts: vec![at(0, -20) * body.mass()],
        ..Scene::new([floor()], [body])
    }
}

/// Eight cars drive flat out into one corner.
pub fn pile_up() -> Scene {
    let places = (0..8).map(|number| at(10 - number / 2 * 7, 8 + number % 2 * 5 - number));
    let cars = places.map(|place| {
        car(place)
            .with_angle(Angle::degrees(20))
            .with_velocity(at(40, 15))
    });
    Scene {
        thrusts: vec![at(12_000, 9_000); 8],
        ..Scene::new([pen(fx!(20))], cars)
    }
}

/// Ten boxes, each a little off the one below.
pub fn stack() -> Scene {
    let place = |level: i32| Vec2::new(fx!(0.03) * (level * 7 % 5 - 2), Fx::HALF + level);
    Scene::new([floor()], (0..10).map(|level| block(place(level)))).with_gravity()
}

/// A car at the top speed, 17 metres a tick, heading for a wall of no thickness at x = 40.
pub fn thin_wall(heading: Angle) -> Scene {
    let wall = Wall::open((-100..=100).map(|y| at(40, y * 20)).collect::<Vec<_>>()).unwrap();
    let car = car(Vec2::ZERO)
        .with_angle(heading)
        .with_velocity(heading.direction() * 1000);
    Scene::new([wall], [car])
}

/// Balls and boxes that bump for ever in a pen, each with `room` square metres.
pub fn bumping(count: i32, room: Fx) -> Scene {
    let mut chance = Chance::new(4);
    let across = Fx::from_int(count).sqrt().ceil().to_int();
    let spacing = room.sqrt();
    let half_side = spacing * across / 2;
    let bodies = (0..count).map(|number| {
        let place =
            at(number % across, number / across) * spacing + Vec2::splat(spacing / 2 - half_side);
        let body = if number % 2 == 0 {
            ball(place)
        } else {
            block(place)
        };
        let velocity = chance.angle().direction() * chance.fx(fx!(2)..fx!(8));
        body.with_velocity(velocity)
            .with_bounciness(Fx::ONE)
            .with_friction(Fx::ZERO)
    });
    Scene::new([pen(half_side)], bodies)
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
