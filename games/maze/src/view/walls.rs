//! The floor, walls and pillars in perspective.

use instep::view::*;

use super::canvas::Canvas;
use super::{NO_ENTRY, Stage, WAY_OUT};
use crate::rules::{Cell, Side, Wall};

const TALL: f32 = 0.86;
const PILLAR: f32 = 0.05;
const STONE: Color = Color::from_hex(0x141833);
const FLOOR: Color = Color::from_hex(0x0b0c1e);
/// A wall from the floor up: each height, and how much of the lamps' colour it has.
const COURSES: [(f32, f32); 12] = [
    (0.0, 0.0),
    (0.04, 0.05),
    (0.04, 1.0),
    (0.055, 1.0),
    (0.055, 0.42),
    (0.22, 0.13),
    (0.45, 0.07),
    (0.66, 0.12),
    (0.8, 0.36),
    (0.8, 1.0),
    (0.825, 1.0),
    (0.825, 0.05),
];

/// An upright surface, with its own coordinates: across from −1 to 1, and up from the floor.
#[derive(Clone, Copy)]
pub(super) struct Face {
    pub middle: Point,
    normal: Point,
    half_width: f32,
}

impl Face {
    /// The inside of a side of a cell.
    pub fn of(cell: Cell, side: Side) -> Self {
        let outward = side.heading().direction().point();
        Self {
            middle: cell.centre().point() + outward / 2.0,
            normal: -outward,
            half_width: 0.5,
        }
    }

    pub fn is_seen_by(self, canvas: &Canvas) -> bool {
        (canvas.eye.truncate() - self.middle).dot(self.normal) > 0.0
    }

    fn at(self, across: f32, up: f32) -> Vec3 {
        (self.middle + self.normal.perp() * across * self.half_width).extend(up)
    }

    /// The same face a hair nearer, to paint on.
    fn raised(self) -> Self {
        Self {
            middle: self.middle + self.normal * 0.004,
            ..self
        }
    }

    fn paint(self, canvas: &mut Canvas, corners: [(f32, f32); 4], color: Color) {
        canvas.quad(corners.map(|(across, up)| (self.at(across, up), color)));
    }

    fn paint_box(self, canvas: &mut Canvas, across: f32, (low, high): (f32, f32), color: Color) {
        self.paint(
            canvas,
            [
                (-across, low),
                (across, low),
                (across, high),
                (-across, high),
            ],
            color,
        );
    }
}

/// Draws all that is opaque in `cell`.
pub(super) fn draw_cell(stage: &Stage, canvas: &mut Canvas, cell: Cell) {
    let neon = stage.neon(cell.centre().point());
    draw_floor(stage, canvas, cell, neon);
    for side in Side::ALL {
        let face = Face::of(cell, side);
        match stage.labyrinth.wall(cell, side) {
            _ if !face.is_seen_by(canvas) => {}
            Wall::Solid => draw_wall(canvas, face, neon),
            Wall::NoEntry => {
                draw_wall(canvas, face, NO_ENTRY);
                for lean in [-0.2, 0.2] {
                    let stroke = [
                        (-lean - 0.05, 0.33),
                        (-lean + 0.05, 0.33),
                        (lean + 0.05, 0.53),
                        (lean - 0.05, 0.53),
                    ];
                    face.raised().paint(canvas, stroke, NO_ENTRY);
                }
            }
            Wall::Open | Wall::WayOut => {}
        }
    }
}

fn draw_floor(stage: &Stage, canvas: &mut Canvas, cell: Cell, neon: Color) {
    const LINES: [f32; 7] = [-0.5, -0.485, -0.25, 0.0, 0.25, 0.485, 0.5];
    let walled = Side::ALL.map(|side| !stage.labyrinth.lets_out(cell, side));
    let centre = cell.centre().point();
    let corners = LINES.map(|x| {
        LINES.map(|y| {
            // The lamps at the foot of a wall shine on the floor.
            let nearness = [x, y, -x, -y]
                .into_iter()
                .zip(walled)
                .map(|(toward, walled)| if walled { toward } else { 0.0 });
            let seam = if x.abs().max(y.abs()) == 0.5 {
                0.3
            } else {
                0.0
            };
            let shine = 0.05 + nearness.fold(0.0, f32::max).powi(2) * 1.1 + seam;
            let at = (centre + point(x, y)).extend(0.0);
            (at, canvas.lit(at, Vec3::Z, mix_colors(FLOOR, neon, shine)))
        })
    });
    for (x, y) in (1..LINES.len()).flat_map(|x| (1..LINES.len()).map(move |y| (x, y))) {
        canvas.quad([
            corners[x - 1][y - 1],
            corners[x][y - 1],
            corners[x][y],
            corners[x - 1][y],
        ]);
    }
}

fn draw_wall(canvas: &mut Canvas, face: Face, neon: Color) {
    let shade = if face.normal.x.abs() > 0.5 { 0.0 } else { 0.04 };
    let columns = [-1.0, -0.33, 0.33, 1.0].map(|across| {
        COURSES.map(|(up, shine)| {
            let at = face.at(across, up);
            (
                at,
                canvas.lit(
                    at,
                    face.normal.extend(0.0),
                    mix_colors(STONE, neon, shine + shade),
                ),
            )
        })
    });
    for [left, right] in columns.array_windows() {
        for high in (1..COURSES.len()).filter(|&high| COURSES[high].0 > COURSES[high - 1].0) {
            canvas.quad([left[high - 1], right[high - 1], right[high], left[high]]);
        }
    }
    face.paint_box(canvas, 1.0, (0.825, TALL), STONE);
    for up in [0.3, 0.56] {
        face.raised()
            .paint_box(canvas, 1.0, (up, up + 0.006), BLACK.with_alpha(0.45));
    }
}

/// Draws the pillar at the south-west corner of `cell`.
pub(super) fn draw_pillar(stage: &Stage, canvas: &mut Canvas, cell: Cell) {
    let foot = point(cell.x as f32, cell.y as f32);
    for side in Side::ALL {
        let normal = side.heading().direction().point();
        let face = Face {
            middle: foot + normal * PILLAR,
            normal,
            half_width: PILLAR,
        };
        if face.is_seen_by(canvas) {
            let neon = stage.neon(foot);
            let stone = mix_colors(FLOOR, neon, if normal.x.abs() > 0.5 { 0.04 } else { 0.11 });
            face.paint_box(
                canvas,
                1.0,
                (0.0, TALL + 0.04),
                canvas.lit(face.at(0.0, 0.4), normal.extend(0.0), stone),
            );
            face.paint_box(
                canvas,
                1.0,
                (TALL + 0.04, TALL + 0.08),
                mix_colors(neon, WHITE, 0.5),
            );
            face.raised().paint_box(canvas, 0.1, (0.25, 0.62), neon);
        }
    }
}

/// Draws a one-way wall from the side that lets one through: a veil with rising chevrons.
pub(super) fn draw_way_out(canvas: &mut Canvas, face: Face, time: f32) {
    let veil = |across, up, alpha| (face.at(across, up), WAY_OUT.with_alpha(alpha));
    canvas.quad([
        veil(-1.0, 0.0, 0.4),
        veil(1.0, 0.0, 0.4),
        veil(1.0, TALL, 0.06),
        veil(-1.0, TALL, 0.06),
    ]);
    face.raised().paint_box(canvas, 1.0, (0.8, 0.825), WAY_OUT);
    for chevron in 0..3_u8 {
        let rise = (time * 0.3 + f32::from(chevron) / 3.0).fract();
        let (up, color) = (
            0.08 + rise * 0.52,
            WAY_OUT.with_alpha(2.6 * rise * (1.0 - rise)),
        );
        for wing in [-0.34, 0.34] {
            face.raised().paint(
                canvas,
                [
                    (wing, up),
                    (0.0, up + 0.1),
                    (0.0, up + 0.14),
                    (wing, up + 0.04),
                ],
                color,
            );
        }
    }
}
