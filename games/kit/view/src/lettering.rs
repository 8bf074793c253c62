//! Lines that the built-in font cannot draw, as images: set in the game's own fonts or, in a page, by the browser.

use std::cell::RefCell;
use std::collections::HashMap;
use std::mem::{ManuallyDrop, take};
use std::rc::Rc;

use macroquad::texture::{DrawTextureParams, Texture2D, draw_texture_ex};

use crate::text::{built_in_font, rendered_size};
use crate::{Color, Point, art, point};

/// Lines that were not drawn while so many others were made are forgotten.
const MOST_LINES: usize = 256;

type Lines = HashMap<(String, Option<String>, u32, [usize; 2]), Option<Rc<Rendered>>>;

thread_local! {
    /// The newer, and the older.
    static LINES: ManuallyDrop<RefCell<[Lines; 2]>> = ManuallyDrop::default();
}

/// One line, as an image.
pub struct Line {
    rendered: Rc<Rendered>,
    /// Units for each pixel.
    scale: f32,
}

pub struct Rendered {
    pub texture: Texture2D,
    /// The texture's top left, from the start of the baseline.
    pub corner: Point,
    pub width: f32,
    /// Whether some letter was in none of the fonts.
    pub lacks_letters: bool,
}

impl Line {
    /// `None` if the built-in font will do, or there is no other.
    pub fn shape(words: &str, font: Option<&str>, size: f32) -> Option<Self> {
        if font.is_none() && words.chars().all(|letter| letter <= 'ÿ') {
            return None;
        }
        let pixels = rendered_size(size);
        let version = [art::generation() as usize, built_in_font().len()];
        let key = (
            words.to_owned(),
            font.map(str::to_owned),
            pixels as u32,
            version,
        );
        let make = || match art::render_line(words, font, pixels) {
            Some(own) if !own.lacks_letters => Some(own),
            own => by_browser(words, pixels).or(own),
        };
        let rendered = LINES.with(|lines| {
            let [newer, older] = &mut *lines.borrow_mut();
            let known = newer.get(&key).or(older.get(&key)).cloned();
            let rendered = known.unwrap_or_else(|| make().map(Rc::new));
            newer.insert(key, rendered.clone());
            if newer.len() >= MOST_LINES {
                *older = take(newer);
            }
            rendered
        })?;
        let scale = size / pixels;
        Some(Self { rendered, scale })
    }

    /// How far it moves the pen.
    pub fn width(&self) -> f32 {
        self.rendered.width * self.scale
    }

    /// Its image, in white where it has no colours of its own.
    pub fn texture(&self) -> &Texture2D {
        &self.rendered.texture
    }

    /// `start` is on the baseline, and `down` is 1 or −1.
    pub fn draw(&self, start: Point, down: f32, color: Color) {
        let scale = point(1.0, down) * self.scale;
        let at = start + self.rendered.corner * scale;
        let params = DrawTextureParams {
            dest_size: Some(self.texture().size() * scale),
            ..DrawTextureParams::default()
        };
        draw_texture_ex(self.texture(), at.x, at.y, color, params);
    }
}

#[cfg(not(target_arch = "wasm32"))]
fn by_browser(_: &str, _: f32) -> Option<Rendered> {
    None
}

#[cfg(target_arch = "wasm32")]
fn by_browser(words: &str, pixels: f32) -> Option<Rendered> {
    use wasm_bindgen::prelude::*;

    #[wasm_bindgen(js_namespace = instepPage)]
    extern "C" {
        /// From the server's `site/lettering.js`: RGBA, with the baseline at three quarters of the height.
        fn lettering(words: &str, pixels: f32, height: u16) -> Vec<u8>;
    }

    // Latin, Greek, Cyrillic and punctuation.
    if words
        .chars()
        .all(|it| matches!(it, ..'\u{530}' | '\u{1e00}'..'\u{20c0}'))
    {
        return None;
    }
    let height = (pixels * 1.5) as u16;
    let rgba = lettering(words, pixels, height);
    let width = (rgba.len() / 4 / usize::from(height)) as u16;
    Some(Rendered {
        texture: Texture2D::from_rgba8(width, height, &rgba),
        corner: point(0.0, -0.75 * f32::from(height)),
        width: width.into(),
        lacks_letters: false,
    })
}
