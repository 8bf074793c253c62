//! A game that meets every way in which the first edition of instep differs from the latest.
//! `quirks.replay` is a match of it that 0.1.0 recorded.

use instep::physics::*;
use instep::prelude::*;

pub struct Quirks;

#[derive(State)]
pub struct Ship {
    seat: Seat,
    body: Body,
    pub armour: u32,
    /// Everything that it has seen or heard, in order.
    digest: u64,
}

#[derive(State)]
pub struct Bullet(Body);

impl Ship {
    fn new(seat: Seat) -> Self {
        Self {
            seat,
            body: Body::new(Shape::circle(Fx::ONE), Vec2::X * i32::from(seat.get())),
            armour: 0,
            digest: 0,
        }
    }

    fn note(&mut self, number: u64) {
        self.digest = self.digest.wrapping_mul(31).wrapping_add(number);
    }
}

impl Game for Quirks {
    const NAME: &'static str = "quirks";
    type Entities = (Ship, Bullet);
    type Input = Pad;
    type Cue = ();
    type Assets = ();
    type Settings = ();
    type Player = ();

    fn joined(seat: Seat, cx: &mut Hook<Self>) {
        cx.spawn(Ship::new(seat));
        cx.remove_entities_of(seat);
        cx.spawn(Ship::new(seat));
        cx.edit_seat::<Ship>(seat, |ship| ship.armour = 5);
    }

    fn tick(phases: &mut Phases<Self>) {
        phases.tick_all();
        phases.physics::<(Bullet, Ship)>(&Space::new());
        phases.run(|ship: &mut Ship, cx: &mut Cx<Self>| ship.note(cx.chance().bits()));
    }
}

impl Entity<Quirks> for Ship {
    type Message = u64;

    fn tick(&mut self, cx: &mut Cx<Quirks>) {
        let at = self.body.position;
        self.body.velocity = cx.chance().angle().direction() * 9 - at;
        if cx.chance().one_in(20) {
            let from = cx.chance().angle().direction() * 5;
            let body = Body::new(Shape::circle(fx!(0.2)), from).with_velocity((at - from) * 4);
            cx.spawn(Bullet(body));
        }
        for (_, rival) in cx.others::<Ship>() {
            cx.send(cx.id_of(rival), self.seat.get().into());
        }
        self.note(cx.near::<Bullet>(at, fx!(4)).count() as u64);
    }

    fn receive(&mut self, numbers: &[u64], _: &mut Cx<Quirks>) {
        numbers.iter().for_each(|&number| self.note(number));
    }

    fn seat(&self) -> Option<Seat> {
        Some(self.seat)
    }
}

impl Physical<Quirks> for Ship {
    fn body(&self) -> &Body {
        &self.body
    }

    fn body_mut(&mut self) -> &mut Body {
        &mut self.body
    }

    fn touched(&mut self, touch: Touch, cx: &mut Cx<Quirks>) {
        self.note(cx.get::<Bullet>(touch.other.id()).is_some().into());
        self.note(touch.impulse.to_bits() as u64);
    }
}

impl Entity<Quirks> for Bullet {
    type Message = ();

    fn tick(&mut self, cx: &mut Cx<Quirks>) {
        cx.all::<Ship>().for_each(|(ship, _)| cx.send(ship, 99));
    }
}

impl Physical<Quirks> for Bullet {
    fn body(&self) -> &Body {
        &self.0
    }

    fn body_mut(&mut self) -> &mut Body {
        &mut self.0
    }

    fn touched(&mut self, _: Touch, cx: &mut Cx<Quirks>) {
        cx.despawn();
    }
}
