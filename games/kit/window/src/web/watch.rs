//! The viewer in a page. The other side of each call is in the server's `site/viewer.js`.

use instep_core::Tick;
use instep_peer::Games;
use instep_peer::platform::now;
use instep_peer::platform::page::{self, take_assets};
use macroquad::window::next_frame;
use wasm_bindgen::prelude::*;

use super::{is_watched, present};
use crate::viewer::Viewer;

#[wasm_bindgen(js_namespace = instepPage)]
extern "C" {
    #[wasm_bindgen(js_name = nextDroppedName)]
    fn next_dropped_name() -> Option<String>;
    #[wasm_bindgen(js_name = takeDropped)]
    fn take_dropped() -> Vec<u8>;
    /// The tick that the address asks the viewer for, once.
    #[wasm_bindgen(js_name = takeAskedTick)]
    fn take_asked_tick() -> Option<u32>;
    /// Takes the viewer's `Summary` as JSON.
    #[wasm_bindgen(js_name = showViewer)]
    fn show_viewer(summary: &str);
}

pub async fn watch(games: Games, font: &[u8]) {
    let mut viewer = Viewer::new(games, font, is_watched());
    loop {
        viewer.games().for_each(take_assets);
        let next = || Some((next_dropped_name()?, take_dropped()));
        viewer.receive(
            std::iter::from_fn(next).collect(),
            take_asked_tick().map(Tick::new),
        );
        if let Some((window, mut shell)) = viewer.frame(now()) {
            page::attach(window.clone());
            while window.frame(&mut shell).await.is_none() {
                next_frame().await;
            }
            present(&window);
        }
        show_viewer(&serde_json::to_string(&viewer.summary()).unwrap_or_default());
        next_frame().await;
    }
}
