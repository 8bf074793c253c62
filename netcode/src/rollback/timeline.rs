//! Advances the confirmed world, and predicts from it to the present.

use std::collections::VecDeque;
use std::mem;
use std::time::Duration;

use instep_core::{AnyWorld, Fx, Interest, Seat, Tick, TickInput, TickOutput};

use super::Corrections;
use crate::{CueTracker, PeerReport, Picture};

/// How many entities a frame may step while it catches up.
const ENTITIES_IN_A_SLICE: usize = 40_000;
/// How many entities the predicted snapshots may hold in all, before the oldest are let go.
const ENTITIES_IN_SNAPSHOTS: usize = 2_000_000;
/// A cut allows for this many ticks more than are predicted when it is made.
const SPARE_TICKS_IN_A_CUT: u32 = 2;

/// How many ticks of `world` one frame may compute, when the clock has moved by `due`.
pub(crate) fn ticks_in_a_slice(world: &dyn AnyWorld, due: u32) -> u32 {
    let affordable = ENTITIES_IN_A_SLICE / world.awake_count().max(64);
    (affordable as u32).max(due.saturating_mul(3)).max(2)
}

/// Computes a frame's share of the ticks that `world` lacks, and tells whether it has reached `tick`.
pub(crate) fn play_toward(tick: Tick, world: &mut dyn AnyWorld, inputs: &impl Feed) -> bool {
    let (mut input, mut output) = Default::default();
    for _ in 0..tick.since(world.tick()).min(ticks_in_a_slice(world, 1)) {
        inputs.fill(world.tick().next(), &mut input);
        world.step(&input, &mut output);
    }
    world.tick() >= tick
}

/// The inputs of every tick: the true ones where they are known, and guesses after that.
pub(crate) trait Feed {
    fn fill(&self, tick: Tick, input: &mut TickInput);
}

/// What one frame asks of a [`Timeline`].
pub(crate) struct Goal<'a> {
    /// The last tick whose inputs are final.
    pub confirmable: Tick,
    /// The tick to show.
    pub present: Tick,
    /// The first tick whose inputs may have changed since the last frame.
    pub revised_from: Tick,
    /// How many ticks the clock has moved.
    pub due: u32,
    pub seats: &'a [Seat],
}

#[derive(Default)]
struct Step {
    input: TickInput,
    output: TickOutput,
    world: Option<Box<dyn AnyWorld>>,
}

pub(crate) struct Timeline {
    confirmed: Box<dyn AnyWorld>,
    /// The tick before `confirmed`, when nothing is predicted and the view needs it to interpolate.
    before_confirmed: Option<Box<dyn AnyWorld>>,
    /// The predicted ticks, from the one after `confirmed`.
    steps: VecDeque<Step>,
    spare_steps: Vec<Step>,
    input: TickInput,
    output: TickOutput,
    interest: Interest,
    closing_speed: Fx,
    /// The last tick that the margin of the present cut allows for.
    cut_good_through: Tick,
    corrections: Option<Corrections>,
}

impl Timeline {
    pub fn new(
        confirmed: Box<dyn AnyWorld>,
        interest: Interest,
        closing_speed: Fx,
        easing: bool,
    ) -> Self {
        Self {
            confirmed,
            before_confirmed: None,
            steps: VecDeque::new(),
            spare_steps: Vec::new(),
            input: TickInput::default(),
            output: TickOutput::default(),
            interest,
            closing_speed,
            cut_good_through: Tick::ZERO,
            corrections: easing.then(Corrections::default),
        }
    }

    pub fn confirmed(&self) -> &dyn AnyWorld {
        &*self.confirmed
    }

    pub fn newest(&self) -> &dyn AnyWorld {
        self.steps
            .back()
            .and_then(|step| step.world.as_deref())
            .unwrap_or(&*self.confirmed)
    }

    fn newest_tick(&self) -> Tick {
        self.confirmed.tick() + self.steps.len() as u32
    }

    pub fn picture<'a>(&'a self, blend: f32, seats: &'a [Seat]) -> Picture<'a> {
        let current = self.newest();
        let previous = match self.steps.len() {
            0 => self.before_confirmed.as_deref(),
            1 => Some(&*self.confirmed),
            steps => self.steps[steps - 2].world.as_deref(),
        };
        let previous = previous
            .filter(|world| world.tick().next() == current.tick())
            .unwrap_or(current);
        let picture = Picture::new([previous, current, &*self.confirmed], blend, seats);
        self.corrections
            .as_ref()
            .map_or(picture, |corrections| picture.eased_by(corrections))
    }

    /// Puts another world in place of the confirmed one, to predict from on the next frame.
    pub fn replace_confirmed(&mut self, world: Box<dyn AnyWorld>, cues: &mut CueTracker) {
        self.forget_after(self.confirmed.tick(), cues);
        self.confirmed = world;
    }

    pub fn fade_corrections(&mut self, elapsed: Duration) {
        if let Some(corrections) = &mut self.corrections {
            corrections.fade(elapsed);
        }
    }

    pub fn advance(
        &mut self,
        goal: &Goal<'_>,
        feed: &impl Feed,
        cues: &mut CueTracker,
        report: &mut PeerReport,
        on_confirmed: &mut dyn FnMut(&TickInput, &dyn AnyWorld),
    ) {
        let shown = self.newest_tick();
        let slice = ticks_in_a_slice(self.newest(), goal.due);
        let present = goal.present.clamp(shown, shown + slice);
        let confirmable = goal.confirmable.min(present);

        let wrong = self.first_wrong_guess(confirmable, goal.revised_from, feed);
        let recut = self.wants_fresh_cut(confirmable, present, goal.due);
        if let Some(wrong) = wrong {
            report.rollbacks += 1;
            report.deepest_rollback = report.deepest_rollback.max(shown.since(wrong) + 1);
        }
        let correcting = !self.steps.is_empty() && (wrong.is_some() || recut);
        if correcting {
            let shown_world = self.steps.back().and_then(|step| step.world.as_deref());
            if let (Some(corrections), Some(world)) = (&mut self.corrections, shown_world) {
                corrections.before(world);
            }
            self.forget_after(
                wrong
                    .filter(|_| !recut)
                    .map_or(self.confirmed.tick(), |wrong| wrong - 1),
                cues,
            );
        }
        let kept = self.newest_tick();
        report.resimulated_ticks += u64::from(shown.since(kept));

        let mut steps_left = ticks_in_a_slice(&*self.confirmed, goal.due);
        while self.confirmed.tick() < confirmable && steps_left > 0 {
            if !self.promote_first_step() {
                self.step_confirmed(feed, present, goal.seats);
                steps_left -= 1;
            }
            cues.confirm(self.confirmed.tick(), &self.output.cues);
            on_confirmed(&self.input, &*self.confirmed);
            self.ease_if(correcting && self.steps.is_empty() && self.confirmed.tick() == shown);
        }
        while self.newest_tick() < present {
            self.predict(feed, present, goal.seats, cues);
            self.ease_if(correcting && self.newest_tick() == shown);
        }
        cues.settle(present);
    }

    fn first_wrong_guess(
        &mut self,
        confirmable: Tick,
        revised_from: Tick,
        feed: &impl Feed,
    ) -> Option<Tick> {
        let ticks = (1..).map(|offset| self.confirmed.tick() + offset);
        // What is about to be confirmed is always checked, so agreement never rests on the hint.
        let mut doubtful = ticks
            .zip(&self.steps)
            .filter(|&(tick, _)| tick <= confirmable || tick >= revised_from);
        doubtful.find_map(|(tick, step)| {
            feed.fill(tick, &mut self.input);
            (self.input != step.input).then_some(tick)
        })
    }

    /// A culled copy is cut afresh whenever the confirmed world moves, but not while that is still
    /// working off a backlog, which would multiply the work.
    fn wants_fresh_cut(&self, confirmable: Tick, present: Tick, due: u32) -> bool {
        let backlog = confirmable.since(self.confirmed.tick());
        let catches_up = (1..=ticks_in_a_slice(&*self.confirmed, due)).contains(&backlog);
        self.interest != Interest::Off && (catches_up || present > self.cut_good_through)
    }

    fn forget_after(&mut self, tick: Tick, cues: &mut CueTracker) {
        let mut kept = (tick.since(self.confirmed.tick()) as usize).min(self.steps.len());
        if kept > 0 && self.steps[kept - 1].world.is_none() {
            kept = 0;
        }
        self.spare_steps.extend(self.steps.drain(kept..).rev());
        cues.roll_back(self.newest_tick());
    }

    /// Takes a rightly guessed tick as confirmed without computing it again, if it is whole.
    fn promote_first_step(&mut self) -> bool {
        let is_whole = |step: &mut Step| self.interest == Interest::Off && step.world.is_some();
        let Some(mut step) = self.steps.pop_front_if(is_whole) else {
            return false;
        };
        mem::swap(&mut self.input, &mut step.input);
        mem::swap(&mut self.output, &mut step.output);
        if let Some(world) = step.world.take() {
            step.world = self
                .before_confirmed
                .replace(mem::replace(&mut self.confirmed, world));
        }
        self.spare_steps.push(step);
        true
    }

    fn step_confirmed(&mut self, feed: &impl Feed, present: Tick, seats: &[Seat]) {
        let tick = self.confirmed.tick().next();
        if tick == present {
            let before = self.before_confirmed.take();
            self.before_confirmed = Some(self.cut_of_confirmed(before, seats, 1));
        }
        feed.fill(tick, &mut self.input);
        self.confirmed.step(&self.input, &mut self.output);
        self.spare_steps.extend(self.steps.pop_front());
    }

    fn cut_of_confirmed(
        &self,
        spare: Option<Box<dyn AnyWorld>>,
        seats: &[Seat],
        ticks: u32,
    ) -> Box<dyn AnyWorld> {
        let Interest::Radius(radius) = self.interest else {
            return copy_into(spare, &*self.confirmed);
        };
        let mut cut = spare.unwrap_or_else(|| self.confirmed.duplicate());
        // In a long outage the margin would take in the whole world, and cost more than it shows.
        let margin = self
            .closing_speed
            .to_bits()
            .saturating_mul(ticks.into())
            .min(radius.to_bits().saturating_mul(2));
        cut.cut_from(
            &*self.confirmed,
            seats,
            Fx::from_bits(radius.to_bits().saturating_add(margin)),
        );
        cut
    }

    fn predict(&mut self, feed: &impl Feed, present: Tick, seats: &[Seat], cues: &mut CueTracker) {
        let mut step = self.spare_steps.pop().unwrap_or_default();
        let mut world = if self.steps.is_empty() {
            // The deeper the prediction, the longer a cut must last, as it costs more to redo.
            let depth = present.since(self.confirmed.tick());
            self.cut_good_through = present + SPARE_TICKS_IN_A_CUT.max(depth / 4);
            self.cut_of_confirmed(
                step.world.take(),
                seats,
                self.cut_good_through.since(self.confirmed.tick()),
            )
        } else {
            let spare = step
                .world
                .take()
                .or_else(|| self.oldest_snapshot_over_budget());
            copy_into(spare, self.newest())
        };
        feed.fill(world.tick().next(), &mut step.input);
        world.step(&step.input, &mut step.output);
        cues.predict(&step.output.cues);
        step.world = Some(world);
        self.steps.push_back(step);
    }

    fn oldest_snapshot_over_budget(&mut self) -> Option<Box<dyn AnyWorld>> {
        let affordable = (ENTITIES_IN_SNAPSHOTS / self.newest().entity_count().max(1)).max(16);
        let oldest = self.steps.len().checked_sub(affordable)?;
        self.steps[oldest].world.take()
    }

    fn ease_if(&mut self, back_at_shown_tick: bool) {
        if back_at_shown_tick && let Some(mut corrections) = self.corrections.take() {
            corrections.after(self.newest());
            self.corrections = Some(corrections);
        }
    }
}

pub(crate) fn copy_into(
    spare: Option<Box<dyn AnyWorld>>,
    source: &dyn AnyWorld,
) -> Box<dyn AnyWorld> {
    let Some(mut copy) = spare else {
        return source.duplicate();
    };
    copy.copy_from(source);
    copy
}
