//! A tick of twelve cars that bump on 200,000 triangles, with its snapshot and hash, beside a rapier
//! world that is kept and cloned.

mod baseline;

use std::hint::black_box;
use std::sync::Arc;

use anyhow::ensure;
use instep_core::{
    Angle, Assets, Cx, Entity, Files, Fx, Game, Hook, Pad, Phases, State, TickInput, TickOutput,
    World, fx,
};
use instep_physics3d::{
    Body, Mesh, Pedals, Physical, PhysicsPhase, Progress, Space, Terrain, Track, Tuning, Vec3,
    Vehicle,
};

use crate::measure::{ROUNDS, Row, interleave_means, time};

const CARS: u32 = 12;
const TRIANGLES: usize = 200_000;
/// Of each round. The rounds go on from each other, for some three laps.
const TICKS: u32 = 200;
const GRAVITY: Vec3 = Vec3::from_ints(0, 0, -10);

#[derive(State)]
#[state(crate = instep_core)]
struct Scene {
    track: Track,
    /// The track's, in smaller triangles.
    terrain: Terrain,
    tuning: Tuning,
}

impl Assets for Scene {}

pub fn row() -> anyhow::Result<Row> {
    let files = Files::default()
        .with("ring.toml", include_str!("ring.toml"))
        .with("car.toml", include_str!("car.toml"));
    let (track, tuning) = (
        Track::read(&files, "ring.toml")?,
        Tuning::read(&files, "car.toml")?,
    );
    let scene = Arc::new(Scene {
        terrain: subdivided(track.terrain())?,
        track,
        tuning,
    });

    let mut world = World::<Ring>::new(1, (), scene.clone());
    let (input, mut output, mut snapshot) =
        (TickInput::default(), TickOutput::default(), world.clone());
    let mut ours = || {
        world.step(&input, &mut output);
        snapshot.clone_from(&world);
        black_box((world.hash(), &snapshot));
    };
    let mut theirs = baseline::Race::new(&scene)?;
    // The first tick of each builds its index.
    ours();
    theirs.tick();
    let mean = |tick: &mut dyn FnMut()| time(|| (0..TICKS).for_each(|_| tick())) / f64::from(TICKS);
    let times = interleave_means([&mut || mean(&mut ours), &mut || mean(&mut || theirs.tick())]);

    let driven = [
        world
            .all::<Car>()
            .map(|(_, car)| car.progress.distance)
            .sum::<Fx>(),
        theirs.driven(),
    ];
    let expected = Fx::from(CARS * TICKS * ROUNDS as u32 / Ring::TICK_RATE) * 15;
    ensure!(
        driven.iter().all(|&it| it > expected),
        "the cars did not race: they drove {driven:?} m"
    );
    Ok(Row::new(
        "physics-cars",
        "µs",
        times,
        "rapier3d, kept and cloned",
    ))
}

/// Halves triangles across their longest side, the largest first, until there are enough.
fn subdivided(terrain: &Terrain) -> anyhow::Result<Terrain> {
    let sized =
        |mesh: usize, [a, b, c]: [Vec3; 3]| ((b - a).cross(c - a).length(), mesh, [a, b, c]);
    let mut all = std::collections::BinaryHeap::new();
    for (number, mesh) in terrain.meshes().iter().enumerate() {
        all.extend(
            mesh.triangles()
                .iter()
                .map(|it| sized(number, it.map(|corner| mesh.vertices()[corner as usize]))),
        );
    }
    while all.len() < TRIANGLES
        && let Some((_, mesh, [a, b, c])) = all.pop()
    {
        let turns = [[a, b, c], [b, c, a], [c, a, b]].into_iter();
        let [a, b, c] = turns
            .max_by_key(|it| it[0].distance(it[1]))
            .expect("there are three");
        all.extend([[a, (a + b) / 2, c], [(a + b) / 2, b, c]].map(|half| sized(mesh, half)));
    }
    let meshes = terrain.meshes().iter().enumerate().map(|(number, mesh)| {
        let corners = Vec::from_iter(all.iter().filter(|it| it.1 == number).flat_map(|it| it.2));
        let triangles = (0..corners.len() as u32)
            .step_by(3)
            .map(|at| [at, at + 1, at + 2])
            .collect();
        Ok(Mesh::new(corners, triangles)?.with_surface(&mesh.surface))
    });
    meshes.collect::<anyhow::Result<Vec<_>>>().map(Terrain::new)
}

/// Where a car aims, and how fast it wants to go. The last on the grid is the quickest, and all
/// weave, so they keep meeting.
fn aim(track: &Track, number: u32, progress: &Progress) -> (Vec3, Fx) {
    let weave = Angle::from_radians(progress.distance / 40 + Fx::from(number)).sin() * 5;
    (
        track.place(progress.distance + 14, weave),
        fx!(24) + Fx::from(number) / 2,
    )
}

struct Ring;

#[derive(State)]
#[state(crate = instep_core)]
struct Car {
    number: u32,
    body: Body,
    vehicle: Vehicle,
    progress: Progress,
}

fn space(scene: &Scene) -> Space {
    Space::new()
        .with_gravity(GRAVITY)
        .with_terrain(&scene.terrain)
}

impl Game for Ring {
    const NAME: &'static str = "ring";

    type Entities = (Car,);
    type Input = Pad;
    type Cue = ();
    type Assets = Scene;
    type Settings = ();
    type Player = ();

    fn start(cx: &mut Hook<'_, Self>) {
        let Scene { track, tuning, .. } = cx.assets();
        for number in 0..CARS {
            let spot = track.grid(number);
            let (body, progress) = (tuning.body(spot), Progress::new(track, spot.distance));
            cx.spawn(Car {
                number,
                body,
                vehicle: Vehicle::new(tuning),
                progress,
            });
        }
    }

    fn tick(phases: &mut Phases<'_, Self>) {
        phases.tick_all();
        phases.physics::<(Car,)>(&space(phases.world().assets()));
    }
}

impl Entity<Ring> for Car {
    type Message = ();

    fn tick(&mut self, cx: &mut Cx<'_, Ring>) {
        let scene = cx.assets();
        self.progress.update(&scene.track, self.body.position);
        let (target, speed) = aim(&scene.track, self.number, &self.progress);
        let pedals = Pedals {
            steer: self.vehicle.steer_towards(&self.body, target),
            throttle: (speed - self.body.velocity.length()).max(Fx::ZERO),
            ..Pedals::default()
        };
        (self.vehicle).drive(
            &mut self.body,
            &scene.tuning,
            pedals,
            &space(scene),
            Ring::TICK_RATE,
        );
    }
}

impl Physical<Ring> for Car {
    fn body(&self) -> &Body {
        &self.body
    }

    fn body_mut(&mut self) -> &mut Body {
        &mut self.body
    }
}
