//! The keyboard and gamepads of the people at this screen.

mod bindings;
mod buffer;
mod gamepads;
mod keyboard;

use instep_core::{Button, Opposites, Pad};
use instep_view::backend::AXES;

use self::bindings::{Keymap, axis_moved, button_names, is_gamepad};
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

#[derive(Clone, Copy, PartialEq)]
enum Kind {
    Keyboard,
    Gamepad,
    Touch,
}

pub struct Devices {
    pub keymap: Keymap,
    keyboard: Keyboard,
    gamepads: Gamepads,
    opposites: Opposites,
    players: Vec<Player>,
    /// Whether a match has taken what was pressed in this frame.
    is_kept: bool,
    /// What the first player last pressed something on.
    last_used: Kind,
    /// The touch buttons that were down in the last frame.
    touch: u8,
}

impl Devices {
    /// For one person.
    pub fn new(game: &'static str, opposites: Opposites) -> Self {
        let keyboard = Keyboard::new();
        Self {
            keymap: Keymap::load(game, 1, &keyboard),
            keyboard,
            gamepads: Gamepads::new(),
            opposites,
            players: vec![Player::default()],
            is_kept: false,
            last_used: Kind::Keyboard,
            touch: 0,
        }
    }

    /// What was pressed so far is for no match that starts now.
    pub fn set_people(&mut self, people: usize) {
        self.keymap = Keymap::load(self.keymap.game, people.max(1), &self.keyboard);
        self.players.resize(people.max(1), Player::default());
        self.release();
    }

    /// Reads every device. Call it once a frame.
    pub fn poll(&mut self) {
        if !std::mem::take(&mut self.is_kept) {
            self.release();
        }
        let [keys_down, keys_pressed] = self.keyboard.read();
        let (readings, touch) = self.gamepads.read(self.players.len());
        // Touch buttons are labelled with their actions, so no binding comes between.
        let mut touches = [touch, touch & !std::mem::replace(&mut self.touch, touch)];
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
                let button = (action as u8)
                    .checked_sub(Action::A as u8)
                    .filter(|_| !action.is_analogue());
                let [is_held, is_tapped] =
                    touches.map(|bits| button.is_some_and(|bit| bits >> bit & 1 == 1));
                let (is_down, is_pressed) = (
                    any_in(&down) || is_held,
                    any_in(&player.touched) || is_tapped,
                );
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
            touches = [0; 2];
        }
        self.last_used = match self.players[0].touched.first() {
            _ if touch != 0 => Kind::Touch,
            Some(name) if is_gamepad(name) => Kind::Gamepad,
            Some(_) => Kind::Keyboard,
            None => self.last_used,
        };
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

    /// From now on, [`rebind`](Self::rebind) takes an axis that is far from where it is now.
    pub fn note_rest(&mut self, player: usize) {
        self.players[player].rest = self.players[player].gamepad.axes;
    }

    /// Binds to `action` what this player has just pressed or moved, if anything.
    pub fn rebind(&mut self, player: usize, action: Action) -> Option<anyhow::Result<()>> {
        let name = self.touched(player)?;
        Some(self.keymap.bind(player, action, &name))
    }

    /// A key, or a button or an axis of this player's gamepad, that was just pressed or moved.
    fn touched(&self, player: usize) -> Option<String> {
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

    /// What is printed on the key or button with this name.
    fn label(&self, name: &str) -> String {
        let button = name.strip_prefix("Pad").map(|place| match place {
            "South" => "A",
            "East" => "B",
            "West" => "X",
            "North" => "Y",
            other => other,
        });
        (button.map(|it| format!("Pad {it}")))
            .or_else(|| self.keyboard.label(name))
            .unwrap_or_else(|| name.trim_start_matches("Key").to_owned())
    }

    /// All that works an action for a player, the keys first.
    pub fn labels(&self, player: usize, action: Action) -> String {
        let names = self.keymap.players()[player].of(action).iter();
        let (buttons, keys): (Vec<_>, Vec<_>) = names.partition(|it| is_gamepad(it));
        Vec::from_iter(keys.into_iter().chain(buttons).map(|it| self.label(it))).join(", ")
    }

    /// What the first player presses for `button`, on the device that they last used.
    pub fn prompt(&self, button: Button) -> Option<String> {
        let names = self.keymap.players()[0].of(Action::ALL[Action::A as usize + button as usize]);
        let kind = |name: &str| {
            if is_gamepad(name) {
                Kind::Gamepad
            } else {
                Kind::Keyboard
            }
        };
        Some(self.label(names.iter().find(|it| kind(it) == self.last_used)?))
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
