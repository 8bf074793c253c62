//! Links made of encrypted datagrams, and the choice of who starts a match when no server says who came first.

use std::collections::{BTreeMap, VecDeque};
use std::net::SocketAddr;
use std::time::Duration;

use serde::{Deserialize, Serialize};

use crate::transport::tunnel::{Received, Secret, Tunnel};
use crate::transport::{Binding, Event, LinkId, MAX_PACKET, Progress, Role};

const GREET_EVERY: Duration = Duration::from_millis(500);
const DEAD_AFTER: Duration = Duration::from_secs(5);
/// How long a peer looks for a match before it starts one. mDNS asks again after one second.
const LOOK_FOR: Duration = Duration::from_millis(2500);
const MAX_CONTACTS: usize = 256;
/// macOS sends no datagram over 9,216 bytes, so a longer packet goes in pieces.
const PIECE_BYTES: usize = 8192;

/// A peer's random name.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
pub struct Name(pub u64);

/// What goes through a tunnel.
#[derive(Serialize, Deserialize)]
enum Message<'a> {
    Greeting {
        role: Role,
        is_settled: bool,
        wants_answer: bool,
    },
    Piece {
        /// Which packet it is of, and where in that it begins.
        place: (u8, usize),
        is_last: bool,
        bytes: &'a [u8],
    },
}

struct Contact {
    tunnel: Tunnel,
    /// Nothing until it has greeted.
    link: Option<(LinkId, Role)>,
    address: SocketAddr,
    heard: Duration,
    /// Whether this peer should join the contact's match, rather than start its own.
    came_first: bool,
    packets_sent: u8,
    /// The number of a packet that is not yet whole, and its start.
    partial: (u8, Vec<u8>),
}

/// A datagram is its sender's name, and then a tunnel's bytes. The lower name calls; with no bytes, the
/// higher asks it to.
pub struct Contacts {
    name: Name,
    secret: Secret,
    role: Role,
    contacts: BTreeMap<Name, Contact>,
    links_made: u32,
    greet_at: Duration,
    /// Whether the time of looking around is over.
    is_settled: bool,
}

type Sender<'a> = dyn FnMut(&[u8], SocketAddr) + 'a;

impl Contacts {
    pub fn new(name: Name, secret: Secret, role: Role) -> Self {
        Self {
            name,
            secret,
            role,
            contacts: BTreeMap::new(),
            links_made: 0,
            greet_at: Duration::ZERO,
            is_settled: false,
        }
    }

    fn datagram(&self, bytes: &[u8]) -> Vec<u8> {
        [&self.name.0.to_le_bytes(), bytes].concat()
    }

    fn sealed(&mut self, to: Name, message: &Message<'_>) -> Option<Vec<u8>> {
        let message = postcard::to_stdvec(message).expect("a message serialises");
        let sealed = self.contacts.get_mut(&to)?.tunnel.seal(&message)?;
        Some(self.datagram(&sealed))
    }

    /// The next step toward a link with `to`, or a sign of life on one.
    fn greeting(&mut self, to: Name, wants_answer: bool) -> Vec<u8> {
        let (role, is_settled) = (self.role, self.is_settled);
        self.sealed(
            to,
            &Message::Greeting {
                role,
                is_settled,
                wants_answer,
            },
        )
        .unwrap_or_else(|| {
            let offer = self.contacts.get(&to).and_then(|it| it.tunnel.offer());
            self.datagram(offer.unwrap_or_default())
        })
    }

    fn contact(&mut self, name: Name, address: SocketAddr, now: Duration) -> Option<&mut Contact> {
        if name != self.name && self.contacts.len() < MAX_CONTACTS {
            self.contacts.entry(name).or_insert_with(|| Contact {
                tunnel: Tunnel::new(self.secret, self.name < name),
                link: None,
                address,
                heard: now,
                came_first: false,
                packets_sent: 0,
                partial: Default::default(),
            });
        }
        self.contacts.get_mut(&name)
    }

    pub fn receive(
        &mut self,
        bytes: &[u8],
        address: SocketAddr,
        now: Duration,
        events: &mut VecDeque<Event>,
        send: &mut Sender<'_>,
    ) {
        let Some((from, bytes)) = bytes.split_first_chunk() else {
            return;
        };
        let (from, is_early) = (Name(u64::from_le_bytes(*from)), !self.is_settled);
        let (is_lower, link) = (from < self.name, LinkId::new(self.links_made + 1));
        let Some(contact) = self.contact(from, address, now) else {
            return;
        };
        let message = match contact.tunnel.receive(bytes) {
            Received::Packet(message) => message,
            Received::Reply(answer) => return send(&self.datagram(&answer), address),
            Received::Answered => {
                contact.address = address;
                return send(&self.greeting(from, true), address);
            }
            Received::Nothing if bytes.is_empty() && contact.tunnel.offer().is_some() => {
                return send(&self.greeting(from, true), address);
            }
            Received::Nothing => return,
        };
        (contact.heard, contact.address) = (now, address);
        match (postcard::from_bytes(&message), contact.link) {
            (
                Ok(Message::Piece {
                    place,
                    is_last,
                    bytes,
                }),
                Some((link, _)),
            ) => {
                if place.1 == 0 {
                    contact.partial = (place.0, Vec::new());
                }
                let (number, packet) = &mut contact.partial;
                if place == (*number, packet.len()) && packet.len() + bytes.len() <= MAX_PACKET {
                    packet.extend(bytes);
                    events.extend(is_last.then(|| Event::Packet(link, std::mem::take(packet))));
                }
            }
            (
                Ok(Message::Greeting {
                    role,
                    is_settled,
                    wants_answer,
                }),
                known,
            ) => {
                if known.is_none() {
                    contact.link = Some((link, role));
                    contact.came_first =
                        role != Role::Spectator && is_early && (is_settled || is_lower);
                    self.links_made += 1;
                    events.push_back(Event::Opened(link));
                }
                if wants_answer {
                    send(&self.greeting(from, false), address);
                }
            }
            _ => {}
        }
    }

    /// Greets the advertised peers that have no link and the contacts that are quiet, and gives up on the silent.
    pub fn tend<'a>(
        &mut self,
        adverts: impl Iterator<Item = &'a (Name, Vec<SocketAddr>)>,
        now: Duration,
        events: &mut VecDeque<Event>,
        send: &mut Sender<'_>,
    ) {
        self.is_settled |= now >= LOOK_FOR;
        let silent = (self.contacts).extract_if(.., |_, contact| now - contact.heard >= DEAD_AFTER);
        events.extend(silent.filter_map(|(_, contact)| Some(Event::Closed(contact.link?.0))));
        if now < self.greet_at {
            return;
        }
        self.greet_at = now + GREET_EVERY;
        let is_due = |it: &Contact| match it.link {
            Some(_) => now - it.heard >= DEAD_AFTER / 2,
            None => it.tunnel.handshake().is_some(),
        };
        let due = self.contacts.iter().filter(|(_, contact)| is_due(contact));
        let mut due = Vec::from_iter(due.map(|(&name, contact)| (name, contact.address)));
        for (name, addresses) in adverts {
            for &address in addresses {
                let contact = self.contact(*name, address, now);
                due.extend(
                    contact
                        .filter(|it| it.tunnel.handshake().is_none())
                        .map(|_| (*name, address)),
                );
            }
        }
        for (name, address) in due {
            send(&self.greeting(name, true), address);
        }
    }

    fn of_link(&self, link: LinkId) -> Option<(Name, &Contact)> {
        let mut contacts = self.contacts.iter().map(|(&name, contact)| (name, contact));
        contacts.find(|(_, contact)| contact.link.is_some_and(|(own, _)| own == link))
    }

    pub fn send(&mut self, link: LinkId, packet: &[u8], send: &mut Sender<'_>) -> Option<()> {
        let (name, _) = self.of_link(link).filter(|_| packet.len() <= MAX_PACKET)?;
        let contact = self.contacts.get_mut(&name)?;
        contact.packets_sent = contact.packets_sent.wrapping_add(1);
        let (number, address) = (contact.packets_sent, contact.address);
        for (at, bytes) in (0..).step_by(PIECE_BYTES).zip(packet.chunks(PIECE_BYTES)) {
            let (place, is_last) = ((number, at), at + bytes.len() == packet.len());
            send(
                &self.sealed(
                    name,
                    &Message::Piece {
                        place,
                        is_last,
                        bytes,
                    },
                )?,
                address,
            );
        }
        Some(())
    }

    pub fn binding(&self, link: LinkId) -> Option<Binding> {
        let (_, contact) = self.of_link(link)?;
        Some(Binding::new(contact.tunnel.handshake()?, contact.link?.1))
    }

    pub fn progress(&self) -> Progress {
        let earlier = self
            .contacts
            .values()
            .filter(|contact| contact.came_first)
            .count();
        Progress {
            earlier: (self.is_settled || earlier > 0).then_some(earlier),
            connecting: 0,
            relayed: 0,
            open: self
                .contacts
                .values()
                .filter(|it| it.link.is_some())
                .count(),
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn peer(name: u64, room: u8, age: u64) -> Contacts {
        let mut peer = Contacts::new(Name(name), [room; 32], Role::Player);
        pass_time(&mut peer, age);
        peer
    }

    fn pass_time(peer: &mut Contacts, seconds: u64) -> VecDeque<Event> {
        let mut events = VecDeque::new();
        peer.tend(
            [].iter(),
            Duration::from_secs(seconds),
            &mut events,
            &mut |_, _| {},
        );
        events
    }

    /// Returns what each says of those before it, once both have settled.
    fn meet(a: &mut Contacts, b: &mut Contacts) -> [Option<usize>; 2] {
        let (address, mut events) = (SocketAddr::from(([10, 0, 0, 1], 1)), VecDeque::new());
        let (mut datagram, mut ends) = (Some(b.greeting(a.name, true)), [&mut *a, &mut *b]);
        while let Some(bytes) = datagram.take() {
            let mut send = |bytes: &[u8], _| datagram = Some(bytes.to_vec());
            ends[0].receive(&bytes, address, Duration::ZERO, &mut events, &mut send);
            ends.reverse();
        }
        [a, b].map(|peer| {
            pass_time(peer, 3);
            peer.progress().earlier
        })
    }

    #[test]
    fn of_two_that_meet_exactly_one_starts_the_match() {
        assert_eq!(
            meet(&mut peer(1, 7, 0), &mut peer(2, 7, 0)),
            [Some(0), Some(1)]
        );
        assert_eq!(
            meet(&mut peer(1, 7, 0), &mut peer(2, 7, 3)),
            [Some(1), Some(0)]
        );
    }

    #[test]
    fn another_room_gets_no_link() {
        let (mut a, mut b) = (peer(1, 7, 0), peer(2, 8, 0));
        meet(&mut a, &mut b);
        assert_eq!((a.progress().open, b.progress().open), (0, 0));
    }

    /// Sends `packets`, and gives those that arrive when only the datagrams that `pass` do.
    fn carry(packets: &[&[u8]], mut pass: impl FnMut(&[u8]) -> bool) -> Vec<Vec<u8>> {
        let (mut a, mut b, link) = (peer(1, 7, 0), peer(2, 7, 0), LinkId::new(1));
        meet(&mut a, &mut b);
        assert_eq!(a.binding(link).unwrap(), b.binding(link).unwrap());
        let (now, mut events) = (Duration::from_secs(3), VecDeque::new());
        for packet in packets {
            a.send(link, packet, &mut |datagram, address| {
                if pass(datagram) {
                    b.receive(datagram, address, now, &mut events, &mut |_, _| {});
                }
            });
        }
        let packet = |event| match event {
            Event::Packet(_, packet) => packet,
            other => panic!("{other:?}"),
        };
        events.into_iter().map(packet).collect()
    }

    #[test]
    fn a_packet_cannot_be_read_on_its_way() {
        let is_hidden = |datagram: &[u8]| !datagram.windows(6).any(|bytes| bytes == b"instep");
        assert_eq!(carry(&[b"instep room"], is_hidden), [b"instep room"]);
    }

    #[test]
    fn a_long_packet_goes_in_pieces_that_macos_sends_and_arrives_whole_or_not_at_all() {
        let long = Vec::from_iter((0..MAX_PACKET).map(|at| (at / 1000) as u8));
        assert_eq!(
            carry(&[&long], |datagram| datagram.len() <= 9216),
            [&long[..]]
        );
        let (two, mut sent) = (&long[..10_000], 0..);
        let loses_a_tail_and_a_head = |_: &[u8]| !matches!(sent.next(), Some(1 | 2));
        assert_eq!(
            carry(&[&[7; 10_000], two, two], loses_a_tail_and_a_head),
            [two]
        );
    }

    #[test]
    fn a_link_that_falls_silent_closes() {
        let mut a = peer(1, 7, 0);
        meet(&mut a, &mut peer(2, 7, 0));
        assert_eq!(pass_time(&mut a, 4), []);
        assert_eq!(pass_time(&mut a, 5), [Event::Closed(LinkId::new(1))]);
    }
}
