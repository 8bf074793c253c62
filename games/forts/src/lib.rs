//! Real-time strategy on instep, in lockstep.
//!
//! | Module | Holds |
//! |---|---|
//! | `rules` | armies, forts, relics, pathfinding and the bot |
//! | `view` | the forest from above, and orders with the mouse; behind the feature `window` |
//!
//! Only the game and its view are API. The rest is source to read and to copy.

// Some of what the rules export is only for the view.
#[cfg_attr(not(feature = "window"), allow(unused_imports))]
mod rules;
#[cfg(feature = "window")]
mod view;

pub use rules::Forts;
#[cfg(feature = "window")]
pub use view::FortsView;
