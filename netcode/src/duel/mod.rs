//! The ggrs back end: two players, fixed at the start, with fixed lag.

mod bout;
mod packet;
mod socket;
mod timeline;

use std::collections::{BTreeMap, VecDeque};
use std::time::Duration;

use instep_core::{Journal, Lag, Outage, Seat, SeatChange, SeatKey, Tick};

use self::bout::Bout;
use self::packet::{Hello, Packet, Unusable};
use crate::room::ConfigError;
use crate::room::roster::MAX_PLAYER_BYTES;
use crate::session::limits::PacketRate;
use crate::transport::{Role, Route};
use crate::{
    Controller, CueEvent, Ending, LinkId, Misconduct, Notice, PeerReport, PeerState, Picture,
    Refusal, RoomConfig, Session,
};

const HELLO_PERIOD: Duration = Duration::from_millis(100);
/// What [`Lag::Auto`] means in a duel.
const DEFAULT_LAG: u32 = 2;
/// How long a silent opponent is waited for, unless the game's [`Outage::Pause`] says.
const DEFAULT_PATIENCE: Duration = Duration::from_secs(10);
/// Nothing acknowledges a goodbye or a hash, so they are sent this many times.
const COPIES: usize = 3;

/// A [`RoomConfig`] asks for something that a [`Duel`] cannot be.
#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error)]
#[non_exhaustive]
#[allow(missing_docs, reason = "the messages say it")]
pub enum DuelError {
    #[error(transparent)]
    Config(#[from] ConfigError),
    #[error(
        "ggrs runs duels of two peers with one player each, and cannot {0}; use the `room` netcode"
    )]
    NeedsRoom(&'static str),
}

/// A match of two players on ggrs. It gives the same pictures, cues and journal as a
/// [`Room`](crate::Room), but nobody can join, watch or return, and a desync ends it.
///
/// Unlike other sessions it reads a clock, as ggrs does for its resends and its pings.
pub struct Duel {
    config: RoomConfig,
    key: SeatKey,
    came_first: bool,
    links: BTreeMap<LinkId, Neighbour>,
    opponent: Option<u64>,
    bout: Option<Bout>,
    first_link_at: Option<Duration>,
    next_hello: Duration,
    hash_sent: Tick,
    outbox: VecDeque<(LinkId, Vec<u8>)>,
    sending: Vec<u8>,
    notices: VecDeque<Notice>,
    report: PeerReport,
}

#[derive(Default)]
struct Neighbour {
    is_turned_away: bool,
    rate: PacketRate,
}

impl Duel {
    /// A peer that waits for its opponent.
    ///
    /// # Errors
    /// If `config` is wrong, or asks for what only a room can do.
    pub fn new(config: RoomConfig) -> Result<Self, DuelError> {
        let config = config.checked()?;
        let beyond_ggrs = [
            (config.role != Role::Player, "take a spectator or a host"),
            (config.players.len() > 1, "seat several players on one peer"),
            (
                !matches!(config.gather, 0 | 2) || config.rules.netplay().seats() < 2,
                "seat another number of players",
            ),
            (config.save.is_some(), "resume a save"),
        ];
        if let Some((_, wish)) = beyond_ggrs.into_iter().find(|(asked, _)| *asked) {
            return Err(DuelError::NeedsRoom(wish));
        }
        Ok(Self {
            key: config.token.signer().public().seat_key(0),
            config,
            came_first: false,
            links: BTreeMap::new(),
            opponent: None,
            bout: None,
            first_link_at: None,
            next_hello: Duration::ZERO,
            hash_sent: Tick::ZERO,
            outbox: VecDeque::new(),
            sending: Vec::new(),
            notices: VecDeque::new(),
            report: PeerReport::default(),
        })
    }

    fn hello(&self) -> Hello<'_> {
        Hello {
            identity: self.config.rules.identity().clone(),
            entropy: self.config.entropy,
            came_first: self.came_first,
            opponent: self.opponent,
            seed: self.config.seed,
            settings: &self.config.settings,
            key: self.key,
            player: &self.config.players[0],
        }
    }

    fn greet(&mut self, link: LinkId) {
        self.outbox
            .push_back((link, Packet::Hello(self.hello()).encode()));
    }

    fn opponent_link(&self) -> Option<LinkId> {
        self.bout.as_ref().map(|bout| bout.link)
    }

    fn tell_opponent(&mut self, packet: &Packet<'_>) {
        let copies = self
            .opponent_link()
            .map(|link| std::iter::repeat_n((link, packet.encode()), COPIES));
        self.outbox.extend(copies.into_iter().flatten());
    }

    /// Meets a peer that is not the opponent.
    fn meet(&mut self, link: LinkId, theirs: &Hello<'_>, now: Duration) {
        let is_mine = theirs.opponent == Some(self.config.entropy);
        let is_settled = theirs.came_first || theirs.opponent.is_some();
        let outranks = !theirs.came_first || self.config.entropy < theirs.entropy;
        match self.config.rules.identity().check(&theirs.identity) {
            Err(mismatch) if is_settled || self.came_first => self.part_with(link, mismatch.into()),
            Err(_) => {}
            Ok(()) if self.bout.is_some() || (theirs.opponent.is_some() && !is_mine) => {
                self.part_with(link, Refusal::Full { seats: 2 });
            }
            Ok(()) if is_mine => self.pair(link, theirs, Seat::new(1), now),
            Ok(()) if self.came_first && outranks => self.pair(link, theirs, Seat::new(0), now),
            Ok(()) => {}
        }
    }

    /// Of two peers that cannot play together, the one that was there before stays.
    fn part_with(&mut self, link: LinkId, refusal: Refusal) {
        self.greet(link);
        if !self.came_first && self.bout.is_none() {
            self.end(Ending::Refused(refusal));
        } else if let Some(neighbour) = self.links.get_mut(&link)
            && !std::mem::replace(&mut neighbour.is_turned_away, true)
        {
            self.notices.push_back(Notice::TurnedAway(refusal));
        }
    }

    fn pair(&mut self, link: LinkId, theirs: &Hello<'_>, seat: Seat, now: Duration) {
        let (own, rules) = (self.hello(), &self.config.rules);
        let seated = if seat.get() == 0 {
            [&own, theirs]
        } else {
            [theirs, &own]
        };
        let seating = seated.map(|hello| SeatChange::Joined {
            key: hello.key,
            player: hello.player.to_vec(),
        });
        let start = rules.start(seated[0].seed, seated[0].settings).ok();
        let Some(start) = start.filter(|_| theirs.player.len() <= MAX_PLAYER_BYTES) else {
            return self.ban(link, Misconduct::Malformed);
        };
        let lag = if let Lag::Fixed(ticks) = self.config.lag {
            ticks.min(Lag::MAX_TICKS)
        } else {
            DEFAULT_LAG
        };
        self.bout = Some(Bout::new(
            rules.clone(),
            &*start,
            seating,
            seat,
            lag,
            link,
            now,
        ));
        self.opponent = Some(theirs.entropy);
        self.greet(link);
    }

    fn ban(&mut self, link: LinkId, misconduct: Misconduct) {
        self.notices.push_back(Notice::Banned(link, misconduct));
        self.drop_link(link);
    }

    fn drop_link(&mut self, link: LinkId) {
        self.links.remove(&link);
        if self.opponent_link() == Some(link) {
            self.end(Ending::OpponentGone);
        }
    }

    fn end(&mut self, ending: Ending) {
        if std::mem::replace(&mut self.report.state, PeerState::Gone) != PeerState::Gone {
            self.tell_opponent(&Packet::Goodbye);
            self.links.clear();
            self.notices.push_back(Notice::Ended(ending));
        }
    }

    fn play(&mut self, now: Duration, controller: &mut dyn Controller, journal: &mut dyn Journal) {
        let Some(bout) = &mut self.bout else { return };
        bout.advance(now, controller, journal, &mut self.report);
        for message in bout.socket.0.borrow_mut().outgoing.drain(..) {
            let bytes = postcard::to_stdvec(&message).expect("a message serialises");
            self.outbox
                .push_back((bout.link, Packet::Ggrs(&bytes).encode()));
        }
        if bout.has_begun() && self.report.state == PeerState::Connecting {
            let waited = self
                .first_link_at
                .map(|opened| now.saturating_sub(opened).as_millis() as u64);
            self.report.state = PeerState::Playing;
            (self.report.playing_after_ms, self.report.caught_up_after_ms) = (waited, waited);
        }
        let patience = match self.config.rules.netplay().outage() {
            Outage::Pause(limit) => limit.unwrap_or(Duration::MAX),
            _ => DEFAULT_PATIENCE,
        };
        let is_lost = now.saturating_sub(bout.last_heard) > patience;
        if let Some(&(tick, hash)) = bout
            .timeline
            .hashes
            .back()
            .filter(|(tick, _)| *tick > self.hash_sent)
        {
            self.hash_sent = tick;
            self.tell_opponent(&Packet::Hash(tick, hash));
        }
        if is_lost {
            self.end(Ending::OpponentGone);
        }
    }

    fn compare_hashes(&mut self, journal: &mut dyn Journal) {
        let Some(bout) = &mut self.bout else { return };
        let Some(tick) = bout.desync() else { return };
        journal.desync(tick, &mut bout.timeline.recent());
        self.report.desyncs += 1;
        // The opponent may have seen it first and said goodbye, which is then not the news.
        self.notices
            .retain(|notice| *notice != Notice::Ended(Ending::OpponentGone));
        self.report.state = PeerState::Playing;
        self.end(Ending::KeepsDesyncing(tick));
    }
}

impl Session for Duel {
    fn link_opened(&mut self, link: LinkId, now: Duration) {
        if self.report.state != PeerState::Gone {
            self.first_link_at.get_or_insert(now);
            self.links.insert(link, Neighbour::default());
            self.greet(link);
        }
    }

    fn link_closed(&mut self, link: LinkId, _: Duration) {
        self.drop_link(link);
    }

    fn receive(&mut self, link: LinkId, packet: &[u8], now: Duration) {
        let Some(neighbour) = self.links.get_mut(&link) else {
            return;
        };
        if !neighbour.rate.allows(now) {
            return self.ban(link, Misconduct::Flooding);
        }
        self.report.received_bytes += packet.len() as u64;
        let mut bout = self.bout.as_mut().filter(|bout| bout.link == link);
        if let Some(bout) = &mut bout {
            bout.last_heard = now;
        }
        match (Packet::decode(packet), bout) {
            (Ok(Packet::Hello(hello)), None) => self.meet(link, &hello, now),
            (Ok(Packet::Ggrs(message)), Some(bout)) => {
                if !bout.receive(message) {
                    self.ban(link, Misconduct::Malformed);
                }
            }
            (Ok(Packet::Hash(tick, hash)), Some(bout)) => bout.their_hash = Some((tick, hash)),
            (Ok(Packet::Goodbye), _) => self.drop_link(link),
            (Ok(_), _) => {}
            (Err(Unusable::Foreign(refusal)), None) => self.part_with(link, refusal),
            (Err(Unusable::Foreign(_)), Some(_)) => self.ban(link, Misconduct::Malformed),
            (Err(Unusable::Bad(misconduct)), _) => self.ban(link, misconduct),
        }
    }

    fn nobody_to_join(&mut self) {
        self.came_first = true;
    }

    fn advance(
        &mut self,
        now: Duration,
        controller: &mut dyn Controller,
        journal: &mut dyn Journal,
    ) {
        if self.report.state == PeerState::Connecting && now >= self.next_hello {
            self.next_hello = now + HELLO_PERIOD;
            let welcome = self
                .links
                .iter()
                .filter(|(_, neighbour)| !neighbour.is_turned_away)
                .map(|(&link, _)| link);
            welcome
                .collect::<Vec<_>>()
                .into_iter()
                .for_each(|link| self.greet(link));
        }
        if self.report.state != PeerState::Gone {
            self.play(now, controller, journal);
        }
        self.compare_hashes(journal);
    }

    fn poll_packet(&mut self) -> Option<(LinkId, &[u8])> {
        let link;
        (link, self.sending) = self.outbox.pop_front()?;
        self.report.sent_packets += 1;
        self.report.sent_bytes += self.sending.len() as u64;
        Some((link, &self.sending))
    }

    fn poll_cue(&mut self) -> Option<CueEvent> {
        self.bout.as_mut()?.timeline.cues.poll()
    }

    fn poll_notice(&mut self) -> Option<Notice> {
        self.notices.pop_front()
    }

    fn picture(&self) -> Option<Picture<'_>> {
        self.bout.as_ref()?.picture()
    }

    fn report(&self) -> PeerReport {
        self.report.clone()
    }

    fn set_route(&mut self, route: Route) {
        self.report.route = Some(route);
    }

    /// A duel's lag is fixed once its players have met.
    fn set_lag(&mut self, lag: Lag) {
        self.config.lag = lag;
    }

    fn leave(&mut self) {
        self.end(Ending::Left);
    }
}
