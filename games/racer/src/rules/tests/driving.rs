//! What the controls do.

use instep::prelude::*;

use super::races::{FIRST, car, started};
use crate::rules::{self, Car, Charge, Cue, Obstacle, Racer, Surface};

const GAS: Pad = Pad::NEUTRAL.with(Button::A);

/// One car, rolling at `speed` from this far along the meadow and this far left of its middle.
fn rolling(distance: i32, left: i32, speed: i32) -> Scenario<Racer> {
    let mut race = started("meadow", 4, 1);
    let track = rules::race(&race).unwrap().1;
    let (place, forward) = (
        track.place(distance.into(), left.into()),
        track.node_at(distance.into()).forward,
    );
    race.edit_seat::<Car>(FIRST, |car| {
        (car.body.position, car.body.angle, car.body.velocity) =
            (place, forward.angle(), forward * speed);
        car.progress.distance = distance.into();
    });
    race.cues();
    race
}

fn after(mut race: Scenario<Racer>, pad: Pad, ticks: u32) -> Car {
    race.hold(FIRST, pad);
    race.run(ticks);
    car(&race, FIRST).clone()
}

#[test]
fn triggers_and_steering_are_analogue() {
    let speed = |trigger| {
        after(
            rolling(-60, 0, 0),
            Pad::NEUTRAL.with_triggers(0, trigger),
            60,
        )
        .body
        .velocity
        .x
    };
    assert!(Fx::ONE < speed(128) && speed(128) < speed(255) * fx!(0.6));
    let turn = |x| {
        after(rolling(-60, 0, 25), GAS.with_stick(x, 0), 20)
            .body
            .spin
    };
    assert!(turn(127) < turn(50) * 2 && turn(50) < Fx::ZERO && Fx::ZERO < turn(-50));
}

#[test]
fn the_verge_halves_the_speed_and_a_boost_beats_the_top() {
    let speed = |car: Car| car.body.velocity.length().round().to_int();
    assert_eq!(speed(after(rolling(-60, 0, 38), GAS, 120)), 38);
    let off_road = after(rolling(-60, 12, 38), GAS, 120);
    assert_eq!((off_road.surface, speed(off_road)), (Surface::Verge, 19));
    assert!(speed(after(rolling(-60, 0, 38), GAS.with(Button::C), 45)) > 46);
}

#[test]
fn a_drift_slides_turns_tighter_than_grip_and_ends_in_a_boost() {
    let left = GAS.with_stick(-127, 0);
    let (gripping, drifting) = (
        after(rolling(-60, -6, 35), left, 30),
        after(rolling(-60, -6, 35), left.with(Button::D), 30),
    );
    let slip = |car: &Car| (car.body.angle - car.body.velocity.angle()).to_degrees();
    assert!(slip(&gripping) < fx!(8) && slip(&drifting) > fx!(20));
    assert!(drifting.body.spin > gripping.body.spin * fx!(1.4));

    let mut race = rolling(130, 0, 35);
    while car(&race, FIRST).drive.charge() == Charge::None {
        assert!(
            race.tick().get() < 600,
            "the bot does not drift round the first bend"
        );
        race.run_bots(1);
    }
    race.cues();
    race.tap(FIRST, GAS);
    assert!(car(&race, FIRST).drive.is_boosting() && race.cues() == [Cue::Boost]);
}

#[test]
fn a_car_that_pushes_at_a_wall_is_put_back_on_the_road() {
    let mut race = rolling(0, 5, 0);
    race.edit_seat::<Car>(FIRST, |car| car.body.angle = Angle::QUARTER);
    race.hold(FIRST, GAS);
    race.run(260);
    assert!(matches!(
        race.cues()[..],
        [Cue::Crash { .. }, .., Cue::Rescue]
    ));
    assert!(
        car(&race, FIRST).body.position.y.abs() < Fx::ONE
            && car(&race, FIRST).body.velocity.x > fx!(8)
    );
}

#[test]
fn cars_bump_each_other_and_scatter_obstacles() {
    let mut race = started("meadow", 4, 3);
    race.hold(FIRST, GAS);
    race.run(50);
    assert!(
        car(&race, Seat::new(2)).body.velocity.x > fx!(3),
        "the car ahead is shoved along"
    );

    let (cone, _) = race.all::<Obstacle>().next().unwrap();
    race.edit(cone, |cone| cone.body.position = Vec2::from_ints(40, 3));
    race.run(200);
    assert!(
        !race
            .get(cone)
            .unwrap()
            .body
            .position
            .is_within(Vec2::from_ints(40, 3), fx!(5))
    );
}
