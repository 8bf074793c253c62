//! Things made of coloured quads, lit once as they are built.

use std::collections::BTreeMap;
use std::f32::consts::TAU;

use instep::view::macroquad::math::{Affine3A, Quat};
use instep::view::*;

use super::eye::Canvas;

const SUN: Vec3 = vec3(-0.42, -0.55, 0.72);
const CHUNK_SIZE: f32 = 40.0;

#[derive(Clone, Copy)]
pub struct Quad {
    pub corners: [Vec3; 4],
    pub color: Color,
}

/// Quads, and the place and turn that those added next are given in.
#[derive(Default)]
pub struct Model {
    quads: Vec<Quad>,
    pub frame: Affine3A,
}

pub fn shade(color: Color, light: f32) -> Color {
    Color::new(color.r * light, color.g * light, color.b * light, color.a)
}

/// A level rectangle around `center`.
pub fn slab(center: Vec3, length: f32, width: f32) -> [Vec3; 4] {
    [(1.0, 1.0), (-1.0, 1.0), (-1.0, -1.0), (1.0, -1.0)]
        .map(|(x, y)| center + vec3(x * length, y * width, 0.0) / 2.0)
}

/// A level regular polygon around `center`.
pub fn disc<const SIDES: usize>(center: Vec3, radius: f32) -> [Vec3; SIDES] {
    std::array::from_fn(|side| {
        center + (Point::from_angle(TAU * side as f32 / SIDES as f32) * radius).extend(0.0)
    })
}

impl Model {
    pub fn quads(&self) -> &[Quad] {
        &self.quads
    }

    /// Builds what follows at `at` on the ground, with its x turned by `radians`.
    pub fn place(&mut self, at: Point, radians: f32) {
        self.frame =
            Affine3A::from_rotation_translation(Quat::from_rotation_z(radians), at.extend(0.0));
    }

    /// A quad of just this colour: paint, a shadow or a lamp.
    pub fn flat(&mut self, corners: [Vec3; 4], color: Color) {
        self.quads.push(Quad {
            corners: corners.map(|corner| self.frame.transform_point3(corner)),
            color,
        });
    }

    /// A convex polygon of just this colour.
    pub fn fan(&mut self, corners: &[Vec3], color: Color) {
        for at in (1..corners.len() - 1).step_by(2) {
            self.flat(
                [0, at, at + 1, (at + 2).min(corners.len() - 1)].map(|index| corners[index]),
                color,
            );
        }
    }

    /// A level band from one point to another.
    pub fn strip(&mut self, from: Vec3, to: Vec3, width: f32, color: Color) {
        let side = (to - from).cross(Vec3::Z).normalize_or_zero() * width / 2.0;
        self.flat([from - side, from + side, to + side, to - side], color);
    }

    /// An upright rectangle that faces along x, of just this colour.
    pub fn panel(&mut self, center: Vec3, width: f32, height: f32, color: Color) {
        self.flat(
            slab(Vec3::ZERO, height, width).map(|at| center + vec3(0.0, at.y, at.x)),
            color,
        );
    }

    /// A lit solid between two outlines, closed at the second.
    pub fn loft<const N: usize>(&mut self, from: [Vec3; N], to: [Vec3; N], color: Color) {
        let [start, end] = [from, to].map(|outline| outline.iter().sum::<Vec3>() / N as f32);
        for (at, next) in (0..N).map(|at| (at, (at + 1) % N)) {
            let corners = [from[at], from[next], to[next], to[at]];
            let normal = (corners[2] - corners[0]).cross(corners[3] - corners[1]);
            let outward = normal * normal.dot(from[at] - start.midpoint(end)).signum();
            self.flat(corners, self.lit(color, outward));
        }
        self.fan(&to, self.lit(color, end - start));
    }

    /// A lit box that stands on `foot`.
    pub fn block(&mut self, foot: Vec3, size: Vec3, color: Color) {
        self.loft(
            slab(foot, size.x, size.y),
            slab(foot + Vec3::Z * size.z, size.x, size.y),
            color,
        );
    }

    fn lit(&self, color: Color, outward: Vec3) -> Color {
        shade(
            color,
            0.74 + 0.33
                * self
                    .frame
                    .transform_vector3(outward)
                    .normalize_or_zero()
                    .dot(SUN),
        )
    }
}

/// What stands still, in square chunks so that those out of sight cost nothing.
#[derive(Default)]
pub struct Landscape(Vec<(Point, Vec<Quad>)>);

impl Landscape {
    pub fn new(models: impl IntoIterator<Item = Model>) -> Self {
        let mut chunks = BTreeMap::<_, Vec<_>>::new();
        for quad in models.into_iter().flat_map(|model| model.quads) {
            let cell = (quad.corners[0].midpoint(quad.corners[2]) / CHUNK_SIZE).round();
            // What can be seen through sorts last, so that what lies under it is there by then.
            chunks
                .entry((quad.color.a < 1.0, cell.x as i32, cell.y as i32))
                .or_default()
                .push(quad);
        }
        let center = |(_, x, y): (bool, i32, i32)| point(x as f32, y as f32) * CHUNK_SIZE;
        Self(
            chunks
                .into_iter()
                .map(|(cell, quads)| (center(cell), quads))
                .collect(),
        )
    }

    pub fn draw(&self, canvas: &mut Canvas) {
        for (center, quads) in &self.0 {
            if canvas.may_show(*center, CHUNK_SIZE * 1.2) {
                canvas.draw(quads);
            }
        }
    }
}
