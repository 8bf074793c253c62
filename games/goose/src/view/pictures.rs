//! The little paintings: each is about 48 across, with y down.

use std::f32::consts::TAU;

use instep::view::*;

use super::{BRASS, INK, PAPER};
use crate::rules::Special;

const STONE: Color = Color::from_hex(0x8b8794);
const TILE: Color = Color::from_hex(0xb8432f);
const BEAK: Color = Color::from_hex(0xf28a1e);
const WATER: Color = Color::from_hex(0x4a9fc4);
const HEDGE: Color = Color::from_hex(0x2f6b3c);

type Xy = (f32, f32);

/// Draws in a picture's own coordinates.
#[derive(Clone, Copy)]
pub struct Pen {
    origin: Point,
    across: Point,
    down: Point,
}

impl Pen {
    pub fn new(origin: Point, scale: f32) -> Self {
        Self {
            origin,
            across: Point::X * scale,
            down: Point::Y * scale,
        }
    }

    /// Mirrored, if `sign` is −1.
    pub fn facing(self, sign: f32) -> Self {
        Self {
            across: self.across * sign,
            ..self
        }
    }

    pub fn turned(self, radians: f32) -> Self {
        let turn = Point::from_angle(radians);
        Self {
            across: turn.rotate(self.across),
            down: turn.rotate(self.down),
            ..self
        }
    }

    fn at(self, (x, y): Xy) -> Point {
        self.origin + self.across * x + self.down * y
    }

    pub fn disc(self, center: Xy, radius: f32, color: Color) {
        circle(self.at(center), radius * self.down.length(), color);
    }

    pub fn oval(self, (x, y): Xy, (wide, high): Xy, color: Color) {
        let rim = (0..40_u8).map(|step| Point::from_angle(f32::from(step) * TAU / 40.0));
        polygon(
            rim.map(|way| self.at((x + way.x * wide, y + way.y * high))),
            color,
        );
    }

    pub fn stroke(self, from: Xy, to: Xy, radius: f32, color: Color) {
        capsule(
            self.at(from),
            self.at(to),
            radius * self.down.length(),
            color,
        );
    }

    fn path(self, points: &[Xy], radius: f32, color: Color) {
        points
            .windows(2)
            .for_each(|pair| self.stroke(pair[0], pair[1], radius, color));
    }

    /// A convex shape with an edge `edge` wide.
    fn shape(self, corners: &[Xy], edge: f32, edge_color: Color, color: Color) {
        for (&from, &to) in corners.iter().zip(corners.iter().cycle().skip(1)) {
            self.stroke(from, to, edge, edge_color);
        }
        polygon(corners.iter().map(|&corner| self.at(corner)), color);
    }

    fn inked(self, corners: &[Xy], color: Color) {
        self.shape(corners, 1.2, INK, color);
    }

    fn block(self, (left, top): Xy, (right, bottom): Xy, color: Color) {
        self.inked(
            &[(left, top), (right, top), (right, bottom), (left, bottom)],
            color,
        );
    }
}

pub fn special(special: Special, pen: Pen) {
    match special {
        Special::Goose => goose(pen),
        Special::Bridge => bridge(pen),
        Special::Inn => inn(pen),
        Special::Well => well(pen),
        Special::Maze => maze(pen),
        Special::Prison => prison(pen),
        Special::Death => skull(pen),
    }
}

fn goose(pen: Pen) {
    for x in [-5.0, 2.0] {
        pen.path(&[(x, 12.0), (x, 19.0), (x + 4.0, 19.0)], 1.1, BEAK);
    }
    swimming_goose(pen);
}

pub fn swimming_goose(pen: Pen) {
    pen.shape(
        &[(14.0, -19.0), (23.0, -15.0), (14.0, -14.0)],
        0.9,
        INK,
        BEAK,
    );
    for (grow, color) in [(1.0, INK), (0.0, WHITE)] {
        pen.oval((-2.0, 5.0), (15.0 + grow, 9.0 + grow), color);
        pen.shape(
            &[(-22.0, -4.0), (-8.0, -1.0), (-14.0, 9.0)],
            grow,
            color,
            color,
        );
        pen.path(
            &[(8.0, 3.0), (9.5, -3.0), (8.0, -10.0), (9.0, -16.0)],
            3.3 + grow,
            color,
        );
        pen.oval((11.0, -17.0), (5.2 + grow, 4.2 + grow), color);
    }
    pen.path(
        &[(4.0, 4.0), (0.0, 8.0), (-7.0, 7.5), (-13.0, 2.0)],
        0.7,
        STONE,
    );
    pen.disc((12.0, -18.0), 1.0, INK);
}

/// For the head of a [`swimming_goose`].
pub fn crown(pen: Pen) {
    for (x, lean) in [(7.5, -2.0), (12.5, 1.5), (10.0, 0.0)] {
        pen.shape(
            &[(x - 1.8, -21.0), (x + 1.8, -21.0), (x + lean, -27.0)],
            0.6,
            INK,
            BRASS,
        );
    }
}

fn bridge(pen: Pen) {
    pen.inked(
        &[
            (-24.0, 13.0),
            (-24.0, 0.0),
            (-10.0, -11.0),
            (10.0, -11.0),
            (24.0, 0.0),
            (24.0, 13.0),
        ],
        STONE,
    );
    pen.inked(
        &[
            (-12.0, 13.0),
            (-10.0, 3.0),
            (-4.0, -2.0),
            (4.0, -2.0),
            (10.0, 3.0),
            (12.0, 13.0),
        ],
        WATER,
    );
    pen.path(
        &[(-24.0, -4.0), (-10.0, -15.0), (10.0, -15.0), (24.0, -4.0)],
        1.6,
        TILE,
    );
    pen.stroke((-22.0, 15.0), (22.0, 15.0), 2.4, WATER);
}

fn inn(pen: Pen) {
    pen.block((8.0, -20.0), (13.0, -8.0), STONE);
    pen.block((-16.0, -4.0), (16.0, 17.0), PAPER);
    pen.inked(&[(-21.0, -4.0), (0.0, -21.0), (21.0, -4.0)], TILE);
    pen.block((-10.0, 4.0), (-3.0, 17.0), TILE);
    pen.block((4.0, 2.0), (11.0, 9.0), BRASS);
}

fn well(pen: Pen) {
    for x in [-12.0, 12.0] {
        pen.stroke((x, -12.0), (x, 6.0), 1.6, INK);
    }
    pen.stroke((0.0, -12.0), (0.0, -5.0), 0.6, INK);
    pen.block((-3.0, -5.0), (3.0, 0.0), BRASS);
    pen.inked(
        &[(-19.0, -12.0), (-9.0, -21.0), (9.0, -21.0), (19.0, -12.0)],
        TILE,
    );
    for (left, right, top) in [
        (-15.0, 0.0, 11.0),
        (0.0, 15.0, 11.0),
        (-16.0, -6.0, 5.0),
        (-6.0, 6.0, 5.0),
        (6.0, 16.0, 5.0),
    ] {
        pen.block((left, top), (right, top + 6.0), STONE);
    }
}

fn maze(pen: Pen) {
    pen.path(
        &[
            (-4.0, 16.0),
            (-18.0, 16.0),
            (-18.0, -19.0),
            (18.0, -19.0),
            (18.0, 16.0),
            (4.0, 16.0),
            (4.0, 8.0),
        ],
        2.0,
        HEDGE,
    );
    pen.path(
        &[
            (-2.0, -11.0),
            (-10.0, -11.0),
            (-10.0, 8.0),
            (10.0, 8.0),
            (10.0, -11.0),
            (6.0, -11.0),
        ],
        2.0,
        HEDGE,
    );
    pen.path(&[(-2.0, -11.0), (-2.0, 0.0), (3.0, 0.0)], 2.0, HEDGE);
}

fn prison(pen: Pen) {
    for x in [-17.0, -4.0, 9.0] {
        pen.block((x, -21.0), (x + 8.0, -13.0), STONE);
    }
    pen.block((-17.0, -14.0), (17.0, 17.0), STONE);
    pen.block((-10.0, -7.0), (10.0, 10.0), INK);
    for x in [-5.5, 0.0, 5.5] {
        pen.stroke((x, -7.0), (x, 10.0), 1.0, PAPER);
    }
}

fn skull(pen: Pen) {
    for side in [-1.0, 1.0] {
        pen.stroke((-18.0 * side, -14.0), (18.0 * side, 14.0), 2.4, STONE);
    }
    pen.block((-7.0, 4.0), (7.0, 14.0), PAPER);
    pen.disc((0.0, -5.0), 14.0, PAPER);
    for side in [-1.0, 1.0] {
        pen.disc((5.5 * side, -4.0), 4.0, INK);
        pen.stroke((2.4 * side, 10.0), (2.4 * side, 14.0), 0.6, INK);
    }
    pen.shape(&[(0.0, 1.0), (2.0, 5.0), (-2.0, 5.0)], 0.3, INK, INK);
}

/// A pawn that stands on the origin.
pub fn pawn(pen: Pen, color: Color) {
    for (grow, color) in [(3.2, WHITE), (1.5, INK), (0.0, color)] {
        pen.oval((0.0, -2.0), (14.0 + grow, 6.0 + grow), color);
        pen.shape(
            &[(-11.0, -4.0), (-3.5, -28.0), (3.5, -28.0), (11.0, -4.0)],
            grow,
            color,
            color,
        );
        pen.disc((0.0, -33.0), 9.0 + grow, color);
    }
    pen.stroke((3.0, -21.0), (7.5, -4.0), 2.0, INK.with_alpha(0.2));
    pen.disc((-3.0, -36.0), 2.8, WHITE.with_alpha(0.7));
}

pub fn die(pen: Pen, face: u8) {
    let corners = [(-16.0, -16.0), (16.0, -16.0), (16.0, 16.0), (-16.0, 16.0)];
    pen.shape(&corners, 8.5, INK, INK);
    pen.shape(&corners, 7.0, WHITE, WHITE);
    if face % 2 == 1 {
        pen.disc((0.0, 0.0), 4.4, if face == 1 { TILE } else { INK });
    }
    for (x, y) in [(12.0, -12.0), (12.0, 12.0), (12.0, 0.0)]
        .into_iter()
        .take(usize::from(face / 2))
    {
        pen.disc((x, y), 4.2, INK);
        pen.disc((-x, -y), 4.2, INK);
    }
}
