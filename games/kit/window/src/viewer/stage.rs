//! The pictures: each as the game draws it, side by side or one over the other, with entities marked and picked.

use instep_core::AnyId;
use instep_view::{
    Area, BLACK, HEIGHT, Point, SCREEN, WHITE, WIDTH, backend, mouse, point, ring, text,
};
use macroquad::camera::set_default_camera;
use macroquad::input::{MouseButton, is_mouse_button_pressed};
use macroquad::texture::{DrawTextureParams, FilterMode, Image, Texture2D, draw_texture_ex};
use macroquad::window::{clear_background, screen_dpi_scale};

use super::gui::{CHOSEN, WRONG, plain};
use super::state::{Action, ViewerState};

/// The radius of a mark, and how near to an entity a click picks it, in the screen's units.
const REACH: f32 = 44.0;

#[derive(Default)]
pub struct Stage {
    pub hides_seen: bool,
    pub is_overlaid: bool,
    /// Whether the pointer is over a panel, or a list that has opened over the pictures.
    pub is_covered: bool,
    has_picked: bool,
    /// The first picture, to lay over the second.
    copy: Option<Texture2D>,
}

impl Stage {
    /// Whether an entity was clicked since the last call.
    pub fn take_picked(&mut self) -> bool {
        std::mem::take(&mut self.has_picked)
    }

    pub fn show(&mut self, state: &mut ViewerState, stage: Area) -> Option<Action> {
        let panes = state.shown().len();
        let has_seen = !self.hides_seen
            && state
                .seen
                .as_ref()
                .is_some_and(|it| it.prediction.is_some());
        let count = if self.is_overlaid {
            2.min(panes + usize::from(has_seen))
        } else {
            panes + usize::from(has_seen)
        };
        let is_overlaid = self.is_overlaid && count > 1;
        let areas = if is_overlaid {
            vec![stage; 2]
        } else {
            split(stage, count)
        };
        let mut action = None;
        for (index, area) in areas.into_iter().enumerate() {
            if is_overlaid && index == 1 {
                self.set_aside();
            }
            backend::begin(area);
            let caption = match &mut state.seen {
                Some(seen) if index == panes => {
                    seen.draw(state.options);
                    "As seen".to_owned()
                }
                _ => {
                    state.panes[index].draw(state.options);
                    action = action.or(self.mark_and_pick(state, index));
                    if panes > 1 {
                        state.panes[index].name.clone()
                    } else {
                        "Confirmed".into()
                    }
                }
            };
            if count > 1 {
                let size = 14.0 * WIDTH / area.w.min(area.h * WIDTH / HEIGHT);
                let rows = if is_overlaid { 2.0 - index as f32 } else { 1.0 };
                text(caption, size)
                    .outlined()
                    .draw(point(size / 2.0, HEIGHT - 1.2 * size * (rows - 0.2)));
            }
        }
        set_default_camera();
        if let Some(copy) = self.copy.as_ref().filter(|_| is_overlaid) {
            let params = DrawTextureParams {
                dest_size: Some(backend::window().size()),
                flip_y: true,
                ..DrawTextureParams::default()
            };
            draw_texture_ex(copy, 0.0, 0.0, WHITE.with_alpha(0.5), params);
        }
        self.has_picked |= action.is_some();
        action
    }

    /// Copies what has been drawn, and clears it away.
    fn set_aside(&mut self) {
        set_default_camera();
        let size = (backend::window().size() * screen_dpi_scale()).round();
        self.copy.take_if(|copy| copy.size() != size);
        let blank =
            || Texture2D::from_image(&Image::gen_image_color(size.x as u16, size.y as u16, BLACK));
        let copy = self.copy.get_or_insert_with(blank);
        copy.grab_screen();
        // That binds the texture behind miniquad's back, and this puts its cache right.
        copy.set_filter(FilterMode::Nearest);
        clear_background(BLACK);
    }

    fn mark_and_pick(&self, state: &ViewerState, index: usize) -> Option<Action> {
        let clicked = !self.is_covered
            && is_mouse_button_pressed(MouseButton::Left)
            && SCREEN.contains(mouse());
        let wanted = clicked || state.selected.is_some() || !state.differences.is_empty();
        let camera = backend::main_camera().filter(|_| wanted)?;
        let places: Vec<_> = (state.panes[index].places().into_iter())
            .filter_map(|(id, place)| Some((id, camera.to_screen(place)?)))
            .filter(|(_, place)| SCREEN.contains(*place))
            .collect();
        for &(id, place) in &places {
            if state.differing.contains(&id) {
                ring(place, REACH + 8.0, 5.0, plain(WRONG));
            }
            if state.selected == Some(id) {
                ring(place, REACH, 3.0, plain(CHOSEN));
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
}

/// Pictures lie in the number of columns that makes them largest.
fn split(stage: Area, count: usize) -> Vec<Area> {
    let cell =
        |columns: usize| stage.size() / point(columns as f32, count.div_ceil(columns) as f32);
    let scale = |columns: &usize| (cell(*columns) / SCREEN.size()).min_element();
    let columns = (1..=count)
        .max_by(|a, b| scale(a).total_cmp(&scale(b)))
        .unwrap_or(1);
    let place = |index: usize| {
        let corner = stage.point()
            + cell(columns) * point((index % columns) as f32, (index / columns) as f32);
        Area::new(corner.x, corner.y, cell(columns).x, cell(columns).y)
    };
    (0..count).map(place).collect()
}
