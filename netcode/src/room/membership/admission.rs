//! Who may come in and who asks to go: the requests that a peer has heard, and the seats to free.

use std::time::Duration;

use instep_core::Seat;

use super::context::{Context, Effect};
use super::message::{Accusation, Denial, Request};
use super::waitlist::Waitlist;
use crate::Misconduct;
use crate::room::roster::{
    Application, Cause, MAX_MEMBERS, MOST_ADMITTED, Member, PeerId, Roster, Stay,
};

/// What can be told of an application from the roster.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Answer {
    Admissible,
    /// It has been admitted or withdrawn, or is an old one.
    Settled,
    Denied(Denial),
}

#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub struct Admission {
    requests: Vec<(Request, Duration)>,
    pub waitlist: Waitlist,
    /// When there last was no away seat.
    attended_at: Duration,
    /// When there last was no player: seats do not lapse in a room that nobody is in.
    empty_at: Duration,
}

impl Admission {
    pub fn new(now: Duration) -> Self {
        Self {
            requests: Vec::new(),
            waitlist: Waitlist::default(),
            attended_at: now,
            empty_at: now,
        }
    }

    /// Takes up a request, and tells whether it is news.
    pub fn add(&mut self, request: Request, now: Duration) -> bool {
        match request {
            Request::Stand(application) => {
                self.waitlist.add(application, now);
                return false;
            }
            Request::Leave(farewell) => self.waitlist.take_farewell(farewell.peer, now),
            _ => {}
        }
        let is_news = !self.has(&request);
        // An application lasts while it is repeated, and an accusation no longer for that.
        if is_news || matches!(request, Request::Join(_)) {
            self.requests.retain(|(old, _)| match (old, &request) {
                (Request::Join(old), Request::Join(new)) => {
                    old.peer != new.peer || old.attempt > new.attempt
                }
                (Request::Accuse(old), Request::Accuse(new)) => {
                    (old.stay, old.by) != (new.stay, new.by)
                }
                _ => true,
            });
            let has_room = self.requests.len() < 2 * MAX_MEMBERS;
            self.requests.extend(has_room.then_some((request, now)));
        }
        is_news
    }

    pub fn has(&self, request: &Request) -> bool {
        match request {
            Request::Stand(application) => self.waitlist.has(application),
            _ => self.requests().any(|known| known == request),
        }
    }

    /// Drops what has been granted, cannot be, or is no longer asked for. While this member
    /// `is_voting`, a change may yet admit one who has left.
    pub fn update(&mut self, roster: &Roster, is_voting: bool, cx: &mut Context<'_>) {
        if roster.away_seats().next().is_none() {
            self.attended_at = cx.facts.now;
        }
        if roster.player_count() == 0 {
            self.empty_at = cx.facts.now;
        }
        let mut requests = self.requests.clone();
        requests.retain(|(request, heard_at)| match request {
            Request::Join(application) => {
                cx.facts.since(*heard_at) < cx.policy.quiet
                    && self.answer(application, roster, cx) == Answer::Admissible
            }
            Request::Stand(_) => false,
            Request::Leave(farewell) => {
                is_voting
                    || roster.member_of_peer(farewell.peer).is_some()
                    || cx.facts.since(*heard_at) < cx.policy.unheard
            }
            Request::Accuse(it) => {
                let Some((accused, by)) = roster.member(it.stay).zip(roster.member(it.by)) else {
                    return false;
                };
                let is_heard = cx.is_me(accused) || cx.facts.unheard_for(accused) < cx.policy.quiet;
                let has_answered = is_heard && cx.facts.since(*heard_at) > cx.policy.unheard;
                if has_answered && !cx.is_me(by) && self.accusations(it.stay).count() == 1 {
                    cx.effects
                        .push(Effect::Name(by.peer, Misconduct::Accusation));
                }
                !has_answered
            }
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
        if earlier.is_some_and(|own| own.attempt >= application.attempt || cx.is_me(own))
            || self.farewell_of(application.peer).is_some()
        {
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

    /// Those that the next change can admit.
    pub fn applications(&self) -> impl Iterator<Item = &Application> {
        let all = self.requests().filter_map(|request| match request {
            Request::Join(application) => Some(application),
            _ => None,
        });
        all.take(MOST_ADMITTED)
    }

    pub fn farewell_of(&self, peer: PeerId) -> Option<&Request> {
        (self.requests()).find(|request| matches!(request, Request::Leave(it) if it.peer == peer))
    }

    fn accusations(&self, stay: Stay) -> impl Iterator<Item = Accusation> {
        self.requests().filter_map(move |request| match *request {
            Request::Accuse(it) if it.stay == stay => Some(it),
            _ => None,
        })
    }

    /// The requests that would end `member`'s stay for a cause of this kind; none if they fall short.
    ///
    /// One accuser is not enough, but a duellist need not play on with a rival that it ignores.
    pub fn grounds(&self, member: &Member, cause: Cause, roster: &Roster) -> Vec<Request> {
        let replaces = |request: &&Request| match request {
            Request::Join(it) if it.peer == member.peer => it.attempt > member.attempt,
            Request::Join(it) => roster.is_rival(member, it),
            _ => false,
        };
        let accusations = self.accusations(member.stay).map(Request::Accuse);
        match cause {
            Cause::Left => Vec::from_iter(self.farewell_of(member.peer).cloned()),
            Cause::Stood => {
                Vec::from_iter(self.waitlist.stand_of(member).cloned().map(Request::Stand))
            }
            Cause::Replaced => Vec::from_iter(self.requests().find(replaces).cloned()),
            Cause::Expelled(_)
                if self.accusations(member.stay).count() > 1 || roster.members.len() == 2 =>
            {
                accusations.take(2).collect()
            }
            _ => Vec::new(),
        }
    }

    /// Why the requests end `member`'s stay, if they do.
    pub fn ending(&self, member: &Member, roster: &Roster, cx: &Context<'_>) -> Option<Cause> {
        if self.farewell_of(member.peer).is_some() {
            Some(Cause::Left)
        } else if let Some(first) = self.accusations(member.stay).next()
            && cx.facts.unheard_for(member) > cx.policy.quiet
            && let cause = Cause::Expelled(first.misconduct)
            && !self.grounds(member, cause, roster).is_empty()
        {
            Some(cause)
        } else {
            let is_replaced = self.applications().any(|it| roster.is_rival(member, it));
            is_replaced.then_some(Cause::Replaced)
        }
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

    /// The lapsed seats: all if others have been here meanwhile or wait, or else those that applicants need.
    pub fn seats_to_release(&self, roster: &Roster, cx: &Context<'_>) -> Vec<Seat> {
        let short = |application| roster.seats_short_for(application, cx.policy);
        let most = match cx.facts.since(self.empty_at) > cx.policy.seat_held
            || !roster.queue.0.is_empty()
        {
            true => usize::MAX,
            false => self.applications().map(short).sum(),
        };
        self.lapsed(roster, cx).take(most).collect()
    }
}
