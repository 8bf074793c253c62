//! Who is in which room.

use std::collections::HashMap;

use tokio::sync::mpsc::Sender;

use super::{Limits, PRIVATE_PREFIX};
use crate::transport::{
    Role,
    messages::{Member, MemberId, Notice},
};

const MAX_NAME: usize = 64;
const MIN_SECRET: usize = 16;

#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub struct RoomKey {
    pub game: String,
    pub room: String,
}

/// A public room, as a lobby shows it.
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

struct Occupant {
    member: Member,
    ticket: Ticket,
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
    /// The occupants of each room, in order of arrival.
    rooms: HashMap<RoomKey, Vec<Occupant>>,
    counts: Counts,
}

impl Rooms {
    pub fn new(games: Vec<String>, limits: Limits) -> Self {
        Self {
            games,
            limits,
            rooms: HashMap::new(),
            counts: Counts::default(),
        }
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

    /// Returns the members, the new one included.
    pub fn enter(
        &mut self,
        key: &RoomKey,
        member: Member,
        mailbox: Sender<Box<Notice>>,
    ) -> Result<(Ticket, Vec<Member>), Refusal> {
        self.check_name(key)?;
        if !self.rooms.contains_key(key) && self.rooms.len() >= self.limits.rooms {
            let cause = format!("the server is full, with {} rooms", self.limits.rooms);
            return refuse(cause, "Join a room that exists, or try again later.");
        }
        let room = self.rooms.entry(key.clone()).or_default();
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
                mailbox: Some(mailbox),
            });
        }
        self.counts.entered += 1;
        Ok((
            ticket,
            room.iter().map(|occupant| occupant.member).collect(),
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

    pub fn leave(&mut self, key: &RoomKey, ticket: Ticket) {
        let Some(room) = self.rooms.get_mut(key) else {
            return;
        };
        let Some(place) = room.iter().position(|occupant| occupant.ticket == ticket) else {
            return;
        };
        let left = room.remove(place).member.id;
        room.iter_mut()
            .for_each(|occupant| occupant.tell(Notice::Left(left)));
        if room.is_empty() {
            self.rooms.remove(key);
        }
    }

    pub fn pass_on(&mut self, key: &RoomKey, to: MemberId, signal: Notice) {
        if let Some(occupant) = self
            .rooms
            .get_mut(key)
            .into_iter()
            .flatten()
            .find(|one| one.member.id == to)
        {
            occupant.tell(signal);
            self.counts.signals += 1;
        }
    }

    pub fn listings(&self) -> Vec<Listing> {
        let public = self
            .rooms
            .iter()
            .filter(|(key, _)| !key.room.starts_with(PRIVATE_PREFIX));
        let mut listings: Vec<_> = public
            .map(|(key, room)| {
                let count = |role| {
                    room.iter()
                        .filter(|occupant| occupant.member.role == role)
                        .count()
                };
                let [players, spectators, hosts] =
                    [Role::Player, Role::Spectator, Role::Host].map(count);
                Listing {
                    game: key.game.clone(),
                    room: key.room.clone(),
                    players,
                    spectators,
                    hosts,
                }
            })
            .collect();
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
        let (mailbox, mail) = channel(2);
        let entered = rooms.enter(
            &key(room),
            Member {
                id: MemberId(id),
                role: Role::Player,
            },
            mailbox,
        );
        entered
            .map(|(ticket, _)| (ticket, mail))
            .map_err(|refusal| refusal.cause)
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
        rooms.leave(&key("b"), ticket);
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
        rooms.leave(&key("a"), stale);
        assert_eq!(other.try_recv(), Err(TryRecvError::Empty));
        assert_eq!(rooms.listings()[0].players, 2);
    }

    #[test]
    fn a_peer_that_does_not_read_is_cut_off_and_not_buffered_for() {
        let mut rooms = server();
        let (_, mail) = enter(&mut rooms, "a", 1).unwrap();
        (0..100).for_each(|_| rooms.pass_on(&key("a"), MemberId(1), Notice::Left(MemberId(9))));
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
