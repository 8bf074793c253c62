//! The branches of a replay, as users number them.

use instep_replay::Replay;

/// One history of a file: 0 is the main line, and 1 its oldest branch.
pub fn branch(file: &Replay, number: usize) -> anyhow::Result<Replay> {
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

/// What to call that history of the file called `file`.
pub fn branch_name(file: &str, number: usize) -> String {
    match number {
        0 => file.to_owned(),
        _ => format!("{file}, branch {number}"),
    }
}
