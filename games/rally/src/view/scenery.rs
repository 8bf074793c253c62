//! What stands beside the track: plants, rocks, crowds, signs and gates.

use std::f32::consts::TAU;

use instep::physics3d::{Ray, Track};
use instep::view::*;

use super::course::{Course, SIDES};
use super::fixed;
use super::land::{Land, noise, random};
use super::theme::{AMBER, CHALK, INK, Plants, Theme, shaded};

const FAR_PLANTS: i32 = 7000;
const NEAR_PLANTS: usize = 3500;
const CLOUDS: i32 = 26;
const BALLOONS: usize = 5;
/// Where the road bends more than this, there are arrows and people.
const SHARP: f32 = 1.0 / 75.0;
const BARK: Color = Color::from_hex(0x6b4a32);

pub struct Scenery<'a> {
    pub track: &'a Track,
    pub course: &'a Course,
    pub land: &'a Land,
    pub theme: &'a Theme,
    pub solid: Geometry,
}

/// A level outline, counter-clockwise from above.
fn ring<const N: usize>(centre: Vec3, radius: f32, turn: f32) -> [Vec3; N] {
    std::array::from_fn(|at| {
        centre + (Point::from_angle(turn + TAU * at as f32 / N as f32) * radius).extend(0.0)
    })
}

/// A rough ball: a crown, a boulder, a cloud.
fn lump(solid: &mut Geometry, centre: Vec3, size: Point, turn: f32, color: Color) {
    let level = |height: f32, width: f32| {
        ring::<6>(centre + Vec3::Z * size.y * height, size.x * width, turn)
    };
    solid.loft(level(-0.8, 0.6), level(0.0, 1.0), color);
    solid.loft(level(0.0, 1.0), level(0.9, 0.5), color);
}

fn bright(seed: i32) -> Color {
    seat_color(Seat::new(seed.rem_euclid(8) as u8))
}

impl Scenery<'_> {
    pub fn build(mut self) -> Geometry {
        let count = self.course.sections.len();
        for seed in 0..NEAR_PLANTS.min(count * 2) as i32 {
            let section = self.course.at((random(seed, 1) * count as f32) as usize);
            let at = section.behind(seed as usize % 2, 6.0 + 75.0 * random(seed, 2).powi(2));
            self.plant(at.truncate(), seed, true);
        }
        for seed in 0..FAR_PLANTS {
            let at = self.land.corner + self.land.size * point(random(seed, 3), random(seed, 4));
            if self.land.remoteness(at) > 40.0 {
                self.plant(at, seed, false);
            }
        }
        for index in 0..count {
            let bend = self.course.at(index).bend;
            let outside = usize::from(bend > 0.0);
            if bend.abs() > SHARP && index % 5 == 0 && self.track.pieces().is_empty() {
                self.arrow(index, outside);
            }
            if index < 8 || index + 30 > count {
                (0..2).for_each(|side| self.crowd(index, side));
            } else if bend.abs() > SHARP && noise(point(index as f32, 0.0), 14.0) > 0.5 {
                self.crowd(index, outside);
            }
        }
        self.gate(0, [CHALK, INK], 3);
        for distance in &self.track.checkpoints()[..2] {
            self.gate(
                (*distance / self.track.length() * Fx::from(count)).to_int() as usize,
                [AMBER, INK],
                1,
            );
        }
        self.solid
    }

    /// The dry ground at `at`, if no part of the track is within `margin`.
    fn free_ground(&self, at: Point, margin: f32) -> Option<Vec3> {
        let ground = self.land.under(at);
        let is_on_piece = || {
            let ray = Ray::new(fixed(ground), fixed(ground + Vec3::Z * 500.0));
            !self.track.pieces().is_empty() && self.track.terrain().cast_ray(ray).is_some()
        };
        let is_wet = self.theme.water.is_some() && ground.z < self.land.water + 0.5;
        (!is_wet && self.course.is_clear(at, margin) && !is_on_piece()).then_some(ground)
    }

    fn plant(&mut self, at: Point, seed: i32, is_near: bool) {
        let (theme, kind, turn) = (self.theme, random(seed, 5), random(seed, 6) * TAU);
        let is_wooded = noise(at, 90.0) > if is_near { 0.25 } else { 0.45 };
        let ground = self
            .free_ground(at, 5.0)
            .filter(|it| is_wooded && it.z < self.land.water + 75.0);
        let Some(foot) = ground else { return };
        let leaves = mix_colors(
            theme.leaves[0],
            theme.leaves[1],
            random(seed, 7) * 0.6 + 0.4 * kind,
        );
        let size = 0.75 + 0.7 * random(seed, 8);
        let up = |height: f32| foot + Vec3::Z * height * size;
        let solid = &mut self.solid;
        match theme.plants {
            Plants::Cacti if kind > 0.93 && self.course.is_clear(at, 11.0) => {
                for (from, to, width) in [
                    (-3.0, 4.0, 7.0),
                    (4.0, 9.0, 5.2),
                    (9.0, 10.0 + 9.0 * random(seed, 9), 4.2),
                ] {
                    let color = shaded(theme.rock, 0.9 + 0.03 * from);
                    solid.loft(
                        ring::<6>(up(from), width * size, turn),
                        ring(up(to), width * 0.8 * size, turn),
                        color,
                    );
                }
            }
            Plants::Cacti if !is_near => {}
            Plants::Cacti if kind < 0.45 => {
                let mut limb = |from: Vec3, to: Vec3| {
                    solid.loft(
                        ring::<5>(from, 0.36 * size, turn),
                        ring(to, 0.3 * size, turn),
                        leaves,
                    )
                };
                limb(up(-0.5), up(5.0));
                for (way, height) in [(1.0, 1.6), (-1.0, 2.3)] {
                    let out = (Point::from_angle(turn) * way * size).extend(0.0);
                    limb(up(height), up(height + 0.7) + out);
                    limb(up(height + 0.7) + out, up(height + 2.1) + out);
                }
            }
            Plants::Cacti => lump(
                solid,
                foot,
                point(1.3, 1.1) * size,
                turn,
                if kind < 0.65 { leaves } else { theme.rock },
            ),
            _ if !is_near => {
                solid.loft(ring::<5>(up(0.0), 4.2 * size, turn), [up(15.0); 5], leaves)
            }
            _ if kind > 0.93 => lump(solid, foot, point(1.9, 1.5) * size, turn, theme.rock),
            plants => {
                solid.loft(
                    ring::<4>(up(-0.5), 0.42 * size, turn),
                    ring(up(3.5), 0.28 * size, turn),
                    BARK,
                );
                if plants == Plants::Woods && kind > 0.6 {
                    let autumn = if kind > 0.88 {
                        Color::from_hex(0xe0a431)
                    } else {
                        leaves
                    };
                    return lump(solid, up(5.2), point(3.1, 2.9) * size, turn, autumn);
                }
                for (tier, radius) in [(0.0, 3.0), (1.0, 2.3), (2.0, 1.5)] {
                    let snow = if plants == Plants::Firs {
                        tier * tier * 0.2
                    } else {
                        tier * 0.04
                    };
                    let (rim, tip) = (
                        ring::<6>(up(2.0 + 2.6 * tier), radius * size, turn + tier),
                        up(7.0 + 2.2 * tier),
                    );
                    solid.loft(rim, [tip; 6], mix_colors(leaves, WHITE, snow));
                }
            }
        }
    }

    fn crowd(&mut self, index: usize, side: usize) {
        for seed in (0..3).map(|row| (index * 6 + side * 3 + row) as i32) {
            let section = self.course.at(index);
            let at = section.behind(side, 1.8 + 3.0 * random(seed, 10))
                + section.forward * 2.0 * random(seed, 11);
            let Some(foot) = self.free_ground(at.truncate(), 0.3) else {
                continue;
            };
            let (tall, turn) = (0.95 + 0.25 * random(seed, 12), random(seed, 13) * TAU);
            let level =
                |height: f32, radius| ring::<4>(foot + Vec3::Z * height * tall, radius, turn);
            let skin = mix_colors(Color::from_hex(0xf2c9a5), BARK, random(seed, 14));
            self.solid.loft(
                level(0.0, 0.2),
                level(0.85, 0.26),
                Color::from_hex(0x2e3a59),
            );
            self.solid.loft(
                level(0.85, 0.28),
                level(1.5, 0.36),
                bright((random(seed, 15) * 8.0) as i32),
            );
            self.solid.loft(level(1.52, 0.17), level(1.82, 0.19), skin);
        }
    }

    /// A board on the wall that points into a bend.
    fn arrow(&mut self, index: usize, side: usize) {
        let section = self.course.at(index);
        let inward = section.left.with_z(0.0) * -SIDES[side];
        let facing = (inward * 0.6 - section.forward.with_z(0.0)).normalize();
        let (middle, across) = (
            section.behind(side, 1.3) + Vec3::Z * 2.1,
            Vec3::Z.cross(facing),
        );
        let place = |(x, y): (f32, f32), out: f32| middle + across * x + Vec3::Z * y + facing * out;
        for (half, low, high, color) in [(0.9, -0.7, 0.7, AMBER), (0.08, -3.0, -0.7, GRAY)] {
            let board = [(-half, low), (half, low), (half, high), (-half, high)];
            self.solid.loft(
                board.map(|it| place(it, -0.1)),
                board.map(|it| place(it, 0.0)),
                color,
            );
        }
        let way = across.dot(inward).signum();
        for half in SIDES {
            let mut stroke = [(0.0, 0.0), (0.55, 0.0), (0.05, 0.55), (-0.5, 0.55)];
            if way != half {
                stroke.reverse();
            }
            self.solid
                .face(&stroke.map(|(x, y)| place((x * way, y * half), 0.03)), INK);
        }
    }

    /// Two posts, and so many `rows` of squares between them.
    fn gate(&mut self, index: usize, colors: [Color; 2], rows: usize) {
        let section = self.course.at(index);
        let feet = [0, 1].map(|side| section.behind(side, 1.0));
        let (under, depth) = (
            feet[0].z.max(feet[1].z) + 6.6,
            section.forward.with_z(0.0) * 0.3,
        );
        for foot in feet {
            let (top, turn) = (
                foot.with_z(under + rows as f32 + 0.4),
                section.forward.truncate().to_angle() + TAU / 8.0,
            );
            self.solid.loft(
                ring::<4>(foot - Vec3::Z * 6.0, 0.8, turn),
                ring(top, 0.6, turn),
                self.theme.accent,
            );
        }
        let columns = feet[0].distance(feet[1]) as usize;
        for (row, column) in (0..rows).flat_map(|row| (0..columns).map(move |column| (row, column)))
        {
            let corner = |(x, y): (usize, usize)| {
                feet[0]
                    .lerp(feet[1], x as f32 / columns as f32)
                    .with_z(under + y as f32)
            };
            let square = [
                (column, row),
                (column + 1, row),
                (column + 1, row + 1),
                (column, row + 1),
            ]
            .map(corner);
            self.solid.loft(
                square.map(|at| at + depth),
                square.map(|at| at - depth),
                colors[(row + column) % 2],
            );
        }
    }

    /// Hoardings, which face the cars, and balloons.
    pub fn models(&self) -> Vec<(&'static str, Vec3, Quat, Color)> {
        let (count, mut models) = (self.course.sections.len(), Vec::new());
        for index in (20..count).step_by(70) {
            let section = self.course.at(index);
            let side = usize::from(section.bend > 0.0);
            let facing = -section.forward - section.left * SIDES[side] * 0.5;
            let turn = Quat::from_rotation_z(facing.truncate().to_angle());
            let foot = self.free_ground(section.behind(side, 5.5).truncate(), 3.5);
            models.extend(foot.map(|foot| {
                (
                    "models/board.glb",
                    foot,
                    turn,
                    shaded(bright(index as i32 / 70), 0.85),
                )
            }));
        }
        for balloon in 0..BALLOONS {
            let (section, seed) = (self.course.at(count * balloon / BALLOONS), balloon as i32);
            let ground = self
                .land
                .under((section.centre + section.forward * 190.0).truncate());
            let height = ground.z.max(section.centre.z) + 22.0 + 30.0 * random(seed, 16);
            models.push((
                "models/balloon.glb",
                ground.with_z(height),
                Quat::IDENTITY,
                bright(seed),
            ));
        }
        models
    }

    pub fn clouds(&self) -> Geometry {
        let mut clouds = Geometry::default();
        for seed in 0..CLOUDS {
            let at = self.land.corner + self.land.size * point(random(seed, 17), random(seed, 18));
            let middle = at.extend(self.land.water + 230.0 + 90.0 * random(seed, 19));
            for puff in -2_i32..=2 {
                let size = point(44.0, 20.0) * (0.7 + 0.5 * random(seed, puff))
                    / (1.0 + 0.3 * puff.abs() as f32);
                let aside = Point::from_angle(seed as f32) * 34.0 * puff as f32;
                lump(
                    &mut clouds,
                    middle + aside.extend(size.y * 0.8),
                    size,
                    puff as f32,
                    WHITE,
                );
            }
        }
        clouds
    }
}
