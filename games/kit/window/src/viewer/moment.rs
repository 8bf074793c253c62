//! What went into the tick on show, what came of it, and what its player saw in its place.

use egui::Ui;
use instep_core::state::Value;
use instep_core::{Button, Pad, RawCue, Rules, State, state};

use super::gui::{FAINT, INK, WRONG};
use super::state::ViewerState;

const MOST_LINES: usize = 24;

pub fn show(ui: &mut Ui, state: &ViewerState) {
    let (playback, rules) = (state.panes[0].playback(), &state.rules);
    let mut section = |title: &str, color, lines: &mut dyn Iterator<Item = String>| {
        for (index, line) in lines.take(MOST_LINES).enumerate() {
            if index == 0 {
                ui.colored_label(FAINT, title);
            }
            ui.indent(title, |ui| ui.colored_label(color, line));
        }
    };
    let [undone, seen] = as_seen(state);
    section("Seen, but did not happen", WRONG, &mut undone.into_iter());
    section("What this peer knew", INK, &mut seen.into_iter());
    let input = playback.input(state.tick).unwrap_or_default();
    let (own, others): (Vec<_>, Vec<_>) = input
        .inputs()
        .partition(|it| Some(it.0) == state.options.seat);
    let inputs = own.into_iter().chain(others);
    section(
        "Inputs",
        INK,
        &mut inputs.map(|(seat, bytes)| format!("Seat {seat}: {}", describe(rules, bytes))),
    );
    let events = state
        .replay()
        .events()
        .iter()
        .filter(|(tick, _)| *tick == state.tick);
    section(
        "Arrivals",
        INK,
        &mut events.map(|(_, event)| event.to_string()),
    );
    // After a jump to the first tick, these are still those of another.
    if playback.input(state.tick).is_some() {
        section(
            "Cues",
            INK,
            &mut playback
                .output()
                .cues
                .iter()
                .map(|cue| cue_in_words(rules, cue)),
        );
        section(
            "Messages",
            INK,
            &mut playback
                .messages()
                .map(|it| format!("{} to {}: {}", it.from, it.to, it.message)),
        );
    }
}

/// The cues of the predicted picture that did not happen, and why it was as it was.
pub fn as_seen(state: &ViewerState) -> [Vec<String>; 2] {
    let (rules, playback) = (&state.rules, state.panes[0].playback());
    let seen = state
        .seen
        .as_ref()
        .and_then(|it| it.arrivals_on(state.tick).zip(it.prediction.as_ref()));
    let Some((arrivals, prediction)) = seen else {
        return Default::default();
    };
    let undone = prediction.undone.iter();
    let undone = undone.map(|cue| format!("Tick {}: {}", cue.tick, cue_in_words(rules, cue)));
    let mut lines = Vec::new();
    if arrivals.tick != state.tick {
        lines.push(format!(
            "It drew no picture of this tick; the last was of {}.",
            arrivals.tick
        ));
    }
    for &(seat, ticks) in &arrivals.guessed {
        let known = format!(
            "Seat {seat}'s inputs had arrived up to tick {}",
            arrivals.tick - ticks
        );
        lines.push(match prediction.wrong_guesses.get(&seat) {
            Some((tick, guess)) => {
                let input = playback.input(*tick).unwrap_or_default();
                let truth = input
                    .inputs()
                    .find(|it| it.0 == seat)
                    .map_or(&[][..], |it| it.1);
                let [guess, truth] = [guess, truth].map(|bytes| describe(rules, bytes));
                format!("{known}. On tick {tick} it guessed {guess}, and the player had {truth}.")
            }
            None => format!("{known}, and it guessed the rest rightly."),
        });
    }
    let ping = arrivals
        .ping_ms
        .map_or(String::new(), |ping| format!(", at a ping of {ping} ms"));
    lines.push(format!(
        "It had just rolled back {} ticks{ping}.",
        arrivals.rolled_back
    ));
    [undone.collect(), lines]
}

fn cue_in_words(rules: &Rules, cue: &RawCue) -> String {
    Value::from_bytes(&rules.cue_layout(), &cue.value)
        .map_or("malformed".into(), |it| it.to_string())
}

/// A pad as its stick and buttons, and any other input as the fields that are not neutral.
fn describe(rules: &Rules, input: &[u8]) -> String {
    let layout = &rules.layout().input;
    if let Ok(pad) = state::from_bytes::<Pad>(input)
        && *layout == Pad::layout()
    {
        let down = Button::ALL.iter().filter(|&&button| pad.down(button));
        let triggers = [("left", pad.left_trigger()), ("right", pad.right_trigger())];
        let pulled = triggers.iter().filter(|(_, depth)| depth.to_bits() != 0);
        return std::iter::once(format!("stick {}, {}", pad.x(), pad.y()))
            .chain(down.map(|button| format!(" + {button:?}")))
            .chain(pulled.map(|(side, depth)| format!(" + {side} {depth:.2}")))
            .collect();
    }
    let (Ok(held), Ok(neutral)) = (
        Value::from_bytes(layout, input),
        Value::from_bytes(layout, rules.neutral_input()),
    ) else {
        return "malformed".into();
    };
    let parts = held.diff(&neutral).into_iter();
    let parts =
        Vec::from_iter(parts.filter_map(|part| Some(format!("{} {}", part.field, part.a?))));
    if parts.is_empty() {
        "nothing".into()
    } else {
        parts.join(", ")
    }
}
