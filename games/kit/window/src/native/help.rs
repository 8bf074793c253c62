//! The screen behind Esc.

use instep_view::{
    Area, Button, KeyCode, MouseButton, SCREEN, fill, is_key_pressed, is_mouse_button_pressed,
    mouse, outline, point, rounded, text,
};

use super::overlay::{ACCENT, FAINT, PANEL, button, fitted};
use crate::controls::named_actions;
use crate::devices::{Action, Devices};
use crate::overlay::LEAVE;
use crate::{Error, Volumes, Window};

const TABLE_X: f32 = 690.0;
const ROW_HEIGHT: f32 = 32.0;
/// How many players' controls fit side by side.
const COLUMNS: usize = 2;

/// The menu: how to play, the volumes and the controls. In a page it is the page's own.
#[derive(Debug, Default)]
pub struct Help {
    /// Whether a frame has shown it, so that the key that opened it does not close it.
    was_shown: bool,
    /// The player and action that the next key goes to.
    asking: Option<(usize, Action)>,
    first_column: usize,
    /// The item that keys and gamepads are at, in the order drawn, and how many have been drawn.
    cursor: usize,
    items: usize,
    is_pressed: bool,
}

impl Help {
    /// Shows it. Tells whether it stays open.
    pub fn show(&mut self, window: &Window) -> bool {
        let is_escaped = is_key_pressed(KeyCode::Escape) || is_key_pressed(KeyCode::F1);
        let is_heeded = std::mem::replace(&mut self.was_shown, true) && self.asking.is_none();
        let pad = if is_heeded {
            window.pressed(0)
        } else {
            Default::default()
        };
        let (right, up) = pad.direction();
        self.cursor =
            (self.cursor as i32 + right - up).rem_euclid(self.items.max(1) as i32) as usize;
        (self.items, self.is_pressed) = (0, pad.down(Button::A) || pad.down(Button::Start));
        self.asking.take_if(|_| is_escaped);
        window.0.screen.borrow_mut().is_covered = true;
        fill(SCREEN, PANEL.with_alpha(0.94));
        let is_back = self.button("Back", 0);
        if let Err(error) = self.draw(window) {
            window.tell(error);
        }
        !(is_back || is_heeded && (is_escaped || pad.down(Button::B)))
    }

    /// Counts an item, marks it if the cursor is there, and tells whether it is chosen.
    fn item(&mut self, area: Area) -> bool {
        if area.contains(mouse()) && is_mouse_button_pressed(MouseButton::Left) {
            (self.cursor, self.is_pressed) = (self.items, true);
        }
        self.items += 1;
        if self.cursor + 1 == self.items {
            outline(area, 2.0, ACCENT);
        }
        self.cursor + 1 == self.items && self.is_pressed
    }

    /// Six to a row, from the foot of the screen up.
    fn button(&mut self, label: &str, slot: usize) -> bool {
        let (column, row) = ((slot % 6) as f32, (slot / 6) as f32);
        let area = Area::new(60.0 + 196.0 * column, 660.0 - 46.0 * row, 184.0, 38.0);
        button(label, area);
        self.item(area)
    }

    fn draw(&mut self, window: &Window) -> Result<(), Error> {
        let game = &window.0.info;
        text(game.title, 48.0).draw(point(60.0, 70.0));
        fitted(game.about, 18.0, 600.0)
            .color(FAINT)
            .draw(point(60.0, 122.0));
        fitted(game.help, 20.0, 600.0).draw(point(60.0, 170.0));
        let keys =
            "Esc  this screen     Tab  ping and lag     F4  copy the link     F11  full screen";
        text(keys, 16.0).color(FAINT).draw(point(60.0, 540.0));
        let Volumes { music, effects } = window.volumes();
        let [effects, music] =
            [("Sound", effects, 1), ("Music", music, 2)].map(|(name, volume, slot)| {
                match self.button(
                    &format!("{name}: {}%", (volume * 100.0).round() as u8),
                    slot,
                ) {
                    true if volume == 0.0 => 1.0,
                    true => (volume - 0.25).max(0.0),
                    false => volume,
                }
            });
        if window.volumes() != (Volumes { music, effects }) {
            window.set_volumes(Volumes { music, effects })?;
        }
        let (overlay, devices) = (
            window.0.overlay.borrow(),
            &mut *window.0.devices.borrow_mut(),
        );
        if let Some((player, action)) = self.asking
            && let Some(bound) = devices.rebind(player, action)
        {
            self.asking = None;
            bound?;
        }
        if self.button("Standard controls", 3) {
            devices.keymap.reset()?;
        }
        let people = devices.keymap.players().len();
        if people > COLUMNS && self.button("Other players", 4) {
            self.first_column = (self.first_column + COLUMNS) % people.next_multiple_of(COLUMNS);
        }
        if overlay.can_leave && self.button("Leave the match", 5) {
            window.0.screen.borrow_mut().clicked = Some(LEAVE.into());
        }
        for (offer, slot) in overlay.offers.iter().zip(6..) {
            if self.button(&format!("{} ({})", offer.label, offer.key), slot) {
                window.0.screen.borrow_mut().clicked = Some(offer.key.clone());
            }
        }
        self.draw_controls(&named_actions(game), devices);
        Ok(())
    }

    fn draw_controls(&mut self, actions: &[(Action, String)], devices: &mut Devices) {
        let row_y = |row: usize| 120.0 + ROW_HEIGHT * row as f32;
        text("Choose a control to change it", 16.0)
            .color(FAINT)
            .draw(point(TABLE_X, 54.0));
        for (row, (_, name)) in actions.iter().enumerate() {
            (fitted(name, 17.0, 125.0).color(FAINT)).draw(point(TABLE_X, row_y(row)));
        }
        for player in (self.first_column..devices.keymap.players().len()).take(COLUMNS) {
            let x = TABLE_X + 130.0 + 220.0 * (player % COLUMNS) as f32;
            text(format!("Player {}", player + 1), 17.0)
                .color(ACCENT)
                .draw(point(x + 8.0, 88.0));
            for (row, &(action, _)) in actions.iter().enumerate() {
                let cell = Area::new(x, row_y(row) - 14.0, 210.0, 28.0);
                let is_asked = self.asking == Some((player, action));
                if is_asked || cell.contains(mouse()) {
                    rounded(cell, 6.0, ACCENT.with_alpha(0.35));
                }
                if self.item(cell) {
                    self.asking = Some((player, action));
                    devices.note_rest(player);
                }
                let label = match is_asked {
                    true => "Press or move something".to_owned(),
                    false => devices.labels(player, action),
                };
                fitted(&label, 17.0, 196.0).draw(point(x + 8.0, row_y(row)));
            }
        }
    }
}
