//! A tick of 2D bodies with its snapshot and hash, beside a rapier world that is kept and cloned.

mod scenes;

use std::hint::black_box;
use std::sync::Arc;

use instep_core::{
    Cx, Entity, Fx, Game, Hook, Pad, Phases, State, TickInput, TickOutput, Vec2, World, fx,
};
use instep_physics::{Body, Physical, PhysicsPhase, Shape};
use rapier2d_f64::prelude::{
    CoefficientCombineRule, ColliderBuilder, PhysicsWorld, RigidBodyBuilder, Vector,
};

use self::scenes::Scene;
use crate::measure::{ROUNDS, Row, time};

/// So many ticks are timed together, as one may take little longer than reading the clock.
const BATCH: usize = 4;

/// The worst of three scenes in which everything presses on something, and then each of them.
pub fn heap() -> Vec<Row> {
    let plank = Shape::rectangle(fx!(4), Fx::ONE);
    let mut rows = vec![
        compare("physics-stack", scenes::stack(), 600),
        compare("physics-pile-up", scenes::pile_up(), 600),
        compare("physics-grinding", scenes::grinding(plank), 600),
    ];
    let worst = rows.iter().max_by(|a, b| a.ratio.total_cmp(&b.ratio));
    let worst = worst.expect("there are scenes");
    let times = [worst.instep, worst.baseline];
    rows.insert(0, Row::new("physics-heap", "µs", times, &worst.against));
    rows
}

pub fn bumping() -> Vec<Row> {
    vec![
        compare("physics-bumping", scenes::bumping(1000, fx!(9)), 60),
        compare("physics-crowded", scenes::bumping(1000, fx!(3)), 60),
    ]
}

/// The mean of a scene's first `ticks`. Both sides are deterministic, so whatever a tick takes beyond
/// its quickest run is noise.
fn compare(name: &str, scene: Scene, ticks: usize) -> Row {
    let scene = Arc::new(scene);
    let mut quickest = [(); 2].map(|()| vec![f64::MAX; ticks / BATCH]);
    for _ in 0..ROUNDS {
        let sides: [&mut dyn FnMut(); 2] = [&mut ours(&scene), &mut theirs(&scene)];
        for (tick, batches) in sides.into_iter().zip(&mut quickest) {
            for batch in batches {
                *batch = batch.min(time(|| (0..BATCH).for_each(|_| tick())));
            }
        }
    }
    let times = quickest.map(|batches| batches.iter().sum::<f64>() / ticks as f64);
    Row::new(name, "µs", times, "rapier2d, kept and cloned")
}

fn ours(scene: &Arc<Scene>) -> impl FnMut() {
    let mut world = World::<Heap>::new(1, (), scene.clone());
    let (input, mut output, mut snapshot) =
        (TickInput::default(), TickOutput::default(), world.clone());
    move || {
        world.step(&input, &mut output);
        snapshot.clone_from(&world);
        black_box((world.hash(), &snapshot));
    }
}

/// The same scene in rapier, with its default settings, by which it puts what rests to sleep.
fn theirs(scene: &Scene) -> impl FnMut() {
    let vector = |vector: Vec2| Vector::new(vector.x.to_f64(), vector.y.to_f64());
    let mut world = PhysicsWorld {
        gravity: vector(scene.gravity),
        ..PhysicsWorld::default()
    };
    for wall in scene.terrain.walls() {
        let points = wall.points().iter().copied().map(vector).collect();
        (world.colliders).insert(ColliderBuilder::polyline(points, None));
    }
    for (number, body) in scene.bodies.iter().enumerate() {
        let mut rigid = RigidBodyBuilder::dynamic()
            .translation(vector(body.position))
            .rotation(body.angle.to_radians().to_f64())
            .linvel(vector(body.velocity))
            .build();
        if let Some(&thrust) = scene.thrusts.get(number) {
            rigid.add_force(vector(thrust), true);
        }
        let handle = world.bodies.insert(rigid);
        (world.colliders).insert_with_parent(collider(body), handle, &mut world.bodies);
    }
    move || {
        world.step();
        let phases = (world.broad_phase.clone(), world.narrow_phase.clone());
        black_box((world.islands.clone(), phases));
        black_box((world.bodies.clone(), world.colliders.clone()));
    }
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

struct Heap;

#[derive(State)]
#[state(crate = instep_core)]
struct Thing {
    body: Body,
    thrust: Option<Vec2>,
}

impl Game for Heap {
    const NAME: &'static str = "heap";

    type Entities = (Thing,);
    type Input = Pad;
    type Cue = ();
    type Assets = Scene;
    type Settings = ();
    type Player = ();

    fn start(cx: &mut Hook<'_, Self>) {
        let scene = cx.assets();
        for (number, body) in scene.bodies.iter().cloned().enumerate() {
            let thrust = scene.thrusts.get(number).copied();
            cx.spawn(Thing { body, thrust });
        }
    }

    fn tick(phases: &mut Phases<'_, Self>) {
        let space = phases.world().assets().space();
        phases.tick_all();
        phases.physics::<(Thing,)>(&space);
    }
}

impl Entity<Heap> for Thing {
    type Message = ();

    fn tick(&mut self, _: &mut Cx<'_, Heap>) {
        if let Some(thrust) = self.thrust {
            self.body.push(thrust);
        }
    }
}

impl Physical<Heap> for Thing {
    fn body(&self) -> &Body {
        &self.body
    }

    fn body_mut(&mut self) -> &mut Body {
        &mut self.body
    }
}
