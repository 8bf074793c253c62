//! Measures instep beside a baseline, in one run, natively or in a page.
//!
//! | Module | Holds |
//! |---|---|
//! | `duels`, `baseline` | the same two-player match on rooms and on ggrs: frame times and bytes |
//! | `swarm`, `ticks` | a large game, and what a tick of it costs |
//! | `replays` | the size of a recording, a seek in it, and verifying it |
//! | `worlds` | simulated joins, and how wrong a culled picture is |
//! | `in_wasm` | running all this in the page's own wasm |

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
use instep_core::{Pad, State};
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
        self.results.iter().try_for_each(
            |Row {
                 name,
                 unit,
                 instep,
                 baseline,
                 ratio,
                 against,
             }| {
                write!(
                    f,
                    "\n{name:<20}{instep:>11.2}{baseline:>11.2}{ratio:>8.3}  {unit:<15}{against}"
                )
            },
        )
    }
}

/// What every benchmark is given.
pub(crate) struct Bench {
    /// The players' inputs, one file each in turn; none for the game's bots.
    pub inputs: Vec<Vec<Pad>>,
    /// The time since any fixed moment.
    pub clock: fn() -> Duration,
}

type Measure = Box<dyn Fn(&Bench) -> anyhow::Result<Vec<Row>>>;

impl Bench {
    /// Runs the benchmarks with these names, or all. `starting` is told each name.
    pub fn run(
        &self,
        app: &App,
        names: &[String],
        mut starting: impl FnMut(&str),
    ) -> anyhow::Result<Results> {
        let offered = offered(app)?;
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
                results.extend(measure(self)?);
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

fn offered(app: &App) -> anyhow::Result<Vec<(String, Measure)>> {
    let games = app
        .entries()
        .iter()
        .map(|entry| entry.rules())
        .collect::<anyhow::Result<Vec<_>>>()?;
    let mut list: Vec<(String, Measure)> = Vec::new();
    let mut offer = |name: &str, measure: Measure| list.push((name.to_owned(), measure));

    offer(
        "rollback-large",
        Box::new(|bench| {
            Ok(vec![
                swarm::large_match().rollback("rollback-large", bench)?,
            ])
        }),
    );
    // The baseline needs inputs of a fixed size.
    if let Some(rules) = games
        .iter()
        .find(|rules| rules.layout().input == Pad::layout() && rules.netplay().seats() >= 2)
    {
        let (name, [timed, sent, carried]) = (
            format!("rollback-{}", rules.name()),
            [(); 3].map(|()| rules.clone()),
        );
        offer(
            &name.clone(),
            Box::new(move |bench| {
                Ok(vec![
                    Match::of(&timed, &bench.inputs).rollback(&name, bench)?,
                ])
            }),
        );
        offer(
            "payload",
            Box::new(move |bench| Ok(vec![Match::of(&sent, &bench.inputs).traffic("payload", 0)?])),
        );
        let overhead = instep_netcode::sim::PACKET_OVERHEAD;
        offer(
            "wire",
            Box::new(move |bench| {
                Ok(vec![
                    Match::of(&carried, &bench.inputs).traffic("wire", overhead)?,
                ])
            }),
        );
    }
    offer(
        "tick-overhead",
        Box::new(|bench| Ok(vec![ticks::overhead(bench)])),
    );
    offer("growth", Box::new(|bench| Ok(vec![ticks::growth(bench)])));
    offer("rest", Box::new(|bench| Ok(vec![ticks::rest(bench)])));
    // These are the same on any platform, and would put the simulator in every page.
    #[cfg(not(target_arch = "wasm32"))]
    if let Some(rules) = games.iter().find(|rules| worlds::is_large(rules)) {
        let [joined, culled] = [(); 2].map(|()| rules.clone());
        offer("join", Box::new(move |_| worlds::joins(&joined)));
        offer("culling", Box::new(move |_| worlds::culling(&culled)));
    }
    if let Some(rules) = games.first() {
        let [sized, sought, verified] = [(); 3].map(|()| rules.clone());
        offer(
            "replay-size",
            Box::new(move |bench| Ok(vec![replays::size(&sized, bench)?])),
        );
        offer(
            "replay-seek",
            Box::new(move |bench| Ok(vec![replays::seek(&sought, bench)?])),
        );
        offer(
            "replay-verify",
            Box::new(move |bench| Ok(vec![replays::verify(&verified, bench)?])),
        );
    }
    Ok(list)
}
