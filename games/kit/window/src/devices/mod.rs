//! The keyboard and gamepads of the people at this screen.

mod bindings;
mod buffer;
mod gamepads;
mod keyboard;

use instep_core::{Opposites, Pad};
use instep_view::backend::AXES;

pub use self::bindings::is_gamepad;
use self::bindings::{Keymap, axis_moved, button_names};
pub use self::buffer::Action;
use self::buffer::InputBuffer;
use self::gamepads::{Gamepads, Reading};
use self::keyboard::Keyboard;

#[derive(Clone, Default)]
struct Player {
    buffer: InputBuffer,
    gamepad: Reading,
    /// Its axes when the player was asked to move one.
    rest: [f32; AXES],
    /// The names of the keys, and of this player's gamepad's buttons, pressed since the last frame.
    touched: Vec<String>,
    /// For each action, whether it is down, and whether it was pressed since the last frame.
    actions: [(bool, bool); Action::ALL.len()],
}

pub struct Devices {
    pub keymap: Keymap,
    keyboard: Keyboard,
    gamepads: Gamepads,
    opposites: Opposites,
    players: Vec<Player>,
    /// Whether a match has taken what was pressed in this frame.
    is_kept: bool,
}

impl Devices {
    /// For one person.
    pub fn new(opposites: Opposites) -> Self {
        let keyboard = Keyboard::new();
        Self {
            keymap: Keymap::load(1, &keyboard),
            keyboard,
            gamepads: Gamepads::new(),
            opposites,
            players: vec![Player::default()],
            is_kept: false,
        }
    }

    /// What was pressed so far is for no match that starts now.
    pub fn set_people(&mut self, people: usize) {
        self.keymap = Keymap::load(people.max(1), &self.keyboard);
        self.players.resize(people.max(1), Player::default());
        self.release();
    }

    /// Reads every device. Call it once a frame.
    pub fn poll(&mut self) {
        if !std::mem::take(&mut self.is_kept) {
            self.release();
        }
        let [keys_down, keys_pressed] = self.keyboard.read();
        let readings = self.gamepads.read(self.players.len());
        for ((player, bindings), gamepad) in self
            .players
            .iter_mut()
            .zip(self.keymap.players())
            .zip(readings)
        {
            let before = std::mem::replace(&mut player.gamepad, gamepad);
            player.touched = [
                keys_pressed.clone(),
                button_names(gamepad.buttons & !before.buttons),
            ]
            .concat();
            let down = [keys_down.clone(), button_names(gamepad.buttons)].concat();
            let pulls = Action::ALL.map(|action| bindings.pull(action, &gamepad));
            for (action, pull) in Action::ALL.into_iter().zip(pulls) {
                let any_in =
                    |names: &[String]| bindings.of(action).iter().any(|name| names.contains(name));
                let (is_down, is_pressed) = (any_in(&down), any_in(&player.touched));
                let is_pulled = pull > 0.5;
                let is_newly_pulled = is_pulled && bindings.pull(action, &before) <= 0.5;
                let both = (is_down || is_pulled, is_pressed || is_newly_pulled);
                player.actions[action as usize] = both;
                let (is_down, is_pressed) = if action.is_analogue() {
                    (is_down, is_pressed)
                } else {
                    both
                };
                player.buffer.note(action, is_down, is_pressed);
            }
            let [up, down, left, right, .., left_trigger, right_trigger] = pulls;
            player
                .buffer
                .note_analogue([right - left, up - down], [left_trigger, right_trigger]);
        }
    }

    /// Keeps what is held and pressed for the next ticks. A frame that does not say so is a menu's, and
    /// the game never sees it.
    pub fn keep(&mut self) {
        self.is_kept = true;
    }

    fn release(&mut self) {
        for player in &mut self.players {
            player.buffer = InputBuffer::default();
        }
    }

    /// What a player has pressed since the last frame.
    pub fn pressed(&self, player: usize) -> Pad {
        let mut once = InputBuffer::default();
        let actions = self
            .players
            .get(player)
            .into_iter()
            .flat_map(|it| it.actions);
        (Action::ALL.into_iter().zip(actions))
            .for_each(|(action, (_, it))| once.note(action, it, it));
        once.tick(Opposites::Neutral)
    }

    /// From now on, [`touched`](Self::touched) names an axis that is far from where it is now.
    pub fn note_rest(&mut self, player: usize) {
        self.players[player].rest = self.players[player].gamepad.axes;
    }

    /// A key, or a button or an axis of this player's gamepad, that was just pressed or moved.
    pub fn touched(&self, player: usize) -> Option<String> {
        let Player {
            touched,
            rest,
            gamepad,
            ..
        } = &self.players[player];
        // A trigger is a button too, and says more as an axis.
        let is_trigger = |name: &&String| {
            gamepad.axes[4].max(gamepad.axes[5]) > -1.0
                && ["PadL2", "PadR2"].contains(&name.as_str())
        };
        touched
            .iter()
            .find(|it| !is_trigger(it))
            .cloned()
            .or_else(|| axis_moved(rest, &gamepad.axes))
    }

    /// What is printed on the key with this name.
    pub fn label(&self, name: &str) -> String {
        self.keyboard.label(name).unwrap_or_else(|| name.to_owned())
    }

    pub fn axes(&self, player: usize) -> [f32; AXES] {
        self.players
            .get(player)
            .map_or([0.0; AXES], |it| it.gamepad.axes)
    }

    /// The pad of a player for the next tick, and all their axes.
    pub fn tick(&mut self, player: usize) -> (Pad, [f32; AXES]) {
        (
            self.players
                .get_mut(player)
                .map_or(Pad::NEUTRAL, |it| it.buffer.tick(self.opposites)),
            self.axes(player),
        )
    }
}
