//! Drawing sprites.

use std::cell::RefCell;
use std::collections::HashMap;

use instep_core::{AssetError, Files};
use instep_import::{Animation, Pixels, SpriteArt};
use macroquad::texture::Texture2D;

use super::{Cache, draw_quads, texture};
use crate::files::complain;
use crate::{Area, Color, MAGENTA, Point, ToPoint, WHITE, outline, point, screen};

thread_local! {
    static SPRITES: Cache<Loaded> = Cache::new();
}

struct Loaded {
    art: SpriteArt,
    /// By frame, and whether it is smooth.
    textures: RefCell<HashMap<(u16, bool), Texture2D>>,
    /// By tag, timed in milliseconds.
    animations: RefCell<HashMap<String, Option<Animation>>>,
}

/// Starts a sprite: an Aseprite file, the JSON of a sheet, or a PNG. Finish with [`SpriteImage::draw`].
pub fn sprite(path: &str) -> SpriteImage<'_> {
    SpriteImage {
        path,
        frame: 0,
        playing: None,
        palette: None,
        scale: Point::ONE,
        radians: 0.0,
        color: WHITE,
        is_smooth: false,
    }
}

/// A sprite to draw, made by [`sprite`].
#[derive(Clone, Copy, Debug)]
#[must_use = "a sprite shows only once it is drawn"]
pub struct SpriteImage<'a> {
    path: &'a str,
    frame: u16,
    playing: Option<(&'a str, f32)>,
    palette: Option<(&'a str, usize)>,
    scale: Point,
    radians: f32,
    color: Color,
    is_smooth: bool,
}

impl<'a> SpriteImage<'a> {
    /// Shows this frame, such as that of the [`Pose`](instep_import::Pose) that the rules are at.
    pub fn frame(self, frame: u16) -> Self {
        Self {
            frame,
            playing: None,
            ..self
        }
    }

    /// Shows what a tag does so many seconds after its start; `""` stands for all frames.
    pub fn playing(self, tag: &'a str, seconds: f32) -> Self {
        Self {
            playing: Some((tag, seconds)),
            ..self
        }
    }

    /// Swaps colours by a PNG, whose top row has the sprite's own and each further row their
    /// replacements. Rows go round, so a seat's index will do.
    pub fn palette(self, path: &'a str, row: usize) -> Self {
        Self {
            palette: Some((path, row)),
            ..self
        }
    }

    /// Mirrors it about its origin, if `is_flipped`.
    pub fn flipped(mut self, is_flipped: bool) -> Self {
        self.scale.x = if is_flipped {
            -self.scale.x
        } else {
            self.scale.x
        };
        self
    }

    /// Makes each pixel this many units large.
    pub fn scale(self, units: f32) -> Self {
        Self {
            scale: self.scale * units,
            ..self
        }
    }

    /// Turns it anticlockwise about its origin.
    pub fn rotated(self, radians: f32) -> Self {
        Self { radians, ..self }
    }

    /// Multiplies its colours, to tint or fade it.
    pub fn color(self, color: Color) -> Self {
        Self { color, ..self }
    }

    /// Blends between pixels, for art that is not pixel art.
    pub fn smooth(self) -> Self {
        Self {
            is_smooth: true,
            ..self
        }
    }

    /// Draws it with its origin at `at`: the pivot of its slice `origin`, or else the middle of its
    /// lower edge. A file that cannot be read shows as a box, and the window says why.
    pub fn draw(self, at: Point) {
        let up = if screen::is_world() { 1.0 } else { -1.0 };
        let place = |from_origin: Point| {
            at + Point::from_angle(self.radians).rotate(from_origin * self.scale) * point(1.0, up)
        };
        let Some((texture, origin)) = self.texture() else {
            let side = 16.0 * self.scale.y;
            return outline(
                Area::new(at.x - side / 2.0, at.y - side / 2.0, side, side),
                side / 8.0,
                MAGENTA,
            );
        };
        let Point {
            x: width,
            y: height,
        } = texture.size();
        let corners = [(0.0, 0.0), (width, 0.0), (width, height), (0.0, height)];
        let corners = corners.map(|(x, y)| place(point(x - origin.x, origin.y - y)));
        draw_quads(
            &texture,
            self.color,
            0.0,
            &[(corners, [0.0, 0.0, width, height])],
        );
    }

    fn texture(&self) -> Option<(Texture2D, Point)> {
        let name = format!("{}{:?}", self.path, self.palette);
        let loaded = SPRITES.with(|all| all.get(&name, |files| self.load(files)))?;
        let sprite = &loaded.art.sprite;
        let frame = match self.playing {
            Some((tag, seconds)) => {
                let mut animations = loaded.animations.borrow_mut();
                let read = || sprite.animation(tag, 1000).map_err(complain).ok();
                let animation = animations.entry(tag.to_owned()).or_insert_with(read);
                animation.as_ref()?.at((seconds * 1000.0) as u32).frame
            }
            None => self.frame,
        };
        let Some(pixels) = loaded.art.frames.get(usize::from(frame)) else {
            complain(AssetError::of_file(
                self.path,
                format!("it has only {} frames", sprite.frames()),
            ));
            return None;
        };
        let mut textures = loaded.textures.borrow_mut();
        let made = textures
            .entry((frame, self.is_smooth))
            .or_insert_with(|| texture(pixels, self.is_smooth));
        Some((made.clone(), sprite.origin(frame).point()))
    }

    fn load(&self, files: &Files) -> Result<Loaded, AssetError> {
        let mut art = SpriteArt::read(files, self.path)?;
        if let Some((path, row)) = self.palette {
            recolor(&mut art.frames, &Pixels::read(files, path)?, row);
        }
        let (textures, animations) = Default::default();
        Ok(Loaded {
            art,
            textures,
            animations,
        })
    }
}

fn recolor(frames: &mut [Pixels], palette: &Pixels, row: usize) {
    let [width, height] = palette.size.map(|side| side as usize);
    let colors = |row: usize| palette.rgba.as_chunks::<4>().0[row * width..][..width].iter();
    let pairs = colors(0)
        .zip(colors(row % height))
        .filter(|(from, _)| from[3] > 0);
    let swaps = HashMap::<_, _>::from_iter(pairs.map(|(from, to)| (&from[..3], &to[..3])));
    for pixel in frames
        .iter_mut()
        .flat_map(|it| it.rgba.as_chunks_mut::<4>().0)
    {
        if let Some(to) = swaps.get(&pixel[..3]) {
            pixel[..3].copy_from_slice(to);
        }
    }
}

#[test]
fn a_palette_swaps_each_colour_once_and_keeps_alpha() {
    let image = |size, pixels: &[[u8; 4]]| Pixels {
        size,
        rgba: pixels.concat(),
    };
    let [red, blue, grey] = [[9, 0, 0, 255], [0, 0, 9, 255], [5, 5, 5, 255]];
    let mut frames = [image([3, 1], &[[9, 0, 0, 100], blue, grey])];
    recolor(&mut frames, &image([2, 2], &[red, blue, blue, red]), 3);
    assert_eq!(frames[0].rgba, [[0, 0, 9, 100], red, grey].concat());
}
