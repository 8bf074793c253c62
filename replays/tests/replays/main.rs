//! Recording, reading and diagnosing, on a small game with planted bugs.

mod bugs;
mod comparing;
mod files;
mod format;
mod limits;
mod orchard;
mod timeline;
