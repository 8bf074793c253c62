//! One driver's camera.

use instep::physics3d::{Ray, Track};
use instep::view::macroquad::math::Mat4;
use instep::view::*;

use super::cars::Shown;
use super::fixed;
use super::land::ramp;
use crate::rules::{Rally, Stage};

/// The least angle from the left of the picture to its right, for a narrow half of a split screen.
const NARROWEST: f32 = 1.15;

#[derive(Default)]
pub struct Eye {
    chase: ChaseCamera,
    /// From 0 to 1: how much speed and boost widen the picture.
    rush: f32,
    /// How far it has gone round a car that has finished, in radians.
    orbit: f32,
    /// The share of its distance that the ground leaves it no room for.
    squeeze: f32,
    shake: f32,
    pub position: Vec3,
    matrix: Mat4,
}

impl Eye {
    /// For confirmed blows only, so that a rollback shakes nothing.
    pub fn jolt(&mut self, speed: f32) {
        self.shake = self.shake.max((speed / 20.0).min(1.0));
    }

    pub fn follow(
        &mut self,
        frame: &Frame<'_, Rally>,
        own: &Shown<'_>,
        stage: &Stage,
        track: &Track,
        area: Area,
    ) -> Camera3D {
        let ease = |rate: f32| 1.0 - (-rate * frame.dt).exp();
        let rush = ramp(10.0, 60.0, own.velocity.length()) * 0.6
            + if own.car.is_boosting() { 0.4 } else { 0.0 };
        self.rush += (rush - self.rush) * ease(3.0);
        self.shake -= self.shake * ease(7.0);
        self.orbit = match own.car.times.finished {
            Some(_) => self.orbit + (2.4 - self.orbit) * ease(0.6),
            None => 0.0,
        };
        // It swoops down to the grid while the lights count.
        let aloft = match stage {
            Stage::Countdown(timer) => ramp(60.0, 260.0, timer.remaining() as f32 - frame.blend),
            _ => 0.0,
        };
        let aspect = area.w / area.h;
        self.chase.distance = 7.6 - 1.1 * self.rush + 9.0 * aloft;
        self.chase.height = 2.6 + 5.0 * aloft;
        self.chase.field_of_view =
            (2.0 * ((NARROWEST / 2.0).tan() / aspect).atan()).max(0.98) + 0.26 * self.rush;
        let mut camera = self
            .chase
            .follow(own.at, own.rotation, own.velocity, frame.dt);

        let (roof, orbit) = (own.at + Vec3::Z, Quat::from_rotation_z(self.orbit));
        let arm = orbit * (camera.position - roof);
        let ray = Ray::new(fixed(roof), fixed(roof + arm * 1.15)).with_layers(!Track::FENCE);
        let hit = track.terrain().cast_ray(ray);
        let squeeze = hit.map_or(0.0, |hit| {
            (1.15 - hit.distance.to_f32() / arm.length()).min(0.6)
        });
        self.squeeze +=
            (squeeze - self.squeeze) * ease(if squeeze > self.squeeze { 25.0 } else { 2.5 });
        camera.position = roof + arm * (1.0 - self.squeeze);
        camera.target = roof
            + orbit * (camera.target - roof)
            + Vec3::Z * self.shake * 0.22 * (frame.time * 43.0).sin();

        self.position = camera.position;
        self.matrix = Mat4::perspective_rh_gl(camera.fovy, aspect, camera.z_near, camera.z_far)
            * Mat4::look_at_rh(camera.position, camera.target, camera.up);
        camera
    }

    /// Where in `area` a place shows, if it does, and how far ahead it is.
    pub fn project(&self, at: Vec3, area: Area) -> Option<(Point, f32)> {
        let clip = self.matrix * at.extend(1.0);
        let seen = point(clip.x, -clip.y) / clip.w;
        (clip.w > 0.0 && seen.abs().max_element() < 0.92)
            .then(|| (area.center() + seen * area.size() / 2.0, clip.w))
    }

    /// The way to the right in the picture.
    pub fn right(&self) -> Vec3 {
        self.matrix.row(0).truncate().normalize_or_zero()
    }
}
