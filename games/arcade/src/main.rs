//! The `instep` command.

use std::process::ExitCode;

fn main() -> ExitCode {
    let app = instep::App::new();
    #[cfg(feature = "page-fighter")]
    let app = app.with_shell::<instep_fighter::FightView>();
    #[cfg(feature = "page-racer")]
    let app = app.with_view::<instep_racer::RacerView>();
    #[cfg(feature = "page-snowballs")]
    let app = app.with_view::<instep_snowballs::SnowballsView>();
    #[cfg(feature = "page-maze")]
    let app = app.with_view::<instep_maze::MazeView>();
    #[cfg(feature = "page-forts")]
    let app = app.with_view::<instep_forts::FortsView>();
    #[cfg(feature = "page-goose")]
    let app = app.with_view::<instep_goose::GooseView>();
    #[cfg(feature = "page-rally")]
    let app = app.with_view::<instep_rally::RallyView>();
    app.with_source(include!(concat!(env!("OUT_DIR"), "/source.rs")))
        .run()
}
