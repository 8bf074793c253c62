//! The native side: starting the other run, and being it.

use std::path::{Path, PathBuf};
use std::process::Command;

use anyhow::{Context, ensure};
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
        Command::new("node")
            .arg("--version")
            .output()
            .context(NEEDS_NODE)?;
        module(app).map(Self)
    }

    pub fn rerun(&self, replay: &Replay) -> anyhow::Result<Rerun> {
        let mut node = Command::new("node");
        node.args(["--eval", include_str!("node.js"), "--"])
            .arg(&self.0);
        ask(&mut node, replay).context("the wasm build could not play the match")
    }

    /// Asks something that needs a clock.
    #[cfg(feature = "bench")]
    pub fn ask_with_glue(&self, question: &[u8]) -> anyhow::Result<Vec<u8>> {
        let mut node = Command::new("node");
        node.args([
            "--input-type=module",
            "--eval",
            include_str!("glued.js"),
            "--",
        ]);
        exchange(node.arg(&self.0), question).context("the wasm build could not answer")
    }
}

#[cfg(feature = "server")]
use crate::serve::module;

#[cfg(not(feature = "server"))]
fn module(_: &App) -> anyhow::Result<PathBuf> {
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
    ensure!(
        output.status.success(),
        "{}",
        String::from_utf8_lossy(&output.stderr).trim()
    );
    Ok(std::fs::read(answer)?)
}
