//! Peers that must not be let in, or must be put out.

use instep_core::{Mismatch, Rules};
use instep_netcode::sim::{Link, PeerId, Sim, seconds};
use instep_netcode::{Ending, Misconduct, Notice, PeerState, Refusal, RoomConfig};

use crate::games::{Counter, Field, NextVersion, Paused};

#[track_caller]
fn assert_undisturbed(room: &mut Sim, members: [PeerId; 2]) {
    room.assert_converges();
    for peer in members.map(|peer| room.peer(peer)) {
        assert_eq!((peer.report().players, peer.restores()), (2, 0), "{room}");
        assert!(peer.longest_pause().as_millis() <= 250);
    }
}

fn refusal_of(rules: Rules) -> Refusal {
    let mut room = Sim::of::<Counter>(Link::WIFI).with_players(2);
    let members = room.first();
    let stranger = room.join_with(|_| RoomConfig::new(rules, 7));
    room.run(seconds(3));
    assert_undisturbed(&mut room, members);
    match room.peer(stranger).ending() {
        Some(Ending::Refused(refusal)) => refusal.clone(),
        _ => panic!("it was not refused\n{room}"),
    }
}

#[test]
fn another_game_or_other_rules_are_refused_with_that_reason() {
    assert!(matches!(
        refusal_of(Rules::of::<Field>().unwrap()),
        Refusal::Build(Mismatch::Game { .. })
    ));
    assert_eq!(
        refusal_of(Rules::of::<NextVersion>().unwrap()).to_string(),
        "it has counter rules 1, and this build has rules 2"
    );
}

#[test]
fn a_full_room_refuses_a_player_and_takes_a_spectator() {
    let mut room = Sim::of::<Paused>(Link::DSL).with_players(2);
    let members = room.first();
    let (third, spectator) = (room.join(), room.watch());
    room.run(seconds(3));
    assert_eq!(
        room.peer(third).ending(),
        Some(&Ending::Refused(Refusal::Full { seats: 2 }))
    );
    assert_eq!(room.peer(spectator).state(), PeerState::Watching);
    assert_undisturbed(&mut room, members);
}

#[test]
fn a_malformed_oversized_or_flooding_peer_is_dropped_with_that_reason() {
    for misconduct in [
        Misconduct::Malformed,
        Misconduct::Oversized,
        Misconduct::Flooding,
    ] {
        let mut room = Sim::of::<Counter>(Link::DSL).with_players(3);
        let [ann, bob, rogue] = room.first();
        room.run(seconds(1));
        room.misbehave(rogue, misconduct);
        room.run(seconds(5));
        let is_ban =
            |notice: &Notice| matches!(notice, Notice::Banned(_, why) if *why == misconduct);
        assert!(
            room.peer(ann).notices().any(is_ban),
            "{misconduct:?}\n{room}"
        );
        assert_undisturbed(&mut room, [ann, bob]);
    }
}

#[test]
fn damaged_packets_never_panic_a_room() {
    for seed in 0..80 {
        let mut room = Sim::of::<Counter>(Link::LAN)
            .with_seed(seed)
            .with_players(2);
        let mut rng = fastrand::Rng::with_seed(seed);
        let joiner = room.join();
        let rogue = [room.first::<1>()[0], joiner][seed as usize % 2];
        room.rewrite_packets(rogue, move |packet| {
            if rng.u8(..8) == 0 {
                let at = rng.usize(..packet.len());
                packet[at] ^= 1 << rng.u8(..8);
            }
            1
        });
        room.run(seconds(2));
        room.run_until(|room| room.peers().any(|peer| peer.state() == PeerState::Playing));
    }
}
