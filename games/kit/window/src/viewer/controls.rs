//! The buttons and the keys.

use egui::{ComboBox, Ui};
use instep_core::Tick;
use macroquad::input::{KeyCode, is_key_pressed};

use super::OpenFile;
use super::gui::{FAINT, is_shift_down};
use super::panels::Request;
use super::scan::bit;
use super::stage::Stage;
use super::state::{Action, Sought, ViewerState};

fn button(ui: &mut Ui, [label, keys]: [&str; 2], action: Action, requests: &mut Vec<Request>) {
    if ui.button(label).on_hover_text(keys).clicked() {
        requests.push(Request::Act(action));
    }
}

pub fn transport(ui: &mut Ui, state: &ViewerState, requests: &mut Vec<Request>) {
    let (play, speed) = (
        if state.playing { "Pause" } else { "Play" },
        format!("{}×", state.speed()),
    );
    button(ui, [play, "Space"], Action::TogglePlay, requests);
    button(
        ui,
        ["‹ Tick", "Left; with Shift, a second"],
        Action::Step(-1),
        requests,
    );
    button(
        ui,
        ["Tick ›", "Right; with Shift, a second"],
        Action::Step(1),
        requests,
    );
    button(ui, ["Slower", "Down"], Action::Slower, requests);
    ui.colored_label(FAINT, speed);
    button(ui, ["Faster", "Up"], Action::Faster, requests);
}

pub fn tools(
    ui: &mut Ui,
    state: &mut ViewerState,
    file: &OpenFile,
    stage: &mut Stage,
    requests: &mut Vec<Request>,
) {
    if state.parting.is_some() {
        button(
            ui,
            ["First difference", "D"],
            Action::ToDifference,
            requests,
        );
    }
    let mut find = |ui: &mut Ui, sought, what: &str, key: &str| {
        button(
            ui,
            ["‹", &format!("Shift and {key}")],
            Action::Find(sought, false),
            requests,
        );
        button(
            ui,
            [&format!("{what} ›"), key],
            Action::Find(sought, true),
            requests,
        );
    };
    let chosen = (0_u32..)
        .zip(&state.cue_names)
        .filter(|(at, _)| state.sought_cues & bit(*at) != 0);
    let what = match Vec::from_iter(chosen)[..] {
        [(_, only)] => only.to_string(),
        _ => "Cue".into(),
    };
    find(ui, Sought::Cue, &what, "H");
    if state.seen.is_some() {
        find(ui, Sought::UndoneCue, &format!("{what} undone"), "U");
    }
    if state.followed.is_some() {
        find(ui, Sought::Change, "Change", "C");
    }
    if !state.cue_names.is_empty() {
        let stays_open = egui::PopupCloseBehavior::CloseOnClickOutside;
        let list = ComboBox::from_id_salt("cues")
            .width(0.0)
            .close_behavior(stays_open);
        list.selected_text("Cues").show_ui(ui, |ui| {
            for (at, name) in (0_u32..).zip(&state.cue_names) {
                if ui
                    .checkbox(&mut (state.sought_cues & bit(at) != 0), &**name)
                    .clicked()
                {
                    state.sought_cues ^= bit(at);
                }
            }
        });
    }
    let seat = (state.options.seat).map_or("No seat".into(), |seat| format!("Seat {seat}"));
    button(ui, [&seat, "S"], Action::NextSeat, requests);
    ui.toggle_value(&mut state.options.boxes, "Boxes")
        .on_hover_text("B");
    if state.seen.is_some() {
        let toggle = ui.selectable_label(!stage.hides_seen, "As seen");
        stage.hides_seen ^= toggle
            .on_hover_text("P: the predicted picture too")
            .clicked();
    }
    if state.panes.len() > 1 || state.seen.is_some() {
        ui.toggle_value(&mut stage.is_overlaid, "Overlay")
            .on_hover_text("O");
    }
    if ui.button("Take over").on_hover_text("T").clicked() {
        requests.push(Request::TakeOver);
    }
    branches(ui, file, requests);
    if state.search.is_some() {
        ui.spinner();
    }
}

/// The choice among a file's lines of history, if it has several.
pub fn branches(ui: &mut Ui, file: &OpenFile, requests: &mut Vec<Request>) {
    let count = file.file.branches().len();
    let name = |branch| match branch {
        0 => "Main line".to_owned(),
        _ => format!("Branch {branch} of {count}"),
    };
    let mut chosen = file.branch;
    if count > 0 {
        ComboBox::from_id_salt("branch").show_index(ui, &mut chosen, count + 1, name);
    }
    requests.extend((chosen != file.branch).then_some(Request::Branch(chosen)));
}

pub fn keys(state: &ViewerState, file: &OpenFile, stage: &mut Stage, requests: &mut Vec<Request>) {
    let is_forward = !is_shift_down();
    let stride = if is_forward {
        1
    } else {
        state.rules.tick_rate() as i32
    };
    let bindings = [
        (KeyCode::Space, Action::TogglePlay),
        (KeyCode::Left, Action::Step(-stride)),
        (KeyCode::Right, Action::Step(stride)),
        (KeyCode::Down, Action::Slower),
        (KeyCode::Up, Action::Faster),
        (KeyCode::Home, Action::Seek(Tick::ZERO)),
        (KeyCode::End, Action::Seek(Tick::MAX)),
        (KeyCode::S, Action::NextSeat),
        (KeyCode::B, Action::ToggleBoxes),
        (KeyCode::D, Action::ToDifference),
        (KeyCode::H, Action::Find(Sought::Cue, is_forward)),
        (KeyCode::U, Action::Find(Sought::UndoneCue, is_forward)),
        (KeyCode::C, Action::Find(Sought::Change, is_forward)),
        (KeyCode::Escape, Action::Select(None)),
    ];
    let pressed = bindings.into_iter().filter(|(key, _)| is_key_pressed(*key));
    requests.extend(pressed.map(|(_, action)| Request::Act(action)));
    stage.hides_seen ^= is_key_pressed(KeyCode::P);
    stage.is_overlaid ^= is_key_pressed(KeyCode::O);
    let lines = file.file.branches().len() + 1;
    requests.extend(
        (lines > 1 && is_key_pressed(KeyCode::N))
            .then_some(Request::Branch((file.branch + 1) % lines)),
    );
    requests.extend(is_key_pressed(KeyCode::T).then_some(Request::TakeOver));
}
