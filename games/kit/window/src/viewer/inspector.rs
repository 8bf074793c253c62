//! The side panel: each seat's input, and the entities with their fields.

use instep_core::state::Value;
use instep_core::{AnyId, Button, Pad, Rules, State, state};
use instep_view::Area;
use macroquad::ui::{Skin, Ui, hash, root_ui, widgets::Window};

use super::skins::Skins;
use super::state::{Action, ViewerState};

pub const WIDTH: f32 = 360.0;
/// The widgets lay out every row, seen or not.
const MOST_ROWS: usize = 300;
const MOST_SEATS: usize = 8;

pub fn show(state: &ViewerState, skins: &Skins, area: Area) -> Option<Action> {
    let mut action = None;
    let window = Window::new(hash!(), area.point(), area.size())
        .titlebar(false)
        .movable(false);
    window.ui(&mut root_ui(), |ui| {
        let mut panel = Panel { ui, state, skins };
        panel.inputs();
        action = match state.selected {
            _ if !state.is_inspectable() => {
                panel.line(
                    &skins.faint,
                    "Pause to see the entities of a world this large.",
                );
                None
            }
            Some(id) => panel.fields(id),
            None => panel.entities(),
        };
    });
    action
}

struct Panel<'a> {
    ui: &'a mut Ui,
    state: &'a ViewerState,
    skins: &'a Skins,
}

impl Panel<'_> {
    fn line(&mut self, skin: &Skin, text: &str) {
        self.ui.push_skin(skin);
        self.ui
            .label(None, &text.chars().take(120).collect::<String>());
        self.ui.pop_skin();
    }

    fn inputs(&mut self) {
        let (state, skins) = (self.state, self.skins);
        self.line(&skins.faint, "Inputs");
        let input = state.panes[0]
            .playback()
            .replay()
            .input(state.tick)
            .unwrap_or_default();
        let shown = (input.inputs().enumerate())
            .filter(|(row, (seat, _))| *row < MOST_SEATS || state.options.seat == Some(*seat));
        for (_, (seat, bytes)) in shown {
            let held = describe(&state.rules, bytes);
            self.line(&skins.plain, &format!("Seat {seat}:  {held}"));
        }
        self.line(&skins.faint, " ");
    }

    fn entities(&mut self) -> Option<Action> {
        let (state, skins) = (self.state, self.skins);
        self.line(&skins.faint, "Entities: click one here or in the picture");
        for found in state
            .differences
            .iter()
            .filter(|found| found.field.is_empty() || found.entity == "World")
            .take(MOST_SEATS)
        {
            self.line(&skins.wrong, &found.to_string());
        }
        let (marked, rest): (Vec<_>, Vec<_>) = state.panes[0]
            .entities()
            .partition(|entity| state.differing.contains(&entity.id));
        let rows = (marked.iter().map(|entity| (entity, &skins.wrong)))
            .chain(rest.iter().map(|entity| (entity, &skins.plain)));
        let mut action = None;
        for (entity, skin) in rows.take(MOST_ROWS) {
            self.ui.push_skin(skin);
            if self.ui.button(None, entity.name()) {
                action = Some(Action::Select(Some(entity.id)));
            }
            self.ui.pop_skin();
        }
        self.more(marked.len() + rest.len());
        action
    }

    fn fields(&mut self, id: AnyId) -> Option<Action> {
        let (state, skins) = (self.state, self.skins);
        let back = self
            .ui
            .button(None, "< All entities (Esc)")
            .then_some(Action::Select(None));
        let Some(entity) = state.panes[0].entities().find(|entity| entity.id == id) else {
            self.line(&skins.faint, &format!("{id} is not there on this tick."));
            return back;
        };
        let name = entity.name();
        self.line(&skins.faint, &name);
        let show = |value: &Option<Value>| value.as_ref().map_or("absent".into(), Value::to_string);
        let own = state
            .differences
            .iter()
            .filter(|found| found.entity == name);
        for found in own.clone().take(MOST_ROWS) {
            self.line(&skins.wrong, &found.field);
            self.line(&skins.wrong, &format!("    A:  {}", show(&found.a)));
            self.line(&skins.wrong, &format!("    B:  {}", show(&found.b)));
        }
        let mut leaves = entity.value.leaves();
        leaves.retain(|(path, _)| own.clone().all(|found| found.field != *path));
        for (path, value) in leaves.iter().take(MOST_ROWS) {
            self.line(&skins.plain, &format!("{path}:  {value}"));
        }
        self.more(leaves.len());
        back
    }

    fn more(&mut self, rows: usize) {
        if rows > MOST_ROWS {
            self.line(&self.skins.faint, &format!("and {} more", rows - MOST_ROWS));
        }
    }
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
            .chain(down.map(|button| format!("   {button:?}")))
            .chain(pulled.map(|(side, depth)| format!("   {side} {depth:.2}")))
            .collect();
    }
    let (Ok(held), Ok(neutral)) = (
        Value::from_bytes(layout, input),
        Value::from_bytes(layout, rules.neutral_input()),
    ) else {
        return "malformed".into();
    };
    let parts = held.diff(&neutral).into_iter();
    parts
        .filter_map(|part| Some(format!("{} {}   ", part.field, part.a?)))
        .collect()
}
