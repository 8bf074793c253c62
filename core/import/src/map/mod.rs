//! Maps from Tiled: what the rules read of one.

pub mod art;
mod convert;
mod rewrite;
mod tmx;

use std::collections::BTreeMap;

use instep_core::{Angle, AssetError, Files, Fx, Rect, State, Vec2, asset};

/// A map from Tiled, in pixels from its lower left corner, with y up.
///
/// Keep only the layers and objects that the rules need, and the rest may differ between players.
#[derive(State, Clone, Debug, PartialEq, Eq)]
#[state(crate = instep_core)]
pub struct Map {
    /// Its columns and rows. For an infinite map, those from the first tile to the last.
    pub size: [u32; 2],
    /// The size of a tile.
    pub tile_size: Vec2,
    /// Its layers of tiles, from back to front, hidden or not, also those in groups.
    pub layers: Vec<TileLayer>,
    /// The objects of all layers.
    pub objects: Vec<Object>,
    /// Its own properties.
    pub properties: Properties,
}

/// A grid of tiles.
#[derive(State, Clone, Debug, PartialEq, Eq)]
#[state(crate = instep_core)]
pub struct TileLayer {
    /// Its name.
    pub name: String,
    /// Its own properties.
    pub properties: Properties,
    size: [u32; 2],
    tile_size: Vec2,
    corner: Vec2,
    tiles: Vec<Tile>,
    /// Row by row from the bottom: 0 for none, or one more than a position in `tiles`.
    cells: Vec<u32>,
}

/// A tile of a tileset, as it is placed.
#[derive(State, Clone, Debug, PartialEq, Eq)]
#[state(crate = instep_core)]
pub struct Tile {
    /// The name of its tileset.
    pub tileset: String,
    /// Its number there, from 0.
    pub id: u32,
    /// Its class.
    pub class: String,
    /// Whether it is flipped left to right, top to bottom, and, before those, across its diagonal.
    pub flips: [bool; 3],
    /// What the collision editor gave it, flipped with it, from the lower left corner of its cell.
    pub shapes: Vec<Shape>,
    /// Its own properties.
    pub properties: Properties,
}

/// A spawn point, a wall, a trigger: anything in a layer of objects.
#[derive(State, Clone, Debug, PartialEq, Eq)]
#[state(crate = instep_core)]
pub struct Object {
    /// Its number in the map, by which a [`Property::Object`] refers to it.
    pub id: u32,
    /// Its name.
    pub name: String,
    /// Its class, or its template's, or its tile's.
    pub class: String,
    /// The name of its layer.
    pub layer: String,
    /// The point by which Tiled places it.
    pub at: Vec2,
    /// Its outline on the map.
    pub shape: Shape,
    /// Its own properties, over those of its template and of its tile.
    pub properties: Properties,
}

/// An outline, with any rotation worked in.
#[derive(State, Clone, Debug, PartialEq, Eq)]
#[state(crate = instep_core)]
#[allow(missing_docs, reason = "the names say it")]
pub enum Shape {
    Point(Vec2),
    /// An upright rectangle. One that is rotated is a polygon.
    Rect(Rect),
    Ellipse {
        center: Vec2,
        size: Vec2,
        angle: Angle,
    },
    Capsule {
        center: Vec2,
        size: Vec2,
        angle: Angle,
    },
    Polygon(Vec<Vec2>),
    Polyline(Vec<Vec2>),
}

/// Custom properties by name. A member of a class is `outer.member`, and an item of a list `list.0`.
pub type Properties = BTreeMap<String, Property>;

/// The value of a custom property.
#[derive(State, Clone, Debug, PartialEq, Eq)]
#[state(crate = instep_core)]
#[allow(missing_docs, reason = "the names say it")]
pub enum Property {
    Bool(bool),
    Int(i32),
    Number(Fx),
    /// A string, a file's path, or a colour as `#aarrggbb`.
    Text(String),
    /// An [`Object::id`].
    Object(u32),
}

impl Map {
    /// Reads a `.tmx` file, with the tilesets and templates that it names. It reads no image.
    pub fn read(files: &Files, path: &str) -> Result<Self, AssetError> {
        convert::map(&tmx::load(files, path)?).map_err(|cause| AssetError::of_file(path, cause))
    }

    /// A map with each tile of a `.tsx` file, in one row.
    #[doc(hidden)]
    pub fn of_tileset(files: &Files, path: &str) -> Result<(Self, art::MapArt), AssetError> {
        let gids = Vec::from_iter(
            tmx::tile_ids(files, path)?
                .iter()
                .map(|id| (u64::from(*id) + 1).to_string()),
        );
        let (source, count, gids) = (quick_xml::escape::escape(path), gids.len(), gids.join(","));
        let size = format!("width='{count}' height='1'");
        let map = format!(
            "<map version='1' orientation='orthogonal' {size} tilewidth='1' tileheight='1'><tileset firstgid='1' \
            source='{source}'/><layer {size}><data encoding='csv'>{gids}</data></layer></map>"
        );
        let files = files.clone().with("its tiles", map);
        Ok((
            Self::read(&files, "its tiles")?,
            art::MapArt::read(&files, "its tiles")?,
        ))
    }

    /// The first layer of tiles with this name.
    ///
    /// # Errors
    /// A sentence that lists the names there are, for [`AssetError::of_file`].
    pub fn layer(&self, name: &str) -> Result<&TileLayer, String> {
        let names = Vec::from_iter(self.layers.iter().map(|layer| layer.name.as_str()));
        Ok(&self.layers[asset::find_name("layer", name, &names)?])
    }

    /// The objects with this class or name, in any letter case.
    pub fn objects<'a>(&'a self, kind: &'a str) -> impl Iterator<Item = &'a Object> {
        let is_it = move |it: &&Object| {
            [&it.class, &it.name]
                .iter()
                .any(|it| it.eq_ignore_ascii_case(kind))
        };
        self.objects.iter().filter(is_it)
    }
}

impl TileLayer {
    /// The tile in a column and a row, both from 0 at the lower left.
    pub fn get(&self, column: i32, row: i32) -> Option<&Tile> {
        let [columns, rows] = self.size;
        let (column, row) = (u32::try_from(column).ok()?, u32::try_from(row).ok()?);
        let cell = (column < columns && row < rows)
            .then(|| self.cells[(row * columns + column) as usize])?;
        self.tiles.get(cell.checked_sub(1)? as usize)
    }

    /// The tile whose cell holds a point.
    pub fn at(&self, point: Vec2) -> Option<&Tile> {
        let [column, row] = self.cell(point);
        self.get(column, row)
    }

    /// The tiles whose cells overlap `area`, each with its cell.
    pub fn within(&self, area: Rect) -> impl Iterator<Item = (Rect, &Tile)> {
        let (first, last) = (self.cell(area.min), self.cell(area.max));
        let span = |axis: usize| first[axis].max(0)..=last[axis].min(self.size[axis] as i32 - 1);
        let columns = span(0);
        let cells = span(1).flat_map(move |row| columns.clone().map(move |column| (column, row)));
        let placed = cells.filter_map(|(column, row)| {
            let corner = self.corner + Vec2::new(self.tile_size.x * column, self.tile_size.y * row);
            Some((
                Rect::new(corner, corner + self.tile_size),
                self.get(column, row)?,
            ))
        });
        placed.filter(move |(cell, _)| cell.overlaps(area))
    }

    /// Every tile, with its cell.
    pub fn all(&self) -> impl Iterator<Item = (Rect, &Tile)> {
        let [columns, rows] = self.size.map(|it| it as i32);
        let size = Vec2::new(self.tile_size.x * columns, self.tile_size.y * rows);
        self.within(Rect::new(self.corner, self.corner + size))
    }

    fn cell(&self, point: Vec2) -> [i32; 2] {
        let index = |at: Fx, corner: Fx, size: Fx| {
            at.to_bits()
                .saturating_sub(corner.to_bits())
                .div_euclid(size.to_bits()) as i32
        };
        [
            index(point.x, self.corner.x, self.tile_size.x),
            index(point.y, self.corner.y, self.tile_size.y),
        ]
    }
}
