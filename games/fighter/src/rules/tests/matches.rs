//! Select, rounds, the clock and the rematch.

use instep::prelude::*;

use super::ring::{LEFT, RIGHT, Ring};
use crate::Fight;
use crate::rules::{Cue, Referee, SEATS, Settings, Stage};

fn wins(ring: &Ring) -> [u8; 2] {
    SEATS.map(|seat| ring.fighter(seat).wins)
}

fn left_wins_a_round(ring: &mut Ring) {
    ring.run_until(|ring| ring.stage() == Stage::Fighting);
    ring.place(-35, 35);
    ring.set(RIGHT, |fighter| fighter.health = 1);
    ring.plays(LEFT, "A");
    ring.run_until(|ring| ring.stage() == Stage::Verdict(Some(LEFT)));
}

fn finished_match() -> Ring {
    let mut ring = Ring::close();
    left_wins_a_round(&mut ring);
    left_wins_a_round(&mut ring);
    ring.run_until(|ring| ring.stage() == Stage::Result(LEFT));
    ring.run(30);
    ring
}

#[test]
fn a_lone_player_warms_up_on_a_dummy_until_a_rival_comes() {
    let mut ring = Ring(Scenario::new().with_players(1));
    ring.place(-35, 35);
    ring.set(RIGHT, |dummy| dummy.health = 1);
    ring.plays(LEFT, "C");
    ring.run_to_contact();
    assert_eq!(ring.fighter(RIGHT).health, 1);
    ring.run(250);
    assert_eq!((ring.stage(), ring.damage(RIGHT)), (Stage::Practice, 0));

    ring.join(RIGHT, &());
    assert_eq!(ring.stage(), Stage::Select);
}

#[test]
fn the_round_starts_when_both_have_chosen_or_time_is_up() {
    let mut ring = Ring::at_select(Settings::default());
    ring.plays(RIGHT, "6 6 A 5 6");
    ring.run(60);
    assert_eq!(ring.stage(), Stage::Select);
    ring.plays(LEFT, "B 5");
    assert_eq!(ring.stage(), Stage::Intro);
    assert_eq!(
        SEATS.map(|seat| &*ring.fighter(seat).data(ring.assets()).name),
        ["Kestrel", "Basalt"]
    );

    let mut idle = Ring::at_select(Settings::default());
    assert_eq!(
        30 + idle.run_until(|ring| ring.stage() == Stage::Intro),
        20 * 60
    );
}

#[test]
fn when_the_clock_runs_out_the_healthier_wins() {
    let mut ring = Ring::close();
    ring.set(LEFT, |fighter| fighter.health -= 1);
    assert_eq!(
        ring.run_until(|ring| ring.stage() == Stage::Finish),
        60 * 60
    );
    ring.run_until(|ring| ring.stage() == Stage::Intro);
    assert_eq!(
        ring.cues(),
        [Cue::TimeUp, Cue::Verdict(Some(RIGHT)), Cue::Round(2)]
    );
    assert_eq!((wins(&ring), ring.damage(LEFT)), ([0, 1], 0));
}

#[test]
fn a_throw_that_lands_after_the_bell_does_not_count() {
    let mut ring = Ring::close();
    ring.run(60 * 60 - 10);
    ring.plays(LEFT, "C");
    ring.run_until(|ring| matches!(ring.stage(), Stage::Verdict(_)));
    assert!(ring.cues().iter().any(|cue| matches!(cue, Cue::Grab(_))));
    assert_eq!(ring.stage(), Stage::Verdict(None));
}

#[test]
fn a_double_knockout_is_a_draw() {
    let mut ring = Ring::close();
    SEATS
        .into_iter()
        .for_each(|seat| ring.set(seat, |fighter| fighter.health = 1));
    ring.both_press("A");
    ring.run_until(|ring| ring.stage() == Stage::Intro);
    assert!(ring.cues().contains(&Cue::Verdict(None)));
    assert_eq!(wins(&ring), [0, 0]);
}

#[test]
fn a_rematch_takes_both_players() {
    let mut ring = finished_match();
    ring.plays(LEFT, "A");
    ring.run(600);
    assert_eq!((ring.stage(), wins(&ring)), (Stage::Result(LEFT), [2, 0]));
    ring.cues();
    ring.plays(RIGHT, "A 5");
    assert_eq!(
        (ring.cues(), wins(&ring)),
        (vec![Cue::Choose, Cue::Round(1)], [0, 0])
    );
}

#[test]
fn either_player_can_go_back_to_character_select() {
    let mut ring = finished_match();
    ring.plays(RIGHT, "C 5");
    assert_eq!(
        (ring.stage(), ring.fighter(RIGHT).ready),
        (Stage::Select, false)
    );
}

#[test]
fn the_fight_stands_still_for_an_absent_player_and_ends_if_they_leave() {
    let clock = |ring: &Ring| ring.single::<Referee>().unwrap().1.clock;
    let mut ring = Ring::close();
    ring.away(RIGHT);
    let before = clock(&ring);
    ring.plays(LEFT, "A");
    ring.run(100);
    assert_eq!((clock(&ring), ring.damage(RIGHT)), (before, 0));
    ring.leave(RIGHT);
    assert_eq!(ring.stage(), Stage::Practice);
    ring.join(RIGHT, &());
    assert_eq!(ring.stage(), Stage::Select);
}

#[test]
fn training_has_no_end_but_the_select_button() {
    let mut ring = Ring::at_select(Settings {
        training: true,
        ..Settings::default()
    });
    ring.plays(LEFT, "A 6 A 5");
    assert_eq!(
        ring.fighter(RIGHT).data(ring.assets()).name,
        "Basalt",
        "one player chooses both"
    );
    ring.run_bots(5000);
    assert_eq!(ring.stage(), Stage::Practice);
    ring.tap(LEFT, Pad::NEUTRAL.with(Button::Select));
    assert_eq!(ring.stage(), Stage::Select);
}

#[test]
fn lag_changes_only_outside_a_round() {
    assert!(Fight::lag_may_change(&Ring::at_select(Settings::default())));
    assert!(!Fight::lag_may_change(&Ring::close()));
    assert!(Fight::lag_may_change(&finished_match()));
}

#[test]
fn bots_use_every_mechanic_and_both_characters_win() {
    let mut ring = Ring::at_select(Settings::default());
    ring.run_bots(60_000);
    let cues = ring.cues();
    let count = |is_wanted: fn(&Cue) -> bool| cues.iter().filter(|cue| is_wanted(cue)).count();
    let counts = [
        count(|cue| matches!(cue, Cue::Block(_))),
        count(|cue| matches!(cue, Cue::Break(_))),
        count(|cue| matches!(cue, Cue::Cast(_))),
        count(|cue| matches!(cue, Cue::Super(_))),
        count(|cue| *cue == Cue::Round(1)),
        count(|cue| *cue == Cue::Verdict(Some(LEFT))),
        count(|cue| *cue == Cue::Verdict(Some(RIGHT))),
    ];
    assert!(counts.iter().all(|&count| count >= 5), "{counts:?}");
}
