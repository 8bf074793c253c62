//! The painted board.

use instep::view::*;

use super::pictures::{self, Pen};
use super::spiral::{HALF_WIDTH, POND, START_EXTRA, Spiral};
use super::{BRASS, INK, PAPER};
use crate::rules::{Special, Square};

pub fn draw(spiral: &Spiral, time: f32) {
    gradient(SCREEN, Color::from_hex(0x1f4d45), Color::from_hex(0x12302f));
    glow(POND, 620.0, Color::from_hex(0x5d9c62).with_alpha(0.7));
    draw_meadow();
    draw_pond(time);
    let (start, end) = (-START_EXTRA, Square::GOAL.number() as f32);
    strip(
        spiral,
        [start, end],
        HALF_WIDTH + 7.0,
        point(2.0, 6.0),
        BLACK.with_alpha(0.3),
    );
    strip(
        spiral,
        [start - 0.08, end + 0.08],
        HALF_WIDTH + 5.5,
        Point::ZERO,
        INK,
    );
    strip(
        spiral,
        [start - 0.05, end + 0.05],
        HALF_WIDTH + 3.5,
        Point::ZERO,
        BRASS,
    );
    strip(
        spiral,
        [start - 0.02, end + 0.02],
        HALF_WIDTH + 1.0,
        Point::ZERO,
        INK,
    );
    let squares = || (0..Square::GOAL.number()).map(Square::new);
    squares().for_each(|square| draw_square(spiral, square));
    // Text last, as each change between shapes and glyphs costs a draw call.
    squares().for_each(|square| draw_number(spiral, square));
}

/// Fills the track between two places along it.
fn strip(spiral: &Spiral, [from, to]: [f32; 2], half_width: f32, offset: Point, color: Color) {
    let slices = ((to - from) * 6.0).ceil();
    let edge = |slice: u16, side: f32| {
        spiral.at(
            from + (to - from) * f32::from(slice) / slices,
            side * half_width,
        ) + offset
    };
    for slice in 0..slices as u16 {
        polygon(
            [
                edge(slice, -1.0),
                edge(slice, 1.0),
                edge(slice + 1, 1.0),
                edge(slice + 1, -1.0),
            ],
            color,
        );
    }
}

fn color_of(square: Square) -> Color {
    Color::from_hex(match square.special() {
        Some(Special::Goose) => 0x86c5da,
        Some(Special::Bridge) => 0xb5dba0,
        Some(Special::Inn) => 0xf6c667,
        Some(Special::Well) => 0xc3b1e1,
        Some(Special::Maze) => 0xdfe8a0,
        Some(Special::Prison) => 0xe8a07c,
        Some(Special::Death) => 0x5b4a63,
        None if square == Square::START => 0xd9e8b8,
        None if square.number() % 2 == 0 => 0xefdfb9,
        None => 0xf8eed6,
    })
}

fn draw_square(spiral: &Spiral, square: Square) {
    let along = square.number() as f32;
    let from = if square == Square::START {
        -START_EXTRA
    } else {
        along
    };
    strip(
        spiral,
        [from + 0.012, along + 0.988],
        HALF_WIDTH,
        Point::ZERO,
        color_of(square),
    );
    let middle = spiral.at(along + 0.5, 0.0);
    let heading = (spiral.at(along + 1.0, 0.0) - middle).x.signum();
    if let Some(special) = square.special() {
        pictures::special(
            special,
            Pen::new(middle + point(0.0, -5.0), 0.92).facing(heading),
        );
    }
}

fn draw_number(spiral: &Spiral, square: Square) {
    let middle = spiral.at(square.number() as f32 + 0.5, 0.0);
    let number = |size| text(square.number().to_string(), size).centered();
    match square.special() {
        _ if square == Square::START => text("START", 22.0)
            .color(INK.with_alpha(0.6))
            .centered()
            .draw(spiral.at(0.0, 0.0)),
        None => number(26.0).color(INK.with_alpha(0.8)).draw(middle),
        Some(special) => {
            let color = if special == Special::Death {
                PAPER
            } else {
                INK
            };
            number(14.0).color(color).draw(middle + point(0.0, 23.0));
        }
    }
}

fn draw_meadow() {
    let mut chance = Chance::new(63);
    for _ in 0..260 {
        let pen = Pen::new(
            point(chance.below(950) as f32, chance.below(720) as f32),
            1.0,
        );
        for lean in [-4.0, 0.0, 4.0] {
            pen.stroke(
                (lean * 0.3, 0.0),
                (lean, -8.0),
                0.8,
                Color::from_hex(0x6fae6a).with_alpha(0.45),
            );
        }
        if chance.one_in(4) {
            pen.disc((0.0, -10.0), 3.4, PAPER);
            pen.disc((0.0, -10.0), 1.4, BRASS);
        }
    }
}

fn draw_pond(time: f32) {
    let pen = Pen::new(POND, 1.0);
    pen.oval((-10.0, -30.0), (260.0, 160.0), Color::from_hex(0x3c8fb0));
    glow(POND, 150.0, Color::from_hex(0xa8e4ee).with_alpha(0.8));
    for ripple in 0..3_u8 {
        let age = (time * 0.2 + f32::from(ripple) / 3.0).fract();
        pen.oval(
            (0.0, 40.0),
            (50.0 + age * 80.0, 8.0 + age * 20.0),
            WHITE.with_alpha(0.25 * (1.0 - age)),
        );
    }
    for pad in [(-128.0, 42.0), (116.0, 44.0), (-138.0, -12.0)] {
        pen.oval(pad, (15.0, 6.5), Color::from_hex(0x4f9d57));
        pen.disc((pad.0 + 3.0, pad.1 - 4.0), 4.5, Color::from_hex(0xffb7d0));
    }
    let goose = Pen::new(POND + point(0.0, 12.0 + (time * 1.6).sin() * 2.0), 2.2).facing(-1.0);
    pictures::swimming_goose(goose);
    pictures::crown(goose);
    text("63", 44.0)
        .color(PAPER)
        .centered()
        .outlined()
        .draw(POND + point(98.0, 2.0));
}
