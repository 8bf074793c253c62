//! One driver's instruments: place, lap, times, map, speed, boost and announcements.

use std::f32::consts::PI;

use instep::view::*;

use super::boards::{self, PANEL, ordinal, time};
use super::figures;
use super::palette::{CHALK, FLAME, ICE, INK, SUNSHINE};
use crate::rules::{self, Car, Charge, Cue, Racer, Referee, Stage, Track};

const MARGIN: f32 = 24.0;
const NOTICE_SECONDS: f32 = 2.2;
const MAP_SIZE: f32 = 150.0;

#[derive(Default)]
pub struct Hud {
    /// A headline and a line under it, and when they came.
    notice: Option<(String, String, f32)>,
}

impl Hud {
    /// Laps and the finish come here only when they are certain.
    pub fn announce(&mut self, cue: Cue, car: &Car, frame: &Frame<'_, Racer>) {
        let Some((_, track)) = rules::race(frame.confirmed) else {
            return;
        };
        let lap = car.progress.laps(track) + 1;
        let (headline, detail) = match cue {
            Cue::Checkpoint(ticks) => (String::new(), format!("Checkpoint  {}", time(ticks))),
            Cue::Lap(ticks) if lap == usize::from(frame.world.settings().laps) => {
                ("FINAL LAP".into(), time(ticks))
            }
            Cue::Lap(ticks) => (format!("LAP {lap}"), time(ticks)),
            Cue::Finish => ("FINISH".into(), ordinal(boards::place(frame, car.seat))),
            _ => return,
        };
        self.notice = Some((headline, detail, frame.time));
    }

    pub fn draw(&self, frame: &Frame<'_, Racer>, car: &Car, track: &Track, area: Area) {
        let Some((referee, _)) = rules::race(frame.world) else {
            return;
        };
        if matches!(referee.stage, Stage::Results(..)) {
            return;
        }
        let (left, right) = (
            area.point() + MARGIN,
            point(area.right() - MARGIN, area.y + MARGIN),
        );
        let laps = usize::from(frame.world.settings().laps);
        let lap = (car.progress.laps(track) + 1).min(laps);
        text(ordinal(boards::place(frame, car.seat)), 72.0)
            .color(SUNSHINE)
            .outlined()
            .draw(left + point(0.0, 32.0));
        text(format!("LAP {lap}/{laps}"), 28.0)
            .outlined()
            .draw(left + point(4.0, 84.0));
        times(frame, car, referee, right);
        if area.h >= HEIGHT {
            boards::standings(frame, car.seat, left + point(0.0, 112.0));
            map(
                frame,
                car.seat,
                track,
                right + point(-MAP_SIZE / 2.0, 100.0 + MAP_SIZE / 2.0),
            );
        }
        dial(car, point(area.right(), area.bottom()) - point(104.0, 88.0));

        let middle = area.center() - point(0.0, area.h * 0.24);
        let against = track
            .node_at(car.progress.distance)
            .forward
            .dot(car.body.angle.direction())
            < fx!(-0.4);
        if let Some((headline, detail, _)) = self
            .notice
            .as_ref()
            .filter(|it| frame.time - it.2 < NOTICE_SECONDS)
        {
            text(headline, 76.0)
                .color(SUNSHINE)
                .centered()
                .outlined()
                .draw(middle);
            text(detail, 30.0)
                .centered()
                .outlined()
                .draw(middle + point(0.0, 58.0));
        } else if against && frame.time.fract() < 0.7 {
            text("WRONG WAY", 60.0)
                .color(RED)
                .centered()
                .outlined()
                .draw(middle);
        }
        countdown(referee, track, middle);
    }
}

fn times(frame: &Frame<'_, Racer>, car: &Car, referee: &Referee, corner: Point) {
    let line = |words: String, size: f32, color: Color, down: f32| {
        text(words, size)
            .color(color)
            .right()
            .outlined()
            .draw(corner + point(0.0, down));
    };
    line(
        time(car.progress.finished.unwrap_or(referee.clock)),
        38.0,
        CHALK,
        20.0,
    );
    if let Some(best) = car.progress.best_lap {
        line(format!("Best lap {}", time(best)), 20.0, CHALK, 54.0);
    }
    if let Stage::Racing(Some(grace)) = referee.stage {
        line(
            format!(
                "Race ends in {}",
                grace.remaining().div_ceil(Racer::TICK_RATE)
            ),
            20.0,
            FLAME,
            80.0,
        );
    } else if let Some((_, _, ghost)) = figures::ghost(frame, referee.track) {
        let lead = (car.progress.distance - ghost.progress.distance).to_f32();
        line(
            format!("Ghost {lead:+.0} m"),
            20.0,
            if lead < 0.0 { FLAME } else { ICE },
            80.0,
        );
    }
}

fn countdown(referee: &Referee, track: &Track, middle: Point) {
    let rate = Racer::TICK_RATE;
    let (lit, color) = match referee.stage {
        Stage::Countdown(timer) => (4_u32.saturating_sub(timer.remaining().div_ceil(rate)), RED),
        _ if referee.clock < rate => (3, GREEN),
        _ => return,
    };
    rounded(
        Area::new(middle.x - 130.0, middle.y - 86.0, 260.0, 92.0),
        24.0,
        PANEL,
    );
    for lamp in 0..3 {
        let at = middle + point((lamp as f32 - 1.0) * 80.0, -40.0);
        circle(at, 31.0, if lamp < lit { color } else { INK });
        if lamp < lit {
            glow(at, 70.0, Color { a: 0.6, ..color });
        }
    }
    let words = if color == GREEN { "GO!" } else { &track.name };
    text(words, 56.0)
        .centered()
        .outlined()
        .draw(middle + point(0.0, 46.0));
}

fn map(frame: &Frame<'_, Racer>, own: Seat, track: &Track, center: Point) {
    let places = track.nodes.iter().step_by(3).map(|node| node.at.point());
    let (low, high) = (
        places.clone().fold(Point::MAX, Point::min),
        places.clone().fold(Point::MIN, Point::max),
    );
    let scale = MAP_SIZE / (high - low).max_element();
    let shown = |at: Point| center + (at - low.midpoint(high)) * point(scale, -scale);
    for (radius, color) in [(5.5, INK), (3.0, CHALK)] {
        for (from, to) in places.clone().zip(places.clone().cycle().skip(1)) {
            capsule(shown(from), shown(to), radius, color);
        }
    }
    let [left, right] = [1, -1].map(|side| shown(track.nodes[0].beside(fx!(16) * side).point()));
    line(left, right, 3.0, FLAME);
    let mut cars: Vec<_> = frame.world.all::<Car>().collect();
    cars.sort_by_key(|(_, car)| car.seat == own);
    for (id, car) in cars {
        let radius = if car.seat == own { 6.5 } else { 4.5 };
        circle(
            shown(frame.at(id)),
            radius + 2.0,
            if car.seat == own { WHITE } else { INK },
        );
        circle(shown(frame.at(id)), radius, seat_color(car.seat));
    }
}

/// The speed, inside an arc that shows the boost tank.
fn dial(car: &Car, center: Point) {
    const STEPS: u8 = 20;
    let rim = match car.drive.charge() {
        Charge::None => PANEL,
        Charge::Warm => ICE,
        Charge::Hot => FLAME,
    };
    circle(center, 72.0, PANEL);
    ring(center, 72.0, 4.0, rim);
    for step in 0..STEPS {
        let share = (f32::from(step) + 0.5) / f32::from(STEPS);
        let way = Point::from_angle(PI * (0.8 + 1.4 * share));
        let full = if car.drive.is_boosting() {
            SUNSHINE
        } else {
            mix_colors(ICE, FLAME, share)
        };
        let color = if share < car.drive.tank().to_f32() {
            full
        } else {
            Color { a: 0.15, ..CHALK }
        };
        line(center + way * 52.0, center + way * 65.0, 9.0, color);
    }
    let speed = car.body.velocity.length().to_f32() * 3.6;
    text(format!("{speed:.0}"), 44.0)
        .centered()
        .draw(center - point(0.0, 4.0));
    text("km/h", 16.0)
        .centered()
        .draw(center + point(0.0, 28.0));
    text("BOOST", 13.0)
        .color(ICE)
        .centered()
        .draw(center + point(0.0, 52.0));
}
