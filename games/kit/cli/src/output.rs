//! What commands print, and how they end.

use std::io::{IsTerminal, Write, stderr};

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

/// Runs `work`, which reports how much it has done and of how much, with a count on standard error if that
/// is a terminal.
pub fn with_progress<T>(label: &str, work: impl FnOnce(&mut dyn FnMut(u32, u32)) -> T) -> T {
    let (is_watched, mut shown) = (stderr().is_terminal(), String::new());
    let result = work(&mut |done, total| {
        let line = format!(
            "{label} {}%",
            100 * u64::from(done) / u64::from(total.max(1))
        );
        if is_watched && line != shown {
            write!(stderr(), "\r{line:0$}", shown.len()).ok();
            shown = line;
        }
    });
    if is_watched {
        write!(stderr(), "\r{:1$}\r", "", shown.len()).ok();
    }
    result
}
