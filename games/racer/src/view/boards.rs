//! Names, standings and results. Places come from the confirmed world, so none is taken back.

use instep::view::*;

use super::eye::Eye;
use super::palette::{CHALK, SUNSHINE};
use crate::rules::{self, Car, Racer, Stage, Standing};

pub const PANEL: Color = Color::new(0.05, 0.06, 0.12, 0.62);
/// Rivals are named between these distances.
const TAG_RANGE: std::ops::Range<f32> = 9.0..45.0;

pub fn time(ticks: u32) -> String {
    let hundredths = u64::from(ticks) * 100 / u64::from(Racer::TICK_RATE);
    format!(
        "{}:{:02}.{:02}",
        hundredths / 6000,
        hundredths / 100 % 60,
        hundredths % 100
    )
}

pub fn ordinal(place: usize) -> String {
    let ending = ["st", "nd", "rd"]
        .get(place.wrapping_sub(1))
        .unwrap_or(&"th");
    format!("{place}{ending}")
}

/// Counted from 1. A car that is not confirmed yet is last.
pub fn place(frame: &Frame<'_, Racer>, seat: Seat) -> usize {
    1 + rules::standings(frame.confirmed)
        .iter()
        .take_while(|standing| standing.seat != seat)
        .count()
}

/// Names the nearest rivals, and leaves out a name that would cover another.
pub fn name_tags(frame: &Frame<'_, Racer>, own: Seat, eye: &Eye, area: Area) {
    let rivals = frame.world.all::<Car>().filter(|(_, car)| car.seat != own);
    let shown = rivals
        .filter_map(|(id, car)| Some((eye.project(frame.at(id).extend(2.2), area)?, car.seat)));
    let mut shown: Vec<_> = shown
        .filter(|((_, distance), _)| TAG_RANGE.contains(distance))
        .collect();
    shown.sort_by(|((_, a), _), ((_, b), _)| a.total_cmp(b));
    let mut taken: Vec<Area> = Vec::new();
    for ((at, _), seat) in shown {
        let tag = text(frame.name(seat), 16.0)
            .color(seat_color(seat))
            .centered()
            .outlined();
        let room = Area::new(at.x - tag.width() / 2.0, at.y - 8.0, tag.width(), 16.0);
        if !taken.iter().any(|other| other.overlaps(&room)) {
            tag.draw(at);
            taken.push(room);
        }
    }
}

pub fn standings(frame: &Frame<'_, Racer>, own: Seat, corner: Point) {
    let order = rules::standings(frame.confirmed);
    for (index, Standing { seat, .. }) in order.iter().enumerate().filter(|_| order.len() > 1) {
        let at = corner + point(0.0, 27.0 * index as f32);
        let color = match frame.confirmed.presence(*seat) {
            Presence::Playing if *seat == own => SUNSHINE,
            Presence::Playing => CHALK,
            _ => GRAY,
        };
        rounded(Area::new(at.x, at.y, 180.0, 24.0), 6.0, PANEL);
        rounded(
            Area::new(at.x + 26.0, at.y + 5.0, 6.0, 14.0),
            2.0,
            seat_color(*seat),
        );
        text((index + 1).to_string(), 17.0)
            .color(color)
            .centered()
            .draw(at + point(14.0, 12.0));
        text(frame.name(*seat), 17.0)
            .color(color)
            .draw(at + point(40.0, 12.0));
    }
}

pub fn results(frame: &Frame<'_, Racer>) {
    let Some((referee, track)) = rules::race(frame.confirmed) else {
        return;
    };
    let Stage::Results(timer, order) = &referee.stage else {
        return;
    };
    let height = 190.0 + 44.0 * order.len() as f32;
    let top = (HEIGHT - height) / 2.0;
    rounded(
        Area::new(CENTER.x - 330.0, top, 660.0, height),
        18.0,
        Color { a: 0.85, ..PANEL },
    );
    text(&track.name, 48.0)
        .color(SUNSHINE)
        .centered()
        .draw(point(CENTER.x, top + 48.0));
    let row = |cells: [String; 4], size: f32, color: Color, y: f32| {
        let [place, name, total, best] = cells.map(|cell| text(cell, size).color(color));
        place.draw(point(CENTER.x - 295.0, y));
        name.draw(point(CENTER.x - 200.0, y));
        total.right().draw(point(CENTER.x + 150.0, y));
        best.right().draw(point(CENTER.x + 295.0, y));
    };
    row(
        ["", "", "Time", "Best lap"].map(String::from),
        18.0,
        LIGHTGRAY,
        top + 102.0,
    );
    for (index, Standing { seat, progress }) in order.iter().enumerate() {
        let y = top + 138.0 + 44.0 * index as f32;
        let [total, best] =
            [progress.finished, progress.best_lap].map(|ticks| ticks.map_or("-".into(), time));
        let color = if frame.seats.contains(seat) {
            SUNSHINE
        } else {
            CHALK
        };
        circle(point(CENTER.x - 222.0, y), 9.0, seat_color(*seat));
        row(
            [ordinal(index + 1), frame.name(*seat), total, best],
            27.0,
            color,
            y,
        );
    }
    let next = format!(
        "Next race in {}",
        timer.remaining().div_ceil(Racer::TICK_RATE)
    );
    text(next, 20.0)
        .color(LIGHTGRAY)
        .centered()
        .draw(point(CENTER.x, top + height - 32.0));
}
