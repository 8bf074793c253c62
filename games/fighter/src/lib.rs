//! A two-player fighting game, and a starting point for your own.
//!
//! | Module | Holds |
//! |---|---|
//! | [`rules`] | the match, the fighters, their frame data and the bot; nothing of the network |
//! | `view` | figures, stage, effects, bars and sound; behind the feature `window` |

pub mod rules;
#[cfg(feature = "window")]
mod view;

pub use rules::Fight;
#[cfg(feature = "window")]
pub use view::FightView;
