//! Recording, playing and checking matches.
//!
//! | Part | For |
//! |---|---|
//! | [`Trial`] | a scripted match in a test, recorded or searched for nondeterminism |
//! | [`Recorder`], [`save`] | writing a file |
//! | [`Replay`], [`Playback`], [`Dump`] | opening one, stepping through it, reading it by field name |
//! | [`diff`], [`Parting`] | where and why two runs differ |

pub use instep_core::{Difference, Dump, DumpedEntity};
pub use instep_replay::{
    Cause, Checked, Event, Fault, FaultKind, InputChange, Message, Parting, Playback, Progress,
    Recorder, Replay, ReplayError, Side, Trial, assert_verifies, diff, save,
};

/// A file's line of history as users number them: 0 is the main line, and 1 its oldest branch.
pub(crate) fn line(file: &Replay, number: usize) -> anyhow::Result<Replay> {
    let Some(older) = number.checked_sub(1) else {
        return Ok(file.clone());
    };
    file.branches().nth(older).ok_or_else(|| {
        let has = match file.branches().len() {
            0 => "only its main line".to_owned(),
            1 => "only branch 1".to_owned(),
            count => format!("branches 1 to {count}"),
        };
        anyhow::anyhow!("it has no branch {number}: it has {has}")
    })
}

/// What to call that line of the file called `file`.
pub(crate) fn line_name(file: &str, number: usize) -> String {
    match number {
        0 => file.to_owned(),
        _ => format!("{file}, branch {number}"),
    }
}
