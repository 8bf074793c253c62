//! The ice, its shore and its holes. Their details follow from where they are, so a lake of any
//! size costs what is on screen.

use std::f32::consts::TAU;

use instep::view::*;

use super::SHADOW;
use crate::rules::Goal;

const ICE: Color = Color::from_hex(0x4f9fd0);
const DEEP_ICE: Color = Color::from_hex(0x2a6fb0);
const SNOW: Color = Color::from_hex(0xe6f1fb);
const BLUE_SNOW: Color = Color::from_hex(0xb5d3ee);
const WATER: Color = Color::from_hex(0x0a2246);

/// The corners of the squares, `step` wide, that cover `area` and a margin, each with its own luck.
fn lattice(area: Area, step: f32) -> impl Iterator<Item = (Point, impl FnMut() -> f32)> {
    let lines =
        move |from: f32, to: f32| (from / step).floor() as i32 - 1..=(to / step).ceil() as i32 + 1;
    lines(area.y, area.bottom()).rev().flat_map(move |y| {
        lines(area.x, area.right()).map(move |x| {
            let mut chance = Chance::new(u64::from(x as u32) << 32 | u64::from(y as u32));
            (point(x as f32, y as f32) * step, move || {
                chance.fx(-Fx::ONE..Fx::ONE).to_f32()
            })
        })
    })
}

pub(super) fn draw(visible: Area, reach: f32) {
    fill(visible, ICE);
    for (corner, mut luck) in lattice(visible, 15.0) {
        let tint = if luck() > -0.3 {
            DEEP_ICE.with_alpha(0.7)
        } else {
            BLUE_SNOW.with_alpha(0.4)
        };
        glow(
            corner + point(luck(), luck()) * 5.0,
            14.0 + luck() * 4.0,
            tint,
        );
    }
    for (corner, mut luck) in lattice(visible, 11.0) {
        draw_crack(corner + point(luck(), luck()) * 5.0, &mut luck);
        for _ in 0..5 {
            circle(
                corner + point(luck(), luck()) * 6.0,
                0.12 + luck() * 0.07,
                WHITE.with_alpha(0.22),
            );
        }
    }
    ring(Point::ZERO, 12.0, 0.3, WHITE.with_alpha(0.25));
    circle(Point::ZERO, 0.7, WHITE.with_alpha(0.25));
    draw_shore(visible, reach);
}

fn draw_crack(mut at: Point, luck: &mut impl FnMut() -> f32) {
    let bearing = luck() * TAU;
    for width in [0.04, 0.08, 0.11, 0.08, 0.04] {
        let next = at + Point::from_angle(bearing + luck() * 0.8) * (1.7 + luck());
        line(at, next, width, WHITE.with_alpha(0.24));
        line(
            at,
            at + Point::from_angle(bearing + luck() * 2.0) * 1.2,
            0.04,
            WHITE.with_alpha(0.14),
        );
        at = next;
    }
}

fn draw_shore(visible: Area, reach: f32) {
    let inland = |at: Point| at.abs().max_element() - reach;
    let bank = || lattice(visible, 2.0).filter(|&(at, _)| (1.0..3.0).contains(&inland(at)));
    for (at, mut luck) in bank() {
        circle(at, 2.3 + luck() * 0.4, BLUE_SNOW);
    }
    let (near, far) = (reach + 2.0, reach + 80.0);
    for side in [Point::X, Point::Y, Point::NEG_X, Point::NEG_Y] {
        polygon(
            [(near, -far), (far, -far), (far, far), (near, far)]
                .map(|corner| side.rotate(corner.into())),
            SNOW,
        );
    }
    for (at, mut luck) in bank() {
        circle(at, 1.7 + luck() * 0.4, SNOW);
    }
    for (corner, mut luck) in lattice(visible, 5.0) {
        let at = corner + point(luck(), luck()) * 2.0;
        if inland(at) > 5.5 && luck() > -0.4 {
            draw_pine(at, 2.1 + luck() * 0.6, luck());
        }
    }
}

fn draw_pine(at: Point, size: f32, turn: f32) {
    circle(at + point(0.4, -0.5) * size, size * 0.9, BLUE_SNOW);
    for (share, hex) in [
        (1.0, 0x174a48),
        (0.74, 0x226a5c),
        (0.48, 0x3d8f78),
        (0.24, 0xf2f9ff),
    ] {
        for third in 0..3_u8 {
            let tip = |corner: u8| {
                at + Point::from_angle(
                    turn + share * 4.0 + f32::from(third + corner * 3) * TAU / 9.0,
                ) * size
                    * share
            };
            polygon([0, 1, 2].map(tip), Color::from_hex(hex));
        }
    }
}

pub(super) fn draw_goal(goal: Goal, time: f32) {
    let (at, radius, color) = (
        goal.at.point(),
        Goal::RADIUS.to_f32(),
        seat_color(goal.seat),
    );
    glow(at, radius * 2.1, color.with_alpha(0.75));
    circle(at, radius + 0.55, SNOW);
    circle(at, radius, DEEP_ICE);
    circle(at - point(0.0, 0.2), radius - 0.25, WATER);
    for ripple in 0..3_u8 {
        let spread = 1.0 - (time * 0.25 + f32::from(ripple) / 3.0).fract();
        ring(
            at,
            radius * spread * 0.9,
            0.14,
            color.with_alpha(spread * (1.0 - spread) * 3.0),
        );
    }
    for marker in 0..12_u8 {
        let marker = at + Point::from_angle(f32::from(marker) * TAU / 12.0) * (radius + 0.5);
        circle(marker + point(0.12, -0.16), 0.42, SHADOW);
        circle(marker, 0.42, color);
    }
}

pub(super) fn draw_snowfall(visible: Area, time: f32) {
    let drift = point(1.6, -2.4) * time;
    for (corner, mut luck) in lattice(visible.offset(-drift), 7.0) {
        let flutter = Point::from_angle(time * luck() * 2.0) * 0.7;
        circle(
            corner + drift + point(luck(), luck()) * 3.5 + flutter,
            0.1 + luck() * 0.04,
            WHITE.with_alpha(0.65),
        );
    }
}
