//! The buttons, the keys and the timeline.

use instep_core::{Origin, SeatChange, Tick};
use instep_replay::Event;
use instep_view::{Area, Color, Point, fill, point};
use macroquad::input::{KeyCode, MouseButton, is_key_down, is_key_pressed};
use macroquad::input::{is_mouse_button_down, is_mouse_button_pressed, mouse_position};
use macroquad::ui::{root_ui, widgets::Button};

use super::skins::{CHOSEN, FAINT, INK, PANEL, RAISED, WRONG};
use super::state::{Action, ViewerState};

pub const HEIGHT: f32 = 104.0;
const MARGIN: f32 = 16.0;

#[derive(Default)]
pub struct Controls {
    scrubbing: bool,
}

impl Controls {
    /// Draws them in `bar`, and returns what they ask for.
    pub fn show(&mut self, state: &ViewerState, bar: Area) -> Option<Action> {
        fill(bar, PANEL);
        let track = Area::new(bar.x + MARGIN, bar.y + 34.0, bar.w - 2.0 * MARGIN, 16.0);
        let scrubbed = self.timeline(state, track);
        let pressed = buttons(state, point(track.x, bar.y + 62.0));
        scrubbed.or(pressed).or_else(|| keys(state))
    }

    fn timeline(&mut self, state: &ViewerState, track: Area) -> Option<Action> {
        let (first, last) = state.span();
        let length = f64::from(last.since(first).max(1));
        let x_of = |tick: Tick| track.x + track.w * (f64::from(tick.since(first)) / length) as f32;
        let mark = |tick, reach: f32, color| {
            fill(
                Area::new(
                    x_of(tick) - 1.5,
                    track.y - reach,
                    3.0,
                    track.h + 2.0 * reach,
                ),
                color,
            );
        };
        fill(track, RAISED);
        fill(
            Area {
                w: x_of(state.tick) - track.x,
                ..track
            },
            Color { a: 0.45, ..FAINT },
        );

        let mouse = Point::from(mouse_position());
        let hovered = Area::new(
            track.x - 8.0,
            track.y - 10.0,
            track.w + 16.0,
            track.h + 20.0,
        )
        .contains(mouse);
        let mut caption = position(state);
        let events = state
            .panes
            .iter()
            .flat_map(|pane| pane.playback().replay().events());
        for (tick, event) in events.filter(|(tick, _)| (first..=last).contains(tick)) {
            mark(*tick, 2.0, color_of(event));
            if hovered && (x_of(*tick) - mouse.x).abs() < 4.0 {
                caption = format!("{}      tick {tick}: {event}", position(state));
            }
        }
        state
            .parting
            .iter()
            .for_each(|parting| mark(parting.tick, 5.0, WRONG));
        mark(state.tick, 6.0, INK);
        root_ui().label(point(track.x - 6.0, track.y - 30.0), &caption);

        self.scrubbing = is_mouse_button_down(MouseButton::Left) && self.scrubbing
            || is_mouse_button_pressed(MouseButton::Left) && hovered;
        let share = f64::from(((mouse.x - track.x) / track.w).clamp(0.0, 1.0));
        self.scrubbing
            .then(|| Action::Seek(first + (share * length).round() as u32))
    }
}

/// Draws which line of the file is on show, if it has branches, and tells whether the next is asked for.
pub fn next_branch(shown: usize, branches: usize, bar: Area) -> bool {
    let size = point(190.0, 22.0);
    let label = match (shown, branches) {
        (_, 0) => return false,
        (0, 1) => "Show the branch (N)".to_owned(),
        (0, _) => format!("Show {branches} branches (N)"),
        _ => format!("Branch {shown} of {branches} (N)"),
    };
    let at = point(bar.x + bar.w - MARGIN - size.x, bar.y + 2.0);
    let button = Button::new(label).position(at).size(size);
    button.ui(&mut root_ui()) || is_key_pressed(KeyCode::N)
}

/// Draws the button that takes the recording over, and tells whether that is asked for.
pub fn take_over(has_branches: bool, bar: Area) -> bool {
    let size = point(130.0, 22.0);
    let right = bar.x + bar.w - MARGIN - if has_branches { 196.0 } else { 0.0 };
    let button = Button::new("Take over (T)").position(point(right - size.x, bar.y + 2.0));
    button.size(size).ui(&mut root_ui()) || is_key_pressed(KeyCode::T)
}

fn position(state: &ViewerState) -> String {
    let clock = |tick: Tick| {
        let seconds = tick.get() / state.rules.tick_rate();
        format!("{}:{:02}", seconds / 60, seconds % 60)
    };
    let last = state.span().1;
    format!(
        "{} of {}      tick {} of {last}      speed {}",
        clock(state.tick),
        clock(last),
        state.tick,
        state.speed()
    )
}

fn color_of(event: &Event) -> Color {
    match event {
        Event::Desync | Event::Began(Origin::Repaired) => WRONG,
        Event::Seat(_, SeatChange::Joined { .. } | SeatChange::Returned) => {
            Color::from_hex(0x6bdc8b)
        }
        Event::Seat(..) => CHOSEN,
        _ => Color::from_hex(0x6bb5ff),
    }
}

fn buttons(state: &ViewerState, mut at: Point) -> Option<Action> {
    let seat = state
        .options
        .seat
        .map_or("No seat".into(), |seat| format!("Seat {seat} (S)"));
    let row = [
        (
            if state.playing {
                "Pause (Space)"
            } else {
                "Play (Space)"
            },
            120.0,
            Action::TogglePlay,
        ),
        ("< Step", 72.0, Action::Step(-1)),
        ("Step >", 72.0, Action::Step(1)),
        ("Slower", 72.0, Action::Slower),
        ("Faster", 72.0, Action::Faster),
        (&seat, 104.0, Action::NextSeat),
        ("Boxes (B)", 92.0, Action::ToggleBoxes),
    ];
    let to_difference =
        (state.parting.as_ref()).map(|_| ("First difference (D)", 164.0, Action::ToDifference));
    let mut pressed = None;
    for (label, width, action) in row.into_iter().chain(to_difference) {
        if Button::new(label)
            .position(at)
            .size(point(width, 30.0))
            .ui(&mut root_ui())
        {
            pressed = Some(action);
        }
        at.x += width + 6.0;
    }
    pressed
}

fn keys(state: &ViewerState) -> Option<Action> {
    let shifted = is_key_down(KeyCode::LeftShift) || is_key_down(KeyCode::RightShift);
    let stride = if shifted {
        state.rules.tick_rate() as i32
    } else {
        1
    };
    let bindings = [
        (KeyCode::Space, Action::TogglePlay),
        (KeyCode::Left, Action::Step(-stride)),
        (KeyCode::Right, Action::Step(stride)),
        (KeyCode::Down, Action::Slower),
        (KeyCode::Up, Action::Faster),
        (KeyCode::Home, Action::Seek(Tick::ZERO)),
        (KeyCode::End, Action::Seek(Tick::MAX)),
        (KeyCode::S, Action::NextSeat),
        (KeyCode::B, Action::ToggleBoxes),
        (KeyCode::D, Action::ToDifference),
        (KeyCode::Escape, Action::Select(None)),
    ];
    bindings
        .into_iter()
        .find(|(key, _)| is_key_pressed(*key))
        .map(|(_, action)| action)
}
