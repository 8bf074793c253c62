//! `sim`: a whole room in one process, on a simulated clock and network.

mod outcome;
mod recordings;
mod scripts;

use std::collections::BTreeMap;
use std::path::{Path, PathBuf};
use std::time::Duration;

use anyhow::{Context, bail, ensure};
use clap::{Args, ValueEnum};
use instep_core::{Interest, Lag, Rules};
use instep_netcode::room::Mark;
use instep_netcode::sim::{Chaos, ChaosRun, Event, Link, PeerId, Setup, Sim, Topology, Trace};
use instep_peer::{note, platform};
use instep_replay::{Progress, contained};

use self::outcome::{Outcome, Sweep};
use self::recordings::Recordings;
use self::scripts::Scripts;
use crate::app::App;
use crate::flags::SetArgs;
use crate::output::{Verdict, with_progress};
use crate::values::{millis, number, percent, seconds};

const MOST_TRACE_MIB: u64 = 64;

#[derive(Args)]
pub struct SimArgs {
    /// The game, if this program has several
    game: Option<String>,
    /// Players there from the start, numbered from 1, of whom those past the seats wait in the game's
    /// queue; later arrivals, then hosts, take the next numbers [default: 2]
    #[arg(long, value_name = "N")]
    peers: Option<u8>,
    /// Simulated length; with --chaos, that of the faults
    #[arg(long, value_name = "S", default_value = "10", value_parser = seconds)]
    seconds: Duration,
    /// The same seed gives the same run
    #[arg(long, value_name = "K", default_value_t = 0)]
    seed: u64,
    #[command(flatten)]
    link: LinkArgs,
    /// A recorded trace for one peer's link: a line for each millisecond at which 1,500 bytes can pass
    #[arg(long, value_name = "FILE", conflicts_with = "chaos")]
    trace: Option<PathBuf>,
    /// The peer whose link follows the trace, from when it arrives
    #[arg(long, value_name = "P", default_value = "1", requires = "trace")]
    trace_peer: PeerId,
    /// An inputs file; repeatable, one for each peer in turn [default: the game's bot]
    #[arg(long, value_name = "CSV")]
    inputs: Vec<PathBuf>,
    #[command(flatten)]
    set: SetArgs,
    /// Local lag [default: the game's]
    #[arg(long, value_name = "TICKS|auto")]
    lag: Option<Lag>,
    /// How much of the world is predicted [default: the game's]
    #[arg(long, value_name = "RADIUS|off")]
    interest: Option<Interest>,
    /// Record when each input arrived, so that the viewer can show what each peer really saw
    #[arg(long, requires = "record")]
    arrivals: bool,
    /// Who talks to whom
    #[arg(long, value_enum, ignore_case = true, default_value_t = Shape::Mesh)]
    topology: Shape,
    /// With --topology host, how many hosts there are [default: 1]
    #[arg(long, value_name = "N", value_parser = clap::value_parser!(u32).range(1..=16))]
    hosts: Option<u32>,
    /// Something that happens; repeatable: join, watch, sit:P, stand:P, tab:P, leave:P, crash:P,
    /// reload:P, resume:P, sleep:P:SECONDS, freeze:P:SECONDS, slow:P:PCT, drift:P:PCT, cut:P-Q, mute:P-Q, isolate:P, heal,
    /// connect:P-Q, disconnect:P-Q, lag:P:TICKS, corrupt:P, garble:P, bloat:P, flood:P
    #[arg(long, value_name = "SECONDS:EVENT", value_parser = timed_event, conflicts_with = "chaos")]
    at: Vec<(Duration, Event)>,
    /// The seed picks links and events, then all heals and must converge
    #[arg(long, conflicts_with = "LinkArgs")]
    chaos: bool,
    /// With --chaos: have a modified client in every seed, and not only in one of eight
    #[arg(long, requires = "chaos")]
    offender: bool,
    /// With --chaos: have nobody sit or stand
    #[arg(long, requires = "chaos")]
    fixed_seats: bool,
    /// With --chaos, play this many seeds from --seed on, and count the rare paths that ran
    #[arg(long, value_name = "N", requires = "chaos", conflicts_with = "record", value_parser = clap::value_parser!(u32).range(1..))]
    seeds: Option<u32>,
    /// Write each peer's own recording as DIR/peer-N.replay
    #[arg(long, value_name = "DIR")]
    record: Option<PathBuf>,
    /// Print one JSON object
    #[arg(long)]
    json: bool,
}

#[derive(Args)]
struct LinkArgs {
    /// Mean delay, one way
    #[arg(long, value_name = "MS", default_value = "0", value_parser = millis)]
    delay: Duration,
    /// The delay's standard deviation; packets reorder
    #[arg(long, value_name = "MS", default_value = "0", value_parser = millis)]
    jitter: Duration,
    /// Share of packets lost
    #[arg(long, value_name = "PCT", default_value = "0", value_parser = percent)]
    loss: f64,
    /// Mean length of a run of lost packets
    #[arg(long, value_name = "PACKETS", default_value = "1", value_parser = |text: &str| number(text, 1.0, 1e4))]
    burst: f64,
    /// Share of packets that arrive twice
    #[arg(long, value_name = "PCT", default_value = "0", value_parser = percent)]
    duplicate: f64,
    /// Each peer's uplink, headers included
    #[arg(long, value_name = "KBIT", value_parser = clap::value_parser!(u32).range(1..))]
    rate: Option<u32>,
    /// Links behave as data channels do: packets wait for a window that shrinks with loss
    #[arg(long)]
    sctp: bool,
}

#[derive(Clone, Copy, ValueEnum)]
enum Shape {
    /// Everybody to everybody
    Mesh,
    /// Everybody to a host that has no seat
    Host,
}

fn timed_event(text: &str) -> Result<(Duration, Event), String> {
    let (time, event) = text
        .split_once(':')
        .ok_or("write the time and then the event, such as 5:crash:2")?;
    Ok((seconds(time)?, event.parse()?))
}

pub fn run(args: &SimArgs, app: &App) -> anyhow::Result<Verdict> {
    contained(|| simulate(args, app)).unwrap_or_else(|message| {
        note!(
            "error: {}\nto repeat: {}",
            panicked(&message),
            command_for(args.seed)
        );
        Ok(Verdict::Failed)
    })
}

fn panicked(message: &str) -> String {
    format!("the run panicked: {message}. If that is in the rules, `check` names the tick")
}

fn simulate(args: &SimArgs, app: &App) -> anyhow::Result<Verdict> {
    let rules = app.games.pick(args.game.as_deref())?.load()?;
    args.check(&rules)?;
    let (settings, scripts) = (
        args.set.settings(&rules)?,
        Scripts::read(&args.inputs, &rules)?,
    );
    let setup = |seed| {
        scripts.attach(
            args.setup(&rules)
                .with_encoded_settings(settings.clone())
                .with_seed(seed),
        )
    };
    if let Some(seeds) = args.seeds {
        return with_progress("seeds", |progress| {
            args.play_seeds(seeds, &rules, setup, progress)
        })?
        .print(args.json);
    }
    let outcome = if args.chaos {
        let run = args.play_chaos(setup(args.seed), &rules)?;
        Outcome::of_chaos(&run, command_for(args.seed))
    } else {
        let recordings = Recordings::new(args.record.as_deref(), &rules)?;
        let mut sim = with_progress("seconds", |progress| {
            args.play_script(recordings.attach(setup(args.seed)), &rules, progress)
        })?;
        let outcome = Outcome::of(&sim, &sim.problems());
        outcome.with_problems(
            [recordings.finish(&sim)?, sim.outcome()]
                .into_iter()
                .flatten(),
        )
    };
    outcome.print(args.json)
}

impl SimArgs {
    /// Refuses flags that do not go together.
    fn check(&self, rules: &Rules) -> anyhow::Result<()> {
        let anybody_joins = self.chaos || self.at.iter().any(|(_, event)| *event == Event::Join);
        ensure!(
            self.peers != Some(0) || anybody_joins,
            "with --peers 0 nobody plays; add --at 0:join"
        );
        let (peers, seats) = (self.peers.unwrap_or(0), rules.netplay().seats());
        ensure!(
            peers <= seats || rules.netplay().has_queue(),
            "--peers is {peers}, and {} has {seats} seats",
            rules.name()
        );
        ensure!(
            self.hosts.is_none() || matches!(self.topology, Shape::Host),
            "--hosts needs --topology host"
        );
        if let Some((at, event)) = self.at.iter().find(|(at, _)| *at > self.seconds) {
            bail!(
                "--at {}:{event} comes after the end of the run; raise --seconds",
                at.as_secs_f64()
            );
        }
        Ok(())
    }

    fn setup(&self, rules: &Rules) -> Setup {
        let LinkArgs {
            delay,
            jitter,
            loss,
            burst,
            duplicate,
            rate,
            sctp,
        } = self.link;
        let link = Link::new(delay, jitter)
            .with_loss(loss)
            .with_burst(burst)
            .with_duplicates(duplicate);
        let link = if sctp { link.with_sctp() } else { link };
        let arrivals = self
            .at
            .iter()
            .filter(|(_, event)| matches!(event, Event::Join | Event::Watch | Event::Tab(_)));
        let setup = Setup::new(
            rules.clone(),
            rate.map_or(link, |kbit| link.with_rate(kbit)),
        )
        .with_lag(self.lag.unwrap_or(rules.netplay().lag()))
        .with_interest(self.interest.unwrap_or(rules.netplay().interest()))
        .with_arrivals_expected(arrivals.count() as u32)
        .with_topology(match self.topology {
            Shape::Mesh => Topology::Mesh,
            Shape::Host => Topology::Hosts(self.hosts.unwrap_or(1)),
        });
        if self.arrivals {
            setup.with_arrivals()
        } else {
            setup
        }
    }

    fn play_chaos(&self, setup: Setup, rules: &Rules) -> anyhow::Result<ChaosRun> {
        let mut chaos =
            (self.peers.into_iter()).fold(Chaos::new(self.seconds), Chaos::with_players);
        if self.offender {
            chaos = chaos.with_offender();
        }
        if self.fixed_seats {
            chaos = chaos.with_fixed_seats();
        }
        let recordings = Recordings::new(self.record.as_deref(), rules)?;
        let mut run = chaos.run(recordings.attach(setup))?;
        run.problems.extend(recordings.finish(&run.sim)?);
        Ok(run)
    }

    fn play_script(
        &self,
        setup: Setup,
        rules: &Rules,
        progress: Progress<'_>,
    ) -> anyhow::Result<Sim> {
        let mut events = self.at.clone();
        events.sort_by_key(|&(at, _)| at);
        let mut sim = setup.start(self.peers.unwrap_or(rules.netplay().seats().min(2)))?;
        let read = |path: &PathBuf| {
            read_trace(path).with_context(|| format!("cannot use the trace {}", path.display()))
        };
        let (mut trace, traced) = (self.trace.as_ref().map(read).transpose()?, self.trace_peer);
        let mut follow_trace = |sim: &mut Sim| {
            if let Some(trace) = trace.take_if(|_| sim.peers().any(|peer| peer.id() == traced)) {
                sim.follow_trace(traced, &trace);
            }
        };
        follow_trace(&mut sim);
        let mut run_to = |sim: &mut Sim, time: Duration| {
            while sim.now() < time {
                sim.run((time - sim.now()).min(Duration::from_secs(1)));
                progress(sim.now().as_secs() as u32, self.seconds.as_secs() as u32);
            }
        };
        for (at, event) in events {
            run_to(&mut sim, at);
            apply(&mut sim, event).with_context(|| format!("--at {}:{event}", at.as_secs_f64()))?;
            follow_trace(&mut sim);
        }
        ensure!(
            trace.is_none(),
            "--trace is for peer {traced}, and there is no such peer"
        );
        run_to(&mut sim, self.seconds);
        Ok(sim)
    }

    fn play_seeds(
        &self,
        seeds: u32,
        rules: &Rules,
        setup: impl Fn(u64) -> Setup,
        progress: Progress<'_>,
    ) -> anyhow::Result<Sweep> {
        let (mut marks, mut failures) = (BTreeMap::new(), Vec::new());
        for done in 0..seeds {
            let seed = self.seed.wrapping_add(done.into());
            let problem = match contained(|| self.play_chaos(setup(seed), rules)) {
                Ok(run) => {
                    let run = run?;
                    for &mark in Mark::ALL {
                        *marks.entry(mark).or_default() += run.sim.marks(mark);
                    }
                    run.problems.first().map(ToString::to_string)
                }
                Err(message) => Some(panicked(&message)),
            };
            failures.extend(problem.map(|problem| (problem, command_for(seed))));
            progress(done + 1, seeds);
        }
        Ok(Sweep::new(rules, seeds, &marks, failures))
    }
}

fn apply(sim: &mut Sim, event: Event) -> anyhow::Result<()> {
    if let Some(missing) = event
        .peers()
        .find(|&id| sim.peers().all(|peer| peer.id() != id))
    {
        bail!("there is no peer {missing} at that time");
    }
    match event {
        Event::Corrupt(peer) => ensure!(
            sim.corrupt(peer),
            "peer {peer} has no confirmed entity to alter at that time"
        ),
        event => sim.apply(event),
    }
    Ok(())
}

fn read_trace(path: &Path) -> anyhow::Result<Trace> {
    let bytes = platform::files::read_at_most(path, MOST_TRACE_MIB)?;
    Ok(instep_core::decode_text(&bytes).0.parse()?)
}

/// This program's command line, for one seed alone.
fn command_for(seed: u64) -> String {
    let mut words = std::env::args_os().map(|word| word.to_string_lossy().into_owned());
    let mut kept = Vec::new();
    while let Some(word) = words.next() {
        match word.split_once('=').map_or(word.as_str(), |(name, _)| name) {
            "--seed" | "--seeds" if word.contains('=') => {}
            "--seed" | "--seeds" => _ = words.next(),
            _ => kept.push(word),
        }
    }
    let command = shlex::try_join(kept.iter().map(String::as_str)).unwrap_or_default();
    format!("{command} --seed {seed}")
}

#[cfg(test)]
mod tests {
    use clap::{Args, Command, FromArgMatches};

    use super::{App, SimArgs, Verdict, run};
    use instep_core::prelude::*;

    struct Fuse;

    #[derive(State)]
    #[state(crate = instep_core)]
    struct Spark;

    impl Entity<Fuse> for Spark {
        type Message = ();
    }

    impl Game for Fuse {
        const NAME: &'static str = "fuse";
        type Entities = (Spark,);
        type Input = Pad;
        type Cue = ();
        type Assets = ();
        type Settings = ();
        type Player = ();

        fn tick(phases: &mut Phases<'_, Self>) {
            assert!(phases.world().tick().get() < 30, "bang");
        }
    }

    #[test]
    fn rules_that_panic_fail_the_run() {
        for (call, verdict) in [
            ("sim --seconds 0.2", Verdict::Passed),
            ("sim --seconds 1", Verdict::Failed),
            ("sim --chaos --seeds 2", Verdict::Failed),
        ] {
            let matches =
                SimArgs::augment_args(Command::new("sim")).get_matches_from(call.split(' '));
            let args = SimArgs::from_arg_matches(&matches).unwrap();
            assert_eq!(run(&args, &App::of::<Fuse>()).unwrap(), verdict, "{call}");
        }
    }
}
