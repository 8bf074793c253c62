//! Checking a file and indexing its parts.

use std::collections::BTreeMap;
use std::path::PathBuf;

use instep_core::{Edition, MatchId, Origin, Tick, WorldHash};

use crate::format::{self, Header, MAX_EVENTS, MAX_FILE, MAX_HEADER, MAX_PART, Part, Stored};
use crate::inputs::Unpacker;
use crate::{Event, ReplayError};

const PAST_THE_END: &str = "it goes past the last tick there can be";

/// A file, and where in it everything lies.
pub struct Index {
    pub file: Vec<u8>,
    pub header: Header,
    pub main: Outline,
    /// Oldest first.
    pub branches: Vec<Outline>,
    pub complete: bool,
    /// The folder that the file was opened in.
    pub folder: Option<PathBuf>,
}

/// One line of history. It is the main line of the file's first `end` bytes, so a branch costs
/// nothing more until it is used.
#[derive(Clone, Copy)]
pub struct Outline {
    pub id: MatchId,
    pub first: Tick,
    pub last: Tick,
    pub end: usize,
}

/// Where the parts of one line of history lie.
pub struct Line {
    /// Never empty. Each ends later than the one before.
    pub stretches: Vec<Stretch>,
    pub events: Vec<(Tick, Event)>,
    /// The tick of each Evidence, and where that lies.
    pub evidence: BTreeMap<Tick, usize>,
    /// Where each part of arrivals lies.
    pub arrivals: Vec<usize>,
    /// Where ticks were taken out of the line, and the first of them.
    pub cuts: Vec<(usize, Tick)>,
}

/// Ticks that follow one another from a snapshot.
///
/// A repair may start before the end of the stretch that it replaces. Those ticks are then shown
/// as they were first computed, since that is the evidence.
pub struct Stretch {
    /// The number of its [`Edition`], which may be of a later build.
    pub edition: u8,
    /// Where the Patch that it follows lies, if it has one.
    pub patch: Option<usize>,
    pub first: Tick,
    /// The first tick that no earlier stretch shows.
    pub shown_from: Tick,
    pub last: Tick,
    /// The first tick of each part of ticks, and where the part lies.
    pub runs: Vec<(Tick, usize)>,
    pub hashes: BTreeMap<Tick, WorldHash>,
    /// Where each stored world lies.
    pub worlds: BTreeMap<Tick, usize>,
    /// The tick of its Closing, and where that lies.
    pub closing: Option<(Tick, usize)>,
    /// For each desync, the last tick on which this peer may have been computing wrongly.
    pub desyncs: BTreeMap<Tick, Tick>,
}

/// Checks a file, and indexes its main line.
pub fn index(file: Vec<u8>, folder: Option<PathBuf>) -> Result<(Index, Line), ReplayError> {
    format::limit("the file", file.len() as u64, MAX_FILE)?;
    let (header, mut loader, complete) = load(&file)?;
    let mut branches = std::mem::take(&mut loader.branches);
    let (main, line) = match loader.outline(file.len()) {
        Some(main) => (main, loader.finish()),
        // Its peer gave up all it had, and got nothing in its place.
        None => {
            let main = branches.pop().ok_or(ReplayError::NoMatch)?;
            (main, line(&file, &main))
        }
    };
    let index = Index {
        file,
        header,
        main,
        branches,
        complete,
        folder,
    };
    Ok((index, line))
}

/// Indexes a line that [`index`] has found in `file`.
pub fn line(file: &[u8], outline: &Outline) -> Line {
    let (_, loader, _) =
        load(&file[..outline.end]).expect("these parts were read when the file was opened");
    loader.finish()
}

/// Reads every part, and tells whether the file is complete.
fn load(file: &[u8]) -> Result<(Header, Loader, bool), ReplayError> {
    let (header, mut at) = header(file)?;
    let (mut loader, mut complete) = (Loader::default(), false);
    while let Some((part, next)) = format::read_frame(file, at)? {
        complete = matches!(part, Part::End) && next == file.len();
        loader.add(part, at)?;
        at = next;
    }
    Ok((header, loader, complete))
}

fn header(file: &[u8]) -> Result<(Header, usize), ReplayError> {
    let at = format::first_frame(file)?;
    let (Part::Header(packed), next) = format::read_frame(file, at)?.ok_or(ReplayError::NoMatch)?
    else {
        return Err(ReplayError::damaged(at, "it has no header"));
    };
    format::limit("its header", packed.size, MAX_HEADER)?;
    let header = postcard::from_bytes(&packed.unpack(at)?)
        .ok()
        .filter(is_sane);
    let malformed = || ReplayError::damaged(at, "its header is malformed or nests too deeply");
    Ok((header.ok_or_else(malformed)?, next))
}

fn is_sane(
    Header {
        identity, layout, ..
    }: &Header,
) -> bool {
    let printable = |name: &String| name.len() <= 255 && !name.contains(char::is_control);
    (1..=240).contains(&identity.tick_rate)
        && printable(&identity.game)
        && layout.kinds.iter().all(|kind| printable(&kind.name))
}

#[derive(Default)]
struct Loader {
    stretches: Vec<Stretch>,
    events: BTreeMap<Tick, Vec<Event>>,
    /// How many events there have been, also those since forgotten.
    noted: usize,
    /// Whether ticks may follow.
    running: bool,
    /// The match of the stretches.
    id: MatchId,
    /// The match of the next Begin, if the file has said.
    next_id: Option<MatchId>,
    next_edition: Option<u8>,
    patch: Option<usize>,
    /// The last tick played that no branch holds.
    played: Option<Tick>,
    branches: Vec<Outline>,
    evidence: BTreeMap<Tick, usize>,
    arrivals: Vec<usize>,
    cuts: Vec<(usize, Tick)>,
}

impl Stretch {
    /// Where the world of `tick` lies, as a snapshot or as the Closing.
    pub fn evidence(&self, tick: Tick) -> Option<usize> {
        let closing = self.closing.filter(|(own, _)| *own == tick);
        (self.worlds.get(&tick).copied()).or(closing.map(|(_, at)| at))
    }
}

impl Loader {
    fn add(&mut self, part: Part<'_>, at: usize) -> Result<(), ReplayError> {
        match part {
            Part::Header(_) => return Err(ReplayError::damaged(at, "it has a second header")),
            Part::Begin(_, world) if world.tick == Tick::MAX => {
                return Err(ReplayError::damaged(at, PAST_THE_END));
            }
            Part::Begin(origin, world) => {
                self.begin(origin, &world, at);
                self.note(world.tick, Event::Began(origin))?;
                self.store(&world, at)?;
            }
            Part::Ticks {
                count,
                hash,
                flags,
                bytes,
            } => {
                self.run(count, hash.map(Into::into), Unpacker::new(flags, bytes), at)?;
            }
            Part::Snapshot(world) => self.store(&world, at)?,
            Part::Desync(tick) => {
                if let Some(stretch) = self.stretches.last_mut() {
                    stretch.desyncs.insert(tick, stretch.last);
                }
                self.note(tick, Event::Desync)?;
            }
            Part::Abandon(last_shared) => {
                self.branch_after(last_shared, at);
                self.forget_from(last_shared.next(), at);
            }
            Part::Match(id) => self.next_id = Some(id),
            Part::Edition(number) => self.next_edition = Some(number),
            Part::Patch(_) => self.patch = Some(at),
            Part::Closing(world) => {
                format::limit("a snapshot", world.snapshot.size, MAX_PART)?;
                if let Some(stretch) = self.stretches.last_mut() {
                    stretch.closing = Some((world.tick, at));
                }
            }
            Part::Evidence(_, world) => {
                format::limit("a snapshot", world.snapshot.size, MAX_PART)?;
                self.evidence.entry(world.tick).or_insert(at);
            }
            Part::Arrivals(_) => self.arrivals.push(at),
            Part::End => self.close(),
            Part::Extra => {}
        }
        Ok(())
    }

    fn note(&mut self, tick: Tick, event: Event) -> Result<(), ReplayError> {
        self.noted += 1;
        if self.noted > MAX_EVENTS {
            return Err(ReplayError::TooManyEvents(MAX_EVENTS));
        }
        self.events.entry(tick).or_default().push(event);
        Ok(())
    }

    fn begin(&mut self, origin: Origin, world: &Stored<'_>, at: usize) {
        let first = world.tick;
        let id = (self.next_id.take()).unwrap_or_else(|| MatchId::of_seed(world.seed()));
        if id != self.id {
            self.branch_after(Tick::ZERO, at);
            self.forget_from(Tick::ZERO, at);
        } else if origin == Origin::Founded {
            // The match starts afresh there, and does not continue what was recorded of it.
            self.branch_after(first, at);
            self.forget_from(first, at);
        } else if origin == Origin::Repaired
            && let Some(stretch) = self.stretches.last_mut()
            && let Some(mut desync) = stretch.desyncs.last_entry()
        {
            desync.insert(stretch.last);
        }
        self.id = id;
        self.close();
        let shown_from =
            (self.stretches.last()).map_or(first, |before| first.max(before.last.next()));
        let (runs, hashes, worlds, desyncs) = Default::default();
        self.stretches.push(Stretch {
            edition: self.next_edition.take().unwrap_or(Edition::First as u8),
            patch: self.patch,
            closing: None,
            first,
            shown_from,
            last: first,
            runs,
            hashes,
            worlds,
            desyncs,
        });
        self.running = true;
    }

    /// Ends the last stretch, and drops it if it never got past the one before.
    fn close(&mut self) {
        self.stretches
            .pop_if(|stretch| stretch.last < stretch.shown_from);
        self.running = false;
    }

    fn store(&mut self, world: &Stored<'_>, at: usize) -> Result<(), ReplayError> {
        format::limit("a snapshot", world.snapshot.size, MAX_PART)?;
        if let Some(stretch) = self.stretches.last_mut()
            && (stretch.first..=stretch.last).contains(&world.tick)
        {
            stretch
                .hashes
                .entry(world.tick)
                .or_insert(world.hash.into());
            stretch.worlds.entry(world.tick).or_insert(at);
        }
        Ok(())
    }

    fn run(
        &mut self,
        count: u8,
        hash: Option<WorldHash>,
        mut ticks: Unpacker<'_>,
        at: usize,
    ) -> Result<(), ReplayError> {
        let stretch = (self.stretches.last_mut())
            .filter(|_| self.running && count > 0)
            .ok_or_else(|| ReplayError::damaged(at, "it has ticks that follow no world"))?;
        let (first, last) = (stretch.last.next(), stretch.last + count.into());
        if last == Tick::MAX {
            return Err(ReplayError::damaged(at, PAST_THE_END));
        }
        stretch.runs.push((first, at));
        stretch.hashes.extend(hash.map(|hash| (last, hash)));
        stretch.last = last;
        let shown_from = stretch.shown_from;
        if last >= shown_from {
            self.played = Some(last);
        }
        for tick in (first.get()..=last.get()).map(Tick::new) {
            let changes = (ticks.read_tick()).map_err(|error| ReplayError::damaged(at, error))?;
            if tick >= shown_from {
                for (seat, change) in changes.unwrap_or_default() {
                    self.note(tick, Event::Seat(seat, change))?;
                }
            }
        }
        Ok(())
    }

    /// The line so far, as the part at `end` finds it.
    fn outline(&mut self, end: usize) -> Option<Outline> {
        self.close();
        Some(Outline {
            id: self.id,
            first: self.stretches.first()?.first,
            last: self.stretches.last()?.last,
            end,
        })
    }

    /// Makes the line so far a branch, if it alone holds ticks that were played after `kept`.
    fn branch_after(&mut self, kept: Tick, at: usize) {
        if self.played.take_if(|played| *played > kept).is_some() {
            let branch = self.outline(at);
            self.branches.extend(branch);
        }
    }

    fn forget_from(&mut self, lost: Tick, at: usize) {
        self.close();
        self.evidence.split_off(&lost);
        while self.cuts.pop_if(|(_, earlier)| *earlier >= lost).is_some() {}
        self.cuts.push((at, lost));
        self.events.split_off(&lost);
        while self
            .stretches
            .pop_if(|stretch| stretch.shown_from >= lost)
            .is_some()
        {}
        if let Some(stretch) = self.stretches.last_mut() {
            stretch.last = stretch.last.min(lost - 1);
            stretch.hashes.split_off(&lost);
            stretch.worlds.split_off(&lost);
        }
    }

    fn finish(mut self) -> Line {
        self.close();
        let events = (self.events.into_iter())
            .flat_map(|(tick, events)| events.into_iter().map(move |event| (tick, event)));
        Line {
            stretches: self.stretches,
            events: events.collect(),
            evidence: self.evidence,
            arrivals: self.arrivals,
            cuts: self.cuts,
        }
    }
}
