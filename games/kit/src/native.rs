//! A native program starts at its command line.

use std::process::ExitCode;

use instep_peer::Games;

pub fn run(games: Games, source: &'static [(&'static str, &'static [u8])]) -> ExitCode {
    instep_cli::run(&instep_cli::App {
        games,
        source,
        starter: include_str!("../examples/starter.rs"),
        instep_folder: env!("CARGO_MANIFEST_DIR"),
    })
}
