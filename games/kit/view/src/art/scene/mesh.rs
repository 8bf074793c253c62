//! Triangles on the graphics card, in chunks that can be culled.

use instep_import::VertexArt;
use macroquad::math::{Mat4, Vec4};

use super::gpu::Buffers;
use crate::Vec3;

/// Few enough that much of a landscape is culled, and that indices have the 16 bits of WebGL 1.
const CHUNK_TRIANGLES: usize = 2048;

pub struct Chunk {
    /// The lowest corner and the highest.
    pub bounds: [Vec3; 2],
    pub buffers: Buffers,
}

pub fn upload(vertices: &[VertexArt], triangles: &mut [[u32; 3]]) -> Vec<Chunk> {
    let mut chunks = Vec::new();
    let places = &mut vec![0; vertices.len()];
    split(
        vertices,
        triangles,
        places,
        &mut |bounds, vertices, indices| {
            let buffers = Buffers::new(vertices, indices);
            chunks.push(Chunk { bounds, buffers });
        },
    );
    chunks
}

/// Halves the triangles across their longest side until they are few enough. `places` is scratch, for
/// where each vertex is in the last chunk that took it.
fn split(
    vertices: &[VertexArt],
    triangles: &mut [[u32; 3]],
    places: &mut [u16],
    take: &mut impl FnMut([Vec3; 2], &[VertexArt], &[u16]),
) {
    let position = |index: u32| Vec3::from(vertices[index as usize].position);
    let corners = triangles
        .as_flattened()
        .iter()
        .map(|&index| position(index));
    let [low, high] = corners.fold([Vec3::MAX, Vec3::MIN], |[low, high], at| {
        [low.min(at), high.max(at)]
    });
    if triangles.len() > CHUNK_TRIANGLES {
        let (size, middle) = (high - low, triangles.len() / 2);
        let axis = (0..3)
            .find(|&axis| size[axis] == size.max_element())
            .unwrap_or(0);
        triangles.select_nth_unstable_by(middle, |a, b| {
            position(a[0])[axis].total_cmp(&position(b[0])[axis])
        });
        let (first, second) = triangles.split_at_mut(middle);
        split(vertices, first, places, take);
        split(vertices, second, places, take);
    } else if !triangles.is_empty() {
        let mut taken: Vec<u32> = Vec::new();
        let indices = Vec::from_iter(triangles.as_flattened().iter().map(|&index| {
            let place = &mut places[index as usize];
            if taken.get(usize::from(*place)) != Some(&index) {
                *place = taken.len() as u16;
                taken.push(index);
            }
            *place
        }));
        let own = Vec::from_iter(taken.into_iter().map(|index| vertices[index as usize]));
        take([low, high], &own, &indices);
    }
}

/// What a camera sees, as planes that face inward.
pub struct Frustum {
    sides: [Vec4; 6],
    ahead: Vec4,
}

impl Frustum {
    pub fn of(camera: Mat4) -> Self {
        let [x, y, z, w] = [0, 1, 2, 3].map(|row| camera.row(row));
        Self {
            sides: [w + x, w - x, w + y, w - y, w + z, w - z],
            ahead: w,
        }
    }

    /// How far ahead a box begins, unless it is out of sight.
    pub fn depth(&self, [low, high]: [Vec3; 2]) -> Option<f32> {
        let farthest = |plane: Vec4| {
            (plane.truncate() * low)
                .max(plane.truncate() * high)
                .element_sum()
                + plane.w
        };
        (self.sides.iter().all(|&side| farthest(side) >= 0.0)).then(|| -farthest(-self.ahead))
    }
}

#[test]
fn a_long_road_keeps_every_triangle_and_only_what_is_ahead_is_seen() {
    let vertex = |index: u32| VertexArt {
        position: [(index / 2) as f32, (index % 2) as f32, 0.0],
        normal: [0.0; 3],
        uv: [0.0; 2],
        color: [0; 4],
    };
    let vertices = Vec::from_iter((0..100_002).map(vertex));
    let mut triangles = Vec::from_iter(
        (0..100_000)
            .map(|it| it * 7 % 100_000)
            .map(|it| [it, it + 1, it + 2]),
    );
    let eye = Vec3::new(20_000.0, 0.0, 2.0);
    let camera =
        Mat4::perspective_rh_gl(1.0, 1.0, 1.0, 1000.0) * Mat4::look_to_rh(eye, Vec3::X, Vec3::Z);
    let (mut firsts, mut seen) = (Vec::new(), Vec::new());
    split(
        &vertices,
        &mut triangles,
        &mut vec![0; vertices.len()],
        &mut |bounds, vertices, indices| {
            let corners = indices
                .iter()
                .step_by(3)
                .map(|&index| vertices[usize::from(index)].position);
            firsts.extend(corners.map(|[x, y, _]| (2.0 * x + y) as u32));
            seen.extend(
                Frustum::of(camera)
                    .depth(bounds)
                    .map(|depth| (depth, bounds[0].x - eye.x)),
            );
        },
    );
    firsts.sort_unstable();
    assert!(firsts.into_iter().eq(0..100_000));
    assert_eq!(seen.len(), 2);
    assert!(
        seen.iter()
            .all(|(depth, ahead)| (depth - ahead).abs() < 0.1)
    );
}
