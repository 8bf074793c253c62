//! The racer as a program of its own.

fn main() -> std::process::ExitCode {
    instep::main::<instep_racer::RacerView>()
}
