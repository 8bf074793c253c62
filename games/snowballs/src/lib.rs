//! A herding game on instep, on a field of up to 100,000 snowballs.
//!
//! | Module | Holds |
//! |---|---|
//! | `rules` | the field, aircraft, missiles, snowballs and the bot |
//! | `view` | the lake, the radar and the scores; behind the feature `window` |
//!
//! Only the game and its view are API. The rest is source to read and to copy.

mod rules;
#[cfg(feature = "window")]
mod view;

pub use rules::Snowballs;
#[cfg(feature = "window")]
pub use view::SnowballsView;
