//! `replay play`: the viewer in a native window.

use std::path::PathBuf;

use instep_peer::{Launch, Setup};

use super::Source;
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
    if app.games.0.iter().all(|game| game.renderer.is_none()) {
        return view(args, app);
    }
    let replay = args.source.open()?;
    let game = app.games.of_replay(&replay)?;
    let Some(render) = &game.renderer else {
        return view(args, app);
    };
    anyhow::ensure!(
        args.other.is_none() && args.tick.is_none() && !args.watch_files,
        "a game with no `View` plays one file from its start; `replay diff` and `replay show` tell the rest"
    );
    let launch = Launch::new(game, game.load()?, Setup::replay(&replay));
    Ok(Verdict::passed_if(render(launch)))
}

/// Under cargo, the program is built again with the viewer.
#[cfg(not(all(feature = "window", feature = "viewer")))]
fn view(_: Args, _: &App) -> anyhow::Result<Verdict> {
    use std::env;

    use anyhow::Context;

    let cargo = env::var_os("CARGO").zip(env::var_os("CARGO_MANIFEST_PATH"));
    let program = env::current_exe()?;
    let is_built_here = program
        .parent()
        .is_some_and(|it| it.ends_with("debug") || it.ends_with("release"));
    let (cargo, manifest) = (cargo.filter(|_| cfg!(feature = "window") && is_built_here)).context(
        "this command needs instep's features `window` and `viewer`; add them in Cargo.toml",
    )?;
    let mut again = std::process::Command::new(cargo);
    again
        .args(["run", "--features=instep/viewer", "--manifest-path"])
        .arg(manifest);
    again.args(
        program
            .with_file_name("")
            .ends_with("release")
            .then_some("--release"),
    );
    again
        .arg("--bin")
        .args(program.file_stem())
        .arg("--")
        .args(env::args_os().skip(1));
    std::process::exit(again.status()?.code().unwrap_or(1))
}

#[cfg(all(feature = "window", feature = "viewer"))]
fn view(args: Args, app: &App) -> anyhow::Result<Verdict> {
    use instep_core::Tick;
    use instep_window::OpenFile;

    use super::{name, open};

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
