//! A bounce gives back what its bounciness says, and never more.

use instep_core::{Angle, Chance, Fx, Vec2, fx};
use instep_physics::{Body, Shape};

use crate::sandbox::{Run, Scene, assert_near};
use crate::scenes::{at, ball, block, floor, pen, xy};

/// How high body 0 gets after each bounce.
fn heights(mut run: Run) -> impl Iterator<Item = Fx> {
    let tops = (0..20_000).map(move |_| {
        let (rise, height) = (run.body(0).velocity.y, run.body(0).position.y - Fx::HALF);
        let is_falling = run.ticks(1).body(0).velocity.y <= Fx::ZERO;
        (rise > Fx::ZERO && is_falling).then_some(height)
    });
    tops.flatten()
}

#[test]
fn a_perfect_bounce_comes_back_to_its_height() {
    for height in [0.1, 1.0, 1.37, 12.0] {
        for body in
            [ball, block].map(|shape| shape(xy(0.25, height + 0.5)).with_bounciness(Fx::ONE))
        {
            let run = Scene::new([floor()], [body]).with_gravity().start();
            assert_near(heights(run).nth(9).unwrap(), height, height * 0.005);
        }
    }
}

#[test]
fn so_does_one_off_a_body_that_rests_on_the_floor() {
    let body = ball(xy(0.0, 2.5)).with_bounciness(Fx::ONE);
    let run = Scene::new([floor()], [body, block(xy(0.0, 0.5))])
        .with_gravity()
        .start();
    assert_near(heights(run).nth(9).unwrap(), 2.0, 0.005);
}

#[test]
fn a_lesser_bounce_keeps_the_square_of_its_bounciness_and_dies_down() {
    let body = ball(xy(0.0, 4.5)).with_bounciness(Fx::HALF);
    let scene = Scene::new([floor()], [body]).with_gravity();
    for (height, expected) in heights(scene.clone().start()).zip([1.0, 0.25, 0.0625]) {
        assert_near(height, expected, 0.002);
    }
    assert!(scene.start().ticks(240).body(0).is_still());
}

/// Of balls and boxes a metre wide, under a gravity of 10.
fn energy(run: &Run) -> f64 {
    let of_body = |body: &Body| {
        let per_inertia = if matches!(body.shape, Shape::Circle { .. }) {
            8
        } else {
            6
        };
        let velocity = body.velocity + at(0, -10) / 120;
        let doubled = velocity.length_squared() + body.spin * body.spin / per_inertia;
        body.mass() * (doubled / 2 + (body.position.y + 3) * 10)
    };
    run.bodies().map(of_body).sum::<Fx>().to_f64()
}

#[test]
fn tumbling_bodies_keep_their_energy_and_with_friction_gain_none() {
    let mut chance = Chance::new(2);
    for friction in [Fx::ZERO, Fx::ONE].repeat(8) {
        let bodies = [ball(at(-2, 1)), block(at(0, 2)), block(at(2, 0))].map(|body| {
            body.with_velocity(chance.angle().direction() * 4)
                .with_angle(Angle::degrees(chance.below(90) as i32))
                .with_bounciness(Fx::ONE)
                .with_friction(friction)
        });
        let mut run = Scene::new([pen(fx!(3))], bodies).with_gravity().start();
        let (first, mut least) = (energy(&run), f64::MAX);
        for _ in 0..600 {
            let now = energy(run.ticks(1));
            least = least.min(now);
            assert!(
                now < least + first * 0.03,
                "{least} rose to {now}, at a friction of {friction}"
            );
        }
        assert!(
            friction > Fx::ZERO || least > first * 0.95,
            "{first} fell to {least}"
        );
    }
}

#[test]
fn a_head_on_blow_hands_over_all_its_speed() {
    let slick = |body: Body| body.with_bounciness(Fx::ONE);
    let bodies = [
        slick(ball(at(-3, 0))).with_velocity(at(7, 0)),
        slick(ball(Vec2::ZERO)),
    ];
    let mut run = Scene::new([], bodies).start();
    assert_near(run.ticks(30).body(0).velocity.x, 0.0, 1e-6);
    assert_near(run.body(1).velocity.x, 7.0, 1e-6);
}
