//! Peers that must not be let in, or must be put out.

use allocation_counter::measure;
use instep_core::{Lag, Mismatch, Rules};
use instep_netcode::room::ConfigError;
use instep_netcode::sim::{Link, PeerId, Sim, millis, seconds};
use instep_netcode::{Ending, Misconduct, Notice, PeerState, Refusal, Room, RoomConfig};

use crate::games::{Counter, Field, NextVersion, Paused, Stones};

/// The first byte of a control message, and of a packet of logs.
const MESSAGE: u8 = 1;
const LOGS: u8 = 2;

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

#[test]
fn players_names_and_lag_keep_to_their_limits() {
    let error = |players: usize, bytes: usize| {
        let config = RoomConfig::new(Rules::of::<Counter>().unwrap(), 1);
        Room::new(config.with_encoded_players(vec![vec![0; bytes]; players])).err()
    };
    assert_eq!(error(8, 128), None);
    assert_eq!(
        error(9, 0),
        Some(ConfigError::LocalPlayers { asked: 9, most: 8 })
    );
    assert_eq!(error(1, 129), Some(ConfigError::PlayerTooLarge(129)));

    let mut room = Sim::of::<Counter>(Link::LAN)
        .with_lag(Lag::Fixed(u32::MAX))
        .with_players(1);
    room.run(seconds(1));
    assert_eq!(room.peers().next().unwrap().report().lag_ticks, 30);
}

/// What a player sends in two seconds to a spectator whose packets of logs are replaced.
fn bytes_sent_for(mut forge: impl FnMut() -> (Vec<u8>, usize) + 'static) -> u64 {
    let mut room = Sim::of::<Field>(Link::LAN)
        .with_settings(&Stones(500))
        .with_players(1);
    let ([player], rogue) = (room.first(), room.watch());
    room.run(seconds(3));
    room.rewrite_packets(rogue, move |packet| {
        let mut copies = 1;
        if packet[0] == LOGS {
            (*packet, copies) = forge();
        }
        copies
    });
    let before = room.peer(player).report().sent_bytes;
    room.run(seconds(2));
    assert!(
        !room
            .peer(player)
            .notices()
            .any(|notice| matches!(notice, Notice::Banned(..)))
    );
    room.peer(player).report().sent_bytes - before
}

#[test]
fn a_hail_of_knocks_gets_no_more_welcomes_than_a_few_do() {
    let [none, few, hail] =
        [0, 1, 50].map(|copies| bytes_sent_for(move || (vec![MESSAGE, 1, 0, 0, 0], copies)));
    assert!(none < few && few == hail, "{none}, {few}, {hail}");
}

#[test]
fn asking_for_ever_new_snapshots_starts_two_a_second() {
    let mut transfer = 1_000_000_u32;
    let sent = bytes_sent_for(move || {
        transfer += 1;
        let request = (MESSAGE, 3_u8, transfer, [0_u8; 5]);
        (postcard::to_stdvec(&request).unwrap(), 1)
    });
    // Each start sends ten chunks of a kilobyte or so at once.
    assert!((30_000..90_000).contains(&sent), "{sent}");
}

#[test]
fn a_small_packet_of_long_entries_is_not_kept() {
    let mut room = Sim::of::<Counter>(Link::LAN).with_players(2);
    let [_, rogue] = room.first();
    room.run(seconds(1));
    room.rewrite_packets(rogue, |packet| {
        if packet[0] == LOGS {
            // After the roster's tag: clock 0, no wants, and stay 1 from tick 0. Its first entry is
            // of 1,900 bytes, and 3,000 more each differ from the one before in a byte.
            packet.truncate(3);
            packet.extend([0, 0, 1, 1, 2, 0, 0xec, 0x0e]);
            packet.extend([0; 1900]);
            packet.extend((0..3000).flat_map(|run| [1, run as u8]));
            packet.extend([1 | 1 << 5, 0]);
        }
        1
    });
    let held = measure(|| room.run(millis(100))).bytes_max;
    assert!(held < 200_000, "{held}");
    assert!(
        !room
            .peers()
            .flat_map(|peer| peer.notices())
            .any(|notice| matches!(notice, Notice::Banned(..)))
    );
}

#[test]
fn a_sender_whose_snapshot_is_too_large_is_dropped_for_another() {
    let mut room = Sim::of::<Counter>(Link::LAN).with_players(3);
    let [rogue, others @ ..] = room.first::<3>();
    others
        .into_iter()
        .for_each(|peer| room.set_link(peer, Link::DSL));
    room.rewrite_packets(rogue, |packet| {
        if let Ok((MESSAGE, 4, transfer)) = postcard::from_bytes::<(u8, u8, u32)>(packet) {
            let chunk = (MESSAGE, 4_u8, transfer, 0_u8, &u32::MAX.to_le_bytes()[..]);
            *packet = postcard::to_stdvec(&chunk).unwrap();
        }
        1
    });
    let late = room.join();
    room.assert_converges();
    let is_ban = |notice: &Notice| matches!(notice, Notice::Banned(_, Misconduct::Oversized));
    assert!(room.peer(late).notices().any(is_ban), "{room}");
    assert_eq!(room.peer(late).state(), PeerState::Playing);
}

#[test]
fn one_false_clock_reading_does_not_set_off_seconds_of_prediction() {
    /// The kinds of packet and message, stamp, echo and clock.
    type Head = ([u8; 2], u32, Option<u32>, Option<u64>);
    let mut room = Sim::of::<Counter>(Link::LAN).with_players(2);
    let [ann, rogue] = room.first();
    room.run(seconds(1));
    let mut has_lied = false;
    room.rewrite_packets(rogue, move |packet| {
        if packet.starts_with(&[MESSAGE, 0]) && !std::mem::replace(&mut has_lied, true) {
            let (mut head, rest) = postcard::take_from_bytes::<Head>(packet).unwrap();
            head.3 = Some(head.3.unwrap() * 128);
            *packet = [&postcard::to_stdvec(&head).unwrap()[..], rest].concat();
        }
        1
    });
    let mut deepest = 0;
    room.run_at_most(seconds(2), |room| {
        deepest = deepest.max(room.peer(ann).report().predicted_ticks);
        false
    });
    assert!((5..30).contains(&deepest), "{deepest}");
}
