//! A replay that keeps step with the match, to race against.

use instep_core::{AnyWorld, Picture, Rules, Seat, Tick};
use instep_replay::{Playback, Replay};

/// A replay that is played beside a match, tick for tick.
pub struct Ghost {
    playback: Playback,
    previous: Box<dyn AnyWorld>,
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
            previous: playback.world().duplicate(),
            seats: replay.seats()?.into_iter().collect(),
            playback,
            go_to: Self::go_to,
        })
    }

    /// What it plays.
    pub fn replay(&self) -> &Replay {
        self.playback.replay()
    }

    /// The world at the start of the recorded match, if the recording goes back that far.
    pub fn start(&self) -> Option<Box<dyn AnyWorld>> {
        (self.previous.tick() == Tick::ZERO).then(|| self.previous.duplicate())
    }

    /// The recording at `tick`, unless it has none.
    pub fn picture(&mut self, tick: Tick, blend: f32) -> Option<Picture<'_>> {
        (self.go_to)(self, tick)?;
        let world = self.playback.world();
        Some(Picture::new(
            [&*self.previous, world, world],
            blend,
            &self.seats,
        ))
    }

    fn go_to(&mut self, tick: Tick) -> Option<()> {
        let replay = self.playback.replay();
        if tick <= replay.first_tick() || tick > replay.last_tick() {
            return None;
        }
        if self.playback.tick() != tick {
            self.playback.seek(tick - 1).ok()?;
            self.previous.copy_from(self.playback.world());
            self.playback.step().ok()?;
        }
        Some(())
    }
}
