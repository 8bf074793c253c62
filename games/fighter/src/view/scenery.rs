//! A temple terrace at sunset, in layers that slide past each other as the camera moves.

use std::f32::consts::TAU;

use instep::view::*;

use super::ink::{INK, taper};
use super::scatter;

/// The height at which things infinitely far away appear.
const HORIZON: f32 = 105.0;
/// How large the back edge of the terrace appears.
const TERRACE_BACK: f32 = 0.62;

/// The floor hides all that is behind it below this height.
const FLOOR_EDGE: f32 = HORIZON * (1.0 - TERRACE_BACK);

const HAZE: Color = Color::from_hex(0xffa46b);
const LAMP: Color = Color::from_hex(0xffc46b);
const TIMBER: Color = Color::from_hex(0x3a1638);
const BLOSSOM: Color = Color::from_hex(0xff8fb4);

/// A plane behind the fight, at the distance where things appear `nearness` times their size.
#[derive(Clone, Copy)]
struct Layer {
    origin: Point,
}

impl Layer {
    fn new(visible: Area, nearness: f32) -> Self {
        Self {
            origin: point(visible.center().x, HORIZON) * (1.0 - nearness),
        }
    }

    fn at(self, x: f32, y: f32) -> Point {
        self.origin + point(x, y)
    }

    fn block(self, x: f32, y: f32, width: f32, height: f32, color: Color) {
        let corner = self.at(x - width / 2.0, y);
        fill(Area::new(corner.x, corner.y, width, height), color);
    }
}

pub fn draw(visible: Area, time: f32) {
    draw_sky(visible, time);
    draw_ridge(visible, 0.08, 62.0, Color::from_hex(0xc4507c));
    draw_ridge(visible, 0.18, 40.0, Color::from_hex(0x8a3573));
    draw_pagoda(Layer::new(visible, 0.26), 205.0);
    draw_ridge(visible, 0.3, 16.0, Color::from_hex(0x572463));
    let back = Layer::new(visible, TERRACE_BACK);
    draw_tree(back, -350.0, 1.0);
    draw_tree(back, 430.0, -1.0);
    draw_floor(visible);
    draw_railing(back);
    for side in [-1.0, 1.0] {
        draw_lantern(Layer::new(visible, 0.75), side * 290.0, time);
    }
}

fn band(visible: Area, bottom: f32, top: f32) -> Area {
    Area::new(visible.x, bottom, visible.w, top - bottom)
}

fn draw_sky(visible: Area, time: f32) {
    let stops = [
        (FLOOR_EDGE, 0xffc070),
        (125.0, 0xffa860),
        (185.0, 0xe8587a),
        (255.0, 0x6f2c80),
        (360.0, 0x241650),
        (900.0, 0x0d0a2a),
    ];
    for (&(bottom, low), &(top, high)) in stops.iter().zip(&stops[1..]) {
        gradient(
            band(visible, bottom, top),
            Color::from_hex(low),
            Color::from_hex(high),
        );
    }
    let sky = Layer::new(visible, 0.02);
    for star in 0..70 {
        let (x, height) = (scatter(star, 1) * 1100.0 - 550.0, scatter(star, 2));
        let twinkle = 0.7 + 0.3 * (time * 2.0 + x).sin();
        circle(
            sky.at(x, 140.0 + height * 260.0),
            0.8,
            WHITE.with_alpha((height * 2.0).min(1.0) * twinkle),
        );
    }
    let sun = sky.at(0.0, 62.0);
    glow(sun, 260.0, LAMP.with_alpha(0.55));
    circle(sun, 74.0, Color::from_hex(0xffe9b0));
    for cloud in 0..16 {
        let x =
            (scatter(cloud, 3) * 1300.0 + time * (2.0 + scatter(cloud, 4) * 3.0)) % 1300.0 - 650.0;
        let (height, length) = (scatter(cloud, 5), 50.0 + scatter(cloud, 6) * 70.0);
        let color = mix_colors(
            Color::from_hex(0xff9a7a),
            Color::from_hex(0x8a3a8c),
            height * 1.3,
        );
        let center = sky.at(x, 55.0 + height * 150.0);
        oval(center, point(length, 4.0), color.with_alpha(0.75));
        oval(
            center + point(length * 0.3, 4.0),
            point(length * 0.55, 4.5),
            color.with_alpha(0.75),
        );
    }
}

/// Mountains that dip toward the sun, with mist at their feet.
fn draw_ridge(visible: Area, nearness: f32, height: f32, color: Color) {
    const STEP: f32 = 26.0;
    let layer = Layer::new(visible, nearness);
    let salt = (nearness * 100.0) as u32;
    let peak = |index: i32| {
        let x = index as f32 * STEP;
        let swell = 0.75 + 0.45 * (x / 47.0 + nearness * 31.0).sin();
        let valley = (x.abs() / 190.0).clamp(0.2, 1.25);
        layer.at(x, (height * swell + 24.0 * scatter(index, salt)) * valley)
    };
    for index in -26..26 {
        let (left, right) = (peak(index), peak(index + 1));
        polygon(
            [
                left,
                right,
                point(right.x, FLOOR_EDGE),
                point(left.x, FLOOR_EDGE),
            ],
            color,
        );
        let (high, low) = if left.y > right.y {
            (left, right)
        } else {
            (right, left)
        };
        if (low.x - layer.origin.x).abs() < (high.x - layer.origin.x).abs() {
            polygon(
                [high, low, point(high.x.midpoint(low.x), low.y - 22.0)],
                mix_colors(color, HAZE, 0.2),
            );
        }
    }
    let mist = HAZE.with_alpha(0.75 - nearness * 1.2);
    gradient(band(visible, FLOOR_EDGE, layer.origin.y - 30.0), mist, mist);
    gradient(
        band(visible, layer.origin.y - 30.0, layer.origin.y + 30.0),
        mist,
        HAZE.with_alpha(0.0),
    );
}

fn draw_pagoda(layer: Layer, x: f32) {
    let color = Color::from_hex(0x4d2060);
    layer.block(x, -20.0, 54.0, 50.0, color);
    for storey in 0..5_u8 {
        let (y, half) = (
            30.0 + f32::from(storey) * 21.0,
            36.0 - f32::from(storey) * 4.5,
        );
        layer.block(x, y, half * 1.1, 21.0, color);
        for window in [-1.0, 0.0, 1.0] {
            layer.block(x + window * half * 0.3, y + 3.0, 2.6, 6.0, LAMP);
        }
        for side in [-1.0, 1.0] {
            let eave = [
                (0.0, 12.0),
                (half * 0.85, 12.0),
                (half * 1.1, 17.0),
                (half * 0.7, 16.0),
                (0.0, 25.0),
            ];
            polygon(
                eave.map(|(out, up)| layer.at(x + side * out, y + up)),
                color,
            );
        }
    }
    taper([layer.at(x, 135.0), layer.at(x, 162.0)], [2.0, 0.3], color);
}

/// A cherry tree that leans toward `lean`.
fn draw_tree(layer: Layer, x: f32, lean: f32) {
    let at = |out: f32, up: f32| layer.at(x + out * lean, up);
    let boughs = [
        ((0.0, -10.0), (14.0, 80.0), 15.0),
        ((14.0, 80.0), (-4.0, 150.0), 11.0),
        ((-4.0, 150.0), (-50.0, 215.0), 7.0),
        ((10.0, 100.0), (62.0, 165.0), 7.0),
        ((62.0, 165.0), (135.0, 195.0), 4.5),
        ((-4.0, 150.0), (30.0, 230.0), 6.0),
    ];
    for (from, to, radius) in boughs {
        taper(
            [at(from.0, from.1), at(to.0, to.1)],
            [radius, radius * 0.68],
            TIMBER,
        );
    }
    for (shade, color) in [0x7c2a68, 0xc04a86, 0xf27fa8].into_iter().enumerate() {
        for puff in 0..46 {
            let salt = shade as u32 * 2;
            let spread =
                Point::from_angle(scatter(puff, 10 + salt) * TAU) * scatter(puff, 11 + salt).sqrt();
            let center = at(
                25.0 + spread.x * 135.0,
                208.0 + shade as f32 * 7.0 + spread.y * 40.0,
            );
            let size = (21.0 - shade as f32 * 5.5) * (0.6 + scatter(puff, 20) * 0.6);
            oval(
                center,
                point(size * 1.35, size * 0.75),
                Color::from_hex(color),
            );
        }
    }
}

/// Flagstones in perspective, polished enough to hold the sun.
fn draw_floor(visible: Area) {
    const STONE: f32 = 110.0;
    let on_floor = |x: f32, nearness: f32| Layer::new(visible, nearness).at(x * nearness, 0.0);
    let rows = [TERRACE_BACK, 0.68, 0.755, 0.85, 0.97, 1.13, 1.35, 1.68, 2.2];
    fill(
        band(visible, visible.y, FLOOR_EDGE),
        Color::from_hex(0x24122f),
    );
    for (row, (&far, &near)) in (0..).zip(rows.iter().zip(&rows[1..])) {
        let tone = mix_colors(
            Color::from_hex(0x96486a),
            Color::from_hex(0x33204d),
            row as f32 / 6.0,
        );
        for column in -9..9 {
            let left = (column as f32 + (row % 2) as f32 / 2.0) * STONE;
            let (right, near) = (left + STONE - 1.6, near * 0.994);
            let corners = [
                on_floor(left, far),
                on_floor(right, far),
                on_floor(right, near),
                on_floor(left, near),
            ];
            let shine = (1.0
                - (corners[0].x.midpoint(corners[2].x) - visible.center().x).abs() / 260.0)
                .max(0.0);
            let stone = mix_colors(tone, INK, scatter(column, row) * 0.16);
            polygon(
                corners,
                mix_colors(stone, HAZE, shine * shine * 0.42 / near),
            );
        }
    }
}

fn draw_railing(layer: Layer) {
    let lacquer = Color::from_hex(0x6e1c3c);
    layer.block(0.0, 0.0, 1500.0, 4.0, TIMBER);
    layer.block(0.0, 13.0, 1500.0, 2.5, TIMBER);
    layer.block(0.0, 27.0, 1500.0, 4.5, lacquer);
    layer.block(0.0, 31.0, 1500.0, 0.9, HAZE);
    for post in -10..10 {
        let x = (post as f32 + 0.5) * 72.0;
        layer.block(x + 36.0, 4.0, 2.5, 23.0, TIMBER);
        layer.block(x, 0.0, 7.0, 38.0, lacquer);
        taper(
            [layer.at(x, 41.0), layer.at(x, 47.0)],
            [3.8, 0.4],
            Color::from_hex(0xd98c4a),
        );
    }
}

fn draw_lantern(layer: Layer, x: f32, time: f32) {
    let stone = Color::from_hex(0x2e1a42);
    let flicker = 0.5 + 0.06 * (time * 9.0 + x).sin() + 0.04 * (time * 23.0).sin();
    oval(
        layer.at(x, 0.0),
        point(60.0, 8.0),
        LAMP.with_alpha(flicker * 0.25),
    );
    for (y, width, height) in [
        (0.0, 36.0, 7.0),
        (7.0, 25.0, 6.0),
        (13.0, 13.0, 40.0),
        (53.0, 33.0, 6.0),
        (59.0, 25.0, 22.0),
    ] {
        layer.block(x, y, width, height, stone);
    }
    for pane in [-5.0, 5.0] {
        layer.block(x + pane, 62.0, 8.0, 15.0, Color::from_hex(0xffe2a0));
    }
    let roof = [
        (0.0, 98.0),
        (-29.0, 84.0),
        (-24.0, 79.0),
        (24.0, 79.0),
        (29.0, 84.0),
    ];
    polygon(roof.map(|(out, up)| layer.at(x + out, up)), stone);
    circle(layer.at(x, 100.0), 4.5, stone);
    glow(layer.at(x, 69.0), 52.0, LAMP.with_alpha(flicker));
}

/// Petals that drift in front of the fight.
pub fn draw_petals(visible: Area, time: f32) {
    for petal in 0..44 {
        let nearness = 0.7 + scatter(petal, 30) * 0.8;
        let x = (scatter(petal, 31) * 1300.0 + time * 34.0 * nearness) % 1300.0 - 650.0;
        let y = 420.0 - (scatter(petal, 32) * 480.0 + time * 26.0 * nearness) % 480.0;
        let tumble = time * 2.5 + scatter(petal, 33) * TAU;
        let center = Layer::new(visible, nearness).at(x + tumble.sin() * 9.0, y);
        let along = Point::from_angle(tumble) * 1.8 * nearness;
        taper(
            [center - along, center + along],
            [0.4, 1.6 * nearness],
            BLOSSOM.with_alpha(0.85),
        );
    }
}
