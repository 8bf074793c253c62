//! Carries packets between simulated peers.

use std::cmp::Reverse;
use std::collections::{BTreeMap, BTreeSet, BinaryHeap};
use std::time::Duration;

use fastrand::Rng;

use super::link::{PACKET_OVERHEAD, TraceQueue};
use super::sctp::Sctp;
use super::{Link, PeerId, Trace};
use crate::LinkId;
use crate::transport::{Binding, Event, MAX_PACKET, Role};

/// One peer's end of a link.
struct Port {
    link: LinkId,
    to: PeerId,
    /// When the far end learns of the link. What arrives before is lost.
    far_end_opens: Duration,
    losing: bool,
    sctp: Sctp,
}

/// Something on its way to a peer.
#[derive(PartialEq, Eq, PartialOrd, Ord)]
struct Arrival {
    at: Duration,
    serial: u64,
    link: LinkId,
    cargo: Cargo,
}

#[derive(PartialEq, Eq, PartialOrd, Ord)]
enum Cargo {
    Opened,
    Closed,
    Packet(Vec<u8>),
}

/// A running peer's connection to the network.
struct Station {
    role: Role,
    quality: Link,
    /// In order of link.
    ports: Vec<Port>,
    /// The links that the peer knows to be open, in order.
    open: Vec<LinkId>,
    inbox: BinaryHeap<Reverse<Arrival>>,
    uplink_free_at: Duration,
    /// Up, then down.
    trace: Option<[TraceQueue; 2]>,
}

pub(super) struct Network {
    stations: BTreeMap<PeerId, Box<Station>>,
    cuts: BTreeSet<(PeerId, PeerId)>,
    isolated: BTreeSet<PeerId>,
    rng: Rng,
    serial: u64,
    links_made: u32,
    spare_buffers: Vec<Vec<u8>>,
}

impl Network {
    pub fn new(rng: Rng) -> Self {
        Self {
            stations: BTreeMap::new(),
            cuts: BTreeSet::new(),
            isolated: BTreeSet::new(),
            rng,
            serial: 0,
            links_made: 0,
            spare_buffers: Vec::new(),
        }
    }

    pub fn attach(&mut self, peer: PeerId, role: Role, quality: Link) {
        let station = Station {
            role,
            quality,
            ports: Vec::new(),
            open: Vec::new(),
            inbox: BinaryHeap::new(),
            uplink_free_at: Duration::ZERO,
            trace: None,
        };
        self.stations.insert(peer, Box::new(station));
    }

    /// Takes a peer off the network. The other ends of its links close at `noticed`.
    pub fn detach(&mut self, peer: PeerId, noticed: Duration) {
        self.unplug(peer, noticed);
        self.stations.remove(&peer);
    }

    /// Ends all of a peer's links without telling it, as when its program starts afresh.
    pub fn unplug(&mut self, peer: PeerId, noticed: Duration) {
        for other in self.neighbours(peer) {
            self.disconnect(peer, other, noticed);
        }
        if let Some(station) = self.stations.get_mut(&peer) {
            station.inbox.clear();
            station.open.clear();
        }
    }

    pub fn set_quality(&mut self, peer: PeerId, quality: Link) {
        if let Some(station) = self.stations.get_mut(&peer) {
            station.quality = quality;
        }
    }

    pub fn follow_trace(&mut self, peer: PeerId, trace: &Trace) {
        if let Some(station) = self.stations.get_mut(&peer) {
            station.trace = Some([(); 2].map(|()| TraceQueue::new(trace.clone())));
        }
    }

    pub fn neighbours(&self, peer: PeerId) -> Vec<PeerId> {
        let ports = self
            .stations
            .get(&peer)
            .into_iter()
            .flat_map(|station| &station.ports);
        ports.map(|port| port.to).collect()
    }

    pub fn far_end(&self, peer: PeerId, link: LinkId) -> Option<PeerId> {
        let mut ports = self.stations.get(&peer)?.ports.iter();
        Some(ports.find(|port| port.link == link)?.to)
    }

    pub fn binding(&self, peer: PeerId, link: LinkId) -> Option<Binding> {
        let role = self.stations.get(&self.far_end(peer, link)?)?.role;
        Some(Binding::new(&link.get().to_le_bytes(), role))
    }

    /// Links two peers from `now`. With `handshake`, each end opens a little later, by itself.
    pub fn connect(&mut self, a: PeerId, b: PeerId, now: Duration, handshake: bool) {
        let (Some(one), Some(other)) = (self.stations.get(&a), self.stations.get(&b)) else {
            return;
        };
        if a == b || one.ports.iter().any(|port| port.to == b) {
            return;
        }
        let delay = one.quality.toward(&other.quality).delay() * u32::from(handshake);
        self.links_made += 1;
        let link = LinkId::new(self.links_made);
        for (from, to) in [(a, b), (b, a)] {
            let far_end_opens = now + delay.mul_f64(4.0 + self.rng.f64());
            self.station(from).ports.push(Port {
                link,
                to,
                far_end_opens,
                losing: false,
                sctp: Sctp::default(),
            });
            self.post(to, far_end_opens, link, Cargo::Opened);
        }
    }

    /// Ends a link at once. Its ends learn of that at `noticed`.
    pub fn disconnect(&mut self, a: PeerId, b: PeerId, noticed: Duration) {
        for (from, to) in [(a, b), (b, a)] {
            let Some(station) = self.stations.get_mut(&from) else {
                continue;
            };
            let port = station.ports.extract_if(.., |port| port.to == to).next();
            if let Some(port) = port {
                self.post(
                    to,
                    noticed.max(port.far_end_opens),
                    port.link,
                    Cargo::Closed,
                );
            }
        }
    }

    pub fn cut(&mut self, from: PeerId, to: PeerId) {
        self.cuts.insert((from, to));
    }

    pub fn isolate(&mut self, peer: PeerId) {
        self.isolated.insert(peer);
    }

    pub fn heal(&mut self) {
        self.cuts.clear();
        self.isolated.clear();
    }

    pub fn is_whole(&self) -> bool {
        self.cuts.is_empty() && self.isolated.is_empty()
    }

    /// Whether a peer's own link can be relied on to carry most of its packets.
    pub fn is_usable(&self, peer: PeerId) -> bool {
        let station = self.stations.get(&peer);
        station.is_some_and(|station| station.trace.is_none() && station.quality.is_usable())
    }

    pub fn send(&mut self, from: PeerId, link: LinkId, packet: &[u8], now: Duration) {
        let Some((to, path, leaves, opens)) = self.launch(from, link, packet.len(), now) else {
            return;
        };
        for _ in 0..path.copies(&mut self.rng) {
            let at = leaves + path.travel_time(&mut self.rng);
            if at >= opens {
                let mut buffer = self.spare_buffers.pop().unwrap_or_default();
                packet.clone_into(&mut buffer);
                self.post(to, at, link, Cargo::Packet(buffer));
            }
        }
    }

    /// Takes a packet through every queue and hazard. If it survives: its receiver, its path, when
    /// it sets out, and when the receiver is ready for it.
    fn launch(
        &mut self,
        from: PeerId,
        link: LinkId,
        bytes: usize,
        now: Duration,
    ) -> Option<(PeerId, Link, Duration, Duration)> {
        let sender = self.stations.get(&from)?;
        let port = sender
            .ports
            .binary_search_by_key(&link, |port| port.link)
            .ok()?;
        let Port {
            to, far_end_opens, ..
        } = sender.ports[port];
        let path = sender.quality.toward(&self.stations.get(&to)?.quality);
        let on_wire = bytes + PACKET_OVERHEAD;

        let sender = self.stations.get_mut(&from)?;
        let mut leaves = path.transmit(on_wire, now, &mut sender.uplink_free_at)?;
        if let Some([up, _]) = &mut sender.trace {
            leaves = up.pass(on_wire, leaves)?;
        }
        let is_cut = self.cuts.contains(&(from, to))
            || [from, to].iter().any(|end| self.isolated.contains(end));
        if bytes > MAX_PACKET || is_cut {
            return None;
        }
        let Port { losing, sctp, .. } = &mut sender.ports[port];
        let is_lost = path.loses(bytes, losing, &mut self.rng);
        if path.is_sctp {
            leaves = sctp.send(bytes, is_lost, 2 * path.delay(), leaves)?;
        }
        if is_lost {
            return None;
        }
        if let Some([_, down]) = &mut self.station(to).trace {
            leaves = down.pass(on_wire, leaves)?;
        }
        Some((to, path, leaves, far_end_opens))
    }

    /// The next thing that has reached `peer` by `now`. Give a packet's buffer back with `recycle`.
    pub fn poll(&mut self, peer: PeerId, now: Duration) -> Option<Event> {
        let station = self.station(peer);
        while station.inbox.peek()?.0.at <= now {
            let Arrival { link, cargo, .. } = station.inbox.pop()?.0;
            match (cargo, station.open.binary_search(&link)) {
                (Cargo::Packet(bytes), Ok(_)) => return Some(Event::Packet(link, bytes)),
                (Cargo::Opened, Err(at)) => {
                    station.open.insert(at, link);
                    return Some(Event::Opened(link));
                }
                (Cargo::Closed, Ok(at)) => {
                    station.open.remove(at);
                    return Some(Event::Closed(link));
                }
                _ => {}
            }
        }
        None
    }

    pub fn recycle(&mut self, buffer: Vec<u8>) {
        self.spare_buffers.push(buffer);
    }

    fn post(&mut self, to: PeerId, at: Duration, link: LinkId, cargo: Cargo) {
        self.serial += 1;
        let arrival = Arrival {
            at,
            serial: self.serial,
            link,
            cargo,
        };
        self.station(to).inbox.push(Reverse(arrival));
    }

    fn station(&mut self, peer: PeerId) -> &mut Station {
        self.stations
            .get_mut(&peer)
            .expect("links join attached peers only")
    }
}
