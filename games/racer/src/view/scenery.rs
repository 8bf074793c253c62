//! What stands beyond the walls. It is only to look at, and the same on every visit.

use instep::view::*;

use super::model::{Model, disc, shade, slab};
use super::palette::{CHALK, INK, Palette, SHADOW, SUNSHINE};
use crate::rules::{Scenery, Track};

const TILE: f32 = 24.0;
const GROUND: f32 = -0.1;
/// How far from the walls there is ground, and there are things on it.
const GROUND_REACH: f32 = 330.0;
const PROP_REACH: f32 = 110.0;
const STAND_LENGTH: f32 = 44.0;

struct Builder<'a> {
    model: Model,
    track: &'a Track,
    chance: Chance,
    stand: Point,
}

pub fn build(track: &Track) -> Model {
    let start = &track.nodes[0];
    let stand = start.beside(-start.half_width - track.verge - 3).point();
    let mut builder = Builder {
        model: Model::default(),
        track,
        chance: Chance::new(7),
        stand,
    };
    let places = track.nodes.iter().map(|node| node.at.point());
    let low = ((places.clone().fold(Point::MAX, Point::min) - GROUND_REACH) / TILE).as_ivec2();
    let high = ((places.fold(Point::MIN, Point::max) + GROUND_REACH) / TILE).as_ivec2();
    for (x, y) in (low.x..=high.x).flat_map(|x| (low.y..=high.y).map(move |y| (x, y))) {
        builder.tile(point(x as f32, y as f32) * TILE);
    }
    builder.grandstand(start.forward.angle().to_f32());
    if track.scenery == Scenery::City {
        builder.lamps();
    }
    builder.model
}

impl Builder<'_> {
    fn between(&mut self, low: f32, high: f32) -> f32 {
        low + (high - low) * self.chance.fx(Fx::ZERO..Fx::ONE).to_f32()
    }

    fn one_of(&mut self, colors: &[u32]) -> Color {
        Color::from_hex(self.chance.pick(colors).copied().unwrap_or_default())
    }

    /// How far `at` is from the nearest wall, or from the grandstand.
    fn clearance(&self, at: Point) -> f32 {
        let walls = self.track.nodes.iter().step_by(2);
        let gaps = walls.map(|node| {
            node.at.point().distance(at) - (node.half_width + self.track.verge).to_f32()
        });
        gaps.fold(self.stand.distance(at) - STAND_LENGTH * 0.6, f32::min)
    }

    fn tile(&mut self, center: Point) {
        let clearance = self.clearance(center);
        if clearance > GROUND_REACH {
            return;
        }
        let color = shade(Palette::of(self.track).ground, self.between(0.93, 1.05));
        self.model.place(center, 0.0);
        self.model.flat(slab(Vec3::Z * GROUND, TILE, TILE), color);
        match self.track.scenery {
            _ if clearance > PROP_REACH => {}
            Scenery::Fields => {
                (0..if clearance < 40.0 { 4 } else { 1 }).for_each(|_| self.tree_near(center))
            }
            Scenery::City if clearance > 22.0 && !self.chance.one_in(3) => self.tower(clearance),
            Scenery::City if clearance > 8.0 => self.containers(),
            Scenery::City => {}
        }
    }

    fn tree_near(&mut self, center: Point) {
        let at = center + point(self.between(-0.5, 0.5), self.between(-0.5, 0.5)) * TILE;
        if self.clearance(at) < 5.0 {
            return;
        }
        let (size, up) = (self.between(0.8, 1.6), |height: f32| Vec3::Z * height);
        self.model.place(at, 0.0);
        self.model
            .fan(&disc::<8>(vec3(1.2, 1.5, GROUND / 2.0), 2.6 * size), SHADOW);
        self.model.place(at, size * 9.0);
        self.model.block(
            up(GROUND),
            vec3(0.6, 0.6, 2.2) * size,
            Color::from_hex(0x7a5236),
        );
        if self.chance.one_in(2) {
            let color = self.one_of(&[0x1f7a4a, 0x2a8c50, 0x186b48]);
            for (foot, radius) in [(1.6, 2.5), (3.8, 1.8)] {
                self.model.loft::<6>(
                    disc(up(foot * size), radius * size),
                    disc(up((foot + 4.0) * size), 0.0),
                    color,
                );
            }
        } else {
            let color = self.one_of(&[0x5fb83e, 0x7cc544, 0x4aa33f, 0x5fb83e, 0xf0a83a, 0xf2a9c4]);
            let rings = [(1.8, 1.3), (3.2, 2.5), (5.0, 2.1), (6.0, 0.9)];
            let rings = rings.map(|(height, radius)| disc::<6>(up(height * size), radius * size));
            rings
                .windows(2)
                .for_each(|pair| self.model.loft(pair[0], pair[1], color));
        }
    }

    fn tower(&mut self, clearance: f32) {
        let (width, height) = (
            self.between(12.0, 18.0),
            self.between(10.0, 18.0 + clearance * 0.6),
        );
        let color = self.one_of(&[0x4b4470, 0x3c4068, 0x5a4a72, 0x34355a]);
        self.model
            .block(Vec3::Z * GROUND, vec3(width, width, height), color);
        self.model.block(
            vec3(1.5, 1.0, height + GROUND),
            vec3(4.0, 5.0, 2.5),
            shade(color, 0.8),
        );
        let upright = self.model.frame;
        for quarter in 0..4 {
            let turn = macroquad::math::Affine3A::from_rotation_z(
                quarter as f32 * std::f32::consts::FRAC_PI_2,
            );
            self.model.frame = upright * turn;
            for (floor, bay) in
                (1..(height / 3.6) as i32).flat_map(|floor| (-1..=1).map(move |bay| (floor, bay)))
            {
                if self.chance.one_in(3) {
                    let at = vec3(
                        width / 2.0 + 0.15,
                        bay as f32 * width * 0.29,
                        floor as f32 * 3.6,
                    );
                    let light = self.one_of(&[0xffd98a, 0xffc46b, 0xffe9b8, 0x8fe3ff]);
                    self.model.panel(at, width * 0.2, 1.5, light);
                }
            }
        }
    }

    fn containers(&mut self) {
        for row in -1..=1 {
            for level in 0..self.chance.int(1..4) {
                let foot = vec3(
                    self.between(-1.0, 1.0),
                    row as f32 * 3.0,
                    GROUND + level as f32 * 2.6,
                );
                let color = self.one_of(&[0xc4503c, 0x2f7fb0, 0xd99a32, 0x3c9a7c, 0xa8a4b8]);
                self.model.block(foot, vec3(10.0, 2.6, 2.6), color);
            }
        }
    }

    fn lamps(&mut self) {
        for (node, side) in self
            .track
            .nodes
            .iter()
            .step_by(9)
            .zip([1, -1].into_iter().cycle())
        {
            let foot = node.beside((node.half_width + self.track.verge + 1) * side);
            self.model
                .place(foot.point(), (node.forward.perp() * -side).angle().to_f32());
            self.model.block(Vec3::Z * GROUND, vec3(0.3, 0.3, 8.0), INK);
            self.model
                .block(vec3(1.8, 0.0, 7.8), vec3(4.0, 0.25, 0.25), INK);
            let lamp = |height| slab(vec3(3.3, 0.0, height), 1.4, 0.7);
            self.model.loft(lamp(7.8), lamp(7.5), shade(SUNSHINE, 2.0));
            for (layer, radius) in [5.5, 4.2, 2.8].into_iter().enumerate() {
                let pool = disc::<14>(vec3(6.0, 0.0, 0.08 + 0.01 * layer as f32), radius);
                self.model.fan(
                    &pool,
                    Color {
                        a: 0.05,
                        ..SUNSHINE
                    },
                );
            }
        }
    }

    fn grandstand(&mut self, radians: f32) {
        self.model.place(self.stand, radians);
        for tier in 0..6 {
            let (back, height) = (-1.6 * tier as f32, 1.4 + 0.9 * tier as f32);
            self.model.block(
                vec3(0.0, back, GROUND),
                vec3(STAND_LENGTH, 1.6, height),
                shade(CHALK, 0.8),
            );
            for _ in 0..26 {
                let foot = vec3(
                    self.between(-0.48, 0.48) * STAND_LENGTH,
                    back,
                    height + GROUND,
                );
                let shirt = seat_color(Seat::new(self.chance.below(8) as u8));
                let skin = self.one_of(&[0xf2c9a0, 0xc68a5c, 0x7d5035]);
                self.model.block(foot, vec3(0.6, 0.4, 0.8), shirt);
                self.model
                    .block(foot + Vec3::Z * 0.8, Vec3::splat(0.38), skin);
            }
        }
        for along in [-0.49, 0.0, 0.49] {
            self.model.block(
                vec3(along * STAND_LENGTH, -9.0, GROUND),
                vec3(0.5, 0.5, 10.0),
                CHALK,
            );
        }
        let roof = Palette::of(self.track).stripe;
        self.model.block(
            vec3(0.0, -4.2, 9.8),
            vec3(STAND_LENGTH + 2.0, 11.0, 0.5),
            roof,
        );
    }
}
