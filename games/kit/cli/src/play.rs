//! `play`: a native window.

use std::path::PathBuf;

use anyhow::{Context, ensure};
use instep_core::Tick;
use instep_peer::platform::Recording;
use instep_peer::{Ghost, Match};
use instep_replay::Replay;
use instep_window::Screenshot;

use crate::app::App;
use crate::flags::OptionFlags;
use crate::output::Verdict;
use crate::target::Target;

#[derive(clap::Args)]
pub struct Args {
    /// A game to play on this machine, or the link of a room
    #[arg(value_name = "GAME|LINK")]
    target: Option<String>,
    /// Record to this file [default: among the recent recordings]
    #[arg(long, value_name = "FILE")]
    record: Option<PathBuf>,
    /// Race against this replay
    #[arg(long, value_name = "FILE")]
    ghost: Option<PathBuf>,
    /// Let bots play every seat, write a picture to this PNG file, and end
    #[arg(long, value_name = "FILE")]
    screenshot: Option<PathBuf>,
    /// The tick of the screenshot
    #[arg(long, value_name = "N", default_value_t = 300, requires = "screenshot")]
    after_ticks: u32,
    #[command(flatten)]
    options: OptionFlags,
}

pub fn run(args: Args, app: &App) -> anyhow::Result<Verdict> {
    let Target {
        game: info,
        link,
        options,
    } = Target::find(app, args.target.as_deref(), &args.options)?;
    let rules = info.load()?;
    let ghost = args.ghost.map(|path| {
        let open = || Ghost::new(&Replay::open(&path)?, &rules);
        open().with_context(|| format!("cannot race against {}", path.display()))
    });
    let ghost = ghost.transpose()?;
    if let Some(path) = &args.screenshot {
        let is_png = path
            .extension()
            .is_some_and(|end| end.eq_ignore_ascii_case("png"));
        ensure!(is_png, "a screenshot is a PNG, so its name ends in .png");
    }
    let records = args.screenshot.is_none() || args.record.is_some();
    let recording = records
        .then(|| Recording::new(&rules, args.record))
        .transpose()?;
    let screenshot = args.screenshot.map(|path| Screenshot {
        path,
        tick: Tick::new(args.after_ticks),
        tick_rate: rules.tick_rate(),
    });
    let game = match link {
        Some(link) => Match::room(rules, link, &options, recording)?,
        None => Match::local(info, rules, &options, ghost.as_ref(), recording)?,
    };
    instep_window::play(info, &options, game, ghost, screenshot).map(Verdict::passed_if)
}
