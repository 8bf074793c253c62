//! The page around a game in the browser. The other side of each call is in `serve/site/play.js`.

use std::{cell::RefCell, rc::Rc, time::Duration};

use anyhow::Result;
use wasm_bindgen::prelude::*;

use crate::Link;

#[wasm_bindgen(js_namespace = instepPage)]
extern "C" {
    fn request() -> Vec<String>;
    #[wasm_bindgen(js_name = seatToken)]
    fn fill_seat_token(bytes: &mut [u8]);
    #[wasm_bindgen(js_name = attach)]
    fn attach_handle(handle: Handle);
    #[wasm_bindgen(js_name = nextDroppedName)]
    fn next_dropped_name() -> Option<String>;
    #[wasm_bindgen(js_name = takeDropped)]
    fn take_dropped() -> Vec<u8>;
    #[wasm_bindgen(js_name = forgetSound)]
    fn forget_samples(sound: u32);
    #[wasm_bindgen(js_name = loadSound)]
    fn load_samples(samples: &[f32], rate: u32) -> u32;
    #[wasm_bindgen(js_name = playSound)]
    fn play_samples(sound: u32, volume: f32, pitch: f32, pan: f32);
    #[wasm_bindgen(js_name = setLoop)]
    fn loop_samples(key: u32, sound: u32, volume: f32, pitch: f32);

    /// The `index`th gamepad's stick, triggers and buttons as bits. Touch is part of the first.
    pub fn gamepad(index: usize) -> Option<Vec<f32>>;
    /// Shows a card with this text and the room's link, or hides it.
    pub fn waiting(text: Option<&str>);
    /// Shows why the game cannot go on.
    pub fn fail(message: &str);
    /// Shows why the player's match was given up, and where it is kept.
    #[wasm_bindgen(js_name = gaveWay)]
    pub fn gave_way(why: &str);
    /// Replaces what [`seat_token`] will give the next time.
    #[wasm_bindgen(js_name = storeSeatToken)]
    pub fn store_seat_token(token: &[u8]);
    /// A value that outlives the tab.
    pub fn setting(key: &str) -> Option<String>;
    /// Stores a value for [`setting`].
    #[wasm_bindgen(js_name = storeSetting)]
    pub fn store_setting(key: &str, value: &str);
}

#[wasm_bindgen]
extern "C" {
    #[wasm_bindgen(js_namespace = performance, js_name = now)]
    fn milliseconds() -> f64;
    #[wasm_bindgen(js_namespace = crypto, js_name = getRandomValues)]
    fn fill_random(bytes: &mut [u8]);
}

/// What the page was opened for.
pub enum Start {
    /// To enter the room of this link.
    Room(Link),
    /// To play with no network. Only the link's game and options mean anything.
    Local(Link),
    /// To watch the replays that [`dropped_replays`] brings.
    Viewer,
}

/// Reads the page's address. From here on, a panic is shown on the page.
pub fn start() -> Result<Start> {
    std::panic::set_hook(Box::new(|panic| {
        fail(&format!("The game crashed.\n{panic}"))
    }));
    Ok(match request().as_slice() {
        [kind, link] if kind == "room" => Start::Room(link.parse()?),
        [kind, link] if kind == "local" => Start::Local(link.parse()?),
        _ => Start::Viewer,
    })
}

/// The time since the page was opened.
pub fn now() -> Duration {
    Duration::from_secs_f64(milliseconds() / 1000.0)
}

/// Bytes that nobody can guess.
pub fn random() -> [u8; 16] {
    let mut bytes = [0; 16];
    fill_random(&mut bytes);
    bytes
}

/// This tab's claim to its seat in this room. It outlives a reload, and the tab.
pub fn seat_token() -> [u8; 16] {
    let mut bytes = random();
    fill_seat_token(&mut bytes);
    bytes
}

/// What the page asks of a running game.
pub trait Running {
    /// The peer report, as JSON.
    fn status(&self) -> String;
    /// The recording so far.
    fn replay(&self) -> Vec<u8>;
    /// Called about 60 times a second while the browser draws no frames.
    fn tick_hidden(&mut self);
}

#[wasm_bindgen]
struct Handle(Rc<RefCell<dyn Running>>);

// After a crash the game stays borrowed for good, so none of these insists.
#[wasm_bindgen]
impl Handle {
    pub fn status(&self) -> Option<String> {
        self.0.try_borrow().ok().map(|game| game.status())
    }

    pub fn replay(&self) -> Option<Vec<u8>> {
        self.0.try_borrow().ok().map(|game| game.replay())
    }

    pub fn tick(&self) {
        if let Ok(mut game) = self.0.try_borrow_mut() {
            game.tick_hidden();
        }
    }
}

/// Lets the page reach the game between frames.
pub fn attach(game: Rc<RefCell<dyn Running>>) {
    attach_handle(Handle(game));
}

/// The name and bytes of each file dropped on the viewer since the last call.
pub fn dropped_replays() -> Vec<(String, Vec<u8>)> {
    std::iter::from_fn(|| Some((next_dropped_name()?, take_dropped()))).collect()
}

/// A sound that the page holds until this is dropped.
pub struct Samples(u32);

impl Samples {
    /// Hands the page one channel, at `rate` a second.
    pub fn load(samples: &[f32], rate: u32) -> Self {
        Self(load_samples(samples, rate))
    }

    /// Plays it once. `pitch` multiplies its speed; `pan` is from -1, left, to 1.
    pub fn play(&self, volume: f32, pitch: f32, pan: f32) {
        play_samples(self.0, volume, pitch, pan);
    }

    /// Starts, changes or, at volume 0, stops the loop that `key` names.
    pub fn set_loop(&self, key: u32, volume: f32, pitch: f32) {
        loop_samples(key, self.0, volume, pitch);
    }
}

impl Drop for Samples {
    fn drop(&mut self) {
        forget_samples(self.0);
    }
}
