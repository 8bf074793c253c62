//! How peers enter and leave a simulated room, and which links they get.

use std::cmp::Reverse;
use std::collections::{BTreeMap, BinaryHeap};
use std::time::Duration;

use fastrand::Rng;

use super::checker::Checker;
use super::network::Network;
use super::peer::{PeerLog, Running};
use super::watchdog::Watchdog;
use super::{Peer, PeerId, Problem, Setup, Sim, Topology, millis, seconds};
use crate::room::{ConfigError, Mark};
use crate::transport::Role;
use crate::{Ending, LinkId, Refusal, Room, RoomConfig, Session};

/// WebRTC takes this long to report that the other end has vanished.
const SILENT_DEATH: Duration = seconds(30);
/// A link that is closed on purpose is reported after its last packets.
const GOODBYE: Duration = millis(300);

impl Sim {
    pub(super) fn start(setup: Setup, players: u8) -> Result<Self, ConfigError> {
        let seats = setup.rules.netplay().seats();
        if players > seats && !setup.rules.netplay().has_queue() {
            return Err(ConfigError::Gather {
                asked: players,
                seats,
            });
        }
        let mut rng = Rng::with_seed(setup.seed);
        let mut sim = Self {
            now: Duration::ZERO,
            network: Network::new(rng.fork()),
            rng,
            checker: Checker::new(setup.rules.clone()),
            peers: BTreeMap::new(),
            frames: BinaryHeap::new(),
            arrivals: 0,
            eldest: None,
            marks_of_the_gone: BTreeMap::new(),
            next_watch: Duration::ZERO,
            keys: BTreeMap::new(),
            watchdog: Watchdog::default(),
            setup,
        };
        let hosts = if let Topology::Hosts(hosts) = sim.setup.topology {
            hosts
        } else {
            0
        };
        let before_hosts = u32::from(players) + sim.setup.expected;
        let hosts = (1..=hosts).map(|host| (before_hosts + host, Role::Host));
        let founders: Vec<_> = hosts
            .chain((1..=players.min(seats).into()).map(|player| (player, Role::Player)))
            .collect();
        let configs = founders.iter().map(|&(number, role)| {
            let config = sim.config(PeerId::new(number), role);
            sim.enrol(PeerId::new(number), &config);
            config
        });
        let configs: Vec<_> = configs.collect();
        if !configs.is_empty() {
            for (&(number, _), room) in founders
                .iter()
                .zip(Room::start_together(configs, Duration::ZERO)?)
            {
                sim.launch(PeerId::new(number), room, false);
            }
        }
        for _ in seats..players {
            sim.join();
        }
        Ok(sim)
    }

    /// A player opens the room's link.
    pub fn join(&mut self) -> PeerId {
        self.join_with(|config| config)
    }

    /// A spectator opens the room's link.
    pub fn watch(&mut self) -> PeerId {
        self.join_with(|config| config.with_role(Role::Spectator))
    }

    /// A peer opens the room's link with choices of its own: a role, a token, several players, or
    /// another game altogether.
    ///
    /// # Panics
    /// If a room cannot be made from them.
    #[track_caller]
    pub fn join_with(&mut self, choose: impl FnOnce(RoomConfig) -> RoomConfig) -> PeerId {
        let id = (1..)
            .map(PeerId::new)
            .find(|id| !self.peers.contains_key(id))
            .expect("a number is free");
        let config = choose(self.config(id, Role::Player));
        self.enrol(id, &config);
        self.launch(id, Room::new(config).expect("the peer cannot start"), true);
        id
    }

    /// The room's link is opened in another tab, which has the token of `peer`.
    pub fn open_tab(&mut self, peer: PeerId) -> PeerId {
        let token = self.peer(peer).token();
        let tab = self.join_with(|config| config.with_token(token));
        [peer, tab]
            .into_iter()
            .for_each(|twin| self.peer_mut(twin).log.has_twin = true);
        tab
    }

    /// A peer's machine sleeps. Its links end, and when it wakes it makes new ones.
    pub fn sleep(&mut self, peer: PeerId, length: Duration) {
        self.freeze(peer, length);
        self.checker.sleep(peer, length);
        if let Some(running) = &mut self.peer_mut(peer).running {
            running.entered = None;
            for other in self.network.neighbours(peer) {
                let noticed = self.now + length.min(SILENT_DEATH);
                self.network.disconnect(peer, other, noticed);
            }
            self.rewire(None, true);
        }
    }

    /// A spectator takes a seat, or waits for one. The queue calls it by its number.
    pub fn sit(&mut self, peer: PeerId) {
        self.choose_role(peer, Role::Player, Room::sit);
    }

    /// A player gives up its seat, or its place in the queue, and watches.
    pub fn stand(&mut self, peer: PeerId) {
        self.choose_role(peer, Role::Spectator, Room::stand);
    }

    fn choose_role(&mut self, id: PeerId, role: Role, choose: fn(&mut Room)) {
        if self.peer(id).role != Role::Host && self.peer(id).running.is_some() {
            let stood_at = (role == Role::Spectator).then_some(self.now);
            let peer = self.peer_mut(id);
            (peer.role, peer.log.stood_at) = (role, stood_at);
            peer.log.may_have_seat &= stood_at.is_some();
            self.while_running(id, |running| choose(&mut running.room));
            self.rewire(None, true);
        }
    }

    /// A peer says goodbye, and then its program ends.
    pub fn leave(&mut self, peer: PeerId) {
        self.disturb();
        if let Some(running) = &mut self.peer_mut(peer).running {
            running.room.leave();
        }
    }

    /// A peer vanishes. Its links look open for another 30 seconds.
    pub fn crash(&mut self, peer: PeerId) {
        self.shut_down(peer);
        self.remove(peer, SILENT_DEATH);
    }

    /// A peer, running or not, starts afresh with its token and new links, as a reloaded page does.
    pub fn reload(&mut self, peer: PeerId) {
        self.peer_mut(peer).log.save = None;
        self.resume(peer);
    }

    /// A [`reload`](Self::reload), after which a host has the save that it wrote last.
    pub fn resume(&mut self, peer: PeerId) {
        if self.peer(peer).running.is_some() {
            self.shut_down(peer);
            let noticed = if self.rng.bool() {
                GOODBYE
            } else {
                SILENT_DEATH
            };
            self.network.unplug(peer, self.now + noticed);
        } else {
            self.network
                .attach(peer, self.peer(peer).role, self.setup.link);
        }
        let config = self.config(peer, self.peer(peer).role);
        let known = self.peer(peer);
        let mut config = config
            .with_token(known.token)
            .with_encoded_players(known.local_players.clone());
        if let Some((id, world)) = &known.log.save {
            config = config.with_match_id(*id).with_save(world.duplicate());
        }
        self.launch(
            peer,
            Room::new(config).expect("it started with these choices before"),
            true,
        );
    }

    /// Ends the program of a peer whose session has ended.
    pub(super) fn exit(&mut self, id: PeerId) {
        self.shut_down(id);
        self.remove(id, GOODBYE);
        let peer = self.peer(id);
        match peer.ending() {
            Some(Ending::Left | Ending::Refused(Refusal::Full { .. } | Refusal::Build(_)))
            | None => {}
            Some(_) if peer.rogue => {}
            Some(ending) => self.checker.report(Problem::Ended {
                peer: id,
                ending: ending.clone(),
            }),
        }
    }

    fn config(&mut self, id: PeerId, role: Role) -> RoomConfig {
        let config = self.setup.config(self.rng.u64(..)).with_role(role);
        let config = config.with_name(&id.to_string());
        match role {
            Role::Host => config.with_saving(),
            _ => config,
        }
    }

    fn enrol(&mut self, id: PeerId, config: &RoomConfig) {
        let peer = Peer {
            id,
            role: config.role,
            token: config.token,
            local_players: config.players.clone(),
            running: None,
            controller: (self.setup.controllers)(id),
            journal: (self.setup.journals)(id),
            rogue: false,
            log: PeerLog::default(),
        };
        self.peers.insert(id, Box::new(peer));
        self.network.attach(id, config.role, self.setup.link);
    }

    fn launch(&mut self, id: PeerId, mut room: Room, handshake: bool) {
        if let Some(bug) = self.setup.bug {
            room.plant(bug);
        }
        self.keys
            .insert(format!("{:?}", room.application().peer), id);
        self.arrivals += 1;
        self.peer_mut(id).running = Some(Box::new(Running::new(room, self.arrivals, self.now)));
        let first_frame = self.now + self.frame_period().mul_f64(self.rng.f64());
        self.frames.push(Reverse((first_frame, id, self.arrivals)));
        self.enter(id, handshake);
    }

    /// Tells the signalling server of a peer that has started, or woken.
    pub(super) fn enter(&mut self, id: PeerId, handshake: bool) {
        self.arrivals += 1;
        let place = self.arrivals;
        self.while_running(id, |running| running.entered = Some(place));
        self.rewire(Some(id), handshake);
    }

    /// Does as the transport does for a peer that distrusts a host: calls the players.
    pub(super) fn go_around(&mut self, id: PeerId, link: LinkId) {
        let is_host = |peer| self.peer(peer).role == Role::Host;
        if self.network.far_end(id, link).is_some_and(is_host) {
            let players = self
                .awake()
                .filter(|it| it.role == Role::Player && it.id != id);
            for other in Vec::from_iter(players.map(Peer::id)) {
                self.connect(id, other);
            }
        }
    }

    fn awake(&self) -> impl Iterator<Item = &Peer> {
        self.peers()
            .filter(|peer| peer.running.iter().any(|running| running.entered.is_some()))
    }

    fn shut_down(&mut self, id: PeerId) {
        for &mark in Mark::ALL {
            *self.marks_of_the_gone.entry(mark).or_default() += self.peer(id).marks(mark);
        }
        let now = self.now;
        self.peer_mut(id).stop(now);
        self.disturb();
        self.checker.forget(id);
    }

    fn remove(&mut self, id: PeerId, noticed_after: Duration) {
        self.network.detach(id, self.now + noticed_after);
        self.rewire(None, true);
    }

    /// Does the signalling server's work after somebody has come or gone.
    fn rewire(&mut self, newcomer: Option<PeerId>, handshake: bool) {
        let founders = self.awake().filter(|peer| peer.role != Role::Spectator);
        self.eldest = founders
            .min_by_key(|peer| peer.running.as_ref().map(|running| running.entered))
            .map(Peer::id);
        for (a, b) in self.missing_links(newcomer) {
            self.network.connect(a, b, self.now, handshake);
        }
    }

    fn missing_links(&self, newcomer: Option<PeerId>) -> Vec<(PeerId, PeerId)> {
        let to_newcomer = |peer: &Peer| Some((newcomer?, peer.id));
        match self.setup.topology {
            Topology::Manual => Vec::new(),
            Topology::Mesh => self.awake().filter_map(to_newcomer).collect(),
            Topology::Hosts(_) => {
                let (hosts, guests): (Vec<_>, Vec<_>) =
                    self.awake().partition(|peer| peer.role == Role::Host);
                let is_host = |id: PeerId| hosts.iter().any(|host| host.id == id);
                let between_hosts = hosts
                    .iter()
                    .filter_map(|host| to_newcomer(host))
                    .filter(|&(new, _)| is_host(new));
                let homeless = guests
                    .iter()
                    .filter(|guest| !self.network.neighbours(guest.id).into_iter().any(is_host));
                let home = |guest: &&Peer| {
                    Some((
                        guest.id,
                        hosts[(guest.id.get() as usize - 1).checked_rem(hosts.len())?].id,
                    ))
                };
                between_hosts.chain(homeless.filter_map(home)).collect()
            }
        }
    }
}
