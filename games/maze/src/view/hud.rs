//! Shields, scores, and who has downed whom.

use std::cmp::Reverse;
use std::collections::{BTreeMap, VecDeque};

use instep::view::*;

use super::NO_ENTRY;
use crate::rules::{Maze, Runner};

const TOP_SCORES: usize = 8;
const NEWS_LINES: usize = 4;
const NEWS_SECONDS: f32 = 5.0;
const FLASH_SECONDS: f32 = 0.35;
const PANEL: Color = Color::new(0.02, 0.02, 0.07, 0.62);

struct Downing {
    names: [(String, Color); 2],
    time: f32,
}

#[derive(Default)]
pub(super) struct Hud {
    news: VecDeque<Downing>,
    last_hurt: BTreeMap<Seat, f32>,
    last_struck: BTreeMap<Seat, f32>,
}

impl Hud {
    pub fn note_hit(&mut self, victim: Seat, by: Seat, frame: &Frame<Maze>) {
        self.last_hurt.insert(victim, frame.time);
        self.last_struck.insert(by, frame.time);
    }

    pub fn announce(&mut self, victim: Seat, by: Seat, frame: &Frame<Maze>) {
        let names = [by, victim].map(|seat| (frame.name(seat), seat_color(seat)));
        self.news.push_front(Downing {
            names,
            time: frame.time,
        });
        self.news.truncate(NEWS_LINES);
    }

    pub fn draw_status(&self, me: &Runner, frame: &Frame<Maze>, area: Area) {
        let fading = |times: &BTreeMap<Seat, f32>| {
            times.get(&me.seat).map_or(0.0, |time| {
                (1.0 - (frame.time - time) / FLASH_SECONDS).max(0.0)
            })
        };
        let (pain, clear) = (
            NO_ENTRY.with_alpha(0.6 * fading(&self.last_hurt)),
            NO_ENTRY.with_alpha(0.0),
        );
        gradient(
            Area {
                h: area.h / 3.0,
                ..area
            },
            pain,
            clear,
        );
        gradient(
            Area {
                y: area.bottom() - area.h / 3.0,
                h: area.h / 3.0,
                ..area
            },
            clear,
            pain,
        );
        for corner in [
            point(1.0, 1.0),
            point(1.0, -1.0),
            point(-1.0, 1.0),
            point(-1.0, -1.0),
        ] {
            line(
                area.center() + corner * 10.0,
                area.center() + corner * 19.0,
                3.0,
                WHITE.with_alpha(fading(&self.last_struck)),
            );
        }
        for shield in 0..Runner::SHIELDS {
            let pip = Area::new(
                area.right() - 210.0 + f32::from(shield) * 65.0,
                area.bottom() - 234.0,
                60.0,
                14.0,
            );
            rounded(
                pip,
                4.0,
                if shield < me.shields {
                    seat_color(me.seat)
                } else {
                    PANEL
                },
            );
        }
        if me.shields == 0 {
            let seconds = me.respawn.remaining() / Maze::TICK_RATE + 1;
            text(format!("Back in {seconds}"), 44.0)
                .centered()
                .outlined()
                .draw(area.center());
        }
    }

    pub fn draw_scores(&self, frame: &Frame<Maze>) {
        let mut ranking: Vec<_> = frame
            .confirmed
            .all::<Runner>()
            .map(|(_, runner)| runner)
            .collect();
        ranking.sort_by_key(|runner| (Reverse(runner.score), runner.falls, runner.seat));
        let shown = (1..)
            .zip(&ranking)
            .filter(|&(place, runner)| place <= TOP_SCORES || frame.seats.contains(&runner.seat));
        let rows: Vec<_> = shown.collect();
        rounded(
            Area::new(16.0, 16.0, 224.0, 42.0 + 24.0 * rows.len() as f32),
            10.0,
            PANEL,
        );
        text(format!("{} IN THE MAZE", ranking.len()), 13.0)
            .color(WHITE.with_alpha(0.55))
            .draw(point(30.0, 35.0));
        for (row, (place, runner)) in rows.into_iter().enumerate() {
            let y = 60.0 + 24.0 * row as f32;
            if frame.seats.contains(&runner.seat) {
                rounded(
                    Area::new(22.0, y - 11.0, 212.0, 22.0),
                    6.0,
                    WHITE.with_alpha(0.14),
                );
            }
            let alpha = if frame.confirmed.presence(runner.seat) == Presence::Playing {
                1.0
            } else {
                0.35
            };
            text(place.to_string(), 13.0)
                .right()
                .color(WHITE.with_alpha(0.55))
                .draw(point(46.0, y));
            text(frame.name(runner.seat), 15.0)
                .color(seat_color(runner.seat).with_alpha(alpha))
                .draw(point(56.0, y));
            text(runner.score.to_string(), 16.0)
                .right()
                .draw(point(226.0, y));
        }
        self.draw_news(frame.time);
    }

    fn draw_news(&self, now: f32) {
        for (row, Downing { names, time }) in self.news.iter().enumerate() {
            let [by, victim] = names;
            let alpha = (NEWS_SECONDS - (now - time)).clamp(0.0, 1.0);
            let mut end = point(WIDTH - 22.0, 60.0 + 24.0 * row as f32);
            for (words, color) in [
                (victim.0.as_str(), victim.1),
                ("downed", WHITE),
                (by.0.as_str(), by.1),
            ] {
                let words = text(words, 15.0)
                    .right()
                    .outlined()
                    .color(color.with_alpha(alpha));
                words.draw(end);
                end.x -= words.width() + 6.0;
            }
        }
    }
}
