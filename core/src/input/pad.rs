//! The built-in input: a stick, two triggers and eight buttons.

use super::{Controls, Input};
use crate::{Edition, Fx, State, Vec2};

/// One of a [`Pad`]'s buttons. By default the keys J, K, L and Space are `A` to `D`.
#[derive(State, Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Button {
    /// The first action button.
    A,
    /// The second action button.
    B,
    /// The third action button.
    C,
    /// The fourth action button.
    D,
    /// The left shoulder button.
    L,
    /// The right shoulder button.
    R,
    /// The select or back button.
    Select,
    /// The start button.
    Start,
}

impl Button {
    /// Every button.
    pub const ALL: [Self; 8] = [
        Self::A,
        Self::B,
        Self::C,
        Self::D,
        Self::L,
        Self::R,
        Self::Select,
        Self::Start,
    ];

    const fn bit(self) -> u8 {
        1 << self as u8
    }
}

/// What the stick does while keys or buttons hold two opposite directions.
#[doc(alias = "socd")]
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
#[non_exhaustive]
pub enum Opposites {
    /// They cancel.
    #[default]
    Neutral,
    /// Up beats down, and left and right cancel.
    UpWins,
    /// The one that was pressed later counts.
    LastWins,
}

/// A gamepad, or a keyboard that stands in for one.
#[doc(alias("gamepad", "controller", "joystick"))]
#[derive(State, Clone, Copy, Debug, Default, PartialEq, Eq, Hash)]
pub struct Pad {
    x: i8,
    y: i8,
    buttons: u8,
    left_trigger: u8,
    right_trigger: u8,
}

impl Pad {
    /// Nothing touched.
    pub const NEUTRAL: Self = Self {
        x: 0,
        y: 0,
        buttons: 0,
        left_trigger: 0,
        right_trigger: 0,
    };

    /// The stick's reading when pushed all the way.
    pub const FULL: i8 = 127;

    /// This pad with the stick at `x`, `y`, each from −127 to 127; right and up are positive.
    #[must_use]
    pub const fn with_stick(self, x: i8, y: i8) -> Self {
        Self { x, y, ..self }
    }

    /// This pad with the stick at `stick`, each axis cut off at −1 and 1: how a bot steers.
    ///
    /// Each axis is cut off by itself, so shorten a long vector first to keep its direction.
    ///
    /// ```
    /// # use instep_core::{Fx, Pad, Vec2};
    /// let to_target = Vec2::from_ints(30, 40);
    /// let pad = Pad::NEUTRAL.toward(to_target.clamp_length(Fx::ONE));
    /// assert_eq!((pad.x(), pad.y()), (76, 101));
    /// assert_eq!(Pad::NEUTRAL.toward(to_target).stick(), Vec2::ONE);
    /// ```
    #[must_use]
    pub fn toward(self, stick: Vec2) -> Self {
        let reading = |axis: Fx| (axis.clamp(-Fx::ONE, Fx::ONE) * i32::from(Self::FULL)).to_int();
        self.with_stick(reading(stick.x) as i8, reading(stick.y) as i8)
    }

    /// This pad with `button` down or up.
    #[must_use]
    pub const fn with_button(self, button: Button, down: bool) -> Self {
        let others = self.buttons & !button.bit();
        Self {
            buttons: if down { others | button.bit() } else { others },
            ..self
        }
    }

    /// This pad with `button` down.
    #[must_use]
    pub const fn with(self, button: Button) -> Self {
        self.with_button(button, true)
    }

    /// This pad with its triggers at `left` and `right`, each from 0 to 255.
    #[must_use]
    pub const fn with_triggers(self, left: u8, right: u8) -> Self {
        Self {
            left_trigger: left,
            right_trigger: right,
            ..self
        }
    }

    /// This pad with left and right on the stick exchanged.
    #[must_use]
    pub fn mirrored(self) -> Self {
        self.with_stick(-self.x(), self.y())
    }

    /// The stick from −127 (left) to 127 (right).
    #[inline]
    pub fn x(&self) -> i8 {
        // A peer can send −128, which would be faster leftward and has no negation.
        self.x.max(-Self::FULL)
    }

    /// The stick from −127 (down) to 127 (up).
    #[inline]
    pub fn y(&self) -> i8 {
        self.y.max(-Self::FULL)
    }

    /// The stick, each axis from −1 to 1.
    ///
    /// A diagonal can be longer than 1, so clamp it for the same speed in every direction.
    ///
    /// ```
    /// # use instep_core::{Fx, Pad, Vec2, fx};
    /// let pad = Pad::NEUTRAL.with_stick(127, 127);
    /// assert_eq!(pad.stick(), Vec2::ONE);
    /// let velocity = pad.stick().clamp_length(Fx::ONE) * 5;
    /// assert_eq!(velocity.length().round(), fx!(5));
    /// ```
    #[doc(alias("axis", "analog"))]
    #[inline]
    pub fn stick(&self) -> Vec2 {
        let axis = |reading: i8| Fx::ratio(reading.into(), Self::FULL.into());
        Vec2::new(axis(self.x()), axis(self.y()))
    }

    /// The stick as a direction pad: −1, 0 or 1 on each axis, switching at half way.
    #[doc(alias = "dpad")]
    #[inline]
    pub fn direction(&self) -> (i32, i32) {
        (i32::from(self.x()) / 64, i32::from(self.y()) / 64)
    }

    /// The left trigger, from 0 to 1.
    pub fn left_trigger(&self) -> Fx {
        Fx::ratio(self.left_trigger.into(), 255)
    }

    /// The right trigger, from 0 to 1.
    pub fn right_trigger(&self) -> Fx {
        Fx::ratio(self.right_trigger.into(), 255)
    }

    /// Whether `button` is down.
    #[doc(alias("held", "is_down"))]
    #[inline]
    pub const fn down(&self, button: Button) -> bool {
        self.buttons & button.bit() != 0
    }
}

impl Input for Pad {
    fn held(&self) -> Self {
        *self
    }

    fn from_pad(pad: Pad) -> Self {
        pad
    }
}

impl Controls<'_, Pad> {
    /// Whether `button` went down on this tick.
    ///
    /// A held button is pressed once, and [`down`](Pad::down) on every tick.
    ///
    /// ```
    /// # mod arena { include!(concat!(env!("CARGO_MANIFEST_DIR"), "/doctests/arena.rs")); }
    /// # use arena::*;
    /// # impl Ship {
    /// fn tick(&mut self, cx: &mut Cx<Arena>) {
    ///     if cx.input(self.seat).pressed(Button::A) {
    ///         cx.spawn(Mine::new(self.at));
    ///     }
    /// }
    /// # }
    ///
    /// # let mut arena = Scenario::<Arena>::new().with_players(1);
    /// arena.hold(Seat::new(0), Pad::NEUTRAL.with(Button::A));
    /// arena.run(10);
    /// assert_eq!(arena.all::<Mine>().len(), 1);
    /// ```
    #[doc(alias = "just_pressed")]
    #[inline]
    pub fn pressed(&self, button: Button) -> bool {
        self.pressed_within(button, 1)
    }

    /// Whether `button` came up on this tick.
    #[doc(alias = "just_released")]
    #[inline]
    pub fn released(&self, button: Button) -> bool {
        !self.down(button) && self.ago(1).down(button)
    }

    /// Whether `button` went down on one of the last `ticks` ticks: an input buffer.
    #[doc(alias = "buffer")]
    #[inline]
    pub fn pressed_within(&self, button: Button, ticks: u32) -> bool {
        let mut pairs = self.history().windows(2).take(ticks as usize);
        pairs.any(|pair| pair[0].down(button) && !pair[1].down(button))
    }

    /// Whether the stick has just moved through these [directions](Pad::direction), within the last
    /// `ticks` ticks. A quarter-circle to the right is `[(0, -1), (1, -1), (1, 0)]`.
    ///
    /// After each step it may be at rest, or next to that step or the following one, and nowhere
    /// else. A direction that is given twice must be pushed twice. For charges, chords and a buffer,
    /// there is `instep::fighting::CommandReader`.
    ///
    /// # Panics
    /// If [`Game::INPUT_HISTORY`](crate::Game::INPUT_HISTORY) is too short for anybody to do it.
    #[doc(alias = "combo")]
    pub fn motion(&self, directions: &[(i32, i32)], ticks: u32) -> bool {
        let kept = self.history().len();
        let mut earlier = self
            .history()
            .iter()
            .take(ticks as usize)
            .map(Pad::direction);
        if Edition::stepping() == Edition::First {
            return (directions.iter().rev()).all(|&step| earlier.any(|at| at == step));
        }
        assert!(
            kept == 0 || kept >= ticks as usize || kept > directions.len().max(2),
            "a motion of {ticks} ticks needs `const INPUT_HISTORY: u32 = {ticks};` in the game"
        );
        let mut earlier = earlier.peekable();
        let mut next = None;
        directions.iter().rev().all(|&step| {
            let is_near = |(x, y): (i32, i32), (to_x, to_y): (i32, i32)| {
                x.abs_diff(to_x) + y.abs_diff(to_y) <= 1
            };
            let is_stray = |at: &(i32, i32)| match next {
                _ if *at == step => false,
                Some(next) if next == step => *at == (0, 0),
                _ => {
                    *at == (0, 0)
                        || [Some(step), next]
                            .into_iter()
                            .flatten()
                            .any(|it| it != (0, 0) && is_near(*at, it))
                }
            };
            while earlier.next_if(is_stray).is_some() {}
            let is_met = earlier.peek() == Some(&step);
            while earlier.next_if_eq(&step).is_some() {}
            next = Some(step);
            is_met
        })
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    const A: Pad = Pad::NEUTRAL.with(Button::A);

    fn controls(newest_first: &[Pad]) -> Controls<'_, Pad> {
        Controls::new(newest_first, &Pad::NEUTRAL)
    }

    #[test]
    fn a_held_button_is_pressed_once() {
        assert!(controls(&[A, Pad::NEUTRAL]).pressed(Button::A));
        assert!(!controls(&[A, A, Pad::NEUTRAL]).pressed(Button::A));
        assert!(controls(&[A, A, Pad::NEUTRAL]).pressed_within(Button::A, 2));
        assert!(!controls(&[A, A]).pressed_within(Button::A, 9));
        assert!(controls(&[Pad::NEUTRAL, A]).released(Button::A));
    }

    #[test]
    fn a_motion_needs_its_steps_in_order_and_in_time() {
        let at = |x, y| Pad::NEUTRAL.with_stick(x, y);
        let history = [at(127, 0), at(90, -90), at(90, -90), at(0, -127)];
        let quarter_circle = [(0, -1), (1, -1), (1, 0)];
        assert!(controls(&history).motion(&quarter_circle, 4));
        assert!(!controls(&history).motion(&quarter_circle, 3));
        assert!(!controls(&history).motion(&[(1, 0), (0, -1)], 4));
    }

    /// `played` and `motion` are in numpad notation, and `played` has a digit for each tick.
    fn did(played: &str, motion: &str) -> bool {
        let direction = |digit: u8| {
            (
                i32::from(digit - b'1') % 3 - 1,
                i32::from(digit - b'1') / 3 - 1,
            )
        };
        let pad = |(x, y): (i32, i32)| Pad::NEUTRAL.toward(Vec2::from_ints(x, y));
        let mut history = Vec::from_iter(played.bytes().rev().map(direction).map(pad));
        history.resize(16, Pad::NEUTRAL);
        controls(&history).motion(&Vec::from_iter(motion.bytes().map(direction)), 15)
    }

    #[test]
    fn a_motion_is_what_a_player_meant_and_an_old_replay_keeps_what_it_was() {
        let meant = [
            ("2233665", "236"),
            ("12369", "236"),
            ("6556", "66"),
            ("656", "5656"),
            ("6323", "623"),
        ];
        assert!(meant.iter().all(|(played, motion)| did(played, motion)));
        let unmeant = [
            ("214789346", "236"),
            ("23644444444", "236"),
            ("666", "66"),
            ("636", "66"),
        ];
        assert!(!unmeant.iter().any(|(played, motion)| did(played, motion)));
        let _released = Edition::First.enter();
        assert!(unmeant.iter().all(|(played, motion)| did(played, motion)));
    }

    #[test]
    #[should_panic = "needs `const INPUT_HISTORY: u32 = 15;`"]
    fn a_motion_that_the_history_cannot_hold_is_an_error() {
        controls(&[Pad::NEUTRAL; 2]).motion(&[(0, -1), (1, -1), (1, 0)], 15);
    }

    #[test]
    fn the_stick_reaches_equally_far_both_ways() {
        let left = Pad::NEUTRAL.with_stick(-128, 0);
        assert_eq!(left.stick().x, -Fx::ONE);
        assert_eq!(left.mirrored().stick().x, Fx::ONE);
    }
}
