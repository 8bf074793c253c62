//! `play`: a native window.

use std::path::PathBuf;

use anyhow::ensure;
use instep_core::{Seat, Tick};
use instep_peer::platform::Request;
use instep_peer::{Launch, Record, USUAL_SERVER};

use crate::app::App;
use crate::flags::OptionFlags;
use crate::output::Verdict;
use crate::shipped::Shipped;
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
    /// Take this replay over, against what the others did in it; F8 tries again
    #[arg(long, value_name = "FILE", conflicts_with_all = [
        "watch_files", "netcode", "players", "watch", "local", "bots", "training", "title", "set", "seed", "delay", "jitter", "loss",
    ])]
    from: Option<PathBuf>,
    /// The tick to take over at [default: its first]
    #[arg(long, value_name = "T", requires = "from")]
    tick: Option<u32>,
    /// The seat to play, counted from 0 [default: the first that is playing]
    #[arg(long, value_name = "N", requires = "from")]
    seat: Option<u8>,
    /// Let bots play every seat, write a picture to this PNG file, and end
    #[arg(long, value_name = "FILE")]
    screenshot: Option<PathBuf>,
    /// The tick of the screenshot
    #[arg(long, value_name = "N", default_value_t = 300, requires = "screenshot")]
    after_ticks: u32,
    /// Show assets as they are saved; when a source is, build again and return to the same tick
    #[arg(long, conflicts_with = "screenshot")]
    watch_files: bool,
    /// Where the game's own menus find rooms: a `serve`, or lan:// [default: the link's, or http://localhost:8080]
    #[arg(long, value_name = "URL")]
    server: Option<String>,
    #[command(flatten)]
    options: OptionFlags,
}

pub fn run(args: Args, app: &App) -> anyhow::Result<Verdict> {
    let Target {
        game: info,
        link,
        options,
    } = Target::find(app, args.target.as_deref(), &args.options)?;
    if let Some(path) = &args.screenshot {
        let is_png = path
            .extension()
            .is_some_and(|end| end.eq_ignore_ascii_case("png"));
        ensure!(is_png, "a screenshot is a PNG, so its name ends in .png");
    }
    ensure!(
        args.from.is_none() || link.is_none(),
        "--from is for one machine; give the game's name, and no link"
    );
    let shipped = Shipped::this_program()?.and_then(|it| it.server);
    let server = args
        .server
        .or(link.as_ref().map(|it| it.server()))
        .or(shipped);
    let request = Request {
        link,
        options,
        ghost: args.ghost,
        from: (args.from).map(|path| (path, args.tick.map(Tick::new), args.seat.map(Seat::new))),
        record: match args.record {
            None if args.screenshot.is_some() => Record::Nowhere,
            path => Record::To(path),
        },
    };
    let went_well = match &info.renderer {
        Some(render) => {
            ensure!(
                args.screenshot.is_none() && !args.watch_files,
                "--screenshot and --watch-files are for a game with a `View`"
            );
            let rules = info.load()?;
            let setup = request.setup(info, &rules)?;
            render(Launch::new(info, rules, setup))
        }
        None => {
            let screenshot = (args.screenshot).map(|path| (path, Tick::new(args.after_ticks)));
            let server = server.unwrap_or(USUAL_SERVER.into());
            open(info, request, screenshot, server, args.watch_files)?
        }
    };
    Ok(Verdict::passed_if(went_well))
}

#[cfg(feature = "window")]
use instep_window::platform::play as open;

#[cfg(not(feature = "window"))]
fn open(
    _: &instep_peer::GameInfo,
    _: Request,
    _: Option<(PathBuf, Tick)>,
    _: String,
    _: bool,
) -> anyhow::Result<bool> {
    anyhow::bail!("this command needs instep's feature `window`; add it in Cargo.toml")
}
