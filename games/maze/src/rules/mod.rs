//! The rules: runners hunt one another through a labyrinth, for as long as anybody stays.

mod bolt;
mod bot;
mod labyrinth;
#[cfg(test)]
mod room_tests;
mod runner;
#[cfg(test)]
mod tests;

use std::ops::RangeInclusive;

use instep::prelude::*;

pub use bolt::Bolt;
pub use labyrinth::{Cell, Labyrinth, Side, Wall};
pub use runner::Runner;

/// A shooter for players who come and go.
pub struct Maze;

/// What the founder of a room chooses.
#[derive(State, Clone, Debug)]
pub struct Settings {
    /// Cells along each side of the labyrinth.
    pub size: u8,
}

impl Settings {
    const SIZES: RangeInclusive<u8> = 4..=64;
}

impl Default for Settings {
    fn default() -> Self {
        Self { size: 16 }
    }
}

/// What a player brings along.
#[derive(State, Clone, Debug, Default)]
pub struct Player {
    /// Shown over the runner and on the scoreboard.
    pub name: String,
}

/// What the view shows and plays.
#[derive(State, Clone, Copy, Debug, PartialEq)]
pub enum Cue {
    /// A runner has fired.
    Shot { at: Vec2 },
    /// A bolt has met a wall.
    Ricochet { at: Vec2, by: Seat },
    /// A runner has lost a shield.
    Hit { at: Vec2, victim: Seat, by: Seat },
    /// A runner has lost its last shield.
    Downed { at: Vec2, victim: Seat, by: Seat },
    /// A runner has entered the labyrinth.
    Entered { at: Vec2, seat: Seat },
}

impl Game for Maze {
    const NAME: &'static str = "maze";
    const NETPLAY: Netplay = Netplay::new().with_seats(128).with_outage(Outage::PlayOn);

    type Entities = (Labyrinth, Runner, Bolt);
    type Input = Pad;
    type Cue = Cue;
    type Assets = ();
    type Settings = Settings;
    type Player = Player;

    fn start(cx: &mut Hook<Self>) {
        let labyrinth = Labyrinth::generate(cx.settings().size, &mut cx.chance());
        cx.spawn(labyrinth);
    }

    fn joined(seat: Seat, cx: &mut Hook<Self>) {
        let runner = Runner::enter(seat, cx);
        cx.spawn(runner);
    }

    fn check_settings(settings: &Settings, (): &()) -> Result<(), String> {
        let (least, most) = Settings::SIZES.into_inner();
        match settings.size {
            size if Settings::SIZES.contains(&size) => Ok(()),
            size => Err(format!("`size` is {least} to {most} cells, not {size}")),
        }
    }

    fn bot(world: &World<Self>, seat: Seat, tick: Tick) -> Pad {
        bot::play(world, seat, tick).unwrap_or_default()
    }
}
