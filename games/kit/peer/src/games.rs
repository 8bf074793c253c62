//! A program's list of games.

use std::any::Any;
use std::path::PathBuf;
use std::sync::Arc;

use anyhow::{Context, bail};
use instep_core::{AssetError, Button, Files, Folder, Game, Opposites, Rules, state};
use instep_replay::{Replay, Rerun};

use crate::Launch;

/// A game, and the constants of its view.
#[derive(Clone)]
pub struct GameInfo {
    /// Its name in links and commands.
    pub name: &'static str,
    /// Its name for people.
    pub title: &'static str,
    /// One sentence for the lobby.
    pub about: &'static str,
    /// How to play.
    pub help: &'static str,
    /// How many players a match needs.
    pub players: u8,
    /// How many it takes.
    pub seats: u8,
    /// Whether more than those wait for a seat.
    pub has_queue: bool,
    /// The names of the buttons that it uses; none if it may use all.
    pub buttons: &'static [(Button, &'static str)],
    /// The names of the triggers.
    pub triggers: Option<[&'static str; 2]>,
    /// What two opposite directions come to.
    pub opposites: Opposites,
    /// The settings that training starts with.
    pub training: &'static [&'static str],
    /// What makes its view, if it has one. Only the window knows the type.
    pub view: Option<&'static (dyn Any + Send + Sync)>,
    /// What runs its own menus, if it has any. Only the window knows the type.
    pub shell: Option<&'static (dyn Any + Send + Sync)>,
    /// What plays it in place of a view, and tells whether that went well.
    pub renderer: Option<Arc<dyn Fn(Launch) -> bool + Send + Sync>>,
    /// Reads its assets.
    pub rules: fn(&Files) -> Result<Rules, AssetError>,
    /// Its own files.
    pub folder: Folder,
    /// The folder of `--assets`.
    pub more_assets: Option<PathBuf>,
    /// The files that a wasm build was handed.
    pub given: Files,
}

impl GameInfo {
    /// A game with no view.
    pub fn of<G: Game>() -> Self {
        Self {
            name: G::NAME,
            title: G::NAME,
            about: "",
            help: "",
            players: 1,
            seats: G::NETPLAY.seats(),
            has_queue: G::NETPLAY.has_queue(),
            buttons: &[],
            triggers: None,
            opposites: Opposites::Neutral,
            training: &[],
            view: None,
            shell: None,
            renderer: None,
            rules: Rules::with_files::<G>,
            folder: G::FOLDER,
            more_assets: None,
            given: Files::default(),
        }
    }

    /// The game's rules, with its assets loaded.
    pub fn load(&self) -> anyhow::Result<Rules> {
        Ok((self.rules)(&self.files()?)?)
    }

    /// Its files, as they are now.
    pub fn files(&self) -> Result<Files, AssetError> {
        let own = (self.folder).open_under(self.name, self.more_assets.as_deref())?;
        Ok(own.with_all(&self.given))
    }

    /// The files of `games`, to put before a question to a wasm build, which has no folders.
    pub fn pack_files<'a>(games: impl Iterator<Item = &'a Self>) -> anyhow::Result<Vec<u8>> {
        let mut all = Vec::new();
        for game in games {
            let files = game.files()?;
            for path in files.paths() {
                all.push((
                    game.name.to_owned(),
                    path.to_owned(),
                    files.get(path)?.into_owned(),
                ));
            }
        }
        Ok(state::to_bytes(&all))
    }

    /// What to call a button, unless the game does not use it.
    pub fn button_name(&self, button: Button) -> Option<String> {
        let named = self.buttons.iter().find(|(named, _)| *named == button);
        let name = named.map(|(_, name)| (*name).to_owned());
        name.or_else(|| self.buttons.is_empty().then(|| format!("{button:?}")))
    }

    /// What to call the left and the right trigger, unless the game does not use them.
    pub fn trigger_names(&self) -> Option<[&'static str; 2]> {
        let unnamed = self.buttons.is_empty();
        self.triggers
            .or(unnamed.then_some(["Left trigger", "Right trigger"]))
    }
}

/// The games of a program.
#[derive(Clone, Default)]
pub struct Games(pub Vec<GameInfo>);

impl Games {
    /// Their names, in order.
    pub fn names(&self) -> Vec<&'static str> {
        self.0.iter().map(|game| game.name).collect()
    }

    /// The game with this name or, given none, the only game.
    pub fn pick(&self, name: Option<&str>) -> anyhow::Result<&GameInfo> {
        let names = self.names().join(", ");
        match (name, self.0.as_slice()) {
            (None, [only]) => Ok(only),
            (None, _) => bail!("name a game; this program has: {names}"),
            (Some(name), games) => (games.iter())
                .find(|game| game.name.eq_ignore_ascii_case(name.trim()))
                .with_context(|| format!("unknown game {name:?}; this program has: {names}")),
        }
    }

    /// The game that `replay` is of.
    pub fn of_replay(&self, replay: &Replay) -> anyhow::Result<&GameInfo> {
        self.pick(Some(&replay.identity().game))
    }

    /// Takes what [`GameInfo::pack_files`] made, and gives the question after it.
    pub fn take_files<'a>(&mut self, bytes: &'a [u8]) -> anyhow::Result<&'a [u8]> {
        let mut input = state::Reader::new(bytes);
        for _ in 0..input.count()? {
            let mut part = || input.count().and_then(|length| input.take(length as usize));
            let (game, path, bytes) = (part()?, part()?, part()?);
            if let Some(game) = self.0.iter_mut().find(|it| it.name.as_bytes() == game) {
                game.given = std::mem::take(&mut game.given).with(str::from_utf8(path)?, bytes);
            }
        }
        Ok(input.take(input.remaining())?)
    }

    /// Plays a replay file for another process, and gives the [`Rerun`] as bytes.
    pub fn rerun(&self, file: Vec<u8>) -> anyhow::Result<Vec<u8>> {
        let replay = Replay::from_bytes(file)?;
        let rules = self.of_replay(&replay)?.load()?;
        Ok(Rerun::new(&replay, &rules, &mut |_, _| {})?.to_bytes())
    }
}
