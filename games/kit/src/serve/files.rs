//! The files of a site, held in memory.

use std::{collections::BTreeMap, fs, path::Path};

use anyhow::{Context, Result, ensure};
use axum::body::Bytes;
use walkdir::WalkDir;

use super::{source, wasm};
use crate::app::{App, Entry};
use crate::prelude::Button;

macro_rules! sources {
    ($($name:literal),*) => { [$(($name, include_str!(concat!("site/", $name)))),*] };
}

const SOURCES: &[(&str, &str)] = &sources![
    "index.html",
    "play.html",
    "style.css",
    "lobby.css",
    "play.css",
    "icon.svg",
    "lobby.js",
    "covers.js",
    "boot.js",
    "play.js",
    "site.js",
    "kept.js",
    "seats.js",
    "holder.js",
    "touch.js",
    "sound.js",
    "timer.js"
];

const GENERATED: [&str; 3] = ["game.js", "gl.js", "site.json"];

/// How the page finds rooms.
#[derive(serde::Serialize)]
#[serde(tag = "hosting", rename_all = "lowercase")]
pub enum Hosting {
    /// Its own server has them, and answers to links.
    Served,
    /// It is on a host that only has files.
    Static { server: Option<String> },
}

pub struct File {
    pub bytes: Bytes,
    pub hash: u64,
}

/// By path, with `/` between folders and none in front.
#[derive(Default)]
pub struct Files(BTreeMap<String, File>);

impl Files {
    pub fn build(app: &App) -> Result<Self> {
        let mut files = Self::read(&wasm::build(&source::locate(app.source)?, &[])?)?;
        SOURCES
            .iter()
            .for_each(|(name, text)| files.insert(name, *text));
        Ok(files)
    }

    pub fn read(dir: &Path) -> Result<Self> {
        ensure!(
            dir.join(wasm::MODULE).is_file(),
            "{} is not a folder that `export` wrote",
            dir.display()
        );
        let mut files = Self::default();
        // Hidden files, such as a repository's, are not for the public.
        let is_shown =
            |entry: &walkdir::DirEntry| !entry.file_name().to_string_lossy().starts_with('.');
        for entry in WalkDir::new(dir)
            .min_depth(1)
            .into_iter()
            .filter_entry(is_shown)
        {
            let path = entry?.into_path();
            if path.is_file() {
                let name: Vec<_> = path
                    .strip_prefix(dir)?
                    .iter()
                    .map(|part| part.to_string_lossy())
                    .collect();
                files.insert(
                    &name.join("/"),
                    fs::read(&path).with_context(|| format!("reading {}", path.display()))?,
                );
            }
        }
        Ok(files)
    }

    pub fn with_games(mut self, app: &App, hosting: Hosting) -> Self {
        let mut site = serde_json::json!(hosting);
        let cards = app.entries().iter().map(card);
        site["games"] = cards.collect();
        site["personal_options"] = serde_json::json!(crate::options::PERSONAL);
        self.insert("site.json", site.to_string());
        self
    }

    /// An export replaces an earlier one, but never somebody's own files.
    pub fn check_destination(dir: &Path) -> Result<()> {
        let mut names = SOURCES.iter().map(|(name, _)| *name).chain(GENERATED);
        let taken = names.find(|name| dir.join(name).exists());
        match taken.filter(|_| !dir.join(wasm::MODULE).exists()) {
            Some(name) => anyhow::bail!(
                "{} has its own {name}; export into another folder",
                dir.display()
            ),
            None => {
                fs::create_dir_all(dir).with_context(|| format!("cannot create {}", dir.display()))
            }
        }
    }

    pub fn write(&self, dir: &Path) -> Result<()> {
        self.0
            .iter()
            .try_for_each(|(name, file)| write_file(&dir.join(name), &file.bytes))
    }

    pub fn get(&self, path: &str) -> Option<&File> {
        self.0.get(path)
    }

    fn insert(&mut self, path: &str, bytes: impl Into<Bytes>) {
        let bytes = bytes.into();
        self.0.insert(
            path.to_owned(),
            File {
                hash: xxhash_rust::xxh3::xxh3_64(&bytes),
                bytes,
            },
        );
    }
}

/// Writes a file, and the folders that it is in.
pub fn write_file(path: &Path, bytes: &[u8]) -> Result<()> {
    let written = path
        .parent()
        .map_or(Ok(()), fs::create_dir_all)
        .and_then(|()| fs::write(path, bytes));
    written.with_context(|| format!("cannot write {}", path.display()))
}

/// What the lobby and the page know of a game.
fn card(game: &Entry) -> serde_json::Value {
    #[allow(unused_mut, reason = "only a window has views")]
    let mut card = serde_json::json!({
        "name": game.name,
        "title": game.title,
        "about": game.about,
        "max_players": game.seats,
        "has_training": false,
        "buttons": [],
    });
    #[cfg(feature = "window")]
    if let Ok(view) = game.view() {
        let touched = [Button::A, Button::B, Button::C, Button::D];
        card["has_training"] = (!view.training.is_empty()).into();
        card["buttons"] = serde_json::json!(touched.map(|button| view.button_name(button)));
    }
    card
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn an_export_replaces_only_an_earlier_export() {
        for own in ["index.html", "game.js", "site.json"] {
            let folder = tempfile::tempdir().unwrap();
            fs::write(folder.path().join(own), "mine").unwrap();
            let error = Files::check_destination(folder.path()).unwrap_err();
            assert!(error.to_string().contains(own), "{error}");
            fs::write(folder.path().join(wasm::MODULE), "").unwrap();
            Files::check_destination(folder.path()).unwrap();
        }
    }
}
