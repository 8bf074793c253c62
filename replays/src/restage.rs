//! Playing a replay's inputs under rules or assets that have changed.

use instep_core::{AnyWorld, Journal, Origin, Rules, TickOutput};

use crate::error::{contained, stepping};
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
        let keeps_inputs = self.identity().game == rules.name() && theirs.head == ours.head;
        let starts_anew = first.get() == 0;
        if !keeps_inputs || !starts_anew && self.identity().layout != rules.identity().layout {
            self.expect_build(rules)?;
        }
        let mut world = if starts_anew {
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
            self.stored_world(self.stretch(first)?, first, rules)?
        };
        journal.identify(self.match_id());
        journal.begin(&*world, Origin::Founded);
        let mut output = TickOutput::default();
        // Up to the end, or to a break, which no inputs lead over.
        while let Ok(stretch) = self.stretch(world.tick().next()) {
            let before = world.tick();
            stepping(&mut *world, |world| {
                self.visit_inputs(stretch, before.next(), stretch.last, |tick, input| {
                    let follows = tick == world.tick().next();
                    if follows {
                        world.step(input, &mut output);
                        journal.tick(
                            input,
                            world,
                            tick.is_every(rules.tick_rate()).then(|| world.hash()),
                        );
                    }
                    follows
                });
            })?;
            if world.tick() == before {
                break;
            }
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
