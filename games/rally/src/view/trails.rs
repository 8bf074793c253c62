//! What cars leave behind: tyre marks, dust, smoke, flames and sparks.

use std::collections::{BTreeMap, VecDeque};
use std::f32::consts::TAU;

use instep::physics3d::{Ray, Track, Tuning};
use instep::view::macroquad::rand::gen_range;
use instep::view::*;

use super::cars::Shown;
use super::eye::Eye;
use super::fixed;
use super::land::ramp;
use super::road::PAINT;
use super::theme::{AMBER, CHALK, FLAME, ICE, Theme};

const MOST_MARKS: usize = 2400;
const MOST_PUFFS: usize = 900;
/// Farther from every camera, a car throws nothing up.
const IN_SIGHT: f32 = 110.0;
/// Few enough for one of macroquad's draw calls.
const BATCH: usize = 200;

struct Puff {
    at: Vec3,
    velocity: Vec3,
    gravity: f32,
    /// At first, and in the end.
    radii: [f32; 2],
    color: Color,
    seconds: f32,
    age: f32,
    cue: Option<CueId>,
}

impl Puff {
    fn dust(at: Vec3, velocity: Vec3, color: Color) -> Self {
        Self {
            at,
            velocity,
            gravity: -1.0,
            radii: [0.5, 2.0],
            color,
            seconds: 0.75,
            age: 0.0,
            cue: None,
        }
    }

    fn spark(at: Vec3, velocity: Vec3, color: Color) -> Self {
        Self {
            gravity: 20.0,
            radii: [0.16, 0.08],
            seconds: 0.35,
            ..Self::dust(at, velocity, color)
        }
    }
}

#[derive(Default)]
pub struct Trails {
    marks: VecDeque<([Vec3; 4], Color)>,
    /// Where the mark of each wheel ends so far: its right edge and its left.
    ends: BTreeMap<(Seat, usize), [Vec3; 2]>,
    puffs: Vec<Puff>,
    /// The dark under each car on this frame, which shows where it is even in the shade.
    blots: Vec<[Vertex; 14]>,
}

fn scatter(speed: f32) -> Vec3 {
    vec3(
        gen_range(-1.0, 1.0),
        gen_range(-1.0, 1.0),
        gen_range(0.1, 1.0),
    ) * speed
}

/// What a wheel is on, if anything.
pub fn surface(track: &Track, ground: Option<u32>) -> Option<&str> {
    Some(&track.terrain().meshes().get(ground? as usize)?.surface)
}

pub fn is_loose(surface: &str) -> bool {
    matches!(surface, "dirt" | "sand" | "grass" | "snow")
}

impl Trails {
    pub fn age(&mut self, dt: f32) {
        self.blots.clear();
        self.puffs.retain_mut(|puff| {
            puff.velocity.z -= puff.gravity * dt;
            puff.at += puff.velocity * dt;
            puff.age += dt;
            puff.age < puff.seconds
        });
        self.puffs
            .drain(..self.puffs.len().saturating_sub(MOST_PUFFS));
        self.marks
            .drain(..self.marks.len().saturating_sub(MOST_MARKS));
    }

    /// `distance` is that to the nearest camera.
    pub fn follow(
        &mut self,
        shown: &Shown<'_>,
        distance: f32,
        (track, tuning, theme): (&Track, &Tuning, &Theme),
        dt: f32,
    ) {
        let (car, velocity) = (shown.car, shown.velocity);
        self.blots.extend(blot(shown, track));
        // Whether something that happens so often in a second happens now.
        let happens = |rate: f32| distance < IN_SIGHT && gen_range(0.0, 1.0) < rate * dt;
        for (index, (wheel, state)) in tuning.wheels.iter().zip(&car.vehicle.wheels).enumerate() {
            let Some(surface) = surface(track, state.ground).filter(|_| wheel.at.x < Fx::ZERO)
            else {
                self.ends.remove(&(car.seat, index));
                continue;
            };
            let foot =
                shown.place(wheel.at.point() - Vec3::Z * (state.drop + wheel.radius).to_f32());
            let skid = state
                .skid
                .to_f32()
                .max(f32::from(car.vehicle.drift.abs()) * 0.7);
            let (strength, dust) = match is_loose(surface) {
                true => (
                    0.45 * ramp(4.0, 25.0, velocity.length()) + 0.55 * skid,
                    mix_colors(theme.surface(surface), CHALK, 0.35),
                ),
                false => (ramp(0.25, 1.0, skid), CHALK),
            };
            self.mark(
                (car.seat, index),
                foot,
                shown,
                strength * if is_loose(surface) { 0.2 } else { 0.5 },
            );
            let above = foot + Vec3::Z * 0.3;
            if strength > 0.1 && happens(36.0) {
                self.puffs.push(Puff::dust(
                    above,
                    velocity * 0.78 + scatter(1.8),
                    dust.with_alpha(0.75 * strength),
                ));
            }
            if let Some(&color) = [ICE, FLAME].get(usize::from(car.charge_level()).wrapping_sub(1))
            {
                let sparks = (0..2).filter(|_| happens(60.0));
                self.puffs.extend(
                    sparks.map(|_| Puff::spark(above, velocity * 0.85 + scatter(4.5), color)),
                );
            }
        }
        for (side, color) in [(0.5, FLAME), (-0.5, FLAME), (0.5, AMBER), (-0.5, AMBER)] {
            if car.is_boosting() && happens(60.0) {
                let pipe = shown.place(vec3(gen_range(-2.5, -2.2), side, -0.41));
                let flame = Puff::spark(pipe, velocity * 0.8 + scatter(0.6), color);
                self.puffs.push(Puff {
                    gravity: 0.0,
                    radii: [0.36, 0.1],
                    seconds: 0.14,
                    ..flame
                });
            }
        }
    }

    fn mark(&mut self, wheel: (Seat, usize), foot: Vec3, shown: &Shown<'_>, darkness: f32) {
        if darkness < 0.03 {
            self.ends.remove(&wheel);
            return;
        }
        let up = shown.rotation * Vec3::Z;
        let across = up.cross(shown.velocity).normalize_or_zero() * 0.17;
        let edge = [foot - across, foot + across].map(|at| at + up * 2.5 * PAINT);
        let end = self.ends.entry(wheel).or_insert(edge);
        let step = end[0].distance(edge[0]);
        // A long step is a car that was put somewhere else.
        if (1.0..6.0).contains(&step) {
            self.marks.push_back((
                [end[0], edge[0], edge[1], end[1]],
                BLACK.with_alpha(darkness),
            ));
        }
        if step >= 1.0 {
            *end = edge;
        }
    }

    pub fn crash(&mut self, at: Vec3, velocity: Vec3, jolt: f32, cue: CueId) {
        for _ in 0..(4.0 + jolt * 2.0).min(30.0) as u32 {
            let spark = Puff::spark(at, velocity * 0.7 + scatter(5.0 + jolt.min(10.0)), AMBER);
            self.puffs.push(Puff {
                cue: Some(cue),
                ..spark
            });
        }
    }

    pub fn land(&mut self, at: Vec3, velocity: Vec3, cue: CueId) {
        for _ in 0..12 {
            let dust = Puff::dust(
                at,
                velocity * 0.7 + scatter(6.0).with_z(0.5),
                CHALK.with_alpha(0.35),
            );
            self.puffs.push(Puff {
                cue: Some(cue),
                ..dust
            });
        }
    }

    pub fn cancel(&mut self, cue: CueId) {
        self.puffs.retain(|puff| puff.cue != Some(cue));
    }

    pub fn draw(&self, eye: &Eye) {
        let vertex = |at: Vec3, color: Color| Vertex::new2(at, Point::ZERO, color);
        let marks = self
            .marks
            .iter()
            .filter(|(corners, _)| corners[0].distance(eye.position) < IN_SIGHT);
        draw_fans(marks.map(|(corners, color)| corners.map(|at| vertex(at, *color))));
        draw_fans(self.blots.iter().copied());
        // Each hides what is drawn behind it later, so the farthest go first.
        let (right, ahead) = (eye.right(), Vec3::Z.cross(eye.right()));
        let mut puffs = Vec::from_iter(
            self.puffs
                .iter()
                .map(|puff| ((puff.at - eye.position).dot(ahead), puff)),
        );
        puffs.retain(|(depth, _)| *depth > 2.0);
        puffs.sort_by(|a, b| b.0.total_cmp(&a.0));
        let rim: [Vec3; 8] = std::array::from_fn(|at| {
            let way = Point::from_angle(TAU * at as f32 / 7.0);
            right * way.x + Vec3::Z * way.y
        });
        draw_fans(puffs.into_iter().map(|(depth, puff)| -> [Vertex; 9] {
            let life = puff.age / puff.seconds;
            let radius = puff.radii[0] + (puff.radii[1] - puff.radii[0]) * life;
            let alpha = puff.color.a * (1.0 - life * life) * ramp(2.0, 3.0 + 1.5 * radius, depth);
            std::array::from_fn(|at| match at.checked_sub(1) {
                None => vertex(puff.at, puff.color.with_alpha(alpha)),
                Some(at) => vertex(puff.at + rim[at] * radius, puff.color.with_alpha(0.0)),
            })
        }));
    }
}

fn blot(shown: &Shown<'_>, track: &Track) -> Option<[Vertex; 14]> {
    let down = Ray::new(fixed(shown.at), fixed(shown.at - Vec3::Z * 12.0));
    let ground = track.terrain().cast_ray(down.with_layers(!Track::FENCE))?;
    let (up, darkness) = (
        ground.normal.point(),
        0.85 / ground.distance.to_f32().max(1.0),
    );
    let middle = ground.point.point() + up * 3.0 * PAINT;
    let ahead = (shown.rotation * Vec3::X).reject_from_normalized(up);
    Some(std::array::from_fn(|at| {
        let way = Point::from_angle(TAU * at as f32 / 12.0) * point(3.3, 1.8);
        match at {
            0 => Vertex::new2(middle, Point::ZERO, BLACK.with_alpha(darkness)),
            _ => Vertex::new2(
                middle + ahead * way.x + up.cross(ahead) * way.y,
                Point::ZERO,
                BLANK,
            ),
        }
    }))
}

fn draw_fans<const N: usize>(fans: impl Iterator<Item = [Vertex; N]>) {
    for batch in Vec::from_iter(fans).chunks(BATCH) {
        let firsts = (0..batch.len() as u16).map(|fan| fan * N as u16);
        let indices = firsts.flat_map(|first| {
            (2..N as u16).flat_map(move |at| [first, first + at - 1, first + at])
        });
        draw_mesh(&Mesh {
            vertices: batch.concat(),
            indices: indices.collect(),
            texture: None,
        });
    }
}
