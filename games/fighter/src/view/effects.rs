//! Sparks, dust and shake from cues; shots and auras from state.

use std::f32::consts::TAU;

use instep::view::*;

use super::ink::taper;
use super::looks::Palette;
use super::scatter;
use crate::rules::{Cue, Fight, Fighter, Impact, Rank, Shot};

const SPARK: Color = Color::from_hex(0xffd23f);
const COUNTER: Color = Color::from_hex(0xff4a5e);
const SHIELD: Color = Color::from_hex(0x74ccff);
const DUST: Color = Color::new(0.95, 0.75, 0.72, 0.4);
const FLASH_SECONDS: f32 = 0.26;

/// A star and a ring, where something struck.
struct Flash {
    cue: CueId,
    at: Point,
    radius: f32,
    color: Color,
    rays: i32,
    age: f32,
}

#[derive(Default)]
pub struct Effects {
    flashes: Vec<Flash>,
    particles: Particles,
    shake: Shake,
}

impl Effects {
    pub fn add(&mut self, cue: Cue, id: CueId) {
        match cue {
            Cue::Hit(impact) => self.hit(impact, SPARK, id),
            Cue::Counter(impact) => self.hit(impact, COUNTER, id),
            Cue::Block(Impact { at, toward, .. }) => {
                self.flash(at, 38.0, SHIELD, 0, id);
                let back = -toward.turn(Vec2::X).point();
                self.particles.add(
                    Burst::new(at.point(), 60.0, SHIELD)
                        .size(1.8)
                        .toward(back, 2.6)
                        .of(id),
                );
                self.shake.add(1.5);
            }
            Cue::Clash(at) | Cue::Break(at) => self.flash(at, 62.0, SHIELD, 8, id),
            Cue::Grab(at) => self.flash(at, 30.0, WHITE, 0, id),
            Cue::Dust(at) => self.dust(at, 40.0, id),
            Cue::Slam(at) => {
                self.dust(at, 110.0, id);
                self.shake.add(6.0);
            }
            _ => {}
        }
    }

    pub fn cancel(&mut self, id: CueId) {
        self.flashes.retain(|flash| flash.cue != id);
        self.particles.cancel(id);
    }

    pub fn shake(&mut self, dt: f32) -> Point {
        self.shake.offset(dt)
    }

    pub fn draw(&mut self, dt: f32) {
        self.flashes.retain_mut(|flash| {
            flash.draw();
            flash.age += dt / FLASH_SECONDS;
            flash.age < 1.0
        });
        self.particles.draw(dt);
    }

    fn hit(&mut self, Impact { at, toward, rank }: Impact, color: Color, id: CueId) {
        let (radius, shake) = if rank == Rank::Light {
            (32.0, 2.0)
        } else {
            (52.0, 6.0)
        };
        self.flash(at, radius, color, 12, id);
        let sparks = Burst::new(at.point(), radius * 2.8, color)
            .size(1.9)
            .count(radius as u32 / 3);
        self.particles.add(
            sparks
                .toward(toward.turn(Vec2::X).point(), 2.2)
                .gravity(point(0.0, -300.0))
                .of(id),
        );
        self.shake.add(shake);
    }

    fn flash(&mut self, at: Vec2, radius: f32, color: Color, rays: i32, cue: CueId) {
        self.flashes.push(Flash {
            cue,
            at: at.point(),
            radius,
            color,
            rays,
            age: 0.0,
        });
    }

    fn dust(&mut self, at: Vec2, reach: f32, id: CueId) {
        for side in [-1.0, 1.0] {
            let puff = Burst::new(at.point(), reach, DUST)
                .count(5)
                .size(3.0 + reach / 18.0);
            self.particles
                .add(puff.toward(point(side, 0.2), 0.4).of(id));
        }
    }
}

impl Flash {
    fn draw(&self) {
        let Self { at, color, age, .. } = *self;
        let (left, radius) = (1.0 - age, self.radius * (0.6 + 0.6 * age.sqrt()));
        glow(at, radius * 1.3, color.with_alpha(0.7 * left));
        ring(
            at,
            radius * 0.75,
            4.0 * left * left,
            mix_colors(color, WHITE, 0.6).with_alpha(left),
        );
        for (size, color) in [(1.0, color), (0.62, WHITE)] {
            for ray in 0..self.rays {
                let salt = at.x.to_bits();
                let way = Point::from_angle(
                    (ray as f32 + scatter(ray, salt) * 0.7) / self.rays as f32 * TAU,
                );
                let length = radius
                    * size
                    * if ray % 2 == 0 {
                        1.0 + scatter(ray, !salt) * 0.6
                    } else {
                        0.6
                    };
                let (waist, across) = (
                    at + way * length * (0.2 + 0.6 * age),
                    way.perp() * self.radius * 0.075 * size * left,
                );
                polygon(
                    [
                        at + way * length * age * age,
                        waist + across,
                        at + way * length,
                        waist - across,
                    ],
                    color,
                );
            }
        }
    }
}

pub fn draw_shots(frame: &Frame<'_, Fight>) {
    for (id, shot) in frame.world.all::<Shot>() {
        let Some((_, owner)) = frame.world.of_seat::<Fighter>(shot.owner) else {
            continue;
        };
        let energy = Palette::of(owner, frame.world).energy;
        let hit_box = shot.hit_box(frame.world.assets());
        let center = frame.at(id) + (hit_box.center() - shot.origin).point();
        let (radius, back) = (hit_box.area().h / 2.0, -shot.toward.turn(Vec2::X).point());
        glow(center, radius * 3.6, energy.with_alpha(0.6));
        for wisp in 0..7 {
            let phase = frame.time * 17.0 + wisp as f32 * TAU / 7.0;
            let start = center + point(0.0, phase.sin() * radius * 0.6);
            let tail = start
                + back * radius * (2.6 + 1.2 * (phase * 0.7).cos())
                + point(0.0, phase.sin() * radius * 0.3);
            taper([start, tail], [radius * 0.45, 0.3], energy.with_alpha(0.55));
        }
        taper(
            [center, center + back * radius * 1.9],
            [radius, 1.0],
            energy,
        );
        taper(
            [center - back * 2.0, center + back * radius],
            [radius * 0.72, 1.0],
            WHITE,
        );
    }
}

/// The rays behind a fighter who begins a super move.
pub fn draw_aura(id: Id<Fighter>, fighter: &Fighter, frame: &Frame<'_, Fight>) {
    if !fighter.is_flashing(frame.world.assets()) {
        return;
    }
    let energy = Palette::of(fighter, frame.world).energy;
    let center = frame.at(id) + point(0.0, 100.0);
    for ray in 0..22 {
        let angle = scatter(ray, 40) * TAU + frame.time * 0.8;
        let edge = |turn: f32| center + Point::from_angle(angle + turn) * 900.0;
        polygon(
            [center, edge(0.0), edge(0.02 + scatter(ray, 41) * 0.07)],
            energy.with_alpha(0.3),
        );
    }
    glow(center, 190.0, energy);
    ring(
        center,
        f32::from(fighter.hit_stop.ticks()) * 9.0,
        4.0,
        WHITE.with_alpha(0.8),
    );
}
