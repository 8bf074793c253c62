//! Joins triangles at their corners. Exporters repeat a corner for each normal and colour, and
//! two pieces that meet differ by their rounding.

use std::collections::HashMap;

use instep_core::{Fx, Vec3};

use super::scene::{cross, dot, fixed};

/// 2⁻¹¹, half a millimetre: twice the step of an `f32` at 2 km.
const REACH: Fx = Fx::from_bits(1 << 21);
/// A cell is 16 times as wide, so that most searches look into one.
const CELL_BITS: u32 = 25;
/// A triangle that is lower than this has no direction to face.
const THINNEST: f64 = 1e-6;

#[derive(Default)]
pub struct Welder {
    pub vertices: Vec<Vec3>,
    pub triangles: Vec<[u32; 3]>,
    /// Only looked into, so its order changes nothing.
    cells: HashMap<[i64; 3], Vec<u32>>,
}

impl Welder {
    pub fn add(&mut self, positions: &[[f64; 3]], triangles: &[[u32; 3]]) {
        for triangle in triangles {
            let corners = triangle.map(|index| fixed(positions[index as usize]));
            let found = corners.map(|at| self.find(at));
            let [a, b, c] =
                [0, 1, 2].map(|at| found[at].map_or(corners[at], |it| self.vertices[it as usize]));
            if has_area(a, b, c) {
                let triangle =
                    [0, 1, 2].map(|at| found[at].unwrap_or_else(|| self.insert(corners[at])));
                self.triangles.push(triangle);
            }
        }
    }

    /// The earliest vertex within reach.
    fn find(&self, at: Vec3) -> Option<u32> {
        let (low, high) = (cell(at - Vec3::splat(REACH)), cell(at + Vec3::splat(REACH)));
        let span = |axis: usize| low[axis]..=high[axis];
        let cells =
            span(0).flat_map(|x| span(1).flat_map(move |y| span(2).map(move |z| [x, y, z])));
        let is_near = |index: &&u32| self.vertices[**index as usize].is_within(at, REACH);
        cells
            .filter_map(|cell| self.cells.get(&cell)?.iter().find(is_near))
            .min()
            .copied()
    }

    fn insert(&mut self, at: Vec3) -> u32 {
        let index = self.vertices.len() as u32;
        self.vertices.push(at);
        self.cells.entry(cell(at)).or_default().push(index);
        index
    }
}

/// Round numbers are common, and lie in the middle of a cell.
fn cell(at: Vec3) -> [i64; 3] {
    (at.to_array()).map(|part| (part.to_bits() + (1 << (CELL_BITS - 1))) >> CELL_BITS)
}

fn has_area(a: Vec3, b: Vec3, c: Vec3) -> bool {
    let sides = [b - a, c - b, a - c];
    let [first, second, _] = sides.map(Vec3::to_f64);
    let longest_squared = sides
        .iter()
        .map(|it| dot(it.to_f64(), it.to_f64()))
        .fold(0.0, f64::max);
    let normal = cross(first, second);
    !sides.iter().any(|side| side.is_within(Vec3::ZERO, REACH))
        && dot(normal, normal) > THINNEST * THINNEST * longest_squared
}
