//! A game's files on a site. Each is named by its content, so no path of a user's is in an address.

use std::collections::{HashMap, HashSet};
use std::fs;
use std::path::Path;

use anyhow::Result;
use instep_core::Files;
use libdeflater::CompressionLvl;
use serde::Serialize;

use crate::files::{self, IMMUTABLE};

/// Lists a game's files as they are now.
pub type ListFiles = Box<dyn Fn() -> Result<Files> + Send + Sync>;

/// One file, as the page is told.
#[derive(Clone, Serialize)]
pub struct Entry {
    path: String,
    url: String,
    size: usize,
}

/// The files that a site has of a game.
#[derive(Default)]
pub struct Published {
    files: Files,
    pub entries: Vec<Entry>,
}

impl Published {
    /// Puts into `site` what is new in `files`, but for what the page has `built_in`.
    pub fn update(&mut self, site: &Path, files: Files, built_in: &Files) -> Result<()> {
        let known = HashMap::<_, _>::from_iter(self.entries.iter().map(|it| (&*it.path, it)));
        let mut entries = Vec::new();
        for path in files.paths() {
            if files.agree_on(&self.files, path) {
                entries.extend(known.get(path).copied().cloned());
                continue;
            }
            let bytes = files.get(path)?;
            if built_in.get(path).is_ok_and(|own| own == bytes) {
                continue;
            }
            let (hash, name) = (files::hash([&bytes[..]]), format!("{IMMUTABLE}/assets"));
            files::make_once(&site.join(&name).join(&hash), |draft| {
                files::write_compressed(&draft.join("file"), &bytes, CompressionLvl::default())
            })?;
            entries.push(Entry {
                path: path.to_owned(),
                url: format!("{name}/{hash}/file"),
                size: bytes.len(),
            });
        }
        *self = Self { files, entries };
        Ok(())
    }
}

/// Removes from `site` the files that are none of `kept`.
pub fn prune(site: &Path, kept: &[Entry]) {
    let kept = HashSet::<_>::from_iter(kept.iter().map(|it| site.join(&it.url)));
    for folder in fs::read_dir(site.join(IMMUTABLE).join("assets"))
        .into_iter()
        .flatten()
        .flatten()
    {
        if !kept.contains(&folder.path().join("file")) {
            fs::remove_dir_all(folder.path()).ok();
        }
    }
}

#[test]
fn a_site_has_what_the_page_lacks_and_loses_what_was_removed() {
    let site = tempfile::tempdir().unwrap();
    let built_in = Files::default().with("same", "1").with("changed", "2");
    let mut published = Published::default();
    let mut publish = |files: Files| {
        published.update(site.path(), files, &built_in).unwrap();
        prune(site.path(), &published.entries);
        Vec::from_iter(
            published
                .entries
                .iter()
                .map(|it| (it.path.clone(), site.path().join(&it.url))),
        )
    };
    let files = built_in.clone().with("changed", "3");
    let [(changed, kept), (_, secret)] = &publish(files.clone().with("x/<secret>?", "4"))[..]
    else {
        panic!()
    };
    assert_eq!(
        (&**changed, &*fs::read_to_string(secret).unwrap()),
        ("changed", "4")
    );
    assert_eq!(publish(files).len(), 1);
    assert!(kept.exists() && !secret.exists());
}
