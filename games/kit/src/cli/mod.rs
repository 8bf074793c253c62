//! The command line: each command's arguments and work are in a module of its own.

#[cfg(feature = "bench")]
mod bench;
mod bot;
mod check;
mod headless;
mod host;
mod inputs;
mod new;
mod place;
#[cfg(feature = "window")]
mod play;
mod progress;
mod replay;
mod save;
mod sim;
mod values;

use std::process::ExitCode;

use clap::{Parser, Subcommand};

use self::place::Place;
pub(crate) use self::place::is_interrupted;
use crate::App;
use crate::set::SetArgs;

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
    #[cfg(feature = "server")]
    Serve(crate::serve::ServeArgs),
    /// Open a window: alone, against bots, on one keyboard, or in the room of a link
    #[cfg(feature = "window")]
    Play(play::PlayArgs),
    /// Play in a room with no window, and print a peer report
    Bot(bot::BotArgs),
    /// Keep rooms alive with no seat, and forward for their players
    Host(host::HostArgs),
    /// Write a small game that builds and plays
    New(new::NewArgs),
    /// Play a whole room in one process, on a simulated clock and network
    Sim(Box<sim::SimArgs>),
    /// Measure instep beside a baseline, in one run
    #[cfg(feature = "bench")]
    Bench(bench::BenchArgs),
    /// Write the page and its lobby as plain files, for any web host
    #[cfg(feature = "server")]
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

impl Verdict {
    pub fn passed_if(passed: bool) -> Self {
        if passed { Self::Passed } else { Self::Failed }
    }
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
        #[cfg(feature = "server")]
        Command::Serve(args) => crate::serve::run(args, app),
        #[cfg(feature = "server")]
        Command::Export(args) => crate::serve::export(args, app),
        #[cfg(feature = "window")]
        Command::Play(args) => play::run(args, app),
        Command::Bot(args) => bot::run(args, app),
        Command::Host(args) => host::run(args, app),
        Command::New(args) => new::run(&args, app),
        Command::Sim(args) => sim::run(&args, app),
        #[cfg(feature = "bench")]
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
