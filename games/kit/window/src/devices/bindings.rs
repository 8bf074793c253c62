//! Which keys and gamepad buttons do what, and how a player changes that.

use std::collections::BTreeMap;

use instep_peer::platform;
use instep_view::backend::{AXES, past_dead_zone};
use serde::{Deserialize, Serialize};

use super::buffer::Action;
use super::gamepads::Reading;
use super::keyboard::Keyboard;

/// Its keys are places. Those of `controls-1` are miniquad's names, which on X11 are labels.
const SETTING: &str = "controls-2";
/// The names of a gamepad's buttons, in the W3C's standard order.
#[rustfmt::skip]
const GAMEPAD_BUTTONS: [&str; 16] = [
    "PadSouth", "PadEast", "PadWest", "PadNorth", "PadL1", "PadR1", "PadL2", "PadR2", "PadSelect",
    "PadStart", "PadL3", "PadR3", "PadUp", "PadDown", "PadLeft", "PadRight",
];

// Defaults, in the order of `Action::ALL`.
const ALONE: &str = "Up/W Down/S Left/A Right/D J K L Space U I Backspace Enter Q E";
const LEFT_HALF: &str = "W S A D F G H Space R T Key1 Key2 Q E";
const RIGHT_HALF: &str = "Up Down Left Right J K L Semicolon U I Backspace Enter O P";
const GAMEPAD: &str = "PadUp PadDown PadLeft PadRight PadSouth PadEast PadWest PadNorth PadL1 PadR1 PadSelect PadStart";

/// The names of the keys and buttons that stand for each action of one player.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct Bindings(BTreeMap<Action, Vec<String>>);

impl Bindings {
    fn with_keys(keys: &str) -> Self {
        let mut bindings = Self::default();
        for list in [keys, GAMEPAD] {
            for (action, names) in Action::ALL.into_iter().zip(list.split_whitespace()) {
                let bound = bindings.0.entry(action).or_default();
                bound.extend(names.split('/').map(str::to_owned));
            }
        }
        bindings
    }

    fn renamed(mut self, new_name: impl Fn(&str) -> Option<&'static str>) -> Self {
        for name in self.0.values_mut().flatten() {
            *name = new_name(name).unwrap_or(name).to_owned();
        }
        self
    }

    pub fn of(&self, action: Action) -> &[String] {
        self.0.get(&action).map_or(&[], Vec::as_slice)
    }

    /// How far an axis of `gamepad` works `action`, from 0 to 1. The left stick and the triggers do
    /// their usual work, unless they or that work are bound otherwise.
    pub fn pull(&self, action: Action, gamepad: &Reading) -> f32 {
        let usual = || {
            let usual = Axis::named(match action {
                Action::Up => "Axis1+",
                Action::Down => "Axis1-",
                Action::Left => "Axis0-",
                Action::Right => "Axis0+",
                Action::LeftTrigger => "Pedal4+",
                Action::RightTrigger => "Pedal5+",
                _ => return None,
            })?;
            let mut bound = self
                .0
                .values()
                .flatten()
                .filter_map(|name| Axis::named(name));
            let overlaps =
                |it: Axis| it.number == usual.number && (it.is_pedal || it.sign == usual.sign);
            (!bound.any(overlaps)).then_some(usual)
        };
        let axis = self
            .of(action)
            .iter()
            .find_map(|name| Axis::named(name))
            .or_else(usual);
        axis.map_or(
            0.0,
            |Axis {
                 number,
                 sign,
                 is_pedal,
             }| match gamepad.axes[number] * sign {
                value if is_pedal => (value + 1.0) / 2.0,
                value if gamepad.is_precise => value.max(0.0),
                value => past_dead_zone(value).max(0.0),
            },
        )
    }

    /// Makes `name` the one key, the one gamepad button or the one axis of `action`. Gives the one that
    /// it replaces.
    fn bind(&mut self, action: Action, name: &str) -> Option<String> {
        let kind = |name: &str| (is_gamepad(name), Axis::named(name).is_some());
        let names = self.0.entry(action).or_default();
        let replaced = Vec::from_iter(names.extract_if(.., |other| kind(other) == kind(name)));
        names.push(name.to_owned());
        replaced.into_iter().rfind(|other| other != name)
    }

    /// Has every action but `except` that `name` works take `other` in its place.
    fn give_up(&mut self, name: &str, other: Option<&String>, except: Option<Action>) {
        for (_, names) in self.0.iter_mut().filter(|it| Some(*it.0) != except) {
            if let Some(at) = names.iter().position(|it| it == name) {
                names.remove(at);
                names.extend(other.cloned());
            }
        }
    }
}

/// `Axis3+` is an axis from its middle to one end, and `Pedal3+` from one end to the other.
#[derive(Clone, Copy)]
struct Axis {
    number: usize,
    sign: f32,
    is_pedal: bool,
}

impl Axis {
    fn named(name: &str) -> Option<Self> {
        let rest = name.strip_prefix("Axis").or(name.strip_prefix("Pedal"))?;
        Some(Self {
            number: rest
                .strip_suffix(['+', '-'])?
                .parse()
                .ok()
                .filter(|it| *it < AXES)?,
            sign: if rest.ends_with('+') { 1.0 } else { -1.0 },
            is_pedal: name.starts_with('P'),
        })
    }
}

/// The name of an axis that has come a long way from `rest`.
pub fn axis_moved(rest: &[f32; AXES], now: &[f32; AXES]) -> Option<String> {
    let number = (0..AXES).find(|&it| (now[it] - rest[it]).abs() > 0.6)?;
    let kind = if rest[number].abs() > 0.8 {
        "Pedal"
    } else {
        "Axis"
    };
    Some(format!(
        "{kind}{number}{}",
        if now[number] > rest[number] { '+' } else { '-' }
    ))
}

pub fn button_names(buttons: u64) -> Vec<String> {
    let name = |bit: usize| {
        GAMEPAD_BUTTONS
            .get(bit)
            .map_or_else(|| format!("Pad{bit}"), |it| (*it).to_owned())
    };
    (0..64)
        .filter(|bit| buttons >> bit & 1 == 1)
        .map(name)
        .collect()
}

pub fn is_gamepad(name: &str) -> bool {
    name.starts_with("Pad") || Axis::named(name).is_some()
}

/// The bindings of the people at this screen, of which those that were changed are kept for this game.
pub struct Keymap {
    pub game: &'static str,
    people: usize,
    players: Vec<Bindings>,
}

impl Keymap {
    pub fn load(game: &'static str, people: usize, keyboard: &Keyboard) -> Self {
        let mut keymap = Self::standard(game, people);
        for player in 0..people {
            let setting = keymap.setting(player);
            let read = |setting: &str| {
                platform::setting(setting)
                    .map(|text| serde_json::from_slice::<Bindings>(text.as_bytes()))
            };
            let first = || {
                read(&setting.replace(SETTING, "controls-1"))
                    .map(|it| Ok(it?.renamed(|name| keyboard.place(name))))
            };
            // Those that were kept for all games hold until a game has its own.
            match (read(&format!("{setting}.{game}")).or_else(|| read(&setting))).or_else(first) {
                Some(Ok(bindings)) => keymap.players[player] = bindings,
                Some(Err(error)) => instep_peer::note!(
                    "warning: using the standard controls, as the stored ones are damaged: {error}"
                ),
                None => {}
            }
        }
        keymap
    }

    /// Two people share the keyboard; more need gamepads.
    fn standard(game: &'static str, people: usize) -> Self {
        let keys: &[&str] = if people == 1 {
            &[ALONE]
        } else {
            &[LEFT_HALF, RIGHT_HALF]
        };
        let of = |player: usize| Bindings::with_keys(keys.get(player).unwrap_or(&""));
        Self {
            game,
            people,
            players: (0..people).map(of).collect(),
        }
    }

    pub fn players(&self) -> &[Bindings] {
        &self.players
    }

    pub fn bind(&mut self, player: usize, action: Action, name: &str) -> anyhow::Result<()> {
        self.swap(player, action, name);
        self.store()
    }

    /// Whatever had `name` gets what `action` had. All share the keyboard, and each has a gamepad.
    fn swap(&mut self, player: usize, action: Action, name: &str) {
        let replaced = self.players[player].bind(action, name);
        for (other, bindings) in self.players.iter_mut().enumerate() {
            if other == player || !is_gamepad(name) {
                bindings.give_up(name, replaced.as_ref(), (other == player).then_some(action));
            }
        }
    }

    pub fn reset(&mut self) -> anyhow::Result<()> {
        *self = Self::standard(self.game, self.people);
        self.store()
    }

    fn store(&self) -> anyhow::Result<()> {
        self.players
            .iter()
            .enumerate()
            .try_for_each(|(player, bindings)| {
                let text = serde_json::to_string_pretty(bindings)?;
                platform::store_setting(&format!("{}.{}", self.setting(player), self.game), &text)
            })
    }

    fn setting(&self, player: usize) -> String {
        match self.people {
            1 => format!("{SETTING}-alone"),
            _ => format!("{SETTING}-player-{}", player + 1),
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_key_in_use_is_swapped_also_between_players() {
        let mut keymap = Keymap::standard("a", 2);
        keymap.swap(0, Action::A, "W");
        keymap.swap(0, Action::B, "K");
        keymap.swap(1, Action::A, "PadEast");
        let [first, second] = keymap.players() else {
            unreachable!()
        };
        assert_eq!(first.of(Action::A), ["PadSouth", "W"]);
        assert_eq!(first.of(Action::Up), ["PadUp", "F"]);
        assert_eq!(first.of(Action::B), ["PadEast", "K"]);
        assert_eq!(second.of(Action::B), ["G", "PadSouth"]);
    }

    #[test]
    fn a_wheel_and_its_pedals_are_bound_by_moving_them() {
        let (mut bindings, mut wheel) = (Bindings::with_keys(ALONE), Reading::default());
        (wheel.axes[0], wheel.axes[1]) = (0.1, 1.0);
        assert_eq!(
            [Action::Right, Action::Up].map(|it| bindings.pull(it, &wheel)),
            [0.0, 1.0]
        );
        let rest = wheel.axes;
        (wheel.is_precise, wheel.axes[1]) = (true, 0.0);
        bindings.bind(
            Action::RightTrigger,
            &axis_moved(&rest, &wheel.axes).unwrap(),
        );
        assert_eq!(bindings.of(Action::RightTrigger), ["E", "Pedal1-"]);
        let pulls = |wheel: &Reading| {
            [Action::Right, Action::Up, Action::RightTrigger].map(|it| bindings.pull(it, wheel))
        };
        assert_eq!(pulls(&wheel), [0.1, 0.0, 0.5]);
        assert_eq!(
            pulls(&Reading {
                axes: rest,
                ..wheel
            }),
            [0.1, 0.0, 0.0]
        );
    }

    #[test]
    fn two_players_share_no_key() {
        let right: Vec<_> = RIGHT_HALF.split(' ').collect();
        assert!(LEFT_HALF.split(' ').all(|key| !right.contains(&key)));
    }
}
