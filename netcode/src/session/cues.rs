//! Hands each cue to the view once, however often its tick is computed.

use std::collections::VecDeque;

use instep_core::{CueEvent, CueStage, RawCue, Tick};

/// A cue that a rollback moves by up to this many ticks is still the same cue.
const SLIP_TICKS: u32 = 3;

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
            self.events
                .push_back(CueEvent::new(serial, CueStage::Confirmed, cue.clone()));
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
        self.events
            .push_back(CueEvent::new(serial, CueStage::Predicted, cue.clone()));
        serial
    }

    fn cancel(&mut self, is_lost: impl Fn(&Shown) -> bool) {
        let lost = self.shown.extract_if(.., |shown| is_lost(shown));
        self.events.extend(
            lost.map(|Shown { serial, cue, .. }| CueEvent::new(serial, CueStage::Cancelled, cue)),
        );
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

#[cfg(test)]
mod tests {
    use instep_core::{Cx, Entity, Game, Hook, Pad, State, TickInput, TickOutput, World};

    use super::CueStage::{Cancelled, Confirmed, Predicted};
    use super::*;

    #[derive(State, Clone, Copy)]
    enum Effect {
        Spark,
        Knockout,
        Block,
    }

    /// Emits what its settings say, on every tick.
    #[derive(State)]
    struct Blow;

    impl Game for Blow {
        const NAME: &'static str = "blow";
        type Entities = (Self,);
        type Input = Pad;
        type Cue = Effect;
        type Assets = ();
        type Settings = Vec<Effect>;
        type Player = ();

        fn start(cx: &mut Hook<Self>) {
            cx.spawn(Self);
        }
    }

    impl Entity<Self> for Blow {
        type Message = ();

        fn tick(&mut self, cx: &mut Cx<Self>) {
            cx.settings().iter().for_each(|&effect| cx.cue(effect));
        }
    }

    fn cues(tick: u32, effects: &[Effect]) -> Vec<RawCue> {
        let mut world = World::<Blow>::new(0, effects.to_vec(), ().into());
        let mut output = TickOutput::default();
        (0..tick).for_each(|_| world.step(&TickInput::default(), &mut output));
        output.cues
    }

    fn events(tracker: &mut CueTracker) -> Vec<(u64, CueStage)> {
        std::iter::from_fn(|| tracker.poll())
            .map(|event| (event.serial, event.stage))
            .collect()
    }

    #[test]
    fn a_predicted_knockout_that_was_blocked_is_cancelled_and_never_confirmed() {
        let mut tracker = CueTracker::default();
        tracker.predict(&cues(10, &[Effect::Spark, Effect::Knockout]));
        assert_eq!(events(&mut tracker), [(0, Predicted), (1, Predicted)]);
        tracker.roll_back(Tick::new(7));
        tracker.confirm(Tick::new(10), &cues(10, &[Effect::Block]));
        tracker.settle(Tick::new(14));
        assert_eq!(
            events(&mut tracker),
            [
                (2, Predicted),
                (2, Confirmed),
                (0, Cancelled),
                (1, Cancelled)
            ]
        );
    }

    #[test]
    fn a_cue_that_rollbacks_move_a_little_is_shown_once() {
        let mut tracker = CueTracker::default();
        for tick in [10, 12, 11] {
            tracker.roll_back(Tick::new(7));
            tracker.predict(&cues(tick, &[Effect::Spark]));
            tracker.settle(Tick::new(16));
        }
        tracker.confirm(Tick::new(11), &cues(11, &[Effect::Spark]));
        assert_eq!(events(&mut tracker), [(0, Predicted), (0, Confirmed)]);
    }

    #[test]
    fn two_like_cues_close_together_are_two() {
        let mut tracker = CueTracker::default();
        tracker.predict(&cues(10, &[Effect::Spark]));
        tracker.predict(&cues(11, &[Effect::Spark]));
        assert_eq!(events(&mut tracker), [(0, Predicted), (1, Predicted)]);
    }
}
