//! When inputs arrived, and the pictures that a peer predicted from them.

use std::collections::BTreeMap;
use std::io::Write;

use instep_core::{AnyWorld, Arrivals, Encoded, RawCue, Seat, Tick, TickInput, TickOutput};

use crate::error::stepping;
use crate::format::{Packed, Part};
use crate::frames::Frames;
use crate::{Playback, Replay, ReplayError};

/// With fewer, deflate gains little.
pub const MOST_IN_A_PART: usize = 512;
const MOST_PART_BYTES: u64 = 1 << 20;
/// A cue that a rollback moves by up to this many ticks has still happened.
const SLIP_TICKS: u32 = 3;
/// No room predicts for longer.
const MOST_GUESSED_SECONDS: u32 = 60;

/// Each tick is stored as the step from the one before.
pub fn write(file: &mut Frames<impl Write>, list: &[Arrivals]) {
    let (mut steps, mut before) = (list.to_vec(), 0);
    for Arrivals { tick, .. } in &mut steps {
        *tick = Tick::new((tick.get()).wrapping_sub(std::mem::replace(&mut before, tick.get())));
    }
    if !steps.is_empty() {
        let bytes = postcard::to_stdvec(&steps).expect("arrivals serialise");
        file.write(&Part::Arrivals(Packed::new(&bytes, &mut Vec::new())));
    }
}

fn read(packed: &Packed<'_>, at: usize) -> Option<Vec<Arrivals>> {
    let bytes = (packed.size <= MOST_PART_BYTES).then(|| packed.unpack(at).ok())??;
    let (mut list, mut sum): (Vec<Arrivals>, u32) = (postcard::from_bytes(&bytes).ok()?, 0);
    for Arrivals { tick, .. } in &mut list {
        sum = sum.wrapping_add(tick.get());
        *tick = Tick::new(sum);
    }
    list.retain(|it| it.guessed.len() <= 256);
    (list.len() <= MOST_IN_A_PART).then_some(list)
}

impl Replay {
    /// What its peer knew of each tick that it showed, if it kept that.
    pub fn arrivals(&self) -> BTreeMap<Tick, Arrivals> {
        let (line, mut all) = (self.line(), BTreeMap::new());
        for &at in &line.arrivals {
            let later_cuts = &line.cuts[line.cuts.partition_point(|(cut, _)| *cut < at)..];
            let lost = later_cuts.first().map_or(Tick::MAX, |(_, lost)| *lost);
            let Part::Arrivals(packed) = self.part(at) else {
                unreachable!("only arrivals are indexed as arrivals");
            };
            for arrivals in read(&packed, at).into_iter().flatten() {
                if arrivals.tick < lost && self.stretch(arrivals.tick).is_ok() {
                    all.entry(arrivals.tick).or_insert(arrivals);
                }
            }
        }
        all
    }
}

/// A tick as its peer first showed it.
#[non_exhaustive]
pub struct Prediction {
    /// The world that it drew, but for any culling.
    pub world: Box<dyn AnyWorld>,
    /// The cues on the way there, from the last tick whose inputs had all arrived.
    pub cues: Vec<RawCue>,
    /// Those of them that did not happen after all.
    pub undone: Vec<RawCue>,
    /// For each seat that was guessed wrongly, the first such tick, and the guess.
    pub wrong_guesses: BTreeMap<Seat, (Tick, Encoded)>,
}

impl std::fmt::Debug for Prediction {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        write!(f, "Prediction(of tick {})", self.world.tick())
    }
}

impl Playback {
    /// Predicts as its peer did with these [arrivals](Replay::arrivals). It stays on the last tick whose
    /// inputs had all arrived.
    pub fn predict(&mut self, arrivals: &Arrivals) -> Result<Prediction, ReplayError> {
        let (rules, shown) = (self.source().rules().clone(), arrivals.tick);
        let depth = arrivals.guessed.iter().map(|(_, ticks)| *ticks).max();
        let depth = depth
            .unwrap_or(0)
            .min(MOST_GUESSED_SECONDS * rules.tick_rate());
        self.seek((shown - depth).max(self.replay().stretch(shown)?.first))?;
        let held = |&(seat, ticks): &(Seat, u32)| {
            let newest = self.input(shown - ticks).unwrap_or_default();
            let own = newest.inputs().find(|(own, _)| *own == seat);
            let held = rules.held_input(own.map_or(rules.neutral_input(), |(_, bytes)| bytes));
            (seat, shown - ticks, held)
        };
        let held = Vec::from_iter(arrivals.guessed.iter().map(held));
        let mut wrong_guesses = BTreeMap::new();
        let (world, cues) = self.play_aside(shown, |tick, input| {
            for (seat, known, held) in held.iter().filter(|(_, known, _)| tick > *known) {
                let is_held = tick.since(*known) <= rules.guessed_hold();
                let guess = if is_held { held } else { rules.neutral_input() };
                if input.inputs().any(|it| it.0 == *seat && it.1 != guess) {
                    wrong_guesses.entry(*seat).or_insert((tick, guess.into()));
                    input.set_input(*seat, guess);
                }
            }
        })?;
        let mut undone = Vec::new();
        if !wrong_guesses.is_empty() && !cues.is_empty() {
            let (_, happened) = self.play_aside(shown + SLIP_TICKS, |_, _| {})?;
            let is_twin = |cue: &RawCue, other: &RawCue| {
                cue.variant == other.variant
                    && cue.tick.get().abs_diff(other.tick.get()) <= SLIP_TICKS
                    && (cue.source == other.source || cue.value == other.value)
            };
            undone.clone_from(&cues);
            undone.retain(|cue| !happened.iter().any(|other| is_twin(cue, other)));
        }
        Ok(Prediction {
            world,
            cues,
            undone,
            wrong_guesses,
        })
    }

    /// Plays a copy of its world on to `last`, on inputs that `alter` may change.
    fn play_aside(
        &self,
        last: Tick,
        mut alter: impl FnMut(Tick, &mut TickInput),
    ) -> Result<(Box<dyn AnyWorld>, Vec<RawCue>), ReplayError> {
        let (mut world, mut cues) = (self.world().duplicate(), Vec::new());
        let mut output = TickOutput::default();
        stepping(&mut *world, |world| {
            while world.tick() < last
                && let Some(mut input) = self.input(world.tick().next())
            {
                alter(world.tick().next(), &mut input);
                world.step(&input, &mut output);
                cues.append(&mut output.cues);
            }
        })?;
        Ok((world, cues))
    }
}
