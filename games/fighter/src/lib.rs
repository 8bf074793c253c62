//! A two-player fighting game, and a starting point for your own.
//!
//! | Module | Holds |
//! |---|---|
//! | `rules` | the match, the fighters, their frame data and the bot; nothing of the network |
//! | `view` | figures, stage, effects, bars and sound; behind the feature `window` |
//!
//! Only the game and its view are API. The rest is source to read and to copy.

// Some of what the rules export is only for the view.
#[cfg_attr(not(feature = "window"), allow(unused_imports))]
mod rules;
#[cfg(feature = "window")]
mod view;

pub use rules::Fight;
#[cfg(feature = "window")]
pub use view::FightView;
