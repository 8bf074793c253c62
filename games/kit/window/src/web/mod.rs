//! What the page does for a [`Window`]. The other side of each call is in the server's `site/play.js`.

mod menu;
#[cfg(feature = "viewer")]
mod watch;

use std::time::Duration;

use instep_netcode::PeerReport;
use instep_peer::Games;
use instep_peer::platform::now;
use instep_peer::platform::page::{self, Host, Request, fail, take_assets};
use instep_view::backend;
use macroquad::window::next_frame;
use wasm_bindgen::prelude::*;

pub use self::menu::Help;
pub(crate) use self::menu::is_menu_open;
use crate::assets::Assets;
use crate::{Error, Status, Window, conf};

pub(crate) const HINT: &str = "The menu shows the controls";
const CAPTION_PERIOD: Duration = Duration::from_millis(250);

#[wasm_bindgen(js_namespace = instepPage)]
extern "C" {
    /// Whether the server takes up saved files.
    #[wasm_bindgen(js_name = isWatched)]
    fn is_watched() -> bool;
    #[wasm_bindgen(js_name = copy)]
    pub(crate) fn copy(text: &str);
    fn tell(line: &str);
    /// Takes an `Overlay` as JSON.
    #[wasm_bindgen(js_name = showOverlay)]
    fn show_overlay(overlay: &str);
    /// Takes what was drawn too small to read, a line each.
    #[wasm_bindgen(js_name = showCaptions)]
    fn show_captions(lines: &str);
    /// The key of an offer that was clicked since the last call.
    #[wasm_bindgen(js_name = takeClicked)]
    fn take_clicked() -> Option<String>;
    /// A font that has arrived since the last call. A game starts on one of Latin-1 alone, and the
    /// whole font is fetched once it is `wanted`.
    #[wasm_bindgen(js_name = nextFont)]
    fn next_font(wanted: bool) -> Option<Vec<u8>>;
    /// The shell has returned.
    fn quit();
}

/// Runs what the page's address asks for: a match, or else the viewer.
#[cfg_attr(not(feature = "viewer"), allow(unused_variables))]
pub fn run_page(games: Games, request: Option<Request>) {
    let font = next_font(false).unwrap_or_default();
    macroquad::Window::from_config(conf::conf("instep"), async move {
        backend::use_font(&font);
        match request {
            Some(request) => play(request)
                .await
                .unwrap_or_else(|error| fail(&error.to_string())),
            None => cfg_select! {
                feature = "viewer" => watch::watch(games, &font).await,
                _ => fail("this page was built without instep's feature `viewer`"),
            },
        }
    });
}

async fn play(request: Request) -> Result<(), Error> {
    let assets = Assets::new(&request.game, is_watched())?;
    let window = Window::new(assets, request.setup, request.server);
    page::attach(window.clone());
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

/// What the page was last told.
#[derive(Default)]
pub(crate) struct Screen {
    overlay: String,
    captions_due: Duration,
    menu: menu::Menu,
}

impl Screen {
    pub fn tell(&self, line: String) {
        tell(&line);
    }
}

pub(crate) fn begin_frame(window: &Window) {
    let screen = &mut *window.0.screen.borrow_mut();
    if now() >= screen.captions_due {
        screen.captions_due = now() + CAPTION_PERIOD;
        backend::collect_captions();
    }
}

pub(crate) fn present(window: &Window) {
    let screen = &mut *window.0.screen.borrow_mut();
    let overlay = serde_json::to_string(&window.0.overlay.take()).unwrap_or_default();
    if overlay != screen.overlay {
        show_overlay(&overlay);
        screen.overlay = overlay;
    }
    backend::take_captions().inspect(|lines| show_captions(&lines.join("\n")));
    window.0.clicked.replace(take_clicked());
    if let Err(error) = screen.menu.serve(window) {
        tell(&error.to_string());
    }
}

/// The page has its own link, code and share sheet.
pub(crate) fn invite(_: &Window, _: &str, _: &Status, _: &PeerReport) {}

/// Shows why a match is over. Tells whether the page has its own way on from there.
pub(crate) fn end(window: &Window, why: &str, is_final: bool) -> bool {
    match is_final {
        true => fail(why),
        false => window.0.overlay.borrow_mut().status = Some(why.to_owned()),
    }
    is_final
}

impl Host for Window {
    fn visit(&self, read: &mut dyn FnMut(&instep_peer::Running)) {
        (self.running()).for_each(|it| _ = it.try_borrow().map(|running| read(&running)));
    }

    fn tick(&self, is_visible: bool) {
        for running in self.running() {
            let Ok(mut running) = running.try_borrow_mut() else {
                return;
            };
            // Where frames are only slow, what was being played goes on between them.
            if is_visible && running.was_played {
                running.is_played = true;
                running.advance(self, now());
            }
            // No shell runs in a hidden tab, and the stock one would say this.
            if let (Some(why), true) = (&running.ending, running.setup.is_asked) {
                fail(why);
            }
        }
        self.tend_matches();
        if let (Ok(mut speaker), false) = (self.0.speaker.try_borrow_mut(), is_visible) {
            speaker.play(Default::default());
        }
    }
}
