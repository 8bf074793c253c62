//! The stock way to sit down and stand up, and to see who is next.

use instep_core::Button;
use instep_netcode::{PeerReport, PeerState};
use instep_view::{Area, CENTER, HEIGHT, KeyCode, WHITE, WIDTH, is_key_pressed, point, text};

use crate::Match;
use crate::overlay::{ACCENT, button, pill};

/// How many of those who wait are named.
const MOST_NAMED: usize = 8;

/// In a room: the queue; and for one with no seat, what the link to the players is like, and a button to
/// play. F2 sits down and stands up, and Start sits down.
pub fn seats(game: &mut Match) {
    let (report, wants_seat) = (game.report(), game.running.borrow().wants_seat());
    let Some(wants_seat) = wants_seat else {
        return;
    };
    let mut y = HEIGHT - 70.0 - 20.0 * report.queue.len().min(MOST_NAMED) as f32;
    for (place, name) in (1..).zip(report.queue.iter().take(MOST_NAMED)) {
        let (name, color) = match name.as_str() {
            _ if report.queue_place == Some(place) => ("You", ACCENT),
            name if name.is_empty() || name.contains(char::is_control) => ("Guest", WHITE),
            name => (name, WHITE),
        };
        let line = text(format!("{place}. {name}"), 16.0).color(color);
        line.right().outlined().draw(point(WIDTH - 12.0, y));
        y += 20.0;
    }
    let mut is_asked = is_key_pressed(KeyCode::F2);
    if report.state != PeerState::Playing && (!wants_seat || report.queue_place.is_some()) {
        let label = match report.queue_place {
            Some(place) => format!("Leave place {place} in the queue (F2)"),
            None => "Play (F2)".into(),
        };
        figures(&report).inspect(|line| pill(line, HEIGHT - 66.0, WHITE));
        is_asked |= button(
            &label,
            Area::new(CENTER.x - 150.0, HEIGHT - 44.0, 300.0, 36.0),
        ) || !wants_seat && game.window.pressed(0).down(Button::Start);
    }
    match wants_seat {
        true if is_asked => game.stand(),
        false if is_asked => game.sit(),
        _ => {}
    }
}

/// What playing with the others would be like.
pub fn figures(report: &PeerReport) -> Option<String> {
    let (ping, jitter, lag) = (report.ping_ms?, report.jitter_ms?, report.suggested_lag?);
    Some(format!(
        "Ping {ping} ms, jitter {jitter} ms, suggested lag {lag}"
    ))
}
