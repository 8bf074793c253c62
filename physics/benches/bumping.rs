//! A tick with its snapshot, beside plain rapier with a kept world that is cloned on every tick.
//!
//! `cargo bench -p instep-physics --features baseline`

#[allow(dead_code, reason = "shared with the tests")]
#[path = "../tests/physics/sandbox.rs"]
mod sandbox;
#[allow(dead_code, reason = "shared with the tests")]
#[path = "../tests/physics/scenes.rs"]
mod scenes;

use std::hint::black_box;
use std::time::{Duration, Instant};

use instep_core::{Angle, AnyWorld, Fx, TickInput, TickOutput, Vec2, World, fx};
use instep_physics::{Body, Shape};
use rapier2d_f64::prelude::{
    CoefficientCombineRule, ColliderBuilder, PhysicsWorld, RigidBodyBuilder, Vector,
};
use sandbox::{Sandbox, Scene, Thing};

const TICKS: usize = 600;
const REPEATS: usize = 5;

fn main() {
    println!(
        "| Scene | Touching | Last speeds | instep | rapier | Ratio | instep bytes | rapier bytes | Ratio |"
    );
    println!("|---|---|---|---|---|---|---|---|---|");
    for count in [10, 100, 1000] {
        compare(
            &format!("{count} bumping, 9 m² each"),
            &scenes::bumping(count, fx!(9)),
        );
    }
    for count in [100, 1000] {
        compare(
            &format!("{count} bumping, 3 m² each"),
            &scenes::bumping(count, fx!(3)),
        );
    }
    compare(
        "grinding",
        &scenes::grinding(Shape::rectangle(fx!(4), Fx::ONE)),
    );
    compare("pile-up", &scenes::pile_up());
    compare("stack of ten", &scenes::stack());
    compare("thin wall", &scenes::thin_wall(Angle::ZERO));
}

fn compare(name: &str, scene: &Scene) {
    let (mut our_times, mut their_times) = (Times::default(), Times::default());
    let runs = (0..REPEATS).map(|_| {
        (
            run_ours(scene, &mut our_times),
            run_theirs(scene, &mut their_times),
        )
    });
    let ((ours, touching), theirs) = runs.reduce(|_, last| last).expect("there are repeats");
    let (our_time, their_time) = (our_times.mean_micros(), their_times.mean_micros());
    // The two runs part ways, so show whether they are still as lively as each other.
    let our_speeds = ours
        .all::<Thing>()
        .map(|(_, thing)| thing.body.velocity.length().to_f64());
    let their_speeds = theirs.bodies.iter().map(|(_, body)| body.linvel().length());
    let count = scene.bodies.len();
    let (our_speed, their_speed) = (
        our_speeds.sum::<f64>() / count as f64,
        their_speeds.sum::<f64>() / count as f64,
    );
    let our_bytes = (&ours as &dyn AnyWorld).snapshot().len();
    let their_bytes = postcard::to_stdvec(&theirs)
        .expect("rapier's world serialises")
        .len();
    println!(
        "| {name} | {}% | {our_speed:.1}, {their_speed:.1} | {our_time:.0} µs | {their_time:.0} µs | {:.2} | {our_bytes} | {their_bytes} | {:.2} |",
        100 * touching / (count * TICKS),
        our_time / their_time,
        our_bytes as f64 / their_bytes as f64,
    );
}

/// The last world, and how many bodies touched something, summed over the ticks.
fn run_ours(scene: &Scene, times: &mut Times) -> (World<Sandbox>, usize) {
    let mut world = scene.clone().start().world;
    let (mut saved, mut output) = (AnyWorld::duplicate(&world), TickOutput::default());
    let mut touching = 0;
    for tick in 0..TICKS {
        times.time(tick, || {
            output.cues.clear();
            world.step(&TickInput::default(), &mut output);
            saved.copy_from(&world);
        });
        touching += world
            .all::<Thing>()
            .filter(|(_, thing)| thing.body.touching().next().is_some())
            .count();
    }
    (world, touching)
}

fn run_theirs(scene: &Scene, times: &mut Times) -> PhysicsWorld {
    let mut world = kept_world(scene);
    for tick in 0..TICKS {
        times.time(tick, || {
            world.step();
            let PhysicsWorld {
                islands,
                broad_phase,
                narrow_phase,
                bodies,
                colliders,
                ..
            } = &world;
            black_box((islands.clone(), broad_phase.clone(), narrow_phase.clone()));
            black_box((bodies.clone(), colliders.clone()));
        });
    }
    world
}

/// The quickest that each tick has been. Both simulations are deterministic, so whatever a repeat
/// takes beyond that is noise.
struct Times([Duration; TICKS]);

impl Default for Times {
    fn default() -> Self {
        Self([Duration::MAX; TICKS])
    }
}

impl Times {
    fn time(&mut self, tick: usize, work: impl FnOnce()) {
        let start = Instant::now();
        work();
        self.0[tick] = self.0[tick].min(start.elapsed());
    }

    fn mean_micros(&self) -> f64 {
        self.0.iter().sum::<Duration>().as_secs_f64() * 1e6 / TICKS as f64
    }
}

fn vector(vector: Vec2) -> Vector {
    Vector::new(vector.x.to_f64(), vector.y.to_f64())
}

/// The same scene in rapier, with its default settings.
fn kept_world(scene: &Scene) -> PhysicsWorld {
    let mut world = PhysicsWorld {
        gravity: vector(scene.gravity),
        ..PhysicsWorld::default()
    };
    for wall in scene.terrain.walls() {
        let points = wall.points().iter().copied().map(vector).collect();
        world
            .colliders
            .insert(ColliderBuilder::polyline(points, None));
    }
    for (number, body) in scene.bodies.iter().enumerate() {
        let mut rigid = RigidBodyBuilder::dynamic()
            .translation(vector(body.position))
            .rotation(body.angle.to_radians().to_f64())
            .linvel(vector(body.velocity))
            .build();
        rigid.add_force(
            scene
                .thrusts
                .get(number)
                .copied()
                .map_or(Vector::ZERO, vector),
            true,
        );
        let handle = world.bodies.insert(rigid);
        world
            .colliders
            .insert_with_parent(collider(body), handle, &mut world.bodies);
    }
    world
}

fn collider(body: &Body) -> ColliderBuilder {
    let shape = match body.shape {
        Shape::Circle { radius } => ColliderBuilder::ball(radius.to_f64()),
        Shape::Rectangle { size } => {
            ColliderBuilder::cuboid(size.x.to_f64() / 2.0, size.y.to_f64() / 2.0)
        }
        _ => unreachable!("the measured scenes have only balls and boxes"),
    };
    shape
        .density(body.density.to_f64())
        .friction(body.friction.to_f64())
        .friction_combine_rule(CoefficientCombineRule::Min)
        .restitution(body.bounciness.to_f64())
        .restitution_combine_rule(CoefficientCombineRule::Max)
}
