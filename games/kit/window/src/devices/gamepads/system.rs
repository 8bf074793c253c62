//! Gamepads on Windows and macOS.

use gilrs::{Axis, Button, Gamepad, Gilrs, MappingSource};

use super::{Plugged, Reading, STANDARD_AXES};

#[rustfmt::skip]
const BUTTONS: [Button; 16] = {
    use Button::*;
    [
        South, East, West, North, LeftTrigger, RightTrigger, LeftTrigger2, RightTrigger2, Select,
        Start, LeftThumb, RightThumb, DPadUp, DPadDown, DPadLeft, DPadRight,
    ]
};
const STICKS: [Axis; 4] = [
    Axis::LeftStickX,
    Axis::LeftStickY,
    Axis::RightStickX,
    Axis::RightStickY,
];

pub struct System(Option<Gilrs>);

impl System {
    pub fn new() -> Self {
        Self(Gilrs::new().ok())
    }

    pub fn read(&mut self) -> Vec<Plugged> {
        let Some(gilrs) = &mut self.0 else {
            return Vec::new();
        };
        while gilrs.next_event().is_some() {}
        let plugged = |(id, gamepad): (gilrs::GamepadId, Gamepad<'_>)| Plugged {
            handle: id.into(),
            model: format!("{} {:?}", gamepad.name(), gamepad.uuid()),
            reading: read(&gamepad),
        };
        gilrs.gamepads().map(plugged).collect()
    }

    pub fn add_touch(&self, _: &mut Reading) -> u8 {
        0
    }
}

fn read(gamepad: &Gamepad<'_>) -> Reading {
    let mut reading = Reading {
        is_precise: gamepad.mapping_source() == MappingSource::None,
        ..Reading::default()
    };
    reading.axes[..4].copy_from_slice(&STICKS.map(|axis| gamepad.value(axis)));
    for (axis, trigger) in [(4, Button::LeftTrigger2), (5, Button::RightTrigger2)] {
        reading.axes[axis] = gamepad.button_data(trigger).map_or(0.0, |it| it.value()) * 2.0 - 1.0;
    }
    let bit = |(button, at): (Button, u32)| u64::from(gamepad.is_pressed(button)) << at;
    reading.buttons = BUTTONS.into_iter().zip(0..).map(bit).sum();
    // What gilrs has no name for goes by the low bits of its code.
    let number = |code: gilrs::ev::Code| code.into_u32() as u16 as usize;
    for (code, button) in gamepad.state().buttons() {
        if BUTTONS
            .iter()
            .all(|it| gamepad.button_code(*it) != Some(code))
        {
            reading.buttons |= u64::from(button.is_pressed()) << (16 + number(code) % 48);
        }
    }
    for (code, axis) in gamepad.state().axes() {
        if STICKS.iter().all(|it| gamepad.axis_code(*it) != Some(code)) {
            let others = &mut reading.axes[STANDARD_AXES..];
            others[number(code) % others.len()] = axis.value();
        }
    }
    reading
}
