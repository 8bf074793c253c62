//! `replay info`, `hashes` and `show`, which read a file of any game or build.

use std::fmt::Write;

use anyhow::Context;
use clap::Args;
use instep_core::state::Value;
use instep_core::{Dump, Tick};
use instep_replay::{Event, Replay};
use serde::Serialize;
use serde_json::json;

use super::{Source, rules_for};
use crate::app::App;
use crate::output::{Verdict, say, say_json};

#[derive(Args)]
pub struct InfoArgs {
    #[command(flatten)]
    source: Source,
    /// Print one JSON object
    #[arg(long)]
    json: bool,
}

pub fn info(args: &InfoArgs) -> anyhow::Result<Verdict> {
    let replay = args.source.open()?;
    let players = replay.seats().with_context(|| args.source.name())?.len();
    let (identity, first, last) = (replay.identity(), replay.first_tick(), replay.last_tick());
    if args.json {
        let event =
            |(tick, event): &(Tick, Event)| json!({ "tick": tick, "event": event.to_string() });
        let branch = |(branch, number): (Replay, usize)| {
            json!({
                "number": number,
                "match": branch.match_id().to_string(),
                "first_tick": branch.first_tick(),
                "last_tick": branch.last_tick(),
            })
        };
        say_json(&json!({
            "match": replay.match_id().to_string(),
            "branches": Vec::from_iter(replay.branches().zip(1..).map(branch)),
            "game": identity.game,
            "rules": identity.rules,
            "tick_rate": identity.tick_rate,
            "assets": format!("{:016x}", identity.assets),
            "holds_assets": replay.holds_assets(),
            "first_tick": first,
            "last_tick": last,
            "players": players,
            "complete": replay.is_complete(),
            "snapshots": Vec::from_iter(replay.stored_ticks()),
            "events": Vec::from_iter(replay.events().iter().map(event)),
        }))?;
        return Ok(Verdict::Passed);
    }
    let seconds = last.since(first) / identity.tick_rate;
    say(format_args!(
        "game        {}, rules {}",
        identity.game, identity.rules
    ))?;
    say(format_args!("match       {}", replay.match_id()))?;
    say(format_args!("first tick  {first}"))?;
    say(format_args!(
        "last tick   {last}, after {} min {} s",
        seconds / 60,
        seconds % 60
    ))?;
    say(format_args!("players     {players}"))?;
    say(format_args!(
        "complete    {}",
        if replay.is_complete() { "yes" } else { "no" }
    ))?;
    for (tick, event) in replay.events() {
        say(format_args!("  tick {tick}: {event}"))?;
    }
    for (branch, number) in replay.branches().zip(1..) {
        let (first, last, id) = (branch.first_tick(), branch.last_tick(), branch.match_id());
        say(format_args!(
            "branch {number:<4} ticks {first} to {last} of match {id}"
        ))?;
    }
    Ok(Verdict::Passed)
}

pub fn hashes(source: &Source) -> anyhow::Result<Verdict> {
    for (tick, hash) in source.open()?.hashes() {
        say(format_args!("{tick} {hash}"))?;
    }
    Ok(Verdict::Passed)
}

#[derive(Args)]
pub struct ShowArgs {
    #[command(flatten)]
    source: Source,
    /// The tick to show
    #[arg(long, value_name = "T")]
    tick: u32,
    /// Print one JSON object
    #[arg(long)]
    json: bool,
}

// Not `json!`, which would sort the fields.
#[derive(Serialize)]
struct WorldJson<'a> {
    game: &'a str,
    tick: Tick,
    world: &'a Value,
    entities: Vec<EntityJson<'a>>,
}

#[derive(Serialize)]
struct EntityJson<'a> {
    entity: String,
    kind: &'a str,
    fields: &'a Value,
}

pub fn show(args: &ShowArgs, app: &App) -> anyhow::Result<Verdict> {
    let (replay, tick) = (args.source.open()?, Tick::new(args.tick));
    let dump = replay
        .dump(tick, rules_for(&replay, app)?.as_ref())
        .with_context(|| args.source.name())?;
    if args.json {
        let entities = (dump.entities())
            .map(|one| EntityJson {
                entity: one.name(),
                kind: &one.kind,
                fields: &one.value,
            })
            .collect();
        say_json(&WorldJson {
            game: &replay.identity().game,
            tick,
            world: dump.head(),
            entities,
        })?;
    } else {
        show_as_text(&dump)?;
    }
    Ok(Verdict::Passed)
}

fn show_as_text(dump: &Dump) -> anyhow::Result<()> {
    let mut text = String::from("World\n");
    for (name, value) in dump.head().fields() {
        match value {
            Value::List(seats) => (seats.iter().enumerate())
                .try_for_each(|(seat, value)| writeln!(text, "  {name}[{seat}] = {value}"))?,
            _ => writeln!(text, "  {name} = {value}")?,
        }
    }
    say(text.trim_end())?;
    for entity in dump.entities() {
        let mut text = entity.name();
        for (path, value) in entity.value.leaves() {
            write!(text, "\n  {path} = {value}")?;
        }
        say(text)?;
    }
    Ok(())
}
