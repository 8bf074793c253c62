//! A first-person shooter on instep, for many players who come and go.
//!
//! [`rules`] is the game, and builds with no window. `view` draws it, with the `window` feature.

pub mod rules;
#[cfg(feature = "window")]
mod view;

pub use rules::Maze;
#[cfg(feature = "window")]
pub use view::MazeView;
