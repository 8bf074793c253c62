//! Whole races, a driver's commands, and players who come and go.

use instep::num::take_overflows;
use instep::physics3d::{Quat, Track, Vec3};
use instep::prelude::*;

use super::{own_files, race_on};
use crate::rules::{self, Car, Cue, Driver, Rally, Settings, Stage};

const FIRST: Seat = Seat::new(0);
const GAS: Pad = Pad::NEUTRAL.with(Button::A);

fn car(race: &Scenario<Rally>, seat: Seat) -> &Car {
    race.of_seat::<Car>(seat).unwrap().1
}

fn track(race: &Scenario<Rally>) -> Track {
    rules::race(race).unwrap().1.clone()
}

/// One car on the main straight of parkland, turned so far from it.
fn alone(left: i32, degrees: i32, speed: i32) -> Scenario<Rally> {
    let mut race = race_on(&own_files(), "parkland", 1, 3);
    let turn = Quat::from_rotation_z(Angle::degrees(degrees));
    race.edit_seat::<Car>(FIRST, |car| {
        car.body.position.y = Fx::from(left);
        car.body.rotation = turn * car.body.rotation;
        car.body.velocity = turn.forward() * speed;
    });
    race
}

#[test]
fn a_race_is_timed_has_results_and_moves_on_to_the_next_track() {
    take_overflows();
    let mut race = race_on(&own_files(), " PARKLAND", 3, 2);
    let results = loop {
        race.run_bots(60);
        if let Stage::Results(_, order) = &rules::race(&race).unwrap().0.stage {
            break order.clone();
        }
        assert!(race.tick().get() < 6000);
    };
    assert!(results.len() == 3 && results.is_sorted_by_key(|it| it.times.finished.unwrap()));
    for standing in results {
        let times = standing.times;
        assert_eq!(
            (
                standing.laps,
                times.sectors.into_iter().sum::<Option<u32>>()
            ),
            (2, times.last_lap)
        );
        assert_eq!(
            times.finished,
            Some(times.lap_began + times.last_lap.unwrap())
        );
        assert_eq!(times.best_lap, times.last_lap.min(Some(times.lap_began)));
    }
    let cues = race.cues();
    let count = |is: fn(&Cue) -> bool| cues.iter().filter(|cue| is(cue)).count();
    assert_eq!(count(|cue| matches!(cue, Cue::Sector { .. })), 3 * 2 * 2);
    assert_eq!(
        [
            count(|cue| matches!(cue, Cue::Lap { .. })),
            count(|cue| *cue == Cue::Finish)
        ],
        [3, 3]
    );
    assert!(count(|cue| matches!(cue, Cue::Land { .. })) >= 6);

    race.run(660);
    let next = track(&race);
    assert_eq!(
        (next.name(), car(&race, FIRST).laps, car(&race, FIRST).times),
        ("alpine", 0, Default::default())
    );
    assert!(
        car(&race, FIRST)
            .body
            .position
            .is_within(next.grid(2).position, Fx::ONE)
    );
    assert_eq!(take_overflows(), 0);
}

#[test]
fn the_grid_holds_a_car_that_revs() {
    let mut race = Scenario::<Rally>::new().with_players(1);
    race.hold(FIRST, GAS);
    race.run(200);
    let car = car(&race, FIRST);
    assert!(
        car.vehicle.rpm > fx!(5000)
            && car
                .body
                .position
                .xy()
                .is_within(track(&race).grid(0).position.xy(), fx!(0.05))
    );
}

#[test]
fn the_brake_stops_a_car_and_then_reverses_it() {
    let mut race = alone(0, 0, 20);
    race.hold(FIRST, Pad::NEUTRAL.with(Button::B));
    race.run(40);
    assert!(car(&race, FIRST).braking && (fx!(3)..fx!(9)).contains(&car(&race, FIRST).speed()));
    race.run(80);
    assert!(car(&race, FIRST).speed() < fx!(-5) && !car(&race, FIRST).is_wrong_way(&track(&race)));
}

#[test]
fn a_drift_that_is_held_gives_a_boost_when_it_is_let_go() {
    let mut race = alone(-5, 0, 22);
    race.tap(FIRST, GAS.with(Button::D).with_stick(-127, 0));
    race.hold(FIRST, GAS.with(Button::D).with_stick(127, 0));
    race.run(50);
    assert_eq!(
        (
            car(&race, FIRST).vehicle.drift,
            car(&race, FIRST).charge_level()
        ),
        (1, 1)
    );
    assert!(!race.cues().contains(&Cue::Boost));
    race.tap(FIRST, GAS);
    assert!(car(&race, FIRST).is_boosting() && race.cues().contains(&Cue::Boost));
}

#[test]
fn a_car_is_put_back_when_asked_when_stuck_and_when_lost() {
    let (mut asks, mut stuck, mut lost) = (alone(5, 40, 0), alone(9, 90, 0), alone(0, 0, 0));
    asks.tap(FIRST, Pad::NEUTRAL.with(Button::Start));
    stuck.hold(FIRST, GAS);
    stuck.run(215);
    lost.edit_seat::<Car>(FIRST, |car| car.body.position -= Vec3::Z * 5);
    lost.run(1);
    for race in [asks, stuck, lost] {
        let car = car(&race, FIRST);
        assert!(car.rescues == 1 && car.is_ghost() && car.progress.distance < fx!(-7));
        assert!(track(&race).offset(&car.progress, car.body.position).abs() < Fx::HALF);
    }
}

#[test]
fn a_bot_gets_going_unaided_however_it_is_left() {
    for (left, degrees) in [
        (10, 90),
        (-10, -90),
        (0, 180),
        (10, 140),
        (-10, -170),
        (11, 180),
    ] {
        let mut race = alone(left, degrees, 0);
        race.run_bots(600);
        let car = car(&race, FIRST);
        assert!(
            car.rescues == 0 && car.progress.distance > fx!(50),
            "{left}, {degrees}: {car:#?}"
        );
    }
}

/// Keys give full lock or none, and a person sees and answers a fifth of a second late.
#[test]
fn it_can_be_driven_with_keys_and_human_reactions() {
    for name in ["alpine", "canyon", "parkland"] {
        let mut race = race_on(&own_files(), name, 1, 1);
        let (track, mut seen) = (track(&race), std::collections::VecDeque::from([GAS; 12]));
        while car(&race, FIRST).laps == 0 && race.tick().get() < 3300 {
            let car = car(&race, FIRST);
            let mut soon = car.body.clone();
            soon.position += soon.velocity / 5;
            soon.rotation = Quat::from_scaled_axis(soon.spin / 5) * soon.rotation;
            let steer = car.vehicle.steer_towards(
                &soon,
                track.line(car.progress.distance + 6 + car.speed() * fx!(0.7)),
            );
            let is_fast = car.speed()
                > track.safe_speed(
                    car.progress.distance + car.speed() / 3,
                    &race.assets().tuning,
                    &rules::space(&race),
                );
            let key = if steer.abs() > fx!(0.35) {
                -127 * steer.signum().to_int() as i8
            } else {
                0
            };
            seen.push_back(Pad::NEUTRAL.with_stick(key, 0).with(if is_fast {
                Button::B
            } else {
                Button::A
            }));
            race.tap(FIRST, seen.pop_front().unwrap());
        }
        let knocks = race
            .cues()
            .iter()
            .filter(|cue| matches!(cue, Cue::Crash { jolt, .. } if *jolt > fx!(3)))
            .count();
        let car = car(&race, FIRST);
        println!(
            "{name}: {:?} ticks, {knocks} hard knocks",
            car.times.finished
        );
        assert!(car.laps == 1 && car.rescues == 0 && knocks <= 2);
    }
}

#[test]
fn one_who_joins_late_starts_behind_the_last_and_sets_no_best_on_that_lap() {
    let (mut race, late) = (race_on(&own_files(), "parkland", 1, 3), Seat::new(1));
    race.run_bots(1200);
    race.join(late, &Driver::default());
    assert_eq!(rules::standings(&race)[1].seat, late);
    assert!(car(&race, late).is_ghost() && car(&race, late).progress.distance > fx!(500));
    race.run_bots(1200);
    let joiner = car(&race, late);
    assert_eq!(
        (joiner.laps, joiner.times.best_lap, joiner.is_ghost()),
        (1, None, false)
    );
}

#[test]
fn settings_that_name_no_track_are_refused_with_the_choices() {
    let settings = Settings {
        track: "moon".into(),
        laps: 3,
    };
    let refusal = Rally::check_settings(&settings, Scenario::<Rally>::new().assets());
    assert_eq!(
        refusal.unwrap_err(),
        "track must be alpine or canyon or parkland, not `moon`"
    );
}
