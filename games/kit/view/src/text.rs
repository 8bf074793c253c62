//! Text, in Noto Sans Bold unless a game has fonts of its own, sharp at any size.

use std::borrow::Cow;
use std::cell::{Cell, RefCell};
use std::f32::consts::FRAC_PI_4;
use std::mem::ManuallyDrop;
use std::rc::Rc;

use macroquad::text::{Font, TextParams, draw_text_ex, load_ttf_font_from_bytes, measure_text};
use macroquad::window::screen_dpi_scale;

use crate::lettering::Line;
use crate::{Color, Point, WHITE, captions, point, screen};

/// The sizes, in pixels, that glyphs are rendered at. A size that changes every frame would
/// otherwise fill the atlas.
const RENDERED_SIZES: [f32; 9] = [12.0, 16.0, 20.0, 26.0, 34.0, 46.0, 64.0, 96.0, 144.0];
/// The height of a capital, and the step between lines, as shares of the size.
const CAPITAL: f32 = 0.714;
const LINE_STEP: f32 = 1.35;

thread_local! {
    // Never dropped, as the window's context is gone before its thread is.
    static FONT: ManuallyDrop<RefCell<Option<Font>>> = const { ManuallyDrop::new(RefCell::new(None)) };
    static FONT_FILE: RefCell<Rc<[u8]>> = RefCell::default();
    static IS_PAST_LATIN: Cell<bool> = const { Cell::new(false) };
}

/// Whether any text so far has had a character that is not in Latin-1.
pub fn has_text_past_latin() -> bool {
    IS_PAST_LATIN.get()
}

/// Draws all text from now on in this TrueType font.
pub fn use_font(file: &[u8]) {
    let font = load_ttf_font_from_bytes(file).expect("the bundled font is valid");
    // An atlas that grows spoils the text already drawn in that frame, so it grows here, at once.
    let characters: Vec<char> = (' '..='~').collect();
    for size in &RENDERED_SIZES[1..7] {
        font.populate_font_cache(&characters, *size as u16);
    }
    FONT.with(|slot| slot.replace(Some(font)));
    FONT_FILE.set(file.into());
}

/// What [`use_font`] was last given.
pub fn built_in_font() -> Rc<[u8]> {
    FONT_FILE.with_borrow(Rc::clone)
}

/// The pixels that text of this size is rendered at.
pub fn rendered_size(size: f32) -> f32 {
    let (wanted, [.., largest]) = (size * screen::pixels_per_unit(), RENDERED_SIZES);
    (RENDERED_SIZES.into_iter().find(|&size| size >= wanted)).unwrap_or(largest)
}

/// Starts some white text, `size` units high. Finish with [`Text::draw`].
pub fn text<'a>(words: impl Into<Cow<'a, str>>, size: f32) -> Text<'a> {
    Text {
        words: words.into(),
        size,
        color: WHITE,
        align: 0.0,
        outlined: false,
        font: None,
    }
}

/// Text to draw, made by [`text`].
#[derive(Clone, Debug)]
#[must_use = "text shows only once it is drawn"]
pub struct Text<'a> {
    words: Cow<'a, str>,
    size: f32,
    color: Color,
    align: f32,
    outlined: bool,
    font: Option<&'a str>,
}

impl<'a> Text<'a> {
    /// Sets it in a TTF or OTF file among the game's assets. With or without this, a letter that a
    /// font lacks is taken from the game's other fonts, or else in a page from the browser's.
    pub fn font(self, path: &'a str) -> Self {
        Self {
            font: Some(path),
            ..self
        }
    }

    /// Sets the colour.
    pub fn color(self, color: Color) -> Self {
        Self { color, ..self }
    }

    /// Puts the middle of each line, not its start, at the place that it is drawn.
    pub fn centered(self) -> Self {
        Self { align: 0.5, ..self }
    }

    /// Puts the end of each line at the place that it is drawn.
    pub fn right(self) -> Self {
        Self { align: 1.0, ..self }
    }

    /// Adds a dark edge, so that it reads on any background.
    pub fn outlined(self) -> Self {
        Self {
            outlined: true,
            ..self
        }
    }

    /// The width of the longest line.
    pub fn width(&self) -> f32 {
        let widths = self.words.lines().map(|line| self.measure(line).0);
        widths.fold(0.0, f32::max)
    }

    /// Draws the text, with `at` half way up the capitals of its first line.
    pub fn draw(&self, at: Point) {
        let down = if screen::is_world() { -1.0 } else { 1.0 };
        for (row, line) in self.words.lines().enumerate() {
            let drop = self.size * (CAPITAL / 2.0 + LINE_STEP * row as f32);
            let (width, shaped) = self.measure(line);
            let start = at + point(-self.align * width, drop * down);
            if self.color.a > 0.3 && !line.trim().is_empty() {
                captions::note(
                    line,
                    start - point(0.0, self.size * CAPITAL / 2.0),
                    width,
                    self.size,
                );
            }
            let draw = |start, color| match &shaped {
                Some(shaped) => shaped.draw(start, down, color),
                None => self.draw_line(line, start, down, color),
            };
            if self.outlined {
                // Eight copies overlap, so a fading edge must fade faster than its text.
                let edge = Color::new(0.03, 0.03, 0.07, self.color.a.powi(3));
                for eighth in 0..8_u8 {
                    let out = Point::from_angle(f32::from(eighth) * FRAC_PI_4) * self.size * 0.06;
                    draw(start + out, edge);
                }
            }
            draw(start, self.color);
        }
    }

    /// The font size to ask macroquad for, and the scale from that to this text's size.
    fn rendering(&self) -> (u16, f32) {
        let font_size = (rendered_size(self.size) / screen_dpi_scale()).ceil();
        (font_size as u16, self.size / font_size)
    }

    /// The width of a line, and its image if it takes a font of the game's.
    fn measure(&self, line: &str) -> (f32, Option<Line>) {
        if line.chars().any(|letter| letter > 'ÿ') {
            IS_PAST_LATIN.set(true);
        }
        if let Some(shaped) = Line::shape(line, self.font, self.size) {
            return (shaped.width(), Some(shaped));
        }
        let (font_size, scale) = self.rendering();
        let measured =
            FONT.with(|font| measure_text(line, font.borrow().as_ref(), font_size, scale));
        (measured.width, None)
    }

    fn draw_line(&self, line: &str, start: Point, down: f32, color: Color) {
        let (font_size, scale) = self.rendering();
        FONT.with(|font| {
            let font = font.borrow();
            let params = TextParams {
                font: font.as_ref(),
                font_size,
                font_scale: scale * down,
                font_scale_aspect: down,
                rotation: 0.0,
                color,
            };
            draw_text_ex(line, start.x, start.y, params);
        });
    }
}
