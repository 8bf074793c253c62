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

use instep_core::{Angle, AnyWorld, Fx, TickInput, TickOutput, Vec2, fx};
use instep_physics::{Body, Shape};
use rapier2d_f64::prelude::{
    CoefficientCombineRule, ColliderBuilder, PhysicsWorld, RigidBodyBuilder, Vector,
};
use sandbox::Scene;

const TICKS: usize = 900;
/// The two take turns of this many ticks, and the median turn counts.
const TURN: usize = 10;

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
    let (mut ours, mut theirs) = (scene.clone().start().world, kept_world(scene));
    let (mut saved, mut output) = (AnyWorld::duplicate(&ours), TickOutput::default());
    let (mut our_times, mut their_times, mut touching) = (Vec::new(), Vec::new(), 0);
    for _ in 0..TICKS / TURN {
        our_times.push(turn(|| {
            output.cues.clear();
            ours.step(&TickInput::default(), &mut output);
            saved.copy_from(&ours);
        }));
        their_times.push(turn(|| {
            theirs.step();
            let PhysicsWorld {
                islands,
                broad_phase,
                narrow_phase,
                bodies,
                colliders,
                ..
            } = &theirs;
            black_box((islands.clone(), broad_phase.clone(), narrow_phase.clone()));
            black_box((bodies.clone(), colliders.clone()));
        }));
        let things = ours.all::<sandbox::Thing>();
        touching += things
            .filter(|(_, thing)| thing.body.touching().next().is_some())
            .count();
    }
    let (our_time, their_time) = (median_micros(our_times), median_micros(their_times));
    // The two runs part ways, so show that they are still about as lively as each other.
    let count = scene.bodies.len() as f64;
    let our_speed = ours
        .all::<sandbox::Thing>()
        .map(|(_, thing)| thing.body.velocity.length().to_f64())
        .sum::<f64>()
        / count;
    let their_speed = theirs
        .bodies
        .iter()
        .map(|(_, body)| body.linvel().length())
        .sum::<f64>()
        / count;
    let our_bytes = saved.snapshot().len();
    let their_bytes = postcard::to_stdvec(&theirs)
        .expect("rapier's world serialises")
        .len();
    println!(
        "| {name} | {}% | {our_speed:.1}, {their_speed:.1} | {our_time:.0} µs | {their_time:.0} µs | {:.2} | {our_bytes} | {their_bytes} | {:.2} |",
        100 * touching / (scene.bodies.len() * TICKS / TURN),
        our_time / their_time,
        our_bytes as f64 / their_bytes as f64,
    );
}

/// The mean time of a tick over one turn.
fn turn(mut tick: impl FnMut()) -> Duration {
    let start = Instant::now();
    (0..TURN).for_each(|_| tick());
    start.elapsed() / TURN as u32
}

fn median_micros(mut times: Vec<Duration>) -> f64 {
    times.sort_unstable();
    times[times.len() / 2].as_secs_f64() * 1e6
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
