//! `bench`: instep beside a baseline, in one run.

use std::path::PathBuf;
use std::sync::LazyLock;
use std::time::Instant;

use clap::Args;

use super::{Verdict, inputs, say, say_json};
use crate::App;
use crate::bench::{Bench, in_wasm};

#[derive(Args)]
pub(crate) struct BenchArgs {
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

pub(crate) fn run(args: &BenchArgs, app: &App) -> anyhow::Result<Verdict> {
    static START: LazyLock<Instant> = LazyLock::new(Instant::now);
    if cfg!(debug_assertions) && !args.wasm {
        eprintln!("warning: this is a debug build, whose times mean little; build with --release");
    }
    let bench = Bench {
        inputs: inputs::read_all(&args.inputs)?,
        clock: || START.elapsed(),
    };
    let results = match args.wasm {
        true => in_wasm::ask(app, &args.names, &bench.inputs)?,
        false => bench.run(app, &args.names, |name| eprintln!("measuring {name}"))?,
    };
    match args.json {
        true => say_json(&results)?,
        false => say(results)?,
    }
    Ok(Verdict::Passed)
}
