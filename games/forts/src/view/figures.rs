//! Soldiers and relics.

use instep::view::*;

use super::{GOLD, SHADOW, flat_circle, health_bar};
use crate::rules::{Arms, Forts, Keeper, Soldier};

const INK: Color = Color::from_hex(0x2a2430);
const SKIN: Color = Color::from_hex(0xf4cba0);
const STEEL: Color = Color::from_hex(0xdde3ec);
const WOOD: Color = Color::from_hex(0x7a4a22);

pub(super) fn draw_soldier(frame: &Frame<Forts>, id: Id<Soldier>, soldier: &Soldier) {
    let (foot, color) = (frame.at(id), seat_color(soldier.seat));
    let walking = frame
        .previous
        .get(id)
        .is_some_and(|before| !before.at.is_within(soldier.at, fx!(0.02)));
    let stride = if walking {
        (frame.time * 13.0 + f32::from(soldier.rank)).sin()
    } else {
        0.0
    };
    let side = soldier.facing.cos().to_f32().signum();
    let place = |x: f32, y: f32| foot + point(x * side, y + stride.abs() * 0.05) * 1.15;
    flat_circle(foot, 0.36, SHADOW);
    for leg in [-1.0, 1.0] {
        capsule(
            place(leg * 0.08, 0.25),
            place(leg * (0.08 + stride * 0.12), 0.03),
            0.07,
            INK,
        );
    }
    capsule(place(0.0, 0.36), place(0.0, 0.5), 0.24, INK);
    circle(place(0.02, 0.8), 0.215, INK);
    capsule(place(0.0, 0.36), place(0.0, 0.5), 0.2, color);
    line(place(-0.17, 0.33), place(0.17, 0.33), 0.06, WOOD);
    circle(
        place(0.02, 0.8),
        0.18,
        if soldier.arms == Arms::Sword {
            STEEL
        } else {
            mix_colors(color, INK, 0.25)
        },
    );
    circle(place(0.08, 0.76), 0.115, SKIN);
    circle(place(0.12, 0.78), 0.028, INK);
    if soldier.load.is_none() {
        draw_arms(soldier, place, color);
    }
    let health = f32::from(soldier.health) / f32::from(soldier.arms.full_health());
    if health < 1.0 {
        health_bar(
            foot - Point::Y * 0.34,
            0.7,
            health,
            mix_colors(RED, GREEN, health * 1.3),
        );
    }
}

fn draw_arms(soldier: &Soldier, place: impl Fn(f32, f32) -> Point, color: Color) {
    let swing = (soldier.recovery.remaining() as f32 / 24.0)
        .min(1.0)
        .powi(3);
    match soldier.arms {
        Arms::Sword => {
            let (hand, blade) = (
                point(0.22 + swing * 0.12, 0.45),
                Point::from_angle(1.2 - swing * 1.5),
            );
            let along = |length: f32, across: f32| {
                let at = hand + blade.rotate(point(length, across));
                place(at.x, at.y)
            };
            capsule(along(0.0, 0.0), along(0.52, 0.0), 0.058, INK);
            capsule(along(0.1, 0.0), along(0.52, 0.0), 0.035, WHITE);
            line(along(0.1, -0.1), along(0.1, 0.1), 0.06, GOLD);
            for (radius, paint) in [(0.2, INK), (0.17, STEEL), (0.12, color), (0.04, STEEL)] {
                circle(place(-0.14, 0.42), radius, paint);
            }
        }
        Arms::Bow => {
            let limb = [
                place(0.22, 0.15),
                place(0.38, 0.35),
                place(0.38, 0.65),
                place(0.22, 0.85),
            ];
            limb.array_windows()
                .for_each(|&[from, to]| capsule(from, to, 0.04, WOOD));
            for end in [limb[0], limb[3]] {
                line(end, place(0.1 + swing * 0.12, 0.5), 0.025, WHITE);
            }
        }
    }
}

pub(super) fn draw_relic(at: Point, keeper: Keeper, time: f32) {
    let bob = (time * 2.5 + at.x).sin() * 0.06;
    let base = match keeper {
        Keeper::Soldier(_) => at + Point::Y * 1.2,
        Keeper::Nobody | Keeper::Fort(_) => {
            let plinth = if let Keeper::Fort(seat) = keeper {
                seat_color(seat)
            } else {
                LIGHTGRAY
            };
            flat_circle(at - Point::Y * 0.1, 0.46, mix_colors(plinth, INK, 0.5));
            flat_circle(at, 0.46, plinth);
            at + Point::Y * (0.14 + bob)
        }
    };
    glow(
        base + Point::Y * 0.4,
        1.1 + bob * 2.0,
        Color::from_hex(0xfff2a8).with_alpha(0.8),
    );
    draw_chalice(base, 1.15, GOLD);
}

/// Draws a relic's shape, standing on `base`. A negative size suits the screen, where y is down.
pub(super) fn draw_chalice(base: Point, size: f32, color: Color) {
    let cup: &[(f32, f32)] = &[
        (0.0, 0.28),
        (0.2, 0.36),
        (0.3, 0.52),
        (0.32, 0.76),
        (0.0, 0.76),
    ];
    let (stem, foot): (&[_], &[_]) = (
        &[(0.0, 0.0), (0.06, 0.0), (0.06, 0.35), (0.0, 0.35)],
        &[(0.0, 0.0), (0.24, 0.0), (0.0, 0.17)],
    );
    for (side, shade) in [(-1.0, 0.0), (1.0, 0.3)] {
        for part in [stem, foot, cup] {
            polygon(
                part.iter().map(|&(x, y)| base + point(x * side, y) * size),
                mix_colors(color, WOOD, shade),
            );
        }
    }
    circle(
        base + Point::Y * 0.56 * size,
        0.08 * size.abs(),
        Color::from_hex(0xd6304a),
    );
}
