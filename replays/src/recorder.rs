//! Writing a replay as the match goes.

use std::io::{self, Write};

use instep_core::{AnyWorld, Journal, Origin, Rules, Tick, TickInput, WorldHash};

use crate::format::{self, Header, MAX_FILE, MAX_PART, Packed, Part, Stored};
use crate::inputs::Packer;

/// A [`Journal`] that writes a replay. It writes once a second, so a crash loses no more.
///
/// A failed write, or a limit of the format, ends the recording and not the match: see
/// [`error`](Self::error).
pub struct Recorder<W> {
    file: Frames<W>,
    pending: Packer,
    tick_rate: u32,
}

/// The frames of a file, and where they go.
struct Frames<W> {
    out: W,
    written: usize,
    frame: Vec<u8>,
    error: Option<io::Error>,
}

impl<W: Write> Frames<W> {
    fn write(&mut self, part: &Part<'_>) {
        format::write_frame(part, self.written, &mut self.frame);
        self.send();
    }

    fn send(&mut self) {
        if self.written + self.frame.len() > MAX_FILE {
            self.give_up("the recording has reached the limit of a replay, 1 GiB");
        }
        if self.error.is_none() {
            self.error = self
                .out
                .write_all(&self.frame)
                .and_then(|()| self.out.flush())
                .err();
            self.written += self.frame.len();
        }
    }

    /// Ends the file before what would keep it from opening.
    fn give_up(&mut self, why: &'static str) {
        (self.error).get_or_insert_with(|| io::Error::new(io::ErrorKind::FileTooLarge, why));
    }

    fn write_ticks(&mut self, ticks: &Packer, hash: Option<WorldHash>) {
        if ticks.count > 0 {
            let (count, flags, bytes) = (ticks.count, &ticks.flags, &ticks.bytes);
            self.write(&Part::Ticks {
                count,
                hash: hash.map(Into::into),
                flags,
                bytes,
            });
        }
    }
}

impl<W: Write> Recorder<W> {
    /// Starts a recording. Writes are few and whole, so `out` needs no buffer.
    pub fn new(rules: &Rules, out: W) -> Self {
        let mut file = Frames {
            out,
            written: 0,
            frame: format::preamble(),
            error: None,
        };
        file.send();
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
            tick_rate: rules.tick_rate(),
        }
    }

    /// What ended the recording early, if any.
    pub fn error(&self) -> Option<&io::Error> {
        self.file.error.as_ref()
    }

    /// What has been written to so far.
    pub fn output(&self) -> &W {
        &self.file.out
    }

    /// Writes the last ticks, and marks the file as complete.
    pub fn finish(mut self) -> io::Result<W> {
        self.flush(None);
        self.file.write(&Part::End);
        self.file.error.map_or(Ok(self.file.out), Err)
    }

    fn flush(&mut self, hash: Option<WorldHash>) {
        self.file.write_ticks(&self.pending, hash);
        self.pending.clear();
    }

    fn store(&mut self, world: &dyn AnyWorld, origin: Option<Origin>) {
        self.flush(None);
        let (bytes, mut buffer) = (world.snapshot(), Vec::new());
        // Deflate makes random bytes a little longer.
        if bytes.len() > MAX_PART - MAX_PART / 128 {
            return self
                .file
                .give_up("the world is over the limit of a replay's snapshot, 127 MiB");
        }
        let snapshot = Packed::new(&bytes, &mut buffer);
        let stored = Stored {
            tick: world.tick(),
            hash: world.hash().into(),
            snapshot,
        };
        self.file.write(&match origin {
            Some(origin) => Part::Begin(origin, stored),
            None => Part::Snapshot(stored),
        });
    }

    /// Whether to store this world for seeking: often enough that few entities must be stepped to
    /// reach any tick, but a large world seldom. It depends on the world alone and periods are
    /// powers of two, so that all peers store the same ticks.
    fn is_milestone(&self, world: &dyn AnyWorld) -> bool {
        const STEPS_BETWEEN: usize = 24_000;
        const ENTITIES_A_SECOND: usize = 64;
        if !world.tick().is_every(4 * self.tick_rate) {
            return false;
        }
        let steps_a_second = (world.awake_count() + 4) * self.tick_rate as usize;
        let for_speed = 1 << (STEPS_BETWEEN / steps_a_second).clamp(4, 32).ilog2();
        let for_size = (world.entity_count() / ENTITIES_A_SECOND)
            .next_power_of_two()
            .min(1024);
        world
            .tick()
            .is_every(for_size.max(for_speed) as u32 * self.tick_rate)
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
        let (out, written) = (self.file.out.clone(), self.file.written);
        let mut copy = Frames {
            out,
            written,
            frame: Vec::new(),
            error: None,
        };
        if self.file.error.is_some() {
            return copy.out;
        }
        copy.write_ticks(&self.pending, None);
        copy.write(&Part::End);
        copy.out
    }
}

impl<W: Write> Journal for Recorder<W> {
    fn begin(&mut self, world: &dyn AnyWorld, origin: Origin) {
        self.store(world, Some(origin));
    }

    fn tick(&mut self, input: &TickInput, world: &dyn AnyWorld, hash: Option<WorldHash>) {
        self.pending.push(input);
        if hash.is_some() || u32::from(self.pending.count) >= self.tick_rate {
            self.flush(hash);
        }
        if self.is_milestone(world) {
            self.store(world, None);
        }
    }

    fn abandon(&mut self, last_shared: Tick) {
        self.flush(None);
        self.file.write(&Part::Abandon(last_shared));
    }

    fn desync(&mut self, tick: Tick, recent: &mut dyn Iterator<Item = &dyn AnyWorld>) {
        self.flush(None);
        self.file.write(&Part::Desync(tick));
        recent.for_each(|world| self.store(world, None));
    }
}

/// A saved match: a replay that holds just this world.
///
/// Any replay can be resumed, from its [last world](crate::Replay::last_world).
pub fn save(rules: &Rules, world: &dyn AnyWorld) -> Vec<u8> {
    let mut recorder = Recorder::in_memory(rules);
    recorder.begin(world, Origin::Founded);
    recorder.bytes()
}

#[test]
fn a_recording_ends_before_it_is_too_large_to_open() {
    let mut file = Frames {
        out: Vec::new(),
        written: MAX_FILE - 11,
        frame: Vec::new(),
        error: None,
    };
    file.write(&Part::End);
    assert!(file.error.is_none());
    file.write(&Part::End);
    assert_eq!((file.written, file.out.len()), (MAX_FILE, 11));
    assert!(file.error.unwrap().to_string().contains("1 GiB"));
}
