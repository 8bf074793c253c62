//! The game on a simulated network.

use instep::net::sim::{Link, Sim, seconds};
use instep::prelude::*;
use instep::replay::Trial;
use instep::{AnyWorld, Rules, encode};

use super::*;

#[test]
fn the_rules_are_deterministic() {
    Trial::new(&Rules::of::<Forts>().unwrap())
        .with_players(4)
        .with_ticks(450)
        .assert_deterministic();
}

#[test]
fn three_armies_keep_in_lockstep_and_wait_for_a_player_who_is_cut_off() {
    let mut room = Sim::of::<Forts>(Link::WIFI).with_players(3);
    let [ann, bob] = room.first();
    room.run(seconds(10));
    room.isolate(bob);
    room.run(seconds(1));
    let paused_at = room.peer(ann).confirmed::<Forts>().tick();
    room.run(seconds(10));
    assert_eq!(room.peer(ann).predicted::<Forts>().tick(), paused_at);
    room.heal();
    room.run(seconds(15));
    room.assert_agreed();

    let world = room.peer(bob).confirmed::<Forts>();
    assert!(world.seats().all(|seat| Relic::held_by(seat, world) > 0));
    assert!(room.peers().all(|peer| peer.report().rollbacks == 0));
}

#[test]
fn orders_to_foreign_and_unknown_soldiers_move_nobody_on_any_peer() {
    let meddle = |_, seat: Seat, _, world: &dyn AnyWorld| {
        let foreign = world
            .typed::<Forts>()
            .all::<Soldier>()
            .filter(|(_, soldier)| soldier.seat != seat);
        let soldiers = [Badge::new(seat, 999)]
            .into_iter()
            .chain(foreign.map(|(_, soldier)| soldier.badge))
            .collect();
        encode(&Command::Order {
            soldiers,
            aim: Aim::Go(Tile { x: 32, y: 32 }),
        })
    };
    let mut room = Sim::of::<Forts>(Link::WIFI)
        .with_controllers(move |_| meddle)
        .with_players(2);
    room.run(seconds(5));
    room.assert_agreed();
    for world in room.peers().map(|peer| peer.confirmed::<Forts>()) {
        assert!(
            world
                .seats()
                .all(|seat| matches!(*world.input(seat), Command::Order { .. }))
        );
        let at_home = |soldier: &Soldier| {
            soldier
                .at
                .is_within(Terrain::gate(soldier.seat).centre(), fx!(2))
        };
        assert_eq!(
            world
                .all::<Soldier>()
                .filter(|(_, soldier)| at_home(soldier))
                .count(),
            2 * ARMY
        );
    }
}
