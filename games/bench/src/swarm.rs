//! A game with nothing but many moving entities.

use instep_core::{
    Cx, Entity, Fx, Game, Hook, Netplay, Pad, Rules, Seat, State, Tick, Vec2, World, fx, state,
};

use crate::duels::Match;

/// Half the side of the square field, which wraps around.
pub const HALF: Fx = fx!(500);
/// A circle of this radius holds 5% of the field.
const RADIUS: Fx = fx!(126.2);

/// Particles drift, and two ships blow them about.
pub struct Swarm;

#[derive(State, Default)]
#[state(crate = instep_core)]
pub struct Counts {
    pub moving: u32,
    pub resting: u32,
}

#[derive(State, Clone, Copy)]
#[state(crate = instep_core)]
pub struct Particle {
    pub at: Vec2,
    pub velocity: Vec2,
}

impl Particle {
    #[inline]
    pub fn drift(&mut self) {
        let wrap = |along: Fx| match along {
            _ if along > HALF => along - HALF - HALF,
            _ if along < -HALF => along + HALF + HALF,
            _ => along,
        };
        let at = self.at + self.velocity;
        self.at = Vec2::new(wrap(at.x), wrap(at.y));
    }
}

pub fn particles(&Counts { moving, resting }: &Counts) -> impl Iterator<Item = Particle> + use<> {
    let mut rng = fastrand::Rng::with_seed(0);
    let mut within = move |most: Fx| {
        let mut axis = || Fx::from_bits(rng.i64(-most.to_bits()..=most.to_bits()));
        Vec2::new(axis(), axis())
    };
    (0..moving + resting).map(move |number| Particle {
        at: within(HALF),
        velocity: within(if number < moving { fx!(0.2) } else { Fx::ZERO }),
    })
}

#[derive(State)]
#[state(crate = instep_core)]
pub struct Ship {
    seat: Seat,
    at: Vec2,
}

impl Game for Swarm {
    const NAME: &'static str = "swarm";
    const NETPLAY: Netplay = Netplay::new().with_seats(2).with_interest(RADIUS, fx!(0.5));

    type Entities = (Ship, Particle);
    type Input = Pad;
    type Cue = ();
    type Assets = ();
    type Settings = Counts;
    type Player = ();

    fn start(cx: &mut Hook<'_, Self>) {
        particles(cx.settings()).for_each(|particle| _ = cx.spawn(particle));
    }

    fn joined(seat: Seat, cx: &mut Hook<'_, Self>) {
        cx.spawn(Ship {
            seat,
            at: Vec2::from_ints(300 * i32::from(seat.get()) - 150, 0),
        });
    }

    fn bot(_: &World<Self>, _: Seat, tick: Tick) -> Pad {
        Pad::NEUTRAL.with_stick((tick.get() * 37) as i8, (tick.get() * 59) as i8)
    }
}

impl Entity<Swarm> for Ship {
    type Message = ();

    fn tick(&mut self, cx: &mut Cx<'_, Swarm>) {
        let leash = Vec2::splat(HALF / 2);
        self.at = (self.at + cx.input(self.seat).stick() * fx!(0.2)).clamp(-leash, leash);
    }

    fn position(&self) -> Option<Vec2> {
        Some(self.at)
    }

    fn seat(&self) -> Option<Seat> {
        Some(self.seat)
    }
}

impl Entity<Swarm> for Particle {
    type Message = ();

    #[inline]
    fn tick(&mut self, cx: &mut Cx<'_, Swarm>) {
        for (_, ship) in cx.all::<Ship>() {
            if self.at.is_within(ship.at, fx!(20)) {
                self.velocity =
                    (self.velocity + (self.at - ship.at) * fx!(0.001)).clamp_length(fx!(0.3));
            }
        }
        self.drift();
    }

    #[inline]
    fn position(&self) -> Option<Vec2> {
        Some(self.at)
    }

    #[inline]
    fn resting(&self) -> bool {
        self.velocity == Vec2::ZERO
    }
}

/// Two bots, whose sticks move on every tick, among 10,000 moving particles.
pub fn large_match() -> Match {
    let rules = Rules::with_assets::<Swarm>(());
    Match::of(&rules, &[]).with_settings(state::to_bytes(&Counts {
        moving: 10_000,
        resting: 0,
    }))
}
