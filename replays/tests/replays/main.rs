//! Recording, reading and diagnosing, on a small game with planted bugs.

mod branches;
mod bugs;
mod changed_rules;
mod comparing;
mod files;
mod format;
mod limits;
mod orchard;
mod patches;
mod timeline;
