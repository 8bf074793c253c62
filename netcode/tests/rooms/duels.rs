//! The ggrs back end, over links in memory that lose nothing, since ggrs resends by the wall clock.

use std::collections::VecDeque;
use std::time::Duration;

use instep_core::{AnyWorld, Game, Journal, Mismatch, Rules, Tick, TickInput, WorldHash};
use instep_netcode::transport::Role;
use instep_netcode::{
    Bots, CueStage, Duel, Ending, LinkId, Misconduct, Notice, PeerState, Refusal, Room, RoomConfig,
    Session,
};

use crate::games::{Counter, Leaky, NextVersion, tally};

const FRAME: Duration = Duration::from_nanos(16_666_667);
const DELAY_FRAMES: u32 = 5;

#[derive(Default)]
struct Record {
    inputs: Vec<TickInput>,
    hashes: Vec<WorldHash>,
    evidence: usize,
}

impl Journal for Record {
    fn tick(&mut self, input: &TickInput, _: &dyn AnyWorld, hash: Option<WorldHash>) {
        self.inputs.push(input.clone());
        self.hashes.extend(hash);
    }

    fn desync(&mut self, _: Tick, recent: &mut dyn Iterator<Item = &dyn AnyWorld>) {
        self.evidence = recent.count();
    }
}

struct Side {
    session: Box<dyn Session>,
    record: Record,
    notices: Vec<Notice>,
}

/// Peers with a link between each two. A link's number is its far end's index.
#[derive(Default)]
struct Table {
    sides: Vec<Side>,
    in_flight: VecDeque<(Duration, usize, usize, Vec<u8>)>,
    now: Duration,
}

fn config<G: Game>(entropy: u64) -> RoomConfig {
    RoomConfig::new(Rules::of::<G>().unwrap(), entropy)
}

impl Table {
    fn duel<G: Game>() -> Self {
        let mut table = Self::default();
        (1..=2).for_each(|entropy| table.seat(Duel::new(config::<G>(entropy)).unwrap()));
        table
    }

    fn seat(&mut self, mut session: impl Session + 'static) {
        if self.sides.is_empty() {
            session.nobody_to_join();
        }
        let newcomer = LinkId::new(self.sides.len() as u32);
        for (index, side) in (0..).zip(&mut self.sides) {
            side.session.link_opened(newcomer, self.now);
            session.link_opened(LinkId::new(index), self.now);
        }
        self.sides.push(Side {
            session: Box::new(session),
            record: Record::default(),
            notices: Vec::new(),
        });
    }

    fn run(&mut self, frames: u32) {
        for _ in 0..frames {
            self.now += FRAME;
            while let Some((_, from, to, packet)) =
                self.in_flight.pop_front_if(|packet| packet.0 <= self.now)
            {
                self.sides[to]
                    .session
                    .receive(LinkId::new(from as u32), &packet, self.now);
            }
            for (from, side) in self.sides.iter_mut().enumerate() {
                side.session.advance(self.now, &mut Bots, &mut side.record);
                while let Some((link, packet)) = side.session.poll_packet() {
                    self.in_flight.push_back((
                        self.now + FRAME * DELAY_FRAMES,
                        from,
                        link.get() as usize,
                        packet.to_vec(),
                    ));
                }
                side.notices
                    .extend(std::iter::from_fn(|| side.session.poll_notice()));
            }
        }
    }

    fn ending(&self, side: usize) -> Option<&Ending> {
        self.sides[side].notices.last().and_then(|notice| {
            if let Notice::Ended(ending) = notice {
                Some(ending)
            } else {
                None
            }
        })
    }
}

#[test]
fn a_duel_rolls_back_and_confirms_what_the_players_did_once() {
    let mut table = Table::duel::<Counter>();
    table.run(700);
    let [ann, bob] = &mut table.sides[..] else {
        unreachable!()
    };
    assert_eq!(ann.record.inputs[..500], bob.record.inputs[..500]);
    assert_eq!(ann.record.hashes[..8], bob.record.hashes[..8]);
    assert!(ann.session.report().rollbacks > 50);

    let world = ann
        .session
        .picture()
        .unwrap()
        .confirmed
        .typed::<Counter>()
        .clone();
    let taps = |seat| {
        (3..=world.tick().get())
            .filter(|&tick| Counter::bot(&world, instep_core::Seat::new(seat), Tick::new(tick)).tap)
            .count()
    };
    assert_eq!(
        [0, 1].map(|seat| tally(&world, seat).taps as usize),
        [0, 1].map(taps)
    );
    let confirmed_cues = std::iter::from_fn(|| ann.session.poll_cue())
        .filter(|cue| cue.stage == CueStage::Confirmed);
    assert_eq!(confirmed_cues.count(), taps(0) + taps(1));
}

#[test]
fn a_third_player_other_rules_and_the_other_netcode_are_refused() {
    let mut table = Table::duel::<Counter>();
    table.run(100);
    table.seat(Duel::new(config::<Counter>(3)).unwrap());
    table.run(30);
    table.seat(Duel::new(config::<NextVersion>(4)).unwrap());
    table.run(30);
    table.seat(Room::new(config::<Counter>(5)).unwrap());
    table.run(200);
    assert_eq!(
        table.ending(2),
        Some(&Ending::Refused(Refusal::Full { seats: 2 }))
    );
    assert!(matches!(
        table.ending(3),
        Some(Ending::Refused(Refusal::Build(Mismatch::Rules { .. })))
    ));
    assert_eq!(table.ending(4), Some(&Ending::Refused(Refusal::Netcode)));
    assert!(
        table.sides[..2]
            .iter()
            .all(|side| side.session.report().state == PeerState::Playing)
    );
}

#[test]
fn a_duel_is_refused_by_a_room() {
    let mut table = Table::default();
    table.seat(Room::new(config::<Counter>(1)).unwrap());
    table.run(30);
    table.seat(Duel::new(config::<Counter>(2)).unwrap());
    table.run(60);
    assert_eq!(
        [table.ending(0), table.ending(1)],
        [None, Some(&Ending::Refused(Refusal::Netcode))]
    );
}

#[test]
fn a_spectator_is_told_to_use_rooms() {
    let error = Duel::new(config::<Counter>(1).with_role(Role::Spectator))
        .err()
        .unwrap();
    assert!(error.to_string().contains("cannot take a spectator"));
}

#[test]
fn an_opponent_who_leaves_or_falls_silent_ends_the_duel() {
    let mut table = Table::duel::<Counter>();
    table.run(100);
    table.sides[1].session.leave();
    table.run(10);
    assert_eq!(
        [table.ending(0), table.ending(1)],
        [Some(&Ending::OpponentGone), Some(&Ending::Left)]
    );

    let mut table = Table::duel::<Counter>();
    table.run(100);
    for _ in 0..700 {
        table.in_flight.clear();
        table.run(1);
    }
    assert_eq!(table.ending(0), Some(&Ending::OpponentGone));
}

#[test]
fn a_desync_ends_the_duel_on_both_sides_with_evidence() {
    let mut table = Table::duel::<Leaky>();
    table.run(400);
    for side in 0..2 {
        assert_eq!(
            table.ending(side),
            Some(&Ending::KeepsDesyncing(Tick::new(120)))
        );
        assert!(table.sides[side].record.evidence > 100);
    }
}

#[test]
fn damaged_packets_end_in_a_ban_and_never_in_a_panic() {
    let mut bans = 0;
    for seed in 0..200 {
        let (mut table, mut rng) = (Table::duel::<Counter>(), fastrand::Rng::with_seed(seed));
        table.run(rng.u32(50..90));
        for _ in 0..40 {
            if let Some((.., packet)) = table.in_flight.back_mut() {
                let at = rng.usize(2..packet.len());
                packet[at] = rng.u8(..);
            }
            table.run(1);
        }
        bans += table.sides[0]
            .notices
            .iter()
            .filter(|notice| matches!(notice, Notice::Banned(_, Misconduct::Malformed)))
            .count();
    }
    assert!(bans > 100, "{bans}");
}

#[test]
fn an_opponent_past_the_limit_of_size_or_rate_is_dropped() {
    for (copies, padding, expected) in [
        (3000, 0, None),
        (5000, 0, Some(Misconduct::Flooding)),
        (1, 56_000, Some(Misconduct::Oversized)),
    ] {
        let mut table = Table::duel::<Counter>();
        table.run(90);
        let (_, from, to, mut packet) = table.in_flight.pop_front().unwrap();
        packet.resize(packet.len() + padding, 0);
        for _ in 0..copies {
            table
                .in_flight
                .push_front((table.now, from, to, packet.clone()));
        }
        table.run(1);
        let banned = table.sides[to]
            .notices
            .iter()
            .find_map(|notice| match notice {
                Notice::Banned(_, misconduct) => Some(*misconduct),
                _ => None,
            });
        assert_eq!(banned, expected);
    }
}
