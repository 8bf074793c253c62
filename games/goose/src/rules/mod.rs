//! The rules. Ticks come in bursts, so nothing here takes time: a whole move happens on the tick of
//! its roll, and its cues tell the view what to act out.

mod pawn;
mod square;
mod table;
#[cfg(test)]
mod tests;

use instep::prelude::*;
pub use pawn::{Hold, Order, Pawn};
pub use square::{Leg, Special, Square};
pub use table::Table;

/// The bot lets this many ticks pass before it rolls, so that people can follow the game.
const BOT_PAUSE: u32 = 22;

/// The Game of the Goose.
pub struct Goose;

impl Game for Goose {
    const NAME: &'static str = "goose";
    const TICK_RATE: u32 = 10;
    const INPUT_HISTORY: u32 = 0;
    const NETPLAY: Netplay = Netplay::new()
        .with_seats(6)
        .with_outage(Outage::Pause(None))
        .with_pacing(Pacing::Turns);

    type Entities = (Table, Pawn);
    type Input = Act;
    type Cue = Cue;
    type Assets = ();
    type Settings = ();
    type Player = Player;

    fn start(cx: &mut Hook<'_, Self>) {
        cx.spawn(Table::new(cx.seed()));
    }

    fn joined(seat: Seat, cx: &mut Hook<'_, Self>) {
        cx.spawn(Pawn::new(seat));
    }

    fn tick(phases: &mut Phases<'_, Self>) {
        phases.run(Table::play);
        phases.run(Table::pass_dice);
    }

    fn bot(world: &World<Self>, seat: Seat, tick: Tick) -> Act {
        let Some((_, table)) = world.single::<Table>() else {
            return Act::Wait;
        };
        // It sees its own roll only once that is confirmed, so it does not roll on every tick.
        let has_paused = |pauses| {
            tick.since(table.last_move) >= BOT_PAUSE * pauses && tick.is_every(Self::TICK_RATE)
        };
        match table.winner {
            Some(_) if has_paused(4) => Act::PlayAgain,
            None if table.turn == Some(seat) && has_paused(1) => Act::Roll,
            _ => Act::Wait,
        }
    }
}

/// What a player does. Each act is one-shot.
#[derive(State, Clone, Copy, Debug, Default, PartialEq, Eq)]
pub enum Act {
    /// Nothing.
    #[default]
    Wait,
    /// Rolls the dice; out of turn, nothing.
    Roll,
    /// Starts a new game; before this one is won, nothing.
    PlayAgain,
}

impl Input for Act {
    fn held(&self) -> Self {
        Self::Wait
    }

    fn from_pad(pad: Pad) -> Self {
        if pad.down(Button::A) || pad.down(Button::D) {
            Self::Roll
        } else if pad.down(Button::B) {
            Self::PlayAgain
        } else {
            Self::Wait
        }
    }
}

/// What a player brings along.
#[derive(State, Clone, Debug, Default)]
pub struct Player {
    /// Shown beside their pawn; may be empty.
    pub name: String,
}

/// What happened, in order.
#[derive(State, Clone, Copy, Debug, PartialEq, Eq)]
pub enum Cue {
    /// This seat rolled these dice.
    Rolled(Seat, [u8; 2]),
    /// This seat's pawn went one leg of its journey.
    Moved(Seat, Leg),
    /// This seat's pawn is held where it landed.
    Caught(Seat, Hold),
    /// This seat missed its turn at the inn.
    Slept(Seat),
    /// This seat was let out, as nobody could move.
    Pardoned(Seat),
    /// This seat reached the last square.
    Won(Seat),
    /// Every pawn is back at the start.
    NewGame,
}
