//! Gamepads on Linux, straight from the kernel: gilrs would need libudev's headers to build.

use std::os::unix::fs::MetadataExt;
use std::sync::mpsc::{Receiver, Sender, channel};
use std::thread;
use std::time::Duration;

use evdevil::event::{Abs, EventKind, Key, KeyState};
use evdevil::{Evdev, EventReader};

use super::{AXES, Plugged, Reading, STANDARD_AXES};

const SCAN_PERIOD: Duration = Duration::from_millis(250);
#[rustfmt::skip]
const BUTTONS: [Key; 16] = [
    Key::BTN_SOUTH, Key::BTN_EAST, Key::BTN_WEST, Key::BTN_NORTH, Key::BTN_TL, Key::BTN_TR,
    Key::BTN_TL2, Key::BTN_TR2, Key::BTN_SELECT, Key::BTN_START, Key::BTN_THUMBL, Key::BTN_THUMBR,
    Key::BTN_DPAD_UP, Key::BTN_DPAD_DOWN, Key::BTN_DPAD_LEFT, Key::BTN_DPAD_RIGHT,
];
/// Sony's and Nintendo's drivers name the face buttons by their place. The others send X as north and Y
/// as west, wherever those are.
const NAMED_BY_PLACE: [u16; 2] = [0x054c, 0x057e];
/// The buttons of joysticks, gamepads and wheels; not those of mice and tablets.
const GAME_BUTTONS: [std::ops::Range<u16>; 3] = [0x120..0x140, 0x150..0x152, 0x2c0..0x2e8];

pub struct System {
    plugged_in: Receiver<Evdev>,
    gamepads: Vec<Gamepad>,
    count: usize,
}

impl System {
    pub fn new() -> Self {
        let (found, plugged_in) = channel();
        // Opening devices takes longer than a frame.
        thread::spawn(move || scan(&found));
        Self {
            plugged_in,
            gamepads: Vec::new(),
            count: 0,
        }
    }

    pub fn read(&mut self) -> Vec<Plugged> {
        for device in self.plugged_in.try_iter() {
            self.count += 1;
            self.gamepads.extend(Gamepad::new(device, self.count));
        }
        let mut plugged = Vec::new();
        self.gamepads
            .retain_mut(|gamepad| gamepad.read().map(|it| plugged.push(it)).is_some());
        plugged
    }

    pub fn add_touch(&self, _: &mut Reading) -> u8 {
        0
    }
}

fn scan(found: &Sender<Evdev>) -> Option<()> {
    let mut known = Vec::new();
    loop {
        let entries = std::fs::read_dir("/dev/input")
            .into_iter()
            .flatten()
            .flatten();
        // One that is plugged in again may have the same path, but is a new file.
        let mut present =
            Vec::from_iter(entries.filter_map(|it| Some((it.path(), it.metadata().ok()?.ino()))));
        present.sort();
        known.retain(|file| present.contains(file));
        for file in present {
            if !known.contains(&file)
                && let Ok(device) = Evdev::open(&file.0)
            {
                known.push(file);
                if device
                    .supported_keys()
                    .is_ok_and(|keys| is_for_games(&Vec::from_iter(keys)))
                {
                    found.send(device).ok()?;
                }
            }
        }
        thread::sleep(SCAN_PERIOD);
    }
}

/// Some keyboards and mice claim to have every button.
fn is_for_games(keys: &[Key]) -> bool {
    [Key::BTN_SOUTH, Key::BTN_TRIGGER]
        .iter()
        .any(|it| keys.contains(it))
        && (keys.contains(&Key::BTN_SOUTH) || !keys.contains(&Key::BTN_LEFT))
}

/// Where a device's buttons and axes go in a [`Reading`].
struct Mapping {
    buttons: Vec<(Key, u32)>,
    /// Each with its place, and the values that stand for −1 and 1.
    axes: Vec<(Abs, usize, [f32; 2])>,
    is_gamepad: bool,
}

impl Mapping {
    fn new(vendor: u16, keys: &[Key], ranges: &[(Abs, [f32; 2])]) -> Self {
        let is_gamepad = keys.contains(&Key::BTN_SOUTH);
        let mut named = BUTTONS;
        if !NAMED_BY_PLACE.contains(&vendor) {
            named.swap(2, 3);
        }
        let is_other = |key: &&Key| {
            !named.contains(key) && GAME_BUTTONS.iter().any(|it| it.contains(&key.raw()))
        };
        // As in a browser, the first buttons of a joystick stand for those of a gamepad.
        let free = (0..if is_gamepad { 0 } else { 12 }).chain(16..64);
        let others = keys.iter().filter(is_other).copied().zip(free);

        let has = |axis| ranges.iter().any(|(it, _)| *it == axis);
        let standard: &[Abs] = match (is_gamepad, has(Abs::GAS)) {
            (false, _) => &[Abs::X, Abs::Y],
            (true, true) => &[Abs::X, Abs::Y, Abs::Z, Abs::RZ, Abs::BRAKE, Abs::GAS],
            (true, false) if has(Abs::RX) => &[Abs::X, Abs::Y, Abs::RX, Abs::RY, Abs::Z, Abs::RZ],
            (true, false) => &[Abs::X, Abs::Y, Abs::Z, Abs::RZ],
        };
        let mut free = STANDARD_AXES..AXES;
        let axes = ranges
            .iter()
            .filter(|(axis, _)| ![Abs::HAT0X, Abs::HAT0Y].contains(axis));
        let axes = axes.filter_map(|&(axis, [least, most])| {
            let place = standard
                .iter()
                .position(|it| *it == axis)
                .or_else(|| free.next())?;
            let ends = if place == 1 || place == 3 {
                [most, least]
            } else {
                [least, most]
            };
            (least < most).then_some((axis, place, ends))
        });
        Self {
            buttons: named.into_iter().zip(0..).chain(others).collect(),
            axes: axes.collect(),
            is_gamepad,
        }
    }

    fn apply(&self, reading: &mut Reading, event: EventKind) {
        let mut set = |key: Key, down: bool| {
            if let Some((_, bit)) = self.buttons.iter().find(|(button, _)| *button == key) {
                reading.buttons = reading.buttons & !(1 << bit) | u64::from(down) << bit;
            }
        };
        let (axis, value) = match event {
            EventKind::Key(event) => return set(event.key(), event.state() != KeyState::RELEASED),
            EventKind::Abs(event) => (event.abs(), event.value()),
            _ => return,
        };
        let hat = [
            (Abs::HAT0X, Key::BTN_DPAD_LEFT, Key::BTN_DPAD_RIGHT),
            (Abs::HAT0Y, Key::BTN_DPAD_UP, Key::BTN_DPAD_DOWN),
        ];
        if let Some(&(_, less, more)) = hat.iter().find(|(it, ..)| *it == axis) {
            set(less, value < 0);
            set(more, value > 0);
        } else if let Some(&(_, place, [from, to])) = self.axes.iter().find(|(it, ..)| *it == axis)
        {
            reading.axes[place] =
                ((value as f32 - from) / (to - from) * 2.0 - 1.0).clamp(-1.0, 1.0);
        }
    }
}

struct Gamepad {
    handle: usize,
    model: String,
    reader: EventReader,
    mapping: Mapping,
    reading: Reading,
}

impl Gamepad {
    fn new(device: Evdev, handle: usize) -> Option<Self> {
        device.set_nonblocking(true).ok()?;
        let range = |axis| {
            device
                .abs_info(axis)
                .ok()
                .map(|it| (axis, [it.minimum() as f32, it.maximum() as f32]))
        };
        let ranges = Vec::from_iter(
            device
                .supported_abs_axes()
                .ok()?
                .into_iter()
                .filter_map(range),
        );
        let keys = Vec::from_iter(device.supported_keys().ok()?);
        let mapping = Mapping::new(device.input_id().ok()?.vendor(), &keys, &ranges);
        Some(Self {
            handle,
            model: format!("{} {:?}", device.name().ok()?, device.unique_id().ok()),
            reading: Reading {
                is_precise: !mapping.is_gamepad,
                ..Reading::default()
            },
            mapping,
            reader: device.into_reader().ok()?,
        })
    }

    /// `None` once it is unplugged. A button tapped since the last call reads as down.
    fn read(&mut self) -> Option<Plugged> {
        let mut tapped = 0;
        for event in self.reader.events() {
            let before = self.reading.buttons;
            self.mapping.apply(&mut self.reading, event.ok()?.kind());
            tapped |= self.reading.buttons & !before;
        }
        let reading = Reading {
            buttons: self.reading.buttons | tapped,
            ..self.reading
        };
        Some(Plugged {
            handle: self.handle,
            model: self.model.clone(),
            reading,
        })
    }
}

#[cfg(test)]
mod tests {
    use evdevil::event::{EventType, InputEvent};

    use super::*;

    fn read(mapping: &Mapping, keys: &[u16], axes: &[(Abs, i32)]) -> Reading {
        let keys = keys
            .iter()
            .map(|&key| InputEvent::new(EventType::KEY, key, 1));
        let axes = axes
            .iter()
            .map(|&(axis, value)| InputEvent::new(EventType::ABS, axis.raw(), value));
        let mut reading = Reading::default();
        keys.chain(axes)
            .for_each(|event| mapping.apply(&mut reading, event.kind()));
        reading
    }

    #[test]
    fn a_gamepad_has_the_layout_that_it_has_in_a_browser() {
        let ranges =
            [Abs::X, Abs::Y, Abs::Z, Abs::RX, Abs::RY, Abs::RZ].map(|it| (it, [0.0, 100.0]));
        // The west button, as the drivers of an Xbox pad and of a DualShock send it.
        for (vendor, west) in [(0x045e, 0x133), (0x054c, 0x134)] {
            let moved = [
                (Abs::HAT0X, -1),
                (Abs::Y, 0),
                (Abs::RX, 100),
                (Abs::RY, 100),
                (Abs::RZ, 50),
            ];
            let reading = read(&Mapping::new(vendor, &BUTTONS, &ranges), &[west], &moved);
            assert_eq!(reading.buttons, 1 << 2 | 1 << 14);
            assert_eq!(reading.axes[..6], [0.0, 1.0, 1.0, -1.0, -1.0, 0.0]);
        }
    }

    #[test]
    fn an_arcade_stick_and_a_wheel_are_opened_with_all_that_they_have() {
        let keys = Vec::from_iter((0x120..0x12e).map(Key::from_raw));
        assert!(is_for_games(&keys) && !is_for_games(&[Key::BTN_LEFT, Key::BTN_TRIGGER]));
        let mapping = Mapping::new(
            0,
            &keys,
            &[Abs::X, Abs::Z, Abs::RZ].map(|it| (it, [0.0, 255.0])),
        );
        let reading = read(
            &mapping,
            &[0x120, 0x12d],
            &[(Abs::HAT0Y, -1), (Abs::RZ, 255)],
        );
        assert_eq!(reading.buttons, 1 | 1 << 17 | 1 << 12);
        assert_eq!(reading.axes[4..8], [-1.0, -1.0, 0.0, 1.0]);
    }
}
