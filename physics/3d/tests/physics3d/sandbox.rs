//! A game whose things are any bodies, some of them driven.

use std::ops::{Deref, DerefMut};

use instep_core::prelude::*;
use instep_physics3d::*;

pub const CAR: &str = include_str!("car.toml");
pub const GRAVITY: Vec3 = Vec3::from_ints(0, 0, -10);

pub struct Sandbox;

#[derive(State, Clone)]
pub struct Level {
    pub gravity: Vec3,
    pub terrain: Terrain,
    pub tunings: Vec<Tuning>,
}

impl Assets for Level {}

impl Level {
    pub fn space(&self) -> Space {
        Space::new()
            .with_gravity(self.gravity)
            .with_terrain(&self.terrain)
    }
}

#[derive(State)]
pub struct Thing {
    pub body: Body,
    /// With the place of its tuning.
    pub vehicle: Option<(u8, Vehicle)>,
    /// Steering, throttle, brake and pitch.
    pub pedals: [Fx; 4],
    pub drift: bool,
    pub touches: Vec<(Other, Vec3, Vec3, Fx)>,
    pub separations: Vec<Other>,
}

impl Game for Sandbox {
    const NAME: &'static str = "sandbox";
    type Entities = (Thing,);
    type Input = Pad;
    type Cue = ();
    type Assets = Level;
    type Settings = ();
    type Player = ();

    fn tick(phases: &mut Phases<'_, Self>) {
        phases.tick_all();
        phases.physics::<(Thing,)>(&phases.world().assets().space());
    }
}

impl Entity<Sandbox> for Thing {
    type Message = ();

    fn tick(&mut self, cx: &mut Cx<'_, Sandbox>) {
        if let Some((tuning, vehicle)) = &mut self.vehicle {
            let ([steer, throttle, brake, pitch], level) = (self.pedals, cx.assets());
            let pedals = Pedals {
                steer,
                throttle,
                brake,
                pitch,
                drift: self.drift,
                ..Pedals::default()
            };
            vehicle.drive(
                &mut self.body,
                &level.tunings[usize::from(*tuning)],
                pedals,
                &level.space(),
                60,
            );
        }
    }
}

impl Physical<Sandbox> for Thing {
    fn body(&self) -> &Body {
        &self.body
    }

    fn body_mut(&mut self) -> &mut Body {
        &mut self.body
    }

    fn touched(&mut self, touch: Touch, _: &mut Cx<'_, Sandbox>) {
        self.touches
            .push((touch.other, touch.point, touch.normal, touch.impulse));
    }

    fn separated(&mut self, other: Other, _: &mut Cx<'_, Sandbox>) {
        self.separations.push(other);
    }
}

pub struct Run(Scenario<Sandbox>);

impl Run {
    pub fn new(gravity: Vec3, meshes: impl IntoIterator<Item = Mesh>) -> Self {
        let car = Tuning::read(&Files::default().with("car.toml", CAR), "car.toml").unwrap();
        let wheel = |wheel: &tuning::Wheel| tuning::Wheel {
            at: wheel.at + Vec3::X,
            driven: false,
            ..*wheel
        };
        let trailer = Tuning {
            mass: fx!(400),
            size: v(2.4, 1.6, 0.9),
            wheels: car.wheels[2..].iter().map(wheel).collect(),
            engine: None,
            steering: None,
            drift: None,
            ..car.clone()
        };
        Self(Scenario::with_assets(Level {
            gravity,
            terrain: Terrain::new(meshes),
            tunings: vec![car, trailer],
        }))
    }

    pub fn on_floor() -> Self {
        Self::new(GRAVITY, [floor()])
    }

    pub fn add(&mut self, body: Body) -> Id<Thing> {
        let (touches, separations) = Default::default();
        self.spawn(Thing {
            body,
            vehicle: None,
            pedals: Default::default(),
            drift: false,
            touches,
            separations,
        })
    }

    pub fn add_vehicle(
        &mut self,
        kind: u8,
        position: Vec3,
        rotation: Quat,
        speed: f64,
    ) -> Id<Thing> {
        let tuning = self.assets().tunings[usize::from(kind)].clone();
        let body = tuning.body(Spot {
            position,
            rotation,
            distance: Fx::ZERO,
        });
        let id = self.add(body.with_velocity(rotation.forward() * f(speed)));
        self.edit(id, |thing| {
            thing.vehicle = Some((kind, Vehicle::new(&tuning)))
        });
        id
    }

    pub fn add_car(&mut self, position: Vec3, degrees: i32, speed: f64) -> Id<Thing> {
        self.add_vehicle(0, position, heading(degrees), speed)
    }

    pub fn press(&mut self, id: Id<Thing>, steer: f64, throttle: f64, brake: f64) {
        self.edit(id, |thing| {
            thing.pedals = [steer, throttle, brake, 0.0].map(f)
        });
    }

    pub fn thing(&self, id: Id<Thing>) -> &Thing {
        self.get(id).unwrap()
    }

    pub fn body(&self, id: Id<Thing>) -> &Body {
        &self.thing(id).body
    }

    pub fn vehicle(&self, id: Id<Thing>) -> &Vehicle {
        &self.thing(id).vehicle.as_ref().unwrap().1
    }

    /// A point of a body, in the world.
    pub fn point(&self, id: Id<Thing>, local: Vec3) -> Vec3 {
        self.body(id).position + self.body(id).rotation * local
    }
}

impl Deref for Run {
    type Target = Scenario<Sandbox>;

    fn deref(&self) -> &Self::Target {
        &self.0
    }
}

impl DerefMut for Run {
    fn deref_mut(&mut self) -> &mut Self::Target {
        &mut self.0
    }
}

pub fn f(number: f64) -> Fx {
    Fx::from_bits((number * Fx::ONE.to_bits() as f64) as i64)
}

pub fn v(x: f64, y: f64, z: f64) -> Vec3 {
    Vec3::new(f(x), f(y), f(z))
}

pub fn heading(degrees: i32) -> Quat {
    Quat::from_rotation_z(Angle::degrees(degrees))
}

pub fn quad(corner: Vec3, along: Vec3, across: Vec3) -> Mesh {
    let corners = vec![
        corner,
        corner + along,
        corner + along + across,
        corner + across,
    ];
    Mesh::new(corners, vec![[0, 1, 2], [0, 2, 3]]).unwrap()
}

pub fn floor() -> Mesh {
    quad(v(-2000.0, -2000.0, 0.0), Vec3::X * 4000, Vec3::Y * 4000)
}

/// Across x, with no thickness.
pub fn wall(x: f64) -> Mesh {
    quad(v(x, -500.0, -1.0), Vec3::Y * 1000, Vec3::Z * 30)
}

/// One of each, a metre high and around its origin.
pub fn shapes() -> Vec<Shape> {
    let corners = [
        (-0.6, -0.5),
        (0.6, -0.5),
        (0.7, 0.4),
        (0.0, 0.7),
        (-0.7, 0.4),
    ];
    let prism = corners.map(|(x, y)| [v(x, y, -0.5), v(x * 0.7, y * 0.7, 0.5)]);
    let leg = |x, y| {
        (
            Shape::cuboid(v(0.2, 0.2, 0.8)),
            v(x, y, -0.1),
            Quat::IDENTITY,
        )
    };
    let top = (
        Shape::cuboid(v(1.4, 1.4, 0.2)),
        v(0.0, 0.0, 0.4),
        heading(10),
    );
    vec![
        Shape::sphere(Fx::HALF),
        Shape::cuboid(Vec3::ONE),
        Shape::rounded_cuboid(Vec3::ONE, fx!(0.2)),
        Shape::compound([(
            Shape::capsule(Fx::ONE, Fx::HALF),
            Vec3::ZERO,
            Quat::from_rotation_x(Angle::QUARTER),
        )])
        .unwrap(),
        Shape::hull(prism.as_flattened()).unwrap(),
        Shape::compound([
            top,
            leg(0.5, 0.5),
            leg(-0.5, 0.5),
            leg(0.5, -0.5),
            leg(-0.5, -0.5),
        ])
        .unwrap(),
    ]
}

#[track_caller]
pub fn assert_near(actual: Vec3, expected: Vec3, within: f64) {
    assert!(
        actual.is_within(expected, f(within)),
        "{actual:?} is not within {within} of {expected:?}"
    );
}

#[track_caller]
pub fn assert_about(actual: Fx, expected: f64, within: f64) {
    assert!(
        (actual.to_f64() - expected).abs() <= within,
        "{actual} is not within {within} of {expected}"
    );
}
