//! What the page does for a [`Window`]. The other side of each call is in the server's `site/play.js`.

use std::cell::{Cell, RefCell};

use instep_core::{Files, Rules};
use instep_netcode::{Notice, PeerReport};
use instep_peer::platform::now;
use instep_peer::{GameInfo, Games, IS_PLAY_ONLY, Link, Options};
use instep_replay::{Recorder, Replay};
use instep_view::backend;
use macroquad::window::next_frame;
use wasm_bindgen::prelude::*;

use crate::assets::Assets;
use crate::running::{self, Running};
use crate::setup::{Place, Record};
use crate::viewer::Viewer;
use crate::{Error, Match, Setup, Status, Window, conf};

pub(crate) const KEEP_EVIDENCE: &str = "Download the replay to keep the evidence";
pub(crate) const KEYS: &str = "";

pub(crate) type Journal = Recorder<Vec<u8>>;

thread_local! {
    /// What the page's card is to say after this frame.
    static CARD: RefCell<Option<String>> = const { RefCell::new(None) };
    static IS_UNSEEN: Cell<bool> = const { Cell::new(false) };
}

#[wasm_bindgen(js_namespace = instepPage)]
extern "C" {
    /// `room` or `local`, a link, and the server; or nothing, for the viewer.
    fn request() -> Vec<String>;
    /// Whether the server takes up saved files.
    #[wasm_bindgen(js_name = isWatched)]
    fn is_watched() -> bool;
    /// The match of the page before a rebuild, if any, and the query that describes it.
    #[wasm_bindgen(js_name = resumedReplay)]
    fn resumed_replay() -> Option<Vec<u8>>;
    #[wasm_bindgen(js_name = resumedQuery)]
    fn resumed_query() -> String;
    /// The paths of a game's files, if they have arrived or changed since the last call.
    #[wasm_bindgen(js_name = nextAssets)]
    fn next_assets(game: &str) -> Option<Vec<String>>;
    fn asset(game: &str, path: &str) -> Vec<u8>;
    /// Lets the page reach the game between frames.
    fn attach(handle: Handle);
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
    /// The address of a room's page.
    #[wasm_bindgen(js_name = pageOf)]
    fn page_of(link: &str) -> String;
    #[wasm_bindgen(js_name = copy)]
    fn copy_text(text: &str);
    /// Shows a card with this text and the room's link, or hides it.
    fn waiting(text: Option<&str>);
    /// Shows why the game cannot go on.
    fn fail(message: &str);
    /// Shows why the player's match was given up, and where it is kept.
    #[wasm_bindgen(js_name = gaveWay)]
    fn show_gave_way(why: &str);
    /// A font that has arrived since the last call. A game starts on one of Latin-1 alone, and the
    /// whole font is fetched once it is `wanted`.
    #[wasm_bindgen(js_name = nextFont)]
    fn next_font(wanted: bool) -> Option<Vec<u8>>;
    #[wasm_bindgen(js_name = nextDroppedName)]
    fn next_dropped_name() -> Option<String>;
    #[wasm_bindgen(js_name = takeDropped)]
    fn take_dropped() -> Vec<u8>;
    /// The shell has returned.
    fn quit();
}

/// Runs what the page's address asks for.
pub fn run_page(mut games: Games) {
    std::panic::set_hook(Box::new(|panic| {
        fail(&format!("The game crashed.\n{panic}"))
    }));
    games.0.iter_mut().for_each(take_assets);
    let (conf, font) = (conf::conf("instep"), next_font(false).unwrap_or_default());
    match <[String; 3]>::try_from(request()) {
        Ok([kind, link, server]) => macroquad::Window::from_config(conf, async move {
            backend::use_font(&font);
            if let Err(error) = play(&games, &link, kind == "room", server).await {
                fail(&error.to_string());
            }
        }),
        Err(_) if IS_PLAY_ONLY => fail("this page was built without the viewer"),
        Err(_) => macroquad::Window::from_config(conf, async move {
            backend::use_font(&font);
            let mut viewer = Viewer::new(games, &font, is_watched());
            loop {
                viewer.games().for_each(take_assets);
                let next = || Some((next_dropped_name()?, take_dropped()));
                if let Some((window, mut shell)) =
                    viewer.frame(std::iter::from_fn(next).collect(), now())
                {
                    attach(Handle(window.clone()));
                    while window.frame(&mut shell).await.is_none() {
                        next_frame().await;
                    }
                }
                next_frame().await;
            }
        }),
    }
}

fn take_assets(info: &mut GameInfo) {
    if let Some(paths) = next_assets(info.name) {
        info.given = (paths.iter()).fold(Files::default(), |all, path| {
            all.with(path, asset(info.name, path))
        });
    }
}

async fn play(games: &Games, link: &str, in_room: bool, server: String) -> Result<(), Error> {
    let link: Link = link.parse()?;
    let (info, options) = (
        games.pick(Some(link.game()))?,
        Options::new(Some(&link), &[])?,
    );
    let asked = match resumed_replay().filter(|_| !IS_PLAY_ONLY) {
        Some(played) => running::resumed(&resumed_query(), Replay::from_bytes(played)?)?,
        None => Setup::new(
            if in_room {
                Place::Room(link)
            } else {
                Place::Local
            },
            options,
        ),
    };
    let window = Window::new(Assets::new(info, is_watched())?, asked, server);
    attach(Handle(window.clone()));
    let mut shell = window.shell();
    loop {
        next_font(backend::has_text_past_latin()).inspect(|font| backend::use_font(font));
        take_assets(&mut window.0.assets.borrow_mut().info);
        if let Some(outcome) = window.frame(&mut shell).await {
            drop(shell);
            while window.running().next().is_some() {
                window.tend_matches();
                next_frame().await;
            }
            return outcome.map(|()| quit());
        }
        next_frame().await;
    }
}

pub(crate) fn prepare(window: &Window, setup: &Setup) -> u32 {
    let game = window.0.info.name;
    match &setup.place {
        Place::Room(link) => enter(game, Some(link.to_string()), setup.options.watch),
        Place::Replay(_) => 0,
        _ => enter(game, None, setup.options.watch),
    }
}

pub(crate) fn is_ready(place: &Place) -> bool {
    !matches!(place, Place::Room(_)) || has_seat()
}

pub(crate) fn after_matches(window: &Window) {
    if !IS_UNSEEN.get() {
        return waiting(CARD.take().as_deref());
    }
    // No shell runs in a hidden tab, and the stock one would say this.
    for running in window.running() {
        if let Ok(running) = running.try_borrow()
            && let (Some(why), true) = (&running.ending, running.setup.is_asked)
        {
            fail(why);
        }
    }
}

pub(crate) fn journal(rules: &Rules, record: &Record) -> anyhow::Result<Option<Journal>> {
    Ok((*record != Record::Nowhere).then(|| Recorder::in_memory(rules)))
}

pub(crate) fn tend(_: &Window, _: &mut Journal) {}

pub(crate) fn trouble(journal: &Journal) -> Option<String> {
    journal
        .error()
        .map(|error| format!("Recording has stopped: {error}"))
}

pub(crate) fn recorded(journal: &mut Journal) -> anyhow::Result<Vec<u8>> {
    Ok(journal.bytes())
}

pub(crate) fn finish(journal: Journal, number: u32, goes_on: bool) -> anyhow::Result<()> {
    recorded_all(number, &journal.bytes(), goes_on);
    Ok(())
}

pub(crate) fn keep_evidence(_: &Match) {}

pub(crate) fn gave_way(_: &Window, notice: &Notice, _: &Option<Journal>) {
    show_gave_way(&notice.to_string());
}

pub(crate) fn invitation(link: &Link) -> String {
    page_of(&link.to_string())
}

pub(crate) fn offer(_: &Window, _: &str, status: &Status, report: &PeerReport) {
    if let (Status::Waiting(why), None) = (status, report.snapshot_progress) {
        CARD.set(Some(why.clone()));
    }
}

pub(crate) fn copy(text: &str) {
    copy_text(text);
}

/// Shows why the match that was asked for is over. Tells that it has.
pub(crate) fn end(_: &Window, why: &str) -> bool {
    fail(why);
    true
}

#[wasm_bindgen]
struct Handle(Window);

// After a crash the game stays borrowed for good, so none of these insists.
#[wasm_bindgen]
impl Handle {
    /// The peer report of a match, as JSON.
    pub fn status(&self, number: u32) -> Option<String> {
        self.with(number, |it| {
            serde_json::to_string(&it.game.as_ref()?.report()).ok()
        })
    }

    /// Its recording so far.
    pub fn replay(&self, number: u32) -> Option<Vec<u8>> {
        self.with(number, |it| {
            Some(it.game.as_ref()?.journal().as_ref()?.bytes())
        })
    }

    /// What brings it back after a rebuild.
    #[wasm_bindgen(js_name = queryToResume)]
    pub fn query_to_resume(&self, number: u32) -> Option<String> {
        self.with(number, Running::query_to_resume)
    }

    /// Called about 60 times a second while the browser draws no frames.
    pub fn tick(&self) {
        IS_UNSEEN.set(true);
        self.0.tend_matches();
        IS_UNSEEN.set(false);
        if let Ok(mut speaker) = self.0.0.speaker.try_borrow_mut() {
            speaker.play(Default::default());
        }
    }
}

impl Handle {
    fn with<T>(&self, number: u32, read: impl Fn(&Running) -> Option<T>) -> Option<T> {
        (self.0.running())
            .find_map(|it| read(&*it.try_borrow().ok().filter(|it| it.number == number)?))
    }
}
