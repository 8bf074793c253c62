//! From stick and buttons to the command that a player asks for.

use std::cmp::Reverse;

use instep_core::{Controls, Pad, State};

use crate::command::BUTTONS;
use crate::trail::{REST, Trail, digit_of};
use crate::{Command, HitStop, Side};

/// How exact a player must be, in ticks. In an asset, any key may be left out.
#[derive(State, Clone, Copy, Debug, PartialEq, Eq)]
pub struct Leniency {
    /// From one step of a motion to the next; 10. A first step may be held as long as one likes,
    /// unless it is a tap.
    #[state(default = Self::USUAL.step)]
    pub step: u8,
    /// From reaching the last step to the press; 10.
    #[state(default = Self::USUAL.press)]
    pub press: u8,
    /// The least that a charge is held; 40.
    #[state(default = Self::USUAL.charge)]
    pub charge: u8,
    /// Between the buttons of a chord; 2.
    #[state(default = Self::USUAL.chord)]
    pub chord: u8,
    /// How early a command may come, not counting hit stop; 5.
    #[state(default = Self::USUAL.buffer)]
    pub buffer: u8,
    /// Whether letting a button go also ends a motion: negative edge. It is off.
    pub release_as_press: bool,
}

impl Leniency {
    const USUAL: Self = Self {
        step: 10,
        press: 10,
        charge: 40,
        chord: 2,
        buffer: 5,
        release_as_press: false,
    };
}

impl Default for Leniency {
    fn default() -> Self {
        Self::USUAL
    }
}

/// Something that may end a command, kept for as long as the buffer lasts.
#[derive(State, Clone, Copy, Debug, Default, PartialEq, Eq)]
struct Stroke {
    /// The stick up to then.
    trail: Trail,
    /// The buttons that no command has used.
    buttons: u8,
    /// Those, and the ones that went down just before and may have been used.
    chord: u8,
    ticks_left: u8,
}

/// Tells which [`Command`] a player asks for. Keep one in each fighter.
///
/// It remembers the stick as it was moved, and is told at each question where the rival is, so a
/// motion counts toward the side that the rival is on now.
///
/// ```
/// use instep_core::{Controls, Pad};
/// use instep_fighting::{Command, CommandReader, HitStop, Side};
///
/// fn start_move(reader: &mut CommandReader, pad: Controls<Pad>, rival: Side, moves: &[Command]) -> Option<usize> {
///     reader.read(pad, HitStop::NONE);
///     let chosen = reader.choose(moves.iter().enumerate(), rival)?;
///     reader.take(&moves[chosen]);
///     Some(chosen)
/// }
/// ```
#[derive(State, Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct CommandReader {
    leniency: Leniency,
    trail: Trail,
    /// For each button, for how many more ticks another makes a chord with it.
    graces: [u8; BUTTONS.len()],
    press: Stroke,
    release: Stroke,
    /// For how many more ticks the stick's last push can end a command.
    push_ticks_left: u8,
    held: u8,
    /// The buttons that have ended a motion, and so do not end it again as they come up.
    spent: u8,
}

fn buttons_of(pad: &Pad) -> u8 {
    (BUTTONS.iter().rev()).fold(0, |bits, (_, button)| {
        bits << 1 | u8::from(pad.down(*button))
    })
}

impl CommandReader {
    /// One that has read nothing.
    pub fn new(leniency: Leniency) -> Self {
        Self {
            leniency,
            ..Self::default()
        }
    }

    /// Reads a tick. Call it on every tick, also in hit stop, during which nothing lapses.
    pub fn read(&mut self, pad: Controls<'_, Pad>, hit_stop: HitStop) {
        if !hit_stop.is_on() {
            self.push_ticks_left = self.push_ticks_left.saturating_sub(1);
            for stroke in [&mut self.press, &mut self.release] {
                match stroke.ticks_left {
                    0 | 1 => *stroke = Stroke::default(),
                    _ => stroke.ticks_left -= 1,
                }
            }
        }
        // What comes in hit stop is first tried on the tick after it.
        let ticks_left = (self.leniency.buffer).saturating_add(1 + u8::from(hit_stop.is_on()));
        let digit = digit_of(*pad);
        if self.trail.push(digit) && digit != REST {
            self.push_ticks_left = ticks_left;
        }
        let before = pad.history().get(1).unwrap_or(&pad);
        let (held, before) = (buttons_of(&pad), buttons_of(before));
        if held | before == 0 {
            (self.graces, self.held, self.spent) = Default::default();
            return;
        }
        let (pressed, released, mut chord) = (held & !before, before & !held, 0);
        for (bit, grace) in self.graces.iter_mut().enumerate() {
            *grace = match (held >> bit & 1, pressed >> bit & 1) {
                (_, 1) => self.leniency.chord.saturating_add(1),
                (1, _) => grace.saturating_sub(1),
                _ => 0,
            };
            chord |= u8::from(*grace > 0) << bit;
        }
        let trail = self.trail;
        if pressed != 0 {
            let buttons = pressed | self.press.buttons & chord;
            self.press = Stroke {
                trail,
                buttons,
                chord,
                ticks_left,
            };
        }
        if released != 0 {
            let buttons = released & !self.spent;
            self.release = Stroke {
                trail,
                buttons,
                chord: released,
                ticks_left,
            };
        }
        (self.held, self.spent) = (held, self.spent & held);
    }

    /// Whether the player has just done `command`, toward a rival on that side.
    pub fn asks_for(&self, command: &Command, rival: Side) -> bool {
        let fits = |trail: Trail| trail.fits(command, rival, &self.leniency);
        let (wanted, is_motion) = (command.buttons, command.directions().len() > 1);
        let ends = |stroke: &Stroke| {
            wanted & !stroke.chord == 0 && wanted & stroke.buttons != 0 && fits(stroke.trail)
        };
        match wanted {
            0 => self.push_ticks_left > 0 && fits(self.trail),
            _ if command.is_release => wanted & self.release.chord != 0 && fits(self.release.trail),
            _ => {
                ends(&self.press)
                    || is_motion && self.leniency.release_as_press && ends(&self.release)
            }
        }
    }

    /// Of the commands that the player [asks for](Self::asks_for), the one with the highest
    /// [priority](Command::priority), and of equals the first. Give it those that could be done.
    pub fn choose<'a, T>(
        &self,
        commands: impl IntoIterator<Item = (T, &'a Command)>,
        rival: Side,
    ) -> Option<T> {
        if self.push_ticks_left | self.press.ticks_left | self.release.ticks_left == 0 {
            return None;
        }
        let asked = commands
            .into_iter()
            .filter(|(_, command)| self.asks_for(command, rival));
        asked
            .min_by_key(|(_, command)| Reverse(command.priority()))
            .map(|(chosen, _)| chosen)
    }

    /// Whether `command` is a chord whose first button has been [taken](Self::take) alone. Let it
    /// replace the move which that began; so no single press has to wait for a second.
    pub fn completes_chord(&self, command: &Command) -> bool {
        command.buttons & !self.press.chord == 0 && command.buttons & !self.press.buttons != 0
    }

    /// Uses up the input that asked for `command`.
    pub fn take(&mut self, command: &Command) {
        self.push_ticks_left = 0;
        if command.buttons == 0 {
            return;
        }
        if command.directions().len() > 1 {
            self.spent |= command.buttons & self.held;
        }
        (self.press, self.release) = Default::default();
    }

    /// Forgets what is buffered, as when a round begins. A charge is kept.
    pub fn clear(&mut self) {
        (self.press, self.release, self.push_ticks_left) = Default::default();
    }

    /// As if left and right had been exchanged all along: for a test that no side has an edge.
    #[must_use]
    pub fn mirrored(mut self) -> Self {
        for trail in [
            &mut self.trail,
            &mut self.press.trail,
            &mut self.release.trail,
        ] {
            *trail = trail.mirrored();
        }
        self
    }
}
