//! Lit and fogged quadrilaterals, seen from one eye.

use std::f32::consts::TAU;

use instep::view::*;

/// The colour of the horizon, which all that is far fades into.
pub(super) const HAZE: Color = Color::from_hex(0x2a1650);
/// How many cells away things have faded out.
pub(super) const RANGE: f32 = 10.0;
pub(super) const FIELD_OF_VIEW: f32 = 1.0;
const MOST_LAMPS: usize = 8;
/// macroquad takes 5,000 indices in one call.
const BATCH: usize = 4800;

pub(super) struct Lamp {
    pub at: Vec3,
    pub color: Color,
}

pub(super) struct Canvas {
    pub eye: Vec3,
    pub ahead: Point,
    lamps: Vec<Lamp>,
    mesh: Mesh,
}

impl Canvas {
    pub fn new(eye: Vec3, ahead: Point, mut lamps: Vec<Lamp>) -> Self {
        lamps.sort_by(|a, b| {
            a.at.distance_squared(eye)
                .total_cmp(&b.at.distance_squared(eye))
        });
        lamps.truncate(MOST_LAMPS);
        Self {
            eye,
            ahead,
            lamps,
            mesh: Mesh {
                vertices: Vec::new(),
                indices: Vec::new(),
                texture: None,
            },
        }
    }

    /// Whether something at `at`, up to a cell wide, may be in the picture.
    pub fn may_see(&self, at: Point) -> bool {
        let way = at - self.eye.truncate();
        way.length() < RANGE + 1.0 && way.perp_dot(self.ahead).abs() < way.dot(self.ahead) + 1.5
    }

    /// Where in `area` of the screen a place shows, if it is ahead.
    pub fn project(&self, at: Vec3, area: Area) -> Option<Point> {
        let way = at - self.eye;
        let (depth, across) = (
            way.truncate().dot(self.ahead),
            way.truncate().perp_dot(self.ahead),
        );
        (depth > 0.2).then(|| {
            area.center()
                + point(across, -way.z) / depth * area.h / 2.0 / (FIELD_OF_VIEW / 2.0).tan()
        })
    }

    /// The colour of a surface under the lamps.
    pub fn lit(&self, at: Vec3, normal: Vec3, color: Color) -> Color {
        let light = self.lamps.iter().map(|lamp| {
            let way = lamp.at - at;
            let facing = (way.dot(normal) * 4.0).clamp(0.0, 1.0);
            lamp.color.to_vec().truncate() * lamp.color.a * facing
                / (1.0 + 3.0 * way.length_squared()).powi(2)
        });
        Color::from_vec(
            (color.to_vec().truncate() + light.sum::<Vec3>())
                .min(Vec3::ONE)
                .extend(color.a),
        )
    }

    /// Draws a quadrilateral with a colour at each corner.
    pub fn quad(&mut self, corners: [(Vec3, Color); 4]) {
        if self.mesh.indices.len() >= BATCH {
            self.flush();
        }
        let first = self.mesh.vertices.len() as u16;
        self.mesh
            .indices
            .extend([0, 1, 2, 0, 2, 3].map(|corner| first + corner));
        self.mesh.vertices.extend(corners.map(|(at, color)| {
            let fogged = mix_colors(
                color,
                HAZE.with_alpha(color.a),
                (at.distance(self.eye) / RANGE).powf(1.3),
            );
            Vertex::new(at.x, at.y, at.z, 0.0, 0.0, fogged)
        }));
    }

    /// Draws a disc that faces the eye, from `inner` at its middle to `outer` at its rim.
    pub fn disc(&mut self, at: Vec3, radius: f32, inner: Color, outer: Color) {
        let right = -self.ahead.perp().extend(0.0);
        let pairs: u8 = if radius < 0.02 { 3 } else { 9 };
        let rim = |step: u8| {
            let way = Point::from_angle(f32::from(step) * TAU / f32::from(pairs * 2)) * radius;
            (at + right * way.x + Vec3::Z * way.y, outer)
        };
        for pair in 0..pairs {
            self.quad([
                (at, inner),
                rim(pair * 2),
                rim(pair * 2 + 1),
                rim(pair * 2 + 2),
            ]);
        }
    }

    pub fn flush(&mut self) {
        draw_mesh(&self.mesh);
        self.mesh.vertices.clear();
        self.mesh.indices.clear();
    }
}
