//! A replay that keeps step with the match, to race against.

use instep_core::{AnyWorld, Picture, Rules, Seat, Tick};
use instep_replay::{Playback, Replay};

use crate::playhead::Playhead;

/// A replay that is played beside a match, tick for tick.
pub struct Ghost {
    playhead: Playhead,
    seats: Vec<Seat>,
    /// Through a pointer, so that a page that makes no ghost need not download the code of replays.
    go_to: fn(&mut Self, Tick) -> Option<()>,
}

impl Ghost {
    /// Fails unless all of `replay` plays as recorded, so that the ghost cannot vanish in the race.
    pub fn new(replay: &Replay, rules: &Rules) -> anyhow::Result<Self> {
        let mut playback = Playback::new(replay, rules)?;
        for (tick, _) in replay.hashes() {
            playback.seek(tick - 1)?;
        }
        playback.seek(replay.first_tick())?;
        Ok(Self {
            seats: replay.seats()?.into_iter().collect(),
            playhead: Playhead::new(playback),
            go_to: Self::go_to,
        })
    }

    /// The world at the start of the recorded match, if the recording goes back that far.
    pub fn start(&self) -> Option<Box<dyn AnyWorld>> {
        let world = self.playhead.picture(&[]).current;
        (world.tick() == Tick::ZERO).then(|| world.duplicate())
    }

    /// The recording at `tick`, unless it has none.
    pub fn picture(&mut self, tick: Tick, blend: f32) -> Option<Picture<'_>> {
        (self.go_to)(self, tick)?;
        self.playhead.blend = blend;
        Some(self.playhead.picture(&self.seats))
    }

    fn go_to(&mut self, tick: Tick) -> Option<()> {
        let (replay, shown) = (
            self.playhead.source().replay(),
            self.playhead.source().tick(),
        );
        if tick <= replay.first_tick() || tick > replay.last_tick() {
            return None;
        }
        if shown != tick {
            self.playhead.go_to(tick - 1).ok()?;
            self.playhead.go_to(tick).ok()?;
        }
        while self.playhead.poll_cue().is_some() {}
        Some(())
    }
}
