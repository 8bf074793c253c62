//! The saved match of `host --save`.

use std::fs::{self, File};
use std::io::{self, Write};
use std::path::{Path, PathBuf};
use std::time::Duration;

use anyhow::Context;
use instep_core::{AnyWorld, Journal, MatchId, Origin, Rules, Tick, TickInput, WorldHash};
use instep_replay::{Recorder, Replay};

use super::files;
use super::system::now;

const SAVE_PERIOD: Duration = Duration::from_secs(1);
/// A large world is saved less often, so that saving takes at most one part in this many of the time.
const SAVE_SHARE: u32 = 50;

/// Keeps the confirmed world in a file. As a [`Journal`], it hears only of whole worlds that the
/// session stands by. It replaces only a save that its match has gone on from; any other file is
/// kept under a numbered name.
pub struct Save {
    rules: Rules,
    path: PathBuf,
    next_id: Option<MatchId>,
    /// The confirmed world and its match; none between giving one up and the next.
    latest: Option<(MatchId, Box<dyn AnyWorld>)>,
    /// The last tick of `latest` that holds play: its beginning, or one with an input.
    played: Tick,
    is_unsaved: bool,
    /// The file that was last written or resumed, which stays locked.
    file: Option<File>,
    /// The match and the `played` of that file, unless the match has gone another way since.
    saved: Option<(MatchId, Tick)>,
    /// The tick that the file was of at the start.
    resumed: Option<Tick>,
    due: Duration,
    /// Whether the last write failed, which has been said.
    is_failing: bool,
}

impl Save {
    /// Reads the file, if it is there.
    pub fn open(rules: &Rules, path: &Path) -> anyhow::Result<Self> {
        let mut save = Self {
            rules: rules.clone(),
            path: path.to_owned(),
            next_id: None,
            latest: None,
            played: Tick::ZERO,
            is_unsaved: false,
            file: None,
            saved: None,
            resumed: None,
            due: Duration::ZERO,
            is_failing: false,
        };
        (save.read()).with_context(|| format!("cannot save to, or resume, {}", path.display()))?;
        Ok(save)
    }

    fn read(&mut self) -> anyhow::Result<()> {
        self.path = files::follow_link(&self.path)?;
        if !self.path.try_exists()? {
            return Ok(files::check_writable(&self.path)?);
        }
        self.file = Some(File::open(&self.path)?).filter(files::lock);
        let replay = Replay::open(&self.path)?;
        let (id, tick) = (replay.match_id(), replay.last_tick());
        self.latest = Some((id, replay.last_world(&self.rules)?));
        let is_recording = replay.first_tick() < tick || replay.branches().len() > 0;
        // What a patch has dropped from the match is then still in the old file.
        let is_of_this_build = replay.identity() == self.rules.identity();
        self.saved = (is_of_this_build && !is_recording).then_some((id, tick));
        self.resumed = Some(tick);
        Ok(())
    }

    /// The match to resume. Ask before the session starts.
    pub fn take_resumed(&mut self) -> Option<(MatchId, Box<dyn AnyWorld>)> {
        self.latest.take()
    }

    /// Saves if that is due. A failure is said once, and does not end the match.
    pub fn catch_up(&mut self) {
        if !self.is_unsaved || now() < self.due {
            return;
        }
        let error = self.write().err();
        match (
            std::mem::replace(&mut self.is_failing, error.is_some()),
            error,
        ) {
            (false, Some(error)) => note!("warning: {error:#}. Saving goes on when it can"),
            (true, None) => note!("Saving to {} again", self.path.display()),
            _ => {}
        }
    }

    /// Saves now.
    pub fn write(&mut self) -> anyhow::Result<()> {
        let Some((id, world)) = self.latest.as_ref().filter(|_| self.is_unsaved) else {
            return Ok(());
        };
        let (id, start) = (*id, now());
        let mut recorder = Recorder::in_memory(&self.rules).with_assets_beside(&self.path);
        recorder.identify(id);
        recorder.begin(&**world, Origin::Founded);
        let written = recorder.finish().and_then(|bytes| self.replace(&bytes));
        self.due = start + SAVE_PERIOD.max((now() - start) * SAVE_SHARE);
        written.with_context(|| format!("cannot save to {}", self.path.display()))?;
        (self.saved, self.is_unsaved) = (Some((id, self.played)), false);
        Ok(())
    }

    /// A crash at any moment leaves the old file or the new one, whole.
    fn replace(&mut self, bytes: &[u8]) -> io::Result<()> {
        let beside = std::path::absolute(&self.path)?.with_file_name("");
        let mut draft = tempfile::NamedTempFile::new_in(beside)?;
        draft.write_all(bytes)?;
        draft.as_file().sync_all()?;
        files::lock(draft.as_file());

        let is_ours = (self.file.as_ref()).is_some_and(|file| files::is_at(file, &self.path));
        if !is_ours && files::is_in_use(&self.path) {
            let (_, free) = files::reserve_numbered(&self.path)?;
            note!(
                "warning: another match is being written to {}, so this one is saved to {}",
                self.path.display(),
                free.display()
            );
            self.path = free;
        } else if !is_ours || self.saved.is_none() {
            files::set_aside(&self.path)?;
        }
        // Not `persist`, which on Windows cannot replace a file that is open.
        let (file, name) = draft.keep()?;
        fs::rename(&name, &self.path).inspect_err(|_| drop(fs::remove_file(&name)))?;
        self.file = Some(file);
        Ok(())
    }
}

impl Journal for Save {
    fn identify(&mut self, id: MatchId) {
        self.next_id = Some(id);
    }

    fn begin(&mut self, world: &dyn AnyWorld, origin: Origin) {
        let id = (self.next_id.take()).unwrap_or_else(|| MatchId::of_seed(world.seed()));
        self.saved.take_if(|(saved, played)| {
            *saved != id || *played > world.tick() && origin != Origin::Repaired
        });
        self.latest = Some((id, world.duplicate()));
        (self.played, self.is_unsaved) = (world.tick(), true);
    }

    fn tick(&mut self, input: &TickInput, world: &dyn AnyWorld, _: Option<WorldHash>) {
        if let Some((_, latest)) = &mut self.latest {
            latest.copy_from(world);
            self.is_unsaved = true;
        }
        if input.inputs().len() > 0 {
            self.played = world.tick();
        }
    }

    fn abandon(&mut self, last_shared: Tick) {
        // A restarted host does not know what it shares with the players who stayed. Unless
        // somebody has played here since, `begin` decides: theirs may be the same match, further on.
        let is_unknown = |played| last_shared == Tick::ZERO && Some(played) == self.resumed;
        self.saved
            .take_if(|(_, played)| *played > last_shared && !is_unknown(*played));
        (self.latest, self.is_unsaved) = (None, false);
    }
}

#[cfg(test)]
mod tests {
    use instep_core::{Pad, Seat, TickOutput, encode};

    use super::*;
    use crate::test_game::Walk;

    /// A host that saves to `m` in a folder.
    struct Host {
        save: Save,
        world: Box<dyn AnyWorld>,
    }

    impl Host {
        /// Resumes the save, or founds match `id`.
        fn start(folder: &Path, id: u64) -> Self {
            let rules = Rules::of::<Walk>().unwrap();
            let mut save = Save::open(&rules, &folder.join("m")).unwrap();
            let fresh = (MatchId::from_bits(id), rules.start(1, &[]).unwrap());
            let (id, world) = save.take_resumed().unwrap_or(fresh);
            let mut host = Self { save, world };
            host.begin(id.to_bits(), Origin::Founded);
            host
        }

        fn begin(&mut self, id: u64, origin: Origin) -> &mut Self {
            self.save.identify(MatchId::from_bits(id));
            self.save.begin(&*self.world, origin);
            self
        }

        fn run(&mut self, ticks: u32, input: &TickInput) -> &mut Self {
            for _ in 0..ticks {
                self.world.step(input, &mut TickOutput::default());
                self.save.tick(input, &*self.world, None);
            }
            self.save.write().unwrap();
            self
        }

        fn play(&mut self, ticks: u32) -> &mut Self {
            let mut input = TickInput::default();
            input.set_input(Seat::new(0), &encode(&Pad::NEUTRAL));
            self.run(ticks, &input)
        }

        fn abandon(&mut self, last_shared: u32) -> &mut Self {
            self.save.abandon(Tick::new(last_shared));
            self
        }
    }

    /// Each file's name, match and last tick.
    fn contents(folder: &Path) -> Vec<String> {
        let describe = |entry: fs::DirEntry| {
            let replay = Replay::open(entry.path()).unwrap();
            let (id, tick) = (replay.match_id().to_bits(), replay.last_tick());
            format!("{}: {id} at {tick}", entry.file_name().display())
        };
        let mut files = Vec::from_iter(folder.read_dir().unwrap().flatten().map(describe));
        files.sort();
        files
    }

    #[test]
    fn a_restart_leaves_one_file_even_if_the_host_idled_before_it_found_its_players() {
        let folder = tempfile::tempdir().unwrap();
        Host::start(folder.path(), 7).play(10).play(10);
        let mut host = Host::start(folder.path(), 8);
        host.run(5, &TickInput::default()).abandon(0);
        host.begin(7, Origin::Rejoined).play(10);
        assert_eq!(contents(folder.path()), ["m: 7 at 35"]);
    }

    #[test]
    fn a_resumed_save_is_kept_if_the_room_is_behind_it_or_it_was_played_on() {
        let folder = tempfile::tempdir().unwrap();
        let behind = Host::start(folder.path(), 7).play(10).world.duplicate();
        Host::start(folder.path(), 7).play(10);
        let mut host = Host::start(folder.path(), 7);
        host.abandon(0).world = behind;
        host.begin(7, Origin::Rejoined).play(1);
        drop(host);
        let mut host = Host::start(folder.path(), 7);
        host.play(1).abandon(0).begin(7, Origin::Rejoined).play(1);
        assert_eq!(
            contents(folder.path()),
            ["m.1: 7 at 20", "m.2: 7 at 12", "m: 7 at 13"]
        );
    }

    #[test]
    fn a_save_whose_match_or_ticks_are_given_up_is_kept() {
        let folder = tempfile::tempdir().unwrap();
        let mut host = Host::start(folder.path(), 7);
        host.play(10).begin(8, Origin::Joined).play(10);
        host.abandon(15).play(1);
        assert_eq!(contents(folder.path()), ["m.1: 7 at 10", "m: 8 at 20"]);
        host.begin(8, Origin::Rejoined).play(9).play(10);
        assert_eq!(
            contents(folder.path()),
            ["m.1: 7 at 10", "m.2: 8 at 20", "m: 8 at 40"]
        );
    }

    #[test]
    fn a_save_from_before_a_patch_goes_on_and_is_kept_once() {
        let (folder, rules) = (tempfile::tempdir().unwrap(), Rules::of::<Walk>().unwrap());
        let earlier = rules.as_of(0, None).unwrap();
        let old = instep_replay::save(&earlier, &*earlier.start(1, &[]).unwrap());
        fs::write(folder.path().join("m"), &old).unwrap();
        for tick in [10, 20] {
            assert_eq!(
                Host::start(folder.path(), 7).play(10).world.tick().get(),
                tick
            );
        }
        assert_eq!(fs::read(folder.path().join("m.1")).unwrap(), old);
        assert_eq!(contents(folder.path()).len(), 2);
    }

    #[test]
    fn a_recording_that_is_resumed_is_kept() {
        let (folder, rules) = (tempfile::tempdir().unwrap(), Rules::of::<Walk>().unwrap());
        let recording = instep_replay::Trial::new(&rules).with_ticks(90).record();
        fs::write(folder.path().join("m"), recording.as_ref().unwrap()).unwrap();
        assert_eq!(
            Host::start(folder.path(), 7).play(10).world.tick().get(),
            100
        );
        assert_eq!(fs::read(folder.path().join("m.1")).ok(), recording.ok());
    }

    #[test]
    #[cfg(unix)]
    fn two_hosts_with_one_file_keep_a_save_each() {
        let folder = tempfile::tempdir().unwrap();
        let mut hosts = [7, 8].map(|id| Host::start(folder.path(), id));
        for _ in 0..3 {
            hosts.iter_mut().for_each(|host| _ = host.play(10));
        }
        assert_eq!(contents(folder.path()), ["m.1: 8 at 30", "m: 7 at 30"]);
    }
}
