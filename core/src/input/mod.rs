//! What a player does in one tick, and how the rules read it.

mod pad;

use std::ops::Deref;

pub use pad::{Button, Opposites, Pad};

use crate::State;

/// The most bytes that one seat's input may encode to. A longer input counts as neutral.
pub const MAX_INPUT_BYTES: usize = 240;

/// What one player does in one tick. The default is neutral: no key held, no order given.
///
/// [`Pad`] serves most games.
pub trait Input: State + Default {
    /// The part of this input that lasts: what is guessed for the next tick until it is known.
    /// Clear one-shot parts here, such as an order to a squad, so that they never repeat.
    fn held(&self) -> Self;

    /// The input that a row of an inputs file stands for.
    fn from_pad(pad: Pad) -> Self;
}

/// A seat's input on this tick, which it dereferences to, and on the ticks before.
#[doc(alias = "input_history")]
#[derive(Debug)]
pub struct Controls<'a, I> {
    newest_first: &'a [I],
    neutral: &'a I,
}

impl<I> Clone for Controls<'_, I> {
    fn clone(&self) -> Self {
        *self
    }
}

impl<I> Copy for Controls<'_, I> {}

impl<'a, I> Controls<'a, I> {
    #[doc(hidden)]
    pub fn new(newest_first: &'a [I], neutral: &'a I) -> Self {
        Self {
            newest_first,
            neutral,
        }
    }

    /// The input of `ticks` ago. Past [`Game::INPUT_HISTORY`](crate::Game::INPUT_HISTORY) it is
    /// neutral.
    #[inline]
    pub fn ago(&self, ticks: u32) -> &'a I {
        self.newest_first
            .get(ticks as usize)
            .unwrap_or(self.neutral)
    }

    /// This tick's input, then the one before, and so on as far as the game keeps them.
    pub fn history(&self) -> &'a [I] {
        self.newest_first
    }
}

impl<I> Deref for Controls<'_, I> {
    type Target = I;

    #[inline]
    fn deref(&self) -> &I {
        self.ago(0)
    }
}
