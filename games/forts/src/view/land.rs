//! Grass, trees and forts.

use instep::view::*;

use super::{SHADOW, flat_circle, health_bar};
use crate::rules::{Fort, SEATS, Terrain};

pub(super) const GRASS: Color = Color::from_hex(0x76ad4f);
pub(super) const PINE: Color = Color::from_hex(0x246444);
const EARTH: Color = Color::from_hex(0xc7ab72);
const SEA: Color = Color::from_hex(0x2f7fa8);
const STONE: Color = Color::from_hex(0xc4c2bd);
const DARK_STONE: Color = Color::from_hex(0x8d8c94);
const TIMBER: Color = Color::from_hex(0x5b3d26);

/// Numbers from −1 to 1 that are always the same for one place.
fn luck_of(at: Point) -> impl FnMut() -> f32 {
    let mut chance = Chance::new(u64::from(at.x.to_bits()) << 32 | u64::from(at.y.to_bits()));
    move || chance.fx(-Fx::ONE..Fx::ONE).to_f32()
}

pub(super) fn draw_ground(visible: Area) {
    let size = Terrain::SIZE as f32;
    fill(visible, SEA);
    for (margin, color) in [
        (1.2, mix_colors(SEA, WHITE, 0.25)),
        (0.7, EARTH),
        (0.15, GRASS),
    ] {
        rounded(
            Area::new(-margin, -margin, size + margin * 2.0, size + margin * 2.0),
            margin + 0.3,
            color,
        );
    }
    let spots = |step: usize, inset: i32| {
        let lines = move || {
            (inset..=Terrain::SIZE - inset)
                .step_by(step)
                .map(|line| line as f32)
        };
        let near = move |at: &Point| {
            (*at - visible.center())
                .abs()
                .cmplt(visible.size() / 2.0 + step as f32 * 1.5)
                .all()
        };
        lines()
            .flat_map(move |x| lines().map(move |y| point(x, y)))
            .filter(near)
    };
    for at in spots(4, 4) {
        let mut luck = luck_of(at);
        let tint = Color::from_hex(if luck() > 0.0 { 0xa9cc62 } else { 0x4c9048 });
        glow(at + point(luck(), luck()), 4.0, tint.with_alpha(0.6));
    }
    spots(2, 1).for_each(draw_tuft);
    let yards = (0..SEATS).map(|seat| (Terrain::fort_site(Seat::new(seat)), 4.2));
    for (at, radius) in yards.chain(Terrain::relic_sites().map(|site| (site, 0.8))) {
        glow(at.point(), radius * 1.9, EARTH);
        glow(at.point(), radius * 1.4, EARTH);
    }
}

fn draw_tuft(near: Point) {
    let mut luck = luck_of(near);
    let at = near + point(luck(), luck()) * 0.9;
    if luck() > 0.65 {
        let petals = if luck() > 0.0 {
            WHITE
        } else {
            Color::from_hex(0xffe680)
        };
        (0..3).for_each(|_| circle(at + point(luck(), luck()) * 0.3, 0.05, petals));
    } else {
        for lean in [-0.11, 0.0, 0.12] {
            line(
                at + point(lean * 0.4, 0.0),
                at + point(lean, 0.19),
                0.04,
                PINE.with_alpha(0.3),
            );
        }
    }
}

pub(super) fn draw_tree(tile: Point, time: f32) {
    let mut luck = luck_of(tile);
    let (foot, size) = (
        tile + point(luck() * 0.12, luck() * 0.12 - 0.25),
        1.0 + luck() * 0.16,
    );
    let sway = (time * 1.3 + tile.x * 0.4 + tile.y * 0.2).sin() * 0.025;
    let place = |x: f32, y: f32| foot + point(x + sway * y, y) * size;
    flat_circle(place(0.25, 0.0), 0.7 * size, SHADOW);
    line(foot, place(0.0, 0.6), 0.18, TIMBER);
    let (leafy, tone) = (
        (tile.x * 0.23).sin() + (tile.y * 0.19).cos() + luck() * 0.8 > 0.6,
        luck(),
    );
    if leafy {
        let leaf = mix_colors(
            Color::from_hex(0x3f8a3a),
            Color::from_hex(0xd9922e),
            tone * 2.0 - 0.8,
        );
        for (x, y, radius, light) in [
            (0.3, 0.75, 0.42, -0.2),
            (-0.3, 0.78, 0.42, -0.08),
            (0.0, 1.08, 0.48, 0.0),
            (-0.14, 1.2, 0.26, 0.14),
        ] {
            circle(
                place(x, y),
                radius * size,
                mix_colors(
                    leaf,
                    if light < 0.0 { BLACK } else { YELLOW },
                    f32::abs(light),
                ),
            );
        }
    } else {
        for (base, width, light) in [(0.28, 0.66, 0.0), (0.7, 0.52, 0.1), (1.1, 0.36, 0.2)] {
            let needles = mix_colors(PINE, Color::from_hex(0x8fd070), light + tone * 0.08 + 0.08);
            polygon(
                [
                    place(-width, base),
                    place(0.0, base - 0.1),
                    place(0.0, base + 0.8),
                ],
                needles,
            );
            polygon(
                [
                    place(width, base),
                    place(0.0, base - 0.1),
                    place(0.0, base + 0.8),
                ],
                mix_colors(needles, BLACK, 0.22),
            );
        }
    }
}

/// Draws a fort, or the ruin that stands where there is none.
pub(super) fn draw_fort(at: Point, fort: Option<&Fort>, time: f32) {
    let Some(fort) = fort.filter(|fort| fort.stands()) else {
        let mut luck = luck_of(at);
        for (x, y) in [1.0, 0.0, -1.0]
            .into_iter()
            .flat_map(|y| [-1.0, 0.0, 1.0].map(|x| (x, y)))
        {
            draw_masonry(
                at + point(x + luck() * 0.1, y - 0.4),
                0.85,
                0.55 + luck() * 0.3,
                mix_colors(DARK_STONE, STONE, luck()),
            );
        }
        return;
    };
    let color = seat_color(fort.seat);
    flat_circle(at + point(0.5, -1.0), 2.6, SHADOW);
    let tower = |x: f32, y: f32, width: f32, height: f32| {
        let foot = at + point(x, y);
        draw_masonry(foot, width, height, STONE);
        capsule(
            foot + Point::Y * (height - 0.65),
            foot + Point::Y * (height - 0.45),
            0.07,
            TIMBER,
        );
        let (eaves, peak) = (
            foot + Point::Y * height,
            foot + Point::Y * (height + width * 1.05),
        );
        for (side, shade) in [(-0.62, 0.0), (0.62, 0.25)] {
            polygon(
                [
                    eaves + Point::X * width * side,
                    eaves - Point::Y * 0.1,
                    peak,
                ],
                mix_colors(color, BLACK, shade),
            );
        }
        peak
    };
    draw_masonry(at + point(0.0, -0.6), 2.6, 2.0, DARK_STONE);
    for side in [-1.25, 1.25] {
        tower(side, 0.3, 0.75, 1.6);
    }
    let peak = tower(0.0, -0.6, 1.3, 2.5);
    draw_masonry(
        at + point(0.0, -1.45),
        2.6,
        1.15,
        mix_colors(STONE, DARK_STONE, 0.4),
    );
    for merlon in [-0.66, -0.22, 0.22, 0.66] {
        fill(
            Area::new(at.x + merlon - 0.13, at.y - 0.31, 0.26, 0.2),
            mix_colors(STONE, DARK_STONE, 0.4),
        );
    }
    fill(Area::new(at.x - 0.36, at.y - 1.45, 0.72, 0.5), TIMBER);
    circle(at - Point::Y * 0.95, 0.36, TIMBER);
    for side in [-1.25, 1.25] {
        tower(side, -1.55, 0.8, 1.6);
    }
    line(peak - Point::Y * 0.1, peak + Point::Y * 0.8, 0.05, TIMBER);
    polygon(
        [
            peak + Point::Y * 0.8,
            peak + Point::Y * 0.4,
            peak + point(0.85, 0.6 + (time * 5.0).sin() * 0.08),
        ],
        color,
    );
    if fort.health < Fort::FULL_HEALTH {
        health_bar(
            at - Point::Y * 2.1,
            3.0,
            f32::from(fort.health) / f32::from(Fort::FULL_HEALTH),
            color,
        );
    }
}

fn draw_masonry(foot: Point, width: f32, height: f32, stone: Color) {
    let wall = Area::new(foot.x - width / 2.0, foot.y, width, height);
    gradient(wall, mix_colors(stone, BLACK, 0.18), stone);
    fill(
        Area {
            x: wall.right() - 0.2,
            w: 0.2,
            ..wall
        },
        BLACK.with_alpha(0.15),
    );
    let mut luck = luck_of(foot);
    for _ in 0..(width * height * 7.0) as u8 {
        let at = wall.center() + point(luck(), luck()) * (wall.size() / 2.0 - 0.13);
        fill(
            Area::new(at.x - 0.11, at.y - 0.05, 0.22, 0.1),
            BLACK.with_alpha(0.09),
        );
    }
}
