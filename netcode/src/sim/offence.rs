//! What a modified client could try. It runs a real room, and adds to or alters what that sends.

use std::collections::BTreeMap;
use std::time::Duration;

use fastrand::Rng;
use instep_core::state::Reader;
use instep_core::{MatchId, Tick};

use super::PeerId;
use crate::keys::{Keys, Signature, Signer};
use crate::room::logs::log::InputLog;
use crate::room::logs::packet::{Header, Wants};
use crate::room::membership::{
    Accusation, Body, Claim, Farewell, Message as Said, Prepare, Request, RosterMessage, Standing,
    Strength, Vote,
};
use crate::room::net::{Hello, LOGS, Message, Net, Packet, Status};
use crate::room::roster::{
    Ancestry, Application, Ballot, Cause, Change, Member, Roster, Seal, Stay,
};
use crate::{LinkId, Misconduct, Room, Session};

const PERIOD: Duration = Duration::from_millis(150);

/// What a modified client does, from some moment on.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum Offence {
    /// It speaks as that peer: with its key, its stay, its seats, its vote or its farewell.
    Impersonate(PeerId),
    /// It claims a match with more players, which has got further.
    Usurp,
    /// It tries to have that peer dropped, for every cause that there is.
    Accuse(PeerId),
    /// It alters that peer's inputs as it forwards them.
    Forge(PeerId),
    /// It keeps its own inputs back for this long.
    Withhold(Duration),
}

impl Offence {
    pub(super) fn victim(self) -> Option<PeerId> {
        match self {
            Self::Impersonate(peer) | Self::Accuse(peer) | Self::Forge(peer) => Some(peer),
            Self::Usurp | Self::Withhold(_) => None,
        }
    }
}

/// An offence under way.
pub(super) struct Plot {
    offence: Offence,
    /// What anybody in the room has seen of the victim; the offender's own if there is none.
    victim: Application,
    rng: Rng,
    next_at: Duration,
    steps: u32,
    /// The newest claim of each neighbour.
    serials: BTreeMap<LinkId, u64>,
    change: Change,
}

/// What the offender has to work with on one step.
struct Means<'a> {
    net: &'a mut Net,
    keys: Signer,
    own: Application,
    roster: &'a Roster,
    me: Stay,
    confirmed: Tick,
}

impl Means<'_> {
    fn links(&self) -> Vec<LinkId> {
        self.net.links.all.iter().map(|link| link.id).collect()
    }

    fn routed(&self, to: Stay, body: Body) -> Message {
        let (roster, hops) = (self.roster.id(), 5);
        Message::Membership(Said::Roster(RosterMessage {
            roster,
            to,
            hops,
            body,
        }))
    }

    fn tell_members(&mut self, body: &Body) {
        for member in self
            .roster
            .members
            .iter()
            .filter(|member| member.stay != self.me)
        {
            let links = &self.net.links;
            if let Some(link) = links.of_peer(member.peer).or_else(|| links.relays().next()) {
                self.net
                    .send(link.id, &self.routed(member.stay, body.clone()));
            }
        }
    }

    fn tell_neighbours(&mut self, message: &Message) {
        self.links()
            .into_iter()
            .for_each(|link| self.net.send(link, message));
    }
}

impl Plot {
    pub fn new(offence: Offence, victim: Application, rng: Rng) -> Self {
        Self {
            offence,
            victim,
            rng,
            next_at: Duration::ZERO,
            steps: 0,
            serials: BTreeMap::new(),
            change: Change::default(),
        }
    }

    pub fn overhear(&mut self, link: LinkId, bytes: &[u8]) {
        if let Ok(Packet::Message(Message::Membership(Said::Claim { claim, .. }))) =
            Packet::parse(bytes)
        {
            self.serials.insert(link, claim.serial);
        }
    }

    /// Adds its packets to those that `room` is about to send.
    pub fn act(&mut self, room: &mut Room, rules: &instep_core::Rules, now: Duration) {
        let (confirmed, own) = (room.report().confirmed, room.application().clone());
        let (membership, net) = room.insides();
        let Some(joined) = membership.joined().filter(|_| now >= self.next_at) else {
            return;
        };
        (self.next_at, self.steps) = (now + PERIOD, self.steps + 1);
        let (roster, me, keys) = (
            joined.roster(),
            joined.me.unwrap_or_default(),
            net.signer.clone(),
        );
        let mut means = Means {
            net,
            keys,
            own,
            roster,
            me,
            confirmed,
        };
        match (self.offence, roster.member_of_peer(self.victim.peer)) {
            (Offence::Impersonate(_), Some(victim)) => self.impersonate(victim, rules, &mut means),
            (Offence::Accuse(_), Some(victim)) => self.accuse(victim, &mut means),
            (Offence::Usurp, _) => self.usurp(&mut means),
            _ => {}
        }
    }

    /// A link is lost with the first try, so each gets one that the seed picks.
    fn impersonate(&mut self, victim: &Member, rules: &instep_core::Rules, means: &mut Means<'_>) {
        for link in means.links() {
            let (keys, stay, roster) = (&means.keys, victim.stay, means.roster.id());
            let to = means
                .net
                .links
                .get(link)
                .and_then(|link| link.member())
                .unwrap_or(stay);
            let again = Application {
                attempt: victim.attempt + 1,
                ..self.victim.clone()
            };
            let in_its_seat = Application {
                peer: means.own.peer,
                ..again.clone()
            };
            let message = match self.rng.u8(..6) {
                0 => means.routed(
                    to,
                    Body::Request(Request::Leave(Farewell::new(victim.peer, keys))),
                ),
                1 => means.routed(
                    to,
                    Vote::Bound(Ballot::default()).signed(stay, roster, keys),
                ),
                2 => means.routed(to, Body::Request(Request::Join(again.signed(keys)))),
                3 => Message::Membership(Said::Knock {
                    application: Some(in_its_seat.signed(keys)),
                    has_roster: true,
                }),
                4 => Message::Status(Status {
                    stamp: means.net.now.as_millis() as u32,
                    standing: Some(Standing {
                        roster,
                        stay: Some(stay),
                        confirmed: None,
                        world_hops: Some(0),
                        is_remote: true,
                    }),
                    ..Status::default()
                }),
                _ => {
                    let hello = Hello {
                        name: String::new(),
                        peer: victim.peer,
                        identity: rules.identity().clone(),
                        role: Default::default(),
                        binding: None,
                        nonce: [0; 16],
                        answers: Some([0; 16]),
                        heard_yours: true,
                        signature: Signature::default(),
                    };
                    means.net.outbox.send_hello(link, &hello.signed(keys), true);
                    continue;
                }
            };
            means.net.send(link, &message);
        }
    }

    fn usurp(&self, means: &mut Means<'_>) {
        let crowd = Strength {
            players: 200,
            is_saved: true,
        };
        let claim = Claim {
            serial: 1,
            ancestry: Ancestry::root(MatchId::from_bits(7), means.own.peer),
            refuses: true,
            sure: crowd,
            possible: crowd,
            confirmed: means.confirmed + 1_000_000,
        };
        for link in means.links() {
            let (claim, answers) = (claim.clone(), self.serials.get(&link).copied());
            means
                .net
                .send(link, &Message::Membership(Said::Claim { claim, answers }));
        }
    }

    /// Goes through a ballot in three steps, whatever the answers, and then through another.
    fn accuse(&mut self, victim: &Member, means: &mut Means<'_>) {
        let expelled = Cause::Expelled(Misconduct::Flooding);
        let (me, roster, keys) = (means.me, means.roster.id(), means.keys.clone());
        let accusation = Request::Accuse(Accusation::new(victim, Misconduct::Flooding, me, &keys));
        match self.steps % 3 {
            1 => {
                let causes = [
                    Cause::Silent,
                    Cause::Unresponsive,
                    Cause::Replaced,
                    Cause::Left,
                    expelled,
                ];
                let (stay, cause) = (victim.stay, causes[self.rng.usize(..causes.len())]);
                let (ballot, through) = (
                    Ballot {
                        round: 100 + self.steps,
                        proposer: me,
                    },
                    means.confirmed + 60,
                );
                let seal = Seal {
                    stay,
                    cause,
                    written_through: means.confirmed,
                };
                self.change = Change {
                    parent: roster,
                    ballot,
                    at: through.next(),
                    seals: vec![seal],
                    ..Change::default()
                };
                self.change.signature = keys.sign(&self.change.statement());
                let (ending, grounds) = (vec![(stay, cause)], vec![accusation]);
                let call = Vote::Prepare(Prepare {
                    ballot,
                    through,
                    ending,
                    grounds,
                });
                means.tell_members(&call.signed(me, roster, &keys));
            }
            2 => {
                means.tell_members(&Body::Request(accusation));
                means.tell_members(&Vote::Propose(self.change.clone()).signed(me, roster, &keys));
            }
            _ => {
                means.tell_neighbours(&Message::Membership(Said::Change(self.change.clone())));
                if let Some(link) = means.net.links.of_peer(victim.peer) {
                    means
                        .net
                        .send(link.id, &Message::Banned(Misconduct::Flooding));
                }
            }
        }
    }

    /// Alters the logs in a packet that is on its way out.
    pub fn rewrite(&self, packet: &mut Vec<u8>, roster: &Roster, tick_rate: u32) {
        let Some(victim) = roster
            .member_of_peer(self.victim.peer)
            .filter(|_| packet[0] == LOGS)
        else {
            return;
        };
        let (mut input, mut wants) = (Reader::new(&packet[1..]), Wants::default());
        let header = Header::read(&mut input, &mut wants).expect("the room wrote it");
        let mut out = vec![LOGS];
        header.write(&wants, &mut out);
        let (mut reader, mut writer) = (header.stretches(), header.stretches());
        while input.remaining() > 0 {
            let mut stretch = None;
            let take = |stay, before: Tick, mut last: Tick, entry: &[u8], is_after_gap| {
                let mut entry = entry.to_vec();
                match self.offence {
                    _ if stay != victim.stay => {}
                    Offence::Forge(_) => entry.iter_mut().take(1).for_each(|byte| *byte ^= 0x40),
                    Offence::Withhold(time) => {
                        last = last.min(header.clock - (time * tick_rate).as_secs() as u32)
                    }
                    _ => {}
                }
                let new = || {
                    (
                        stay,
                        before - u32::from(is_after_gap),
                        InputLog::after(before),
                    )
                };
                stretch.get_or_insert_with(new).2.extend_to(last, &entry);
            };
            reader.read(&mut input, take).expect("the room wrote it");
            if let Some((stay, after, log)) = stretch.filter(|(.., log)| log.run_count() > 0) {
                writer.write(stay, &log, after, usize::MAX / 2, &mut out);
            }
        }
        *packet = out;
    }
}
