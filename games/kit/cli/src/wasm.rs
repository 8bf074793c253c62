//! `--wasm`: running a page's module under Node.js.

use std::path::PathBuf;
use std::process::Command;

use anyhow::Context;
use instep_peer::GameInfo;
use instep_replay::{Replay, Rerun};

use crate::app::App;
use crate::rerun;

/// The wasm of a page: the very code that browsers run.
pub struct WasmBuild {
    module: PathBuf,
    /// The files of its games, with which every question begins.
    files: Vec<u8>,
}

impl WasmBuild {
    /// That in which `serve` shows a replay of `game`.
    pub fn of(app: &App, game: &str) -> anyhow::Result<Self> {
        Self::build(app, Some(game))
    }

    /// With no game, all of them and the benchmarks, built as for `export`.
    pub fn build(app: &App, game: Option<&str>) -> anyhow::Result<Self> {
        (Command::new("node").arg("--version").output())
            .context("--wasm needs Node.js, and `node` did not run")?;
        let games = app
            .games
            .0
            .iter()
            .filter(|it| game.is_none_or(|name| name == it.name));
        Ok(Self {
            files: GameInfo::pack_files(games)?,
            module: module(app, game)?,
        })
    }

    pub fn question(&self, asked: &[u8]) -> Vec<u8> {
        [&self.files, asked].concat()
    }

    pub fn rerun(&self, replay: &Replay) -> anyhow::Result<Rerun> {
        rerun::ask(&mut self.node("bare"), &self.question(replay.bytes()))
            .context("the wasm build could not play the match")
    }

    /// `surroundings` names a function of `node.js`.
    pub fn node(&self, surroundings: &str) -> Command {
        let mut node = Command::new("node");
        node.args(["--input-type=module", "--eval", include_str!("node.js")]);
        node.args(["--", surroundings]).arg(&self.module);
        node
    }
}

#[cfg(feature = "server")]
fn module(app: &App, game: Option<&str>) -> anyhow::Result<PathBuf> {
    use instep_server::{Page, Profile, Program};
    let program = Program::locate(app.source)?;
    match (game, Profile::of_this_program()) {
        (Some(game), Profile::Dev) => program.module(Page::Game(game), Profile::Dev),
        // A released game's own page cannot read replays.
        (Some(_), Profile::Release) => program.module(Page::Full, Profile::Release),
        (None, _) => program.module(Page::Benchmarks, Profile::Release),
    }
}

#[cfg(not(feature = "server"))]
fn module(_: &App, _: Option<&str>) -> anyhow::Result<PathBuf> {
    anyhow::bail!("--wasm builds the page, which needs instep's feature `server`")
}
