//! Searching a game's rules for anything that could make peers differ.

use std::fmt;

use instep_core::num::take_overflows;
use instep_core::state::Value;
use instep_core::{
    AnyWorld, Button, Difference, Dump, Fx, Journal, Pad, Rules, Seat, SeatChange, SettingsError,
    Tick, TickInput, TickOutput,
};
use serde::Serialize;

use crate::error::contained;
use crate::report::{SHOWN, list_messages};
use crate::{Message, Progress, Recorder, Replay, ReplayError, Rerun, Trial, parting};

/// What [`Trial::check`] found.
#[derive(Debug)]
#[non_exhaustive]
pub struct Checked {
    /// The match up to its end or its fault, with a hash of every tick.
    pub recording: Replay,
    /// The first fault, if any.
    pub fault: Option<Fault>,
}

/// Something in the rules that can make peers differ, or crash.
#[derive(Clone, Debug, Serialize)]
#[non_exhaustive]
pub struct Fault {
    /// How it showed.
    pub kind: FaultKind,
    /// The first tick on which it did.
    pub tick: Tick,
    /// The fields concerned. `a` is the value in the first run, or before an overflow.
    pub differences: Vec<Difference>,
    /// What those entities sent and received on that tick.
    pub messages: Vec<Message>,
    /// What else is known, such as a panic's message.
    pub detail: Option<String>,
}

/// How a fault showed.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize)]
#[serde(rename_all = "snake_case")]
#[non_exhaustive]
pub enum FaultKind {
    /// A tick came out differently after a rollback.
    Rollback,
    /// A tick came out differently in a world restored from bytes.
    Restore,
    /// The match came out differently when played later, without prediction.
    Rerun,
    /// The match came out differently in the wasm build.
    Wasm,
    /// A fixed-point result did not fit.
    Overflow,
    /// Entities answered each other's messages without end.
    EndlessMail,
    /// The rules panicked.
    Panic,
}

impl FaultKind {
    /// What happened, and what to look for.
    fn words(self) -> (&'static str, &'static str) {
        match self {
            Self::Rollback => (
                "came out differently after a rollback",
                "Look for a static, a clock, or a HashMap's order.",
            ),
            Self::Restore => (
                "came out differently after a restore from bytes",
                "Look for a hand-written `State` that leaves something out, or a static or a clock.",
            ),
            Self::Rerun => (
                "came out differently when the match was played again without prediction",
                "Look for a cache or a static that outlives a tick, or a clock.",
            ),
            Self::Wasm => (
                "came out differently in the wasm build",
                "Look for `cfg`, floats, `usize` arithmetic, or hashing with `std`.",
            ),
            Self::Overflow => (
                "had a fixed-point result out of range",
                "Look for a large product or square, a division by zero, or the root of a negative.",
            ),
            Self::EndlessMail => (
                "dropped messages, as answers to answers did not end",
                "Let `receive` answer only some messages.",
            ),
            Self::Panic => ("panicked", "Rules must cope with any input on any tick."),
        }
    }
}

impl fmt::Display for Fault {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let (what, advice) = self.kind.words();
        write!(f, "Tick {} {what}.", self.tick)?;
        (self.differences.iter().take(SHOWN)).try_for_each(|found| write!(f, "\n  {found}"))?;
        (self.detail.iter()).try_for_each(|detail| write!(f, "\n  {detail}"))?;
        list_messages(f, self.tick, &self.messages)?;
        write!(f, "\n\n{advice}")
    }
}

impl Fault {
    fn new(kind: FaultKind, tick: Tick) -> Self {
        Self {
            kind,
            tick,
            differences: Vec::new(),
            messages: Vec::new(),
            detail: None,
        }
    }

    fn with_detail(self, detail: impl ToString) -> Self {
        Self {
            detail: Some(detail.to_string()),
            ..self
        }
    }
}

impl Checked {
    /// Holds the recording against a run of it elsewhere, unless a fault is already known.
    #[doc(hidden)]
    pub fn compare(&mut self, rules: &Rules, kind: FaultKind, rerun: &Rerun) {
        if self.fault.is_some() {
            return;
        }
        self.fault = match rerun.parting(&self.recording, rules) {
            Ok(parting) => parting.map(|parting| {
                let later = parting.differences_at.filter(|&tick| tick != parting.tick);
                let detail = later.map(|tick| format!("These are the values on tick {tick}."));
                Fault {
                    kind,
                    tick: parting.tick,
                    differences: parting.differences,
                    messages: parting.messages,
                    detail,
                }
            }),
            Err(error) => Some(self.unplayable(kind, &error)),
        };
    }

    /// A thread of its own starts without what the rules may have left in thread-locals.
    #[cfg(not(target_family = "wasm"))]
    fn rerun_afresh(&mut self, rules: &Rules) {
        let play = || Rerun::new(&self.recording, rules, &mut |_, _| {});
        let rerun = std::thread::scope(|scope| scope.spawn(play).join());
        match rerun.expect("a rerun contains the panics of the rules") {
            Ok(rerun) => self.compare(rules, FaultKind::Rerun, &rerun),
            Err(error) => self.fault = Some(self.unplayable(FaultKind::Rerun, &error)),
        }
    }

    fn unplayable(&self, kind: FaultKind, error: &ReplayError) -> Fault {
        match error {
            ReplayError::Panicked { tick, message } => {
                Fault::new(FaultKind::Panic, *tick).with_detail(message)
            }
            _ => Fault::new(kind, self.recording.first_tick()).with_detail(error),
        }
    }
}

impl Trial {
    /// Plays the match, and computes every tick three times: straight, after a rollback from a wrong
    /// guess, and in a world restored from bytes. Then a player goes away, returns, leaves and is
    /// replaced, and at last the whole is played once more.
    pub fn check(&self, progress: Progress<'_>) -> Result<Checked, SettingsError> {
        let world = self.first_world()?;
        let recorder = self.recorder(&*world);
        let (before, scratch) = (world.duplicate(), world.duplicate());
        let mut checker = Checker {
            trial: self,
            world,
            before,
            scratch,
            recorder,
            computing: Tick::ZERO,
        };
        let fault = contained(|| checker.run(progress)).unwrap_or_else(|message| {
            Err(Fault::new(FaultKind::Panic, checker.computing).with_detail(message))
        });
        let recording = Replay::from_bytes(checker.recorder.bytes()).expect("a recording opens");
        let fault = fault.err().map(|fault| Fault {
            messages: parting::messages_about(
                &fault.differences,
                &recording,
                &self.rules,
                fault.tick,
            ),
            ..fault
        });
        #[allow(unused_mut, reason = "wasm has no threads")]
        let mut checked = Checked { recording, fault };
        #[cfg(not(target_family = "wasm"))]
        if checked.fault.is_none() {
            checked.rerun_afresh(&self.rules);
        }
        Ok(checked)
    }

    /// [Checks](Self::check) the rules in a test.
    ///
    /// # Panics
    /// With the first fault.
    #[track_caller]
    pub fn assert_deterministic(&self) {
        match self.check(&mut |_, _| {}) {
            Ok(Checked { fault: None, .. }) => {}
            Ok(Checked {
                fault: Some(fault), ..
            }) => panic!("{fault}"),
            Err(error) => panic!("{error}"),
        }
    }
}

struct Checker<'a> {
    trial: &'a Trial,
    world: Box<dyn AnyWorld>,
    before: Box<dyn AnyWorld>,
    scratch: Box<dyn AnyWorld>,
    recorder: Recorder<Vec<u8>>,
    /// The tick to blame for a panic.
    computing: Tick,
}

impl Checker<'_> {
    fn run(&mut self, progress: Progress<'_>) -> Result<(), Fault> {
        let (trial, seat) = (self.trial, Seat::new(0));
        take_overflows();
        if let Ok(again) = trial.first_world() {
            if take_overflows() > 0 {
                return Err(self.overflow());
            }
            self.expect_same(FaultKind::Rerun, &*again)?;
        }
        let comings = [
            SeatChange::Away,
            SeatChange::Returned,
            SeatChange::Left,
            trial.joining(seat),
        ];
        let pause = trial.rules.tick_rate().div_ceil(2);
        let total = trial.ticks.saturating_add(pause * comings.len() as u32);
        let mut input = TickInput::default();
        for done in 0..total {
            self.before.copy_from(&*self.world);
            self.computing = self.world.tick().next();
            trial.fill(&mut input, &*self.world);
            if let Some(after) = done
                .checked_sub(trial.ticks)
                .filter(|after| after % pause == 0)
            {
                input.push_change(seat, comings[(after / pause) as usize].clone());
            }
            self.mispredict(&input);
            self.tick(&input)?;
            progress(done + 1, total);
        }
        Ok(())
    }

    /// Runs ahead on wrong inputs, as a peer does before the true ones arrive.
    fn mispredict(&mut self, input: &TickInput) {
        let mut guess = input.clone();
        for seat in self.trial.seats() {
            let bits = (self.world.tick().get() + u32::from(seat.get())).wrapping_mul(0x9e37_79b9);
            let [_, button, x, y] = bits.to_le_bytes();
            let pad = Pad::NEUTRAL.with_stick(x as i8, y as i8);
            let pad = pad.with(Button::ALL[usize::from(button) % Button::ALL.len()]);
            guess.set_input(seat, &self.trial.rules.input_from_pad(pad));
        }
        self.scratch.copy_from(&*self.world);
        for _ in 0..2 {
            self.computing = self.scratch.tick().next();
            self.scratch.step(&guess, &mut TickOutput::default());
        }
    }

    fn tick(&mut self, input: &TickInput) -> Result<(), Fault> {
        let (mut output, mut again) = (TickOutput::default(), TickOutput::default());
        take_overflows();
        self.computing = self.world.tick().next();
        self.world.step(input, &mut output);
        let (tick, overflows) = (self.world.tick(), take_overflows());
        self.recorder
            .tick(input, &*self.world, Some(self.world.hash()));
        if overflows > 0 {
            return Err(self.overflow());
        }
        if let Some(id) = output.endless_mail {
            let entity = parting::name(self.trial.rules.layout(), id);
            return Err(Fault::new(FaultKind::EndlessMail, tick).with_detail(entity));
        }

        self.scratch.copy_from(&*self.before);
        self.scratch.step(input, &mut again);
        self.expect_same(FaultKind::Rollback, &*self.scratch)?;
        if again.cues != output.cues {
            return Err(Fault::new(FaultKind::Rollback, tick).with_detail("Its cues differ."));
        }

        let mut restored = (self.trial.rules.restore(&self.before.snapshot()))
            .map_err(|error| Fault::new(FaultKind::Restore, tick).with_detail(error))?;
        restored.step(input, &mut again);
        self.expect_same(FaultKind::Restore, &*restored)
    }

    fn expect_same(&self, kind: FaultKind, other: &dyn AnyWorld) -> Result<(), Fault> {
        if self.world.hash() == other.hash() {
            return Ok(());
        }
        let differences = self.differences(&*self.world, other);
        Err(Fault {
            differences,
            ..Fault::new(kind, self.world.tick())
        })
    }

    fn differences(&self, a: &dyn AnyWorld, b: &dyn AnyWorld) -> Vec<Difference> {
        match [a, b].map(|world| Dump::read(self.trial.rules.layout(), &world.snapshot())) {
            [Ok(a), Ok(b)] => a.diff(&b),
            _ => Vec::new(),
        }
    }

    /// Names the fields that have just saturated, if the result got as far as a field.
    fn overflow(&self) -> Fault {
        let mut differences = self.differences(&*self.before, &*self.world);
        differences.retain(|found| matches!(found.b, Some(Value::Fixed(n)) if n.abs() == Fx::MAX));
        Fault {
            differences,
            ..Fault::new(FaultKind::Overflow, self.world.tick())
        }
    }
}
