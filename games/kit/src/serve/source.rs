//! Finds the crate that this program was built from, to build it again for the browser.

use std::{
    env,
    ffi::OsString,
    fs,
    path::{Path, PathBuf},
    process::Command,
};

use anyhow::{Context, Result};
use serde_json::Value;

use super::files::write_file;

/// Files of source, by path.
type Bundle = [(&'static str, &'static [u8])];

/// A binary or an example of a crate.
pub struct Program {
    pub manifest: PathBuf,
    pub name: String,
    pub is_example: bool,
}

/// The crate that cargo is running, or the one around the executable. Failing those, the source
/// that the program carries or, if it carries none, the crate in the current folder.
pub fn locate(bundle: &Bundle) -> Result<Program> {
    let executable = env::current_exe()?;
    let name = executable.file_stem().unwrap_or_default().to_string_lossy();
    let run_by_cargo = env::var_os("CARGO_MANIFEST_DIR").map(PathBuf::from);
    let here = env::current_dir().ok().filter(|_| bundle.is_empty());
    let folders = run_by_cargo
        .as_deref()
        .into_iter()
        .chain(executable.ancestors());
    let mut folders = folders.chain(here.iter().flat_map(|here| here.ancestors()));
    match folders.find_map(|folder| find_program(folder, &name)) {
        Some(program) => Ok(program),
        None if bundle.is_empty() => anyhow::bail!(
            "cannot find the source of {name}, to build its page.\n\
                 Run it in its crate's folder, or run `export DIR` there and give `serve` --page DIR."
        ),
        None => {
            let root = unpack(bundle)?;
            cargo(&root)
                .arg("--version")
                .output()
                .context(super::wasm::NEEDS_CARGO)?;
            find_program(&root, "instep")
                .with_context(|| format!("`cargo metadata` fails in {}", root.display()))
        }
    }
}

/// Leaves unchanged files alone, so that cargo finds its last build still good.
fn unpack(bundle: &Bundle) -> Result<PathBuf> {
    let cache = dirs::cache_dir().context("this user has no cache folder to build the page in")?;
    let mut hash = xxhash_rust::xxh3::Xxh3::new();
    bundle.iter().for_each(|(_, bytes)| hash.update(bytes));
    let root = cache.join("instep").join(format!("{:016x}", hash.digest()));
    for (name, bytes) in bundle {
        let path = root.join(name);
        if !fs::read(&path).is_ok_and(|present| present == *bytes) {
            write_file(&path, bytes)?;
        }
    }
    Ok(root)
}

/// Cargo, run in `folder` so that it reads the configuration and toolchain that apply there.
pub fn cargo(folder: &Path) -> Command {
    let mut command = Command::new(env::var_os("CARGO").unwrap_or(OsString::from("cargo")));
    command.current_dir(folder);
    command
}

fn find_program(folder: &Path, name: &str) -> Option<Program> {
    folder.join("Cargo.toml").is_file().then_some(())?;
    let output = cargo(folder)
        .args(["metadata", "--no-deps", "--format-version=1"])
        .output()
        .ok()?;
    let metadata: Value = serde_json::from_slice(&output.stdout).ok()?;
    metadata["packages"].as_array()?.iter().find_map(|package| {
        let is_it = |target: &&Value| {
            target["name"] == name && matches!(target["kind"][0].as_str(), Some("bin" | "example"))
        };
        let target = package["targets"].as_array()?.iter().find(is_it)?;
        let manifest = package["manifest_path"].as_str()?.into();
        Some(Program {
            manifest,
            name: name.to_owned(),
            is_example: target["kind"][0] == "example",
        })
    })
}
