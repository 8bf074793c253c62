//! The keys and the panel of `--training`.

use instep_core::Journal;
use instep_netcode::Controller;
use instep_peer::{Dummy, LocalMatch};
use instep_view::{Area, CENTER, HEIGHT, KeyCode, WIDTH, fill, is_key_pressed, point, text};

use crate::overlay::{FAINT, Overlay, PANEL};

/// Acts on this frame's keys. Tells whether the world was replaced.
pub fn handle_keys(
    local: &mut LocalMatch,
    controller: &mut dyn Controller,
    journal: &mut dyn Journal,
    overlay: &mut Overlay,
) -> bool {
    if is_key_pressed(KeyCode::F5) {
        local.set_paused(!local.is_paused());
    }
    if is_key_pressed(KeyCode::F6) {
        local.set_paused(true);
        local.step(controller, journal);
    }
    if is_key_pressed(KeyCode::F7) {
        local.save_state();
        overlay.tell("State saved");
    }
    if is_key_pressed(KeyCode::F9) {
        local.set_dummy(match local.dummy() {
            Dummy::Recording => Dummy::Replaying,
            _ => Dummy::Recording,
        });
    }
    if is_key_pressed(KeyCode::F10) {
        local.set_dummy(match local.dummy() {
            Dummy::Still => Dummy::Free,
            Dummy::Free => Dummy::Replaying,
            Dummy::Recording | Dummy::Replaying => Dummy::Still,
        });
    }
    if !is_key_pressed(KeyCode::F8) {
        return false;
    }
    let loaded = local.load_state(journal);
    if !loaded {
        overlay.tell("No state is saved yet; F7 saves one");
    }
    loaded
}

pub fn draw(local: &LocalMatch) {
    let pause = match local.is_paused() {
        true => format!("paused on tick {}", local.picture().current.tick()),
        false => "pause".to_owned(),
    };
    let (record, dummy) = match local.dummy() {
        Dummy::Recording => ("stop recording", "yours"),
        Dummy::Replaying => ("record", "replays"),
        Dummy::Still => ("record", "stands"),
        Dummy::Free => ("record", "plays"),
    };
    let keys = format!(
        "F3 boxes      F5 {pause}      F6 step      F7 save      F8 load      F9 {record}      F10 dummy: {dummy}"
    );
    fill(Area::new(0.0, HEIGHT - 28.0, WIDTH, 28.0), PANEL);
    text(keys, 15.0)
        .centered()
        .color(FAINT)
        .draw(point(CENTER.x, HEIGHT - 14.0));
}
