//! Judges a run from outside the protocol: it sees only what each player did and what each peer
//! confirmed, and computes every confirmed tick once more by itself.

mod history;
mod inputs;
mod problem;

use std::collections::BTreeMap;
use std::time::Duration;

use instep_core::{AnyWorld, Dump, Origin, Rules, Tick, TickInput, WorldHash};

use self::history::{History, Place};
pub(super) use self::inputs::Ledger;
pub use self::problem::{Desync, Problem};
use super::PeerId;
use crate::transport::Role;

/// Past this many, further findings are echoes of the first.
const MAX_FINDINGS: usize = 64;
const LONG_SLEEP: Duration = Duration::from_secs(20);

/// How two peers' confirmed histories stand to each other, at the last tick that both have.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) enum Relation {
    Same,
    /// Their inputs have differed since this tick.
    Forked(Tick),
    /// Equal inputs have given different worlds by this tick.
    Desynced(Tick),
    /// One has no world, or they have no known tick in common.
    Unknown,
}

/// Where a peer is in the history.
struct Cursor {
    place: Place,
    /// The last tick that it still stands by.
    vouched: Tick,
    /// It has kept its seats since its world began, and so has no reason to take a tick back.
    has_stayed: bool,
    /// The tick that its world began on, and the last that it has called final.
    began_on: Tick,
    final_tick: Tick,
    /// Its world has gone wrong, and has not been replaced since.
    astray: bool,
    /// Where its world was altered to.
    corrupted: Option<Place>,
    /// It plays with most of the room's players, so no other history may replace its own.
    protected: bool,
}

pub(super) struct Checker {
    rules: Rules,
    history: History,
    cursors: BTreeMap<PeerId, Cursor>,
    /// Where peers were when they lost their worlds.
    former: Vec<(PeerId, Place)>,
    problems: Vec<Problem>,
    desyncs: Vec<Desync>,
    any_corrupted: bool,
    /// Peers confirm forged inputs until they find out, and must then take them back.
    pub any_forged: bool,
}

impl Checker {
    pub fn new(rules: Rules) -> Self {
        Self {
            rules,
            history: History::default(),
            cursors: BTreeMap::new(),
            former: Vec::new(),
            problems: Vec::new(),
            desyncs: Vec::new(),
            any_corrupted: false,
            any_forged: false,
        }
    }

    pub fn problems(&self) -> &[Problem] {
        &self.problems
    }

    pub fn desyncs(&self) -> &[Desync] {
        &self.desyncs
    }

    pub fn report(&mut self, problem: Problem) {
        if self.problems.len() < MAX_FINDINGS {
            self.problems.push(problem);
        }
    }

    pub fn begin(&mut self, peer: PeerId, role: Role, world: &dyn AnyWorld, origin: Origin) {
        let before = self.cursors.get(&peer);
        let repaired = before.filter(|_| origin == Origin::Repaired && self.any_corrupted);
        let has_parted = |&place: &Place| {
            before.is_some_and(|it| {
                self.history
                    .have_parted([it.place, place], it.vouched.min(place.tick))
            })
        };
        let known = (self.history.find(world).into_iter().min_by_key(has_parted))
            .or_else(|| self.history.mend(repaired?.place, world));
        let place = known.unwrap_or_else(|| {
            if origin != Origin::Founded && !self.any_corrupted {
                self.report(Problem::UnknownSnapshot {
                    peer,
                    tick: world.tick(),
                });
            }
            self.history.found(world)
        });
        let cursor = Cursor {
            place,
            vouched: place.tick,
            has_stayed: true,
            began_on: place.tick,
            final_tick: place.tick,
            astray: false,
            corrupted: None,
            protected: false,
        };
        let Some(before) = self.cursors.insert(peer, cursor) else {
            return;
        };
        self.former.push((peer, before.place));
        // One that came after the fault, and meets only others who did, has no way to tell. A
        // spectator has no say.
        let fault = self.history.fault_beside(place, before.place);
        let could_tell = origin == Origin::Repaired && role != Role::Spectator;
        if could_tell && fault.is_some_and(|fault| fault > before.began_on) {
            let tick = place.tick;
            self.report(Problem::RepairedToCorrupt { peer, tick });
        }
        let (places, tick) = ([before.place, place], before.vouched.min(place.tick));
        if self.history.have_parted(places, tick)
            && tick > Tick::ZERO
            && origin != Origin::Founded
            && !self.any_forged
        {
            self.report(Problem::BranchKept {
                peer,
                tick: self.history.parting(places),
            });
        }
    }

    pub fn tick(
        &mut self,
        peer: PeerId,
        input: &TickInput,
        world: &dyn AnyWorld,
        claimed: Option<WorldHash>,
        ledger: &mut Ledger,
    ) {
        let (tick, hash) = (world.tick(), world.hash());
        if claimed.is_some_and(|claimed| claimed != hash) {
            self.report(Problem::WrongHash { peer, tick });
        }
        if let Some(seat) = ledger.audit(input, world, &self.rules) {
            self.report(Problem::InputAltered { peer, seat, tick });
        }
        let Some(cursor) = self
            .cursors
            .get_mut(&peer)
            .filter(|cursor| cursor.place.tick.next() == tick)
        else {
            self.report(Problem::OutOfOrder { peer, tick });
            return self.begin(peer, Role::Player, world, Origin::Founded);
        };
        let (place, expected) = self.history.follow(cursor.place, input, world, hash);
        (cursor.place, cursor.vouched) = (place, tick);
        if let Some(expected) = expected
            && !std::mem::replace(&mut cursor.astray, true)
        {
            let planted = cursor.corrupted.is_some();
            self.name_desync(peer, expected, world, planted);
        }
    }

    fn name_desync(&mut self, peer: PeerId, expected: Place, found: &dyn AnyWorld, planted: bool) {
        if self.desyncs.len() >= MAX_FINDINGS {
            return;
        }
        let dump = |world: &dyn AnyWorld| Dump::read(self.rules.layout(), &world.snapshot()).ok();
        let dumps = self
            .history
            .world_at(expected)
            .and_then(|expected| dump(&*expected).zip(dump(found)));
        let first = dumps.and_then(|(expected, found)| expected.diff(&found).into_iter().next());
        let text = |value: Option<instep_core::state::Value>| {
            value.map_or("nothing".to_owned(), |value| value.to_string())
        };
        let [entity, field, expected, found_value] = match first {
            Some(first) => [first.entity, first.field, text(first.a), text(first.b)],
            None => ["the world", "a hash", "the same twice", "one that varies"].map(String::from),
        };
        let desync = Desync {
            tick: found.tick(),
            peer,
            entity,
            field,
            expected,
            found: found_value,
            planted,
        };
        if !planted {
            self.report(Problem::Desync(desync.clone()));
        }
        self.desyncs.push(desync);
    }

    pub fn abandon(&mut self, peer: PeerId, last_shared: Tick) {
        let Some(cursor) = self.cursors.get_mut(&peer) else {
            return;
        };
        cursor.vouched = cursor.vouched.min(last_shared);
        let tick = last_shared.next();
        if self.any_forged {
            return;
        }
        if cursor.has_stayed {
            self.report(Problem::TakenBack { peer, tick });
        } else if cursor.protected {
            self.report(Problem::Overruled { peer, tick });
        }
    }

    /// A peer calls `tick` final, which the `others` whose seats are in its world must have confirmed.
    pub fn claim_final(&mut self, peer: PeerId, tick: Tick, others: impl Iterator<Item = PeerId>) {
        let Some(own) = self
            .cursors
            .get_mut(&peer)
            .filter(|own| own.final_tick < tick && !self.any_forged)
        else {
            return;
        };
        own.final_tick = tick;
        let own = own.place;
        // One that has been given another world may have agreed before that.
        let has =
            |place: Place| place.tick >= tick && !self.history.have_parted([own, place], tick);
        let lacks = |other: &PeerId| {
            let mut former = self.former.iter().filter(|(peer, _)| peer == other);
            self.cursors
                .get(other)
                .is_some_and(|it| it.has_stayed && !has(it.place))
                && !former.any(|&(_, place)| has(place))
        };
        if let Some(other) = others.into_iter().find(lacks) {
            self.report(Problem::FinalTooSoon { peer, other, tick });
        }
    }

    /// Names peers that play with most of the room's players, which holds until something else happens.
    pub fn protect(&mut self, majority: &[PeerId]) {
        for (peer, cursor) in &mut self.cursors {
            cursor.protected |= majority.contains(peer);
        }
    }

    pub fn protect_nobody(&mut self) {
        self.cursors
            .values_mut()
            .for_each(|cursor| cursor.protected = false);
    }

    /// One that sleeps for long can no longer speak for its world: the others may all have agreed on
    /// another since.
    pub fn sleep(&mut self, peer: PeerId, length: Duration) {
        if let Some(cursor) = self.cursors.get_mut(&peer).filter(|_| length > LONG_SLEEP) {
            cursor.began_on = Tick::MAX;
        }
    }

    /// Notes that a peer is no member at this moment. The members agree without it on what it computes.
    pub fn follow(&mut self, peer: PeerId) {
        if let Some(cursor) = self.cursors.get_mut(&peer) {
            cursor.began_on = cursor.began_on.max(cursor.place.tick);
        }
    }

    /// Notes that a peer has no seat at this moment.
    pub fn unseat(&mut self, peer: PeerId) {
        if let Some(cursor) = self.cursors.get_mut(&peer) {
            cursor.has_stayed = false;
        }
    }

    /// A peer says that another's hash of `tick` differs from its own.
    pub fn alarm(&mut self, peer: PeerId, tick: Tick) {
        if !self.desyncs.is_empty() || self.any_corrupted || self.any_forged {
            return;
        }
        let forked = |&other: &PeerId| match self.relation(peer, other) {
            Relation::Forked(since) if since <= tick => Some(Problem::InputsDiffer {
                a: peer,
                b: other,
                tick: since,
            }),
            _ => None,
        };
        let problem = self.cursors.keys().find_map(forked);
        self.report(problem.unwrap_or(Problem::FalseAlarm { peer, tick }));
    }

    pub fn corrupted(&mut self, peer: PeerId, world: &dyn AnyWorld) {
        self.any_corrupted = true;
        if let Some(cursor) = self.cursors.get_mut(&peer) {
            cursor.corrupted = self.history.alter(cursor.place, world);
        }
    }

    pub fn forget(&mut self, peer: PeerId) {
        let last = self.cursors.remove(&peer);
        self.former.extend(last.map(|last| (peer, last.place)));
    }

    pub fn confirmed(&self, peer: PeerId) -> Option<Tick> {
        Some(self.cursors.get(&peer)?.place.tick)
    }

    pub fn relation(&self, a: PeerId, b: PeerId) -> Relation {
        let (Some(a), Some(b)) = (self.cursors.get(&a), self.cursors.get(&b)) else {
            return Relation::Unknown;
        };
        let (places, tick) = ([a.place, b.place], a.place.tick.min(b.place.tick));
        if a.corrupted == Some(b.place) || b.corrupted == Some(a.place) {
            return Relation::Same;
        }
        match self.history.digests(places, tick) {
            // A snapshot does not tell which of two ways to the same world its sender took.
            Some([a, b]) if a.state == b.state => Relation::Same,
            Some([a, b]) if a.inputs == b.inputs => Relation::Desynced(tick),
            Some(_) => Relation::Forked(self.history.parting(places)),
            None => Relation::Unknown,
        }
    }

    pub fn prune(&mut self, now: Duration) {
        let places = self.cursors.values().flat_map(|cursor| {
            let is_current = |altered: &Place| altered.tick == cursor.place.tick;
            cursor
                .corrupted
                .filter(is_current)
                .into_iter()
                .chain([cursor.place])
        });
        let places = Vec::from_iter(places);
        self.history.prune(&places, now);
    }
}
