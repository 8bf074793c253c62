//! The command line: each command's arguments and work are in a module of its own.

#[cfg(all(feature = "bench", not(target_arch = "wasm32")))]
mod bench;
#[cfg(not(target_arch = "wasm32"))]
mod bot;
mod check;
#[cfg(not(target_arch = "wasm32"))]
mod headless;
#[cfg(not(target_arch = "wasm32"))]
mod host;
#[cfg(not(target_arch = "wasm32"))]
mod new;
#[cfg(not(target_arch = "wasm32"))]
mod place;
#[cfg(all(feature = "window", not(target_arch = "wasm32")))]
mod play;
mod progress;
pub(crate) mod replay;
#[cfg(not(target_arch = "wasm32"))]
mod sim;

use std::process::ExitCode;
use std::time::Duration;

use anyhow::Context;
use clap::{Args, Parser, Subcommand};
use instep_core::Rules;
use instep_core::state::{Layout, set_field};

#[cfg(not(target_arch = "wasm32"))]
pub(crate) use self::place::{Place, is_interrupted};
use crate::App;

/// Deterministic multiplayer games with rollback, in the browser and native.
#[derive(Parser)]
#[command(name = "instep", version)]
struct Call {
    #[command(subcommand)]
    command: Command,
}

#[derive(Subcommand)]
enum Command {
    /// Serve the page, its lobby and signalling, and print the address
    #[cfg(all(feature = "server", not(target_arch = "wasm32")))]
    Serve(crate::serve::ServeArgs),
    /// Open a window: alone, against bots, on one keyboard, or in the room of a link
    #[cfg(all(feature = "window", not(target_arch = "wasm32")))]
    Play(play::PlayArgs),
    /// Play in a room with no window, and print a peer report
    #[cfg(not(target_arch = "wasm32"))]
    Bot(bot::BotArgs),
    /// Keep rooms alive with no seat, and forward for their players
    #[cfg(not(target_arch = "wasm32"))]
    Host(host::HostArgs),
    /// Write a small game that builds and plays
    #[cfg(not(target_arch = "wasm32"))]
    New(new::NewArgs),
    /// Play a whole room in one process, on a simulated clock and network
    #[cfg(not(target_arch = "wasm32"))]
    Sim(Box<sim::SimArgs>),
    /// Measure instep beside a baseline, in one run
    #[cfg(all(feature = "bench", not(target_arch = "wasm32")))]
    Bench(bench::BenchArgs),
    /// Write the page and its lobby as plain files, for any web host
    #[cfg(all(feature = "server", not(target_arch = "wasm32")))]
    Export(crate::serve::ExportArgs),
    /// List the games in this program
    Games,
    /// Look for nondeterminism: roll back on every tick, restore through bytes, compare
    Check(check::CheckArgs),
    /// Read, verify, compare and watch recordings
    #[command(subcommand)]
    Replay(replay::ReplayCommand),
}

/// How a command that could do its work ended. One that could not returns an error.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Verdict {
    Passed,
    /// A desync, a difference or a lost room.
    Failed,
}

pub(crate) fn run(app: App) -> ExitCode {
    match dispatch(Call::parse().command, &app) {
        Ok(Verdict::Passed) => ExitCode::SUCCESS,
        Ok(Verdict::Failed) => ExitCode::from(1),
        Err(error) => {
            eprintln!("error: {error:#}");
            ExitCode::from(2)
        }
    }
}

fn dispatch(command: Command, app: &App) -> anyhow::Result<Verdict> {
    match command {
        #[cfg(all(feature = "server", not(target_arch = "wasm32")))]
        Command::Serve(args) => crate::serve::run(args, app),
        #[cfg(all(feature = "server", not(target_arch = "wasm32")))]
        Command::Export(args) => crate::serve::export(args, app),
        #[cfg(all(feature = "window", not(target_arch = "wasm32")))]
        Command::Play(args) => play::run(args, app),
        #[cfg(not(target_arch = "wasm32"))]
        Command::Bot(args) => bot::run(args, app),
        #[cfg(not(target_arch = "wasm32"))]
        Command::Host(args) => host::run(args, app),
        #[cfg(not(target_arch = "wasm32"))]
        Command::New(args) => new::run(&args),
        Command::Sim(args) => sim::run(&args, app),
        #[cfg(all(feature = "bench", not(target_arch = "wasm32")))]
        Command::Bench(args) => bench::run(&args, app),
        Command::Games => list_games(app),
        Command::Check(args) => check::run(&args, app),
        Command::Replay(command) => replay::run(command, app),
    }
}

fn list_games(app: &App) -> anyhow::Result<Verdict> {
    for entry in app.entries() {
        say(format_args!("{:<12}{}", entry.name, entry.about))?;
    }
    Ok(Verdict::Passed)
}

/// Prints a line of results. Unlike `println!`, it does not panic when the output is closed.
pub(crate) fn say(line: impl std::fmt::Display) -> std::io::Result<()> {
    use std::io::Write;
    match writeln!(std::io::stdout(), "{line}") {
        // The command goes on, so that its exit status still tells its verdict.
        Err(error) if error.kind() == std::io::ErrorKind::BrokenPipe => Ok(()),
        written => written,
    }
}

/// Prints the one JSON object of a command run with `--json`.
pub(crate) fn say_json(result: &impl serde::Serialize) -> anyhow::Result<()> {
    Ok(say(serde_json::to_string_pretty(result)?)?)
}

/// Reads a flag that is a number of seconds.
pub(crate) fn seconds(text: &str) -> Result<Duration, &'static str> {
    let seconds = text
        .trim()
        .parse()
        .ok()
        .filter(|seconds| (0.0..=1e9).contains(seconds));
    seconds
        .map(Duration::from_secs_f64)
        .ok_or("it is a number of seconds, from 0 to 1e9")
}

/// The `--set` option.
#[derive(Args, Clone, Debug, Default)]
pub(crate) struct SetArgs {
    /// A setting of the game, such as snowballs=10000; repeatable
    #[arg(long, value_name = "KEY=VALUE")]
    pub set: Vec<String>,
}

impl SetArgs {
    /// The encoded settings, which the game has accepted.
    pub fn settings(&self, rules: &Rules) -> anyhow::Result<Vec<u8>> {
        let settings = assign(
            &rules.layout().settings,
            rules.default_settings(),
            &self.set,
        )?;
        rules.check_settings(&settings)?;
        Ok(settings)
    }
}

/// `bytes`, a struct of this layout, with each `KEY=VALUE` applied in turn.
pub(crate) fn assign(layout: &Layout, bytes: &[u8], pairs: &[String]) -> anyhow::Result<Vec<u8>> {
    pairs.iter().try_fold(bytes.to_vec(), |bytes, pair| {
        let (key, value) = pair
            .split_once('=')
            .with_context(|| format!("{pair:?} is not of the form KEY=VALUE"))?;
        Ok(set_field(layout, &bytes, key, value)?)
    })
}
