//! What a stranger, or a member with a modified client, can and cannot do.

use instep_core::{Presence, Rules, Seat, SeatChange, SeatKey, TickInput, TickOutput};
use instep_netcode::room::Mark;
use instep_netcode::sim::{Link, Offence, PeerId, Sim, Topology, millis, seconds};
use instep_netcode::{Misconduct, Notice, PeerState, Room, RoomConfig, SeatToken, Session};
use sha2::{Digest, Sha256};

use crate::games::{self, Counter, Move, Paused, Strict, Tally, idle, script};

fn named_by(room: &Sim, peer: PeerId) -> Vec<(u32, Misconduct)> {
    let offenders = room.report(peer).offenders.into_iter();
    offenders
        .map(|it| (it.peer.unwrap(), it.misconduct))
        .collect()
}

fn tally(room: &Sim, peer: PeerId, seat: u8) -> Tally {
    games::tally(room.peer(peer).confirmed::<Counter>(), seat)
}

/// Nobody of `honest` was dropped or stalled, and the match is the one that they began.
#[track_caller]
fn assert_played_on(room: &mut Sim, honest: &[PeerId]) {
    room.assert_converges();
    for peer in honest.iter().map(|&peer| room.peer(peer)) {
        let was_out = |it: &Notice| matches!(it, Notice::Dropped | Notice::GaveWay(_));
        assert!(!peer.notices().any(was_out), "{room}");
        assert!(peer.longest_pause() <= millis(250), "{room}");
    }
}

#[test]
fn a_stranger_who_claims_a_better_history_changes_nothing_and_is_named() {
    let mut room = Sim::of::<Paused>(Link::DSL).with_players(2);
    let ([ann, bob], stranger) = (room.first(), room.join());
    // The room is full, and tells it so in vain.
    room.offend(stranger, Offence::Usurp);
    room.run(seconds(6));
    assert_played_on(&mut room, &[ann, bob]);

    let mut room = Sim::of::<Counter>(Link::DSL).with_players(2);
    let ([ann, bob], stranger) = (room.first(), room.join());
    room.offend(stranger, Offence::Usurp);
    room.run(seconds(6));
    assert_played_on(&mut room, &[ann, bob]);
    assert_eq!(named_by(&room, ann), [(3, Misconduct::Usurpation)]);
}

#[test]
fn a_spectator_that_speaks_as_a_member_changes_nothing_and_is_named() {
    for seed in 0..12 {
        let mut room = Sim::of::<Paused>(Link::DSL).with_seed(seed).with_players(2);
        let ([ann, bob], spectator) = (room.first(), room.watch());
        room.run(seconds(2));
        let offence = [Offence::Usurp, Offence::Impersonate(bob)][usize::from(seed > 0)];
        room.offend(spectator, offence);
        room.run(seconds(if seed > 0 { 0 } else { 4 }));
        let misconduct = [Misconduct::Usurpation, Misconduct::Impersonation][usize::from(seed > 0)];
        assert_played_on(&mut room, &[ann, bob]);
        assert_eq!(named_by(&room, ann), [(3, misconduct)]);
    }
}

/// The seed picks the lie: a false hello, status, vote or farewell, a higher attempt, or a claim to the seat.
#[test]
fn a_member_that_poses_as_another_is_put_out_and_its_victim_keeps_the_seat() {
    for (seed, topology) in (0..24).zip([Topology::Mesh, Topology::Hosts(1)].into_iter().cycle()) {
        let setup = Sim::of::<Counter>(Link::DSL).with_topology(topology);
        let mut room = setup.with_seed(seed).with_players(3);
        let [ann, bob, rogue] = room.first();
        room.run(seconds(1));
        room.offend(rogue, Offence::Impersonate(bob));
        room.run(seconds(3));
        assert_played_on(&mut room, &[ann, bob]);
        let world = room.peer(ann).confirmed::<Counter>();
        assert_eq!(world.presence(Seat::new(2)), Presence::Empty, "{room}");
        assert_eq!(tally(&room, ann, 1).outages, 0);
        let mut named = room
            .peers()
            .filter(|it| it.id() != rogue)
            .flat_map(|it| named_by(&room, it.id()));
        assert_eq!(named.next(), Some((3, Misconduct::Impersonation)));
    }
}

#[test]
fn one_accuser_drops_nobody_even_if_it_coordinates() {
    for (rogue, victim) in [(0, 1), (2, 0)] {
        let mut room = Sim::of::<Counter>(Link::WIFI).with_players(3);
        let peers = room.first::<3>();
        room.run(seconds(1));
        room.offend(peers[rogue], Offence::Accuse(peers[victim]));
        room.run(seconds(20));
        let honest = Vec::from_iter(peers.into_iter().filter(|&it| it != peers[rogue]));
        assert_played_on(&mut room, &honest);
        assert_eq!(room.marks(Mark::Sealed), 0);
        let witness = peers[3 - rogue - victim];
        assert_eq!(
            named_by(&room, witness),
            [(peers[rogue].get(), Misconduct::Accusation)]
        );
        let told = Notice::Accused(Misconduct::Flooding);
        assert!(room.peer(peers[victim]).notices().any(|it| *it == told));
    }
}

#[test]
fn an_accuser_in_a_duel_has_no_grounds_while_its_rival_limps() {
    let mut room = Sim::of::<Counter>(Link::WIFI).with_players(2);
    let [ann, bob] = room.first();
    room.run(seconds(1));
    room.offend(ann, Offence::Accuse(bob));
    room.run(seconds(1));
    room.isolate(bob);
    room.run(millis(800));
    room.heal();
    room.run(seconds(5));
    assert_played_on(&mut room, &[bob]);
    assert_eq!(room.marks(Mark::Sealed), 0);
}

#[test]
fn a_player_who_is_told_that_its_host_ignores_it_goes_on_sending() {
    let setup = Sim::of::<Counter>(Link::DSL).with_topology(Topology::Hosts(1));
    let mut room = setup.with_players(2);
    let [ann, bob, host] = room.first();
    room.run(seconds(1));
    room.offend(host, Offence::Accuse(bob));
    for _ in 0..40 {
        room.run(millis(25));
        assert!(room.peer(ann).report().predicted_ticks < 12);
    }
}

#[test]
fn a_host_that_forges_a_log_is_named_and_the_true_inputs_are_played() {
    let setup = Sim::of::<Counter>(Link::DSL).with_topology(Topology::Hosts(1));
    let mut room = setup.with_controllers(|_| idle()).with_players(3);
    let [ann, bob, cat, host] = room.first();
    room.run(seconds(1));
    room.offend(host, Offence::Forge(ann));
    room.run_until(|room| tally(room, bob, 0).distance != 0);
    room.run(seconds(5));
    assert_played_on(&mut room, &[ann, bob, cat]);
    for peer in [bob, cat] {
        assert_eq!(tally(&room, peer, 0).distance, 0);
        assert_eq!(named_by(&room, peer), [(4, Misconduct::Forgery)]);
    }
}

#[test]
fn a_forwarder_that_passes_no_heads_on_is_believed_for_ten_seconds_only() {
    let setup = Sim::of::<Counter>(Link::LAN).with_topology(Topology::Hosts(1));
    let mut room = setup.with_players(2);
    let [ann, _, host] = room.first();
    room.rewrite_packets(host, |packet| usize::from(!packet.starts_with(&[1, 6])));
    room.run(millis(10_700));
    assert_eq!(room.peer(ann).report().confirmed.get(), 601);
}

#[test]
fn an_honest_forwarder_of_a_forgery_is_not_blamed() {
    let mut room = Sim::of::<Counter>(Link::DSL)
        .with_topology(Topology::Manual)
        .with_players(4);
    let [ann, rogue, bob, cat] = room.first();
    [(ann, rogue), (rogue, bob), (bob, cat)]
        .into_iter()
        .for_each(|(a, b)| room.connect(a, b));
    room.run(seconds(3));
    room.offend(rogue, Offence::Forge(ann));
    room.run_until(|room| !named_by(room, bob).is_empty());
    room.connect(ann, bob);
    room.run(seconds(4));
    assert_played_on(&mut room, &[ann, bob, cat]);
    assert_eq!(room.peer(cat).restores(), 1, "it had confirmed the forgery");
    assert_eq!(named_by(&room, cat), []);
}

/// How many of a player's taps are played while it keeps them back for so long, and how often it was late.
fn taps_kept_back_for(milliseconds: u64) -> (u32, u32) {
    let mut room = Sim::of::<Strict>(Link::LAN)
        .with_controllers(|_| idle())
        .with_players(3);
    let [ann, _, rogue] = room.first();
    room.run(seconds(2));
    room.offend(rogue, Offence::Withhold(millis(milliseconds)));
    room.control(
        rogue,
        script(|tick| Move {
            tap: tick.is_every(30),
            stick: 0,
        }),
    );
    room.run(millis(10_250));
    let taps = games::tally(room.peer(ann).confirmed::<Strict>(), 2).taps;
    let late = room.report(ann).late;
    assert!(late.iter().all(|late| late.seat.get() == 2), "{late:?}");
    (taps, late.first().map_or(0, |late| late.times))
}

#[test]
fn an_input_that_is_later_than_the_games_limit_is_not_played_and_is_reported() {
    assert_eq!(taps_kept_back_for(150), (20, 0));
    let (taps, times) = taps_kept_back_for(450);
    assert!(taps == 0 && times > 1, "{taps} taps, late {times} times");
}

#[test]
fn a_token_owes_nothing_to_the_seed() {
    let token = || {
        let config = RoomConfig::new(Rules::of::<Counter>().unwrap(), 7);
        Room::new(config).unwrap().token().unwrap()
    };
    assert_ne!(token(), token());
}

#[test]
fn a_seat_of_the_first_release_goes_to_its_token_once_and_then_has_a_new_key() {
    let tokens = [1, 2].map(|byte| SeatToken::new([byte; 16]));
    let rules = Rules::of::<Counter>().unwrap();
    let mut save = rules.start(0, rules.default_settings()).unwrap();
    let mut seating = TickInput::default();
    for (seat, token) in (0..).zip(tokens) {
        let digest = Sha256::digest([&token.to_bytes()[..], &[0]].concat());
        let key = SeatKey::new(u64::from_le_bytes(digest[..8].try_into().unwrap()));
        seating.push_change(
            Seat::new(seat),
            SeatChange::Joined {
                key,
                player: Vec::new(),
            },
        );
    }
    save.step(&seating, &mut TickOutput::default());
    let mut room = Sim::of::<Counter>(Link::DSL)
        .with_save(save)
        .with_players(0);
    let seat_of = |room: &mut Sim, peer: PeerId| {
        room.run_until(|room| room.peer(peer).state() == PeerState::Playing);
        room.assert_converges();
        room.peer(peer).seats()[0].get()
    };
    let [founder, joiner] = [1, 0].map(|seat: u8| {
        let peer = room.join_with(|config| config.with_token(tokens[usize::from(seat)]));
        assert_eq!(seat_of(&mut room, peer), seat);
        peer
    });
    room.crash(joiner);
    room.run(seconds(5));
    // The whole room has seen the old token.
    let thief = room.join_with(|config| config.with_token(tokens[0]));
    assert_eq!(seat_of(&mut room, thief), 2);
    room.reload(joiner);
    assert_eq!(
        [joiner, founder].map(|peer| seat_of(&mut room, peer)),
        [0, 1]
    );
}

#[test]
fn a_log_costs_under_100_bytes_a_second_to_sign_and_nothing_if_nobody_can_forward_it() {
    let bytes_a_second = |players| {
        let mut room = Sim::of::<Counter>(Link::ROUGH).with_players(players);
        let ([ann], sent) = (room.first(), std::rc::Rc::new(std::cell::Cell::new(0)));
        let count = sent.clone();
        room.rewrite_packets(ann, move |packet| {
            count.set(count.get() + packet.len() * usize::from(packet.starts_with(&[1, 6])));
            1
        });
        room.run(seconds(60));
        sent.get() / 60 / usize::from(players - 1)
    };
    assert!((80..100).contains(&bytes_a_second(3)));
    assert_eq!(bytes_a_second(2), 0);
}
