//! Bodies, vehicles and tracks, through the public API.

mod bodies;
mod joints;
#[cfg(feature = "models")]
mod models;
mod rollback;
mod sandbox;
mod tracks;
mod vehicles;
