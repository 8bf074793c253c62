//! From the loader's floats to fixed point. Each number is rounded once, and all else is computed after.

use std::collections::BTreeMap;

use instep_core::{Angle, Fx, Rect, Vec2};
use tiled::{LayerTile, LayerType, ObjectAlignment, ObjectData, ObjectShape, PropertyValue};

use super::tmx::{FARTHEST, Flat, Loaded};
use super::{Map, Object, Properties, Property, Shape, Tile, TileLayer};

/// By way of its shortest decimal, so that 0.1 in Tiled is `fx!(0.1)`.
fn number(value: f32) -> Result<Fx, String> {
    let within = (value.abs() <= FARTHEST).then(|| value.to_string().parse().ok());
    within
        .flatten()
        .ok_or_else(|| format!("{value:e} is not a number within ±{FARTHEST}"))
}

/// Turns y up.
fn vector(x: f32, y: f32) -> Result<Vec2, String> {
    Ok(Vec2::new(number(x)?, -number(y)?))
}

pub fn offset(flat: &Flat<'_>) -> Result<Vec2, String> {
    (flat.offsets.iter()).try_fold(Vec2::ZERO, |sum, &[x, y]| Ok(sum + vector(x, y)?))
}

/// Where Tiled's own origin is, for the objects and images of a layer.
pub fn top_left(loaded: &Loaded, flat: &Flat<'_>) -> Result<Vec2, String> {
    let [left, bottom] = loaded.origin();
    Ok(offset(flat)? + Vec2::from_ints(-left, bottom))
}

pub fn map(loaded: &Loaded) -> Result<Map, String> {
    let source = &loaded.map;
    let mut map = Map {
        size: loaded.size,
        tile_size: Vec2::from_ints(source.tile_width as i32, source.tile_height as i32),
        layers: Vec::new(),
        objects: Vec::new(),
        properties: properties(&source.properties)?,
    };
    for flat in loaded.layers() {
        let name = &flat.layer.name;
        let in_layer = |cause| format!("in the layer `{name}`, {cause}");
        match flat.layer.layer_type() {
            LayerType::Tiles(tiles) => {
                let layer = tile_layer(loaded, &flat, &tiles, map.tile_size);
                map.layers.push(layer.map_err(in_layer)?);
            }
            LayerType::Objects(objects) => {
                let origin = top_left(loaded, &flat).map_err(in_layer)?;
                for it in objects.objects() {
                    map.objects
                        .push(object(&it, name, origin).map_err(in_layer)?);
                }
            }
            LayerType::Image(_) | LayerType::Group(_) => {}
        }
    }
    Ok(map)
}

fn tile_layer(
    loaded: &Loaded,
    flat: &Flat<'_>,
    source: &tiled::TileLayer<'_>,
    tile_size: Vec2,
) -> Result<TileLayer, String> {
    let [columns, rows] = loaded.size;
    let (mut tiles, mut cells) = (Vec::new(), vec![0; (columns * rows) as usize]);
    let mut numbers = BTreeMap::new();
    for ([column, row], placed) in loaded.tiles(source) {
        let key = (placed.tileset_index(), placed.id(), flips(&placed));
        let number = *numbers.entry(key).or_insert(tiles.len() + 1);
        if number > tiles.len() {
            tiles.push(tile(&placed)?);
        }
        cells[((rows - 1 - row) * columns + column) as usize] = number as u32;
    }
    Ok(TileLayer {
        name: flat.layer.name.clone(),
        properties: properties(&flat.layer.properties)?,
        size: loaded.size,
        tile_size,
        corner: offset(flat)?,
        tiles,
        cells,
    })
}

pub fn flips(tile: &LayerTile<'_>) -> [bool; 3] {
    [tile.flip_h, tile.flip_v, tile.flip_d]
}

pub fn missing(tileset: &tiled::Tileset, id: u32) -> String {
    format!("the tileset `{}` has no tile {id}", tileset.name)
}

/// In a collection of images, each tile has a size of its own.
pub fn size_of(tile: &tiled::Tile<'_>) -> [i32; 2] {
    match (&tile.image, tile.image_rect) {
        (Some(_), Some(area)) => [area.width, area.height],
        (Some(image), None) => [image.width, image.height],
        _ => [
            tile.tileset().tile_width as i32,
            tile.tileset().tile_height as i32,
        ],
    }
}

fn tile(placed: &LayerTile<'_>) -> Result<Tile, String> {
    let tileset = placed.get_tileset();
    let tile = placed
        .get_tile()
        .ok_or_else(|| missing(tileset, placed.id()))?;
    let [width, height] = size_of(&tile).map(|it| it as f32);
    let size = vector(width, -height)?;
    let [across, down, diagonal] = flips(placed);
    let turned = if diagonal {
        Vec2::new(size.y, size.x)
    } else {
        size
    };
    let top_left = vector(tileset.offset_x as f32, tileset.offset_y as f32)? + Vec2::Y * turned.y;
    // From the tile's top left, so y is negative within it.
    let place = |at: Vec2| {
        let Vec2 { x, y } = if diagonal {
            Vec2::new(-at.y, -at.x)
        } else {
            at
        };
        top_left
            + Vec2::new(
                if across { turned.x - x } else { x },
                if down { -turned.y - y } else { y },
            )
    };
    let outlines = tile.collision.iter().flat_map(|it| it.object_data());
    Ok(Tile {
        tileset: tileset.name.clone(),
        id: placed.id(),
        class: tile.user_type.clone(),
        flips: flips(placed),
        shapes: outlines
            .map(|it| shape(it, Vec2::ZERO, &place))
            .collect::<Result<_, _>>()?,
        properties: properties(&tile.properties)?,
    })
}

fn object(source: &tiled::Object<'_>, layer: &str, origin: Vec2) -> Result<Object, String> {
    let tile = source.get_tile().and_then(|it| it.get_tile());
    let mut all = tile
        .as_ref()
        .map_or(Ok(Properties::new()), |it| properties(&it.properties))?;
    all.extend(properties(&source.properties)?);
    let class = tile
        .filter(|_| source.user_type.is_empty())
        .map(|it| it.user_type.clone());
    Ok(Object {
        id: source.id(),
        name: source.name.clone(),
        class: class.unwrap_or_else(|| source.user_type.clone()),
        layer: layer.to_owned(),
        at: origin + vector(source.x, source.y)?,
        shape: shape(source, anchor(source), &|at| origin + at)?,
        properties: all,
    })
}

/// The point that places an object, in halves of its size from its top left.
pub fn anchor(object: &tiled::Object<'_>) -> Vec2 {
    use ObjectAlignment::*;
    let (x, y) = match object
        .get_tile()
        .map(|it| it.get_tileset().object_alignment)
    {
        None | Some(TopLeft) => (0, 0),
        Some(Top) => (1, 0),
        Some(TopRight) => (2, 0),
        Some(Left) => (0, 1),
        Some(Center) => (1, 1),
        Some(Right) => (2, 1),
        Some(Unspecified | BottomLeft) => (0, 2),
        Some(Bottom) => (1, 2),
        Some(BottomRight) => (2, 2),
    };
    Vec2::from_ints(x, y)
}

/// The corners of a box, clockwise from its own top left, as the object places and rotates it.
pub fn corners(
    object: &ObjectData,
    anchor: Vec2,
    width: f32,
    height: f32,
) -> Result<[Vec2; 4], String> {
    let (size, place) = (vector(width, height)?, placing(object)?);
    let corner = |(x, y)| {
        let halves = Vec2::from_ints(x, y) - anchor;
        place(Vec2::new(size.x * halves.x, size.y * halves.y) / 2)
    };
    Ok([(0, 0), (2, 0), (2, 2), (0, 2)].map(corner))
}

fn placing(object: &ObjectData) -> Result<impl Fn(Vec2) -> Vec2, String> {
    let (at, angle) = (
        vector(object.x, object.y)?,
        Angle::from_degrees(-number(object.rotation)?),
    );
    Ok(move |point: Vec2| at + point.rotate(angle))
}

fn shape(object: &ObjectData, anchor: Vec2, outer: &dyn Fn(Vec2) -> Vec2) -> Result<Shape, String> {
    let place = placing(object)?;
    let line = |points: &[(f32, f32)]| -> Result<_, String> {
        points
            .iter()
            .map(|&(x, y)| Ok(outer(place(vector(x, y)?))))
            .collect()
    };
    let round = |width, height| -> Result<_, String> {
        let [first, _, opposite, _] = corners(object, anchor, width, height)?.map(outer);
        let along = outer(place(Vec2::X)) - outer(place(Vec2::ZERO));
        Ok((
            (first + opposite) / 2,
            vector(width, -height)?,
            along.angle(),
        ))
    };
    Ok(match object.shape {
        ObjectShape::Point(..)
        | ObjectShape::Rect {
            width: 0.0,
            height: 0.0,
        } => Shape::Point(outer(place(Vec2::ZERO))),
        ObjectShape::Rect { width, height } | ObjectShape::Text { width, height, .. } => {
            match corners(object, anchor, width, height)?.map(outer) {
                [a, b, c, _] if a.x == b.x || a.y == b.y => Shape::Rect(Rect::new(a, c)),
                all => Shape::Polygon(all.into()),
            }
        }
        ObjectShape::Ellipse { width, height } => {
            let (center, size, angle) = round(width, height)?;
            Shape::Ellipse {
                center,
                size,
                angle,
            }
        }
        ObjectShape::Capsule { width, height } => {
            let (center, size, angle) = round(width, height)?;
            Shape::Capsule {
                center,
                size,
                angle,
            }
        }
        ObjectShape::Polygon { ref points } => Shape::Polygon(line(points)?),
        ObjectShape::Polyline { ref points } => Shape::Polyline(line(points)?),
    })
}

fn properties(source: &tiled::Properties) -> Result<Properties, String> {
    let mut all = Properties::new();
    add_all(&mut all, "", source)?;
    Ok(all)
}

fn add_all(all: &mut Properties, prefix: &str, source: &tiled::Properties) -> Result<(), String> {
    // In order, as `a.b` can be both a name and a member, and the same one must win everywhere.
    let mut sorted = BTreeMap::from_iter(source).into_iter();
    sorted.try_for_each(|(name, value)| add(all, format!("{prefix}{name}"), value))
}

fn add(all: &mut Properties, name: String, value: &PropertyValue) -> Result<(), String> {
    let value = match value {
        PropertyValue::BoolValue(it) => Property::Bool(*it),
        PropertyValue::IntValue(it) => Property::Int(*it),
        PropertyValue::FloatValue(it) => {
            Property::Number(number(*it).map_err(|cause| format!("{name}: {cause}"))?)
        }
        PropertyValue::StringValue(it) | PropertyValue::FileValue(it) => Property::Text(it.clone()),
        PropertyValue::ColorValue(it) => Property::Text(format!(
            "#{:08x}",
            u32::from_be_bytes([it.alpha, it.red, it.green, it.blue])
        )),
        PropertyValue::ObjectValue(it) => Property::Object(*it),
        PropertyValue::ClassValue { properties, .. } => {
            return add_all(all, &format!("{name}."), properties);
        }
        PropertyValue::ListValue(items) => {
            return (items.iter().enumerate())
                .try_for_each(|(at, it)| add(all, format!("{name}.{at}"), it));
        }
    };
    all.insert(name, value);
    Ok(())
}
