//! Saying farewell. An applicant says it too, as it may be admitted long after it has gone.

use std::time::Duration;

use super::context::{Context, Effect, End};
use super::message::{Farewell, Message};
use crate::room::roster::Wish;
use crate::transport::Role;

#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub struct Leaving {
    since: Duration,
    told_at: Option<Duration>,
}

impl Leaving {
    pub fn new(since: Duration) -> Self {
        let told_at = None;
        Self { since, told_at }
    }

    /// Tells every neighbour, as the coordinator may be out of reach.
    pub fn update(&mut self, cx: &mut Context<'_>) {
        let facts = cx.facts;
        let hearers = (facts.neighbours.iter()).filter(|it| it.role != Role::Spectator);
        if cx.is_spectator() && cx.application.wish != Wish::Wait
            || hearers.clone().next().is_none()
            || facts.since(self.since) > cx.policy.farewell
        {
            cx.effects.push(Effect::End(End::Left));
        } else if cx.is_due(&mut self.told_at, cx.policy.repeat / 4) {
            let farewell = Farewell::new(cx.application.peer, facts.keys);
            hearers.for_each(|it| cx.send(it.link, Message::Farewell(farewell)));
        }
    }
}
