//! Rewriting a file of Tiled's for the `tiled` crate, with all its tiles as CSV.
//!
//! That crate decompresses without a limit, has no XML encoding and wants a C compiler for zstd.

use std::io::Read;

use base64::Engine;
use instep_core::{AssetError, decode_text};
use quick_xml::events::{BytesStart, BytesText, Event};

/// In all layers together.
pub const MOST_CELLS: u64 = 1 << 22;
const MOST_TILES: u32 = 1 << 18;
const DEEPEST: usize = 32;

pub fn too_many() -> String {
    format!("a map has at most {MOST_CELLS} cells in all its layers")
}

pub fn rewritten(path: &str, bytes: &[u8]) -> Result<Vec<u8>, AssetError> {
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
