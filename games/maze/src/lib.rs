//! A first-person shooter on instep, for many players who come and go.
//!
//! | Module | Holds |
//! |---|---|
//! | `rules` | the labyrinth, runners, bolts and the bot |
//! | `view` | the runner's eye and the view from above; behind the feature `window` |
//!
//! Only the game and its view are API. The rest is source to read and to copy.

// Some of what the rules export is only for the view.
#[cfg_attr(not(feature = "window"), allow(unused_imports))]
mod rules;
#[cfg(feature = "window")]
mod view;

pub use rules::Maze;
#[cfg(feature = "window")]
pub use view::MazeView;
