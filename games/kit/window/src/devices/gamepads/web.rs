//! The browser's gamepads, and the page's touch controls. The other side of each call is in the server's
//! `site/touch.js`.

use wasm_bindgen::prelude::*;

use super::{Plugged, Reading, STANDARD_AXES};

#[wasm_bindgen(js_namespace = instepPage)]
extern "C" {
    /// The name of each of the browser's slots; empty for one with no gamepad.
    fn gamepads() -> Vec<String>;
    /// Whether its layout is the standard one, its buttons as bits, its triggers, and its axes.
    fn gamepad(index: usize) -> Vec<f64>;
    /// The stick, and the buttons as bits.
    fn touched() -> Vec<f32>;
}

pub struct System;

impl System {
    pub fn new() -> Self {
        Self
    }

    pub fn read(&mut self) -> Vec<Plugged> {
        let plugged = gamepads()
            .into_iter()
            .enumerate()
            .filter(|(_, model)| !model.is_empty());
        let read = |(handle, model)| {
            let &[is_standard, buttons, left, right, ref axes @ ..] = &gamepad(handle)[..] else {
                return None;
            };
            let mut reading = Reading {
                buttons: buttons as u64,
                is_precise: is_standard == 0.0,
                ..Reading::default()
            };
            let sticks = if reading.is_precise { 2 } else { 4 };
            for (place, &value) in (0..sticks)
                .chain(STANDARD_AXES..reading.axes.len())
                .zip(axes)
            {
                reading.axes[place] = if place == 1 || place == 3 {
                    -value
                } else {
                    value
                } as f32;
            }
            [reading.axes[4], reading.axes[5]] = [left, right].map(|pull| pull as f32 * 2.0 - 1.0);
            Some(Plugged {
                handle,
                model,
                reading,
            })
        };
        plugged.filter_map(read).collect()
    }

    /// Adds the stick, and gives the buttons.
    pub fn add_touch(&self, reading: &mut Reading) -> u8 {
        let [x, y, buttons] = touched()[..] else {
            return 0;
        };
        if (x, y) != (0.0, 0.0) {
            [reading.axes[0], reading.axes[1]] = [x, y];
        }
        buttons as u8
    }
}
