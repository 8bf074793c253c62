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
//! | `admission` | who may come in, and which seats are freed |
//! | `voter`, `summons`, `round`, `agreement` | the next roster |
//! | `lineage` | what each neighbour is, and which changes it lacks |
//! | `verdict` | which of two histories goes on |
//! | `joiner`, `leaving`, `joined` | the states of a peer |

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
mod summons;
mod verdict;
mod voter;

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
pub use self::verdict::{Claim, Strength};
use super::policy::Policy;
use super::roster::{Application, Roster, Start, Stay};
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
            let founders = Vec::from_iter([self.application.clone()].into_iter().chain(gathered));
            self.enter(Roster::found(start, &founders, &self.policy), now);
        }
    }

    /// Takes the roster of a match to follow, and tells whether it was wanted.
    pub fn enter(&mut self, roster: Roster, now: Duration) -> bool {
        let State::Joining(joiner) = &mut self.state else {
            return false;
        };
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
            ) => joiner.take_application(application, facts.now),
            (State::Joining(joiner), Message::Farewell(_)) => joiner.forget(from.peer),
            _ => {}
        })
    }

    /// Does what is due.
    pub fn update(&mut self, facts: Facts<'_>) -> Vec<Effect> {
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
            self.reapply(self.application.clone());
            self.state = State::Joining(Joiner {
                may_found: must_found,
                must_found,
                door: joined.door,
                hopeful_at: facts.now,
                ..Joiner::default()
            });
        }
        effects
    }
}
