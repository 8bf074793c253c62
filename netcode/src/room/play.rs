//! A peer's part in one match: a frame of it, from the clock to the packets. The parts decide for
//! themselves, and this passes between them.

use std::time::Duration;

use instep_core::{Arrivals, Journal, Lag, Origin, Pacing, Tick};

use super::audit::{Finding, Witness};
use super::clock::{Clock, Reading};
use super::config::RoomConfig;
use super::evidence::Evidence;
use super::logs::packet::Header;
use super::logs::{Ledger, Writer};
use super::membership::{FEW_LINKS, Joined, Progress, Relation, RosterMessage, Standing};
use super::net::{Link, Links, Message, Net, Report, Status, Welcome};
use super::pacer::Pacer;
use super::policy::Policy;
use super::probe::{Bug, Mark};
use super::recovery::Recovery;
use super::replica::{Record, Replica};
use super::roster::{Change, RosterId, Seats, Stay};
use super::snapshot::{Sources, Uploads};
use super::tally::Tally;
use super::{exchange, heads};
use crate::rollback::Goal;
use crate::transport::Role;
use crate::{Controller, LinkId, Misconduct, Notice};

const TENTH: Duration = Duration::from_millis(100);

/// The parts of a room that outlast a match.
pub struct Local {
    pub config: RoomConfig,
    pub policy: Policy,
    pub net: Net,
    pub replica: Replica,
    pub tally: Tally,
    /// The seats of the present stay, or of the last.
    pub seats: Seats,
}

/// Why a frame could not be finished.
pub enum Fault {
    Misconduct(LinkId, Misconduct),
    KeepsDesyncing(Tick),
}

pub struct Play {
    pub ledger: Ledger,
    pub pacer: Pacer,
    pub recovery: Recovery,
    pub uploads: Uploads,
    pub evidence: Evidence,
    /// How many ticks had been computed again when a new one was last shown.
    resimulated: u64,
    /// The last tick that a neighbour has confirmed, which is as far as one that is no member may go.
    vouched: Tick,
    lacked_heads: bool,
    had_world: bool,
}

impl Play {
    /// Enters a match that has been confirmed through `confirmed`, and whose clock showed a reading
    /// some time ago.
    pub fn new(
        joined: &Joined,
        confirmed: Tick,
        reading: Option<(Reading, Duration)>,
        local: &mut Local,
    ) -> Self {
        let (roster, rules, now) = (joined.roster(), &local.config.rules, local.net.now);
        let base = confirmed.max(roster.since - 1);
        let (mut after, mut clock) = (base, Clock::at(base, rules.tick_rate(), true, now));
        if let Some((reading, ago)) = reading {
            after = confirmed - local.policy.backlog();
            clock.set(reading, ago);
        }
        let mut play = Self {
            ledger: Ledger::new(rules.clone(), roster, after, base, now),
            pacer: Pacer::new(clock),
            recovery: Recovery::default(),
            uploads: Uploads::default(),
            evidence: Evidence::default(),
            resimulated: local.tally.report.resimulated_ticks,
            vouched: Tick::ZERO,
            lacked_heads: false,
            had_world: false,
        };
        for link in &mut local.net.links.all {
            link.feeding = Default::default();
            link.feeding.wake(now);
        }
        play.recovery.restart(after.max(roster.since - 1), None);
        play.take_up_stay(joined, local);
        play
    }

    /// Begins to write a log if this peer has just become a member, and ceases if it has stood.
    fn take_up_stay(&mut self, joined: &Joined, local: &mut Local) {
        local.net.announce();
        let has_stood = |writer: &mut Writer| Some(writer.stay) != joined.me;
        if self.pacer.writer.take_if(has_stood).is_some() {
            local.seats.clear();
            self.vouched = local.replica.confirmed().unwrap_or_default();
            self.pacer.clock.skips_gaps = true;
        }
        let me = joined.me.and_then(|me| joined.roster().member(me));
        let Some(me) = me.filter(|_| self.pacer.writer.is_none()) else {
            return;
        };
        self.pacer.writer = Some(Writer::new(me.stay));
        if me.is_player() && local.replica.whole().is_some() {
            self.pacer.sit_down(joined.roster().since, &local.net);
        }
        local.seats.clone_from(&me.seats);
        local.tally.report.peer = me.stay.number().saturating_add(1);
        if me.is_player() {
            self.recovery.restart(me.log_from - 1, None);
        }
        if me.is_player() && local.policy.holds_clock {
            let (tick, tick_rate) = (joined.roster().since - 1, local.config.rules.tick_rate());
            // One who was watching has the world and the time already.
            if local.replica.whole().is_none() || self.pacer.clock.tick() > tick {
                self.pacer.clock = Clock::at(tick, tick_rate, false, local.net.now);
            }
            self.pacer.clock.skips_gaps = false;
        }
    }

    pub fn welcome(&self, joined: &Joined, replica: &Replica) -> Welcome {
        let known = self.ledger.known_through().min(self.pacer.clock.tick());
        Welcome {
            roster: joined.roster().clone(),
            confirmed: replica.confirmed().unwrap_or(known),
            clock: self.pacer.clock.reading(),
        }
    }

    /// Moves on to the roster that `change` has made.
    pub fn follow(&mut self, change: &Change, joined: &Joined, local: &mut Local) {
        let (roster, unchanged) = (joined.roster(), change.last_unchanged());
        if let Some(record) = &mut local.replica.record {
            record.finality.follow(change, &self.ledger);
        }
        self.ledger.apply(change, roster, local.net.now);
        self.vouched = self.vouched.min(unchanged);
        if local.replica.follow(&roster.ancestry, unchanged) {
            self.recovery.restart(Tick::ZERO, None);
        }
        self.take_up_stay(joined, local);
    }

    pub fn progress(&self, stay: Stay, now: Duration) -> Progress {
        let track = self.ledger.track(stay);
        let log = track
            .map(|track| &track.log)
            .filter(|log| log.run_count() > 0);
        Progress {
            written: log.map(|log| log.end()),
            heard_at: track.map_or(now, |track| track.heard_at()),
            retracted_at: track.and_then(|track| track.retracted_at),
        }
    }

    pub fn take_logs(
        &mut self,
        link: &mut Link,
        bytes: &[u8],
        joined: &Joined,
        tally: &mut Tally,
        now: Duration,
    ) -> Result<(), Misconduct> {
        let delivery = exchange::take_logs(link, bytes, &mut self.ledger, &joined.lineage, now)?;
        self.vouched = self.vouched.max(delivery.vouched.unwrap_or_default());
        if delivery.was_forwarded {
            tally.mark(Mark::Forwarded);
        }
        Ok(())
    }

    /// Takes the word of other members in a neighbour's newest status.
    pub fn take_reports(&mut self, link: &Link, now: Duration) {
        for report in link.reports() {
            if let Some(track) = self.ledger.track_mut(report.stay) {
                let age = TENTH * report.age.into() + link.round_trip.smoothed() / 2;
                track.reported_at = track.reported_at.max(now.saturating_sub(age));
            }
        }
    }

    /// Sends a message back along the way that its receiver's log comes by.
    pub fn route(&self, message: RosterMessage, came_by: Option<LinkId>, net: &mut Net) {
        let Some(route) = self.ledger.track(message.to).map(|track| track.route) else {
            return;
        };
        // A relay that can deliver does just that, so that copies do not multiply.
        let copies = 2 - usize::from(came_by.is_some() && route.direct.is_some());
        let message = Message::Membership(super::membership::Message::Roster(message));
        let onward = route.links().filter(|&link| Some(link) != came_by);
        onward.take(copies).for_each(|it| net.send(it, &message));
    }

    /// The last tick whose inputs are final.
    fn confirmable(&self, joined: &Joined) -> Tick {
        let limit = joined.me.map_or(self.vouched, |_| joined.fence());
        self.ledger.known_through().min(limit)
    }

    /// Holds the logs against their signed heads, and undoes what was forged.
    pub fn check_logs(&mut self, joined: &Joined, local: &mut Local, journal: &mut dyn Journal) {
        if local.policy.has(Bug::NoHeads) {
            return;
        }
        let (roster, tally) = (joined.roster(), &mut local.tally);
        let findings = heads::check(&mut self.ledger, joined.me, &mut local.net);
        for forger in findings.forgers {
            tally.denounce(forger, Some(roster), Misconduct::Forgery);
        }
        if let Some(tick) = findings.retracted_after {
            tally.mark(Mark::Retracted);
            if local.replica.rewind(tick, &roster.ancestry, tally, journal) {
                self.recovery.restart(Tick::ZERO, None);
            }
        }
    }

    /// Counts the players whose logs have just fallen too far behind. This peer may be the one at fault
    /// if it has lately heard nobody.
    fn count_late(&mut self, joined: &Joined, local: &mut Local) {
        let (clock, now, late) = (self.pacer.clock.tick(), local.net.now, local.policy.late);
        let is_judge = local.replica.whole().is_some() && !joined.is_listening(now, &local.policy);
        for track in self
            .ledger
            .tracks
            .iter_mut()
            .filter(|it| it.sealed_at().is_none())
        {
            let (end, is_own) = (track.log.end(), Some(track.member.stay) == joined.me);
            // Where the clock is held for a player, its ticks say nothing of the time.
            let is_awaited = local.policy.holds_clock && end < clock && now - track.grew_at > late;
            let is_late = is_awaited || clock.since(end) > local.policy.ticks(late);
            let is_sound = end >= track.member.log_from
                && track
                    .retracted_at
                    .is_none_or(|at| now - at > local.policy.unheard);
            let counts = is_late && is_judge && is_sound && !is_own;
            if counts && !track.is_late {
                track
                    .member
                    .seats
                    .iter()
                    .for_each(|&seat| local.tally.count_late(seat));
            }
            track.is_late = counts || is_late && track.is_late;
        }
    }

    /// Gets a whole world, or checks the one that there is.
    pub fn recover(
        &mut self,
        joined: &Joined,
        local: &mut Local,
        journal: &mut dyn Journal,
    ) -> Result<(), Fault> {
        let (net, replica, tally) = (&mut local.net, &mut local.replica, &mut local.tally);
        if let Some((agreed, snapshot)) = self.evidence.take_arrived()
            && let Ok(theirs) = local.config.rules.restore(&snapshot)
        {
            journal.evidence(agreed, &*theirs);
            tally.report.desyncs_with_evidence += 1;
        }
        let (roster, playable_from) = (joined.roster(), self.ledger.playable_from());
        if replica.needs_after().is_some_and(|it| it < playable_from) {
            replica.distrust(Origin::Rejoined);
        }
        // A player's snapshot is cut around its entity, which it has only once it is admitted.
        if replica.needs_after().is_none()
            && (joined.me.is_some() || local.policy.role != Role::Player)
        {
            let (known, confirmable) = ((&self.ledger, &roster.ancestry), self.confirmable(joined));
            let arrival = (self.recovery).fetch(&local.seats, confirmable, known, net, tally);
            if let Some(arrival) = arrival.map_err(|(donor, why)| Fault::Misconduct(donor, why))? {
                replica.take(arrival, &roster.ancestry, tally, journal);
            }
            return Ok(());
        }
        let confirmed = replica.whole().map(|whole| whole.tick());
        let Some((record, confirmed)) = replica.record.as_mut().zip(confirmed) else {
            return Ok(());
        };
        let proven = confirmed.min(self.ledger.trusted_through());
        settle(record, proven, joined, &net.links, &local.policy);
        let witnesses = (net.links.all.iter()).filter_map(|link| witness(link, roster.id()));
        let (audit, policy) = (&mut record.audit, &local.policy);
        let Some(finding) = audit.review(witnesses, joined.me, &self.ledger, policy, net.now)
        else {
            return Ok(());
        };
        net.announce();
        match finding {
            Finding::Checked => {}
            Finding::Differs(tick) => {
                journal.desync(tick, &mut record.recent.worlds());
                let witnesses = net
                    .links
                    .all
                    .iter()
                    .filter_map(|it| witness(it, roster.id()));
                let rivals = witnesses.filter(|it| record.audit.agrees(it) == Some(false));
                let rival = rivals.min_by_key(|it| !it.has_say).map(|it| it.link);
                self.evidence.begin(&record.recent, rival, net.now);
                tally.report.desyncs += 1;
                tally.tell(Notice::Desync(tick));
            }
            Finding::Recomputed(world) if tally.may_repair(net.now) => {
                tally.mark(Mark::Recomputed);
                replica.mend(world, &roster.ancestry, tally, journal);
            }
            Finding::Outranked(_, donor) if tally.may_repair(net.now) => {
                tally.mark(Mark::Repaired);
                self.recovery
                    .restart(replica.confirmed().unwrap_or_default(), Some(donor));
                replica.distrust(Origin::Repaired);
            }
            Finding::Recomputed(world) => return Err(Fault::KeepsDesyncing(world.tick())),
            Finding::Outranked(tick, _) => return Err(Fault::KeepsDesyncing(tick)),
        }
        Ok(())
    }

    /// Moves the clock, writes this peer's inputs, confirms and predicts. Tells whether this peer has
    /// been frozen.
    pub fn advance(
        &mut self,
        joined: &Joined,
        local: &mut Local,
        controller: &mut dyn Controller,
        journal: &mut dyn Journal,
    ) -> bool {
        let (net, replica, tally) = (&mut local.net, &mut local.replica, &mut local.tally);
        let (config, policy, seats) = (&local.config, &local.policy, &local.seats);
        let roster = joined.roster();
        // The first picture of a world takes long, so it comes before the first tick.
        let has_drawn =
            std::mem::replace(&mut self.had_world, replica.running().is_some()) && self.had_world;
        // No tick may pass in which a player who is waited for could not move.
        let limit = if policy.holds_clock && roster.away_seats().next().is_some() {
            roster.since
        } else if policy.holds_clock && joined.me.is_some() && !seats.is_empty() && !has_drawn {
            // A later newcomer may be the only way to a world, and can use none from before its roster.
            self.recovery.not_before().max(roster.since - 1)
        } else {
            self.confirmable(joined) + policy.window(self.pacer.role(policy))
        };
        let movement = self.pacer.run_clock(limit, joined.me, &self.ledger, net);
        if let Some((writer, last)) = self.pacer.writer.as_ref().zip(joined.last_tick) {
            writer.skip_through(last, &mut self.ledger, net.now);
        } else if !joined.is_leaving() {
            let (pacer, ledger, timeline) = (&mut self.pacer, &mut self.ledger, replica.running());
            // Between two rivals a player keeps its lag, and so the time that the next one is in step with.
            let is_between = roster.members.len() == 1 && !roster.queue.0.is_empty();
            let lag = match config.lag {
                Lag::Auto if is_between && joined.me.is_some() => Lag::Fixed(pacer.clock.lag),
                lag => lag,
            };
            pacer.aim_at(lag, ledger, net, policy);
            pacer.write_inputs(movement, timeline, controller, ledger, tally, net.now);
        }

        let (confirmable, due) = (self.confirmable(joined), movement.to.since(movement.from));
        let shown = |replica: &Replica| replica.running().map(|timeline| timeline.newest().tick());
        let confirmed = replica
            .running()
            .map(|timeline| timeline.confirmed().tick());
        let (pacing, shown_before) = (config.rules.netplay().pacing(), shown(replica));
        let present = self
            .pacer
            .present(confirmed, confirmable, due, pacing, policy);
        let goal = Goal {
            confirmable,
            present,
            revised_from: self.ledger.take_revised_from(),
            due,
            seats,
        };
        replica.advance(
            goal,
            &self.ledger,
            !net.links.all.is_empty(),
            tally,
            journal,
        );
        self.ledger
            .forget_before(replica.needs_after().unwrap_or(self.recovery.not_before()));

        if let Some(tick) =
            shown(replica).filter(|&it| config.tells_arrivals && Some(it) > shown_before)
        {
            let (mut arrivals, resimulated) = (Arrivals::default(), tally.report.resimulated_ticks);
            arrivals.tick = tick;
            arrivals.guessed.extend(self.ledger.guessed_on(tick));
            arrivals.rolled_back =
                (resimulated - std::mem::replace(&mut self.resimulated, resimulated)) as u32;
            arrivals.ping_ms = net.links.slowest().map(|(ping, _)| ping.as_millis() as u32);
            journal.shown(&arrivals);
        }

        let is_paced = pacing != Pacing::Turns && policy.role != Role::Host;
        let is_waiting =
            movement.held || due > 0 && shown(replica) < Some(present.max(self.pacer.due_tick()));
        let is_stalled = is_paced && is_waiting && shown(replica) <= shown_before;
        let is_caught_up = replica
            .whole()
            .is_some_and(|whole| whole.tick() >= confirmable.min(present));
        tally.is_loading = policy.holds_clock && confirmable <= Tick::new(2);
        tally.count_frame(net.now, shown(replica), is_stalled, is_caught_up);
        if !movement.has_woken {
            self.count_late(joined, local);
        }
        movement.has_woken
    }

    pub fn send(&mut self, joined: &Joined, standing: Standing, local: &mut Local) {
        let (net, replica, policy) = (&mut local.net, &local.replica, &local.policy);
        let (now, record) = (net.now, replica.whole_record());
        let lacks_heads = heads::are_overdue(&self.ledger, joined.me);
        if !std::mem::replace(&mut self.lacked_heads, lacks_heads) && lacks_heads {
            net.announce();
        }
        let common = |links: &Links| {
            let neighbours = links.relays().filter_map(Link::member);
            let farthest = links.relays().map(|it| it.round_trip.smoothed() / 2).max();
            let are_few = neighbours.clone().nth(FEW_LINKS).is_none();
            Status {
                clock: self.pacer.clock.steady_reading(),
                standing: Some(standing),
                testimony: record.map(|record| record.audit.testimony()),
                lacks_heads,
                fetching: self.recovery.tick(),
                reach_ms: farthest.unwrap_or_default().as_millis() as u16,
                few_neighbours: neighbours.filter(|_| are_few).collect(),
                ..Status::default()
            }
        };
        net.send_statuses(policy, common, |link| {
            self.reports_for(link, joined.me, record, now)
        });
        heads::send(&self.ledger, net);
        if let Some((link, question)) = self.evidence.poll(now) {
            net.send(link, &Message::Evidence(question));
        }
        let header = Header {
            roster: standing.roster.tag(),
            clock: self.pacer.clock.tick(),
            confirmed: replica.confirmed(),
        };
        exchange::send_logs(net, &mut self.ledger, joined.me, header, policy);
        let send = |link, chunk| net.send(link, &Message::Chunk(chunk));
        let sources = replica
            .whole()
            .zip(record)
            .map(|(confirmed, record)| Sources {
                roster: standing.roster,
                confirmed,
                base: record.audit.base(),
                ledger: &self.ledger,
            });
        self.uploads.send(sources, now, send);
    }

    /// Word of the members whose logs `link` gets from this peer, as it does not hear them itself.
    fn reports_for(
        &self,
        link: &Link,
        me: Option<Stay>,
        record: Option<&Record>,
        now: Duration,
    ) -> Vec<Report> {
        let reports = self.ledger.open_tracks_but(me).filter_map(|track| {
            let stay = track.member.stay;
            let is_relayed = link.relation != Relation::Outsider && link.member() != Some(stay);
            link.feeding.theirs.after(stay).filter(|_| is_relayed)?;
            let age = (now - track.word_at()?)
                .as_millis()
                .div_ceil(TENTH.as_millis());
            Some(Report {
                stay,
                age: age.try_into().ok()?,
                agreed: record.map_or(Tick::ZERO, |record| record.finality.agreed(stay)),
            })
        });
        reports.collect()
    }
}

/// Notes how far each member has had this peer's world, going by the neighbours' hashes and reports.
fn settle(record: &mut Record, confirmed: Tick, joined: &Joined, links: &Links, policy: &Policy) {
    let (roster, finality) = (joined.roster(), &mut record.finality);
    for link in links.relays() {
        let agreed = witness(link, roster.id()).and_then(|it| record.audit.agreed_with(&it));
        for report in link.reports().filter(|it| roster.member(it.stay).is_some()) {
            finality.agree(report.stay, report.agreed.min(agreed.unwrap_or_default()));
        }
    }
    let wanted = links.all.iter().filter_map(|link| link.status.fetching);
    record.audit.settle(
        finality.settle(confirmed, joined.me, roster),
        wanted,
        policy,
    );
    if policy.has(Bug::FinalAtOnce) {
        finality.tick = confirmed;
    }
}

/// A neighbour whose hashes are of the same inputs: a member, whom its promises bind, or one that has
/// this very roster.
fn witness(link: &Link, roster: RosterId) -> Option<Witness<'_>> {
    let is_in_step = link.member().is_some() || link.status.standing?.roster == roster;
    let testimony = link.status.testimony.as_ref();
    Some(Witness {
        link: link.id,
        testimony: testimony.filter(|_| link.is_alive && is_in_step)?,
        has_say: link.role != Role::Spectator,
    })
}
