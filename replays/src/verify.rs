//! Playing a file again, and comparing every hash that it stores.

use instep_core::{AnyWorld, Game, Rules, Tick, TickOutput};
use serde::{Deserialize, Serialize};

use crate::error::stepping;
use crate::load::Stretch;
use crate::playable::Playable;
use crate::{Cause, Parting, Progress, Replay, ReplayError};

/// What came of playing a file again. It can be made in one program, such as the wasm build, and
/// be [judged](Self::parting) in another.
#[derive(Clone, Debug, Default, Serialize, Deserialize)]
pub struct Rerun {
    hashes: u32,
    last_agreed: Option<Tick>,
    /// The first world whose hash differs, and then the next that the file stores.
    strays: Vec<(Tick, Vec<u8>)>,
}

impl Rerun {
    /// Plays `replay` from each of its beginnings, up to the first hash that differs.
    pub fn new(
        replay: &Replay,
        rules: &Rules,
        progress: Progress<'_>,
    ) -> Result<Self, ReplayError> {
        let source = Playable::new(replay, rules)?;
        let mut rerun = Self::default();
        let (first, total) = (
            replay.first_tick(),
            replay.last_tick().since(replay.first_tick()),
        );
        for stretch in replay.stretches() {
            let mut world = source.world(stretch, stretch.first)?;
            let mut output = TickOutput::default();
            let mut due = source.checks(stretch, stretch.first.next()).peekable();
            if rerun.compare(&source, stretch, &*world) {
                stepping(&mut *world, |world| {
                    replay.visit_inputs(stretch, stretch.first, stretch.last, |tick, input| {
                        source.step(world, input, &mut output);
                        due.next_if_eq(&tick).is_none() || {
                            progress(tick.since(first), total);
                            rerun.compare(&source, stretch, world)
                        }
                    });
                })?;
            }
            if !rerun.strays.is_empty() {
                break;
            }
            if let Some((&last_hashed, _)) = stretch.hashes.last_key_value() {
                source.next_check(stretch, last_hashed)?;
            }
        }
        Ok(rerun)
    }

    /// Takes a world that the file has a hash of, and returns whether to go on.
    fn compare(&mut self, source: &Playable, stretch: &Stretch, world: &dyn AnyWorld) -> bool {
        let tick = world.tick();
        if self.strays.is_empty() && source.agrees(stretch, world) {
            self.hashes += 1;
            self.last_agreed = Some(tick);
            return true;
        }
        let next_stored = stretch
            .worlds
            .range(tick..)
            .next()
            .map(|(stored, _)| *stored);
        if self.strays.is_empty() || next_stored == Some(tick) {
            self.strays.push((tick, world.snapshot()));
        }
        next_stored > Some(tick)
    }

    /// How many hashes were equal.
    pub fn hashes_agreed(&self) -> u32 {
        self.hashes
    }

    /// Where this run, which is side B, parted from the recording; `None` if it never did.
    pub fn parting(&self, replay: &Replay, rules: &Rules) -> Result<Option<Parting>, ReplayError> {
        let Some(&(tick, _)) = self.strays.first() else {
            return Ok(None);
        };
        let mut parting = Parting::new(tick, self.last_agreed, Cause::State);
        let source = Playable::new(replay, rules)?;
        for (tick, snapshot) in &self.strays {
            // If this program computes what was recorded, that is as good as a stored world.
            let recorded = source.unchecked_world(*tick)?;
            if source.agrees(replay.stretch(*tick)?, &*recorded) {
                let recorded = source.dump(&recorded.snapshot())?;
                parting.found(*tick, recorded.diff(&source.dump(snapshot)?));
                break;
            }
        }
        parting.explain(replay, Some(rules));
        Ok(Some(parting))
    }

    /// This as bytes, for another program of the same build.
    pub fn to_bytes(&self) -> Vec<u8> {
        postcard::to_stdvec(self).expect("a rerun serialises")
    }

    /// Reads [`to_bytes`](Self::to_bytes).
    pub fn from_bytes(bytes: &[u8]) -> Option<Self> {
        postcard::from_bytes(bytes).ok()
    }
}

impl Replay {
    /// Plays the file again; `None` if every hash is as recorded. The recording is side A.
    pub fn verify(&self, rules: &Rules) -> Result<Option<Parting>, ReplayError> {
        Rerun::new(self, rules, &mut |_, _| {})?.parting(self, rules)
    }
}

/// Makes a recording a regression test:
/// `assert_verifies::<MyGame>(include_bytes!("final.replay"))`.
///
/// # Panics
/// Unless the rules of `G` play it to the same hashes; the message names the tick and the fields.
#[track_caller]
pub fn assert_verifies<G: Game>(file: &[u8]) {
    let rules = Rules::of::<G>().unwrap_or_else(|error| panic!("{error}"));
    match Replay::from_bytes(file).and_then(|replay| replay.verify(&rules)) {
        Ok(None) => {}
        Ok(Some(parting)) => panic!("{}", parting.report("recorded", "now")),
        Err(error) => panic!("the replay cannot be played: {error}"),
    }
}
