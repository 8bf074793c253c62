//! What the view draws of a map.

use std::collections::HashMap;
use std::sync::Arc;

use instep_core::{AssetError, Files, Vec2, asset};
use tiled::{DrawOrder, LayerType, ObjectShape, RenderOrder, TileRenderSize};

use super::convert::{self, size_of};
use super::tmx::{self, Flat, Loaded};
use crate::Pixels;

/// A map as pieces of images, in the units of [`Map`](super::Map).
#[derive(Default)]
pub struct MapArt {
    /// The images that it uses.
    pub images: Vec<Pixels>,
    /// From back to front.
    pub layers: Vec<LayerArt>,
    /// The colour behind them.
    pub background: Option<[u8; 4]>,
    /// Its width and height.
    pub size: [f32; 2],
    /// Where the camera is when no layer is shifted by parallax.
    pub parallax_origin: [f32; 2],
}

/// One layer of any kind.
pub struct LayerArt {
    /// Its name.
    pub name: String,
    /// What its images are multiplied by.
    pub color: [f32; 4],
    /// How fast it scrolls, where the map's own speed is 1.
    pub parallax: [f32; 2],
    /// Whether its one image repeats along x, and along y.
    pub repeats: [bool; 2],
    /// From back to front.
    pub quads: Vec<Quad>,
}

/// A piece of an image, placed.
pub struct Quad {
    /// Where the piece's corners go, clockwise from its top left.
    pub corners: [[f32; 2]; 4],
    /// What it shows.
    pub frames: Frames,
}

/// What a quad shows in turn, each for so many milliseconds.
type Frames = Arc<[(Source, u32)]>;

/// A piece of one of [`MapArt::images`].
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Source {
    /// Which one.
    pub image: usize,
    /// Left, top, width and height.
    pub area: [f32; 4],
}

struct Builder<'a> {
    files: &'a Files,
    path: &'a str,
    loaded: &'a Loaded,
    art: MapArt,
    images: HashMap<String, usize>,
    /// By the address of a tileset, and a tile's id.
    frames: HashMap<(usize, u32), Frames>,
}

impl MapArt {
    /// Reads a map with its images.
    pub fn read(files: &Files, path: &str) -> Result<Self, AssetError> {
        let loaded = &tmx::load(files, path)?;
        let (map, [left, bottom]) = (&loaded.map, loaded.origin());
        let art = Self {
            background: map
                .background_color
                .map(|it| [it.red, it.green, it.blue, it.alpha]),
            size: [
                loaded.size[0] * map.tile_width,
                loaded.size[1] * map.tile_height,
            ]
            .map(|it| it as f32),
            parallax_origin: [
                map.parallax_origin_x - left as f32,
                bottom as f32 - map.parallax_origin_y,
            ],
            ..Self::default()
        };
        let (images, frames) = Default::default();
        let mut builder = Builder {
            files,
            path,
            loaded,
            art,
            images,
            frames,
        };
        for flat in &loaded.layers() {
            builder.add(flat)?;
        }
        Ok(builder.art)
    }
}

impl Builder<'_> {
    fn failed(&self, cause: String) -> AssetError {
        AssetError::of_file(self.path, cause)
    }

    fn add(&mut self, flat: &Flat<'_>) -> Result<(), AssetError> {
        let top_left = convert::top_left(self.loaded, flat).map_err(|it| self.failed(it))?;
        let mut layer = LayerArt {
            name: flat.layer.name.clone(),
            color: flat.color,
            parallax: flat.parallax,
            repeats: [false; 2],
            quads: Vec::new(),
        };
        match flat.layer.layer_type() {
            _ if flat.color[3] == 0.0 => {}
            LayerType::Tiles(tiles) => layer.quads = self.tiles(&tiles, top_left)?,
            LayerType::Objects(objects) => layer.quads = self.objects(&objects, top_left)?,
            LayerType::Image(it) => {
                if let Some(source) = it
                    .image
                    .as_ref()
                    .filter(|it| it.source.extension().is_some())
                {
                    let image = self.image(source)?;
                    let [width, height] = self.art.images[image].size.map(|it| it as f32);
                    let ([x, y], area) = (top_left.to_f32(), [0.0, 0.0, width, height]);
                    layer.repeats = [it.repeat_x, it.repeat_y];
                    layer.quads.push(Quad {
                        corners: upright([x, y - height], [width, height]),
                        frames: [(Source { image, area }, 1)].into(),
                    });
                }
            }
            LayerType::Group(_) => {}
        }
        self.art.layers.push(layer);
        Ok(())
    }

    fn tiles(
        &mut self,
        layer: &tiled::TileLayer<'_>,
        top_left: Vec2,
    ) -> Result<Vec<Quad>, AssetError> {
        let (loaded, [left, top]) = (self.loaded, top_left.to_f32());
        let cell = [loaded.map.tile_width, loaded.map.tile_height].map(|it| it as f32);
        let mut placed = Vec::from_iter(loaded.tiles(layer));
        let (right, down) = match loaded.map.render_order {
            RenderOrder::RightDown => (1, 1),
            RenderOrder::RightUp => (1, -1),
            RenderOrder::LeftDown => (-1, 1),
            RenderOrder::LeftUp => (-1, -1),
        };
        placed.sort_by_key(|&([column, row], _)| (row as i32 * down, column as i32 * right));
        let quad = |(at, placed): ([u32; 2], tiled::LayerTile<'_>)| {
            let (tileset, flips) = (placed.get_tileset(), convert::flips(&placed));
            let frames = self.frames(tileset, placed.id())?;
            let [_, _, width, height] = frames[0].0.area;
            let size = match tileset.tile_render_size {
                TileRenderSize::Grid => cell,
                TileRenderSize::Tile if placed.flip_d => [height, width],
                TileRenderSize::Tile => [width, height],
            };
            let [column, row] = [0, 1].map(|axis| (loaded.first[axis] + at[axis] as i32) as f32);
            let x = left + column * cell[0] + tileset.offset_x as f32;
            let y = top - (row + 1.0) * cell[1] - tileset.offset_y as f32;
            Ok(Quad {
                corners: flipped(upright([x, y], size), flips),
                frames,
            })
        };
        placed.into_iter().map(quad).collect()
    }

    fn objects(
        &mut self,
        layer: &tiled::ObjectLayer<'_>,
        top_left: Vec2,
    ) -> Result<Vec<Quad>, AssetError> {
        let mut objects = Vec::from_iter(layer.objects().filter(|it| it.visible));
        if layer.draw_order == DrawOrder::TopDown {
            objects.sort_by(|a, b| a.y.total_cmp(&b.y));
        }
        let mut quads = Vec::new();
        for object in objects {
            if let (Some(tile), ObjectShape::Rect { width, height }) =
                (object.get_tile(), &object.shape)
            {
                let frames = self.frames(tile.get_tileset(), tile.id())?;
                let [_, _, own_width, own_height] = frames[0].0.area;
                let (width, height) = if *width == 0.0 {
                    (own_width, own_height)
                } else {
                    (*width, *height)
                };
                let corners = convert::corners(&object, convert::anchor(&object), width, height);
                let corners = corners
                    .map_err(|it| self.failed(it))?
                    .map(|it| (top_left + it).to_f32());
                quads.push(Quad {
                    corners: flipped(corners, [tile.flip_h, tile.flip_v, tile.flip_d]),
                    frames,
                });
            }
        }
        Ok(quads)
    }

    fn frames(&mut self, tileset: &tiled::Tileset, id: u32) -> Result<Frames, AssetError> {
        let key = (std::ptr::from_ref(tileset).addr(), id);
        if !self.frames.contains_key(&key) {
            let animation = tileset.get_tile(id).and_then(|it| it.animation.clone());
            let still = vec![tiled::Frame {
                tile_id: id,
                duration: 1,
            }];
            let frames = animation
                .filter(|it| !it.is_empty())
                .unwrap_or(still)
                .into_iter();
            let frames = frames.map(|it| {
                Ok((
                    self.source(tileset, it.tile_id)?,
                    it.duration.clamp(1, 1 << 16),
                ))
            });
            let frames = frames.collect::<Result<_, AssetError>>()?;
            self.frames.insert(key, frames);
        }
        Ok(Arc::clone(&self.frames[&key]))
    }

    fn source(&mut self, tileset: &tiled::Tileset, id: u32) -> Result<Source, AssetError> {
        let missing = AssetError::of_file(self.path, convert::missing(tileset, id));
        let tile = tileset.get_tile(id).ok_or_else(|| missing.clone())?;
        let [width, height] = size_of(&tile).map(|it| it as f32);
        let (image, [x, y]) = match (&tile.image, &tileset.image) {
            (Some(own), _) => (
                own,
                tile.image_rect
                    .map_or([0.0; 2], |it| [it.x as f32, it.y as f32]),
            ),
            (None, Some(sheet)) if tileset.columns > 0 => {
                let at = |index: u32, side: f32| {
                    tileset.margin as f32 + index as f32 * (side + tileset.spacing as f32)
                };
                (
                    sheet,
                    [
                        at(id % tileset.columns, width),
                        at(id / tileset.columns, height),
                    ],
                )
            }
            _ => return Err(missing),
        };
        Ok(Source {
            image: self.image(image)?,
            area: [x, y, width, height],
        })
    }

    fn image(&mut self, image: &tiled::Image) -> Result<usize, AssetError> {
        let path = asset::tidy(&image.source.to_string_lossy());
        if !self.images.contains_key(&path) {
            let mut pixels = Pixels::read(self.files, &path)?;
            if let Some(key) = image.transparent_colour {
                let all = pixels.rgba.as_chunks_mut::<4>().0.iter_mut();
                all.filter(|it| it[..3] == [key.red, key.green, key.blue])
                    .for_each(|it| it[3] = 0);
            }
            self.images.insert(path.clone(), self.art.images.len());
            self.art.images.push(pixels);
        }
        Ok(self.images[&path])
    }
}

fn upright([x, y]: [f32; 2], [width, height]: [f32; 2]) -> [[f32; 2]; 4] {
    [
        [x, y + height],
        [x + width, y + height],
        [x + width, y],
        [x, y],
    ]
}

/// Tiled flips across the diagonal first.
fn flipped(corners: [[f32; 2]; 4], [across, down, diagonal]: [bool; 3]) -> [[f32; 2]; 4] {
    [0, 1, 2, 3].map(|corner| {
        let corner = if diagonal {
            [0, 3, 2, 1][corner]
        } else {
            corner
        };
        let corner = if across { [1, 0, 3, 2][corner] } else { corner };
        corners[if down { 3 - corner } else { corner }]
    })
}
