//! Hills, lakes and mountains around a track. They keep below its road, and no car can reach them.

use instep::physics3d::Track;
use instep::view::*;

use super::course::Course;
use super::theme::{Theme, shaded};

/// How far the land reaches beyond the track.
const BORDER: f32 = 520.0;
const MOST_CELLS: f32 = 170.0;
const SMALLEST_CELL: f32 = 11.0;

/// From 0 to 1, and the same on every peer, so that all see one landscape.
pub fn random(x: i32, y: i32) -> f32 {
    let mixed =
        (x as u32).wrapping_mul(0x9e37_79b1) ^ (y as u32).wrapping_mul(0x85eb_ca6b).rotate_left(13);
    let mixed = (mixed ^ mixed >> 15).wrapping_mul(0x2c1b_3c6d);
    ((mixed ^ mixed >> 13).wrapping_mul(0x297a_2d39) >> 8) as f32 / (1 << 24) as f32
}

/// From 0 to 1, with a bump about every `size` metres.
pub fn noise(at: Point, size: f32) -> f32 {
    let ([x, y], share) = (
        (at / size).floor().as_ivec2().to_array(),
        at / size - (at / size).floor(),
    );
    let row = |y| mix(random(x, y), random(x + 1, y), ramp(0.0, 1.0, share.x));
    mix(row(y), row(y + 1), ramp(0.0, 1.0, share.y))
}

fn mix(from: f32, to: f32, share: f32) -> f32 {
    from + (to - from) * share
}

/// Rises smoothly from 0 to 1.
pub fn ramp(from: f32, to: f32, at: f32) -> f32 {
    let share = ((at - from) / (to - from)).clamp(0.0, 1.0);
    share * share * (3.0 - 2.0 * share)
}

#[derive(Clone, Copy)]
struct Post {
    /// From the nearest post that the track holds down.
    distance: f32,
    height: f32,
}

/// A grid of heights.
pub struct Land {
    pub corner: Point,
    pub size: Point,
    /// The height of the lakes.
    pub water: f32,
    cell: f32,
    columns: usize,
    posts: Vec<Post>,
}

impl Land {
    pub fn around(track: &Track, course: &Course) -> Self {
        let corners = track
            .terrain()
            .meshes()
            .iter()
            .filter(|mesh| mesh.surface != "fence");
        let corners = corners
            .flat_map(|mesh| mesh.vertices())
            .map(|at| at.point());
        let (low, high) = corners.fold((Vec3::MAX, Vec3::MIN), |(low, high), at| {
            (low.min(at), high.max(at))
        });
        let size = (high - low).truncate() + 2.0 * BORDER;
        let cell = (size.max_element() / MOST_CELLS).max(SMALLEST_CELL);
        let [columns, rows] = (size / cell).to_array().map(|cells| cells as usize + 2);
        let posts = vec![
            Post {
                distance: f32::MAX,
                height: f32::MAX
            };
            columns * rows
        ];
        let mut land = Self {
            corner: low.truncate() - BORDER,
            size,
            water: low.z - 3.0,
            cell,
            columns,
            posts,
        };
        if track.pieces().is_empty() {
            for section in &course.sections {
                let [left, right] = section.walls.map(|wall| section.place(wall));
                land.hold_down(left.min(right), left.max(right), 0.35);
            }
        } else {
            land.hold_down(low, high, 0.1);
        }
        land.spread();
        land.raise_hills();
        land
    }

    /// Keeps every cell that touches a box `gap` below it.
    fn hold_down(&mut self, low: Vec3, high: Vec3, gap: f32) {
        let first = ((low.truncate() - 2.0 - self.corner) / self.cell)
            .floor()
            .as_uvec2();
        let last = ((high.truncate() + 2.0 - self.corner) / self.cell)
            .ceil()
            .as_uvec2();
        for row in first.y as usize..=last.y as usize {
            for post in self.posts[row * self.columns..]
                .iter_mut()
                .take(last.x as usize + 1)
                .skip(first.x as usize)
            {
                *post = Post {
                    distance: 0.0,
                    height: post.height.min(low.z - gap),
                };
            }
        }
    }

    /// Gives the other posts their distance, and a height that blends those of the road around them.
    fn spread(&mut self) {
        let (count, row, diagonal) = (self.posts.len(), self.columns as isize, self.cell * 1.414);
        let around = [
            (1, self.cell),
            (row - 1, diagonal),
            (row, self.cell),
            (row + 1, diagonal),
        ];
        for (at, way) in (0..count)
            .map(|at| (at, -1))
            .chain((0..count).rev().map(|at| (at, 1)))
        {
            for (step, length) in around {
                let other = self.posts.get(at.wrapping_add_signed(step * way)).copied();
                if let Some(other) =
                    other.filter(|it| it.distance + length < self.posts[at].distance)
                {
                    self.posts[at] = Post {
                        distance: other.distance + length,
                        ..other
                    };
                }
            }
        }
        for at in (self.columns..count - self.columns).cycle().take(count * 8) {
            if self.posts[at].distance > 0.0 {
                let around = [at - 1, at + 1, at - self.columns, at + self.columns];
                self.posts[at].height = around
                    .iter()
                    .map(|&other| self.posts[other].height)
                    .sum::<f32>()
                    / 4.0;
            }
        }
    }

    fn raise_hills(&mut self) {
        for index in 0..self.posts.len() {
            let (at, Post { distance, height }) = (self.post(index).truncate(), self.posts[index]);
            let hills = 44.0 * (noise(at, 150.0) - 0.42) + 9.0 * noise(at, 47.0);
            let ridge = |size: f32| 1.0 - (2.0 * noise(at, size) - 1.0).abs();
            let mountains = 10.0 + 130.0 * ridge(330.0).powi(3) + 35.0 * ridge(110.0);
            self.posts[index].height = height
                + hills * ramp(0.0, 85.0, distance)
                + mountains * ramp(130.0, BORDER - 90.0, distance);
        }
    }

    fn post(&self, index: usize) -> Vec3 {
        let cells = point((index % self.columns) as f32, (index / self.columns) as f32);
        (self.corner + cells * self.cell).extend(self.posts[index].height)
    }

    /// About how far `at`, which is on the land, is from the track.
    pub fn remoteness(&self, at: Point) -> f32 {
        let cells = (at - self.corner) / self.cell;
        self.posts[cells.y as usize * self.columns + cells.x as usize].distance
    }

    /// The point of the ground under `at`.
    pub fn under(&self, at: Point) -> Vec3 {
        let cells = (at - self.corner).clamp(Point::ZERO, self.size) / self.cell;
        let (first, Point { x, y }) = (
            cells.y as usize * self.columns + cells.x as usize,
            cells.fract(),
        );
        let middle = first + if x > y { 1 } else { self.columns };
        let [a, b, c] =
            [first, middle, first + self.columns + 1].map(|index| self.posts[index].height);
        at.extend(a + (b - a) * x.max(y) + (c - b) * x.min(y))
    }

    pub fn build(&self, theme: &Theme) -> Geometry {
        let (mut land, row) = (Geometry::default(), self.columns);
        for at in (0..self.posts.len() - row).filter(|at| at % row != row - 1) {
            for corners in [[at, at + 1, at + row + 1], [at, at + row + 1, at + row]] {
                let (facet, corners) = (
                    random(at as i32, corners[1] as i32),
                    corners.map(|it| self.post(it)),
                );
                land.face(
                    &corners,
                    shaded(self.color(corners, facet, theme), 0.97 + 0.06 * facet),
                );
                if let Some(water) = theme
                    .water
                    .filter(|_| corners.iter().any(|it| it.z < self.water))
                {
                    land.face(
                        &corners.map(|it| it.with_z(self.water)),
                        shaded(water, 0.98 + 0.04 * facet),
                    );
                }
            }
        }
        land
    }

    fn color(&self, [a, b, c]: [Vec3; 3], facet: f32, theme: &Theme) -> Color {
        let (middle, upright) = ((a + b + c) / 3.0, (b - a).cross(c - a).normalize().z);
        let height = middle.z - self.water + 24.0 * facet;
        let ground = mix_colors(
            theme.ground[0],
            theme.ground[1],
            noise(middle.truncate(), 60.0),
        );
        let bare = ramp(0.88, 0.74, upright).max(ramp(65.0, 100.0, height));
        mix_colors(
            mix_colors(ground, theme.rock, bare),
            theme.peaks,
            ramp(128.0, 140.0, height),
        )
    }
}
