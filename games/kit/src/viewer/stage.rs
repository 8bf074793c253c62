//! The pictures: each file as the game draws it, with entities marked and picked.

use instep_core::AnyId;
use macroquad::camera::set_default_camera;
use macroquad::input::{MouseButton, is_mouse_button_pressed};

use super::deck::{Action, Deck};
use super::skins::{CHOSEN, WRONG};
use crate::view::{Area, HEIGHT, Point, SCREEN, WIDTH, mouse, point, ring, screen, text};

/// The radius of a mark, and how near to an entity a click picks it, in the screen's units.
const REACH: f32 = 44.0;

pub(super) fn show(deck: &mut Deck, stage: Area) -> Option<Action> {
    let mut action = None;
    for (index, area) in split(stage, deck.reels.len()).into_iter().enumerate() {
        screen::begin(area);
        deck.reels[index].draw(deck.moment);
        action = action.or(mark_and_pick(deck, index));
        if deck.reels.len() > 1 {
            let caption = format!("{}: {}", ["A", "B"][index], deck.reels[index].name);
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

fn mark_and_pick(deck: &Deck, index: usize) -> Option<Action> {
    let clicked = is_mouse_button_pressed(MouseButton::Left) && SCREEN.contains(mouse());
    let wanted = clicked || deck.selected.is_some() || !deck.differences.is_empty();
    let camera = screen::main_camera().filter(|_| wanted)?;
    let mut places = deck.reels[index].places();
    places
        .iter_mut()
        .for_each(|(_, place)| *place = camera.to_screen(*place));
    places.retain(|(_, place)| SCREEN.contains(*place));
    for &(id, place) in &places {
        if deck.differing.contains(&id) {
            ring(place, REACH + 8.0, 5.0, WRONG);
        }
        if deck.selected == Some(id) {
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
