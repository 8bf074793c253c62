//! A drifting racer for one to eight cars, and an example of physics in instep.
//!
//! | Module | Holds |
//! |---|---|
//! | `rules` | tracks, cars, obstacles, the referee and the bot, in fixed point |
//! | `view` | the picture and the sound, behind the `window` feature |
//!
//! Only the game and its view are API. The rest is source to read and to copy.

// Some of what the rules export is only for the view.
#[cfg_attr(not(feature = "window"), allow(unused_imports))]
mod rules;
#[cfg(feature = "window")]
mod view;

pub use rules::Racer;
#[cfg(feature = "window")]
pub use view::RacerView;
