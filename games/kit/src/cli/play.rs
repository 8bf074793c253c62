//! `play`: a native window.

use std::path::PathBuf;

use anyhow::{Context, ensure};
use instep_replay::Replay;

use super::{Place, Verdict};
use crate::App;
use crate::options::Options;
use crate::recording::Recording;
use crate::window::{self, Ghost, Match, Shell, outside};

#[derive(clap::Args)]
pub struct PlayArgs {
    /// A game to play on this machine, or the link of a room
    #[arg(value_name = "GAME|LINK")]
    place: Option<String>,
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
    options: Options,
}

pub fn run(args: PlayArgs, app: &App) -> anyhow::Result<Verdict> {
    let Place {
        entry,
        link,
        options,
    } = Place::find(app, args.place.as_deref(), args.options)?;
    let rules = entry.rules()?;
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
    let tape = records
        .then(|| Recording::new(&rules, args.record))
        .transpose()?;
    let tick_rate = rules.tick_rate();
    let game = match link {
        Some(link) => Match::room(rules, link, &options, tape)?,
        None => Match::local(entry, rules, &options, ghost.as_ref(), tape)?,
    };
    let mut shell = Shell::new(entry, &options, game, ghost)?;
    let verdict = window::open(entry.title, async move {
        shell.game.begin();
        match args.screenshot {
            Some(path) => outside::screenshot(shell, args.after_ticks, tick_rate, &path).await,
            None => outside::play(shell).await,
        }
    })?;
    Ok(verdict.unwrap_or(Verdict::Passed))
}
