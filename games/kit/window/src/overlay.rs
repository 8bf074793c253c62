//! The parts that overlays are drawn from.

use std::collections::VecDeque;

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
const MAX_WARNINGS: usize = 4;

/// Lines at the foot of the screen, each with the seconds that it has left.
#[derive(Default)]
pub struct Notices(VecDeque<(String, f32)>);

impl Notices {
    pub fn add(&mut self, line: String) {
        if self.0.len() == MAX_NOTICES {
            let soonest = (0..MAX_NOTICES).min_by(|&a, &b| self.0[a].1.total_cmp(&self.0[b].1));
            self.0.remove(soonest.unwrap_or(0));
        }
        let seconds = NOTICE_SECONDS.max(line.chars().count() as f32 / LETTERS_A_SECOND);
        self.0.push_back((line, seconds));
    }

    pub fn draw(&mut self, dt: f32) {
        self.0.retain_mut(|(_, left)| {
            *left -= dt;
            *left > 0.0
        });
        for (row, (line, left)) in self.0.iter().rev().enumerate() {
            let color = WHITE.with_alpha((left * 3.0).min(1.0));
            pill(line, HEIGHT - 104.0 - 38.0 * row as f32, color);
        }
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
pub fn draw_warnings(lines: &[String]) {
    for (row, line) in lines.iter().take(MAX_WARNINGS).enumerate() {
        pill(line, 200.0 + 36.0 * row as f32, WARNING);
    }
}

pub fn pill(line: &str, y: f32, color: Color) {
    let size = 18.0 * (1200.0 / text(line, 18.0).width()).min(1.0);
    let words = text(line, size).centered().color(color);
    let width = words.width() + 32.0;
    let area = Area::new(CENTER.x - width / 2.0, y - 16.0, width, 32.0);
    rounded(area, 16.0, PANEL.with_alpha(PANEL.a * color.a));
    words.draw(area.center());
}

pub fn bar(share: f32, y: f32) {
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
