//! Which part of the map is on screen.

use instep::view::*;

use super::hud;
use crate::rules::{Forts, Soldier, Terrain};

/// Tiles from the top of the screen to the bottom.
const ZOOM: (f32, f32) = (14.0, 36.0);
/// How far beyond the map one can look, so that no panel hides a corner of it.
const MARGIN: f32 = 6.0;
/// Screens a second.
const SPEED: f32 = 1.5;

/// It follows the army until the player scrolls or uses the mouse.
pub(super) struct Scroll {
    centre: Option<Point>,
    height: f32,
    stick: Point,
    following: bool,
    last_mouse: Point,
    dragging_minimap: bool,
}

impl Default for Scroll {
    fn default() -> Self {
        Self {
            centre: None,
            height: 21.0,
            stick: Point::ZERO,
            following: true,
            last_mouse: Point::ZERO,
            dragging_minimap: false,
        }
    }
}

impl Scroll {
    pub fn centre(&self) -> Point {
        self.centre.unwrap_or_default()
    }

    pub fn steer(&mut self, stick: Point) {
        self.stick = stick;
        self.following &= stick == Point::ZERO;
    }

    pub fn follow_army(&mut self) {
        (self.following, self.stick) = (true, Point::ZERO);
    }

    pub fn update(&mut self, frame: &Frame<Forts>) -> Camera {
        let army = heart_of_army(frame, self.centre());
        let mut centre = self.centre.unwrap_or(army) + self.stick * self.height * SPEED * frame.dt;
        if self.following {
            centre = army.lerp(centre, (-2.5 * frame.dt).exp());
        }
        centre = self.obey_mouse(centre, frame.playing);
        let half = Camera::new(centre, self.height).visible().size() / 2.0 - MARGIN;
        centre = centre.clamp(half, Point::splat(Terrain::SIZE as f32) - half);
        self.centre = Some(centre);
        Camera::new(centre, self.height)
    }

    fn obey_mouse(&mut self, centre: Point, playing: bool) -> Point {
        let moved = mouse() - std::mem::replace(&mut self.last_mouse, mouse());
        self.height =
            (self.height * (1.0 - mouse_wheel().1.clamp(-1.0, 1.0) * 0.1)).clamp(ZOOM.0, ZOOM.1);
        // A quick click is over within one frame, and never counts as down.
        let pressed = is_mouse_button_pressed(MouseButton::Left);
        if pressed {
            self.dragging_minimap = hud::MINIMAP.contains(mouse());
            self.following &= !playing && !self.dragging_minimap;
        }
        if self.dragging_minimap && (pressed || is_mouse_button_down(MouseButton::Left)) {
            hud::minimap_camera().to_world(mouse())
        } else if is_mouse_button_down(MouseButton::Middle) {
            self.following = false;
            centre + moved * point(-1.0, 1.0) * self.height / HEIGHT
        } else {
            centre
        }
    }
}

/// Where the army is in the thick of it. Nearness to `centre` counts too, so that the camera does
/// not swing between two squads of one size.
fn heart_of_army(frame: &Frame<Forts>, centre: Point) -> Point {
    let Some(seat) = frame.seat() else {
        return Point::splat(Terrain::SIZE as f32 / 2.0);
    };
    let army = Soldier::army(seat, frame.world);
    let weighed = army.map(|(id, soldier)| {
        let company = frame.world.near::<Soldier>(soldier.at, fx!(6)).count();
        (
            frame.at(id),
            company as f32 - frame.at(id).distance(centre) / 8.0,
        )
    });
    let heart = weighed.max_by(|a, b| a.1.total_cmp(&b.1));
    heart.map_or(Terrain::gate(seat).centre().point(), |(at, _)| at)
}
