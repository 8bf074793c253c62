//! Rollback, the room protocol, transports and a network simulator for instep.

#[cfg(all(feature = "signalling", not(target_arch = "wasm32")))]
pub mod signalling;
pub mod transport;

pub use transport::LinkId;
