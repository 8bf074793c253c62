//! Sparks and screen shake: what a cue usually turns into.

use std::f32::consts::TAU;

use macroquad::rand::gen_range;

use crate::{Color, CueId, Point, capsule, point};

/// Past this many particles, the oldest go.
const MAX_PARTICLES: usize = 2000;

/// Describes a puff of particles, for [`Particles::add`].
#[derive(Clone, Copy, Debug)]
#[must_use]
pub struct Burst {
    at: Point,
    color: Color,
    reach: f32,
    count: u32,
    size: f32,
    seconds: f32,
    direction: f32,
    spread: f32,
    gravity: Point,
    cue: Option<CueId>,
}

impl Burst {
    /// Sixteen sparks that fly up to `reach` from `at`, in every direction, within half a second.
    pub fn new(at: Point, reach: f32, color: Color) -> Self {
        Self {
            at,
            color,
            reach,
            count: 16,
            size: reach / 20.0,
            seconds: 0.5,
            direction: 0.0,
            spread: TAU,
            gravity: Point::ZERO,
            cue: None,
        }
    }

    /// Sets how many particles there are.
    pub fn count(self, count: u32) -> Self {
        Self { count, ..self }
    }

    /// Sets the radius that each starts with.
    pub fn size(self, size: f32) -> Self {
        Self { size, ..self }
    }

    /// Sets how long the longest lives.
    pub fn seconds(self, seconds: f32) -> Self {
        Self { seconds, ..self }
    }

    /// Aims them along `direction`, in a cone `spread` radians wide.
    pub fn toward(self, direction: Point, spread: f32) -> Self {
        Self {
            direction: direction.y.atan2(direction.x),
            spread,
            ..self
        }
    }

    /// Accelerates them, in units a second each second.
    pub fn gravity(self, gravity: Point) -> Self {
        Self { gravity, ..self }
    }

    /// Ties them to a cue, so that [`Particles::cancel`] can take them back.
    pub fn of(self, cue: CueId) -> Self {
        Self {
            cue: Some(cue),
            ..self
        }
    }
}

#[derive(Clone, Debug)]
struct Particle {
    burst: Burst,
    travel: Point,
    age: f32,
    life: f32,
}

impl Particle {
    fn place(&self, age: f32) -> Point {
        let flown = 1.0 - (1.0 - age / self.life).powi(3);
        self.burst.at + self.travel * flown + self.burst.gravity * age * age / 2.0
    }
}

/// Particles in flight.
#[derive(Clone, Debug, Default)]
pub struct Particles(Vec<Particle>);

impl Particles {
    /// Sets off a burst.
    pub fn add(&mut self, burst: Burst) {
        let particles = (0..burst.count).take(MAX_PARTICLES).map(|_| Particle {
            burst,
            travel: Point::from_angle(burst.direction + burst.spread * gen_range(-0.5, 0.5))
                * burst.reach
                * gen_range(0.25, 1.0),
            age: 0.0,
            life: burst.seconds * gen_range(0.5, 1.0),
        });
        self.0.extend(particles);
        self.0.drain(..self.0.len().saturating_sub(MAX_PARTICLES));
    }

    /// Removes the particles [of](Burst::of) a cue that did not happen.
    pub fn cancel(&mut self, cue: CueId) {
        self.0.retain(|particle| particle.burst.cue != Some(cue));
    }

    /// Moves the particles on by `dt` seconds, and draws them. To draw them again for the other half
    /// of a split screen, pass 0.
    pub fn draw(&mut self, dt: f32) {
        self.0.retain_mut(|particle| {
            particle.age += dt;
            particle.age < particle.life
        });
        for particle in &self.0 {
            let (Burst { size, color, .. }, age) = (particle.burst, particle.age);
            let left = (1.0 - age / particle.life).sqrt();
            let tail = particle.place((age - 0.02).max(0.0));
            capsule(
                tail,
                particle.place(age),
                size * left,
                color.with_alpha(color.a * left),
            );
        }
    }
}

/// A jolt of the camera that dies away.
#[derive(Clone, Copy, Debug, Default)]
pub struct Shake {
    strength: f32,
    time: f32,
}

impl Shake {
    /// Shakes by up to `distance`, unless it shakes harder already.
    pub fn add(&mut self, distance: f32) {
        self.strength = self.strength.max(distance);
    }

    /// Moves on by `dt` seconds, and returns what to add to the camera's centre.
    pub fn offset(&mut self, dt: f32) -> Point {
        self.time += dt;
        self.strength *= (-9.0 * dt).exp();
        point((self.time * 83.0).sin(), (self.time * 67.0).cos()) * self.strength
    }
}
