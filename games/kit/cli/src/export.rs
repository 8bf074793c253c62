//! `export`: the lobby and each game's page, as plain files.

use std::path::PathBuf;

use anyhow::{Result, ensure};
use instep_peer::{Link, note};
use instep_server::{Program, Site};

use crate::app::App;
use crate::output::{Verdict, say};
use crate::serve::lobby;

#[derive(Debug, clap::Args)]
pub struct Args {
    /// The folder to write the site into
    dir: PathBuf,
    /// The address of the `serve` where the site's players will meet, such as https://rooms.example.org
    #[arg(long, value_name = "URL")]
    server: Option<String>,
}

/// Writes the site as plain files.
pub fn run(args: Args, app: &App) -> Result<Verdict> {
    let server = args
        .server
        .map(|server| format!("{}/", server.trim().trim_end_matches('/')));
    if let Some(server) = &server {
        let is_address =
            format!("{server}game/room").parse::<Link>().is_ok() && !server.contains(['?', '#']);
        ensure!(
            is_address,
            "--server {server} is not the address of a server, such as https://rooms.example.org"
        );
    } else {
        note!(
            "With no --server, the site plays online only through `serve --page {}`.",
            args.dir.display()
        );
    }
    let program = Program::locate(app.source)?;
    Site::export(&program, &lobby(app), server.as_deref(), &args.dir)?;
    say(args.dir.join("index.html").display())?;
    Ok(Verdict::Passed)
}
