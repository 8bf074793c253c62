//! The field and its goals. They follow from the settings and the seats, so they are no state.

use instep::prelude::*;

use super::{SEATS, Snowballs};

/// Each snowball starts in a square of its own, this wide.
const PLOT: i32 = 12;
/// A field of fewer plots a side would not hold the goals.
const LEAST_PLOTS: u32 = 8;

/// The fenced square that the game is played on, centred on the origin.
#[derive(Clone, Copy, Debug)]
pub struct Field {
    snowballs: u32,
    plots_a_side: u32,
}

impl Field {
    /// The field of this match.
    pub fn of(world: &World<Snowballs>) -> Self {
        let snowballs = world.settings().snowballs.max(1);
        Self {
            snowballs,
            plots_a_side: ((snowballs - 1).isqrt() + 1).max(LEAST_PLOTS),
        }
    }

    /// The distance from the centre to the fence.
    pub fn reach(self) -> Fx {
        Fx::from_int(self.plots_a_side as i32 * PLOT / 2)
    }

    /// Where the snowball with this number starts: on whole units, which compress well.
    pub(super) fn plot(self, number: u32, chance: &mut Chance) -> Vec2 {
        let plots = u64::from(self.plots_a_side);
        let plot = u64::from(number) * plots * plots / u64::from(self.snowballs);
        let mut within = |plot: u64| plot as i32 * PLOT + chance.int(2..PLOT - 1);
        Vec2::from_ints(within(plot % plots), within(plot / plots)) - Vec2::splat(self.reach())
    }

    /// Keeps a disc inside the fence, and turns it back when it meets it.
    pub(super) fn fence_in(self, at: &mut Vec2, velocity: &mut Vec2, radius: Fx) {
        let limit = self.reach() - radius;
        for (at, velocity) in [(&mut at.x, &mut velocity.x), (&mut at.y, &mut velocity.y)] {
            if at.abs() > limit {
                *velocity = -velocity.abs() * at.signum();
                *at = limit * at.signum();
            }
        }
    }
}

/// The hole in the ice that a seat scores in. Goals ring the centre, however large the field.
#[derive(Clone, Copy, Debug)]
pub struct Goal {
    /// Whose it is.
    pub seat: Seat,
    /// Its middle.
    pub at: Vec2,
}

impl Goal {
    /// How near a snowball's middle must come.
    pub const RADIUS: Fx = fx!(4.5);
    /// No part of any goal is farther from the centre of the field.
    const RING: Fx = fx!(36);
    const PLACES: [(i32, i32); SEATS as usize] = [
        (-30, 0),
        (30, 0),
        (0, 30),
        (0, -30),
        (-21, 21),
        (21, -21),
        (21, 21),
        (-21, -21),
    ];

    /// The goal of `seat`.
    pub fn of(seat: Seat) -> Self {
        let (x, y) = Self::PLACES[seat.index() % Self::PLACES.len()];
        Self {
            seat,
            at: Vec2::from_ints(x, y),
        }
    }

    /// The goal that `point` is in. An empty seat has none.
    pub(super) fn under(point: Vec2, world: &World<Snowballs>) -> Option<Self> {
        if !point.is_within(Vec2::ZERO, Self::RING) {
            return None;
        }
        world
            .seats()
            .map(Self::of)
            .find(|goal| point.is_within(goal.at, Self::RADIUS))
    }
}
