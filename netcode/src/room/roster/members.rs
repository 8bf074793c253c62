//! The roster: the members of a room, and whose each seat is.

use instep_core::{Presence, Seat, SeatChange, SeatKey, Tick};
use serde::{Deserialize, Serialize};

use super::{
    Ancestry, Application, Cause, Change, MAX_LOCAL_PLAYERS, MAX_MEMBERS, PeerId, Queue, RosterId,
    Seal, Seats, Stay,
};
use crate::room::policy::Policy;

#[derive(Clone, Debug, PartialEq, Eq, Hash, Serialize, Deserialize)]
pub struct Member {
    pub stay: Stay,
    pub peer: PeerId,
    pub attempt: u32,
    /// Whether it is a host that keeps the match saved.
    pub saves: bool,
    pub seats: Seats,
    /// The first tick of its log.
    pub log_from: Tick,
}

impl Member {
    /// Whether it has a seat, so that ticks depend on its log.
    pub fn is_player(&self) -> bool {
        !self.seats.is_empty()
    }
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, Serialize, Deserialize)]
struct Place {
    seat: Seat,
    key: SeatKey,
    away_since: Option<Tick>,
}

#[derive(Clone, Debug, Default, PartialEq, Eq, Hash, Serialize, Deserialize)]
pub struct Roster {
    pub ancestry: Ancestry,
    /// The first tick with these members.
    pub since: Tick,
    /// What happens to the seats on tick `since`.
    pub seat_changes: Vec<(Seat, SeatChange)>,
    /// Oldest first.
    pub members: Vec<Member>,
    places: Vec<Place>,
    pub queue: Queue,
    next_stay: Stay,
    /// Whether the match has ever had a player.
    pub is_played: bool,
}

/// What a match starts from, or starts again from.
pub struct Start {
    /// Its last roster; for a new match or a save, just its identity.
    pub ancestry: Ancestry,
    pub tick: Tick,
    /// The seats that are taken on that tick.
    pub seats: Vec<(Seat, SeatKey, Presence)>,
}

impl Roster {
    /// The first roster of a match that goes on from `start`, whose players are away until they return.
    pub fn found(start: &Start, founders: &[Application], policy: &Policy) -> Self {
        let id = RosterId::of(&(start.ancestry.roster, founders));
        let mut roster = Self {
            ancestry: start.ancestry.child(id, start.tick),
            since: start.tick.next(),
            is_played: start.tick > Tick::ZERO,
            ..Self::default()
        };
        for &(seat, key, presence) in &start.seats {
            roster.places.push(Place {
                seat,
                key,
                away_since: Some(roster.since),
            });
            if presence == Presence::Playing {
                roster.seat_changes.push((seat, SeatChange::Away));
            }
        }
        founders
            .iter()
            .for_each(|founder| roster.admit(founder, policy));
        roster
    }

    pub fn id(&self) -> RosterId {
        self.ancestry.roster
    }

    pub fn member(&self, stay: Stay) -> Option<&Member> {
        let at = self.members.binary_search_by_key(&stay, |it| it.stay);
        at.ok().map(|at| &self.members[at])
    }

    pub fn player(&self, stay: Stay) -> Option<&Member> {
        self.member(stay).filter(|member| member.is_player())
    }

    pub fn stays(&self) -> impl Iterator<Item = Stay> {
        self.members.iter().map(|member| member.stay)
    }

    pub fn member_of_peer(&self, peer: PeerId) -> Option<&Member> {
        self.members.iter().find(|member| member.peer == peer)
    }

    /// The members that hold a seat which `application` claims, or that are its earlier stay.
    pub fn rivals_of(&self, application: &Application) -> impl Iterator<Item = &Member> {
        (self.members.iter()).filter(|member| self.is_rival(member, application))
    }

    pub fn is_rival(&self, member: &Member, application: &Application) -> bool {
        let mut claimed = self.seats_of(application).flatten();
        member.peer == application.peer || claimed.any(|seat| member.seats.contains(&seat))
    }

    /// The seat that each player of `application` has already.
    pub fn seats_of(&self, application: &Application) -> impl Iterator<Item = Option<Seat>> {
        let seat = |player| {
            application
                .keys_of(player)
                .into_iter()
                .find_map(|key| self.seat_of(key?))
        };
        (0..application.seated().len()).map(seat)
    }

    pub fn seat_of(&self, key: SeatKey) -> Option<Seat> {
        Some(self.places.iter().find(|place| place.key == key)?.seat)
    }

    /// The seats whose players are away, and since when.
    pub fn away_seats(&self) -> impl Iterator<Item = (Seat, Tick)> {
        self.places
            .iter()
            .filter_map(|place| Some((place.seat, place.away_since?)))
    }

    pub fn player_count(&self) -> usize {
        self.members.iter().map(|member| member.seats.len()).sum()
    }

    pub fn free_seats(&self, policy: &Policy) -> usize {
        usize::from(policy.seats).saturating_sub(self.places.len())
    }

    /// How many seats would have to be freed for `application`, after those who wait ahead of it.
    pub fn seats_short_for(&self, application: &Application, policy: &Policy) -> usize {
        let newcomers = self.seats_of(application).filter(Option::is_none).count();
        let left = (self.queue).seats_left_for(application.key(), self.free_seats(policy));
        newcomers.saturating_sub(left)
    }

    /// Whether a roster from another peer keeps within what this code assumes of one.
    pub fn is_well_formed(&self) -> bool {
        self.ancestry.is_well_formed()
            && self.queue.is_well_formed()
            && self.members.len() <= MAX_MEMBERS
            && self.places.len() <= usize::from(u8::MAX)
            && self.members.is_sorted_by(|a, b| a.stay < b.stay)
            && self.members.iter().all(|member| {
                member.stay < self.next_stay && member.seats.len() <= MAX_LOCAL_PLAYERS
            })
    }

    /// The roster after `change`, unless that does not follow from this one.
    pub fn changed(&self, change: &Change, policy: &Policy) -> Option<Self> {
        let ends_in_time = |seal: &Seal| seal.written_through < change.at;
        if change.parent != self.id()
            || change.at <= self.since
            || !change.seals.iter().all(ends_in_time)
        {
            return None;
        }
        let ancestry = self.ancestry.child(change.id(), change.last_unchanged());
        let mut next = Self {
            ancestry,
            ..self.clone()
        };
        if !change.is_of_queue_only() {
            (next.since, next.seat_changes) = (change.at, Vec::new());
        }
        (next.queue.0).retain(|waiter| !change.unqueued.contains(&waiter.key));
        for seal in &change.seals {
            let may_return = match seal.cause {
                Cause::Replaced => true,
                Cause::Silent | Cause::Unresponsive => policy.pause.is_none(),
                Cause::Left | Cause::Stood | Cause::Expelled(_) => false,
            };
            let at = next.stays().position(|stay| stay == seal.stay)?;
            for seat in next.members.remove(at).seats {
                next.vacate(seat, may_return);
            }
        }
        for (seat, _) in self.away_seats() {
            if change.released.contains(&seat) {
                next.vacate(seat, false);
            }
        }
        for application in &change.admitted {
            next.admit(application, policy);
        }
        for waiter in &change.queued.0 {
            if next.queue.has_room_for(waiter.key) && next.seat_of(waiter.key).is_none() {
                next.queue.0.push(waiter.clone());
            }
        }
        Some(next)
    }

    fn vacate(&mut self, seat: Seat, may_return: bool) {
        self.places.retain(|place| place.seat != seat || may_return);
        let change = match self.places.iter_mut().find(|place| place.seat == seat) {
            Some(place) => {
                place.away_since = Some(self.since);
                SeatChange::Away
            }
            None => SeatChange::Left,
        };
        self.seat_changes.push((seat, change));
    }

    /// Makes a member of `application`, if it fits. Every peer comes to the same answer.
    fn admit(&mut self, application: &Application, policy: &Policy) {
        let fits = self.members.len() < MAX_MEMBERS
            && self.next_stay.number() < u32::MAX
            && self.rivals_of(application).next().is_none()
            && self.seats_short_for(application, policy) == 0;
        if !fits {
            return;
        }
        // A newcomer's first tick is neutral, so that its entity is in the snapshot that it waits for.
        let log_from = self.since + u32::from(self.seats_of(application).any(|own| own.is_none()));
        let players = (application.seated().iter()).zip(Vec::from_iter(self.seats_of(application)));
        let seats = players
            .map(|((key, it), own)| self.occupy(own, *key, it))
            .collect();
        let (peer, attempt) = (application.peer, application.attempt);
        self.members.push(Member {
            stay: self.next_stay,
            peer,
            attempt,
            saves: application.saves,
            seats,
            log_from,
        });
        self.next_stay = Stay::new(self.next_stay.number() + 1);
        if !application.seated().is_empty() {
            self.is_played = true;
            self.queue.0.retain(|it| it.key != application.key());
        }
    }

    fn occupy(&mut self, own: Option<Seat>, key: SeatKey, player: &[u8]) -> Seat {
        if let Some(place) = self.places.iter_mut().find(|place| Some(place.seat) == own) {
            place.away_since = None;
            if std::mem::replace(&mut place.key, key) != key {
                self.seat_changes
                    .push((place.seat, SeatChange::Rekeyed(key)));
            }
            // A player who is back within one change was never away, as the rules see it.
            let away = (place.seat, SeatChange::Away);
            match self.seat_changes.iter().position(|change| *change == away) {
                Some(away) => drop(self.seat_changes.remove(away)),
                None => self.seat_changes.push((place.seat, SeatChange::Returned)),
            }
            return place.seat;
        }
        let is_free = |seat: &Seat| self.places.iter().all(|place| place.seat != *seat);
        let free = (0..u8::MAX).map(Seat::new).find(is_free);
        let (seat, player) = (free.unwrap_or_default(), player.to_vec());
        self.places.push(Place {
            seat,
            key,
            away_since: None,
        });
        (self.seat_changes).push((seat, SeatChange::Joined { key, player }));
        seat
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::transport::Role;

    fn pair() -> Policy {
        Policy::new(&instep_core::Netplay::new().with_seats(2), 60, Role::Player)
    }

    fn application(peer: u64, key: u64) -> Application {
        Application {
            peer: PeerId::new(peer),
            players: vec![(SeatKey::new(key), Vec::new())],
            ..Application::default()
        }
    }

    fn changed(roster: &Roster, ended: Option<(u32, Cause)>, admitted: &[Application]) -> Roster {
        let at = roster.since + 10;
        let seal = |(stay, cause)| Seal {
            stay: Stay::new(stay),
            cause,
            written_through: at - 1,
        };
        let seals = ended.map(seal).into_iter().collect();
        let change = Change {
            parent: roster.id(),
            at,
            seals,
            admitted: admitted.to_vec(),
            ..Change::default()
        };
        roster.changed(&change, &pair()).unwrap()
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
        assert_eq!(full_room().changed(&change, &pair()), None);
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
        let stay = std::mem::replace(&mut roster.next_stay, Stay::new(289));
        roster.members.push(Member {
            stay,
            ..roster.members[0].clone()
        });
        assert!(!roster.is_well_formed());
    }
}
