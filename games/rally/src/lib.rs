//! A 3D racer for one to twelve cars, and an example of vehicles and tracks in instep.
//!
//! | Module | Holds |
//! |---|---|
//! | `rules` | cars, the referee and the bot, in fixed point |
//! | `view` | the picture and the sound, behind the `window` feature |
//!
//! Only the game and its view are API. The rest is source to read and to copy.

// Some of what the rules export is only for the view.
#[cfg_attr(not(feature = "window"), allow(unused_imports, dead_code))]
mod rules;
#[cfg(feature = "window")]
mod view;

pub use rules::Rally;
#[cfg(feature = "window")]
pub use view::RallyView;
