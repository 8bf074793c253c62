//! The scenes that are measured. The tests of `instep-physics` check how they play.

use instep_core::{Angle, AssetError, Assets, Chance, Fx, State, Vec2, fx};
use instep_physics::{Body, Shape, Space, Terrain, Wall};

#[derive(State, Clone)]
#[state(crate = instep_core)]
pub struct Scene {
    pub gravity: Vec2,
    pub metre: Fx,
    pub terrain: Terrain,
    pub bodies: Vec<Body>,
    /// A steady force on each of the first bodies.
    pub thrusts: Vec<Vec2>,
    /// Whether bodies die and are born at random, which only the tests heed.
    pub churn: bool,
}

impl Scene {
    pub fn new(
        walls: impl IntoIterator<Item = Wall>,
        bodies: impl IntoIterator<Item = Body>,
    ) -> Self {
        let (terrain, bodies) = (Terrain::new(walls), bodies.into_iter().collect());
        Self {
            gravity: Vec2::ZERO,
            metre: Fx::ONE,
            terrain,
            bodies,
            thrusts: Vec::new(),
            churn: false,
        }
    }

    pub fn with_gravity(self) -> Self {
        Self {
            gravity: Vec2::from_ints(0, -10),
            ..self
        }
    }

    pub fn space(&self) -> Space {
        Space::new()
            .with_gravity(self.gravity)
            .with_metre(self.metre)
            .with_terrain(&self.terrain)
    }
}

impl Assets for Scene {
    fn load() -> Result<Self, AssetError> {
        Ok(Self::new([], []))
    }
}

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
