//! A program and its games.

use std::fmt;
use std::process::ExitCode;
use std::sync::Arc;

use instep_core::Game;
use instep_peer::{GameInfo, Games, Launch};

/// A program with any number of games. With more than one, commands take the game's name.
///
/// A game gets a page to itself if the program's crate has a feature `page-GAME`: the page is then built
/// with only that feature.
#[derive(Clone, Default)]
#[must_use]
pub struct App {
    pub(crate) games: Games,
    source: &'static [(&'static str, &'static [u8])],
}

impl App {
    /// A program with no games yet.
    pub fn new() -> Self {
        Self::default()
    }

    /// Adds a game with no view, for the commands that open no window.
    pub fn with_game<G: Game>(mut self) -> Self {
        self.games.0.push(GameInfo::of::<G>());
        self
    }

    /// Adds a game that is drawn by other means than a `View`. `play` and its page call `run`, which
    /// starts a [`Match`](crate::net::Match) and tells whether all went well.
    pub fn with_renderer<G: Game>(
        mut self,
        title: &'static str,
        run: impl Fn(Launch) -> bool + Send + Sync + 'static,
    ) -> Self {
        self.games.0.push(GameInfo {
            title,
            players: G::NETPLAY.seats().min(2),
            renderer: Some(Arc::new(run)),
            ..GameInfo::of::<G>()
        });
        self
    }

    /// Lets an installed program build its page with no checkout at hand.
    #[doc(hidden)]
    pub fn with_source(self, source: &'static [(&'static str, &'static [u8])]) -> Self {
        Self { source, ..self }
    }

    /// Does what the command line says or, built for the web, runs the page. Return the result from `main`.
    pub fn run(self) -> ExitCode {
        crate::platform::run(self.games, self.source)
    }
}

impl fmt::Debug for App {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("App")
            .field("games", &self.games.names())
            .finish_non_exhaustive()
    }
}
