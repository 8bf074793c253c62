//! Links between browsers and native programs alike: over WebRTC where that gets through, and through
//! the server where not.

mod call;
mod gauge;
mod line;
mod link;
mod plan;
#[cfg_attr(target_arch = "wasm32", path = "browser.rs")]
#[cfg_attr(not(target_arch = "wasm32"), path = "native/mod.rs")]
mod platform;

use std::{
    collections::{BTreeMap, VecDeque},
    time::Duration,
};

pub use self::platform::fetch;
use self::{
    line::{Heard, Line},
    link::{Link, Standing, Surroundings},
};
use super::{
    Binding, Event, Failure, LinkId, Progress, Role, Step, Transport,
    messages::{
        Ice, Member, MemberId, Notice, Relayed, Request, Signal, Terms, VERSION, host_key_digest,
    },
    stopwatch::Stopwatch,
};

/// Long enough for two rounds of calls, and for the server to notice a peer that vanished.
const GIVE_UP_AFTER: Duration = Duration::from_secs(28);
const HAS_DIRECT_ROUTES: bool = cfg!(any(feature = "webrtc", target_arch = "wasm32"));

/// Who gets into a room. The first player or host decides that, and by default it is whoever has the
/// link.
#[derive(Clone, Default)]
pub struct Access {
    is_listed: bool,
    is_relayed: bool,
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

    /// Has all of this peer's packets go through the server, so that no other peer learns its address.
    #[must_use]
    pub fn relayed(self) -> Self {
        Self {
            is_relayed: true,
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

/// Links to the peers that a signalling server introduces.
///
/// A link opens through the server, and moves to a direct WebRTC connection whenever one delivers. A native
/// program needs instep's feature `online` for that.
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
    links_made: u32,
    /// Whether a host has turned out not to be relied on.
    distrusts_hosts: bool,
    misses: BTreeMap<MemberId, Misses>,
    /// Since when others have been there to link to, until the first link opens.
    trying_since: Option<Duration>,
    ever_linked: bool,
    last_failure: Option<Failure>,
    stopwatch: Stopwatch,
    now: Duration,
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
            is_relayed,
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
            is_relayed: is_relayed || !HAS_DIRECT_ROUTES,
        };
        Self {
            line: Some(Line::dial(url, hello)),
            online: false,
            me: None,
            members: Vec::new(),
            earlier: Vec::new(),
            ice: Ice::default(),
            links: BTreeMap::new(),
            links_made: 0,
            distrusts_hosts: false,
            misses: BTreeMap::new(),
            trying_since: None,
            ever_linked: false,
            last_failure: None,
            stopwatch: Stopwatch::default(),
            now: Duration::ZERO,
            events: VecDeque::new(),
            draining: false,
        }
    }

    fn listen(&mut self, now: Duration) {
        let is_needed = (self.links.values()).any(|link| link.needs_server(now));
        while let Some(line) = &mut self.line {
            match line.poll(is_needed, now) {
                None => return,
                Some(Heard::Notice(notice)) => self.handle(notice),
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

    fn handle(&mut self, notice: Notice) {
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
                (self.online, self.members) = (true, members);
                self.handle(Notice::Ice(ice));
                self.misses.clear();
            }
            Notice::Joined(member) => match self.members.iter_mut().find(|it| it.id == member.id) {
                Some(known) => *known = member,
                None => self.members.push(member),
            },
            Notice::Left(id) | Notice::TimedOut(id) => {
                if let Some(link) = self.links.get_mut(&id) {
                    link.has_timed_out = link.is_open && matches!(notice, Notice::TimedOut(_));
                }
                self.members.retain(|member| member.id != id);
                self.misses.remove(&id);
            }
            Notice::Signal {
                from,
                signal: Signal::Knock(knock),
            } => {
                // If both have knocked at once, the other will answer ours.
                let is_waiting = |link: &Link| link.is_caller && !link.is_accepted();
                let wins_tie = self.me.is_some_and(|me| me.id < from);
                if !(wins_tie && self.links.get(&from).is_some_and(is_waiting)) {
                    self.begin_link(from, Some(&knock));
                }
            }
            Notice::Signal {
                from,
                signal: Signal::Accept(bytes) | Signal::Sealed(bytes),
            } => {
                self.with_link(from, |link, cx| link.hear(&bytes, cx));
            }
            // The other end still counts on a link that this one has given up.
            Notice::Relayed(Relayed(from, _)) if !self.links.contains_key(&from) => {
                self.begin_link(from, None)
            }
            Notice::Relayed(Relayed(from, bytes)) => {
                self.with_link(from, |link, cx| link.take_relayed(&bytes, cx));
            }
            Notice::Ice(ice) => self
                .line
                .iter()
                .for_each(|line| self.ice = line.complete(ice.clone())),
            Notice::Refused { cause, advice } if self.me.is_none() => {
                self.fail(Failure::new(Step::Room, cause, advice))
            }
            Notice::Refused { cause, .. } => log::warn!("the signalling server hung up: {cause}"),
        }
    }

    fn parts(&mut self) -> (&mut BTreeMap<MemberId, Link>, Surroundings<'_>) {
        let surroundings = Surroundings {
            line: self.line.as_mut().filter(|_| self.online),
            ice: &self.ice,
            events: &mut self.events,
            now: self.now,
        };
        (&mut self.links, surroundings)
    }

    fn with_link<R>(
        &mut self,
        id: MemberId,
        act: impl FnOnce(&mut Link, &mut Surroundings<'_>) -> R,
    ) -> Option<R> {
        let (links, mut cx) = self.parts();
        Some(act(links.get_mut(&id)?, &mut cx))
    }

    fn begin_link(&mut self, to: MemberId, knock: Option<&[u8]>) {
        let other = self.members.iter().copied().find(|member| member.id == to);
        let Some(ends) = self.me.zip(other) else {
            return;
        };
        self.links_made += 1;
        let id = LinkId::new(self.links_made);
        let (links, mut cx) = self.parts();
        let replaced = links.insert(to, Link::new(id, ends.into(), knock, &mut cx));
        let closed = replaced.filter(|old| old.is_open);
        self.events.extend(closed.map(|old| Event::Closed(old.id)));
    }

    fn standing(&self, id: MemberId) -> Standing {
        match self.members.iter().any(|member| member.id == id) {
            _ if !self.online => Standing::Unknown,
            true => Standing::Present,
            false if self.links.get(&id).is_some_and(|link| link.has_timed_out) => {
                Standing::Unknown
            }
            false => Standing::Gone,
        }
    }

    fn tend_links(&mut self, now: Duration) {
        for id in Vec::from_iter(self.links.keys().copied()) {
            let standing = self.standing(id);
            let goes_on = self.with_link(id, |link, cx| link.update(standing, cx)) == Some(true);
            if self.links[&id].is_open {
                self.ever_linked = true;
                self.misses.remove(&id);
            }
            let Some(link) = (!goes_on).then(|| self.links.remove(&id)).flatten() else {
                continue;
            };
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
            link.other.role == Role::Host && link.is_sound(self.standing(id), now)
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
        for id in callees {
            if !self.links.contains_key(&id)
                && self
                    .misses
                    .get(&id)
                    .is_none_or(|misses| misses.retry_at <= now)
            {
                self.begin_link(id, None);
            }
        }
    }

    /// A newcomer that can reach nobody has nothing to wait for.
    fn give_up_if_hopeless(&mut self, now: Duration) {
        if self.ever_linked || self.progress().earlier.unwrap_or(0) == 0 {
            return;
        }
        let waited = now - *self.trying_since.get_or_insert(now);
        if let Some(failure) = self.last_failure.take_if(|_| waited >= GIVE_UP_AFTER) {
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
            self.now = now;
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
        let (links, cx) = self.parts();
        if let Some(link) = links.values_mut().find(|it| it.id == link && it.is_open) {
            link.send(packet, cx.line, cx.now);
        }
    }

    fn binding(&self, id: LinkId) -> Option<Binding> {
        self.links.values().find(|link| link.id == id)?.binding()
    }

    fn route(&self, id: LinkId) -> super::Route {
        match (self.links.values()).any(|link| link.id == id && link.is_relayed(self.now)) {
            true => super::Route::Relay,
            false => super::Route::Direct,
        }
    }

    fn distrust(&mut self, id: LinkId) {
        self.distrusts_hosts |=
            (self.links.values()).any(|link| link.id == id && link.other.role == Role::Host);
    }

    fn take_part(&mut self) {
        if let Some((me, line)) = self.me.as_mut().zip(self.line.as_mut())
            && me.role == Role::Spectator
        {
            me.role = Role::Player;
            line.sit(me.is_relayed);
        }
    }

    fn progress(&self) -> Progress {
        let open = self.links.values().filter(|link| link.is_open).count();
        let is_there = |&&id: &&MemberId| match self.links.get(&id) {
            Some(link) if link.has_timed_out => link.is_sound(self.standing(id), self.now),
            link => link.is_some() || self.standing(id) != Standing::Gone,
        };
        let earlier = self
            .me
            .map(|_| self.earlier.iter().filter(is_there).count());
        Progress {
            earlier,
            connecting: self.links.len() - open,
            open,
            relayed: (self.links.values())
                .filter(|link| link.is_relayed(self.now))
                .count(),
        }
    }
}

impl Drop for WebRtc {
    fn drop(&mut self) {
        if self.links.values().any(|link| link.is_open) {
            platform::let_packets_leave();
            self.links.clear();
            platform::let_packets_leave();
        }
    }
}
