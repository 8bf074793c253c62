//! The golden replays: one match of each game, played by bots, that every build must play to the
//! same hashes. With no argument this verifies them; `renew` records them again.

#[cfg(test)]
mod quirks;

use std::path::{Path, PathBuf};

use anyhow::{Context, Result, bail};
use instep::replay::{Replay, Trial};
use instep::{Game, Rules};

struct Golden {
    rules: Rules,
    players: u8,
    seconds: u32,
}

fn goldens() -> Result<Vec<Golden>> {
    Ok(vec![
        Golden::of::<instep_fighter::Fight>(2, 120)?,
        Golden::of::<instep_forts::Forts>(4, 120)?,
        Golden::of::<instep_goose::Goose>(4, 600)?,
        Golden::of::<instep_maze::Maze>(8, 60)?,
        Golden::of::<instep_racer::Racer>(8, 120)?,
        Golden::of::<instep_snowballs::Snowballs>(4, 60)?,
    ])
}

impl Golden {
    fn of<G: Game>(players: u8, seconds: u32) -> Result<Self> {
        Ok(Self {
            rules: Rules::of::<G>()?,
            players,
            seconds,
        })
    }

    fn path(&self) -> PathBuf {
        Path::new(env!("CARGO_MANIFEST_DIR")).join(format!("{}.replay", self.rules.name()))
    }

    fn verify(&self) -> Result<()> {
        let replay = Replay::open(self.path())?;
        if let Some(parting) = replay.verify(&self.rules)? {
            bail!("{}", parting.report("golden", "this build"));
        }
        let (last, hash) = replay.hashes().last().context("it has no hash")?;
        println!("{:<10} {hash} on tick {last}", self.rules.name());
        Ok(())
    }

    fn renew(&self) -> Result<()> {
        let trial = Trial::new(&self.rules).with_players(self.players);
        let file = trial
            .with_ticks(self.seconds * self.rules.tick_rate())
            .record()?;
        std::fs::write(self.path(), file)?;
        self.verify()
    }
}

fn verify_all() -> Result<()> {
    goldens()?.iter().try_for_each(|golden| {
        golden.verify().with_context(|| {
            format!(
                "{} does not play as recorded. If its rules changed on purpose, raise its `RULES` \
                 and run `cargo run -p instep-golden -- renew`",
                golden.path().display()
            )
        })
    })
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
