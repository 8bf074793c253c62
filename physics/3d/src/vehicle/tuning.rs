//! How a vehicle drives, as a file says it. Lengths are in metres, masses in kilograms and times in
//! seconds.

use std::collections::BTreeMap;

use instep_core::{Angle, AssetError, Files, Fx, State, Vec3, fx};

use crate::{Body, Shape, Spot};

const MOST_WHEELS: usize = 16;
const MOST_GEARS: usize = 20;

/// A kind of vehicle. Keep it in the game's assets.
#[derive(State, Clone, Debug, PartialEq, Eq)]
pub struct Tuning {
    /// Of the whole vehicle.
    pub mass: Fx,
    /// The length, width and height of its body.
    pub size: Vec3,
    /// The radius of that body's edges.
    pub rounding: Fx,
    /// From 1 to 16.
    pub wheels: Vec<Wheel>,
    /// What carries the body.
    pub suspension: Suspension,
    /// What holds the road.
    pub tyres: Tyres,
    /// By the name of a [mesh's surface](crate::Mesh::surface). Any other has a grip of 1 and no drag.
    pub surfaces: BTreeMap<String, Surface>,
    /// A trailer has none.
    pub engine: Option<Engine>,
    /// A trailer has none.
    pub steering: Option<Steering>,
    /// Without this it never drifts.
    pub drift: Option<Drift>,
    /// How the air acts on it, and how it is flown.
    pub air: Air,
}

/// One wheel: a ray from the body to the ground.
#[derive(State, Clone, Copy, Debug, PartialEq, Eq)]
pub struct Wheel {
    /// Where its hub is in the body, with the spring fully pressed.
    pub at: Vec3,
    /// From the hub to the tread.
    pub radius: Fx,
    /// Whether the steering turns it.
    pub steers: bool,
    /// Whether the engine turns it.
    pub driven: bool,
}

/// The springs and dampers. They are given so that they suit any mass.
#[derive(State, Clone, Copy, Debug, PartialEq, Eq)]
pub struct Suspension {
    /// How far a hub can drop.
    pub travel: Fx,
    /// How often a second the body would bob: 1.2 is a limousine, and 3 a racing car.
    pub frequency: Fx,
    /// 1 just stops it bobbing.
    pub damping: Fx,
    /// How much of its true lean the body has in bends and under braking, from 0 to 1.
    pub lean: Fx,
}

/// The tyres and brakes.
#[derive(State, Clone, Copy, Debug, PartialEq, Eq)]
pub struct Tyres {
    /// The most force that they give, along or across, as a share of their load.
    pub grip: Fx,
    /// Multiplies that for wheels that do not steer. Above 1 the front slides first.
    pub rear_grip: Fx,
    /// How far they point from where they go when they give that force.
    pub slip: Angle,
    /// How hard the brakes can slow the vehicle, in metres a second squared.
    pub brakes: Fx,
}

/// What some ground does to tyres.
#[derive(State, Clone, Copy, Debug, PartialEq, Eq)]
pub struct Surface {
    /// Multiplies their grip.
    pub grip: Fx,
    /// The share of the speed that it takes in a second.
    pub drag: Fx,
}

/// The engine, and a gearbox that shifts by itself.
#[derive(State, Clone, Debug, PartialEq, Eq)]
pub struct Engine {
    /// In newton metres, at even steps from no revs to the red line.
    pub torque: Vec<Fx>,
    /// The least revs a minute.
    pub idle: Fx,
    /// The most.
    pub redline: Fx,
    /// Turns of the engine for one of the wheels, from the first gear up. Reverse is as the first.
    pub gears: Vec<Fx>,
    /// How long a change of gear leaves it without drive.
    pub shift_time: Fx,
    /// How hard it slows the vehicle off the throttle, in metres a second squared.
    pub braking: Fx,
    /// What a full [boost](crate::Pedals::boost) adds, in metres a second squared.
    pub boost: Fx,
}

/// The steering. At speed it turns the wheels only as far as the tyres can follow.
#[derive(State, Clone, Copy, Debug, PartialEq, Eq)]
pub struct Steering {
    /// How far the wheels turn at most.
    pub lock: Angle,
    /// How long they take from straight to full.
    pub time: Fx,
    /// How quickly a slide is caught for the driver: 0 for never, and 6 for an arcade.
    pub assist: Fx,
}

/// A slide that the driver holds and steers.
#[derive(State, Clone, Copy, Debug, PartialEq, Eq)]
pub struct Drift {
    /// The least speed at which one begins.
    pub speed: Fx,
    /// How far the nose points inside the path at most.
    pub angle: Angle,
    /// How hard it turns, as a share of the grip, when steered against the drift.
    pub widest: Fx,
    /// The same when steered into it.
    pub tightest: Fx,
}

/// Drag, downforce and control in flight. The last three are in radians a second squared.
#[derive(State, Clone, Copy, Debug, PartialEq, Eq)]
pub struct Air {
    /// In newtons, at one metre a second. It grows with the square of the speed.
    pub drag: Fx,
    /// The same, pressing a vehicle onto the ground that it is on.
    pub downforce: Fx,
    /// How hard [`pitch`](crate::Pedals::pitch) tips it in flight.
    pub pitch: Fx,
    /// How hard the steering turns it in flight.
    pub yaw: Fx,
    /// How hard it comes level in flight. On its side or its roof it tries five times as hard.
    pub levelling: Fx,
}

impl Tuning {
    /// Reads a TOML file, and checks that it can be driven.
    pub fn read(files: &Files, path: &str) -> Result<Self, AssetError> {
        let tuning: Self = files.parse(path)?;
        match tuning.check() {
            Ok(()) => Ok(tuning),
            Err((key, cause)) => Err(AssetError::at(path, files.get(path)?, &key, cause)),
        }
    }

    /// The body of such a vehicle, standing at `spot` under the Earth's gravity.
    pub fn body(&self, spot: Spot) -> Body {
        let lowest = self
            .wheels
            .iter()
            .map(|wheel| wheel.at.z - wheel.radius)
            .min();
        let height = self.standing_drop() - lowest.unwrap_or_default();
        Body::new(
            Shape::rounded_cuboid(self.size, self.rounding),
            spot.position + spot.rotation.up() * height,
        )
        .with_rotation(spot.rotation)
        .with_mass(self.mass)
        .with_friction(fx!(0.05))
    }

    /// The grip and drag of a surface.
    pub fn surface(&self, name: &str) -> Surface {
        let plain = Surface {
            grip: Fx::ONE,
            drag: Fx::ZERO,
        };
        let named = self
            .surfaces
            .iter()
            .find(|(known, _)| known.eq_ignore_ascii_case(name));
        named.map_or(plain, |(_, surface)| *surface)
    }

    pub(super) fn standing_drop(&self) -> Fx {
        let rate = (self.suspension.frequency * Fx::TAU).max(Fx::ONE);
        (self.suspension.travel - fx!(9.81) / (rate * rate)).max(Fx::ZERO)
    }

    /// The key that is wrong, and why.
    fn check(&self) -> Result<(), (String, String)> {
        let within = |key: &str, value: Fx, low: Fx, high: i32| match (low..=Fx::from(high))
            .contains(&value)
        {
            true => Ok(()),
            false => Err((
                key.to_owned(),
                format!("this must be from {low} to {high}, not {value}"),
            )),
        };
        let count = |key: &str, count: usize, most: usize| match (1..=most).contains(&count) {
            true => Ok(()),
            false => Err((
                key.to_owned(),
                format!("there must be from 1 to {most}, not {count}"),
            )),
        };
        let (none, little) = (Fx::ZERO, fx!(0.01));
        within("mass", self.mass, little, 1_000_000)?;
        within("rounding", self.rounding, none, 100)?;
        self.size
            .to_array()
            .into_iter()
            .try_for_each(|side| within("size", side, little, 100))?;
        count("wheels", self.wheels.len(), MOST_WHEELS)?;
        for (at, wheel) in self.wheels.iter().enumerate() {
            within(&format!("wheels[{at}].radius"), wheel.radius, little, 10)?;
            (wheel.at.to_array().into_iter())
                .try_for_each(|x| within(&format!("wheels[{at}].at"), x, fx!(-100), 100))?;
        }
        let Self {
            suspension,
            tyres,
            air,
            ..
        } = self;
        within("suspension.travel", suspension.travel, little, 10)?;
        within("suspension.frequency", suspension.frequency, fx!(0.5), 5)?;
        within("suspension.damping", suspension.damping, none, 2)?;
        within("suspension.lean", suspension.lean, none, 1)?;
        within("tyres.grip", tyres.grip, little, 10)?;
        within("tyres.rear_grip", tyres.rear_grip, little, 10)?;
        within("tyres.slip", tyres.slip.to_degrees(), none, 45)?;
        within("tyres.brakes", tyres.brakes, none, 1000)?;
        for (name, surface) in &self.surfaces {
            within(&format!("surfaces.{name}.grip"), surface.grip, none, 10)?;
            within(&format!("surfaces.{name}.drag"), surface.drag, none, 10)?;
        }
        let rates = [
            ("drag", air.drag),
            ("downforce", air.downforce),
            ("pitch", air.pitch),
            ("yaw", air.yaw),
            ("levelling", air.levelling),
        ];
        rates
            .into_iter()
            .try_for_each(|(key, rate)| within(&format!("air.{key}"), rate, none, 100))?;
        if let Some(engine) = &self.engine {
            count("engine.torque", engine.torque.len(), 100)?;
            count("engine.gears", engine.gears.len(), MOST_GEARS)?;
            engine
                .torque
                .iter()
                .try_for_each(|&torque| within("engine.torque", torque, none, 1_000_000))?;
            engine
                .gears
                .iter()
                .try_for_each(|&gear| within("engine.gears", gear, little, 1000))?;
            within("engine.idle", engine.idle, none, 100_000)?;
            within("engine.redline", engine.redline, engine.idle + 1, 100_000)?;
            within("engine.shift_time", engine.shift_time, none, 10)?;
            within("engine.braking", engine.braking, none, 1000)?;
            within("engine.boost", engine.boost, none, 1000)?;
            if !engine.gears.is_sorted_by(|a, b| a > b) {
                return Err((
                    "engine.gears".into(),
                    "each ratio must be less than the one before".into(),
                ));
            } else if !self.wheels.iter().any(|wheel| wheel.driven) {
                return Err((
                    "wheels".into(),
                    "an engine needs a wheel with `driven = true`".into(),
                ));
            }
        }
        if let Some(steering) = self.steering {
            within("steering.lock", steering.lock.to_degrees(), Fx::ONE, 60)?;
            within("steering.time", steering.time, none, 10)?;
            within("steering.assist", steering.assist, none, 20)?;
            if !self.wheels.iter().any(|wheel| wheel.steers) {
                return Err((
                    "wheels".into(),
                    "steering needs a wheel with `steers = true`".into(),
                ));
            }
        }
        if let Some(drift) = self.drift {
            within("drift.speed", drift.speed, Fx::ONE, 1000)?;
            within("drift.angle", drift.angle.to_degrees(), none, 60)?;
            within("drift.widest", drift.widest, none, 10)?;
            within("drift.tightest", drift.tightest, drift.widest, 10)?;
        }
        Ok(())
    }
}
