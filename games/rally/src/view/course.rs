//! A track's cross-sections in floats, and which of them lie near a place.

use std::collections::BTreeMap;

use instep::physics3d::Track;
use instep::view::*;

const CELL: f32 = 16.0;
/// How far beyond its walls a section is still found.
const MARGIN: f32 = 12.0;
/// The sign of an offset to the left side, and to the right.
pub const SIDES: [f32; 2] = [1.0, -1.0];

#[derive(Clone, Copy)]
pub struct Section {
    pub centre: Vec3,
    pub forward: Vec3,
    pub left: Vec3,
    /// The offsets of the left edge and the right, which is negative.
    pub road: [f32; 2],
    pub walls: [f32; 2],
    pub line: f32,
    pub bend: f32,
}

impl Section {
    pub fn place(&self, left: f32) -> Vec3 {
        self.centre + self.left * left
    }

    /// So far behind the wall on one side.
    pub fn behind(&self, side: usize, distance: f32) -> Vec3 {
        self.place(self.walls[side])
            + self.left.with_z(0.0).normalize_or_zero() * SIDES[side] * distance
    }

    /// Whether `at` lies within `margin` of it, seen from above.
    pub fn reaches(&self, at: Point, margin: f32) -> bool {
        let [left, right] = self.walls.map(|wall| self.place(wall).truncate());
        let share = ((at - left).dot(right - left) / left.distance_squared(right)).clamp(0.0, 1.0);
        left.lerp(right, share).distance(at) < margin + 1.0
    }
}

pub struct Course {
    pub sections: Vec<Section>,
    cells: BTreeMap<[i32; 2], Vec<usize>>,
}

fn cell(at: Point) -> [i32; 2] {
    (at / CELL).floor().as_ivec2().to_array()
}

impl Course {
    pub fn of(track: &Track) -> Self {
        let signed = |[left, right]: [Fx; 2]| [left.to_f32(), -right.to_f32()];
        let sections = Vec::from_iter(track.nodes().iter().map(|node| Section {
            centre: node.centre.point(),
            forward: node.forward.point(),
            left: node.left.point(),
            road: signed(node.road),
            walls: signed(node.walls),
            line: node.line.to_f32(),
            bend: node.bend.to_f32(),
        }));
        let mut cells = BTreeMap::<_, Vec<_>>::new();
        for (index, section) in sections.iter().enumerate() {
            let [left, right] = section.walls.map(|wall| section.place(wall).truncate());
            let (low, high) = (
                cell(left.min(right) - MARGIN),
                cell(left.max(right) + MARGIN),
            );
            for x in low[0]..=high[0] {
                (low[1]..=high[1]).for_each(|y| cells.entry([x, y]).or_default().push(index));
            }
        }
        Self { sections, cells }
    }

    /// Going round.
    pub fn at(&self, index: usize) -> &Section {
        &self.sections[index % self.sections.len()]
    }

    fn near(&self, at: Point) -> impl Iterator<Item = usize> {
        self.cells.get(&cell(at)).into_iter().flatten().copied()
    }

    /// The section that begins the stretch which `at` lies on.
    pub fn stretch(&self, at: Vec3) -> usize {
        let apart = |index: usize| {
            self.at(index)
                .centre
                .lerp(self.at(index + 1).centre, 0.5)
                .distance_squared(at)
        };
        let stretches = self.near(at.truncate()).map(|index| (apart(index), index));
        stretches
            .min_by(|a, b| a.0.total_cmp(&b.0))
            .map_or(0, |(_, index)| index)
    }

    /// Whether the track passes within `margin` of `at`, and lower than it.
    pub fn passes_below(&self, at: Vec3, margin: f32) -> bool {
        let mut sections = self.near(at.truncate()).map(|index| self.at(index));
        sections.any(|it| it.centre.z < at.z && it.reaches(at.truncate(), margin))
    }

    pub fn is_clear(&self, at: Point, margin: f32) -> bool {
        !self.passes_below(at.extend(f32::INFINITY), margin)
    }
}
