//! Stepping and seeking in a replay.

use std::collections::BTreeSet;

use instep_core::{AnyWorld, Dump, Rules, Tick, TickInput, TickOutput};

use crate::error::stepping;
use crate::load::Stretch;
use crate::parting::describe;
use crate::playable::Playable;
use crate::{Message, Replay, ReplayError};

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
///
/// The world follows the version of the rules and the assets that the file names.
pub struct Playback {
    source: Playable,
    world: Box<dyn AnyWorld>,
    output: TickOutput,
    lookahead: Lookahead,
}

impl std::fmt::Debug for Playback {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        write!(f, "Playback({:?}, at tick {})", self.replay(), self.tick())
    }
}

impl Playback {
    /// Starts at the replay's first tick.
    pub fn new(replay: &Replay, rules: &Rules) -> Result<Self, ReplayError> {
        Self::starting_at(replay, rules, replay.first_tick())
    }

    /// Starts at `tick`.
    pub fn starting_at(replay: &Replay, rules: &Rules, tick: Tick) -> Result<Self, ReplayError> {
        Self::of(Playable::new(replay, rules)?, tick)
    }

    pub(crate) fn of(source: Playable, tick: Tick) -> Result<Self, ReplayError> {
        let replay = &source.replay;
        let world = source.world(replay.stretch(tick)?, stored_before(replay, tick)?)?;
        let mut playback = Self {
            source,
            world,
            output: TickOutput::default(),
            lookahead: Lookahead::default(),
        };
        playback.seek(tick)?;
        Ok(playback)
    }

    /// The replay being played.
    pub fn replay(&self) -> &Replay {
        &self.source.replay
    }

    /// The tick that it is at.
    pub fn tick(&self) -> Tick {
        self.world.tick()
    }

    /// The world at that tick.
    pub fn world(&self) -> &dyn AnyWorld {
        &*self.world
    }

    /// The same by entity and field, under the names that the file has for them.
    pub fn dump(&self) -> Result<Dump, ReplayError> {
        self.source.dump(&self.world.snapshot())
    }

    /// What made `tick`, as this build takes it, unless the recording starts there.
    pub fn input(&self, tick: Tick) -> Option<TickInput> {
        Some(self.source.input(&self.replay().input(tick)?).into_owned())
    }

    pub(crate) fn source(&self) -> &Playable {
        &self.source
    }

    /// What the last [`step`](Self::step) gave off.
    pub fn output(&self) -> &TickOutput {
        &self.output
    }

    /// Has each [`step`](Self::step) from now on keep its [`messages`](Self::messages).
    pub fn keep_messages(&mut self) {
        self.output.messages.get_or_insert_default();
    }

    /// What entities sent each other in the last step.
    pub fn messages(&self) -> impl Iterator<Item = Message> {
        let sent = self.output.messages.iter().flatten();
        sent.filter_map(|sent| describe(self.source.rules().layout(), sent))
    }

    /// Goes on by one tick, or over a break. Returns false at the end.
    pub fn step(&mut self) -> Result<bool, ReplayError> {
        if self.tick() == self.replay().last_tick() {
            return Ok(false);
        }
        let next = self.tick().next();
        self.output.cues.clear();
        self.output.messages.iter_mut().for_each(Vec::clear);
        let stretch = self.source.replay.stretch(self.tick())?;
        if next > stretch.last {
            return self.seek(next).map(|()| true);
        }
        let (source, world) = (&self.source, &mut self.world);
        if stretch.worlds.contains_key(&next) {
            play(source, stretch, &mut **world, &mut self.output, next)?;
            if !source.agrees(stretch, &**world) {
                *world = source.world(stretch, next)?;
                self.lookahead.world = None;
            }
        } else {
            self.lookahead.check(source, stretch, &**world, next)?;
            let played = play_checked(source, stretch, &mut **world, &mut self.output, next);
            if let Err(error) = played {
                // Rules that are not deterministic can pass the first time and fail now.
                *world = source.world(stretch, stored_before(&source.replay, next)?)?;
                self.lookahead = Lookahead::default();
                return Err(error);
            }
        }
        self.lookahead.keep_ahead(source, stretch);
        Ok(true)
    }

    /// Goes to `tick`: to the nearer end if it is outside the replay, and on if it is in a break.
    pub fn seek(&mut self, tick: Tick) -> Result<(), ReplayError> {
        let (source, replay) = (&self.source, &self.source.replay);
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
            false => source.world(stretch, stored)?,
        };
        play_checked(source, stretch, &mut *world, &mut self.output, tick)?;
        self.lookahead.world = None;
        if source.checks(stretch, tick).next() != Some(tick) {
            let checked = self.lookahead.check(source, stretch, &*world, tick);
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
        source: &Playable,
        stretch: &Stretch,
        from: &dyn AnyWorld,
        tick: Tick,
    ) -> Result<(), ReplayError> {
        let Some(due) = source.next_check(stretch, tick)? else {
            return Ok(());
        };
        if self.met.contains(&due) || is_disputed(&source.replay, stretch, due) {
            return Ok(());
        }
        let ahead = (self.world.take()).filter(|world| (from.tick()..due).contains(&world.tick()));
        let world = ahead.unwrap_or_else(|| from.duplicate());
        self.play(source, stretch, world, due)
    }

    /// Plays one tick, so that no single step has a whole second to check.
    fn keep_ahead(&mut self, source: &Playable, stretch: &Stretch) {
        if let Some(world) = self.world.take_if(|world| world.tick() < stretch.last) {
            let next = world.tick().next();
            // A failure is found again by `check`, once it matters.
            self.play(source, stretch, world, next).ok();
        }
    }

    fn play(
        &mut self,
        source: &Playable,
        stretch: &Stretch,
        mut world: Box<dyn AnyWorld>,
        to: Tick,
    ) -> Result<(), ReplayError> {
        play_checked(source, stretch, &mut *world, &mut TickOutput::default(), to)?;
        if source.checks(stretch, to).next() == Some(to) {
            self.met.insert(to);
        }
        self.world = Some(world);
        Ok(())
    }
}

impl Playable {
    /// The world that this build makes of `tick`, whether or not it is the one recorded.
    pub fn unchecked_world(&self, tick: Tick) -> Result<Box<dyn AnyWorld>, ReplayError> {
        let stretch = self.replay.stretch(tick)?;
        let mut world = self.world(stretch, stored_before(&self.replay, tick)?)?;
        play(self, stretch, &mut *world, &mut TickOutput::default(), tick)?;
        Ok(world)
    }
}

fn play(
    source: &Playable,
    stretch: &Stretch,
    world: &mut dyn AnyWorld,
    output: &mut TickOutput,
    to: Tick,
) -> Result<(), ReplayError> {
    stepping(world, |world| {
        (source.replay).visit_inputs(stretch, world.tick().next(), to, |_, input| {
            source.step(world, input, output);
            true
        });
    })
}

/// Plays up to `to`, or to the first hash on the way that is not met.
fn play_checked(
    source: &Playable,
    stretch: &Stretch,
    world: &mut dyn AnyWorld,
    output: &mut TickOutput,
    to: Tick,
) -> Result<(), ReplayError> {
    let ahead = source.checks(stretch, world.tick().next());
    for tick in ahead.take_while(|tick| *tick <= to) {
        play(source, stretch, world, output, tick)?;
        if !source.agrees(stretch, world) && !is_disputed(&source.replay, stretch, tick) {
            return Err(ReplayError::PlaysDifferently { tick });
        }
    }
    play(source, stretch, world, output, to)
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
