//! Input logs: writing one's own, holding the others', and fetching them by whatever route works.

pub mod entry;
mod ledger;
mod log;
pub mod packet;
mod routes;
mod track;
mod writer;

pub use ledger::Ledger;
pub use routes::{Feeding, Route, exchange_logs};
pub use track::Track;
pub use writer::Writer;

pub use self::log::InputLog;
