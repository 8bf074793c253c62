//! `replay verify` and `replay diff`, which say where two runs of a match part.

use std::path::PathBuf;

use anyhow::Context;
use clap::Args;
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
    let (first, last, hashes) = (
        replay.first_tick(),
        replay.last_tick(),
        rerun.hashes_agreed(),
    );
    match &parting {
        _ if args.json => {
            let mut report = to_json(parting.as_ref())?;
            report["hashes"] = hashes.into();
            say_json(&report)?;
        }
        None => say(format_args!(
            "{file}: ticks {first} to {last} play as recorded; {hashes} hashes are equal."
        ))?,
        Some(parting) => {
            say(format_args!("{file} does not play as recorded."))?;
            say(parting.report(
                "recorded",
                if args.wasm { "in wasm" } else { "played here" },
            ))?;
        }
    }
    Ok(Verdict::passed_if(parting.is_none()))
}

#[derive(Args)]
pub struct DiffArgs {
    #[command(flatten)]
    source: Source,
    /// Another peer's replay of the same match
    other: PathBuf,
    /// Take this branch of the other replay
    #[arg(long, value_name = "N", default_value_t = 0)]
    other_branch: usize,
    /// Print one JSON object
    #[arg(long)]
    json: bool,
}

pub fn diff(args: &DiffArgs, app: &App) -> anyhow::Result<Verdict> {
    let other = Source {
        file: args.other.clone(),
        branch: args.other_branch,
    };
    let (a, b) = (args.source.open()?, other.open()?);
    let (name_a, name_b, rules) = (args.source.name(), other.name(), rules_for(&a, app)?);
    let parting = with_progress("Comparing", |progress| {
        instep_replay::diff(&a, &b, rules.as_ref(), progress)
    })
    .with_context(|| format!("{name_a} and {name_b}"))?;
    let (first, last) = (
        a.first_tick().max(b.first_tick()),
        a.last_tick().min(b.last_tick()),
    );
    match &parting {
        _ if args.json => say_json(&to_json(parting.as_ref())?)?,
        None => say(format_args!(
            "No difference from tick {first} to {last}, which both hold."
        ))?,
        Some(parting) => say(parting.report(&name_a, &name_b))?,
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
