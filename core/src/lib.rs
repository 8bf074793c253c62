//! Deterministic numbers, state and worlds for instep.

pub mod num;

pub use num::{Angle, Fx, Rect, Vec2};
