//! `replay verify` and `replay diff`, which say where two runs of a match part.

use std::path::PathBuf;

use anyhow::Context;
use clap::Args;
use instep_peer::{Comparison, OTHER_SIDE};
use instep_replay::{Parting, Rerun};
use serde_json::{Value, json};

use super::{Source, rules_for};
use crate::app::App;
use crate::output::{Verdict, say, say_json, with_progress};
use crate::wasm::WasmBuild;

#[derive(Args)]
pub struct VerifyArgs {
    #[command(flatten)]
    source: Source,
    /// Play it in the page's wasm build, under Node.js
    #[arg(long)]
    wasm: bool,
    /// Print one JSON object
    #[arg(long)]
    json: bool,
}

pub fn verify(args: &VerifyArgs, app: &App) -> anyhow::Result<Verdict> {
    let (replay, file) = (args.source.open()?, args.source.name());
    let (rerun, parting) = (|| {
        let rules = app.games.of_replay(&replay)?.load()?;
        let rerun = match args.wasm {
            true => WasmBuild::of(app, rules.name())?.rerun(&replay)?,
            false => with_progress("Verifying", |progress| {
                Rerun::new(&replay, &rules, progress)
            })?,
        };
        let parting = rerun.parting(&replay, &rules)?;
        anyhow::Ok((rerun, parting))
    })()
    .with_context(|| file.clone())?;
    let (hashes, place) = (
        rerun.hashes_agreed(),
        if args.wasm { "in wasm" } else { "played here" },
    );
    let Comparison { parting, words } =
        Comparison::of_rerun((&file, &replay), parting, hashes, place);
    if args.json {
        let mut report = to_json(parting.as_ref())?;
        report["hashes"] = hashes.into();
        say_json(&report)?;
    } else {
        say(words)?;
    }
    Ok(Verdict::passed_if(parting.is_none()))
}

#[derive(Args)]
pub struct DiffArgs {
    #[command(flatten)]
    source: Source,
    /// Another peer's replay of the same match [default: the other side of a desync, as the first holds it]
    other: Option<PathBuf>,
    /// Take this branch of the other replay
    #[arg(long, value_name = "N", default_value_t = 0, requires = "other")]
    other_branch: usize,
    /// Print one JSON object
    #[arg(long)]
    json: bool,
}

pub fn diff(args: &DiffArgs, app: &App) -> anyhow::Result<Verdict> {
    let (name_a, a) = (args.source.name(), args.source.open()?);
    let (name_b, b) = match args.other.clone() {
        Some(file) => {
            let branch = args.other_branch;
            let other = Source { file, branch };
            (other.name(), other.open()?)
        }
        None => (OTHER_SIDE.into(), a.other_side().with_context(|| {
            format!("{name_a} holds no other side of a desync; name a second file, or try `replay verify`")
        })?),
    };
    let rules = rules_for(&a, app)?;
    let Comparison { parting, words } = with_progress("Comparing", |progress| {
        Comparison::of((&name_a, &a), (&name_b, &b), rules.as_ref(), progress)
    })?;
    match args.json {
        true => say_json(&to_json(parting.as_ref())?)?,
        false => say(words)?,
    }
    Ok(Verdict::passed_if(parting.is_none()))
}

fn to_json(parting: Option<&Parting>) -> anyhow::Result<Value> {
    let mut report = match parting {
        Some(parting) => serde_json::to_value(parting)?,
        None => json!({ "tick": null, "differences": [] }),
    };
    report["equal"] = parting.is_none().into();
    Ok(report)
}
