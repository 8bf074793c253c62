//! A replay with a build that can play it, though patches may lie between them.

use std::borrow::Cow;
use std::cell::RefCell;

use instep_core::{
    AnyWorld, Dump, Edition, Mismatch, Rules, Tick, TickInput, TickOutput, WorldHash,
};

use crate::error::contained;
use crate::load::Stretch;
use crate::migration::{self, Migration};
use crate::{Replay, ReplayError};

pub struct Playable {
    pub replay: Replay,
    rules: Rules,
    /// None if the file has this build's layout.
    migration: Option<Migration>,
    /// The rules as of the Patch that was used last, and where that lies.
    patched: RefCell<Option<(Option<usize>, Rules)>>,
}

impl Playable {
    /// Fails with the reason why `rules` cannot play it truly.
    pub fn new(replay: &Replay, rules: &Rules) -> Result<Self, ReplayError> {
        let (ours, first) = (rules.identity(), &replay.stretches()[0]);
        // The rest can differ, and is looked into below.
        let mut theirs = replay.identity().clone();
        (theirs.layout, theirs.assets) = (ours.layout, ours.assets);
        theirs.rules = theirs.rules.max(ours.rules);
        (ours.check(&theirs)).map_err(|mismatch| ReplayError::OtherBuild { mismatch })?;
        check_version(replay.identity().rules, rules)?;

        let playable = Self::by_name(replay, rules)?;
        if let Some(kind) = playable.migration.as_ref().and_then(|it| it.moved.as_ref())
            && replay.first_tick() < replay.last_tick()
        {
            return Err(ReplayError::OtherFields(format!(
                "`{kind}` has another place in `Game::Entities`, which ids and chance depend on; add new kinds at the end"
            )));
        }
        playable.rules_of(first)?;
        Ok(playable)
    }

    /// Asks only that the file's fields fit.
    pub fn by_name(replay: &Replay, rules: &Rules) -> Result<Self, ReplayError> {
        let patch = replay.stretches()[0].patch.map(|at| replay.patch(at));
        let history = patch.map_or(rules.input_history(), |patch| patch.input_history);
        let differs =
            replay.identity().layout != rules.identity().layout || history != rules.input_history();
        let migration = differs.then(|| Migration::new(replay.layout(), history, rules));
        Ok(Self {
            replay: replay.clone(),
            rules: rules.clone(),
            migration: migration.transpose().map_err(ReplayError::OtherFields)?,
            patched: RefCell::default(),
        })
    }

    /// This build's rules at the version, and with the assets, that computed `stretch`.
    fn rules_of(&self, stretch: &Stretch) -> Result<Rules, ReplayError> {
        if let Some((_, rules)) = self
            .patched
            .borrow()
            .as_ref()
            .filter(|(at, _)| *at == stretch.patch)
        {
            return Ok(rules.clone());
        }
        let (replay, ours) = (&self.replay, self.rules.identity());
        let (version, hash) = match stretch.patch.map(|at| replay.patch(at)) {
            Some(patch) => (patch.rules, patch.assets_hash),
            None => (replay.identity().rules, replay.identity().assets),
        };
        if (version, hash) == (ours.rules, ours.assets) {
            return Ok(self.rules.clone());
        }
        check_version(version, &self.rules)?;
        let assets = (hash != ours.assets).then(|| {
            let old = replay.assets(stretch.patch, hash, &self.rules)?;
            migration::assets(old, &self.rules).map_err(ReplayError::OtherFields)
        });
        let rules =
            (self.rules.as_of(version, assets.transpose()?.as_deref())).map_err(|error| {
                ReplayError::OtherFields(format!("its assets do not load: {error}"))
            })?;
        self.patched.replace(Some((stretch.patch, rules.clone())));
        Ok(rules)
    }

    /// Those of this build.
    pub fn rules(&self) -> &Rules {
        &self.rules
    }

    /// The stored world of `tick`, to be played as it was.
    pub fn world(&self, stretch: &Stretch, tick: Tick) -> Result<Box<dyn AnyWorld>, ReplayError> {
        self.world_under(&self.rules_of(stretch)?, stretch, tick)
    }

    pub fn world_under(
        &self,
        rules: &Rules,
        stretch: &Stretch,
        tick: Tick,
    ) -> Result<Box<dyn AnyWorld>, ReplayError> {
        let edition = Edition::numbered(stretch.edition);
        let edition = edition.ok_or(ReplayError::NewerEdition(stretch.edition))?;
        let (mut snapshot, at) = self.replay.snapshot(stretch, tick)?;
        if let Some(migration) = &self.migration {
            let old = Dump::read(self.replay.layout(), &snapshot)
                .map_err(|error| ReplayError::damaged(at, error))?;
            snapshot = (migration.forward(old).map_err(ReplayError::OtherFields)?).to_snapshot();
        }
        let restored = contained(|| rules.restore(&snapshot));
        match restored.map_err(|message| ReplayError::Panicked { tick, message })? {
            Ok(mut world) if world.tick() == tick => {
                world.set_edition(edition);
                Ok(world)
            }
            Ok(_) => Err(ReplayError::damaged(
                at,
                "a snapshot is of another tick than it states",
            )),
            Err(error) if self.migration.is_some() => {
                Err(ReplayError::OtherFields(error.to_string()))
            }
            Err(error) => Err(ReplayError::damaged(at, error)),
        }
    }

    /// An input of the file, as this build takes it.
    #[inline]
    pub fn input<'a>(&self, input: &'a TickInput) -> Cow<'a, TickInput> {
        match &self.migration {
            Some(migration) => Cow::Owned(migration.input(input)),
            None => Cow::Borrowed(input),
        }
    }

    #[inline]
    pub fn step(&self, world: &mut dyn AnyWorld, input: &TickInput, output: &mut TickOutput) {
        world.step(&self.input(input), output);
    }

    /// A snapshot of this build, by the file's names.
    pub fn dump(&self, snapshot: &[u8]) -> Result<Dump, ReplayError> {
        let dump = Dump::read(self.rules.layout(), snapshot).map_err(ReplayError::Unreadable)?;
        // What the file has no name for, such as a new variant, is shown as it is.
        Ok((self
            .migration
            .as_ref()
            .and_then(|it| it.back(dump.clone()).ok()))
        .unwrap_or(dump))
    }

    /// The hash of `world` by the file's layout, or by what is left of that.
    pub fn hash(&self, world: &dyn AnyWorld) -> Option<WorldHash> {
        match &self.migration {
            Some(migration) => {
                let dump = Dump::read(self.rules.layout(), &world.snapshot()).ok()?;
                Some(migration.back(dump).ok()?.hash())
            }
            None => Some(world.hash()),
        }
    }

    /// What the file's hashes cover and this build does not compute. Only stored worlds can then be compared.
    pub fn gone(&self) -> Option<&str> {
        self.migration.as_ref()?.gone.as_deref()
    }

    /// The ticks from `from` on that can be held against the file.
    pub fn checks<'a>(
        &self,
        stretch: &'a Stretch,
        from: Tick,
    ) -> impl Iterator<Item = Tick> + use<'a> {
        let has_hashes = self.gone().is_none();
        let hashed = stretch.hashes.range(from..).map(|(tick, _)| *tick);
        hashed.filter(move |tick| has_hashes || stretch.evidence(*tick).is_some())
    }

    /// The first of those. Fails if there is none although the file has a hash there.
    pub fn next_check(&self, stretch: &Stretch, from: Tick) -> Result<Option<Tick>, ReplayError> {
        match (self.checks(stretch, from).next(), self.gone()) {
            (None, Some(gone)) if stretch.hashes.range(from..).next().is_some() => {
                let tick = (self.checks(stretch, stretch.first).last()).map_or(from, Tick::next);
                let gone = gone.to_owned();
                Err(ReplayError::Uncheckable { tick, gone })
            }
            (next, _) => Ok(next),
        }
    }

    /// Whether `world` is what the file has on its tick, as far as that can be told.
    pub fn agrees(&self, stretch: &Stretch, world: &dyn AnyWorld) -> bool {
        let tick = world.tick();
        let recorded = || match self.migration.as_ref().filter(|it| it.gone.is_some()) {
            Some(migration) => {
                stretch.evidence(tick)?;
                let stored = migration.forward(self.replay.stored_dump(stretch, tick).ok()?);
                Some(migration.back(stored.ok()?).ok()?.hash())
            }
            None => stretch.hashes.get(&tick).copied(),
        };
        recorded().is_some_and(|hash| self.hash(world) == Some(hash))
    }
}

fn check_version(theirs: u32, rules: &Rules) -> Result<(), ReplayError> {
    let (game, ours, oldest) = (
        rules.name().to_owned(),
        rules.identity().rules,
        rules.oldest_version(),
    );
    if theirs > ours {
        let mismatch = Mismatch::Rules { game, theirs, ours };
        Err(ReplayError::OtherBuild { mismatch })
    } else if theirs < oldest {
        Err(ReplayError::OlderRules {
            game,
            theirs,
            ours,
            oldest,
        })
    } else {
        Ok(())
    }
}
