//! Folders that are named by their content, so that a browser may keep their files for ever.

use std::fs;
use std::path::Path;

use anyhow::{Context, Result};
use libdeflater::{CompressionLvl, Compressor};

/// The folder of a site that holds them. No game can have this name.
pub const IMMUTABLE: &str = "instep.files";

/// Files by their paths in a folder.
pub type Files = Vec<(String, Vec<u8>)>;

pub fn hash<'a>(contents: impl IntoIterator<Item = &'a [u8]>) -> String {
    let mut hash = xxhash_rust::xxh3::Xxh3::new();
    contents.into_iter().for_each(|bytes| hash.update(bytes));
    format!("{:016x}", hash.digest())
}

/// Makes `folder` by `fill`, unless it is there. It appears whole, as several programs may do this at once.
pub fn make_once(folder: &Path, fill: impl FnOnce(&Path) -> Result<()>) -> Result<()> {
    if folder.is_dir() {
        return Ok(());
    }
    let name = folder.file_name().unwrap_or_default().display();
    let draft = folder.with_file_name(format!(".draft-{}-{name}", std::process::id()));
    fs::remove_dir_all(&draft).ok();
    fill(&draft)?;
    match fs::rename(&draft, folder) {
        Err(_) if folder.is_dir() => fs::remove_dir_all(draft),
        renamed => renamed,
    }
    .with_context(|| format!("cannot write {}", folder.display()))
}

/// Makes the folder `KIND.HASH` of `site` from `files`, and gives its path in the site.
pub fn publish(
    site: &Path,
    kind: &str,
    hash: &str,
    compression: CompressionLvl,
    files: impl FnOnce() -> Result<Files>,
) -> Result<String> {
    let name = format!("{kind}.{hash}");
    make_once(&site.join(IMMUTABLE).join(&name), |draft| {
        (files()?.iter())
            .try_for_each(|(path, bytes)| write_compressed(&draft.join(path), bytes, compression))
    })?;
    Ok(format!("{IMMUTABLE}/{name}"))
}

/// Removes the folders of `site` that `newer` has replaced: the others of its kind.
pub fn prune(site: &Path, newer: &str) {
    let kind = |path: &Path| path.file_stem().map(ToOwned::to_owned);
    let (newer, folders) = (site.join(newer), fs::read_dir(site.join(IMMUTABLE)));
    for folder in folders.into_iter().flatten().flatten().map(|it| it.path()) {
        if folder != newer && kind(&folder) == kind(&newer) {
            fs::remove_dir_all(folder).ok();
        }
    }
}

/// A script without indentation and whole-line comments, but for those that head it. Its lines keep
/// their numbers. One that may have a string of several lines stays as it is.
pub fn lean_script(script: &str) -> String {
    let is_open = |line: &str| line.matches('`').count() % 2 == 1 || line.ends_with('\\');
    if script.lines().any(is_open) {
        return script.to_owned();
    }
    let is_comment = |line: &&str| line.starts_with("//");
    let lines = script.lines().map(str::trim_start);
    let heading = lines.clone().take_while(is_comment).count();
    let kept = |(at, line)| {
        if at >= heading && is_comment(&line) {
            ""
        } else {
            line
        }
    };
    lines
        .enumerate()
        .map(kept)
        .flat_map(|line| [line, "\n"])
        .collect()
}

/// Writes a file, and beside it the `.gz` that a web server sends in its place.
pub fn write_compressed(path: &Path, bytes: &[u8], compression: CompressionLvl) -> Result<()> {
    let mut compressor = Compressor::new(compression);
    let mut gzip = vec![0; compressor.gzip_compress_bound(bytes.len())];
    let size = compressor.gzip_compress(bytes, &mut gzip)?;
    write(path, bytes)?;
    write(&path.with_added_extension("gz"), &gzip[..size])
}

/// Writes a file, and the folders that it is in.
pub fn write(path: &Path, bytes: &[u8]) -> Result<()> {
    (path.parent().map_or(Ok(()), fs::create_dir_all))
        .and_then(|()| fs::write(path, bytes))
        .with_context(|| format!("cannot write {}", path.display()))
}

#[test]
fn a_folder_replaces_the_earlier_ones_of_its_kind_only() {
    let site = tempfile::tempdir().unwrap();
    let files = || Ok(vec![("a/b.js".to_owned(), b"text".to_vec())]);
    let [old, other, new] =
        [("maze", "1"), ("maze.dev", "1"), ("maze", "2")].map(|(kind, hash)| {
            site.path()
                .join(publish(site.path(), kind, hash, CompressionLvl::best(), files).unwrap())
        });
    assert!(old.exists());
    prune(site.path(), "instep.files/maze.2");
    assert!(!old.exists() && other.join("a/b.js").exists());
    let (gzip, mut text) = (fs::read(new.join("a/b.js.gz")).unwrap(), [0; 4]);
    libdeflater::Decompressor::new()
        .gzip_decompress(&gzip, &mut text)
        .unwrap();
    assert_eq!(&text, b"text");
}

#[test]
fn a_lean_script_keeps_its_heading_its_code_and_its_line_numbers() {
    let script = "// Credit\nif (a) {\n  // why\n  go('http://b'); // so\n}";
    let lean = "// Credit\nif (a) {\n\ngo('http://b'); // so\n}\n";
    assert_eq!(lean_script(script), lean);
    assert_eq!(lean_script("a(`\n  // b`)"), "a(`\n  // b`)");
}
