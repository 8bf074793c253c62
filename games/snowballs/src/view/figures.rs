//! Snowballs, aircraft and missiles.

use std::f32::consts::TAU;

use instep::view::macroquad::shapes::draw_poly;
use instep::view::*;

use super::{GOLD, SHADOW};
use crate::rules::{Aircraft, Snowball, Snowballs};

/// From an aircraft's middle to the tip of a wing.
pub(super) const WINGSPAN: f32 = 2.1;
const FROST: Color = Color::from_hex(0xc9f3ff);
const STEEL: Color = Color::from_hex(0x22304d);

pub(super) fn draw_snowball(at: Point, snowball: &Snowball) {
    let radius = Snowball::RADIUS.to_f32();
    let golden = snowball.points > 1;
    let (dark, light) = if golden {
        (Color::from_hex(0xd98e1c), GOLD)
    } else {
        (Color::from_hex(0xa9c8ec), Color::from_hex(0xeaf4ff))
    };
    let skid = snowball.velocity().point() * 9.0;
    if skid != Point::ZERO {
        let side = skid.normalize_or_zero().perp() * radius * 0.8;
        polygon(
            [at + side, at - side, at - skid * 1.4],
            WHITE.with_alpha(0.22),
        );
    }
    if golden {
        glow(at, radius * 2.4, GOLD.with_alpha(0.55));
    }
    circle(at + point(0.3, -0.38), radius, SHADOW);
    circle(at, radius, dark);
    circle(at + point(-0.1, 0.13), radius * 0.83, light);
    // Dimples that turn with the distance rolled.
    for dimple in 0..3_u8 {
        let phase = f32::from(dimple) * 2.1;
        let offset = point((at.x + phase).sin(), (at.y + phase * 2.0).sin()) * 0.48;
        circle(at + offset, 0.13, dark.with_alpha(0.55));
    }
    glow(at + point(-0.3, 0.36), radius * 0.55, WHITE);
}

pub(super) fn draw_missile(at: Point, heading: f32, color: Color) {
    let nose = Point::from_angle(heading);
    let place = |x, y| at + nose.rotate(point(x, y));
    glow(place(-1.1, 0.0), 1.3, GOLD);
    polygon(
        [place(0.0, 0.0), place(-0.9, 0.55), place(-0.9, -0.55)],
        color,
    );
    capsule(place(-0.6, 0.0), place(0.5, 0.0), 0.24, WHITE);
    circle(place(0.55, 0.0), 0.25, color);
}

pub(super) fn draw_aircraft(frame: &Frame<Snowballs>, id: Id<Aircraft>, aircraft: &Aircraft) {
    let (at, nose) = (
        frame.at(id),
        Point::from_angle(frame.angle(id, |aircraft| aircraft.heading)),
    );
    let numb = aircraft.numb.is_running();
    let away = frame.world.presence(aircraft.seat) != Presence::Playing;
    let paint = if away {
        GRAY
    } else {
        mix_colors(
            seat_color(aircraft.seat),
            FROST,
            if numb { 0.6 } else { 0.0 },
        )
    };
    glow(at + point(0.7, -0.9), 2.9, SHADOW.with_alpha(0.6));
    let place = |x, y| at + nose.rotate(point(x, y));
    draw_plough(place, paint, !numb && !aircraft.gust.is_running());
    draw_airframe(place, paint, frame.time);
    if numb {
        for star in 0..5_u8 {
            let orbit = Point::from_angle(frame.time * 4.0 + f32::from(star) * TAU / 5.0);
            draw_poly(
                at.x + orbit.x * 2.8,
                at.y + orbit.y * 2.8,
                4,
                0.4,
                0.0,
                WHITE,
            );
        }
    } else if aircraft.immune.is_running() {
        ring(at, 2.7, 0.1, FROST.with_alpha(0.7));
    }
    if !frame.seats.contains(&aircraft.seat) {
        text(frame.name(aircraft.seat), 0.85)
            .centered()
            .outlined()
            .draw(at + point(0.0, 3.4));
    }
}

fn draw_plough(place: impl Fn(f32, f32) -> Point, paint: Color, working: bool) {
    if working {
        glow(
            place(2.8, 0.0),
            2.3,
            mix_colors(paint, WHITE, 0.5).with_alpha(0.3),
        );
    }
    for side in [-1.0, 1.0] {
        line(place(0.6, side * 0.7), place(1.8, side * 0.8), 0.14, STEEL);
        for [(x, y), (next_x, next_y)] in [(1.65, 0.0), (1.8, 0.8), (2.2, 1.45), (2.8, 1.85)]
            .array_windows()
            .copied()
        {
            capsule(
                place(x, y * side),
                place(next_x, next_y * side),
                0.14,
                STEEL,
            );
        }
        circle(
            place(2.8, side * 1.85),
            0.22,
            if working { paint } else { STEEL },
        );
    }
}

fn draw_airframe(place: impl Fn(f32, f32) -> Point, paint: Color, time: f32) {
    let dark = mix_colors(paint, STEEL, 0.4);
    for (edge, wing, body) in [
        (0.1, STEEL, STEEL),
        (0.0, paint, mix_colors(paint, WHITE, 0.25)),
    ] {
        capsule(place(-1.65, -0.7), place(-1.65, 0.7), 0.28 + edge, wing);
        capsule(
            place(0.15, 0.45 - WINGSPAN),
            place(0.15, WINGSPAN - 0.45),
            0.52 + edge,
            wing,
        );
        polygon(
            [
                place(0.3, 0.5 + edge),
                place(-1.9 - edge, 0.1 + edge),
                place(-1.9 - edge, -0.1 - edge),
                place(0.3, -0.5 - edge),
            ],
            body,
        );
        capsule(place(0.2, 0.0), place(0.8, 0.0), 0.5 + edge, body);
    }
    for side in [-1.0, 1.0] {
        line(
            place(-0.37, side * 1.35),
            place(0.67, side * 1.35),
            0.3,
            WHITE,
        );
        line(
            place(-0.28, side * 0.55),
            place(-0.28, side * 1.2),
            0.16,
            dark,
        );
    }
    line(place(-1.2, 0.0), place(-2.0, 0.0), 0.12, dark);
    capsule(place(-0.1, 0.0), place(0.45, 0.0), 0.3, STEEL);
    capsule(place(0.15, 0.08), place(0.45, 0.08), 0.12, FROST);
    let blade = (time * 47.0).sin() * 0.85;
    line(place(1.42, -blade), place(1.42, blade), 0.1, WHITE);
}
