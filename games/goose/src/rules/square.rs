//! The 63 squares, and where a roll leads.

use instep::prelude::*;

/// A place on the track, from the start, 0, to the goal, 63.
#[derive(State, Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord)]
pub struct Square(u8);

/// What a square does to a pawn that lands on it.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Special {
    /// Go as far again, the same way.
    Goose,
    /// Cross to 12.
    Bridge,
    /// Miss a turn.
    Inn,
    /// Stay until another takes your place.
    Well,
    /// Go back to 39.
    Maze,
    /// As the well.
    Prison,
    /// Start again.
    Death,
}

/// One part of a pawn's journey, with the square on which it ends.
#[derive(State, Clone, Copy, Debug, PartialEq, Eq)]
pub enum Leg {
    /// Square by square, as the dice say.
    Walk(Square),
    /// On from a goose.
    Goose(Square),
    /// Back from the goal, by what was left of the roll.
    Bounce(Square),
    /// A nine from the start, which would otherwise fly from goose to goose and win.
    Opening(Square),
    /// Over the bridge.
    Bridge(Square),
    /// Out of the maze.
    Maze(Square),
    /// Back to the start.
    Death(Square),
    /// Put out by another pawn, to where that one came from.
    Ousted(Square),
}

impl Leg {
    /// Where it ends.
    pub fn end(self) -> Square {
        use Leg::{Bounce, Bridge, Death, Goose, Maze, Opening, Ousted, Walk};
        let (Walk(end) | Goose(end) | Bounce(end) | Opening(end) | Bridge(end) | Maze(end)
        | Death(end) | Ousted(end)) = self;
        end
    }
}

impl Square {
    /// Where every pawn begins. It holds any number of them.
    pub const START: Self = Self(0);
    /// The square that wins, on an exact roll.
    pub const GOAL: Self = Self(63);

    /// The square with this number, or the nearest that there is.
    pub fn new(number: i32) -> Self {
        Self(number.clamp(0, Self::GOAL.0.into()) as u8)
    }

    /// Its number.
    pub fn number(self) -> i32 {
        self.0.min(Self::GOAL.0).into()
    }

    /// What it does, if anything.
    pub fn special(self) -> Option<Special> {
        Some(match self.0 {
            6 => Special::Bridge,
            19 => Special::Inn,
            31 => Special::Well,
            42 => Special::Maze,
            52 => Special::Prison,
            58 => Special::Death,
            number @ 1..63 if matches!(number % 9, 0 | 5) => Special::Goose,
            _ => return None,
        })
    }

    /// Every leg of the journey from here with these dice.
    pub fn journey(self, dice: [u8; 2]) -> Vec<Leg> {
        match (self, dice) {
            (Self::START, [3, 6] | [6, 3]) => return vec![Leg::Opening(Self(26))],
            (Self::START, [4, 5] | [5, 4]) => return vec![Leg::Opening(Self(53))],
            _ => {}
        }
        let mut stride = (i32::from(dice[0]) + i32::from(dice[1])).max(1);
        let (mut legs, mut here) = (Vec::new(), self);
        // Geese carry a pawn forward until it bounces, and only backward after that, so this ends.
        while legs.is_empty() || here.special() == Some(Special::Goose) {
            let aim = here.number() + stride;
            here = Self::new(aim);
            legs.push(if legs.is_empty() {
                Leg::Walk(here)
            } else {
                Leg::Goose(here)
            });
            if aim > here.number() {
                (here, stride) = (Self::new(2 * here.number() - aim), -stride);
                legs.push(Leg::Bounce(here));
            }
        }
        legs.extend(match here.special() {
            Some(Special::Bridge) => Some(Leg::Bridge(Self(12))),
            Some(Special::Maze) => Some(Leg::Maze(Self(39))),
            Some(Special::Death) => Some(Leg::Death(Self::START)),
            _ => None,
        });
        legs
    }
}
