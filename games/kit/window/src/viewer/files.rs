//! The files on show, and what the command line would say of them.

use anyhow::{Context, Result};
use instep_core::Rules;
use instep_peer::{Comparison, OTHER_SIDE, branch_name, cut_short};
use instep_replay::{Event, Parting, Replay, Rerun, Side};

/// A file, and the line of its history that is on show.
#[derive(Clone)]
pub struct OpenFile {
    pub(super) name: String,
    pub(super) file: Replay,
    pub(super) branch: usize,
    pub(super) line: Replay,
}

impl OpenFile {
    /// `branch` is 0 for the main line.
    pub fn new(name: String, file: Replay, branch: usize) -> Result<Self> {
        let line = instep_peer::branch(&file, branch).with_context(|| name.clone())?;
        Ok(Self {
            name,
            file,
            branch,
            line,
        })
    }
}

/// The histories to draw, each with its name, and what there is to say of them.
pub struct Examined {
    pub lines: Vec<(String, Replay)>,
    pub parting: Option<Parting>,
    pub words: String,
}

/// Two files are compared, as are the two sides of one. One with only its own side of a desync is verified.
pub fn examine(files: &[OpenFile], rules: Option<&Rules>) -> Examined {
    let named = |it: &OpenFile| (branch_name(&it.name, it.branch), it.line.clone());
    let mut lines = Vec::from_iter(files.iter().map(named));
    if let [only] = files {
        lines.extend(
            only.line
                .other_side()
                .map(|other| (OTHER_SIDE.into(), other)),
        );
    }
    let has_desync = |line: &Replay| {
        line.events()
            .iter()
            .any(|(_, event)| *event == Event::Desync)
    };
    let comparison = match (&lines[..], rules) {
        ([(name_a, a), (name_b, b)], _) => Some(Comparison::of(
            (name_a, a),
            (name_b, b),
            rules,
            &mut |_, _| {},
        )),
        ([(name, only)], Some(rules)) if has_desync(only) => Some(verify(name, only, rules)),
        _ => None,
    };
    let warnings = files.iter().filter_map(|it| cut_short(&it.name, &it.file));
    let (parting, verdict) = match comparison {
        Some(Ok(Comparison { parting, words })) => (parting, Some(words)),
        Some(Err(error)) => (None, Some(format!("{error:#}"))),
        None => (None, None),
    };
    // The first sets the timeline, so it must be one that can be played.
    if let Some(it) = &parting
        && it.plays_differently.is_some()
        && it.differences.is_empty()
        && it.reproduced == Some(Side::B)
    {
        lines.reverse();
    }
    let words = Vec::from_iter(warnings.chain(verdict)).join("\n");
    Examined {
        lines,
        parting,
        words,
    }
}

fn verify(name: &str, replay: &Replay, rules: &Rules) -> Result<Comparison> {
    let rerun = Rerun::new(replay, rules, &mut |_, _| {})?;
    let (parting, hashes) = (rerun.parting(replay, rules)?, rerun.hashes_agreed());
    Ok(Comparison::of_rerun(
        (name, replay),
        parting,
        hashes,
        "played here",
    ))
}
