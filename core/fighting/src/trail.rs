//! Where the stick has been, and whether that makes a motion.

use instep_core::{Pad, State};

use crate::{Command, Leniency, Side};

pub const REST: u8 = 5;

/// The stick's direction as a digit, with 6 to the right.
pub fn digit_of(pad: Pad) -> u8 {
    let (x, y) = pad.direction();
    (5 + x + 3 * y) as u8
}

fn axes(digit: u8) -> (u8, u8) {
    let from_corner = digit.wrapping_sub(1);
    (from_corner % 3, from_corner / 3)
}

fn mirrored(digit: u8) -> u8 {
    match digit {
        1 | 4 | 7 => digit + 2,
        3 | 6 | 9 => digit - 2,
        _ => digit,
    }
}

/// Whether two directions are the same, or neighbours on the rim.
fn is_near(a: u8, b: u8) -> bool {
    let ((ax, ay), (bx, by)) = (axes(a), axes(b));
    a != REST && b != REST && ax.abs_diff(bx) + ay.abs_diff(by) <= 1
}

/// Whether `digit` is `step`, or one of the two diagonals of that.
fn leans(digit: u8, step: u8) -> bool {
    digit == step || step.is_multiple_of(2) && is_near(digit, step)
}

/// A direction, and for how many ticks it was held; 0 and 0 before the first.
#[derive(State, Clone, Copy, Debug, Default, PartialEq, Eq)]
struct Run {
    digit: u8,
    ticks: u8,
}

/// The last directions, newest first, with 6 to the right whichever way the fighter faces.
#[derive(State, Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct Trail([Run; 16]);

impl Trail {
    /// Adds a tick, and tells whether the direction is new.
    pub fn push(&mut self, digit: u8) -> bool {
        let is_new = self.0[0].digit != digit;
        if is_new {
            self.0.rotate_right(1);
            self.0[0] = Run { digit, ticks: 0 };
        }
        self.0[0].ticks = self.0[0].ticks.saturating_add(1);
        is_new
    }

    pub fn mirrored(self) -> Self {
        Self(self.0.map(|run| Run {
            digit: mirrored(run.digit),
            ..run
        }))
    }

    /// Whether it ends with the directions of `command`, for one whose rival is on `side`.
    pub fn fits(self, command: &Command, side: Side, leniency: &Leniency) -> bool {
        let Self(runs) = if side == Side::Left {
            self.mirrored()
        } else {
            self
        };
        let motion = Motion { command, leniency };
        match *command.directions() {
            [] => true,
            [held @ (2 | 8)] => leans(runs[0].digit, held),
            [held] => runs[0].digit == held,
            ref steps => motion.ends(&runs, steps.len() - 1),
        }
    }
}

struct Motion<'a> {
    command: &'a Command,
    leniency: &'a Leniency,
}

impl Motion<'_> {
    fn is_charge(&self, step: usize) -> bool {
        self.command.charges >> step & 1 == 1
    }

    /// Whether `runs` end with the steps up to `at`, and then only strays that a hand could not help.
    fn ends(&self, runs: &[Run], at: usize) -> bool {
        let steps = self.command.directions();
        let (step, next) = (steps[at], steps.get(at + 1).copied());
        let is_tap = next == Some(step);
        let is_loose = self.is_charge(at) || at > 0 && self.is_charge(at - 1);
        let (limit, is_timed) = match next {
            Some(_) => (self.leniency.step, at > 0 || is_tap),
            None => (self.leniency.press, self.command.buttons != 0),
        };
        let (mut passed, limit) = (0, u32::from(limit));
        for (index, run) in runs.iter().enumerate().take_while(|(_, run)| run.ticks > 0) {
            let is_step = run.digit == step || is_loose && leans(run.digit, step);
            let (held, before) = match self.is_charge(at) {
                true => charge(&runs[index..], step),
                false => (run.ticks.into(), &runs[index + 1..]),
            };
            let is_in_time = match self.is_charge(at) {
                true => held >= u32::from(self.leniency.charge),
                false => !is_timed || passed + held <= limit,
            };
            if is_step && is_in_time && (at == 0 || self.ends(before, at - 1)) {
                return true;
            }
            let is_exact = is_tap || next.is_none() && self.command.buttons == 0;
            let is_near_by =
                is_near(run.digit, step) || next.is_some_and(|next| is_near(run.digit, next));
            passed += u32::from(run.ticks);
            if run.digit != REST && (is_exact || !is_near_by) || passed > limit {
                break;
            }
        }
        false
    }
}

/// How long the newest of `runs` have leant toward `step`, and the runs before that.
fn charge(runs: &[Run], step: u8) -> (u32, &[Run]) {
    let count = runs.iter().take_while(|run| leans(run.digit, step)).count();
    let (held, before) = runs.split_at(count);
    (held.iter().map(|run| u32::from(run.ticks)).sum(), before)
}
