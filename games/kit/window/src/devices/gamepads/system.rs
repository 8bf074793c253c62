//! Gamepads on Windows and macOS.

use gilrs::{Axis, Button, Gilrs};

use super::Reading;

#[rustfmt::skip]
const BUTTONS: [Button; 16] = {
    use Button::*;
    [
        South, East, West, North, LeftTrigger, RightTrigger, LeftTrigger2, RightTrigger2, Select,
        Start, LeftThumb, RightThumb, DPadUp, DPadDown, DPadLeft, DPadRight,
    ]
};

pub struct Gamepads(Option<Gilrs>);

impl Gamepads {
    pub fn new() -> Self {
        Self(Gilrs::new().ok())
    }

    pub fn read(&mut self, index: usize) -> Option<Reading> {
        let gilrs = self.0.as_mut()?;
        while gilrs.next_event().is_some() {}
        let (_, gamepad) = gilrs.gamepads().nth(index)?;
        let pull = |trigger: Button| {
            gamepad
                .button_data(trigger)
                .map_or(0.0, |data| data.value())
        };
        let bit = |(button, at): (Button, u32)| u32::from(gamepad.is_pressed(button)) << at;
        Some(Reading {
            stick: [Axis::LeftStickX, Axis::LeftStickY].map(|axis| gamepad.value(axis)),
            triggers: [Button::LeftTrigger2, Button::RightTrigger2].map(pull),
            buttons: BUTTONS.into_iter().zip(0_u32..).map(bit).sum(),
        })
    }
}
