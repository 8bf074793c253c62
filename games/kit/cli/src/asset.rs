//! `asset`: what instep makes of a file.

use std::collections::BTreeSet;
use std::fs;
use std::path::{Path, PathBuf};

use instep_core::{AssetError, Files, state};
use instep_import::{Map, MapArt, Pixels, SpriteArt, extension, sound};
#[cfg(feature = "physics3d")]
use instep_physics3d::Track;
use serde_json::{Value, json};
use xxhash_rust::xxh3::Xxh3;

use crate::app::App;
use crate::output::{Verdict, say, say_json};

#[derive(clap::Args)]
pub struct Args {
    /// A sprite, a map, a track, a model, a sound or a font
    file: PathBuf,
    /// Print one JSON object
    #[arg(long)]
    json: bool,
}

pub fn run(args: Args, _: &App) -> anyhow::Result<Verdict> {
    let facts = read(&args.file)?;
    match args.json {
        true => say_json(&facts)?,
        false => {
            for (name, value) in facts.as_object().into_iter().flatten() {
                let plain = value
                    .as_str()
                    .map_or_else(|| value.to_string(), str::to_owned);
                say(format_args!("{name:<12}{plain}"))?;
            }
        }
    }
    Ok(Verdict::Passed)
}

/// A file may name others anywhere around it, so each folder is listed once something is missed there.
fn read(file: &Path) -> Result<Value, AssetError> {
    let name = file.file_name().unwrap_or_default().to_string_lossy();
    let (mut files, mut listed) = (Files::default().with_file(&name, file)?, BTreeSet::new());
    loop {
        let error = match describe(&files, &name) {
            Ok(facts) => return Ok(facts),
            Err(error) => error,
        };
        let (folder, _) = error.file().rsplit_once('/').unwrap_or_default();
        if error.file() == name || !listed.insert(folder.to_owned()) {
            return Err(error);
        }
        for entry in fs::read_dir(file.with_file_name(".").join(folder))
            .into_iter()
            .flatten()
            .flatten()
        {
            let path = format!("{folder}/{}", entry.file_name().display());
            if entry.path().is_file() && !path.eq_ignore_ascii_case(&format!("/{name}")) {
                files = files.with_file(&path, &entry.path())?;
            }
        }
    }
}

/// `hash` is of all that rules can read of a sprite, a map or a model, and `pixels` of its images.
fn describe(files: &Files, path: &str) -> Result<Value, AssetError> {
    let pixels = |images: &[Pixels]| hash(images.iter().map(|it| &it.rgba));
    Ok(match &*extension(path) {
        "aseprite" | "ase" | "json" | "png" => {
            let SpriteArt { sprite, frames } = SpriteArt::read(files, path)?;
            let timed = |tag: &str| {
                Ok(state::to_bytes(&(
                    tag.to_owned(),
                    sprite.animation(tag, 1000)?,
                )))
            };
            let animations: Result<Vec<_>, AssetError> =
                [""].into_iter().chain(sprite.tags()).map(timed).collect();
            json!({
                "kind": "sprite", "hash": hash(animations?.into_iter().chain([state::to_bytes(&sprite.size())])), "pixels": pixels(&frames), "size": frames[0].size,
                "frames": sprite.frames(), "tags": sprite.tags().count(), "boxes": sprite.slices().count(),
                "tag_names": Vec::from_iter(sprite.tags()), "box_names": Vec::from_iter(sprite.slices()),
            })
        }
        "tmx" | "tmj" => {
            let (map, art) = (Map::read(files, path)?, MapArt::read(files, path)?);
            json!({
                "kind": "map", "hash": hash([state::to_bytes(&map)]), "pixels": pixels(&art.images),
                "width": map.size[0], "height": map.size[1], "objects": map.objects.len(),
                "layer_names": Vec::from_iter(art.layers.iter().map(|it| &it.name)),
            })
        }
        "tsx" => {
            let (map, art) = Map::of_tileset(files, path)?;
            let tiles = map.layers[0].all().count();
            json!({ "kind": "tileset", "hash": hash([state::to_bytes(&map)]), "pixels": pixels(&art.images), "tiles": tiles })
        }
        #[cfg(feature = "models")]
        "glb" | "gltf" => {
            use instep_import::{Model, ModelArt};
            let (model, art) = (Model::read(files, path)?, ModelArt::read(files, path)?);
            let triangles: usize = art.parts.iter().map(|it| it.triangles.len()).sum();
            let [low, high] = model.bounds();
            let facts = json!({
                "kind": "model", "hash": hash([state::to_bytes(&model)]), "pixels": hash(art.textures.iter().map(|it| &it.pixels.rgba)),
                "triangles": triangles, "degenerate": triangles - model.triangles.len(), "vertices": model.vertices.len(),
                "size": (high - low).to_f64().map(|it| (it * 1000.0).round() / 1000.0), "textures": art.textures.len(),
                "node_names": Vec::from_iter(model.nodes.iter().map(|it| &it.name)),
                "materials": BTreeSet::from_iter(model.parts.iter().map(|it| &it.material)),
            });
            // A model that holds a closed road is a track too.
            #[cfg(feature = "physics3d")]
            if let Ok(track) = Track::read(files, path) {
                let mut facts = facts;
                facts["length"] = length(&track).into();
                return Ok(facts);
            }
            facts
        }
        #[cfg(not(feature = "models"))]
        "glb" | "gltf" => {
            return Err(AssetError::of_file(
                path,
                "a model needs instep's feature `models`",
            ));
        }
        #[cfg(feature = "physics3d")]
        "csv" | "toml" => {
            let track = Track::read(files, path)?;
            let meshes = track.terrain().meshes();
            let widths = track.nodes().iter().map(|node| node.road[0] + node.road[1]);
            json!({
                "kind": "track", "hash": hash([state::to_bytes(&meshes.to_vec())]), "length": length(&track),
                "narrowest": widths.min().map(|width| (width.to_f64() * 10.0).round() / 10.0),
                "triangles": meshes.iter().map(|mesh| mesh.triangles().len()).sum::<usize>(),
                "surfaces": Vec::from_iter(meshes.iter().map(|mesh| &mesh.surface)),
            })
        }
        #[cfg(not(feature = "physics3d"))]
        "csv" => {
            let cause = "a track needs instep's feature `physics3d`";
            return Err(AssetError::of_file(path, cause));
        }
        "wav" | "ogg" => {
            let sound = sound::read(files, path)?;
            json!({
                "kind": "sound", "hash": hash([files.get(path)?]), "sample_rate": sound.sample_rate,
                "seconds": sound.frames.len() as f64 / f64::from(sound.sample_rate),
            })
        }
        "ttf" | "otf" | "ttc" => {
            let glyphs =
                ab_glyph::Font::glyph_count(&instep_import::font(path, files.get(path)?.into())?);
            json!({ "kind": "font", "hash": hash([files.get(path)?]), "glyphs": glyphs })
        }
        _ => {
            let cause = "instep reads sprites (.aseprite, .ase, .json, .png), maps (.tmx, .tsx), tracks (.csv, .toml), models (.glb, .gltf), \
                sounds (.wav, .ogg) and fonts (.ttf, .otf) by itself; a game reads other files as it loads";
            return Err(AssetError::of_file(path, cause));
        }
    })
}

/// In metres, to a tenth.
#[cfg(feature = "physics3d")]
fn length(track: &Track) -> f64 {
    (track.length().to_f64() * 10.0).round() / 10.0
}

fn hash(parts: impl IntoIterator<Item: AsRef<[u8]>>) -> String {
    let mut hash = Xxh3::new();
    parts
        .into_iter()
        .for_each(|part| hash.update(part.as_ref()));
    format!("{:016x}", hash.digest())
}
