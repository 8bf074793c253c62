//! The page's side of the [`Shell`]: what its address asks for, and its loop of frames. The other side
//! of each call is in the server's `site/play.js`.

use std::cell::RefCell;
use std::rc::Rc;

use instep_peer::platform::now;
use instep_peer::{Games, IS_PLAY_ONLY, Link, Match, Options};
use instep_replay::Recorder;
use instep_view::backend;
use macroquad::window::next_frame;
use wasm_bindgen::prelude::*;

use crate::shell::{Hints, Shell};
use crate::viewer::Viewer;
use crate::{overlay, setup};

const HINTS: Hints = Hints {
    evidence: "Download the replay to keep the evidence",
    keys: "",
};

type RecordedMatch = Match<Recorder<Vec<u8>>>;

#[wasm_bindgen(js_namespace = instepPage)]
extern "C" {
    /// `room` or `local`, and a link; or nothing, for the viewer.
    fn request() -> Vec<String>;
    /// Lets the page reach the game between frames.
    fn attach(handle: Handle);
    /// Shows a card with this text and the room's link, or hides it.
    fn waiting(text: Option<&str>);
    /// Shows why the game cannot go on.
    fn fail(message: &str);
    /// Shows why the player's match was given up, and where it is kept.
    #[wasm_bindgen(js_name = gaveWay)]
    fn gave_way(why: &str);
    /// A font that has arrived since the last call. A game starts on one of Latin-1 alone, and the
    /// whole font is fetched once it is `wanted`.
    #[wasm_bindgen(js_name = nextFont)]
    fn next_font(wanted: bool) -> Option<Vec<u8>>;
    #[wasm_bindgen(js_name = nextDroppedName)]
    fn next_dropped_name() -> Option<String>;
    #[wasm_bindgen(js_name = takeDropped)]
    fn take_dropped() -> Vec<u8>;
}

/// Runs what the page's address asks for.
pub fn run_page(games: Games) {
    std::panic::set_hook(Box::new(|panic| {
        fail(&format!("The game crashed.\n{panic}"))
    }));
    let (conf, font) = (setup::conf("instep"), next_font(false).unwrap_or_default());
    match <[String; 2]>::try_from(request()) {
        Ok([kind, link]) => macroquad::Window::from_config(conf, async move {
            backend::use_font(&font);
            if let Err(error) = play(&games, &link, kind == "room").await {
                fail(&format!("{error:#}"));
            }
        }),
        Err(_) if IS_PLAY_ONLY => fail("this page was built without the viewer"),
        Err(_) => macroquad::Window::from_config(conf, async move {
            backend::use_font(&font);
            let next = || Some((next_dropped_name()?, take_dropped()));
            let dropped = || std::iter::from_fn(next).collect();
            Viewer::new(games, &font).run(dropped).await;
        }),
    }
}

async fn play(games: &Games, link: &str, in_room: bool) -> anyhow::Result<()> {
    let link: Link = link.parse()?;
    let info = games.pick(Some(link.game()))?;
    let (rules, options) = (info.load()?, Options::new(Some(&link), &[])?);
    let recorder = Recorder::in_memory(&rules);
    let mut game = match in_room {
        true => Match::room(rules, link, &options, recorder)?,
        false => Match::local(info, rules, &options, None, recorder)?,
    };
    game.begin();
    let running = Rc::new(RefCell::new((
        Shell::new(info, &options, None, HINTS)?,
        game,
    )));
    attach(Handle(running.clone()));
    // Also once it has ended: the page can still ask for the replay, and the last packets go out.
    loop {
        next_font(backend::has_text_past_latin()).inspect(|font| backend::use_font(font));
        {
            let (shell, game) = &mut *running.borrow_mut();
            shell.frame(game, now(), draw);
        }
        next_frame().await;
    }
}

/// The page draws the link and its cards itself.
fn draw(shell: &mut Shell, game: &RecordedMatch, status: Option<&str>) {
    if let Some(error) = game.journal().error() {
        overlay::draw_warning(&format!("Recording has stopped: {error}"));
    }
    waiting(status.filter(|_| game.report().snapshot_progress.is_none()));
    tell_page(shell);
}

fn tell_page(shell: &mut Shell) {
    (shell.gave_way.drain(..)).for_each(|notice| gave_way(&notice.to_string()));
    shell.ending.iter().for_each(|ending| fail(ending));
}

#[wasm_bindgen]
struct Handle(Rc<RefCell<(Shell, RecordedMatch)>>);

// After a crash the game stays borrowed for good, so none of these insists.
#[wasm_bindgen]
impl Handle {
    /// The peer report, as JSON.
    pub fn status(&self) -> Option<String> {
        serde_json::to_string(&self.0.try_borrow().ok()?.1.report()).ok()
    }

    /// The recording so far.
    pub fn replay(&self) -> Option<Vec<u8>> {
        Some(self.0.try_borrow().ok()?.1.journal().bytes())
    }

    /// Called about 60 times a second while the browser draws no frames.
    pub fn tick(&self) {
        match self.0.try_borrow_mut().as_deref_mut() {
            // A match on this machine alone waits for its player.
            Ok((_, Match::Local(local, _))) => local.rest(),
            Ok((shell, game)) => {
                shell.unseen_frame(game, now());
                tell_page(shell);
            }
            Err(_) => {}
        }
    }
}
