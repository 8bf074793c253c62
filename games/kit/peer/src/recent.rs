//! The last seconds of a match, which can be played again while it goes on.

use std::collections::VecDeque;
use std::convert::Infallible;
use std::ops::Range;

use instep_core::{
    AnyWorld, Arrivals, Journal, MatchId, Origin, RawCue, Tick, TickInput, TickOutput, WorldHash,
};

use crate::playhead::{Playhead, Recorded};

/// A journal that keeps the last confirmed ticks at hand, and passes all on to another.
pub struct Recent<J> {
    /// That other.
    pub journal: J,
    /// How many seconds to keep; none at first.
    pub seconds: u32,
    /// A world for each second, oldest first, with the inputs that came after it.
    kept: VecDeque<(Box<dyn AnyWorld>, Vec<TickInput>)>,
}

/// Some ticks out of a [`Recent`].
pub struct Clip {
    world: Box<dyn AnyWorld>,
    inputs: std::vec::IntoIter<TickInput>,
    output: TickOutput,
}

impl<J> Recent<J> {
    /// Keeps nothing until it is given [`seconds`](Self::seconds).
    pub fn new(journal: J) -> Self {
        Self {
            journal,
            seconds: 0,
            kept: VecDeque::new(),
        }
    }

    /// Plays from the start of `ticks` to their end, or as much of that as is kept.
    pub fn clip(&self, ticks: Range<Tick>) -> Option<Playhead<Clip>> {
        let earlier = self.kept.iter().rposition(|it| it.0.tick() <= ticks.start);
        let first = earlier.unwrap_or(0);
        let world = self.kept.get(first)?.0.duplicate();
        let inputs = self.kept.range(first..).flat_map(|(_, inputs)| inputs);
        let inputs = inputs.take(ticks.end.since(world.tick()) as usize);
        let mut clip = Clip {
            inputs: Vec::from_iter(inputs.cloned()).into_iter(),
            world,
            output: TickOutput::default(),
        };
        while clip.world.tick() < ticks.start && clip.next_tick().is_ok_and(|it| it.is_some()) {}
        (clip.inputs.len() > 0).then(|| Playhead::new(clip))
    }
}

impl Recorded for Clip {
    type Error = Infallible;

    fn world(&self) -> &dyn AnyWorld {
        &*self.world
    }

    fn next_tick(&mut self) -> Result<Option<&[RawCue]>, Infallible> {
        Ok(self.inputs.next().map(|input| {
            self.world.step(&input, &mut self.output);
            &self.output.cues[..]
        }))
    }
}

impl<J: Journal> Journal for Recent<J> {
    fn identify(&mut self, id: MatchId) {
        self.journal.identify(id);
    }

    fn begin(&mut self, world: &dyn AnyWorld, origin: Origin) {
        self.kept.clear();
        self.journal.begin(world, origin);
    }

    fn tick(&mut self, input: &TickInput, world: &dyn AnyWorld, hash: Option<WorldHash>) {
        if let Some((_, inputs)) = self.kept.back_mut() {
            inputs.push(input.clone());
        }
        if self.seconds > 0 && (hash.is_some() || self.kept.is_empty()) {
            if self.kept.len() > self.seconds as usize {
                self.kept.pop_front();
            }
            self.kept.push_back((world.duplicate(), Vec::new()));
        }
        self.journal.tick(input, world, hash);
    }

    fn abandon(&mut self, last_shared: Tick) {
        self.journal.abandon(last_shared);
    }

    fn desync(&mut self, tick: Tick, recent: &mut dyn Iterator<Item = &dyn AnyWorld>) {
        self.journal.desync(tick, recent);
    }

    fn evidence(&mut self, agreed: Option<Tick>, theirs: &dyn AnyWorld) {
        self.journal.evidence(agreed, theirs);
    }

    fn shown(&mut self, arrivals: &Arrivals) {
        self.journal.shown(arrivals);
    }
}
