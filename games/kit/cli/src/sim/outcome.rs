//! What `sim` prints.

use std::collections::BTreeMap;
use std::fmt;

use instep_core::Rules;
use instep_netcode::room::Mark;
use instep_netcode::sim::{ChaosRun, Desync, Peer, Problem, Sim};
use instep_netcode::{Lateness, Offender, PeerReport};
use serde::Serialize;

use crate::headless::state_of;
use crate::output::{Verdict, say, say_json};

type RarePaths = BTreeMap<String, u64>;

fn rare_paths(count: impl Fn(Mark) -> u64) -> RarePaths {
    Mark::ALL
        .iter()
        .map(|&mark| (format!("{mark:?}"), count(mark)))
        .collect()
}

fn print(
    result: &(impl Serialize + fmt::Display),
    json: bool,
    passed: bool,
) -> anyhow::Result<Verdict> {
    match json {
        true => say_json(result)?,
        false => say(result)?,
    }
    Ok(Verdict::passed_if(passed))
}

/// One run.
#[derive(Serialize)]
pub struct Outcome {
    game: String,
    tick_rate: u32,
    seconds: f64,
    agreed: bool,
    split: bool,
    desyncs: Vec<Desync>,
    problems: Vec<String>,
    peers: Vec<PeerOutcome>,
    rare_paths: RarePaths,
    #[serde(flatten)]
    chaos: Option<ChaosLog>,
}

#[derive(Serialize)]
struct PeerOutcome {
    #[serde(flatten)]
    report: PeerReport,
    /// Why its session ended.
    ending: Option<String>,
}

#[derive(Serialize)]
struct ChaosLog {
    events: Vec<String>,
    repeat: String,
}

impl Outcome {
    pub fn of(sim: &Sim, problems: &[Problem]) -> Self {
        let peer = |peer: &Peer| PeerOutcome {
            report: sim.report(peer.id()),
            ending: peer.ending().map(ToString::to_string),
        };
        Self {
            game: sim.rules().name().to_owned(),
            tick_rate: sim.rules().tick_rate(),
            seconds: sim.now().as_secs_f64(),
            agreed: problems.is_empty(),
            split: sim.is_split(),
            desyncs: sim.desyncs().to_vec(),
            problems: problems.iter().map(Problem::to_string).collect(),
            peers: sim.peers().map(peer).collect(),
            rare_paths: rare_paths(|mark| sim.marks(mark)),
            chaos: None,
        }
    }

    pub fn with_problems(mut self, more: impl Iterator<Item = Problem>) -> Self {
        self.problems
            .extend(more.map(|problem| problem.to_string()));
        self.agreed = self.problems.is_empty();
        self
    }

    pub fn of_chaos(run: &ChaosRun, repeat: String) -> Self {
        let events = run
            .events
            .iter()
            .map(|(at, event)| format!("{:.3}:{event}", at.as_secs_f64()))
            .collect();
        Self {
            chaos: Some(ChaosLog { events, repeat }),
            ..Self::of(&run.sim, &run.problems)
        }
    }

    /// A desync fails a run even if it was repaired, unless chaos planted it to see just that.
    pub fn print(&self, json: bool) -> anyhow::Result<Verdict> {
        print(
            self,
            json,
            self.agreed && (self.desyncs.is_empty() || self.chaos.is_some()),
        )
    }

    fn write_peers(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        writeln!(
            f,
            "peer  state       confirmed  players  stalled  longest ms  rollbacks  mean  deepest  lag  up kbit/s  down kbit/s"
        )?;
        let kbit = |bytes: u64| bytes as f64 * 0.008 / self.seconds.max(0.001);
        for PeerOutcome { report, .. } in &self.peers {
            writeln!(
                f,
                "{:>4}  {:<10}  {:>9}  {:>7}  {:>6.2}%  {:>10}  {:>9}  {:>4.1}  {:>7}  {:>3}  {:>9.1}  {:>11.1}",
                report.peer,
                state_of(report),
                report.confirmed,
                report.players,
                100.0 * report.stalled_frames as f64 / report.frames.max(1) as f64,
                report.longest_stall_ms,
                report.rollbacks,
                report.resimulated_ticks as f64 / report.rollbacks.max(1) as f64,
                report.deepest_rollback,
                report.lag_ticks,
                kbit(report.sent_bytes),
                kbit(report.received_bytes),
            )?;
        }
        let mut late = BTreeMap::new();
        for Lateness { seat, times, .. } in self.peers.iter().flat_map(|peer| &peer.report.late) {
            late.insert(seat, late.get(seat).map_or(times, |&most| times.max(most)));
        }
        for (seat, times) in late {
            writeln!(f, "the inputs of seat {seat} came too late: {times}×")?;
        }
        for PeerOutcome { report, ending } in &self.peers {
            if let Some(ending) = ending {
                writeln!(f, "peer {} was told: {ending}", report.peer)?;
            }
            for Offender {
                peer, misconduct, ..
            } in &report.offenders
            {
                let who = peer.map_or("a stranger".to_owned(), |peer| format!("peer {peer}"));
                writeln!(f, "peer {} says that {who} {misconduct}", report.peer)?;
            }
        }
        Ok(())
    }
}

impl fmt::Display for Outcome {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        self.write_peers(f)?;
        if let Some(story) = &self.chaos {
            writeln!(f, "events: {}", story.events.join(" "))?;
            writeln!(f, "rare paths: {}", list(&self.rare_paths))?;
        }
        for desync in self.desyncs.iter().filter(|desync| desync.planted) {
            writeln!(f, "{desync}")?;
        }
        for problem in &self.problems {
            writeln!(f, "{problem}")?;
        }
        let verdict = match (self.agreed, self.desyncs.is_empty()) {
            (true, _) if self.split => "the room ends split, and the peers on each side agree",
            (true, true) => "the peers agree on every confirmed tick",
            (true, false) => "the peers agree again after the desync",
            (false, _) => "FAILED",
        };
        write!(f, "{}, {:.1} s: {verdict}", self.game, self.seconds)?;
        match &self.chaos {
            Some(story) if !self.agreed => write!(f, "\nto repeat: {}", story.repeat),
            _ => Ok(()),
        }
    }
}

fn list(paths: &RarePaths) -> String {
    paths
        .iter()
        .map(|(path, count)| format!("{path} {count}"))
        .collect::<Vec<_>>()
        .join(", ")
}

/// Many seeds of chaos.
#[derive(Serialize)]
pub struct Sweep {
    game: String,
    seeds: u32,
    agreed: bool,
    failures: Vec<Failure>,
    rare_paths: RarePaths,
}

#[derive(Serialize)]
struct Failure {
    problem: String,
    repeat: String,
}

impl Sweep {
    pub fn new(
        rules: &Rules,
        seeds: u32,
        marks: &BTreeMap<Mark, u64>,
        failures: Vec<(String, String)>,
    ) -> Self {
        Self {
            game: rules.name().to_owned(),
            seeds,
            agreed: failures.is_empty(),
            failures: failures
                .into_iter()
                .map(|(problem, repeat)| Failure { problem, repeat })
                .collect(),
            rare_paths: rare_paths(|mark| marks.get(&mark).copied().unwrap_or(0)),
        }
    }

    pub fn print(&self, json: bool) -> anyhow::Result<Verdict> {
        print(self, json, self.agreed)
    }
}

impl fmt::Display for Sweep {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        for Failure { problem, repeat } in &self.failures {
            writeln!(f, "{problem}\n  to repeat: {repeat}")?;
        }
        writeln!(f, "rare paths: {}", list(&self.rare_paths))?;
        write!(
            f,
            "{}: {} of {} seeds passed",
            self.game,
            self.seeds as usize - self.failures.len(),
            self.seeds
        )
    }
}
