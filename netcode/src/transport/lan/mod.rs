//! Links between native peers on one LAN, with no server: found by mDNS, carried by UDP.

mod contacts;

use std::collections::{BTreeMap, VecDeque};
use std::net::{Ipv4Addr, SocketAddr, UdpSocket};
use std::time::Duration;

use mdns_sd::{IfKind, Receiver, ServiceDaemon, ServiceEvent, ServiceInfo};

use self::contacts::{Contacts, Name};
use super::stopwatch::Stopwatch;
use super::{Binding, Event, Failure, LinkId, Progress, Role, Step, Transport};
use crate::keys;

const SERVICE: &str = "_instep._udp.local.";
/// So that a flood cannot hold the caller in its loop.
const DATAGRAMS_A_POLL: usize = 4096;
const MAX_ADVERTS: usize = 256;

/// UDP links to every peer on the local network that asks for the same game and room.
///
/// Peers may come into reach and go out of it at any time. Packets are encrypted with a key that takes the
/// room's name to get, so a name that can be guessed keeps nobody out.
pub struct Lan {
    open: Option<Sockets>,
    /// A hash of the game and the room, which is all that the network is told of them.
    room: String,
    adverts: BTreeMap<String, (Name, Vec<SocketAddr>)>,
    contacts: Contacts,
    stopwatch: Stopwatch,
    events: VecDeque<Event>,
    draining: bool,
    buffer: Vec<u8>,
}

struct Sockets {
    udp: UdpSocket,
    daemon: ServiceDaemon,
    found: Receiver<ServiceEvent>,
    advert: String,
}

impl Sockets {
    fn open(room: &str, name: Name) -> Result<Self, Box<dyn std::error::Error>> {
        let udp = UdpSocket::bind((Ipv4Addr::UNSPECIFIED, 0))?;
        udp.set_nonblocking(true)?;
        let daemon = ServiceDaemon::new()?;
        daemon.disable_interface(IfKind::IPv6)?;
        let (name, port) = (format!("{:016x}", name.0), udp.local_addr()?.port());
        let host = format!("instep-{name}.local.");
        let facts = [("room", room), ("peer", &name)];
        let mut advert =
            ServiceInfo::new(SERVICE, &name, &host, "", port, &facts[..])?.enable_addr_auto();
        // The name is random, so there is no need to wait and see whether it is taken.
        advert.set_requires_probe(false);
        let full_name = advert.get_fullname().to_owned();
        daemon.register(advert)?;
        Ok(Self {
            udp,
            found: daemon.browse(SERVICE)?,
            daemon,
            advert: full_name,
        })
    }
}

impl Drop for Sockets {
    fn drop(&mut self) {
        if let Ok(done) = self.daemon.unregister(&self.advert) {
            done.recv_timeout(Duration::from_millis(100)).ok();
        }
        self.daemon.shutdown().ok();
    }
}

impl Lan {
    /// Begins to look for the room. It returns at once; whatever goes wrong arrives as [`Event::Failed`].
    pub fn join(game: &str, room: &str, role: Role) -> Self {
        let room = &super::room_name(room);
        let secret = keys::digest("lan secret", &(game, room));
        let room = format!(
            "{:016x}",
            u64::from_le_bytes(keys::digest("lan advert", &(game, room)))
        );
        let name = Name(u64::from_le_bytes(keys::random()));
        let advice = "Check that this program may use UDP and multicast.";
        let open = Sockets::open(&room, name)
            .map_err(|error| Failure::new(Step::Network, error.to_string(), advice));
        Self {
            events: open
                .as_ref()
                .err()
                .cloned()
                .map(Event::Failed)
                .into_iter()
                .collect(),
            open: open.ok(),
            room,
            adverts: BTreeMap::new(),
            contacts: Contacts::new(name, secret, role),
            stopwatch: Stopwatch::default(),
            draining: false,
            buffer: vec![0; 1 << 16],
        }
    }

    fn work(&mut self, now: Duration) {
        let Some(Sockets { udp, found, .. }) = &self.open else {
            return;
        };
        for event in found.try_iter() {
            match event {
                ServiceEvent::ServiceResolved(advert)
                    if advert.get_property_val_str("room") == Some(&self.room) =>
                {
                    let name = advert
                        .get_property_val_str("peer")
                        .and_then(|hex| u64::from_str_radix(hex, 16).ok());
                    let addresses = advert
                        .get_addresses_v4()
                        .into_iter()
                        .map(|ip| (ip, advert.get_port()).into());
                    if let Some(name) = name.filter(|_| self.adverts.len() < MAX_ADVERTS) {
                        self.adverts.insert(
                            advert.get_fullname().to_owned(),
                            (Name(name), addresses.take(8).collect()),
                        );
                    }
                }
                ServiceEvent::ServiceRemoved(_, name) => drop(self.adverts.remove(&name)),
                _ => {}
            }
        }
        let mut send = |datagram: &[u8], to: SocketAddr| drop(udp.send_to(datagram, to));
        for _ in 0..DATAGRAMS_A_POLL {
            let Ok((length, from)) = udp.recv_from(&mut self.buffer) else {
                break;
            };
            self.contacts.receive(
                &self.buffer[..length],
                from,
                now,
                &mut self.events,
                &mut send,
            );
        }
        self.contacts
            .tend(self.adverts.values(), now, &mut self.events, &mut send);
    }
}

impl Transport for Lan {
    fn poll(&mut self, now: Duration) -> Option<Event> {
        if !self.draining {
            let now = self.stopwatch.read(now);
            self.work(now);
        }
        let event = self.events.pop_front();
        self.draining = event.is_some();
        event
    }

    fn send(&mut self, link: LinkId, packet: &[u8]) {
        if let Some(Sockets { udp, .. }) = &self.open {
            (self.contacts).send(link, packet, &mut |datagram, to| {
                drop(udp.send_to(datagram, to))
            });
        }
    }

    fn progress(&self) -> Progress {
        self.contacts.progress()
    }

    fn binding(&self, link: LinkId) -> Option<Binding> {
        self.contacts.binding(link)
    }
}
