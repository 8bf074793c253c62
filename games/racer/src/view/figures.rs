//! What moves: cars, the ghost and obstacles, built afresh for each frame.

use std::f32::consts::FRAC_PI_2;

use instep::view::macroquad::math::{Affine3A, EulerRot, Quat};
use instep::view::*;

use super::model::{Model, disc, shade, slab};
use super::palette::{CHALK, FLAME, ICE, INK, SHADOW, SUNSHINE};
use super::road::SHADOWS;
use crate::rules::{self, Car, Obstacle, ObstacleKind, Racer, Track};

/// Where the wheels are, ahead of and beside the centre.
pub const WHEEL: Point = point(1.3, 0.92);
const WHEEL_RADIUS: f32 = 0.43;
const GLASS: Color = Color::from_hex(0x22344d);

/// Where a car is drawn in this frame.
#[derive(Clone, Copy)]
pub struct Pose {
    pub at: Point,
    pub angle: f32,
}

impl Pose {
    pub fn of(frame: &Frame<'_, Racer>, id: Id<Car>) -> Self {
        Self {
            at: frame.at(id),
            angle: frame.angle(id, |car| car.body.angle),
        }
    }

    /// A point given from the car's centre, in the world.
    pub fn place(self, on_car: Point) -> Point {
        self.at + Point::from_angle(self.angle).rotate(on_car)
    }
}

pub fn build(frame: &Frame<'_, Racer>, track: Handle<Track>) -> Model {
    let mut model = Model::default();
    for (id, one) in frame.world.all::<Obstacle>() {
        model.place(frame.at(id), frame.angle(id, |one| one.body.angle));
        obstacle(&mut model, one);
    }
    // What can be seen through comes last, or it would hide what is behind it.
    for ghostly in [false, true] {
        let is_faint = |car: &Car| car.is_ghost() && car.progress.finished.is_none();
        for (id, one) in frame
            .world
            .all::<Car>()
            .filter(|(_, car)| is_faint(car) == ghostly)
        {
            let paint = Color {
                a: if ghostly { 0.5 } else { 1.0 },
                ..seat_color(one.seat)
            };
            car(&mut model, one, Pose::of(frame, id), paint, frame.time);
        }
    }
    if let Some((ghost, id, one)) = ghost(frame, track) {
        car(
            &mut model,
            one,
            Pose::of(&ghost, id),
            Color { a: 0.3, ..ICE },
            frame.time,
        );
    }
    model
}

/// The first driver of the recording that is raced against, while it is on this track.
pub fn ghost<'a>(
    frame: &Frame<'a, Racer>,
    track: Handle<Track>,
) -> Option<(Frame<'a, Racer>, Id<Car>, &'a Car)> {
    let ghost = frame.ghost()?;
    rules::race(ghost.world).filter(|(referee, _)| referee.track == track)?;
    let (id, car) = ghost.world.all::<Car>().min_by_key(|(_, car)| car.seat)?;
    Some((ghost, id, car))
}

fn car(model: &mut Model, car: &Car, pose: Pose, paint: Color, time: f32) {
    model.place(pose.at, pose.angle);
    let ground = model.frame;
    if paint.a == 1.0 {
        let outline = [(2.3, 0.8), (1.9, 1.2), (-1.9, 1.2), (-2.3, 0.9)];
        let outline = outline
            .into_iter()
            .chain(outline.into_iter().rev().map(|(x, y)| (x, -y)));
        model.fan(
            &outline
                .map(|(x, y)| vec3(x, y, SHADOWS + 0.04))
                .collect::<Vec<_>>(),
            SHADOW,
        );
    }
    let steer = car.drive.steer.to_f32() * 0.45 - f32::from(car.drive.drift) * 0.6;
    for (ahead, side) in [(1.0, 1.0), (1.0, -1.0), (-1.0, 1.0), (-1.0, -1.0)] {
        let turn = Quat::from_rotation_z(if ahead > 0.0 { steer } else { 0.0 });
        let hub = (WHEEL * point(ahead, side)).extend(WHEEL_RADIUS);
        model.frame = ground
            * Affine3A::from_rotation_translation(
                turn * Quat::from_rotation_x(-side * FRAC_PI_2),
                hub,
            );
        wheel(model, paint.a);
    }
    // The shell leans out of a bend and squats on the gas.
    let roll = (car.body.spin * car.body.velocity.length()).to_f32() * 0.0016;
    let pitch =
        -0.012 * car.drive.pedal.to_f32() - if car.drive.is_boosting() { 0.025 } else { 0.0 };
    model.frame = ground
        * Affine3A::from_quat(Quat::from_euler(
            EulerRot::XYZ,
            roll.clamp(-0.1, 0.1),
            pitch,
            0.0,
        ));
    shell(model, paint, car.drive.pedal < Fx::ZERO);
    if car.drive.is_boosting() {
        flames(model, time);
    }
}

fn wheel(model: &mut Model, opacity: f32) {
    let rim = |out: f32, radius: f32| disc::<10>(Vec3::Z * out, radius);
    model.loft(
        rim(-0.22, WHEEL_RADIUS),
        rim(0.2, WHEEL_RADIUS),
        Color {
            a: opacity,
            ..shade(INK, 1.2)
        },
    );
    model.fan(
        &rim(0.215, 0.24),
        Color {
            a: opacity,
            ..shade(CHALK, 0.75)
        },
    );
}

fn shell(model: &mut Model, paint: Color, braking: bool) {
    let part = |color: Color| Color {
        a: paint.a,
        ..color
    };
    // An outline from the tail to the nose, each with its x, half its width, and its height.
    let deck = |[tail, nose]: [Vec3; 2]| {
        [
            nose,
            tail,
            tail * vec3(1.0, -1.0, 1.0),
            nose * vec3(1.0, -1.0, 1.0),
        ]
    };
    let sill = deck([vec3(-2.0, 0.86, 0.24), vec3(2.05, 0.8, 0.2)]);
    let waist = deck([vec3(-2.1, 0.98, 0.55), vec3(2.15, 0.88, 0.42)]);
    let bonnet = deck([vec3(-2.05, 0.9, 0.98), vec3(1.95, 0.76, 0.68)]);
    let cabin = deck([vec3(-1.55, 0.76, 0.93), vec3(0.85, 0.72, 0.75)]);
    let roof = deck([vec3(-0.85, 0.6, 1.36), vec3(0.05, 0.58, 1.36)]);
    model.loft(sill, waist, shade(paint, 0.6));
    model.loft(waist, bonnet, paint);
    model.loft(cabin, roof, part(GLASS));
    model.loft(roof, roof.map(|corner| corner + Vec3::Z * 0.05), paint);
    for side in [-1.0, 1.0] {
        model.strip(
            vec3(-0.85, side * 0.16, 1.43),
            vec3(0.05, side * 0.16, 1.43),
            0.18,
            part(CHALK),
        );
        model.strip(
            vec3(0.85, side * 0.16, 0.79),
            vec3(1.95, side * 0.16, 0.7),
            0.18,
            part(CHALK),
        );
        model.block(
            vec3(-1.85, side * 0.55, 0.95),
            vec3(0.25, 0.08, 0.33),
            part(INK),
        );
        model.block(
            vec3(-1.95, side * 0.98, 1.2),
            vec3(0.6, 0.05, 0.26),
            part(CHALK),
        );
        let tail_light = Color::from_hex(if braking { 0xff5040 } else { 0x9c1420 });
        model.panel(vec3(-2.11, side * 0.6, 0.78), 0.52, 0.17, part(tail_light));
        model.panel(
            vec3(2.12, side * 0.55, 0.55),
            0.4,
            0.13,
            part(Color::from_hex(0xfff6c8)),
        );
        model.panel(vec3(-2.12, side * 0.4, 0.42), 0.24, 0.16, part(INK));
    }
    model.block(
        vec3(-1.95, 0.0, 1.28),
        vec3(0.5, 1.92, 0.06),
        shade(paint, 0.85),
    );
}

fn flames(model: &mut Model, time: f32) {
    for side in [-0.4, 0.4] {
        let length = 1.5 + 0.5 * (time * 70.0 + side * 9.0).sin();
        for (size, color) in [(0.6, SUNSHINE), (1.0, Color { a: 0.7, ..FLAME })] {
            let nozzle =
                disc::<6>(Vec3::ZERO, 0.26 * size).map(|at| vec3(-2.15, side + at.x, 0.44 + at.y));
            let tip = vec3(-2.15 - length * size, side, 0.5);
            (0..6).for_each(|at| model.fan(&[nozzle[at], nozzle[(at + 1) % 6], tip], color));
        }
    }
}

fn obstacle(model: &mut Model, obstacle: &Obstacle) {
    let up = |height: f32| Vec3::Z * height;
    let speed = obstacle.body.velocity.length().to_f32();
    model.fan(
        &disc::<8>(
            up(SHADOWS + 0.03),
            if obstacle.kind == ObstacleKind::Cone {
                0.6
            } else {
                1.0
            },
        ),
        SHADOW,
    );
    // The rules are flat, but what flies fast looks better off the ground.
    let tumble = Quat::from_rotation_x((speed * 0.08).min(2.5));
    model.frame *= Affine3A::from_rotation_translation(tumble, up((speed * 0.07).min(2.0)));
    let mut turned = |rings: &[(f32, f32)], colors: [Color; 2]| {
        for (band, ends) in rings.windows(2).enumerate() {
            let [from, to] =
                [ends[0], ends[1]].map(|(height, radius)| disc::<8>(up(height), radius));
            model.loft(from, to, colors[band % 2]);
        }
    };
    match obstacle.kind {
        ObstacleKind::Cone => turned(
            &[(0.0, 0.45), (0.45, 0.29), (0.75, 0.19), (1.15, 0.05)],
            [FLAME, CHALK],
        ),
        ObstacleKind::Barrel => {
            turned(
                &[(0.0, 0.62), (0.5, 0.7), (0.95, 0.7), (1.45, 0.62)],
                [Color::from_hex(0x2f6fe0), SUNSHINE],
            );
        }
        ObstacleKind::Crate => {
            let wood = Color::from_hex(0xd9a05b);
            model.block(Vec3::ZERO, Vec3::splat(1.44), wood);
            for foot in [0.0, 0.62, 1.22] {
                model.loft(
                    slab(up(foot), 1.52, 1.52),
                    slab(up(foot + 0.18), 1.52, 1.52),
                    shade(wood, 0.7),
                );
            }
        }
    }
}
