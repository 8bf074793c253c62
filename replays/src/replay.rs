//! A replay file, opened.

use std::collections::BTreeSet;
use std::io::Read;
use std::path::{Path, PathBuf};
use std::sync::{Arc, OnceLock};

use instep_core::state::Value;
use instep_core::{
    AnyWorld, Dump, GameLayout, Identity, MatchId, Origin, Rules, Seat, SeatChange, Tick,
    TickInput, WorldHash,
};

use crate::format::{self, MAX_FILE, Part};
use crate::inputs::Unpacker;
use crate::load::{self, Index, Line, Outline, Stretch};
use crate::migration::bring_up_to_date;
use crate::playable::Playable;
use crate::{Playback, ReplayError};

/// Something that a timeline marks.
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum Event {
    /// The recording starts, or starts again after a break, from a snapshot.
    Began(Origin),
    /// A player came or went.
    Seat(Seat, SeatChange),
    /// Another peer's hash of this tick differed.
    Desync,
}

/// A replay, of any game or build, whose checksums hold. Cheap to clone.
///
/// It is the file's main line, the history that its peer ended with, or one of its
/// [`branches`](Self::branches).
#[derive(Clone)]
pub struct Replay {
    index: Arc<Index>,
    /// Its place among the file's branches, if it is one.
    branch: Option<usize>,
    line: Arc<OnceLock<Line>>,
}

impl Replay {
    /// Reads a file. One that is cut short opens up to its last whole part.
    pub fn open(path: impl AsRef<Path>) -> Result<Self, ReplayError> {
        let mut file = std::fs::File::open(&path)?;
        let mut bytes = Vec::new();
        // How it opens is enough to refuse a large file of another kind.
        (&mut file).take(64).read_to_end(&mut bytes)?;
        format::first_frame(&bytes)?;
        format::limit("the file", file.metadata()?.len(), MAX_FILE)?;
        file.take(MAX_FILE as u64).read_to_end(&mut bytes)?;
        Self::new(bytes, path.as_ref().parent().map(Path::to_owned))
    }

    /// Reads a file's bytes.
    pub fn from_bytes(bytes: impl Into<Vec<u8>>) -> Result<Self, ReplayError> {
        Self::new(bytes.into(), None)
    }

    pub(crate) fn new(bytes: Vec<u8>, folder: Option<PathBuf>) -> Result<Self, ReplayError> {
        let (index, line) = load::index(bytes, folder)?;
        Ok(Self {
            index: Arc::new(index),
            branch: None,
            line: Arc::new(line.into()),
        })
    }

    /// The file. Of a branch, as much of the file as opens as that branch.
    pub fn bytes(&self) -> &[u8] {
        match self.branch {
            Some(_) => &self.index.file[..self.outline().end],
            None => &self.index.file,
        }
    }

    /// The match that it is of.
    pub fn match_id(&self) -> MatchId {
        self.outline().id
    }

    /// The histories that its peer played and then gave up, oldest first. Each is whole: it also
    /// has the ticks from before it parted. A branch has none of its own.
    ///
    /// Listing them, with their matches and their first and last ticks, costs nothing. Any other
    /// use of one reads the file again, once.
    pub fn branches(&self) -> impl ExactSizeIterator<Item = Self> + DoubleEndedIterator + use<> {
        let index = Arc::clone(&self.index);
        let count = self.branch.map_or(index.branches.len(), |_| 0);
        (0..count).map(move |branch| Self {
            index: Arc::clone(&index),
            branch: Some(branch),
            line: Arc::default(),
        })
    }

    /// The game and build that recorded it.
    pub fn identity(&self) -> &Identity {
        &self.index.header.identity
    }

    /// The types of that build, by field name.
    #[doc(hidden)]
    pub fn layout(&self) -> &GameLayout {
        &self.index.header.layout
    }

    /// The tick of its first world: 0, or where its peer joined.
    pub fn first_tick(&self) -> Tick {
        self.outline().first
    }

    /// Its last tick.
    pub fn last_tick(&self) -> Tick {
        self.outline().last
    }

    /// Whether the recording was ended in good order.
    pub fn is_complete(&self) -> bool {
        self.index.complete
    }

    /// What happened besides play, in order of tick.
    pub fn events(&self) -> &[(Tick, Event)] {
        &self.line().events
    }

    /// Every seat that is taken at some tick.
    pub fn seats(&self) -> Result<BTreeSet<Seat>, ReplayError> {
        let mut seats = BTreeSet::new();
        for stretch in self.stretches() {
            seats.extend(self.stored_dump(stretch, stretch.first)?.seats());
        }
        seats.extend(self.events().iter().filter_map(|(_, event)| match event {
            Event::Seat(seat, SeatChange::Joined { .. }) => Some(*seat),
            _ => None,
        }));
        Ok(seats)
    }

    /// The hashes that all peers take, once a second, as this one computed them live.
    pub fn hashes(&self) -> impl Iterator<Item = (Tick, WorldHash)> {
        self.all_hashes()
            .filter(|(tick, _)| tick.is_every(self.identity().tick_rate))
    }

    /// The ticks whose worlds are stored as their peer computed them.
    pub fn stored_ticks(&self) -> impl Iterator<Item = Tick> {
        (self.stretches().iter()).flat_map(|stretch| {
            stretch
                .worlds
                .range(stretch.shown_from..)
                .map(|(tick, _)| *tick)
        })
    }

    /// The world at `tick` by entity and field. Without `rules` that play the file, only a
    /// [stored](Self::stored_ticks) one can be had.
    pub fn dump(&self, tick: Tick, rules: Option<&Rules>) -> Result<Dump, ReplayError> {
        let stretch = self.stretch(tick)?;
        if stretch.worlds.contains_key(&tick) {
            return self.stored_dump(stretch, tick);
        }
        match rules.map(|rules| Playable::new(self, rules)) {
            Some(Ok(playable)) => Playback::of(playable, tick)?.dump(),
            _ => {
                let distance = |stored: &Tick| stored.get().abs_diff(tick.get());
                let nearest = self.stored_ticks().min_by_key(distance).unwrap_or_default();
                Err(ReplayError::NotStored { tick, nearest })
            }
        }
    }

    /// The world in which the recording ends, to resume the match from. It follows the present
    /// rules and assets, whatever the recording did.
    pub fn last_world(&self, rules: &Rules) -> Result<Box<dyn AnyWorld>, ReplayError> {
        let playback = Playback::starting_at(self, rules, self.last_tick())?;
        bring_up_to_date(playback.world(), rules)
    }

    /// The input of `seat` by field; a missing or malformed one is neutral, as it is to the rules.
    pub(crate) fn seat_input(&self, input: &TickInput, seat: Seat) -> Option<Value> {
        let decode = |bytes| Value::from_bytes(&self.layout().input, bytes).ok();
        let given = input.inputs().find(|(own, _)| *own == seat);
        (given.and_then(|(_, bytes)| decode(bytes)))
            .or_else(|| decode(&self.index.header.neutral_input))
    }

    pub(crate) fn folder(&self) -> Option<&Path> {
        self.index.folder.as_deref()
    }

    fn outline(&self) -> &Outline {
        (self.branch).map_or(&self.index.main, |branch| &self.index.branches[branch])
    }

    pub(crate) fn line(&self) -> &Line {
        (self.line).get_or_init(|| load::line(&self.index.file, self.outline()))
    }

    pub(crate) fn stretches(&self) -> &[Stretch] {
        &self.line().stretches
    }

    pub(crate) fn all_hashes(&self) -> impl Iterator<Item = (Tick, WorldHash)> {
        (self.stretches().iter())
            .flat_map(|stretch| stretch.hashes.range(stretch.shown_from..))
            .map(|(tick, hash)| (*tick, *hash))
    }

    pub(crate) fn hash(&self, tick: Tick) -> Option<WorldHash> {
        self.stretch(tick).ok()?.hashes.get(&tick).copied()
    }

    pub(crate) fn is_stored(&self, tick: Tick) -> bool {
        self.stretch(tick)
            .is_ok_and(|stretch| stretch.worlds.contains_key(&tick))
    }

    /// The stretch that shows `tick`.
    pub(crate) fn stretch(&self, tick: Tick) -> Result<&Stretch, ReplayError> {
        let (first, last) = (self.first_tick(), self.last_tick());
        let stretches = self.stretches();
        match stretches.get(stretches.partition_point(|stretch| stretch.last < tick)) {
            Some(stretch) if stretch.first <= tick => Ok(stretch),
            Some(stretch) if tick > first => Err(ReplayError::InBreak {
                tick,
                resumes: stretch.first,
            }),
            _ => Err(ReplayError::NoSuchTick { tick, first, last }),
        }
    }

    pub(crate) fn part(&self, at: usize) -> Part<'_> {
        let frame = format::read_frame(&self.index.file, at).ok().flatten();
        frame
            .expect("this frame was read when the file was opened")
            .0
    }

    /// The snapshot of a stored tick, and where it lies.
    pub(crate) fn snapshot(
        &self,
        stretch: &Stretch,
        tick: Tick,
    ) -> Result<(Vec<u8>, usize), ReplayError> {
        let at = stretch.evidence(tick).expect("the tick is stored");
        let (Part::Begin(_, world) | Part::Snapshot(world) | Part::Closing(world)) = self.part(at)
        else {
            unreachable!("only worlds are indexed as worlds");
        };
        Ok((world.snapshot.unpack(at)?, at))
    }

    pub(crate) fn stored_dump(&self, stretch: &Stretch, tick: Tick) -> Result<Dump, ReplayError> {
        let (snapshot, at) = self.snapshot(stretch, tick)?;
        Dump::read(self.layout(), &snapshot).map_err(|error| ReplayError::damaged(at, error))
    }

    /// Calls `visit` with the input of each tick of `stretch` from `from` to `to`, for as long as it
    /// returns true.
    pub(crate) fn visit_inputs(
        &self,
        stretch: &Stretch,
        from: Tick,
        to: Tick,
        mut visit: impl FnMut(Tick, &TickInput) -> bool,
    ) {
        let start = stretch
            .runs
            .partition_point(|(first, _)| *first <= from)
            .saturating_sub(1);
        let mut input = TickInput::default();
        for &(first, at) in &stretch.runs[start..] {
            let Part::Ticks {
                count,
                flags,
                bytes,
                ..
            } = self.part(at)
            else {
                unreachable!("only ticks are indexed as ticks");
            };
            let mut ticks = Unpacker::new(flags, bytes);
            input.clear();
            for tick in (0..count).map(|offset| first + offset.into()) {
                ticks
                    .advance(&mut input)
                    .expect("these ticks were read when the file was opened");
                if tick > to.min(stretch.last) || tick >= from && !visit(tick, &input) {
                    return;
                }
            }
        }
    }

    /// What made `tick`, unless the recording starts there.
    pub fn input(&self, tick: Tick) -> Option<TickInput> {
        let mut found = None;
        self.visit_inputs(self.stretch(tick).ok()?, tick, tick, |_, input| {
            found = Some(input.clone());
            false
        });
        found
    }
}

impl std::fmt::Debug for Replay {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        let (game, first, last) = (&self.identity().game, self.first_tick(), self.last_tick());
        write!(f, "Replay({game}, ticks {first} to {last})")
    }
}

impl std::fmt::Display for Event {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        match self {
            Self::Began(Origin::Founded) => f.write_str("the recording starts"),
            Self::Began(Origin::Joined) => f.write_str("this peer joins"),
            Self::Began(Origin::Repaired) => f.write_str("this peer's world is repaired"),
            Self::Began(_) => f.write_str("this peer is back in the room"),
            Self::Seat(seat, SeatChange::Joined { .. }) => write!(f, "seat {seat} joins"),
            Self::Seat(seat, SeatChange::Away) => write!(f, "seat {seat} is away"),
            Self::Seat(seat, SeatChange::Rekeyed(_)) => write!(f, "seat {seat} gets a new key"),
            Self::Seat(seat, SeatChange::Returned) => write!(f, "seat {seat} returns"),
            Self::Seat(seat, _) => write!(f, "seat {seat} leaves"),
            Self::Desync => f.write_str("desync: another peer's hash differs"),
        }
    }
}
