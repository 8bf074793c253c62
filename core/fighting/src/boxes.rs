//! Boxes on the stage: the way that they face, and where they meet.

use std::ops::Neg;

use instep_core::{Fx, Rect, State, Vec2};

/// Left or right.
#[doc(alias = "facing")]
#[derive(State, Clone, Copy, Debug, PartialEq, Eq)]
pub enum Side {
    /// Toward negative x.
    Left,
    /// Toward positive x.
    Right,
}

impl Side {
    /// The side that `x` is on, unless it is 0.
    #[inline]
    pub fn of(x: impl Into<Fx>) -> Option<Self> {
        let x = x.into();
        (x != Fx::ZERO).then_some(if x < Fx::ZERO {
            Self::Left
        } else {
            Self::Right
        })
    }

    /// −1 or 1.
    #[inline]
    pub fn sign(self) -> i32 {
        match self {
            Self::Left => -1,
            Self::Right => 1,
        }
    }

    /// A vector given for facing right, as it is when facing this way.
    #[inline]
    pub fn turn(self, vector: Vec2) -> Vec2 {
        match self {
            Self::Left => vector.mirrored(),
            Self::Right => vector,
        }
    }

    /// A box of the frame data, for something at `position` that faces this way.
    #[inline]
    pub fn place(self, area: Rect, position: Vec2) -> Rect {
        match self {
            Self::Left => area.mirrored().translated(position),
            Self::Right => area.translated(position),
        }
    }
}

impl Neg for Side {
    type Output = Self;

    fn neg(self) -> Self {
        match self {
            Self::Left => Self::Right,
            Self::Right => Self::Left,
        }
    }
}

/// Where the first of `hits` that reaches any of `hurts` overlaps it.
pub fn contact(
    hits: impl IntoIterator<Item = Rect>,
    hurts: impl IntoIterator<Item = Rect> + Clone,
) -> Option<Rect> {
    let reaches = |hit| {
        hurts
            .clone()
            .into_iter()
            .find_map(|hurt| hurt.intersection(hit))
    };
    hits.into_iter().find_map(reaches)
}

/// How far along x each of two push boxes must move to part them, if they overlap. From the very
/// same spot, the first goes `on_a_tie`.
///
/// Either fighter gets the same answer, to the bit, and so does their mirror image.
#[inline]
pub fn push_apart(first: Rect, second: Rect, on_a_tie: Side) -> Option<[Fx; 2]> {
    let (a, b) = (first.center().x, second.center().x);
    let away = Side::of(a - b).unwrap_or(on_a_tie).sign();
    let (middle, half_gap) = ((a + b) / 2, (first.size().x + second.size().x) / 4);
    (first.overlaps(second)).then(|| [middle + half_gap * away - a, middle - half_gap * away - b])
}
