//! Text in the game's own fonts, shaped for any script and direction.

use std::rc::Rc;

use ab_glyph::{Font as _, FontVec, Glyph, GlyphId, OutlinedGlyph};
use instep_core::Files;
use instep_import::Pixels;
use rustybuzz::{Direction, Face, UnicodeBuffer};
use unicode_bidi::ParagraphBidiInfo;

use super::{Cache, texture};
use crate::files::files;
use crate::lettering::Rendered;
use crate::text::built_in_font;
use crate::{Point, point};

const MOST_LETTERS: usize = 512;
const LARGEST_IMAGE: [f32; 2] = [8192.0, 1024.0];

thread_local! {
    static FONTS: Cache<FontVec> = Cache::new();
}

/// `None` if no font is asked for, and the game has none.
pub fn render_line(words: &str, font: Option<&str>, pixels: f32) -> Option<Rendered> {
    let is_font = |path: &&str| ["ttf", "otf", "ttc"].contains(&&*instep_import::extension(path));
    let (files, built_in) = (files(), built_in_font());
    let own = Vec::from_iter(files.paths().filter(is_font));
    font.or(own.first().copied())?;
    // The empty path is the built-in font.
    let paths = font.into_iter().chain([""]).chain(own);
    let mut fonts = paths.filter_map(|path| load(path, &built_in));
    Some(render(words, &mut fonts, pixels))
}

fn load(path: &str, built_in: &[u8]) -> Option<Rc<FontVec>> {
    let read = |files: &Files| {
        let bytes = if path.is_empty() {
            built_in.to_vec()
        } else {
            files.get(path)?.into_owned()
        };
        instep_import::font(path, bytes)
    };
    // A page gets a larger built-in font once it needs that.
    let name = if path.is_empty() {
        &built_in.len().to_string()
    } else {
        path
    };
    FONTS.with(|all| all.get(name, read))
}

/// The glyphs of a line from left to right, each letter in the first of `fonts` that has it, and the line's width.
fn lay_out(
    words: &str,
    fonts: &mut dyn Iterator<Item = Rc<FontVec>>,
    pixels: f32,
) -> (Vec<OutlinedGlyph>, f32) {
    let words = &String::from_iter(words.chars().take(MOST_LETTERS));
    let (mut loaded, mut glyphs, mut pen) = (Vec::from_iter(fonts.next()), Vec::new(), 0.0);
    let bidi = ParagraphBidiInfo::new(words, None);
    if words.is_empty() || loaded.is_empty() {
        return (glyphs, pen);
    }
    let (levels, runs) = bidi.visual_runs(0..words.len());
    for run in runs {
        let mut pieces: Vec<(usize, String)> = Vec::new();
        for letter in words[run.clone()].chars() {
            let has = |font: &Rc<FontVec>| font.glyph_id(letter).0 != 0;
            while !loaded.iter().any(has)
                && let Some(font) = fonts.next()
            {
                loaded.push(font);
            }
            // Marks, joiners and spaces stay with the letter before them.
            let before = pieces.last().map(|(font, _)| *font);
            let stays = before.filter(|&font| !letter.is_alphanumeric() && has(&loaded[font]));
            let font = stays
                .or(loaded.iter().position(has))
                .or(before)
                .unwrap_or(0);
            match pieces.last_mut() {
                Some((_, piece)) if before == Some(font) => piece.push(letter),
                _ => pieces.push((font, letter.into())),
            }
        }
        let is_right_to_left = levels[run.start].is_rtl();
        if is_right_to_left {
            pieces.reverse();
        }
        for (font, piece) in pieces {
            let font = &loaded[font];
            let Some(face) = Face::from_slice(font.as_slice(), 0) else {
                continue;
            };
            let mut buffer = UnicodeBuffer::new();
            buffer.push_str(&piece);
            buffer.set_direction(if is_right_to_left {
                Direction::RightToLeft
            } else {
                Direction::LeftToRight
            });
            let (shaped, unit) = (
                rustybuzz::shape(&face, &[], buffer),
                pixels / face.units_per_em() as f32,
            );
            for (info, place) in shaped.glyph_infos().iter().zip(shaped.glyph_positions()) {
                glyphs.extend(font.outline_glyph(Glyph {
                    id: GlyphId(info.glyph_id as u16),
                    scale: (font.height_unscaled() * unit).into(),
                    position: ab_glyph::point(
                        pen + place.x_offset as f32 * unit,
                        -place.y_offset as f32 * unit,
                    ),
                }));
                pen += place.x_advance as f32 * unit;
            }
        }
    }
    (glyphs, pen)
}

fn render(words: &str, fonts: &mut dyn Iterator<Item = Rc<FontVec>>, pixels: f32) -> Rendered {
    let (mut glyphs, width) = lay_out(words, fonts, pixels);
    let lacks_letters = glyphs.iter().any(|it| it.glyph().id.0 == 0);
    let [widest, tallest] = LARGEST_IMAGE.map(|side| side - 2.0);
    let span = |glyph: &OutlinedGlyph| {
        [glyph.px_bounds().min, glyph.px_bounds().max].map(|it| point(it.x, it.y))
    };
    let room = crate::Area::new(-pixels, -tallest / 2.0, widest, tallest);
    glyphs.retain(|glyph| span(glyph).iter().all(|corner| room.contains(*corner)));
    let corners = || glyphs.iter().flat_map(span);
    let corner = corners().fold(Point::ZERO, Point::min) - 1.0;
    let size = (corners().fold(Point::ZERO, Point::max) + 1.0 - corner).as_uvec2();
    let mut rgba = [255, 255, 255, 0_u8].repeat((size.x * size.y) as usize);
    for glyph in &glyphs {
        let at = (span(glyph)[0] - corner).as_uvec2();
        glyph.draw(|x, y, cover| {
            let alpha = &mut rgba[((at.y + y) * size.x + at.x + x) as usize * 4 + 3];
            *alpha = alpha.saturating_add((cover * 255.0) as u8);
        });
    }
    let texture = texture(
        &Pixels {
            size: size.into(),
            rgba,
        },
        true,
    );
    Rendered {
        texture,
        corner,
        width,
        lacks_letters,
    }
}

#[test]
fn letters_are_shaped_and_ordered_as_their_script_runs() {
    let font = Rc::new(FontVec::try_from_vec(ttf_noto_sans::BOLD.into()).unwrap());
    let ids = |words: &str| {
        let (glyphs, _) = lay_out(words, &mut [Rc::clone(&font)].into_iter(), 20.0);
        Vec::from_iter(glyphs.iter().map(|it| it.glyph().id))
    };
    assert_eq!(ids("e\u{301}"), ids("é"));
    assert_eq!(ids("x\u{202e}ab\u{202c}y"), ids("xbay"));
    assert_eq!(ids(""), []);
}
