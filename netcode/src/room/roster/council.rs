//! One member's whole part in changing the roster: it hears petitions, votes, and coordinates when
//! it is the oldest member in good standing.

use std::time::Duration;

use instep_core::{Outage, Seat, Tick};
use serde::{Deserialize, Serialize};

use super::change::MOST_ADMITTED;
use super::petitions::{self, Moment, Petitions};
use super::round::Round;
use super::voter::{Prepare, Promise, Voter};
use super::{Answer, Application, Ballot, Cause, Change, Health, MAX_MEMBERS, Petition, Stay};
use crate::room::logs::{InputLog, Ledger};
use crate::room::probe::{Activity, Bug, Mark, Probe};

const REPEAT: Duration = Duration::from_millis(80);
/// Under `PlayOn`, how long a member may take to answer.
const ANSWER_WITHIN: Duration = Duration::from_millis(1500);
/// A member that has been bound for this long reminds the coordinator.
const REMIND_AFTER: Duration = Duration::from_millis(400);

/// What members say to each other about one roster.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub enum Letter {
    Petition(Petition),
    Prepare(Prepare),
    Promise(Promise),
    /// The sender hears one of the accused well.
    Objection(Ballot),
    /// The sender is bound to this ballot, and waits for it or a higher one to finish.
    Bound(Ballot),
    Propose(Change),
    Accept(Ballot),
}

impl Letter {
    pub fn is_well_formed(&self) -> bool {
        match self {
            Self::Petition(Petition::Join(application)) => application.is_well_formed(),
            // The answer holds a copy of a log for each, so none may be named twice.
            Self::Prepare(call) => {
                call.ending.len() <= MAX_MEMBERS && call.ending.is_sorted_by(|a, b| a.0 < b.0)
            }
            Self::Promise(promise) => promise.copies.iter().all(InputLog::is_well_formed),
            Self::Propose(change) => change.is_well_formed(),
            Self::Petition(Petition::End(..))
            | Self::Objection(_)
            | Self::Bound(_)
            | Self::Accept(_) => true,
        }
    }
}

/// What the council looks at, for one frame or letter.
pub struct Sitting<'a> {
    pub now: Duration,
    pub clock: Tick,
    pub confirmed: Option<Tick>,
    pub ledger: &'a Ledger,
    pub health: &'a mut Health,
    pub probe: &'a mut Probe,
    /// How long the slowest member takes to answer.
    pub round_trip: &'a dyn Fn() -> Duration,
    pub quiet: Duration,
}

pub struct Council {
    me: Stay,
    petitions: Petitions,
    coordinator: Option<Stay>,
    passed_on_at: Duration,
    /// Since when the room has had a player: seats do not lapse in a room that nobody is in.
    occupied_since: Tick,
    term: Term,
    /// Letters to send, and to whom.
    pub outgoing: Vec<(Stay, Letter)>,
}

/// What lasts only as long as one roster.
#[derive(Default)]
struct Term {
    voter: Voter,
    round: Option<Round>,
    highest: Ballot,
    /// Whether somebody is bound to a ballot that may never finish.
    unfinished: bool,
    bound_at: Duration,
    unresponsive: Vec<Stay>,
}

impl Council {
    pub fn new(me: Stay, clock: Tick) -> Self {
        let (petitions, term, outgoing) = Default::default();
        Self {
            me,
            petitions,
            coordinator: None,
            passed_on_at: Duration::ZERO,
            occupied_since: clock,
            term,
            outgoing,
        }
    }

    pub fn fence(&self) -> Tick {
        self.term.voter.fence()
    }

    pub fn may_follow(&self, change: &Change, witness: Stay) -> bool {
        self.term.voter.may_follow(change, witness)
    }

    pub fn roster_changed(&mut self) {
        self.term = Term::default();
    }

    pub fn activity(&self) -> Activity {
        let voter = &self.term.voter;
        Activity {
            coordinating: self.coordinator == Some(self.me),
            promised: voter.promised().is_some(),
            accepted: voter.has_accepted(),
            sealing: voter.is_sealing(),
            ..Activity::default()
        }
    }

    fn moment(&self, sitting: &Sitting<'_>) -> Moment {
        Moment {
            now: sitting.now,
            clock: sitting.clock,
            me: self.me,
            quiet: sitting.quiet,
        }
    }

    /// Answers a peer that knocks, and takes up its request if it can be granted.
    pub fn consider(&mut self, application: Application, sitting: &Sitting<'_>) -> Answer {
        let answer = petitions::answer(&application, sitting.ledger, self.moment(sitting));
        if answer == Answer::Admissible {
            self.petition(Petition::Join(application), sitting.now);
        }
        answer
    }

    pub fn petition(&mut self, petition: Petition, now: Duration) {
        if self.petitions.iter().all(|known| *known != petition) {
            self.passed_on_at = Duration::ZERO;
        }
        self.petitions.add(petition, now);
    }

    pub fn read(&mut self, from: Stay, letter: Letter, sitting: &mut Sitting<'_>) {
        let round = self.term.round.as_mut();
        match letter {
            Letter::Petition(petition) => self.petition(petition, sitting.now),
            Letter::Prepare(call) => self.answer_call(from, &call, sitting),
            Letter::Promise(promise) => {
                if let Some(round) = round {
                    round.take_promise(from, promise);
                }
            }
            Letter::Objection(ballot)
                if round
                    .as_ref()
                    .is_some_and(|round| round.call.ballot == ballot) =>
            {
                sitting.health.listen()
            }
            Letter::Objection(_) => {}
            Letter::Bound(ballot) => {
                self.term.highest = self.term.highest.max(ballot);
                self.term.unfinished = true;
            }
            Letter::Propose(change) if self.term.voter.accept(&change) => {
                self.outgoing.push((from, Letter::Accept(change.ballot)))
            }
            Letter::Propose(_) => self.outgoing.extend(
                self.term
                    .voter
                    .promised()
                    .map(|ballot| (from, Letter::Bound(ballot))),
            ),
            Letter::Accept(ballot) => {
                if let Some(round) =
                    round.filter(|round| round.change.is_some() && round.call.ballot == ballot)
                {
                    round.answered(from);
                }
            }
        }
    }

    fn answer_call(&mut self, from: Stay, call: &Prepare, sitting: &mut Sitting<'_>) {
        let ledger = sitting.ledger;
        let is_wronged = |&(stay, cause): &(Stay, Cause)| {
            stay == self.me
                || cause == Cause::Silent
                    && ledger
                        .track(stay)
                        .is_some_and(|track| !sitting.health.is_doubtful(track, ledger))
        };
        let promised = self.term.voter.promised();
        if promised != Some(call.ballot) && call.ending.iter().any(is_wronged) {
            sitting.probe.mark(Mark::DropRefused);
            return self.outgoing.push((from, Letter::Objection(call.ballot)));
        }
        // Behind a host, this member may be the only one that heard a farewell. The caller calls anew.
        let is_news = |petition: &&Petition| match petition {
            Petition::End(stay, _) => call.ending.contains(&(*stay, Cause::Silent)),
            Petition::Join(_) => false,
        };
        if promised != Some(call.ballot)
            && let Some(news) = self.petitions.iter().find(is_news)
        {
            return self.outgoing.push((from, Letter::Petition(news.clone())));
        }
        let Some(promise) = self.term.voter.promise(call, ledger, sitting.confirmed) else {
            return self
                .outgoing
                .extend(promised.map(|ballot| (from, Letter::Bound(ballot))));
        };
        if promised.is_some_and(|ballot| ballot.proposer != from) {
            sitting.probe.mark(Mark::CoordinatorChanged);
        }
        self.term.highest = self.term.highest.max(call.ballot);
        self.term.bound_at = sitting.now;
        // Promises are large, and the newest stands for all that have yet to be sent.
        self.outgoing
            .retain(|(_, letter)| !matches!(letter, Letter::Promise(_)));
        self.outgoing.push((from, Letter::Promise(promise)));
    }

    /// Does a frame's work. Returns a change that every member it keeps has accepted.
    pub fn sit(&mut self, sitting: &mut Sitting<'_>) -> Option<Change> {
        self.petitions.prune(sitting.ledger, self.moment(sitting));
        if !sitting.ledger.roster().has_players() {
            self.occupied_since = sitting.clock;
        }
        let ending = self.stays_to_end(sitting);
        let mut members = sitting
            .ledger
            .roster()
            .members()
            .iter()
            .map(|member| member.stay);
        self.coordinator = members.find(|&stay| ending.iter().all(|&(ending, _)| ending != stay));
        if self.coordinator == Some(self.me) {
            return self.coordinate(ending, sitting);
        }
        if self.term.round.take().is_some() {
            self.term.unresponsive.clear();
        }
        self.write_to_coordinator(sitting.now);
        None
    }

    fn stays_to_end(&self, sitting: &Sitting<'_>) -> Vec<(Stay, Cause)> {
        let ledger = sitting.ledger;
        let ending = ledger.open_tracks().filter_map(|track| {
            let stay = track.member.stay;
            let silent = (stay != self.me && sitting.health.is_silent(track, ledger))
                .then_some(Cause::Silent);
            let unresponsive = self
                .term
                .unresponsive
                .contains(&stay)
                .then_some(Cause::Unresponsive);
            Some((
                stay,
                self.petitions
                    .against(&track.member, ledger)
                    .or(silent)
                    .or(unresponsive)?,
            ))
        });
        ending.collect()
    }

    fn write_to_coordinator(&mut self, now: Duration) {
        let Some(coordinator) = self.coordinator else {
            return;
        };
        if self.passed_on_at.is_zero() || now - self.passed_on_at > 2 * REPEAT {
            self.passed_on_at = now;
            let waits = self
                .term
                .voter
                .promised()
                .filter(|_| now - self.term.bound_at > REMIND_AFTER);
            let letters = self
                .petitions
                .iter()
                .cloned()
                .map(Letter::Petition)
                .chain(waits.map(Letter::Bound));
            self.outgoing
                .extend(letters.map(|letter| (coordinator, letter)));
        }
    }

    fn coordinate(
        &mut self,
        ending: Vec<(Stay, Cause)>,
        sitting: &mut Sitting<'_>,
    ) -> Option<Change> {
        let is_outdated = |round: &Round| match round.change {
            // Another's ballot is given a moment to finish before it is outbid.
            _ if self.term.highest > round.call.ballot => {
                sitting.now - round.step_began > REMIND_AFTER / 2
            }
            None => round.call.ending != ending,
            Some(_) => ending
                .iter()
                .any(|&(stay, _)| round.awaited.contains(&stay) && round.keeps(stay)),
        };
        let begins = match &self.term.round {
            Some(round) => is_outdated(round),
            None => {
                let is_bound = self.term.unfinished || self.term.voter.promised().is_some();
                is_bound
                    || !ending.is_empty()
                    || self.petitions.applications().next().is_some()
                    || !self.seats_to_release(sitting).is_empty()
            }
        };
        if begins {
            let copies_after = sitting.confirmed.unwrap_or(sitting.ledger.known_through())
                - sitting.ledger.rules.tick_rate();
            self.begin_round(ending, copies_after, sitting);
        }
        self.drive_round(sitting)
    }

    fn begin_round(
        &mut self,
        ending: Vec<(Stay, Cause)>,
        copies_after: Tick,
        sitting: &mut Sitting<'_>,
    ) {
        if self.term.round.is_some() {
            sitting.probe.mark(Mark::RoundRestarted);
        }
        let (ledger, rules) = (sitting.ledger, &sitting.ledger.rules);
        // A change set for when it will be known stalls nobody and rolls nobody back. But under
        // `Pause` no tick may pass without the player who is being waited for.
        let through = match rules.netplay().outage() {
            Outage::Pause(_) if !ending.is_empty() => Tick::ZERO,
            _ if ledger.roster().members().len() == ending.len() + 1 => sitting.clock,
            _ => sitting.clock + rules.ticks_in(2 * (sitting.round_trip)()),
        };
        self.term.highest = Ballot {
            round: self.term.highest.round.saturating_add(1),
            proposer: self.me,
        };
        let call = Prepare {
            ballot: self.term.highest,
            through: through.max(ledger.roster().since()),
            ending,
            copies_after,
        };
        self.term.round = Some(Round::new(call, ledger, sitting.now));
    }

    fn drive_round(&mut self, sitting: &mut Sitting<'_>) -> Option<Change> {
        loop {
            self.call_members(sitting);
            let round = self
                .term
                .round
                .as_ref()
                .filter(|round| round.awaited.is_empty())?;
            if round.change.is_some() {
                return self.term.round.take()?.change;
            }
            if let Some(shortest) = round.unreported_from() {
                self.begin_round(round.call.ending.clone(), shortest - 1, sitting);
                return None;
            }
            let admitted = self
                .petitions
                .applications()
                .take(MOST_ADMITTED)
                .cloned()
                .collect();
            let (released, at_shortest) = (
                self.seats_to_release(sitting),
                sitting.probe.has(Bug::SealAtShortest),
            );
            self.term.round.as_mut()?.propose(
                sitting.ledger,
                admitted,
                released,
                at_shortest,
                sitting.now,
            );
        }
    }

    /// Sends the present step to those who have not answered it, and gives up on them in the end.
    fn call_members(&mut self, sitting: &mut Sitting<'_>) {
        let Some(round) = &mut self.term.round else {
            return;
        };
        let waited = sitting.now - round.step_began;
        if round
            .called_at
            .is_some_and(|at| sitting.now - at < (waited / 16).clamp(REPEAT, 12 * REPEAT))
        {
            return;
        }
        round.called_at = Some(sitting.now);
        let patience = match sitting.ledger.rules.netplay().outage() {
            Outage::Pause(limit) => limit.unwrap_or(Duration::MAX),
            _ => ANSWER_WITHIN + sitting.quiet,
        };
        if waited > patience && !sitting.health.is_listening() {
            self.term
                .unresponsive
                .extend(round.awaited.iter().filter(|&&stay| stay != self.me));
        }
        let letter = round
            .change
            .clone()
            .map_or_else(|| Letter::Prepare(round.call.clone()), Letter::Propose);
        self.outgoing
            .extend(round.awaited.iter().map(|&stay| (stay, letter.clone())));
        while let Some(at) = self.outgoing.iter().position(|&(to, _)| to == self.me) {
            let (_, letter) = self.outgoing.remove(at);
            self.read(self.me, letter, sitting);
        }
    }

    fn seats_to_release(&self, sitting: &Sitting<'_>) -> Vec<Seat> {
        let (ledger, roster, netplay) = (
            sitting.ledger,
            sitting.ledger.roster(),
            sitting.ledger.rules.netplay(),
        );
        if let Outage::Pause(limit) = netplay.outage() {
            let overdue =
                roster.has_players() && limit.is_some_and(|limit| sitting.health.waited() > limit);
            return roster
                .away_seats()
                .filter(|_| overdue)
                .map(|(seat, _)| seat)
                .collect();
        }
        let needed = self
            .petitions
            .applications()
            .map(|application| roster.seats_short_for(application, netplay))
            .sum();
        let was_occupied = sitting.clock.since(self.occupied_since)
            > ledger.rules.ticks_in(netplay.seat_held_for());
        petitions::lapsed_seats(ledger, sitting.clock)
            .take(if was_occupied { usize::MAX } else { needed })
            .collect()
    }
}
