use instep::net::sim::{Link, Sim, seconds};
use instep::prelude::*;

use crate::rules::{COUNTDOWN_TICKS, Car, ENDING_TICKS, SpeedwayGame, standings};

const ME: Seat = Seat::new(0);

fn distance(race: &World<SpeedwayGame>) -> Fx {
    race.of_seat::<Car>(ME).unwrap().1.progress.distance
}

#[test]
fn the_gas_works_once_the_countdown_is_over() {
    let mut race = Scenario::<SpeedwayGame>::new().with_players(1);
    let grid = distance(&race);
    race.hold(ME, Pad::NEUTRAL.with(Button::A));
    race.run(COUNTDOWN_TICKS - 5);
    assert!((distance(&race) - grid).abs() < fx!(0.1));
    race.run(180);
    assert!(distance(&race) > grid + 20);
}

#[test]
fn bots_finish_a_race_and_line_up_for_the_next() {
    let mut race = Scenario::<SpeedwayGame>::new().with_players(4);
    let has_ended = (0..120).any(|_| {
        race.run_bots(SpeedwayGame::TICK_RATE);
        standings(&race).iter().all(|car| car.finished.is_some())
    });
    assert!(has_ended);
    race.run(ENDING_TICKS);
    assert!(
        standings(&race)
            .iter()
            .all(|car| car.finished.is_none() && car.progress.distance < Fx::ZERO)
    );
}

#[test]
fn peers_agree_on_a_bad_network() {
    let mut room = Sim::of::<SpeedwayGame>(Link::WIFI).with_players(3);
    room.run(seconds(10));
    room.assert_converges();
}
