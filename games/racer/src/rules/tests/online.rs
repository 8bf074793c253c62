//! The race under rollback.

use instep::Rules;
use instep::net::PeerState;
use instep::net::sim::{Link, Sim, seconds};
use instep::prelude::*;
use instep::replay::Trial;

use crate::rules::{self, Car, Racer};

#[test]
fn a_crowded_first_bend_is_deterministic() {
    Trial::new(&Rules::of::<Racer>().unwrap())
        .with_players(8)
        .with_ticks(700)
        .assert_deterministic();
}

#[test]
fn a_late_joiner_races_with_the_rest_over_a_lossy_link() {
    let mut room = Sim::of::<Racer>(Link::millis(60, 5).with_loss(5.0)).with_players(3);
    room.run(seconds(7));
    let late = room.join();
    room.run(seconds(5));
    room.assert_agreed();
    assert_eq!(room.peer(late).state(), PeerState::Playing);
    let world = room.peer(late).confirmed::<Racer>();
    assert_eq!(rules::standings(world).len(), 4);
    assert!(
        world
            .all::<Car>()
            .all(|(_, car)| car.progress.distance > fx!(120))
    );
}
