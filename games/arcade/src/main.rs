//! The `instep` command.

use std::process::ExitCode;

fn main() -> ExitCode {
    instep::App::new()
        .with_view::<instep_fighter::FightView>()
        .with_view::<instep_racer::RacerView>()
        .with_view::<instep_snowballs::SnowballsView>()
        .with_view::<instep_maze::MazeView>()
        .with_view::<instep_forts::FortsView>()
        .with_view::<instep_goose::GooseView>()
        .with_source(include!(concat!(env!("OUT_DIR"), "/source.rs")))
        .run()
}
