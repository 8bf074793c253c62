//! `replay play`: the viewer in a native window.

use std::path::PathBuf;

use instep_core::Tick;
use instep_window::OpenFile;

use super::{Source, name, open};
use crate::app::App;
use crate::output::Verdict;

#[derive(clap::Args)]
pub struct Args {
    #[command(flatten)]
    source: Source,
    /// Another peer's replay of the same match
    other: Option<PathBuf>,
    /// Take this branch of the other replay
    #[arg(long, value_name = "N", default_value_t = 0, requires = "other")]
    other_branch: usize,
    /// Start paused at this tick
    #[arg(long, value_name = "T")]
    tick: Option<u32>,
    /// Play its inputs under the assets and sources as they are saved, whatever comes of them
    #[arg(long)]
    watch_files: bool,
}

pub fn run(args: Args, app: &App) -> anyhow::Result<Verdict> {
    let other = (args.other).map(|file| Source {
        file,
        branch: args.other_branch,
    });
    let files = (std::iter::once(args.source).chain(other))
        .map(|source| OpenFile::new(name(&source.file), open(&source.file)?, source.branch))
        .collect::<anyhow::Result<_>>()?;
    instep_window::platform::watch(
        app.games.clone(),
        files,
        args.tick.map(Tick::new),
        args.watch_files,
    )?;
    Ok(Verdict::Passed)
}
