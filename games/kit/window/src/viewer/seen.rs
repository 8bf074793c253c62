//! What the player really saw: each tick as it was predicted.

use std::collections::BTreeMap;
use std::rc::Rc;

use instep_core::{Arrivals, Picture, Rules, Tick};
use instep_replay::{Playback, Prediction, Replay, ReplayError};
use instep_view::backend::{AnyView, MakeView, ViewOutput};

use super::pane::DrawOptions;
use super::scan::{Scan, bit};

pub struct Seen {
    pub arrivals: Rc<BTreeMap<Tick, Arrivals>>,
    /// The ticks whose pictures had a cue that did not happen, with a bit for each variant.
    pub undone: Scan<u64>,
    /// Of the last tick shown up to the viewer's.
    pub prediction: Option<Prediction>,
    pub view: Box<dyn AnyView>,
    playback: Playback,
    output: ViewOutput,
}

impl Seen {
    /// None if the file does not say when inputs arrived.
    pub fn new(
        replay: &Replay,
        rules: &Rules,
        make_view: MakeView,
    ) -> Result<Option<Self>, ReplayError> {
        let arrivals = Rc::new(replay.arrivals());
        if arrivals.is_empty() {
            return Ok(None);
        }
        let (all, mut told) = (Rc::clone(&arrivals), Tick::ZERO);
        let undone = Scan::new(replay, rules, replay.first_tick(), move |playback, tick| {
            let Some(arrivals) = all.get(&tick).filter(|it| !it.guessed.is_empty()) else {
                return Ok(None);
            };
            // A cue stays in the prediction until the rollback, and is marked where it first shows.
            let (undone, since) = (playback.predict(arrivals)?.undone, told.min(tick - 1));
            let fresh = undone.iter().filter(|cue| cue.tick > since);
            let bits = fresh.fold(0, |bits, cue| bits | bit(cue.variant));
            told = undone.iter().map(|cue| cue.tick).fold(since, Tick::max);
            Ok((bits != 0).then_some(bits))
        })?;
        let playback = Playback::new(replay, rules)?;
        Ok(Some(Self {
            arrivals,
            undone,
            prediction: None,
            view: make_view(playback.world()),
            playback,
            output: ViewOutput::default(),
        }))
    }

    /// What was known of the picture that was on the screen on `tick`.
    pub fn arrivals_on(&self, tick: Tick) -> Option<&Arrivals> {
        Some(self.arrivals.range(..=tick).next_back()?.1)
    }

    pub fn go_to(&mut self, tick: Tick, is_playing: bool) -> Result<(), ReplayError> {
        let arrivals = self.arrivals_on(tick).cloned();
        let before = self.prediction.as_ref().map(|it| it.world.tick());
        if before == arrivals.as_ref().map(|it| it.tick) {
            return Ok(());
        }
        self.prediction = None;
        self.prediction = arrivals.map(|it| self.playback.predict(&it)).transpose()?;
        if let Some(prediction) = self.prediction.as_ref().filter(|_| !is_playing) {
            self.view.restored(&*prediction.world);
        }
        Ok(())
    }

    pub fn draw(&mut self, options: DrawOptions) {
        if let Some(Prediction { world, .. }) = &self.prediction {
            let worlds = [&**world, &**world, self.playback.world()];
            let picture = Picture::new(worlds, 1.0, options.seat.as_slice());
            self.view.draw(options.frame(picture, &self.output));
            self.output.take_sounds();
        }
    }
}
