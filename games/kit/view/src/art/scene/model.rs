//! A model, and how one copy of it is placed and painted.

use std::rc::Rc;

use instep_core::{AssetError, Files};
use instep_import::{MaterialArt, ModelArt, NodeArt, Pixels, TextureArt, Wrap};
use macroquad::math::{Mat4, Vec4};

use super::gpu::{Program, Texture};
use super::mesh::{self, Chunk};
use crate::art::Cache;
use crate::files::complain;
use crate::{Color, Quat, Vec3, WHITE};

thread_local! {
    static MODELS: Cache<Loaded> = Cache::new();
    static IMAGES: Cache<Texture> = Cache::new();
}

pub struct Loaded {
    pub path: String,
    pub nodes: Vec<NodeArt>,
    pub parts: Vec<Rc<Part>>,
}

pub struct Part {
    pub node: Option<usize>,
    pub material: MaterialArt,
    pub skin: Skin,
    pub chunks: Vec<Chunk>,
}

pub enum Skin {
    Bare,
    Own(Rc<Texture>),
    /// Looked up on each frame, so that a saved image shows.
    File(String),
}

fn load(files: &Files, path: &str) -> Result<Loaded, AssetError> {
    let ModelArt {
        nodes,
        parts,
        textures,
    } = ModelArt::read(files, path)?;
    let textures = Vec::from_iter(textures.into_iter().map(|it| Rc::new(Texture::new(it))));
    let parts = parts.into_iter().map(|mut part| {
        Rc::new(Part {
            node: Some(part.node),
            skin: (part.material.texture).map_or(Skin::Bare, |at| Skin::Own(textures[at].clone())),
            chunks: mesh::upload(&part.vertices, &mut part.triangles),
            material: part.material,
        })
    });
    Ok(Loaded {
        path: path.to_owned(),
        nodes,
        parts: parts.collect(),
    })
}

fn image(files: &Files, path: &str) -> Result<Texture, AssetError> {
    let pixels =
        Pixels::decode(&files.get(path)?).map_err(|cause| AssetError::of_file(path, cause))?;
    Ok(Texture::new(TextureArt {
        pixels,
        is_smooth: true,
        wrap: [Wrap::Repeat; 2],
    }))
}

/// The glTF model at `path` among the game's files, to [add](super::Scene::add) to a scene. Its front
/// is x, its left y and its top z.
pub fn model(path: &str) -> ModelImage {
    ModelImage::of(MODELS.with(|models| models.get(path, |files| load(files, path))))
}

/// A copy of a [`model`], or of a [`Geometry`](super::Geometry). Cheap to clone.
#[derive(Clone)]
#[must_use = "add it to a `Scene`"]
pub struct ModelImage {
    loaded: Option<Rc<Loaded>>,
    at: Vec3,
    rotation: Quat,
    scale: f32,
    color: Color,
    casts_shadow: bool,
    /// By node.
    poses: Vec<(usize, Mat4)>,
    /// By part.
    paints: Vec<(usize, Color)>,
}

impl ModelImage {
    pub(super) fn of(loaded: Option<Rc<Loaded>>) -> Self {
        Self {
            loaded,
            at: Vec3::ZERO,
            rotation: Quat::IDENTITY,
            scale: 1.0,
            color: WHITE,
            casts_shadow: true,
            poses: Vec::new(),
            paints: Vec::new(),
        }
    }

    /// Puts its origin at `at`.
    pub fn at(self, at: Vec3) -> Self {
        Self { at, ..self }
    }

    /// Turns it about its origin.
    pub fn rotated(self, rotation: Quat) -> Self {
        Self { rotation, ..self }
    }

    /// Makes it `scale` times as large.
    pub fn scaled(self, scale: f32) -> Self {
        Self {
            scale: scale.max(0.0),
            ..self
        }
    }

    /// Multiplies all its colours. With an alpha below 1 it is a ghost.
    #[doc(alias = "tint")]
    pub fn color(self, color: Color) -> Self {
        Self { color, ..self }
    }

    /// Spares the work of its shadow, as for level ground. Shadows still fall on it.
    pub fn without_shadow(self) -> Self {
        Self {
            casts_shadow: false,
            ..self
        }
    }

    /// Gives the material of this name another base colour: a team's.
    pub fn paint(mut self, material: &str, color: Color) -> Self {
        if let Some(loaded) = &self.loaded {
            let names = loaded.parts.iter().map(|part| &*part.material.name);
            let parts = loaded.find("material", material, names);
            self.paints
                .extend(parts.into_iter().map(|part| (part, color)));
        }
        self
    }

    /// Turns the node of this name, with its children, about its own origin, and then shifts it: a wheel
    /// on its spring. Both are in the model's axes.
    pub fn pose(mut self, node: &str, turn: Quat, shift: Vec3) -> Self {
        if let Some(loaded) = &self.loaded {
            for node in loaded.find("node", node, loaded.nodes.iter().map(|node| &*node.name)) {
                let origin = Vec3::from(loaded.nodes[node].origin);
                let pose = Mat4::from_rotation_translation(turn, origin - turn * origin + shift);
                self.poses.push((node, pose));
            }
        }
        self
    }

    pub(super) fn place(self, placed: &mut Vec<PlacedPart>) {
        let Some(loaded) = &self.loaded else { return };
        let whole =
            Mat4::from_scale_rotation_translation(Vec3::splat(self.scale), self.rotation, self.at);
        for (index, part) in loaded.parts.iter().enumerate() {
            let lineage = std::iter::successors(part.node, |&node| loaded.nodes[node].parent);
            let poses =
                lineage.flat_map(|node| self.poses.iter().filter(move |(posed, _)| *posed == node));
            let paint = self.paints.iter().rfind(|(painted, _)| *painted == index);
            placed.push(PlacedPart {
                transform: whole * poses.fold(Mat4::IDENTITY, |inner, (_, outer)| *outer * inner),
                color: paint.map_or(part.material.color.into(), |(_, it)| it.to_vec())
                    * self.color.to_vec(),
                is_faded: self.color.a < 1.0,
                casts_shadow: self.casts_shadow,
                texture: match &part.skin {
                    Skin::Bare => None,
                    Skin::Own(texture) => Some(texture.clone()),
                    Skin::File(path) => {
                        IMAGES.with(|images| images.get(path, |files| image(files, path)))
                    }
                },
                part: part.clone(),
            });
        }
    }
}

impl Loaded {
    /// Where `wanted` is among `names`, in any letter case.
    fn find<'a>(
        &self,
        kind: &str,
        wanted: &str,
        names: impl Iterator<Item = &'a str> + Clone,
    ) -> Vec<usize> {
        let places = (0..).zip(names.clone());
        let found = Vec::from_iter(
            places.filter_map(|(at, name)| name.eq_ignore_ascii_case(wanted).then_some(at)),
        );
        if found.is_empty() {
            let known = Vec::from_iter(std::collections::BTreeSet::from_iter(names)).join(", ");
            complain(format_args!(
                "{}: there is no {kind} `{wanted}`; it has: {known}",
                self.path
            ));
        }
        found
    }
}

/// One material's share of one copy.
#[derive(Clone)]
pub struct PlacedPart {
    part: Rc<Part>,
    pub transform: Mat4,
    pub color: Vec4,
    pub texture: Option<Rc<Texture>>,
    pub is_faded: bool,
    pub casts_shadow: bool,
}

impl PlacedPart {
    pub fn material(&self) -> &MaterialArt {
        &self.part.material
    }

    pub fn chunks(&self) -> &[Chunk] {
        &self.part.chunks
    }

    pub fn is_blended(&self) -> bool {
        self.is_faded || self.material().is_blended
    }

    /// For one that is not blended.
    pub fn program(&self) -> Program {
        match self.material().cutoff > 0.0 {
            true => Program::Holed,
            false => Program::Solid,
        }
    }
}
