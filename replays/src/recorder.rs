//! Writing a replay as the match goes.

use std::io::{self, Write};
use std::path::{Path, PathBuf};

use instep_core::{
    AnyWorld, Arrivals, Edition, Journal, MAX_WORLD_BYTES, MatchId, Origin, Rules, Tick, TickInput,
    WorldHash,
};

use crate::format::{Header, MAX_PART, Packed, Part, Stored};
use crate::frames::Frames;
use crate::inputs::Packer;
use crate::{arrivals, assets};

/// A world with more entities is not copied each second to close the file with.
const MOST_CLOSING_ENTITIES: usize = 10_000;

/// A [`Journal`] that writes a replay. It writes once a second, so a crash loses no more.
///
/// A failed write ends neither the match nor the recording: see [`error`](Self::error). Up to
/// 64 MiB wait in memory until they can be written; past that, the recording has a break.
pub struct Recorder<W> {
    file: Frames<W>,
    pending: Packer,
    arrivals: Vec<Arrivals>,
    rules: Rules,
    /// The version of the rules and the hash of the assets in the last Patch.
    patch: Option<(u32, u64)>,
    /// What large assets go beside.
    path: Option<PathBuf>,
    /// The world of the last hash, unless that is stored or the world is large.
    closing: Option<Box<dyn AnyWorld>>,
    /// The match of the last beginning, and of the next, if they were identified.
    id: Option<MatchId>,
    next_id: Option<MatchId>,
    /// While too much waits to be written, the last recorded tick that has not been abandoned
    /// since; [`Tick::MAX`] if none has.
    suspended: Option<Tick>,
}

impl<W: Write> Recorder<W> {
    /// Starts a recording. Writes are few and whole, so `out` needs no buffer.
    pub fn new(rules: &Rules, out: W) -> Self {
        let mut file = Frames::new(out);
        let header = Header {
            identity: rules.identity().clone(),
            layout: rules.layout().clone(),
            neutral_input: rules.neutral_input().to_vec(),
        };
        let header = postcard::to_stdvec(&header).expect("a header serialises");
        file.write(&Part::Header(Packed::new(&header, &mut Vec::new())));
        Self {
            file,
            pending: Packer::default(),
            arrivals: Vec::new(),
            rules: rules.clone(),
            patch: None,
            path: None,
            closing: None,
            id: None,
            next_id: None,
            suspended: None,
        }
    }

    /// For a recording that goes to `path`. Assets of over 256 KiB are then written once for all
    /// replays in its folder, and not into each.
    #[must_use]
    pub fn with_assets_beside(mut self, path: &Path) -> Self {
        self.path = Some(path.to_owned());
        self
    }

    /// Why the file is behind the match, if it is. A failed write is tried again with the next,
    /// and forgotten once that works; a limit of the format ends the recording.
    pub fn error(&self) -> Option<&io::Error> {
        self.file.error()
    }

    /// Tries a failed write again now, as is of use while no ticks come.
    pub fn retry(&mut self) {
        self.file.send();
    }

    /// Writes the ticks that it holds now, and not at the end of the second.
    #[doc(hidden)]
    pub fn write_now(&mut self) {
        self.flush(None);
        self.flush_arrivals();
    }

    /// What has been written to so far.
    pub fn output(&self) -> &W {
        &self.file.out
    }

    /// Writes the last ticks, and marks the file as complete.
    pub fn finish(mut self) -> io::Result<W> {
        self.write_now();
        self.end_suspension();
        write_end(&mut self.file, self.closing.as_deref());
        self.file.finish()
    }

    fn flush(&mut self, hash: Option<WorldHash>) {
        self.pending.write(&mut self.file, hash);
        self.pending.clear();
    }

    fn flush_arrivals(&mut self) {
        arrivals::write(&mut self.file, &self.arrivals);
        self.arrivals.clear();
    }

    /// Whether nothing is recorded for now, as too much waits to be written.
    fn is_suspended(&mut self) -> bool {
        if self.suspended.is_none() && self.file.is_backlog_full() {
            self.flush(None);
            self.suspended = Some(Tick::MAX);
        }
        self.suspended.is_some()
    }

    fn end_suspension(&mut self) {
        if let Some(last_shared) = self.suspended.take().filter(|tick| *tick < Tick::MAX) {
            self.file.write(&Part::Abandon(last_shared));
        }
    }

    fn store(&mut self, world: &dyn AnyWorld, origin: Option<Origin>) {
        if self.is_suspended() {
            return;
        }
        self.flush(None);
        (self.closing).take_if(|closing| origin.is_some() || closing.tick() == world.tick());
        let mut buffer = Vec::new();
        let Some(stored) = stored(world, &mut buffer) else {
            return self
                .file
                .give_up("the world is over the limit of a replay's snapshot, 127 MiB");
        };
        if origin.is_some() {
            self.write_patch(world);
        }
        if let Some(id) = origin.and(self.id) {
            self.file.write(&Part::Match(id));
        }
        if origin.is_some() && world.edition() != Edition::First {
            self.file.write(&Part::Edition(world.edition() as u8));
        }
        self.file.write(&match origin {
            Some(origin) => Part::Begin(origin, stored),
            None => Part::Snapshot(stored),
        });
    }

    /// Says what `world` is computed with, unless the file has said so already.
    fn write_patch(&mut self, world: &dyn AnyWorld) {
        let rules = self.rules.followed_by(world);
        let patch = (rules.identity().rules, rules.identity().assets);
        if self.patch.replace(patch) != Some(patch) {
            let is_beside = !cfg!(target_arch = "wasm32")
                && (self.path.as_ref())
                    .is_some_and(|path| assets::keep_assets_beside(path, &rules));
            let mut buffer = Vec::new();
            let patch = assets::patch(&rules, (!is_beside).then_some(&mut buffer));
            self.file.write(&Part::Patch(patch));
        }
    }

    fn keep_for_closing(&mut self, world: &dyn AnyWorld) {
        match &mut self.closing {
            _ if world.entity_count() > MOST_CLOSING_ENTITIES => self.closing = None,
            Some(closing) => closing.copy_from(world),
            None => self.closing = Some(world.duplicate()),
        }
    }

    /// Whether to store this world for seeking: often enough that few entities must be stepped to
    /// reach any tick, but a large world seldom. It depends on the world alone and periods are
    /// powers of two, so that all peers store the same ticks.
    fn is_milestone(&self, world: &dyn AnyWorld) -> bool {
        const STEPS_BETWEEN: usize = 24_000;
        const ENTITIES_A_SECOND: usize = 64;
        if !world.tick().is_every(4 * self.rules.tick_rate()) {
            return false;
        }
        let steps_a_second = (world.awake_count() + 4) * self.rules.tick_rate() as usize;
        let for_speed = 1 << (STEPS_BETWEEN / steps_a_second).clamp(4, 32).ilog2();
        let for_size = (world.entity_count() / ENTITIES_A_SECOND)
            .next_power_of_two()
            .min(1024);
        world
            .tick()
            .is_every(for_size.max(for_speed) as u32 * self.rules.tick_rate())
    }
}

impl Recorder<Vec<u8>> {
    /// Starts a recording in memory.
    pub fn in_memory(rules: &Rules) -> Self {
        Self::new(rules, Vec::new())
    }

    /// A complete file of the match so far, or what there is of one after an
    /// [`error`](Self::error). The recording goes on.
    pub fn bytes(&self) -> Vec<u8> {
        let mut copy = self.file.fork();
        if self.error().is_none() {
            self.pending.write(&mut copy, None);
            arrivals::write(&mut copy, &self.arrivals);
            write_end(&mut copy, self.closing.as_deref());
        }
        copy.out
    }
}

/// None if the world is over the limit.
fn stored<'a>(world: &dyn AnyWorld, buffer: &'a mut Vec<u8>) -> Option<Stored<'a>> {
    // Deflate makes random bytes a little longer.
    const { assert!(MAX_WORLD_BYTES <= MAX_PART - MAX_PART / 128) };
    let bytes = world.snapshot();
    (bytes.len() <= MAX_WORLD_BYTES).then(|| Stored {
        tick: world.tick(),
        hash: world.hash().into(),
        snapshot: Packed::new(&bytes, buffer),
    })
}

fn write_end(file: &mut Frames<impl Write>, closing: Option<&dyn AnyWorld>) {
    let mut buffer = Vec::new();
    if let Some(world) = closing.and_then(|world| stored(world, &mut buffer)) {
        file.write(&Part::Closing(world));
    }
    file.write(&Part::End);
}

impl<W: Write> Journal for Recorder<W> {
    fn identify(&mut self, id: MatchId) {
        self.next_id = Some(id);
    }

    fn begin(&mut self, world: &dyn AnyWorld, origin: Origin) {
        self.flush_arrivals();
        self.id = self.next_id.take();
        self.store(world, Some(origin));
    }

    fn tick(&mut self, input: &TickInput, world: &dyn AnyWorld, hash: Option<WorldHash>) {
        if self.is_suspended() {
            if world.tick().is_every(self.rules.tick_rate()) {
                self.retry();
            }
            if self.error().is_none() {
                self.end_suspension();
                self.store(world, Some(Origin::Rejoined));
            }
            return;
        }
        self.pending.push(input);
        if hash.is_some() || u32::from(self.pending.count) >= self.rules.tick_rate() {
            self.flush(hash);
        }
        if hash.is_some() {
            self.keep_for_closing(world);
        }
        if self.is_milestone(world) {
            self.store(world, None);
        }
    }

    fn abandon(&mut self, last_shared: Tick) {
        self.closing = None;
        match &mut self.suspended {
            Some(kept) => *kept = last_shared.min(*kept),
            None => {
                self.write_now();
                self.file.write(&Part::Abandon(last_shared));
            }
        }
    }

    fn desync(&mut self, tick: Tick, recent: &mut dyn Iterator<Item = &dyn AnyWorld>) {
        if !self.is_suspended() {
            self.flush(None);
            self.file.write(&Part::Desync(tick));
            recent.for_each(|world| self.store(world, None));
        }
    }

    fn evidence(&mut self, agreed: Option<Tick>, theirs: &dyn AnyWorld) {
        if !self.is_suspended()
            && let Some(world) = stored(theirs, &mut Vec::new())
        {
            self.flush(None);
            self.file.write(&Part::Evidence(agreed, world));
        }
    }

    fn shown(&mut self, arrivals: &Arrivals) {
        if !self.is_suspended() {
            self.arrivals.push(arrivals.clone());
        }
        if self.arrivals.len() >= arrivals::MOST_IN_A_PART {
            self.flush_arrivals();
        }
    }
}

/// A saved match: a replay that holds just this world.
///
/// Any replay can be resumed, from its [last world](crate::Replay::last_world). This one's
/// [identity](crate::Replay::match_id) is that of its seed; to store another, tell a [`Recorder`]
/// to [`identify`](Journal::identify) and to [`begin`](Journal::begin).
pub fn save(rules: &Rules, world: &dyn AnyWorld) -> Vec<u8> {
    let mut recorder = Recorder::in_memory(rules);
    recorder.begin(world, Origin::Founded);
    recorder.bytes()
}
