//! Shapes, contacts, sensors and casts.

use instep_core::prelude::*;
use instep_core::state;
use instep_physics3d::*;

use crate::sandbox::*;

/// Tiles of a metre from x = 0 to 40 that share no corners, as a modeller's pieces do not.
fn tiles() -> Vec<Mesh> {
    let tile = |at: i32| {
        quad(
            v(
                f64::from(at / 6),
                f64::from(at % 6) - 3.0 + f64::from(at / 6 % 3) * 0.3,
                0.0,
            ),
            Vec3::X,
            Vec3::Y,
        )
    };
    (0..240).map(tile).collect()
}

#[test]
fn every_shape_comes_to_rest_on_a_mesh_a_height_field_and_a_static_body() {
    let field = Mesh::height_field(
        v(-3.0, -3.0, 0.0),
        Vec2::splat(fx!(0.3)),
        21,
        &[Fx::ZERO; 441],
    )
    .unwrap();
    for (number, shape) in shapes().into_iter().enumerate() {
        for ground in [Some(floor()), Some(field.clone()), None] {
            let mut run = Run::new(GRAVITY, ground.clone());
            if ground.is_none() {
                run.add(
                    Body::new(Shape::cuboid(v(9.0, 9.0, 2.0)), -Vec3::Z)
                        .with_motion(Motion::Static),
                );
            }
            let id = run.add(Body::new(shape.clone(), v(0.1, 0.2, 2.0)));
            run.run(300);
            println!("shape {number}");
            assert_near(run.body(id).position, v(0.1, 0.2, 0.5), 0.03);
            assert_near(run.body(id).velocity, Vec3::ZERO, 0.01);
            assert_eq!(
                (run.thing(id).touches.len(), run.body(id).touching().count()),
                (1, 1)
            );
        }
    }
}

#[test]
fn no_shape_snags_on_the_seams_of_a_floor_at_any_speed() {
    for (number, shape) in shapes().into_iter().enumerate() {
        for speed in [1.0, 8.0, 30.0] {
            let mut run = Run::new(GRAVITY, tiles());
            let id = run.add(Body::new(shape.clone(), v(2.0, 0.0, 0.5)).with_friction(Fx::ZERO));
            run.run(30);
            run.edit(id, |thing| thing.body.velocity = v(speed, 0.0, 0.0));
            run.run(60);
            println!("shape {number} at {speed}");
            assert_near(run.body(id).position, v(2.0 + speed, 0.0, 0.5), 0.02);
        }
    }
}

#[test]
fn a_box_slides_up_a_ramp_and_is_stopped_by_a_step() {
    let slide = |obstacle: Mesh| {
        let mut run = Run::new(GRAVITY, [floor(), obstacle]);
        let id =
            run.add(Body::new(Shape::cuboid(Vec3::ONE), v(0.0, 0.0, 0.5)).with_friction(Fx::ZERO));
        run.run(30);
        run.edit(id, |thing| thing.body.velocity = Vec3::X * 8);
        run.run(60);
        run.body(id).position
    };
    assert!(slide(quad(v(3.0, -5.0, 0.0), v(20.0, 0.0, 4.0), Vec3::Y * 10)).x > fx!(7));
    assert_near(
        slide(quad(v(3.0, -5.0, 0.0), Vec3::Z, Vec3::Y * 10)),
        v(2.5, 0.0, 0.5),
        0.05,
    );
}

#[test]
fn a_stack_of_eight_boxes_stands() {
    let mut run = Run::on_floor();
    let boxes = (0..8).map(|level| {
        Body::new(
            Shape::cuboid(Vec3::ONE),
            v(0.0, 0.0, 0.5 + f64::from(level)),
        )
    });
    let top = boxes.map(|body| run.add(body)).last().unwrap();
    run.run(900);
    assert_near(run.body(top).position, v(0.0, 0.0, 7.5), 0.08);
    assert_near(run.body(top).velocity, Vec3::ZERO, 0.02);
}

#[test]
fn friction_holds_a_box_on_a_gentle_slope_and_not_on_a_steep_one() {
    let slid = |sideways: f64| {
        let mut run = Run::new(v(sideways, 0.0, -10.0), [floor()]);
        let id = run.add(Body::new(Shape::cuboid(v(2.0, 2.0, 1.0)), v(0.0, 0.0, 0.5)));
        run.run(120);
        run.body(id).position.x
    };
    assert_about(slid(4.0), 0.0, 0.01);
    assert_about(slid(6.0), 2.0, 0.1);
}

#[test]
fn a_bounce_keeps_the_share_of_the_height_that_it_should() {
    for (bounciness, bounces, height) in [(1.0, 10, 1.0), (0.5, 1, 0.25)] {
        let mut run = Run::on_floor();
        let id = run.add(
            Body::new(Shape::sphere(Fx::HALF), v(0.0, 0.0, 1.5)).with_bounciness(f(bounciness)),
        );
        while run.thing(id).touches.len() < bounces || run.body(id).velocity.z > Fx::ZERO {
            run.run(1);
        }
        assert_about(run.body(id).position.z - Fx::HALF, height, 0.02);
    }
}

#[test]
fn no_shape_passes_through_a_wall_or_a_thin_body_at_300_metres_a_second() {
    for (number, shape) in shapes().into_iter().enumerate() {
        for start in 0..5 {
            let mut run = Run::new(Vec3::ZERO, [wall(20.0)]);
            run.add(
                Body::new(Shape::cuboid(v(0.05, 400.0, 400.0)), Vec3::X * -20)
                    .with_motion(Motion::Static),
            );
            let thrown = |way: f64| {
                Body::new(shape.clone(), v(way * (2.0 + f64::from(start)), 0.0, 9.0))
                    .with_velocity(v(way * 300.0, 5.0, 0.0))
            };
            let ids =
                [1.0, -1.0].map(|way| run.add(thrown(way).with_rotation(heading(start * 17))));
            run.run(20);
            assert!(
                ids.iter()
                    .all(|&id| run.body(id).position.x.abs() < fx!(20)),
                "shape {number} from {start}"
            );
        }
    }
}

#[test]
fn a_body_that_a_blow_launches_meets_what_is_behind_it_on_the_same_tick() {
    let mut run = Run::new(Vec3::ZERO, []);
    let ball = |x: f64| Body::new(Shape::sphere(fx!(0.2)), v(x, 0.0, 0.0));
    let ids = [
        ball(0.0).with_velocity(Vec3::X * 200).with_density(fx!(50)),
        ball(0.6),
        ball(1.5),
    ]
    .map(|body| run.add(body));
    run.run(3);
    assert!(ids.is_sorted_by_key(|&id| run.body(id).position.x));
}

#[test]
fn a_collision_keeps_momentum_and_tells_both_sides() {
    let mut run = Run::new(Vec3::ZERO, []);
    let ball = |x: f64| {
        Body::new(Shape::sphere(Fx::HALF), v(x, 0.0, 0.0))
            .with_bounciness(Fx::ONE)
            .with_mass(fx!(2))
    };
    let (white, red) = (
        run.add(ball(0.0).with_velocity(Vec3::X * 5)),
        run.add(ball(3.0)),
    );
    run.run(60);
    assert_near(run.body(white).velocity, Vec3::ZERO, 0.01);
    assert_near(run.body(red).velocity, Vec3::X * 5, 0.01);
    let [(other, point, normal, impulse)] = run.thing(red).touches[..] else {
        panic!("not one touch")
    };
    assert_eq!(
        (other.id(), &run.thing(white).separations),
        (white, &vec![Other::Entity(red.any())])
    );
    assert_near(point, v(2.5, 0.0, 0.0), 0.05);
    assert_near(normal, Vec3::X, 0.001);
    assert_about(impulse, 10.0, 0.05);
}

#[test]
fn a_sensor_notices_a_fast_body_and_layers_let_one_through() {
    let mut run = Run::new(Vec3::ZERO, [wall(30.0).with_layers(Layers::only(2))]);
    let gate = run.add(Body::sensor(Shape::cuboid(v(0.1, 5.0, 5.0)), Vec3::X * 10));
    let shot = Body::new(Shape::sphere(fx!(0.1)), Vec3::ZERO).with_velocity(Vec3::X * 240);
    let shot = run.add(shot.with_collides_with(!Layers::only(2)));
    run.run(15);
    assert_near(run.body(shot).position, Vec3::X * 60, 0.001);
    assert_eq!(
        (
            run.thing(gate).touches.len(),
            run.thing(gate).separations.len()
        ),
        (1, 1)
    );
}

#[test]
fn a_kinematic_platform_carries_what_stands_on_it() {
    let mut run = Run::new(GRAVITY, []);
    let platform =
        Body::new(Shape::cuboid(v(6.0, 6.0, 1.0)), Vec3::ZERO).with_motion(Motion::Kinematic);
    run.add(platform.with_velocity(v(1.0, 0.0, 0.5)));
    let figure =
        run.add(Body::new(Shape::capsule(Fx::ONE, Fx::HALF), v(0.0, 0.0, 1.5)).with_upright(true));
    run.run(240);
    assert_near(run.body(figure).position, v(3.95, 0.0, 3.5), 0.1);
    assert_eq!(run.body(figure).rotation, Quat::IDENTITY);
}

#[test]
fn a_hull_and_a_compound_weigh_and_turn_as_the_box_that_they_fill() {
    let tilt = Quat::from_axis_angle(v(1.0, 2.0, 3.0).normalize_or_zero(), Angle::degrees(40));
    let (size, middle) = (v(4.0, 2.0, 1.0), v(1.0, 1.0, 0.0));
    // A lattice has points inside faces and along edges.
    let lattice = (0..27).map(|at| {
        v(
            f64::from(at % 3 - 1) * 2.0,
            f64::from(at / 3 % 3 - 1),
            f64::from(at / 9 - 1) / 2.0,
        )
    });
    let square = Shape::hull(&Vec::from_iter(lattice.clone())).unwrap();
    assert!(matches!(&square.parts()[0].convex, Convex::Hull { corners } if corners.len() == 8));
    let hull = Shape::hull(&Vec::from_iter(lattice.map(|point| middle + tilt * point))).unwrap();
    let half = |x: i32| {
        (
            Shape::cuboid(v(2.0, 2.0, 1.0)),
            middle + tilt * Vec3::X * x,
            tilt,
        )
    };
    let kicked = |mut body: Body| {
        body.kick_at(v(1.0, -2.0, 3.0), v(2.0, 3.0, 1.0));
        body
    };
    let plain = kicked(Body::new(Shape::cuboid(size), middle).with_rotation(tilt));
    for shape in [hull, Shape::compound([half(1), half(-1)]).unwrap()] {
        let mut run = Run::new(Vec3::ZERO, []);
        let id = run.add(kicked(Body::new(shape, Vec3::ZERO)));
        assert_about(run.body(id).mass(), 8.0, 0.001);
        assert_near(run.body(id).spin, plain.spin, 0.001);
        run.run(60);
        assert_near(
            run.body(id).centre_of_mass(),
            middle + plain.velocity,
            0.001,
        );
    }
}

#[test]
fn casts_find_the_nearest_mesh_or_body() {
    let mut run = Run::new(Vec3::ZERO, [floor(), wall(10.0)]);
    let own = run.add(Body::new(Shape::sphere(Fx::ONE), Vec3::Z * 2));
    let block = run.add(
        Body::new(Shape::cuboid(Vec3::ONE * 2), v(6.0, 1.2, 2.0)).with_layers(Layers::only(3)),
    );
    let (space, ray) = (
        run.assets().space(),
        Ray::new(run.body(own).position, v(20.0, 0.0, 2.0)),
    );
    let hit = run.cast_ray::<(Thing,)>(&space, ray).unwrap();
    assert_eq!(
        (hit.other, hit.distance, hit.normal),
        (Other::Wall(1), fx!(10), -Vec3::X)
    );

    let crate_ = Shape::cuboid(Vec3::ONE);
    let hit = run
        .cast_shape::<(Thing,)>(&space, &crate_, Quat::IDENTITY, ray)
        .unwrap();
    assert_eq!(hit.other.id(), block);
    assert_about(hit.distance, 4.5, 0.001);
    assert_about(hit.point.x, 5.0, 0.001);
    assert_near(hit.normal, -Vec3::X, 0.001);
    let hit = run
        .cast_shape::<(Thing,)>(
            &space,
            &crate_,
            heading(45),
            ray.with_layers(Layers::DEFAULT),
        )
        .unwrap();
    assert_about(hit.distance, 10.0 - 0.5_f64.sqrt(), 0.001);

    let terrain = &run.assets().terrain;
    let along_floor = Ray::new(v(0.0, 0.0, 0.5), v(20.0, 0.0, 0.5));
    assert_eq!(
        terrain
            .cast_shape(&crate_, Quat::IDENTITY, along_floor)
            .unwrap()
            .other,
        Other::Wall(1)
    );
    assert_eq!(terrain.cast_ray(Ray::new(Vec3::Z, Vec3::Z)), None);
    assert_eq!(Terrain::new([]).cast_ray(ray), None);
}

#[test]
fn a_height_field_has_its_rows_along_x() {
    let heights = [0, 1, 2, 10, 11, 12].map(Fx::from_int);
    let field =
        Terrain::new([
            Mesh::height_field(v(5.0, 0.0, 1.0), Vec2::from_ints(2, 4), 3, &heights).unwrap(),
        ]);
    let hit = field
        .cast_ray(Ray::new(v(8.0, 1.0, 50.0), v(8.0, 1.0, -50.0)))
        .unwrap();
    assert_about(hit.point.z, 1.0 + 1.5 + 2.5, 1e-6);
}

#[test]
fn what_makes_no_shape_is_refused_with_the_reason() {
    assert_eq!(
        Shape::hull(&[Vec3::ZERO, Vec3::X, Vec3::Y, Vec3::X + Vec3::Y]),
        Err(ShapeError::Flat)
    );
    assert_eq!(Shape::hull(&[]), Err(ShapeError::Flat));
    let bowl =
        (0..400).map(|at| Vec3::from_ints(at % 20, at / 20, (at % 20).pow(2) + (at / 20).pow(2)));
    assert_eq!(
        Shape::hull(&Vec::from_iter(bowl)),
        Err(ShapeError::CornerCount)
    );
    let missing_corner = state::to_bytes(&vec![(
        vec![Vec3::ZERO],
        vec![[0_u32, 0, 7]],
        String::new(),
        [Fx::ZERO; 2],
        Layers::ALL,
    )]);
    assert!(
        state::from_bytes::<Terrain>(&missing_corner)
            .unwrap_err()
            .to_string()
            .contains("corner")
    );
    assert_eq!(Shape::compound([]), Err(ShapeError::PartCount(0)));
    assert_eq!(
        Mesh::new(vec![Vec3::ZERO], vec![[0, 0, 7]]),
        Err(ShapeError::NoSuchVertex(7, 1))
    );
    assert_eq!(
        Mesh::height_field(Vec3::ZERO, Vec2::ONE, 2, &[Fx::ZERO; 5]),
        Err(ShapeError::RaggedRows(5, 2))
    );
}

#[test]
fn odd_values_and_damaged_snapshots_do_not_panic() {
    let mut chance = instep_core::Chance::new(7);
    let tied = |shape| {
        Body::new(shape, Vec3::Z / 3).with_joint(Joint::hinge(
            Vec3::X,
            Anchor::world(Vec3::Z),
            Vec3::ZERO,
        ))
    };
    let mut played = 0;
    for shape in shapes().into_iter().cycle().take(600) {
        let mut bytes = state::to_bytes(&tied(shape.clone()));
        for _ in 0..3 {
            let at = chance.below(bytes.len() as u32) as usize;
            bytes[at] = *chance.pick(&[0, 1, 0x7f, 0x80, 0xff]).unwrap();
        }
        if let Ok(body) = state::from_bytes::<Body>(&bytes) {
            let mut run = Run::on_floor();
            run.add(body);
            run.add(Body::new(shape, Vec3::Z / 3));
            run.run(4);
            played += 1;
        }
    }
    assert!(played > 200);
}
