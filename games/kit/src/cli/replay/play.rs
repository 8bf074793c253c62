//! `replay play`: the viewer in a native window.

use std::path::PathBuf;

use clap::Args;
use instep_core::Tick;

use super::{Source, name, open};
use crate::App;
use crate::cli::Verdict;
use crate::viewer::{Shown, Viewer};

#[derive(Args)]
pub(crate) struct PlayArgs {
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
}

pub(super) fn play(args: PlayArgs, app: &App) -> anyhow::Result<Verdict> {
    let other = (args.other).map(|file| Source {
        file,
        branch: args.other_branch,
    });
    let files = (std::iter::once(args.source).chain(other))
        .map(|source| Shown::new(name(&source.file), open(&source.file)?, source.branch))
        .collect::<anyhow::Result<_>>()?;
    let app = app.clone();
    crate::window::open("instep replay", async move {
        let mut viewer = Viewer::new(app);
        viewer.show(files, args.tick.map(Tick::new))?;
        viewer.run().await;
        Ok(())
    })?;
    Ok(Verdict::Passed)
}
