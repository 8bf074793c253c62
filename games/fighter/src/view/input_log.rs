//! The column of recent inputs that training shows.

use instep::fighting::InputHistory;
use instep::view::*;

use super::bars::{AMBER, CREAM};
use super::ink::INK;
use crate::rules::BUTTONS;

const ROWS: u8 = 11;

pub fn draw(history: &InputHistory, left: f32) {
    for (held, row) in history.rows().zip(0..ROWS) {
        let (x, y) = held.pad.direction();
        let at = |across: f32| point(left + across, 336.0 + f32::from(row) * 26.0);
        rounded(
            Area::new(left, at(0.0).y - 12.0, 124.0, 24.0),
            5.0,
            INK.with_alpha(0.6),
        );
        text(held.ticks.min(99).to_string(), 14.0)
            .color(CREAM)
            .right()
            .draw(at(26.0));
        draw_arrow(at(46.0), point(x as f32, -y as f32));
        let down = ('A'..)
            .zip(BUTTONS)
            .filter(|(_, button)| held.pad.down(*button));
        text(String::from_iter(down.map(|(name, _)| name)), 17.0)
            .color(AMBER)
            .draw(at(66.0));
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
