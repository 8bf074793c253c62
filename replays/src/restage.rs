//! Playing a replay's inputs under rules or assets that have changed.

use instep_core::{AnyWorld, Journal, Mismatch, Origin, Rules, TickInput, TickOutput};

use crate::error::{contained, stepping};
use crate::load::Stretch;
use crate::migration::is_same;
use crate::playable::Playable;
use crate::{Recorder, Replay, ReplayError};

impl Replay {
    /// Plays this one's inputs under `rules`, whatever comes of them, into `journal`, and gives the last
    /// world. A match that was recorded from its start also starts anew, from its seed and settings.
    #[doc(hidden)]
    pub fn restage(
        &self,
        rules: &Rules,
        journal: &mut dyn Journal,
    ) -> Result<Box<dyn AnyWorld>, ReplayError> {
        let (theirs, ours, first) = (self.layout(), rules.layout(), self.first_tick());
        if self.identity().game != rules.name() || !is_same(&theirs.head, &ours.head) {
            let mismatch = rules
                .identity()
                .check(self.identity())
                .err()
                .unwrap_or(Mismatch::Layout);
            return Err(ReplayError::OtherBuild { mismatch });
        }
        let stored = |stretch: &Stretch| {
            Playable::by_name(self, rules)?.world_under(rules, stretch, stretch.first)
        };
        let mut world = if first.get() == 0 {
            let dump = self.dump(first, None)?;
            let field = |name| {
                dump.head()
                    .field(name)
                    .map_or_else(Vec::new, |it| it.to_bytes())
            };
            let seed = u64::from_le_bytes(field("seed").try_into().unwrap_or_default());
            let started = contained(|| {
                rules
                    .start(seed, &field("settings"))
                    .map_err(|it| it.to_string())
            });
            started.flatten().map_err(|message| ReplayError::Panicked {
                tick: first,
                message,
            })?
        } else {
            stored(self.stretch(first)?)?
        };
        journal.identify(self.match_id());
        journal.begin(&*world, Origin::Founded);
        let mut output = TickOutput::default();
        let mut step = |world: &mut dyn AnyWorld, input: &TickInput, journal: &mut dyn Journal| {
            world.step(input, &mut output);
            let is_hashed = world.tick().is_every(rules.tick_rate());
            journal.tick(input, world, is_hashed.then(|| world.hash()));
        };
        for stretch in self.stretches() {
            // The input that led to a state that training loaded is left in the attempt before.
            let mut attempts = self
                .branches()
                .rev()
                .filter(|it| it.match_id() == self.match_id());
            if stretch.first == world.tick().next()
                && let Some(input) = attempts.find_map(|it| it.input(stretch.first))
            {
                stepping(&mut *world, |world| step(world, &input, journal))?;
            } else if stretch.first > world.tick() {
                world = stored(stretch)?;
                journal.identify(self.match_id());
                journal.begin(&*world, Origin::Rejoined);
            }
            stepping(&mut *world, |world| {
                self.visit_inputs(stretch, world.tick().next(), stretch.last, |_, input| {
                    step(world, input, journal);
                    true
                });
            })?;
        }
        Ok(world)
    }

    /// The replay that [`restage`](Self::restage) makes.
    #[doc(hidden)]
    pub fn restaged(&self, rules: &Rules) -> Result<Self, ReplayError> {
        let mut recorder = Recorder::in_memory(rules);
        self.restage(rules, &mut recorder)?;
        Self::from_bytes(recorder.finish()?)
    }
}
