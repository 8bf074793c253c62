//! What runners fire.

use instep::prelude::*;

use super::runner::News;
use super::{Cue, Labyrinth, Maze, Runner, Side};

/// Less than a runner's radius, so that none is flown through.
const SPEED: Fx = fx!(0.16);
const RANGE: Timer = Timer::ticks(75);

/// A shot in flight. It bounces off the first wall, and ends at the second.
#[derive(State, Clone, Copy, Debug)]
pub struct Bolt {
    /// Who fired it.
    pub by: Seat,
    /// Where it is.
    pub at: Vec2,
    /// How far it flies in a tick.
    pub velocity: Vec2,
    /// Whether it has met a wall.
    pub bounced: bool,
    range: Timer,
}

impl Bolt {
    pub(super) fn fired_by(runner: &Runner) -> Self {
        let velocity = runner.heading.direction() * SPEED;
        Self {
            by: runner.seat,
            at: runner.at,
            velocity,
            bounced: false,
            range: RANGE,
        }
    }

    fn bounce(&mut self, wall: Side, cx: &mut Cx<Maze>) {
        cx.cue(Cue::Ricochet {
            at: self.at,
            by: self.by,
        });
        if std::mem::replace(&mut self.bounced, true) {
            cx.despawn();
        }
        match wall {
            Side::East | Side::West => self.velocity.x = -self.velocity.x,
            Side::North | Side::South => self.velocity.y = -self.velocity.y,
        }
    }
}

impl Entity<Maze> for Bolt {
    type Message = ();

    fn tick(&mut self, cx: &mut Cx<Maze>) {
        let Some((_, labyrinth)) = cx.single::<Labyrinth>() else {
            return;
        };
        let world = cx.world();
        let struck = world
            .near::<Runner>(self.at, Runner::RADIUS)
            .find(|(_, runner)| {
                runner.seat != self.by
                    && runner.is_target(world)
                    && labyrinth.first_wall(self.at, runner.at).is_none()
            });
        if let Some((victim, _)) = struck {
            cx.send(victim, News::Struck { by: self.by });
            cx.despawn();
        } else if !self.range.counting() {
            cx.despawn();
        } else if let Some(wall) = labyrinth.first_wall(self.at, self.at + self.velocity) {
            self.bounce(wall, cx);
        } else {
            self.at += self.velocity;
        }
    }

    fn position(&self) -> Option<Vec2> {
        Some(self.at)
    }
}
