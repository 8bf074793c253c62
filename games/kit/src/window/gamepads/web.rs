//! The browser's gamepads, and the page's touch controls.

use super::Reading;
use crate::page;

pub struct Gamepads;

impl Gamepads {
    pub fn new() -> Self {
        Self
    }

    pub fn read(&mut self, index: usize) -> Option<Reading> {
        let [x, y, left, right, buttons] = page::gamepad(index)?.try_into().ok()?;
        Some(Reading {
            stick: [x, y],
            triggers: [left, right],
            buttons: buttons as u32,
        })
    }
}
