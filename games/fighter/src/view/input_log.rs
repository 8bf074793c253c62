//! The column of recent inputs that training shows.

use std::collections::VecDeque;

use instep::view::*;

use super::bars::{AMBER, CREAM};
use super::ink::INK;
use crate::rules::{BUTTONS, Fight};

const ROWS: usize = 11;

/// All that the rules read of a pad.
#[derive(Clone, Copy, PartialEq)]
struct Reading {
    direction: (i32, i32),
    buttons: [bool; 4],
}

#[derive(Default)]
pub struct InputLog {
    /// Newest first, each with the ticks that it was held for.
    rows: VecDeque<(Reading, u32)>,
    read_through: Tick,
}

impl InputLog {
    pub fn read(&mut self, seat: Seat, world: &World<Fight>) {
        let unread = world.tick().since(self.read_through) as usize;
        self.read_through = world.tick();
        for pad in world.input(seat).history().iter().take(unread).rev() {
            let reading = Reading {
                direction: pad.direction(),
                buttons: BUTTONS.map(|button| pad.down(button)),
            };
            match self.rows.front_mut() {
                Some((last, ticks)) if *last == reading => *ticks += 1,
                _ => self.rows.push_front((reading, 1)),
            }
        }
        self.rows.truncate(ROWS);
    }

    pub fn draw(&self, left: f32) {
        for (&(Reading { direction, buttons }, ticks), row) in self.rows.iter().zip(0_u8..) {
            let (x, y) = direction;
            let at = |across: f32| point(left + across, 336.0 + f32::from(row) * 26.0);
            rounded(
                Area::new(left, at(0.0).y - 12.0, 124.0, 24.0),
                5.0,
                INK.with_alpha(0.6),
            );
            text(ticks.min(99).to_string(), 14.0)
                .color(CREAM)
                .right()
                .draw(at(26.0));
            draw_arrow(at(46.0), point(x as f32, -y as f32));
            let held: String = ('A'..)
                .zip(buttons)
                .filter_map(|(name, down)| down.then_some(name))
                .collect();
            text(held, 17.0).color(AMBER).draw(at(66.0));
        }
    }
}

fn draw_arrow(center: Point, direction: Point) {
    let Some(way) = direction.try_normalize() else {
        return circle(center, 2.5, CREAM);
    };
    line(center - way * 9.0, center, 4.0, CREAM);
    polygon(
        [
            center + way * 9.0,
            center + way.perp() * 7.0,
            center - way.perp() * 7.0,
        ],
        CREAM,
    );
}
