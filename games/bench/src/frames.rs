//! What a frame with a deep rollback costs in a full match, beside the time that there is for it.

use std::hint::black_box;

use instep_core::{AnyWorld, Rules, Seat, SeatChange, SeatKey, TickInput, TickOutput};

use crate::measure::{Row, time};

const DEPTH: usize = 8;
const SECONDS: u32 = 40;
/// Each frame counts with its quickest of these, as the machine does other things too.
const RUNS: usize = 3;
const FRAME: f64 = 1e6 / 60.0;

/// The slowest frame and the mean, with a bot in every seat. Each frame confirms a tick and hashes
/// it, and predicts eight from there with a snapshot of each.
pub fn rows(name: &str, rules: &Rules) -> anyhow::Result<Vec<Row>> {
    let first = rules.start(1, rules.default_settings())?;
    let (inputs, mut output) = (bots_inputs(rules, first.duplicate()), TickOutput::default());
    let mut frames = vec![f64::MAX; inputs.len() - DEPTH];
    for _ in 0..RUNS {
        let (mut confirmed, mut predicted, mut snapshot) =
            (first.duplicate(), first.duplicate(), first.duplicate());
        for (frame, inputs) in frames.iter_mut().zip(inputs.windows(DEPTH + 1)) {
            *frame = frame.min(time(|| {
                confirmed.step(&inputs[0], &mut output);
                black_box(confirmed.hash());
                predicted.copy_from(&*confirmed);
                for input in &inputs[1..] {
                    predicted.step(input, &mut output);
                    snapshot.copy_from(&*predicted);
                }
            }));
        }
    }
    let (slowest, mean) = (
        frames.iter().copied().fold(0.0, f64::max),
        frames.iter().sum::<f64>() / frames.len() as f64,
    );
    let row = |name: String, time| Row::new(name, "µs", [time, FRAME], "a frame at 60 Hz");
    Ok(vec![
        row(name.to_owned(), slowest),
        row(format!("{name}-mean"), mean),
    ])
}

fn bots_inputs(rules: &Rules, mut world: Box<dyn AnyWorld>) -> Vec<TickInput> {
    let inputs = (0..SECONDS * rules.tick_rate()).map(|tick| {
        let mut input = TickInput::default();
        for seat in (0..rules.netplay().seats()).map(Seat::new) {
            if tick == 0 {
                let (key, player) = (
                    SeatKey::new(seat.get().into()),
                    rules.default_player().to_vec(),
                );
                input.push_change(seat, SeatChange::Joined { key, player });
            } else {
                input.set_input(seat, &world.bot(seat, world.tick().next()));
            }
        }
        world.step(&input, &mut TickOutput::default());
        input
    });
    inputs.collect()
}
