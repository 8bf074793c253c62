//! The virtual screen, and where in the window it lies.
//!
//! macroquad draws through one global camera, so what that is set to is kept beside it here.

use std::cell::Cell;

use macroquad::camera::{Camera as _, Camera2D, set_camera};
use macroquad::math::Mat4;
use macroquad::window::{screen_dpi_scale, screen_height, screen_width};

use crate::{Area, Camera, Camera3D, Point, Vec3, point};

/// The width of the screen that views draw on, whatever the window's size.
pub const WIDTH: f32 = 1280.0;
/// The height of the screen that views draw on.
pub const HEIGHT: f32 = 720.0;
/// The whole screen.
pub const SCREEN: Area = Area::new(0.0, 0.0, WIDTH, HEIGHT);
/// The middle of the screen.
pub const CENTER: Point = point(WIDTH / 2.0, HEIGHT / 2.0);

thread_local! {
    static PLACE: Cell<Area> = const { Cell::new(SCREEN) };
    static CAMERA: Cell<Option<Camera>> = const { Cell::new(None) };
    static FIRST_CAMERA: Cell<Option<Projection>> = const { Cell::new(None) };
}

/// How a camera of either kind puts the world on the screen.
#[derive(Clone, Copy)]
pub enum Projection {
    /// From above.
    Flat(Camera),
    /// By a matrix, into an area.
    Perspective(Mat4, Area),
}

impl Projection {
    /// Where on the screen a place in the world shows, unless it is behind the camera.
    pub fn to_screen(self, world: Vec3) -> Option<Point> {
        match self {
            Self::Flat(camera) => Some(camera.to_screen(world.truncate())),
            Self::Perspective(matrix, area) => {
                let clip = matrix * world.extend(1.0);
                let seen = point(clip.x, -clip.y) / clip.w;
                (clip.w > 0.0).then(|| area.center() + seen * area.size() / 2.0)
            }
        }
    }
}

/// The whole window, in the units of macroquad's default camera.
pub fn window() -> Area {
    Area::new(0.0, 0.0, screen_width(), screen_height())
}

/// Fits the screen into a part of the [`window`], and draws there from now on.
pub fn begin(within: Area) {
    let size = SCREEN.size() * (within.w / WIDTH).min(within.h / HEIGHT).max(0.001);
    let corner = within.center() - size / 2.0;
    PLACE.set(Area::new(corner.x, corner.y, size.x, size.y));
    FIRST_CAMERA.set(None);
    look_through(None);
}

/// The first camera drawn through since [`begin`]: most likely the one that shows the world.
pub fn main_camera() -> Option<Projection> {
    FIRST_CAMERA.get()
}

/// Where on the screen the mouse or a finger is.
pub fn mouse() -> Point {
    let place = PLACE.get();
    (Point::from(macroquad::input::mouse_position()) - place.point()) * WIDTH / place.w
}

/// Runs `draw` with a perspective camera that fills `area` of the screen. Its aspect and viewport
/// are set here.
pub fn draw_3d<T>(camera: Camera3D, area: Area, draw: impl FnOnce() -> T) -> T {
    let camera = Camera3D {
        aspect: Some(area.w / area.h),
        viewport: Some(viewport(area)),
        ..camera
    };
    let projection = Projection::Perspective(camera.matrix(), area);
    FIRST_CAMERA.set(FIRST_CAMERA.get().or(Some(projection)));
    set_camera(&camera);
    let drawn = draw();
    look_through(CAMERA.get());
    drawn
}

/// Draws through `camera` from now on, or straight on the screen. Returns the one before.
pub(crate) fn look_through(camera: Option<Camera>) -> Option<Camera> {
    FIRST_CAMERA.set(FIRST_CAMERA.get().or(camera.map(Projection::Flat)));
    set_camera(&match camera {
        Some(camera) => Camera2D {
            target: camera.center,
            rotation: -camera.rotation.to_degrees(),
            zoom: point(2.0, -2.0) * camera.scale() / camera.area.size(),
            viewport: Some(viewport(camera.area)),
            ..Camera2D::default()
        },
        None => Camera2D {
            target: CENTER,
            zoom: 2.0 / SCREEN.size(),
            viewport: Some(viewport(SCREEN)),
            ..Camera2D::default()
        },
    });
    CAMERA.replace(camera)
}

/// The camera that is being drawn through.
pub(crate) fn camera() -> Option<Camera> {
    CAMERA.get()
}

/// Whether y points up in what is being drawn.
pub(crate) fn is_world() -> bool {
    camera().is_some()
}

/// How many of the display's pixels one unit of what is being drawn covers.
pub(crate) fn pixels_per_unit() -> f32 {
    screen_dpi_scale() * PLACE.get().w / WIDTH * CAMERA.get().map_or(1.0, Camera::scale)
}

/// `area` of the screen in the display's pixels, counted from the bottom left as OpenGL does.
fn viewport(area: Area) -> (i32, i32, i32, i32) {
    let place = PLACE.get();
    let scale = place.w / WIDTH;
    let pixels = |length: f32| (length * screen_dpi_scale()).round() as i32;
    (
        pixels(place.x + area.x * scale),
        pixels(screen_height() - place.y - area.bottom() * scale),
        pixels(area.w * scale),
        pixels(area.h * scale),
    )
}

#[test]
fn a_perspective_puts_what_is_ahead_into_its_area_and_nothing_that_is_behind() {
    let lens = Mat4::perspective_rh_gl(std::f32::consts::FRAC_PI_2, 2.0, 0.1, 100.0);
    let matrix = lens * Mat4::look_to_rh(Vec3::ZERO, Vec3::X, Vec3::Z);
    let projection = Projection::Perspective(matrix, Area::new(100.0, 0.0, 400.0, 200.0));
    let up_left = projection.to_screen(Vec3::new(10.0, 10.0, 5.0)).unwrap();
    assert!(up_left.abs_diff_eq(point(200.0, 50.0), 1e-3));
    assert_eq!(projection.to_screen(Vec3::NEG_X), None);
}
