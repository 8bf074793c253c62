//! The source that this program was built from, as cargo notes it beside the program.

use std::path::{Path, PathBuf};
use std::process::Command;
use std::time::SystemTime;
use std::{env, fs};

/// The Rust files of this program, and when they were saved.
pub struct Sources {
    /// The program's own file.
    pub program: PathBuf,
    folder: PathBuf,
    saved: Vec<(PathBuf, Option<SystemTime>)>,
}

impl Sources {
    /// `None` unless the program is where cargo built it.
    pub fn of_this_program() -> Option<Self> {
        let program = env::current_exe().ok()?;
        let around = program
            .ancestors()
            .find(|it| it.join("Cargo.toml").is_file());
        let folder = env::var_os("CARGO_MANIFEST_DIR")
            .map(PathBuf::from)
            .or(around.map(Path::to_owned))?;
        let saved = saved(&program);
        (!saved.is_empty()).then_some(Self {
            program,
            folder,
            saved,
        })
    }

    /// Whether one was saved since the last call.
    pub fn were_saved(&mut self) -> bool {
        let now = saved(&self.program);
        let is_changed =
            |(path, time): &(PathBuf, _)| now.iter().any(|it| it.0 == *path && it.1 != *time);
        let were_saved = self.saved.iter().any(is_changed);
        if !now.is_empty() {
            self.saved = now;
        }
        were_saved
    }

    /// A command of cargo's for this program, in its profile.
    pub fn cargo(&self, command: &str) -> Command {
        let mut folders = self
            .program
            .ancestors()
            .skip(1)
            .filter_map(Path::file_name)
            .peekable();
        let kind = folders
            .next_if(|it| *it == "examples")
            .map_or("--bin", |_| "--example");
        let profile = folders
            .next()
            .filter(|it| *it != "debug")
            .unwrap_or("dev".as_ref());
        let mut cargo = Command::new(env::var_os("CARGO").unwrap_or("cargo".into()));
        cargo.current_dir(&self.folder).args([command, kind]);
        cargo
            .args(self.program.file_stem())
            .arg("--profile")
            .arg(profile);
        // `cargo run` sets these, and a build script that reads them would make its crate build again.
        let is_inherited = |name: &str| {
            ["CARGO_PKG_", "CARGO_MANIFEST_"]
                .iter()
                .any(|it| name.starts_with(it))
        };
        for (name, _) in env::vars_os().filter(|(name, _)| name.to_str().is_some_and(is_inherited))
        {
            cargo.env_remove(name);
        }
        cargo
    }
}

fn saved(program: &Path) -> Vec<(PathBuf, Option<SystemTime>)> {
    // A server's own list is not renewed when it builds a page.
    let name = program.with_extension("d");
    let of_page = program
        .with_file_name("../wasm32-unknown-unknown/debug")
        .join(name.file_name().unwrap_or_default());
    let lists = [name, of_page].map(|list| fs::read_to_string(list).unwrap_or_default());
    let target = program
        .ancestors()
        .find(|it| it.join("CACHEDIR.TAG").is_file());
    let is_own = |path: &PathBuf| target.is_some_and(|target| !path.starts_with(target));
    let time = |path: &Path| fs::metadata(path).and_then(|it| it.modified()).ok();
    lists
        .iter()
        .flat_map(|it| rust_files(it))
        .filter(is_own)
        .map(|path| (path.clone(), time(&path)))
        .collect()
}

/// `listed` is a rule of make's.
fn rust_files(listed: &str) -> impl Iterator<Item = PathBuf> + use<> {
    let sources = listed
        .split_once(": ")
        .unwrap_or_default()
        .1
        .replace("\\ ", "\0");
    let paths = Vec::from_iter(sources.split_whitespace().map(|it| it.replace('\0', " ")));
    paths
        .into_iter()
        .filter(|it| it.ends_with(".rs"))
        .map(PathBuf::from)
}

#[test]
fn paths_may_have_spaces_and_drives_and_assets_are_no_source() {
    let listed = r"C:\my\ game\a.exe: C:\my\ game\main.rs /assets/a.toml /b.rs";
    assert!(rust_files(listed).eq([r"C:\my game\main.rs", "/b.rs"].map(PathBuf::from)));
}
