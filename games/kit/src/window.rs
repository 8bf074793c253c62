//! Games that have a view.

use std::process::ExitCode;

use instep_peer::GameInfo;
use instep_view::{View, backend};

use instep_window::{Shell, runner_of};

use crate::app::App;

/// Runs the game that `V` shows, with every command: `play`, `serve`, `bot`, `check` and the rest.
/// Built for the web, it runs the page.
pub fn main<V: View>() -> ExitCode {
    App::new().with_view::<V>().run()
}

impl App {
    /// Adds the game that `V` shows.
    pub fn with_view<V: View>(mut self) -> Self {
        let game = GameInfo::of::<V::Game>();
        self.games.0.push(GameInfo {
            title: V::TITLE,
            about: V::ABOUT,
            help: V::HELP,
            players: V::PLAYERS.min(game.seats),
            buttons: V::BUTTONS,
            triggers: V::TRIGGERS,
            opposites: V::OPPOSITES,
            training: V::TRAINING,
            view: Some(&const { backend::maker_of::<V>() }),
            ..game
        });
        self
    }

    /// Adds the game that `S` shows, with its own screens around its matches.
    pub fn with_shell<S: Shell>(self) -> Self {
        let mut app = self.with_view::<S>();
        let game = app.games.0.last_mut().expect("it was just added");
        game.shell = Some(&const { runner_of::<S>() });
        app
    }
}
