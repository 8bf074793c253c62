//! Models from glTF: what the rules read of one.

pub mod art;
mod file;
mod scene;
mod weld;

use std::ops::Range;

use instep_core::{AssetError, Files, Quat, State, Vec3};

use self::file::File;
use self::scene::{Scene, fixed};
use self::weld::Welder;

/// The shape of a glTF model (`.glb` or `.gltf`), in fixed point, with every node's transform worked in.
///
/// Its axes are instep's: glTF's front is x, its left y, and its top z. Corners within half a millimetre
/// of each other are one vertex, so a wheel finds no crack between two triangles.
#[derive(State, Clone, Debug, PartialEq, Eq)]
#[state(crate = instep_core)]
pub struct Model {
    /// The corners of the triangles, each once.
    pub vertices: Vec<Vec3>,
    /// Positions in `vertices`, counter-clockwise from outside. Those with no area are left out.
    pub triangles: Vec<[u32; 3]>,
    /// Which node and material the triangles belong to, in their order.
    pub parts: Vec<Part>,
    /// All nodes, parents first. Those with no mesh serve as markers.
    pub nodes: Vec<Node>,
}

/// The triangles of one node that have one material.
#[derive(State, Clone, Debug, PartialEq, Eq)]
#[state(crate = instep_core)]
pub struct Part {
    /// The name of its node.
    pub name: String,
    /// The name of its material.
    pub material: String,
    first: u32,
    end: u32,
}

impl Part {
    /// Its positions in [`Model::triangles`].
    pub fn triangles(&self) -> Range<usize> {
        self.first as usize..self.end as usize
    }
}

/// A named place in a model.
#[derive(State, Clone, Debug, PartialEq, Eq)]
#[state(crate = instep_core)]
pub struct Node {
    /// Its name.
    pub name: String,
    /// Its origin in the model.
    pub position: Vec3,
    /// How it is turned in the model.
    pub rotation: Quat,
}

impl Model {
    /// Reads a model's scene. Its images are not opened.
    pub fn read(files: &Files, path: &str) -> Result<Self, AssetError> {
        let file = File::open(files, path)?;
        Self::of(&file).map_err(|cause| AssetError::of_file(path, cause))
    }

    fn of(file: &File<'_>) -> Result<Self, String> {
        let scene = Scene::of(file)?;
        let (mut welder, mut parts) = (Welder::default(), Vec::new());
        for piece in &scene.pieces {
            let first = welder.triangles.len() as u32;
            welder.add(&piece.positions, &piece.triangles);
            let material = piece.primitive.material.map(|index| file.get(index));
            parts.push(Part {
                name: scene.nodes[piece.node].name.to_owned(),
                material: (material.transpose()?.and_then(|it| it.name.clone()))
                    .unwrap_or_default(),
                first,
                end: welder.triangles.len() as u32,
            });
        }
        parts.retain(|part| !part.triangles().is_empty());
        let nodes = scene.nodes.iter().map(|node| {
            let [forward, _, up, origin] = node.transform.0.map(fixed);
            Node {
                name: node.name.to_owned(),
                position: origin,
                rotation: Quat::looking(forward, up),
            }
        });
        Ok(Self {
            vertices: welder.vertices,
            triangles: welder.triangles,
            parts,
            nodes: nodes.collect(),
        })
    }

    /// The first node of this name, in any letter case.
    pub fn node(&self, name: &str) -> Option<&Node> {
        (self.nodes.iter()).find(|node| node.name.eq_ignore_ascii_case(name))
    }

    /// The lowest and the highest corner of the box around its triangles.
    pub fn bounds(&self) -> [Vec3; 2] {
        let corner = |pick: fn(Vec3, Vec3) -> Vec3| self.vertices.iter().copied().reduce(pick);
        [Vec3::min, Vec3::max].map(|pick| corner(pick).unwrap_or_default())
    }
}
