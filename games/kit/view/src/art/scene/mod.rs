//! Models under a sun and a sky, with shadows and fog.
//!
//! | Module | Holds |
//! |---|---|
//! | `model`, `geometry` | what a scene holds: from glTF files, or made in code |
//! | `mesh` | triangles in chunks that can be culled |
//! | `gpu` | buffers, textures and shaders |

mod geometry;
mod gpu;
mod mesh;
mod model;

pub use geometry::Geometry;
use macroquad::math::{Mat4, Vec4};
pub use model::{ModelImage, model};

use self::gpu::{Gpu, Program, SHADOW_PIXELS, Uniforms};
use self::mesh::{Chunk, Frustum};
use self::model::PlacedPart;
use crate::{Color, Vec3, vec3};

/// How far toward the sun something can be and still cast its shadow into the picture.
const CASTER_REACH: f32 = 150.0;

/// The weather of a [`Scene`]. The default is a clear day.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Light {
    /// The way to the sun.
    pub sun: Vec3,
    /// What the sun adds where it shines.
    pub sunlight: Color,
    /// The light in the shade.
    pub shade: Color,
    /// The sky overhead. With [`BLANK`](crate::BLANK) none is drawn, and what was on the screen shows.
    pub sky: Color,
    /// The sky low down, and the fog.
    pub horizon: Color,
    /// The distance at which fog hides everything.
    pub visibility: f32,
    /// How far ahead of the camera shadows are drawn: the nearer, the sharper. 0 for none.
    pub shadows: f32,
}

impl Default for Light {
    fn default() -> Self {
        Self {
            sun: vec3(-0.5, -0.6, 0.75),
            sunlight: Color::from_hex(0xf5e3bd),
            shade: Color::from_hex(0xa6b2cc),
            sky: Color::from_hex(0x3b82e0),
            horizon: Color::from_hex(0xcfe6f7),
            visibility: 1200.0,
            shadows: 90.0,
        }
    }
}

/// What to draw in 3D on this frame. Make it once a frame, and draw it for each camera.
///
/// ```no_run
/// # use instep_view::*;
/// let mut scene = Scene::new(Light::default());
/// scene.add(model("truck.glb").at(vec3(8.0, 0.0, 0.0)).paint("body", RED));
/// let camera = Camera3D { position: vec3(0.0, 0.0, 3.0), target: vec3(8.0, 0.0, 0.0), ..Camera3D::default() };
/// draw_3d(camera, SCREEN, || scene.draw());
/// ```
#[derive(Clone)]
pub struct Scene {
    light: Light,
    parts: Vec<PlacedPart>,
}

impl Scene {
    /// An empty scene.
    pub fn new(light: Light) -> Self {
        let (sun, parts) = (light.sun.try_normalize().unwrap_or(Vec3::Z), Vec::new());
        Self {
            light: Light { sun, ..light },
            parts,
        }
    }

    /// Puts a model in it.
    pub fn add(&mut self, model: ModelImage) {
        model.place(&mut self.parts);
    }

    /// Draws it, inside [`draw_3d`](crate::draw_3d). It covers what was drawn before, and hides what
    /// is drawn behind it afterwards.
    pub fn draw(&self) {
        Gpu::with(|gpu| {
            let (camera, light) = (gpu.camera(), self.light);
            let eye = Eye::of(camera);
            let mut uniforms = Uniforms {
                camera,
                eye: eye.at.extend(light.visibility.recip()),
                sun: light.sun.extend(0.0),
                sunlight: light.sunlight.to_vec(),
                shade: light.shade.to_vec(),
                sky: light.sky.to_vec(),
                horizon: light.horizon.to_vec(),
                ..Uniforms::default()
            };
            if light.shadows > 0.0 {
                uniforms.shadow = self.draw_shadows(gpu, &eye);
                uniforms.sun.w = light.shadows / SHADOW_PIXELS as f32;
            }
            gpu.begin_picture();
            let mut seen = self.seen_by(camera, |_| true);
            seen.retain(|&(depth, ..)| depth < light.visibility);
            // What is near hides the rest early; what is blended needs the rest behind it.
            seen.sort_by(|a, b| a.0.total_cmp(&b.0));
            for (_, part, chunk) in seen.iter().filter(|(_, part, _)| !part.is_blended()) {
                gpu.draw(part.program(), part, chunk, uniforms);
            }
            if light.sky.a > 0.0 {
                gpu.draw_sky(Uniforms {
                    model: eye.rays,
                    ..uniforms
                });
            }
            // A faded model shows only its nearest surface, as a ghost should, and not its insides.
            let blended = seen.iter().rev().filter(|(_, part, _)| part.is_blended());
            for (_, part, chunk) in blended.clone().filter(|(_, part, _)| part.is_faded) {
                gpu.draw(Program::DepthOnly, part, chunk, uniforms);
            }
            for (_, part, chunk) in blended {
                gpu.draw(Program::Blended, part, chunk, uniforms);
            }
            gpu.end_pass();
        });
    }

    /// Returns the matrix through which the sun saw them.
    fn draw_shadows(&self, gpu: &mut Gpu<'_>, eye: &Eye) -> Mat4 {
        let radius = self.light.shadows * 0.6;
        let camera = sun_camera(self.light.sun, eye.at + eye.forward * radius * 0.7, radius);
        gpu.begin_shadows();
        for (_, part, chunk) in self.seen_by(camera, |part| part.casts_shadow && !part.is_blended())
        {
            gpu.draw(
                Program::Shadow,
                part,
                chunk,
                Uniforms {
                    camera,
                    ..Uniforms::default()
                },
            );
        }
        gpu.end_pass();
        camera
    }

    /// The chunks that may show, each with the depth of its nearest point.
    fn seen_by(
        &self,
        camera: Mat4,
        wanted: fn(&PlacedPart) -> bool,
    ) -> Vec<(f32, &PlacedPart, &Chunk)> {
        let mut seen = Vec::new();
        for part in self.parts.iter().filter(|part| wanted(part)) {
            let frustum = Frustum::of(camera * part.transform);
            let chunks = part.chunks().iter();
            seen.extend(
                chunks.filter_map(|chunk| Some((frustum.depth(chunk.bounds)?, part, chunk))),
            );
        }
        seen
    }
}

/// A camera, read back from its matrix.
struct Eye {
    at: Vec3,
    forward: Vec3,
    /// Takes a place in the picture, from -1 to 1, to the way that it looks.
    rays: Mat4,
}

impl Eye {
    fn of(camera: Mat4) -> Self {
        let [right, up, ahead] = [0, 1, 3].map(|row| camera.row(row));
        let across = |row: Vec4| row.truncate() / row.truncate().length_squared();
        let forward = camera.row(2).truncate().normalize_or_zero();
        let [x, y, z] = [across(right), across(up), forward];
        Self {
            at: -(x * right.w + y * up.w + z * ahead.w),
            forward,
            rays: Mat4::from_cols(x.extend(0.0), y.extend(0.0), z.extend(0.0), Vec4::W),
        }
    }
}

/// Moves in whole pixels of the shadow map, or the edges of shadows would crawl.
fn sun_camera(sun: Vec3, center: Vec3, radius: f32) -> Mat4 {
    let view = Mat4::look_to_rh(Vec3::ZERO, -sun, sun.any_orthonormal_vector());
    let pixel = 2.0 * radius / SHADOW_PIXELS as f32;
    let Vec3 { x, y, z } = (view.transform_point3(center) / pixel).round() * pixel;
    let (near, far) = (-z - radius - CASTER_REACH, -z + 2.0 * radius);
    Mat4::orthographic_rh_gl(x - radius, x + radius, y - radius, y + radius, near, far) * view
}

#[test]
fn a_camera_is_read_back_from_its_matrix() {
    let (at, target) = (vec3(900.0, -40.0, 7.0), vec3(903.0, -36.0, 7.0));
    let camera =
        Mat4::perspective_rh_gl(1.0, 1.5, 0.3, 2000.0) * Mat4::look_at_rh(at, target, Vec3::Z);
    let eye = Eye::of(camera);
    assert!(eye.at.abs_diff_eq(at, 1e-2) && eye.forward.abs_diff_eq(vec3(0.6, 0.8, 0.0), 1e-4));
    let corner = at + eye.rays.transform_vector3(Vec3::ONE) * 50.0;
    assert!(
        camera
            .project_point3(corner)
            .truncate()
            .abs_diff_eq(crate::Point::ONE, 1e-3)
    );
}
