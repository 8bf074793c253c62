//! Models made in code.

use std::rc::Rc;

use instep_import::{MaterialArt, VertexArt};

use super::mesh;
use super::model::{Loaded, ModelImage, Part, Skin};
use crate::{Color, Vec3};

/// Collects flat faces, such as a road's or a hill's, and makes a model of them.
#[doc(alias("mesh", "procedural"))]
#[derive(Clone, Default)]
pub struct Geometry {
    vertices: Vec<VertexArt>,
    triangles: Vec<[u32; 3]>,
}

impl Geometry {
    /// Adds a flat, convex face, which shows from where its corners run counter-clockwise.
    pub fn face(&mut self, corners: &[Vec3], color: Color) {
        let fan = corners
            .windows(2)
            .map(|edge| (edge[0] - corners[0]).cross(edge[1] - corners[0]));
        let Some(normal) = fan.sum::<Vec3>().try_normalize() else {
            return;
        };
        let first = self.vertices.len() as u32;
        self.vertices.extend(corners.iter().map(|at| VertexArt {
            position: at.to_array(),
            normal: normal.to_array(),
            uv: [0.0; 2],
            color: color.into(),
        }));
        (self.triangles)
            .extend((2..corners.len() as u32).map(|at| [first, first + at - 1, first + at]));
    }

    /// Adds the solid between two outlines, with its ends: a box, a trunk, or with `to` in one point
    /// a cone. Seen from `to`, both run counter-clockwise.
    pub fn loft<const N: usize>(&mut self, mut from: [Vec3; N], to: [Vec3; N], color: Color) {
        for (at, next) in (0..N).map(|at| (at, (at + 1) % N)) {
            let side = [from[at], from[next], to[next], to[at]];
            self.face(&side[..if to[at] == to[next] { 3 } else { 4 }], color);
        }
        from.reverse();
        self.face(&from, color);
        self.face(&to, color);
    }

    /// Hands it to the graphics card. Do this once, and add a clone to each frame's scene.
    pub fn build(self) -> ModelImage {
        self.build_with(Skin::Bare)
    }

    /// As [`build`](Self::build), with its colours multiplied by a PNG or JPEG image that repeats every
    /// `size` units. The image is laid on from above, or on a steep face from the side.
    pub fn build_textured(mut self, path: &str, size: f32) -> ModelImage {
        for vertex in &mut self.vertices {
            let ([x, y, z], normal) = (
                vertex.position.map(|it| it / size),
                Vec3::from(vertex.normal).abs(),
            );
            vertex.uv = match normal {
                _ if normal.z > 0.5 => [x, -y],
                _ if normal.x > normal.y => [y, -z],
                _ => [x, -z],
            };
        }
        self.build_with(Skin::File(path.to_owned()))
    }

    fn build_with(mut self, skin: Skin) -> ModelImage {
        let chunks = mesh::upload(&self.vertices, &mut self.triangles);
        let part = Part {
            node: None,
            material: MaterialArt::default(),
            skin,
            chunks,
        };
        ModelImage::of(Some(Rc::new(Loaded {
            path: "a `Geometry`".to_owned(),
            nodes: Vec::new(),
            parts: vec![Rc::new(part)],
        })))
    }
}

#[test]
fn a_box_and_a_cone_face_outward_and_nothing_flat_is_kept() {
    let square =
        |z| [(1.0, 1.0), (-1.0, 1.0), (-1.0, -1.0), (1.0, -1.0)].map(|(x, y)| Vec3::new(x, y, z));
    for (top, triangles) in [(square(1.0), 12), ([Vec3::Z; 4], 6)] {
        let mut solid = Geometry::default();
        solid.loft(square(-1.0), top, crate::RED);
        solid.face(&[], crate::RED);
        assert_eq!(solid.triangles.len(), triangles);
        assert!(
            (solid.vertices.iter()).all(|it| Vec3::from(it.normal).dot(it.position.into()) > 0.0)
        );
    }
}
