//! The commands of instep's games. Games reach them through the `instep` crate.
//!
//! Each command's arguments and work are in a module of its name. They share these:
//!
//! | Module | Holds |
//! |---|---|
//! | `app`, `output` | what they know of their program; what they print, and how they end |
//! | `flags`, `values`, `target`, `inputs` | what users type: options, numbers, a game or a link, inputs files |
//! | `headless` | a peer with no window |
//! | `rerun`, `wasm` | putting a question to a new process, or to the page's wasm |
//! | `absent` | what stands in for a command whose feature is off |

#![warn(clippy::print_stderr, clippy::print_stdout)]

#[macro_use]
mod absent;
mod app;
#[cfg(feature = "bench")]
mod bench;
mod bot;
mod check;
#[cfg(feature = "server")]
mod export;
mod flags;
mod headless;
mod host;
mod inputs;
mod new;
mod output;
#[cfg(feature = "window")]
mod play;
mod replay;
mod rerun;
#[cfg(feature = "server")]
mod serve;
mod sim;
mod target;
#[cfg(test)]
#[path = "../../peer/src/test_game.rs"]
pub mod test_game;
mod values;
mod wasm;

absent!(bench, without "bench");
absent!(export, without "server");
absent!(play, without "window");
absent!(serve, without "server");

use std::process::ExitCode;

pub use app::App;
use clap::{Parser, Subcommand};
use output::{Verdict, say};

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
    Serve(serve::Args),
    /// Open a window: alone, against bots, on one keyboard, or in the room of a link
    Play(play::Args),
    /// Play in a room with no window, and print a peer report
    Bot(bot::BotArgs),
    /// Keep rooms alive with no seat, and forward for their players
    Host(host::HostArgs),
    /// Write a small game that builds and plays
    New(new::NewArgs),
    /// Play a whole room in one process, on a simulated clock and network
    Sim(Box<sim::SimArgs>),
    /// Measure instep beside a baseline, in one run
    Bench(bench::Args),
    /// Write the page and its lobby as plain files, for any web host
    Export(export::Args),
    /// List the games in this program
    Games,
    /// Look for nondeterminism: roll back on every tick, restore through bytes, compare
    Check(check::CheckArgs),
    /// Read, verify, compare and watch recordings
    #[command(subcommand)]
    Replay(replay::ReplayCommand),
}

/// Does what the command line says.
pub fn run(app: &App) -> ExitCode {
    let verdict = match Call::parse().command {
        Command::Serve(args) => serve::run(args, app),
        Command::Export(args) => export::run(args, app),
        Command::Play(args) => play::run(args, app),
        Command::Bot(args) => bot::run(args, app),
        Command::Host(args) => host::run(args, app),
        Command::New(args) => new::run(&args, app),
        Command::Sim(args) => sim::run(&args, app),
        Command::Bench(args) => bench::run(args, app),
        Command::Games => list_games(app),
        Command::Check(args) => check::run(&args, app),
        Command::Replay(command) => replay::run(command, app),
    };
    match verdict {
        Ok(Verdict::Passed) => ExitCode::SUCCESS,
        Ok(Verdict::Failed) => ExitCode::from(1),
        Err(error) => {
            instep_peer::note!("error: {error:#}");
            ExitCode::from(2)
        }
    }
}

fn list_games(app: &App) -> anyhow::Result<Verdict> {
    for game in &app.games.0 {
        say(format_args!("{:<12}{}", game.name, game.about))?;
    }
    Ok(Verdict::Passed)
}
