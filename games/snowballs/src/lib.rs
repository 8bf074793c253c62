//! A herding game on instep, on a field of up to 100,000 snowballs.
//!
//! [`rules`] is the game, and builds with no window. `view` draws it, with the `window` feature.

pub mod rules;
#[cfg(feature = "window")]
mod view;

pub use rules::Snowballs;
#[cfg(feature = "window")]
pub use view::SnowballsView;
