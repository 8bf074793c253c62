//! Laying a track's pieces.

use std::collections::BTreeMap;
use std::collections::btree_map::Entry;

use instep_core::{AssetError, Files, Fx, Quat, Vec3};
use instep_import::Model;

use super::plan::Plan;
use super::survey;
use crate::float::{Vector, vector};
use crate::{Mesh, Terrain};

const MOST_TRIANGLES: usize = 2_000_000;
/// With one of these in the name of a material or a node, only such parts are road.
const ROAD: [&str; 3] = ["road", "asphalt", "tarmac"];
const START: [&str; 2] = ["start", "finish"];

/// Triangles, welded as they come.
#[derive(Default)]
struct Heap {
    places: BTreeMap<Vec3, u32>,
    vertices: Vec<Vec3>,
    triangles: Vec<[u32; 3]>,
}

impl Heap {
    fn add(&mut self, corners: [Vec3; 3]) {
        self.triangles.push(corners.map(|corner| {
            *self.places.entry(corner).or_insert_with(|| {
                self.vertices.push(corner);
                self.vertices.len() as u32 - 1
            })
        }));
    }

    fn mesh(self) -> Mesh {
        Mesh::new(self.vertices, self.triangles).expect("each corner was added")
    }
}

/// Gives `plan` the meshes of its pieces, one for each material, and a centre line if it has none.
pub(super) fn lay(
    mut plan: Plan,
    verge: Option<Fx>,
    files: &Files,
    path: &str,
) -> Result<Plan, AssetError> {
    if plan.pieces.is_empty() {
        return Ok(plan);
    }
    let (mut models, mut heaps, mut road) = (
        BTreeMap::new(),
        BTreeMap::<String, Heap>::new(),
        Heap::default(),
    );
    let (mut start, mut count) = (None, 0);
    for piece in &plan.pieces {
        let model = match models.entry(&piece.model) {
            Entry::Occupied(known) => known.into_mut(),
            Entry::Vacant(new) => new.insert(Model::read(files, &piece.model)?),
        };
        count += model.triangles.len();
        if count > MOST_TRIANGLES {
            return Err(AssetError::of_file(
                path,
                format!("a track has at most {MOST_TRIANGLES} triangles"),
            ));
        }
        let turn = Quat::from_rotation_z(piece.turn);
        let place =
            |point: Vec3| piece.at + (point.xy().rotate(piece.turn).extend(point.z)) * piece.scale;
        for part in &model.parts {
            // Blender numbers its copies: `Grass.001`.
            let surface = part
                .material
                .split('.')
                .next()
                .unwrap_or_default()
                .to_lowercase();
            let is_road = mentions(&part.material, &ROAD) || mentions(&part.name, &ROAD);
            let heap = heaps.entry(surface).or_default();
            for triangle in &model.triangles[part.triangles()] {
                let corners = triangle.map(|corner| place(model.vertices[corner as usize]));
                heap.add(corners);
                if is_road {
                    road.add(corners);
                }
            }
        }
        let marker = model.nodes.iter().find(|node| mentions(&node.name, &START));
        start = start.or(marker.map(|node| {
            (
                vector(place(node.position)),
                vector((turn * node.rotation).forward()),
            )
        }));
    }
    plan.laid = Terrain::new(
        heaps
            .into_iter()
            .map(|(name, heap)| heap.mesh().with_surface(&name)),
    );
    let is_marked = !road.triangles.is_empty();
    if plan.points.is_empty() {
        let ground = if is_marked {
            Terrain::new([road.mesh()])
        } else {
            plan.laid.clone()
        };
        let start = start.unwrap_or((Vector::ZERO, Vector::new(1.0, 0.5, 0.0)));
        plan.points = survey::lap(&ground, start).ok_or_else(|| {
            let cause = "no closed road, 4 m wide or more, was found in this model; give it walls, or a material \
                called `road`, or list its `points` in a .toml track that has it among its `pieces`";
            AssetError::of_file(path, cause)
        })?;
        // What was surveyed reaches to the walls already.
        plan.verge = verge.unwrap_or(if is_marked { plan.verge } else { Fx::ZERO });
    }
    Ok(plan)
}

fn mentions(name: &str, words: &[&str]) -> bool {
    let name = name.to_lowercase();
    words.iter().any(|word| name.contains(word))
}
