//! The Game of the Goose for two to six: a turn-based game on the same entities as the fast ones.
//!
//! | Module | Holds |
//! |---|---|
//! | `rules` | the squares, the pawns and the order of play; nothing of the network |
//! | `view` | the spiral board, and the retelling of each move; behind the feature `window` |
//!
//! Only the game and its view are API. The rest is source to read and to copy.

mod rules;
#[cfg(feature = "window")]
mod view;

pub use rules::Goose;
#[cfg(feature = "window")]
pub use view::GooseView;
