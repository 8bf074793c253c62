//! The screen behind Esc.

use instep_peer::GameInfo;
use instep_view::{
    Area, Button, KeyCode, MouseButton, SCREEN, WHITE, fill, is_key_pressed,
    is_mouse_button_pressed, mouse, point, rounded, text,
};

use crate::devices::{Action, Devices, is_gamepad};
use crate::overlay::{ACCENT, FAINT, PANEL, button};
use crate::{Error, Volumes, Window, platform};

const TABLE_X: f32 = 690.0;
const ROW_HEIGHT: f32 = 32.0;
/// How many players' controls fit side by side.
const COLUMNS: usize = 2;

/// The screen with how to play, the volumes, and the controls, which a click changes.
#[derive(Debug, Default)]
pub struct Help {
    /// Whether a frame has shown it, so that the key that opened it does not close it.
    was_shown: bool,
    /// The player and action that the next key goes to.
    asking: Option<(usize, Action)>,
    first_column: usize,
}

impl Help {
    /// Draws it. Tells whether it stays open.
    pub fn show(&mut self, window: &Window) -> bool {
        let is_closed = is_key_pressed(KeyCode::Escape) || is_key_pressed(KeyCode::F1);
        let is_closed = is_closed || self.asking.is_none() && window.pressed(0).down(Button::B);
        let is_closed = std::mem::replace(&mut self.was_shown, true)
            && is_closed
            && self.asking.take().is_none();
        if let Err(error) = self.draw(window) {
            window.tell(error);
        }
        !(button("Back", Self::slot(0)) || is_closed)
    }

    pub(crate) fn slot(index: u8) -> Area {
        Area::new(60.0 + f32::from(index) * 200.0, 640.0, 184.0, 40.0)
    }

    fn draw(&mut self, window: &Window) -> Result<(), Error> {
        let game = &window.0.info;
        let help = game.help;
        fill(SCREEN, PANEL.with_alpha(0.94));
        text(game.title, 48.0).draw(point(60.0, 70.0));
        let size = 20.0 * (600.0 / text(help, 20.0).width()).min(1.0);
        text(help, size).draw(point(60.0, 140.0));
        let keys = format!(
            "Esc  this screen     Tab  ping and lag     F2  sit or stand     F3  boxes\n{}",
            platform::KEYS
        );
        text(keys, 16.0).color(FAINT).draw(point(60.0, 580.0));
        let Volumes { music, effects } = window.volumes();
        let [effects, music] =
            [("Sound", effects, 1), ("Music", music, 2)].map(|(name, volume, slot)| {
                match button(
                    &format!("{name}: {}%", (volume * 100.0).round() as u8),
                    Self::slot(slot),
                ) {
                    true if volume == 0.0 => 1.0,
                    true => (volume - 0.25).max(0.0),
                    false => volume,
                }
            });
        if window.volumes() != (Volumes { music, effects }) {
            window.set_volumes(Volumes { music, effects })?;
        }
        let devices = &mut *window.0.devices.borrow_mut();
        let people = devices.keymap.players().len();
        self.draw_controls(&named_actions(game), devices);
        if people > COLUMNS && button("Other players", Self::slot(4)) {
            self.first_column = (self.first_column + COLUMNS) % people.next_multiple_of(COLUMNS);
        }
        if button("Standard controls", Self::slot(5)) {
            devices.keymap.reset()?;
        }
        if let Some((player, action)) = self.asking
            && let Some(name) = devices.touched(player)
        {
            self.asking = None;
            devices.keymap.bind(player, action, &name)?;
        }
        Ok(())
    }

    fn draw_controls(&mut self, actions: &[(Action, String)], devices: &mut Devices) {
        let row_y = |row: usize| 140.0 + ROW_HEIGHT * row as f32;
        text("Click a control to change it", 16.0)
            .color(FAINT)
            .draw(point(TABLE_X, 70.0));
        for (row, (_, name)) in actions.iter().enumerate() {
            text(name, 17.0 * (125.0 / text(name, 17.0).width()).min(1.0))
                .color(FAINT)
                .draw(point(TABLE_X, row_y(row)));
        }
        let players = devices.keymap.players().to_vec().into_iter().enumerate();
        for (player, bindings) in players.skip(self.first_column).take(COLUMNS) {
            let x = TABLE_X + 130.0 + 220.0 * (player % COLUMNS) as f32;
            text(format!("Player {}", player + 1), 17.0)
                .color(ACCENT)
                .draw(point(x + 8.0, 108.0));
            for (row, &(action, _)) in actions.iter().enumerate() {
                let cell = Area::new(x, row_y(row) - 14.0, 210.0, 28.0);
                let asking = self.asking == Some((player, action));
                if asking || cell.contains(mouse()) {
                    rounded(cell, 6.0, ACCENT.with_alpha(0.35));
                }
                if cell.contains(mouse()) && is_mouse_button_pressed(MouseButton::Left) {
                    self.asking = Some((player, action));
                    devices.note_rest(player);
                }
                let (of_pad, mut names): (Vec<_>, Vec<_>) =
                    bindings.of(action).iter().partition(|it| is_gamepad(it));
                names.extend(of_pad);
                let label = if asking {
                    "Press or move something".to_owned()
                } else {
                    Vec::from_iter(names.iter().map(|name| devices.label(name))).join(", ")
                };
                text(&label, 17.0 * (196.0 / text(&label, 17.0).width()).min(1.0))
                    .color(WHITE)
                    .draw(point(x + 8.0, row_y(row)));
            }
        }
    }
}

/// The controls that the game uses, with its names for them.
fn named_actions(game: &GameInfo) -> Vec<(Action, String)> {
    let directions = Action::ALL[..4]
        .iter()
        .map(|action| Some(format!("{action:?}")));
    let buttons = Button::ALL.map(|button| game.button_name(button));
    let triggers = [0, 1].map(|side| game.trigger_names().map(|names| names[side].to_owned()));
    (Action::ALL
        .into_iter()
        .zip(directions.chain(buttons).chain(triggers)))
    .filter_map(|(action, name)| Some((action, name?)))
    .collect()
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::test_game::Walk;

    #[test]
    fn a_game_that_names_its_buttons_shows_only_those() {
        let named = named_actions(&GameInfo {
            buttons: &[(Button::Start, "Rest"), (Button::B, "Hop")],
            ..GameInfo::of::<Walk>()
        });
        assert_eq!(
            named[4..],
            [(Action::B, "Hop".into()), (Action::Start, "Rest".into())]
        );
        let all = named_actions(&GameInfo::of::<Walk>());
        assert_eq!(all.len(), Action::ALL.len());
        assert!(
            all[..12]
                .iter()
                .all(|(action, name)| format!("{action:?}") == *name)
        );
    }
}
