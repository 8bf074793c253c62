//! Reads what artists make. Games reach it as `instep::import`.
//!
//! | Module | Holds |
//! |---|---|
//! | `sprite` | [`Sprite`] and [`Animation`], from Aseprite's files, its sheets, and plain PNG |
//! | `map` | [`Map`], from Tiled |
//! | `model` | `Model`, from glTF, with the feature `models` |
//! | `pixels`, `sound` | images and samples, which only the view reads |
//!
//! What the rules get is [`State`](instep_core::State) with no float and no pixel in it. In a sprite or a
//! map the unit is one pixel of the art, with y up.

mod map;
#[cfg(feature = "models")]
mod model;
mod pixels;
#[cfg(not(target_arch = "wasm32"))]
#[doc(hidden)]
pub mod sound;
mod sprite;

#[doc(hidden)]
pub use map::art::{LayerArt, MapArt, Quad, Source};
pub use map::{Map, Object, Properties, Property, Shape, Tile, TileLayer};
#[cfg(feature = "models")]
#[doc(hidden)]
pub use model::art::{MaterialArt, ModelArt, NodeArt, PartArt, TextureArt, VertexArt, Wrap};
#[cfg(feature = "models")]
pub use model::{Model, Node, Part};
#[doc(hidden)]
pub use pixels::Pixels;
#[doc(hidden)]
pub use sprite::SpriteArt;
pub use sprite::{Animation, Pose, Sprite};

/// The font in the file at `path`.
#[doc(hidden)]
pub fn font(path: &str, bytes: Vec<u8>) -> Result<ab_glyph::FontVec, instep_core::AssetError> {
    let broken =
        |_| instep_core::AssetError::of_file(path, "this is not a whole TrueType or OpenType font");
    ab_glyph::FontVec::try_from_vec(bytes).map_err(broken)
}

/// The end of a file's name, in lower case.
#[doc(hidden)]
pub fn extension(path: &str) -> String {
    (path.rsplit_once('.')).map_or_else(String::new, |(_, end)| end.to_lowercase())
}

/// The path of what the file at `path` calls `relative`.
fn beside(path: &str, relative: &str) -> String {
    instep_core::asset::tidy(&format!("{path}/../{relative}"))
}
