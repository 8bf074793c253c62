//! Who may come in and who asks to go: the requests that a peer has heard, and the seats to free.

use std::time::Duration;

use instep_core::Seat;

use super::context::Context;
use super::message::{Denial, Request};
use crate::room::roster::{Application, Cause, MAX_MEMBERS, Member, Roster, Stay};

/// What can be told of an application from the roster.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Answer {
    Admissible,
    /// It has been admitted, or is an old one.
    Settled,
    Denied(Denial),
}

#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub struct Admission {
    requests: Vec<(Request, Duration)>,
    /// When there last was no away seat.
    attended_at: Duration,
    /// When there last was no player: seats do not lapse in a room that nobody is in.
    empty_at: Duration,
}

impl Admission {
    pub fn new(now: Duration) -> Self {
        Self {
            requests: Vec::new(),
            attended_at: now,
            empty_at: now,
        }
    }

    /// Takes up a request, and tells whether it is news.
    pub fn add(&mut self, request: Request, now: Duration) -> bool {
        let is_news = self.requests().all(|known| *known != request);
        self.requests.retain(|(old, _)| match (old, &request) {
            (Request::Join(old), Request::Join(new)) => {
                old.peer != new.peer || old.attempt > new.attempt
            }
            (Request::End(old, _), Request::End(new, _)) => old != new,
            _ => true,
        });
        if self.requests.len() < 2 * MAX_MEMBERS {
            self.requests.push((request, now));
        }
        is_news
    }

    /// Drops what has been granted, cannot be, or is no longer asked for.
    pub fn update(&mut self, roster: &Roster, cx: &Context<'_>) {
        if roster.away_seats().next().is_none() {
            self.attended_at = cx.facts.now;
        }
        if roster.player_count() == 0 {
            self.empty_at = cx.facts.now;
        }
        let mut requests = std::mem::take(&mut self.requests);
        requests.retain(|(request, heard_at)| match request {
            Request::Join(application) => {
                cx.facts.since(*heard_at) < cx.policy.quiet
                    && self.answer(application, roster, cx) == Answer::Admissible
            }
            Request::End(stay, _) => roster.member(*stay).is_some(),
        });
        self.requests = requests;
    }

    pub fn answer(&self, application: &Application, roster: &Roster, cx: &Context<'_>) -> Answer {
        let is_playing = |rival: &Member| {
            rival.peer != application.peer
                && (cx.is_me(rival) || cx.facts.unheard_for(rival) < cx.policy.quiet)
        };
        let earlier = roster.member_of_peer(application.peer);
        let short = roster.seats_short_for(application, cx.policy);
        if earlier.is_some_and(|own| own.attempt >= application.attempt || cx.is_me(own)) {
            Answer::Settled
        } else if roster.rivals_of(application).any(is_playing) {
            Answer::Denied(Denial::SeatInUse)
        } else if roster.members.len() >= MAX_MEMBERS || short > self.lapsed(roster, cx).count() {
            Answer::Denied(Denial::Full)
        } else {
            Answer::Admissible
        }
    }

    pub fn requests(&self) -> impl Iterator<Item = &Request> {
        self.requests.iter().map(|(request, _)| request)
    }

    pub fn applications(&self) -> impl Iterator<Item = &Application> {
        self.requests().filter_map(|request| match request {
            Request::Join(application) => Some(application),
            Request::End(..) => None,
        })
    }

    /// The stays that the requests would end, and why.
    pub fn endings(&self, roster: &Roster) -> Vec<(Stay, Cause)> {
        let mut endings = Vec::new();
        for request in self.requests() {
            match request {
                Request::End(stay, cause) => endings.insert(0, (*stay, *cause)),
                Request::Join(application) => {
                    let rivals = roster.rivals_of(application);
                    endings.extend(rivals.map(|rival| (rival.stay, Cause::Replaced)));
                }
            }
        }
        endings
    }

    /// The seats whose players have been away for longer than the game holds them.
    fn lapsed(&self, roster: &Roster, cx: &Context<'_>) -> impl Iterator<Item = Seat> {
        let (facts, held) = (&cx.facts, cx.policy.seat_held);
        let lapsed = roster.away_seats().filter(move |&(_, since)| {
            // The ticks of a match that pauses say nothing of the time.
            match cx.policy.pause {
                Some(_) => facts.since(self.attended_at) > held,
                None => facts.clock.since(since) > cx.policy.ticks(held),
            }
        });
        lapsed.map(|(seat, _)| seat)
    }

    /// The lapsed seats: all if others have been here meanwhile, or else those that applicants need.
    pub fn seats_to_release(&self, roster: &Roster, cx: &Context<'_>) -> Vec<Seat> {
        let short = |application| roster.seats_short_for(application, cx.policy);
        let most = match cx.facts.since(self.empty_at) > cx.policy.seat_held {
            true => usize::MAX,
            false => self.applications().map(short).sum(),
        };
        self.lapsed(roster, cx).take(most).collect()
    }
}
