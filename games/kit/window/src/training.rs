//! The keys and the panel of training.

use instep_core::Journal;
use instep_netcode::Controller;
use instep_peer::{Dummy, LocalMatch};
use instep_view::{Area, CENTER, HEIGHT, KeyCode, WIDTH, fill, is_key_pressed, point, text};

use crate::overlay::{FAINT, PANEL};
use crate::running::Game;
use crate::{Match, Window};

/// F3 for boxes in any match; in training also the keys that pause, step, save, load and direct the
/// dummy, and the bar that lists them.
pub fn training(game: &mut Match) {
    let (window, mut running) = (&game.window, game.running.borrow_mut());
    let reads_keys = running.is_played;
    running.boxes ^= reads_keys && is_key_pressed(KeyCode::F3);
    if !running.setup.options.training {
        return;
    }
    let restored = running.with_players(window, |game, players| {
        let Game::Local(local, journal) = game else {
            return false;
        };
        let restored = reads_keys && handle_keys(local, players, journal, window);
        draw(local);
        restored
    });
    running.restored |= restored == Some(true);
}

/// Acts on this frame's keys. Tells whether the world was replaced.
fn handle_keys(
    local: &mut LocalMatch,
    controller: &mut dyn Controller,
    journal: &mut dyn Journal,
    window: &Window,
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
        window.tell("State saved");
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
        window.tell("No state is saved yet; F7 saves one");
    }
    loaded
}

fn draw(local: &LocalMatch) {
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
