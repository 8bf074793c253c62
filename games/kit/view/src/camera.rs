//! Shows part of the world on the screen.

use crate::{Area, Point, SCREEN, point, screen};

/// A window on the world, in which x points right and y up.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Camera {
    pub(crate) center: Point,
    height: f32,
    pub(crate) rotation: f32,
    pub(crate) area: Area,
}

impl Camera {
    /// Looks at `center`, and fills the screen with `height` units of the world.
    pub fn new(center: Point, height: f32) -> Self {
        Self {
            center,
            height,
            rotation: 0.0,
            area: SCREEN,
        }
    }

    /// Turns the camera anticlockwise by `radians`, so the world seems to turn the other way.
    #[must_use]
    pub fn rotated(self, radians: f32) -> Self {
        Self {
            rotation: radians,
            ..self
        }
    }

    /// Fills only `area` of the screen, and clips to it: half of a split screen, or a minimap.
    #[must_use]
    pub fn within(self, area: Area) -> Self {
        Self { area, ..self }
    }

    /// Runs `draw`, in which shapes and text are placed and sized in the world's units.
    pub fn draw<T>(self, draw: impl FnOnce() -> T) -> T {
        let outer = screen::look_through(Some(self));
        let drawn = draw();
        screen::look_through(outer);
        drawn
    }

    /// How many units of the screen one unit of the world covers.
    pub fn scale(self) -> f32 {
        self.area.h / self.height
    }

    /// Where on the screen a place in the world shows.
    pub fn to_screen(self, world: Point) -> Point {
        let seen = Point::from_angle(-self.rotation).rotate(world - self.center);
        self.area.center() + seen * point(1.0, -1.0) * self.scale()
    }

    /// Which place in the world shows at a place on the screen, such as the [`mouse`](crate::mouse).
    pub fn to_world(self, screen: Point) -> Point {
        let seen = (screen - self.area.center()) * point(1.0, -1.0) / self.scale();
        self.center + Point::from_angle(self.rotation).rotate(seen)
    }

    /// The smallest upright part of the world that holds all that shows.
    pub fn visible(self) -> Area {
        let turn = Point::from_angle(self.rotation).abs();
        let size = self.area.size() / self.scale();
        let size = point(size.dot(turn), size.dot(point(turn.y, turn.x)));
        let corner = self.center - size / 2.0;
        Area::new(corner.x, corner.y, size.x, size.y)
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn up_in_the_world_is_up_on_the_screen_and_back() {
        let camera = Camera::new(point(10.0, 0.0), 72.0);
        assert_eq!(camera.to_screen(point(11.0, 2.0)), point(650.0, 340.0));
        assert_eq!(camera.visible(), Area::new(-54.0, -36.0, 128.0, 72.0));
        let turned = camera
            .rotated(1.0)
            .within(Area::new(0.0, 0.0, 640.0, 360.0));
        let back = turned.to_world(turned.to_screen(point(3.0, 4.0)));
        assert!(back.abs_diff_eq(point(3.0, 4.0), 1e-3));
    }
}
