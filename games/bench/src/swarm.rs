//! A game with nothing but many moving entities.

use instep_core::{
    Cx, Entity, Fx, Game, Hook, Netplay, Pad, Phases, Rules, Seat, State, Tick, Vec2, World, fx,
    state,
};

use crate::baseline::Stepped;
use crate::duels::Match;
use crate::plain_swarm::PlainSwarm;

/// For how long the baseline's world is compared with ours.
const CHECKED_TICKS: usize = 1200;
/// Half the side of the square field, which wraps around.
pub const HALF: Fx = fx!(500);
/// A circle of this radius holds 5% of the field.
const RADIUS: Fx = fx!(126.2);

/// How far a ship blows.
const REACH: Fx = fx!(20);

/// Particles drift, and two ships blow them about.
pub struct Swarm;

#[derive(State, Default)]
#[state(crate = instep_core)]
pub struct Counts {
    pub moving: u32,
    pub resting: u32,
    /// Whether every particle looks at every ship, as in a first version of a game, with no [`Grid`].
    pub is_naive: bool,
}

/// The cells that a ship's wind may reach. They are 32 units wide, and 32 of them span the field.
pub struct Grid([[bool; 32]; 32]);

impl Grid {
    pub fn of<'a>(ships: impl IntoIterator<Item = &'a Ship>) -> Self {
        let mut grid = Self([[false; _]; _]);
        for ship in ships {
            for x in [-REACH, Fx::ZERO, REACH] {
                for y in [-REACH, Fx::ZERO, REACH] {
                    grid.0[cell(ship.at.y + y)][cell(ship.at.x + x)] = true;
                }
            }
        }
        grid
    }

    #[inline]
    pub fn has_wind(&self, at: Vec2) -> bool {
        self.0[cell(at.y)][cell(at.x)]
    }
}

#[inline]
fn cell(along: Fx) -> usize {
    (along.to_bits() >> 37) as usize % 32
}

#[derive(State, Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
#[state(crate = instep_core)]
pub struct Particle {
    pub at: Vec2,
    pub velocity: Vec2,
}

impl Particle {
    #[inline(always)]
    pub fn feel(&mut self, ship: &Ship) {
        if self.at.is_within(ship.at, REACH) {
            self.velocity = blown(self.velocity, self.at - ship.at);
        }
    }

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

fn blown(velocity: Vec2, from_ship: Vec2) -> Vec2 {
    (velocity + from_ship * fx!(0.001)).clamp_length(fx!(0.3))
}

pub fn particles(
    &Counts {
        moving, resting, ..
    }: &Counts,
) -> impl Iterator<Item = Particle> + use<> {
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

#[derive(State, Clone, Copy, PartialEq)]
#[state(crate = instep_core)]
pub struct Ship {
    seat: Seat,
    at: Vec2,
}

impl Ship {
    pub fn new(seat: u8) -> Self {
        Self {
            seat: Seat::new(seat),
            at: Vec2::from_ints(300 * i32::from(seat) - 150, 0),
        }
    }

    pub fn steer(&mut self, pad: Pad) {
        let leash = Vec2::splat(HALF / 2);
        self.at = (self.at + pad.stick() * fx!(0.2)).clamp(-leash, leash);
    }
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
        cx.spawn(Ship::new(seat.get()));
    }

    fn tick(phases: &mut Phases<'_, Self>) {
        if phases.world().settings().is_naive {
            return phases.tick_all();
        }
        let grid = Grid::of(phases.world().all::<Ship>().map(|(_, ship)| ship));
        phases.run((
            Ship::tick,
            |particle: &mut Particle, cx: &mut Cx<'_, Self>| {
                if grid.has_wind(particle.at) {
                    cx.all::<Ship>().for_each(|(_, ship)| particle.feel(ship));
                }
                particle.drift();
            },
        ));
    }

    fn bot(_: &World<Self>, _: Seat, tick: Tick) -> Pad {
        Pad::NEUTRAL.with_stick((tick.get() * 37) as i8, (tick.get() * 59) as i8)
    }
}

impl Entity<Swarm> for Ship {
    type Message = ();

    fn tick(&mut self, cx: &mut Cx<'_, Swarm>) {
        self.steer(*cx.input(self.seat));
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
        cx.all::<Ship>().for_each(|(_, ship)| self.feel(ship));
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

/// Two players among 10,000 moving particles. With no `inputs` they are bots, whose sticks move on
/// every tick.
pub fn large_match(inputs: &[Vec<Pad>], is_naive: bool) -> anyhow::Result<Match<PlainSwarm>> {
    let counts = Counts {
        moving: 10_000,
        resting: 0,
        is_naive,
    };
    let (rules, plain) = (Rules::with_assets::<Swarm>(()), PlainSwarm::new(&counts));
    let settings = state::to_bytes(&counts);
    let ours = Stepped::new(rules.start(0, &settings)?);
    let large = Match::of(&rules, inputs).against(settings, plain.clone());
    let scripts = large.scripts.each_ref();
    plain.check_against(ours, scripts.map(|it| &it[..it.len().min(CHECKED_TICKS)]))?;
    Ok(large)
}

/// Two players who each move their stick five times a second.
pub fn calm_inputs() -> Vec<Vec<Pad>> {
    let mut rng = fastrand::Rng::with_seed(0);
    let mut held = |_| [Pad::NEUTRAL.with_stick(rng.i8(..), rng.i8(..)); 12];
    let mut script = || (0..600).flat_map(&mut held).collect();
    vec![script(), script()]
}
