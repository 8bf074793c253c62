//! A peer outside any match: it knocks until it is let in, refused, or should start one itself.

use std::time::Duration;

use instep_core::Pacing;

use super::net::{Greeting, Link, Message, Net, Verdict};
use super::roster::{Application, MAX_MEMBERS};
use super::{RoomConfig, SeatToken};
use crate::transport::Role;
use crate::{LinkId, Refusal};

const KNOCK_PERIOD: Duration = Duration::from_millis(100);
/// After this long at one door, another is tried.
const PATIENCE: Duration = Duration::from_millis(1500);
/// With no match in sight for this long, there is none to join.
const STRANDED_AFTER: Duration = Duration::from_secs(3);

pub enum Outcome {
    /// Start a match with these others.
    Found(Vec<Application>),
    Refused(Refusal),
}

#[derive(Default)]
pub struct Seeker {
    pub attempt: u32,
    /// Whether this peer has a world to go on from.
    has_fallback: bool,
    /// Whether there seems to be nobody to join.
    may_found: bool,
    door: Option<LinkId>,
    /// Whether the door is of the side that this peer chose, and should not be changed lightly.
    door_is_chosen: bool,
    door_since: Duration,
    knocked_at: Option<Duration>,
    door_seen_at: Option<Duration>,
    /// When the first and the latest of an unbroken run of such verdicts came.
    seat_in_use: Option<(Duration, Duration)>,
    /// Whether there is known to be a match to return to.
    was_sent_on: bool,
    is_full: bool,
    /// Those who wait with this peer for its match to start.
    gathered: Vec<(Application, Duration)>,
}

impl Seeker {
    pub fn again(attempt: u32, door: Option<LinkId>, has_fallback: bool, now: Duration) -> Self {
        Self {
            attempt,
            has_fallback,
            door,
            door_is_chosen: door.is_some(),
            was_sent_on: door.is_some(),
            door_since: now,
            ..Self::default()
        }
    }

    /// A peer that has been in a match knows better than its transport.
    pub fn nobody_to_join(&mut self) {
        self.may_found |= self.attempt == 0;
    }

    pub fn is_founding(&self, config: &RoomConfig) -> bool {
        self.may_found && config.role != Role::Spectator
    }

    pub fn take_verdict(&mut self, verdict: Verdict, config: &mut RoomConfig, net: &Net) {
        if let Verdict::Full = verdict {
            self.is_full = true;
            return;
        }
        let since = self
            .seat_in_use
            .filter(|&(_, latest)| net.now - latest < PATIENCE / 2)
            .map_or(net.now, |(since, _)| since);
        self.seat_in_use = Some((since, net.now));
        // After a reload the old stay falls quiet. If it does not, the token was copied, as when a
        // tab is duplicated, and this peer is another player.
        if net.now - since > net.pace.quiet * 3 + PATIENCE {
            config.token = SeatToken::derived(config.token, config.entropy);
            (self.attempt, self.seat_in_use) = (self.attempt + 1, None);
        }
    }

    pub fn take_knock(&mut self, application: Application, now: Duration) {
        self.gathered
            .retain(|(known, _)| known.peer != application.peer);
        if self.gathered.len() < MAX_MEMBERS {
            self.gathered.push((application, now));
        }
    }

    pub fn advance(&mut self, config: &RoomConfig, net: &mut Net) -> Option<Outcome> {
        if self.is_full {
            return Some(Outcome::Refused(Refusal::Full {
                seats: config.rules.netplay().seats(),
            }));
        }
        self.choose_door(config, net);
        let unanswered_for = net.now - *self.door_seen_at.get_or_insert(net.now);
        if let Some(door) = self.door {
            self.door_seen_at = Some(net.now);
            if self
                .knocked_at
                .is_none_or(|at| net.now - at >= KNOCK_PERIOD)
            {
                self.knocked_at = Some(net.now);
                net.send(
                    door,
                    &Message::Knock(
                        (config.role != Role::Spectator).then(|| config.application(self.attempt)),
                    ),
                );
            }
            return None;
        }
        if self.attempt == 0 && net.links.len() == 0 {
            self.door_seen_at = None;
        }
        if let Some(refusal) = self
            .refusal(config, net)
            .filter(|_| unanswered_for > PATIENCE)
        {
            return Some(Outcome::Refused(refusal));
        }
        self.may_found |= self.is_stranded(config, net, unanswered_for);
        self.gathered
            .retain(|(_, heard_at)| net.now - *heard_at < PATIENCE);
        let players = config.players.len()
            + self
                .gathered
                .iter()
                .map(|(other, _)| other.players.len())
                .sum::<usize>();
        (self.is_founding(config) && (self.has_fallback || players >= usize::from(config.gather)))
            .then(|| Outcome::Found(self.gathered.drain(..).map(|(other, _)| other).collect()))
    }

    fn choose_door(&mut self, config: &RoomConfig, net: &Net) {
        let has_match = net.links.iter().any(Link::is_doorway);
        let defers_to = |link: &Link| {
            link.is_alive
                && link.is_founding
                && !(self.is_founding(config) && link.peer > Some(net.me))
        };
        let doors = net
            .links
            .iter()
            .filter(|link| {
                if has_match {
                    link.is_doorway()
                } else {
                    defers_to(link)
                }
            })
            .map(|link| link.id);
        let patience = PATIENCE * if self.door_is_chosen { 4 } else { 1 };
        if doors.clone().any(|door| Some(door) == self.door) && net.now - self.door_since < patience
        {
            return;
        }
        let next = doors
            .clone()
            .find(|&door| Some(door) > self.door)
            .or(doors.clone().next());
        (
            self.door,
            self.door_is_chosen,
            self.door_since,
            self.knocked_at,
        ) = (next, false, net.now, None);
    }

    /// Why the room that is there will not have this newcomer.
    fn refusal(&self, config: &RoomConfig, net: &Net) -> Option<Refusal> {
        net.links.iter().find_map(|link| match &link.greeting {
            Greeting::Refused {
                refusal,
                is_settled: true,
            } if self.attempt == 0 && !self.is_founding(config) => Some(refusal.clone()),
            _ => None,
        })
    }

    /// Whether waiting is pointless: this peer has a world to go on from, or is the first of
    /// several that all wait.
    fn is_stranded(&self, config: &RoomConfig, net: &Net, unanswered_for: Duration) -> bool {
        let waits_for_carrier = self.was_sent_on
            && config.rules.netplay().pacing() == Pacing::Turns
            && !net.links.iter().any(|link| link.is_alive);
        let mut others = net
            .links
            .iter()
            .filter(|link| link.is_alive && link.role != Role::Spectator)
            .peekable();
        let is_first = (others.peek().is_some() || self.attempt > 0)
            && others.all(|link| link.peer > Some(net.me));
        // One that has a world gets a head start on those that would begin anew.
        let patience = if self.has_fallback {
            STRANDED_AFTER
        } else {
            STRANDED_AFTER * 2
        };
        unanswered_for > patience && (self.has_fallback || is_first) && !waits_for_carrier
    }
}
