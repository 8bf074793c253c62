//! A player's piece.

use instep::prelude::*;

use super::{Goose, Square};

/// Why a pawn cannot move.
#[derive(State, Clone, Copy, Debug, PartialEq, Eq)]
pub enum Hold {
    /// It misses one turn.
    Inn,
    /// It waits for another to take its place.
    Well,
    /// As in the well.
    Prison,
}

/// A player's piece.
#[derive(State, Clone, Copy, Debug, PartialEq, Eq)]
pub struct Pawn {
    /// Whose it is.
    pub seat: Seat,
    /// Where it stands.
    pub square: Square,
    /// Why it cannot move, if it cannot.
    pub hold: Option<Hold>,
    /// How many games its player has won.
    pub wins: u16,
}

/// What the table tells a pawn: stand here, held or free.
#[derive(State, Clone, Copy, Debug)]
pub struct Order {
    pub(super) square: Square,
    pub(super) hold: Option<Hold>,
}

impl Order {
    pub(super) fn free_on(square: Square) -> Self {
        Self { square, hold: None }
    }
}

impl Pawn {
    pub(super) fn new(seat: Seat) -> Self {
        Self {
            seat,
            square: Square::START,
            hold: None,
            wins: 0,
        }
    }
}

impl Entity<Goose> for Pawn {
    type Message = Order;

    fn receive(&mut self, orders: &[Order], _: &mut Cx<'_, Goose>) {
        for order in orders {
            (self.square, self.hold) = (order.square, order.hold);
            self.wins = self
                .wins
                .saturating_add((order.square == Square::GOAL).into());
        }
    }

    fn seat(&self) -> Option<Seat> {
        Some(self.seat)
    }
}
