//! The labyrinth from above: over the whole screen, or in a corner of it.

use instep::view::*;

use super::{NO_ENTRY, Stage, WAY_OUT};
use crate::rules::{Bolt, Cell, Runner, Side, Wall};

const GROUND: Color = Color::from_hex(0x0b0c1e);
/// A labyrinth of more cells a side than this scrolls.
const MOST_CELLS: f32 = 20.0;
const MINIMAP: f32 = 190.0;

pub(super) fn draw(stage: &Stage, area: Area) {
    let size = stage.labyrinth.size() as f32;
    let whole = (Point::splat(size / 2.0), size + 1.5);
    let (centre, cells) = stage
        .me
        .filter(|_| size > MOST_CELLS)
        .map_or(whole, |me| (stage.frame.at(me), MOST_CELLS));
    gradient(area, Color::from_hex(0x05040f), Color::from_hex(0x1c1038));
    let camera = Camera::new(centre, cells * (area.h / area.w).max(1.0)).within(area);
    camera.draw(|| draw_map(stage, camera.visible()));
    for (id, runner) in stage.runners().filter(|_| camera.scale() > 25.0) {
        let at = camera.to_screen(stage.frame.at(id)) - point(0.0, 20.0);
        if area.contains(at) {
            text(stage.frame.name(runner.seat), 12.0)
                .centered()
                .outlined()
                .draw(at);
        }
    }
}

/// Draws what is round the runner, turned so that ahead is up.
pub(super) fn draw_minimap(stage: &Stage, screen: Area) {
    let Some(me) = stage.me else { return };
    let area = Area::new(
        screen.right() - MINIMAP - 20.0,
        screen.bottom() - MINIMAP - 20.0,
        MINIMAP,
        MINIMAP,
    );
    let turn = stage
        .frame
        .angle(me, |runner| runner.heading - Angle::QUARTER);
    let camera = Camera::new(stage.frame.at(me), 10.0)
        .rotated(turn)
        .within(area);
    fill(area, BLACK.with_alpha(0.75));
    camera.draw(|| draw_map(stage, camera.visible()));
    outline(area, 1.5, WHITE.with_alpha(0.3));
}

fn draw_map(stage: &Stage, visible: Area) {
    let (frame, size) = (stage.frame, stage.labyrinth.size() as f32);
    fill(Area::new(0.0, 0.0, size, size), GROUND);
    let shows = |cell: &Cell| Area::new(cell.x as f32, cell.y as f32, 1.0, 1.0).overlaps(&visible);
    for cell in stage.labyrinth.cells().filter(shows) {
        Side::ALL
            .into_iter()
            .for_each(|side| draw_wall(stage, cell, side));
    }
    for (id, bolt) in frame.world.all::<Bolt>() {
        let (at, color) = (frame.at(id), seat_color(bolt.by));
        glow(at, 0.45, color.with_alpha(0.5));
        capsule(
            at - bolt.velocity.point() * 1.5,
            at,
            0.05,
            mix_colors(color, WHITE, 0.6),
        );
    }
    for (id, runner) in stage.runners() {
        draw_runner(stage, id, runner);
    }
    for spark in stage
        .sparks
        .iter()
        .filter(|spark| visible.contains(spark.at.truncate()))
    {
        circle(spark.at.truncate(), 0.06 * spark.life, spark.color);
    }
}

/// Each cell draws its own half of a wall.
fn draw_wall(stage: &Stage, cell: Cell, side: Side) {
    let (centre, outward) = (cell.centre().point(), side.heading().direction().point());
    let band = |depth: f32, color: Color| {
        let middle = centre + outward * (0.5 - depth / 2.0);
        line(
            middle - outward.perp() / 2.0,
            middle + outward.perp() / 2.0,
            depth,
            color,
        );
    };
    match stage.labyrinth.wall(cell, side) {
        Wall::Open => band(0.012, WHITE.with_alpha(0.05)),
        Wall::Solid => {
            band(0.13, stage.neon(centre).with_alpha(0.14));
            band(0.04, stage.neon(centre));
        }
        Wall::NoEntry => band(0.05, NO_ENTRY),
        Wall::WayOut => {
            let (tip, foot) = (centre + outward * 0.47, centre + outward * 0.29);
            polygon(
                [
                    tip,
                    foot + outward.perp() * 0.16,
                    foot - outward.perp() * 0.16,
                ],
                WAY_OUT,
            );
        }
    }
}

fn draw_runner(stage: &Stage, id: Id<Runner>, runner: &Runner) {
    let (at, ahead) = (
        stage.frame.at(id),
        Point::from_angle(stage.frame.angle(id, |runner| runner.heading)),
    );
    let color = seat_color(runner.seat).with_alpha(if runner.is_target(stage.frame.world) {
        1.0
    } else {
        0.45
    });
    glow(at, 0.7, color.with_alpha(0.35));
    circle(at, Runner::RADIUS.to_f32(), color);
    circle(at + ahead * 0.13, 0.14, WHITE);
    circle(at + ahead * 0.19, 0.07, BLACK);
    if stage.me == Some(id) {
        ring(at, 0.38, 0.05, WHITE);
    }
}
