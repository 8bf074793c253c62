//! The game of the 3D physics' golden replay, as a program, so that its wasm build can verify that too.
//!
//! ```text
//! cargo run -p instep-arcade --example workshop -- replay verify --wasm replays/golden/examples/workshop.replay
//! ```

mod rules;

fn main() -> std::process::ExitCode {
    instep::App::new().with_game::<rules::Workshop>().run()
}
