//! The pictures: each file as the game draws it, with entities marked and picked.

use instep_core::AnyId;
use instep_view::{Area, HEIGHT, Point, SCREEN, WIDTH, backend, mouse, point, ring, text};
use macroquad::camera::set_default_camera;
use macroquad::input::{MouseButton, is_mouse_button_pressed};

use super::skins::{CHOSEN, WRONG};
use super::state::{Action, ViewerState};

/// The radius of a mark, and how near to an entity a click picks it, in the screen's units.
const REACH: f32 = 44.0;

pub fn show(state: &mut ViewerState, stage: Area) -> Option<Action> {
    let mut action = None;
    for (index, area) in split(stage, state.panes.len()).into_iter().enumerate() {
        backend::begin(area);
        state.panes[index].draw(state.options);
        action = action.or(mark_and_pick(state, index));
        if state.panes.len() > 1 {
            let caption = format!("{}: {}", ["A", "B"][index], state.panes[index].name);
            text(caption, 34.0)
                .outlined()
                .draw(point(20.0, HEIGHT - 34.0));
        }
    }
    set_default_camera();
    action
}

/// Two pictures lie side by side or one above the other, whichever makes them larger.
fn split(stage: Area, count: usize) -> Vec<Area> {
    let (w, h) = (stage.w / 2.0, stage.h / 2.0);
    match count {
        1 => vec![stage],
        _ if w / WIDTH > h / HEIGHT => vec![
            Area { w, ..stage },
            Area {
                x: stage.x + w,
                w,
                ..stage
            },
        ],
        _ => vec![
            Area { h, ..stage },
            Area {
                y: stage.y + h,
                h,
                ..stage
            },
        ],
    }
}

fn mark_and_pick(state: &ViewerState, index: usize) -> Option<Action> {
    let clicked = is_mouse_button_pressed(MouseButton::Left) && SCREEN.contains(mouse());
    let wanted = clicked || state.selected.is_some() || !state.differences.is_empty();
    let camera = backend::main_camera().filter(|_| wanted)?;
    let places: Vec<_> = (state.panes[index].places().into_iter())
        .filter_map(|(id, place)| Some((id, camera.to_screen(place)?)))
        .filter(|(_, place)| SCREEN.contains(*place))
        .collect();
    for &(id, place) in &places {
        if state.differing.contains(&id) {
            ring(place, REACH + 8.0, 5.0, WRONG);
        }
        if state.selected == Some(id) {
            ring(place, REACH, 3.0, CHOSEN);
        }
    }
    let distance = |(_, place): &(AnyId, Point)| place.distance(mouse());
    let nearest = places
        .into_iter()
        .min_by(|a, b| distance(a).total_cmp(&distance(b)));
    // A figure's position is often at its feet, far from where it is clicked.
    let picked = nearest
        .filter(|entry| distance(entry) < 5.0 * REACH)
        .map(|(id, _)| id);
    clicked.then_some(Action::Select(picked))
}
