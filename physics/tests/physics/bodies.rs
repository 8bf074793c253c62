//! Each property of a body does what its documentation says.

use instep_core::{Fx, Vec2, fx};
use instep_physics::{Body, Layers, Motion, Other, Shape};

use crate::sandbox::{Report, Run, Scene, assert_near};
use crate::scenes::{at, ball, block, bumping, floor, shapes};

#[test]
fn gravity_is_scaled_and_moves_only_dynamic_bodies() {
    let bodies = [
        ball(at(0, 0)),
        ball(at(5, 0)).with_gravity_scale(fx!(-0.5)),
        ball(at(10, 0))
            .with_motion(Motion::Kinematic)
            .with_velocity(at(2, 0)),
        ball(at(20, 0))
            .with_motion(Motion::Static)
            .with_velocity(at(2, 0)),
    ];
    let mut run = Scene::new([], bodies).with_gravity().start();
    assert_near(run.ticks(60).body(0).velocity.y, -10.0, 1e-6);
    assert_near(run.body(0).position.y, -5.0, 0.1);
    assert_near(run.body(1).velocity.y, 5.0, 1e-6);
    assert!(run.body(2).position.is_within(at(12, 0), fx!(0.000_001)));
    assert_eq!(run.body(3).position, at(20, 0));
}

#[test]
fn forces_last_a_tick_and_impulses_act_at_once() {
    let heavy = || block(Vec2::ZERO).with_density(fx!(6));
    let (mut pushed, mut kicked) = (heavy(), heavy());
    pushed.push_at(at(360, 0), -Vec2::Y);
    kicked.kick_at(at(6, 0), -Vec2::Y);
    let mut run = Scene::new([], [pushed]).start();
    for body in [&kicked, run.ticks(5).body(0)] {
        assert_eq!(body.mass(), fx!(6));
        assert_near(body.velocity.x, 1.0, 1e-6);
        assert_near(body.spin, 6.0, 1e-6);
    }
}

#[test]
fn damping_brings_a_body_to_an_exact_stop() {
    let body = block(Vec2::ZERO).with_velocity(at(3, 0)).with_spin(fx!(3));
    let mut run = Scene::new([], [body.with_damping(Fx::ONE).with_spin_damping(fx!(2))]).start();
    assert_near(
        run.ticks(60).body(0).velocity.x,
        3.0 / std::f64::consts::E,
        0.02,
    );
    assert!(run.ticks(420).body(0).is_still());
}

#[test]
fn friction_stops_a_box_where_coulomb_says() {
    let sliding = block(Vec2::Y / 2).with_velocity(at(10, 0));
    let mut run = Scene::new([floor()], [sliding]).with_gravity().start();
    assert_near(
        run.ticks(180).body(0).position.x,
        10.0 * 10.0 / (2.0 * 0.5 * 10.0),
        0.2,
    );
}

#[test]
fn a_bounce_reports_its_point_normal_and_impulse() {
    let falling = ball(Vec2::new(fx!(0.25), fx!(3)))
        .with_velocity(at(0, -12))
        .with_bounciness(Fx::HALF);
    let mut run = Scene::new([floor()], [falling]).start();
    assert_near(run.ticks(30).body(0).velocity.y, 6.0, 0.001);
    let [
        Report::Touched {
            other,
            point,
            normal,
            impulse,
        },
        Report::Separated(left),
    ] = run.reports_of(0)[..]
    else {
        panic!("{:?}", run.reports);
    };
    assert_eq!((other, left), (Other::Wall(0), Other::Wall(0)));
    assert_near(normal.y, 1.0, 1e-6);
    assert_near(point.y, 0.0, 0.01);
    assert_near(impulse / run.body(0).mass(), 18.0, 0.001);
}

#[test]
fn every_shape_comes_to_rest_on_every_other() {
    for (below, above) in shapes()
        .into_iter()
        .flat_map(|below| shapes().map(|above| (below.clone(), above)))
    {
        let base = Body::new(below, Vec2::ZERO).with_motion(Motion::Static);
        let dropped = Body::new(above, at(0, 3))
            .with_upright(true)
            .with_bounciness(fx!(0.3));
        let mut run = Scene::new([], [base, dropped]).with_gravity().start();
        assert_near(run.ticks(150).body(1).position.y, 1.0, 0.01);
        assert_eq!(run.body(1).spin, Fx::ZERO);
        assert_eq!(
            run.body(0).touching().collect::<Vec<_>>(),
            [Other::Entity(run.id(1))]
        );
    }
}

#[test]
fn a_collision_keeps_momentum() {
    let heavy = block(at(-3, 0))
        .with_density(fx!(3))
        .with_velocity(at(8, 0));
    let mut run = Scene::new([], [heavy, block(Vec2::ZERO)]).start();
    assert_near(
        run.ticks(40).body(0).velocity.x * 3 + run.body(1).velocity.x,
        24.0,
        1e-6,
    );
    assert_near(run.body(1).velocity.x, 6.0, 0.1);
}

#[test]
fn a_kinematic_platform_carries_a_box() {
    let platform =
        Body::new(Shape::rectangle(fx!(6), Fx::ONE), Vec2::ZERO).with_motion(Motion::Kinematic);
    let mut run = Scene::new([], [platform.with_velocity(at(1, 1)), block(Vec2::Y)])
        .with_gravity()
        .start();
    assert_eq!(run.ticks(120).body(0).velocity, at(1, 1));
    assert!(run.body(1).velocity.is_within(at(1, 1), fx!(0.01)));
}

#[test]
fn bodies_and_walls_collide_only_if_their_layers_agree() {
    let ghosts = Layers::only(3);
    let falls_through = |body: Body, wall_layers: Layers| {
        let shelf = block(at(0, 2))
            .with_motion(Motion::Static)
            .with_collides_with(!ghosts);
        let mut run = Scene::new([floor().with_layers(wall_layers)], [body, shelf])
            .with_gravity()
            .start();
        [fx!(2), Fx::ZERO].map(|height| run.ticks(60).body(0).position.y < height)
    };
    let dropped = || block(at(0, 4));
    assert_eq!(falls_through(dropped(), Layers::DEFAULT), [false, false]);
    assert_eq!(
        falls_through(dropped().with_layers(ghosts), Layers::DEFAULT),
        [true, false]
    );
    assert_eq!(
        falls_through(dropped().with_collides_with(ghosts), Layers::DEFAULT),
        [true, true]
    );
    assert_eq!(
        falls_through(
            dropped().with_collides_with(ghosts),
            ghosts | Layers::DEFAULT
        ),
        [true, false]
    );
}

#[test]
fn a_sensor_notices_even_what_crosses_it_within_a_tick() {
    for speed in [5, 900] {
        let gate = Body::sensor(Shape::rectangle(fx!(0.1), fx!(4)), at(4, 0));
        let mut run = Scene::new([], [ball(Vec2::ZERO).with_velocity(at(speed, 0)), gate]).start();
        assert_eq!(run.ticks(90).body(0).velocity, at(speed, 0));
        let ball = Other::Entity(run.id(0));
        let reports = run.reports_of(1);
        assert!(
            matches!(reports[..], [Report::Touched { other, impulse: Fx::ZERO, .. }, Report::Separated(left)]
                if other == ball && left == ball),
            "{reports:?}"
        );
    }
}

#[test]
fn perfectly_bouncy_bodies_neither_run_away_nor_die_down() {
    let energy = |run: &Run| {
        let of_body = |body: &Body| {
            let per_inertia = if matches!(body.shape, Shape::Circle { .. }) {
                8
            } else {
                6
            };
            body.mass() * (body.velocity.length_squared() + body.spin * body.spin / per_inertia)
        };
        run.bodies().map(of_body).sum::<Fx>()
    };
    let mut run = bumping(25, fx!(3)).start();
    let before = energy(&run);
    assert_near(energy(run.ticks(900)) / before, 1.0, 0.1);
}

#[test]
fn a_box_that_lands_flat_bounces_straight_up() {
    let falling = block(Vec2::new(fx!(0.25), fx!(3)))
        .with_velocity(at(0, -12))
        .with_bounciness(Fx::HALF);
    let mut run = Scene::new([floor()], [falling]).start();
    assert_near(run.ticks(30).body(0).velocity.y, 6.0, 0.01);
    assert_near(run.body(0).spin, 0.0, 0.01);
}
