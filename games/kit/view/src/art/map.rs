//! Drawing maps.

use instep_core::{AssetError, Files, asset};
use instep_import::{LayerArt, MapArt, Quad, Source};
use macroquad::texture::Texture2D;

use super::{Cache, draw_quads, texture};
use crate::files::complain;
use crate::{Area, Color, Point, SCREEN, fill, point, screen};

/// So many quads in a row are in sight or not together.
const RUN: usize = 32;
const MOST_REPEATS: i32 = 256;

thread_local! {
    static MAPS: Cache<Loaded> = Cache::new();
}

struct Loaded {
    art: MapArt,
    textures: Vec<Texture2D>,
    /// Of each run of each layer.
    bounds: Vec<Vec<Area>>,
}

/// Starts a Tiled map. Finish with [`MapImage::draw`].
pub fn map(path: &str) -> MapImage<'_> {
    MapImage {
        path,
        layer: None,
        seconds: 0.0,
        scale: 1.0,
    }
}

/// A map to draw, made by [`map`].
#[derive(Clone, Copy, Debug)]
#[must_use = "a map shows only once it is drawn"]
pub struct MapImage<'a> {
    path: &'a str,
    layer: Option<&'a str>,
    seconds: f32,
    scale: f32,
}

impl<'a> MapImage<'a> {
    /// Shows only this layer, so that others can go before and behind what moves.
    pub fn layer(self, name: &'a str) -> Self {
        Self {
            layer: Some(name),
            ..self
        }
    }

    /// Shows its animated tiles at this time.
    pub fn playing(self, seconds: f32) -> Self {
        Self { seconds, ..self }
    }

    /// Makes each pixel this many units large.
    pub fn scale(self, units: f32) -> Self {
        Self {
            scale: self.scale * units,
            ..self
        }
    }

    /// Draws what is visible in Tiled, with the map's lower left corner at `at`. Layers with parallax
    /// follow the camera.
    pub fn draw(self, at: Point) {
        let Some(loaded) = MAPS.with(|all| all.get(self.path, |files| load(files, self.path)))
        else {
            return;
        };
        let art = &loaded.art;
        let unit = point(
            self.scale,
            if screen::is_world() {
                self.scale
            } else {
                -self.scale
            },
        );
        let sight = screen::camera().map_or(SCREEN, |camera| camera.visible());
        let sight =
            bounds([sight.point(), sight.point() + sight.size()].map(|it| (it - at) / unit));
        // Smoothing the edges of shapes looks half a pixel past them, and so into the next tile of a sheet.
        let inset = 0.49 / (self.scale * screen::pixels_per_unit()).max(1.0);
        let names = Vec::from_iter(art.layers.iter().map(|layer| layer.name.as_str()));
        let layers = match self
            .layer
            .map(|name| asset::find_name("layer", name, &names))
        {
            Some(Ok(index)) => index..index + 1,
            Some(Err(cause)) => return complain(AssetError::of_file(self.path, cause)),
            None => {
                if let Some(color) = art.background {
                    fill(
                        bounds([at, at + Point::from(art.size) * unit]),
                        Color::from(color),
                    );
                }
                0..art.layers.len()
            }
        };
        for (layer, runs) in art.layers[layers.clone()]
            .iter()
            .zip(&loaded.bounds[layers])
        {
            let lag = Point::ONE - Point::from(layer.parallax);
            let shift = (sight.center() - Point::from(art.parallax_origin)) * lag;
            let mut pieces = Vec::new();
            for shift in repeats(layer, runs, sight.offset(-shift)).map(|it| it + shift) {
                let seen = (layer.quads.chunks(RUN).zip(runs))
                    .filter(|(_, run)| run.offset(shift).overlaps(&sight));
                pieces.extend(seen.flat_map(|(quads, _)| quads).map(|quad| {
                    let corners = quad.corners.map(|it| at + (Point::from(it) + shift) * unit);
                    (corners, source(quad, self.seconds))
                }));
            }
            for same in pieces.chunk_by(|a, b| a.1.image == b.1.image) {
                let quads = Vec::from_iter(same.iter().map(|(corners, it)| (*corners, it.area)));
                draw_quads(
                    &loaded.textures[same[0].1.image],
                    layer.color.into(),
                    inset,
                    &quads,
                );
            }
        }
    }
}

fn load(files: &Files, path: &str) -> Result<Loaded, AssetError> {
    let mut art = MapArt::read(files, path)?;
    let of_run = |quads: &[Quad]| bounds(quads.iter().flat_map(|it| it.corners).map(Point::from));
    Ok(Loaded {
        textures: art.images.drain(..).map(|it| texture(&it, false)).collect(),
        bounds: (art
            .layers
            .iter()
            .map(|it| it.quads.chunks(RUN).map(of_run).collect()))
        .collect(),
        art,
    })
}

fn bounds(points: impl IntoIterator<Item = Point>) -> Area {
    let extremes = (Point::INFINITY, Point::NEG_INFINITY);
    let (min, max) = points
        .into_iter()
        .fold(extremes, |(min, max), it| (min.min(it), max.max(it)));
    Area::new(min.x, min.y, max.x - min.x, max.y - min.y)
}

/// The shifts at which a layer is drawn to fill `sight`.
fn repeats(layer: &LayerArt, runs: &[Area], sight: Area) -> impl Iterator<Item = Point> + use<> {
    let image = runs.first().copied().unwrap_or_default();
    let steps = |axis: usize| match layer.repeats[axis] {
        true => {
            let step = |at: Point| ((at - image.point()) / image.size())[axis].floor() as i32;
            let first = step(sight.point());
            first..=step(sight.point() + sight.size()).min(first.saturating_add(MOST_REPEATS))
        }
        false => 0..=0,
    };
    let columns = steps(0);
    steps(1).flat_map(move |y| {
        columns
            .clone()
            .map(move |x| point(x as f32, y as f32) * image.size())
    })
}

fn source(quad: &Quad, seconds: f32) -> Source {
    let period: u64 = quad.frames.iter().map(|(_, lasts)| u64::from(*lasts)).sum();
    let mut left = (seconds * 1000.0) as u64 % period;
    let is_now = |(_, lasts): &&(Source, u32)| {
        left.checked_sub((*lasts).into())
            .map(|it| left = it)
            .is_none()
    };
    quad.frames.iter().find(is_now).unwrap_or(&quad.frames[0]).0
}
