//! Every shape and joint of the 2D physics, drawn as the physics sees them. Left and right drive.
//! A match of it is a golden replay.
//!
//! ```text
//! cargo run -p instep-arcade --example playground -- play
//! ```

mod rules;

use instep::physics::PhysicsQueries;
use instep::view::*;
use rules::{Playground, Thing, space};

struct PlaygroundView;

impl View for PlaygroundView {
    type Game = Playground;

    fn new(_: &World<Playground>) -> Self {
        Self
    }

    fn draw(&mut self, frame: &Frame<'_, Playground>) {
        gradient(SCREEN, Color::from_hex(0x2b3a55), Color::from_hex(0x151c2b));
        Camera::new(point(0.0, 8.5), 21.0).draw(|| {
            for (_, thing) in frame.world.all::<Thing>().filter(|it| !it.1.body.sensor) {
                let color = thing.seat.map_or(Color::from_hex(0x5b7096), seat_color);
                for outline in thing.body.outlines() {
                    polygon(outline.iter().map(|corner| corner.point()), color);
                }
            }
            (frame.world).debug_lines::<(Thing,)>(&space(frame.world), |from, to, _| {
                line(from.point(), to.point(), 0.05, WHITE);
            });
        });
    }
}

fn main() -> std::process::ExitCode {
    instep::main::<PlaygroundView>()
}
