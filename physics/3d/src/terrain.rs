//! Static meshes and height fields.

use std::fmt;
use std::sync::{Arc, OnceLock};

use instep_core::state::DecodeError;
use instep_core::{Fx, State, Vec2, Vec3, fx};
use rapier3d_f64::parry::bounding_volume::{Aabb, BoundingVolume};
use rapier3d_f64::parry::partitioning::{Bvh, BvhBuildStrategy};
use rapier3d_f64::parry::query;
use rapier3d_f64::parry::shape::Triangle;

use crate::float::{Vector, vector};
use crate::{Layers, ShapeError};

/// Triangles of one material that never move. They are solid from both sides, need not be welded,
/// and do not snag at their seams.
#[doc(alias = "trimesh")]
#[derive(State, Clone, Debug, PartialEq, Eq)]
pub struct Mesh {
    vertices: Vec<Vec3>,
    triangles: Vec<[u32; 3]>,
    /// What it is made of, by which [tyres](crate::tuning::Surface) grip; empty at first.
    pub surface: String,
    /// As a [body's](crate::Body::friction).
    pub friction: Fx,
    /// As a [body's](crate::Body::bounciness).
    pub bounciness: Fx,
    /// The layers that it is on.
    pub layers: Layers,
}

impl Mesh {
    /// Each triangle is the places of three of the `vertices`.
    ///
    /// # Errors
    /// If one names a vertex that is not there.
    pub fn new(vertices: Vec<Vec3>, triangles: Vec<[u32; 3]>) -> Result<Self, ShapeError> {
        let mesh = Self {
            vertices,
            triangles,
            surface: String::new(),
            friction: fx!(0.5),
            bounciness: Fx::ZERO,
            layers: Layers::DEFAULT,
        };
        mesh.check().map(|()| mesh)
    }

    fn check(&self) -> Result<(), ShapeError> {
        match self.triangles.as_flattened().iter().max() {
            Some(&last) if last as usize >= self.vertices.len() => {
                Err(ShapeError::NoSuchVertex(last, self.vertices.len()))
            }
            _ => Ok(()),
        }
    }

    /// Ground over a grid that starts at `corner`, with points a `cell` apart. `heights` are rows of
    /// `columns` along x, one after another along y.
    ///
    /// # Errors
    /// If they are not two or more whole rows, of two or more.
    #[doc(alias("heightfield", "heightmap"))]
    pub fn height_field(
        corner: Vec3,
        cell: Vec2,
        columns: usize,
        heights: &[Fx],
    ) -> Result<Self, ShapeError> {
        if columns < 2 || heights.len() / 2 < columns || !heights.len().is_multiple_of(columns) {
            return Err(ShapeError::RaggedRows(heights.len(), columns));
        }
        let place = |(at, &height): (usize, &Fx)| {
            corner
                + Vec3::new(
                    cell.x * Fx::from(at % columns),
                    cell.y * Fx::from(at / columns),
                    height,
                )
        };
        let row = columns as u32;
        let cells = (0..heights.len() as u32 - row).filter(|at| at % row != row - 1);
        let triangles =
            cells.flat_map(|at| [[at, at + 1, at + row + 1], [at, at + row + 1, at + row]]);
        Self::new(
            heights.iter().enumerate().map(place).collect(),
            triangles.collect(),
        )
    }

    /// This with another [`surface`](Self::surface).
    #[must_use]
    pub fn with_surface(self, surface: &str) -> Self {
        Self {
            surface: surface.to_owned(),
            ..self
        }
    }

    crate::setters! {
        with_friction sets friction: Fx;
        with_bounciness sets bounciness: Fx;
        with_layers sets layers: Layers;
    }

    /// Its corners.
    pub fn vertices(&self) -> &[Vec3] {
        &self.vertices
    }

    /// Its triangles, by the places of their corners.
    pub fn triangles(&self) -> &[[u32; 3]] {
        &self.triangles
    }
}

/// The static geometry of a level. Build it once and keep it in the game's assets; clones share it.
///
/// Bodies meet it only in a [`Space`](crate::Space) made [`with_terrain`](crate::Space::with_terrain).
#[doc(alias("level", "map"))]
#[derive(Clone)]
pub struct Terrain(Arc<Indexed>);

struct Indexed {
    meshes: Vec<Mesh>,
    /// Built when first needed, so that tracks that nobody races cost nothing.
    index: OnceLock<(Vec<Face>, Bvh)>,
}

crate::state_as!(Terrain, meshes: Vec<Mesh>, |meshes| {
    match meshes.iter().all(|mesh| mesh.check().is_ok()) {
        true => Ok(Terrain::new(meshes)),
        false => Err(DecodeError::invalid("a triangle with a corner that is not there")),
    }
});

pub(crate) struct Face {
    pub triangle: Triangle,
    pub normal: Vector,
    pub mesh: u32,
    layers: Layers,
}

impl Terrain {
    /// These meshes as one level.
    pub fn new(meshes: impl IntoIterator<Item = Mesh>) -> Self {
        Self(Arc::new(Indexed {
            meshes: meshes.into_iter().collect(),
            index: OnceLock::new(),
        }))
    }

    /// The meshes, in the order given. [`Other::Wall`](crate::Other::Wall) has a place in this list.
    pub fn meshes(&self) -> &[Mesh] {
        &self.0.meshes
    }

    fn index(&self) -> &(Vec<Face>, Bvh) {
        self.0.index.get_or_init(|| {
            let faces = self.meshes().iter().zip(0..).flat_map(|(mesh, number)| {
                (mesh.triangles.iter()).filter_map(move |corners| Face::new(mesh, number, corners))
            });
            let faces = Vec::from_iter(faces);
            let bounds = faces
                .iter()
                .map(|face| face.triangle.local_aabb().loosened(1e-6));
            let tree = Bvh::from_iter(BvhBuildStrategy::Binned, bounds.enumerate());
            (faces, tree)
        })
    }

    /// The faces on `layers` that may reach into `bounds`.
    pub(crate) fn faces_in(&self, bounds: Aabb, layers: Layers) -> impl Iterator<Item = &Face> {
        let (faces, tree) = self.index();
        let found = tree
            .leaves(move |node| node.aabb().intersects(&bounds))
            .map(|number| &faces[number as usize]);
        found.filter(move |face| face.layers.overlaps(layers))
    }

    /// The first face on the way from `start` by `motion`.
    pub(crate) fn first_crossing(
        &self,
        start: Vector,
        motion: Vector,
        layers: Layers,
    ) -> Option<Crossing> {
        let (faces, tree) = self.index();
        let share = |number: u32, _| {
            let face = &faces[number as usize];
            face.crossing(start, motion)
                .filter(|_| face.layers.overlaps(layers))
        };
        let (number, share) = tree.cast_ray(&query::Ray::new(start, motion), 1.0 + 1e-9, share)?;
        let Face { normal, mesh, .. } = faces[number as usize];
        Some(Crossing {
            share,
            normal: normal * -normal.dot(motion).signum(),
            mesh,
        })
    }
}

/// Where a line meets the terrain.
pub(crate) struct Crossing {
    /// Of the way.
    pub share: f64,
    /// Of the side that is met.
    pub normal: Vector,
    pub mesh: u32,
}

impl Face {
    fn new(mesh: &Mesh, number: u32, corners: &[u32; 3]) -> Option<Self> {
        let [a, b, c] =
            corners.map(|corner| mesh.vertices.get(corner as usize).copied().map(vector));
        let triangle = Triangle::new(a?, b?, c?);
        let area = triangle.scaled_normal();
        let face = Self {
            triangle,
            normal: area.normalize_or_zero(),
            mesh: number,
            layers: mesh.layers,
        };
        (area.length() > 1e-10).then_some(face)
    }

    fn crossing(&self, start: Vector, motion: Vector) -> Option<f64> {
        let Triangle { a, b, c } = self.triangle;
        let share = (a - start).dot(self.normal) / motion.dot(self.normal);
        let point = start + motion * share;
        // The edges overlap by a hair, so that rounding cannot let anything through a seam.
        let inside =
            |from: Vector, to: Vector| (to - from).cross(point - from).dot(self.normal) >= -1e-9;
        ((0.0..=1.0).contains(&share) && inside(a, b) && inside(b, c) && inside(c, a))
            .then_some(share)
    }
}

impl fmt::Debug for Terrain {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let meshes = self.meshes().iter();
        f.debug_map()
            .entries(meshes.map(|mesh| (&mesh.surface, mesh.triangles.len())))
            .finish()
    }
}
