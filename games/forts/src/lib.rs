//! Real-time strategy on instep, in lockstep.
//!
//! [`rules`] is the game, and builds with no window. `view` draws it, with the `window` feature.

pub mod rules;
#[cfg(feature = "window")]
mod view;

pub use rules::Forts;
#[cfg(feature = "window")]
pub use view::FortsView;
