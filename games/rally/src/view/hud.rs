//! One driver's instruments: place, laps and times, the map, the rev counter and announcements.

use std::f32::consts::PI;

use instep::physics3d::Track;
use instep::view::*;

use super::boards::{PANEL, clock, title};
use super::cars::Shown;
use super::theme::{AMBER, CHALK, FLAME, ICE, INK, MINT};
use crate::rules::{Car, Cue, Rally, Referee, Stage, Times};

const MARGIN: f32 = 22.0;
const NOTICE_SECONDS: f32 = 2.4;
const MAP_POINTS: usize = 120;

struct Notice {
    headline: String,
    detail: String,
    color: Color,
    since: f32,
}

#[derive(Default)]
pub struct Hud {
    notice: Option<Notice>,
    /// As they were before the last sector, to tell how much that gained.
    earlier: Times,
}

/// What the instruments show.
pub struct Readings<'a> {
    pub own: &'a Shown<'a>,
    pub cars: &'a [Shown<'a>],
    pub referee: &'a Referee,
    pub track: &'a Track,
    /// From 1.
    pub place: usize,
}

impl Hud {
    /// Takes the confirmed cues of `car`, so no time that it shows is taken back.
    pub fn announce(&mut self, cue: &Cue, car: &Car, frame: &Frame<'_, Rally>) {
        let against = |ticks: u32, best: Option<u32>| match best {
            Some(best) => format!(
                "{}   {:+.2}",
                clock(ticks),
                (ticks as f32 - best as f32) / Rally::TICK_RATE as f32
            ),
            None => clock(ticks),
        };
        let (headline, detail, is_best) = match *cue {
            Cue::Sector {
                index,
                ticks,
                is_best,
            } => {
                let best = self.earlier.best_sectors[usize::from(index)];
                (
                    String::new(),
                    format!("Sector {}   {}", index + 1, against(ticks, best)),
                    is_best,
                )
            }
            Cue::Lap { ticks, is_best } => {
                let is_last = car.laps + 1 == frame.world.settings().laps;
                let headline = if is_last {
                    "FINAL LAP".into()
                } else {
                    format!("LAP {}", car.laps + 1)
                };
                (headline, against(ticks, self.earlier.best_lap), is_best)
            }
            Cue::Finish => (
                "FINISH".into(),
                car.times.finished.map(clock).unwrap_or_default(),
                false,
            ),
            _ => return,
        };
        let color = if is_best { MINT } else { CHALK };
        self.notice = Some(Notice {
            headline,
            detail,
            color,
            since: frame.time,
        });
        self.earlier = car.times;
    }

    pub fn draw(&self, frame: &Frame<'_, Rally>, readings: &Readings<'_>, area: Area) {
        let Readings {
            own,
            cars,
            referee,
            track,
            place,
        } = *readings;
        let (laps, corner) = (frame.world.settings().laps, area.point() + MARGIN);
        let number = text(place.to_string(), 84.0).color(AMBER).outlined();
        let beside = corner + point(number.width() + 8.0, 0.0);
        number.draw(corner + point(0.0, 34.0));
        text(format!("/ {}", cars.len()), 28.0)
            .outlined()
            .draw(beside + point(0.0, 18.0));
        text(format!("LAP {}/{laps}", (own.car.laps + 1).min(laps)), 28.0)
            .outlined()
            .draw(beside + point(0.0, 52.0));
        times(
            &own.car.times,
            referee,
            point(area.right() - MARGIN, corner.y),
        );
        if area.h >= HEIGHT {
            map(
                readings,
                Area::new(
                    area.right() - MARGIN - 176.0,
                    corner.y + 150.0,
                    160.0,
                    140.0,
                ),
            );
        }
        rev_counter(
            frame,
            own,
            point(area.right(), area.bottom()) - 72.0 - MARGIN,
        );

        let middle = area.center() - point(0.0, area.h * 0.25);
        let shout = |words: &str, size, color, down| {
            text(words, size)
                .color(color)
                .centered()
                .outlined()
                .draw(middle + point(0.0, down))
        };
        match (
            &referee.stage,
            self.notice
                .as_ref()
                .filter(|it| frame.time - it.since < NOTICE_SECONDS),
        ) {
            (Stage::Countdown(timer), _) => {
                let seconds = timer.remaining() as f32 / Rally::TICK_RATE as f32;
                match seconds.ceil() {
                    count @ ..=3.0 => shout(
                        &count.to_string(),
                        130.0,
                        AMBER,
                        -30.0 * (1.0 + seconds - count).powi(8),
                    ),
                    _ => shout(&title(track), 64.0, CHALK, -0.15 * area.h),
                }
            }
            _ if referee.clock < Rally::TICK_RATE => shout("GO!", 130.0, MINT, 0.0),
            _ if own.car.is_wrong_way(track) => shout("WRONG WAY", 64.0, FLAME, 0.0),
            (_, Some(notice)) => {
                shout(&notice.headline, 64.0, AMBER, -12.0);
                shout(&notice.detail, 28.0, notice.color, 40.0);
            }
            _ => {}
        }
    }
}

/// This lap's clock and sectors, and the laps before, down from a top right `corner`.
fn times(times: &Times, referee: &Referee, corner: Point) {
    const WIDE: f32 = 192.0;
    let left = corner.x - WIDE;
    rounded(Area::new(left, corner.y, WIDE, 128.0), 10.0, PANEL);
    let running = times
        .finished
        .unwrap_or(referee.clock)
        .saturating_sub(times.lap_began);
    text(clock(running), 38.0).draw(point(left + 26.0, corner.y + 25.0));
    for (index, (sector, best)) in (0_u8..).zip(times.sectors.iter().zip(times.best_sectors)) {
        let cell = Area::new(
            left + 9.0 + 59.0 * f32::from(index),
            corner.y + 51.0,
            56.0,
            22.0,
        );
        let Some(ticks) = *sector else {
            rounded(cell, 4.0, CHALK.with_alpha(0.15));
            continue;
        };
        rounded(cell, 4.0, if Some(ticks) == best { MINT } else { AMBER });
        text(
            format!("{:.2}", ticks as f32 / Rally::TICK_RATE as f32),
            16.0,
        )
        .color(INK)
        .centered()
        .draw(cell.center());
    }
    let last = match referee.stage {
        Stage::Racing(Some(grace)) if times.finished.is_none() => {
            ("Ends in", Some(grace.remaining()), FLAME)
        }
        _ => ("Last", times.last_lap, CHALK),
    };
    for ((label, ticks, color), down) in [(last, 90.0), (("Best", times.best_lap, MINT), 111.0)] {
        text(label, 16.0)
            .color(LIGHTGRAY)
            .draw(point(left + 12.0, corner.y + down));
        text(ticks.map_or("-".into(), clock), 18.0)
            .color(color)
            .right()
            .draw(corner + point(-12.0, down));
    }
}

fn map(readings: &Readings<'_>, area: Area) {
    let nodes = readings.track.nodes();
    let line = Vec::from_iter((0..=MAP_POINTS).map(|at| {
        nodes[at * nodes.len() / MAP_POINTS % nodes.len()]
            .centre
            .xy()
            .point()
    }));
    let [low, high] = line
        .iter()
        .fold([Point::MAX, Point::MIN], |[low, high], &at| {
            [low.min(at), high.max(at)]
        });
    let height = ((high - low) * area.h / area.size()).max_element();
    let camera = Camera::new(low.midpoint(high), height).within(area);
    for (radius, color) in [(4.5, INK), (2.2, CHALK)] {
        line.windows(2).for_each(|ends| {
            capsule(
                camera.to_screen(ends[0]),
                camera.to_screen(ends[1]),
                radius,
                color,
            )
        });
    }
    circle(camera.to_screen(line[0]), 4.5, FLAME);
    let rivals = readings.cars.iter().map(|car| (car, 4.0, INK));
    for (shown, radius, rim) in rivals.chain([(readings.own, 6.0, WHITE)]) {
        let at = camera.to_screen(shown.at.truncate());
        circle(at, radius + 2.0, rim);
        circle(at, radius, seat_color(shown.car.seat));
    }
}

/// The speed and the gear, inside the revs. Its rim shows the charge of a drift, and a boost.
fn rev_counter(frame: &Frame<'_, Rally>, own: &Shown<'_>, middle: Point) {
    const MARKS: u8 = 28;
    let (car, engine) = (own.car, frame.world.assets().tuning.engine.as_ref());
    let revs = engine.map_or(0.0, |it| car.vehicle.rpm.to_f32() / it.redline.to_f32());
    circle(middle, 72.0, PANEL);
    let charge = [ICE, FLAME]
        .get(usize::from(car.charge_level()).wrapping_sub(1))
        .copied();
    if let Some(color) = charge.or(car.is_boosting().then_some(AMBER)) {
        ring(middle, 75.0, 6.0, color);
    }
    for share in (0..MARKS).map(|mark| f32::from(mark) / f32::from(MARKS - 1)) {
        let (way, color) = (
            Point::from_angle(PI * (0.75 + 1.5 * share)),
            if share > 0.85 { FLAME } else { CHALK },
        );
        line(
            middle + way * 55.0,
            middle + way * 66.0,
            6.0,
            color.with_alpha(if share <= revs { 1.0 } else { 0.18 }),
        );
    }
    text(format!("{:.0}", own.velocity.length() * 3.6), 44.0)
        .centered()
        .draw(middle - point(0.0, 8.0));
    text("km/h", 16.0)
        .color(LIGHTGRAY)
        .centered()
        .draw(middle + point(0.0, 21.0));
    let gear = if car.vehicle.gear < 0 {
        "R".into()
    } else {
        car.vehicle.gear.to_string()
    };
    text(gear, 28.0)
        .color(AMBER)
        .centered()
        .draw(middle + point(0.0, 50.0));
}
