//! A replay that plays in real time.

use std::time::Duration;

use instep_core::{Picture, Rules};
use instep_netcode::{CueEvent, PeerReport, PeerState};
use instep_replay::{Playback, Replay};

use crate::local::MAX_CATCH_UP;
use crate::playhead::Playhead;

/// A replay in the place of a match.
pub struct ReplayMatch {
    playhead: Playhead,
    last_frame: Option<Duration>,
    /// Through a pointer, so that a page that shows no replay need not download their code.
    pub(crate) advance: fn(&mut Self, Duration),
    /// Why it has stopped, once it has.
    pub ending: Option<String>,
}

impl ReplayMatch {
    /// Starts at its first tick.
    pub fn new(replay: &Replay, rules: &Rules) -> anyhow::Result<Self> {
        Ok(Self {
            playhead: Playhead::new(Playback::new(replay, rules)?),
            last_frame: None,
            advance: Self::advance,
            ending: None,
        })
    }

    /// What it plays.
    pub fn replay(&self) -> &Replay {
        self.playhead.source().replay()
    }

    /// Shows the same tick as other rules make it of the same inputs.
    pub fn restage(&mut self, rules: &Rules) -> anyhow::Result<()> {
        let mut new = Self::new(&self.replay().restaged(rules)?, rules)?;
        new.playhead.go_to(self.playhead.source().tick())?;
        *self = new;
        Ok(())
    }

    fn advance(&mut self, now: Duration) {
        let elapsed = now.saturating_sub(self.last_frame.replace(now).unwrap_or(now));
        let ticks = elapsed.min(MAX_CATCH_UP) * self.replay().identity().tick_rate;
        if self.ending.is_none() {
            self.ending = match self.playhead.play(ticks.as_secs_f32()) {
                Ok(true) => None,
                Ok(false) => Some("The replay is over".into()),
                Err(error) => Some(format!("The replay cannot go on: {error}")),
            };
        }
    }

    pub(crate) fn rest(&mut self) {
        self.last_frame = None;
    }

    pub(crate) fn picture(&self) -> Picture<'_> {
        self.playhead.picture(&[])
    }

    pub(crate) fn poll_cue(&mut self) -> Option<CueEvent> {
        self.playhead.poll_cue()
    }

    pub(crate) fn report(&self) -> PeerReport {
        let (mut report, world) = (PeerReport::default(), self.picture().current);
        report.state = PeerState::Watching;
        (report.confirmed, report.final_tick) = (world.tick(), world.tick());
        report.players = world.playing_count() as u32;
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
