//! The recording of a native match.

use std::fs::{self, File};
use std::io;
use std::path::{Path, PathBuf};

use anyhow::Context;
use instep_core::{AnyWorld, Journal, Origin, Rules, Tick, TickInput, WorldHash};
use instep_replay::Recorder;

use crate::platform;

/// Records to a file, which it leaves alone until the match begins: a failure to connect costs no
/// earlier recording.
pub(crate) struct Recording {
    rules: Rules,
    path: PathBuf,
    recorder: Option<Recorder<File>>,
    error: Option<io::Error>,
}

impl Recording {
    /// Records to `path` or, given none, among the recent recordings under a name that begins with `stem`.
    pub fn new(rules: &Rules, path: Option<PathBuf>, stem: &str) -> anyhow::Result<Self> {
        let path = path.map_or_else(|| platform::recent_recording(stem), Ok)?;
        check_writable(&path).with_context(|| format!("cannot record to {}", path.display()))?;
        Ok(Self {
            rules: rules.clone(),
            path,
            recorder: None,
            error: None,
        })
    }

    /// Copies the file so far into the current folder, and tells the copy's name.
    #[cfg(feature = "window")]
    pub fn keep(&self, tick: Tick) -> anyhow::Result<PathBuf> {
        anyhow::ensure!(self.recorder.is_some(), "Nothing is recorded yet");
        let stem = self.path.file_stem().unwrap_or_default().display();
        let copy = std::path::absolute(format!("{stem}-tick-{tick}.replay"))?;
        fs::copy(&self.path, &copy).with_context(|| format!("cannot save {}", copy.display()))?;
        Ok(copy)
    }

    /// Completes the file, and says where it is.
    pub fn finish(self) -> anyhow::Result<()> {
        let Some(written) = self.error.map(Err).or(self.recorder.map(Recorder::finish)) else {
            return Ok(());
        };
        written.with_context(|| format!("cannot record to {}", self.path.display()))?;
        eprintln!("Recorded to {}", self.path.display());
        Ok(())
    }
}

pub(crate) fn check_writable(path: &Path) -> io::Result<()> {
    match File::create_new(path) {
        Ok(_) => fs::remove_file(path),
        Err(error) if error.kind() == io::ErrorKind::AlreadyExists => {
            File::options().append(true).open(path).map(drop)
        }
        Err(error) => Err(error),
    }
}

impl Journal for Recording {
    fn begin(&mut self, world: &dyn AnyWorld, origin: Origin) {
        if self.recorder.is_none() && self.error.is_none() {
            match File::create(&self.path) {
                Ok(file) => self.recorder = Some(Recorder::new(&self.rules, file)),
                Err(error) => self.error = Some(error),
            }
        }
        self.recorder.begin(world, origin);
    }

    fn tick(&mut self, input: &TickInput, world: &dyn AnyWorld, hash: Option<WorldHash>) {
        self.recorder.tick(input, world, hash);
    }

    fn abandon(&mut self, last_shared: Tick) {
        self.recorder.abandon(last_shared);
    }

    fn desync(&mut self, tick: Tick, recent: &mut dyn Iterator<Item = &dyn AnyWorld>) {
        self.recorder.desync(tick, recent);
    }
}
