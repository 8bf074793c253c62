//! The keys and buttons of training.

use instep_core::Journal;
use instep_netcode::Controller;
use instep_peer::{Dummy, LocalMatch, Place};
use instep_view::KeyCode;

use crate::running::Game;
use crate::{Match, Window};

/// F3 for boxes in any match; in training also the keys and buttons that pause, step, save, load and
/// direct the dummy. A recording that was taken over has those too, but no dummy.
pub fn training(game: &mut Match) {
    let (window, mut running) = (&game.window, game.running.borrow_mut());
    let is_training =
        running.setup.options.training || matches!(running.setup.place, Place::TakenOver(_));
    let boxes = if running.boxes {
        "Hide boxes"
    } else {
        "Show boxes"
    };
    running.boxes ^= window.offer(KeyCode::F3, boxes, is_training);
    running.with_players(window, |running, players| {
        let Some(Game::Local(local, journal)) = running.game.as_mut().filter(|_| is_training)
        else {
            return;
        };
        direct(local, players, journal, window);
        let load = match local.recorded_through() {
            Some(last) if local.picture().current.tick() > last => {
                "The recording is over: try again"
            }
            Some(_) => "Try again",
            None => "Load",
        };
        let wants_load = window.offer(KeyCode::F8, load, true);
        if local.recorded_through().is_none() {
            direct_dummy(local, window);
        }
        if wants_load && !running.try_again() {
            window.tell("No state is saved yet; F7 saves one");
        }
    });
}

fn direct(
    local: &mut LocalMatch,
    players: &mut dyn Controller,
    journal: &mut dyn Journal,
    window: &Window,
) {
    let pause = match local.is_paused() {
        true => format!("Paused on {}", local.picture().current.tick()),
        false => "Pause".to_owned(),
    };
    if window.offer(KeyCode::F5, &pause, true) {
        local.set_paused(!local.is_paused());
    }
    if window.offer(KeyCode::F6, "Step", true) {
        local.set_paused(true);
        local.step(players, journal);
    }
    if window.offer(KeyCode::F7, "Save", true) {
        local.save_state();
        window.tell("State saved");
    }
}

fn direct_dummy(local: &mut LocalMatch, window: &Window) {
    let (record, dummy, next) = match local.dummy() {
        Dummy::Recording => ("Stop recording", "Dummy: yours", Dummy::Still),
        Dummy::Replaying => ("Record", "Dummy replays", Dummy::Still),
        Dummy::Still => ("Record", "Dummy stands", Dummy::Free),
        Dummy::Free => ("Record", "Dummy plays", Dummy::Replaying),
    };
    if window.offer(KeyCode::F9, record, true) {
        local.set_dummy(match local.dummy() {
            Dummy::Recording => Dummy::Replaying,
            _ => Dummy::Recording,
        });
    }
    if window.offer(KeyCode::F10, dummy, true) {
        local.set_dummy(next);
    }
}
