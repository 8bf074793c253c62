//! The same race as one would write it on rapier alone, with its own ray-cast vehicle.

use std::hint::black_box;

use instep_core::Fx;
use instep_physics3d::{Progress, Vec3};
use rapier3d_f64::control::{DynamicRayCastVehicleController, WheelTuning};
use rapier3d_f64::prelude::{
    ColliderBuilder, PhysicsWorld, Pose, QueryFilter, RigidBodyBuilder, Rotation, TriMeshFlags,
    Vector,
};

use super::{CARS, GRAVITY, Scene, aim};

pub struct Race<'a> {
    scene: &'a Scene,
    world: PhysicsWorld,
    cars: Vec<(DynamicRayCastVehicleController, Progress)>,
}

fn vector(vector: Vec3) -> Vector {
    Vector::from_array(vector.to_f64())
}

impl<'a> Race<'a> {
    pub fn new(scene: &'a Scene) -> anyhow::Result<Self> {
        let mut world = PhysicsWorld {
            gravity: vector(GRAVITY),
            ..PhysicsWorld::default()
        };
        // One mesh with no parent is the cheapest way to hold a level, and clones share it.
        let corners = scene
            .terrain
            .meshes()
            .iter()
            .flat_map(|mesh| mesh.vertices());
        let corners = Vec::from_iter(corners.copied().map(vector));
        let triangles = (0..corners.len() as u32)
            .step_by(3)
            .map(|at| [at, at + 1, at + 2])
            .collect();
        (world.colliders).insert(ColliderBuilder::trimesh_with_flags(
            corners,
            triangles,
            TriMeshFlags::FIX_INTERNAL_EDGES,
        )?);

        let (tuning, mut cars) = (&scene.tuning, Vec::new());
        let springs = WheelTuning {
            suspension_stiffness: 40.0,
            suspension_compression: 3.5,
            suspension_damping: 3.5,
            friction_slip: 1.5,
            max_suspension_force: 1e5,
            ..WheelTuning::default()
        };
        for spot in (0..CARS).map(|number| scene.track.grid(number)) {
            let (body, rounding) = (tuning.body(spot), tuning.rounding.to_f64());
            let pose = Pose::from_parts(
                vector(body.position),
                Rotation::from_array(body.rotation.to_f64()).normalize(),
            );
            let handle = world.bodies.insert(RigidBodyBuilder::dynamic().pose(pose));
            let half = vector(tuning.size) / 2.0 - rounding;
            let hull = ColliderBuilder::round_cuboid(half.x, half.y, half.z, rounding);
            let hull = hull
                .mass(tuning.mass.to_f64())
                .friction(body.friction.to_f64());
            world
                .colliders
                .insert_with_parent(hull, handle, &mut world.bodies);
            let mut car = DynamicRayCastVehicleController::new(handle);
            (car.index_up_axis, car.index_forward_axis) = (2, 0);
            for wheel in &tuning.wheels {
                let travel = tuning.suspension.travel.to_f64();
                car.add_wheel(
                    vector(wheel.at),
                    -Vector::Z,
                    -Vector::Y,
                    travel,
                    wheel.radius.to_f64(),
                    &springs,
                );
            }
            cars.push((car, Progress::new(&scene.track, spot.distance)));
        }
        Ok(Self { scene, world, cars })
    }

    pub fn tick(&mut self) {
        let (Self { scene, world, cars }, seconds) = (self, 1.0 / 60.0);
        for ((car, progress), number) in cars.iter_mut().zip(0..) {
            let body = &world.bodies[car.chassis];
            let at = body
                .translation()
                .to_array()
                .map(|x| Fx::from_bits((x * Fx::ONE.to_bits() as f64) as i64));
            progress.update(&scene.track, Vec3::from_array(at));
            let (target, speed) = aim(&scene.track, number, progress);
            let way = body.position().inverse_transform_point(vector(target));
            let throttle = (speed.to_f64() - body.linvel().length()).clamp(0.0, 1.0);
            for (wheel, tuned) in car.wheels_mut().iter_mut().zip(&scene.tuning.wheels) {
                wheel.engine_force = throttle * 2000.0;
                wheel.steering = if tuned.steers {
                    5.2 * way.y / way.length_squared()
                } else {
                    0.0
                };
            }
            let others = QueryFilter::exclude_dynamic();
            let dispatcher = world.narrow_phase.query_dispatcher();
            let queries = (world.broad_phase).as_query_pipeline_mut(
                dispatcher,
                &mut world.bodies,
                &mut world.colliders,
                others,
            );
            car.update_vehicle(seconds, queries);
        }
        world.step();
        let phases = (world.broad_phase.clone(), world.narrow_phase.clone());
        black_box((world.islands.clone(), phases));
        black_box((world.bodies.clone(), world.colliders.clone()));
    }

    pub fn driven(&self) -> Fx {
        self.cars
            .iter()
            .map(|(_, progress)| progress.distance)
            .sum()
    }
}
