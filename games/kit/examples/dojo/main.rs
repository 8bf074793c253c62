//! A small fighting game.
//!
//! | Where | What |
//! |---|---|
//! | `rules.rs` | the fight; it reads timing and boxes from the sprites, and walls from the map |
//! | `view.rs` | what is seen and heard of it |
//! | `menus.rs` | the title, options, character select, rooms and results |
//! | `assets/` | the art and the sound. A TOML file with a sprite beside it in `fighters/` is one more character |
//!
//! `cargo run -- play --training --watch-files` shows each saved change at once.

mod menus;
mod rules;
#[cfg(test)]
mod tests;
mod view;

fn main() -> std::process::ExitCode {
    instep::App::new().with_shell::<view::DojoView>().run()
}
