//! A peer that has a roster: a member, or one that follows the match and may be waiting to be admitted.

use std::time::Duration;

use instep_core::Tick;

use super::admission::{Admission, Answer};
use super::agreement::{Agenda, Agreement};
use super::context::{Context, Effect, End, Facts, MOST_HOPS, Neighbour, Standing, Winner};
use super::joiner::Door;
use super::leaving::Leaving;
use super::lineage::{FEW_LINKS, Lineage, Relation};
use super::liveness::Liveness;
use super::message::{Accusation, Body, Message, Request, RosterMessage, Vote};
use super::verdict::Meeting;
use crate::room::policy::Policy;
use crate::room::probe::{Activity, Mark};
use crate::room::roster::{Application, Cause, Change, Member, Roster, Stay, Wish};
use crate::transport::Role;
use crate::{LinkId, Misconduct};

#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub struct Joined {
    pub lineage: Lineage,
    pub me: Option<Stay>,
    liveness: Liveness,
    admission: Admission,
    agreement: Agreement,
    meeting: Meeting,
    pub(super) door: Door,
    /// Neighbours that have asked for the roster. They get it after the frame's change, if any.
    knocking: Vec<LinkId>,
    /// When there last was a world, here or in reach.
    hopeful_at: Duration,
    pub(super) leaving: Option<Leaving>,
    /// The last tick of this member's log, once it has asked to stand.
    pub last_tick: Option<Tick>,
    /// When this member last passed on its own wish to stand or to wait.
    pub(super) asked_at: Option<Duration>,
}

/// The stay that `application` has been given.
fn stay_of(application: &Application, roster: &Roster) -> Option<Stay> {
    let member = roster.member_of_peer(application.peer)?;
    let is_same =
        (member.attempt, member.seats.len()) == (application.attempt, application.seated().len());
    is_same.then_some(member.stay)
}

impl Joined {
    pub fn new(roster: Roster, application: &Application, door: Door, now: Duration) -> Self {
        Self {
            me: stay_of(application, &roster),
            lineage: Lineage::new(roster),
            liveness: Liveness::new(now),
            admission: Admission::new(now),
            agreement: Agreement::default(),
            meeting: Meeting::default(),
            door,
            knocking: Vec::new(),
            hopeful_at: now,
            leaving: None,
            last_tick: None,
            asked_at: None,
        }
    }

    pub fn roster(&self) -> &Roster {
        &self.lineage.roster
    }

    /// The last tick that this member's promises let it confirm.
    pub fn fence(&self) -> Tick {
        self.agreement.voter.fence.unwrap_or(Tick::MAX)
    }

    /// Whether this peer holds back its judgement of others, as it has been frozen or has heard nobody.
    pub fn is_listening(&self, now: Duration, policy: &Policy) -> bool {
        self.liveness.is_listening(now, policy)
    }

    pub fn is_leaving(&self) -> bool {
        self.leaving.is_some()
    }

    fn is_coordinating(&self) -> bool {
        self.me.is_some() && self.agreement.coordinator == self.me
    }

    /// Whether this member could stand without leaving a ballot half done, or the others with no world.
    pub(super) fn may_stand(&self, facts: &Facts<'_>) -> bool {
        let is_heir = |other: &Neighbour| {
            matches!(self.lineage.relation(other), Relation::Member(_))
                && other.standing.is_some_and(|it| it.confirmed.is_some())
        };
        !self.agreement.is_proposing()
            && (self.roster().members.len() == 1 || facts.neighbours.iter().any(is_heir))
    }

    pub fn activity(&self) -> Activity {
        let voter = &self.agreement.voter;
        Activity {
            coordinating: self.is_coordinating(),
            promised: voter.promised.is_some(),
            accepted: voter.accepted.is_some(),
            sealing: voter.is_sealing,
            ..Activity::default()
        }
    }

    pub fn standing(&self, facts: &Facts<'_>) -> Standing {
        let (relays, roster) = (self.lineage.relays(facts), self.roster().id());
        let in_step =
            (relays.clone()).filter_map(|it| it.standing.filter(|it| it.roster == roster));
        let nearest = in_step.filter_map(|theirs| theirs.world_hops).min();
        let onward = nearest
            .filter(|&hops| hops < MOST_HOPS)
            .map(|hops| hops + 1);
        Standing {
            roster,
            stay: self.me,
            confirmed: facts.confirmed.filter(|_| facts.is_whole),
            world_hops: if facts.is_whole { Some(0) } else { onward },
            is_remote: relays.count() <= FEW_LINKS,
        }
    }

    pub(super) fn wake(&mut self, now: Duration) {
        (self.liveness, self.hopeful_at) = (Liveness::new(now), now);
    }

    pub(super) fn leave(&mut self, now: Duration) {
        self.leaving.get_or_insert(Leaving::new(now));
    }

    fn request(&mut self, request: Request, now: Duration) {
        if self.admission.add(request, now) {
            self.agreement.passed_on_at = None;
        }
    }

    /// Takes up an application that asks for no stay. It goes to the coordinator once for each time
    /// that it is heard, so that those who wait cost the players next to nothing.
    fn take_stand(&mut self, application: Application, cx: &mut Context<'_>) {
        let request = Request::Stand(application);
        self.request(request.clone(), cx.facts.now);
        if let Some(coordinator) = self.agreement.coordinator.filter(|&it| Some(it) != self.me) {
            (self.agenda().1).post(coordinator, Body::Request(request), cx);
        }
    }

    pub(super) fn accuse(&mut self, stay: Stay, misconduct: Misconduct, cx: &Context<'_>) {
        if let Some((me, member)) = self.me.zip(self.roster().member(stay)) {
            let accusation = Accusation::new(member, misconduct, me, cx.facts.keys);
            self.request(Request::Accuse(accusation), cx.facts.now);
        }
    }

    fn agenda(&mut self) -> (&mut Agreement, Agenda<'_>) {
        let agenda = Agenda {
            me: self.me,
            roster: &self.lineage.roster,
            admission: &self.admission,
            liveness: &mut self.liveness,
        };
        (&mut self.agreement, agenda)
    }

    pub(super) fn handle(&mut self, from: &Neighbour, message: Message, cx: &mut Context<'_>) {
        let (roster, link) = (&self.lineage.roster, from.link);
        let (is_active, is_relay) = (!cx.is_spectator(), self.lineage.is_relay(from));
        match message {
            Message::Knock {
                application,
                has_roster,
            } => {
                self.knocking
                    .extend((is_active && !has_roster).then_some(link));
                match application.filter(|_| is_active) {
                    Some(it) if it.wish.is_to_stay() => self.consider(it, has_roster, link, cx),
                    Some(it) => self.take_stand(it, cx),
                    None => {}
                }
            }
            Message::Farewell(farewell) if is_active => {
                let request = Request::Leave(farewell);
                match farewell.peer == from.peer && self.is_authentic(&request, cx) {
                    true => self.request(request, cx.facts.now),
                    false => (cx.effects).push(Effect::Ban(link, Misconduct::Impersonation)),
                }
            }
            Message::Denied { attempt, denial }
                if self.me.is_none() && attempt == cx.application.attempt && is_relay =>
            {
                self.door.take_denial(denial, cx)
            }
            // It may have had a seat a moment ago, or be about to have one.
            Message::Change(_) if from.role == Role::Spectator => {}
            Message::Change(change) if change.parent == roster.id() => {
                self.hear_of(change, from, cx)
            }
            Message::Change(change) => self.lineage.push_earlier(change),
            Message::Recall(id) if is_relay && is_active => {
                let change = self.lineage.change_to(id).cloned();
                cx.effects
                    .extend(change.map(|change| Effect::Send(link, Message::Change(change))));
            }
            Message::Claim { claim, answers } if is_active && !self.is_leaving() => {
                // One that is merely behind will get the changes that it lacks.
                let theirs = claim.ancestry.roster;
                let is_rival =
                    theirs != roster.id() && (claim.refuses || !self.lineage.contains(theirs));
                if is_rival && let Some(why) = self.meeting.take_claim(from, &claim, answers, cx) {
                    cx.mark(Mark::Merged);
                    self.rejoin(Some(link), Some((why, claim.ancestry)), cx);
                }
            }
            Message::Roster(message) if message.roster == roster.id() && is_active => {
                match self.lineage.relation(from) {
                    Relation::Outsider => {}
                    _ => self.take_routed(message, link, is_relay, cx),
                }
            }
            _ => {}
        }
    }

    fn consider(
        &mut self,
        application: Application,
        has_roster: bool,
        link: LinkId,
        cx: &mut Context<'_>,
    ) {
        let (attempt, roster) = (application.attempt, self.roster());
        // It may find in the roster that an away seat is its own, under a spent token.
        let may_be_away = roster.away_seats().next().is_some()
            && roster.seats_of(&application).any(|it| it.is_none());
        if may_be_away && !has_roster {
            return;
        }
        match self.admission.answer(&application, self.roster(), cx) {
            Answer::Admissible => self.request(Request::Join(application), cx.facts.now),
            Answer::Denied(denial) => cx.send(link, Message::Denied { attempt, denial }),
            Answer::Settled => {}
        }
    }

    /// A request that is already held has been checked.
    fn is_authentic(&self, request: &Request, cx: &Context<'_>) -> bool {
        self.admission.has(request) || request.is_authentic(self.roster(), cx.facts.keys)
    }

    fn take_routed(
        &mut self,
        message: RosterMessage,
        link: LinkId,
        is_relay: bool,
        cx: &mut Context<'_>,
    ) {
        let (roster, keys) = (self.roster(), cx.facts.keys);
        // Each peer checks what it passes on, so a false message is the fault of its last sender.
        let is_authentic = match &message.body {
            Body::Request(request) => self.is_authentic(request, cx),
            Body::Vote(from, vote, signature) => (roster.member(*from)).is_some_and(|from| {
                keys.verify(from.peer, &vote.statement(roster.id()), *signature)
            }),
        };
        if !is_authentic {
            return cx
                .effects
                .push(Effect::Ban(link, Misconduct::Impersonation));
        }
        // An echo would revive an accusation that has been answered.
        if !is_relay
            || matches!(&message.body, Body::Request(Request::Accuse(it)) if Some(it.by) == self.me)
        {
            return;
        }
        if Some(message.to) != self.me {
            // These are for whoever hears them, as their receiver may be gone.
            if let Body::Request(request @ (Request::Leave(_) | Request::Accuse(_))) = &message.body
            {
                self.request(request.clone(), cx.facts.now);
            }
            let hops = message.hops.min(MOST_HOPS).checked_sub(1);
            let onward = hops.map(|hops| RosterMessage { hops, ..message });
            return (cx.effects).extend(onward.map(|it| Effect::Route(it, Some(link))));
        }
        match message.body {
            Body::Request(request) => self.request(request, cx.facts.now),
            Body::Vote(..) if self.is_leaving() => {}
            Body::Vote(from, vote, _) => {
                if let Vote::Prepare(call) = &vote {
                    for request in &call.grounds {
                        if self.is_authentic(request, cx) {
                            self.admission.add(request.clone(), cx.facts.now);
                        }
                    }
                }
                let (agreement, mut agenda) = self.agenda();
                agreement.take(from, vote, Some(link), &mut agenda, cx);
            }
        }
    }

    /// Follows a change that has taken effect elsewhere, or else makes that a rival history.
    fn hear_of(&mut self, change: Change, from: &Neighbour, cx: &mut Context<'_>) {
        let roster = &self.lineage.roster;
        let Some(next) = roster.changed(&change, cx.policy) else {
            return;
        };
        let own_end = self.me.and_then(|me| Some(change.seal_of(me)?.cause));
        let witness = roster.member_of_peer(from.peer).map(|member| member.stay);
        let voter = &self.agreement.voter;
        let is_kept = own_end.is_none() && voter.may_follow(&change, witness);
        // One that has slept would come in with logs so old that it took the others for silent.
        let reached = cx.facts.clock.max(roster.since);
        let is_stale =
            self.me.is_none() && change.at.since(reached) > cx.policy.ticks(cx.policy.stranded);
        if !self.is_credible(&change, from, cx) {
            return;
        }
        if is_stale && !self.is_leaving() {
            self.rejoin(Some(from.link), None, cx);
        } else if own_end.is_some() && self.is_leaving() {
            cx.effects.push(Effect::End(End::Left));
        } else if own_end == Some(Cause::Stood) && self.last_tick.is_some()
            || is_kept && (self.me.is_some() || !self.leaves_most_behind(&change, &next, cx))
        {
            self.enact(change, next, false, cx);
        } else if is_kept || cx.facts.is_whole {
            cx.mark(Mark::ChangeRefused);
            let is_here = |stay| {
                cx.facts.neighbours.iter().any(|it| {
                    it.standing
                        .is_some_and(|it| (it.roster, it.stay) == (roster.id(), Some(stay)))
                })
            };
            let moved_on = |&stay: &Stay| {
                let follows = (change.seal_of(stay)).is_none_or(|it| it.cause == Cause::Stood);
                Some(stay) != self.me && follows && !is_here(stay)
            };
            self.meeting.departed = roster.stays().filter(moved_on).collect();
        } else {
            self.rejoin(Some(from.link), None, cx);
        }
    }

    /// Whether `change` can have taken effect, for all that this peer knows.
    fn is_credible(&self, change: &Change, from: &Neighbour, cx: &Context<'_>) -> bool {
        let Some(proposer) = self.roster().member(change.ballot.proposer) else {
            return false;
        };
        let is_signed =
            || (cx.facts.keys).verify(proposer.peer, &change.statement(), change.signature);
        let has_moved_on = from.standing.is_some_and(|it| it.roster != change.parent);
        match self.me {
            // No change takes effect until all whom it keeps have accepted it.
            Some(me) if change.seal_of(me).is_none() => {
                self.agreement.voter.accepted_ids.contains(&change.id())
            }
            // Followers would otherwise keep alive, among themselves, a history that no world is on.
            None if self.roster().member_of_peer(from.peer).is_none() && !from.is_door() => false,
            // One who says that it has dropped others must at least have left them itself.
            _ if change.seals.iter().any(|it| it.cause != Cause::Stood) && !has_moved_on => false,
            _ => is_signed(),
        }
    }

    /// Leaves this roster, and knocks at `door` first.
    fn rejoin(&mut self, door: Option<LinkId>, winner: Option<Winner>, cx: &mut Context<'_>) {
        if door.is_some() {
            self.door = Door::at(door, cx.facts.now);
        }
        cx.effects.push(Effect::Rejoin(winner));
    }

    /// A way into a history that is not this peer's.
    fn foreign_door(&self, cx: &Context<'_>) -> Option<LinkId> {
        let mut doors = cx.facts.neighbours.iter().filter(|other| other.is_door());
        Some(doors.find(|door| !self.lineage.is_relay(door))?.link)
    }

    /// Whether `change` drops players whom this peer hears well, and keeps no more than that.
    fn leaves_most_behind(&self, change: &Change, next: &Roster, cx: &Context<'_>) -> bool {
        let is_dropped = |member: &&Member| {
            change
                .seal_of(member.stay)
                .is_some_and(|seal| matches!(seal.cause, Cause::Silent | Cause::Unresponsive))
                && cx.facts.unheard_for(member) < cx.policy.quiet
        };
        let dropped = self.lineage.roster.members.iter().filter(is_dropped);
        dropped.map(|member| member.seats.len()).sum::<usize>() >= next.player_count().max(1)
    }

    fn enact(&mut self, change: Change, next: Roster, is_own: bool, cx: &mut Context<'_>) {
        for seal in &change.seals {
            cx.mark(if seal.cause == Cause::Stood {
                Mark::Stood
            } else {
                Mark::Sealed
            });
        }
        if (self.roster().queue.0.iter()).any(|waiter| next.seat_of(waiter.key).is_some()) {
            cx.mark(Mark::Called);
        }
        cx.effects.push(Effect::Changed(change.clone()));
        if self.me.take_if(|me| next.member(*me).is_none()).is_some() {
            self.last_tick = None;
        }
        self.me = self.me.or(stay_of(cx.application, &next));
        self.lineage.push(change, next, is_own);
        (self.agreement, self.asked_at) = (Agreement::default(), None);
        self.meeting.departed.clear();
    }

    pub(super) fn update(&mut self, cx: &mut Context<'_>) {
        let facts = cx.facts;
        let has_company = self.lineage.relays(&facts).next().is_some();
        self.liveness.update(&self.lineage.roster, has_company, cx);
        if let Some(leaving) = &mut self.leaving {
            return leaving.update(cx);
        }
        if self.is_stranded(cx) || self.is_orphaned(cx) {
            cx.mark(Mark::Stranded);
            return self.rejoin(self.foreign_door(cx), None, cx);
        }
        let is_active = !cx.is_spectator();
        if is_active {
            self.agree(cx);
        }
        self.ask(cx);
        cx.effects
            .extend(self.knocking.drain(..).map(Effect::Welcome));
        let (meeting, defer) = (&mut self.meeting, cx.policy.defer);
        self.lineage.gossip(cx, |neighbour, known_for| {
            let is_certain = known_for >= defer || !meeting.departed.is_empty();
            if is_active && is_certain && neighbour.role != Role::Spectator {
                meeting.meet(neighbour.link, facts.now);
            }
        });
        self.meeting.update(&self.lineage.roster, cx);
    }

    /// Repeats this peer's application for as long as the roster is not as it wishes.
    fn ask(&mut self, cx: &mut Context<'_>) {
        let (own, roster) = (cx.application, self.roster());
        let has_place = roster.queue.place_of(own.key()).is_some();
        let stay = roster.member_of_peer(own.peer);
        let is_granted = stay
            .is_none_or(|it| Some(it.stay) == self.me && it.attempt == own.attempt)
            && has_place == (own.wish == Wish::Wait)
            && !own.wish.is_to_stay();
        if is_granted && !has_place {
            return;
        }
        if self.me.is_none() {
            let is_open = |door: &Neighbour| self.lineage.is_relay(door);
            self.door.knock(is_open, [true, is_granted], cx);
        } else if !own.wish.is_to_stay() && cx.is_due(&mut self.asked_at, cx.policy.repeat) {
            self.take_stand(own.clone().signed(cx.facts.keys), cx);
            // Those who took this member for the coordinator have told nobody else.
            let (agreement, agenda) = self.agenda();
            let Some(coordinator) = agreement.coordinator.filter(|&it| Some(it) != agenda.me)
            else {
                return;
            };
            let others = (agenda.roster.members.iter()).filter(|it| Some(it.stay) != agenda.me);
            for stand in others.filter_map(|it| agenda.admission.waitlist.stand_of(it)) {
                agenda.post(
                    coordinator,
                    Body::Request(Request::Stand(stand.clone())),
                    cx,
                );
            }
        }
    }

    fn agree(&mut self, cx: &mut Context<'_>) {
        let is_voting = self.agreement.voter.promised.is_some();
        self.admission.update(&self.lineage.roster, is_voting, cx);
        // A new roster has no coordinator until it has been worked on.
        let is_coordinating = self.is_coordinating() || self.agreement.coordinator.is_none();
        (self.admission.waitlist).update(&self.lineage.roster, is_coordinating, cx);
        // A neighbour that has the roster which an accepted change makes shows that it took effect.
        let standings = cx.facts.neighbours.iter().filter_map(|it| it.standing);
        let has = |id| standings.clone().any(|theirs| theirs.roster == id);
        let (change, is_own) = match &self.agreement.voter.accepted {
            Some((change, id)) if has(*id) => (Some(change.clone()), false),
            _ => {
                let (agreement, mut agenda) = self.agenda();
                (agreement.update(&mut agenda, cx), true)
            }
        };
        if let Some(change) = change
            && let Some(next) = self.lineage.roster.changed(&change, cx.policy)
        {
            self.enact(change, next, is_own, cx);
        }
    }

    /// Whether this peer can get no further under its roster: it has no world and none is in reach,
    /// or the logs that it needs have been forgotten.
    fn is_stranded(&mut self, cx: &Context<'_>) -> bool {
        let facts = &cx.facts;
        let is_ahead = |other: &&Neighbour| {
            let confirmed = other.standing.and_then(|theirs| theirs.confirmed);
            self.lineage.is_relay(other) && confirmed > Some(facts.known)
        };
        let players = self.roster().members.iter().filter(|it| it.is_player());
        let lacks_sealed_log = || {
            facts.known
                < players
                    .map(|it| facts.log_end(it))
                    .fold(Tick::MAX, Tick::min)
                || self.me.is_some_and(|me| self.agreement.awaits_only(me))
        };
        // With no world it has no claim, and so would keep two histories from meeting.
        let is_in_the_way = || !facts.is_whole && self.foreign_door(cx).is_some();
        let (waited, mut ahead) = (
            self.liveness.waited(cx),
            facts.neighbours.iter().filter(is_ahead),
        );
        let is_left_behind = match cx.policy.role == Role::Player && facts.is_whole {
            // The members keep their logs for it, but a host that came later cannot pass them on.
            true => waited > cx.policy.unheard && ahead.any(|it| it.role == Role::Host),
            false => {
                waited > cx.policy.quiet
                    && (ahead.next().is_some() || lacks_sealed_log() || is_in_the_way())
            }
        };
        if !is_left_behind && self.standing(facts).world_hops.is_some() {
            self.hopeful_at = facts.now;
        }
        facts.since(self.hopeful_at) > cx.policy.stranded + cx.policy.quiet
    }

    /// Whether this peer follows members who are all gone.
    pub(super) fn is_orphaned(&self, cx: &Context<'_>) -> bool {
        let mut members = self.lineage.roster.members.iter();
        self.me.is_none() && members.all(|member| self.liveness.is_unheard(member, cx))
    }
}
