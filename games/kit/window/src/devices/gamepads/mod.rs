//! Gamepads, in one layout on every platform, each with the player that it has had.

#[cfg_attr(target_os = "linux", path = "linux.rs")]
#[cfg_attr(target_arch = "wasm32", path = "web.rs")]
mod system;

use instep_view::backend::AXES;

/// The axes of the standard layout. A device's others follow.
const STANDARD_AXES: usize = 6;

/// What a gamepad is doing.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Reading {
    /// From −1 to 1: the left stick and the right one, with right and up positive; the triggers; any others.
    pub axes: [f32; AXES],
    /// Bit `i` is button `i` of the W3C's standard layout. A device's others follow.
    pub buttons: u64,
    /// Whether it is a wheel or the like, whose axes need no dead zone.
    pub is_precise: bool,
}

impl Default for Reading {
    fn default() -> Self {
        let axes = std::array::from_fn(|axis| {
            if (4..STANDARD_AXES).contains(&axis) {
                -1.0
            } else {
                0.0
            }
        });
        Self {
            axes,
            buttons: 0,
            is_precise: false,
        }
    }
}

/// A device that is plugged in.
struct Plugged {
    /// Tells it from the others for as long as it stays.
    handle: usize,
    /// The same when it comes back.
    model: String,
    reading: Reading,
}

pub struct Gamepads {
    system: system::System,
    slots: Slots,
}

impl Gamepads {
    pub fn new() -> Self {
        Self {
            system: system::System::new(),
            slots: Slots::default(),
        }
    }

    /// One reading for each of so many players, and a bit for each `Button` that is touched.
    pub fn read(&mut self, people: usize) -> (Vec<Reading>, u8) {
        let mut readings = self.slots.assign(&self.system.read(), people);
        let touch = self.system.add_touch(&mut readings[0]);
        (readings, touch)
    }
}

/// For each player, the handle of their device while it is there, and its model.
#[derive(Default)]
struct Slots(Vec<(Option<usize>, String)>);

impl Slots {
    fn assign(&mut self, plugged: &[Plugged], people: usize) -> Vec<Reading> {
        let find = |(handle, model): &(Option<usize>, String)| {
            plugged
                .iter()
                .find(|it| Some(it.handle) == *handle && it.model == *model)
        };
        self.0.resize(people, (None, String::new()));
        for slot in &mut self.0 {
            slot.0 = find(slot).map(|it| it.handle);
        }
        // First those that come back, then each to a player who has had none, then to any who lacks one.
        let claims: [fn(&str, &str) -> bool; 3] = [
            |had, model| had == model,
            |had, _| had.is_empty(),
            |_, _| true,
        ];
        for (claims, device) in claims
            .iter()
            .flat_map(|claims| plugged.iter().map(move |it| (claims, it)))
        {
            if self
                .0
                .iter()
                .all(|(handle, _)| *handle != Some(device.handle))
                && let Some(slot) = self
                    .0
                    .iter_mut()
                    .find(|(handle, had)| handle.is_none() && claims(had, &device.model))
            {
                *slot = (Some(device.handle), device.model.clone());
            }
        }
        self.0
            .iter()
            .map(|slot| find(slot).map_or_else(Reading::default, |it| it.reading))
            .collect()
    }
}

#[test]
fn each_gamepad_keeps_its_player() {
    let mut slots = Slots::default();
    let mut buttons = |plugged: &[(usize, &str, u64)]| {
        let device = |&(handle, model, buttons): &(_, &str, _)| Plugged {
            handle,
            model: model.into(),
            reading: Reading {
                buttons,
                ..Reading::default()
            },
        };
        Vec::from_iter(
            slots
                .assign(&Vec::from_iter(plugged.iter().map(device)), 2)
                .iter()
                .map(|it| it.buttons),
        )
    };
    assert_eq!(buttons(&[(0, "stick", 1), (1, "pad", 2)]), [1, 2]);
    assert_eq!(buttons(&[(1, "pad", 2)]), [0, 2]);
    assert_eq!(buttons(&[]), [0, 0]);
    assert_eq!(buttons(&[(0, "pad", 2)]), [0, 2]);
    assert_eq!(buttons(&[(0, "pad", 2), (5, "wheel", 3)]), [3, 2]);
}
