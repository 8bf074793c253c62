//! `new`: writes a small game, which is the example `starter`, `dojo` or `speedway` under another name.

use std::fs;
use std::path::{Path, PathBuf};

use anyhow::{Context, ensure};
use serde_json::Value;

use crate::app::App;
use crate::output::{Verdict, say};

const INNER_CRATES: [&str; 15] = [
    "bench",
    "cli",
    "core",
    "derive",
    "fighting",
    "import",
    "netcode",
    "peer",
    "physics",
    "physics-common",
    "physics3d",
    "replay",
    "server",
    "view",
    "window",
];
const HOT_CRATES: [&str; 4] = ["instep-core", "fontdue", "kira", "xxhash-rust"];
const DECODERS: [&str; 3] = ["symphonia-core", "symphonia-codec-vorbis", "png"];
const HOT_IN_3D: [&str; 5] = [
    "instep-physics3d",
    "rapier3d-f64",
    "parry3d-f64",
    "glamx",
    "instep-view",
];
const MAX_NAME: usize = 32;
/// Names that cargo refuses for a program, or that would hide a crate that the game uses.
const TAKEN_NAMES: [&str; 10] = [
    "instep",
    "test",
    "std",
    "core",
    "alloc",
    "self",
    "build",
    "deps",
    "examples",
    "incremental",
];

#[derive(clap::Args)]
pub struct NewArgs {
    /// The game's name, which its folder gets too: lower-case letters, digits and hyphens
    name: PathBuf,
    /// Start from a whole game of this kind, with art and sound
    #[arg(long, value_name = "KIND", ignore_case = true)]
    template: Option<Template>,
}

#[derive(Clone, Copy, clap::ValueEnum)]
enum Template {
    Fighter,
    Racer,
}

pub fn run(args: &NewArgs, app: &App) -> anyhow::Result<Verdict> {
    let folder = &args.name;
    let name = checked_name(folder)?;
    let is_free = match fs::read_dir(folder) {
        Ok(mut entries) => entries.next().is_none(),
        Err(_) => !folder.exists(),
    };
    ensure!(
        is_free,
        "{} is there already; choose another name",
        folder.display()
    );
    let origin = Origin::of_this_program(app);
    write(app, args, name, &origin)
        .with_context(|| format!("cannot write {}", folder.display()))?;
    say(format_args!(
        "Wrote {}. In its folder:\n\n  \
         cargo run -- play     {}\n  \
         cargo run -- serve    prints a link to play in the browser\n  \
         cargo test            plays a room on a bad simulated network",
        folder.join("src").join("main.rs").display(),
        match args.template {
            None => "plays against a bot",
            Some(Template::Fighter) => "opens its title screen; add --watch-files as you edit",
            Some(Template::Racer) => "races against bots; add --watch-files as you edit",
        }
    ))?;
    Ok(Verdict::Passed)
}

fn checked_name(folder: &Path) -> anyhow::Result<&str> {
    let name = folder
        .file_name()
        .and_then(|name| name.to_str())
        .unwrap_or("");
    let is_allowed = |c: char| c.is_ascii_lowercase() || c.is_ascii_digit() || c == '-';
    ensure!(
        name.starts_with(|c: char| c.is_ascii_lowercase())
            && name.chars().all(is_allowed)
            && name.len() <= MAX_NAME,
        "{name:?} cannot name a game: use up to {MAX_NAME} lower-case letters, digits and hyphens, beginning with a letter"
    );
    ensure!(
        !TAKEN_NAMES.contains(&name),
        "{name:?} means something else to cargo; choose another name"
    );
    Ok(name)
}

fn write(app: &App, args: &NewArgs, name: &str, origin: &Origin) -> std::io::Result<()> {
    let (folder, starter) = (&args.name, [("main.rs", app.starter.as_bytes())]);
    let (example, files) = match args.template {
        Some(Template::Fighter) => ("Dojo", app.fighter),
        Some(Template::Racer) => ("Speedway", app.racer),
        None => ("Starter", &starter[..]),
    };
    for (path, bytes) in files {
        let (path, bytes) = match str::from_utf8(bytes) {
            Ok(code) if path.ends_with(".rs") => (
                folder.join("src").join(path),
                source(code, example, name).into(),
            ),
            _ => (folder.join(path), bytes.to_vec()),
        };
        fs::create_dir_all(path.with_file_name(""))?;
        fs::write(path, bytes)?;
    }
    fs::write(
        folder.join("Cargo.toml"),
        manifest(name, origin, args.template),
    )?;
    fs::write(folder.join(".gitignore"), "/target\n")?;
    // The game starts on the versions of its dependencies that this program was built with.
    if let Some((_, lock)) = app.source.iter().find(|(path, _)| *path == "Cargo.lock") {
        fs::write(folder.join("Cargo.lock"), lock)?;
    }
    Ok(())
}

/// The code of `example`, for a game called `name`.
fn source(code: &str, example: &str, name: &str) -> String {
    let words = name.split('-').filter_map(|word| word.split_at_checked(1));
    let title: String = words
        .map(|(first, rest)| first.to_uppercase() + rest)
        .collect();
    let lower = example.to_lowercase();
    code.replace(example, &title)
        .replace(&format!("\"{lower}\""), &format!("\"{name}\""))
        .replace(&format!("examples/{lower}/"), "")
}

fn manifest(name: &str, origin: &Origin, template: Option<Template>) -> String {
    // A string in JSON is one in TOML too.
    let quoted = |text: &str| Value::from(text).to_string();
    let at = |folder: &Path| format!("path = {}", quoted(&folder.to_string_lossy()));
    let source = match origin {
        Origin::Folder(kit) => at(kit),
        Origin::Git { url, commit } => format!("git = {}, rev = {}", quoted(url), quoted(commit)),
        Origin::Registry => format!("version = \"{}\"", env!("CARGO_PKG_VERSION")),
    };
    let patches: String = origin
        .unpacked_crates()
        .into_iter()
        .map(|(name, folder)| format!("\n[patch.crates-io.{name}]\n{}\n", at(&folder)))
        .collect();
    let (assets, advice, hot): (_, _, &[&[&str]]) = match template {
        Some(Template::Fighter) => (
            r#", "assets", "fighting""#,
            "",
            &[&HOT_CRATES, &DECODERS, &["instep-fighting"]],
        ),
        Some(Template::Racer) => (
            r#", "models", "physics3d""#,
            "",
            &[&HOT_CRATES, &DECODERS, &HOT_IN_3D],
        ),
        None => (
            "",
            "\"assets\" for sprites, maps, recorded sound and fonts,\n# ",
            &[&HOT_CRATES],
        ),
    };
    let optimised = String::from_iter(
        hot.concat()
            .iter()
            .map(|name| format!("{name}.opt-level = 1\n")),
    );
    format!(
        r#"[package]
name = "{name}"
version = "0.1.0"
edition = "2024"

[dependencies]
# Add {advice}"online" for direct routes between native peers, "physics" for bodies, "bench" for benchmarks.
instep = {{ {source}, default-features = false, features = ["window", "server", "relay"{assets}] }}
{patches}
# Rollback and the simulator crawl without some optimisation.
[profile.dev]
opt-level = 1
debug = "line-tables-only"

# Most dependencies take longer to optimise than to run.
# Those named here are worth it; so is macroquad, once a game draws thousands of shapes.
[profile.dev.package]
"*" = {{ opt-level = 0, debug = false, debug-assertions = false, overflow-checks = false, incremental = false, codegen-units = 1 }}
{optimised}
# Stands alone, also inside another project's folder.
[workspace]
"#
    )
}

/// Where this program's instep came from.
#[derive(Debug, PartialEq)]
enum Origin {
    Folder(PathBuf),
    Git { url: String, commit: String },
    Registry,
}

impl Origin {
    fn of_this_program(app: &App) -> Self {
        let kit = Path::new(app.instep_folder);
        let is_there = kit.join("Cargo.toml").is_file();
        Self::of_install().unwrap_or(match is_there {
            true => Self::Folder(kit.to_owned()),
            false => Self::Registry,
        })
    }

    /// A package that was unpacked by hand asks a registry for the crates that lie beside it.
    fn unpacked_crates(&self) -> Vec<(String, PathBuf)> {
        let Self::Folder(instep) = self else {
            return Vec::new();
        };
        let beside = fs::read_dir(instep.with_file_name(""))
            .into_iter()
            .flatten()
            .flatten();
        let crates = beside.filter_map(|entry| {
            let folder = entry.file_name().into_string().ok()?;
            let name = folder.strip_suffix(concat!("-", env!("CARGO_PKG_VERSION")))?;
            INNER_CRATES
                .contains(&name.strip_prefix("instep-")?)
                .then(|| (name.to_owned(), entry.path()))
        });
        crates.collect()
    }

    /// `cargo install` notes where each program came from, beside the folder that it is in.
    fn of_install() -> Option<Self> {
        let program = std::env::current_exe().ok()?;
        let notes = fs::read(program.parent()?.with_file_name(".crates2.json")).ok()?;
        let notes: Value = serde_json::from_slice(&notes).ok()?;
        notes["installs"]
            .as_object()?
            .keys()
            .find_map(|package| Self::of_package(package))
    }

    /// `package` is as in `instep-arcade 0.1.0 (git+URL?branch=main#COMMIT)`.
    fn of_package(package: &str) -> Option<Self> {
        let (_, source) = package
            .strip_prefix("instep-arcade ")?
            .strip_suffix(')')?
            .split_once('(')?;
        match source.split_once('+')? {
            ("git", address) => {
                let (url, commit) = address.rsplit_once('#')?;
                Some(Self::Git {
                    url: url.split('?').next()?.to_owned(),
                    commit: commit.to_owned(),
                })
            }
            ("registry" | "sparse", _) => Some(Self::Registry),
            _ => None,
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn the_game_is_short_and_has_its_name() {
        let parent = tempfile::tempdir().unwrap();
        let args = NewArgs {
            name: parent.path().join("my-game"),
            template: None,
        };
        run(&args, &App::of::<crate::test_game::Walk>()).unwrap();
        let source = fs::read_to_string(args.name.join("src/main.rs")).unwrap();
        assert!(source.lines().count() <= 150);
        assert!(
            source.contains("NAME: &'static str = \"my-game\"")
                && !source.to_lowercase().contains("starter")
        );
        assert!(source.contains("impl View for MyGameView"));
        assert!(
            run(&args, &App::of::<crate::test_game::Walk>())
                .unwrap_err()
                .to_string()
                .contains("there already")
        );
    }

    #[test]
    fn a_name_must_suit_links_and_cargo() {
        for name in ["", "..", "My Game", "2d", "a\"b", "instep", "test"] {
            assert!(checked_name(Path::new(name)).is_err(), "{name}");
        }
    }

    #[test]
    fn a_game_made_from_unpacked_packages_needs_no_registry_to_have_them() {
        let packages = tempfile::tempdir().unwrap();
        let [kit, core] = ["instep", "instep-core"].map(|name| {
            packages
                .path()
                .join(format!("{name}-{}", env!("CARGO_PKG_VERSION")))
        });
        let origin = Origin::Folder(kit);
        assert!(!manifest("a", &origin, None).contains("patch"));
        fs::create_dir(&core).unwrap();
        let patch = format!("[patch.crates-io.instep-core]\npath = {core:?}\n");
        assert!(manifest("a", &origin, None).contains(&patch));
    }

    #[test]
    fn an_installed_program_names_its_own_commit() {
        let package = "instep-arcade 0.1.0 (git+https://example.org/instep?branch=main#0a1b)";
        let manifest = manifest("a", &Origin::of_package(package).unwrap(), None);
        assert!(
            manifest.contains(r#"instep = { git = "https://example.org/instep", rev = "0a1b", "#)
        );
        assert_eq!(
            Origin::of_package("other 1.0.0 (git+https://example.org/x#1)"),
            None
        );
    }
}
