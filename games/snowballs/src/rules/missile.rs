//! What aircraft fire.

use instep::prelude::*;

use super::{Aircraft, Cue, Snowball, Snowballs};

const SPEED: Fx = fx!(0.9);
const FUEL: Timer = Timer::ticks(55);
const SEEKING_RANGE: Fx = fx!(16);
const SEEKING_TURN: Angle = Angle::degrees(2);
const BLAST_RADIUS: Fx = fx!(5);
const BLAST_SPEED: Fx = fx!(0.35);

/// A missile. It bends toward a rival, numbs the one that it strikes, and scatters snowballs.
#[derive(State, Clone, Copy, Debug)]
pub struct Missile {
    /// Who fired it.
    pub by: Seat,
    /// Where it is.
    pub at: Vec2,
    /// Where it flies.
    pub heading: Angle,
    fuel: Timer,
}

impl Missile {
    pub(super) fn fired_by(aircraft: &Aircraft) -> Self {
        Self {
            by: aircraft.seat,
            at: aircraft.at,
            heading: aircraft.heading,
            fuel: FUEL,
        }
    }

    fn burst(&self, cx: &mut Cx<Snowballs>) {
        for (id, snowball) in cx.near::<Snowball>(self.at, BLAST_RADIUS) {
            cx.send(
                id,
                (snowball.at() - self.at).normalize_or_zero() * BLAST_SPEED,
            );
        }
        cx.cue(Cue::Burst { at: self.at });
        cx.despawn();
    }
}

impl Entity<Snowballs> for Missile {
    type Message = ();

    fn tick(&mut self, cx: &mut Cx<Snowballs>) {
        let rivals = cx
            .near::<Aircraft>(self.at, SEEKING_RANGE)
            .filter(|(_, rival)| rival.seat != self.by);
        if let Some((id, rival)) =
            rivals.min_by_key(|(_, rival)| (rival.at - self.at).length_squared())
        {
            if rival.at.is_within(self.at, Aircraft::RADIUS + Fx::HALF) {
                cx.send(id, self.heading.direction() * BLAST_SPEED);
                return self.burst(cx);
            }
            self.heading = self
                .heading
                .turn_towards((rival.at - self.at).angle(), SEEKING_TURN);
        }
        self.at += self.heading.direction() * SPEED;
        if !self.fuel.counting() {
            self.burst(cx);
        }
    }

    fn position(&self) -> Option<Vec2> {
        Some(self.at)
    }
}
