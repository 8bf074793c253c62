//! What the commands know of their program.

use instep_peer::Games;

/// A program, and what it has from the `instep` crate.
pub struct App {
    /// Its games.
    pub games: Games,
    /// The files of its source, by path, if it carries them.
    pub source: &'static [(&'static str, &'static [u8])],
    /// The source of the game that `new` writes.
    pub starter: &'static str,
    /// The files of the game that `new --template fighter` writes.
    pub fighter: &'static [(&'static str, &'static [u8])],
    /// The same for `--template racer`.
    pub racer: &'static [(&'static str, &'static [u8])],
    /// The folder that the `instep` crate was built in.
    pub instep_folder: &'static str,
}

#[cfg(test)]
impl App {
    pub(crate) fn of<G: instep_core::Game>() -> Self {
        Self {
            games: Games(vec![instep_peer::GameInfo::of::<G>()]),
            source: &[],
            starter: include_str!("../../examples/starter.rs"),
            fighter: &[],
            racer: &[],
            instep_folder: "",
        }
    }
}
