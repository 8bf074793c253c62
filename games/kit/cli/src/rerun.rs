//! Playing a recording in another run of this program. The question is a replay file, and the answer a
//! [`Rerun`] as bytes.

use std::path::Path;
use std::process::Command;

use anyhow::{Context, bail};
use instep_replay::{Replay, Rerun};

use crate::app::App;

/// Reads the question from one file, and writes the answer to another.
pub fn answer_in_file(app: &App, question: &Path, answer: &Path) -> anyhow::Result<()> {
    Ok(std::fs::write(
        answer,
        app.games.rerun(std::fs::read(question)?)?,
    )?)
}

/// Plays `replay` where no static has been touched yet.
pub fn in_new_process(app: &App, replay: &Replay) -> anyhow::Result<Rerun> {
    let mut command = Command::new(std::env::current_exe()?);
    if let Some(folder) = &app.games.of_replay(replay)?.more_assets {
        command.arg("--assets").arg(std::path::absolute(folder)?);
    }
    ask(command.args(["replay", "rerun"]), replay.bytes())
        .context("a new process could not play the match")
}

/// Has `command` play the replay in `question`.
pub fn ask(command: &mut Command, question: &[u8]) -> anyhow::Result<Rerun> {
    Rerun::from_bytes(&exchange(command, question)?).context("its answer cannot be read")
}

/// Gives `command` the paths of a question and of its answer.
pub fn exchange(command: &mut Command, asked: &[u8]) -> anyhow::Result<Vec<u8>> {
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
