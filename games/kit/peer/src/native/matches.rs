//! What a native program does for a [`Running`], and a page does in its own way.

use std::cell::RefCell;
use std::rc::Rc;
use std::time::Duration;

use instep_core::{Rules, Tick};
use instep_netcode::Notice;

pub use super::Recording as Journal;
use crate::{GameInfo, Link, Place, Record, Running, route_advice};

pub(crate) fn prepare(running: &mut Running, game: &GameInfo) {
    // It is for the developer, and not for the players of a finished game.
    let is_wanted = game.view.is_some() && game.shell.is_none();
    if is_wanted && matches!(running.setup.place, Place::Room(_)) {
        (running.news).extend(route_advice(&running.setup.options).map(str::to_owned));
    }
}

pub(crate) fn is_ready(_: &Place) -> bool {
    true
}

pub(crate) fn set_watching(_: bool) {}

pub(crate) fn journal(rules: &Rules, record: &Record) -> anyhow::Result<Option<Journal>> {
    match record {
        Record::To(path) => Journal::new(rules, path.clone()).map(Some),
        Record::Nowhere => Ok(None),
    }
}

pub(crate) fn tend(journal: &mut Journal) -> Option<String> {
    journal.catch_up();
    journal.take_news()
}

pub(crate) fn trouble(journal: &Journal) -> Option<String> {
    journal.trouble().map(str::to_owned)
}

pub(crate) fn recorded(journal: &mut Journal) -> anyhow::Result<Vec<u8>> {
    journal.bytes()
}

pub(crate) fn save_copy(journal: &Journal, tick: Tick) -> Option<String> {
    Some(match journal.keep(tick) {
        Ok(path) => format!("Saved {}", path.display()),
        Err(error) => format!("{error:#}"),
    })
}

pub(crate) fn finish(journal: Journal, _: u32, _: bool) -> anyhow::Result<()> {
    journal.finish()
}

pub(crate) fn gave_way(notice: &Notice, journal: &Option<Journal>) -> Vec<String> {
    let lines = [notice.to_string()].into_iter();
    // In the terminal too, where the path stays.
    (lines.chain(journal.as_ref().map(Journal::where_kept)))
        .inspect(|line| note!("{line}"))
        .collect()
}

pub(crate) fn invitation(link: &Link) -> String {
    link.to_string()
}

pub(crate) fn keep_alive(_: &Rc<RefCell<Running>>) {}

/// With no window, the news is in the terminal already.
pub(crate) fn announce(running: &mut Running) {
    running.news.clear();
}

pub(crate) fn wait_for_farewell() -> bool {
    std::thread::sleep(Duration::from_millis(5));
    true
}
