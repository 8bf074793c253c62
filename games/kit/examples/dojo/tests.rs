use instep::net::sim::{Link, Sim, seconds};
use instep::prelude::*;

use crate::rules::{DojoGame, Fighter, INTRO_TICKS, Referee, SEATS};

/// Two fighters within reach of each other, after the gong.
fn face_to_face() -> Scenario<DojoGame> {
    let mut fight = Scenario::<DojoGame>::new().with_players(2);
    fight.run(INTRO_TICKS + 1);
    fight.hold(SEATS[0], Pad::NEUTRAL.toward(Vec2::X));
    fight.run(90);
    fight.hold(SEATS[0], Pad::NEUTRAL.with(Button::A));
    fight
}

fn health(fight: &World<DojoGame>) -> u16 {
    fight.of_seat::<Fighter>(SEATS[1]).unwrap().1.health
}

#[test]
fn a_punch_lands_once_on_the_frame_that_has_its_box() {
    let mut fight = face_to_face();
    let whole = health(&fight);
    fight.run(4);
    assert_eq!(health(&fight), whole);
    fight.run(30);
    assert_eq!(health(&fight), whole - 8);
}

#[test]
fn holding_back_blocks() {
    let mut fight = face_to_face();
    let whole = health(&fight);
    fight.hold(SEATS[1], Pad::NEUTRAL.toward(Vec2::X));
    fight.run(30);
    assert_eq!(health(&fight), whole);
}

#[test]
fn a_skin_plays_against_the_original_and_other_numbers_do_not() {
    let files = DojoGame::FOLDER.open(DojoGame::NAME).unwrap();
    let rules = |files: Files| {
        instep::Rules::with_files::<DojoGame>(&files)
            .unwrap()
            .identity()
            .clone()
    };
    let stronger = String::from_utf8_lossy(&files.get("fighters/moss.toml").unwrap())
        .replace("damage = ", "damage = 1");
    assert_eq!(
        rules(files.clone()),
        rules(files.clone().with("tiles.png", "any other"))
    );
    assert_ne!(
        rules(files.clone()),
        rules(files.with("fighters/moss.toml", stronger))
    );
}

#[test]
fn bots_fight_to_a_result() {
    let mut fight = Scenario::<DojoGame>::new().with_players(2);
    fight.run_bots(60 * DojoGame::TICK_RATE);
    assert!(fight.single::<Referee>().unwrap().1.result.is_some());
}

#[test]
fn peers_agree_on_a_bad_network() {
    let mut room = Sim::of::<DojoGame>(Link::WIFI).with_players(2);
    room.run(seconds(20));
    room.assert_converges();
}
