//! What the page does for a [`Running`]. The other side of each call is in the server's `site/matches.js`.

use std::cell::RefCell;
use std::rc::{Rc, Weak};

use instep_core::{Rules, Tick};
use instep_netcode::Notice;
use instep_replay::Recorder;
use wasm_bindgen::prelude::*;

use super::page::{self, Host};
use crate::{GameInfo, Link, Place, Record, Running, Status};

/// The page takes a copy of it each second.
pub type Journal = Recorder<Vec<u8>>;

#[wasm_bindgen(js_namespace = instepPage)]
extern "C" {
    /// A match starts, in the room of this link if it has one. Gives its number.
    fn enter(game: &str, link: Option<String>, is_watching: bool) -> u32;
    /// The player has sat down or stood up, which a reload is to keep.
    #[wasm_bindgen(js_name = setWatching)]
    pub(crate) fn set_watching(is_watching: bool);
    #[wasm_bindgen(js_name = hasSeat)]
    fn has_seat() -> bool;
    /// A recording is complete. If its match goes on, that has another.
    #[wasm_bindgen(js_name = recordedAll)]
    fn recorded_all(number: u32, bytes: &[u8], goes_on: bool);
    #[wasm_bindgen(js_name = downloadNewest)]
    fn download_newest();
    /// The address of a room's page.
    #[wasm_bindgen(js_name = pageOf)]
    fn page_of(link: &str) -> String;
    /// Shows why the player's match was given up, and where it is kept.
    #[wasm_bindgen(js_name = gaveWay)]
    fn show_gave_way(why: &str);
}

pub(crate) fn prepare(running: &mut Running, game: &GameInfo) {
    let is_watching = running.setup.options.watch;
    running.number = match (&running.setup.place, &running.setup.record) {
        (Place::Room(link), _) => enter(game.name, Some(link.to_string()), is_watching),
        (_, Record::Nowhere) => 0,
        _ => enter(game.name, None, is_watching),
    };
}

pub(crate) fn is_ready(place: &Place) -> bool {
    !matches!(place, Place::Room(_)) || has_seat()
}

pub(crate) fn journal(rules: &Rules, record: &Record) -> anyhow::Result<Option<Journal>> {
    Ok((*record != Record::Nowhere).then(|| Recorder::in_memory(rules)))
}

pub(crate) fn tend(_: &mut Journal) -> Option<String> {
    None
}

pub(crate) fn trouble(journal: &Journal) -> Option<String> {
    (journal.error()).map(|error| format!("Recording has stopped: {error}"))
}

pub(crate) fn recorded(journal: &mut Journal) -> anyhow::Result<Vec<u8>> {
    Ok(journal.bytes())
}

pub(crate) fn save_copy(_: &Journal, _: Tick) -> Option<String> {
    download_newest();
    None
}

pub(crate) fn finish(journal: Journal, number: u32, goes_on: bool) -> anyhow::Result<()> {
    recorded_all(number, &journal.bytes(), goes_on);
    Ok(())
}

pub(crate) fn gave_way(notice: &Notice, _: &Option<Journal>) -> Vec<String> {
    show_gave_way(&notice.to_string());
    Vec::new()
}

pub(crate) fn invitation(link: &Link) -> String {
    page_of(&link.to_string())
}

/// Lets the page read a match that has no window, and keep it in its room while the tab is hidden.
pub(crate) fn keep_alive(running: &Rc<RefCell<Running>>) {
    if running.borrow().number > 0 {
        page::attach(Rc::downgrade(running));
    }
}

impl Host for Weak<RefCell<Running>> {
    fn visit(&self, read: &mut dyn FnMut(&Running)) {
        if let Some(Ok(running)) = self.upgrade().as_deref().map(RefCell::try_borrow) {
            read(&running);
        }
    }

    fn tick(&self, is_visible: bool) {
        if let Some(Ok(mut running)) = self.upgrade().as_deref().map(RefCell::try_borrow_mut)
            && (!is_visible || matches!(running.setup.place, Place::Room(_)))
        {
            crate::matches::rest(&mut running);
        }
    }
}

/// Has the page say what a match with no window waits for, or why it is over.
pub(crate) fn announce(running: &mut Running) {
    running.news.clear();
    match running.status() {
        Status::Waiting(why) => page::waiting(Some(&why)),
        Status::Over(why) if running.setup.is_asked => page::fail(&why),
        _ => page::waiting(None),
    }
}

/// A page cannot wait, so its farewell is sent once.
pub(crate) fn wait_for_farewell() -> bool {
    false
}
