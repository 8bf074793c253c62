//! `bench`: instep beside a baseline, in one run.

use std::path::PathBuf;

use anyhow::Context;
use instep_bench::Question;
use instep_peer::note;

use crate::app::App;
use crate::output::{Verdict, say, say_json};
use crate::wasm::WasmBuild;
use crate::{inputs, rerun};

#[derive(clap::Args)]
pub struct Args {
    /// The benchmarks to run [default: all]
    #[arg(value_name = "NAME")]
    names: Vec<String>,
    /// An inputs file; repeatable, one for each player in turn [default: the game's bot]
    #[arg(long, value_name = "CSV")]
    inputs: Vec<PathBuf>,
    /// Measure in wasm, built as the page is, under Node.js
    #[arg(long)]
    wasm: bool,
    /// Print one JSON object
    #[arg(long)]
    json: bool,
}

pub fn run(args: Args, app: &App) -> anyhow::Result<Verdict> {
    if cfg!(debug_assertions) && !args.wasm {
        note!("warning: this is a debug build, whose times mean little; build with --release");
    }
    let question = Question {
        names: args.names,
        inputs: inputs::read_all(&args.inputs)?,
    };
    let results = if args.wasm {
        let build = WasmBuild::build(app, None)?;
        let answer = rerun::exchange(
            &mut build.node("glued"),
            &build.question(&question.to_bytes()),
        );
        serde_json::from_slice(&answer.context("the wasm build could not answer")?)?
    } else {
        question.measure(&app.games, |name| note!("measuring {name}"))?
    };
    match args.json {
        true => say_json(&results)?,
        false => say(results)?,
    }
    Ok(Verdict::Passed)
}
