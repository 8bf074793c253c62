//! One simulated program: a room, its clock, its player and what became of it.

use std::cell::RefCell;
use std::collections::VecDeque;
use std::fmt;
use std::str::FromStr;
use std::time::Duration;

use instep_core::{
    AnyWorld, Arrivals, Game, Journal, MatchId, Origin, Presence, Rules, Seat, SeatKey, Tick,
    TickInput, World, WorldHash,
};
use serde::Serialize;

use super::checker::{Checker, Ledger};
use super::network::Network;
use super::offence::Plot;
use super::watchdog::GRACE;
use crate::room::{Activity, Mark};
use crate::transport::{self, Role};
use crate::{
    Controller, CueEvent, Ending, Notice, PeerReport, PeerState, Picture, Room, SeatToken, Session,
};

/// How many of its latest notices, and of its cues, a peer remembers.
const REMEMBERED: usize = 256;

/// A simulated peer's number, from 1.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash, Serialize)]
pub struct PeerId(u32);

impl PeerId {
    /// The peer with this number.
    pub const fn new(number: u32) -> Self {
        Self(number)
    }

    /// This peer's number.
    pub const fn get(self) -> u32 {
        self.0
    }
}

impl FromStr for PeerId {
    type Err = String;

    fn from_str(text: &str) -> Result<Self, String> {
        match text.parse() {
            Ok(number @ 1..) => Ok(Self(number)),
            _ => Err(format!("`{text}` is not a peer: they are numbered from 1")),
        }
    }
}

impl fmt::Display for PeerId {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        self.0.fmt(f)
    }
}

/// Changes a packet on its way out, and says how many times to send it.
pub(super) type Rewrite = Box<dyn FnMut(&mut Vec<u8>) -> usize>;

/// When a peer gets its frames, and what its clock says then.
pub(super) struct Pace {
    pub frozen_until: Duration,
    /// The share of its frames that it gets.
    pub share: f64,
    /// Its seconds in one of the simulator's.
    pub speed: f64,
    earned: f64,
    clock: Duration,
    last_turn: Duration,
}

impl Pace {
    pub fn new(now: Duration) -> Self {
        Self {
            frozen_until: now,
            share: 1.0,
            speed: 1.0,
            earned: 0.0,
            clock: Duration::ZERO,
            last_turn: now,
        }
    }

    /// The peer's own time, if it gets the frame that is due at `now`.
    fn turn(&mut self, now: Duration) -> Option<Duration> {
        let elapsed = now - std::mem::replace(&mut self.last_turn, now);
        self.clock += if self.speed == 1.0 {
            elapsed
        } else {
            elapsed.mul_f64(self.speed)
        };
        self.earned += self.share;
        let due = self.earned >= 1.0;
        self.earned -= f64::from(u8::from(due));
        (due && now >= self.frozen_until).then_some(self.clock)
    }
}

/// What a peer has while its program runs.
pub(super) struct Running {
    pub room: Room,
    pub pace: Pace,
    pub rewrite: Option<Rewrite>,
    pub plots: Vec<Plot>,
    /// Tells this program from the peer's earlier ones.
    pub arrival: u64,
    /// Its place in the order in which peers entered the room; nothing while it sleeps.
    pub entered: Option<u64>,
    pub state: PeerState,
    ledger: RefCell<Ledger>,
    /// The tick on its screen, and since when.
    shown: Option<(Tick, Duration)>,
}

impl Running {
    pub fn new(room: Room, arrival: u64, now: Duration) -> Self {
        let state = room.report().state;
        Self {
            room,
            pace: Pace::new(now),
            rewrite: None,
            plots: Vec::new(),
            arrival,
            entered: None,
            state,
            ledger: RefCell::default(),
            shown: None,
        }
    }
}

/// A peer of a [`Sim`](super::Sim), running or gone.
pub struct Peer {
    pub(super) id: PeerId,
    pub(super) role: Role,
    pub(super) token: SeatToken,
    pub(super) local_players: Vec<Vec<u8>>,
    pub(super) running: Option<Box<Running>>,
    pub(super) controller: Box<dyn Controller>,
    pub(super) journal: Box<dyn Journal>,
    /// It has broken the protocol, so nothing is promised to it.
    pub(super) rogue: bool,
    pub(super) log: PeerLog,
}

/// What has happened to a peer.
#[derive(Default)]
pub(super) struct PeerLog {
    last_report: PeerReport,
    notices: VecDeque<Notice>,
    cues: VecDeque<CueEvent>,
    longest_pause: Duration,
    restores: u32,
    pub stopped_at: Duration,
    pub stood_at: Option<Duration>,
    /// Whether it stopped so soon after it stood that the room may still hold its seat.
    pub may_have_seat: bool,
    /// Whether another peer has had its token.
    pub has_twin: bool,
    match_id: MatchId,
    /// What a host has saved, once a second.
    pub save: Option<(MatchId, Box<dyn AnyWorld>)>,
}

fn remember<T>(latest: &mut VecDeque<T>, item: T) {
    if latest.len() == REMEMBERED {
        latest.pop_front();
    }
    latest.push_back(item);
}

impl Peer {
    /// Its number.
    pub fn id(&self) -> PeerId {
        self.id
    }

    /// Whether it plays or waits to, only watches, or hosts.
    pub fn role(&self) -> Role {
        self.role
    }

    /// The secret that reclaims its seats.
    pub fn token(&self) -> SeatToken {
        self.token
    }

    /// What it is doing.
    pub fn state(&self) -> PeerState {
        self.running
            .as_ref()
            .map_or(PeerState::Gone, |running| running.state)
    }

    /// What it says of itself, under the simulator's number for it.
    pub fn report(&self) -> PeerReport {
        let report = self
            .room()
            .map_or_else(|| self.log.last_report.clone(), Room::report);
        PeerReport {
            peer: self.id.0,
            state: self.state(),
            ..report
        }
    }

    /// What its room is in the middle of.
    #[doc(hidden)]
    pub fn activity(&self) -> Activity {
        self.room().map(Room::activity).unwrap_or_default()
    }

    /// Whether a snapshot is on its way to it.
    pub fn is_receiving_snapshot(&self) -> bool {
        self.activity().receiving_snapshot
    }

    /// What it would draw, once it has a world.
    pub fn picture(&self) -> Option<Picture<'_>> {
        self.room()?.picture()
    }

    /// The seats of its players.
    pub fn seats(&self) -> &[Seat] {
        self.picture().map_or(&[], |picture| picture.seats)
    }

    /// Its confirmed world.
    ///
    /// # Panics
    /// If it has none, or `G` is not its game.
    #[track_caller]
    pub fn confirmed<G: Game>(&self) -> &World<G> {
        self.picture()
            .expect("this peer has no world")
            .confirmed
            .typed()
    }

    /// The world on its screen.
    ///
    /// # Panics
    /// As [`confirmed`](Self::confirmed).
    #[track_caller]
    pub fn predicted<G: Game>(&self) -> &World<G> {
        self.picture()
            .expect("this peer has no world")
            .current
            .typed()
    }

    /// Its last 256 notices, oldest first.
    pub fn notices(&self) -> impl DoubleEndedIterator<Item = &Notice> {
        self.log.notices.iter()
    }

    /// The last 256 things that its view heard of cues, oldest first.
    pub fn cues(&self) -> impl DoubleEndedIterator<Item = &CueEvent> {
        self.log.cues.iter()
    }

    /// Why its session ended, if it did.
    pub fn ending(&self) -> Option<&Ending> {
        match self.log.notices.back()? {
            Notice::Ended(ending) if self.running.is_none() => Some(ending),
            _ => None,
        }
    }

    /// The longest that one tick stayed on its screen while it played, as seen from outside.
    pub fn longest_pause(&self) -> Duration {
        self.log.longest_pause
    }

    /// How often its confirmed world was replaced, after being dropped or after a desync.
    pub fn restores(&self) -> u32 {
        self.log.restores
    }

    /// The match that its world is of.
    pub fn match_id(&self) -> MatchId {
        self.log.match_id
    }

    /// The keys of its players, while it runs and has seats or asks for them.
    pub(super) fn keys(&self) -> impl Iterator<Item = SeatKey> {
        let players = self
            .room()
            .into_iter()
            .flat_map(|room| match self.seats().is_empty() {
                true => room.application().seated(),
                false => &room.application().players,
            });
        players.map(|&(key, _)| key)
    }

    pub(super) fn is_in(&self) -> bool {
        matches!(self.state(), PeerState::Playing | PeerState::Watching)
    }

    /// Whether all of `other`'s players are playing in this peer's confirmed world.
    pub(super) fn counts_on(&self, other: &Self) -> bool {
        self.picture().is_some_and(|picture| {
            other.seats().iter().zip(other.keys()).all(|(&seat, key)| {
                picture.confirmed.presence(seat) == Presence::Playing
                    && picture.confirmed.seat_key(seat) == key
            })
        })
    }

    /// Whether it gets all its frames, by a clock that is about right.
    pub(super) fn is_steady(&self, now: Duration) -> bool {
        self.running.as_ref().is_some_and(|running| {
            let pace = &running.pace;
            now >= pace.frozen_until && pace.share == 1.0 && (pace.speed - 1.0).abs() < 0.06
        })
    }

    pub(super) fn is_hindered(&self, now: Duration) -> bool {
        !self.is_steady(now) || self.running.iter().any(|running| running.pace.speed != 1.0)
    }

    pub(super) fn room(&self) -> Option<&Room> {
        self.running.as_ref().map(|running| &running.room)
    }

    pub(super) fn marks(&self, mark: Mark) -> u64 {
        self.room().map_or(0, |room| room.marks(mark))
    }

    /// Ends its program.
    pub(super) fn stop(&mut self, now: Duration) {
        let is_standing = |at| now - at < GRACE || !self.seats().is_empty();
        self.log.may_have_seat |= self.log.stood_at.is_some_and(is_standing);
        self.log.stopped_at = now;
        self.log.last_report = self.report();
        self.token = self.room().map_or(self.token, Room::seat_token);
        self.running = None;
    }

    /// Runs the frame that is due at `now`, if it gets it.
    pub(super) fn frame(
        &mut self,
        now: Duration,
        is_eldest: bool,
        rules: &Rules,
        network: &mut Network,
        checker: &mut Checker,
    ) {
        let Some(running) = &mut self.running else {
            return;
        };
        let Some(clock) = running.pace.turn(now) else {
            return;
        };
        let Running {
            room,
            ledger,
            plots,
            ..
        } = &mut **running;
        while let Some(event) = network.poll(self.id, now) {
            match event {
                transport::Event::Opened(link) => {
                    room.link_opened(link, clock);
                    if let Some(binding) = network.binding(self.id, link) {
                        room.link_bound(link, binding);
                    }
                }
                transport::Event::Closed(link) => room.link_closed(link, clock),
                transport::Event::Packet(link, bytes) => {
                    plots
                        .iter_mut()
                        .for_each(|plot| plot.overhear(link, &bytes));
                    room.receive(link, &bytes, clock);
                    network.recycle(bytes);
                }
                _ => {}
            }
        }
        if is_eldest {
            room.nobody_to_join();
        }
        let mut controller = |player, seat, tick, world: &dyn AnyWorld| {
            let answer = self.controller.input(player, seat, tick, world);
            ledger.borrow_mut().note(seat, tick, &answer);
            answer
        };
        let mut witness = Witness {
            peer: self.id,
            checker,
            ledger,
            journal: &mut *self.journal,
            log: &mut self.log,
            role: self.role,
        };
        room.advance(clock, &mut controller, &mut witness);
        plots.iter_mut().for_each(|plot| plot.act(room, rules, now));
        running.send(self.id, rules, now, network);
        running.observe(now, &mut self.log);
        if running.state != PeerState::Playing || self.rogue {
            checker.unseat(self.id);
        }
    }
}

impl Running {
    fn send(&mut self, from: PeerId, rules: &Rules, now: Duration, network: &mut Network) {
        let joined = self
            .room
            .insides()
            .0
            .joined()
            .filter(|_| !self.plots.is_empty());
        let roster = joined.map(|joined| joined.roster().clone());
        while let Some((link, packet)) = self.room.poll_packet() {
            if self.rewrite.is_none() && roster.is_none() {
                network.send(from, link, packet, now);
                continue;
            }
            let mut packet = packet.to_vec();
            if let Some(roster) = &roster {
                for plot in &self.plots {
                    plot.rewrite(&mut packet, roster, rules.tick_rate());
                }
            }
            let copies = self
                .rewrite
                .as_mut()
                .map_or(1, |rewrite| rewrite(&mut packet));
            (0..copies).for_each(|_| network.send(from, link, &packet, now));
        }
    }

    fn observe(&mut self, now: Duration, log: &mut PeerLog) {
        while let Some(cue) = self.room.poll_cue() {
            remember(&mut log.cues, cue);
        }
        while let Some(notice) = self.room.poll_notice() {
            remember(&mut log.notices, notice);
        }
        self.state = self.room.report().state;
        if self.state != PeerState::Playing {
            self.ledger.get_mut().clear();
            self.shown = None;
            return;
        }
        let tick = self
            .room
            .picture()
            .map_or(Tick::ZERO, |picture| picture.current.tick());
        let (shown, since) = *self.shown.get_or_insert((tick, now));
        log.longest_pause = log.longest_pause.max(now - since);
        if shown != tick {
            self.shown = Some((tick, now));
        }
    }
}

/// Tells both the checker and the peer's own journal what the peer confirms.
struct Witness<'a> {
    peer: PeerId,
    checker: &'a mut Checker,
    ledger: &'a RefCell<Ledger>,
    journal: &'a mut dyn Journal,
    log: &'a mut PeerLog,
    role: Role,
}

impl Witness<'_> {
    fn save(&mut self, world: &dyn AnyWorld) {
        if self.role == Role::Host {
            self.log.save = Some((self.log.match_id, world.duplicate()));
        }
    }
}

impl Journal for Witness<'_> {
    fn identify(&mut self, id: MatchId) {
        self.log.match_id = id;
        self.journal.identify(id);
    }

    fn begin(&mut self, world: &dyn AnyWorld, origin: Origin) {
        self.save(world);
        self.log.restores += u32::from(self.checker.confirmed(self.peer).is_some());
        self.checker.begin(self.peer, self.role, world, origin);
        self.journal.begin(world, origin);
    }

    fn tick(&mut self, input: &TickInput, world: &dyn AnyWorld, hash: Option<WorldHash>) {
        self.checker
            .tick(self.peer, input, world, hash, &mut self.ledger.borrow_mut());
        if hash.is_some() {
            self.save(world);
        }
        self.journal.tick(input, world, hash);
    }

    fn abandon(&mut self, last_shared: Tick) {
        self.checker.abandon(self.peer, last_shared);
        self.journal.abandon(last_shared);
    }

    fn desync(&mut self, tick: Tick, recent: &mut dyn Iterator<Item = &dyn AnyWorld>) {
        self.checker.alarm(self.peer, tick);
        self.journal.desync(tick, recent);
    }

    fn evidence(&mut self, agreed: Option<Tick>, theirs: &dyn AnyWorld) {
        self.journal.evidence(agreed, theirs);
    }

    fn shown(&mut self, arrivals: &Arrivals) {
        self.journal.shown(arrivals);
    }
}
