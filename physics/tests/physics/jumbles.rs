//! Whatever is thrown together and tied up, it stays in its pen and gains no energy.

use instep_core::{Chance, Fx, Vec2, fx};
use instep_physics::{Anchor, Body, Joint};

use crate::joints::widest_gap;
use crate::sandbox::{Run, Scene, on};
use crate::scenes::{at, dumbbell, pen, shapes, xy};

/// Twelve bodies of any shape and of masses a hundred times apart, each perhaps tied to the last.
fn jumble(seed: u64) -> Scene {
    let mut chance = Chance::new(seed);
    let shapes = [&shapes()[..], &[dumbbell()]].concat();
    let (bounciness, friction) = (chance.below(3), chance.below(3));
    let bodies = (0..12).map(|number: u16| {
        let (column, row) = (f64::from(number % 4), f64::from(number / 4));
        let position = xy(column * 2.2 - 3.3, row * 2.2 - 2.2);
        let body = Body::new(shapes[chance.below(5) as usize].clone(), position)
            .with_velocity(chance.angle().direction() * chance.fx(fx!(0)..fx!(20)))
            .with_density([fx!(1), fx!(1), fx!(10), fx!(100)][chance.below(4) as usize])
            .with_bounciness(Fx::HALF * chance.below(bounciness + 1) as i32)
            .with_friction(Fx::HALF * friction as i32);
        let anchor = xy(-1.1, 0.0);
        let to = match number % 4 {
            0 => Anchor::world(position + anchor),
            _ => on(number - 1, -anchor),
        };
        let joint = match chance.below(12) {
            0 | 1 => Joint::hinge(anchor, to),
            2 => Joint::hinge(anchor, to).with_limits(fx!(-1), Fx::ZERO),
            3 => Joint::hinge(anchor, to).with_limits(Fx::ZERO, Fx::ZERO),
            4 => Joint::slider(anchor, to, at(1, 1)).with_limits(fx!(-1), Fx::ONE),
            5 => Joint::spring(anchor, to, Fx::ZERO, Fx::ZERO, Fx::ZERO)
                .with_limits(Fx::ZERO, Fx::ONE),
            _ => return body,
        };
        body.with_joint(joint.with_collisions(chance.one_in(2)))
    });
    Scene::new([pen(fx!(4.5))], Vec::from_iter(bodies)).with_gravity()
}

fn energy(run: &Run) -> f64 {
    let of_body = |body: &Body| {
        let (centre, mut kicked) = (body.centre_of_mass(), body.clone());
        kicked.kick_at(Vec2::Y, centre + Vec2::X);
        let turning = body.spin * body.spin / (kicked.spin - body.spin);
        turning / 2 + body.mass() * (body.velocity.length_squared() / 2 + (centre.y + 5) * 10)
    };
    run.bodies().map(of_body).sum::<Fx>().to_f64()
}

fn check(seed: u64) {
    let mut run = jumble(seed).start();
    let first = energy(&run);
    let mut least = first;
    for tick in 0..300 {
        let now = energy(run.ticks(1));
        least = least.min(now);
        let points = run.bodies().flat_map(Body::outline);
        let sunk = points.map(|it| it.x.abs().max(it.y.abs())).max().unwrap() - fx!(4.5);
        let (gain, gap) = ((now - least) / first, widest_gap(&run));
        assert!(
            gain < 0.05 && sunk < fx!(0.1) && gap < fx!(0.15),
            "seed {seed}, tick {tick}: energy rose by {gain}, a body sank {sunk}, a hinge opened {gap}"
        );
    }
}

#[test]
fn jumbles_stay_whole() {
    (0..30).for_each(check);
}

#[test]
#[ignore = "a long search, for .ci/sweep"]
fn many_jumbles_stay_whole() {
    (30..600).for_each(check);
}
