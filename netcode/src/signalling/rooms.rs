//! Who is in which room.

use std::collections::HashMap;
use std::time::{Duration, Instant};

use tokio::sync::mpsc::Sender;

use super::Limits;
use crate::transport::{
    Role,
    messages::{Member, MemberId, Notice, Relayed, Signal, Terms},
};

const MAX_NAME: usize = 64;
/// A room whose name begins with this is never listed, and needs so many more characters.
const PRIVATE_PREFIX: &str = "private-";
const MIN_SECRET: usize = 16;
/// With a number, this names a room of quick match, which is always listed.
const QUICK_PREFIX: &str = "quick-";
/// Packets that wait for a peer past this many are dropped. Each counts for at least so many bytes.
const MOST_QUEUED: usize = 64;
const LEAST_CHARGE: usize = 64;

#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub struct RoomKey {
    pub game: String,
    pub room: String,
}

/// A listed room, as a lobby shows it.
#[derive(Clone, Debug, PartialEq, Eq, serde::Serialize)]
#[non_exhaustive]
pub struct Listing {
    /// The game's name.
    pub game: String,
    /// The room's name: any text that a stranger chose.
    pub room: String,
    /// Peers that came to play.
    pub players: usize,
    /// Peers that came to watch.
    pub spectators: usize,
    /// Peers that keep the room alive.
    pub hosts: usize,
}

/// Figures about a server, now and since it started.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
#[non_exhaustive]
pub struct Counts {
    /// Rooms with somebody in them.
    pub rooms: usize,
    /// Open connections.
    pub peers: usize,
    /// Times that a peer entered a room.
    pub entered: u64,
    /// Times that a peer was refused or thrown out.
    pub refused: u64,
    /// Signals passed from one peer to another.
    pub signals: u64,
    /// Bytes relayed from one peer to another.
    pub relayed_bytes: u64,
    /// Packets that were not, for a quota or a full queue.
    pub dropped_packets: u64,
}

impl RoomKey {
    pub fn new(game: String, typed: &str) -> Self {
        let room = crate::transport::room_name(typed);
        Self { game, room }
    }

    fn is_quick(&self) -> bool {
        (self.room.strip_prefix(QUICK_PREFIX)).is_some_and(|number| number.parse::<u32>().is_ok())
    }

    /// The terms that this room has, if its founder asks for `wish`.
    fn terms(&self, wish: Terms) -> Terms {
        match self.is_quick() {
            // Whoever is first there has invited nobody, and so has no say.
            true => Terms {
                is_listed: true,
                host: None,
            },
            false => Terms {
                is_listed: wish.is_listed && !self.room.starts_with(PRIVATE_PREFIX),
                ..wish
            },
        }
    }
}

#[derive(Debug)]
pub struct Refusal {
    pub cause: String,
    pub advice: &'static str,
}

pub fn refuse<T>(cause: impl Into<String>, advice: &'static str) -> Result<T, Refusal> {
    Err(Refusal {
        cause: cause.into(),
        advice,
    })
}

/// Tells a member's connection from an older one that it has replaced.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Ticket(u64);

/// A peer that asks to be let in.
#[derive(Clone, Copy)]
pub struct Arrival {
    pub id: MemberId,
    pub role: Role,
    /// What it would have the room be.
    pub terms: Terms,
    pub is_relayed: bool,
    /// The digest of the key that it shows, and whether that is the operator's.
    pub host_key: Option<[u8; 16]>,
    pub is_operators: bool,
}

/// Bytes at a steady rate, with a second's worth at once: when those so far would have ended.
#[derive(Default)]
struct Quota(Option<Instant>);

impl Quota {
    fn has_room(&self, per_second: u32, now: Instant) -> bool {
        per_second > 0
            && self
                .0
                .is_none_or(|until| until < now + Duration::from_secs(1))
    }

    fn charge(&mut self, bytes: usize, per_second: u32, now: Instant) {
        let paid_until = self.0.map_or(now, |until| until.max(now));
        self.0 = Some(paid_until + Duration::from_secs(bytes as u64) / per_second);
    }
}

#[derive(Default)]
struct Room {
    /// In order of arrival.
    occupants: Vec<Occupant>,
    /// They hold while any player or host is there.
    terms: Option<Terms>,
    quota: Quota,
}

impl Room {
    fn position(&self, id: MemberId) -> Option<usize> {
        self.occupants.iter().position(|it| it.member.id == id)
    }

    fn count(&self, role: Role) -> usize {
        self.occupants
            .iter()
            .filter(|it| it.member.role == role)
            .count()
    }

    /// Where two members are, if they may be linked. Two spectators have no use for that.
    fn pair(&self, ids: [MemberId; 2]) -> Option<[usize; 2]> {
        let pair = [self.position(ids[0])?, self.position(ids[1])?];
        let takes_part = |&at: &usize| self.occupants[at].member.role != Role::Spectator;
        pair.iter().any(takes_part).then_some(pair)
    }
}

struct Occupant {
    member: Member,
    ticket: Ticket,
    quota: Quota,
    /// Dropped when it overflows, which ends the connection: a peer that missed a notice has to start afresh.
    mailbox: Option<Sender<Box<Notice>>>,
}

impl Occupant {
    fn tell(&mut self, notice: Notice) {
        self.mailbox
            .take_if(|mailbox| mailbox.try_send(Box::new(notice)).is_err());
    }
}

pub struct Rooms {
    games: Vec<String>,
    limits: Limits,
    rooms: HashMap<RoomKey, Room>,
    quota: Quota,
    counts: Counts,
}

impl Rooms {
    pub fn new(games: Vec<String>, limits: Limits) -> Self {
        Self {
            games,
            limits,
            rooms: HashMap::new(),
            quota: Quota::default(),
            counts: Counts::default(),
        }
    }

    pub fn is_taken(&self, key: &RoomKey) -> bool {
        self.rooms.contains_key(key)
    }

    /// Counts a new connection, which [`Rooms::disconnect`] must follow even if it is refused.
    pub fn connect(&mut self) -> Result<(), Refusal> {
        self.counts.peers += 1;
        if self.counts.peers > self.limits.peers {
            return refuse(
                format!("the server is full, with {} peers", self.limits.peers),
                "Try again later.",
            );
        }
        Ok(())
    }

    pub fn disconnect(&mut self, refused: bool) {
        self.counts.peers -= 1;
        self.counts.refused += u64::from(refused);
    }

    /// Returns the members, the new one included, and the room's terms.
    pub fn enter(
        &mut self,
        key: &RoomKey,
        arrival: Arrival,
        mailbox: Sender<Box<Notice>>,
    ) -> Result<(Ticket, Vec<Member>, Terms), Refusal> {
        self.check_name(key)?;
        if !self.rooms.contains_key(key) && self.rooms.len() >= self.limits.rooms {
            let cause = format!("the server is full, with {} rooms", self.limits.rooms);
            return refuse(cause, "Join a room that exists, or try again later.");
        }
        let Room {
            occupants: room,
            terms: settled,
            ..
        } = self.rooms.entry(key.clone()).or_default();
        let terms = settled.unwrap_or_else(|| key.terms(arrival.terms));
        let Arrival { id, role, .. } = arrival;
        // The link of an unlisted room is its founder's invitation. Anybody may have found another.
        let is_invited = terms
            .host
            .map_or(!terms.is_listed, |key| arrival.host_key == Some(key));
        let is_back = room
            .iter()
            .any(|it| (it.member.id, it.member.role) == (id, role));
        let is_founder = settled.is_none() && !key.is_quick();
        if role == Role::Host && !(is_founder || is_invited || arrival.is_operators || is_back) {
            if room.is_empty() {
                self.rooms.remove(key);
            }
            return refuse(
                "this room takes a host only on the word of its founder, or of the server's operator",
                "Give `host` the --host-key of either, or start it before anybody plays there.",
            );
        }
        let is_listed = terms.is_listed || arrival.terms.is_listed;
        let is_relayed = arrival.is_relayed || role == Role::Spectator && is_listed;
        let member = Member {
            id,
            role,
            is_relayed,
        };
        let ticket = Ticket(self.counts.entered);
        if let Some(old) = room
            .iter_mut()
            .find(|occupant| occupant.member.id == member.id)
        {
            (old.ticket, old.mailbox) = (ticket, Some(mailbox));
        } else if room.len() >= self.limits.peers_per_room.max(1) {
            return refuse(
                format!("the room is full, with {} peers", room.len()),
                "Try another room.",
            );
        } else {
            room.iter_mut()
                .for_each(|occupant| occupant.tell(Notice::Joined(member)));
            room.push(Occupant {
                member,
                ticket,
                quota: Quota::default(),
                mailbox: Some(mailbox),
            });
        }
        *settled = (role != Role::Spectator).then_some(terms).or(*settled);
        self.counts.entered += 1;
        Ok((
            ticket,
            room.iter().map(|occupant| occupant.member).collect(),
            terms,
        ))
    }

    fn check_name(&self, RoomKey { game, room }: &RoomKey) -> Result<(), Refusal> {
        if !self.games.contains(game) {
            let game: String = game.chars().take(MAX_NAME).collect();
            let cause = format!(
                "this server has no game called {game:?}; it has {}",
                self.games.join(", ")
            );
            return refuse(cause, "Check the link.");
        }
        // A browser would read a name of dots as a step through folders.
        if room.chars().count() > MAX_NAME
            || room.contains(char::is_control)
            || matches!(room.trim(), "" | "." | "..")
        {
            let cause = format!(
                "a room's name is 1 to {MAX_NAME} printable characters, and not \".\" or \"..\""
            );
            return refuse(cause, "Choose another name.");
        }
        if room
            .strip_prefix(PRIVATE_PREFIX)
            .is_some_and(|secret| secret.chars().count() < MIN_SECRET)
        {
            let cause = format!(
                "a private room's name needs {MIN_SECRET} characters after {PRIVATE_PREFIX:?}"
            );
            return refuse(
                cause,
                "A shorter one could be guessed. The lobby makes such names.",
            );
        }
        Ok(())
    }

    pub fn leave(&mut self, key: &RoomKey, ticket: Ticket, has_timed_out: bool) {
        let Some(room) = self.rooms.get_mut(key) else {
            return;
        };
        let Some(left) = room
            .occupants
            .extract_if(.., |it| it.ticket == ticket)
            .next()
        else {
            return;
        };
        let notice = if has_timed_out {
            Notice::TimedOut
        } else {
            Notice::Left
        };
        (room.occupants.iter_mut()).for_each(|occupant| occupant.tell(notice(left.member.id)));
        if room.occupants.is_empty() {
            self.rooms.remove(key);
        } else if room.count(Role::Spectator) == room.occupants.len() {
            room.terms = None;
        }
    }

    /// Makes a player of a spectator that was welcomed under `terms`. One that is relayed stays so.
    pub fn seat(&mut self, key: &RoomKey, id: MemberId, terms: Terms) {
        if let Some(room) = self.rooms.get_mut(key)
            && let Some(at) = room.position(id)
            && let member = &mut room.occupants[at].member
            && member.role == Role::Spectator
        {
            member.role = Role::Player;
            let member = *member;
            (room.occupants.iter_mut()).for_each(|it| it.tell(Notice::Joined(member)));
            room.terms.get_or_insert(terms);
        }
    }

    /// Whether a member has another that it may be linked to directly.
    pub fn may_call(&self, key: &RoomKey, id: MemberId) -> bool {
        let occupants = self
            .rooms
            .get(key)
            .into_iter()
            .flat_map(|room| &room.occupants);
        let mut direct = occupants.map(|it| it.member).filter(|it| !it.is_relayed);
        direct.clone().any(|it| it.id == id) && direct.any(|it| it.id != id)
    }

    /// A description holds addresses, so none goes to or from a relayed member.
    pub fn pass_on(&mut self, key: &RoomKey, from: MemberId, to: MemberId, signal: Signal) {
        if let Some(room) = self.rooms.get_mut(key)
            && let Some(pair) = room.pair([from, to])
            && let is_hidden = pair.iter().any(|&at| room.occupants[at].member.is_relayed)
            && !(is_hidden && matches!(signal, Signal::Sealed(_)))
        {
            room.occupants[pair[1]].tell(Notice::Signal { from, signal });
            self.counts.signals += 1;
        }
    }

    pub fn relay(
        &mut self,
        key: &RoomKey,
        from: MemberId,
        Relayed(to, bytes): Relayed,
        now: Instant,
    ) {
        let Some(room) = self.rooms.get_mut(key) else {
            return;
        };
        let Some([sender, to]) = room.pair([from, to]) else {
            return;
        };
        let mailbox = room.occupants[to].mailbox.as_ref();
        let has_space = mailbox.is_some_and(|it| it.max_capacity() - it.capacity() < MOST_QUEUED);
        let quotas = [
            (
                &mut room.occupants[sender].quota,
                self.limits.relayed_per_peer,
            ),
            (&mut room.quota, self.limits.relayed_per_room),
            (&mut self.quota, self.limits.relayed_in_all),
        ];
        if !(has_space
            && quotas
                .iter()
                .all(|(quota, rate)| quota.has_room(*rate, now)))
        {
            return self.counts.dropped_packets += 1;
        }
        for (quota, rate) in quotas {
            quota.charge(bytes.len().max(LEAST_CHARGE), rate, now);
        }
        self.counts.relayed_bytes += bytes.len() as u64;
        room.occupants[to].tell(Notice::Relayed(Relayed(from, bytes)));
    }

    pub fn listings(&self) -> Vec<Listing> {
        let listed =
            (self.rooms.iter()).filter(|(_, room)| room.terms.is_some_and(|it| it.is_listed));
        let listing = |(key, room): (&RoomKey, &Room)| Listing {
            game: key.game.clone(),
            room: key.room.clone(),
            players: room.count(Role::Player),
            spectators: room.count(Role::Spectator),
            hosts: room.count(Role::Host),
        };
        let mut listings = Vec::from_iter(listed.map(listing));
        listings.sort_unstable_by(|a, b| {
            (b.players, &a.game, &a.room).cmp(&(a.players, &b.game, &b.room))
        });
        listings
    }

    pub fn counts(&self) -> Counts {
        Counts {
            rooms: self.rooms.len(),
            ..self.counts
        }
    }
}

#[cfg(test)]
mod tests {
    use tokio::sync::mpsc::{Receiver, channel, error::TryRecvError};

    use super::*;

    fn server() -> Rooms {
        Rooms::new(
            vec!["maze".into()],
            Limits {
                rooms: 2,
                peers_per_room: 2,
                ..Limits::default()
            },
        )
    }

    fn key(room: &str) -> RoomKey {
        RoomKey {
            game: "maze".into(),
            room: room.into(),
        }
    }

    fn enter(
        rooms: &mut Rooms,
        room: &str,
        id: u64,
    ) -> Result<(Ticket, Receiver<Box<Notice>>), String> {
        arrive(rooms, room, arrival(id, Role::Player, true, None), 2)
    }

    fn arrival(id: u64, role: Role, is_listed: bool, key: Option<u8>) -> Arrival {
        let host = key.map(|key| [key; 16]);
        Arrival {
            id: MemberId(id),
            role,
            terms: Terms { is_listed, host },
            host_key: host,
            is_relayed: false,
            is_operators: false,
        }
    }

    fn arrive(
        rooms: &mut Rooms,
        room: &str,
        arrival: Arrival,
        space: usize,
    ) -> Result<(Ticket, Receiver<Box<Notice>>), String> {
        let (mailbox, mail) = channel(space);
        let entered = rooms.enter(&key(room), arrival, mailbox);
        entered
            .map(|(ticket, ..)| (ticket, mail))
            .map_err(|refusal| refusal.cause)
    }

    fn roomy() -> Rooms {
        Rooms::new(vec!["maze".into()], Limits::default())
    }

    #[test]
    fn a_room_is_listed_only_if_its_founder_asks_or_it_is_of_quick_match() {
        let mut rooms = roomy();
        for (id, (room, role, asks)) in (0..).zip([
            ("typed", Role::Spectator, true),
            ("typed", Role::Player, false),
            ("typed", Role::Player, true),
            ("quick-fix", Role::Player, false),
            ("quick-1", Role::Player, false),
            ("open", Role::Host, true),
        ]) {
            arrive(&mut rooms, room, arrival(id, role, asks, None), 9).unwrap();
        }
        let listed = Vec::from_iter(rooms.listings().into_iter().map(|listing| listing.room));
        assert_eq!(listed, ["quick-1", "open"]);
    }

    #[test]
    fn a_spectator_who_sits_down_may_link_to_other_spectators_and_stays_hidden() {
        let (mut rooms, ids) = (roomy(), [2, 3].map(MemberId));
        let arrivals = (1..).zip([Role::Player, Role::Spectator, Role::Spectator]);
        let enter = |(id, role)| arrive(&mut rooms, "a", arrival(id, role, true, None), 9);
        let (_, mut mail) = Vec::from_iter(arrivals.map(enter)).remove(2).unwrap();
        assert_eq!(rooms.rooms[&key("a")].pair(ids), None);
        rooms.seat(&key("a"), ids[0], Terms::default());
        assert!(rooms.rooms[&key("a")].pair(ids).is_some());
        let told = *mail.try_recv().unwrap();
        assert!(matches!(told, Notice::Joined(it) if it.role == Role::Player && it.is_relayed));
        assert_eq!(rooms.listings()[0].players, 2);
    }

    #[test]
    fn a_host_needs_the_word_of_the_founder_or_the_operator() {
        let is_let_in = |room, is_listed, founders, own, is_operators| {
            let mut rooms = roomy();
            arrive(
                &mut rooms,
                room,
                arrival(1, Role::Player, is_listed, founders),
                9,
            )
            .unwrap();
            arrive(
                &mut rooms,
                room,
                Arrival {
                    is_operators,
                    ..arrival(2, Role::Host, false, own)
                },
                9,
            )
            .is_ok()
        };
        assert!(is_let_in("a", false, None, None, false));
        assert!(!is_let_in("a", false, Some(1), None, false));
        assert!(
            !is_let_in("a", true, None, None, false) && !is_let_in("a", true, None, Some(1), false)
        );
        assert!(
            is_let_in("a", true, Some(1), Some(1), false)
                && !is_let_in("a", true, Some(1), Some(2), false)
        );
        assert!(
            !is_let_in("quick-1", true, Some(1), Some(1), false)
                && is_let_in("quick-1", true, None, Some(2), true)
        );
        let mut rooms = roomy();
        assert!(arrive(&mut rooms, "quick-1", arrival(1, Role::Host, true, None), 9).is_err());
        assert_eq!(rooms.counts().rooms, 0);
    }

    #[test]
    fn packets_are_relayed_within_the_quotas_of_a_peer_a_room_and_the_server() {
        let limits = Limits {
            relayed_in_all: 3 << 19,
            ..Limits::default()
        };
        let (mut rooms, now) = (Rooms::new(vec!["maze".into()], limits), Instant::now());
        let mut relayed = |room, from, bytes| {
            let enter = |id| {
                arrive(
                    &mut rooms,
                    room,
                    arrival(id, Role::Player, false, None),
                    1024,
                )
            };
            let [_sender, (_, mut mail)] = [from, 9].map(enter).map(Result::unwrap);
            for _ in 0..100 {
                let packet = Relayed(MemberId(9), vec![0; bytes]);
                rooms.relay(&key(room), MemberId(from), packet, now);
            }
            std::iter::from_fn(|| mail.try_recv().ok()).count()
        };
        assert_eq!(
            [1, 2, 3].map(|from| relayed("a", from, 1 << 15)),
            [16, 16, 0]
        );
        assert_eq!(relayed("b", 1, 64), 64, "no more wait for one peer");
        assert_eq!([2, 3].map(|from| relayed("b", from, 1 << 15)), [16, 0]);
        assert_eq!(rooms.counts().dropped_packets, 600 - 112);
    }

    #[test]
    fn a_full_room_and_a_full_server_refuse_until_somebody_leaves() {
        let mut rooms = server();
        enter(&mut rooms, "a", 1).unwrap();
        enter(&mut rooms, "a", 2).unwrap();
        assert_eq!(
            enter(&mut rooms, "a", 3).unwrap_err(),
            "the room is full, with 2 peers"
        );
        let (ticket, _) = enter(&mut rooms, "b", 3).unwrap();
        assert_eq!(
            enter(&mut rooms, "c", 4).unwrap_err(),
            "the server is full, with 2 rooms"
        );
        rooms.leave(&key("b"), ticket, false);
        enter(&mut rooms, "c", 4).unwrap();
    }

    #[test]
    fn private_rooms_are_unlisted_and_hard_to_guess() {
        let mut rooms = server();
        assert!(
            enter(&mut rooms, "private-1234", 1)
                .unwrap_err()
                .contains("needs 16 characters")
        );
        enter(&mut rooms, "private-0123456789abcdef", 1).unwrap();
        enter(&mut rooms, "<b>open</b>", 2).unwrap();
        let listed: Vec<_> = rooms
            .listings()
            .into_iter()
            .map(|listing| listing.room)
            .collect();
        assert_eq!(listed, ["<b>open</b>"]);
    }

    #[test]
    fn a_peer_that_dials_again_is_not_seen_to_leave() {
        let mut rooms = server();
        let (stale, _) = enter(&mut rooms, "a", 1).unwrap();
        let (_, mut other) = enter(&mut rooms, "a", 2).unwrap();
        enter(&mut rooms, "a", 1).unwrap();
        rooms.leave(&key("a"), stale, false);
        assert_eq!(other.try_recv(), Err(TryRecvError::Empty));
        assert_eq!(rooms.listings()[0].players, 2);
    }

    #[test]
    fn a_peer_that_does_not_read_is_cut_off_and_not_buffered_for() {
        let mut rooms = server();
        let (_, mail) = enter(&mut rooms, "a", 1).unwrap();
        (0..100).for_each(|_| {
            rooms.pass_on(
                &key("a"),
                MemberId(1),
                MemberId(1),
                Signal::Knock(Vec::new()),
            )
        });
        assert!(mail.is_closed());
        assert_eq!(mail.len(), 2);
    }

    #[test]
    fn a_connection_past_the_limit_is_refused_until_another_ends() {
        let mut rooms = Rooms::new(
            Vec::new(),
            Limits {
                peers: 2,
                ..Limits::default()
            },
        );
        assert!(rooms.connect().is_ok() && rooms.connect().is_ok());
        assert_eq!(
            rooms.connect().unwrap_err().cause,
            "the server is full, with 2 peers"
        );
        rooms.disconnect(true);
        rooms.disconnect(false);
        assert!(rooms.connect().is_ok());
    }

    #[test]
    fn a_name_is_1_to_64_printable_characters() {
        let mut rooms = server();
        for name in ["é".repeat(65).as_str(), "", " ", "..", "a\nb"] {
            assert!(enter(&mut rooms, name, 1).unwrap_err().contains("1 to 64"));
        }
        assert_eq!(rooms.counts().rooms, 0);
        enter(&mut rooms, &"é".repeat(64), 1).unwrap();
    }
}
