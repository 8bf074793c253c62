//! This game alone, with every command that needs no network.

fn main() -> std::process::ExitCode {
    instep::main::<instep_forts::FortsView>()
}
