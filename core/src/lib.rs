//! Deterministic numbers, state and worlds for instep.

// Lets the derive name this crate from inside it.
extern crate self as instep_core;

pub mod asset;
pub mod num;
pub mod state;

pub use asset::{AssetError, Assets, Catalog, Handle};
pub use num::{Angle, Fx, Rect, Vec2};
pub use state::State;
