//! This peer's copy of the match: its worlds, how far they can be trusted, and their record.

use instep_core::{AnyWorld, Interest, Journal, Origin, Rules, Tick, TickInput};

use super::RoomConfig;
use super::hashes::Hashes;
use super::logs::Ledger;
use super::net::Net;
use super::probe::Mark;
use super::snapshot::Arrival;
use crate::rollback::{Feed, Goal, History, Timeline, ticks_in_a_slice};
use crate::{CueTracker, Notice, PeerReport};

enum Trust {
    /// The confirmed world is whole, and the room's.
    Whole,
    /// It is the near part of a snapshot. The whole, once it has come, catches up beside it.
    Near(Option<Box<dyn AnyWorld>>),
    /// It is not the room's. It confirms no more, but is predicted from until another comes.
    Wrong,
    /// It is missing, or from a stay that has ended.
    Stale,
}

/// Whatever is done with each whole confirmed tick.
struct Witness {
    tick_rate: u32,
    hashes: Hashes,
    history: History,
}

impl Witness {
    fn new(tick_rate: u32) -> Self {
        Self {
            tick_rate,
            hashes: Hashes::new(tick_rate),
            history: History::new(tick_rate),
        }
    }

    fn see(
        &mut self,
        input: &TickInput,
        world: &dyn AnyWorld,
        has_company: bool,
        journal: &mut dyn Journal,
    ) {
        let hash = world.tick().is_every(self.tick_rate).then(|| world.hash());
        if let Some(hash) = hash {
            self.hashes.record(world.tick(), hash);
        }
        if has_company {
            self.history.record(world);
        }
        journal.tick(input, world, hash);
    }
}

pub struct Replica {
    pub cues: CueTracker,
    timeline: Option<Timeline>,
    trust: Trust,
    /// Why the next whole world is needed.
    origin: Origin,
    /// The last whole world, while there is no other, to go on from if nobody has a better.
    fallback: Option<Box<dyn AnyWorld>>,
    witness: Witness,
    /// What the journal is owed on the next frame.
    abandoned_after: Option<Tick>,
    unjournalled: bool,
    /// The last tick that the journal has been given.
    journalled: Tick,
    rules: Rules,
    interest: Interest,
    easing: bool,
}

impl Replica {
    pub fn new(config: &RoomConfig) -> Self {
        Self {
            cues: CueTracker::default(),
            timeline: None,
            trust: Trust::Stale,
            origin: Origin::Joined,
            fallback: None,
            witness: Witness::new(config.rules.tick_rate()),
            abandoned_after: None,
            unjournalled: false,
            journalled: Tick::ZERO,
            rules: config.rules.clone(),
            interest: config.interest,
            easing: config.easing,
        }
    }

    /// The worlds to draw, however stale.
    pub fn timeline(&self) -> Option<&Timeline> {
        self.timeline.as_ref()
    }

    pub fn timeline_mut(&mut self) -> Option<&mut Timeline> {
        self.timeline.as_mut()
    }

    /// The worlds, if they are of the present stay.
    pub fn running(&self) -> Option<&Timeline> {
        self.timeline
            .as_ref()
            .filter(|_| !matches!(self.trust, Trust::Stale))
    }

    /// The confirmed world, if it is whole and the room's.
    pub fn whole(&self) -> Option<&dyn AnyWorld> {
        self.timeline
            .as_ref()
            .filter(|_| matches!(self.trust, Trust::Whole))
            .map(Timeline::confirmed)
    }

    /// The last tick that this peer holds to be final.
    pub fn confirmed(&self) -> Option<Tick> {
        self.running()
            .filter(|_| !matches!(self.trust, Trust::Wrong))
            .map(|timeline| timeline.confirmed().tick())
    }

    /// The tick after which inputs are still needed, unless a snapshot is.
    pub fn needs_after(&self) -> Option<Tick> {
        match &self.trust {
            Trust::Near(Some(whole)) => Some(whole.tick()),
            _ => self.whole().map(AnyWorld::tick),
        }
    }

    pub fn hashes(&self) -> &Hashes {
        &self.witness.hashes
    }

    pub fn hashes_mut(&mut self) -> &mut Hashes {
        &mut self.witness.hashes
    }

    pub fn give_evidence(&self, tick: Tick, journal: &mut dyn Journal) {
        journal.desync(tick, &mut self.witness.history.worlds());
    }

    pub fn tamper(&mut self, world: Box<dyn AnyWorld>) {
        if let Some(timeline) = self
            .timeline
            .as_mut()
            .filter(|timeline| timeline.confirmed().tick() == world.tick())
        {
            timeline.replace_confirmed(world, &mut self.cues);
        }
    }

    pub fn found(&mut self, world: Box<dyn AnyWorld>) {
        self.start_timeline(world);
        (self.trust, self.origin, self.unjournalled) = (Trust::Whole, Origin::Founded, true);
    }

    /// Stops trusting the confirmed world, so that a snapshot is fetched.
    pub fn distrust(&mut self, origin: Origin) {
        if let Trust::Near(Some(whole)) = &self.trust {
            self.fallback = Some(whole.duplicate());
        }
        if self.needs_after().is_some() {
            self.origin = origin;
        }
        self.fallback = self
            .whole()
            .map(AnyWorld::duplicate)
            .or(self.fallback.take());
        if self.running().is_some() {
            self.trust = Trust::Wrong;
        }
    }

    /// Takes back the ticks after `last_shared`.
    pub fn abandon_after(&mut self, last_shared: Tick, net: &mut Net) {
        if self.journalled > last_shared {
            (self.journalled, self.abandoned_after) = (last_shared, Some(last_shared));
            net.probe.mark(Mark::BranchAbandoned);
        }
        self.witness = Witness::new(self.witness.tick_rate);
    }

    pub fn has_fallback(&self) -> bool {
        self.fallback.is_some()
    }

    /// The last whole world, and the tick through which it is surely of the match that it came from.
    pub fn take_fallback(&mut self) -> Option<(Box<dyn AnyWorld>, Tick)> {
        self.fallback.take().map(|world| (world, self.journalled))
    }

    /// Whether this peer has taken for final any tick after `tick`.
    pub fn has_gone_past(&self, tick: Tick) -> bool {
        self.running().is_some_and(|timeline| {
            timeline.confirmed().tick() > tick
                && (self.journalled > tick || self.confirmed().is_some())
        })
    }

    /// Ends the stay.
    pub fn retire(&mut self) {
        self.distrust(Origin::Rejoined);
        self.trust = Trust::Stale;
        self.witness = Witness::new(self.witness.tick_rate);
    }

    pub fn take(&mut self, arrival: Arrival, net: &mut Net, journal: &mut dyn Journal) {
        match arrival {
            Arrival::Near(near) => {
                self.start_timeline(near);
                self.trust = Trust::Near(None);
            }
            Arrival::Whole(whole) => {
                self.begin_journal(&*whole, net, journal);
                if matches!(self.trust, Trust::Near(_)) && self.confirmed() >= Some(whole.tick()) {
                    self.trust = Trust::Near(Some(whole));
                } else {
                    self.start_timeline(whole);
                    self.trust = Trust::Whole;
                }
            }
        }
    }

    fn start_timeline(&mut self, world: Box<dyn AnyWorld>) {
        self.cues.cancel_all();
        self.timeline = Some(Timeline::new(
            world,
            self.interest,
            self.rules.netplay().closing_speed(),
            self.easing,
        ));
    }

    fn begin_journal(&mut self, world: &dyn AnyWorld, net: &mut Net, journal: &mut dyn Journal) {
        if let Some(tick) = self.abandoned_after.take() {
            journal.abandon(tick);
        }
        journal.begin(world, self.origin);
        self.fallback = None;
        (self.witness, self.journalled) = (Witness::new(self.witness.tick_rate), world.tick());
        if matches!(self.origin, Origin::Rejoined | Origin::Repaired) {
            net.notices.push_back(Notice::Restored(self.origin));
        }
    }

    /// Tells the journal what happened between frames.
    pub fn settle_journal(&mut self, net: &mut Net, journal: &mut dyn Journal) {
        if let Some(tick) = self.abandoned_after.take() {
            journal.abandon(tick);
        }
        if std::mem::take(&mut self.unjournalled)
            && let Some(timeline) = self.timeline.take()
        {
            self.begin_journal(timeline.confirmed(), net, journal);
            self.timeline = Some(timeline);
        }
    }

    pub fn advance(
        &mut self,
        mut goal: Goal<'_>,
        ledger: &Ledger,
        net: &mut Net,
        report: &mut PeerReport,
        journal: &mut dyn Journal,
    ) {
        let Some(timeline) = self
            .timeline
            .as_mut()
            .filter(|_| !matches!(self.trust, Trust::Stale))
        else {
            return;
        };
        if matches!(self.trust, Trust::Wrong) {
            goal.confirmable = Tick::ZERO;
        }
        let (is_whole, has_company) = (matches!(self.trust, Trust::Whole), net.links.len() > 0);
        let mut see = |input: &TickInput, world: &dyn AnyWorld| {
            self.witness.see(input, world, has_company, journal);
            self.journalled = world.tick();
        };
        timeline.advance(
            &goal,
            ledger,
            &mut self.cues,
            report,
            &mut |input, world| {
                net.notices.extend(
                    input
                        .changes()
                        .iter()
                        .map(|(seat, change)| Notice::Seat(*seat, change.clone())),
                );
                if is_whole {
                    see(input, world);
                }
            },
        );
        let Trust::Near(slot @ Some(_)) = &mut self.trust else {
            return;
        };
        let target = timeline.confirmed().tick();
        if let Some(whole) = slot {
            let (mut input, mut output) = Default::default();
            for _ in 0..target
                .since(whole.tick())
                .min(ticks_in_a_slice(&**whole, goal.due))
            {
                ledger.fill(whole.tick().next(), &mut input);
                whole.step(&input, &mut output);
                see(&input, &**whole);
            }
        }
        if let Some(whole) = slot.take_if(|whole| whole.tick() == target) {
            timeline.replace_confirmed(whole, &mut self.cues);
            timeline.advance(
                &Goal {
                    confirmable: target,
                    ..goal
                },
                ledger,
                &mut self.cues,
                report,
                &mut |_, _| {},
            );
            self.trust = Trust::Whole;
        }
    }
}
