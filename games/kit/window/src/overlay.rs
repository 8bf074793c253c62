//! What is drawn over a game: notices, the state of the link, and the waiting screen.

use std::collections::VecDeque;

use instep_netcode::{PeerReport, PeerState};
use instep_view::{
    Area, CENTER, Color, HEIGHT, MouseButton, SCREEN, WHITE, circle, fill, gradient,
    is_mouse_button_pressed, mouse, point, rounded, text,
};

pub const PANEL: Color = Color::new(0.04, 0.05, 0.09, 0.82);
pub const FAINT: Color = Color::from_hex(0xaab3c8);
const WARNING: Color = Color::from_hex(0xffc857);
pub const ACCENT: Color = Color::from_hex(0x3fa9ff);
const NOTICE_SECONDS: f32 = 4.0;
const LETTERS_A_SECOND: f32 = 8.0;
const MAX_NOTICES: usize = 4;
/// A shorter wait for a player is not worth a line.
const NOTABLE_PAUSE_MS: u64 = 700;

#[derive(Default)]
pub struct Overlay {
    /// Each with the seconds that it has left.
    notices: VecDeque<(String, f32)>,
    pub hides_link_state: bool,
    rollbacks: Rollbacks,
}

/// The average depth of the last second's rollbacks.
#[derive(Default)]
struct Rollbacks {
    since: f32,
    counts_then: [u64; 2],
    depth: f32,
}

impl Rollbacks {
    fn update(&mut self, report: &PeerReport, dt: f32) {
        self.since += dt;
        if self.since >= 1.0 {
            let counts = [report.resimulated_ticks, report.rollbacks];
            let [ticks, rollbacks] =
                [0, 1].map(|at| counts[at].saturating_sub(self.counts_then[at]));
            self.depth = ticks as f32 / rollbacks.max(1) as f32;
            (self.since, self.counts_then) = (0.0, counts);
        }
    }
}

impl Overlay {
    /// Shows one line for long enough to read it.
    pub fn tell(&mut self, line: impl ToString) {
        if self.notices.len() == MAX_NOTICES {
            let left = |row: &usize| self.notices[*row].1;
            let soonest = (0..MAX_NOTICES).min_by(|a, b| left(a).total_cmp(&left(b)));
            self.notices.remove(soonest.unwrap_or(0));
        }
        let line = line.to_string();
        let seconds = NOTICE_SECONDS.max(line.chars().count() as f32 / LETTERS_A_SECOND);
        self.notices.push_back((line, seconds));
    }

    pub fn draw_notices(&mut self, dt: f32) {
        self.notices.retain_mut(|(_, left)| {
            *left -= dt;
            *left > 0.0
        });
        for (row, (line, left)) in self.notices.iter().rev().enumerate() {
            let color = WHITE.with_alpha((left * 3.0).min(1.0));
            pill(line, HEIGHT - 64.0 - 38.0 * row as f32, color);
        }
    }

    pub fn draw_link_state(&mut self, report: &PeerReport, joinable: bool, dt: f32) {
        self.rollbacks.update(report, dt);
        if let Some(share) = report.snapshot_progress {
            pill("Loading the rest of the world", 150.0, WHITE);
            bar(share, 176.0);
        } else if report.state == PeerState::Away {
            pill("Lost touch with the room; returning", 150.0, WHITE);
        } else if let Some(ms) = report.paused_ms.filter(|&ms| ms >= NOTABLE_PAUSE_MS) {
            pill(
                &format!("Waiting for a player, {} s", ms / 1000),
                150.0,
                WHITE,
            );
        }
        if self.hides_link_state {
            return;
        }
        let mut line = match report.ping_ms.zip(report.route) {
            Some((ping, route)) => format!(
                "{route}   ping {ping} ms   rollback {:.1}   lag {}",
                self.rollbacks.depth, report.lag_ticks
            ),
            None => "Nobody else is here yet".to_owned(),
        };
        if !joinable {
            line += "   The server is out of reach, so nobody can join";
        }
        text(line, 14.0)
            .color(FAINT)
            .outlined()
            .draw(point(10.0, HEIGHT - 12.0));
    }
}

/// Fills the screen until there is a world to draw.
pub fn draw_waiting(title: &str, status: &str, progress: Option<f32>, time: f32) {
    gradient(SCREEN, Color::from_hex(0x141a2e), Color::from_hex(0x090b14));
    text(title, 72.0).centered().draw(point(CENTER.x, 220.0));
    text(status, 26.0)
        .centered()
        .color(FAINT)
        .draw(point(CENTER.x, 320.0));
    match progress {
        Some(share) => bar(share, 368.0),
        None => {
            for dot in [-1.0, 0.0, 1.0] {
                let beat = 0.6 + 0.4 * (time * 5.0 - dot).sin();
                circle(
                    point(CENTER.x + dot * 26.0, 372.0),
                    7.0,
                    ACCENT.with_alpha(beat),
                );
            }
        }
    }
}

/// Draws a button, and tells whether it was clicked.
pub fn button(label: &str, area: Area) -> bool {
    let hovered = area.contains(mouse());
    rounded(
        area,
        8.0,
        if hovered {
            ACCENT
        } else {
            Color::from_hex(0x27507f)
        },
    );
    text(label, area.h * 0.45).centered().draw(area.center());
    hovered && is_mouse_button_pressed(MouseButton::Left)
}

/// Draws what is wrong, for as long as it is.
pub fn draw_warning(line: &str) {
    pill(line, 112.0, WARNING);
}

fn pill(line: &str, y: f32, color: Color) {
    let size = 18.0 * (1200.0 / text(line, 18.0).width()).min(1.0);
    let words = text(line, size).centered().color(color);
    let width = words.width() + 32.0;
    let area = Area::new(CENTER.x - width / 2.0, y - 16.0, width, 32.0);
    rounded(area, 16.0, PANEL.with_alpha(PANEL.a * color.a));
    words.draw(area.center());
}

fn bar(share: f32, y: f32) {
    let whole = Area::new(CENTER.x - 160.0, y, 320.0, 8.0);
    fill(whole, Color::from_hex(0x27304a));
    fill(
        Area {
            w: whole.w * share,
            ..whole
        },
        ACCENT,
    );
}
