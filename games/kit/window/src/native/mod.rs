//! What a native window does for a [`Window`], and the page does in HTML.

mod help;
mod keep_alive;
mod open;
mod overlay;
mod rebuild;
mod screenshot;
#[cfg(feature = "viewer")]
mod watch;

use std::cell::LazyCell;
use std::path::PathBuf;
use std::time::Duration;

use instep_core::Tick;
use instep_netcode::PeerReport;
use instep_peer::platform::{Request, is_interrupted};
use instep_peer::{GameInfo, Place, note};
use instep_replay::Replay;
use instep_view::{Area, CENTER, KeyCode, SCREEN, fill, is_key_pressed, point, text};
use macroquad::input::{is_quit_requested, prevent_quit};
use macroquad::miniquad::window::clipboard_set;
use macroquad::window::{next_frame, set_fullscreen};

pub use self::help::Help;
use self::keep_alive::KeepAlive;
use self::open::open;
use self::overlay::{FAINT, PANEL, button, fitted};
pub(crate) use self::overlay::{Screen, present};
use self::rebuild::Rebuilder;
use self::screenshot::Screenshot;
#[cfg(feature = "viewer")]
pub use self::watch::watch;
use crate::assets::Assets;
use crate::{Setup, Status, Window};

pub(crate) const HINT: &str = "Esc shows the controls";

/// Shows a game until its window is closed, or takes a `screenshot` of it at a tick. Its own menus find
/// rooms at `server`. If it `is_watched`, it takes up saved assets and sources. Tells whether it went well.
pub fn play(
    info: &GameInfo,
    request: Request,
    screenshot: Option<(PathBuf, Tick)>,
    server: String,
    is_watched: bool,
) -> anyhow::Result<bool> {
    let assets = Assets::new(info, is_watched)?;
    let screenshot = screenshot.map(|(path, tick)| Screenshot { path, tick });
    let mut asked = request.setup(info, &assets.rules)?;
    if let Some((query, path)) = rebuild::handed_over()
        .as_deref()
        .and_then(|it| it.split_once('\n'))
    {
        asked = Setup::resumed(query, Replay::open(path)?)?;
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

pub(crate) fn begin_frame(_: &Window) {}

pub(crate) fn is_menu_open() -> bool {
    false
}

pub(crate) fn invite(window: &Window, link: &str, status: &Status, report: &PeerReport) {
    let is_clicked = matches!(status, Status::Waiting(_)) && {
        text("Send this link to a friend", 18.0)
            .centered()
            .color(FAINT)
            .draw(point(CENTER.x, 470.0));
        fitted(link, 24.0, 1200.0)
            .centered()
            .draw(point(CENTER.x, 506.0));
        button("Copy link", Area::new(CENTER.x - 90.0, 540.0, 180.0, 40.0))
    };
    let is_alone = report.ping_ms.is_none() && *status == Status::Playing;
    if window.offer(KeyCode::F4, "Copy the link", is_alone) || is_clicked {
        copy(link);
        window.tell("Link copied");
    }
}

pub(crate) fn copy(text: &str) {
    clipboard_set(text);
}

/// Shows why a match is over, which is the program's failure if it `is_final`. Tells whether the
/// platform has its own way on from there.
pub(crate) fn end(window: &Window, why: &str, is_final: bool) -> bool {
    if is_final {
        window.0.failure.replace(Some(why.to_owned()));
    }
    fill(SCREEN, PANEL);
    (fitted(&why.replace(". ", ".\n"), 28.0, 1200.0).centered()).draw(point(CENTER.x, 300.0));
    false
}
