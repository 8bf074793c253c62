//! Drawing an [`Overlay`] over the game.

use std::collections::VecDeque;

use instep_view::{
    Area, CENTER, Color, HEIGHT, MouseButton, Text, WHITE, WIDTH, circle, fill,
    is_mouse_button_pressed, mouse, point, rounded, text,
};

use crate::Window;
use crate::overlay::Overlay;

pub const PANEL: Color = Color::new(0.04, 0.05, 0.09, 0.82);
pub const FAINT: Color = Color::from_hex(0xaab3c8);
const WARNING: Color = Color::from_hex(0xffc857);
pub const ACCENT: Color = Color::from_hex(0x3fa9ff);
const NOTICE_SECONDS: f32 = 4.0;
const LETTERS_A_SECOND: f32 = 8.0;
const MAX_NOTICES: usize = 4;
const MAX_WARNINGS: usize = 4;
const MOST_NAMED: usize = 8;

#[derive(Default)]
pub struct Screen {
    /// Lines at its foot, each with the seconds that it has left.
    notices: VecDeque<(String, f32)>,
    /// Whether the menu fills it in this frame.
    pub is_covered: bool,
    /// The key of the offer that was clicked in this frame.
    pub clicked: Option<String>,
}

impl Screen {
    pub fn tell(&mut self, line: String) {
        let all = &mut self.notices;
        if all.len() == MAX_NOTICES {
            let soonest = (0..MAX_NOTICES).min_by(|&a, &b| all[a].1.total_cmp(&all[b].1));
            all.remove(soonest.unwrap_or(0));
        }
        let seconds = NOTICE_SECONDS.max(line.chars().count() as f32 / LETTERS_A_SECOND);
        all.push_back((line, seconds));
    }

    fn draw_notices(&mut self, dt: f32) {
        self.notices.retain_mut(|(_, left)| {
            *left -= dt;
            *left > 0.0
        });
        for (row, (line, left)) in self.notices.iter().rev().enumerate() {
            let color = WHITE.with_alpha((left * 3.0).min(1.0));
            pill(line, HEIGHT - 124.0 - 38.0 * row as f32, color);
        }
    }
}

/// Draws what the frame has gathered.
pub fn present(window: &Window) {
    let (overlay, screen) = (window.0.overlay.take(), &mut *window.0.screen.borrow_mut());
    if !std::mem::take(&mut screen.is_covered) {
        draw_lines(&overlay, window.time());
        screen.clicked = draw_offers(&overlay);
    }
    for (row, line) in overlay.warnings.iter().take(MAX_WARNINGS).enumerate() {
        pill(line, 200.0 + 36.0 * row as f32, WARNING);
    }
    screen.draw_notices(window.0.elapsed.get());
    window.0.clicked.replace(screen.clicked.take());
}

fn draw_lines(overlay: &Overlay, time: f32) {
    if let Some(why) = &overlay.waiting {
        text(why, 26.0)
            .centered()
            .color(FAINT)
            .draw(point(CENTER.x, 240.0));
        for dot in [-1.0, 0.0, 1.0] {
            let beat = 0.6 + 0.4 * (time * 5.0 - dot).sin();
            circle(
                point(CENTER.x + dot * 26.0, 284.0),
                7.0,
                ACCENT.with_alpha(beat),
            );
        }
        for (row, person) in overlay.people.iter().take(5).enumerate() {
            (text(person.join("    "), 18.0).centered())
                .draw(point(CENTER.x, 326.0 + 24.0 * row as f32));
        }
    }
    if let Some(line) = &overlay.status {
        pill(line, HEIGHT - 84.0, WHITE);
    }
    if let Some(percent) = overlay.progress {
        let whole = Area::new(CENTER.x - 160.0, HEIGHT - 62.0, 320.0, 8.0);
        let w = whole.w * f32::from(percent) / 100.0;
        fill(whole, Color::from_hex(0x27304a));
        fill(Area { w, ..whole }, ACCENT);
    }
    if let Some(line) = &overlay.link {
        text(line, 14.0)
            .color(FAINT)
            .outlined()
            .draw(point(10.0, HEIGHT - 10.0));
    }
    let queue = &overlay.queue[..overlay.queue.len().min(MOST_NAMED)];
    for (place, name) in (1_u8..).zip(queue) {
        let y = HEIGHT - 90.0 - 20.0 * (queue.len() as f32 - f32::from(place));
        (text(format!("{place}. {name}"), 16.0).right().outlined()).draw(point(WIDTH - 12.0, y));
    }
}

/// Gives the key of the one that is clicked.
fn draw_offers(overlay: &Overlay) -> Option<String> {
    let offers = Vec::from_iter(overlay.offers.iter().filter(|it| it.is_prominent));
    let step = (WIDTH / offers.len() as f32).min(270.0);
    let mut x = CENTER.x - step * offers.len() as f32 / 2.0;
    let mut clicked = None;
    for offer in offers {
        let label = format!("{} ({})", offer.label, offer.key);
        if button(&label, Area::new(x + 4.0, HEIGHT - 50.0, step - 8.0, 30.0)) {
            clicked = Some(offer.key.clone());
        }
        x += step;
    }
    clicked
}

/// Text of at most this size that is no wider than `width`.
pub fn fitted(words: &str, size: f32, width: f32) -> Text<'_> {
    text(words, size * (width / text(words, size).width()).min(1.0))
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
    fitted(label, area.h * 0.5, area.w - 12.0)
        .centered()
        .draw(area.center());
    hovered && is_mouse_button_pressed(MouseButton::Left)
}

fn pill(line: &str, y: f32, color: Color) {
    let words = fitted(line, 18.0, 1200.0).centered().color(color);
    let width = words.width() + 32.0;
    let area = Area::new(CENTER.x - width / 2.0, y - 16.0, width, 32.0);
    rounded(area, 16.0, PANEL.with_alpha(PANEL.a * color.a));
    words.draw(area.center());
}
