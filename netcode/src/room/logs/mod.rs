//! Input logs: writing one's own, holding the others', and the packet that carries them.

pub mod entry;
mod head;
mod ledger;
pub mod log;
pub mod packet;
mod route;
mod track;
mod writer;

pub use head::{Head, Mismatch};
pub use ledger::Ledger;
pub use route::Feeding;
pub use track::Track;
pub use writer::{Reach, Writer, suggested_lag};
