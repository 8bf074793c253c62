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
//! | `shipped` | what an exported program knows of itself |
//! | `absent` | what stands in for a command whose feature is off |

#![warn(clippy::print_stderr, clippy::print_stdout)]

#[macro_use]
mod absent;
mod app;
#[cfg(feature = "assets")]
mod asset;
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
mod play;
mod replay;
mod rerun;
#[cfg(feature = "server")]
mod serve;
mod shipped;
mod sim;
mod target;
#[cfg(test)]
#[path = "../../peer/src/test_game.rs"]
pub mod test_game;
mod values;
mod wasm;

absent!(asset, without "assets");
absent!(bench, without "bench");
absent!(export, without "server");
absent!(serve, without "server");

use std::ffi::OsString;
use std::path::PathBuf;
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
    /// Files in this folder replace or add to those of the game's own assets, by their paths
    #[arg(long, global = true, value_name = "DIR")]
    assets: Option<PathBuf>,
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
    /// Write the page and its lobby as plain files for any web host, or a folder to play from
    Export(export::Args),
    /// Say what instep makes of a sprite, a map, a sound or a font, or why it cannot read it
    Asset(asset::Args),
    /// List the games in this program
    Games,
    /// Look for nondeterminism: roll back on every tick, restore through bytes, compare
    Check(check::CheckArgs),
    /// Read, verify, compare and watch recordings
    #[command(subcommand)]
    Replay(replay::ReplayCommand),
}

/// Does what the command line says.
pub fn run(app: App) -> ExitCode {
    match obey(app) {
        Ok(Verdict::Passed) => ExitCode::SUCCESS,
        Ok(Verdict::Failed) => ExitCode::from(1),
        Err(error) => {
            instep_peer::note!("error: {error:#}");
            ExitCode::from(2)
        }
    }
}

/// With no arguments, a program that was exported, or is one game with a title screen, plays.
fn arguments(app: &App) -> anyhow::Result<Vec<OsString>> {
    let mut arguments = Vec::from_iter(std::env::args_os());
    if arguments.len() == 1 {
        let own = app
            .games
            .pick(None)
            .ok()
            .filter(|game| game.shell.is_some());
        if let Some(game) = shipped::Shipped::this_program()?
            .map(|it| it.game)
            .or(own.map(|it| it.name.into()))
        {
            arguments.extend(["play", "--title", "--", &game].map(OsString::from));
        }
    }
    Ok(arguments)
}

fn obey(mut app: App) -> anyhow::Result<Verdict> {
    let call = Call::parse_from(arguments(&app)?);
    if let Some(folder) = &call.assets {
        anyhow::ensure!(
            folder.is_dir(),
            "--assets {} is not a folder",
            folder.display()
        );
        (app.games.0.iter_mut()).for_each(|game| game.more_assets = Some(folder.clone()));
    }
    let app = &app;
    match call.command {
        Command::Asset(args) => asset::run(args, app),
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
    }
}

fn list_games(app: &App) -> anyhow::Result<Verdict> {
    for game in &app.games.0 {
        say(format_args!("{:<12}{}", game.name, game.about))?;
    }
    Ok(Verdict::Passed)
}
