//! A peer inside a match. This connects the parts; each of them decides for itself.

mod gossip;
mod letters;
mod play;
mod recovery;

use std::time::Duration;

use instep_core::state::Reader;
use instep_core::{Journal, Outage, Pacing, Tick};

use self::recovery::Recovery;
use super::clock::{Clock, Reading};
use super::logs::packet::Header;
use super::logs::{Ledger, Writer, exchange_logs};
use super::net::{FEW_LINKS, Links, Message, Net, Standing};
use super::probe::{Activity, Mark};
use super::replica::Replica;
use super::roster::{Cause, Council, Health, Pedigree, Petition, Roster, Seats, Stay};
use super::snapshot::Uploads;
use super::{RoomConfig, Tally};

use crate::{Controller, Ending, LinkId, Misconduct};

/// How long a leaving peer keeps saying so, if it does not hear that it was heard.
const FAREWELL: Duration = Duration::from_millis(700);

/// Less than the members keep of their logs.
const BACKLOG: Duration = Duration::from_secs(10);

/// Why a peer is no longer inside its match.
pub enum Exit {
    /// It should come in again, by this link if there is one.
    Rejoin(Option<LinkId>),
    Ended(Ending),
}

/// The parts of the room that outlast a stay.
pub struct Peer {
    pub config: RoomConfig,
    pub net: Net,
    pub replica: Replica,
    pub tally: Tally,
}

/// What a member has and a spectator has not.
struct Membership {
    writer: Writer,
    council: Council,
}

pub struct Inside {
    pub seats: Seats,
    ledger: Ledger,
    clock: Clock,
    health: Health,
    membership: Option<Membership>,
    recovery: Recovery,
    uploads: Uploads,
    /// For a spectator: the last tick that a member has confirmed, and how far it shows behind the clock.
    vouched: Tick,
    trailing: f32,
    /// Neighbours that have knocked, to be welcomed as soon as they are admitted.
    knocking: Vec<LinkId>,
    /// Since when a neighbour is known to have changes that this peer lacks.
    behind_since: Option<Duration>,
    farewell: Option<(Duration, Ending)>,
    exit: Option<Exit>,
}

impl Inside {
    /// Enters under `roster`, needing the logs after `base`. `welcome` is the room's clock some time ago.
    pub fn new(
        peer: &mut Peer,
        roster: Roster,
        base: Tick,
        welcome: Option<(Reading, Duration)>,
    ) -> Self {
        let (rules, now) = (&peer.config.rules, peer.net.now);
        let me = roster.member_of_peer(peer.net.me).cloned();
        let plays_on =
            rules.netplay().outage() == Outage::PlayOn || rules.netplay().pacing() == Pacing::Turns;
        let mut clock = Clock::at(base, rules.tick_rate(), plays_on || me.is_none(), now);
        if let Some((reading, ago)) = welcome.filter(|_| plays_on || me.is_none()) {
            clock.set(reading, ago);
        }
        for link in peer.net.links.iter_mut() {
            link.feeding = Default::default();
            link.feeding.wake(now);
        }
        peer.net.announce();
        // A newcomer may be the only way between members who still lack each other's older entries,
        // and a seal can use its copy of a log only if that joins up with theirs.
        let relayed_after = roster.pedigree().settled().filter(|_| me.is_some());
        let logs_after = relayed_after.map_or(base, |settled| {
            settled.clamp(base - rules.ticks_in(BACKLOG), base)
        });
        let membership = me.as_ref().map(|me| Membership {
            writer: Writer::new(me.stay),
            council: Council::new(me.stay, clock.tick()),
        });
        Self {
            recovery: Recovery::new(
                me.as_ref().map_or(base, |me| base.max(me.log_from - 1)),
                now,
            ),
            seats: me.map(|me| me.seats).unwrap_or_default(),
            ledger: Ledger::new(rules.clone(), roster, logs_after, now),
            clock,
            health: Health::new(now),
            membership,
            uploads: Uploads::default(),
            vouched: base,
            trailing: 0.0,
            knocking: Vec::new(),
            behind_since: None,
            farewell: None,
            exit: None,
        }
    }

    pub fn me(&self) -> Option<Stay> {
        self.membership
            .as_ref()
            .map(|membership| membership.writer.stay())
    }

    pub fn pedigree(&self) -> &Pedigree {
        self.ledger.roster().pedigree()
    }

    /// Lets a player who reloads have their seat back without waiting for the old stay to fall quiet.
    pub fn forget_hearing(&mut self, stay: Stay) {
        if let Some(track) = self.ledger.track_mut(stay) {
            (track.grew_at, track.route.direct_at) = (Duration::ZERO, Duration::ZERO);
        }
    }

    pub fn lag(&self) -> u32 {
        self.membership
            .as_ref()
            .filter(|_| !self.seats.is_empty())
            .map_or(0, |membership| membership.writer.lag())
    }

    pub fn blend(&self) -> f32 {
        self.clock.fraction()
    }

    pub fn snapshot_progress(&self) -> Option<f32> {
        self.recovery.progress()
    }

    pub fn activity(&self) -> Activity {
        Activity {
            sending_snapshot: self.uploads.is_sending(),
            receiving_snapshot: self.recovery.progress().is_some(),
            ..self
                .membership
                .as_ref()
                .map(|membership| membership.council.activity())
                .unwrap_or_default()
        }
    }

    pub fn leave(&mut self, ending: Ending, now: Duration) {
        self.farewell.get_or_insert((now, ending));
    }

    /// Asks the room to go on without a neighbour that broke the protocol.
    pub fn expel(&mut self, stay: Stay, misconduct: Misconduct, now: Duration) {
        if let Some(membership) = &mut self.membership {
            membership
                .council
                .petition(Petition::End(stay, Cause::Expelled(misconduct)), now);
        }
    }

    pub fn take_message(
        &mut self,
        link: LinkId,
        message: Message,
        peer: &mut Peer,
    ) -> Result<(), Misconduct> {
        match message {
            Message::Knock(application) => self.answer_knock(link, application, peer),
            Message::Changes(changes) => self.follow_changes(link, &changes, peer),
            Message::Branch(branch) => self.compare_branch(link, &branch, peer),
            Message::Letter {
                roster,
                from,
                to,
                hops,
                letter,
            } if roster == self.ledger.roster().id() => {
                self.take_letter(link, (from, to, hops), letter, peer);
            }
            Message::Request(request) if self.membership.is_some() => {
                self.uploads.take_request(link, request, peer.net.now)
            }
            Message::Chunk(chunk) => return self.recovery.take_chunk(link, chunk, peer.net.now),
            _ => {}
        }
        Ok(())
    }

    pub fn is_fetching_from(&self, link: LinkId) -> bool {
        self.recovery.donor() == Some(link)
    }

    pub fn take_logs(&mut self, id: LinkId, bytes: &[u8], net: &mut Net) -> Result<(), Misconduct> {
        let Some(link) = net.links.get_mut(id) else {
            return Ok(());
        };
        let mut input = Reader::new(bytes);
        let header = Header::read(&mut input, &mut link.feeding.theirs)
            .map_err(|_| Misconduct::Malformed)?;
        // Stays are numbered alike only on rosters of one lineage.
        let Some(sender) = link
            .member
            .filter(|_| self.ledger.lineage().contains_tag(header.roster))
        else {
            return Ok(());
        };
        self.vouched = self.vouched.max(header.confirmed.unwrap_or_default());
        if let Some(track) = self.ledger.track_mut(sender) {
            track.route.direct_at = net.now;
        }
        while input.remaining() > 0 {
            let take = |stay, after, last, entry: &[u8]| {
                let is_asked_for = stay == sender
                    || self
                        .ledger
                        .track(stay)
                        .is_some_and(|track| track.route.relay.is_some());
                if is_asked_for
                    && self.ledger.append(stay, after, last, entry, net.now)
                    && stay != sender
                    && let Some(track) = self.ledger.track_mut(stay)
                {
                    track.route.delivered_by(id);
                    net.probe.mark(Mark::Forwarded);
                }
            };
            header
                .read_stretch(&mut input, take)
                .map_err(|_| Misconduct::Malformed)?;
        }
        Ok(())
    }

    pub fn advance(
        &mut self,
        peer: &mut Peer,
        controller: &mut dyn Controller,
        journal: &mut dyn Journal,
    ) -> Option<Exit> {
        self.classify_links(&mut peer.net);
        if self.exit.is_none() {
            self.recover(peer, journal);
            self.play(peer, controller, journal);
            self.hold_council(peer);
            self.gossip(peer);
            self.send(peer);
            self.ledger.forget_before(
                peer.replica
                    .needs_after()
                    .unwrap_or(self.recovery.not_before()),
            );
        }
        let Some((since, ending)) = &self.farewell else {
            return self.exit.take();
        };
        let is_heard = self.exit.is_some()
            || self.membership.is_none()
            || peer.net.links.live_members().next().is_none();
        (is_heard || peer.net.now - *since > FAREWELL).then(|| Exit::Ended(ending.clone()))
    }

    /// Works out what each neighbour is to this peer's roster.
    pub fn classify_links(&self, net: &mut Net) {
        net.links.iter_mut().for_each(|link| self.classify(link));
    }

    pub fn classify(&self, link: &mut super::net::Link) {
        let standing = link.standing.as_ref().filter(|_| link.is_greeted());
        link.is_kin =
            standing.is_some_and(|standing| self.ledger.lineage().contains(standing.roster));
        let track = standing
            .filter(|_| link.is_kin)
            .and_then(|standing| self.ledger.track(standing.stay?));
        let member = track
            .filter(|track| track.sealed_at().is_none())
            .map(|track| &track.member);
        link.member = member
            .filter(|member| Some(member.peer) == link.peer)
            .map(|member| member.stay);
    }

    fn send(&mut self, peer: &mut Peer) {
        let Peer {
            net,
            replica,
            config,
            ..
        } = peer;
        let (roster, me) = (self.ledger.roster().id(), self.me());
        net.send_statuses(false, |links| Some(self.standing(links, replica)));
        exchange_logs(
            net,
            &mut self.ledger,
            me,
            Header {
                roster: roster.tag(),
                clock: self.clock.tick(),
                confirmed: replica.confirmed(),
            },
        );
        self.uploads
            .send(net, &config.rules, roster, replica.whole());
    }

    fn standing(&self, links: &Links, replica: &Replica) -> Standing {
        let (hashed, hashes) = replica.hashes().newest();
        let neighbours = links.live_members().filter_map(|link| link.member);
        let farthest = links
            .live_members()
            .map(|link| link.round_trip.smoothed() / 2)
            .max()
            .unwrap_or_default();
        Standing {
            roster: self.ledger.roster().id(),
            stay: self.me(),
            clock: self.clock.steady_reading(),
            is_whole: replica.whole().is_some(),
            hashed,
            hashes,
            support: replica.hashes().support(links) as u16,
            reach_ms: farthest.as_millis() as u16,
            few_neighbours: if neighbours.clone().count() <= FEW_LINKS {
                neighbours.collect()
            } else {
                Default::default()
            },
        }
    }
}
