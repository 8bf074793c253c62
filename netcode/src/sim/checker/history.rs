//! Every line of history that some peer has confirmed, with the worlds that it should give.

use std::collections::{BTreeMap, VecDeque};
use std::time::Duration;

use instep_core::{AnyWorld, Tick, TickInput, TickOutput, WorldHash};
use xxhash_rust::xxh3::xxh3_64_with_seed;

/// A whole world is kept once in this many ticks; those between are computed again if needed.
const KEYFRAME_TICKS: u32 = 600;
/// A snapshot may be this many ticks behind every peer by the time it has arrived.
const KEPT_TICKS: u32 = 3600;
/// A branch that nobody is on is forgotten after this long.
const KEPT_FOR: Duration = Duration::from_secs(120);

type BranchId = u32;

/// A tick of a branch.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) struct Place {
    branch: BranchId,
    pub tick: Tick,
}

/// What a history comes to at one tick.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) struct Digest {
    /// Of every input since the match began.
    pub inputs: u64,
    pub state: WorldHash,
}

struct Entry {
    input: TickInput,
    digest: Digest,
}

struct Branch {
    /// The last tick that it shares with an older branch.
    parent: Option<Place>,
    /// One for each tick from that of the first keyframe.
    entries: VecDeque<Entry>,
    keyframes: VecDeque<Box<dyn AnyWorld>>,
    tip: Box<dyn AnyWorld>,
    last_used: Duration,
    /// The last tick on which a world went wrong on the way to it.
    fault: Option<Tick>,
}

impl Branch {
    fn first(&self) -> Tick {
        self.keyframes[0].tick()
    }

    fn entry(&self, tick: Tick) -> Option<&Entry> {
        self.entries
            .get(tick.get().checked_sub(self.first().get())? as usize)
    }

    fn extend(&mut self, input: &TickInput, inputs: u64, output: &mut TickOutput) {
        self.tip.step(input, output);
        let digest = Digest {
            inputs,
            state: self.tip.hash(),
        };
        self.entries.push_back(Entry {
            input: input.clone(),
            digest,
        });
        if self.tip.tick().is_every(KEYFRAME_TICKS) {
            self.keyframes.push_back(self.tip.duplicate());
        }
    }

    fn world_at(&self, tick: Tick) -> Option<Box<dyn AnyWorld>> {
        if tick == self.tip.tick() {
            return Some(self.tip.duplicate());
        }
        let mut world = self
            .keyframes
            .iter()
            .rfind(|world| world.tick() <= tick)?
            .duplicate();
        while world.tick() < tick {
            world.step(
                &self.entry(world.tick().next())?.input,
                &mut TickOutput::default(),
            );
        }
        Some(world)
    }

    fn forget_before(&mut self, tick: Tick) {
        while let Some(second) = self
            .keyframes
            .get(1)
            .map(|world| world.tick())
            .filter(|&second| second <= tick)
        {
            self.entries.drain(..second.since(self.first()) as usize);
            self.keyframes.pop_front();
        }
    }
}

/// The digest of all inputs through `input`, given that of those before.
fn chain(before: u64, input: &TickInput) -> u64 {
    let changes = match input.changes() {
        [] => before,
        changes => xxh3_64_with_seed(
            &postcard::to_stdvec(changes).expect("changes serialise"),
            before,
        ),
    };
    let link = |digest: u64, (seat, bytes): (instep_core::Seat, &[u8])| {
        xxh3_64_with_seed(bytes, digest ^ u64::from(seat.get()))
    };
    input.inputs().fold(changes, link)
}

#[derive(Default)]
pub(super) struct History {
    branches: BTreeMap<BranchId, Branch>,
    branches_made: BranchId,
    output: TickOutput,
    now: Duration,
}

impl History {
    /// Where this world was confirmed before, newest first. Different inputs may give the same world.
    pub fn find(&self, world: &dyn AnyWorld) -> Vec<Place> {
        let (tick, state) = (world.tick(), world.hash());
        let places = self
            .branches
            .keys()
            .rev()
            .map(|&branch| Place { branch, tick });
        let holds = |&place: &Place| self.digest(place).is_some_and(|it| it.state == state);
        places.filter(holds).collect()
    }

    /// Whether two histories have come to different worlds on `tick`, by different inputs.
    pub fn have_parted(&self, places: [Place; 2], tick: Tick) -> bool {
        self.digests(places, tick)
            .is_some_and(|[a, b]| a.inputs != b.inputs && a.state != b.state)
    }

    /// Starts a history with no known past.
    pub fn found(&mut self, world: &dyn AnyWorld) -> Place {
        let state = world.hash();
        self.sprout(
            None,
            &TickInput::default(),
            Digest {
                inputs: state.to_bits(),
                state,
            },
            world,
        )
    }

    /// Notes that a peer at `place` has `world` instead, which it may hand on before its next tick.
    pub fn alter(&mut self, place: Place, world: &dyn AnyWorld) -> Option<Place> {
        let digest = Digest {
            state: world.hash(),
            ..self.digest(place)?
        };
        Some(self.sprout(Some(place), &TickInput::default(), digest, world))
    }

    /// Notes that a peer has played its way to `place` again, and has come to `world` this time.
    pub fn mend(&mut self, place: Place, world: &dyn AnyWorld) -> Option<Place> {
        let mended = self.alter(self.rewind(place, world.tick())?, world)?;
        self.branches.get_mut(&mended.branch)?.fault = None;
        Some(mended)
    }

    /// The tick on which the world at `place` went wrong, if the one at `sound` did not.
    pub fn fault_beside(&self, place: Place, sound: Place) -> Option<Tick> {
        let fault = |place: Place| self.branches.get(&place.branch)?.fault;
        let [a, b] = self.digests([place, sound], place.tick.min(sound.tick))?;
        fault(place).filter(|_| fault(place) > fault(sound) && a.state != b.state)
    }

    /// Follows a peer whose `input` has taken it from `from` to `world`. Also gives the place of the
    /// world that it should have, if it has another.
    pub fn follow(
        &mut self,
        from: Place,
        input: &TickInput,
        world: &dyn AnyWorld,
        state: WorldHash,
    ) -> (Place, Option<Place>) {
        let next = Place {
            tick: from.tick.next(),
            ..from
        };
        let before = self.digest(from).map_or(0, |digest| digest.inputs);
        let digest = Digest {
            inputs: chain(before, input),
            state,
        };
        let branch = self
            .branches
            .get_mut(&from.branch)
            .expect("a branch is kept while a peer is on it");
        if branch.tip.tick() == from.tick {
            branch.extend(input, digest.inputs, &mut self.output);
        }
        let expected = branch.entry(next.tick).map(|entry| entry.digest);
        if expected == Some(digest) {
            return (next, None);
        }
        let is_twin = |branch: &Branch| {
            branch
                .entry(next.tick)
                .is_some_and(|entry| entry.digest == digest)
        };
        let place = match self.branches.iter().find(|(_, branch)| is_twin(branch)) {
            Some((&branch, _)) => Place { branch, ..next },
            None => self.sprout(Some(from), input, digest, world),
        };
        (
            place,
            expected
                .is_some_and(|expected| expected.inputs == digest.inputs)
                .then_some(next),
        )
    }

    fn sprout(
        &mut self,
        parent: Option<Place>,
        input: &TickInput,
        digest: Digest,
        world: &dyn AnyWorld,
    ) -> Place {
        let older = parent.and_then(|parent| self.branches.get(&parent.branch));
        let expected = older.and_then(|older| older.entry(world.tick()));
        let fault = match expected.is_some_and(|entry| entry.digest.inputs == digest.inputs) {
            true => Some(world.tick()),
            false => older.and_then(|older| older.fault),
        };
        let branch = Branch {
            parent,
            fault,
            entries: [Entry {
                input: input.clone(),
                digest,
            }]
            .into(),
            keyframes: [world.duplicate()].into(),
            tip: world.duplicate(),
            last_used: self.now,
        };
        self.branches_made += 1;
        self.branches.insert(self.branches_made, branch);
        Place {
            branch: self.branches_made,
            tick: world.tick(),
        }
    }

    /// The place at `tick` on the way to `place`, if it is still known.
    pub fn rewind(&self, place: Place, tick: Tick) -> Option<Place> {
        let mut branch = place.branch;
        loop {
            let known = self.branches.get(&branch)?;
            if known.entry(tick).is_some() {
                return Some(Place { branch, tick });
            }
            branch = known.parent.filter(|parent| tick <= parent.tick)?.branch;
        }
    }

    fn digest(&self, place: Place) -> Option<Digest> {
        Some(self.branches.get(&place.branch)?.entry(place.tick)?.digest)
    }

    /// The digests of two histories at `tick`, if both are known.
    pub fn digests(&self, places: [Place; 2], tick: Tick) -> Option<[Digest; 2]> {
        let [a, b] = places.map(|place| self.digest(self.rewind(place, tick)?));
        Some([a?, b?])
    }

    /// The first known tick on which two histories with different inputs differ.
    pub fn parting(&self, places: [Place; 2]) -> Tick {
        let mut tick = places[0].tick.min(places[1].tick);
        while tick > Tick::ZERO
            && self
                .digests(places, tick - 1)
                .is_some_and(|[a, b]| a.inputs != b.inputs)
        {
            tick = tick - 1;
        }
        tick
    }

    pub fn world_at(&self, place: Place) -> Option<Box<dyn AnyWorld>> {
        self.branches.get(&place.branch)?.world_at(place.tick)
    }

    /// Forgets what no peer, at these places, can need any more.
    pub fn prune(&mut self, places: &[Place], now: Duration) {
        self.now = now;
        self.branches.retain(|&id, branch| {
            if let Some(slowest) = places
                .iter()
                .filter(|place| place.branch == id)
                .map(|place| place.tick)
                .min()
            {
                branch.last_used = now;
                branch.forget_before(slowest - KEPT_TICKS);
            }
            now < branch.last_used + KEPT_FOR
        });
    }
}
