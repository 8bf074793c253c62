//! A PNG sheet with the JSON that Aseprite exports, as an array or as a hash.

use std::fmt;

use instep_core::{AssetError, Files, decode_text};
use serde::de::{IgnoredAny, MapAccess, SeqAccess, Visitor};
use serde::{Deserialize, Deserializer};

use super::{Key, Slice, Sprite, Tag};
use crate::pixels::Pixels;

#[derive(Deserialize)]
struct Sheet {
    #[serde(deserialize_with = "in_order")]
    frames: Vec<Frame>,
    meta: Meta,
}

#[derive(Deserialize)]
#[serde(rename_all = "camelCase")]
struct Frame {
    frame: Area<u16>,
    #[serde(default)]
    rotated: bool,
    sprite_source_size: Area<u16>,
    source_size: Size,
    duration: u16,
}

#[derive(Deserialize)]
#[serde(rename_all = "camelCase")]
struct Meta {
    image: Option<String>,
    #[serde(default)]
    frame_tags: Vec<FrameTag>,
    #[serde(default)]
    slices: Vec<SheetSlice>,
}

#[derive(Deserialize)]
struct FrameTag {
    name: String,
    from: u16,
    to: u16,
    direction: Direction,
    /// Aseprite writes this number as text.
    repeat: Option<String>,
}

#[derive(Deserialize, Clone, Copy)]
#[serde(rename_all = "lowercase")]
enum Direction {
    Forward,
    Reverse,
    PingPong,
    #[serde(rename = "pingpong_reverse")]
    PingPongReverse,
}

#[derive(Deserialize)]
struct SheetSlice {
    name: String,
    keys: Vec<SheetKey>,
}

#[derive(Deserialize)]
struct SheetKey {
    frame: u32,
    bounds: Area<i32>,
    pivot: Option<Place>,
}

#[derive(Deserialize)]
struct Area<T> {
    x: T,
    y: T,
    w: u16,
    h: u16,
}

#[derive(Deserialize, PartialEq)]
struct Size {
    w: u16,
    h: u16,
}

#[derive(Deserialize)]
struct Place {
    x: i32,
    y: i32,
}

/// A hash's frames count in the order written, not in that of their names.
fn in_order<'de, D: Deserializer<'de>>(from: D) -> Result<Vec<Frame>, D::Error> {
    struct Frames;
    impl<'de> Visitor<'de> for Frames {
        type Value = Vec<Frame>;

        fn expecting(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
            f.write_str("an array or a hash of frames")
        }

        fn visit_seq<A: SeqAccess<'de>>(self, mut all: A) -> Result<Vec<Frame>, A::Error> {
            std::iter::from_fn(|| all.next_element().transpose()).collect()
        }

        fn visit_map<A: MapAccess<'de>>(self, mut all: A) -> Result<Vec<Frame>, A::Error> {
            let entries = std::iter::from_fn(|| all.next_entry::<IgnoredAny, _>().transpose());
            entries.map(|entry| Ok(entry?.1)).collect()
        }
    }
    from.deserialize_any(Frames)
}

fn parse(path: &str, bytes: &[u8]) -> Result<Sheet, AssetError> {
    let failed = |cause: String| AssetError::of_file(path, cause);
    let (text, is_malformed) = decode_text(bytes);
    if is_malformed {
        return Err(failed(
            "this is not Unicode text; save the file as UTF-8".into(),
        ));
    }
    let sheet: Sheet = serde_json::from_str(&text).map_err(|error| {
        failed(format!(
            "this is not the JSON of an Aseprite sheet: {error}"
        ))
    })?;
    for (number, it) in sheet.frames.iter().enumerate() {
        let cause = if it.rotated {
            "is rotated; export the sheet without rotation"
        } else if it.source_size != sheet.frames[0].source_size {
            "has another size than the first; export each sprite as a sheet of its own"
        } else {
            continue;
        };
        return Err(failed(format!("frame {number} {cause}")));
    }
    Ok(sheet)
}

pub fn sprite(path: &str, bytes: &[u8]) -> Result<Sprite, AssetError> {
    let Sheet { frames, meta } = parse(path, bytes)?;
    let tags = meta.frame_tags.into_iter().map(|tag| {
        let repeats = tag.repeat.map_or(Ok(0), |count| count.parse());
        let cause = format!("the repeats of the tag `{}` are not a count", tag.name);
        Ok(Tag {
            repeats: repeats.map_err(|_| AssetError::of_file(path, cause))?,
            name: tag.name,
            first: tag.from,
            last: tag.to,
            is_reversed: matches!(
                tag.direction,
                Direction::Reverse | Direction::PingPongReverse
            ),
            is_ping_pong: matches!(
                tag.direction,
                Direction::PingPong | Direction::PingPongReverse
            ),
        })
    });
    let key = |SheetKey {
                   frame,
                   bounds,
                   pivot,
               }| Key {
        frame,
        corner: [bounds.x, bounds.y],
        size: [bounds.w, bounds.h].map(u32::from),
        pivot: pivot.map(|Place { x, y }| [x, y]),
    };
    let slices = meta
        .slices
        .into_iter()
        .map(|SheetSlice { name, keys }| Slice {
            name,
            keys: keys.into_iter().map(key).collect(),
        });
    Ok(Sprite {
        path: path.to_owned(),
        size: frames.first().map_or([1, 1], Frame::size),
        milliseconds: frames.iter().map(|frame| frame.duration).collect(),
        tags: tags.collect::<Result<_, _>>()?,
        slices: slices.collect(),
    })
}

impl Frame {
    fn size(&self) -> [u32; 2] {
        [self.source_size.w, self.source_size.h].map(u32::from)
    }
}

pub fn frames(files: &Files, path: &str) -> Result<Vec<Pixels>, AssetError> {
    let Sheet { frames, meta } = parse(path, &files.get(path)?)?;
    let image = match meta.image {
        // Older versions write the whole path on the artist's machine.
        Some(image) if image.starts_with('/') || image.contains(':') => {
            crate::beside(path, image.rsplit(['/', '\\']).next().unwrap_or_default())
        }
        Some(image) => crate::beside(path, &image),
        None => format!("{}png", &path[..path.len() - "json".len()]),
    };
    let sheet = Pixels::read(files, &image)?;
    let cut = |(number, it): (usize, &Frame)| {
        let (area, trimmed) = (&it.frame, &it.sprite_source_size);
        let size = [area.w, area.h].map(u32::from);
        // Inner padding widens the area on the sheet, and nothing else.
        let padding = u32::from(area.w.saturating_sub(trimmed.w)) / 2;
        let size = size.map(|side| side.saturating_sub(2 * padding));
        let from = [area.x, area.y].map(|it| u32::from(it) + padding);
        let to = [trimmed.x, trimmed.y].map(u32::from);
        let fits = |at: [u32; 2], within: [u32; 2]| (0..2).all(|i| at[i] + size[i] <= within[i]);
        if !fits(from, sheet.size) || !fits(to, it.size()) {
            let cause = format!("frame {number} does not lie within {image}; export both again");
            return Err(AssetError::of_file(path, cause));
        }
        let mut pixels = Pixels::blank(it.size());
        pixels.copy(&sheet, from, size, to);
        Ok(pixels)
    };
    frames.iter().enumerate().map(cut).collect()
}
