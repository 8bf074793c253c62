//! The scores, the clock, the radar and the way home.

use std::cmp::Reverse;

use instep::view::*;

use super::GOLD;
use crate::rules::{Aircraft, Field, Goal, Referee, Snowball, Snowballs};

const PANEL: Color = Color::new(0.03, 0.09, 0.2, 0.72);
const RADAR: f32 = 160.0;
/// The radar shows at most this far from its middle.
const RADAR_REACH: Fx = fx!(72);

pub(super) fn draw_scores(frame: &Frame<Snowballs>) {
    let Some((_, referee)) = frame.confirmed.single::<Referee>() else {
        return;
    };
    let mut seats: Vec<_> = frame.confirmed.seats().collect();
    seats.sort_by_key(|&seat| Reverse(referee.score(seat)));
    rounded(
        Area::new(16.0, 16.0, 224.0, 58.0 + 28.0 * seats.len() as f32),
        12.0,
        PANEL,
    );
    let seconds = referee.clock.remaining().div_ceil(Snowballs::TICK_RATE);
    let urgency = if seconds <= 10 && !referee.interval {
        GOLD
    } else {
        WHITE
    };
    let label = if referee.interval {
        "NEXT ROUND"
    } else {
        "TIME"
    };
    text(label, 13.0)
        .color(WHITE.with_alpha(0.6))
        .draw(point(30.0, 42.0));
    text(format!("{}:{:02}", seconds / 60, seconds % 60), 26.0)
        .right()
        .color(urgency)
        .draw(point(226.0, 42.0));
    for (row, seat) in seats.into_iter().enumerate() {
        let y = 78.0 + 28.0 * row as f32;
        if frame.seats.contains(&seat) {
            rounded(
                Area::new(22.0, y - 13.0, 212.0, 26.0),
                8.0,
                WHITE.with_alpha(0.14),
            );
        }
        circle(point(37.0, y), 7.0, seat_color(seat));
        text(frame.name(seat), 16.0).draw(point(52.0, y));
        text(referee.score(seat).to_string(), 19.0)
            .right()
            .draw(point(226.0, y));
    }
    if referee.interval {
        let result = referee
            .leader(frame.confirmed)
            .map(|seat| (format!("{} wins", frame.name(seat)), seat_color(seat)));
        let (words, color) = result.unwrap_or(("A draw".into(), WHITE));
        text(words, 72.0)
            .centered()
            .outlined()
            .color(color)
            .draw(CENTER - point(0.0, 150.0));
    }
}

pub(super) fn draw_cockpit(frame: &Frame<Snowballs>, me: &Aircraft, camera: Camera, screen: Area) {
    let radar = Area::new(
        screen.right() - RADAR - 20.0,
        screen.bottom() - RADAR - 20.0,
        RADAR,
        RADAR,
    );
    rounded(
        Area::new(radar.x - 6.0, radar.y - 36.0, RADAR + 12.0, RADAR + 42.0),
        12.0,
        PANEL,
    );
    for (left, label, ready) in [
        (0.0, "MISSILE", !me.reload.is_running()),
        (RADAR / 2.0 + 2.0, "GUST", !me.gust.is_running()),
    ] {
        let lamp = Area::new(radar.x + left, radar.y - 29.0, RADAR / 2.0 - 2.0, 22.0);
        rounded(
            lamp,
            7.0,
            seat_color(me.seat).with_alpha(if ready { 0.9 } else { 0.15 }),
        );
        text(label, 12.0).centered().draw(lamp.center());
    }
    draw_radar(frame, me, radar);
    let goal = camera.to_screen(Goal::of(me.seat).at.point());
    if !screen.contains(goal) {
        let way = (goal - screen.center()).normalize_or_zero();
        let tip = screen.center() + way * 150.0;
        for (size, color) in [(1.0, WHITE), (0.65, seat_color(me.seat))] {
            polygon(
                [point(16.0, 0.0), point(-9.0, 12.0), point(-9.0, -12.0)]
                    .map(|corner| tip + way.rotate(corner * size)),
                color,
            );
        }
    }
}

/// The radar reaches beyond what is predicted, so it reads the confirmed world.
fn draw_radar(frame: &Frame<Snowballs>, me: &Aircraft, area: Area) {
    let fence = Field::of(frame.confirmed).reach();
    let reach = fence.min(RADAR_REACH);
    let centre = me
        .at
        .clamp(Vec2::splat(reach - fence), Vec2::splat(fence - reach));
    let camera = Camera::new(centre.point(), reach.to_f32() * 2.0).within(area);
    let dot = 1.0 / camera.scale();
    fill(area, WHITE.with_alpha(0.08));
    camera.draw(|| {
        for seat in frame.confirmed.seats() {
            ring(
                Goal::of(seat).at.point(),
                Goal::RADIUS.to_f32(),
                dot * 2.0,
                seat_color(seat),
            );
        }
        for (_, snowball) in frame.confirmed.near::<Snowball>(centre, reach * fx!(1.42)) {
            circle(
                snowball.at().point(),
                dot * 1.6,
                if snowball.points > 1 {
                    GOLD
                } else {
                    WHITE.with_alpha(0.7)
                },
            );
        }
        for (_, aircraft) in frame.confirmed.all::<Aircraft>() {
            let (at, nose) = (
                aircraft.at.point(),
                aircraft.heading.direction().point() * dot,
            );
            polygon(
                [point(7.0, 0.0), point(-4.0, 4.5), point(-4.0, -4.5)]
                    .map(|corner| at + nose.rotate(corner)),
                seat_color(aircraft.seat),
            );
        }
    });
}
