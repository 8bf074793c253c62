//! `export`: the lobby and each game's page as plain files, or the program with its assets.

use std::fs;
use std::path::{Path, PathBuf};

use anyhow::{Context, Result, ensure};
use instep_peer::{Link, Rooms, note};
use instep_server::{Profile, Program, Site};

use crate::app::App;
use crate::output::{Verdict, say};
use crate::serve::lobby;
use crate::shipped::{self, Shipped};

#[derive(Debug, clap::Args)]
pub struct Args {
    /// The folder to write into
    dir: PathBuf,
    /// The address of the `serve` where its players will meet, such as https://rooms.example.org
    #[arg(long, value_name = "URL")]
    server: Option<String>,
    /// Write the program and its assets, to start with a double click, in place of a site
    #[arg(long)]
    native: bool,
    /// Build it for another system, such as x86_64-pc-windows-gnu
    #[arg(long, value_name = "TRIPLE", requires = "native")]
    target: Option<String>,
    /// The game that it starts [default: the first]
    #[arg(long, value_name = "GAME", requires = "native")]
    game: Option<String>,
}

pub fn run(args: Args, app: &App) -> Result<Verdict> {
    let server = args.server.as_deref().map(Rooms::address);
    if let Some(server) = &server {
        let is_address =
            format!("{server}game/room").parse::<Link>().is_ok() && !server.contains(['?', '#']);
        ensure!(
            is_address,
            "--server {server} is not the address of a server, such as https://rooms.example.org"
        );
        if !args.native && is_mixed_content(server) {
            note!(
                "warning: browsers keep a site on https://, such as itch.io, from reaching {server}. \
                 Give the server an https:// address."
            );
        }
    } else if args.native {
        note!("With no --server, its menus find rooms only on the player's own machine.");
    } else {
        note!(
            "With no --server, the site plays online only through `serve --page {}`.",
            args.dir.display()
        );
    }
    app.games
        .0
        .iter()
        .try_for_each(|game| game.load().map(drop))?;
    if args.native {
        say(native(&args, server, app)?.display())?;
        return Ok(Verdict::Passed);
    }
    let program = Program::locate(app.source)?;
    Site::export(&program, &lobby(app), server.as_deref(), &args.dir)?;
    say(args.dir.join("index.html").display())?;
    Ok(Verdict::Passed)
}

/// Whether a secure page may not reach it. Browsers make an exception for the player's own machine.
fn is_mixed_content(server: &str) -> bool {
    let server = server.to_ascii_lowercase();
    let is_own = |rest: &str, host| {
        rest.strip_prefix(host)
            .is_some_and(|it| it.starts_with([':', '/']))
    };
    (server.strip_prefix("http://")).is_some_and(|rest| {
        !["localhost", "127.0.0.1", "[::1]"]
            .iter()
            .any(|host| is_own(rest, *host))
    })
}

/// Gives the path of the program. It replaces an earlier export, but never somebody's own files.
fn native(args: &Args, server: Option<String>, app: &App) -> Result<PathBuf> {
    let (folder, first) = (&args.dir, app.games.0.first().map(|game| game.name));
    let game = app.games.pick(args.game.as_deref().or(first))?.name;
    let is_empty = fs::read_dir(folder).map_or(!folder.exists(), |mut all| all.next().is_none());
    ensure!(
        is_empty
            || Shipped::beside(&folder.join("program"))?.is_some()
                && !folder.join("Cargo.toml").exists(),
        "{} has files of its own; export into another folder",
        folder.display()
    );
    let built = match (&args.target, Profile::of_this_program()) {
        (None, Profile::Release) => std::env::current_exe()?,
        (target, _) => Program::locate(app.source)?.native(target.as_deref())?,
    };
    let program = folder.join(built.file_name().unwrap_or_default());
    let quoted = |text: &str| serde_json::Value::from(text);
    let server = server.map_or_else(String::new, |it| format!("server = {}\n", quoted(&it)));
    write(
        &folder.join(shipped::FILE),
        format!("game = {}\n{server}", quoted(game)).as_bytes(),
    )?;
    // All is read before any is replaced, as this program may be the one in the folder.
    let draft = tempfile::tempdir_in(folder)?;
    fs::copy(&built, draft.path().join("program"))?;
    fs::create_dir(draft.path().join("assets"))?;
    for game in &app.games.0 {
        let (files, own) = (game.files()?, draft.path().join("assets").join(game.name));
        fs::create_dir(&own)?;
        files
            .paths()
            .try_for_each(|path| write(&own.join(path), &files.get(path)?))?;
    }
    fs::rename(folder.join("assets"), draft.path().join("earlier")).ok();
    for (from, to) in [("assets", &folder.join("assets")), ("program", &program)] {
        fs::rename(draft.path().join(from), to)
            .with_context(|| format!("cannot write {}", to.display()))?;
    }
    Ok(program)
}

fn write(path: &Path, bytes: &[u8]) -> Result<()> {
    (fs::create_dir_all(path.with_file_name("")).and_then(|()| fs::write(path, bytes)))
        .with_context(|| format!("cannot write {}", path.display()))
}

#[test]
fn a_plain_http_server_is_out_of_a_secure_page_s_reach() {
    let servers = [
        "HTTP://rooms.example/",
        "http://localhost.example/",
        "http://localhost:80/",
        "https://a.example/",
    ];
    assert_eq!(servers.map(is_mixed_content), [true, true, false, false]);
}
