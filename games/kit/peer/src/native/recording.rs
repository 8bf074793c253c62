//! The recording of a native match.

use std::fs::File;
use std::io::{self, Read, Seek, Write};
use std::path::{Path, PathBuf};
use std::time::{Duration, SystemTime};

use anyhow::Context;
use instep_core::{
    AnyWorld, Arrivals, Journal, MatchId, Origin, Rules, Tick, TickInput, WorldHash,
};
use instep_replay::Recorder;

use super::files;
use super::system::{folder, now};

const RETRY_PERIOD: Duration = Duration::from_secs(1);

/// A new file name among the recent recordings. It goes with the file, so it tells nothing of the room.
fn recent_recording(game: &str) -> anyhow::Result<PathBuf> {
    let folder = folder("recent")?;
    let seconds = SystemTime::UNIX_EPOCH
        .elapsed()
        .unwrap_or_default()
        .as_secs();
    // One host may begin several at once.
    Ok(folder.join(format!("{game}-{seconds}-{:08x}.replay", getrandom::u32()?)))
}

/// Records to a file, which it leaves alone until the match begins: a failure to connect moves no
/// earlier recording. It says on standard error when the file cannot be written, and when it can
/// again.
pub struct Recording {
    rules: Rules,
    path: PathBuf,
    recorder: Option<Recorder<Output>>,
    next_id: Option<MatchId>,
    /// Why the file is behind, as last said.
    trouble: Option<String>,
    next_retry: Duration,
}

/// A file that is made by the first write that succeeds, as a full disk may refuse even that.
struct Output {
    path: PathBuf,
    file: Option<File>,
    /// Where the earlier file went.
    news: std::cell::Cell<Option<String>>,
}

impl Write for Output {
    fn write(&mut self, bytes: &[u8]) -> io::Result<usize> {
        let file = match &mut self.file {
            Some(file) => file,
            None => {
                let (file, news) = files::create(&self.path)?;
                self.news.set(news);
                self.file.insert(file)
            }
        };
        file.write(bytes)
    }

    fn flush(&mut self) -> io::Result<()> {
        Ok(())
    }
}

impl Recording {
    /// Records to `path` or, given none, among the recent recordings.
    pub fn new(rules: &Rules, path: Option<PathBuf>) -> anyhow::Result<Self> {
        let path = path.map_or_else(|| recent_recording(rules.name()), Ok)?;
        files::check_writable(&path)
            .with_context(|| format!("cannot record to {}", path.display()))?;
        Ok(Self {
            rules: rules.clone(),
            path,
            recorder: None,
            next_id: None,
            trouble: None,
            next_retry: Duration::ZERO,
        })
    }

    fn file(&self) -> Option<&File> {
        self.recorder.as_ref()?.output().file.as_ref()
    }

    /// Where its file is now.
    pub fn current_path(&self) -> PathBuf {
        (self.file()).map_or_else(|| self.path.clone(), |file| files::find(file, &self.path))
    }

    /// Tells one who has to give up a match where it is.
    pub fn where_kept(&self) -> String {
        let path = self.current_path();
        format!("What was played here is kept in {}", path.display())
    }

    /// Why the file is behind the match, while it is.
    pub fn trouble(&self) -> Option<&str> {
        self.trouble.as_deref()
    }

    /// Where an earlier file of this name went, once.
    pub fn take_news(&self) -> Option<String> {
        self.recorder.as_ref()?.output().news.take()
    }

    /// Call it often: it tries a failed write again, also while the match stands still.
    pub fn catch_up(&mut self) {
        if self.trouble.is_some() && now() >= self.next_retry {
            self.next_retry = now() + RETRY_PERIOD;
            self.write(Recorder::retry);
        }
    }

    fn write(&mut self, write: impl FnOnce(&mut Recorder<Output>)) {
        let Some(recorder) = &mut self.recorder else {
            return;
        };
        write(recorder);
        let path = self.path.display();
        let trouble = recorder.error().map(|error| match error.kind() {
            io::ErrorKind::FileTooLarge => format!("cannot record to {path}: {error}"),
            _ => format!(
                "cannot record to {path}: {error}. The match is held in memory until there is room"
            ),
        });
        if trouble != self.trouble {
            match &trouble {
                Some(trouble) => note!("warning: {trouble}"),
                None => note!("Recording to {path} again"),
            }
            self.trouble = trouble;
        }
    }

    /// Copies the file so far into the current folder, and tells the copy's name.
    pub fn keep(&self, tick: Tick) -> anyhow::Result<PathBuf> {
        let stem = self.path.file_stem().unwrap_or_default().display();
        let copy = std::path::absolute(format!("{stem}-tick-{tick}.replay"))?;
        self.copy_to(&copy)?;
        Ok(copy)
    }

    fn copy_to(&self, copy: &Path) -> anyhow::Result<()> {
        let mut file = self.file().context("Nothing is recorded yet")?;
        (file.rewind())
            .and_then(|()| io::copy(&mut file, &mut files::create(copy)?.0))
            .with_context(|| format!("cannot save {}", copy.display()))?;
        instep_replay::keep_assets_beside(copy, &self.rules);
        Ok(())
    }

    /// All that it has recorded, up to the last tick.
    pub fn bytes(&mut self) -> anyhow::Result<Vec<u8>> {
        self.write(Recorder::write_now);
        let mut bytes = Vec::new();
        let mut file = self.file().context("Nothing is recorded yet")?;
        file.rewind().and_then(|()| file.read_to_end(&mut bytes))?;
        Ok(bytes)
    }

    /// Completes the file, and says where it is.
    pub fn finish(self) -> anyhow::Result<()> {
        let path = self.current_path();
        if let Some(recorder) = self.recorder {
            (recorder.finish()).with_context(|| format!("cannot record to {}", path.display()))?;
            note!("Recorded to {}", path.display());
        }
        Ok(())
    }
}

impl Journal for Recording {
    fn identify(&mut self, id: MatchId) {
        self.next_id = Some(id);
    }

    fn begin(&mut self, world: &dyn AnyWorld, origin: Origin) {
        let recorder = self.recorder.get_or_insert_with(|| {
            let (path, (file, news)) = (self.path.clone(), Default::default());
            Recorder::new(&self.rules, Output { path, file, news }).with_assets_beside(&self.path)
        });
        if let Some(id) = self.next_id.take() {
            recorder.identify(id);
        }
        self.write(|recorder| recorder.begin(world, origin));
    }

    fn tick(&mut self, input: &TickInput, world: &dyn AnyWorld, hash: Option<WorldHash>) {
        self.write(|recorder| recorder.tick(input, world, hash));
    }

    fn abandon(&mut self, last_shared: Tick) {
        self.write(|recorder| recorder.abandon(last_shared));
    }

    fn desync(&mut self, tick: Tick, recent: &mut dyn Iterator<Item = &dyn AnyWorld>) {
        self.write(|recorder| recorder.desync(tick, recent));
    }

    fn evidence(&mut self, agreed: Option<Tick>, theirs: &dyn AnyWorld) {
        self.write(|recorder| recorder.evidence(agreed, theirs));
    }

    fn shown(&mut self, arrivals: &Arrivals) {
        self.write(|recorder| recorder.shown(arrivals));
    }
}

#[test]
fn a_copy_is_of_this_match_and_replaces_no_other() {
    let (folder, rules) = (
        tempfile::tempdir().unwrap(),
        Rules::of::<crate::test_game::Walk>().unwrap(),
    );
    let recordings = [1, 2].map(|seed| {
        let mut recording = Recording::new(&rules, Some(folder.path().join("m"))).unwrap();
        recording.begin(&*rules.start(seed, &[]).unwrap(), Origin::Founded);
        recording
    });
    for recording in recordings {
        recording.copy_to(&folder.path().join("copy")).unwrap();
        recording.finish().unwrap();
    }
    for (name, seed) in [("m.1", 1), ("m", 2), ("copy.1", 1), ("copy", 2)] {
        let replay = instep_replay::Replay::open(folder.path().join(name)).unwrap();
        assert_eq!(replay.match_id(), MatchId::of_seed(seed), "{name}");
    }
}

#[test]
fn a_ghost_whose_file_is_recorded_to_races_on_and_is_kept() {
    let folder = tempfile::tempdir().unwrap();
    let path = folder.path().join("best.replay");
    let rules = Rules::of::<crate::test_game::Walk>().unwrap();
    let best = instep_replay::Trial::new(&rules).with_ticks(200).record();
    std::fs::write(&path, best.as_ref().unwrap()).unwrap();

    let mut ghost =
        crate::Ghost::new(&instep_replay::Replay::open(&path).unwrap(), &rules).unwrap();
    let mut recording = Recording::new(&rules, Some(path.clone())).unwrap();
    recording.begin(&*ghost.start().unwrap(), Origin::Founded);
    assert!(ghost.picture(Tick::new(200), 0.0).is_some());
    assert_eq!(
        std::fs::read(path.with_extension("1.replay")).ok(),
        best.ok()
    );
}
