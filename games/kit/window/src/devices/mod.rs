//! The keyboard and gamepads of the people at this screen.

mod bindings;
mod buffer;
mod gamepads;

use instep_core::Pad;
use macroquad::input::{KeyCode, get_keys_down, get_keys_pressed};

pub use self::bindings::is_gamepad;
use self::bindings::{GAMEPAD_BUTTONS, Keymap};
pub use self::buffer::Action;
use self::buffer::InputBuffer;
use self::gamepads::Gamepads;

#[derive(Clone, Default)]
struct Player {
    buffer: InputBuffer,
    last_buttons: u32,
    /// The names of the keys, and of this player's gamepad's buttons, pressed since the last frame.
    pressed: Vec<String>,
}

pub struct Devices {
    pub keymap: Keymap,
    gamepads: Gamepads,
    players: Vec<Player>,
}

impl Devices {
    pub fn new(people: usize) -> Self {
        Self {
            keymap: Keymap::load(people),
            gamepads: Gamepads::new(),
            players: vec![Player::default(); people],
        }
    }

    /// Reads every device. Call it once a frame.
    pub fn poll(&mut self) {
        let name = |key: KeyCode| format!("{key:?}");
        let keys_down: Vec<_> = get_keys_down().into_iter().map(name).collect();
        let keys_pressed: Vec<_> = get_keys_pressed().into_iter().map(name).collect();
        let players = self.players.iter_mut().zip(self.keymap.players());
        for (index, (player, bindings)) in players.enumerate() {
            let gamepad = self.gamepads.read(index).unwrap_or_default();
            let fresh = gamepad.buttons & !player.last_buttons;
            player.last_buttons = gamepad.buttons;
            player.pressed = [keys_pressed.clone(), button_names(fresh)].concat();
            let down = [keys_down.clone(), button_names(gamepad.buttons)].concat();
            for action in Action::ALL {
                let any_in =
                    |names: &[String]| bindings.of(action).iter().any(|name| names.contains(name));
                player
                    .buffer
                    .note(action, any_in(&down), any_in(&player.pressed));
            }
            player.buffer.note_analogue(gamepad.stick, gamepad.triggers);
        }
    }

    /// Forgets what is held and what waits for a tick, as the game is not to see it.
    pub fn release(&mut self) {
        for player in &mut self.players {
            player.buffer = InputBuffer::default();
        }
    }

    /// A key, or a button of this player's gamepad, that was just pressed.
    pub fn pressed(&self, player: usize) -> Option<&str> {
        self.players[player].pressed.first().map(String::as_str)
    }

    /// The pad of a player for the next tick.
    pub fn tick(&mut self, player: usize) -> Pad {
        self.players[player].buffer.tick()
    }
}

fn button_names(buttons: u32) -> Vec<String> {
    let names = GAMEPAD_BUTTONS.into_iter().zip(0..);
    let down = names.filter(|(_, bit)| buttons >> bit & 1 == 1);
    down.map(|(name, _)| name.to_owned()).collect()
}
