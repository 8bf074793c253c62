//! A site: the lobby, the page around a game, and each game's wasm.
//!
//! | File | Holds |
//! |---|---|
//! | `index.html`, `play.html` | the lobby and the page, which name the folder of their scripts |
//! | `site.json` | the games, the folder of each page's wasm, each game's assets, and where rooms are |
//! | `instep.files/KIND.HASH/` | those folders |
//! | `instep.files/assets/HASH/file` | an asset |

use std::collections::HashMap;
use std::fs;
use std::path::{Path, PathBuf};
use std::sync::{Arc, Mutex};

use anyhow::{Context, Result, bail};
use libdeflater::CompressionLvl;
use serde::Serialize;
use serde_json::{Value, json};

use crate::assets::{self, ListFiles, Published};
use crate::builds::{Build, Builds, FULL, WereSaved, page_named};
use crate::files::{self, Files};
use crate::profile::Profile;
use crate::program::Program;

macro_rules! sources {
    ($($name:literal)*) => { &[$(($name, include_str!(concat!("../site/", $name)))),*] };
}

const HTML: &[(&str, &str)] = sources!["index.html" "play.html"];
const SCRIPTS: &[(&str, &str)] = sources![
    "style.css" "lobby.css" "play.css" "icon.svg" "lobby.js" "covers.js" "play.js" "load.js" "site.js"
    "kept.js" "seats.js" "holder.js" "touch.js" "sound.js" "timer.js" "assets.js" "matches.js"
    "bar.js" "menu.js" "pad.js" "invite.js" "lettering.js" "viewer.js"
];

/// What the lobby and the page know of a game.
#[derive(Serialize)]
pub struct Card {
    /// Its name in links.
    pub name: &'static str,
    /// Its name for people.
    pub title: &'static str,
    /// One sentence.
    pub about: &'static str,
    /// Its seats.
    pub max_players: u8,
    /// Whether more than those wait for a seat.
    #[serde(default)]
    pub has_queue: bool,
    /// Whether the lobby offers training.
    pub has_training: bool,
    /// How to play, a line each.
    pub help: &'static str,
    /// The labels of the touch buttons; one with none, or with an earlier one's, is hidden.
    pub buttons: [Option<String>; 8],
    /// Whether it has a title screen of its own.
    pub has_shell: bool,
    /// Its files.
    #[serde(skip)]
    pub files: ListFiles,
    /// Those that are in its wasm.
    #[serde(skip)]
    pub built_in: instep_core::Files,
}

/// What a site is told of its program.
#[derive(Serialize)]
pub struct Lobby {
    /// The games.
    pub games: Vec<Card>,
    /// The options that are left out of a link for a friend.
    pub personal_options: &'static [&'static str],
}

impl Lobby {
    fn pages(&self) -> impl Iterator<Item = &'static str> {
        self.games.iter().map(|game| game.name).chain([FULL])
    }
}

/// A folder to serve.
pub struct Site {
    pub(crate) root: PathBuf,
    pub(crate) lobby: Lobby,
    /// None for an export, which has all its pages.
    builds: Option<Arc<Builds>>,
    /// Whether files are listed anew whenever a page asks.
    pub(crate) is_watched: bool,
    assets: Mutex<HashMap<&'static str, Published>>,
}

impl Site {
    /// A site whose pages are built as they are asked for. One that is `watched` follows its assets, and
    /// builds again when a source is saved.
    pub fn of(program: Program, lobby: Lobby, watched: Option<WereSaved>) -> Result<Self> {
        let root = program.site.clone();
        write_html(&root)?;
        Ok(Self {
            root,
            lobby,
            is_watched: watched.is_some(),
            builds: Some(Builds::new(program, watched)),
            assets: Mutex::default(),
        })
    }

    /// The site that [`export`](Self::export) wrote.
    pub fn exported(folder: &Path, lobby: Lobby) -> Result<Self> {
        let site = Self {
            root: folder.to_owned(),
            lobby,
            builds: None,
            is_watched: false,
            assets: Mutex::default(),
        };
        if let Some(name) = (site.lobby.pages()).find(|name| site.exported_page(name).is_none()) {
            bail!(
                "{} has no page {name}; write one with this program's `export`",
                folder.display()
            );
        }
        Ok(site)
    }

    /// Writes a site as plain files, whose players meet at `server`. It replaces an earlier export, but
    /// never somebody's own files.
    pub fn export(
        program: &Program,
        lobby: &Lobby,
        server: Option<&str>,
        folder: &Path,
    ) -> Result<()> {
        check_destination(folder)?;
        let mut site = json!(lobby);
        (site["hosting"], site["server"]) = ("static".into(), server.into());
        let (mut pages, mut entries) = (Vec::new(), Vec::new());
        for game in &lobby.games {
            let mut published = Published::default();
            published.update(folder, (game.files)()?, &game.built_in)?;
            site["assets"][game.name] = json!(published.entries);
            entries.extend(published.entries);
        }
        for name in lobby.pages() {
            let page =
                program.build_into(folder, page_named(name), Profile::Release, &mut |_, _| {})?;
            site["pages"][name] = page.as_str().into();
            pages.push(page);
        }
        // Only now, so that a build that fails leaves the earlier export working.
        files::write(&folder.join("site.json"), site.to_string().as_bytes())?;
        pages.iter().for_each(|page| files::prune(folder, page));
        assets::prune(folder, &entries);
        write_html(folder)
    }

    /// How far the page `name` is, if there is such a page. Asking starts its build.
    pub(crate) fn build(&self, name: &str) -> Option<Build> {
        self.lobby.pages().find(|page| *page == name)?;
        Some(match &self.builds {
            Some(builds) => builds.ask(name),
            None => (self.exported_page(name)).map_or(Build::Failed, |page| Build::Built { page }),
        })
    }

    /// The files of a game, if there is such a game. Unless the site is watched, all players get those
    /// that the first did.
    pub(crate) fn assets(&self, name: &str) -> Option<Result<Value>> {
        let game = self.lobby.games.iter().find(|game| game.name == name)?;
        if self.builds.is_none() {
            let listed = read_description(&self.root)?["assets"].get(name).cloned();
            return Some(Ok(listed.unwrap_or(json!([]))));
        }
        let mut all = self.assets.lock().expect("no holder panics");
        let mut list = || {
            if self.is_watched || !all.contains_key(name) {
                let mut published = all.remove(name).unwrap_or_default();
                published.update(&self.root, (game.files)()?, &game.built_in)?;
                all.insert(game.name, published);
            }
            Ok(json!(all[name].entries))
        };
        Some(list())
    }

    /// Read each time, so that a new export takes effect with no restart.
    fn exported_page(&self, name: &str) -> Option<String> {
        Some(
            read_description(&self.root)?["pages"][name]
                .as_str()?
                .to_owned(),
        )
    }
}

fn read_description(folder: &Path) -> Option<Value> {
    serde_json::from_slice(&fs::read(folder.join("site.json")).ok()?).ok()
}

fn write_html(root: &Path) -> Result<()> {
    // Most games draw no other characters, and the rest would be a sixth of their download.
    let font = font_subset::Font::opentype(ttf_noto_sans::BOLD)?;
    let latin = font.subset(&(' '..='ÿ').filter(|&it| font.contains_char(it)).collect())?;
    let mut files: Files = SCRIPTS
        .iter()
        .map(|&(name, text)| (name.into(), files::lean_script(text).into()))
        .collect();
    files.push(("latin.ttf".into(), latin.to_opentype()));
    files.push(("whole.ttf".into(), ttf_noto_sans::BOLD.into()));
    let hash = files::hash(files.iter().map(|(_, bytes)| &bytes[..]));
    let folder = files::publish(root, "site", &hash, CompressionLvl::best(), || Ok(files))?;
    for (name, text) in HTML {
        let html = text.replace("{files}", &folder);
        files::write(&root.join(name), html.as_bytes())?;
    }
    files::prune(root, &folder);
    Ok(())
}

fn check_destination(folder: &Path) -> Result<()> {
    let is_export = read_description(folder).is_some_and(|site| site["hosting"] == "static");
    let mut names = HTML.iter().map(|(name, _)| *name).chain(["site.json"]);
    match names.find(|name| !is_export && folder.join(name).exists()) {
        Some(name) => bail!(
            "{} has its own {name}; export into another folder",
            folder.display()
        ),
        None => fs::create_dir_all(folder)
            .with_context(|| format!("cannot create {}", folder.display())),
    }
}

#[test]
fn an_export_replaces_only_an_earlier_export() {
    for own in ["index.html", "play.html", "site.json"] {
        let folder = tempfile::tempdir().unwrap();
        fs::write(folder.path().join(own), "mine").unwrap();
        let error = check_destination(folder.path()).unwrap_err();
        assert!(error.to_string().contains(own), "{error}");
        fs::write(folder.path().join("site.json"), r#"{"hosting":"static"}"#).unwrap();
        check_destination(folder.path()).unwrap();
    }
}
