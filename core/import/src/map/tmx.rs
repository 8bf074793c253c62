//! Loading a map with the `tiled` crate.
//!
//! That crate decompresses without a limit, has no XML encoding and wants a C compiler for zstd. So each
//! file is first rewritten, with all its tiles as CSV.

use std::cell::RefCell;
use std::collections::{BTreeSet, HashMap};
use std::io::{Cursor, Read};
use std::path::Path;

use base64::Engine;
use instep_core::{AssetError, Files, asset, decode_text};
use quick_xml::events::{BytesStart, BytesText, Event};
use tiled::{ChunkData, Layer, LayerType, Orientation, TileLayer};

/// In all layers together.
const MOST_CELLS: u64 = 1 << 22;
const MOST_TILES: u32 = 1 << 18;
const DEEPEST: usize = 32;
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

fn too_many() -> String {
    format!("a map has at most {MOST_CELLS} cells in all its layers")
}

fn rewritten(path: &str, bytes: &[u8]) -> Result<Vec<u8>, AssetError> {
    let (text, is_malformed) = decode_text(bytes);
    let failed = |cause: &str| Err(AssetError::of_file(path, cause));
    match text.trim_start().chars().next() {
        _ if is_malformed => return failed("this is not Unicode text; save the file as UTF-8"),
        None => return failed("the file is empty"),
        Some('{') => return failed("this is JSON; in Tiled, save it as XML: .tmx, .tsx or .tx"),
        Some(_) => {}
    }
    let mut reader = quick_xml::Reader::from_str(&text);
    reader.expand_empty_elements(true);
    Rewriter::default().run(&mut reader).map_err(|cause| {
        let before = text.bytes().take(reader.buffer_position());
        AssetError::new(
            path,
            1 + before.filter(|&it| it == b'\n').count(),
            cause.to_string(),
        )
    })
}

type Failure = Box<dyn std::error::Error>;

#[derive(Default)]
struct Rewriter {
    depth: usize,
    is_infinite: bool,
    /// The encoding and the compression of the `data` that is being read.
    format: Option<[String; 2]>,
    /// How many tiles the layer or chunk must have.
    cells: u64,
    all_cells: u64,
    tiles: Vec<u32>,
    text: String,
}

impl Rewriter {
    fn run(mut self, reader: &mut quick_xml::Reader<&[u8]>) -> Result<Vec<u8>, Failure> {
        let (mut out, mut just_opened) = (quick_xml::Writer::new(Vec::new()), None);
        loop {
            let event = reader.read_event()?;
            let is_in_data = self.format.is_some();
            let kept = match event {
                Event::Eof if self.depth == 0 => return Ok(out.into_inner()),
                Event::Eof => return Err("the file is cut off".into()),
                Event::Start(element) => self.start(element)?.map(Event::Start),
                Event::Text(text) if is_in_data => {
                    self.text += &text.unescape()?;
                    None
                }
                Event::CData(text) if is_in_data => {
                    self.text += str::from_utf8(&text)?;
                    None
                }
                Event::End(element) => {
                    self.depth -= 1;
                    let name = element.name();
                    let holder: &[u8] = if self.is_infinite { b"chunk" } else { b"data" };
                    if is_in_data && name.as_ref() == holder {
                        out.write_event(Event::Text(BytesText::new(&self.csv()?)))?;
                        just_opened = None;
                    }
                    self.format.take_if(|_| name.as_ref() == b"data");
                    (!is_in_data || name.as_ref() != b"tile").then_some(Event::End(element))
                }
                other => (!is_in_data).then_some(other),
            };
            // The loader loses its place at the end tag of what Tiled writes as an empty element.
            match (kept, just_opened.take()) {
                (Some(Event::End(_)), Some(end)) => {
                    out.get_mut().truncate(end - ">".len());
                    out.get_mut().extend(b"/>");
                }
                (Some(event), before) => {
                    let is_blank = matches!(&event, Event::Text(it) if it.trim_ascii().is_empty());
                    let is_start = matches!(event, Event::Start(_));
                    out.write_event(event)?;
                    just_opened = is_start
                        .then(|| out.get_ref().len())
                        .or(before.filter(|_| is_blank));
                }
                (None, before) => just_opened = before,
            }
        }
    }

    fn start<'a>(&mut self, element: BytesStart<'a>) -> Result<Option<BytesStart<'a>>, Failure> {
        self.depth += 1;
        if self.depth > DEEPEST {
            return Err(format!("groups and properties nest at most {DEEPEST} deep").into());
        }
        let text = |name: &str| -> Result<String, Failure> {
            let value = element
                .try_get_attribute(name)?
                .map(|it| it.unescape_value());
            Ok(value.transpose()?.unwrap_or_default().into_owned())
        };
        let count = |name: &str| match &*text(name)? {
            "" => Ok::<u32, Failure>(0),
            digits => Ok(digits
                .parse()
                .map_err(|_| format!("{name} is not a count"))?),
        };
        match element.name().as_ref() {
            b"map" => self.is_infinite = text("infinite")? == "1",
            b"tileset" if text("source")?.is_empty() => {
                let sizes = [count("tilewidth")?, count("tileheight")?];
                let gaps = [count("margin")?, count("spacing")?];
                if sizes.contains(&0) || sizes.into_iter().chain(gaps).any(|it| it > 8192) {
                    return Err("a tileset's tiles are 1 to 8192 pixels wide and high".into());
                }
                // The loader makes room for each.
                if count("tilecount")? > MOST_TILES {
                    return Err(format!("a tileset has at most {MOST_TILES} tiles").into());
                }
                // The loader would work them out, and overflow on a margin that is too wide.
                if text("columns")?.is_empty() && gaps[0] > 0 {
                    return Err("this tileset is from before 2016; save it again in Tiled".into());
                }
            }
            name @ (b"layer" | b"chunk") if self.is_infinite == (name == b"chunk") => {
                self.cells = u64::from(count("width")?) * u64::from(count("height")?);
                self.all_cells = self.all_cells.saturating_add(self.cells.max(256));
                let is_far = |name| text(name).is_ok_and(|it| it.len() > 8);
                if self.all_cells > MOST_CELLS || is_far("x") || is_far("y") {
                    return Err(too_many().into());
                }
            }
            b"data" => {
                self.format = Some([text("encoding")?, text("compression")?]);
                return Ok(Some(
                    BytesStart::new("data").with_attributes([("encoding", "csv")]),
                ));
            }
            b"tile" if self.format.is_some() => {
                self.tiles.push(count("gid")?);
                return Ok(None);
            }
            _ => {}
        }
        Ok(Some(element))
    }

    fn csv(&mut self) -> Result<String, Failure> {
        let (text, mut tiles) = (
            std::mem::take(&mut self.text),
            std::mem::take(&mut self.tiles),
        );
        let [encoding, compression] = self.format.as_ref().expect("this is within `data`");
        match &**encoding {
            "" => {}
            "csv" => {
                let numbers = text
                    .trim()
                    .trim_end_matches(',')
                    .split(',')
                    .map(|it| it.trim().parse());
                tiles = numbers
                    .collect::<Result<_, _>>()
                    .map_err(|_| "a tile is not a number")?;
            }
            "base64" => {
                let packed = base64::prelude::BASE64_STANDARD
                    .decode(String::from_iter(text.split_whitespace()))?;
                let unpacker: Box<dyn Read> = match &**compression {
                    "" => Box::new(&packed[..]),
                    "zlib" => Box::new(flate2::bufread::ZlibDecoder::new(&packed[..])),
                    "gzip" => Box::new(flate2::bufread::GzDecoder::new(&packed[..])),
                    "zstd" => Box::new(ruzstd::decoding::StreamingDecoder::new(&packed[..])?),
                    other => return Err(format!("Tiled has no compression {other:?}").into()),
                };
                let mut bytes = Vec::new();
                unpacker
                    .take(4 * (self.cells + 1))
                    .read_to_end(&mut bytes)?;
                tiles.extend(bytes.as_chunks().0.iter().map(|it| u32::from_le_bytes(*it)));
            }
            other => return Err(format!("Tiled has no encoding {other:?}").into()),
        }
        if tiles.len() as u64 != self.cells {
            return Err(format!(
                "this layer does not have the {} tiles that its size calls for",
                self.cells
            )
            .into());
        }
        Ok(Vec::from_iter(tiles.iter().map(u32::to_string)).join(","))
    }
}
