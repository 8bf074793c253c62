// The game that this crate's examples include in a hidden line.
//
// An example supplies the method that it shows, `tick` of an entity or a hook of the game, in a
// hidden inherent `impl`. That takes precedence over the trait's method of the same name.

pub use instep_core::*;

pub struct Arena;

impl Game for Arena {
    const NAME: &'static str = "arena";
    type Entities = (Ship, Mine, Referee);
    type Input = Pad;
    type Cue = Cue;
    type Assets = ();
    type Settings = ();
    type Player = ();

    fn start(cx: &mut Hook<Self>) {
        cx.spawn(Referee { round: 1 });
    }

    fn joined(seat: Seat, cx: &mut Hook<Self>) {
        hooks::JOINED(seat, cx);
    }

    fn returned(seat: Seat, cx: &mut Hook<Self>) {
        hooks::RETURNED(seat, cx);
    }

    fn tick(phases: &mut Phases<Self>) {
        phases.run((Ship::tick, Mine::tick));
    }
}

// `Game` is out of scope here, so a hook is the example's or else the default below.
mod hooks {
    use super::{Arena, Hook, Seat, Ship, Vec2};

    pub const JOINED: fn(Seat, &mut Hook<Arena>) = Arena::joined;
    pub const RETURNED: fn(Seat, &mut Hook<Arena>) = Arena::returned;

    trait Defaults {
        fn joined(seat: Seat, cx: &mut Hook<Arena>) {
            cx.spawn(Ship::new(seat, Vec2::ZERO));
        }

        fn returned(_: Seat, _: &mut Hook<Arena>) {}
    }

    impl Defaults for Arena {}
}

#[derive(State, Debug, PartialEq)]
pub enum Cue {
    Horn(Seat),
}

#[derive(State)]
pub struct Ship {
    pub seat: Seat,
    pub at: Vec2,
    pub health: u32,
}

impl Ship {
    pub fn new(seat: Seat, at: Vec2) -> Self {
        let health = 100;
        Self { seat, at, health }
    }
}

#[derive(State)]
pub struct Damage(pub u32);

impl Entity<Arena> for Ship {
    type Message = Damage;

    fn receive(&mut self, hits: &[Damage], _: &mut Cx<Arena>) {
        let damage = hits.iter().map(|hit| hit.0).sum();
        self.health = self.health.saturating_sub(damage);
    }

    fn position(&self) -> Option<Vec2> {
        Some(self.at)
    }

    fn seat(&self) -> Option<Seat> {
        Some(self.seat)
    }
}

#[derive(State, Default)]
pub struct Mine {
    pub at: Vec2,
    pub fuse: Timer,
    pub armed: bool,
}

impl Mine {
    pub fn new(at: Vec2) -> Self {
        Self {
            at,
            ..Self::default()
        }
    }
}

impl Entity<Arena> for Mine {
    type Message = ();

    fn position(&self) -> Option<Vec2> {
        Some(self.at)
    }
}

#[derive(State)]
pub struct Referee {
    pub round: u32,
}

impl Entity<Arena> for Referee {
    type Message = ();
}
