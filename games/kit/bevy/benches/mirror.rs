//! What mirroring costs, beside a plain query: `cargo bench -p instep-bevy`. It fails if that is over
//! twice as much as a query that writes the same transforms.

use std::process::ExitCode;
use std::time::{Duration, Instant};

use bevy_app::App;
use bevy_ecs::prelude::Component;
use bevy_math::Vec3;
use bevy_transform::components::Transform;
use instep::net::Picture;
use instep::{Rules, TickInput, TickOutput, prelude::*};
use instep_bevy::{InstepPlugin, show};

const ENTITIES: i32 = 10_000;
const MOVING_ONE_IN: i32 = 20;
const FRAMES: usize = 2000;

struct Field;

#[derive(State, Clone, Copy)]
struct Mote {
    at: Vec2,
    velocity: Vec2,
}

impl Game for Field {
    const NAME: &'static str = "field";
    type Entities = (Mote,);
    type Input = Pad;
    type Cue = ();
    type Assets = ();
    type Settings = ();
    type Player = ();

    fn start(cx: &mut Hook<Self>) {
        for index in 0..ENTITIES {
            let velocity = Vec2::X * i32::from(index % MOVING_ONE_IN == 0);
            cx.spawn(Mote {
                at: Vec2::Y * index,
                velocity,
            });
        }
    }
}

impl Entity<Field> for Mote {
    type Message = ();

    fn tick(&mut self, _: &mut Cx<Field>) {
        self.at += self.velocity;
    }

    fn position(&self) -> Option<Vec2> {
        Some(self.at)
    }
}

/// What a Bevy game keeps to smooth a fixed time step.
#[derive(Component)]
struct Simulated {
    previous: Vec3,
    current: Vec3,
}

fn main() -> ExitCode {
    let mut current = Rules::of::<Field>().unwrap().start(1, &[]).unwrap();
    let mut previous = current.duplicate();
    let mut app = App::new();
    app.add_plugins(InstepPlugin::<Field>::default().mirror::<Mote>());

    let mut plain = bevy_ecs::world::World::new();
    for (_, mote) in current.typed::<Field>().all::<Mote>() {
        let [previous, step] =
            [mote.at, mote.velocity].map(|it| instep_bevy::vec3(it.extend(Fx::ZERO)));
        plain.spawn((
            Simulated {
                previous,
                current: previous + step,
            },
            Transform::default(),
        ));
    }
    let mut query = plain.query::<(&Simulated, &mut Transform)>();

    // In turns, so that all three meet the same caches and the same load.
    let mut times = [const { Vec::new() }; 3];
    for _ in 0..FRAMES {
        previous.copy_from(&*current);
        current.step(&TickInput::default(), &mut TickOutput::default());
        let picture = Picture::new([&*previous, &*current, &*current], 0.5, &[]);
        times[0].push(time(|| show::<Field>(app.world_mut(), Some(picture), [])));
        times[1].push(time(|| {
            for (it, mut transform) in query.iter_mut(&mut plain) {
                transform.translation = it.previous.lerp(it.current, picture.blend);
            }
        }));
        times[2].push(time(|| {
            for (it, mut transform) in query
                .iter_mut(&mut plain)
                .filter(|(it, _)| it.previous != it.current)
            {
                transform.translation = it.previous.lerp(it.current, picture.blend);
            }
        }));
    }
    let [mirror, all, moved] = times.map(|mut times| {
        times.sort_unstable();
        times[FRAMES / 2].as_secs_f64() * 1e6
    });
    println!(
        "mirroring {ENTITIES} entities, of which one in {MOVING_ONE_IN} moves: {mirror:.1} µs"
    );
    println!(
        "a query that writes every transform: {all:.1} µs, ratio {:.2}",
        mirror / all
    );
    println!(
        "one that writes only those that moved: {moved:.1} µs, ratio {:.2}",
        mirror / moved
    );
    ExitCode::from(u8::from(mirror > 2.0 * moved))
}

fn time(work: impl FnOnce()) -> Duration {
    let start = Instant::now();
    work();
    start.elapsed()
}
