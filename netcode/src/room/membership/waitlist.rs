//! What a peer has heard from those who ask for no seat now, and what follows for the queue.

use std::time::Duration;

use instep_core::SeatKey;

use super::context::Context;
use crate::room::roster::{
    Application, MAX_MEMBERS, MAX_QUEUE, Member, PeerId, Queue, Roster, Waiter, Wish,
};

#[derive(Clone, Debug, Default, PartialEq, Eq, Hash)]
pub struct Waitlist {
    /// The newest application of each such peer, and when it was last heard, in order of first hearing.
    heard: Vec<(Application, Duration)>,
    /// Only the coordinator hears from all, so nobody's silence counts from before this peer was that.
    coordinating_since: Duration,
    /// Who has a seat free for it, and since when.
    called: Option<(SeatKey, Duration)>,
}

impl Waitlist {
    pub fn add(&mut self, application: Application, now: Duration) {
        match self
            .heard
            .iter()
            .position(|it| it.0.peer == application.peer)
        {
            Some(at) if self.heard[at].0.attempt > application.attempt => {}
            Some(at) => self.heard[at] = (application, now),
            None if self.heard.len() < MAX_MEMBERS => self.heard.push((application, now)),
            None => {}
        }
    }

    pub fn has(&self, application: &Application) -> bool {
        self.heard.iter().any(|(known, _)| known == application)
    }

    pub fn take_farewell(&mut self, peer: PeerId, now: Duration) {
        for (application, heard_at) in self.heard.iter_mut().filter(|it| it.0.peer == peer) {
            (application.wish, application.attempt, *heard_at) = (Wish::Watch, u32::MAX, now);
        }
    }

    /// The application by which `member` gives up its stay.
    pub fn stand_of(&self, member: &Member) -> Option<&Application> {
        let mut all = self.heard.iter().map(|(application, _)| application);
        all.find(|it| {
            it.peer == member.peer && it.attempt > member.attempt && it.attempt < u32::MAX
        })
    }

    pub fn update(&mut self, roster: &Roster, is_coordinating: bool, cx: &Context<'_>) {
        let facts = &cx.facts;
        self.heard.retain(|(application, heard_at)| {
            let stay = roster.member_of_peer(application.peer);
            facts.since(*heard_at) < cx.policy.place_held
                && stay.is_none_or(|it| it.attempt <= application.attempt)
        });
        if !is_coordinating {
            self.coordinating_since = facts.now;
        }
        let next = roster.queue.next_for(roster.free_seats(cx.policy));
        let next = next.filter(|_| is_coordinating);
        if self.called.map(|(key, _)| key) != next {
            self.called = next.map(|key| (key, facts.now));
        }
    }

    /// Those who have lost their places: they gave them up, are gone, or did not come when called.
    pub fn to_unqueue(&self, roster: &Roster, cx: &Context<'_>) -> Vec<SeatKey> {
        let (facts, policy) = (&cx.facts, cx.policy);
        // One who gave up its place a while ago may have asked another coordinator for a new one.
        let heard = (self.heard.iter()).filter(|(it, heard_at)| {
            it.wish == Wish::Wait || facts.since(*heard_at) < policy.quiet
        });
        let has_lost = |&key: &SeatKey| {
            // Two tabs may have one key, and the place stays while either wants it.
            let mut own = heard.clone().filter(|it| it.0.key() == key).peekable();
            let is_gone = match own.peek() {
                Some(_) => own.all(|it| it.0.wish == Wish::Watch),
                None => facts.since(self.coordinating_since) > policy.place_held,
            };
            is_gone
                || (self.called)
                    .is_some_and(|(called, at)| called == key && facts.since(at) > policy.unheard)
        };
        let keys = roster.queue.0.iter().map(|waiter| waiter.key);
        keys.filter(has_lost).collect()
    }

    /// Those who are asking for a place. One that has a seat gets none until it has stood.
    pub fn to_queue(&self, roster: &Roster, cx: &Context<'_>) -> Queue {
        let asking = self.heard.iter().filter(|(application, heard_at)| {
            application.wish == Wish::Wait
                && cx.facts.since(*heard_at) < cx.policy.quiet
                && roster.queue.has_room_for(application.key())
                && (1..=cx.policy.seats.into()).contains(&application.players.len())
        });
        let waiters = asking.map(|(application, _)| Waiter {
            key: application.key(),
            seats: application.players.len() as u8,
            name: application.name.clone(),
        });
        Queue(waiters.take(MAX_QUEUE).collect())
    }

    /// Whether the queue alone calls for a change.
    pub fn has_news(&self, roster: &Roster, cx: &Context<'_>) -> bool {
        let is_unseated = |waiter: &Waiter| roster.seat_of(waiter.key).is_none();
        self.to_queue(roster, cx).0.iter().any(is_unseated)
            || !self.to_unqueue(roster, cx).is_empty()
    }
}
