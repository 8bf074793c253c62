//! The volumes and controls of the page's menu. The other side of each call is in the server's `site/menu.js`.

use wasm_bindgen::prelude::*;

use crate::controls::named_actions;
use crate::{Error, Volumes, Window};

#[wasm_bindgen(js_namespace = instepPage)]
extern "C" {
    #[wasm_bindgen(js_name = openMenu)]
    fn open_menu();
    #[wasm_bindgen(js_name = isMenuOpen)]
    pub(crate) fn is_menu_open() -> bool;
    /// Takes JSON: the volumes in percent, and for each action its name and each player's keys.
    #[wasm_bindgen(js_name = showControls)]
    fn show_controls(controls: &str);
    /// The player and the row that the next key goes to, for as long as the menu waits for one.
    fn rebinding() -> Option<Vec<u8>>;
    fn rebound();
    /// Those of music and effects in percent, if they were changed since the last call.
    #[wasm_bindgen(js_name = takeVolumes)]
    fn take_volumes() -> Option<Vec<u8>>;
    /// Whether the standard controls were asked for since the last call.
    #[wasm_bindgen(js_name = takeReset)]
    fn take_reset() -> bool;
}

/// The menu: how to play, the volumes and the controls. In a page it is the page's own.
#[derive(Debug, Default)]
pub struct Help {
    was_shown: bool,
}

impl Help {
    /// Shows it. Tells whether it stays open.
    pub fn show(&mut self, _window: &Window) -> bool {
        if !std::mem::replace(&mut self.was_shown, true) {
            open_menu();
        }
        is_menu_open()
    }
}

#[derive(Default)]
pub struct Menu {
    was_rebinding: bool,
}

impl Menu {
    pub fn serve(&mut self, window: &Window) -> Result<(), Error> {
        if let Some(&[music, effects]) = take_volumes().as_deref() {
            let [music, effects] = [music, effects].map(|percent| f32::from(percent) / 100.0);
            window.set_volumes(Volumes { music, effects })?;
        }
        if !is_menu_open() {
            self.was_rebinding = false;
            return Ok(());
        }
        let (actions, devices) = (
            named_actions(&window.0.info),
            &mut *window.0.devices.borrow_mut(),
        );
        if take_reset() {
            devices.keymap.reset()?;
        }
        let (asked, people) = (rebinding(), devices.keymap.players().len());
        if let Some(&[player, row]) = asked.as_deref()
            && let Some(&(action, _)) = actions.get(usize::from(row))
            && usize::from(player) < people
        {
            if !self.was_rebinding {
                devices.note_rest(player.into());
            }
            if let Some(bound) = devices.rebind(player.into(), action) {
                rebound();
                bound?;
            }
        }
        self.was_rebinding = asked.is_some();
        let row = |(action, name)| {
            let keys = (0..people).map(|player| devices.labels(player, action));
            Vec::from_iter([name].into_iter().chain(keys))
        };
        let Volumes { music, effects } = window.volumes();
        let volumes = [music, effects].map(|it| (it * 100.0).round() as u8);
        show_controls(&serde_json::to_string(&(
            volumes,
            Vec::from_iter(actions.into_iter().map(row)),
        ))?);
        Ok(())
    }
}
