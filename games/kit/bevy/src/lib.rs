//! Bevy as the view of an instep game. The rules stay instep entities; the manual's page on Bevy has the rest.
//!
//! | Part | For |
//! |---|---|
//! | [`main`], [`InstepPlugin`] | the commands and the page; a frame of the match |
//! | [`Match`], [`Launch`] | non-send resources: the match, and what to start another from |
//! | [`ReadInputs`], [`LocalInputs`] | the input of each person at this screen |
//! | [`Mirror`], [`Absent`], [`Mirrors`], [`LocalSeats`] | the predicted world, as Bevy entities |
//! | [`Cue`], [`RoomNotice`], [`MatchState`] | messages, and a state |

mod inputs;
mod mirror;
mod plugin;

use std::process::ExitCode;

use bevy_app::{App, AppExit};
pub use inputs::{LocalInputs, ReadInputs};
use instep::Game;
pub use instep::net::{CueStage, Launch, Match, Setup};
pub use mirror::{Absent, Mirror, Mirrors};
pub use plugin::{Cue, InstepPlugin, LocalSeats, MatchState, RoomNotice, show};

/// The selector of the page's canvas, for `Window::canvas`.
pub const CANVAS: &str = "#glcanvas";

/// Runs `G` with every command: `serve`, `sim`, `check` and the rest. For `play`, and in the page, it
/// starts the match that was asked for, and runs an app that `build` has given its plugins, an
/// [`InstepPlugin`] among them.
pub fn main<G: Game>(title: &'static str, build: fn(&mut App)) -> ExitCode {
    let run = move |launch: Launch| {
        let started = Match::start(&launch, launch.asked());
        let Ok(game) = started.inspect_err(|error| eprintln!("error: {error}")) else {
            return false;
        };
        let mut app = App::new();
        build(app.insert_non_send(launch).insert_non_send(game));
        // Bevy ends with 130 at Ctrl-C, which is a good way to leave a match.
        [AppExit::Success, AppExit::from_code(130)].contains(&app.run())
    };
    instep::App::new().with_renderer::<G>(title, run).run()
}

/// A point of the rules. The axes stay as they are, so z is up.
pub fn vec3(point: instep::Vec3) -> bevy_math::Vec3 {
    point.to_f32().into()
}

/// A rotation of the rules.
pub fn quat(rotation: instep::Quat) -> bevy_math::Quat {
    bevy_math::Quat::from_array(rotation.to_f32()).normalize()
}

#[cfg(doctest)]
#[doc = include_str!("../../../../docs/bevy.md")]
struct Manual;
