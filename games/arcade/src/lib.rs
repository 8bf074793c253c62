//! The games that ship with instep are listed in this crate's binary, `instep`. The library is here
//! so that the tests compile the Rust in the manual.
