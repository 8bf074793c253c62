//! The golden replays: one match of each game, played by bots, that every build must play to the
//! same hashes. With no argument this verifies them; `renew` records again those of no release.

#[path = "../../../games/arcade/examples/playground/rules.rs"]
mod playground;
#[cfg(test)]
mod quirks;
#[path = "../../../games/arcade/examples/workshop/rules.rs"]
mod workshop;

use std::path::{Path, PathBuf};

use anyhow::{Context, Result, bail};
use instep::replay::{Replay, Trial};
use instep::{Game, Rules};

struct Golden {
    rules: Rules,
    /// The players and seconds to record. A file that a release recorded has none: it shows that
    /// what users stored still plays, and no later build can stand in for it.
    recipe: Option<(u8, u32)>,
    folder: &'static str,
}

fn goldens() -> Result<Vec<Golden>> {
    Ok(vec![
        Golden::released::<instep_fighter::Fight>()?,
        Golden::released::<instep_forts::Forts>()?,
        Golden::released::<instep_goose::Goose>()?,
        Golden::released::<instep_maze::Maze>()?,
        Golden::released::<instep_racer::Racer>()?,
        Golden::released::<instep_snowballs::Snowballs>()?,
        Golden::of::<instep_rally::Rally>(12, 30)?,
        Golden::example::<playground::Playground>(4, 30)?,
        Golden::example::<workshop::Workshop>(1, 15)?,
    ])
}

impl Golden {
    fn of<G: Game>(players: u8, seconds: u32) -> Result<Self> {
        Ok(Self {
            recipe: Some((players, seconds)),
            ..Self::released::<G>()?
        })
    }

    /// Of a game that is an example of the arcade, and not in its program.
    fn example<G: Game>(players: u8, seconds: u32) -> Result<Self> {
        Ok(Self {
            folder: "examples",
            ..Self::of::<G>(players, seconds)?
        })
    }

    fn released<G: Game>() -> Result<Self> {
        Ok(Self {
            rules: Rules::of::<G>()?,
            recipe: None,
            folder: "",
        })
    }

    fn path(&self) -> PathBuf {
        Path::new(env!("CARGO_MANIFEST_DIR"))
            .join(self.folder)
            .join(format!("{}.replay", self.rules.name()))
    }

    fn play(&self) -> Result<()> {
        let replay = Replay::open(self.path())?;
        if let Some(parting) = replay.verify(&self.rules)? {
            bail!("{}", parting.report("golden", "this build"));
        }
        let (last, hash) = replay.hashes().last().context("it has no hash")?;
        println!("{:<10} {hash} on tick {last}", self.rules.name());
        Ok(())
    }

    fn renew(&self) -> Result<()> {
        if let Some((players, seconds)) = self.recipe {
            let trial = Trial::new(&self.rules).with_players(players);
            let file = trial
                .with_ticks(seconds * self.rules.tick_rate())
                .record()?;
            std::fs::write(self.path(), file)?;
        }
        self.verify()
    }

    fn verify(&self) -> Result<()> {
        let advice = match self.recipe {
            Some(_) => "If that is on purpose, run `cargo run -p instep-golden -- renew`",
            None => "A release recorded it, so tie the change to a new version of the rules",
        };
        let path = self.path();
        (self.play())
            .with_context(|| format!("{} does not play as recorded. {advice}", path.display()))
    }
}

fn verify_all() -> Result<()> {
    goldens()?.iter().try_for_each(Golden::verify)
}

fn main() -> Result<()> {
    match std::env::args().nth(1).as_deref() {
        None => verify_all(),
        Some("renew") => goldens()?.iter().try_for_each(Golden::renew),
        Some(other) => bail!("unknown argument {other:?}; give `renew`, or none to verify"),
    }
}

#[test]
fn every_golden_replay_plays_as_recorded() -> Result<()> {
    verify_all()
}

#[test]
fn renewing_leaves_the_files_of_the_release_alone() -> Result<()> {
    let released = ["fighter", "forts", "goose", "maze", "racer", "snowballs"];
    for golden in goldens()? {
        assert!(golden.recipe.is_none() || !released.contains(&golden.rules.name()));
    }
    let golden = Golden::released::<instep_goose::Goose>()?;
    let written = || std::fs::metadata(golden.path())?.modified();
    let before = written()?;
    golden.renew()?;
    assert_eq!(written()?, before);
    Ok(())
}

#[test]
fn a_replay_keeps_the_faults_of_its_edition_and_a_match_that_goes_on_loses_them() -> Result<()> {
    use instep::replay::{Playback, save};
    use instep::{Seat, SeatChange, TickInput, TickOutput};
    use quirks::{Quirks, Ship};

    let (rules, old) = (
        Rules::of::<Quirks>()?,
        Replay::from_bytes(include_bytes!("quirks.replay"))?,
    );
    assert!(old.verify(&rules)?.is_none());
    let armours = |world: &dyn instep::AnyWorld, seat| {
        let ships = world.typed::<Quirks>().all::<Ship>().map(|(_, ship)| ship);
        let own = ships.filter(|ship| instep::Entity::seat(*ship) == Some(Seat::new(seat)));
        Vec::from_iter(own.map(|ship| ship.armour))
    };
    let mut playback = Playback::new(&old, &rules)?;
    playback.seek(old.last_tick())?;
    assert_eq!(armours(playback.world(), 0), [0, 0]);

    let saved = Replay::from_bytes(save(&rules, playback.world()))?;
    let (mut world, mut input) = (saved.last_world(&rules)?, TickInput::default());
    let (key, player) = Default::default();
    input.push_change(Seat::new(7), SeatChange::Joined { key, player });
    world.step(&input, &mut TickOutput::default());
    assert_eq!(armours(&*world, 7), [5]);

    let new = Trial::new(&rules).with_ticks(120).record()?;
    assert!(Replay::from_bytes(new)?.verify(&rules)?.is_none());
    Ok(())
}
