//! Links made of bare datagrams, and the choice of who starts a match when no server says who came first.

use std::collections::{BTreeMap, VecDeque};
use std::net::SocketAddr;
use std::time::Duration;

use serde::{Deserialize, Serialize};

use crate::transport::{Event, LinkId, MAX_PACKET, Progress, Role};

const VERSION: u8 = 1;
const GREET_EVERY: Duration = Duration::from_millis(500);
const DEAD_AFTER: Duration = Duration::from_secs(5);
/// How long a peer looks for a match before it starts one. mDNS asks again after one second.
const LOOK_FOR: Duration = Duration::from_millis(2500);
const MAX_CONTACTS: usize = 256;

/// A peer's random name.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
pub struct Name(pub u64);

#[derive(Serialize, Deserialize)]
enum Datagram<'a> {
    Greeting {
        version: u8,
        room: u64,
        from: Name,
        role: Role,
        is_settled: bool,
        wants_answer: bool,
    },
    Packet(&'a [u8]),
}

struct Contact {
    link: LinkId,
    address: SocketAddr,
    heard: Duration,
    /// Whether this peer should join the contact's match, rather than start its own.
    came_first: bool,
}

pub struct Contacts {
    name: Name,
    room: u64,
    role: Role,
    contacts: BTreeMap<Name, Contact>,
    links_made: u32,
    greet_at: Duration,
    /// Whether the time of looking around is over.
    is_settled: bool,
}

type Sender<'a> = dyn FnMut(&[u8], SocketAddr) + 'a;

fn encode(datagram: &Datagram<'_>) -> Vec<u8> {
    postcard::to_stdvec(datagram).expect("a datagram holds nothing that postcard cannot write")
}

impl Contacts {
    pub fn new(name: Name, room: u64, role: Role) -> Self {
        Self {
            name,
            room,
            role,
            contacts: BTreeMap::new(),
            links_made: 0,
            greet_at: Duration::ZERO,
            is_settled: false,
        }
    }

    fn greeting(&self, wants_answer: bool) -> Vec<u8> {
        let Self {
            room,
            name: from,
            role,
            is_settled,
            ..
        } = *self;
        encode(&Datagram::Greeting {
            version: VERSION,
            room,
            from,
            role,
            is_settled,
            wants_answer,
        })
    }

    pub fn receive(
        &mut self,
        bytes: &[u8],
        address: SocketAddr,
        now: Duration,
        events: &mut VecDeque<Event>,
        send: &mut Sender<'_>,
    ) {
        match postcard::from_bytes(bytes) {
            Ok(Datagram::Packet(packet)) => {
                if let Some(contact) = self
                    .contacts
                    .values_mut()
                    .find(|contact| contact.address == address)
                {
                    contact.heard = now;
                    events.push_back(Event::Packet(contact.link, packet.to_vec()));
                }
            }
            Ok(Datagram::Greeting {
                version: VERSION,
                room,
                from,
                role,
                is_settled,
                wants_answer,
            }) if room == self.room && from != self.name => {
                if wants_answer {
                    send(&self.greeting(false), address);
                }
                let has_space = self.contacts.len() < MAX_CONTACTS;
                if let Some(contact) = self.contacts.get_mut(&from) {
                    (contact.heard, contact.address) = (now, address);
                } else if has_space {
                    self.links_made += 1;
                    let link = LinkId::new(self.links_made);
                    let came_first = role != Role::Spectator
                        && !self.is_settled
                        && (is_settled || from < self.name);
                    self.contacts.insert(
                        from,
                        Contact {
                            link,
                            address,
                            heard: now,
                            came_first,
                        },
                    );
                    events.push_back(Event::Opened(link));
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
        let silent = self
            .contacts
            .extract_if(.., |_, contact| now - contact.heard >= DEAD_AFTER);
        events.extend(silent.map(|(_, contact)| Event::Closed(contact.link)));
        if now < self.greet_at {
            return;
        }
        self.greet_at = now + GREET_EVERY;
        let strangers =
            adverts.filter(|(name, _)| *name != self.name && !self.contacts.contains_key(name));
        let quiet = self
            .contacts
            .values()
            .filter(|contact| now - contact.heard >= DEAD_AFTER / 2);
        let greeting = self.greeting(true);
        for address in strangers
            .flat_map(|(_, addresses)| addresses)
            .chain(quiet.map(|contact| &contact.address))
        {
            send(&greeting, *address);
        }
    }

    /// The datagram that carries a packet, and where to send it.
    pub fn wrap(&self, link: LinkId, packet: &[u8]) -> Option<(Vec<u8>, SocketAddr)> {
        let contact = self
            .contacts
            .values()
            .find(|contact| contact.link == link)?;
        (packet.len() <= MAX_PACKET).then(|| (encode(&Datagram::Packet(packet)), contact.address))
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
            open: self.contacts.len(),
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn peer(name: u64, room: u64, age: u64) -> Contacts {
        let mut peer = Contacts::new(Name(name), room, Role::Player);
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
        let (address, now, mut answer) = (
            SocketAddr::from(([10, 0, 0, 1], 1)),
            Duration::ZERO,
            Vec::new(),
        );
        b.receive(
            &a.greeting(true),
            address,
            now,
            &mut VecDeque::new(),
            &mut |bytes, _| answer = bytes.to_vec(),
        );
        a.receive(&answer, address, now, &mut VecDeque::new(), &mut |_, _| {
            panic!("an answer is not answered")
        });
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

    #[test]
    fn a_link_that_falls_silent_closes() {
        let mut a = peer(1, 7, 0);
        meet(&mut a, &mut peer(2, 7, 0));
        assert_eq!(pass_time(&mut a, 4), []);
        assert_eq!(pass_time(&mut a, 5), [Event::Closed(LinkId::new(1))]);
    }
}
