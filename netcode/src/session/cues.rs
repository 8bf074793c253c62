//! Hands each cue to the view once, however often its tick is computed.

use std::collections::VecDeque;

use instep_core::{RawCue, Tick};

/// A cue that a rollback moves by up to this many ticks is still the same cue.
const SLIP_TICKS: u32 = 3;

/// How certain a cue is.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum CueStage {
    /// It is on screen, and may yet be undone. Every cue starts so, even if it is already certain.
    Predicted,
    /// It happened on every peer. This carries the cue as confirmed, which may differ in its fields.
    Confirmed,
    /// It did not happen after all.
    Cancelled,
}

/// News of a cue: first [`CueStage::Predicted`], then one of the other two.
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct CueEvent {
    /// The same in both events of one cue, and in no other.
    pub serial: u64,
    /// How certain it now is.
    pub stage: CueStage,
    /// The cue.
    pub cue: RawCue,
}

struct Shown {
    serial: u64,
    cue: RawCue,
    /// Whether the present prediction still has it.
    predicted: bool,
}

/// Turns the cues of predicted, re-predicted and confirmed ticks into [`CueEvent`]s.
#[derive(Default)]
pub struct CueTracker {
    shown: Vec<Shown>,
    events: VecDeque<CueEvent>,
    next_serial: u64,
}

impl CueTracker {
    /// The ticks after `tick` are about to be predicted again.
    pub fn roll_back(&mut self, tick: Tick) {
        for shown in self.shown.iter_mut().filter(|shown| shown.cue.tick > tick) {
            shown.predicted = false;
        }
    }

    /// A predicted tick emitted `cues`.
    pub fn predict(&mut self, cues: &[RawCue]) {
        for cue in cues {
            match self.twin_of(cue, |shown| !shown.predicted) {
                Some(at) => (self.shown[at].cue, self.shown[at].predicted) = (cue.clone(), true),
                None => {
                    let serial = self.announce(cue);
                    self.shown.push(Shown {
                        serial,
                        cue: cue.clone(),
                        predicted: true,
                    });
                }
            }
        }
    }

    /// A confirmed tick emitted `cues`. If it was guessed wrongly, roll back to before it first.
    pub fn confirm(&mut self, tick: Tick, cues: &[RawCue]) {
        for cue in cues {
            let serial = match self.twin_of(cue, |shown| !shown.predicted || shown.cue.tick <= tick)
            {
                Some(at) => self.shown.swap_remove(at).serial,
                None => self.announce(cue),
            };
            self.events.push_back(CueEvent {
                serial,
                stage: CueStage::Confirmed,
                cue: cue.clone(),
            });
        }
        for shown in self.shown.iter_mut().filter(|shown| shown.cue.tick <= tick) {
            shown.predicted = false;
        }
    }

    /// Prediction has reached `newest`: cancels what can no longer turn up a little later.
    pub fn settle(&mut self, newest: Tick) {
        self.cancel(|shown| !shown.predicted && newest.since(shown.cue.tick) >= SLIP_TICKS);
    }

    /// Cancels all that is not confirmed, as the world has been replaced.
    pub fn cancel_all(&mut self) {
        self.cancel(|_| true);
    }

    /// The next event.
    pub fn poll(&mut self) -> Option<CueEvent> {
        self.events.pop_front()
    }

    fn announce(&mut self, cue: &RawCue) -> u64 {
        let serial = self.next_serial;
        self.next_serial += 1;
        self.events.push_back(CueEvent {
            serial,
            stage: CueStage::Predicted,
            cue: cue.clone(),
        });
        serial
    }

    fn cancel(&mut self, is_lost: impl Fn(&Shown) -> bool) {
        let lost = self.shown.extract_if(.., |shown| is_lost(shown));
        self.events
            .extend(lost.map(|Shown { serial, cue, .. }| CueEvent {
                serial,
                stage: CueStage::Cancelled,
                cue,
            }));
    }

    /// The shown cue that `cue` most likely is. A spawn that moves by a tick gets another id, so an
    /// equal value counts as well as an equal source.
    fn twin_of(&self, cue: &RawCue, is_free: impl Fn(&Shown) -> bool) -> Option<usize> {
        let unlikeness = |other: &RawCue| {
            let slip = other.tick.get().abs_diff(cue.tick.get());
            let differs = (other.source != cue.source, other.value != cue.value);
            (other.variant == cue.variant && slip <= SLIP_TICKS && differs != (true, true))
                .then_some((differs, slip))
        };
        let candidates = self
            .shown
            .iter()
            .enumerate()
            .filter(|(_, shown)| is_free(shown));
        candidates
            .filter_map(|(at, shown)| Some((unlikeness(&shown.cue)?, at)))
            .min()
            .map(|(_, at)| at)
    }
}
