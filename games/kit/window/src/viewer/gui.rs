//! egui on macroquad's input and meshes. The bindings that exist need scripts that a page of ours cannot
//! load, and bring twenty crates for opening links.

use std::collections::HashMap;
use std::sync::Arc;

use egui::epaint::{ImageDelta, Primitive};
use egui::{
    Color32, Event, FontFamily, Key, Modifiers, PointerButton, Rect, TextureId, pos2, vec2,
};
use instep_view::backend::{self, Line};
use instep_view::{Area, Color, Mesh, Vertex, draw_mesh, point};
use macroquad::camera::{Camera2D, set_camera, set_default_camera};
use macroquad::input::{self, KeyCode, MouseButton, is_key_down};
use macroquad::texture::{Image, Texture2D};
use macroquad::window::screen_dpi_scale;

pub const PANEL: Color32 = Color32::from_rgb(0x17, 0x1a, 0x23);
pub const INK: Color32 = Color32::from_rgb(0xe6, 0xe9, 0xf2);
pub const FAINT: Color32 = Color32::from_rgb(0x9b, 0xa4, 0xbf);
pub const CHOSEN: Color32 = Color32::from_rgb(0xff, 0xd4, 0x5e);
pub const WRONG: Color32 = Color32::from_rgb(0xff, 0x6b, 0x6b);
pub const CALM: Color32 = Color32::from_rgb(0x6b, 0xb5, 0xff);
pub const GOOD: Color32 = Color32::from_rgb(0x6b, 0xdc, 0x8b);

/// What macroquad takes in one draw call.
const MOST_INDICES: usize = 4500;
const KEYS: [(KeyCode, Key); 9] = [
    (KeyCode::Backspace, Key::Backspace),
    (KeyCode::Delete, Key::Delete),
    (KeyCode::Enter, Key::Enter),
    (KeyCode::Escape, Key::Escape),
    (KeyCode::Tab, Key::Tab),
    (KeyCode::Left, Key::ArrowLeft),
    (KeyCode::Right, Key::ArrowRight),
    (KeyCode::Home, Key::Home),
    (KeyCode::End, Key::End),
];

thread_local! {
    /// The images of this frame's [`name`]s.
    static NAMES: std::cell::RefCell<Vec<Line>> = const { std::cell::RefCell::new(Vec::new()) };
}

pub struct Gui {
    context: egui::Context,
    textures: HashMap<TextureId, Texture2D>,
    output: Option<egui::FullOutput>,
    pointer: egui::Pos2,
}

impl Gui {
    pub fn new(font: &[u8]) -> Self {
        let (context, mut fonts) = (egui::Context::default(), egui::FontDefinitions::empty());
        let font = Arc::new(egui::FontData::from_owned(font.to_vec()));
        fonts.font_data.insert("own".into(), font);
        for family in [FontFamily::Proportional, FontFamily::Monospace] {
            fonts.families.insert(family, vec!["own".into()]);
        }
        context.set_fonts(fonts);
        context.set_theme(egui::Theme::Dark);
        context.style_mut(|style| {
            (style.visuals.panel_fill, style.visuals.window_fill) = (PANEL, PANEL);
            style.visuals.override_text_color = Some(INK);
            style.visuals.selection.bg_fill = Color32::from_rgb(0x35, 0x4a, 0x86);
            style.spacing.button_padding = vec2(7.0, 4.0);
            style.spacing.interact_size.y = 24.0;
            style.animation_time = 0.0;
        });
        Self {
            context,
            textures: HashMap::new(),
            output: None,
            pointer: egui::Pos2::ZERO,
        }
    }

    /// Lays out a frame, to [`paint`](Self::paint) once what lies below it is drawn.
    pub fn run(&mut self, seconds: f64, show: impl FnMut(&egui::Context)) {
        let (window, shift) = (backend::window(), is_shift_down());
        let modifiers = Modifiers {
            shift,
            ..Modifiers::NONE
        };
        let mut raw = egui::RawInput {
            screen_rect: Some(Rect::from_min_size(
                pos2(0.0, 0.0),
                vec2(window.w, window.h),
            )),
            time: Some(seconds),
            modifiers,
            events: self.events(modifiers),
            ..Default::default()
        };
        let viewport = raw.viewports.entry(raw.viewport_id).or_default();
        viewport.native_pixels_per_point = Some(screen_dpi_scale());
        self.output = Some(self.context.run(raw, show));
    }

    fn events(&mut self, modifiers: Modifiers) -> Vec<Event> {
        let (pos, button) = (input::mouse_position().into(), PointerButton::Primary);
        let has_moved = std::mem::replace(&mut self.pointer, pos) != pos;
        let mut events = Vec::from_iter(has_moved.then_some(Event::PointerMoved(pos)));
        let left = MouseButton::Left;
        for (pressed, is_so) in [
            (true, input::is_mouse_button_pressed(left)),
            (false, input::is_mouse_button_released(left)),
        ] {
            events.extend(is_so.then_some(Event::PointerButton {
                pos,
                button,
                pressed,
                modifiers,
            }));
        }
        // Systems count the wheel in pixels, lines or 120ths.
        let delta = <[f32; 2]>::from(input::mouse_wheel()).map(|it| (it * 40.0).clamp(-60.0, 60.0));
        if delta != [0.0; 2] {
            let (unit, delta) = (egui::MouseWheelUnit::Point, delta.into());
            events.push(Event::MouseWheel {
                unit,
                delta,
                modifiers,
            });
        }
        let typed = std::iter::from_fn(input::get_char_pressed).filter(|it| !it.is_control());
        events.extend(typed.map(|letter| Event::Text(letter.into())));
        for (_, key) in KEYS
            .into_iter()
            .filter(|(code, _)| input::is_key_pressed(*code))
        {
            let (physical_key, repeat) = (None, false);
            events.extend([true, false].map(|pressed| Event::Key {
                key,
                physical_key,
                pressed,
                repeat,
                modifiers,
            }));
        }
        events
    }

    pub fn paint(&mut self) {
        let Some(output) = self.output.take() else {
            return;
        };
        for (id, delta) in &output.textures_delta.set {
            self.set_texture(*id, delta);
        }
        for command in &output.platform_output.commands {
            if let egui::OutputCommand::CopyText(text) = command {
                crate::platform::copy(text);
            }
        }
        let names = NAMES.take();
        for clipped in self
            .context
            .tessellate(output.shapes, output.pixels_per_point)
        {
            let Primitive::Mesh(mesh) = clipped.primitive else {
                continue;
            };
            let texture = match mesh.texture_id {
                TextureId::User(name) => names.get(name as usize).map(Line::texture),
                id => self.textures.get(&id),
            };
            clip_to(clipped.clip_rect);
            for indices in mesh.indices.chunks(MOST_INDICES) {
                let vertex = |&index: &u32| {
                    let egui::epaint::Vertex { pos, uv, color } = mesh.vertices[index as usize];
                    Vertex::new(pos.x, pos.y, 0.0, uv.x, uv.y, plain(color))
                };
                draw_mesh(&Mesh {
                    vertices: indices.iter().map(vertex).collect(),
                    indices: (0..indices.len() as u16).collect(),
                    texture: texture.cloned(),
                });
            }
        }
        set_default_camera();
        self.textures
            .retain(|id, _| !output.textures_delta.free.contains(id));
    }

    fn set_texture(&mut self, id: TextureId, delta: &ImageDelta) {
        let egui::ImageData::Color(pixels) = &delta.image;
        // Its only texture is of glyphs, which are white.
        let bytes = pixels
            .pixels
            .iter()
            .flat_map(|it| [255, 255, 255, it.a()])
            .collect();
        let [width, height] = pixels.size.map(|side| side as u16);
        let image = Image {
            bytes,
            width,
            height,
        };
        match (delta.pos, self.textures.get(&id)) {
            (Some([x, y]), Some(old)) => {
                old.update_part(&image, x as i32, y as i32, width.into(), height.into())
            }
            _ => _ = self.textures.insert(id, Texture2D::from_image(&image)),
        }
    }
}

/// Draws in the window's own units from now on, and only within `rect`.
fn clip_to(rect: Rect) {
    let (window, scale) = (backend::window(), screen_dpi_scale());
    let rect = rect.intersect(Rect::from_min_size(
        pos2(0.0, 0.0),
        vec2(window.w, window.h),
    ));
    let [left, top, right, bottom] =
        [rect.left(), rect.top(), rect.right(), rect.bottom()].map(|it| (it * scale).round());
    let size = point(right - left, bottom - top).max(point(1.0, 1.0));
    set_camera(&Camera2D {
        target: (point(left, top) + size / 2.0) / scale,
        zoom: 2.0 * scale / size,
        viewport: Some((
            left as i32,
            ((window.h * scale).round() - bottom) as i32,
            size.x as i32,
            size.y as i32,
        )),
        ..Camera2D::default()
    });
}

/// A colour as macroquad takes it.
pub fn plain(color: Color32) -> Color {
    color.to_srgba_unmultiplied().into()
}

pub fn area(rect: Rect) -> Area {
    Area::new(rect.left(), rect.top(), rect.width(), rect.height())
}

pub fn is_shift_down() -> bool {
    is_key_down(KeyCode::LeftShift) || is_key_down(KeyCode::RightShift)
}

/// Shows what a player typed, in any script that the game or the browser has a font for.
pub fn name(ui: &mut egui::Ui, words: &str) {
    const SIZE: f32 = 13.0;
    let Some(line) = Line::shape(words, None, SIZE * 1280.0 / backend::window().w.min(1280.0))
    else {
        ui.label(words);
        return;
    };
    let size = line.texture().size() * 1.5 * SIZE / line.texture().height();
    let id = NAMES.with_borrow_mut(|names| {
        names.push(line);
        TextureId::User(names.len() as u64 - 1)
    });
    ui.image((id, vec2(size.x, size.y)));
}
