//! The roster: the members of a room, and whose each seat is.

use instep_core::{AnyWorld, Netplay, Outage, Presence, Seat, SeatChange, SeatKey, Tick};
use serde::{Deserialize, Serialize};
use smallvec::SmallVec;
use xxhash_rust::xxh3::xxh3_64;

use super::{Application, Cause, Change, Pedigree};
use crate::room::MAX_LOCAL_PLAYERS;

/// The most members of a room: players' peers and hosts.
pub const MAX_MEMBERS: usize = 288;

/// One run of a program, whatever links it comes in by.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
pub struct PeerId([u8; 8]);

impl PeerId {
    pub fn new(entropy: u64) -> Self {
        Self(xxh3_64(&entropy.to_le_bytes()).to_le_bytes())
    }
}

/// One unbroken membership of a peer, numbered in order of admission.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
pub struct Stay(u32);

impl Stay {
    pub fn new(number: u32) -> Self {
        Self(number)
    }

    pub fn number(self) -> u32 {
        self.0
    }
}

/// A hash of a roster and so of all before it.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
pub struct RosterId([u8; 8]);

/// The start of a [`RosterId`], for packets in which every byte counts.
pub type RosterTag = [u8; 2];

impl RosterId {
    pub fn tag(self) -> RosterTag {
        [self.0[0], self.0[1]]
    }
}

pub type Seats = SmallVec<[Seat; MAX_LOCAL_PLAYERS]>;

#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct Member {
    pub stay: Stay,
    pub peer: PeerId,
    pub attempt: u32,
    /// The epoch of the first roster that has it.
    pub admitted: u32,
    pub seats: Seats,
    /// The first tick of its log.
    pub log_from: Tick,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
struct Place {
    seat: Seat,
    key: SeatKey,
    away_since: Option<Tick>,
}

#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
pub struct Roster {
    pedigree: Pedigree,
    since: Tick,
    /// What happens to the seats on tick `since`.
    seat_changes: Vec<(Seat, SeatChange)>,
    /// Oldest first.
    members: Vec<Member>,
    places: Vec<Place>,
    next_stay: Stay,
}

impl Roster {
    /// The first roster of a match that goes on from `world`, whose players are away until they return.
    /// `before` is the last roster of a match that was lost, and the tick through which `world` is of it.
    pub fn found(
        world: &dyn AnyWorld,
        founders: &[Application],
        before: Option<(&Pedigree, Tick)>,
        netplay: &Netplay,
    ) -> Self {
        let id = id_of(&founders);
        let pedigree = before.map_or_else(
            || Pedigree::root(id),
            |(before, settled)| before.resumed(id, settled),
        );
        let mut roster = Self {
            pedigree,
            since: world.tick().next(),
            ..Self::default()
        };
        for seat in (0..netplay.seats())
            .map(Seat::new)
            .filter(|&seat| world.presence(seat) != Presence::Empty)
        {
            roster.places.push(Place {
                seat,
                key: world.seat_key(seat),
                away_since: Some(roster.since),
            });
            if world.presence(seat) == Presence::Playing {
                roster.seat_changes.push((seat, SeatChange::Away));
            }
        }
        founders
            .iter()
            .for_each(|founder| roster.admit(founder, netplay));
        roster
    }

    pub fn id(&self) -> RosterId {
        self.pedigree.id
    }

    pub fn pedigree(&self) -> &Pedigree {
        &self.pedigree
    }

    pub fn epoch(&self) -> u32 {
        self.pedigree.epoch
    }

    /// The first tick of this roster.
    pub fn since(&self) -> Tick {
        self.since
    }

    pub fn seat_changes(&self) -> &[(Seat, SeatChange)] {
        &self.seat_changes
    }

    pub fn members(&self) -> &[Member] {
        &self.members
    }

    pub fn member(&self, stay: Stay) -> Option<&Member> {
        self.members.iter().find(|member| member.stay == stay)
    }

    pub fn member_of_peer(&self, peer: PeerId) -> Option<&Member> {
        self.members.iter().find(|member| member.peer == peer)
    }

    /// The members that hold a seat which `application` claims, or that are its earlier stay.
    pub fn rivals_of(&self, application: &Application) -> impl Iterator<Item = &Member> {
        let claims = |seat: &Seat| {
            application
                .players
                .iter()
                .any(|(key, _)| self.seat_of(*key) == Some(*seat))
        };
        self.members.iter().filter(move |member| {
            member.peer == application.peer || member.seats.iter().any(claims)
        })
    }

    fn seat_of(&self, key: SeatKey) -> Option<Seat> {
        self.places
            .iter()
            .find(|place| place.key == key)
            .map(|place| place.seat)
    }

    /// The seats whose players are away, and since when.
    pub fn away_seats(&self) -> impl Iterator<Item = (Seat, Tick)> {
        self.places
            .iter()
            .filter_map(|place| Some((place.seat, place.away_since?)))
    }

    pub fn has_players(&self) -> bool {
        self.places.iter().any(|place| place.away_since.is_none())
    }

    /// How many seats would have to be freed for `application`.
    pub fn seats_short_for(&self, application: &Application, netplay: &Netplay) -> usize {
        let newcomers = application
            .players
            .iter()
            .filter(|(key, _)| self.seat_of(*key).is_none())
            .count();
        (self.places.len() + newcomers).saturating_sub(netplay.seats().into())
    }

    /// Whether a roster from another peer keeps within what this code assumes of one.
    pub fn is_well_formed(&self) -> bool {
        self.pedigree.is_well_formed()
            && self.members.len() <= MAX_MEMBERS
            && self.places.len() <= usize::from(u8::MAX)
            && self
                .members
                .is_sorted_by(|older, younger| older.stay < younger.stay)
            && self.members.iter().all(|member| {
                member.stay < self.next_stay && member.seats.len() <= MAX_LOCAL_PLAYERS
            })
    }

    /// The roster after `change`, unless that does not follow from this one.
    pub fn changed(&self, change: &Change, netplay: &Netplay) -> Option<Self> {
        let ends_in_time = change
            .seals
            .iter()
            .all(|seal| seal.tail.end() == change.at - 1);
        if change.parent != self.id() || change.at <= self.since || !ends_in_time {
            return None;
        }
        let pedigree = self.pedigree.child(id_of(change), change.settled);
        let mut next = Self {
            pedigree,
            since: change.at,
            seat_changes: Vec::new(),
            ..self.clone()
        };
        for seal in &change.seals {
            let may_return = match seal.cause {
                Cause::Replaced => true,
                Cause::Silent | Cause::Unresponsive => netplay.outage() == Outage::PlayOn,
                Cause::Left | Cause::Expelled(_) => false,
            };
            let member = next.members.remove(
                next.members
                    .iter()
                    .position(|member| member.stay == seal.stay)?,
            );
            member
                .seats
                .into_iter()
                .for_each(|seat| next.vacate(seat, may_return));
        }
        for (seat, _) in self
            .away_seats()
            .filter(|(seat, _)| change.released.contains(seat))
        {
            next.vacate(seat, false);
        }
        change
            .admitted
            .iter()
            .for_each(|application| next.admit(application, netplay));
        Some(next)
    }

    fn vacate(&mut self, seat: Seat, may_return: bool) {
        self.places.retain(|place| place.seat != seat || may_return);
        self.places
            .iter_mut()
            .filter(|place| place.seat == seat)
            .for_each(|place| place.away_since = Some(self.since));
        self.seat_changes.push((
            seat,
            if may_return {
                SeatChange::Away
            } else {
                SeatChange::Left
            },
        ));
    }

    /// Makes a member of `application`, if it fits. Every peer comes to the same answer.
    fn admit(&mut self, application: &Application, netplay: &Netplay) {
        let fits = self.members.len() < MAX_MEMBERS
            && self.next_stay.0 < u32::MAX
            && self.rivals_of(application).next().is_none()
            && self.seats_short_for(application, netplay) == 0;
        if !fits {
            return;
        }
        let all_return = application
            .players
            .iter()
            .all(|(key, _)| self.seat_of(*key).is_some());
        let seats = application
            .players
            .iter()
            .map(|(key, player)| self.occupy(*key, player))
            .collect();
        // A newcomer's first tick is neutral, so that its entity is in the snapshot that it waits for.
        let log_from = if all_return {
            self.since
        } else {
            self.since.next()
        };
        let (peer, attempt) = (application.peer, application.attempt);
        self.members.push(Member {
            stay: self.next_stay,
            peer,
            attempt,
            admitted: self.epoch(),
            seats,
            log_from,
        });
        self.next_stay.0 += 1;
    }

    fn occupy(&mut self, key: SeatKey, player: &[u8]) -> Seat {
        if let Some(place) = self.places.iter_mut().find(|place| place.key == key) {
            place.away_since = None;
            // A player who is back within one change was never away, as the rules see it.
            match self
                .seat_changes
                .iter()
                .position(|change| *change == (place.seat, SeatChange::Away))
            {
                Some(away) => drop(self.seat_changes.remove(away)),
                None => self.seat_changes.push((place.seat, SeatChange::Returned)),
            }
            return place.seat;
        }
        let is_free = |seat: &Seat| self.places.iter().all(|place| place.seat != *seat);
        let seat = (0..u8::MAX)
            .map(Seat::new)
            .find(is_free)
            .unwrap_or_default();
        self.places.push(Place {
            seat,
            key,
            away_since: None,
        });
        self.seat_changes.push((
            seat,
            SeatChange::Joined {
                key,
                player: player.to_vec(),
            },
        ));
        seat
    }
}

fn id_of(value: &impl Serialize) -> RosterId {
    RosterId(xxh3_64(&postcard::to_stdvec(value).expect("a roster serialises")).to_le_bytes())
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::room::logs::InputLog;
    use crate::room::roster::Seal;

    const PAIR: Netplay = Netplay::new().with_seats(2);

    fn application(peer: u64, key: u64) -> Application {
        Application {
            peer: PeerId::new(peer),
            attempt: 0,
            players: vec![(SeatKey::new(key), Vec::new())],
        }
    }

    fn changed(roster: &Roster, ended: Option<(u32, Cause)>, admitted: &[Application]) -> Roster {
        let (at, tail) = (roster.since + 10, InputLog::after(roster.since + 9));
        let seal = |(stay, cause)| Seal {
            stay: Stay(stay),
            cause,
            written_through: tail.end(),
            tail,
        };
        let seals = ended.map(seal).into_iter().collect();
        let change = Change {
            parent: roster.id(),
            at,
            seals,
            admitted: admitted.to_vec(),
            ..Change::default()
        };
        roster.changed(&change, &PAIR).unwrap()
    }

    fn full_room() -> Roster {
        changed(
            &Roster::default(),
            None,
            &[application(1, 11), application(2, 22)],
        )
    }

    #[test]
    fn a_silent_players_seat_is_kept_for_its_key_alone() {
        let waiting = changed(
            &full_room(),
            Some((0, Cause::Silent)),
            &[application(3, 33)],
        );
        assert_eq!(waiting.seat_changes, [(Seat::new(0), SeatChange::Away)]);
        let back = changed(&waiting, None, &[application(4, 11)]);
        assert_eq!(back.seat_changes, [(Seat::new(0), SeatChange::Returned)]);
        assert_eq!(
            back.member_of_peer(PeerId::new(4)).unwrap().log_from,
            back.since
        );
    }

    #[test]
    fn a_seat_that_was_left_goes_to_the_next_comer() {
        let next = changed(&full_room(), Some((0, Cause::Left)), &[application(3, 33)]);
        assert_eq!(
            next.member_of_peer(PeerId::new(3)).unwrap().seats[..],
            [Seat::new(0)]
        );
    }

    #[test]
    fn a_reload_changes_no_seat() {
        let next = changed(
            &full_room(),
            Some((1, Cause::Replaced)),
            &[application(3, 22)],
        );
        assert_eq!((next.seat_changes.len(), next.members.len()), (0, 2));
    }

    #[test]
    fn a_change_of_another_roster_does_not_apply() {
        let change = Change {
            at: Tick::new(99),
            ..Change::default()
        };
        assert_eq!(full_room().changed(&change, &PAIR), None);
    }

    #[test]
    fn a_room_takes_288_members() {
        let host = |peer| Application {
            players: Vec::new(),
            ..application(peer, 0)
        };
        let hosts: Vec<_> = (0..300).map(host).collect();
        let mut roster = changed(&Roster::default(), None, &hosts);
        assert_eq!((roster.members.len(), roster.is_well_formed()), (288, true));
        let stay = std::mem::replace(&mut roster.next_stay, Stay(289));
        roster.members.push(Member {
            stay,
            ..roster.members[0].clone()
        });
        assert!(!roster.is_well_formed());
    }
}
