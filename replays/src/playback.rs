//! Stepping and seeking in a replay.

use instep_core::{AnyWorld, Dump, Rules, Tick, TickOutput};

use crate::error::stepping;
use crate::{Replay, ReplayError};

/// A place in a replay, with its world.
///
/// Where the file stores a world, that one is taken over the one computed here. So a recording of
/// a desync shows what its peer really saw; [`Replay::verify`] is what compares the two.
pub struct Playback {
    replay: Replay,
    rules: Rules,
    world: Box<dyn AnyWorld>,
    output: TickOutput,
}

impl std::fmt::Debug for Playback {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        write!(f, "Playback({:?}, at tick {})", self.replay, self.tick())
    }
}

impl Playback {
    /// Starts at the replay's first tick.
    pub fn new(replay: &Replay, rules: &Rules) -> Result<Self, ReplayError> {
        Self::starting_at(replay, rules, replay.first_tick())
    }

    /// Starts at `tick`.
    pub fn starting_at(replay: &Replay, rules: &Rules, tick: Tick) -> Result<Self, ReplayError> {
        replay.expect_build(rules)?;
        let world =
            replay.stored_world(replay.stretch(tick)?, stored_before(replay, tick)?, rules)?;
        let (replay, rules) = (replay.clone(), rules.clone());
        let mut playback = Self {
            replay,
            rules,
            world,
            output: TickOutput::default(),
        };
        playback.run_to(tick)?;
        Ok(playback)
    }

    /// The replay being played.
    pub fn replay(&self) -> &Replay {
        &self.replay
    }

    /// The tick that it is at.
    pub fn tick(&self) -> Tick {
        self.world.tick()
    }

    /// The world at that tick.
    pub fn world(&self) -> &dyn AnyWorld {
        &*self.world
    }

    /// The same by entity and field.
    pub fn dump(&self) -> Result<Dump, ReplayError> {
        Dump::read(self.rules.layout(), &self.world.snapshot()).map_err(ReplayError::Unreadable)
    }

    /// What the last [`step`](Self::step) gave off.
    pub fn output(&self) -> &TickOutput {
        &self.output
    }

    /// Goes on by one tick, or over a break. Returns false at the end.
    pub fn step(&mut self) -> Result<bool, ReplayError> {
        if self.tick() == self.replay.last_tick() {
            return Ok(false);
        }
        let next = self.tick().next();
        self.output.cues.clear();
        if next <= self.replay.stretch(self.tick())?.last {
            self.run_to(next)?;
            let stretch = self.replay.stretch(next)?;
            if stretch.worlds.contains_key(&next) && stretch.hashes[&next] != self.world.hash() {
                self.world = self.replay.stored_world(stretch, next, &self.rules)?;
            }
        } else {
            self.seek(next)?;
        }
        Ok(true)
    }

    /// Goes to `tick`: to the nearer end if it is outside the replay, and on if it is in a break.
    pub fn seek(&mut self, tick: Tick) -> Result<(), ReplayError> {
        let tick = tick.clamp(self.replay.first_tick(), self.replay.last_tick());
        let tick = match self.replay.stretch(tick) {
            Err(ReplayError::InBreak { resumes, .. }) => resumes,
            _ => tick,
        };
        let (stretch, stored) = (
            self.replay.stretch(tick)?,
            stored_before(&self.replay, tick)?,
        );
        if !(stored.max(stretch.shown_from)..=tick).contains(&self.tick()) {
            self.world = self.replay.stored_world(stretch, stored, &self.rules)?;
        }
        self.run_to(tick)
    }

    fn run_to(&mut self, tick: Tick) -> Result<(), ReplayError> {
        let Self {
            replay,
            world,
            output,
            ..
        } = self;
        let stretch = replay.stretch(tick)?;
        stepping(&mut **world, |world| {
            replay.visit_inputs(stretch, world.tick().next(), tick, |_, input| {
                world.step(input, output);
                true
            });
        })
    }
}

/// The latest stored tick from which `tick` can be reached.
fn stored_before(replay: &Replay, tick: Tick) -> Result<Tick, ReplayError> {
    let stretch = replay.stretch(tick)?;
    Ok(stretch
        .worlds
        .range(..=tick)
        .next_back()
        .map_or(stretch.first, |(tick, _)| *tick))
}
