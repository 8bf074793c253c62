//! Measures instep beside a baseline, in one run, natively or in wasm. Games reach this as the command
//! `bench`.
//!
//! | Module | Holds |
//! |---|---|
//! | `duels`, `pair`, `baseline`, `player` | the same two-player match on rooms and on ggrs: frame times and bytes |
//! | `swarm`, `plain_swarm` | a large game, on instep and with no framework |
//! | `ticks`, `spawning` | what a tick of a large world costs |
//! | `replays` | the size of a recording, a seek in it, and verifying it |
//! | `worlds` | simulated joins, and how wrong a culled picture is |
//! | `physics` | a tick of 2D bodies, beside rapier; only in a program that has them |
//! | `cars` | the same for cars in 3D |
//! | `frames` | a frame with a deep rollback, in a full match |
//! | `measure` | timing two sides in turn |

mod baseline;
#[cfg(feature = "physics3d")]
mod cars;
mod duels;
mod frames;
mod measure;
mod pair;
#[cfg(feature = "physics")]
mod physics;
mod plain_swarm;
mod player;
mod replays;
mod spawning;
mod swarm;
mod ticks;
mod worlds;

use std::fmt;

use anyhow::bail;
use instep_core::{Pad, Rules, State, state};
use instep_netcode::sim::PACKET_OVERHEAD;
use instep_peer::{GameInfo, Games};
use serde::{Deserialize, Serialize};

use self::duels::Match;
use self::measure::Row;

/// What a question starts with, and no replay.
const TAG: &[u8] = b"bench";

/// What a run measured. It prints as a table.
#[derive(Serialize, Deserialize)]
pub struct Results {
    results: Vec<Row>,
}

impl fmt::Display for Results {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(
            f,
            "{:<24}{:>11}{:>11}{:>8}  {:<15}against",
            "name", "instep", "baseline", "ratio", "unit"
        )?;
        for row in &self.results {
            write!(
                f,
                "\n{:<24}{:>11.2}{:>11.2}{:>8.3}  {:<15}{}",
                row.name, row.instep, row.baseline, row.ratio, row.unit, row.against
            )?;
        }
        Ok(())
    }
}

/// What to measure.
#[derive(State)]
#[state(crate = instep_core)]
pub struct Question {
    /// The benchmarks to run; none for all.
    pub names: Vec<String>,
    /// The players' inputs, one file each in turn; none for the game's bots.
    pub inputs: Vec<Vec<Pad>>,
}

/// Benchmarks by name, in the order that they run.
#[derive(Default)]
struct Benchmarks<'a>(Vec<(String, Measure<'a>)>);

type Measure<'a> = Box<dyn Fn() -> anyhow::Result<Vec<Row>> + 'a>;

impl<'a> Benchmarks<'a> {
    fn rows(&mut self, name: &str, measure: impl Fn() -> anyhow::Result<Vec<Row>> + 'a) {
        self.0.push((name.to_owned(), Box::new(measure)));
    }

    fn row(&mut self, name: &str, measure: impl Fn() -> anyhow::Result<Row> + 'a) {
        self.rows(name, move || Ok(vec![measure()?]));
    }
}

impl Question {
    /// This question, for a wasm build.
    pub fn to_bytes(&self) -> Vec<u8> {
        [TAG, &state::to_bytes(self)].concat()
    }

    /// The [`Results`] as JSON, if `bytes` are such a question.
    pub fn answer(games: &Games, bytes: &[u8]) -> Option<anyhow::Result<Vec<u8>>> {
        let answer = |bytes| {
            let results = state::from_bytes::<Self>(bytes)?.measure(games, |_| {})?;
            Ok(serde_json::to_vec(&results)?)
        };
        bytes.strip_prefix(TAG).map(answer)
    }

    /// Runs the benchmarks. `starting` is told each name.
    pub fn measure(
        &self,
        games: &Games,
        mut starting: impl FnMut(&str),
    ) -> anyhow::Result<Results> {
        let games = games.0.iter().map(GameInfo::load);
        let games = games.collect::<anyhow::Result<Vec<_>>>()?;
        let (Benchmarks(offered), names) = (offered(&games, &self.inputs), &self.names);
        let has = |name: &String| {
            offered
                .iter()
                .any(|(own, _)| own.eq_ignore_ascii_case(name))
        };
        if let Some(unknown) = names.iter().find(|name| !has(name)) {
            let known: Vec<_> = offered.iter().map(|(name, _)| name.as_str()).collect();
            bail!(
                "there is no benchmark {unknown:?}; this program has: {}",
                known.join(", ")
            );
        }
        let mut results = Vec::new();
        for (name, measure) in &offered {
            if names.is_empty() || names.iter().any(|asked| asked.eq_ignore_ascii_case(name)) {
                starting(name);
                results.extend(measure()?);
            }
        }
        Ok(Results { results })
    }
}

fn offered<'a>(games: &'a [Rules], inputs: &'a [Vec<Pad>]) -> Benchmarks<'a> {
    let mut list = Benchmarks::default();
    for (suffix, is_naive) in [("", false), ("-naive", true)] {
        let large = move |inputs: &[_]| swarm::large_match(inputs, is_naive);
        let [culled, unculled, steady] = ["rollback-large", "rollback-unculled", "steady-large"]
            .map(|it| it.to_owned() + suffix);
        list.row(&culled.clone(), move || large(&[])?.rollback(&culled));
        list.row(&unculled.clone(), move || {
            large(&[])?.unculled().rollback(&unculled)
        });
        list.row(&steady.clone(), move || match inputs {
            [] => large(&swarm::calm_inputs())?.steady(&steady),
            _ => large(inputs)?.steady(&steady),
        });
    }
    // The baseline needs inputs of a fixed size.
    let is_duel =
        |rules: &&Rules| rules.layout().input == Pad::layout() && rules.netplay().seats() >= 2;
    if let Some(rules) = games.iter().find(is_duel) {
        let duel = || Match::of(rules, inputs);
        let name = format!("rollback-{}", rules.name());
        list.row(&name.clone(), move || duel().rollback(&name));
        list.row("signing", move || duel().signing("signing", false));
        list.row("signing-watched", move || {
            duel().signing("signing-watched", true)
        });
        list.row("depth", move || duel().depth());
        list.row("payload", move || duel().traffic("payload", 0));
        list.row("wire", move || duel().traffic("wire", PACKET_OVERHEAD));
    }
    list.row("tick-overhead", || Ok(ticks::overhead()));
    list.row("growth", || Ok(ticks::growth()));
    list.row("rest", || Ok(ticks::rest()));
    list.rows("spawn", || Ok(spawning::rows()));
    #[cfg(feature = "physics")]
    {
        list.rows("physics-heap", || Ok(physics::heap()));
        list.rows("physics-bumping", || Ok(physics::bumping()));
    }
    #[cfg(feature = "physics3d")]
    list.row("physics-cars", cars::row);
    if let Some(rules) = games.last() {
        let name = format!("frame-{}", rules.name());
        list.rows(&name.clone(), move || frames::rows(&name, rules));
    }
    // These are the same on any platform.
    if let Some(rules) = games.iter().find(|rules| worlds::is_large(rules))
        && !cfg!(target_arch = "wasm32")
    {
        list.rows("join", || worlds::joins(rules));
        list.rows("culling", || worlds::culling(rules));
    }
    if let Some(rules) = games.first() {
        list.row("replay-size", || replays::size(rules, inputs));
        list.row("replay-seek", || replays::seek(rules, inputs));
        list.row("replay-verify", || replays::verify(rules, inputs));
    }
    list
}
