//! Agreeing on the next roster: a member votes, and coordinates while it is the oldest in good
//! standing. All of this lasts as long as one roster.

use std::time::Duration;

use instep_core::{Seat, Tick};

use super::admission::Admission;
use super::context::{Context, Effect, MOST_HOPS};
use super::liveness::{Liveness, pause_for};
use super::message::{Body, Prepare, Request, RosterMessage, Vote};
use super::round::{self, Round};
use super::summons::Summons;
use super::voter::{Voter, held_through};
use crate::room::probe::{Bug, Mark};
use crate::room::roster::{Application, Ballot, Cause, Change, Member, Roster, Stay, Wish};
use crate::{LinkId, Misconduct};

/// How many stand by one change, whose call has to fit their applications in a packet.
const MOST_STANDING: usize = 2;

/// What an agreement is about, and what it goes by.
pub struct Agenda<'a> {
    pub me: Option<Stay>,
    pub roster: &'a Roster,
    pub admission: &'a Admission,
    pub liveness: &'a mut Liveness,
}

impl Agenda<'_> {
    fn seats_to_release(&self, cx: &Context<'_>) -> Vec<Seat> {
        self.admission.seats_to_release(self.roster, cx)
    }

    pub fn post(&self, to: Stay, body: Body, cx: &mut Context<'_>) {
        let message = RosterMessage {
            roster: self.roster.id(),
            to,
            hops: MOST_HOPS,
            body,
        };
        cx.effects.push(Effect::Route(message, None));
    }
}

#[derive(Clone, Debug, Default, PartialEq, Eq, Hash)]
pub struct Agreement {
    pub voter: Voter,
    pub coordinator: Option<Stay>,
    /// When the coordinator was last told of the requests.
    pub passed_on_at: Option<Duration>,
    round: Option<Round>,
    highest: Ballot,
    /// Whether somebody is bound to a ballot that may never finish.
    is_unfinished: bool,
    unresponsive: Vec<Stay>,
    summons: Summons,
    /// When this roster was first worked on.
    began_at: Option<Duration>,
}

impl Agreement {
    /// Takes a vote, which came by `link` unless it is this member's own.
    pub fn take(
        &mut self,
        from: Stay,
        vote: Vote,
        link: Option<LinkId>,
        agenda: &mut Agenda<'_>,
        cx: &mut Context<'_>,
    ) {
        let answer = match (vote, &mut self.round) {
            (Vote::Prepare(call), _) if call.ballot.proposer == from => {
                self.answer_call(from, &call, agenda, cx)
            }
            (Vote::Propose(change), _) if change.ballot.proposer == from => {
                self.answer_proposal(change, link, agenda, cx)
            }
            (Vote::Promise(promise), Some(round)) => {
                round.take_promise(from, &promise, cx);
                let ends = round.call.ending.iter().zip(promise.ends);
                fetch_missing(ends.map(|(&(stay, _), end)| (stay, end)), link, agenda, cx);
                None
            }
            (Vote::Accept(ballot), Some(round)) => {
                round.take_acceptance(from, ballot);
                None
            }
            (Vote::Object(ballot), Some(round)) if round.call.ballot == ballot => {
                agenda.liveness.listen(cx.facts.now);
                None
            }
            (Vote::Summon, _) => Some(Vote::Answer),
            (Vote::Answer, _) => {
                self.summons.take_answer(from, cx.facts.now);
                self.unresponsive.retain(|&stay| stay != from);
                None
            }
            (Vote::Bound(ballot), _) => {
                (self.highest, self.is_unfinished) = (self.highest.max(ballot), true);
                None
            }
            _ => None,
        };
        if let Some(answer) = answer {
            self.vote(&[from], answer, agenda, cx);
        }
    }

    fn vote(&mut self, to: &[Stay], vote: Vote, agenda: &mut Agenda<'_>, cx: &mut Context<'_>) {
        let (Some(me), mut signed) = (agenda.me, None) else {
            return;
        };
        for &stay in to {
            if stay == me {
                self.take(me, vote.clone(), None, agenda, cx);
            } else {
                let sign = || vote.clone().signed(me, agenda.roster.id(), cx.facts.keys);
                agenda.post(stay, signed.get_or_insert_with(sign).clone(), cx);
            }
        }
    }

    fn answer_call(
        &mut self,
        from: Stay,
        call: &Prepare,
        agenda: &Agenda<'_>,
        cx: &mut Context<'_>,
    ) -> Option<Vote> {
        // Behind a host, this member may be the only one that heard a farewell. The caller calls anew.
        let silent = call.ending.iter().filter(|it| it.1 == Cause::Silent);
        let mut farewells = silent.filter_map(|&(stay, _)| {
            agenda
                .admission
                .farewell_of(agenda.roster.member(stay)?.peer)
        });
        let promised = self.voter.promised;
        if promised != Some(call.ballot) || self.voter.ending != call.ending {
            if let Some(news) = farewells.next() {
                agenda.post(from, Body::Request(news.clone()), cx);
                return None;
            }
            let wronged = call
                .ending
                .iter()
                .filter(|&&it| !self.may_end(it, from, agenda, cx));
            if wronged.count() > 0 {
                cx.mark(Mark::DropRefused);
                return Some(Vote::Object(call.ballot));
            }
        }
        let Some(promise) = self.voter.promise(call, agenda.roster, cx) else {
            return promised.map(Vote::Bound);
        };
        if promised.is_some_and(|ballot| ballot.proposer != from) {
            cx.mark(Mark::CoordinatorChanged);
        }
        self.highest = self.highest.max(call.ballot);
        Some(Vote::Promise(promise))
    }

    /// Whether this member has grounds of its own to end a stay, as `caller` asks. An accused member
    /// answers by being heard.
    fn may_end(
        &mut self,
        (stay, cause): (Stay, Cause),
        caller: Stay,
        agenda: &Agenda<'_>,
        cx: &mut Context<'_>,
    ) -> bool {
        let roster = agenda.roster;
        let Some((member, caller)) = roster.member(stay).zip(roster.member(caller)) else {
            return false;
        };
        let grounds = agenda.admission.grounds(member, cause, roster);
        let is_own_wish = |it: &Request| matches!(it, Request::Join(it) if it.peer == member.peer);
        match cause {
            // Its own round has weighed that already.
            _ if cx.is_me(caller) && cause != Cause::Silent => true,
            _ if cx.policy.has(Bug::BelieveAccusers) => !cx.is_me(member),
            Cause::Left | Cause::Stood | Cause::Replaced | Cause::Expelled(_)
                if grounds.is_empty() =>
            {
                cx.effects
                    .push(Effect::Name(caller.peer, Misconduct::Accusation));
                false
            }
            _ if cx.is_me(member) => false,
            Cause::Left | Cause::Stood => true,
            Cause::Replaced if grounds.iter().any(is_own_wish) => true,
            Cause::Replaced | Cause::Expelled(_) => {
                cx.facts.unheard_for(member) > cx.policy.quiet / 2
            }
            Cause::Silent => agenda.liveness.is_doubtful(member, cx),
            Cause::Unresponsive => {
                agenda.liveness.is_doubtful(member, cx) || self.summons.ask(member, cx)
            }
        }
    }

    /// A seal is accepted only with its log in hand, so that no member depends on another for it later.
    fn answer_proposal(
        &mut self,
        change: Change,
        link: Option<LinkId>,
        agenda: &Agenda<'_>,
        cx: &mut Context<'_>,
    ) -> Option<Vote> {
        if self.voter.promised != Some(change.ballot) {
            return self.voter.promised.map(Vote::Bound);
        }
        let ending = change.seals.iter().map(|seal| (seal.stay, seal.cause));
        let is_proven = |it: &Application| link.is_none() || it.is_authentic(cx.facts.keys);
        let id = change.id();
        let is_known = self.voter.accepted_ids.contains(&id);
        let is_held = |(seat, since)| {
            let is_early = cx.facts.clock.since(since) < cx.policy.ticks(cx.policy.seat_held / 2);
            change.released.contains(&seat) && cx.policy.pause.is_none() && is_early
        };
        if !ending.eq(self.voter.ending.iter().copied())
            || agenda.roster.away_seats().any(is_held)
            || !is_known && !change.admitted.iter().all(is_proven)
        {
            return None;
        }
        self.voter.promised_at = cx.facts.now;
        let ends = change.seals.iter().map(|it| (it.stay, it.written_through));
        if fetch_missing(ends, link, agenda, cx) && !cx.policy.has(Bug::AcceptWithoutTail) {
            cx.mark(Mark::TailFetched);
            return None;
        }
        let ballot = change.ballot;
        self.voter.accepted_ids.extend((!is_known).then_some(id));
        self.voter.accepted = Some((change, id));
        Some(Vote::Accept(ballot))
    }

    /// Whether this member is in the middle of a ballot of its own.
    pub fn is_proposing(&self) -> bool {
        self.round.is_some()
    }

    /// Whether all that its own proposal waits for is a log which this member lacks.
    pub fn awaits_only(&self, me: Stay) -> bool {
        (self.round.as_ref()).is_some_and(|it| it.change.is_some() && it.awaited == [me])
    }

    /// Does a frame's work. Returns a change that every member it keeps has accepted.
    pub fn update(&mut self, agenda: &mut Agenda<'_>, cx: &mut Context<'_>) -> Option<Change> {
        let summoned = self.summons.due(cx);
        self.vote(&summoned, Vote::Summon, agenda, cx);
        let mut ending = self.stays_to_end(agenda, cx);
        let is_fit = |member: &&Member| {
            ending.iter().all(|&(stay, _)| stay != member.stay)
                && (Some(member.stay) == agenda.me || !agenda.liveness.is_unheard(member, cx))
        };
        let (members, waitlist) = (&agenda.roster.members, &agenda.admission.waitlist);
        let mut fit = members.iter().filter(is_fit);
        // If all stand, the oldest sees the others off first.
        let staying = fit.clone().find(|it| waitlist.stand_of(it).is_none());
        self.coordinator = staying.or(fit.next()).map(|member| member.stay);
        let coordinator = self.coordinator?;
        if self.coordinator == agenda.me {
            // If its heirs are gone, it stays with no seat, as newcomers need its world.
            let is_last = members.len() == ending.len() + 1 && staying.is_none();
            // One that stands watches on, so its log is sealed only once all of it is here.
            let is_done = |member: &&Member| {
                let stand = waitlist.stand_of(member);
                let is_whole = |last| !member.is_player() || cx.facts.log_end(member) >= last;
                match member.stay == coordinator {
                    true => {
                        (is_last || members.len() == 1) && cx.application.attempt > member.attempt
                    }
                    false => stand.is_some_and(|it| is_whole(it.last_tick)),
                }
            };
            for member in members.iter().filter(is_done).take(MOST_STANDING) {
                match ending.binary_search_by_key(&member.stay, |it| it.0) {
                    Ok(at) if ending[at].1 == Cause::Silent => ending[at].1 = Cause::Stood,
                    Ok(_) => {}
                    Err(at) => ending.insert(at, (member.stay, Cause::Stood)),
                }
            }
            self.begin_round_if_needed(coordinator, ending, agenda, cx);
            return self.drive_round(agenda, cx);
        }
        if self.round.take().is_some() {
            self.unresponsive.clear();
        }
        if cx.is_due(&mut self.passed_on_at, cx.policy.quiet / 4) {
            for request in agenda.admission.requests() {
                agenda.post(coordinator, Body::Request(request.clone()), cx);
            }
            if let Some(ballot) = self.voter.promised
                && cx.facts.since(self.voter.promised_at) > cx.policy.defer
            {
                self.vote(&[coordinator], Vote::Bound(ballot), agenda, cx);
            }
        }
        None
    }

    fn stays_to_end(&self, agenda: &Agenda<'_>, cx: &Context<'_>) -> Vec<(Stay, Cause)> {
        let ending = |member: &Member| {
            let stay = member.stay;
            match agenda.admission.ending(member, agenda.roster, cx) {
                _ if Some(stay) == agenda.me => None,
                Some(cause) => Some((stay, cause)),
                None if agenda.liveness.is_silent(member, cx) => Some((stay, Cause::Silent)),
                None => (self.unresponsive.contains(&stay)).then_some((stay, Cause::Unresponsive)),
            }
        };
        agenda.roster.members.iter().filter_map(ending).collect()
    }

    fn begin_round_if_needed(
        &mut self,
        me: Stay,
        ending: Vec<(Stay, Cause)>,
        agenda: &Agenda<'_>,
        cx: &mut Context<'_>,
    ) {
        let is_needed = match &self.round {
            Some(round) if self.highest > round.call.ballot => {
                cx.facts.since(round.step_began) > cx.policy.defer / 2
            }
            Some(round) if round.change.is_none() => round.call.ending != ending,
            // An unanswered proposal may lack a log that only one of the ending had.
            Some(round) => ending.iter().any(|&(stay, _)| {
                round.call.keeps(stay)
                    && (round.awaited.contains(&stay)
                        || cx.facts.since(round.step_began) > cx.policy.defer)
            }),
            // Two who each take the other for gone would otherwise outbid each other without end.
            None if self.voter.promised.is_some() => {
                cx.facts.since(self.voter.promised_at) >= cx.policy.defer / 2
            }
            None => {
                self.is_unfinished
                    || !ending.is_empty()
                    || agenda.admission.applications().next().is_some()
                    || !agenda.seats_to_release(cx).is_empty()
            }
        };
        // Anybody can ask for a place and give it up again, so such changes are kept apart.
        let began_at = *self.began_at.get_or_insert(cx.facts.now);
        let is_of_queue = !is_needed
            && (self.round.is_none() && self.voter.promised.is_none())
            && cx.facts.since(began_at) >= cx.policy.defer
            && agenda.admission.waitlist.has_news(agenda.roster, cx);
        if is_needed || is_of_queue {
            self.highest = Ballot {
                round: self.highest.round.saturating_add(1),
                proposer: me,
            };
            let grounds = ending.iter().filter_map(|&(stay, cause)| {
                Some((agenda.admission).grounds(agenda.roster.member(stay)?, cause, agenda.roster))
            });
            let grounds = grounds.flatten().collect();
            let is_awaited = agenda
                .admission
                .applications()
                .any(|it| it.wish == Wish::Sit);
            let through = match is_of_queue {
                true => Tick::MAX,
                false => round::fence(&ending, is_awaited, agenda.roster, cx),
            };
            let call = Prepare {
                ballot: self.highest,
                through,
                ending,
                grounds,
            };
            let round = Round::new(call, agenda.roster, cx.facts.now);
            if self.round.replace(round).is_some() {
                cx.mark(Mark::RoundRestarted);
            }
        }
    }

    fn drive_round(&mut self, agenda: &mut Agenda<'_>, cx: &mut Context<'_>) -> Option<Change> {
        loop {
            self.call_members(agenda, cx);
            // Having promised a higher ballot, this member may have helped another change into effect.
            let is_done = |round: &&mut Round| {
                round.awaited.is_empty() && self.voter.promised == Some(round.call.ballot)
            };
            let round = self.round.as_mut().filter(is_done)?;
            if round.change.is_some() {
                return self.round.take()?.change;
            }
            let mut change = Change {
                unqueued: agenda.admission.waitlist.to_unqueue(agenda.roster, cx),
                queued: agenda.admission.waitlist.to_queue(agenda.roster, cx),
                ..Change::default()
            };
            if !round.call.keeps(round.call.ballot.proposer) {
                // The last member stays, if need be with no seat, so that the match lives on.
                change.admitted = vec![cx.application.clone().signed(cx.facts.keys)];
            } else if round.call.through < Tick::MAX {
                change.admitted = agenda.admission.applications().cloned().collect();
                change.released = agenda.seats_to_release(cx);
            }
            round.propose(change, agenda.roster, cx);
        }
    }

    /// Sends the present step to those who have not answered it, and gives up on them in the end.
    fn call_members(&mut self, agenda: &mut Agenda<'_>, cx: &mut Context<'_>) {
        let Some(round) = &mut self.round else { return };
        let (waited, repeat) = (cx.facts.since(round.step_began), cx.policy.repeat);
        let period = (waited / 16).clamp(repeat, 12 * repeat);
        if !cx.is_due(&mut round.called_at, period) {
            return;
        }
        let (step, awaited) = (round.step(), round.awaited.clone());
        for &stay in &awaited {
            let pause = agenda.roster.member(stay).and_then(|it| pause_for(it, cx));
            let patience = pause.unwrap_or_default().max(cx.policy.answer);
            if waited > patience
                && !agenda.liveness.is_listening(cx.facts.now, cx.policy)
                && !self.unresponsive.contains(&stay)
            {
                self.unresponsive.push(stay);
            }
        }
        for member in (self.unresponsive.iter()).filter_map(|&stay| agenda.roster.member(stay)) {
            self.summons.ask(member, cx);
        }
        self.vote(&awaited, step, agenda, cx);
    }
}

/// Asks `link` for the logs that this peer does not hold to these ends, and tells whether there are any.
fn fetch_missing(
    ends: impl Iterator<Item = (Stay, Tick)>,
    link: Option<LinkId>,
    agenda: &Agenda<'_>,
    cx: &mut Context<'_>,
) -> bool {
    let mut is_missing = false;
    for (stay, end) in ends {
        if held_through(stay, agenda.roster, &cx.facts) < end {
            is_missing = true;
            cx.effects
                .extend(link.map(|link| Effect::Fetch(stay, link)));
        }
    }
    is_missing
}
