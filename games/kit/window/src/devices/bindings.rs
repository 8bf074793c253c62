//! Which keys and gamepad buttons do what, and how a player changes that.

use std::collections::BTreeMap;

use instep_peer::platform;
use serde::{Deserialize, Serialize};

use super::buffer::Action;

const SETTING: &str = "controls-1";
/// The names of a gamepad's buttons, in the W3C's standard order.
#[rustfmt::skip]
pub const GAMEPAD_BUTTONS: [&str; 16] = [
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

    pub fn of(&self, action: Action) -> &[String] {
        self.0.get(&action).map_or(&[], Vec::as_slice)
    }

    /// Makes `name` the one key, or the one gamepad button, of `action`, and of no other action.
    fn bind(&mut self, action: Action, name: &str) {
        for names in self.0.values_mut() {
            names.retain(|other| other != name);
        }
        let names = self.0.entry(action).or_default();
        names.retain(|other| is_gamepad(other) != is_gamepad(name));
        names.push(name.to_owned());
    }
}

pub fn is_gamepad(name: &str) -> bool {
    GAMEPAD_BUTTONS.contains(&name)
}

/// The bindings of the people at this backend, of which those that were changed are kept for next time.
pub struct Keymap {
    people: usize,
    players: Vec<Bindings>,
}

impl Keymap {
    pub fn load(people: usize) -> Self {
        let mut keymap = Self::standard(people);
        for player in 0..people {
            let stored = platform::setting(&keymap.setting(player));
            match stored.map(|text| serde_json::from_str(&text)) {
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
    fn standard(people: usize) -> Self {
        let keys: &[&str] = if people == 1 {
            &[ALONE]
        } else {
            &[LEFT_HALF, RIGHT_HALF]
        };
        let of = |player: usize| Bindings::with_keys(keys.get(player).unwrap_or(&""));
        Self {
            people,
            players: (0..people).map(of).collect(),
        }
    }

    pub fn players(&self) -> &[Bindings] {
        &self.players
    }

    pub fn bind(&mut self, player: usize, action: Action, name: &str) -> anyhow::Result<()> {
        self.players[player].bind(action, name);
        self.store(player)
    }

    pub fn reset(&mut self) -> anyhow::Result<()> {
        *self = Self::standard(self.people);
        (0..self.people).try_for_each(|player| self.store(player))
    }

    fn store(&self, player: usize) -> anyhow::Result<()> {
        let text = serde_json::to_string_pretty(&self.players[player])?;
        platform::store_setting(&self.setting(player), &text)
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
    fn a_key_moves_to_its_new_action_and_leaves_the_gamepad_alone() {
        let mut bindings = Bindings::with_keys(ALONE);
        bindings.bind(Action::A, "W");
        assert_eq!(bindings.of(Action::A), ["PadSouth", "W"]);
        assert_eq!(bindings.of(Action::Up), ["Up", "PadUp"]);
    }

    #[test]
    fn two_players_share_no_key() {
        let right: Vec<_> = RIGHT_HALF.split(' ').collect();
        assert!(LEFT_HALF.split(' ').all(|key| !right.contains(&key)));
    }
}
