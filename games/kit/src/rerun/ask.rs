//! The native side: starting the other run, and being it.

use std::path::{Path, PathBuf};
use std::process::Command;

use anyhow::{Context, bail};
use instep_replay::{Replay, Rerun};

use crate::App;

const NEEDS_NODE: &str = "--wasm needs Node.js, and `node` did not run";

/// Reads the question from one file, and writes the answer to another.
pub(crate) fn answer_in_file(app: &App, question: &Path, answer: &Path) -> anyhow::Result<()> {
    Ok(std::fs::write(
        answer,
        super::answer(app, std::fs::read(question)?)?,
    )?)
}

/// Plays `replay` where no static has been touched yet.
pub(crate) fn in_new_process(replay: &Replay) -> anyhow::Result<Rerun> {
    let mut command = Command::new(std::env::current_exe()?);
    ask(command.args(["replay", "rerun"]), replay).context("a new process could not play the match")
}

/// The wasm module of this program's page: the very code that browsers run.
pub(crate) struct WasmBuild(PathBuf);

impl WasmBuild {
    /// Builds it if need be.
    pub fn of(app: &App) -> anyhow::Result<Self> {
        Self::with_features(app, &[])
    }

    fn with_features(app: &App, features: &[&str]) -> anyhow::Result<Self> {
        Command::new("node")
            .arg("--version")
            .output()
            .context(NEEDS_NODE)?;
        module(app, features).map(Self)
    }

    pub fn rerun(&self, replay: &Replay) -> anyhow::Result<Rerun> {
        ask(&mut self.node("bare"), replay).context("the wasm build could not play the match")
    }

    /// Asks a build that has the benchmarks too, which players need not download.
    #[cfg(feature = "bench")]
    pub fn ask_benchmarks(app: &App, question: &[u8]) -> anyhow::Result<Vec<u8>> {
        let build = Self::with_features(app, &["instep/bench-wasm"])?;
        exchange(&mut build.node("glued"), question).context("the wasm build could not answer")
    }

    /// `surroundings` names a function of `node.js`.
    fn node(&self, surroundings: &str) -> Command {
        let mut node = Command::new("node");
        node.args(["--input-type=module", "--eval", include_str!("node.js")]);
        node.args(["--", surroundings]).arg(&self.0);
        node
    }
}

#[cfg(feature = "server")]
use crate::serve::module;

#[cfg(not(feature = "server"))]
fn module(_: &App, _: &[&str]) -> anyhow::Result<PathBuf> {
    anyhow::bail!("--wasm builds the page, which needs the `server` feature of instep")
}

fn ask(command: &mut Command, replay: &Replay) -> anyhow::Result<Rerun> {
    Rerun::from_bytes(&exchange(command, replay.bytes())?).context("its answer cannot be read")
}

fn exchange(command: &mut Command, asked: &[u8]) -> anyhow::Result<Vec<u8>> {
    // Files and not pipes, since rules that are being debugged may print.
    let folder = tempfile::tempdir()?;
    let [question, answer] = ["question", "answer"].map(|name| folder.path().join(name));
    std::fs::write(&question, asked)?;
    let output = command.args([&question, &answer]).output()?;
    if !output.status.success() {
        match String::from_utf8_lossy(&output.stderr).trim() {
            "" => bail!("it ended with {}", output.status),
            reason => bail!("{reason}"),
        }
    }
    Ok(std::fs::read(answer)?)
}
