//! A game's files and the rules that they make, kept up to date with `--watch-files`.

use std::time::Duration;

use instep_core::{Files, Rules};
use instep_peer::GameInfo;
use instep_view::backend;

const WATCH_PERIOD: Duration = Duration::from_millis(200);

pub struct Assets {
    pub info: GameInfo,
    /// The last that could be read.
    pub rules: Rules,
    files: Files,
    /// When to look for changes next, if ever.
    next_look: Option<Duration>,
    /// Why the folder cannot be listed, while it cannot.
    pub trouble: Option<String>,
}

impl Assets {
    pub fn new(info: &GameInfo, is_watched: bool) -> anyhow::Result<Self> {
        let files = info.files()?;
        let rules = (info.rules)(&files)?;
        backend::use_files(files.clone());
        let next_look = is_watched.then_some(Duration::ZERO);
        Ok(Self {
            info: info.clone(),
            rules,
            files,
            next_look,
            trouble: None,
        })
    }

    #[cfg(feature = "viewer")]
    pub fn is_watched(&self) -> bool {
        self.next_look.is_some()
    }

    /// Takes up what was saved. Tells whether the rules have changed.
    pub fn refresh(&mut self, now: Duration) -> bool {
        if self.next_look.is_none_or(|due| now < due) {
            return false;
        }
        self.next_look = Some(now + WATCH_PERIOD);
        let listed = self.info.files();
        self.trouble = listed.as_ref().err().map(ToString::to_string);
        let Some(files) = listed.ok().filter(|files| *files != self.files) else {
            return false;
        };
        backend::use_files(files.clone());
        self.files = files;
        let rules = instep_replay::contained(|| {
            (self.info.rules)(&self.files).map_err(|it| it.to_string())
        });
        match rules.flatten().map_err(backend::complain) {
            Ok(rules) if rules.identity() != self.rules.identity() => {
                self.rules = rules;
                true
            }
            _ => false,
        }
    }
}
