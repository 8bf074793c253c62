//! Whatever the rules put in a body, the result is an error or is defined.

use instep_core::{Chance, Fx, Vec2, fx};
use instep_physics::{Body, Joint, Motion, Shape, ShapeError, Wall};

use crate::sandbox::{Scene, assert_near, on};
use crate::scenes::{at, ball, block, floor, pen, shapes};

#[test]
fn points_that_make_no_shape_are_refused_with_the_cause() {
    let polygon = |corners: &[(i32, i32)]| {
        Shape::polygon(corners.iter().map(|&(x, y)| at(x, y)).collect::<Vec<_>>())
    };
    assert_eq!(polygon(&[(0, 1), (1, 0)]), Err(ShapeError::CornerCount(2)));
    assert_eq!(
        polygon(&[(1, 1), (2, 1), (1, 2)]),
        Err(ShapeError::OffCentre)
    );
    let (flat, repeated) = (
        [(-1, 0), (0, 0), (1, 0)],
        [(-1, -1), (1, -1), (1, -1), (0, 1)],
    );
    let (dented, star) = (
        [(-2, -2), (2, -2), (2, 2), (0, 1), (-2, 2)],
        [(0, 9), (-5, -7), (9, 3), (-9, 3), (5, -7)],
    );
    for corners in [&flat[..], &repeated, &dented, &star] {
        assert!(
            matches!(polygon(corners), Err(ShapeError::NotConvex(_))),
            "{corners:?}"
        );
    }
    assert!(
        polygon(&[(0, 1), (1, -1), (-1, -1)]).is_ok(),
        "clockwise corners are turned round"
    );
    assert_eq!(Wall::open([at(1, 1), at(1, 1)]), Err(ShapeError::ShortWall));
    assert_eq!(
        Wall::closed([at(0, 0), at(1, 1), at(0, 0)]),
        Err(ShapeError::ShortWall)
    );
}

#[test]
fn a_body_with_no_size_or_mass_acts_as_the_smallest_there_is() {
    let none = [
        Shape::circle(Fx::ZERO),
        Shape::rectangle(fx!(-1), Fx::ZERO),
        Shape::capsule(Fx::ZERO, Fx::ZERO),
    ];
    for shape in none {
        let speck = Body::new(shape, Vec2::new(fx!(0.3), fx!(2))).with_density(Fx::ZERO);
        let mut run = Scene::new([floor()], [speck]).with_gravity().start();
        assert_near(run.ticks(120).body(0).position.y, 0.001, 0.001);
    }
}

#[test]
fn bodies_spawned_on_one_spot_part_gently() {
    for shape in shapes() {
        let mut run = Scene::new(
            [],
            vec![Body::new(shape.clone(), at(7, 7)).with_damping(Fx::ONE); 6],
        )
        .start();
        for _ in 0..300 {
            assert!(
                run.ticks(1)
                    .bodies()
                    .all(|body| body.velocity.length() < fx!(20))
            );
        }
        for (number, body) in run.bodies().enumerate() {
            let apart = |other: &Body| !other.position.is_within(body.position, fx!(0.98));
            assert!(run.bodies().skip(number + 1).all(apart), "{shape:?}");
        }
    }
}

#[test]
fn a_runaway_speed_is_held_to_the_limit_and_inside_the_walls() {
    let mut runaway = block(Vec2::ZERO)
        .with_velocity(Vec2::new(Fx::MAX, Fx::MIN / 3))
        .with_spin(Fx::MAX);
    runaway.bounciness = fx!(50);
    let mut run = Scene {
        thrusts: vec![Vec2::splat(Fx::MAX)],
        ..Scene::new([pen(fx!(30))], [runaway])
    }
    .start();
    for _ in 0..200 {
        let body = run.ticks(1).body(0);
        assert!(body.velocity.length() <= fx!(1000.001) && body.spin.abs() < fx!(48));
        assert!(
            body.position.x.abs() < fx!(30) && body.position.y.abs() < fx!(30),
            "{}",
            body.position
        );
    }
}

#[test]
fn any_bits_in_any_field_give_the_same_result_twice_and_no_panic() {
    for seed in 0..300 {
        let mut chance = Chance::new(seed);
        let bodies: Vec<_> = (0..5)
            .map(|_| wild_body(&mut chance))
            .chain([ball(Vec2::ZERO)])
            .collect();
        let scene = Scene::new([pen(fx!(5))], bodies).with_gravity();
        assert_eq!(
            scene.clone().start().ticks(8).world.hash(),
            scene.start().ticks(8).world.hash()
        );
    }
}

fn wild_body(chance: &mut Chance) -> Body {
    let (kind, motion, angle) = (chance.below(4), chance.below(5), chance.angle());
    let (joint, far) = (chance.below(4), chance.below(7) as u16);
    let mut wild = || Fx::from_bits(chance.bits() as i64 >> chance.below(64));
    let shape = match kind {
        0 => Shape::circle(wild()),
        1 => Shape::rectangle(wild(), wild()),
        2 => Shape::capsule(wild(), wild()),
        _ => {
            let parts = [Shape::circle(wild()), Shape::rectangle(wild(), wild())];
            Shape::compound(parts.map(|part| (part, Vec2::new(wild(), wild()), angle))).unwrap()
        }
    };
    let mut body = Body::new(shape, Vec2::new(wild(), wild())).with_angle(angle);
    body.motion = *[Motion::Static, Motion::Kinematic]
        .get(motion as usize)
        .unwrap_or(&Motion::Dynamic);
    body.velocity = Vec2::new(wild(), wild());
    (body.spin, body.density, body.friction, body.bounciness) = (wild(), wild(), wild(), wild());
    (body.damping, body.spin_damping, body.gravity_scale) = (wild(), wild(), wild());
    body.push_at(Vec2::new(wild(), wild()), Vec2::ZERO);
    assert!(body.outline().len() <= body.outlines().concat().len() + 1);
    let (anchor, to) = (
        Vec2::new(wild(), wild()),
        on(far, Vec2::new(wild(), wild())),
    );
    let joint = match joint {
        0 => Joint::hinge(anchor, to),
        1 => Joint::slider(anchor, to, Vec2::new(wild(), wild())),
        2 => Joint::spring(anchor, to, wild(), wild(), wild()),
        _ => return body,
    };
    body.with_joint(joint.with_limits(wild(), wild()).with_motor(wild(), wild()))
}
