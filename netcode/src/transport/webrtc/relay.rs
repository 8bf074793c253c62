//! Links through the signalling server, for the spectators of a listed room, who are shown no address.

use std::collections::{BTreeMap, VecDeque};
use std::time::Duration;

use super::line::Line;
use crate::transport::messages::{Member, MemberId};
use crate::transport::tunnel::{Received, Secret, Tunnel};
use crate::transport::{Binding, Event, LinkId, MAX_PACKET, Role};

/// Anybody can enter a listed room. The tunnel keeps the server out, as the session proves its ends.
const NO_SECRET: Secret = [0; 32];
/// How many players a spectator is linked to, where there is no host.
const MOST_LINKS: usize = 3;
const CALL_EVERY: Duration = Duration::from_secs(1);
const DEAD_AFTER: Duration = Duration::from_secs(10);

struct Link {
    tunnel: Tunnel,
    role: Role,
    /// Nothing until it is open.
    id: Option<LinkId>,
    heard: Duration,
    called: Option<Duration>,
}

impl Link {
    fn new(member: &Member, calls: bool, now: Duration) -> Self {
        Self {
            tunnel: Tunnel::new(NO_SECRET, calls),
            role: member.role,
            id: None,
            heard: now,
            called: None,
        }
    }
}

#[derive(Default)]
pub struct Relay(BTreeMap<MemberId, Link>);

impl Relay {
    /// Ends the links to those who are gone or silent, and has a relayed peer call others.
    pub fn tend(
        &mut self,
        me: Member,
        members: &[Member],
        line: &mut Line,
        now: Duration,
        events: &mut VecDeque<Event>,
    ) {
        let is_over = |id: &MemberId, link: &mut Link| {
            now - link.heard >= DEAD_AFTER || members.iter().all(|it| it.id != *id)
        };
        let ended = self
            .0
            .extract_if(.., is_over)
            .filter_map(|(_, link)| link.id);
        events.extend(ended.map(Event::Closed));
        if !me.is_relayed {
            return;
        }
        let mut callees = Vec::from_iter(members.iter().filter(|it| it.role != Role::Spectator));
        // Each spectator ranks the others differently, which spreads the load.
        callees.sort_by_key(|it| (it.role != Role::Host, it.id.0 ^ me.id.0));
        let has_host = callees.first().is_some_and(|it| it.role == Role::Host);
        for callee in callees
            .into_iter()
            .take(if has_host { 1 } else { MOST_LINKS })
        {
            let link = self
                .0
                .entry(callee.id)
                .or_insert_with(|| Link::new(callee, true, now));
            if let Some(offer) = link.tunnel.offer()
                && link.called.is_none_or(|at| now - at >= CALL_EVERY)
            {
                link.called = Some(now);
                line.relay(callee.id, offer);
            }
        }
    }

    /// Takes what `from` has sent. A link that opens is numbered by `links_made`.
    pub fn receive(
        &mut self,
        from: &Member,
        datagram: &[u8],
        links_made: &mut u32,
        line: &mut Line,
        now: Duration,
        events: &mut VecDeque<Event>,
    ) {
        let link = self
            .0
            .entry(from.id)
            .or_insert_with(|| Link::new(from, false, now));
        let packet = match link.tunnel.receive(datagram) {
            Received::Nothing => return,
            Received::Reply(answer) => return line.relay(from.id, &answer),
            Received::Answered => None,
            Received::Packet(packet) => Some(packet),
        };
        link.heard = now;
        let id = *link.id.get_or_insert_with(|| {
            *links_made += 1;
            events.push_back(Event::Opened(LinkId::new(*links_made)));
            LinkId::new(*links_made)
        });
        events.extend(packet.map(|packet| Event::Packet(id, packet)));
    }

    pub fn send(&mut self, id: LinkId, packet: &[u8], line: &mut Line) {
        if packet.len() <= MAX_PACKET
            && let Some((&to, link)) = self.0.iter_mut().find(|(_, link)| link.id == Some(id))
            && let Some(datagram) = link.tunnel.seal(packet)
        {
            line.relay(to, &datagram);
        }
    }

    pub fn binding(&self, id: LinkId) -> Option<Binding> {
        let link = self.0.values().find(|link| link.id == Some(id))?;
        Some(Binding::new(link.tunnel.handshake()?, link.role))
    }

    pub fn open_links(&self) -> usize {
        self.0.values().filter(|link| link.id.is_some()).count()
    }
}
