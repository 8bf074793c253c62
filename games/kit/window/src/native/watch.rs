//! The viewer in a window.

use instep_core::Tick;
use instep_peer::Games;
use instep_peer::platform::{is_interrupted, now};
use macroquad::input::{get_dropped_files, is_quit_requested};
use macroquad::window::next_frame;

use super::rebuild::{self, Rebuilder};
use super::{open, run};
use crate::viewer::{OpenFile, Viewer};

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
            viewer.receive(dropped.collect(), None);
            if let Some((window, shell)) = viewer.frame(now()) {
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
