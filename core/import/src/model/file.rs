//! A glTF file's JSON and buffers. The `gltf` crate parses them; its readers panic on a file that
//! lies about a size or a type, so the numbers are read here.

use std::borrow::Cow;

use base64::Engine;
use base64::engine::general_purpose::STANDARD_NO_PAD;
use gltf::json::accessor::{ComponentType, GenericComponentType, IndexComponentType};
use gltf::json::root::Get;
use gltf::json::validation::Checked::Valid;
use gltf::json::{Accessor, Index, Root, buffer};
use instep_core::{AssetError, Files, decode_text};
use serde_json::Value;

/// Of vertices, and of indices: room for a million triangles that share no corner.
pub const MOST_ELEMENTS: usize = 3_000_000;
const MOST_BUFFER_MEBIBYTES: usize = 256;

pub struct File<'a> {
    pub root: Root,
    pub path: &'a str,
    files: &'a Files,
    buffers: Vec<Cow<'a, [u8]>>,
}

impl<'a> File<'a> {
    pub fn open(files: &'a Files, path: &'a str) -> Result<Self, AssetError> {
        let failed = |cause: String| AssetError::of_file(path, cause);
        let bytes = files.get(path)?;
        let (json, mut chunk) = if bytes.starts_with(b"glTF") {
            let glb = gltf::Glb::from_slice(&bytes)
                .map_err(|error| failed(format!("this is not a whole glTF 2 file: {error}")))?;
            (glb.json, glb.bin)
        } else {
            (Cow::Borrowed(&*bytes), None)
        };
        let root = parse(&json).map_err(failed)?;
        let mut file = Self {
            root,
            path,
            files,
            buffers: Vec::new(),
        };
        let mut total = 0;
        for buffer in &file.root.buffers {
            let bytes = match &buffer.uri {
                Some(uri) => file.fetch(uri)?,
                None => chunk.take().unwrap_or_default().into_owned().into(),
            };
            total += bytes.len();
            if total > MOST_BUFFER_MEBIBYTES << 20 {
                return Err(failed(format!(
                    "a model's buffers hold at most {MOST_BUFFER_MEBIBYTES} MiB"
                )));
            }
            file.buffers.push(bytes);
        }
        Ok(file)
    }

    /// What a buffer or an image names: data, or a file among the assets.
    pub fn fetch(&self, uri: &str) -> Result<Cow<'a, [u8]>, AssetError> {
        let failed = |cause: &str| AssetError::of_file(self.path, cause);
        if let Some(data) = uri.strip_prefix("data:") {
            let (_, text) = data.split_once(";base64,").unwrap_or(("", "?"));
            let bytes = STANDARD_NO_PAD.decode(text.trim_end_matches('='));
            return Ok(bytes
                .map_err(|_| failed("the data in it is not whole base64"))?
                .into());
        } else if uri.contains(':') || uri.starts_with('/') {
            return Err(failed(&format!(
                "{uri} is not among the assets; export the model with relative paths"
            )));
        }
        let decoded = percent_encoding::percent_decode_str(uri).decode_utf8_lossy();
        // Some exporters leave a percent sign as it is.
        let get = |name: &str| self.files.get(&crate::beside(self.path, name));
        get(&decoded).or_else(|error| get(uri).map_err(|_| error))
    }

    pub fn get<T>(&self, index: Index<T>) -> Result<&T, String>
    where
        Root: Get<T>,
    {
        self.root.get(index).ok_or_else(|| {
            let (_, kind) = std::any::type_name::<T>()
                .rsplit_once(':')
                .unwrap_or_default();
            format!(
                "it refers to {} {index}, and has none such",
                kind.to_lowercase()
            )
        })
    }

    pub fn view(&self, index: Index<buffer::View>) -> Result<&[u8], String> {
        let view = self.get(index)?;
        let buffer = self.buffers.get(view.buffer.value());
        (buffer.and_then(|it| it.get(size(view.byte_offset.unwrap_or_default().0)..)))
            .and_then(|it| it.get(..size(view.byte_length.0)))
            .ok_or_else(|| format!("buffer view {index} reaches past the end of its buffer"))
    }

    /// An accessor's elements. One with fewer than `N` numbers, as a colour without alpha, is filled up with 1.
    pub fn numbers<const N: usize>(&self, index: Index<Accessor>) -> Result<Vec<[f64; N]>, String> {
        let accessor = self.get(index)?;
        let broken = |cause: &str| format!("accessor {index} {cause}");
        let (Valid(GenericComponentType(number)), Valid(shape)) =
            (accessor.component_type, accessor.type_)
        else {
            return Err(broken("is of no known type"));
        };
        let (width, count) = (shape.multiplicity(), size(accessor.count.0));
        if width != N && (width, N) != (3, 4) {
            return Err(broken(&format!(
                "has {width} numbers to an element, where {N} belong"
            )));
        } else if count > MOST_ELEMENTS {
            return Err(broken(&format!(
                "has more than the limit of {MOST_ELEMENTS} elements"
            )));
        }
        let format = Format {
            number,
            width,
            is_normalized: accessor.normalized,
        };
        let mut elements = match accessor.buffer_view {
            Some(view) => self.elements(
                view,
                accessor.byte_offset.unwrap_or_default().0,
                count,
                format,
            )?,
            None => vec![[0.0; N]; count],
        };
        if let Some(sparse) = &accessor.sparse {
            let (indices, values, changes) = (
                &sparse.indices,
                &sparse.values,
                size(sparse.count.0).min(count),
            );
            let Valid(IndexComponentType(number)) = indices.component_type else {
                return Err(broken("has indices of no known type"));
            };
            let whole = Format {
                number,
                width: 1,
                is_normalized: false,
            };
            let places =
                self.elements(indices.buffer_view, indices.byte_offset.0, changes, whole)?;
            let values =
                self.elements(values.buffer_view, values.byte_offset.0, changes, format)?;
            for ([place], value) in places.into_iter().zip(values) {
                *(elements.get_mut(place as usize))
                    .ok_or_else(|| broken("changes an element that it lacks"))? = value;
            }
        }
        Ok(elements)
    }

    fn elements<const N: usize>(
        &self,
        view: Index<buffer::View>,
        offset: u64,
        count: usize,
        format: Format,
    ) -> Result<Vec<[f64; N]>, String> {
        let length = format.number.size() * format.width;
        let stride = self
            .get(view)?
            .byte_stride
            .map_or(length, |it| it.0.max(length));
        let bytes = self.view(view)?.get(size(offset)..).unwrap_or_default();
        let found = bytes.chunks(stride).map_while(|it| it.get(..length));
        let elements = Vec::from_iter(found.take(count).map(|it| format.read(it)));
        match elements.len() == count {
            true => Ok(elements),
            false => Err(format!(
                "buffer view {view} is too short for {count} elements"
            )),
        }
    }
}

/// The same on 32 bits as on 64: what does not fit is too large for any file.
fn size(stated: u64) -> usize {
    stated.try_into().unwrap_or(usize::MAX)
}

#[derive(Clone, Copy)]
struct Format {
    number: ComponentType,
    width: usize,
    is_normalized: bool,
}

impl Format {
    fn read<const N: usize>(self, bytes: &[u8]) -> [f64; N] {
        let mut element = [1.0; N];
        for (slot, bytes) in element.iter_mut().zip(bytes.chunks(self.number.size())) {
            let bits = (bytes.iter().rev()).fold(0, |bits, &byte| bits << 8 | u32::from(byte));
            let (value, full): (f64, f64) = match self.number {
                ComponentType::I8 => ((bits as i8).into(), 127.0),
                ComponentType::U8 => (bits.into(), 255.0),
                ComponentType::I16 => ((bits as i16).into(), 32_767.0),
                ComponentType::U16 => (bits.into(), 65_535.0),
                ComponentType::U32 => (bits.into(), 1.0),
                ComponentType::F32 => (f32::from_bits(bits).into(), 1.0),
            };
            *slot = if self.is_normalized {
                (value / full).max(-1.0)
            } else {
                value
            };
        }
        element
    }
}

fn parse(json: &[u8]) -> Result<Root, String> {
    let broken = |error| format!("this is not a whole glTF 2 file: {error}");
    let mut json: Value =
        serde_json::from_str(decode_text(json).0.trim_end_matches('\0')).map_err(broken)?;
    if let Some(version) = json["asset"]["version"]
        .as_str()
        .filter(|it| !it.starts_with('2'))
    {
        return Err(format!("this is glTF {version}; export it as glTF 2"));
    }
    // Blender writes an empty scene without `nodes`, which the format allows and the crate does not.
    let scenes = json.get_mut("scenes").and_then(Value::as_array_mut);
    for scene in scenes
        .into_iter()
        .flatten()
        .filter_map(Value::as_object_mut)
    {
        scene.entry("nodes").or_insert(Value::Array(Vec::new()));
    }
    let root: Root = serde_json::from_value(json).map_err(broken)?;
    // These change only how it is lit, or are read here.
    let is_harmless = |name: &&String| {
        name.starts_with("KHR_materials_")
            || [
                "KHR_lights_punctual",
                "KHR_mesh_quantization",
                "KHR_texture_transform",
            ]
            .contains(&name.as_str())
    };
    match root
        .extensions_required
        .iter()
        .find(|name| !is_harmless(name))
    {
        Some(name) => Err(format!(
            "instep does not read {name}; export the model without it"
        )),
        None => Ok(root),
    }
}
