//! Counts how often each of a usual set of commands fires on recorded play, for a fighter who
//! faces right and is always free: `cargo run -p instep-fighting --example count -- INPUTS.csv…`.
//! A file has the columns `x`, `y`, `a`, `b`, `c` and `d`, and a row for each tick.

use instep_core::{Button, Controls, Pad};
use instep_fighting::{Command, CommandReader, HitStop, Side};

const COMMANDS: &str = "A 2A 6A A+B 66 44 623A 236A 214A 22A [4]6A [2]8A 41236A 236236A";

fn main() -> anyhow::Result<()> {
    let commands = COMMANDS
        .split(' ')
        .map(|it| it.parse().map_err(anyhow::Error::msg));
    let commands = commands.collect::<anyhow::Result<Vec<Command>>>()?;
    let (mut counts, mut ticks) = (vec![0; commands.len()], 0);
    for file in std::env::args_os().skip(1) {
        let (mut reader, mut before) = (CommandReader::default(), Pad::NEUTRAL);
        for row in csv::Reader::from_path(file)?.deserialize() {
            let (x, y, buttons): (i8, i8, [u8; 4]) = row?;
            let with = |pad: Pad, (button, down)| pad.with_button(button, down == 1);
            let pad = Button::ALL
                .into_iter()
                .zip(buttons)
                .fold(Pad::NEUTRAL.with_stick(x, y), with);
            reader.read(Controls::new(&[pad, before], &Pad::NEUTRAL), HitStop::NONE);
            if let Some(chosen) = reader.choose(commands.iter().enumerate(), Side::Right) {
                reader.take(&commands[chosen]);
                counts[chosen] += 1;
            }
            (before, ticks) = (pad, ticks + 1);
        }
    }
    println!("{ticks} ticks");
    for (command, count) in commands.iter().zip(counts) {
        println!("{command:<8} {count}");
    }
    Ok(())
}
