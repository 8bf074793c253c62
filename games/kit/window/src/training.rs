//! The keys and the panel of training.

use instep_core::Journal;
use instep_netcode::Controller;
use instep_peer::{Dummy, LocalMatch};
use instep_view::{Area, CENTER, HEIGHT, KeyCode, WIDTH, fill, is_key_pressed, point, text};

use crate::overlay::{FAINT, PANEL};
use crate::running::Game;
use crate::setup::Place;
use crate::{Match, Window};

/// F3 for boxes in any match; in training also the keys that pause, step, save, load and direct the
/// dummy, and the bar that lists them. A recording that was taken over has those too, but no dummy.
pub fn training(game: &mut Match) {
    let (window, mut running) = (&game.window, game.running.borrow_mut());
    let reads_keys = running.is_played;
    running.boxes ^= reads_keys && is_key_pressed(KeyCode::F3);
    if !running.setup.options.training && !matches!(running.setup.place, Place::TakenOver(_)) {
        return;
    }
    running.with_players(window, |game, players| {
        if let Game::Local(local, journal) = game {
            if reads_keys {
                handle_keys(local, players, journal, window);
            }
            draw(local);
        }
    });
    drop(running);
    if reads_keys && is_key_pressed(KeyCode::F8) && !game.try_again() {
        game.window.tell("No state is saved yet; F7 saves one");
    }
}

fn handle_keys(
    local: &mut LocalMatch,
    controller: &mut dyn Controller,
    journal: &mut dyn Journal,
    window: &Window,
) {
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
    let rest = match local.recorded_through() {
        Some(last) if local.picture().current.tick() > last => {
            "try again: the recording is over".into()
        }
        Some(_) => "try again".into(),
        None => format!("load      F9 {record}      F10 dummy: {dummy}"),
    };
    let keys = format!("F3 boxes      F5 {pause}      F6 step      F7 save      F8 {rest}");
    fill(Area::new(0.0, HEIGHT - 28.0, WIDTH, 28.0), PANEL);
    text(keys, 15.0)
        .centered()
        .color(FAINT)
        .draw(point(CENTER.x, HEIGHT - 14.0));
}
