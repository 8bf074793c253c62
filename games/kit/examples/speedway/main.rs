//! A small 3D racing game.
//!
//! | Where | What |
//! |---|---|
//! | `rules.rs` | the race, the cars and a bot |
//! | `view.rs` | what is seen and heard of it |
//! | `assets/` | the car's tuning, model and sound. A TOML, CSV or glTF file in `tracks/` is one more track, for `--set track=NAME` |
//!
//! `cargo run -- play --watch-files` shows each saved change at once.

mod rules;
#[cfg(test)]
mod tests;
mod view;

fn main() -> std::process::ExitCode {
    instep::main::<view::SpeedwayView>()
}
