//! The labyrinth through a runner's eye.

use std::f32::consts::{PI, TAU};

use instep::view::*;

use super::Stage;
use super::canvas::{Canvas, FIELD_OF_VIEW, HAZE, Lamp, RANGE};
use super::figures::{self, HOVER};
use super::walls::{self, Face};
use crate::rules::{Bolt, Cell, Runner, Side, Wall};

const EYE: f32 = 0.47;
const NIGHT: Color = Color::from_hex(0x05040f);

/// What can be seen through, and so must be drawn from back to front.
enum Veil {
    WayOut(Face),
    Bolt(Point, Color),
    Glow(f32, Color),
}

pub(super) fn draw(stage: &Stage, me: Id<Runner>, area: Area) {
    let frame = stage.frame;
    let heading = frame.angle(me, |runner| runner.heading);
    let mut canvas = Canvas::new(
        frame.at(me).extend(EYE),
        Point::from_angle(heading),
        lamps(stage),
    );
    draw_sky(&canvas, area);
    let (position, target) = (canvas.eye, canvas.eye + canvas.ahead.extend(0.0));
    let camera = Camera3D {
        position,
        target,
        fovy: FIELD_OF_VIEW,
        z_near: 0.03,
        z_far: RANGE * 2.0,
        ..Camera3D::default()
    };
    draw_3d(camera, area, || {
        let mut veils = Vec::new();
        draw_labyrinth(stage, &mut canvas, &mut veils);
        draw_figures(stage, &mut canvas, &mut veils);
        draw_veils(&mut canvas, veils, frame.time);
        canvas.flush();
    });
    if let Some(runner) = frame.world.get(me) {
        draw_names(stage, &canvas, runner, area);
        draw_gun(runner, frame.time, area);
    }
}

fn lamps(stage: &Stage) -> Vec<Lamp> {
    let lamp = |at: Point, seat, strength| Lamp {
        at: at.extend(HOVER),
        color: seat_color(seat).with_alpha(strength),
    };
    let frame = stage.frame;
    let bolts = frame
        .world
        .all::<Bolt>()
        .map(|(id, bolt)| lamp(frame.at(id), bolt.by, 1.5));
    let rivals = stage.runners().filter(|&(id, _)| Some(id) != stage.me);
    bolts
        .chain(rivals.map(|(id, runner)| lamp(frame.at(id), runner.seat, 0.7)))
        .collect()
}

fn draw_sky(canvas: &Canvas, area: Area) {
    fill(area, HAZE);
    gradient(
        Area {
            h: area.h * 0.48,
            ..area
        },
        NIGHT,
        HAZE,
    );
    let in_the_sky = |bearing: f32, height: f32| {
        let at = canvas.project(canvas.eye + Point::from_angle(bearing).extend(height), area);
        at.filter(|&at| area.contains(at))
    };
    let mut chance = Chance::new(0);
    for _ in 0..260 {
        let [bearing, height, size] = [(); 3].map(|()| chance.fx(Fx::ZERO..Fx::ONE).to_f32());
        if let Some(at) = in_the_sky(bearing * TAU, 0.05 + height * 0.5) {
            circle(
                at,
                0.6 + size * size * 1.2,
                WHITE.with_alpha(0.25 + height * 0.6),
            );
        }
    }
    // The moon stands in the north, to steer by.
    if let Some(at) = in_the_sky(PI / 2.0, 0.33) {
        glow(at, 130.0, Color::from_hex(0xff9ad5).with_alpha(0.3));
        circle(at, 36.0, Color::from_hex(0xffe9f3));
    }
}

fn draw_labyrinth(stage: &Stage, canvas: &mut Canvas, veils: &mut Vec<(Vec3, Veil)>) {
    let cells = cells_in_sight(stage, canvas);
    let mut pillars = Vec::new();
    for &cell in &cells {
        walls::draw_cell(stage, canvas, cell);
        pillars.extend(
            [(0, 0), (1, 0), (0, 1), (1, 1)].map(|(right, up)| (cell.x + right, cell.y + up)),
        );
        let ways_out = Side::ALL
            .into_iter()
            .filter(|&side| stage.labyrinth.wall(cell, side) == Wall::WayOut);
        let faces = ways_out
            .map(|side| Face::of(cell, side))
            .filter(|face| face.is_seen_by(canvas));
        veils.extend(faces.map(|face| (face.middle.extend(EYE), Veil::WayOut(face))));
    }
    pillars.sort_unstable();
    pillars.dedup();
    let corners = pillars.into_iter().map(|(x, y)| Cell { x, y });
    for corner in corners.filter(|&corner| stage.labyrinth.has_pillar(corner)) {
        walls::draw_pillar(stage, canvas, corner);
    }
}

/// Every cell that a line of sight could reach: those that open passages lead to without ever
/// turning back toward the eye.
fn cells_in_sight(stage: &Stage, canvas: &Canvas) -> Vec<Cell> {
    let home = Cell {
        x: canvas.eye.x.floor() as i32,
        y: canvas.eye.y.floor() as i32,
    };
    let steps = |cell: Cell| cell.x.abs_diff(home.x) + cell.y.abs_diff(home.y);
    let (mut cells, mut done) = (vec![home], 0);
    while let Some(&cell) = cells.get(done) {
        for side in Side::ALL
            .into_iter()
            .filter(|&side| stage.labyrinth.lets_out(cell, side))
        {
            let next = cell.beyond(side);
            if steps(next) > steps(cell)
                && canvas.may_see(next.centre().point())
                && !cells.contains(&next)
            {
                cells.push(next);
            }
        }
        done += 1;
    }
    cells
}

fn draw_figures(stage: &Stage, canvas: &mut Canvas, veils: &mut Vec<(Vec3, Veil)>) {
    let frame = stage.frame;
    for (id, runner) in stage.runners() {
        let at = frame
            .at(id)
            .extend(HOVER + (frame.time * 3.0 + f32::from(runner.seat.get())).sin() * 0.015);
        if canvas.may_see(at.truncate()) && at.distance(canvas.eye) > 0.3 {
            let color = seat_color(runner.seat);
            figures::draw_runner(canvas, at, frame.angle(id, |runner| runner.heading), color);
            let (radius, aura) = if runner.is_target(frame.world) {
                (0.36, color)
            } else {
                (0.3, WHITE)
            };
            let depth = if aura == WHITE { -0.2 } else { 0.05 };
            veils.push((
                at + canvas.ahead.extend(0.0) * depth,
                Veil::Glow(radius, aura.with_alpha(0.8)),
            ));
        }
    }
    for (id, bolt) in frame.world.all::<Bolt>() {
        veils.push((
            frame.at(id).extend(HOVER),
            Veil::Bolt(bolt.velocity.point(), seat_color(bolt.by)),
        ));
    }
    for spark in stage
        .sparks
        .iter()
        .filter(|spark| spark.at.distance(canvas.eye) > 0.35)
    {
        veils.push((
            spark.at,
            Veil::Glow(0.008 + 0.022 * spark.life, spark.color),
        ));
    }
}

fn draw_veils(canvas: &mut Canvas, mut veils: Vec<(Vec3, Veil)>, time: f32) {
    let depth = |at: Vec3| at.truncate().dot(canvas.ahead);
    veils.retain(|(at, _)| canvas.may_see(at.truncate()));
    veils.sort_by(|a, b| depth(b.0).total_cmp(&depth(a.0)));
    for (at, veil) in veils {
        match veil {
            Veil::WayOut(face) => walls::draw_way_out(canvas, face, time),
            Veil::Bolt(velocity, color) => figures::draw_bolt(canvas, at, velocity, color),
            Veil::Glow(radius, color) => canvas.disc(at, radius, color, color.with_alpha(0.0)),
        }
    }
}

fn draw_names(stage: &Stage, canvas: &Canvas, me: &Runner, area: Area) {
    let frame = stage.frame;
    for (id, runner) in stage.runners().filter(|(_, runner)| runner.seat != me.seat) {
        let Some(at) = canvas
            .project(frame.at(id).extend(HOVER + 0.24), area)
            .filter(|&at| area.contains(at))
        else {
            continue;
        };
        if stage.labyrinth.first_wall(me.at, runner.at).is_none() {
            let color = seat_color(runner.seat);
            text(frame.name(runner.seat), 16.0)
                .centered()
                .outlined()
                .draw(at - point(0.0, 24.0));
            for shield in 0..Runner::SHIELDS {
                let pip = Area::new(
                    at.x - 22.0 + f32::from(shield) * 15.0,
                    at.y - 10.0,
                    13.0,
                    5.0,
                );
                rounded(
                    pip,
                    2.0,
                    color.with_alpha(if shield < runner.shields { 1.0 } else { 0.2 }),
                );
            }
        }
    }
}

fn draw_gun(me: &Runner, time: f32, area: Area) {
    let color = seat_color(me.seat);
    let recoil = (me.reload.remaining() as f32 / Runner::RELOAD.remaining() as f32).powi(3);
    let sway =
        point((time * 5.0).sin(), (time * 10.0).sin() * 0.5) * me.velocity.point().length() * 130.0;
    let muzzle = point(area.center().x, area.bottom() - 150.0 + recoil * 22.0) + sway;
    glow(
        muzzle,
        30.0 + 110.0 * recoil,
        mix_colors(color, WHITE, recoil * 0.6).with_alpha(0.35 + recoil * 0.5),
    );
    let plate = |corners: [(f32, f32); 4], color| {
        for side in [-1.0, 1.0] {
            let shade = mix_colors(color, BLACK, 0.12 + side * 0.12);
            polygon(corners.map(|(x, y)| muzzle + point(x * side, y)), shade);
        }
    };
    plate(
        [(14.0, 14.0), (34.0, 46.0), (104.0, 165.0), (30.0, 165.0)],
        Color::from_hex(0x1b1f3a),
    );
    plate(
        [(0.0, 8.0), (13.0, 8.0), (48.0, 165.0), (0.0, 165.0)],
        Color::from_hex(0x3a4270),
    );
    plate(
        [(12.0, -8.0), (19.0, 4.0), (66.0, 165.0), (46.0, 165.0)],
        Color::from_hex(0x7882b8),
    );
    plate(
        [(0.0, 16.0), (3.0, 16.0), (10.0, 165.0), (0.0, 165.0)],
        mix_colors(color, WHITE, recoil),
    );
    ring(
        area.center(),
        9.0 + recoil * 6.0,
        1.5,
        WHITE.with_alpha(0.6),
    );
    circle(area.center(), 1.5, WHITE);
}
