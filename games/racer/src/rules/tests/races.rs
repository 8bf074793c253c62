//! Whole races, and players who come and go.

use instep::num::take_overflows;
use instep::prelude::*;

use crate::rules::{self, Car, Cue, Driver, Obstacle, Racer, Settings, Stage, Standing};

pub const FIRST: Seat = Seat::new(0);
const COUNTDOWN: u32 = 240;

pub fn car(race: &Scenario<Racer>, seat: Seat) -> &Car {
    race.of_seat::<Car>(seat).unwrap().1
}

pub fn started(track: &str, laps: u8, players: u8) -> Scenario<Racer> {
    let mut race = Scenario::new()
        .with_seed(1)
        .with_settings(Settings {
            track: track.into(),
            laps,
        })
        .with_players(players);
    race.run(COUNTDOWN);
    race
}

fn stage(race: &Scenario<Racer>) -> &Stage {
    &rules::race(race).unwrap().0.stage
}

fn run_to_results(race: &mut Scenario<Racer>) -> Vec<Standing> {
    for _ in 0..240 {
        race.run_bots(60);
        if let Stage::Results(_, order) = stage(race) {
            return order.clone();
        }
    }
    panic!("no results after four minutes");
}

#[test]
fn eight_bots_finish_four_laps_of_each_track_unaided() {
    for track in ["meadow", "harbour"] {
        take_overflows();
        let mut race = started(track, Settings::default().laps, 8);
        let results = run_to_results(&mut race);
        let times: Vec<_> = results
            .iter()
            .map(|standing| standing.progress.finished.unwrap())
            .collect();
        assert!(times.len() == 8 && times.is_sorted(), "{times:?}");
        let cues = race.cues();
        let count = |is: fn(&Cue) -> bool| cues.iter().filter(|cue| is(cue)).count();
        assert_eq!(count(|cue| matches!(cue, Cue::Checkpoint(_))), 8 * 4 * 3);
        assert_eq!(count(|cue| matches!(cue, Cue::Lap(_))), 8 * 3);
        assert_eq!(
            (
                count(|cue| *cue == Cue::Finish),
                count(|cue| *cue == Cue::Rescue)
            ),
            (8, 0)
        );
        assert_eq!(take_overflows(), 0);
    }
}

#[test]
fn nobody_moves_before_the_countdown_ends() {
    let mut race = Scenario::<Racer>::new().with_players(8);
    race.run(1);
    let grid = car(&race, FIRST).body.position;
    race.run_bots(COUNTDOWN - 2);
    assert_eq!(car(&race, FIRST).body.position, grid);
    assert!(
        race.all::<Car>()
            .all(|(_, car)| car.body.touching().count() == 0 && car.progress.distance < Fx::ZERO)
    );
    race.run_bots(30);
    assert_ne!(car(&race, FIRST).body.position, grid);
    assert_eq!(race.cues()[..4], [3, 2, 1, 0].map(Cue::Count));
}

#[test]
fn after_the_results_the_next_track_starts_afresh() {
    let mut race = started("meadow", 1, 2);
    run_to_results(&mut race);
    race.run_bots(9 * 60);
    let (referee, track) = rules::race(&race).unwrap();
    assert!(matches!(referee.stage, Stage::Countdown(_)) && track.name == "Harbour");
    assert_eq!(race.all::<Obstacle>().len(), track.obstacles.len());
    assert!(
        race.all::<Car>()
            .all(|(_, car)| car.progress.finished.is_none() && car.body.is_still())
    );
}

#[test]
fn a_late_joiner_drives_at_once_from_the_back_and_finishes() {
    let (mut race, late) = (started("harbour", 2, 2), Seat::new(2));
    race.run_bots(900);
    race.join(late, &Driver::default());
    let joined_at = car(&race, late).progress.distance;
    assert_eq!(rules::standings(&race)[2].seat, late);
    assert!(joined_at > fx!(200) && car(&race, late).is_ghost());
    race.run_bots(60);
    assert!(car(&race, late).progress.distance > joined_at + 12);
    let results = run_to_results(&mut race);
    let progress = results
        .iter()
        .find(|standing| standing.seat == late)
        .unwrap()
        .progress;
    assert!(progress.finished.is_some());
    assert!(
        progress.best_lap.unwrap() > 20 * 60,
        "the part lap is no record"
    );
}

#[test]
fn a_driver_who_is_away_blocks_nobody_and_is_not_waited_for() {
    let mut race = started("meadow", 1, 2);
    race.away(Seat::new(1));
    assert!(car(&race, Seat::new(1)).is_ghost());
    let results = run_to_results(&mut race);
    assert!(rules::race(&race).unwrap().0.clock <= results[0].progress.finished.unwrap() + 2);
    assert_eq!(
        (results[0].seat, results[1].progress.finished),
        (FIRST, None)
    );
}

#[test]
fn crossing_the_line_backward_and_forward_again_is_no_lap() {
    let mut race = started("meadow", 1, 1);
    for (button, ticks) in [(Button::A, 60), (Button::B, 300), (Button::A, 240)] {
        race.hold(FIRST, Pad::NEUTRAL.with(button));
        race.run(ticks);
        assert_eq!(
            car(&race, FIRST).progress.distance > Fx::ZERO,
            button == Button::A
        );
    }
    assert_eq!(
        car(&race, FIRST)
            .progress
            .laps(rules::race(&race).unwrap().1),
        0
    );
}

#[test]
fn wrong_settings_are_refused_with_what_would_do() {
    let tracks = asset::load::<Racer>().unwrap();
    let check = |track: &str, laps| {
        Racer::check_settings(
            &Settings {
                track: track.into(),
                laps,
            },
            &tracks,
        )
    };
    assert_eq!(check(" HARBOUR", 1), Ok(()));
    assert_eq!(
        check("moon", 4).unwrap_err(),
        "track must be meadow or harbour, not `moon`"
    );
    assert_eq!(
        check("meadow", 0).unwrap_err(),
        "laps must be from 1 to 20, not 0"
    );
}

#[test]
fn a_bot_that_stands_with_its_nose_to_a_wall_backs_out() {
    for turn in [Angle::QUARTER, -Angle::QUARTER] {
        let mut race = started("harbour", 1, 1);
        let track = rules::race(&race).unwrap().1;
        let (place, angle) = (
            track.place(fx!(10), Fx::ZERO),
            track.node_at(fx!(10)).forward.angle() + turn,
        );
        let ray = instep::physics::Ray::new(place, place + angle.direction() * 60);
        let wall = track.walls.cast_ray(ray).unwrap().point;
        race.edit_seat::<Car>(FIRST, |car| {
            (car.body.position, car.body.angle) = (wall - angle.direction() * fx!(2.1), angle);
        });
        race.run_bots(360);
        assert!(!race.cues().contains(&Cue::Rescue));
        assert!(car(&race, FIRST).progress.distance > fx!(40));
    }
}
