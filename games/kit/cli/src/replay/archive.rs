//! `replay check` and `replay keep`, which see to it that old replays play in a new build.

use std::collections::BTreeMap;
use std::collections::btree_map::Entry;
use std::path::{Path, PathBuf};

use anyhow::{Context, bail, ensure};
use clap::Args;
use instep_core::Rules;
use instep_replay::{Replay, ReplayError};
use serde_json::json;
use walkdir::WalkDir;

use super::{name, open};
use crate::app::App;
use crate::output::{Verdict, say, say_json};

#[derive(Args)]
pub struct CheckArgs {
    /// Replays and saves, or folders with them at any depth
    #[arg(required = true)]
    paths: Vec<PathBuf>,
    /// Print one JSON object
    #[arg(long)]
    json: bool,
}

pub fn check(args: &CheckArgs, app: &App) -> anyhow::Result<Verdict> {
    let (mut loaded, mut files, mut failed) = (BTreeMap::new(), Vec::new(), 0);
    for path in &args.paths {
        let before = files.len();
        for entry in WalkDir::new(path).follow_links(true).sort_by_file_name() {
            let entry = entry?;
            if !entry.file_type().is_file() {
                continue;
            }
            let is_meant = entry.depth() == 0 || has_usual_name(entry.path());
            let checked = match Replay::open(entry.path()) {
                Err(ReplayError::NotAReplay | ReplayError::NoMatch) if !is_meant => continue,
                Err(error) => Err(error.into()),
                Ok(replay) => check_one(&replay, app, &mut loaded),
            };
            let (file, problem) = (
                name(entry.path()),
                checked.err().map(|it| format!("{it:#}")),
            );
            match &problem {
                _ if args.json => {}
                Some(problem) => say(format_args!(
                    "FAILED  {file}: {}",
                    problem.trim_end().replace('\n', "\n        ")
                ))?,
                None => say(format_args!("ok      {file}"))?,
            }
            failed += usize::from(problem.is_some());
            files.push(json!({ "file": file, "problem": problem }));
        }
        // A check of nothing would pass for ever.
        ensure!(
            files.len() > before,
            "there is no replay or save in {}",
            name(path)
        );
    }
    match args.json {
        true => say_json(&json!({ "failed": failed, "files": files }))?,
        false => say(format_args!(
            "{} of {} play in this build.",
            files.len() - failed,
            files.len()
        ))?,
    }
    Ok(Verdict::passed_if(failed == 0))
}

fn has_usual_name(path: &Path) -> bool {
    let ending = path.extension().unwrap_or_default();
    ending.eq_ignore_ascii_case("replay") || ending.eq_ignore_ascii_case("save")
}

fn check_one(
    replay: &Replay,
    app: &App,
    loaded: &mut BTreeMap<&'static str, Rules>,
) -> anyhow::Result<()> {
    let game = app.games.of_replay(replay)?;
    let rules = match loaded.entry(game.name) {
        Entry::Occupied(rules) => rules.into_mut(),
        Entry::Vacant(place) => place.insert(game.load()?),
    };
    verify(replay, rules)?;
    for (branch, number) in replay.branches().zip(1..) {
        verify(&branch, rules).with_context(|| format!("branch {number}"))?;
    }
    if replay.first_tick() == replay.last_tick() {
        replay.last_world(rules)?;
    }
    Ok(())
}

fn verify(replay: &Replay, rules: &Rules) -> anyhow::Result<()> {
    match replay.verify(rules)? {
        Some(parting) => bail!(
            "it does not play as recorded.\n{}",
            parting.report("recorded", "played here")
        ),
        None => Ok(()),
    }
}

#[derive(Args)]
pub struct KeepArgs {
    /// A replay that plays on the present assets
    file: PathBuf,
    /// The game's folder of assets, or the folder of the replays
    folder: PathBuf,
}

pub fn keep(args: &KeepArgs, app: &App) -> anyhow::Result<Verdict> {
    // Not as a file in a folder, beside which other assets may lie.
    let replay = Replay::from_bytes(open(&args.file)?.bytes())?;
    ensure!(
        !replay.holds_assets(),
        "{} holds its assets, so there is nothing to keep",
        name(&args.file)
    );
    let game = app.games.of_replay(&replay)?;
    let (path, bytes) = instep_replay::assets_file(&game.load()?, replay.identity().assets);
    let rules = (game.rules)(&game.files()?.with(&path, bytes.clone()))?;
    verify(&replay, &rules).with_context(|| name(&args.file))?;

    let path = args.folder.join(path);
    ensure!(
        args.folder.is_dir(),
        "{} is not a folder",
        name(&args.folder)
    );
    if path.exists() {
        say(format_args!("{} is there already.", name(&path)))?;
    } else {
        std::fs::create_dir_all(path.with_file_name(""))
            .and_then(|()| std::fs::write(&path, bytes))
            .with_context(|| format!("cannot write {}", name(&path)))?;
        say(name(&path))?;
    }
    Ok(Verdict::Passed)
}
