//! How a car drives, crashes and tows.

use instep_core::prelude::*;
use instep_physics3d::*;

use crate::sandbox::*;

fn speed(run: &Run, id: Id<Thing>) -> Fx {
    run.body(id).velocity.length()
}

#[test]
fn a_braked_car_stays_put_on_fifteen_degrees_and_rolls_without() {
    let tilt = Quat::from_rotation_y(Angle::degrees(15));
    for (degrees, brake) in [(0, 1.0), (45, 1.0), (90, 1.0), (180, 1.0), (0, 0.0)] {
        let mut run = Run::new(
            GRAVITY,
            [quad(
                tilt * v(-99.0, -99.0, 0.0),
                tilt * Vec3::X * 300,
                Vec3::Y * 300,
            )],
        );
        let car = run.add_vehicle(0, Vec3::ZERO, tilt * heading(degrees), 0.0);
        run.press(car, 0.0, 0.0, brake);
        run.run(180);
        let before = run.body(car).position;
        run.run(600);
        let crept = run.body(car).position.distance(before);
        println!(
            "{degrees} degrees across the slope: {:.3} mm in 10 s",
            crept * 1000
        );
        assert!(if brake > 0.0 {
            crept < fx!(0.001)
        } else {
            crept > fx!(20)
        });
    }
}

#[test]
fn at_80_metres_a_second_no_car_enters_a_wall() {
    let mut deepest = Fx::MIN;
    for (degrees, start) in [0, 10, 30, 50, 70, 85]
        .into_iter()
        .flat_map(|it| (0..8).map(move |start| (it, start)))
    {
        let mut run = Run::new(GRAVITY, [floor(), wall(6.0)]);
        let car = run.add_car(v(f64::from(start) * 0.17, 0.0, 0.0), degrees, 80.0);
        run.press(car, 0.0, 1.0, 0.0);
        for _ in 0..90 {
            run.run(1);
            // The middles of the balls that round its corners.
            let corners = [(1.7, 0.6), (1.7, -0.6), (-1.7, 0.6), (-1.7, -0.6)]
                .map(|(x, y)| run.point(car, v(x, y, 0.0)));
            deepest = corners
                .into_iter()
                .map(|corner| corner.x + fx!(0.3) - 6)
                .fold(deepest, Fx::max);
            assert!(
                (Fx::ZERO..fx!(2.5)).contains(&run.body(car).position.z),
                "thrown at {degrees} from {start}"
            );
        }
        assert!(
            run.thing(car)
                .touches
                .iter()
                .any(|touch| touch.0 == Other::Wall(1))
        );
    }
    println!("{deepest:.3} m into the wall at most");
    assert!(deepest < fx!(0.15));
}

#[test]
fn at_80_metres_a_second_each_no_car_passes_through_another_head_on() {
    for (aside, start) in [0.0, 0.3, 0.7, 1.1]
        .into_iter()
        .flat_map(|it| (0..400).map(move |start| (it, start)))
    {
        let mut run = Run::on_floor();
        let (a, b) = (
            run.add_car(Vec3::ZERO, 0, 80.0),
            run.add_car(v(20.0 + f64::from(start) * 0.0067, aside, 0.0), 180, 80.0),
        );
        for _ in 0..60 {
            run.run(1);
            let (a, b) = (run.body(a).position, run.body(b).position);
            assert!(
                a.distance(b) > fx!(1.7) && a.z.max(b.z) < fx!(2.5),
                "{aside} aside from {start}: {a:?}, {b:?}"
            );
            assert!(aside > 0.5 || a.x < b.x, "{aside} aside from {start}");
        }
        assert!(run.thing(a).touches[0].3 > fx!(1200) * 40);
    }
}

#[test]
fn a_car_that_is_rammed_against_a_wall_stays_this_side_of_it() {
    for gap in 0..10 {
        let mut run = Run::new(GRAVITY, [floor(), wall(21.0 + f64::from(gap) * 0.1)]);
        let cars = [
            run.add_car(Vec3::ZERO, 0, 80.0),
            run.add_car(Vec3::X * 20, 90, 0.0),
        ];
        for _ in 0..60 {
            run.run(1);
            let [rammer, rammed] = cars.map(|id| run.body(id).position);
            assert!(
                rammer.x < rammed.x && rammed.x < f(20.4 + f64::from(gap) * 0.1),
                "{gap}: {rammer:?}, {rammed:?}"
            );
        }
    }
}

#[test]
fn a_car_scrapes_along_a_wall_of_many_pieces_without_a_snag() {
    let pieces = (0..150).map(|at| {
        quad(
            v(f64::from(at) * 2.0 - 10.0, 1.0, 0.0),
            Vec3::X * 2,
            Vec3::Z * 2,
        )
    });
    let mut run = Run::new(GRAVITY, pieces.chain([floor()]));
    let car = run.add_car(Vec3::ZERO, 2, 50.0);
    run.press(car, 0.3, 1.0, 0.0);
    run.run(240);
    assert!(run.thing(car).touches.len() > 20);
    assert!(speed(&run, car) > fx!(48));
}

#[test]
fn a_trailer_stays_hitched_through_bends_bumps_and_braking() {
    let heights = Vec::from_iter((0..201 * 201).map(|at: i32| Fx::from(at * 7919 % 13) / 60));
    let mut run = Run::new(
        GRAVITY,
        [
            Mesh::height_field(v(-300.0, -300.0, -0.2), Vec2::splat(fx!(5)), 201, &heights)
                .unwrap(),
        ],
    );
    let (car, trailer) = (
        run.add_car(Vec3::ZERO, 0, 0.0),
        run.add_vehicle(1, v(-4.4, 0.0, 0.0), Quat::IDENTITY, 0.0),
    );
    let (hook, eye) = (v(-2.2, 0.0, -0.2), v(2.2, 0.0, -0.2));
    run.edit(trailer, |thing| {
        thing
            .body
            .joints
            .push(Joint::ball(eye, Anchor::on(car, hook)))
    });
    let (mut widest, mut fastest) = (Fx::ZERO, Fx::ZERO);
    for (steer, throttle, brake) in [
        (0.0, 1.0, 0.0),
        (0.7, 0.6, 0.0),
        (-0.7, 0.4, 0.0),
        (0.7, 0.4, 0.0),
        (0.0, 0.0, 1.0),
    ] {
        run.press(car, steer, throttle, brake);
        for _ in 0..240 {
            run.run(1);
            widest = widest.max(run.point(car, hook).distance(run.point(trailer, eye)));
            fastest = fastest.max(speed(&run, trailer));
        }
    }
    println!(
        "a gap of {:.3} mm at most, at up to {fastest:.0} m/s",
        widest * 1000
    );
    assert!(widest < fx!(0.02) && fastest > fx!(25));
    assert_near(run.body(trailer).rotation.up(), Vec3::Z, 0.3);
    assert_about(speed(&run, trailer), 0.0, 0.1);
}

#[test]
fn it_goes_through_its_gears_to_a_top_speed_and_reverses() {
    let mut run = Run::on_floor();
    let car = run.add_car(Vec3::X * -1900, 0, 0.0);
    run.press(car, 0.0, 1.0, 0.0);
    let mut gears = Vec::from_iter((0..1800).map(|_| {
        run.run(1);
        run.vehicle(car).gear
    }));
    gears.dedup();
    assert_eq!(gears, [1, 2, 3, 4, 5]);
    // The red line in the top gear.
    assert_about(
        speed(&run, car),
        7500.0 / 60.0 / 5.2 * std::f64::consts::TAU * 0.38,
        1.0,
    );
    assert_about(run.body(car).position.y, 0.0, 0.5);
    run.press(car, 0.0, 0.0, 1.0);
    run.run(360);
    assert_eq!(
        (run.vehicle(car).gear, speed(&run, car).round()),
        (1, Fx::ZERO)
    );
    run.press(car, 0.0, -1.0, 0.0);
    run.run(120);
    assert!(run.vehicle(car).gear == -1 && run.body(car).velocity.x < fx!(-10));
}

#[test]
fn grip_and_drag_follow_the_surface() {
    let after_a_second = |surface: &str, brake| {
        let mut run = Run::new(GRAVITY, [floor().with_surface(surface)]);
        let car = run.add_car(Vec3::ZERO, 0, 20.0);
        run.press(car, 0.0, 0.0, brake);
        run.run(60);
        speed(&run, car)
    };
    assert_about(after_a_second("asphalt", 1.0), 20.0 - 14.4, 0.5);
    assert_about(after_a_second("Ice", 1.0), 20.0 - 7.4, 0.5);
    assert_about(
        after_a_second("sand", 0.0) / after_a_second("asphalt", 0.0),
        (-0.45_f64).exp(),
        0.03,
    );
}

#[test]
fn full_steering_neither_spins_nor_rolls_it_at_any_speed() {
    for (pace, brake) in [(8.0, 0.0), (20.0, 0.0), (50.0, 0.0), (50.0, 0.6)] {
        let mut run = Run::on_floor();
        let car = run.add_car(Vec3::ZERO, 0, pace);
        run.press(car, 1.0, 0.3, brake);
        run.run(90);
        let body = run.body(car);
        assert!(
            body.rotation.up().z > fx!(0.99)
                && body
                    .velocity
                    .normalize_or_zero()
                    .dot(body.rotation.forward())
                    > fx!(0.96)
        );
        assert_about(body.spin.z * body.velocity.length(), 14.0, 3.5);
    }
}

#[test]
fn a_drift_holds_its_angle_is_steered_and_ends() {
    let mut run = Run::on_floor();
    let car = run.add_car(Vec3::ZERO, 0, 28.0);
    run.edit(car, |thing| thing.drift = true);
    let mut hold = |steer: f64, drift| {
        run.press(car, steer, 0.7, 0.0);
        run.edit(car, |thing| thing.drift = drift);
        run.run(90);
        let body = run.body(car);
        (
            (body.rotation.heading() - body.velocity.xy().angle()).to_degrees(),
            body.spin.z,
            run.vehicle(car).clone(),
        )
    };
    let (angle, tight, vehicle) = hold(1.0, true);
    assert_about(angle, 30.0, 4.0);
    assert!(vehicle.drift == 1 && vehicle.wheels.iter().all(|wheel| wheel.skid == Fx::ONE));
    let (angle, wide, _) = hold(-1.0, true);
    assert_about(angle, 15.0, 4.0);
    assert!(Fx::ZERO < wide && wide * 3 < tight);
    let (angle, _, vehicle) = hold(0.0, false);
    assert_about(angle, 0.0, 1.0);
    assert_eq!(vehicle.drift, 0);
}

#[test]
fn in_flight_it_is_steered_and_comes_level_and_on_its_roof_it_rights_itself() {
    let mut run = Run::on_floor();
    let flying = run.add_vehicle(
        0,
        Vec3::Z * 50,
        Quat::from_rotation_x(Angle::degrees(40)),
        20.0,
    );
    let lying = run.add_vehicle(
        0,
        v(0.0, 50.0, 1.3),
        Quat::from_rotation_x(Angle::HALF),
        0.0,
    );
    run.edit(flying, |thing| thing.pedals = [1.0, 0.0, 0.0, -1.0].map(f));
    run.run(120);
    let rotation = run.body(flying).rotation;
    assert!(
        run.vehicle(flying).is_airborne()
            && rotation.forward().y > Fx::HALF
            && rotation.forward().z > fx!(0.1)
    );
    assert_about(rotation.left().z, 0.0, 0.2);
    run.run(180);
    assert!(run.body(lying).rotation.up().z > fx!(0.99));
}

#[test]
fn a_tuning_that_cannot_be_driven_is_refused_with_its_line() {
    for (from, to, cause) in [
        (
            "mass = 1200",
            "mass = 0",
            "line 1: mass: this must be from 0.01 to 1000000, not 0",
        ),
        (
            "[16, 11.2",
            "[6, 11.2",
            "engine.gears: each ratio must be less than the one before",
        ),
        (
            "frequency = 2.0",
            "frequency = 50",
            "line 13: suspension.frequency: this must be from 0.5 to 5",
        ),
        (
            ", driven = true",
            "",
            "an engine needs a wheel with `driven = true`",
        ),
    ] {
        let error = Tuning::read(
            &Files::default().with("car.toml", CAR.replace(from, to)),
            "car.toml",
        )
        .unwrap_err();
        assert!(error.to_string().contains(cause), "{error}");
    }
}
