//! From stick and buttons to a request for a move.

use instep::prelude::*;

use super::{Move, Side, Stick};

/// A quarter-circle and its button must fit in this many ticks.
pub const MOTION_TICKS: u32 = 15;
/// Both taps of a dash must fit in this many ticks.
const DOUBLE_TAP_TICKS: u32 = 12;
/// A press that comes too early is tried on this many ticks, not counting hit-stop.
const BUFFER_TICKS: u8 = 6;

/// The buttons that ask for moves. Of those pressed together, the last here counts.
pub const BUTTONS: [Button; 4] = [Button::A, Button::B, Button::C, Button::D];

/// A press, with what the stick was doing, kept until the fighter can act on it.
#[derive(State, Clone, Copy, Debug, PartialEq, Eq)]
pub struct Request {
    pub button: Button,
    held: Option<Stick>,
    rolled: bool,
    ticks_left: u8,
}

impl Request {
    /// The request made on this tick, if any.
    pub fn read(pad: Controls<'_, Pad>, facing: Side) -> Option<Self> {
        let button = pressed_button(pad)?;
        let forward = facing.sign();
        let held = match pad.direction() {
            (_, -1) => Some(Stick::Down),
            (x, _) => (x == forward).then_some(Stick::Forward),
        };
        let rolled = pad.motion(&[(0, -1), (forward, -1), (forward, 0)], MOTION_TICKS);
        Some(Self {
            button,
            held,
            rolled,
            ticks_left: BUFFER_TICKS,
        })
    }

    /// This request a tick later, unless it has lapsed.
    pub fn aged(self) -> Option<Self> {
        (self.ticks_left > 1).then(|| Self {
            ticks_left: self.ticks_left - 1,
            ..self
        })
    }

    pub fn asks_for(self, attack: &Move) -> bool {
        attack.button == self.button
            && match attack.stick {
                None => true,
                Some(Stick::QuarterCircle) => self.rolled,
                held => held == self.held,
            }
    }
}

pub fn pressed_button(pad: Controls<'_, Pad>) -> Option<Button> {
    BUTTONS.into_iter().rfind(|&button| pad.pressed(button))
}

/// The side that the stick was pushed to on this tick.
pub fn tapped(pad: Controls<'_, Pad>) -> Option<Side> {
    let (x, _) = pad.direction();
    Side::of_sign(x).filter(|_| pad.ago(1).direction().0 != x)
}

/// The side that the stick was pushed to on this tick, for the second time in a moment.
pub fn double_tapped(pad: Controls<'_, Pad>) -> Option<Side> {
    tapped(pad).filter(|side| {
        let (tap, rest) = ((side.sign(), 0), (0, 0));
        pad.motion(&[rest, tap, rest, tap], DOUBLE_TAP_TICKS)
    })
}
