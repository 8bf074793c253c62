//! Links over WebRTC, between browsers and native programs alike.

mod call;
mod line;
mod link;
mod plan;
#[cfg_attr(target_arch = "wasm32", path = "browser.rs")]
#[cfg_attr(not(target_arch = "wasm32"), path = "native.rs")]
mod platform;
mod relay;

use std::{
    collections::{BTreeMap, VecDeque},
    time::Duration,
};

use self::{
    line::{Heard, Line},
    link::{Link, Standing},
    relay::Relay,
};
use super::{
    Binding, Event, Failure, LinkId, Progress, Role, Step, Transport,
    messages::{
        CallId, Ice, Member, MemberId, Notice, Relayed, Request, Signal, Terms, VERSION,
        host_key_digest,
    },
    stopwatch::Stopwatch,
};

/// Long enough for two rounds of calls, and for the server to notice a peer that vanished.
const GIVE_UP_AFTER: Duration = Duration::from_secs(28);

/// Who gets into a room. The first player or host decides that, and by default it is whoever has the
/// link.
#[derive(Clone, Default)]
pub struct Access {
    is_listed: bool,
    host_key: Option<String>,
}

impl Access {
    /// Shows the room in the server's lobby. Its spectators then watch through the server, and a host
    /// needs a [key](Self::with_host_key).
    #[must_use]
    pub fn listed(self) -> Self {
        Self {
            is_listed: true,
            ..self
        }
    }

    /// Lets in only hosts with this key, or the server's. For a host, it is the key that it shows.
    #[must_use]
    pub fn with_host_key(self, key: impl Into<String>) -> Self {
        Self {
            host_key: Some(key.into()),
            ..self
        }
    }
}

/// The calls to one member that failed in a row.
#[derive(Default)]
struct Misses {
    count: u32,
    retry_at: Duration,
}

/// WebRTC links to the peers that a signalling server introduces.
///
/// Without hosts, all peers of a room are linked. With hosts, each player is linked to one, and moves to another,
/// or to a few other players, when it cannot reach it. A link that breaks is made again. Only packets decide
/// whether a link is alive, so a match outlives the server.
pub struct WebRtc {
    /// `None` after a failure.
    line: Option<Line>,
    online: bool,
    me: Option<Member>,
    members: Vec<Member>,
    /// The players and hosts who were there when this peer first entered.
    earlier: Vec<MemberId>,
    ice: Ice,
    links: BTreeMap<MemberId, Link>,
    relay: Relay,
    links_made: u32,
    /// Whether a host has turned out not to be relied on.
    distrusts_hosts: bool,
    misses: BTreeMap<MemberId, Misses>,
    /// Since when others have been there to link to, until the first link opens.
    trying_since: Option<Duration>,
    ever_linked: bool,
    last_failure: Option<Failure>,
    stopwatch: Stopwatch,
    events: VecDeque<Event>,
    draining: bool,
}

impl WebRtc {
    /// Begins to enter the room whose signalling address is `url`, such as `ws://localhost:8080/maze/a/signal`.
    ///
    /// It returns at once; whatever goes wrong arrives as [`Event::Failed`].
    pub fn connect(url: &str, role: Role) -> Self {
        Self::connect_with(url, role, Access::default())
    }

    /// [`connect`](Self::connect), with a say in who else gets in.
    pub fn connect_with(url: &str, role: Role, access: Access) -> Self {
        let Access {
            is_listed,
            host_key,
        } = access;
        let hello = Request::Hello {
            version: VERSION,
            key: crate::keys::random(),
            role,
            terms: Terms {
                is_listed,
                host: host_key.as_deref().map(host_key_digest),
            },
            host_key: host_key.filter(|_| role == Role::Host),
        };
        let network = platform::check_network();
        Self {
            line: network.is_ok().then(|| Line::dial(url, hello)),
            online: false,
            me: None,
            members: Vec::new(),
            earlier: Vec::new(),
            ice: Ice::default(),
            links: BTreeMap::new(),
            relay: Relay::default(),
            links_made: 0,
            distrusts_hosts: false,
            misses: BTreeMap::new(),
            trying_since: None,
            ever_linked: false,
            last_failure: None,
            stopwatch: Stopwatch::default(),
            events: network.err().map(Event::Failed).into_iter().collect(),
            draining: false,
        }
    }

    fn listen(&mut self, now: Duration) {
        while let Some(line) = &mut self.line {
            match line.poll(now) {
                None => return,
                Some(Heard::Notice(notice)) => self.handle(notice, now),
                Some(Heard::Dropped(cause)) if self.me.is_none() => {
                    let advice = "Check the link, that `serve` is running, and that any proxy passes WebSockets on.";
                    let failure =
                        Failure::new(Step::Server, format!("{}: {cause}", line.server()), advice);
                    self.fail(failure);
                }
                Some(Heard::Dropped(_)) => {
                    if std::mem::take(&mut self.online) {
                        self.events.push_back(Event::SignallingLost);
                    }
                }
            }
        }
    }

    fn handle(&mut self, notice: Notice, now: Duration) {
        match notice {
            Notice::Welcome {
                you,
                members,
                ice,
                terms,
            } => {
                self.line.iter_mut().for_each(|line| line.keep_terms(terms));
                if self.me.is_some() {
                    self.events.push_back(Event::SignallingRestored);
                } else {
                    let before = members.iter().take_while(|member| member.id != you);
                    self.earlier = before
                        .filter(|one| one.role != Role::Spectator)
                        .map(|one| one.id)
                        .collect();
                }
                self.me = members.iter().copied().find(|member| member.id == you);
                (self.online, self.members, self.ice) = (true, members, ice);
                self.misses.clear();
            }
            Notice::Joined(member) => self.members.push(member),
            Notice::Left(id) => {
                self.members.retain(|member| member.id != id);
                self.misses.remove(&id);
            }
            Notice::Signal { from, call, signal } => self.hear(from, call, signal, now),
            Notice::Relayed(Relayed(from, datagram)) => {
                if let Some((from, line)) =
                    (self.members.iter().find(|it| it.id == from)).zip(self.line.as_mut())
                {
                    (self.relay).receive(
                        from,
                        &datagram,
                        &mut self.links_made,
                        line,
                        now,
                        &mut self.events,
                    );
                }
            }
            Notice::Ice(ice) => self.ice = ice,
            Notice::Refused { cause, advice } if self.me.is_none() => {
                self.fail(Failure::new(Step::Room, cause, advice))
            }
            Notice::Refused { cause, .. } => log::warn!("the signalling server hung up: {cause}"),
        }
    }

    fn hear(&mut self, from: MemberId, call: CallId, signal: Signal, now: Duration) {
        let wins_ties = self.me.is_some_and(|me| me.id < from);
        match (self.links.get_mut(&from), signal) {
            (Some(link), signal) if link.call_id == call => link.hear(signal),
            // Both called at once, and the other will answer ours.
            (Some(link), _) if link.is_caller && !link.is_open && wins_ties => {}
            (_, Signal::Offer(sdp)) => self.begin_link(from, Some((call, sdp)), now),
            _ => {}
        }
    }

    fn begin_link(&mut self, to: MemberId, offer: Option<(CallId, String)>, now: Duration) {
        let (Some(me), Some(member)) =
            (self.me, self.members.iter().find(|member| member.id == to))
        else {
            return;
        };
        self.links_made += 1;
        let (call, sdp) = offer.unzip();
        let call = call.unwrap_or(CallId(me.id.0 ^ u64::from(self.links_made)));
        let link = Link::new(
            LinkId::new(self.links_made),
            call,
            member.role,
            &self.ice,
            sdp,
            now,
        );
        let replaced = self.links.insert(to, link).filter(|old| old.is_open);
        self.events
            .extend(replaced.map(|old| Event::Closed(old.id)));
    }

    fn standing(&self, id: MemberId) -> Standing {
        match self.members.iter().any(|member| member.id == id) {
            _ if !self.online => Standing::Unknown,
            true => Standing::Present,
            false => Standing::Gone,
        }
    }

    fn tend_links(&mut self, now: Duration) {
        for (id, mut link) in std::mem::take(&mut self.links) {
            while let (Some(signal), Some(line)) = (link.next_signal(), &mut self.line) {
                line.send(&Request::Signal {
                    to: id,
                    call: link.call_id,
                    signal,
                });
            }
            let standing = self.standing(id);
            let goes_on = link.update(standing, now, &mut self.events);
            if link.is_open {
                self.ever_linked = true;
                self.misses.remove(&id);
            }
            if goes_on {
                self.links.insert(id, link);
                continue;
            }
            if link.is_open {
                self.events.push_back(Event::Closed(link.id));
            } else if standing != Standing::Gone {
                self.last_failure = Some(link.failure(&self.ice));
            }
            if standing == Standing::Present {
                let misses = self.misses.entry(id).or_default();
                misses.retry_at = now + Duration::from_millis(250 << misses.count.min(6));
                misses.count += 1;
            }
        }
    }

    fn place_calls(&mut self, now: Duration) {
        let Some(me) = self.me.filter(|_| self.online) else {
            return;
        };
        let is_sound_host = |(&id, link): (_, &Link)| {
            link.role == Role::Host && link.is_sound(self.standing(id), now)
        };
        let misses = |id| {
            let in_doubt = |link: &Link| {
                link.is_overdue(now) || link.is_open && !link.is_sound(self.standing(id), now)
            };
            self.misses.get(&id).map_or(0, |misses| misses.count)
                + u32::from(self.links.get(&id).is_some_and(in_doubt))
        };
        let mut callees = plan::callees(
            me,
            &self.members,
            self.links.iter().any(is_sound_host),
            misses,
        );
        // The player whose log a host forges does not know of it, so the others call.
        let players = self
            .members
            .iter()
            .filter(|it| it.role == Role::Player && it.id != me.id);
        callees.extend(
            players
                .filter(|_| self.distrusts_hosts)
                .map(|player| player.id),
        );
        if let Some(line) = &mut self.line {
            self.relay
                .tend(me, &self.members, line, now, &mut self.events);
        }
        for id in callees {
            if !self.links.contains_key(&id)
                && self
                    .misses
                    .get(&id)
                    .is_none_or(|misses| misses.retry_at <= now)
            {
                self.begin_link(id, None, now);
            }
        }
    }

    /// A newcomer that can reach nobody has nothing to wait for.
    fn give_up_if_hopeless(&mut self, now: Duration) {
        if self.ever_linked || self.progress().earlier.unwrap_or(0) == 0 {
            return;
        }
        let waited = now - *self.trying_since.get_or_insert(now);
        let hopeless =
            |failure: &mut Failure| waited >= GIVE_UP_AFTER || failure.step() == Step::Network;
        if let Some(failure) = self.last_failure.take_if(hopeless) {
            self.fail(failure);
        }
    }

    fn fail(&mut self, failure: Failure) {
        (self.line, self.online) = (None, false);
        self.links.clear();
        self.events.push_back(Event::Failed(failure));
    }
}

impl Transport for WebRtc {
    fn poll(&mut self, now: Duration) -> Option<Event> {
        // One round of work for each round of polls, so that a flood cannot hold the caller in its loop.
        if !self.draining {
            let now = self.stopwatch.read(now);
            self.listen(now);
            self.tend_links(now);
            self.place_calls(now);
            self.give_up_if_hopeless(now);
        }
        let event = self.events.pop_front();
        self.draining = event.is_some();
        event
    }

    fn send(&mut self, link: LinkId, packet: &[u8]) {
        if let Some(link) = self
            .links
            .values_mut()
            .find(|candidate| candidate.id == link)
        {
            link.send(packet);
        } else if let Some(line) = &mut self.line {
            self.relay.send(link, packet, line);
        }
    }

    fn binding(&self, id: LinkId) -> Option<Binding> {
        let link = self.links.values().find(|link| link.id == id);
        link.map(Link::binding).or_else(|| self.relay.binding(id))
    }

    fn distrust(&mut self, id: LinkId) {
        self.distrusts_hosts |=
            (self.links.values()).any(|link| link.id == id && link.role == Role::Host);
    }

    fn progress(&self) -> Progress {
        let open = self.links.values().filter(|link| link.is_open).count();
        let is_there =
            |&&id: &&MemberId| self.standing(id) != Standing::Gone || self.links.contains_key(&id);
        let earlier = self
            .me
            .map(|_| self.earlier.iter().filter(is_there).count());
        Progress {
            earlier,
            connecting: self.links.len() - open,
            open: open + self.relay.open_links(),
        }
    }
}

impl Drop for WebRtc {
    fn drop(&mut self) {
        platform::hang_up(std::mem::take(&mut self.links));
    }
}
