//! Each simulated peer's recording, and the check that nothing played is missing from them.

use std::cell::RefCell;
use std::collections::{BTreeMap, HashSet};
use std::fs::File;
use std::io::{self, Write};
use std::path::{Path, PathBuf};
use std::rc::Rc;

use anyhow::Context;
use instep_core::{
    AnyWorld, Arrivals, Journal, MatchId, Origin, Rules, Tick, TickInput, WorldHash,
};
use instep_netcode::PeerState;
use instep_netcode::sim::{PeerId, Problem, Setup, Sim};
use instep_peer::platform::files;
use instep_replay::{Recorder, Replay};

/// Every recording holds every seat's inputs, so in a crowd only this many are kept to check.
const MOST_CHECKED: u32 = 32;

/// Where a recording goes: to a file, to memory, or to both.
struct Output {
    file: Option<File>,
    bytes: Option<Vec<u8>>,
}

impl Write for Output {
    fn write(&mut self, bytes: &[u8]) -> io::Result<usize> {
        self.file
            .iter_mut()
            .try_for_each(|file| file.write_all(bytes))?;
        self.bytes.iter_mut().for_each(|all| all.extend(bytes));
        Ok(bytes.len())
    }

    fn flush(&mut self) -> io::Result<()> {
        Ok(())
    }
}

struct Recording {
    recorder: Recorder<Output>,
    /// The hashes that its peer has confirmed while somebody played.
    played: Vec<(Tick, WorldHash)>,
    /// The last tick of the history that it is on.
    last: Tick,
    has_abandoned: bool,
}

type ByPeer = BTreeMap<PeerId, io::Result<Recording>>;

/// The recordings of one run.
#[derive(Clone)]
pub struct Recordings {
    folder: Option<PathBuf>,
    rules: Rules,
    /// Nothing once the run is over.
    all: Rc<RefCell<Option<ByPeer>>>,
}

impl Recordings {
    pub fn new(folder: Option<&Path>, rules: &Rules) -> anyhow::Result<Self> {
        if let Some(folder) = folder {
            std::fs::create_dir_all(folder)
                .with_context(|| format!("cannot record to {}", folder.display()))?;
        }
        Ok(Self {
            folder: folder.map(Path::to_owned),
            rules: rules.clone(),
            all: Rc::new(RefCell::new(Some(BTreeMap::new()))),
        })
    }

    pub fn attach(&self, setup: Setup) -> Setup {
        let recordings = self.clone();
        setup.with_journals(move |peer| {
            let is_wanted = recordings.folder.is_some() || peer.get() <= MOST_CHECKED;
            is_wanted.then(|| PeerJournal {
                peer,
                recordings: recordings.clone(),
            })
        })
    }

    fn start(&self, peer: PeerId) -> io::Result<Recording> {
        let path = self
            .folder
            .as_ref()
            .map(|folder| folder.join(format!("peer-{peer}.replay")));
        let output = Output {
            file: (path.as_ref())
                .map(|path| files::create(path).map(|(file, _)| file))
                .transpose()?,
            bytes: (peer.get() <= MOST_CHECKED).then(Vec::new),
        };
        let recorder = Recorder::new(&self.rules, output);
        Ok(Recording {
            recorder: path
                .iter()
                .fold(recorder, |it, path| it.with_assets_beside(path)),
            played: Vec::new(),
            last: Tick::ZERO,
            has_abandoned: false,
        })
    }

    /// Completes every file but those of peers that crashed, which end as a real one's would. Tells
    /// of play that is in none of them.
    pub fn finish(self, sim: &Sim) -> anyhow::Result<Option<Problem>> {
        let (mut played, mut files) = (Vec::new(), Vec::new());
        for (peer, recording) in self.all.take().unwrap_or_default() {
            let context = || format!("cannot write the recording of peer {peer}");
            let recording = recording.with_context(context)?;
            let has_crashed =
                sim.peer(peer).state() == PeerState::Gone && sim.peer(peer).ending().is_none();
            let bytes = match has_crashed {
                true => recording.recorder.output().bytes.clone(),
                false => recording.recorder.finish().with_context(context)?.bytes,
            };
            if let Some(bytes) = bytes {
                played.push((peer, recording.played));
                files.extend(Replay::from_bytes(bytes));
            }
        }
        Ok(lost_play(&played, &files))
    }
}

fn lost_play(played: &[(PeerId, Vec<(Tick, WorldHash)>)], files: &[Replay]) -> Option<Problem> {
    let mut kept = HashSet::new();
    for file in files {
        kept.extend(file.hashes());
        file.branches()
            .for_each(|branch| kept.extend(branch.hashes()));
    }
    played.iter().find_map(|(peer, hashes)| {
        let &(tick, _) = hashes.iter().find(|hash| !kept.contains(hash))?;
        Some(Problem::Lost { peer: *peer, tick })
    })
}

/// One peer's journal. Its recording starts when it first has a world.
struct PeerJournal {
    peer: PeerId,
    recordings: Recordings,
}

impl PeerJournal {
    fn write(&self, write: impl FnOnce(&mut Recording)) {
        if let Some(all) = &mut *self.recordings.all.borrow_mut()
            && let Ok(recording) = all
                .entry(self.peer)
                .or_insert_with(|| self.recordings.start(self.peer))
        {
            write(recording);
        }
    }
}

impl Journal for PeerJournal {
    fn identify(&mut self, id: MatchId) {
        self.write(|recording| recording.recorder.identify(id));
    }

    fn begin(&mut self, world: &dyn AnyWorld, origin: Origin) {
        self.write(
            |Recording {
                 recorder,
                 played,
                 last,
                 has_abandoned,
             }| {
                // A resumed save stands for its own tick, which a repair may have given another hash.
                played.retain(|&(tick, _)| origin != Origin::Founded || tick != world.tick());
                // A restarted program goes on in the same file, and knows nothing of what that holds.
                if origin == Origin::Joined && world.tick() < *last {
                    recorder.abandon(world.tick());
                }
                // A peer that comes back to the same history only computes some ticks again.
                let is_back = origin == Origin::Rejoined && !std::mem::take(has_abandoned);
                if origin != Origin::Repaired && !is_back {
                    *last = world.tick();
                }
                recorder.begin(world, origin);
            },
        );
    }

    fn tick(&mut self, input: &TickInput, world: &dyn AnyWorld, hash: Option<WorldHash>) {
        self.write(|recording| {
            // Ticks that a repair plays again stay in the file as they were first computed.
            let is_play = world.tick() > recording.last && world.playing_count() > 0;
            recording
                .played
                .extend(hash.filter(|_| is_play).map(|hash| (world.tick(), hash)));
            recording.last = recording.last.max(world.tick());
            recording.recorder.tick(input, world, hash);
        });
    }

    fn abandon(&mut self, last_shared: Tick) {
        self.write(|recording| {
            recording.has_abandoned = true;
            recording.recorder.abandon(last_shared);
        });
    }

    fn desync(&mut self, tick: Tick, recent: &mut dyn Iterator<Item = &dyn AnyWorld>) {
        self.write(|recording| recording.recorder.desync(tick, recent));
    }

    fn evidence(&mut self, agreed: Option<Tick>, theirs: &dyn AnyWorld) {
        self.write(|recording| recording.recorder.evidence(agreed, theirs));
    }

    fn shown(&mut self, arrivals: &Arrivals) {
        self.write(|recording| recording.recorder.shown(arrivals));
    }
}

#[test]
fn play_that_is_in_no_recording_is_found() {
    let rules = Rules::of::<crate::test_game::Walk>().unwrap();
    let [short, long] = [100, 200].map(|ticks| {
        let trial = instep_replay::Trial::new(&rules).with_ticks(ticks);
        Replay::from_bytes(trial.record().unwrap()).unwrap()
    });
    let (peer, tick) = (PeerId::new(1), Tick::new(120));
    let played = [(peer, Vec::from_iter(long.hashes()))];
    assert_eq!(lost_play(&played, &[short.clone(), long]), None);
    assert_eq!(
        lost_play(&played, &[short]),
        Some(Problem::Lost { peer, tick })
    );
}
