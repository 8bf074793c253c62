//! Deterministic multiplayer games with rollback, in the browser and native.

mod link;

pub use link::{Link, LinkError};
