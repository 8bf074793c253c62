//! Who is in the room, and which history holds.
//!
//! [`Membership`] is one plain value. Messages, the time and a few [`Facts`] go in, and [`Effect`]s
//! come out. It knows nothing of worlds, packets or snapshots, so every order of its events can be
//! tried. Each module uses only those above it:
//!
//! | Module | Decides |
//! |---|---|
//! | `message`, `context` | what goes in and out |
//! | `liveness` | who has fallen silent |
//! | `waitlist`, `admission` | who is in the queue; who may come in, and which seats are freed |
//! | `voter`, `summons`, `round`, `agreement` | the next roster |
//! | `lineage` | what each neighbour is, and which changes it lacks |
//! | `verdict` | which of two histories goes on |
//! | `joiner`, `leaving`, `joined` | the states of a peer |
//! | `seating` | whether to ask for a seat, a place in the queue, or neither |

mod admission;
mod agreement;
mod context;
mod joined;
mod joiner;
mod leaving;
mod lineage;
mod liveness;
mod message;
mod round;
mod seating;
mod summons;
mod verdict;
mod voter;
mod waitlist;

use std::time::Duration;

use self::context::Context;
pub use self::context::{Effect, End, Facts, Neighbour, Progress, Standing};
pub use self::joined::Joined;
use self::joiner::Joiner;
use self::leaving::Leaving;
pub use self::lineage::{FEW_LINKS, Lineage, Relation};
#[cfg(test)]
pub use self::message::Promise;
pub use self::message::{
    Accusation, Body, Farewell, Message, Prepare, Request, RosterMessage, Vote,
};
use self::seating::Seating;
pub use self::verdict::{Claim, Strength};
use super::policy::Policy;
use super::roster::{Application, Roster, Start, Stay, Waiter, Wish};
use crate::Misconduct;
use crate::transport::Role;

#[derive(Clone, Debug, PartialEq, Eq, Hash)]
enum State {
    Joining(Joiner),
    Joined(Box<Joined>),
    /// From no match.
    Leaving(Leaving),
    Gone,
}

#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub struct Membership {
    pub policy: Policy,
    application: Application,
    state: State,
    seating: Seating,
}

impl Membership {
    /// A peer that looks for a match. One that it starts waits for `gather` players.
    pub fn new(policy: Policy, application: Application, gather: u8, has_save: bool) -> Self {
        let must_found = has_save && policy.role == Role::Host;
        let joiner = Joiner {
            may_found: must_found,
            must_found,
            gather,
            ..Joiner::default()
        };
        Self {
            seating: Seating {
                wants_seat: policy.role == Role::Player,
                gives_up: false,
            },
            policy,
            application,
            state: State::Joining(joiner),
        }
    }

    pub fn application(&self) -> &Application {
        &self.application
    }

    /// Applies anew, for other players.
    pub fn reapply(&mut self, application: Application) {
        let attempt = self.application.attempt.saturating_add(1);
        self.application = Application {
            attempt,
            ..application
        };
    }

    /// Whether the player has a seat and keeps it, or wants one.
    pub fn wants_seat(&self) -> bool {
        self.seating.wants_seat
    }

    /// Asks for a seat, and waits in the queue if there is none; or else gives either up.
    pub fn set_wants_seat(&mut self, wants_seat: bool) {
        if self.policy.role != Role::Host && self.seating.wants_seat != wants_seat {
            (self.seating.wants_seat, self.seating.gives_up) = (wants_seat, !wants_seat);
            self.policy.queues = true;
        }
    }

    /// Goes to the back of the queue, if that lets in somebody who waits.
    pub fn end_turn(&mut self) {
        let Some(joined) = self.joined().filter(|it| it.last_tick.is_none()) else {
            return;
        };
        let (queue, free) = (
            &joined.roster().queue,
            joined.roster().free_seats(&self.policy),
        );
        // One who has a seat free for it already needs none.
        let left = queue.seats_left_for(self.application.key(), free);
        let with_own = left + self.application.players.len();
        let needs_more =
            |waiter: &&Waiter| queue.seats_left_for(waiter.key, free) < usize::from(waiter.seats);
        if (queue.0.iter().filter(needs_more)).any(|it| usize::from(it.seats) <= with_own) {
            (self.seating.gives_up, self.policy.queues) = (true, true);
        }
    }

    /// Brings the application and the role in line with what the player wants.
    fn reconsider(&mut self, facts: &Facts<'_>) {
        let own = &mut self.application;
        let is_member = match &mut self.state {
            _ if self.policy.role == Role::Host => return,
            State::Joined(joined) if !joined.is_leaving() => {
                if let Some(wish) = self.seating.revise(own, joined, &self.policy, facts) {
                    (own.wish, own.attempt) = (wish, own.attempt.saturating_add(1));
                    own.last_tick = joined.last_tick.unwrap_or_default();
                    joined.door.hasten();
                    joined.asked_at = None;
                }
                joined.me.is_some()
            }
            State::Joining(_) => {
                own.wish = if self.seating.wants_seat {
                    Wish::Join
                } else {
                    Wish::Watch
                };
                false
            }
            _ => return,
        };
        self.policy.role = match is_member || own.wish.is_to_stay() {
            true => Role::Player,
            false => Role::Spectator,
        };
    }

    pub fn joined(&self) -> Option<&Joined> {
        match &self.state {
            State::Joined(joined) => Some(joined),
            _ => None,
        }
    }

    pub fn is_gone(&self) -> bool {
        self.state == State::Gone
    }

    /// Whether this peer will start a match, once its players are there.
    pub fn is_gathering(&self) -> bool {
        matches!(&self.state, State::Joining(joiner) if joiner.may_found)
    }

    /// Whether this peer has never been in a match, and has none in sight.
    pub fn is_shut_out(&self) -> bool {
        self.application.attempt == 0
            && matches!(&self.state, State::Joining(joiner) if !joiner.may_found && !joiner.has_door())
    }

    /// Says that nobody came before this peer. One that has been in a match knows better.
    pub fn nobody_to_join(&mut self) {
        if let State::Joining(joiner) = &mut self.state {
            joiner.may_found |=
                self.application.attempt == 0 && self.policy.role != Role::Spectator;
        }
    }

    /// Starts a match with those who wait for it, in answer to [`Effect::Found`].
    pub fn found(&mut self, start: &Start, now: Duration) {
        if let State::Joining(joiner) = &self.state {
            // The others must see the roster first, as a seat of the save may be theirs.
            let is_known = |it: &&Application| {
                let has_seat = |(key, _): &(_, _)| start.seats.iter().any(|seat| seat.1 == *key);
                start.seats.is_empty() || it.players.iter().all(has_seat)
            };
            let gathered = joiner
                .gathered
                .iter()
                .map(|(other, _)| other)
                .filter(is_known)
                .cloned();
            let mut founders =
                Vec::from_iter([self.application.clone()].into_iter().chain(gathered));
            let mut roster = Roster::found(start, &founders, &self.policy);
            // With every seat held for another, it keeps the match alive and waits for one.
            if self.policy.queues && roster.member_of_peer(self.application.peer).is_none() {
                (self.application.wish, founders[0].wish) = (Wish::Wait, Wish::Wait);
                roster = Roster::found(start, &founders, &self.policy);
            }
            self.enter(roster, now);
        }
    }

    /// Takes the roster of a match to follow, and tells whether it was wanted.
    pub fn enter(&mut self, roster: Roster, now: Duration) -> bool {
        let State::Joining(joiner) = &mut self.state else {
            return false;
        };
        self.policy.queues |= roster.queue.place_of(self.application.key()).is_some();
        let door = std::mem::take(&mut joiner.door);
        self.state = State::Joined(Box::new(Joined::new(roster, &self.application, door, now)));
        true
    }

    /// Says that this peer has been frozen.
    pub fn wake(&mut self, now: Duration) {
        if let State::Joined(joined) = &mut self.state {
            joined.wake(now);
        }
    }

    /// Asks the room to go on without a member that broke the protocol.
    pub fn accuse(&mut self, stay: Stay, misconduct: Misconduct, facts: Facts<'_>) {
        self.act(facts, |state, cx| {
            if let State::Joined(joined) = state {
                joined.accuse(stay, misconduct, cx);
            }
        });
    }

    /// Gives up this peer's seats. It is gone after [`End::Left`].
    pub fn leave(&mut self, now: Duration) {
        match &mut self.state {
            State::Joined(joined) => joined.leave(now),
            State::Joining(_) => self.state = State::Leaving(Leaving::new(now)),
            _ => {}
        }
    }

    /// Goes without a word.
    pub fn end(&mut self) {
        self.state = State::Gone;
    }

    pub fn handle(&mut self, from: &Neighbour, message: Message, facts: Facts<'_>) -> Vec<Effect> {
        if let Message::Knock {
            application: Some(application),
            ..
        } = &message
            && !(application.peer == from.peer && application.is_authentic(facts.keys))
        {
            return vec![Effect::Ban(from.link, Misconduct::Impersonation)];
        }
        self.act(facts, |state, cx| match (state, message) {
            (State::Joined(joined), message) => joined.handle(from, message, cx),
            (
                State::Joining(joiner),
                Message::Knock {
                    application: Some(application),
                    ..
                },
            ) if application.wish.is_to_stay() => joiner.take_application(application, facts.now),
            (State::Joining(joiner), Message::Farewell(_)) => joiner.forget(from.peer),
            _ => {}
        })
    }

    /// Does what is due.
    pub fn update(&mut self, facts: Facts<'_>) -> Vec<Effect> {
        self.reconsider(&facts);
        self.act(facts, |state, cx| match state {
            State::Joining(joiner) => joiner.update(cx),
            State::Joined(joined) => joined.update(cx),
            State::Leaving(leaving) => leaving.update(cx),
            State::Gone => {}
        })
    }

    /// Lets the present state act, and moves to the state that its last effect calls for.
    fn act(
        &mut self,
        facts: Facts<'_>,
        act: impl FnOnce(&mut State, &mut Context<'_>),
    ) -> Vec<Effect> {
        let mut effects = Vec::new();
        let mut cx = Context {
            facts,
            policy: &self.policy,
            application: &self.application,
            effects: &mut effects,
        };
        act(&mut self.state, &mut cx);
        if let Some(last @ (Effect::Rejoin(_) | Effect::End(_))) = cx.effects.last()
            && let State::Joined(joined) = std::mem::replace(&mut self.state, State::Gone)
            && let Effect::Rejoin(winner) = last
        {
            if let Some(leaving) = joined.leaving {
                self.state = State::Leaving(leaving);
                return effects;
            }
            // Other orphans would only let it in again, to follow nobody.
            let is_heir = winner.is_none() && facts.is_whole && self.policy.role == Role::Host;
            let must_found = is_heir && joined.is_orphaned(&cx);
            // One who only watched is likelier to have lost its own link than all the players theirs.
            let patience = 2 * self.policy.unheard * cx.is_spectator().into();
            self.reapply(self.application.clone());
            self.state = State::Joining(Joiner {
                may_found: must_found,
                must_found,
                door: joined.door,
                hopeful_at: facts.now + patience,
                ..Joiner::default()
            });
        }
        effects
    }
}
