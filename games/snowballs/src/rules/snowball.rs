//! What is herded.

use std::ops::Range;

use instep::prelude::*;

use super::referee::Report;
use super::{Cue, Field, Goal, Referee, Snowballs};

/// One in this many is kept rolling by the wind, so that a steady share of the field moves.
const WINDBLOWN: u32 = 16;
const GOLDEN: u32 = 10;
const WIND: Fx = fx!(0.06);
const GLIDE: Fx = fx!(0.975);
const STANDSTILL: Fx = fx!(0.01);
const TOP_SPEED: Fx = fx!(1);
/// The share of their closing speed that each of two snowballs takes back.
const BOUNCE: Fx = fx!(0.85);
/// A snowball below this speed looks for collisions on one tick in `TURNS`.
const SLOW: Fx = fx!(0.07);
const TURNS: u64 = 4;
const UNSTICK: Fx = fx!(0.015);
/// A snowball that has scored falls again this far from the centre, as near one goal as another.
const FALL_RING: Range<Fx> = fx!(3)..fx!(17);

/// Bits of an `Fx` that a snowball does not keep.
const PLACE_SHIFT: u32 = 16;
const SPEED_SHIFT: u32 = 18;

/// A snowball. There can be 100,000 of them to hash and to send to a joiner, so it packs its
/// numbers into 16 plain bytes.
#[derive(State, Clone, Copy, Debug, PartialEq)]
pub struct Snowball {
    place: [i32; 2],
    speed: [i16; 2],
    /// What it scores.
    pub points: u16,
    /// 1 if the wind keeps it rolling. A `bool` would leave padding, and padded state is slower.
    windblown: u16,
}

impl Snowball {
    /// Its size.
    pub const RADIUS: Fx = Fx::ONE;

    pub(super) fn fallen(number: u32, at: Vec2, chance: &mut Chance) -> Self {
        let windblown = number % WINDBLOWN == WINDBLOWN / 2;
        let points = if number % GOLDEN == GOLDEN / 2 { 3 } else { 1 };
        let mut snowball = Self {
            place: [0; 2],
            speed: [0; 2],
            points,
            windblown: windblown.into(),
        };
        snowball.put(
            at,
            if windblown {
                chance.angle().direction() * WIND
            } else {
                Vec2::ZERO
            },
        );
        snowball
    }

    /// Where it is.
    pub fn at(&self) -> Vec2 {
        let [x, y] = self
            .place
            .map(|packed| Fx::from_bits(i64::from(packed) << PLACE_SHIFT));
        Vec2::new(x, y)
    }

    /// How far it rolls in a tick.
    pub fn velocity(&self) -> Vec2 {
        let [x, y] = self
            .speed
            .map(|packed| Fx::from_bits(i64::from(packed) << SPEED_SHIFT));
        Vec2::new(x, y)
    }

    /// Dividing, unlike shifting, rounds alike on both sides of zero.
    pub(super) fn put(&mut self, at: Vec2, velocity: Vec2) {
        let velocity = velocity.clamp_length(TOP_SPEED);
        self.place = [at.x, at.y].map(|part| (part.to_bits() / (1 << PLACE_SHIFT)) as i32);
        self.speed =
            [velocity.x, velocity.y].map(|part| (part.to_bits() / (1 << SPEED_SHIFT)) as i16);
    }

    /// Whether it looks for snowballs that it touches on this tick. Looking is most of the cost of
    /// a large field, so the slow ones take turns.
    fn looks(&self, id: Id<Self>, tick: Tick) -> bool {
        let its_turn = id.any().to_bits() % TURNS == u64::from(tick.get()) % TURNS;
        !self.resting() && (its_turn || !self.velocity().is_within(Vec2::ZERO, SLOW))
    }

    /// What the snowballs that it touches do to its velocity. One that does not look for itself is
    /// sent its half of the blow.
    fn collide(&self, cx: &mut Cx<Snowballs>) -> Vec2 {
        if !self.looks(cx.id_of(self), cx.tick()) {
            return Vec2::ZERO;
        }
        let mut change = Vec2::ZERO;
        for (id, other) in cx.near::<Snowball>(self.at(), Self::RADIUS * 2) {
            let toward = (other.at() - self.at()).normalize_or_zero();
            let closing = (self.velocity() - other.velocity()).dot(toward);
            let blow = toward * (closing.max(Fx::ZERO) * BOUNCE + UNSTICK);
            change -= blow;
            if !other.looks(id, cx.tick()) {
                cx.send(id, blow);
            }
        }
        change
    }

    fn slowed(&self, velocity: Vec2) -> Vec2 {
        match self.windblown {
            0 if velocity.is_within(Vec2::ZERO, STANDSTILL) => Vec2::ZERO,
            0 => velocity * GLIDE,
            _ if velocity.is_within(Vec2::ZERO, STANDSTILL) => velocity.angle().direction() * WIND,
            _ if velocity.is_within(Vec2::ZERO, WIND) => velocity * fx!(1.02),
            _ => velocity * GLIDE,
        }
    }

    fn score(&mut self, Goal { seat, .. }: Goal, cx: &mut Cx<Snowballs>) {
        if let Some((referee, _)) = cx.single::<Referee>() {
            cx.send(
                referee,
                Report::Goal {
                    seat,
                    points: self.points,
                },
            );
        }
        cx.cue(Cue::Goal {
            at: self.at(),
            seat,
            points: self.points,
        });
        let mut chance = cx.chance();
        let outward = chance.angle().direction();
        self.put(outward * chance.fx(FALL_RING), outward * WIND);
    }
}

impl Entity<Snowballs> for Snowball {
    /// A change of velocity.
    type Message = Vec2;

    fn tick(&mut self, cx: &mut Cx<Snowballs>) {
        if let Some(goal) = Goal::under(self.at(), cx) {
            return self.score(goal, cx);
        }
        let mut velocity = self.slowed(self.velocity() + self.collide(cx));
        let mut at = self.at() + velocity;
        Field::of(cx).fence_in(&mut at, &mut velocity, Self::RADIUS);
        self.put(at, velocity);
    }

    fn receive(&mut self, pushes: &[Vec2], _: &mut Cx<Snowballs>) {
        self.put(self.at(), self.velocity() + pushes.iter().copied().sum());
    }

    fn position(&self) -> Option<Vec2> {
        Some(self.at())
    }

    fn resting(&self) -> bool {
        self.speed == [0; 2] && self.windblown == 0
    }
}
