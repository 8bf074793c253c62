//! The column of recent inputs that a training screen shows.

use std::collections::VecDeque;

use instep_core::{Button, Controls, Pad, Tick};

use crate::command::BUTTONS;

const MOST_ROWS: usize = 64;

/// A direction and buttons, and how long they were held.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct HeldInput {
    /// The pad, with its stick as a direction pad reads it and no button that commands do not know.
    pub pad: Pad,
    /// For how many ticks.
    pub ticks: u32,
}

/// A seat's last 64 changes of input. It belongs to a view, and is not state.
#[derive(Clone, Debug, Default)]
pub struct InputHistory {
    rows: VecDeque<HeldInput>,
    read_through: Tick,
}

impl InputHistory {
    /// Catches up with the world at `tick`, as far back as `Game::INPUT_HISTORY` allows.
    pub fn read(&mut self, pad: Controls<'_, Pad>, tick: Tick) {
        let unread = tick.since(std::mem::replace(&mut self.read_through, tick));
        for pad in pad.history().iter().take(unread as usize).rev() {
            let (x, y) = pad.direction();
            let stick = Pad::NEUTRAL.with_stick(x as i8 * Pad::FULL, y as i8 * Pad::FULL);
            let with = |plain: Pad, (_, button): (char, Button)| {
                plain.with_button(button, pad.down(button))
            };
            let pad = BUTTONS.into_iter().fold(stick, with);
            match self.rows.front_mut() {
                Some(last) if last.pad == pad => last.ticks = last.ticks.saturating_add(1),
                _ => self.rows.push_front(HeldInput { pad, ticks: 1 }),
            }
        }
        self.rows.truncate(MOST_ROWS);
    }

    /// Newest first.
    pub fn rows(&self) -> impl Iterator<Item = HeldInput> {
        self.rows.iter().copied()
    }
}
