//! The race under rollback.

use instep::Rules;
use instep::net::sim::{Link, Sim, seconds};
use instep::prelude::*;
use instep::replay::Trial;

use crate::rules::{Car, Rally};

#[test]
fn a_crowded_first_bend_is_deterministic() {
    Trial::new(&Rules::of::<Rally>().unwrap())
        .with_players(12)
        .with_ticks(700)
        .assert_deterministic();
}

#[test]
fn peers_and_a_late_joiner_agree_over_a_bad_link() {
    let mut room = Sim::of::<Rally>(Link::millis(55, 50).with_loss(7.0)).with_players(3);
    room.run(seconds(7));
    let late = room.join();
    room.run(seconds(5));
    room.assert_agreed();
    let cars = room.peer(late).confirmed::<Rally>().all::<Car>();
    assert_eq!(
        cars.filter(|(_, car)| car.progress.distance > fx!(80))
            .count(),
        4
    );
}
