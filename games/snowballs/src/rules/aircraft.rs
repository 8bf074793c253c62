//! What a player flies.

use instep::prelude::*;

use super::{Cue, Field, Goal, Missile, Snowball, Snowballs};

const THRUST: Fx = fx!(0.017);
const GLIDE: Fx = fx!(0.955);
const TURN: Angle = Angle::degrees(5);
const NUMB_SPIN: Angle = Angle::degrees(8);
/// Where the plough gathers snowballs, ahead of the aircraft's middle, and from how far.
const PLOUGH_AHEAD: Fx = fx!(2.8);
const PLOUGH_REACH: Fx = fx!(2.3);
const GUST_REACH: Fx = fx!(4.5);
const GUST_SPEED: Fx = fx!(0.55);
/// The plough lets go for this many ticks after a gust, or it would catch what it blew.
const GUST_TICKS: u32 = 30;
const RELOAD: Timer = Timer::ticks(90);
const NUMBNESS: Timer = Timer::ticks(100);
/// Longer than numbness, so that nobody can be kept numb.
const IMMUNITY: Timer = Timer::ticks(240);

/// A player's aircraft, with a plough on its nose.
#[derive(State, Clone, Copy, Debug)]
pub struct Aircraft {
    /// Whose it is.
    pub seat: Seat,
    /// Where it is.
    pub at: Vec2,
    /// How far it flies in a tick.
    pub velocity: Vec2,
    /// Where its nose points.
    pub heading: Angle,
    /// Runs while it spins out of control.
    pub numb: Timer,
    /// Runs while a missile cannot numb it again.
    pub immune: Timer,
    /// Runs until it has another missile.
    pub reload: Timer,
    /// Runs after a gust, while the plough is off.
    pub gust: Timer,
}

impl Aircraft {
    /// Its size.
    pub const RADIUS: Fx = fx!(1.6);

    pub(super) fn over_goal(seat: Seat) -> Self {
        let (at, idle) = (Goal::of(seat).at, Timer::default());
        Self {
            seat,
            at,
            velocity: Vec2::ZERO,
            heading: (-at).angle(),
            numb: idle,
            immune: idle,
            reload: idle,
            gust: idle,
        }
    }

    /// Where the plough holds snowballs.
    pub fn plough(&self) -> Vec2 {
        self.at + self.heading.direction() * PLOUGH_AHEAD
    }

    /// The snowballs within the plough's reach.
    pub fn load<'a>(
        &self,
        world: &'a World<Snowballs>,
    ) -> impl Iterator<Item = (Id<Snowball>, &'a Snowball)> + use<'a> {
        world.near(self.plough(), PLOUGH_REACH)
    }

    fn obey(&mut self, pad: Controls<Pad>, cx: &mut Cx<Snowballs>) {
        let stick = pad.stick().clamp_length(Fx::ONE);
        if stick != Vec2::ZERO {
            self.heading = self.heading.turn_towards(stick.angle(), TURN);
            let nose = self.heading.direction();
            self.velocity += nose * nose.dot(stick).max(Fx::ZERO) * THRUST;
        }
        if pad.down(Button::A) && !self.reload.is_running() {
            self.reload = RELOAD;
            cx.spawn(Missile::fired_by(self));
            cx.cue(Cue::Launch { at: self.at });
        }
        if self.gust.is_running() {
            return;
        }
        if pad.down(Button::B) {
            self.blow(cx)
        } else {
            self.gather(cx)
        }
    }

    fn gather(&self, cx: &mut Cx<Snowballs>) {
        let plough = self.plough();
        for (id, snowball) in self.load(cx.world()) {
            let wanted = self.velocity + (plough - snowball.at()) * fx!(0.14);
            cx.send(id, (wanted - snowball.velocity()) * fx!(0.4));
        }
    }

    fn blow(&mut self, cx: &mut Cx<Snowballs>) {
        self.gust = Timer::ticks(GUST_TICKS);
        cx.cue(Cue::Gust {
            at: self.plough(),
            heading: self.heading,
        });
        let nose = self.heading.direction();
        for (id, snowball) in cx.near::<Snowball>(self.plough(), GUST_REACH) {
            if (snowball.at() - self.at).dot(nose) > Fx::ZERO {
                cx.send(id, nose * GUST_SPEED);
            }
        }
    }

    /// Shoves snowballs aside, and bounces off rivals, who do the same.
    fn jostle(&self, cx: &mut Cx<Snowballs>) -> Vec2 {
        let blow = |at: Vec2, velocity: Vec2| {
            let toward = (at - self.at).normalize_or_zero();
            toward * ((self.velocity - velocity).dot(toward).max(Fx::ZERO) + fx!(0.03))
        };
        for (id, snowball) in cx.near::<Snowball>(self.at, Self::RADIUS + Snowball::RADIUS / 2) {
            cx.send(id, blow(snowball.at(), snowball.velocity()));
        }
        cx.near::<Aircraft>(self.at, Self::RADIUS * 2)
            .map(|(_, rival)| -blow(rival.at, rival.velocity))
            .sum()
    }
}

impl Entity<Snowballs> for Aircraft {
    /// The shove of a missile that has struck it.
    type Message = Vec2;

    fn tick(&mut self, cx: &mut Cx<Snowballs>) {
        let rebound = self.jostle(cx);
        self.velocity = (self.velocity + rebound) * GLIDE;
        for timer in [&mut self.reload, &mut self.gust, &mut self.immune] {
            timer.counting();
        }
        if self.numb.counting() {
            self.heading += NUMB_SPIN;
        } else {
            self.obey(cx.input(self.seat), cx);
        }
        self.at += self.velocity;
        Field::of(cx).fence_in(&mut self.at, &mut self.velocity, Self::RADIUS);
    }

    fn receive(&mut self, shoves: &[Vec2], cx: &mut Cx<Snowballs>) {
        self.velocity += shoves.iter().copied().sum();
        if !self.immune.is_running() {
            (self.numb, self.immune) = (NUMBNESS, IMMUNITY);
            cx.cue(Cue::Numbed {
                at: self.at,
                seat: self.seat,
            });
        }
    }

    fn position(&self) -> Option<Vec2> {
        Some(self.at)
    }

    fn seat(&self) -> Option<Seat> {
        Some(self.seat)
    }
}
