//! A 3D racer for one to twelve cars, and an example of vehicles and tracks in instep.
//!
//! | Module | Holds |
//! |---|---|
//! | `rules` | cars, the referee and the bot, in fixed point |
//! | `view` | the picture and the sound, behind the `window` feature |
//!
//! The rules are public so that another view can draw them. They change as the game does.

pub mod rules;
#[cfg(feature = "window")]
mod view;

pub use rules::Rally;
#[cfg(feature = "window")]
pub use view::RallyView;
