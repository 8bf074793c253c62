//! A replay that keeps step with the match, to race against.

use instep_core::{AnyWorld, Rules, Seat, Tick};
use instep_netcode::Picture;
use instep_replay::{Playback, Replay};

pub(crate) struct Ghost {
    playback: Playback,
    previous: Box<dyn AnyWorld>,
    seats: Vec<Seat>,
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
        })
    }

    /// The world at the start of the recorded match, if the recording goes back that far.
    pub fn start(&self) -> Option<Box<dyn AnyWorld>> {
        (self.previous.tick() == Tick::ZERO).then(|| self.previous.duplicate())
    }

    /// The recording at `tick`, unless it has none.
    pub fn picture(&mut self, tick: Tick, blend: f32) -> Option<Picture<'_>> {
        let replay = self.playback.replay();
        if tick <= replay.first_tick() || tick > replay.last_tick() {
            return None;
        }
        if self.playback.tick() != tick {
            self.playback.seek(tick - 1).ok()?;
            self.previous.copy_from(self.playback.world());
            self.playback.step().ok()?;
        }
        let world = self.playback.world();
        Some(Picture::new(
            [&*self.previous, world, world],
            blend,
            &self.seats,
        ))
    }
}

#[cfg(all(test, not(target_arch = "wasm32")))]
#[test]
fn a_ghost_whose_file_is_recorded_to_races_on_and_is_kept() {
    use instep_core::{Journal, Origin};

    let folder = tempfile::tempdir().unwrap();
    let path = folder.path().join("best.replay");
    let rules = Rules::of::<crate::test_game::Walk>().unwrap();
    let best = instep_replay::Trial::new(&rules).with_ticks(200).record();
    std::fs::write(&path, best.as_ref().unwrap()).unwrap();

    let mut ghost = Ghost::new(&Replay::open(&path).unwrap(), &rules).unwrap();
    let mut recording = crate::recording::Recording::new(&rules, Some(path.clone())).unwrap();
    recording.begin(&*ghost.start().unwrap(), Origin::Founded);
    assert!(ghost.picture(Tick::new(200), 0.0).is_some());
    assert_eq!(
        std::fs::read(path.with_extension("1.replay")).ok(),
        best.ok()
    );
}
