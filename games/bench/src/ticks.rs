//! What one tick of a large world costs.

use std::hint::black_box;
use std::sync::Arc;

use instep_core::{Cx, Entity, Game, Hook, Pad, State, TickInput, TickOutput, Vec2, World};
use xxhash_rust::xxh3::xxh3_64;

use crate::measure::{Row, interleave, time};
use crate::swarm::{Counts, Particle, Swarm, particles};

/// The swarm's particles, doing nothing but move.
struct Plain;

impl Game for Plain {
    const NAME: &'static str = "plain";

    type Entities = (Particle,);
    type Input = Pad;
    type Cue = ();
    type Assets = ();
    type Settings = Counts;
    type Player = ();

    fn start(cx: &mut Hook<'_, Self>) {
        particles(cx.settings()).for_each(|particle| _ = cx.spawn(particle));
    }
}

impl Entity<Plain> for Particle {
    type Message = ();

    #[inline]
    fn tick(&mut self, _: &mut Cx<'_, Plain>) {
        self.drift();
    }

    #[inline]
    fn position(&self) -> Option<Vec2> {
        Some(self.at)
    }
}

fn world<G: Game<Settings = Counts, Assets = ()>>(moving: u32, resting: u32) -> World<G> {
    let counts = Counts {
        moving,
        resting,
        is_naive: true,
    };
    World::new(0, counts, Arc::new(()))
}

/// Something that gives the microseconds of one call of `tick`, as the mean of so many. The two
/// sides of a comparison should take about equally long, to be interrupted equally often.
fn timed(ticks: u32, mut tick: impl FnMut()) -> impl FnMut() -> f64 {
    move || {
        // The other side's turn has emptied the caches.
        tick();
        time(|| (0..ticks).for_each(|_| tick())) / f64::from(ticks)
    }
}

fn stepping<G: Game>(mut world: World<G>) -> impl FnMut() {
    let (input, mut output) = (TickInput::default(), TickOutput::default());
    move || black_box(&mut world).step(&input, &mut output)
}

fn with_snapshot_and_hash(mut world: World<Plain>) -> impl FnMut() {
    let (input, mut output, mut snapshot) =
        (TickInput::default(), TickOutput::default(), world.clone());
    move || {
        world.step(&input, &mut output);
        snapshot.clone_from(&world);
        black_box((world.hash(), &snapshot));
    }
}

pub fn overhead() -> Row {
    let mut particles: Vec<_> = particles(&Counts {
        moving: 10_000,
        ..Counts::default()
    })
    .collect();
    let mut copy = particles.clone();
    let by_hand = move || {
        particles.iter_mut().for_each(Particle::drift);
        copy.copy_from_slice(&particles);
        black_box((
            xxh3_64(Particle::plain_bytes(&particles).expect("a particle is four numbers")),
            &copy,
        ));
    };
    let times = interleave([
        &mut timed(10, with_snapshot_and_hash(world(10_000, 0))),
        &mut timed(10, by_hand),
    ]);
    Row::new(
        "tick-overhead",
        "µs",
        times,
        "a loop over a Vec, a copy and xxh3",
    )
}

pub fn growth() -> Row {
    let [mut large, mut small] = [100_000, 10_000]
        .map(|moving| timed(100_000 / moving, stepping(world::<Swarm>(moving, 0))));
    let [large, small] = interleave([&mut large, &mut small]);
    Row::new(
        "growth",
        "ns/entity",
        [large / 100.0, small / 10.0],
        "a tick of 10,000 entities, not 100,000",
    )
}

pub fn rest() -> Row {
    let [mut resting, mut moving] = [(0, 100_000), (100_000, 0)]
        .map(|(moving, resting)| timed(1, stepping(world::<Swarm>(moving, resting))));
    Row::new(
        "rest",
        "µs",
        interleave([&mut resting, &mut moving]),
        "a tick of 100,000 entities that move, not rest",
    )
}
