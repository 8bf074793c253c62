//! Whether many entities come and go in time proportional to their number.

use std::sync::Arc;

use instep_core::{Cx, Entity, Game, Hook, Pad, Seat, State, Vec2, World};
use instep_core::{TickInput, TickOutput, fx};

use crate::measure::{Row, interleave, time};
use crate::player::seating;
use crate::swarm::Particle;

/// A rocket bursts into as many particles as the settings say, and they last for one tick. A player
/// who joins gets as many, each spawned and then edited.
struct Fireworks;

#[derive(State)]
#[state(crate = instep_core)]
struct Rocket;

const SPARK: Particle = Particle {
    at: Vec2::ZERO,
    velocity: Vec2::ONE,
};

impl Game for Fireworks {
    const NAME: &'static str = "fireworks";

    type Entities = (Rocket, Particle);
    type Input = Pad;
    type Cue = ();
    type Assets = ();
    type Settings = u32;
    type Player = ();

    fn start(cx: &mut Hook<'_, Self>) {
        // With the same ids every time, the processor would learn the branches of the shorter sort.
        for _ in 0..cx.seed() {
            let dud = cx.spawn(Rocket);
            cx.remove(dud);
        }
        cx.spawn(Rocket);
    }

    fn joined(_: Seat, cx: &mut Hook<'_, Self>) {
        for _ in 0..*cx.settings() {
            let spark = cx.spawn(SPARK);
            cx.edit(spark, |spark| spark.at.x = fx!(1));
        }
    }
}

impl Entity<Fireworks> for Rocket {
    type Message = ();

    fn tick(&mut self, cx: &mut Cx<'_, Fireworks>) {
        (0..*cx.settings()).for_each(|_| _ = cx.spawn(SPARK));
        cx.despawn();
    }
}

impl Entity<Fireworks> for Particle {
    type Message = ();

    fn tick(&mut self, cx: &mut Cx<'_, Fireworks>) {
        cx.despawn();
    }
}

/// The time for each of 100,000 particles and of 10,000, on the tick with `input` after so many.
fn row(name: &str, ticks_before: u32, input: &TickInput) -> Row {
    let [mut large, mut small] = [100_000, 10_000].map(|count| {
        let start = move |seed| World::<Fireworks>::new(seed, count, Arc::new(()));
        let (mut world, mut output, mut seeds) = (start(0), TickOutput::default(), 0..);
        move || {
            let mut tick = |seed| {
                world.clone_from(&start(seed));
                (0..ticks_before).for_each(|_| world.step(&TickInput::default(), &mut output));
                time(|| world.step(input, &mut output))
            };
            // The other side's turn has emptied the caches.
            tick(0);
            let seeds = seeds.by_ref().take(100_000 / count as usize);
            seeds.map(tick).sum::<f64>() / 100.0
        }
    });
    let times = interleave([&mut large, &mut small]);
    Row::new(name, "ns/entity", times, "10,000 entities, not 100,000")
}

pub fn rows() -> Vec<Row> {
    vec![
        row("spawn", 0, &TickInput::default()),
        row("despawn", 1, &TickInput::default()),
        row("spawn-in-hook", 2, &seating()),
    ]
}
