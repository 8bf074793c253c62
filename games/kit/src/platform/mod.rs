//! What differs between a native program and the page: the clock, chance, and what is kept.

#[cfg(not(target_arch = "wasm32"))]
mod native;
#[cfg(target_arch = "wasm32")]
mod web;

#[cfg(not(target_arch = "wasm32"))]
pub use native::*;
#[cfg(target_arch = "wasm32")]
pub use web::*;

/// A number that differs on every call and in every run.
pub fn entropy() -> anyhow::Result<u64> {
    Ok(u128::from_le_bytes(random()?) as u64)
}
