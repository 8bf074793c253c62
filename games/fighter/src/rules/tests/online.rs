//! The same rules in a simulated room.

use instep::net::sim::{Link, PeerId, Sim, seconds};
use instep::net::{CueEvent, CueStage};
use instep::prelude::*;
use instep::replay::Trial;
use instep::{AnyWorld, Rules, encode, state};

use super::ring::{RIGHT, pad};
use crate::Fight;
use crate::rules::{Cue, Fighter, Referee, Settings, Stage};

fn referee(room: &Sim, peer: PeerId) -> Referee {
    *room.peer(peer).confirmed::<Fight>().single().unwrap().1
}

/// A player who does what `play` says on each tick.
fn player(
    play: impl Fn(Tick) -> Pad + 'static,
) -> impl FnMut(usize, Seat, Tick, &dyn AnyWorld) -> instep::Encoded {
    move |_, _, tick, _| encode(&play(tick))
}

#[test]
fn the_rules_are_deterministic() {
    Trial::new(&Rules::of::<Fight>().unwrap())
        .with_players(2)
        .with_ticks(4000)
        .assert_deterministic();
}

#[test]
fn a_friend_joins_the_warm_up_and_a_match_is_played_out_on_a_rough_link() {
    let settings = Settings {
        wins: 1,
        ..Settings::default()
    };
    let mut room = Sim::of::<Fight>(Link::ROUGH)
        .with_settings(&settings)
        .with_players(1);
    let [first] = room.first();
    room.run(seconds(3));
    assert_eq!(referee(&room, first).stage, Stage::Practice);

    let friend = room.join();
    assert!(room.run_at_most(seconds(100), |room| matches!(
        referee(room, first).stage,
        Stage::Result(_)
    )));
    let report = room.peer(friend).report();
    assert!(report.rollbacks > 20, "{report:?}");
    room.assert_agreed();
}

#[test]
fn an_outage_stops_the_round_and_its_clock() {
    let mut room = Sim::of::<Fight>(Link::DSL).with_players(2);
    let [left, right] = room.first();
    room.run_until(|room| referee(room, left).stage == Stage::Fighting);
    room.isolate(right);
    room.run(seconds(1));
    let before = referee(&room, left);
    room.run(seconds(15));
    assert_eq!(referee(&room, left), before);

    room.heal();
    room.run(seconds(3));
    let after = referee(&room, left);
    assert!(
        after.stage == Stage::Fighting && after.ticks > before.ticks,
        "{after:?}"
    );
    room.assert_agreed();
}

#[test]
fn a_knockout_that_was_in_fact_blocked_is_cancelled_and_never_confirmed() {
    let mut room = Sim::of::<Fight>(Link::millis(100, 0))
        .with_lag(Lag::Fixed(0))
        .with_players(2);
    let [left, right] = room.first();
    room.run_until(|room| referee(room, left).stage == Stage::Fighting);

    // The left player walks up and jabs the right one, who stands still, down to a last hit.
    let health = |room: &Sim| {
        room.peer(left)
            .confirmed::<Fight>()
            .of_seat::<Fighter>(RIGHT)
            .unwrap()
            .1
            .health
    };
    room.control(right, player(|_| Pad::NEUTRAL));
    room.control(
        left,
        player(|tick| pad(if tick.is_every(60) { "6A" } else { "6" })),
    );
    room.run_until(|room| health(room) <= 35);
    // From now on the right player blocks, each time too late for the left one to have heard.
    room.control(
        right,
        player(|tick| {
            pad(if (2..20).contains(&(tick.get() % 60)) {
                "1"
            } else {
                "5"
            })
            .mirrored()
        }),
    );
    room.run(seconds(3));

    let knockouts = |stage| {
        let is_knockout = |event: &&CueEvent| {
            state::from_bytes::<Cue>(&event.cue.value).ok() == Some(Cue::Knockout)
        };
        room.peer(left)
            .cues()
            .filter(is_knockout)
            .filter(|event| event.stage == stage)
            .count()
    };
    assert!(knockouts(CueStage::Cancelled) >= 2);
    assert_eq!(knockouts(CueStage::Confirmed), 0);
    assert!(health(&room) > 0);
    room.assert_agreed();
}
