//! Gamepads on Linux, straight from the kernel: gilrs would need libudev's headers to build.

use std::collections::HashMap;
use std::sync::mpsc::{Receiver, Sender, channel};
use std::thread;
use std::time::Duration;

use evdevil::event::{Abs, EventKind, Key, KeyState};
use evdevil::{Evdev, EventReader};

use super::Reading;

const SCAN_PERIOD: Duration = Duration::from_secs(2);
#[rustfmt::skip]
const BUTTONS: [Key; 16] = [
    Key::BTN_SOUTH, Key::BTN_EAST, Key::BTN_WEST, Key::BTN_NORTH, Key::BTN_TL, Key::BTN_TR,
    Key::BTN_TL2, Key::BTN_TR2, Key::BTN_SELECT, Key::BTN_START, Key::BTN_THUMBL, Key::BTN_THUMBR,
    Key::BTN_DPAD_UP, Key::BTN_DPAD_DOWN, Key::BTN_DPAD_LEFT, Key::BTN_DPAD_RIGHT,
];

pub struct Gamepads {
    plugged_in: Receiver<Evdev>,
    /// One that is unplugged leaves a gap, so that the others stay with their players.
    slots: Vec<Option<Gamepad>>,
}

impl Gamepads {
    pub fn new() -> Self {
        let (found, plugged_in) = channel();
        // Opening devices takes longer than a frame.
        thread::spawn(move || scan(&found));
        Self {
            plugged_in,
            slots: Vec::new(),
        }
    }

    pub fn read(&mut self, index: usize) -> Option<Reading> {
        for gamepad in self.plugged_in.try_iter().filter_map(Gamepad::new) {
            match self.slots.iter_mut().find(|slot| slot.is_none()) {
                Some(slot) => *slot = Some(gamepad),
                None => self.slots.push(Some(gamepad)),
            }
        }
        let slot = self.slots.get_mut(index)?;
        let reading = slot.as_mut()?.read();
        slot.take_if(|_| reading.is_none());
        reading
    }
}

fn scan(found: &Sender<Evdev>) -> Option<()> {
    let mut known = Vec::new();
    loop {
        let entries = std::fs::read_dir("/dev/input").ok()?.flatten();
        let present: Vec<_> = entries.map(|entry| entry.path()).collect();
        known.retain(|path| present.contains(path));
        for path in present {
            if !known.contains(&path)
                && let Ok(device) = Evdev::open(&path)
            {
                known.push(path);
                if device
                    .supported_keys()
                    .is_ok_and(|keys| keys.contains(Key::BTN_SOUTH))
                {
                    found.send(device).ok()?;
                }
            }
        }
        thread::sleep(SCAN_PERIOD);
    }
}

struct Gamepad {
    reader: EventReader,
    /// The least and greatest value of each axis.
    ranges: HashMap<Abs, [f32; 2]>,
    reading: Reading,
}

impl Gamepad {
    fn new(device: Evdev) -> Option<Self> {
        device.set_nonblocking(true).ok()?;
        let ranges = device
            .supported_abs_axes()
            .ok()?
            .into_iter()
            .filter_map(|axis| {
                let info = device.abs_info(axis).ok()?;
                Some((axis, [info.minimum() as f32, info.maximum() as f32]))
            });
        Some(Self {
            ranges: ranges.collect(),
            reader: device.into_reader().ok()?,
            reading: Reading::default(),
        })
    }

    /// `None` once it is unplugged. A button tapped since the last call reads as down.
    fn read(&mut self) -> Option<Reading> {
        let mut tapped = 0;
        for event in self.reader.events() {
            let before = self.reading.buttons;
            apply(&mut self.reading, event.ok()?.kind(), &self.ranges);
            tapped |= self.reading.buttons & !before;
        }
        let buttons = self.reading.buttons | tapped;
        Some(Reading {
            buttons,
            ..self.reading
        })
    }
}

fn apply(reading: &mut Reading, event: EventKind, ranges: &HashMap<Abs, [f32; 2]>) {
    let mut set = |key: Key, down: bool| {
        if let Some(bit) = BUTTONS.iter().position(|&button| button == key) {
            reading.buttons = reading.buttons & !(1 << bit) | u32::from(down) << bit;
        }
    };
    let (axis, value) = match event {
        EventKind::Key(event) => return set(event.key(), event.state() != KeyState::RELEASED),
        EventKind::Abs(event) => (event.abs(), event.value()),
        _ => return,
    };
    match axis {
        Abs::HAT0X => {
            set(Key::BTN_DPAD_LEFT, value < 0);
            set(Key::BTN_DPAD_RIGHT, value > 0);
        }
        Abs::HAT0Y => {
            set(Key::BTN_DPAD_UP, value < 0);
            set(Key::BTN_DPAD_DOWN, value > 0);
        }
        _ => {
            let [least, most] = ranges.get(&axis).copied().unwrap_or([0.0, 1.0]);
            let share = (value as f32 - least) / (most - least).max(1.0);
            // Some pads have their right stick where most have their triggers.
            let has_pedals = ranges.contains_key(&Abs::GAS);
            match (axis, has_pedals) {
                (Abs::X, _) => reading.stick[0] = share * 2.0 - 1.0,
                (Abs::Y, _) => reading.stick[1] = 1.0 - share * 2.0,
                (Abs::BRAKE, _) | (Abs::Z, false) => reading.triggers[0] = share,
                (Abs::GAS, _) | (Abs::RZ, false) => reading.triggers[1] = share,
                _ => {}
            }
        }
    }
}

#[cfg(test)]
mod tests {
    use evdevil::event::{EventType, InputEvent};

    use super::*;

    #[test]
    fn the_kernels_events_become_the_standard_layout() {
        let ranges = [(Abs::Y, [-100.0, 100.0]), (Abs::RZ, [0.0, 1000.0])].into();
        let mut reading = Reading::default();
        for (kind, code, value) in [
            (EventType::KEY, Key::BTN_START.raw(), 1),
            (EventType::KEY, Key::BTN_EAST.raw(), 1),
            (EventType::KEY, Key::BTN_EAST.raw(), 0),
            (EventType::ABS, Abs::HAT0X.raw(), -1),
            (EventType::ABS, Abs::Y.raw(), -100),
            (EventType::ABS, Abs::RZ.raw(), 500),
        ] {
            let event = InputEvent::new(kind, code, value);
            apply(&mut reading, event.kind(), &ranges);
        }
        let (stick, triggers, buttons) = ([0.0, 1.0], [0.0, 0.5], 1 << 9 | 1 << 14);
        assert_eq!(
            reading,
            Reading {
                stick,
                triggers,
                buttons
            }
        );
    }
}
