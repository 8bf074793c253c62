//! Aseprite's own files.

use aseprite_loader::binary::blend_mode::BlendMode;
use aseprite_loader::binary::chunk::Chunk;
use aseprite_loader::binary::chunks::layer::{LayerChunk, LayerType};
use aseprite_loader::binary::chunks::tags::AnimationDirection::{
    PingPong, PingPongReverse, Reverse,
};
use aseprite_loader::binary::color_depth::ColorDepth;
use aseprite_loader::binary::raw_file::parse_raw_file;
use aseprite_loader::loader::{AsepriteFile, LayerSelection};

use super::{Key, MOST_MEGAPIXELS, MOST_NAMES, Slice, Sprite, Tag, check_extent};
use crate::pixels::{Pixels, checked_size};

const BROKEN: &str = "this is not a whole Aseprite file";
/// In the header's flags: whether layers have an opacity, and whether groups have.
const OPACITY_FLAGS: [u32; 2] = [1, 2];
// In a layer's flags. The loader has a wrong number for the last.
const VISIBLE: u16 = 1;
const BACKGROUND: u16 = 8;
const REFERENCE: u16 = 64;

/// Refuses first what the loader would panic at, or spend all memory on.
fn load(bytes: &[u8]) -> Result<AsepriteFile<'_>, String> {
    let raw = parse_raw_file(bytes).map_err(|_| BROKEN)?;
    let header = &raw.header;
    check_extent(
        [header.width, header.height].map(u32::from),
        raw.frames.len(),
    )?;
    let chunks = || raw.frames.iter().flat_map(|frame| &frame.chunks);
    let layers = chunks().filter(|it| matches!(it, Chunk::Layer(_))).count();
    if layers > MOST_NAMES {
        return Err(format!("a sprite has at most {MOST_NAMES} layers"));
    }
    for chunk in chunks() {
        match chunk {
            Chunk::Layer(layer)
                if !matches!(layer.layer_type, LayerType::Normal | LayerType::Group) =>
            {
                return Err(format!(
                    "the layer `{}` is a tilemap; convert it to a plain layer, or export a sheet",
                    layer.name
                ));
            }
            Chunk::Layer(layer) if matches!(layer.blend_mode, BlendMode::Unknown(_)) => {
                return Err(BROKEN.into());
            }
            Chunk::Cel(cel) if usize::from(cel.layer_index) >= layers => return Err(BROKEN.into()),
            _ => {}
        }
    }
    let file = AsepriteFile::load(bytes).map_err(|_| BROKEN)?;
    let mut pixels = 0;
    for cel in file.frames.iter().flat_map(|frame| &frame.cels) {
        let [width, height] = checked_size([cel.size.0, cel.size.1].map(u32::from))?;
        pixels += u64::from(width * height);
    }
    match pixels > (4 * MOST_MEGAPIXELS) << 20 {
        true => Err(format!(
            "its cels have more than {} million pixels in all",
            4 * MOST_MEGAPIXELS
        )),
        false => Ok(file),
    }
}

pub fn sprite(path: &str, bytes: &[u8]) -> Result<Sprite, String> {
    let file = load(bytes)?;
    let tags = file.tags.iter().map(|tag| Tag {
        name: tag.name.clone(),
        first: *tag.range.start(),
        last: *tag.range.end(),
        is_reversed: matches!(tag.direction, Reverse | PingPongReverse),
        is_ping_pong: matches!(tag.direction, PingPong | PingPongReverse),
        repeats: tag.repeat.unwrap_or(0),
    });
    let slices = file.slices().iter().map(|slice| Slice {
        name: slice.name.to_owned(),
        keys: Vec::from_iter(slice.slice_keys.iter().map(|key| Key {
            frame: key.frame_number,
            corner: [key.x, key.y],
            size: [key.width, key.height],
            pivot: key.pivot.map(|pivot| [pivot.x, pivot.y]),
        })),
    });
    Ok(Sprite {
        path: path.to_owned(),
        size: <[u16; 2]>::from(file.size()).map(u32::from),
        milliseconds: file.frames.iter().map(|frame| frame.duration).collect(),
        tags: tags.collect(),
        slices: slices.collect(),
    })
}

/// The loader knows nothing of hidden groups, of a cel's own opacity or of its z-index, so those are
/// worked into what it is given.
pub fn frames(bytes: &[u8]) -> Result<Vec<Pixels>, String> {
    let mut file = load(bytes)?;
    for (index, image) in file.images.iter().enumerate() {
        let mut pixels = Pixels::blank([image.width, image.height].map(u32::from));
        let is_rgba = file.file.header.color_depth == ColorDepth::Rgba;
        if is_rgba && !image.compressed && image.data.len() != pixels.rgba.len()
            || file.load_image(index, &mut pixels.rgba).is_err()
        {
            return Err(BROKEN.into());
        }
    }
    let opacities = opacities(&file);
    let size = <[u16; 2]>::from(file.size()).map(u32::from);
    let count = file.frames.len();
    // In a background, the index that is transparent elsewhere is a colour like any other.
    let has_background = (file.file.layers.first())
        .is_some_and(|it| it.flags.bits() & BACKGROUND != 0 && opacities[0] > 0);
    let ground =
        (file.file.palette.as_ref().filter(|_| has_background)).map_or([0; 4], |palette| {
            let color = palette.colors[usize::from(file.file.header.transparent_index)];
            [color.red, color.green, color.blue, u8::MAX]
        });
    let render = |frame: usize| {
        let cels = &file.file.frames[frame].cels;
        for cel in cels.iter().flatten() {
            let layer = usize::from(cel.layer_index);
            file.layers[layer].opacity = times(opacities[layer], cel.opacity);
        }
        file.frames[frame]
            .cels
            .retain(|cel| opacities[cel.layer_index] > 0);
        file.frames[frame].cels.sort_by_key(|cel| {
            let z = cels[cel.layer_index]
                .as_ref()
                .map_or(0, |it| i64::from(it.z_index));
            (cel.layer_index as i64 + z, z)
        });
        let mut pixels = Pixels::blank(size);
        pixels.rgba.as_chunks_mut().0.fill(ground);
        let rendered = file.render_frame(frame, &mut pixels.rgba, &LayerSelection::All);
        rendered.map(|()| pixels).map_err(|_| BROKEN.to_owned())
    };
    (0..count).map(render).collect()
}

/// How much of each layer shows, through the groups around it.
fn opacities(file: &AsepriteFile<'_>) -> Vec<u8> {
    let mut around = Vec::new();
    let opacity = |layer: &LayerChunk<'_>| {
        let flag = OPACITY_FLAGS[usize::from(layer.layer_type == LayerType::Group)];
        let own = match file.file.header.flags & flag {
            _ if layer.flags.bits() & (VISIBLE | REFERENCE) != VISIBLE => 0,
            0 => u8::MAX,
            _ => layer.opacity,
        };
        around.truncate(layer.child_level.into());
        around.push(times(own, around.last().copied().unwrap_or(u8::MAX)));
        around[around.len() - 1]
    };
    file.file.layers.iter().map(opacity).collect()
}

fn times(a: u8, b: u8) -> u8 {
    ((u16::from(a) * u16::from(b) + 127) / 255) as u8
}
