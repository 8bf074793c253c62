//! The browser's gamepads, and the page's touch controls.

use wasm_bindgen::prelude::*;

use super::Reading;

#[wasm_bindgen(js_namespace = instepPage)]
extern "C" {
    /// The stick, the triggers and the buttons as bits, from the server's `site/touch.js`.
    fn gamepad(index: usize) -> Option<Vec<f32>>;
}

pub struct Gamepads;

impl Gamepads {
    pub fn new() -> Self {
        Self
    }

    pub fn read(&mut self, index: usize) -> Option<Reading> {
        let [x, y, left, right, buttons] = gamepad(index)?.try_into().ok()?;
        Some(Reading {
            stick: [x, y],
            triggers: [left, right],
            buttons: buttons as u32,
        })
    }
}
