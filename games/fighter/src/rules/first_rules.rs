//! How rules 1 read commands, for their replays. A game that starts as a copy of this one can delete it.

use instep::fighting::{Command, Side};
use instep::prelude::*;

use super::{BUTTONS, referee::tapped};

/// A press, with what the stick was doing, kept until the fighter can act on it.
#[derive(State, Clone, Copy, Debug, PartialEq, Eq)]
pub struct Request {
    button: Button,
    held: Option<Stick>,
    rolled: bool,
    ticks_left: u8,
}

#[derive(State, Clone, Copy, Debug, PartialEq, Eq)]
enum Stick {
    Forward,
    Down,
}

impl Request {
    pub fn read(pad: Controls<'_, Pad>, facing: Side) -> Option<Self> {
        let (forward, (x, y)) = (facing.sign(), pad.direction());
        Some(Self {
            button: BUTTONS.into_iter().rfind(|&button| pad.pressed(button))?,
            held: (y < 0)
                .then_some(Stick::Down)
                .or((x == forward).then_some(Stick::Forward)),
            rolled: pad.motion(&[(0, -1), (forward, -1), (forward, 0)], 15),
            ticks_left: 6,
        })
    }

    pub fn aged(mut self) -> Option<Self> {
        self.ticks_left = self.ticks_left.saturating_sub(1);
        (self.ticks_left > 0).then_some(self)
    }

    pub fn choose<'a, T>(self, commands: impl Iterator<Item = (T, &'a Command)>) -> Option<T> {
        let fits = |command: &Command| match command.directions() {
            [] => true,
            [2] => self.held == Some(Stick::Down),
            [6] => self.held == Some(Stick::Forward),
            _ => self.rolled,
        };
        let asked = commands.filter(|(_, it)| it.buttons().eq([self.button]) && fits(it));
        asked
            .max_by_key(|(_, it)| it.priority())
            .map(|(chosen, _)| chosen)
    }
}

pub fn dash(pad: Controls<'_, Pad>) -> Option<Side> {
    tapped(pad).filter(|side| pad.motion(&[(0, 0), (side.sign(), 0), (0, 0), (side.sign(), 0)], 12))
}
