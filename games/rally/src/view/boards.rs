//! Names, standings and results. They come from the confirmed world, so no place is taken back.

use instep::physics3d::Track;
use instep::view::*;

use super::cars::Shown;
use super::eye::Eye;
use super::theme::{AMBER, CHALK, INK, MINT};
use crate::rules::{Rally, Standing};

pub const PANEL: Color = Color::new(0.06, 0.07, 0.1, 0.6);
const NAMED_WITHIN: f32 = 45.0;
const MOST_NAMED: usize = 4;

/// As in 1:07.25.
pub fn clock(ticks: u32) -> String {
    let (seconds, part) = (ticks / Rally::TICK_RATE, ticks % Rally::TICK_RATE);
    format!(
        "{}:{:02}.{:02}",
        seconds / 60,
        seconds % 60,
        part * 100 / Rally::TICK_RATE
    )
}

pub fn title(track: &Track) -> String {
    track.name().replace(['-', '_'], " ").to_uppercase()
}

/// Names the nearest rivals ahead, where one name does not cover another.
pub fn name_tags(frame: &Frame<'_, Rally>, cars: &[Shown<'_>], own: Seat, eye: &Eye, area: Area) {
    let rivals = cars.iter().filter(|it| it.car.seat != own);
    let mut seen = Vec::from_iter(
        rivals.filter_map(|it| Some((eye.project(it.at + Vec3::Z * 1.5, area)?, it.car.seat))),
    );
    seen.retain(|((_, depth), _)| (8.0..NAMED_WITHIN).contains(depth));
    seen.sort_by(|a, b| a.0.1.total_cmp(&b.0.1));
    seen.truncate(MOST_NAMED);
    for (index, &((at, _), seat)) in seen.iter().enumerate() {
        let is_apart = |other: Point| (other - at).abs().cmpgt(point(80.0, 16.0)).any();
        if seen[..index].iter().all(|((other, _), _)| is_apart(*other)) {
            text(frame.name(seat), 18.0)
                .color(mix_colors(seat_color(seat), WHITE, 0.45))
                .centered()
                .outlined()
                .draw(at);
        }
    }
}

/// Down the left side, with how far each is ahead of `own` or behind.
pub fn standings(frame: &Frame<'_, Rally>, order: &[Standing], own: Seat, corner: Point) {
    let here = order
        .iter()
        .find(|it| it.seat == own)
        .map_or(Fx::ZERO, |it| it.distance);
    for (place, standing) in (1_u8..).zip(order) {
        let row = Area::new(
            corner.x,
            corner.y + 23.0 * f32::from(place - 1),
            214.0,
            21.0,
        );
        let (ground, ink) = match frame.confirmed.presence(standing.seat) {
            _ if standing.seat == own => (CHALK, INK),
            Presence::Playing => (PANEL, CHALK),
            _ => (PANEL, GRAY),
        };
        let gap = match standing.times.finished {
            Some(ticks) => clock(ticks),
            None if standing.seat == own => String::new(),
            None => format!("{:+} m", (standing.distance - here).to_int()),
        };
        let (cell, at) = (
            |words: String| text(words, 16.0).color(ink),
            |x: f32| point(row.x + x, row.center().y),
        );
        rounded(row, 4.0, ground);
        fill(
            Area::new(row.x + 28.0, row.y, 4.0, row.h),
            seat_color(standing.seat),
        );
        cell(place.to_string()).right().draw(at(23.0));
        cell(frame.name(standing.seat).chars().take(11).collect()).draw(at(38.0));
        cell(gap).right().draw(at(208.0));
    }
}

pub fn results(frame: &Frame<'_, Rally>, track: &Track, order: &[Standing], wait: Timer) {
    const ROW: f32 = 38.0;
    let size = point(700.0, 165.0 + ROW * order.len() as f32);
    let board = Area::new(CENTER.x - size.x / 2.0, 48.0, size.x, size.y);
    rounded(board, 16.0, PANEL.with_alpha(0.82));
    text(title(track), 44.0)
        .color(AMBER)
        .draw(board.point() + point(32.0, 48.0));
    for (heading, x) in [("Time", 520.0), ("Best lap", 668.0)] {
        text(heading, 18.0)
            .color(LIGHTGRAY)
            .right()
            .draw(board.point() + point(x, 84.0));
    }
    let quickest = order.iter().filter_map(|it| it.times.best_lap).min();
    for (place, Standing { seat, times, .. }) in (1_u8..).zip(order) {
        let at = |x: f32| board.point() + point(x, 82.0 + ROW * f32::from(place));
        let cell = |words: String| {
            text(words, 28.0).color(if frame.seats.contains(seat) {
                AMBER
            } else {
                CHALK
            })
        };
        cell(place.to_string()).right().draw(at(64.0));
        circle(at(90.0), 8.0, seat_color(*seat));
        cell(frame.name(*seat)).draw(at(112.0));
        cell(times.finished.map_or("-".into(), clock))
            .right()
            .draw(at(520.0));
        if let Some(best) = times.best_lap {
            cell(clock(best))
                .color(if Some(best) == quickest { MINT } else { CHALK })
                .right()
                .draw(at(668.0));
        }
    }
    let next = format!(
        "Next race in {}",
        wait.remaining().div_ceil(Rally::TICK_RATE)
    );
    text(next, 18.0)
        .color(LIGHTGRAY)
        .centered()
        .draw(point(CENTER.x, board.bottom() - 28.0));
}
