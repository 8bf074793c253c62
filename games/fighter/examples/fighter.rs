//! The fighter as a program of its own, with every command.

fn main() -> std::process::ExitCode {
    instep::main::<instep_fighter::FightView>()
}
