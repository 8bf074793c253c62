//! What commands print, and how they end.

use indicatif::{ProgressBar, ProgressStyle};

/// How a command that could do its work ended. One that could not returns an error.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Verdict {
    Passed,
    /// A desync, a difference or a lost room.
    Failed,
}

impl Verdict {
    pub fn passed_if(passed: bool) -> Self {
        if passed { Self::Passed } else { Self::Failed }
    }
}

/// Prints a line of results. Unlike `println!`, it does not panic when the output is closed.
pub fn say(line: impl std::fmt::Display) -> std::io::Result<()> {
    use std::io::Write;
    match writeln!(std::io::stdout(), "{line}") {
        // The command goes on, so that its exit status still tells its verdict.
        Err(error) if error.kind() == std::io::ErrorKind::BrokenPipe => Ok(()),
        written => written,
    }
}

/// Prints the one JSON object of a command run with `--json`.
pub fn say_json(result: &impl serde::Serialize) -> anyhow::Result<()> {
    Ok(say(serde_json::to_string_pretty(result)?)?)
}

/// Runs `work`, which reports how much it has done and of how much, with a bar on standard error if that
/// is a terminal.
pub fn with_progress<T>(label: &str, work: impl FnOnce(&mut dyn FnMut(u32, u32)) -> T) -> T {
    let style = ProgressStyle::with_template("{msg} {wide_bar} {pos}/{len}, {eta} left");
    let bar = ProgressBar::no_length()
        .with_style(style.expect("the template is valid"))
        .with_message(label.to_owned());
    let result = work(&mut |done, total| {
        bar.set_length(total.into());
        bar.set_position(done.into());
    });
    bar.finish_and_clear();
    result
}
