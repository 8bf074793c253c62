//! `check`: searches a game's rules for anything that could make peers differ.

use std::io::Write;
use std::path::PathBuf;

use anyhow::{Context, ensure};
use clap::Args;
use instep_core::Rules;
use instep_peer::platform::files;
use instep_replay::{Checked, FaultKind, Trial};
use serde_json::json;

use crate::app::App;
use crate::flags::SetArgs;
use crate::output::{Verdict, say, say_json, with_progress};
use crate::values::number;
use crate::wasm::WasmBuild;
use crate::{inputs, rerun};

#[derive(Args)]
pub struct CheckArgs {
    /// The game, if this program has several
    game: Option<String>,
    /// An inputs file; repeat it for further seats. The game's bot plays the rest
    #[arg(long, value_name = "CSV")]
    inputs: Vec<PathBuf>,
    /// How long to play [default: the longest inputs file, or 60]
    #[arg(long, value_name = "S", value_parser = |text: &str| number(text, 0.0, 86_400.0))]
    seconds: Option<f64>,
    /// How many play [default: 4, or as many as the game seats]
    #[arg(long, value_name = "N", value_parser = clap::value_parser!(u8).range(1..))]
    players: Option<u8>,
    /// The seed of the match
    #[arg(long, value_name = "K", default_value_t = 1)]
    seed: u64,
    #[command(flatten)]
    set: SetArgs,
    /// Also build the page and play the match in its wasm, under Node.js
    #[arg(long)]
    wasm: bool,
    /// Write the match, up to its fault, as a replay
    #[arg(long, value_name = "FILE")]
    record: Option<PathBuf>,
    /// Print one JSON object
    #[arg(long)]
    json: bool,
}

pub fn run(args: &CheckArgs, app: &App) -> anyhow::Result<Verdict> {
    let rules = app.games.pick(args.game.as_deref())?.load()?;
    let trial = trial(args, &rules)?;
    let wasm = args
        .wasm
        .then(|| WasmBuild::of(app, rules.name()))
        .transpose()?;
    let mut checked = with_progress("Checking", |progress| trial.check(progress))?;
    if checked.fault.is_none() {
        checked.compare(
            &rules,
            FaultKind::Rerun,
            &rerun::in_new_process(app, &checked.recording)?,
        );
    }
    if let Some(wasm) = wasm.filter(|_| checked.fault.is_none()) {
        checked.compare(&rules, FaultKind::Wasm, &wasm.rerun(&checked.recording)?);
    }
    report(args, &rules, &checked)?;
    if let Some(path) = &args.record {
        files::create(path)
            .and_then(|(mut file, _)| file.write_all(checked.recording.bytes()))
            .with_context(|| format!("cannot write {}", path.display()))?;
    }
    Ok(Verdict::passed_if(checked.fault.is_none()))
}

fn trial(args: &CheckArgs, rules: &Rules) -> anyhow::Result<Trial> {
    let inputs = inputs::read_all(&args.inputs)?;
    let seats = usize::from(rules.netplay().seats());
    let players = args
        .players
        .map_or(seats.min(4), usize::from)
        .max(inputs.len());
    ensure!(
        players <= seats,
        "{} seats {seats}, and this asks for {players} players",
        rules.name()
    );
    let rate = f64::from(rules.tick_rate());
    let longest = inputs.iter().map(Vec::len).max().map(|rows| rows as f64);
    let ticks = args
        .seconds
        .map(|seconds| seconds * rate)
        .or(longest)
        .unwrap_or(60.0 * rate);
    Ok(Trial::new(rules)
        .with_seed(args.seed)
        .with_settings(args.set.settings(rules)?)
        .with_players(players as u8)
        .with_inputs(inputs)
        .with_ticks(ticks.round() as u32))
}

fn report(args: &CheckArgs, rules: &Rules, checked: &Checked) -> anyhow::Result<()> {
    let (game, ticks, fault) = (rules.name(), checked.recording.last_tick(), &checked.fault);
    if args.json {
        let passed = fault.is_none();
        return say_json(
            &json!({ "game": game, "ticks": ticks, "passed": passed, "wasm": args.wasm, "fault": fault }),
        );
    }
    let places = match args.wasm {
        true => "from bytes, in a new process and in wasm.",
        false => "from bytes and in a new process.\nAdd --wasm to compare the browser's build too.",
    };
    Ok(match fault {
        Some(fault) => say(format_args!("{game} fails. {fault}")),
        None => say(format_args!(
            "{game} passes: {ticks} ticks came out the same after a rollback, {places}"
        )),
    }?)
}
