//! All that the rules know of a track: road, verges, walls, patches and checkpoints.

use instep::view::*;

use super::model::{Model, disc, shade, slab};
use super::palette::{CHALK, FLAME, ICE, INK, Palette, SHADOW, SUNSHINE};
use crate::rules::{Node, Patch, PatchKind, Surface, Track};

/// What lies on the ground is layered at these heights, which the depth buffer can tell apart.
pub const ROAD: f32 = 0.0;
pub const PAINT: f32 = 0.02;
pub const MARKS: f32 = 0.05;
pub const SHADOWS: f32 = 0.07;

const KERB_BEND: Fx = fx!(0.008);
const WALL_HEIGHT: f32 = 1.1;

pub fn build(track: &Track) -> Model {
    let mut model = Model::default();
    for (index, from) in track.nodes.iter().enumerate() {
        let span = Span {
            ends: [from, &track.nodes[(index + 1) % track.nodes.len()]],
            index,
        };
        span.build(&mut model, track);
    }
    for &distance in &track.checkpoints {
        let node = track.node_at(distance);
        model.place(node.at.point(), node.forward.angle().to_f32());
        let reach = (node.half_width + track.verge).to_f32() + 0.9;
        if distance == track.length {
            finish_line(&mut model, node.half_width.to_f32(), reach);
        } else {
            checkpoint(&mut model, reach);
        }
    }
    track.patches.iter().for_each(|one| patch(&mut model, one));
    model
}

/// The road between two nodes.
struct Span<'a> {
    ends: [&'a Node; 2],
    index: usize,
}

impl Span<'_> {
    /// A quad between two lines along the road, each given by how far it is past the edge on
    /// `side`, and its height.
    fn ribbon(&self, side: f32, lines: [(f32, f32); 2]) -> [Vec3; 4] {
        [(0, 0), (0, 1), (1, 1), (1, 0)].map(|(end, line)| {
            let (node, (past_edge, height)) = (self.ends[end], lines[line]);
            let left = (node.half_width.to_f32() + past_edge).max(0.0) * side;
            (node.at.point() + node.forward.perp().point() * left).extend(height)
        })
    }

    fn build(&self, model: &mut Model, track: &Track) {
        let (palette, node, verge) = (Palette::of(track), self.ends[0], track.verge.to_f32());
        let banded =
            |color: Color, depth: f32| shade(color, 1.0 - depth * (self.index / 3 % 2) as f32);
        let striped = |period: usize| {
            if (self.index / period).is_multiple_of(2) {
                palette.stripe
            } else {
                CHALK
            }
        };
        let paved = node.surface != Surface::Dirt;
        for side in [1.0, -1.0] {
            let mut add = |lines, color| model.flat(self.ribbon(side, lines), color);
            add(
                [(f32::MIN, ROAD), (0.0, ROAD)],
                banded(palette.surface(node.surface), 0.045),
            );
            add([(0.0, ROAD), (verge, ROAD)], banded(palette.verge, 0.08));
            if paved && node.bend.abs() > KERB_BEND {
                add([(-0.2, PAINT), (1.0, PAINT)], striped(1));
            } else if paved {
                add([(-0.5, PAINT), (-0.2, PAINT)], CHALK);
            } else {
                add(
                    [(-5.4, PAINT), (-4.4, PAINT)],
                    shade(palette.surface(node.surface), 0.88),
                );
            }
            let (back, facing) = (verge + 0.6, 0.8 + 0.12 * side * node.forward.x.to_f32());
            add([(verge - 0.5, SHADOWS), (verge, SHADOWS)], SHADOW);
            add(
                [(verge, ROAD), (verge, WALL_HEIGHT)],
                shade(striped(2), facing),
            );
            add([(verge, WALL_HEIGHT), (back, WALL_HEIGHT)], striped(2));
            add(
                [(back, WALL_HEIGHT), (back, -0.1)],
                shade(striped(2), 1.6 - facing),
            );
        }
        if paved && self.index.is_multiple_of(3) {
            let [from, to] = self.ends.map(|node| node.at.point().extend(PAINT));
            model.strip(from, to, 0.25, shade(CHALK, 0.85));
        }
    }
}

fn chequer(column: i32, row: i32) -> Color {
    if (column + row) % 2 == 0 { CHALK } else { INK }
}

fn posts(model: &mut Model, reach: f32, size: Vec3, color: Color) {
    for side in [-reach, reach] {
        model.block(vec3(0.0, side, 0.0), size, color);
    }
    model.flat(slab(vec3(1.5, 0.0, SHADOWS), size.x, reach * 2.0), SHADOW);
}

fn finish_line(model: &mut Model, half_width: f32, reach: f32) {
    posts(model, reach, vec3(1.2, 1.2, 10.2), shade(CHALK, 0.9));
    model.block(vec3(0.0, 0.0, 7.4), vec3(0.8, reach * 2.0, 2.6), FLAME);
    for row in 0..2 {
        let along = row as f32;
        for column in -(half_width as i32)..half_width as i32 {
            let across = column as f32 + 0.5;
            model.flat(
                slab(vec3(along - 0.5, across, MARKS - 0.01), 1.0, 1.0),
                chequer(column, row),
            );
            for face in [-0.5, 0.5] {
                model.panel(
                    vec3(face, across, 8.2 + along),
                    1.0,
                    1.0,
                    chequer(column, row),
                );
            }
        }
    }
}

fn checkpoint(model: &mut Model, reach: f32) {
    posts(model, reach, vec3(0.6, 0.6, 8.2), shade(CHALK, 0.9));
    model.block(vec3(0.0, 0.0, 7.2), vec3(0.4, reach * 2.0, 0.9), ICE);
}

fn patch(model: &mut Model, patch: &Patch) {
    let radius = Patch::RADIUS.to_f32();
    model.place(patch.at.point(), patch.forward.angle().to_f32());
    match patch.kind {
        PatchKind::Boost => {
            model.flat(
                slab(Vec3::Z * (PAINT + 0.01), radius * 2.2, radius * 1.4),
                FLAME,
            );
            for (tip, side) in [-1.0, 0.8, 2.6]
                .into_iter()
                .flat_map(|tip| [(tip, -1.6), (tip, 1.6)])
            {
                let corners = [
                    (tip, 0.0),
                    (tip - 0.8, 0.0),
                    (tip - 1.9, side),
                    (tip - 1.1, side),
                ];
                model.flat(corners.map(|(x, y)| vec3(x, y, MARKS)), SUNSHINE);
            }
        }
        PatchKind::Oil => {
            let oil = Color::from_hex(0x120d1c);
            for (x, y, size) in [(0.0, 0.0, 0.75), (1.6, 0.9, 0.45), (-1.5, -0.9, 0.5)] {
                model.fan(&disc::<12>(vec3(x, y, PAINT + 0.01), radius * size), oil);
            }
            model.fan(
                &disc::<8>(vec3(0.3, 0.4, MARKS), 0.7),
                Color::from_hex(0x4a3a78),
            );
        }
    }
}
