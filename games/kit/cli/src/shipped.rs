//! A program that starts with a double click: the folder that `export --native` writes.

use std::fs;
use std::path::Path;

use instep_core::{State, asset};

/// Beside the program. `assets/GAME/` is there too.
pub const FILE: &str = "instep.toml";

/// What that file says.
#[derive(State)]
#[state(crate = instep_core)]
pub struct Shipped {
    /// What to play when there are no arguments.
    pub game: String,
    /// Where its rooms are.
    pub server: Option<String>,
}

impl Shipped {
    pub fn beside(program: &Path) -> anyhow::Result<Option<Self>> {
        let path = program.with_file_name(FILE);
        let read = |bytes| asset::parse(&path.to_string_lossy(), bytes);
        Ok(fs::read(&path).ok().map(read).transpose()?)
    }

    pub fn this_program() -> anyhow::Result<Option<Self>> {
        Self::beside(&std::env::current_exe().unwrap_or_default())
    }
}
