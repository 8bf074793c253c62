//! What cars leave behind: skid marks, smoke, dust and sparks.

use std::collections::{BTreeMap, VecDeque};

use instep::view::macroquad::rand::gen_range;
use instep::view::*;

use super::eye::Canvas;
use super::figures::{Pose, WHEEL};
use super::model::Quad;
use super::palette::{CHALK, FLAME, ICE, SUNSHINE};
use super::road::MARKS;
use crate::rules::{Car, Charge, Racer, Surface};

const MOST_MARKS: usize = 2500;
const MARK_LENGTH: f32 = 0.9;
const TYRE_WIDTH: f32 = 0.36;
/// Sideways speeds at which tyres begin to slide, and slide fully.
const SLIDING: (f32, f32) = (5.5, 14.0);

struct Puff {
    at: Vec3,
    velocity: Vec3,
    radius: f32,
    /// Smoke swells and hangs; a spark falls.
    smoke: bool,
    color: Color,
    /// From 1 down to 0.
    life: f32,
    cue: Option<CueId>,
}

#[derive(Default)]
pub struct Trails {
    marks: VecDeque<Quad>,
    /// Where the marks of each sliding car's back wheels end so far.
    ends: BTreeMap<Seat, [Point; 2]>,
    puffs: Vec<Puff>,
}

/// How hard a car's tyres slide, from 0 to 1.
pub fn sliding(car: &Car) -> f32 {
    let sideways = car
        .body
        .angle
        .direction()
        .cross(car.body.velocity)
        .abs()
        .to_f32();
    let locked = car.drive.pedal < fx!(-0.5) && car.body.velocity.length() > fx!(14);
    let least = if locked || car.drive.drift != 0 {
        0.5
    } else {
        0.0
    };
    ((sideways - SLIDING.0) / (SLIDING.1 - SLIDING.0)).clamp(least, 1.0)
}

fn scatter(speed: f32) -> Vec3 {
    vec3(
        gen_range(-1.0, 1.0),
        gen_range(-1.0, 1.0),
        gen_range(0.2, 1.0),
    ) * speed
}

impl Trails {
    pub fn advance(&mut self, frame: &Frame<'_, Racer>) {
        for puff in &mut self.puffs {
            puff.at += puff.velocity * frame.dt;
            puff.velocity.z -= if puff.smoke { 0.0 } else { 22.0 * frame.dt };
            puff.life -= frame.dt * if puff.smoke { 1.7 } else { 3.2 };
        }
        self.puffs.retain(|puff| puff.life > 0.0 && puff.at.z > 0.0);
        for (id, car) in frame.world.all::<Car>() {
            let pose = Pose::of(frame, id);
            let wheels = [1.0, -1.0].map(|side| pose.place(WHEEL * point(-1.0, side)));
            self.mark(car, wheels);
            if gen_range(0.0, 1.0) < frame.dt * 60.0 {
                wheels
                    .into_iter()
                    .for_each(|wheel| self.throw_up(car, wheel));
            }
        }
    }

    fn mark(&mut self, car: &Car, wheels: [Point; 2]) {
        let strength = sliding(car);
        if strength == 0.0 {
            self.ends.remove(&car.seat);
            return;
        }
        let ends = self.ends.entry(car.seat).or_insert(wheels);
        let step = ends[0].distance(wheels[0]);
        if step < MARK_LENGTH {
            return;
        }
        // A longer step is a car that was put somewhere else.
        for (from, to) in std::mem::replace(ends, wheels)
            .into_iter()
            .zip(wheels)
            .filter(|_| step < 6.0)
        {
            let side = (to - from).perp().normalize_or_zero() * TYRE_WIDTH / 2.0;
            let corners =
                [from - side, from + side, to + side, to - side].map(|at| at.extend(MARKS + 0.01));
            self.marks.push_back(Quad {
                corners,
                color: Color::new(0.03, 0.02, 0.03, 0.12 + 0.33 * strength),
            });
        }
        self.marks
            .drain(..self.marks.len().saturating_sub(MOST_MARKS));
    }

    fn throw_up(&mut self, car: &Car, wheel: Point) {
        let (at, along) = (wheel.extend(0.35), car.body.velocity.point().extend(0.0));
        let pace = (along.length() / 30.0).min(1.0);
        let (color, thickness) = match car.surface {
            Surface::Dirt => (Color::from_hex(0xdcb988), pace * 0.6 + sliding(car) * 0.4),
            Surface::Verge => (Color::from_hex(0xb9b58a), pace),
            Surface::Wet => (Color::from_hex(0xbcd8ff), pace * 0.7),
            _ => (CHALK, sliding(car) * 0.7),
        };
        if thickness > 0.1 {
            let (color, velocity) = (
                Color {
                    a: 0.6 * thickness,
                    ..color
                },
                along * 0.45 + scatter(1.6),
            );
            self.puffs.push(Puff {
                at,
                velocity,
                radius: 0.55,
                smoke: true,
                color,
                life: 1.0,
                cue: None,
            });
        }
        let color = match car.drive.charge() {
            Charge::None => return,
            Charge::Warm => ICE,
            Charge::Hot => FLAME,
        };
        (0..2).for_each(|_| self.spark(at, along * 0.8 + scatter(5.0), color, None));
    }

    fn spark(&mut self, at: Vec3, velocity: Vec3, color: Color, cue: Option<CueId>) {
        self.puffs.push(Puff {
            at,
            velocity,
            radius: 0.26,
            smoke: false,
            color,
            life: 1.0,
            cue,
        });
    }

    pub fn crash(&mut self, at: Point, jolt: f32, cue: CueId) {
        for _ in 0..(3.0 + jolt * 2.0).min(30.0) as u32 {
            self.spark(
                at.extend(0.6),
                scatter(6.0 + jolt.min(12.0)),
                SUNSHINE,
                Some(cue),
            );
        }
    }

    pub fn cancel(&mut self, cue: CueId) {
        self.puffs.retain(|puff| puff.cue != Some(cue));
    }

    pub fn marks(&self) -> impl Iterator<Item = &Quad> {
        self.marks.iter()
    }

    pub fn draw_puffs(&self, canvas: &mut Canvas) {
        // Each hides what is drawn behind it later, so the farthest go first.
        let mut puffs: Vec<_> = self
            .puffs
            .iter()
            .map(|puff| (canvas.depth(puff.at), puff))
            .collect();
        puffs.sort_by(|a, b| b.0.total_cmp(&a.0));
        for (depth, puff) in puffs {
            let (swell, fade) = if puff.smoke {
                (3.2 - 2.2 * puff.life, puff.life)
            } else {
                (puff.life.sqrt(), 1.0)
            };
            let near = ((depth - 2.0) / 4.0).clamp(0.0, 1.0);
            canvas.puff(
                puff.at,
                puff.radius * swell,
                Color {
                    a: puff.color.a * fade * near,
                    ..puff.color
                },
            );
        }
    }
}
