//! Smooth shapes and shared colours. They work alike on the screen and through a camera.

use std::f32::consts::{FRAC_PI_2, PI, TAU};

use macroquad::shapes::{draw_line, draw_rectangle, draw_rectangle_lines, draw_triangle};

use crate::{Area, Color, Mesh, Point, Rect, Seat, Vec2, Vec3, Vertex, draw_mesh, point, screen};

/// Turns a [`Vec2`] of the rules into a [`Point`] to draw at.
pub trait ToPoint {
    /// The nearest point in floats.
    fn point(self) -> Point;
}

impl ToPoint for Vec2 {
    fn point(self) -> Point {
        self.to_f32().into()
    }
}

/// Turns a [`Vec3`](instep_core::Vec3) of the rules into a [`Vec3`] to draw at.
pub trait ToPoint3 {
    /// The nearest point in floats.
    fn point(self) -> Vec3;
}

impl ToPoint3 for instep_core::Vec3 {
    fn point(self) -> Vec3 {
        self.to_f32().into()
    }
}

/// Turns a [`Rect`] of the rules into an [`Area`] to draw.
pub trait ToArea {
    /// The nearest area in floats.
    fn area(self) -> Area;
}

impl ToArea for Rect {
    fn area(self) -> Area {
        let (corner, size) = (self.min.point(), self.size().point());
        Area::new(corner.x, corner.y, size.x, size.y)
    }
}

/// A bright colour of its own for each seat, the same in every game.
pub fn seat_color(seat: Seat) -> Color {
    const FIRST: [u32; 8] = [
        0xff5a5f, 0x3fa9ff, 0xffc93c, 0x4cd97b, 0xb980ff, 0xff9440, 0x35e0d6, 0xff82c8,
    ];
    match FIRST.get(seat.index()) {
        Some(&hex) => Color::from_hex(hex),
        // Steps of the golden ratio keep any number of hues apart.
        None => {
            macroquad::color::hsl_to_rgb((f32::from(seat.get()) * 0.618_034).fract(), 0.8, 0.62)
        }
    }
}

/// The colour that lies `share` of the way from `from` to `to`.
pub fn mix_colors(from: Color, to: Color, share: f32) -> Color {
    Color::from_vec(from.to_vec().lerp(to.to_vec(), share.clamp(0.0, 1.0)))
}

/// Fills an area.
pub fn fill(area: Area, color: Color) {
    draw_rectangle(area.x, area.y, area.w, area.h, color);
}

/// Draws the edge of an area, on its inside.
pub fn outline(area: Area, width: f32, color: Color) {
    draw_rectangle_lines(area.x, area.y, area.w, area.h, width * 2.0, color);
}

/// Fills an area with a blend from `first`, at its least y, to `last`.
pub fn gradient(area: Area, first: Color, last: Color) {
    let vertices = vec![
        vertex(area.point(), first),
        vertex(point(area.right(), area.y), first),
        vertex(point(area.right(), area.bottom()), last),
        vertex(point(area.x, area.bottom()), last),
    ];
    mesh(vertices, vec![0, 1, 2, 0, 2, 3]);
}

/// Fills an ellipse whose axes are upright.
pub fn oval(center: Point, radii: Point, color: Color) {
    let rim = (0..32_u8).map(|step| Point::from_angle(f32::from(step) * TAU / 32.0));
    polygon(rim.map(|way| center + way * radii), color);
}

/// Fills an area whose corners are rounded by `radius`.
pub fn rounded(area: Area, radius: f32, color: Color) {
    let radius = radius.min(area.w / 2.0).min(area.h / 2.0).max(0.0);
    let reach = area.size() / 2.0 - radius;
    let corners = [(1.0, 1.0), (-1.0, 1.0), (-1.0, -1.0), (1.0, -1.0)];
    let rim = corners.into_iter().zip(0_u8..).flat_map(|(side, quarter)| {
        let center = area.center() + reach * Point::from(side);
        arc(center, radius, f32::from(quarter) * FRAC_PI_2, FRAC_PI_2)
    });
    polygon(rim, color);
}

/// Fills a convex polygon.
pub fn polygon(corners: impl IntoIterator<Item = Point>, color: Color) {
    let mut corners = corners.into_iter();
    if let (Some(first), Some(mut last)) = (corners.next(), corners.next()) {
        for corner in corners {
            draw_triangle(first, last, corner, color);
            last = corner;
        }
    }
}

/// Fills a circle, with as many sides as its size on the display calls for.
pub fn circle(center: Point, radius: f32, color: Color) {
    fan(center, radius, color, color);
}

/// A soft light: `color` at the centre, fading to nothing at `radius`.
pub fn glow(center: Point, radius: f32, color: Color) {
    fan(center, radius, color, color.with_alpha(0.0));
}

/// Draws the edge of a circle.
pub fn ring(center: Point, radius: f32, width: f32, color: Color) {
    let inward = (radius - width / 2.0).max(0.0) / (radius + width / 2.0);
    let vertices: Vec<_> = arc(center, radius + width / 2.0, 0.0, TAU)
        .flat_map(|outer| [outer, center.lerp(outer, inward)].map(|at| vertex(at, color)))
        .collect();
    let indices = (2..vertices.len() as u16).flat_map(|last| [last - 2, last - 1, last]);
    mesh(vertices, indices.collect());
}

/// Draws a line with square ends.
pub fn line(from: Point, to: Point, width: f32, color: Color) {
    draw_line(from.x, from.y, to.x, to.y, width, color);
}

/// Draws a line with round ends: a limb, a beam, a bar.
pub fn capsule(from: Point, to: Point, radius: f32, color: Color) {
    let across = (to.y - from.y).atan2(to.x - from.x) + FRAC_PI_2;
    let rim = arc(from, radius, across, PI).chain(arc(to, radius, across + PI, PI));
    polygon(rim, color);
}

fn arc(center: Point, radius: f32, start: f32, sweep: f32) -> impl Iterator<Item = Point> {
    let sides_of_circle = ((radius * screen::pixels_per_unit()).sqrt() * 5.0).clamp(8.0, 96.0);
    let sides = (sides_of_circle * sweep / TAU).ceil().max(1.0);
    (0..=sides as u8)
        .map(move |at| center + Point::from_angle(start + sweep * f32::from(at) / sides) * radius)
}

fn fan(center: Point, radius: f32, inner: Color, outer: Color) {
    let mut vertices = vec![vertex(center, inner)];
    vertices.extend(arc(center, radius, 0.0, TAU).map(|at| vertex(at, outer)));
    let indices = (2..vertices.len() as u16).flat_map(|last| [0, last - 1, last]);
    mesh(vertices, indices.collect());
}

fn vertex(at: Point, color: Color) -> Vertex {
    Vertex::new(at.x, at.y, 0.0, 0.0, 0.0, color)
}

fn mesh(vertices: Vec<Vertex>, indices: Vec<u16>) {
    draw_mesh(&Mesh {
        vertices,
        indices,
        texture: None,
    });
}
