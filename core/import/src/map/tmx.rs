//! Loading a map with the `tiled` crate.

use std::cell::RefCell;
use std::collections::{BTreeSet, HashMap};
use std::io::Cursor;
use std::path::Path;

use instep_core::{AssetError, Files, asset};
use tiled::{ChunkData, Layer, LayerType, Orientation, TileLayer};

use super::rewrite::{MOST_CELLS, rewritten, too_many};

/// The loader reads a file once for each way that its path is spelled.
const MOST_READS: u32 = 8;
/// Sums of a few such numbers stay far within `Fx`.
pub const FARTHEST: f32 = 16_777_216.0;

/// A map, and the cells that it covers.
pub struct Loaded {
    pub map: tiled::Map,
    /// The top left cell.
    pub first: [i32; 2],
    pub size: [u32; 2],
}

/// A layer that is no group, with what the groups around it make of it.
#[derive(Clone)]
pub struct Flat<'a> {
    pub layer: Layer<'a>,
    pub offsets: Vec<[f32; 2]>,
    pub parallax: [f32; 2],
    /// Its tint, with its opacity; transparent if it is hidden.
    pub color: [f32; 4],
}

impl Loaded {
    pub fn layers(&self) -> Vec<Flat<'_>> {
        let mut flat = Vec::new();
        self.map
            .layers()
            .for_each(|layer| flatten(layer, None, &mut flat));
        flat
    }

    /// The cells with a tile: each column and row, from the top left of all that the map covers.
    pub fn tiles<'a>(
        &self,
        layer: &TileLayer<'a>,
    ) -> impl Iterator<Item = ([u32; 2], tiled::LayerTile<'a>)> {
        let ([left, top], [columns, rows]) = (self.first, self.size);
        let cells = (0..rows).flat_map(move |row| (0..columns).map(move |column| [column, row]));
        cells.filter_map(move |[x, y]| {
            Some(([x, y], layer.get_tile(left + x as i32, top + y as i32)?))
        })
    }

    /// The lower left corner, in Tiled's own pixels.
    pub fn origin(&self) -> [i32; 2] {
        let bottom = self.first[1] + self.size[1] as i32;
        [
            self.first[0] * self.map.tile_width as i32,
            bottom * self.map.tile_height as i32,
        ]
    }
}

fn flatten<'a>(layer: Layer<'a>, group: Option<&Flat<'a>>, into: &mut Vec<Flat<'a>>) {
    let tint = layer
        .tint_color
        .map_or([255; 4], |it| [it.red, it.green, it.blue, it.alpha]);
    let mut flat = Flat {
        layer,
        offsets: vec![[layer.offset_x, layer.offset_y]],
        parallax: [layer.parallax_x, layer.parallax_y],
        color: tint.map(|part| f32::from(part) / 255.0),
    };
    flat.color[3] *= layer.opacity * f32::from(layer.visible);
    if let Some(group) = group {
        flat.offsets.extend(&group.offsets);
        (0..2).for_each(|axis| flat.parallax[axis] *= group.parallax[axis]);
        (0..4).for_each(|part| flat.color[part] *= group.color[part]);
    }
    match layer.layer_type() {
        LayerType::Group(inner) => inner.layers().for_each(|it| flatten(it, Some(&flat), into)),
        _ => into.push(flat),
    }
}

type Reader<'a> = &'a dyn Fn(&Path) -> Result<Cursor<Vec<u8>>, AssetError>;

/// Runs `load` on a loader that reads from `files`.
fn with_loader<T>(
    files: &Files,
    path: &str,
    load: impl FnOnce(tiled::Loader<tiled::DefaultResourceCache, Reader<'_>>) -> tiled::Result<T>,
) -> Result<T, AssetError> {
    let reads = RefCell::new(HashMap::new());
    let read = |path: &Path| {
        let path = asset::tidy(&path.to_string_lossy());
        let mut reads = reads.borrow_mut();
        match reads
            .entry(path.clone())
            .and_modify(|count| *count += 1)
            .or_insert(1)
        {
            &mut MOST_READS => Err(AssetError::of_file(&path, "it refers to itself")),
            _ => rewritten(&path, &files.get(&path)?).map(Cursor::new),
        }
    };
    load(tiled::Loader::with_reader(&read)).map_err(|error| match error {
        tiled::Error::ResourceLoadingError { err, .. } => match err.downcast() {
            Ok(own) => *own,
            Err(other) => AssetError::of_file(path, other.to_string()),
        },
        error => AssetError::of_file(
            path,
            format!("this is not a whole file of Tiled's: {error}"),
        ),
    })
}

pub fn tile_ids(files: &Files, path: &str) -> Result<BTreeSet<u32>, AssetError> {
    let tileset = with_loader(files, path, |mut loader| loader.load_tsx_tileset(path))?;
    Ok(tileset.tiles().map(|(id, _)| id).collect())
}

pub fn load(files: &Files, path: &str) -> Result<Loaded, AssetError> {
    let failed = |cause: String| AssetError::of_file(path, cause);
    let map = with_loader(files, path, |mut loader| loader.load_tmx_map(path))?;
    if map.orientation != Orientation::Orthogonal {
        return Err(failed(format!(
            "it is {}, and only orthogonal maps are read",
            map.orientation
        )));
    }
    let mut loaded = Loaded {
        first: [0, 0],
        size: [map.width, map.height],
        map,
    };
    let layers = Vec::from_iter(
        loaded
            .layers()
            .iter()
            .filter_map(|it| it.layer.as_tile_layer()),
    );
    let (count, extent) = (layers.len().max(1) as u64, extent(&layers));
    if let Some((first, size)) = extent {
        (loaded.first, loaded.size) = (first, size);
    }
    let tile = [loaded.map.tile_width, loaded.map.tile_height];
    let reach = |axis: usize| {
        (f64::from(loaded.first[axis]).abs() + f64::from(loaded.size[axis])) * f64::from(tile[axis])
    };
    if loaded
        .size
        .iter()
        .fold(count, |all, &it| all.saturating_mul(u64::from(it)))
        > MOST_CELLS
    {
        Err(failed(too_many()))
    } else if tile.contains(&0) || reach(0).max(reach(1)) > f64::from(FARTHEST) {
        Err(failed(format!(
            "a map's tiles have a size, and lie within {FARTHEST} pixels"
        )))
    } else {
        Ok(loaded)
    }
}

/// The cells from the first tile of an infinite map to its last.
fn extent(layers: &[TileLayer<'_>]) -> Option<([i32; 2], [u32; 2])> {
    const SIDE: i32 = ChunkData::WIDTH as i32;
    let mut used = Vec::new();
    for layer in layers {
        let TileLayer::Infinite(layer) = layer else {
            continue;
        };
        for ((x, y), chunk) in layer.chunk_data() {
            let cells = (0..SIDE * SIDE).map(|at| [at % SIDE, at / SIDE]);
            let cells = cells.filter(|&[x, y]| chunk.get_tile_data(x, y).is_some());
            used.extend(cells.map(|[dx, dy]| [x * SIDE + dx, y * SIDE + dy]));
        }
    }
    let along = |axis: usize| used.iter().map(move |cell| cell[axis]);
    let (first, last) = (
        [along(0).min()?, along(1).min()?],
        [along(0).max()?, along(1).max()?],
    );
    Some((
        first,
        [0, 1].map(|axis| last[axis].abs_diff(first[axis]) + 1),
    ))
}
