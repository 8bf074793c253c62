//! Stepping and seeking in a replay.

use std::collections::BTreeSet;

use instep_core::{AnyWorld, Dump, Rules, Tick, TickOutput};

use crate::error::stepping;
use crate::load::Stretch;
use crate::{Replay, ReplayError};

/// How many seconds before the hash that showed a desync the worlds may have parted.
const DESYNC_SECONDS: u32 = 2;

/// A place in a replay, with its world.
///
/// It goes to a tick only if the rules play to the stored hashes up to there, and to the next one
/// after. If not, the error is [`ReplayError::PlaysDifferently`], and it stays on a tick that does.
///
/// Where the file stores a world, that one is taken over the one computed here, and the hashes
/// around a desync need not be met. So a recording of one shows what its peer really saw;
/// [`Replay::verify`] is what compares the two.
pub struct Playback {
    replay: Replay,
    rules: Rules,
    world: Box<dyn AnyWorld>,
    output: TickOutput,
    lookahead: Lookahead,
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
            lookahead: Lookahead::default(),
        };
        playback.seek(tick)?;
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
        let stretch = self.replay.stretch(self.tick())?;
        if next > stretch.last {
            return self.seek(next).map(|()| true);
        }
        let (replay, world) = (&self.replay, &mut self.world);
        if stretch.worlds.contains_key(&next) {
            play(replay, stretch, &mut **world, &mut self.output, next)?;
            if stretch.hashes[&next] != world.hash() {
                *world = replay.stored_world(stretch, next, &self.rules)?;
                self.lookahead.world = None;
            }
        } else {
            self.lookahead.check(replay, stretch, &**world, next)?;
            let played = play_checked(replay, stretch, &mut **world, &mut self.output, next);
            if let Err(error) = played {
                // Rules that are not deterministic can pass the first time and fail now.
                *world = replay.stored_world(stretch, stored_before(replay, next)?, &self.rules)?;
                self.lookahead = Lookahead::default();
                return Err(error);
            }
        }
        self.lookahead.keep_ahead(replay, stretch);
        Ok(true)
    }

    /// Goes to `tick`: to the nearer end if it is outside the replay, and on if it is in a break.
    pub fn seek(&mut self, tick: Tick) -> Result<(), ReplayError> {
        let replay = &self.replay;
        let tick = tick.clamp(replay.first_tick(), replay.last_tick());
        let tick = match replay.stretch(tick) {
            Err(ReplayError::InBreak { resumes, .. }) => resumes,
            _ => tick,
        };
        let (stretch, stored) = (replay.stretch(tick)?, stored_before(replay, tick)?);
        let is_on_the_way = (stored.max(stretch.shown_from)..=tick).contains(&self.tick());
        let mut world = match is_on_the_way {
            true if tick == self.tick() => return Ok(()),
            true => self.world.duplicate(),
            false => replay.stored_world(stretch, stored, &self.rules)?,
        };
        play_checked(replay, stretch, &mut *world, &mut self.output, tick)?;
        self.lookahead.world = None;
        if !stretch.hashes.contains_key(&tick) {
            let checked = self.lookahead.check(replay, stretch, &*world, tick);
            self.lookahead.world = None;
            checked?;
        }
        self.world = world;
        Ok(())
    }
}

/// Plays on ahead of a [`Playback`], to the hash that vouches for the ticks before it.
#[derive(Default)]
struct Lookahead {
    world: Option<Box<dyn AnyWorld>>,
    /// The ticks whose hashes it has met.
    met: BTreeSet<Tick>,
}

impl Lookahead {
    /// Fails unless `from` plays to the first hash at or after `tick`, if there is one.
    fn check(
        &mut self,
        replay: &Replay,
        stretch: &Stretch,
        from: &dyn AnyWorld,
        tick: Tick,
    ) -> Result<(), ReplayError> {
        let Some((&due, _)) = stretch.hashes.range(tick..).next() else {
            return Ok(());
        };
        if self.met.contains(&due) || is_disputed(replay, stretch, due) {
            return Ok(());
        }
        let ahead = (self.world.take()).filter(|world| (from.tick()..due).contains(&world.tick()));
        let world = ahead.unwrap_or_else(|| from.duplicate());
        self.play(replay, stretch, world, due)
    }

    /// Plays one tick, so that no single step has a whole second to check.
    fn keep_ahead(&mut self, replay: &Replay, stretch: &Stretch) {
        if let Some(world) = self.world.take_if(|world| world.tick() < stretch.last) {
            let next = world.tick().next();
            // A failure is found again by `check`, once it matters.
            self.play(replay, stretch, world, next).ok();
        }
    }

    fn play(
        &mut self,
        replay: &Replay,
        stretch: &Stretch,
        mut world: Box<dyn AnyWorld>,
        to: Tick,
    ) -> Result<(), ReplayError> {
        play_checked(replay, stretch, &mut *world, &mut TickOutput::default(), to)?;
        if stretch.hashes.contains_key(&to) {
            self.met.insert(to);
        }
        self.world = Some(world);
        Ok(())
    }
}

impl Replay {
    /// The world that `rules` make of `tick`, whether or not it is the one recorded.
    pub(crate) fn unchecked_world(
        &self,
        tick: Tick,
        rules: &Rules,
    ) -> Result<Box<dyn AnyWorld>, ReplayError> {
        self.expect_build(rules)?;
        let stretch = self.stretch(tick)?;
        let mut world = self.stored_world(stretch, stored_before(self, tick)?, rules)?;
        play(self, stretch, &mut *world, &mut TickOutput::default(), tick)?;
        Ok(world)
    }
}

fn play(
    replay: &Replay,
    stretch: &Stretch,
    world: &mut dyn AnyWorld,
    output: &mut TickOutput,
    to: Tick,
) -> Result<(), ReplayError> {
    stepping(world, |world| {
        replay.visit_inputs(stretch, world.tick().next(), to, |_, input| {
            world.step(input, output);
            true
        });
    })
}

/// Plays up to `to`, or to the first hash on the way that is not met.
fn play_checked(
    replay: &Replay,
    stretch: &Stretch,
    world: &mut dyn AnyWorld,
    output: &mut TickOutput,
    to: Tick,
) -> Result<(), ReplayError> {
    let ahead = stretch.hashes.range(world.tick().next()..);
    for (&tick, &hash) in ahead.take_while(|(tick, _)| **tick <= to) {
        play(replay, stretch, world, output, tick)?;
        if world.hash() != hash && !is_disputed(replay, stretch, tick) {
            return Err(ReplayError::PlaysDifferently { tick });
        }
    }
    play(replay, stretch, world, output, to)
}

/// Whether `tick` is part of a desync, in which its peer may have computed what no other does.
fn is_disputed(replay: &Replay, stretch: &Stretch, tick: Tick) -> bool {
    let noticed_by = tick + DESYNC_SECONDS * replay.identity().tick_rate;
    let latest = stretch.desyncs.range(..=noticed_by).next_back();
    latest.is_some_and(|(_, until)| tick <= *until)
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
