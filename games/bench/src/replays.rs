//! What a recording costs: its size, a seek in it, and verifying it.

use instep_core::{Pad, Rules, Tick, TickOutput};
use instep_replay::{Playback, Replay, Trial};

use crate::measure::{Row, interleave, time};

/// Two players' match, for as long as their inputs last or else for four minutes.
fn duel(rules: &Rules, inputs: &[Vec<Pad>]) -> (Trial, u32) {
    let longest = inputs.iter().map(|pads| pads.len() as u32).max();
    let ticks = longest.unwrap_or(240 * rules.tick_rate());
    let trial = Trial::new(rules)
        .with_players(2)
        .with_inputs(inputs.to_vec());
    (trial.with_ticks(ticks), ticks)
}

/// The file with its header, hashes and snapshots, and all else but the assets, beside the inputs alone.
pub fn size(rules: &Rules, inputs: &[Vec<Pad>]) -> anyhow::Result<Row> {
    let (trial, ticks) = duel(rules, inputs);
    let minutes = f64::from(ticks) / f64::from(60 * rules.tick_rate());
    let inputs = 2 * rules.neutral_input().len() * ticks as usize;
    let (_, assets) = instep_replay::assets_file(rules, 0);
    let figures =
        [trial.record()?.len() - assets.len(), inputs].map(|bytes| bytes as f64 / 1000.0 / minutes);
    Ok(Row::new(
        "replay-size",
        "KB a minute",
        figures,
        "the inputs alone, unpacked",
    ))
}

/// The slowest seek in an hour: to the tick before each snapshot, and to the end.
pub fn seek(rules: &Rules, inputs: &[Vec<Pad>]) -> anyhow::Result<Row> {
    let hour = duel(rules, inputs).0.with_ticks(3600 * rules.tick_rate());
    let replay = Replay::from_bytes(hour.record()?)?;
    let mut playback = Playback::new(&replay, rules)?;
    let mut slowest = 0_f64;
    for target in replay
        .stored_ticks()
        .map(|tick| tick - 1)
        .chain([replay.last_tick()])
    {
        // The best of three, so that the slowest is the replay's doing and not the machine's.
        let mut best = f64::INFINITY;
        for _ in 0..3 {
            let mut sought = playback.seek(Tick::ZERO);
            best = best.min(time(|| sought = playback.seek(target)));
            sought?;
        }
        slowest = slowest.max(best);
    }
    let whole = time(|| drop(replay.verify(rules)));
    let figures = [slowest, whole].map(|micros| micros / 1000.0);
    Ok(Row::new(
        "replay-seek",
        "ms",
        figures,
        "playing the hour from its start",
    ))
}

/// Verifying an opened file, beside stepping a world through inputs that are ready in memory.
pub fn verify(rules: &Rules, inputs: &[Vec<Pad>]) -> anyhow::Result<Row> {
    let (trial, ticks) = duel(rules, inputs);
    let replay = Replay::from_bytes(trial.record()?)?;
    anyhow::ensure!(
        replay.verify(rules)?.is_none(),
        "{} is not deterministic",
        rules.name()
    );
    let start = Playback::new(&replay, rules)?;
    let inputs: Vec<_> = (1..=ticks)
        .filter_map(|tick| replay.input(Tick::new(tick)))
        .collect();
    let mut bare = || {
        let (mut world, mut output) = (start.world().duplicate(), TickOutput::default());
        time(|| {
            inputs
                .iter()
                .for_each(|input| world.step(input, &mut output))
        })
    };
    let mut verifying = || time(|| drop(replay.verify(rules)));
    let figures = interleave([&mut verifying, &mut bare]).map(|micros| micros / f64::from(ticks));
    Ok(Row::new(
        "replay-verify",
        "µs a tick",
        figures,
        "the bare simulation",
    ))
}
