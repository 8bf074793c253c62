//! What a native window does for a [`Window`], and the page does in HTML.

mod keep_alive;
mod open;
mod rebuild;
mod screenshot;

use std::cell::LazyCell;
use std::path::PathBuf;
use std::time::Duration;

use anyhow::Context;
use instep_core::{Rules, Seat, Tick};
use instep_netcode::{Notice, PeerReport};
pub(crate) use instep_peer::platform::Recording as Journal;
use instep_peer::platform::{is_interrupted, now};
use instep_peer::{GameInfo, Games, Link, Options, note, route_advice};
use instep_replay::Replay;
use instep_view::{Area, CENTER, HEIGHT, KeyCode, is_key_pressed, point, text};
use macroquad::input::{get_dropped_files, is_quit_requested, prevent_quit};
use macroquad::miniquad::window::clipboard_set;
use macroquad::window::{next_frame, set_fullscreen};

use self::keep_alive::KeepAlive;
use self::open::open;
use self::rebuild::Rebuilder;
pub use self::screenshot::Screenshot;
use crate::assets::Assets;
use crate::overlay::{FAINT, button};
use crate::setup::{Place, Record};
use crate::viewer::{OpenFile, Viewer};
use crate::{Match, Setup, Status, Window, running};

pub(crate) const KEEP_EVIDENCE: &str = "F12 saves the evidence";
pub(crate) const KEYS: &str = "F4  copy the link     F11  full screen     F12  save the replay";

/// What `play` was told.
pub struct Launch {
    /// The room, if any.
    pub link: Option<Link>,
    /// Its options.
    pub options: Options,
    /// A replay to race against.
    pub ghost: Option<PathBuf>,
    /// A replay to take over: from which tick, and in which seat.
    pub from: Option<(PathBuf, Option<Tick>, Option<Seat>)>,
    /// The file to record to.
    pub record: Option<PathBuf>,
    /// A picture to take, in place of playing.
    pub screenshot: Option<Screenshot>,
    /// Where the game's own menus find rooms.
    pub server: String,
    /// Whether to take up saved assets and sources.
    pub is_watched: bool,
}

/// Shows a game until its window is closed. Tells whether it went well.
pub fn play(info: &GameInfo, launch: Launch) -> anyhow::Result<bool> {
    let Launch {
        link,
        options,
        ghost,
        from,
        record,
        screenshot,
        server,
        is_watched,
    } = launch;
    let assets = Assets::new(info, is_watched)?;
    let record = match record {
        None if screenshot.is_some() => Record::Nowhere,
        path => Record::To(path),
    };
    let mut asked = Setup {
        is_asked: true,
        record,
        ..Setup::new(link.map_or(Place::Local, Place::Room), options)
    };
    if let Some((path, tick, seat)) = from {
        let opened = Replay::open(&path).map_err(Into::into).and_then(|replay| {
            asked.place =
                Setup::take_over(&replay, tick.unwrap_or(replay.first_tick()), seat).place;
            asked.open_early(&assets.rules)
        });
        opened.with_context(|| format!("cannot take over {}", path.display()))?;
    }
    if let Some(path) = ghost {
        let opened = Replay::open(&path).map_err(Into::into).and_then(|replay| {
            asked = asked.clone().with_ghost(&replay);
            asked.open_early(&assets.rules)
        });
        opened.with_context(|| format!("cannot race against {}", path.display()))?;
    }
    asked.check(&assets)?;
    if let Some((query, path)) = rebuild::handed_over()
        .as_deref()
        .and_then(|it| it.split_once('\n'))
    {
        asked = running::resumed(query, Replay::open(path)?)?;
    }
    let mut rebuilder = is_watched.then(Rebuilder::start).flatten();
    let outcome = open(info.title, async move {
        let window = Window::new(assets, asked.clone(), server);
        let shell = match screenshot {
            Some(screenshot) => Box::pin(screenshot.take(window.clone(), asked)),
            None => window.shell(),
        };
        let mut rebuilt = None;
        let outcome = run(&window, shell, || {
            rebuilt = rebuilder
                .take_if(|it| it.is_done())
                .map(|it| (it, hand_over(&window)));
            rebuilt.is_some()
        });
        let outcome = outcome.await;
        while window.running().next().is_some() {
            window.tend_matches();
            std::thread::sleep(Duration::from_millis(5));
        }
        outcome.map_err(|error| anyhow::anyhow!("{error}"))?;
        let failure = window.0.failure.take();
        failure
            .iter()
            .filter(|it| !it.is_empty())
            .for_each(|it| note!("{it}"));
        Ok((failure.is_none(), rebuilt))
    })?;
    match outcome {
        Some((_, Some((rebuilder, handed)))) => rebuilder.restart(&handed.unwrap_or_default()),
        outcome => Ok(outcome.is_none_or(|(went_well, _)| went_well)),
    }
}

impl Setup {
    /// Opens its replays now, and keeps them for the match.
    fn open_early(&self, rules: &Rules) -> anyhow::Result<()> {
        if let Place::TakenOver(local) = &self.place {
            local.ready.set(Some(local.open(rules, &self.options)?));
        }
        if let Some(ghost) = &self.ghost {
            ghost.ready.set(Some(ghost.open(rules, &self.options)?));
        }
        Ok(())
    }

    /// Finds what other mistakes it can before a window opens.
    fn check(&self, assets: &Assets) -> anyhow::Result<()> {
        let Assets { info, rules, .. } = assets;
        journal(rules, &self.record)?;
        match self.place {
            Place::Local => {
                let ghost = self.ghost.as_ref().and_then(|it| it.ready.take());
                instep_peer::Match::local(info, rules.clone(), &self.options, ghost.as_ref(), ())?;
                self.ghost
                    .iter()
                    .zip(ghost)
                    .for_each(|(it, ghost)| it.ready.set(Some(ghost)));
                Ok(())
            }
            Place::TakenOver(_) => Ok(()),
            _ => self.options.check_for_room(rules),
        }
    }
}

/// Tells the next program which recording of a local match to go on from.
fn hand_over(window: &Window) -> Option<String> {
    window.running().rev().find_map(|running| {
        let running = running.borrow();
        let query = running.query_to_resume()?;
        let path = running.game.as_ref()?.journal().as_ref()?.current_path();
        Some(format!("{query}\n{}", path.to_str()?))
    })
}

async fn run(
    window: &Window,
    mut shell: crate::window::Frames,
    mut is_rebuilt: impl FnMut() -> bool,
) -> Result<(), crate::Error> {
    prevent_quit();
    let (mut fullscreen, keep_alive) = (false, LazyCell::new(KeepAlive::start));
    while !(is_quit_requested() || is_interrupted() || is_rebuilt()) {
        if is_key_pressed(KeyCode::F11) {
            fullscreen = !fullscreen;
            set_fullscreen(fullscreen);
        }
        if let Some(outcome) = window.frame(&mut shell).await {
            return outcome;
        }
        match window.running().any(|it| {
            it.try_borrow()
                .is_ok_and(|it| matches!(it.setup.place, Place::Room(_)))
        }) {
            true => keep_alive.until(next_frame(), window).await,
            false => next_frame().await,
        }
    }
    Ok(())
}

/// Shows one replay, or two of a match, until the window is closed. It starts paused at `tick`, if given.
/// If it `is_watched`, their inputs are played under the assets and sources as they are saved.
pub fn watch(
    games: Games,
    files: Vec<OpenFile>,
    tick: Option<Tick>,
    is_watched: bool,
) -> anyhow::Result<()> {
    let tick = rebuild::handed_over()
        .and_then(|it| it.parse().ok())
        .map(Tick::new)
        .or(tick);
    let mut rebuilder = is_watched.then(Rebuilder::start).flatten();
    let frames = async move {
        let mut viewer = Viewer::new(games, ttf_noto_sans::BOLD, is_watched);
        viewer.show(files, tick)?;
        while !is_quit_requested() {
            let dropped = get_dropped_files().into_iter();
            let dropped =
                dropped.filter_map(|file| Some((file.path?.display().to_string(), file.bytes?)));
            if let Some((window, shell)) = viewer.frame(dropped.collect(), now()) {
                run(&window, shell, || false).await.ok();
                window.tend_matches();
                if is_quit_requested() || is_interrupted() {
                    break;
                }
            }
            if let Some(rebuilder) = rebuilder.take_if(|it| it.is_done()) {
                return Ok(Some((rebuilder, viewer.tick())));
            }
            next_frame().await;
        }
        Ok(None)
    };
    match open("instep replay", frames)?.flatten() {
        Some((rebuilder, tick)) => rebuilder.restart(&tick.to_string()).map(drop),
        None => Ok(()),
    }
}

pub(crate) fn prepare(window: &Window, setup: &Setup) -> u32 {
    // It is for the developer, and not for the players of a finished game.
    let advice = route_advice(&setup.options).filter(|_| window.0.info.shell.is_none());
    if let (Place::Room(_), Some(advice)) = (&setup.place, advice) {
        window.tell(advice);
    }
    0
}

pub(crate) fn is_ready(_: &Place) -> bool {
    true
}

pub(crate) fn set_watching(_: bool) {}

pub(crate) fn after_matches(_: &Window) {}

pub(crate) fn journal(rules: &Rules, record: &Record) -> anyhow::Result<Option<Journal>> {
    match record {
        Record::To(path) => Journal::new(rules, path.clone()).map(Some),
        Record::Nowhere => Ok(None),
    }
}

pub(crate) fn tend(window: &Window, journal: &mut Journal) {
    journal.catch_up();
    journal
        .take_news()
        .into_iter()
        .for_each(|news| window.tell(news));
}

pub(crate) fn trouble(journal: &Journal) -> Option<String> {
    journal.trouble().map(str::to_owned)
}

pub(crate) fn recorded(journal: &mut Journal) -> anyhow::Result<Vec<u8>> {
    journal.bytes()
}

pub(crate) fn finish(journal: Journal, _: u32, _: bool) -> anyhow::Result<()> {
    journal.finish()
}

pub(crate) fn keep_evidence(game: &Match) {
    let running = game.running.borrow();
    let journal = running.game.as_ref().and_then(|it| it.journal().as_ref());
    if let Some(journal) = journal.filter(|_| is_key_pressed(KeyCode::F12)) {
        game.window
            .tell(match journal.keep(game.report().confirmed) {
                Ok(path) => format!("Saved {}", path.display()),
                Err(error) => format!("{error:#}"),
            });
    }
}

pub(crate) fn gave_way(window: &Window, notice: &Notice, journal: &Option<Journal>) {
    // In the terminal too, where the path stays.
    for line in [notice.to_string()]
        .into_iter()
        .chain(journal.as_ref().map(Journal::where_kept))
    {
        note!("{line}");
        window.tell(line);
    }
}

pub(crate) fn invitation(link: &Link) -> String {
    link.to_string()
}

pub(crate) fn offer(window: &Window, link: &str, status: &Status, report: &PeerReport) {
    let is_clicked = if let Status::Waiting(_) = status {
        text("Send this link to a friend", 18.0)
            .centered()
            .color(FAINT)
            .draw(point(CENTER.x, 450.0));
        let size = 24.0 * (1200.0 / text(link, 24.0).width()).min(1.0);
        text(link, size).centered().draw(point(CENTER.x, 486.0));
        button("Copy link", Area::new(CENTER.x - 90.0, 526.0, 180.0, 44.0))
    } else {
        report.ping_ms.is_none() && button("Copy link", Area::new(10.0, HEIGHT - 60.0, 110.0, 32.0))
    };
    if is_clicked || is_key_pressed(KeyCode::F4) {
        copy(link);
        window.tell("Link copied");
    }
}

pub(crate) fn copy(text: &str) {
    clipboard_set(text);
}

/// Notes why the match that was asked for is over. Tells whether the platform shows that itself.
pub(crate) fn end(window: &Window, why: &str) -> bool {
    window.0.failure.replace(Some(why.to_owned()));
    false
}
