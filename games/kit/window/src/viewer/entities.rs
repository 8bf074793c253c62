//! The entities by kind, seat and name, and the fields of one as a tree.

use egui::collapsing_header::CollapsingState;
use egui::{Label, RichText, ScrollArea, TextEdit, Ui};
use instep_core::state::Value;
use instep_core::{AnyId, Difference, Dump, DumpedEntity, Tick};

use super::gui::{self, FAINT, INK, WRONG};
use super::panels::Request;
use super::state::{Action, ViewerState};

/// Of one list or map.
const MOST_PARTS: usize = 200;
const LONGEST_SUMMARY: usize = 60;

#[derive(Default)]
pub struct Entities {
    query: String,
    /// The rows, and the tick and the query that they are for.
    listed: Option<((Tick, String), Vec<Row>)>,
}

#[derive(Debug, PartialEq)]
pub enum Row {
    Kind(String),
    /// With what to call it, and its own or its player's name.
    Entity(AnyId, String, String),
}

impl Entities {
    pub fn show(&mut self, ui: &mut Ui, state: &ViewerState, requests: &mut Vec<Request>) {
        match state.selected {
            _ if !state.is_inspectable() => {
                _ = ui.colored_label(FAINT, "Pause to see the entities of a world this large.")
            }
            Some(id) => fields(ui, state, id, requests),
            None => self.list(ui, state, requests),
        }
    }

    fn list(&mut self, ui: &mut Ui, state: &ViewerState, requests: &mut Vec<Request>) {
        let search =
            TextEdit::singleline(&mut self.query).hint_text("Search by kind, seat, name or id");
        ui.add(search.desired_width(f32::INFINITY));
        let key = (state.tick, self.query.clone());
        self.listed.take_if(|(made_for, _)| *made_for != key);
        let (_, rows) = self
            .listed
            .get_or_insert_with(|| (key, rows(state, &self.query)));
        let height = ui.spacing().interact_size.y;
        ScrollArea::vertical()
            .auto_shrink(false)
            .show_rows(ui, height, rows.len(), |ui, seen| {
                for row in &rows[seen] {
                    ui.horizontal(|ui| match row {
                        Row::Kind(kind) => _ = ui.colored_label(FAINT, kind),
                        Row::Entity(id, label, name) => {
                            let color = if state.differing.contains(id) {
                                WRONG
                            } else {
                                INK
                            };
                            if ui.button(RichText::new(label).color(color)).clicked() {
                                requests.push(Request::Act(Action::Select(Some(*id))));
                            }
                            gui::name(ui, name);
                        }
                    });
                }
            });
    }
}

/// The entities that have every word of `query`, by kind; within one, those that differ first and then by seat.
pub fn rows(state: &ViewerState, query: &str) -> Vec<Row> {
    let query = query.to_lowercase();
    let mut found = Vec::new();
    for (index, pane) in state.shown().iter().enumerate() {
        let is_listed = |it: &&DumpedEntity| index == 0 || state.differing.contains(&it.id);
        for entity in pane.entities().filter(is_listed) {
            let (label, name) = describe(entity, pane.dump());
            let words = format!("{} {label} {name}", entity.kind).to_lowercase();
            // A number alone is a seat, and not any part of an id.
            let has = |word: &str| match word.parse::<u8>() {
                Ok(seat) => entity.seat().is_some_and(|it| it.get() == seat) || name.contains(word),
                Err(_) => words.contains(word),
            };
            if query.split_whitespace().all(has) {
                let order = (
                    !state.differing.contains(&entity.id),
                    entity.seat(),
                    entity.id,
                );
                found.push((entity.kind.clone(), order, label, name));
            }
        }
    }
    found.sort_unstable();
    found.dedup_by_key(|it| it.1.2);
    let mut rows = Vec::new();
    for kind in found.chunk_by(|a, b| a.0 == b.0) {
        rows.push(Row::Kind(format!("{} ({})", kind[0].0, kind.len())));
        rows.extend(
            kind.iter()
                .map(|(_, (.., id), label, name)| Row::Entity(*id, label.clone(), name.clone())),
        );
    }
    rows
}

fn describe(entity: &DumpedEntity, world: Option<&Dump>) -> (String, String) {
    let (seat, id) = (entity.seat(), entity.id);
    let name = entity.value.name().or_else(|| world?.player(seat?)?.name());
    let name = name
        .unwrap_or_default()
        .chars()
        .filter(|it| !it.is_control())
        .take(32);
    (
        seat.map_or(id.to_string(), |seat| format!("seat {seat}  {id}")),
        name.collect(),
    )
}

fn fields(ui: &mut Ui, state: &ViewerState, id: AnyId, requests: &mut Vec<Request>) {
    if ui.button("‹ All entities").on_hover_text("Esc").clicked() {
        requests.push(Request::Act(Action::Select(None)));
    }
    let mut holders = state
        .shown()
        .iter()
        .filter_map(|pane| Some((pane, pane.entities().find(|it| it.id == id)?)));
    let Some((pane, entity)) = holders.next() else {
        ui.colored_label(FAINT, format!("{id} is not there on this tick."));
        return;
    };
    let (label, name) = describe(entity, pane.dump());
    ui.horizontal_wrapped(|ui| {
        ui.label(format!("{}  {label}", entity.kind));
        gui::name(ui, &name);
    });
    if holders.next().is_none() && state.shown().len() > 1 {
        ui.colored_label(WRONG, format!("Only {} has it.", pane.name));
    }
    let own = entity.name();
    let tree = Tree {
        differences: state
            .differences
            .iter()
            .filter(|it| it.entity == own)
            .collect(),
        followed: state
            .followed
            .as_ref()
            .filter(|it| it.entity == id)
            .map(|it| &*it.path),
        other: state.panes.get(1).map_or("played here", |pane| &pane.name),
    };
    ui.colored_label(
        FAINT,
        "Choose a field to plot it, and to step to its changes.",
    );
    ScrollArea::vertical()
        .auto_shrink(false)
        .show(ui, |ui| tree.show(ui, "", &entity.value, requests));
}

struct Tree<'a> {
    differences: Vec<&'a Difference>,
    followed: Option<&'a str>,
    /// What to call the second world.
    other: &'a str,
}

impl Tree<'_> {
    /// The parts of `value`, whose own path is `parent`.
    fn show(&self, ui: &mut Ui, parent: &str, value: &Value, requests: &mut Vec<Request>) {
        let parts = value.parts_at(parent);
        for (path, part) in parts.iter().take(MOST_PARTS) {
            let is_within = |it: &&Difference| {
                it.field
                    .strip_prefix(&**path)
                    .is_some_and(|rest| rest.is_empty() || rest.starts_with(['.', '[']))
            };
            let differs = self.differences.iter().any(is_within);
            let mut line = |ui: &mut Ui| {
                let name = path
                    .strip_prefix(parent)
                    .unwrap_or(path)
                    .trim_start_matches('.');
                let color = if differs { WRONG } else { INK };
                let is_followed = self.followed == Some(path);
                if ui
                    .selectable_label(is_followed, RichText::new(name).color(color))
                    .clicked()
                {
                    requests.push(Request::Act(Action::Follow(
                        (!is_followed).then(|| path.clone()),
                    )));
                }
                ui.add(
                    Label::new(RichText::new(summary(part)).color(if differs {
                        WRONG
                    } else {
                        FAINT
                    }))
                    .truncate(),
                );
            };
            if part.parts_at(path).is_empty() {
                ui.horizontal(|ui| {
                    ui.add_space(ui.spacing().indent);
                    line(ui);
                });
            } else {
                let node = CollapsingState::load_with_default_open(
                    ui.ctx(),
                    ui.id().with((path, differs)),
                    differs,
                );
                node.show_header(ui, line)
                    .body(|ui| self.show(ui, path, part, requests));
            }
            for found in self.differences.iter().filter(|it| it.field == *path) {
                let theirs = found.b.as_ref().map_or("absent".into(), summary);
                ui.indent(path, |ui| {
                    ui.colored_label(WRONG, format!("{}: {theirs}", self.other))
                });
            }
        }
        if parts.len() > MOST_PARTS {
            ui.colored_label(FAINT, format!("and {} more", parts.len() - MOST_PARTS));
        }
    }
}

fn summary(value: &Value) -> String {
    value.to_string().chars().take(LONGEST_SUMMARY).collect()
}
