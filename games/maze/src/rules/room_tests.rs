//! The game on a simulated network.

use instep::Rules;
use instep::net::sim::{Link, Sim, seconds};
use instep::prelude::*;
use instep::replay::Trial;

use super::*;

#[test]
fn the_rules_are_deterministic() {
    Trial::new(&Rules::of::<Maze>().unwrap())
        .with_players(12)
        .with_ticks(400)
        .assert_deterministic();
}

#[test]
fn the_hunt_goes_on_while_players_come_leave_and_crash() {
    let mut room = Sim::of::<Maze>(Link::WIFI)
        .with_settings(&Settings { size: 8 })
        .with_players(5);
    let [founder, leaver, stayer] = room.first();
    room.run(seconds(3));
    let late = room.join();
    room.run(seconds(3));
    room.leave(leaver);
    room.run(seconds(1));
    room.crash(founder);
    room.run(seconds(10));
    room.assert_agreed();

    let world = room.peer(stayer).confirmed::<Maze>();
    let present = world
        .seats()
        .filter(|&seat| world.presence(seat) == Presence::Playing);
    assert_eq!(
        (present.count(), world.all::<Runner>().len()),
        (4, 5),
        "the founder's runner waits for a return"
    );
    let (_, newcomer) = world.of_seat::<Runner>(room.peer(late).seats()[0]).unwrap();
    assert!(newcomer.score + newcomer.falls > 0);
    assert!(room.peer(stayer).longest_pause().as_millis() <= 250);
}
