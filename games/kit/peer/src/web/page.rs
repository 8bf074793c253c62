//! What the page asks of a game, whatever draws it. The other side of each call is in the server's
//! `site/play.js`.

use instep_core::Files;
use instep_replay::Replay;
use wasm_bindgen::prelude::*;

use crate::{GameInfo, Games, IS_PLAY_ONLY, Link, Options, Place, Running, Setup};

#[wasm_bindgen(js_namespace = instepPage)]
extern "C" {
    /// `room` or `local`, a link, and the server; or nothing, for the viewer.
    #[wasm_bindgen(js_name = request)]
    fn requested() -> Vec<String>;
    /// The match of the page before a rebuild, if any, and the query that describes it.
    #[wasm_bindgen(js_name = resumedReplay)]
    fn resumed_replay() -> Option<Vec<u8>>;
    #[wasm_bindgen(js_name = resumedQuery)]
    fn resumed_query() -> String;
    /// The paths of a game's files, if they have arrived or changed since the last call.
    #[wasm_bindgen(js_name = nextAssets)]
    fn next_assets(game: &str) -> Option<Vec<String>>;
    fn asset(game: &str, path: &str) -> Vec<u8>;
    #[wasm_bindgen(js_name = attach)]
    fn attach_handle(handle: Handle);
    /// Shows a card with this text and the room's link, or hides it.
    pub fn waiting(text: Option<&str>);
    /// Shows why the game cannot go on.
    pub fn fail(message: &str);
}

/// What a page's address asks for.
pub struct Request {
    /// The game, with its files.
    pub game: GameInfo,
    /// The match.
    pub setup: Setup,
    /// Where rooms are.
    pub server: String,
}

/// Has the page report a crash, gives `games` their files, and tells what to play; nothing means the viewer.
pub fn start(games: &mut Games) -> anyhow::Result<Option<Request>> {
    std::panic::set_hook(Box::new(|panic| {
        fail(&format!("The game crashed.\n{panic}"));
    }));
    games.0.iter_mut().for_each(take_assets);
    let Ok([kind, link, server]) = <[String; 3]>::try_from(requested()) else {
        return Ok(None);
    };
    let link: Link = link.parse()?;
    let game = games.pick(Some(link.game()))?.clone();
    let options = Options::new(Some(&link), &[])?;
    let mut setup = match resumed_replay().filter(|_| !IS_PLAY_ONLY) {
        Some(played) => Setup::resumed(&resumed_query(), Replay::from_bytes(played)?)?,
        None if kind == "room" => Setup::new(Place::Room(link), options),
        None => Setup::new(Place::Local, options),
    };
    setup.is_asked = true;
    Ok(Some(Request {
        game,
        setup,
        server,
    }))
}

/// Takes up a game's files, if they have changed.
pub fn take_assets(info: &mut GameInfo) {
    if let Some(paths) = next_assets(info.name) {
        info.given = (paths.iter()).fold(Files::default(), |all, path| {
            all.with(path, asset(info.name, path))
        });
    }
}

/// What holds a page's matches. After a crash those stay borrowed for good, so it never insists.
pub trait Host {
    /// Reads each match.
    fn visit(&self, read: &mut dyn FnMut(&Running));

    /// Is called about 60 times a second while the browser draws no frames, or very few.
    fn tick(&self, is_visible: bool);
}

/// Lets the page reach the matches between frames.
pub fn attach(host: impl Host + 'static) {
    attach_handle(Handle(Box::new(host)));
}

#[wasm_bindgen]
struct Handle(Box<dyn Host>);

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

    /// See [`Host::tick`].
    pub fn tick(&self, is_visible: bool) {
        self.0.tick(is_visible);
    }
}

impl Handle {
    fn with<T>(&self, number: u32, read: impl Fn(&Running) -> Option<T>) -> Option<T> {
        let mut found = None;
        self.0.visit(&mut |running| {
            if running.number == number {
                found = read(running);
            }
        });
        found
    }
}
