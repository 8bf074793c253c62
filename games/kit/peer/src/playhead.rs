//! Showing ticks that were played before: of a replay, a ghost, or the last seconds of a match.

use instep_core::{AnyWorld, Picture, RawCue, Seat, Tick};
use instep_netcode::{CueEvent, CueTracker};
use instep_replay::{Playback, ReplayError};

/// Ticks that were played before.
pub trait Recorded {
    /// Why it cannot go on.
    type Error;

    /// The world that it has come to.
    fn world(&self) -> &dyn AnyWorld;

    /// Plays the next tick and gives its cues, or nothing at the end.
    fn next_tick(&mut self) -> Result<Option<&[RawCue]>, Self::Error>;
}

impl Recorded for Playback {
    type Error = ReplayError;

    fn world(&self) -> &dyn AnyWorld {
        self.world()
    }

    fn next_tick(&mut self) -> Result<Option<&[RawCue]>, ReplayError> {
        Ok(self.step()?.then(|| &self.output().cues[..]))
    }
}

/// A place in recorded ticks, with all that a view needs of it: the tick before, and the cues.
pub struct Playhead<R = Playback> {
    source: R,
    previous: Box<dyn AnyWorld>,
    cues: CueTracker,
    /// How far the picture is from the tick before to this one.
    pub blend: f32,
}

impl<R: Recorded> Playhead<R> {
    /// Starts where `source` is.
    pub fn new(source: R) -> Self {
        Self {
            previous: source.world().duplicate(),
            source,
            cues: CueTracker::default(),
            blend: 0.0,
        }
    }

    /// What it plays.
    pub fn source(&self) -> &R {
        &self.source
    }

    /// Lets so many ticks pass, or a part of one. Tells whether there were that many.
    pub fn play(&mut self, ticks: f32) -> Result<bool, R::Error> {
        self.blend += ticks;
        while self.blend >= 1.0 {
            if !self.step()? {
                return Ok(false);
            }
            self.blend -= 1.0;
        }
        Ok(true)
    }

    fn step(&mut self) -> Result<bool, R::Error> {
        self.previous.copy_from(self.source.world());
        let cues = self.source.next_tick()?;
        cues.inspect(|cues| self.cues.confirm(self.previous.tick().next(), cues));
        Ok(cues.is_some())
    }

    /// What to draw.
    pub fn picture<'a>(&'a self, seats: &'a [Seat]) -> Picture<'a> {
        let world = self.source.world();
        Picture::new([&*self.previous, world, world], self.blend.min(1.0), seats)
    }

    /// The next news of a cue.
    pub fn poll_cue(&mut self) -> Option<CueEvent> {
        self.cues.poll()
    }
}

impl Playhead {
    /// Steps to the next tick, so that its cues show, and jumps to any other. Tells whether it jumped.
    pub fn go_to(&mut self, tick: Tick) -> Result<bool, ReplayError> {
        let (replay, before) = (self.source.replay(), self.source.tick());
        match tick.clamp(replay.first_tick(), replay.last_tick()) {
            tick if tick == before => return Ok(false),
            tick if tick == before.next() => _ = self.step()?,
            tick => self.source.seek(tick)?,
        }
        let has_jumped = self.source.tick() != before.next();
        if has_jumped {
            self.previous.copy_from(self.source.world());
            self.cues = CueTracker::default();
        }
        Ok(has_jumped)
    }
}
