//! Lets a seed pick links and faults, aims the faults at bad moments, then heals all.

use std::fmt;
use std::time::Duration;

use fastrand::Rng;
use instep_core::{Lag, Outage};

use super::{Event, Link, Peer, PeerId, Problem, Setup, Sim, Topology, millis, seconds};
use crate::room::{Activity, ConfigError};
use crate::transport::Role;

/// The most peers that run at once, unless more started.
const CROWD: usize = 7;

const PRESETS: [Link; 6] = [
    Link::LAN,
    Link::DSL,
    Link::DSL,
    Link::WIFI,
    Link::OVERSEAS,
    Link::ROUGH,
];

/// The moments at which a fault does most harm.
const BAD_MOMENTS: [fn(Activity) -> bool; 5] = [
    |activity| activity.promised,
    |activity| activity.accepted,
    |activity| activity.sealing,
    |activity| activity.sending_snapshot,
    |activity| activity.receiving_snapshot,
];

/// A run in which the [`Setup`]'s seed picks the links and what goes wrong. Then all heals, and the
/// room must converge.
#[derive(Clone, Copy, Debug)]
#[must_use]
pub struct Chaos {
    length: Duration,
    players: Option<u8>,
    /// One seed in this many has a modified client.
    offenders_one_in: u8,
    has_fixed_seats: bool,
}

/// How a [`Chaos`] run went. Its `Display` tells the whole story.
#[non_exhaustive]
pub struct ChaosRun {
    /// The room as it ended.
    pub sim: Sim,
    /// What was done to it, and when.
    pub events: Vec<(Duration, Event)>,
    /// What went wrong; nothing if the run passed.
    pub problems: Vec<Problem>,
}

impl Default for Chaos {
    fn default() -> Self {
        Self::new(seconds(10))
    }
}

impl Chaos {
    /// Faults for this long, to a room of 1 to 5 players.
    pub fn new(length: Duration) -> Self {
        Self {
            length,
            players: None,
            offenders_one_in: 8,
            has_fixed_seats: false,
        }
    }

    /// Starts with this many players, whatever the seed.
    pub fn with_players(self, players: u8) -> Self {
        Self {
            players: Some(players),
            ..self
        }
    }

    /// Has a modified client in every seed, and not only in one of eight.
    pub fn with_offender(self) -> Self {
        Self {
            offenders_one_in: 1,
            ..self
        }
    }

    /// Has nobody sit or stand, for a game in which nobody can.
    pub fn with_fixed_seats(self) -> Self {
        Self {
            has_fixed_seats: true,
            ..self
        }
    }

    /// Plays one run. The seed's link replaces that of `setup`.
    ///
    /// # Errors
    /// As [`Setup::start`].
    pub fn run(self, mut setup: Setup) -> Result<ChaosRun, ConfigError> {
        let mut rng = Rng::with_seed(setup.seed).fork().fork();
        let (draw, seats) = (
            rng.u8(..self.offenders_one_in),
            setup.rules.netplay().seats(),
        );
        let has_offender =
            draw == 0 && self.players.unwrap_or(seats) > 1 && setup.topology != Topology::Manual;
        // On the links that a seed makes up, an honest peer may be dropped with no help.
        setup.link = pick_link(&mut rng, if has_offender { PRESETS.len() } else { 8 });
        let players = [1, 2, 2, 3, 3, 3, 4, 4, 5][rng.usize(usize::from(has_offender)..9)];
        let sim = setup.start(self.players.unwrap_or(players.min(seats)))?;
        let mut storm = Storm {
            sim,
            rng,
            events: Vec::new(),
            corrupted: false,
            has_fixed_seats: self.has_fixed_seats,
        };
        let problems = match has_offender {
            true => storm.intrigue(),
            false => storm.rage(self.length),
        };
        let Storm { sim, events, .. } = storm;
        Ok(ChaosRun {
            problems,
            sim,
            events,
        })
    }
}

fn pick_link(rng: &mut Rng, choices: usize) -> Link {
    PRESETS
        .get(rng.usize(..choices))
        .copied()
        .unwrap_or_else(|| {
            let link =
                Link::millis(rng.u64(5..120), rng.u64(..40)).with_duplicates(rng.u32(..10).into());
            link.with_loss(rng.u32(..12).into())
                .with_burst(rng.u32(1..4).into())
        })
}

pub(super) struct Storm {
    pub sim: Sim,
    pub rng: Rng,
    events: Vec<(Duration, Event)>,
    corrupted: bool,
    has_fixed_seats: bool,
}

impl Storm {
    fn rage(&mut self, length: Duration) -> Vec<Problem> {
        while self.sim.now < length && self.sim.checker.problems().is_empty() {
            self.strike();
        }
        self.calm()
    }

    /// Waits for a bad moment or for any, and does harm.
    fn strike(&mut self) {
        let wait = millis(self.rng.u64(..1500));
        let busy = match BAD_MOMENTS.get(self.rng.usize(..8)) {
            Some(is_bad) => {
                let busy = |sim: &Sim| {
                    sim.running()
                        .find(|peer| is_bad(peer.activity()))
                        .map(Peer::id)
                };
                self.sim.run(millis(self.rng.u64(1..60)));
                self.sim.run_at_most(wait, |sim| busy(sim).is_some());
                busy(&self.sim)
            }
            None => {
                self.sim.run(wait);
                None
            }
        };
        let coordinator = self
            .sim
            .running()
            .find(|peer| peer.activity().coordinating)
            .map(Peer::id);
        let anybody = self.anybody();
        let victim = [busy, busy, coordinator, None][self.rng.usize(..4)].or(anybody);
        match victim.zip(self.anybody()) {
            Some((victim, other)) => self.harm(victim, other),
            None => self.apply(Event::Join),
        }
    }

    fn anybody(&mut self) -> Option<PeerId> {
        self.rng
            .choice(self.sim.running().map(Peer::id).collect::<Vec<_>>())
    }

    fn harm(&mut self, victim: PeerId, other: PeerId) {
        let has_space = self.sim.running().count() < CROWD;
        match self.rng.u32(..if self.has_fixed_seats { 28 } else { 33 }) {
            0..=3 if has_space => self.apply(Event::Join),
            4 if has_space => self.apply(Event::Watch),
            5 if self.can_spare(victim) => self.apply(Event::Leave(victim)),
            6 | 7 => self.kill(victim),
            8 | 9 if victim != other => {
                // Its last inputs reach some of the others only.
                self.apply(Event::Mute(victim, other));
                self.sim.run(millis(self.rng.u64(10..200)));
                self.kill(victim);
            }
            10 => self.restart(victim),
            11 | 12 => self.apply_drawn(|rng| Event::Freeze(victim, millis(rng.u64(50..4000)))),
            13 => self.apply_drawn(|rng| Event::Slow(victim, rng.u32(5..80).into())),
            14 => self.apply_drawn(|rng| Event::Drift(victim, rng.i32(-5..=5).into())),
            15 if victim != other => self.apply(Event::Cut(victim, other)),
            16 if victim != other => self.apply(Event::Mute(other, victim)),
            17 => self.apply(Event::Isolate(victim)),
            18 => self.split(),
            19 => self.apply_drawn(|rng| Event::Lag(victim, Lag::Fixed(rng.u32(..9)))),
            20 if !std::mem::replace(&mut self.corrupted, true) => {
                self.apply(Event::Corrupt(victim))
            }
            21 => self.sleep(victim),
            22 if has_space && self.sim.peer(victim).role == Role::Player => {
                self.apply(Event::Tab(victim))
            }
            23 => self.restart_hosts(),
            24 => self.kill_many(),
            28..=30 => self.sit(has_space),
            31 | 32 => self.apply(Event::Stand(victim)),
            _ => self.apply(Event::Heal),
        }
    }

    /// Heals all and lets the room converge. A game that waits for ever gets its players back.
    fn calm(&mut self) -> Vec<Problem> {
        if self.rng.bool() {
            // The sides of a split get time to go on apart.
            self.sim.run(millis(self.rng.u64(4000..9000)));
        }
        let problems = self.sim.converge();
        let waits_for_ever = self.sim.rules().netplay().outage() == Outage::Pause(None);
        if !waits_for_ever || !self.sim.is_missing_a_player() || self.sim.ailment().is_none() {
            return problems;
        }
        let is_awaited = |peer: &&Peer| peer.role == Role::Player || peer.log.may_have_seat;
        for peer in Vec::from_iter(self.sim.peers().filter(is_awaited).map(Peer::id)) {
            if self.sim.peer(peer).running.is_none() {
                self.apply(Event::Reload(peer));
            }
            if self.sim.peer(peer).role == Role::Spectator {
                self.apply(Event::Sit(peer));
            }
        }
        self.sim.converge()
    }

    /// A spectator asks for a seat: one that is there, or else one that has just come.
    fn sit(&mut self, has_space: bool) {
        let spectators = |sim: &Sim| {
            let watching = sim.running().filter(|peer| peer.role == Role::Spectator);
            Vec::from_iter(watching.map(Peer::id))
        };
        if has_space && spectators(&self.sim).is_empty() {
            self.apply(Event::Watch);
            self.sim.run(millis(self.rng.u64(..1500)));
        }
        if let Some(peer) = self.rng.choice(spectators(&self.sim)) {
            self.apply(Event::Sit(peer));
        }
    }

    /// A nap, or now and then minutes in which the room goes on, perhaps with other people.
    fn sleep(&mut self, victim: PeerId) {
        if self.rng.u8(..8) > 0 {
            return self.apply_drawn(|rng| Event::Sleep(victim, millis(250 * rng.u64(4..48))));
        }
        let length = seconds(self.rng.u64(65..180));
        self.apply(Event::Sleep(victim, length));
        if self.rng.bool() {
            let others = self.sim.running().filter(|peer| peer.id != victim);
            Vec::from_iter(others.map(Peer::id))
                .into_iter()
                .for_each(|peer| self.kill(peer));
        }
        for event in [Event::Join, Event::Tab(victim)] {
            if self.rng.bool() {
                self.apply(event);
            }
        }
        self.sim.run(length);
    }

    fn restart(&mut self, victim: PeerId) {
        let has_save = self.sim.peer(victim).role == Role::Host && self.rng.bool();
        self.apply(if has_save {
            Event::Resume(victim)
        } else {
            Event::Reload(victim)
        });
    }

    /// The hosts are down for a while, in which the players may go too, and visitors come.
    fn restart_hosts(&mut self) {
        let with_players = self.rng.bool();
        let (hosts, guests): (Vec<_>, Vec<_>) = self
            .sim
            .running()
            .map(Peer::id)
            .partition(|&peer| self.sim.peer(peer).role == Role::Host);
        if hosts.is_empty() {
            return;
        }
        for &peer in hosts.iter().chain(guests.iter().filter(|_| with_players)) {
            self.apply(Event::Crash(peer));
        }
        for _ in 0..self.rng.u8(..3) {
            self.apply(Event::Join);
        }
        self.sim.run(millis(self.rng.u64(..6000)));
        hosts.into_iter().for_each(|host| self.restart(host));
    }

    fn kill_many(&mut self) {
        for peer in Vec::from_iter(self.sim.running().map(Peer::id)) {
            if self.rng.u8(..3) > 0 {
                self.kill(peer);
            }
        }
    }

    /// Whether the others still have a room, and a way to reach each other, without this peer.
    fn can_spare(&self, victim: PeerId) -> bool {
        let role = self.sim.peer(victim).role;
        let is_leaving = |id| {
            self.events
                .iter()
                .any(|&(_, event)| event == Event::Leave(id))
        };
        let has_heir = self
            .sim
            .running()
            .any(|peer| peer.id != victim && peer.role == role && !is_leaving(peer.id));
        (has_heir || role == Role::Spectator) && self.sim.setup.topology != Topology::Manual
    }

    /// A crash, or a restart if the room cannot do without the victim.
    fn kill(&mut self, victim: PeerId) {
        match self.can_spare(victim) {
            true => self.apply(Event::Crash(victim)),
            false => self.restart(victim),
        }
    }

    fn split(&mut self) {
        let peers: Vec<_> = self.sim.running().map(Peer::id).collect();
        let (left, right): (Vec<_>, Vec<_>) = peers.into_iter().partition(|_| self.rng.bool());
        for &a in &left {
            right.iter().for_each(|&b| self.apply(Event::Cut(a, b)));
        }
    }

    pub(super) fn apply_drawn(&mut self, draw: impl FnOnce(&mut Rng) -> Event) {
        let event = draw(&mut self.rng);
        self.apply(event);
    }

    pub(super) fn apply(&mut self, event: Event) {
        self.events.push((self.sim.now, event));
        self.sim.apply(event);
    }
}

impl fmt::Display for ChaosRun {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        self.problems
            .iter()
            .take(4)
            .try_for_each(|problem| writeln!(f, "{problem}"))?;
        writeln!(f, "on {:?}", self.sim.setup.link)?;
        write!(f, "after")?;
        self.events
            .iter()
            .try_for_each(|(at, event)| write!(f, " {:.3}:{event}", at.as_secs_f64()))?;
        write!(f, "\n{}", self.sim)
    }
}
