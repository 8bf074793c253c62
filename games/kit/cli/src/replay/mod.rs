//! `replay …`: reading, verifying, comparing and watching recordings.

mod archive;
mod compare;
mod read;
mod watch;

use std::path::{Path, PathBuf};

use anyhow::Context;
use clap::{Args, Subcommand};
use instep_core::Rules;
use instep_peer::{cut_short, note};
use instep_replay::Replay;

use crate::app::App;
use crate::output::Verdict;

#[derive(Subcommand)]
pub enum ReplayCommand {
    /// Say which game, match, ticks, players and branches a file holds
    Info(read::InfoArgs),
    /// Play a file again and compare every stored hash
    Verify(compare::VerifyArgs),
    /// Verify every replay and resume every save in some folders, as a game's CI should
    Check(archive::CheckArgs),
    /// Keep the present assets for a replay that holds none, so that it outlives a change to them
    Keep(archive::KeepArgs),
    /// List the hashes that its peer computed live
    Hashes(Source),
    /// Print the whole state at a tick, by entity and field
    Show(read::ShowArgs),
    /// Find the first tick, entity and field in which two files differ, or the two sides of one
    Diff(compare::DiffArgs),
    /// Watch a file, or two side by side from their first difference
    Play(watch::Args),
    /// Answers `check`, from a process in which the rules have not run yet
    #[command(hide = true)]
    Rerun { question: PathBuf, answer: PathBuf },
}

pub fn run(command: ReplayCommand, app: &App) -> anyhow::Result<Verdict> {
    match command {
        ReplayCommand::Info(args) => read::info(&args),
        ReplayCommand::Verify(args) => compare::verify(&args, app),
        ReplayCommand::Check(args) => archive::check(&args, app),
        ReplayCommand::Keep(args) => archive::keep(&args, app),
        ReplayCommand::Hashes(source) => read::hashes(&source),
        ReplayCommand::Show(args) => read::show(&args, app),
        ReplayCommand::Diff(args) => compare::diff(&args, app),
        ReplayCommand::Play(args) => watch::run(args, app),
        ReplayCommand::Rerun { question, answer } => {
            crate::rerun::answer_in_file(app, &question, &answer).map(|()| Verdict::Passed)
        }
    }
}

/// One line of history in a file.
#[derive(Args)]
pub struct Source {
    /// The replay
    file: PathBuf,
    /// Take this branch of it, as `replay info` numbers them; 0 is the main line
    #[arg(long, value_name = "N", default_value_t = 0)]
    branch: usize,
}

impl Source {
    fn name(&self) -> String {
        instep_peer::branch_name(&name(&self.file), self.branch)
    }

    fn open(&self) -> anyhow::Result<Replay> {
        instep_peer::branch(&open(&self.file)?, self.branch).with_context(|| name(&self.file))
    }
}

fn name(path: &Path) -> String {
    path.display().to_string()
}

/// Opens a file, and warns if it is cut short.
fn open(path: &Path) -> anyhow::Result<Replay> {
    let replay = Replay::open(path).with_context(|| name(path))?;
    cut_short(&name(path), &replay).inspect(|warning| note!("warning: {warning}"));
    Ok(replay)
}

/// The rules of the file's game, if this program has that game.
fn rules_for(replay: &Replay, app: &App) -> anyhow::Result<Option<Rules>> {
    let game = app.games.of_replay(replay).ok();
    game.map(|game| game.load()).transpose()
}
