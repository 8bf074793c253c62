//! The chase camera, and the canvas on which it paints quads, fog and sky.

use std::f32::consts::{PI, TAU};

use instep::view::macroquad::math::Mat4;
use instep::view::*;

use super::figures::Pose;
use super::model::{Quad, shade};
use super::palette::Palette;
use crate::rules::{Car, Stage};

/// Fog begins and ends at these distances.
const CLEAR: f32 = 50.0;
const SIGHT: f32 = 300.0;
const SKY_RADIUS: f32 = 700.0;
const DEPTH_RANGE: (f32, f32) = (1.0, 1500.0);
/// macroquad takes at most 5,000 indices in one mesh.
const MESH_QUADS: usize = 800;

/// Trails a car, and swings round after it.
#[derive(Default)]
pub struct Eye {
    heading: Option<f32>,
    /// From 0 at rest to about 1 in a boost: it widens the view.
    rush: f32,
    /// How far it has swung round to look at the car from the front, in radians.
    orbit: f32,
    shake: Shake,
    position: Vec3,
    target: Vec3,
}

/// The share of the way to go in `dt` that closes a gap at this `rate`.
fn easing(rate: f32, dt: f32) -> f32 {
    1.0 - (-rate * dt).exp()
}

fn shorter_way(radians: f32) -> f32 {
    (radians + PI).rem_euclid(TAU) - PI
}

impl Eye {
    pub fn jolt(&mut self, jolt: f32) {
        self.shake.add((jolt * 0.03).min(0.45));
    }

    pub fn follow(&mut self, pose: Pose, car: &Car, stage: &Stage, dt: f32) {
        let velocity = car.body.velocity.point();
        // Looking along the car's course, not its nose, shows a drift from the side.
        let course = (Point::from_angle(pose.angle) * 14.0 + velocity).to_angle();
        let reversing = velocity.dot(Point::from_angle(pose.angle)) < 0.0;
        let wanted = if reversing { pose.angle } else { course };
        let heading = self.heading.get_or_insert(wanted);
        *heading += shorter_way(wanted - *heading) * easing(7.0, dt);
        let rush = velocity.length() / 80.0 + if car.drive.is_boosting() { 0.45 } else { 0.0 };
        self.rush += (rush - self.rush) * easing(4.0, dt);
        self.orbit = match stage {
            Stage::Countdown(timer) => {
                2.4 * ((timer.remaining() as f32 - 80.0) / 160.0).max(0.0).powi(2)
            }
            _ if car.progress.finished.is_some() => {
                self.orbit + (2.5 - self.orbit) * easing(0.7, dt)
            }
            _ => 0.0,
        };
        let forward = Point::from_angle(*heading + self.orbit);
        let shake = self.shake.offset(dt);
        let shake = (forward.perp() * shake.x).extend(shake.y);
        self.position =
            (pose.at - forward * (9.5 - self.rush)).extend(4.9 - self.rush * 0.7) + shake;
        self.target = (pose.at + forward * 7.0).extend(0.8) + shake;
    }

    /// A narrow part of the screen gets a taller view, so that it is not a slit.
    fn field_of_view(&self, area: Area) -> f32 {
        (0.92 + 0.26 * self.rush) * if area.w < area.h { 1.3 } else { 1.0 }
    }

    /// Where in `area` a point of the world shows, and how far away it is.
    pub fn project(&self, at: Vec3, area: Area) -> Option<(Point, f32)> {
        let (near, far) = DEPTH_RANGE;
        let lens = Mat4::perspective_rh_gl(self.field_of_view(area), area.w / area.h, near, far);
        let clip = lens * Mat4::look_at_rh(self.position, self.target, Vec3::Z) * at.extend(1.0);
        let shown = area.center() + point(clip.x, -clip.y) / clip.w * area.size() / 2.0;
        (clip.w > near && area.contains(shown)).then_some((shown, clip.w))
    }

    pub fn draw(&self, area: Area, palette: &Palette, draw: impl FnOnce(&mut Canvas)) {
        let (z_near, z_far) = DEPTH_RANGE;
        let (position, target, fovy) = (self.position, self.target, self.field_of_view(area));
        let camera = Camera3D {
            position,
            target,
            up: Vec3::Z,
            fovy,
            z_near,
            z_far,
            ..Camera3D::default()
        };
        let mut canvas = Canvas {
            eye: position,
            forward: (target - position).normalize_or_zero(),
            fog: palette.horizon,
            mesh: Mesh {
                vertices: Vec::new(),
                indices: Vec::new(),
                texture: None,
            },
        };
        draw_3d(camera, area, || {
            canvas.sky(palette);
            draw(&mut canvas);
            canvas.flush();
        });
    }
}

pub struct Canvas {
    eye: Vec3,
    forward: Vec3,
    fog: Color,
    mesh: Mesh,
}

impl Canvas {
    pub fn may_show(&self, center: Point, radius: f32) -> bool {
        let (way, forward) = (center - self.eye.truncate(), self.forward.truncate());
        way.length() < SIGHT + radius
            && way.dot(forward) + radius > forward.perp_dot(way).abs() * 0.5
    }

    /// How far in front of the camera a point is.
    pub fn depth(&self, at: Vec3) -> f32 {
        (at - self.eye).dot(self.forward)
    }

    pub fn draw<'a>(&mut self, quads: impl IntoIterator<Item = &'a Quad>) {
        for quad in quads {
            let fog = Color {
                a: quad.color.a,
                ..self.fog
            };
            self.push(quad.corners.map({
                let eye = self.eye;
                move |corner| {
                    let depth = ((corner.distance(eye) - CLEAR) / (SIGHT - CLEAR)).clamp(0.0, 1.0);
                    (corner, mix_colors(quad.color, fog, depth))
                }
            }));
        }
    }

    /// A soft spot that faces the camera.
    pub fn puff(&mut self, at: Vec3, radius: f32, color: Color) {
        let right = self.forward.cross(Vec3::Z).normalize_or_zero() * radius;
        let up = right.cross(self.forward);
        let rim = |eighth: u8| {
            let way = Point::from_angle(TAU * f32::from(eighth) / 8.0);
            (at + right * way.x + up * way.y, Color { a: 0.0, ..color })
        };
        for first in [0, 2, 4, 6] {
            self.push([(at, color), rim(first), rim(first + 1), rim(first + 2)]);
        }
    }

    /// A dome and two ranges of hills that keep their distance.
    fn sky(&mut self, palette: &Palette) {
        const STEPS: u8 = 72;
        let foot = self.eye.truncate();
        let rim = |step: u8, radius: f32, height: f32| {
            (foot + Point::from_angle(TAU * f32::from(step) / f32::from(STEPS)) * radius)
                .extend(height)
        };
        let peak = |step: u8, waves: f32| {
            let turn = TAU * f32::from(step) / f32::from(STEPS);
            1.0 + 0.4 * (turn * waves).sin()
                + 0.25 * (turn * (waves * 2.0 + 3.0)).cos()
                + 0.12 * (turn * 29.0).sin()
        };
        let (horizon, glow, zenith) = (palette.horizon, palette.low_sky, palette.zenith);
        let bands = [
            (-400.0, horizon),
            (10.0, horizon),
            (90.0, glow),
            (300.0, zenith),
            (900.0, shade(zenith, 0.8)),
        ];
        for (step, next) in (0..STEPS).map(|step| (step, step + 1)) {
            for band in bands.windows(2) {
                let corner =
                    |step, (height, color): (f32, Color)| (rim(step, SKY_RADIUS, height), color);
                self.push([
                    corner(step, band[0]),
                    corner(next, band[0]),
                    corner(next, band[1]),
                    corner(step, band[1]),
                ]);
            }
            for (radius, height, waves, haze) in
                [(650.0, 52.0, 4.0, 0.55), (560.0, 26.0, 7.0, 0.25)]
            {
                let top = |step| {
                    (
                        rim(step, radius, height * peak(step, waves)),
                        mix_colors(palette.hills, horizon, haze),
                    )
                };
                let base = |step| (rim(step, radius, 0.0), horizon);
                self.push([base(step), base(next), top(next), top(step)]);
            }
        }
    }

    fn push(&mut self, corners: [(Vec3, Color); 4]) {
        let first = self.mesh.vertices.len() as u16;
        self.mesh
            .vertices
            .extend(corners.map(|(at, color)| Vertex::new2(at, Point::ZERO, color)));
        self.mesh
            .indices
            .extend([0, 1, 2, 0, 2, 3].map(|corner| first + corner));
        if self.mesh.vertices.len() >= 4 * MESH_QUADS {
            self.flush();
        }
    }

    fn flush(&mut self) {
        draw_mesh(&self.mesh);
        self.mesh.vertices.clear();
        self.mesh.indices.clear();
    }
}
