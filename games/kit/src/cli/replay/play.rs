//! `replay play`: the viewer in a native window.

use std::path::PathBuf;

use clap::Args;
use instep_core::Tick;

use super::{name, open};
use crate::App;
use crate::cli::Verdict;
use crate::viewer::Viewer;

#[derive(Args)]
pub(crate) struct PlayArgs {
    /// The replay
    file: PathBuf,
    /// Another peer's replay of the same match
    other: Option<PathBuf>,
    /// Start paused at this tick
    #[arg(long, value_name = "T")]
    tick: Option<u32>,
}

pub(super) fn play(args: PlayArgs, app: &App) -> anyhow::Result<Verdict> {
    let paths = std::iter::once(&args.file).chain(&args.other);
    let files = paths
        .map(|path| Ok((name(path), open(path)?)))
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
