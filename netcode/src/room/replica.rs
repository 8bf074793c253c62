//! This peer's copy of the match: its worlds, how far they can be trusted, and their record.

use instep_core::{AnyWorld, Interest, Journal, Origin, Rules, SeatChange, Tick, TickInput};

use super::audit::Audit;
use super::config::RoomConfig;
use super::finality::Finality;
use super::logs::Ledger;
use super::probe::Mark;
use super::roster::Ancestry;
use super::snapshot::Arrival;
use super::tally::Tally;
use crate::rollback::{Feed, Goal, History, Timeline, ticks_in_a_slice};
use crate::{CueTracker, Notice, Precedence};

enum Trust {
    /// The confirmed world is whole, and the room's.
    Whole,
    /// It will do to play on. The whole, once it has come, catches up beside it.
    Near(Option<Box<dyn AnyWorld>>),
    /// It is not the room's. It confirms no more, but is predicted from until another comes.
    Wrong,
    /// It is missing, or from a stay that has ended.
    Stale,
}

/// The history that the journal is on, and whatever is done with each whole confirmed tick of it.
pub struct Record {
    ancestry: Ancestry,
    last: Tick,
    pub finality: Finality,
    pub audit: Audit,
    /// The last few seconds, as evidence for a desync.
    pub recent: History,
    tick_rate: u32,
}

impl Record {
    fn add(
        &mut self,
        input: &TickInput,
        world: &dyn AnyWorld,
        has_company: bool,
        journal: &mut dyn Journal,
    ) {
        let hash = world.tick().is_every(self.tick_rate).then(|| world.hash());
        if let Some(hash) = hash {
            self.audit.record(world, hash);
        }
        if has_company {
            self.recent.record(world);
        }
        self.last = world.tick();
        journal.tick(input, world, hash);
    }

    /// The last tick that stays, if `other` replaces this history and does not have all of it.
    fn parting_from(&self, other: &Ancestry) -> Option<Tick> {
        // A record that began again from an older world has called later ticks final.
        let last = self.last.max(self.finality.tick);
        Some(self.ancestry.last_shared_with(other)).filter(|&shared| shared < last)
    }
}

pub struct Replica {
    pub cues: CueTracker,
    /// The worlds to draw, however stale.
    pub timeline: Option<Timeline>,
    pub record: Option<Record>,
    trust: Trust,
    /// Why the next whole world is needed.
    pub origin: Origin,
    /// The last whole world, while there is no other, to go on from if nobody has a better.
    fallback: Option<Box<dyn AnyWorld>>,
    /// Whether the player knows that the present history is given up.
    has_given_way: bool,
    rules: Rules,
    interest: Interest,
    easing: bool,
}

impl Replica {
    pub fn new(config: &RoomConfig) -> Self {
        Self {
            cues: CueTracker::default(),
            timeline: None,
            record: None,
            trust: Trust::Stale,
            origin: Origin::Joined,
            fallback: None,
            has_given_way: false,
            rules: config.rules.clone(),
            interest: config.interest,
            easing: config.easing,
        }
    }

    /// The worlds, if they are of the present stay.
    pub fn running(&self) -> Option<&Timeline> {
        self.timeline
            .as_ref()
            .filter(|_| !matches!(self.trust, Trust::Stale))
    }

    /// The confirmed world, if it is whole and the room's.
    pub fn whole(&self) -> Option<&dyn AnyWorld> {
        let timeline = self.timeline.as_ref();
        timeline
            .filter(|_| matches!(self.trust, Trust::Whole))
            .map(Timeline::confirmed)
    }

    /// The record of that world.
    pub fn whole_record(&self) -> Option<&Record> {
        self.whole().and(self.record.as_ref())
    }

    /// The last tick that this peer has taken for final.
    pub fn confirmed(&self) -> Option<Tick> {
        self.running()
            .filter(|_| !matches!(self.trust, Trust::Wrong))
            .map(|timeline| timeline.confirmed().tick())
    }

    /// The whole world that is the room's, though it may be catching up.
    fn sound(&self) -> Option<&dyn AnyWorld> {
        match &self.trust {
            Trust::Near(whole) => whole.as_deref(),
            _ => self.whole(),
        }
    }

    /// The tick after which inputs are still needed, unless a snapshot is.
    pub fn needs_after(&self) -> Option<Tick> {
        self.sound()
            .and(self.record.as_ref())
            .map(|record| record.audit.needs_after())
    }

    pub fn final_tick(&self) -> Tick {
        self.record
            .as_ref()
            .map_or(Tick::ZERO, |record| record.finality.tick)
    }

    pub fn has_fallback(&self) -> bool {
        self.fallback.is_some()
    }

    /// The last whole world, and the history that it is of.
    pub fn take_fallback(&mut self) -> Option<(Ancestry, Box<dyn AnyWorld>)> {
        Some((
            self.record.as_ref()?.ancestry.clone(),
            self.fallback.take()?,
        ))
    }

    pub fn tamper(&mut self, world: Box<dyn AnyWorld>) {
        if let Some(timeline) = &mut self.timeline {
            timeline.replace_confirmed(world, &mut self.cues);
        }
    }

    /// Stops trusting the confirmed world, so that another is fetched.
    pub fn distrust(&mut self, origin: Origin) {
        if let Some(world) = self.sound() {
            (self.fallback, self.origin) = (Some(world.duplicate()), origin);
        }
        if self.running().is_some() {
            self.trust = Trust::Wrong;
        }
    }

    /// Notes that the match has a new roster, under which the ticks after `unchanged` may differ.
    /// Returns whether this peer had confirmed any of those.
    pub fn follow(&mut self, ancestry: &Ancestry, unchanged: Tick) -> bool {
        let has_gone_past = self.running().map(|it| it.confirmed().tick()) > Some(unchanged);
        if has_gone_past {
            self.distrust(Origin::Rejoined);
        } else if let (true, Some(record)) = (self.sound().is_some(), &mut self.record) {
            record.ancestry.clone_from(ancestry);
        }
        has_gone_past
    }

    /// Ends the stay, perhaps for a `winner`, and tells the player.
    pub fn retire(&mut self, winner: Option<(Precedence, Ancestry)>, tally: &mut Tally) {
        let loses_ticks = |(_, theirs): &(_, Ancestry)| {
            self.record
                .as_ref()
                .is_some_and(|own| own.parting_from(theirs).is_some())
        };
        let why = winner.filter(loses_ticks).map(|(why, _)| why);
        self.has_given_way |= why.is_some();
        if self.timeline.is_some() {
            tally.tell(why.map_or(Notice::Dropped, Notice::GaveWay));
        }
        self.distrust(Origin::Rejoined);
        self.trust = Trust::Stale;
    }

    /// Goes on from a world that was computed anew, while the picture runs on.
    pub fn mend(
        &mut self,
        world: Box<dyn AnyWorld>,
        ancestry: &Ancestry,
        tally: &mut Tally,
        journal: &mut dyn Journal,
    ) {
        let since = self.record.as_ref().map(|record| record.audit.since);
        (self.origin, self.trust) = (Origin::Repaired, Trust::Near(None));
        self.take(Arrival::Whole(world), ancestry, tally, journal);
        if let Some((record, since)) = self.record.as_mut().zip(since) {
            record.audit.since = since;
        }
    }

    /// Plays again from the last world that all agreed on, as the inputs after `tick` were forged.
    /// Tells whether there is no such world, so that one must be fetched.
    pub fn rewind(
        &mut self,
        tick: Tick,
        ancestry: &Ancestry,
        tally: &mut Tally,
        journal: &mut dyn Journal,
    ) -> bool {
        if self.confirmed() <= Some(tick) {
            return false;
        }
        let Some(record) = self.sound().and(self.record.as_ref()) else {
            self.distrust(Origin::Repaired);
            return true;
        };
        let base = record.audit.base().duplicate();
        if record.last > tick {
            journal.abandon(tick);
        }
        self.mend(base, ancestry, tally, journal);
        false
    }

    pub fn take(
        &mut self,
        arrival: Arrival,
        ancestry: &Ancestry,
        tally: &mut Tally,
        journal: &mut dyn Journal,
    ) {
        let (world, trust) = match arrival {
            Arrival::Near(near) => (near, Trust::Near(None)),
            Arrival::Whole(whole) => {
                self.begin_record(&*whole, ancestry, tally, journal);
                if matches!(self.trust, Trust::Near(_)) && self.confirmed() >= Some(whole.tick()) {
                    return self.trust = Trust::Near(Some(whole));
                }
                (whole, Trust::Whole)
            }
        };
        self.cues.cancel_all();
        let closing_speed = self.rules.netplay().closing_speed();
        let timeline = Timeline::new(world, self.interest, closing_speed, self.easing);
        (self.timeline, self.trust) = (Some(timeline), trust);
    }

    /// A history is given up only now that there is another.
    fn begin_record(
        &mut self,
        world: &dyn AnyWorld,
        ancestry: &Ancestry,
        tally: &mut Tally,
        journal: &mut dyn Journal,
    ) {
        let (before, tick_rate) = (self.record.take(), self.rules.tick_rate());
        let parting = before
            .as_ref()
            .and_then(|before| before.parting_from(ancestry));
        if let Some(last_shared) = parting {
            journal.abandon(last_shared);
            tally.mark(Mark::BranchAbandoned);
            tally
                .notices
                .extend((!self.has_given_way).then_some(Notice::GaveWay(Precedence::Order)));
        }
        journal.identify(ancestry.match_id);
        journal.begin(world, self.origin);
        if before.is_some() {
            tally.tell(Notice::Restored(self.origin));
        }
        let mut finality = Finality::default();
        finality.tick = (before.map(|before| before.finality.tick)).unwrap_or_default();
        finality.tick = parting.map_or(finality.tick, |shared| {
            finality.tick.min(shared).min(world.tick())
        });
        self.record = Some(Record {
            ancestry: ancestry.clone(),
            last: world.tick(),
            finality,
            audit: Audit::new(world, tick_rate),
            recent: History::new(tick_rate),
            tick_rate,
        });
        (self.fallback, self.has_given_way) = (None, false);
    }

    pub fn advance(
        &mut self,
        mut goal: Goal<'_>,
        inputs: &Ledger,
        has_company: bool,
        tally: &mut Tally,
        journal: &mut dyn Journal,
    ) {
        let is_running = self.running().is_some();
        let Some(timeline) = self.timeline.as_mut().filter(|_| is_running) else {
            return;
        };
        if matches!(self.trust, Trust::Wrong) {
            goal.confirmable = Tick::ZERO;
        }
        let is_whole = matches!(self.trust, Trust::Whole);
        let mut record = |input: &TickInput, world: &dyn AnyWorld| {
            self.record
                .iter_mut()
                .for_each(|record| record.add(input, world, has_company, journal))
        };
        let (report, notices) = (&mut tally.report, &mut tally.notices);
        let mut confirm = |input: &TickInput, world: &dyn AnyWorld| {
            let changes =
                (input.changes().iter()).filter(|it| !matches!(it.1, SeatChange::Rekeyed(_)));
            notices.extend(changes.map(|(seat, change)| Notice::Seat(*seat, change.clone())));
            if is_whole {
                record(input, world);
            }
        };
        timeline.advance(&goal, inputs, &mut self.cues, report, &mut confirm);
        let Trust::Near(slot @ Some(_)) = &mut self.trust else {
            return;
        };
        let target = timeline.confirmed().tick();
        if let Some(whole) = slot {
            let (mut input, mut output) = Default::default();
            for _ in 0..target
                .min(inputs.known_through())
                .since(whole.tick())
                .min(ticks_in_a_slice(&**whole, goal.due))
            {
                inputs.fill(whole.tick().next(), &mut input);
                whole.step(&input, &mut output);
                record(&input, &**whole);
            }
        }
        if let Some(whole) = slot.take_if(|whole| whole.tick() == target) {
            timeline.replace_confirmed(whole, &mut self.cues);
            goal.confirmable = target;
            timeline.advance(&goal, inputs, &mut self.cues, report, &mut |_, _| {});
            self.trust = Trust::Whole;
        }
    }
}
