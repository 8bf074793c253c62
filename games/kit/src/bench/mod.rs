//! Measures instep beside a baseline, in one run, natively or in wasm.
//!
//! | Module | Holds |
//! |---|---|
//! | `duels`, `baseline` | the same two-player match on rooms and on ggrs: frame times and bytes |
//! | `swarm`, `ticks` | a large game, and what a tick of it costs |
//! | `replays` | the size of a recording, a seek in it, and verifying it |
//! | `worlds` | simulated joins, and how wrong a culled picture is |
//! | `in_wasm` | running all this in wasm, under Node.js |

mod baseline;
mod duels;
pub(crate) mod in_wasm;
mod replays;
mod swarm;
mod ticks;
#[cfg(not(target_arch = "wasm32"))]
mod worlds;

use std::fmt;
use std::time::Duration;

use anyhow::bail;
use instep_core::{Pad, Rules, State};
use instep_netcode::sim::PACKET_OVERHEAD;
use serde::{Deserialize, Serialize};

use self::duels::Match;
use crate::App;

/// How many times each side of a comparison is timed. The median counts.
const ROUNDS: usize = 21;

/// One figure of instep's, beside its baseline's.
#[derive(Serialize, Deserialize)]
pub(crate) struct Row {
    name: String,
    unit: String,
    instep: f64,
    baseline: f64,
    ratio: f64,
    against: String,
}

impl Row {
    fn new(
        name: impl Into<String>,
        unit: &str,
        [instep, baseline]: [f64; 2],
        against: &str,
    ) -> Self {
        Self {
            name: name.into(),
            unit: unit.to_owned(),
            instep,
            baseline,
            ratio: instep / baseline,
            against: against.to_owned(),
        }
    }
}

/// What a run measured. It prints as a table.
#[derive(Serialize, Deserialize)]
pub(crate) struct Results {
    pub results: Vec<Row>,
}

impl fmt::Display for Results {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(
            f,
            "{:<20}{:>11}{:>11}{:>8}  {:<15}against",
            "name", "instep", "baseline", "ratio", "unit"
        )?;
        for row in &self.results {
            write!(
                f,
                "\n{:<20}{:>11.2}{:>11.2}{:>8.3}  {:<15}{}",
                row.name, row.instep, row.baseline, row.ratio, row.unit, row.against
            )?;
        }
        Ok(())
    }
}

/// What every benchmark is given.
pub(crate) struct Bench {
    /// The players' inputs, one file each in turn; none for the game's bots.
    pub inputs: Vec<Vec<Pad>>,
    /// The time since any fixed moment.
    pub clock: fn() -> Duration,
}

/// Benchmarks by name, in the order that they run.
#[derive(Default)]
struct Offered<'a>(Vec<(String, Measure<'a>)>);

type Measure<'a> = Box<dyn Fn() -> anyhow::Result<Vec<Row>> + 'a>;

impl<'a> Offered<'a> {
    fn rows(&mut self, name: &str, measure: impl Fn() -> anyhow::Result<Vec<Row>> + 'a) {
        self.0.push((name.to_owned(), Box::new(measure)));
    }

    fn row(&mut self, name: &str, measure: impl Fn() -> anyhow::Result<Row> + 'a) {
        self.rows(name, move || Ok(vec![measure()?]));
    }
}

impl Bench {
    /// Runs the benchmarks with these names, or all. `starting` is told each name.
    pub fn run(
        &self,
        app: &App,
        names: &[String],
        mut starting: impl FnMut(&str),
    ) -> anyhow::Result<Results> {
        let games = app.entries().iter().map(|entry| entry.rules());
        let games = games.collect::<anyhow::Result<Vec<_>>>()?;
        let Offered(offered) = offered(&games, self);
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

    /// How long `work` takes, in microseconds.
    fn time(&self, work: impl FnOnce()) -> f64 {
        let start = (self.clock)();
        work();
        ((self.clock)() - start).as_secs_f64() * 1e6
    }
}

/// Has two sides take turns, so that both meet the same noise, and gives each one's median.
fn interleave(mut sides: [&mut dyn FnMut() -> f64; 2]) -> [f64; 2] {
    let rounds: Vec<_> = (0..ROUNDS)
        .map(|_| sides.each_mut().map(|side| side()))
        .collect();
    [0, 1].map(|side| {
        let mut figures: Vec<_> = rounds.iter().map(|round| round[side]).collect();
        *figures.select_nth_unstable_by(ROUNDS / 2, f64::total_cmp).1
    })
}

fn offered<'a>(games: &'a [Rules], bench: &'a Bench) -> Offered<'a> {
    let mut list = Offered::default();
    list.row("rollback-large", || {
        swarm::large_match().rollback("rollback-large", bench)
    });
    // The baseline needs inputs of a fixed size.
    let is_duel =
        |rules: &&Rules| rules.layout().input == Pad::layout() && rules.netplay().seats() >= 2;
    if let Some(rules) = games.iter().find(is_duel) {
        let duel = || Match::of(rules, &bench.inputs);
        let name = format!("rollback-{}", rules.name());
        list.row(&name.clone(), move || duel().rollback(&name, bench));
        list.row("signing", move || duel().signing("signing", false, bench));
        list.row("signing-watched", move || {
            duel().signing("signing-watched", true, bench)
        });
        list.row("depth", move || duel().depth());
        list.row("payload", move || duel().traffic("payload", 0));
        list.row("wire", move || duel().traffic("wire", PACKET_OVERHEAD));
    }
    list.row("tick-overhead", || Ok(ticks::overhead(bench)));
    list.row("growth", || Ok(ticks::growth(bench)));
    list.row("rest", || Ok(ticks::rest(bench)));
    // These are the same on any platform.
    #[cfg(not(target_arch = "wasm32"))]
    if let Some(rules) = games.iter().find(|rules| worlds::is_large(rules)) {
        list.rows("join", || worlds::joins(rules));
        list.rows("culling", || worlds::culling(rules));
    }
    if let Some(rules) = games.first() {
        list.row("replay-size", || replays::size(rules, bench));
        list.row("replay-seek", || replays::seek(rules, bench));
        list.row("replay-verify", || replays::verify(rules, bench));
    }
    list
}
