//! Lists the source that the binary carries, so that once installed it can build its page with no checkout.

use std::path::{Path, PathBuf};
use std::{env, fs};

use walkdir::{DirEntry, WalkDir};

/// A path in the bundle, and the file to put there.
type Carried = (String, PathBuf);

fn main() {
    let here = PathBuf::from(env::var_os("CARGO_MANIFEST_DIR").unwrap());
    let out = PathBuf::from(env::var_os("OUT_DIR").unwrap());
    println!("cargo::rerun-if-changed=build.rs");
    let files = if env::var("CARGO_CFG_TARGET_ARCH").unwrap() == "wasm32" {
        Vec::new()
    } else if here.join("../kit").is_dir() {
        workspace(here.ancestors().nth(2).unwrap())
    } else {
        packages(&here, &out)
    };
    let entries: String = files
        .iter()
        .map(|(name, path)| format!("({name:?}, include_bytes!({path:?})),\n"))
        .collect();
    fs::write(out.join("source.rs"), format!("&[\n{entries}]")).unwrap();
}

fn workspace(root: &Path) -> Vec<Carried> {
    let parts = [
        "Cargo.toml",
        "Cargo.lock",
        "README.md",
        "core",
        "physics",
        "replays",
        "netcode",
        "games",
    ];
    parts
        .iter()
        .flat_map(|part| files_under(root, part))
        .collect()
}

/// A package is unpacked beside the others that it was built from. A workspace of them needs no registry to have them.
fn packages(here: &Path, out: &Path) -> Vec<Carried> {
    let (parent, own) = (
        here.parent().unwrap(),
        here.file_name().unwrap().to_string_lossy(),
    );
    let mut files = files_under(parent, &own);
    let mut manifest =
        format!("[workspace]\nresolver = \"3\"\nmembers = [{own:?}]\n\n[patch.crates-io]\n");
    let own_manifest = fs::read_to_string(here.join("Cargo.toml")).unwrap();
    let direct = own_manifest
        .lines()
        .filter_map(|line| line.strip_prefix("[dependencies.")?.strip_suffix(']'));
    let inner = "bench cli core derive fighting import netcode peer physics physics-common physics3d replay server view window";
    let inner = Vec::from_iter(inner.split(' ').map(|name| format!("instep-{name}")));
    for name in direct.chain(inner.iter().map(String::as_str)) {
        let folders = [
            format!("{name}-{}", env!("CARGO_PKG_VERSION")),
            name.to_owned(),
        ];
        if let Some(folder) = folders
            .iter()
            .find(|folder| parent.join(folder).join("Cargo.toml").is_file())
        {
            manifest += &format!("{name} = {{ path = {folder:?} }}\n");
            files.extend(files_under(parent, folder));
        }
    }
    fs::write(out.join("workspace.toml"), manifest).unwrap();
    files.push(("Cargo.toml".into(), out.join("workspace.toml")));
    files.push(("Cargo.lock".into(), here.join("Cargo.lock")));
    files
}

fn files_under(root: &Path, part: &str) -> Vec<Carried> {
    let is_source = |entry: &DirEntry| {
        let name = entry.file_name().to_string_lossy();
        !name.starts_with('.') && !["target", "tests", "fuzz"].contains(&&*name)
    };
    let entries = WalkDir::new(root.join(part))
        .sort_by_file_name()
        .into_iter()
        .filter_entry(is_source);
    let paths = entries
        .flatten()
        .map(DirEntry::into_path)
        .filter(|path| path.is_file());
    paths
        .inspect(|path| println!("cargo::rerun-if-changed={}", path.display()))
        .map(|path| {
            (
                path.strip_prefix(root)
                    .unwrap()
                    .to_string_lossy()
                    .into_owned(),
                path,
            )
        })
        .collect()
}
