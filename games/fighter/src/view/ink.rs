//! Cel shading: shapes drawn in groups, each group with one outline round it.

use std::f32::consts::PI;

use instep::view::*;

pub const INK: Color = Color::from_hex(0x140a22);
const SHADOW: Color = Color::from_hex(0x2c1650);
const SUNLIGHT: Color = Color::from_hex(0xffd9a0);
const OUTLINE: f32 = 1.5;
/// Toward the light.
const LIGHT: Point = point(0.35, 0.94);

enum Shape {
    Flesh { ends: [Point; 2], radii: [f32; 2] },
    Plate(Vec<Point>),
}

/// Collects shapes until they are [inked](Self::ink).
pub struct Brush {
    shapes: Vec<(Shape, Color)>,
    scale: f32,
    /// Laid over every colour, as strongly as its alpha says.
    wash: Color,
}

impl Brush {
    pub fn new(scale: f32, wash: Color) -> Self {
        Self {
            shapes: Vec::new(),
            scale,
            wash,
        }
    }

    /// A rounded, shaded shape that tapers from one end to the other.
    pub fn flesh(&mut self, from: Point, to: Point, radii: [f32; 2], color: Color) {
        let radii = radii.map(|radius| radius * self.scale);
        self.shapes.push((
            Shape::Flesh {
                ends: [from, to],
                radii,
            },
            color,
        ));
    }

    pub fn ball(&mut self, center: Point, radius: f32, color: Color) {
        self.flesh(center, center, [radius; 2], color);
    }

    /// A flat, convex shape.
    pub fn plate<const N: usize>(&mut self, corners: [Point; N], color: Color) {
        self.shapes.push((Shape::Plate(corners.into()), color));
    }

    /// Draws what was collected, with an outline round the whole.
    pub fn ink(&mut self) {
        for (shape, _) in &self.shapes {
            match shape {
                Shape::Flesh { ends, radii } => {
                    taper(*ends, radii.map(|radius| radius + OUTLINE), INK)
                }
                Shape::Plate(corners) => {
                    for (&from, &to) in corners.iter().zip(corners.iter().cycle().skip(1)) {
                        capsule(from, to, OUTLINE, INK);
                    }
                }
            }
        }
        self.paint();
    }

    /// Draws what was collected, with no outline: details on a part that is already inked.
    pub fn paint(&mut self) {
        let washed = |color| mix_colors(color, self.wash.with_alpha(1.0), self.wash.a);
        // Shapes of one colour that follow each other are shaded as one.
        for run in self.shapes.chunk_by(|a, b| a.1 == b.1) {
            let color = run[0].1;
            let layers = [
                (mix_colors(color, SUNLIGHT, 0.55), 1.0, 0.0),
                (shaded(color), 0.93, -0.07),
                (color, 0.72, 0.13),
            ];
            for (tone, size, shift) in layers {
                for (shape, _) in run {
                    if let Shape::Flesh { ends, radii } = shape {
                        let ends = [0, 1].map(|end| ends[end] + LIGHT * radii[end] * shift);
                        taper(ends, radii.map(|radius| radius * size), washed(tone));
                    }
                }
            }
            for (shape, _) in run {
                if let Shape::Plate(corners) = shape {
                    polygon(corners.iter().copied(), washed(color));
                }
            }
        }
        self.shapes.clear();
    }
}

/// `color` out of the light.
fn shaded(color: Color) -> Color {
    mix_colors(color, SHADOW, 0.36)
}

/// A capsule whose ends differ in size.
pub fn taper([from, to]: [Point; 2], [from_radius, to_radius]: [f32; 2], color: Color) {
    const STEPS: u8 = 10;
    let along = (to - from).normalize_or(Point::X);
    let splay = ((from_radius - to_radius) / from.distance(to).max(0.01))
        .clamp(-1.0, 1.0)
        .acos();
    let cap = |center: Point, radius: f32, start: f32, sweep: f32| {
        let angles =
            (0..=STEPS).map(move |step| start + sweep * f32::from(step) / f32::from(STEPS));
        angles.map(move |angle| center + along.rotate(Point::from_angle(angle)) * radius)
    };
    polygon(
        cap(to, to_radius, -splay, 2.0 * splay).chain(cap(
            from,
            from_radius,
            splay,
            2.0 * (PI - splay),
        )),
        color,
    );
}
