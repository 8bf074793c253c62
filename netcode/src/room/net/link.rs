//! What is known of one neighbour.

use std::time::Duration;

use instep_core::Tick;

use super::hello::Nonce;
use super::round_trip::RoundTrip;
use super::wire::{Report, Status};
use crate::room::clock::ClockEstimate;
use crate::room::logs::{Feeding, Reach};
use crate::room::membership::{Neighbour, Relation};
use crate::room::roster::{PeerId, Stay};
use crate::session::limits::PacketRate;
use crate::transport::{Binding, Role};
use crate::{LinkId, Misconduct, Refusal};

/// After a change, a status is repeated this many times at short intervals, in case of loss.
const HASTY_STATUSES: u8 = 3;
const HASTY_PERIOD: Duration = Duration::from_millis(70);
/// A knock of three bytes is answered with a whole roster, so it is answered no oftener than this.
const ANSWER_PERIOD: Duration = Duration::from_millis(50);

#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub enum Greeting {
    #[default]
    Awaited,
    /// Its proof has come, but it may not have this peer's.
    Heard,
    Done,
    Refused {
        refusal: Refusal,
        is_settled: bool,
    },
    Banned(Misconduct),
}

#[derive(Default)]
pub struct Link {
    pub id: LinkId,
    pub greeting: Greeting,
    pub peer: Option<PeerId>,
    pub role: Role,
    pub name: String,
    pub binding: Option<Binding>,
    /// The nonce of its hello.
    pub(super) nonce: Option<Nonce>,
    /// Whether it has said that it ignores this peer.
    pub has_hung_up: bool,
    pub heard_at: Duration,
    pub is_alive: bool,
    /// What it said last.
    pub status: Status,
    pub relation: Relation,
    pub round_trip: RoundTrip,
    pub clock: ClockEstimate,
    pub feeding: Feeding,
    pub opened_at: Duration,
    pub(super) greeted_at: Option<Duration>,
    pub(super) owes_hello: bool,
    answered_at: Option<Duration>,
    pub status_sent_at: Option<Duration>,
    hasty_statuses: u8,
    /// The stamp of its newest status, and when that came.
    echo: Option<(u32, Duration)>,
    pub rate: PacketRate,
}

impl Link {
    pub fn is_greeted(&self) -> bool {
        matches!(self.greeting, Greeting::Heard | Greeting::Done)
    }

    pub fn neighbour(&self) -> Option<Neighbour> {
        Some(Neighbour {
            link: self.id,
            peer: self.peer?,
            role: self.role,
            standing: self.status.standing,
            is_gathering: self.status.is_gathering,
        })
    }

    /// Its confirmed tick, if it has a whole world.
    pub fn confirmed(&self) -> Option<Tick> {
        self.status.standing?.confirmed
    }

    pub fn member(&self) -> Option<Stay> {
        match self.relation {
            Relation::Member(stay) => Some(stay),
            _ => None,
        }
    }

    /// Whether it takes part in this peer's match, and forwards for others.
    pub fn is_relay(&self) -> bool {
        self.relation != Relation::Outsider && self.role != Role::Spectator
    }

    /// What it said last of the members of this peer's match, itself included.
    pub fn reports(&self) -> impl Iterator<Item = Report> {
        let (age, agreed) = (0, Tick::MAX);
        let own = self.member().map(|stay| Report { stay, age, agreed });
        let others = self.status.reports.iter().filter(|_| self.is_relay());
        others.copied().chain(own)
    }

    pub fn is_live_relay(&self) -> bool {
        self.is_alive && self.is_relay()
    }

    /// Counts a knock or a recall, and tells whether to answer it.
    pub fn hear_question(&mut self, now: Duration) -> bool {
        let is_due = self.answered_at.is_none_or(|at| now - at >= ANSWER_PERIOD);
        self.answered_at = is_due.then_some(now).or(self.answered_at);
        is_due
    }

    pub fn hasten_status(&mut self) {
        (self.status_sent_at, self.hasty_statuses) = (None, HASTY_STATUSES);
    }

    pub(super) fn is_status_due(&self, now: Duration, period: Duration) -> bool {
        // Until statuses have crossed, neither end knows the other for a member.
        let period = if self.hasty_statuses > 0 || self.is_alive && self.echo.is_none() {
            HASTY_PERIOD
        } else {
            period
        };
        self.is_greeted() && self.status_sent_at.is_none_or(|at| now - at >= period)
    }

    /// Stamps a status that is about to be sent over this link.
    pub(super) fn stamp(&mut self, status: Status, now: Duration) -> Status {
        (self.status_sent_at, self.hasty_statuses) =
            (Some(now), self.hasty_statuses.saturating_sub(1));
        // Without an echo the neighbour knows that it is not heard, and tries harder.
        let echo = self
            .echo
            .filter(|_| self.is_alive)
            .map(|(stamp, came_at)| stamp.wrapping_add(stamp_of(now - came_at)));
        Status {
            stamp: stamp_of(now),
            echo,
            ..status
        }
    }

    /// Takes a status, and tells whether it is the newest.
    pub fn take_status(&mut self, status: Status, now: Duration, tick_rate: u32) -> bool {
        if self
            .echo
            .is_some_and(|(newest, _)| status.stamp.wrapping_sub(newest).cast_signed() < 0)
        {
            return false;
        }
        if !self.is_alive || self.echo.is_none() || status.echo.is_none() {
            self.hasten_status();
            self.feeding.wake(now);
        }
        (self.greeting, self.echo, self.is_alive) =
            (Greeting::Done, Some((status.stamp, now)), true);
        let sample = status.echo.map(|echo| {
            Duration::from_millis(stamp_of(now).wrapping_sub(echo).cast_signed().max(0) as u64)
        });
        // A status that was held up says little about its sender's clock.
        let timely = sample.filter(|&sample| self.round_trip.add(sample));
        match (status.clock, timely) {
            (Some(reading), Some(round_trip)) => {
                self.clock
                    .add(reading, now.saturating_sub(round_trip / 2), tick_rate)
            }
            (Some(_), None) => {}
            (None, _) => self.clock.clear(),
        }
        self.role = match self.role {
            Role::Host => Role::Host,
            _ if status.is_watching => Role::Spectator,
            _ => Role::Player,
        };
        self.status = status;
        true
    }
}

fn stamp_of(time: Duration) -> u32 {
    time.as_millis() as u32
}

/// The open links, in order of id.
#[derive(Default)]
pub struct Links {
    pub all: Vec<Link>,
}

impl Links {
    fn position(&self, id: LinkId) -> Result<usize, usize> {
        self.all.binary_search_by_key(&id, |link| link.id)
    }

    pub fn open(&mut self, id: LinkId, now: Duration) {
        if let Err(at) = self.position(id) {
            let link = Link {
                id,
                heard_at: now,
                opened_at: now,
                hasty_statuses: HASTY_STATUSES,
                ..Link::default()
            };
            self.all.insert(at, link);
        }
    }

    pub fn get(&self, id: LinkId) -> Option<&Link> {
        self.position(id).ok().map(|at| &self.all[at])
    }

    pub fn get_mut(&mut self, id: LinkId) -> Option<&mut Link> {
        self.position(id).ok().map(|at| &mut self.all[at])
    }

    /// The newest working link to `peer`.
    pub fn of_peer(&self, peer: PeerId) -> Option<&Link> {
        (self.all.iter()).rfind(|link| link.peer == Some(peer) && link.is_alive)
    }

    pub fn relays(&self) -> impl Iterator<Item = &Link> + Clone {
        self.all.iter().filter(|link| link.is_live_relay())
    }

    /// The links to those whom this peer plays with, or would.
    pub fn rivals(&self) -> impl Iterator<Item = &Link> {
        let has_match = self.relays().next().is_some();
        self.all.iter().filter(move |link| {
            link.is_alive && link.role != Role::Spectator && (link.is_relay() || !has_match)
        })
    }

    /// The round trip of the slowest of those, and its jitter.
    pub fn slowest(&self) -> Option<(Duration, Duration)> {
        let trips = self.rivals().map(|link| &link.round_trip);
        (trips.filter_map(|trip| Some((trip.measured()?, trip.jitter())))).max()
    }

    /// How far away the other members are, through relays too. In a crowd the farthest quarter is
    /// left out, so that one bad link does not set everybody's lag.
    pub fn reach(&self) -> Reach {
        let reach = |link: &Link| {
            // A spectator takes all logs from one member, but would not as a player.
            let is_near = |stay: &Stay| self.relays().any(|it| it.member() == Some(*stay));
            let beyond = &link.status.few_neighbours;
            let is_needless = !beyond.is_empty() && beyond.iter().all(is_near);
            let onward = link.status.reach_ms * u16::from(link.feeding.is_relay() && !is_needless);
            link.round_trip.reach(Duration::from_millis(onward.into()))
        };
        let mut reaches: smallvec::SmallVec<[Reach; 32]> = self.rivals().map(reach).collect();
        reaches.sort_unstable();
        reaches
            .get(reaches.len() * 3 / 4)
            .copied()
            .unwrap_or_default()
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_link_may_send_4000_packets_at_once_and_2000_a_second() {
        let taken = |earlier: usize, later: Duration| {
            let mut link = Link::default();
            assert!((0..earlier).all(|_| link.rate.allows(Duration::ZERO)));
            (0..10_000).take_while(|_| link.rate.allows(later)).count()
        };
        assert_eq!(taken(0, Duration::from_secs(60)), 4000);
        assert_eq!(taken(4000, Duration::from_secs(1)), 2000);
    }
}
