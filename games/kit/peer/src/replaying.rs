//! A replay that plays in real time.

use std::time::Duration;

use instep_core::{AnyWorld, Picture, Rules, Seat};
use instep_netcode::{CueEvent, CueTracker, PeerReport, PeerState};
use instep_replay::{Playback, Replay};

use crate::local::MAX_CATCH_UP;

/// A replay in the place of a match.
pub struct ReplayMatch {
    playback: Playback,
    previous: Box<dyn AnyWorld>,
    cues: CueTracker,
    /// The share of the next tick that has passed.
    blend: f64,
    last_frame: Option<Duration>,
    /// Through a pointer, so that a page that shows no replay need not download their code.
    pub(crate) advance: fn(&mut Self, Duration),
    /// Why it has stopped, once it has.
    pub ending: Option<String>,
}

impl ReplayMatch {
    /// Starts at its first tick.
    pub fn new(replay: &Replay, rules: &Rules) -> anyhow::Result<Self> {
        let playback = Playback::new(replay, rules)?;
        Ok(Self {
            previous: playback.world().duplicate(),
            playback,
            cues: CueTracker::default(),
            blend: 0.0,
            last_frame: None,
            advance: Self::advance,
            ending: None,
        })
    }

    /// What it plays.
    pub fn replay(&self) -> &Replay {
        self.playback.replay()
    }

    /// Shows the same tick as other rules make it of the same inputs.
    pub fn restage(&mut self, rules: &Rules) -> anyhow::Result<()> {
        let mut new = Self::new(&self.replay().restaged(rules)?, rules)?;
        new.playback.seek(self.playback.tick())?;
        new.previous.copy_from(new.playback.world());
        *self = new;
        Ok(())
    }

    fn advance(&mut self, now: Duration) {
        let elapsed = now.saturating_sub(self.last_frame.replace(now).unwrap_or(now));
        self.blend +=
            elapsed.min(MAX_CATCH_UP).as_secs_f64() * f64::from(self.replay().identity().tick_rate);
        while self.blend >= 1.0 && self.ending.is_none() {
            self.blend -= 1.0;
            self.previous.copy_from(self.playback.world());
            match self.playback.step() {
                Ok(true) => self
                    .cues
                    .confirm(self.playback.tick(), &self.playback.output().cues),
                Ok(false) => self.ending = Some("The replay is over".into()),
                Err(error) => self.ending = Some(format!("The replay cannot go on: {error}")),
            }
        }
    }

    pub(crate) fn rest(&mut self) {
        self.last_frame = None;
    }

    pub(crate) fn picture(&self) -> Picture<'_> {
        const NOBODY: &[Seat] = &[];
        let world = self.playback.world();
        Picture::new(
            [&*self.previous, world, world],
            self.blend.min(1.0) as f32,
            NOBODY,
        )
    }

    pub(crate) fn poll_cue(&mut self) -> Option<CueEvent> {
        self.cues.poll()
    }

    pub(crate) fn report(&self) -> PeerReport {
        let mut report = PeerReport::default();
        report.state = PeerState::Watching;
        (report.confirmed, report.final_tick) = (self.playback.tick(), self.playback.tick());
        report.players = self.playback.world().playing_count() as u32;
        report
    }
}

#[test]
fn a_replay_keeps_time_stands_still_at_rest_and_says_when_it_is_over() {
    let rules = Rules::of::<crate::test_game::Walk>().unwrap();
    let trial = instep_replay::Trial::new(&rules).with_ticks(20);
    let mut playing = ReplayMatch::new(
        &Replay::from_bytes(trial.record().unwrap()).unwrap(),
        &rules,
    )
    .unwrap();
    let at = |playing: &mut ReplayMatch, ms| {
        playing.advance(Duration::from_millis(ms));
        (playing.report().confirmed.get(), playing.ending.is_some())
    };
    assert_eq!(
        [0, 210].map(|ms| at(&mut playing, ms)),
        [(0, false), (12, false)]
    );
    playing.rest();
    playing.restage(&rules).unwrap();
    assert_eq!(
        [5000, 5200].map(|ms| at(&mut playing, ms)),
        [(12, false), (20, true)]
    );
}
