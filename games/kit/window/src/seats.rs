//! The stock way to see who is in a room, and to sit down and stand up.

use instep_core::Button;
use instep_netcode::transport::Role;
use instep_netcode::{Companion, PeerReport, PeerState};
use instep_view::KeyCode;

use crate::Match;

/// In a room: who is there, and the queue; and for one with no seat, what the link to the players is
/// like, and a button to play. F2 sits down and stands up, and Start sits down.
pub fn seats(game: &mut Match) {
    let (window, report) = (game.window.clone(), game.report());
    let Some(wants_seat) = game.running.borrow().wants_seat() else {
        return;
    };
    let is_standing =
        report.state != PeerState::Playing && (!wants_seat || report.queue_place.is_some());
    {
        let overlay = &mut *window.0.overlay.borrow_mut();
        let own = [
            "You".into(),
            doing(report.state, wants_seat).into(),
            String::new(),
        ];
        overlay.people = [own]
            .into_iter()
            .chain(game.company().iter().map(describe))
            .collect();
        let in_line = |(place, name): (u32, &String)| match name.as_str() {
            _ if report.queue_place == Some(place) => "You".to_owned(),
            name if name.is_empty() || name.contains(char::is_control) => "Guest".into(),
            name => name.into(),
        };
        overlay.queue = (1..).zip(&report.queue).map(in_line).collect();
        if is_standing {
            overlay.status = overlay.status.take().or(figures(&report));
        }
    }
    let label = match report.queue_place {
        Some(place) => format!("Leave place {place} in the queue"),
        None if wants_seat => "Watch, and give up the seat".into(),
        None => "Play".into(),
    };
    let is_asked = window.offer(KeyCode::F2, &label, is_standing)
        || !wants_seat && window.pressed(0).down(Button::Start);
    match wants_seat {
        true if is_asked => game.stand(),
        false if is_asked => game.sit(),
        _ => {}
    }
}

fn doing(state: PeerState, wants_seat: bool) -> &'static str {
    match state {
        PeerState::Playing => "playing",
        PeerState::Watching if !wants_seat => "watching",
        PeerState::Away => "returning",
        _ => "ready",
    }
}

pub fn name_of(other: &Companion) -> String {
    match (other.name.as_str(), other.seats.first(), other.role) {
        ("", Some(seat), _) => format!("Player {}", seat.index() + 1),
        ("", _, Role::Host) => "Host".into(),
        ("", ..) => "Guest".into(),
        (name, ..) => name.into(),
    }
}

fn describe(other: &Companion) -> [String; 3] {
    let doing = match other.role {
        _ if !other.is_ready => "loading",
        _ if other.wants_rematch => "ready for a rematch",
        Role::Host => "hosting",
        Role::Spectator => "watching",
        _ if other.seats.is_empty() => "ready",
        _ => "playing",
    };
    let link = match (other.route, other.ping_ms) {
        (Some(route), Some(ping)) => format!("{route}, {ping} ms"),
        (Some(route), None) => route.to_string(),
        (None, _) => "through others".into(),
    };
    [name_of(other), doing.into(), link]
}

/// What playing with the others would be like.
pub fn figures(report: &PeerReport) -> Option<String> {
    let (ping, jitter, lag) = (report.ping_ms?, report.jitter_ms?, report.suggested_lag?);
    Some(format!(
        "Ping {ping} ms, jitter {jitter} ms, suggested lag {lag}"
    ))
}
