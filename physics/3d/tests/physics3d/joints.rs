//! Each kind of joint, with its limits and its motor.

use instep_core::prelude::*;
use instep_physics3d::*;

use crate::sandbox::*;

/// Of 1 kg, with its middle a metre along x.
fn bar() -> Body {
    Body::new(Shape::cuboid(v(2.0, 0.2, 0.2)), Vec3::X).with_mass(Fx::ONE)
}

const PIVOT: Anchor = Anchor::world(Vec3::ZERO);

#[test]
fn a_chain_on_ball_joints_swings_and_holds_together() {
    let mut run = Run::new(GRAVITY, []);
    let mut links = vec![run.add(bar().with_joint(Joint::ball(-Vec3::X, PIVOT)))];
    for at in 1..5 {
        let mut link = bar();
        link.position += Vec3::X * 2 * at;
        links.push(run.add(link.with_joint(Joint::ball(
            -Vec3::X,
            Anchor::on(links[at as usize - 1], Vec3::X),
        ))));
    }
    let mut lowest = Fx::ZERO;
    for _ in 0..300 {
        run.run(1);
        lowest = lowest.min(run.body(links[4]).position.z);
        links.windows(2).for_each(|pair| {
            assert_near(
                run.point(pair[0], Vec3::X),
                run.point(pair[1], -Vec3::X),
                0.03,
            )
        });
    }
    assert_about(lowest, -9.0, 0.3);
    run.remove(links[3]);
    run.run(180);
    assert!(run.body(links[4]).position.z < fx!(-20));
}

#[test]
fn a_hinge_turns_about_its_axis_alone_and_stops_at_its_limit() {
    let mut run = Run::new(GRAVITY, []);
    let hinge = Joint::hinge(-Vec3::X, PIVOT, Vec3::Z)
        .with_limits(fx!(-0.2), Fx::ONE)
        .with_motor(Fx::HALF, fx!(100));
    let door = run.add(bar().with_joint(hinge));
    run.run(60);
    assert_near(
        run.body(door).position,
        v(0.5_f64.cos(), 0.5_f64.sin(), 0.0),
        0.02,
    );
    run.run(180);
    assert_near(
        run.body(door).position,
        v(1_f64.cos(), 1_f64.sin(), 0.0),
        0.02,
    );
}

#[test]
fn a_slider_keeps_its_rotation_and_its_motor_lifts_only_what_it_can() {
    for (force, height) in [(20, 2.0), (5, -1.0)] {
        let mut run = Run::new(GRAVITY, []);
        let slider =
            Joint::slider(Vec3::ZERO, Anchor::world(Vec3::X), Vec3::Z).with_rotation(heading(30));
        let slider = slider
            .with_limits(-Fx::ONE, fx!(2))
            .with_motor(fx!(2), Fx::from_int(force));
        let lift = run.add(
            bar()
                .with_rotation(heading(30))
                .with_spin(Vec3::ONE)
                .with_joint(slider),
        );
        run.run(180);
        assert_near(run.body(lift).position, v(1.0, 0.0, height), 0.01);
        assert_near(
            run.body(lift).rotation.forward(),
            heading(30).forward(),
            0.1,
        );
    }
}

#[test]
fn a_spring_stretches_by_weight_over_stiffness_and_a_rope_only_to_its_length() {
    let spring = |stiffness, damping| {
        Joint::spring(
            Vec3::ZERO,
            Anchor::world(v(1.0, 0.0, 1.0)),
            Fx::ONE,
            stiffness,
            damping,
        )
    };
    for (joint, height) in [
        (spring(fx!(20), fx!(4)), -0.5),
        (
            spring(Fx::ZERO, Fx::ZERO).with_limits(Fx::ZERO, fx!(3)),
            -2.0,
        ),
    ] {
        let mut run = Run::new(GRAVITY, []);
        let weight = run.add(bar().with_joint(joint));
        run.run(300);
        assert_near(run.body(weight).position, v(1.0, 0.0, height), 0.01);
    }
}

#[test]
fn joined_bodies_collide_only_if_asked_to() {
    for collisions in [false, true] {
        let mut run = Run::new(GRAVITY, []);
        let post = run.add(
            Body::new(Shape::cuboid(Vec3::ONE), v(1.0, 0.0, -2.0)).with_motion(Motion::Static),
        );
        let slider = Joint::slider(Vec3::ZERO, Anchor::on(post, Vec3::ZERO), Vec3::Z)
            .with_limits(Fx::ZERO, fx!(5));
        let id = run.add(bar().with_joint(slider.with_collisions(collisions)));
        run.run(120);
        assert_about(
            run.body(id).position.z,
            if collisions { -1.4 } else { -2.0 },
            0.01,
        );
    }
}
