//! Turns what devices do between ticks into one [`Pad`] a tick.

use instep_core::{Button, Opposites, Pad};
use serde::{Deserialize, Serialize};

/// Presses past this many, with no tick between them, are dropped.
const MAX_WAITING: u8 = 3;

/// Something that a key or a gamepad's button can be bound to.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
pub enum Action {
    Up,
    Down,
    Left,
    Right,
    A,
    B,
    C,
    D,
    L,
    R,
    Select,
    Start,
    LeftTrigger,
    RightTrigger,
}

impl Action {
    #[rustfmt::skip]
    pub const ALL: [Self; 14] = [
        Self::Up, Self::Down, Self::Left, Self::Right, Self::A, Self::B, Self::C, Self::D,
        Self::L, Self::R, Self::Select, Self::Start, Self::LeftTrigger, Self::RightTrigger,
    ];

    /// Whether it is a direction or a trigger, which an axis moves by degrees.
    pub fn is_analogue(self) -> bool {
        !(Self::A..=Self::Start).contains(&self)
    }
}

#[derive(Clone, Copy, Default)]
struct Switch {
    down: bool,
    waiting_presses: u8,
    last_tick: bool,
}

impl Switch {
    /// Every press shows as an edge, so one that follows another gets a tick of release first.
    fn tick(&mut self) -> bool {
        self.last_tick = match self.waiting_presses {
            0 => self.down,
            _ if self.last_tick => false,
            _ => {
                self.waiting_presses -= 1;
                true
            }
        };
        self.last_tick
    }
}

/// One player's controls. However frames and ticks interleave, each press counts exactly once.
#[derive(Clone, Copy, Default)]
pub struct InputBuffer {
    switches: [Switch; Action::ALL.len()],
    stick: [f32; 2],
    triggers: [f32; 2],
    /// On each axis, the direction that was last held alone.
    earlier: [i8; 2],
}

impl InputBuffer {
    /// Notes whether `action` is down now, and whether it was pressed since the last frame.
    pub fn note(&mut self, action: Action, down: bool, pressed: bool) {
        let switch = &mut self.switches[action as usize];
        switch.down = down;
        switch.waiting_presses = (switch.waiting_presses + u8::from(pressed)).min(MAX_WAITING);
    }

    pub fn note_analogue(&mut self, stick: [f32; 2], triggers: [f32; 2]) {
        (self.stick, self.triggers) = (stick, triggers);
    }

    /// The pad for the next tick.
    pub fn tick(&mut self, opposites: Opposites) -> Pad {
        let on = self.switches.each_mut().map(Switch::tick);
        let [
            up,
            down,
            left,
            right,
            buttons @ ..,
            left_trigger,
            right_trigger,
        ] = on;
        let mut axis = |axis: usize, more: bool, less: bool| {
            if !(more && less) {
                self.earlier[axis] = i8::from(more) - i8::from(less);
            }
            match (more, less, opposites) {
                (false, false, _) => {
                    (self.stick[axis].clamp(-1.0, 1.0) * f32::from(Pad::FULL)).round() as i8
                }
                (true, true, Opposites::LastWins) => -self.earlier[axis] * Pad::FULL,
                (true, true, Opposites::UpWins) if axis == 1 => Pad::FULL,
                _ => (i8::from(more) - i8::from(less)) * Pad::FULL,
            }
        };
        let trigger = |key: bool, pull: f32| if key { u8::MAX } else { (pull * 255.0) as u8 };
        let pad = Pad::NEUTRAL
            .with_stick(axis(0, right, left), axis(1, up, down))
            .with_triggers(
                trigger(left_trigger, self.triggers[0]),
                trigger(right_trigger, self.triggers[1]),
            );
        let buttons = Button::ALL.into_iter().zip(buttons);
        buttons.fold(pad, |pad, (button, down)| pad.with_button(button, down))
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn ticks_of_a<const N: usize>(buffer: &mut InputBuffer) -> [bool; N] {
        [(); N].map(|()| buffer.tick(Opposites::Neutral).down(Button::A))
    }

    #[test]
    fn a_tap_shorter_than_a_tick_counts_once() {
        let mut buffer = InputBuffer::default();
        buffer.note(Action::A, false, true);
        buffer.note(Action::A, false, false);
        assert_eq!(ticks_of_a(&mut buffer), [true, false, false]);
    }

    #[test]
    fn a_release_and_a_press_within_a_tick_make_a_new_press() {
        let mut buffer = InputBuffer::default();
        buffer.note(Action::A, true, true);
        assert_eq!(ticks_of_a(&mut buffer), [true, true]);
        buffer.note(Action::A, true, true);
        assert_eq!(ticks_of_a(&mut buffer), [false, true, true]);
    }

    #[test]
    fn a_game_chooses_what_opposite_directions_do() {
        let held = |opposites| {
            let mut buffer = InputBuffer::default();
            let mut press = |actions: [Action; 2]| {
                actions
                    .into_iter()
                    .for_each(|it| buffer.note(it, true, true));
                buffer.tick(opposites).direction()
            };
            assert_eq!(press([Action::Left, Action::Up]), (-1, 1));
            press([Action::Right, Action::Down])
        };
        let policies = [Opposites::Neutral, Opposites::UpWins, Opposites::LastWins];
        assert_eq!(policies.map(held), [(0, 0), (0, 1), (1, -1)]);
    }

    #[test]
    fn opposite_directions_cancel_and_keys_win_over_the_stick() {
        let mut buffer = InputBuffer::default();
        buffer.note_analogue([1.0, 0.0], [0.0; 2]);
        assert_eq!(
            buffer.tick(Opposites::Neutral),
            Pad::NEUTRAL.with_stick(127, 0)
        );
        for action in [Action::Left, Action::Right, Action::Down] {
            buffer.note(action, true, true);
        }
        assert_eq!(
            buffer.tick(Opposites::Neutral),
            Pad::NEUTRAL.with_stick(0, -127)
        );
    }
}
