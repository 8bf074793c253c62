//! What is said of replays, alike on the command line and in the viewer.

use anyhow::{Context, Result};
use instep_core::Rules;
use instep_replay::{Parting, Progress, Replay};

/// What to call [`Replay::other_side`].
pub const OTHER_SIDE: &str = "the other side";

/// Where two runs of a match part, if they do, and that in words.
pub struct Comparison {
    /// None if they agree.
    pub parting: Option<Parting>,
    /// What to say, either way.
    pub words: String,
}

impl Comparison {
    /// Of two replays, each with its name.
    pub fn of(
        (name_a, a): (&str, &Replay),
        (name_b, b): (&str, &Replay),
        rules: Option<&Rules>,
        progress: Progress<'_>,
    ) -> Result<Self> {
        let parting = instep_replay::diff(a, b, rules, progress)
            .with_context(|| format!("{name_a} and {name_b}"))?;
        let words = match &parting {
            Some(parting) => parting.report(name_a, name_b).to_string(),
            None => format!(
                "No difference from tick {} to {}, which both hold.",
                a.first_tick().max(b.first_tick()),
                a.last_tick().min(b.last_tick())
            ),
        };
        Ok(Self { parting, words })
    }

    /// Of a replay and a run of it, in which so many hashes were equal. `place` says where that was.
    pub fn of_rerun(
        (name, replay): (&str, &Replay),
        parting: Option<Parting>,
        hashes: u32,
        place: &str,
    ) -> Self {
        let (first, last) = (replay.first_tick(), replay.last_tick());
        let words = match &parting {
            None => format!(
                "{name}: ticks {first} to {last} play as recorded; {hashes} hashes are equal."
            ),
            Some(parting) => format!(
                "{name} does not play as recorded.\n{}",
                parting.report("recorded", place)
            ),
        };
        Self { parting, words }
    }
}

/// The warning about a file that is cut short, if it is.
pub fn cut_short(name: &str, replay: &Replay) -> Option<String> {
    let last = replay.last_tick();
    (!replay.is_complete()).then(|| format!("{name} is incomplete; it holds up to tick {last}"))
}
