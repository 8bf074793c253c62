//! Numpad notation.

use std::fmt::{self, Write};
use std::str::FromStr;

use instep_core::Button;
use instep_core::state::{DecodeError, Layout, Memory, Reader, State, Unstored};

/// The buttons that a command can name, each as the bit of its place here.
pub(crate) const BUTTONS: [(char, Button); 6] = [
    ('A', Button::A),
    ('B', Button::B),
    ('C', Button::C),
    ('D', Button::D),
    ('L', Button::L),
    ('R', Button::R),
];
const MOST_STEPS: usize = 12;

/// What a player does to ask for a move, in numpad notation: for a fighter who faces right, 6 is
/// forward, 2 is down and 5 is at rest. In an asset it is that text.
///
/// | Written | Is |
/// |---|---|
/// | `A`, `5A` | a press, wherever the stick is |
/// | `2A`, `6B` | a press with a direction held; 2 and 8 take in their diagonals |
/// | `236A`, `623B` | a motion, and then a press |
/// | `66`, `44` | a double tap: a motion needs no button |
/// | `[4]6A` | a charge: the direction in brackets, or one beside it, is held for a while |
/// | `A+B`, `236A+B` | a chord |
/// | `]A[` | a release |
///
/// ```
/// let sonic: instep_fighting::Command = "[4] 6 a".parse().unwrap();
/// assert_eq!(sonic.to_string(), "[4]6A");
/// ```
#[derive(Clone, Copy, PartialEq, Eq)]
pub struct Command {
    steps: [u8; MOST_STEPS],
    length: u8,
    /// A bit for each step that is a charge.
    pub(crate) charges: u16,
    pub(crate) buttons: u8,
    pub(crate) is_release: bool,
}

impl Command {
    /// Its directions, as digits.
    pub fn directions(&self) -> &[u8] {
        &self.steps[..self.length.into()]
    }

    /// Its buttons.
    pub fn buttons(&self) -> impl Iterator<Item = Button> + use<> {
        named(self.buttons).map(|(_, button)| button)
    }

    /// Of the commands that one input fits, the one for which this is greatest is meant: one with a
    /// button before one without; then the longer motion, the larger chord, a held diagonal, a held
    /// direction, and the later button.
    pub fn priority(&self) -> impl Ord + use<> {
        let (motion, held) = match self.directions() {
            [] => (0, 0),
            [held] => (0, 1 + held % 2),
            motion => (motion.len(), 0),
        };
        (
            self.buttons != 0,
            motion,
            self.buttons.count_ones(),
            held,
            self.buttons,
        )
    }

    fn read_steps<'a>(&mut self, mut text: &'a [u8]) -> Result<&'a [u8], String> {
        loop {
            let (digit, is_charge, rest) = match *text {
                [digit @ b'1'..=b'9', ref rest @ ..] => (digit, false, rest),
                [
                    b'[',
                    digit @ (b'1'..=b'4' | b'6'..=b'9'),
                    b']',
                    ref rest @ ..,
                ] => (digit, true, rest),
                [b'[', ..] => {
                    return Err("a charge is one direction in brackets, as in `[4]6A`".into());
                }
                _ => return Ok(text),
            };
            let step = self.steps.get_mut(usize::from(self.length));
            *step.ok_or_else(|| format!("a motion has at most {MOST_STEPS} steps"))? = digit - b'0';
            self.charges |= u16::from(is_charge) << self.length;
            (self.length, text) = (self.length + 1, rest);
        }
    }

    fn read_buttons(&mut self, text: &[u8]) -> Result<(), String> {
        let text = text.strip_prefix(b"+").unwrap_or(text);
        let released = text.strip_prefix(b"]").and_then(|it| it.strip_suffix(b"["));
        self.is_release = released.is_some();
        for &letter in released.unwrap_or(text).iter().filter(|it| **it != b'+') {
            let place = BUTTONS
                .iter()
                .position(|(own, _)| *own == char::from(letter));
            match place.map(|place| 1 << place) {
                Some(bit) if self.buttons & bit == 0 => self.buttons |= bit,
                Some(_) => return Err(format!("it names {} twice", char::from(letter))),
                None => {
                    return Err("write directions as 1 to 9, and then buttons as A, B, C, D, L or R, as in `236A+B`".into());
                }
            }
        }
        Ok(())
    }

    fn read(text: &str) -> Result<Self, String> {
        let mut command = Self {
            steps: [0; MOST_STEPS],
            length: 0,
            charges: 0,
            buttons: 0,
            is_release: false,
        };
        let text = text
            .replace(|it: char| it.is_whitespace() || it == ',', "")
            .to_ascii_uppercase();
        let rest = command.read_steps(text.as_bytes())?;
        command.read_buttons(rest)?;
        if command.directions() == [5] {
            (command.steps[0], command.length) = (0, 0);
        }
        Err(match command.directions() {
            _ if text.ends_with('+') => "a button is missing after the `+`",
            [] | [_] if command.buttons == 0 => "it needs a button, or two directions",
            [.., 5] if command.buttons == 0 => "a motion with no button cannot end at rest",
            steps if command.charges << 1 >> steps.len() != 0 => {
                "a charge needs a direction after it, as in `[4]6A`"
            }
            _ if command.is_release && command.buttons.count_ones() != 1 => {
                "a release is of one button, as in `]A[`"
            }
            _ => return Ok(command),
        }
        .into())
    }
}

fn named(buttons: u8) -> impl Iterator<Item = (char, Button)> {
    (BUTTONS.into_iter().zip(0..))
        .filter_map(move |(named, bit)| (buttons >> bit & 1 == 1).then_some(named))
}

impl FromStr for Command {
    type Err = String;

    /// Letter case, spaces and commas do not matter. The error says what is wrong.
    fn from_str(text: &str) -> Result<Self, String> {
        Self::read(text).map_err(|why| {
            let start: String = text.chars().take(40).collect();
            format!("{start:?} is not a command: {why}")
        })
    }
}

impl fmt::Display for Command {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let mut text = String::new();
        for (at, digit) in self.directions().iter().enumerate() {
            match self.charges >> at & 1 {
                1 => write!(text, "[{digit}]")?,
                _ => write!(text, "{digit}")?,
            }
        }
        for (at, (letter, _)) in named(self.buttons).enumerate() {
            match at {
                _ if self.is_release => write!(text, "]{letter}[")?,
                0 => text.push(letter),
                _ => text.extend(['+', letter]),
            }
        }
        f.pad(&text)
    }
}

impl fmt::Debug for Command {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        fmt::Display::fmt(self, f)
    }
}

/// Stored as its text, so that a replay's assets do not depend on how it is held here.
impl State for Command {
    const NAME: &'static str = "Command";
    const MEMORY: Memory<Self> = Memory::copied();

    fn layout() -> Layout {
        Layout::Notation(Unstored(|text| Self::from_str(text).map(drop)))
    }

    fn duplicate(&self) -> Self {
        *self
    }

    fn copy_from(&mut self, other: &Self) {
        *self = *other;
    }

    fn encode(&self, out: &mut Vec<u8>) {
        self.to_string().encode(out);
    }

    fn decode(input: &mut Reader<'_>) -> Result<Self, DecodeError> {
        Self::read(&String::decode(input)?)
            .map_err(|_| DecodeError::invalid("a command is not in numpad notation"))
    }
}
