//! Builds each game's page when it is first asked for.

use std::collections::BTreeMap;
use std::io::Write;
use std::sync::{Arc, Mutex};

use serde::Serialize;

use crate::page::Page;
use crate::profile::Profile;
use crate::program::Program;

/// What the browser calls [`Page::Full`]. No game can have this name.
pub const FULL: &str = "all.games";

/// The page that the browser calls so.
pub fn page_named(name: &str) -> Page<'_> {
    if name == FULL {
        Page::Full
    } else {
        Page::Game(name)
    }
}

/// How far a page is, as the browser is told.
#[derive(Clone, Serialize)]
#[serde(tag = "state", rename_all = "lowercase")]
pub enum Build {
    /// `total` is 0 while it waits for another build, or for cargo to fetch crates.
    Building {
        done: usize,
        total: usize,
    },
    Built {
        page: String,
    },
    /// Why is said only in the terminal, as it names files of the server's.
    Failed,
}

/// Tells whether a source was saved since it was last asked.
pub type WereSaved = Box<dyn FnMut() -> bool + Send>;

pub struct Builds {
    program: Program,
    watched: Option<Mutex<WereSaved>>,
    by_name: Mutex<BTreeMap<String, Build>>,
}

impl Builds {
    pub fn new(program: Program, watched: Option<WereSaved>) -> Arc<Self> {
        let (watched, by_name) = (watched.map(Mutex::new), Mutex::default());
        Arc::new(Self {
            program,
            watched,
            by_name,
        })
    }

    /// How far the page `name` is. Asking starts its build, also once a failure has been told.
    pub fn ask(self: &Arc<Self>, name: &str) -> Build {
        let mut by_name = self.by_name.lock().expect("no holder panics");
        // A save during a build is noticed once that is over.
        let is_idle = !by_name
            .values()
            .any(|it| matches!(it, Build::Building { .. }));
        if is_idle && (self.watched.iter()).any(|it| it.lock().expect("no holder panics")()) {
            by_name.clear();
        }
        match by_name.get(name).cloned() {
            Some(Build::Failed) if self.watched.is_some() => Build::Failed,
            Some(Build::Failed) => by_name.remove(name).unwrap_or(Build::Failed),
            // Another run of the program has replaced it.
            Some(Build::Built { page }) if !self.program.site.join(&page).is_dir() => {
                self.start(name, &mut by_name)
            }
            Some(build) => build,
            None => self.start(name, &mut by_name),
        }
    }

    fn start(self: &Arc<Self>, name: &str, by_name: &mut BTreeMap<String, Build>) -> Build {
        let waiting = Build::Building { done: 0, total: 0 };
        by_name.insert(name.to_owned(), waiting.clone());
        let (builds, name) = (Arc::clone(self), name.to_owned());
        std::thread::spawn(move || builds.build(&name));
        waiting
    }

    fn build(&self, name: &str) {
        let set = |build| {
            _ = (self.by_name.lock().expect("no holder panics")).insert(name.to_owned(), build)
        };
        // Not `eprintln!`, which panics once the terminal is gone.
        let say = |line: String| _ = writeln!(std::io::stderr(), "{line}");
        say(format!("Building the page {name}."));
        let progress = &mut |done, total| set(Build::Building { done, total });
        let profile = self
            .watched
            .as_ref()
            .map_or_else(Profile::of_this_program, |_| Profile::Dev);
        match self.program.build(page_named(name), profile, progress) {
            Ok(page) => set(Build::Built { page }),
            Err(error) => {
                say(format!("error: {error:#}"));
                set(Build::Failed);
            }
        }
    }
}
