//! Who plays on each simulated peer, and where its recording goes.

use std::cell::RefCell;
use std::collections::BTreeMap;
use std::fs::File;
use std::io;
use std::path::{Path, PathBuf};
use std::rc::Rc;

use anyhow::Context;
use instep_core::{AnyWorld, Encoded, Journal, Origin, Pad, Rules, Tick, TickInput, WorldHash};
use instep_netcode::PeerState;
use instep_netcode::sim::{PeerId, Setup, Sim};
use instep_replay::Recorder;

/// A file that is used again starts this many rows further on. It is prime, to suit any length.
const ROWS_APART: usize = 1009;

/// The inputs files of a run, encoded for its game.
#[derive(Clone)]
pub(super) struct Scripts(Rc<[Vec<Encoded>]>);

impl Scripts {
    pub fn read(paths: &[PathBuf], rules: &Rules) -> anyhow::Result<Self> {
        let encode =
            |pads: Vec<Pad>| Vec::from_iter(pads.into_iter().map(|pad| rules.input_from_pad(pad)));
        let files = crate::cli::inputs::read_all(paths)?;
        Ok(Self(files.into_iter().map(encode).collect()))
    }

    /// The input of the `player`th player, from 0, on its `turn`th tick; `None` if bots play.
    fn input(&self, player: usize, turn: usize) -> Option<&Encoded> {
        let rows = &self.0[player.checked_rem(self.0.len())?];
        Some(&rows[(player / self.0.len() * ROWS_APART + turn) % rows.len()])
    }

    pub fn cast(&self, setup: Setup) -> Setup {
        let scripts = self.clone();
        setup.with_controllers(move |peer| {
            let (scripts, mut turns) = (scripts.clone(), 0..);
            move |_, seat, tick, world: &dyn AnyWorld| {
                let scripted = scripts.input(peer.get() as usize - 1, turns.next().unwrap_or(0));
                scripted.cloned().unwrap_or_else(|| world.bot(seat, tick))
            }
        })
    }
}

type Files = Rc<RefCell<BTreeMap<PeerId, io::Result<Recorder<File>>>>>;

/// A folder with a recording for each peer.
#[derive(Clone)]
pub(super) struct Recordings {
    folder: PathBuf,
    rules: Rules,
    files: Files,
}

impl Recordings {
    pub fn new(folder: &Path, rules: &Rules) -> anyhow::Result<Self> {
        std::fs::create_dir_all(folder)
            .with_context(|| format!("cannot record to {}", folder.display()))?;
        Ok(Self {
            folder: folder.to_owned(),
            rules: rules.clone(),
            files: Files::default(),
        })
    }

    fn path(&self, peer: PeerId) -> PathBuf {
        self.folder.join(format!("peer-{peer}.replay"))
    }

    pub fn attach(&self, setup: Setup) -> Setup {
        let recordings = self.clone();
        setup.with_journals(move |peer| Recording {
            peer,
            recordings: recordings.clone(),
        })
    }

    /// Completes every file but those of peers that crashed, which end as a real one's would.
    pub fn finish(self, sim: &Sim) -> anyhow::Result<()> {
        for (peer, recorder) in self.files.take() {
            let crashed =
                sim.peer(peer).state() == PeerState::Gone && sim.peer(peer).ending().is_none();
            let finished = recorder.and_then(|recorder| {
                if crashed {
                    Ok(())
                } else {
                    recorder.finish().map(drop)
                }
            });
            finished.with_context(|| format!("cannot write {}", self.path(peer).display()))?;
        }
        Ok(())
    }
}

/// One peer's journal. Its file is made when it first has a world.
struct Recording {
    peer: PeerId,
    recordings: Recordings,
}

impl Recording {
    fn write(&self, write: impl FnOnce(&mut Recorder<File>)) {
        let Recordings { rules, files, .. } = &self.recordings;
        let create =
            || File::create(self.recordings.path(self.peer)).map(|file| Recorder::new(rules, file));
        if let Ok(recorder) = files.borrow_mut().entry(self.peer).or_insert_with(create) {
            write(recorder);
        }
    }
}

impl Journal for Recording {
    fn begin(&mut self, world: &dyn AnyWorld, origin: Origin) {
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
}
