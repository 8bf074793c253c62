//! Loose things on the road.

use instep::physics::{Body, Physical, Shape};
use instep::prelude::*;

use super::{LOOSE, Racer};

/// What an obstacle is.
#[derive(State, Clone, Copy, Debug, PartialEq, Eq)]
pub enum ObstacleKind {
    /// Hardly slows a car.
    Cone,
    /// Bouncy, and heavy enough to hurt.
    Barrel,
    /// Square, and between the two.
    Crate,
}

/// Something that cars knock about. The referee sets them out for each race.
#[derive(State, Clone, Debug)]
pub struct Obstacle {
    /// What it is.
    pub kind: ObstacleKind,
    /// Its damping stands for the friction of the ground.
    pub body: Body,
}

/// Tells an obstacle that its race is over.
#[derive(State)]
pub struct ClearAway;

impl Obstacle {
    pub(super) fn new(kind: ObstacleKind, at: Vec2) -> Self {
        let (shape, density, bounciness) = match kind {
            ObstacleKind::Cone => (Shape::circle(fx!(0.45)), fx!(25), fx!(0.5)),
            ObstacleKind::Barrel => (Shape::circle(fx!(0.7)), fx!(110), fx!(0.6)),
            ObstacleKind::Crate => (Shape::rectangle(fx!(1.5), fx!(1.5)), fx!(45), fx!(0.3)),
        };
        let body = Body::new(shape, at)
            .with_density(density)
            .with_bounciness(bounciness)
            .with_damping(fx!(1.8))
            .with_spin_damping(fx!(2))
            .with_layers(LOOSE);
        Self { kind, body }
    }
}

impl Entity<Racer> for Obstacle {
    type Message = ClearAway;

    fn receive(&mut self, _: &[ClearAway], cx: &mut Cx<'_, Racer>) {
        cx.despawn();
    }

    fn position(&self) -> Option<Vec2> {
        Some(self.body.position)
    }

    fn resting(&self) -> bool {
        self.body.is_still()
    }
}

impl Physical<Racer> for Obstacle {
    fn body(&self) -> &Body {
        &self.body
    }

    fn body_mut(&mut self) -> &mut Body {
        &mut self.body
    }
}
