//! A program's list of games.

use std::fmt;
use std::process::ExitCode;

use anyhow::{Context, bail};
use instep_core::{AssetError, Game, Rules};

#[cfg(feature = "window")]
use crate::view::{View, erased::ViewKind};

/// Runs the game that `V` shows, with every command: `play`, `serve`, `bot`, `check` and the rest.
/// Built for the web, it runs the page.
#[cfg(feature = "window")]
pub fn main<V: View>() -> ExitCode {
    App::new().with_view::<V>().run()
}

/// A program with any number of games. With more than one, commands take the game's name.
#[derive(Clone, Default)]
#[must_use]
pub struct App {
    entries: Vec<Entry>,
    /// The files of this program's source, by path, if it carries them.
    pub(crate) source: &'static [(&'static str, &'static [u8])],
}

/// One game of an [`App`].
#[derive(Clone)]
pub(crate) struct Entry {
    pub name: &'static str,
    pub title: &'static str,
    pub about: &'static str,
    /// How many players a match needs.
    pub players: u8,
    pub seats: u8,
    load: fn() -> Result<Rules, AssetError>,
    #[cfg(feature = "window")]
    view: Option<ViewKind>,
}

impl App {
    /// A program with no games yet.
    pub fn new() -> Self {
        Self::default()
    }

    /// Adds the game that `V` shows.
    #[cfg(feature = "window")]
    pub fn with_view<V: View>(mut self) -> Self {
        let entry = Entry::of::<V::Game>();
        self.entries.push(Entry {
            title: V::TITLE,
            about: V::ABOUT,
            players: V::PLAYERS.min(entry.seats),
            view: Some(ViewKind::of::<V>()),
            ..entry
        });
        self
    }

    /// Adds a game with no view, for the commands that open no window.
    pub fn with_game<G: Game>(mut self) -> Self {
        self.entries.push(Entry::of::<G>());
        self
    }

    /// Lets an installed program build its page with no checkout at hand.
    #[doc(hidden)]
    pub fn with_source(self, source: &'static [(&'static str, &'static [u8])]) -> Self {
        Self { source, ..self }
    }

    /// Does what the command line says. Return the result from `main`.
    pub fn run(self) -> ExitCode {
        #[cfg(target_arch = "wasm32")]
        if crate::rerun::answer_if_asked(&self) {
            return ExitCode::SUCCESS;
        }
        #[cfg(all(feature = "window", target_arch = "wasm32"))]
        return crate::window::outside::run(self);
        #[cfg(all(not(feature = "window"), target_arch = "wasm32"))]
        return ExitCode::FAILURE;
        #[cfg(not(target_arch = "wasm32"))]
        crate::cli::run(self)
    }

    pub(crate) fn entries(&self) -> &[Entry] {
        &self.entries
    }

    pub(crate) fn names(&self) -> Vec<String> {
        self.entries.iter().map(|entry| entry.name.into()).collect()
    }

    /// The game with this name or, given none, the only game.
    pub(crate) fn pick(&self, name: Option<&str>) -> anyhow::Result<&Entry> {
        let names = self.names().join(", ");
        match (name, self.entries.as_slice()) {
            (None, [only]) => Ok(only),
            (None, _) => bail!("name a game; this program has: {names}"),
            (Some(name), entries) => entries
                .iter()
                .find(|entry| entry.name.eq_ignore_ascii_case(name.trim()))
                .with_context(|| format!("unknown game {name:?}; this program has: {names}")),
        }
    }
}

impl fmt::Debug for App {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("App")
            .field("games", &self.names())
            .finish_non_exhaustive()
    }
}

impl Entry {
    fn of<G: Game>() -> Self {
        Self {
            name: G::NAME,
            title: G::NAME,
            about: "",
            players: 1,
            seats: G::NETPLAY.seats(),
            load: Rules::of::<G>,
            #[cfg(feature = "window")]
            view: None,
        }
    }

    /// Loads the game's assets.
    pub fn rules(&self) -> anyhow::Result<Rules> {
        Ok((self.load)()?)
    }

    #[cfg(feature = "window")]
    pub fn view(&self) -> anyhow::Result<ViewKind> {
        self.view
            .with_context(|| format!("this program has no view of {}", self.name))
    }
}
