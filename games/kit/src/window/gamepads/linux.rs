//! Gamepads on Linux, straight from the kernel: gilrs would need libudev's headers to build.

use std::collections::HashMap;
use std::sync::mpsc::{Receiver, Sender, channel};
use std::thread;
use std::time::Duration;

use evdev::{AbsoluteAxisCode as Axis, Device, EventSummary, KeyCode as Key};

use super::Reading;

const SCAN_PERIOD: Duration = Duration::from_secs(2);
#[rustfmt::skip]
const BUTTONS: [Key; 16] = [
    Key::BTN_SOUTH, Key::BTN_EAST, Key::BTN_WEST, Key::BTN_NORTH, Key::BTN_TL, Key::BTN_TR,
    Key::BTN_TL2, Key::BTN_TR2, Key::BTN_SELECT, Key::BTN_START, Key::BTN_THUMBL, Key::BTN_THUMBR,
    Key::BTN_DPAD_UP, Key::BTN_DPAD_DOWN, Key::BTN_DPAD_LEFT, Key::BTN_DPAD_RIGHT,
];

pub struct Gamepads {
    plugged_in: Receiver<Device>,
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

fn scan(found: &Sender<Device>) -> Option<()> {
    let mut known = Vec::new();
    loop {
        let entries = std::fs::read_dir("/dev/input").ok()?.flatten();
        let present: Vec<_> = entries.map(|entry| entry.path()).collect();
        known.retain(|path| present.contains(path));
        for path in present {
            if !known.contains(&path)
                && let Ok(device) = Device::open(&path)
            {
                known.push(path);
                if device
                    .supported_keys()
                    .is_some_and(|keys| keys.contains(Key::BTN_SOUTH))
                {
                    found.send(device).ok()?;
                }
            }
        }
        thread::sleep(SCAN_PERIOD);
    }
}

struct Gamepad {
    device: Device,
    /// The least and greatest value of each axis.
    ranges: HashMap<u16, [f32; 2]>,
    reading: Reading,
}

impl Gamepad {
    fn new(device: Device) -> Option<Self> {
        device.set_nonblocking(true).ok()?;
        let axes = device.get_absinfo().ok()?;
        let ranges =
            axes.map(|(axis, info)| (axis.0, [info.minimum() as f32, info.maximum() as f32]));
        Some(Self {
            ranges: ranges.collect(),
            device,
            reading: Reading::default(),
        })
    }

    /// `None` once it is unplugged. A button tapped since the last call reads as down.
    fn read(&mut self) -> Option<Reading> {
        let mut tapped = 0;
        match self.device.fetch_events() {
            Ok(events) => events.for_each(|event| {
                let before = self.reading.buttons;
                apply(&mut self.reading, event.destructure(), &self.ranges);
                tapped |= self.reading.buttons & !before;
            }),
            Err(error) if error.kind() == std::io::ErrorKind::WouldBlock => {}
            Err(_) => return None,
        }
        let buttons = self.reading.buttons | tapped;
        Some(Reading {
            buttons,
            ..self.reading
        })
    }
}

fn apply(reading: &mut Reading, event: EventSummary, ranges: &HashMap<u16, [f32; 2]>) {
    let mut set = |key: Key, down: bool| {
        if let Some(bit) = BUTTONS.iter().position(|&button| button == key) {
            reading.buttons = reading.buttons & !(1 << bit) | u32::from(down) << bit;
        }
    };
    match event {
        EventSummary::Key(_, key, value) => set(key, value != 0),
        EventSummary::AbsoluteAxis(_, Axis::ABS_HAT0X, value) => {
            set(Key::BTN_DPAD_LEFT, value < 0);
            set(Key::BTN_DPAD_RIGHT, value > 0);
        }
        EventSummary::AbsoluteAxis(_, Axis::ABS_HAT0Y, value) => {
            set(Key::BTN_DPAD_UP, value < 0);
            set(Key::BTN_DPAD_DOWN, value > 0);
        }
        EventSummary::AbsoluteAxis(_, axis, value) => {
            let [least, most] = ranges.get(&axis.0).copied().unwrap_or([0.0, 1.0]);
            let share = (value as f32 - least) / (most - least).max(1.0);
            // Some pads have their right stick where most have their triggers.
            let has_pedals = ranges.contains_key(&Axis::ABS_GAS.0);
            match (axis, has_pedals) {
                (Axis::ABS_X, _) => reading.stick[0] = share * 2.0 - 1.0,
                (Axis::ABS_Y, _) => reading.stick[1] = 1.0 - share * 2.0,
                (Axis::ABS_BRAKE, _) | (Axis::ABS_Z, false) => reading.triggers[0] = share,
                (Axis::ABS_GAS, _) | (Axis::ABS_RZ, false) => reading.triggers[1] = share,
                _ => {}
            }
        }
        _ => {}
    }
}

#[cfg(test)]
mod tests {
    use evdev::{EventType, InputEvent};

    use super::*;

    #[test]
    fn the_kernels_events_become_the_standard_layout() {
        let ranges = [
            (Axis::ABS_Y.0, [-100.0, 100.0]),
            (Axis::ABS_RZ.0, [0.0, 1000.0]),
        ]
        .into();
        let mut reading = Reading::default();
        for (kind, code, value) in [
            (EventType::KEY, Key::BTN_START.0, 1),
            (EventType::KEY, Key::BTN_EAST.0, 1),
            (EventType::KEY, Key::BTN_EAST.0, 0),
            (EventType::ABSOLUTE, Axis::ABS_HAT0X.0, -1),
            (EventType::ABSOLUTE, Axis::ABS_Y.0, -100),
            (EventType::ABSOLUTE, Axis::ABS_RZ.0, 500),
        ] {
            let event = InputEvent::new(kind.0, code, value);
            apply(&mut reading, event.destructure(), &ranges);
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
