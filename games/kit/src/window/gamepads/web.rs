//! The browser's gamepads, and the page's touch controls.

use super::Reading;
use crate::page;

pub struct Gamepads;

impl Gamepads {
    pub fn new() -> Self {
        Self
    }

    pub fn read(&mut self, index: usize) -> Option<Reading> {
        page::gamepad(index).map(|gamepad| Reading {
            stick: gamepad.stick,
            triggers: gamepad.triggers,
            buttons: gamepad.buttons,
        })
    }
}
