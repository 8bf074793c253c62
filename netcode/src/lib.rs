//! Rollback, the room protocol, transports and a network simulator for instep.

pub mod transport;

pub use transport::LinkId;
