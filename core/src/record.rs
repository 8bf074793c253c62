//! What goes into a tick, what comes out of it, and the journal of confirmed ticks.

use std::cell::RefCell;
use std::fmt;

use serde::{Deserialize, Serialize};
use smallvec::SmallVec;

use crate::{AnyId, AnyWorld, MAX_INPUT_BYTES, Seat, SeatKey, State, Tick};

/// An encoded input or cue. Short ones, as most are, need no allocation.
pub type Encoded = SmallVec<[u8; 24]>;

/// Encodes an input or a cue, without allocating if it is short.
pub fn encode(value: &impl State) -> Encoded {
    thread_local! {
        static BYTES: RefCell<Vec<u8>> = const { RefCell::new(Vec::new()) };
    }
    BYTES.with_borrow_mut(|bytes| {
        bytes.clear();
        value.encode(bytes);
        Encoded::from_slice(bytes)
    })
}

/// A change in who sits where.
#[derive(Clone, Debug, PartialEq, Eq, Hash, Serialize, Deserialize)]
#[non_exhaustive]
pub enum SeatChange {
    /// A new player takes the seat.
    Joined {
        /// Recognises the player when they return.
        key: SeatKey,
        /// Their encoded [`Game::Player`](crate::Game::Player).
        player: Vec<u8>,
    },
    /// The player is out of reach.
    Away,
    /// The player is back.
    Returned,
    /// The player has gone for good.
    Left,
    /// The player is known by this key from now on. The rules are not told.
    Rekeyed(SeatKey),
}

/// Everything that decides one tick, besides the world before it.
#[derive(Debug, Default, PartialEq, Eq)]
pub struct TickInput {
    changes: Vec<(Seat, SeatChange)>,
    inputs: Vec<(Seat, Encoded)>,
}

impl Clone for TickInput {
    fn clone(&self) -> Self {
        Self {
            changes: self.changes.clone(),
            inputs: self.inputs.clone(),
        }
    }

    fn clone_from(&mut self, source: &Self) {
        self.changes.clone_from(&source.changes);
        self.inputs.clone_from(&source.inputs);
    }
}

impl TickInput {
    /// Empties this, and keeps its memory.
    pub fn clear(&mut self) {
        self.changes.clear();
        self.inputs.clear();
    }

    /// Adds a change of seats. Changes apply in order, before the tick's phases.
    pub fn push_change(&mut self, seat: Seat, change: SeatChange) {
        self.changes.push((seat, change));
    }

    /// Sets a seat's encoded input. A seat is neutral with none, with one that does not decode, and
    /// with one of more than [`MAX_INPUT_BYTES`], which neither a room nor a replay could carry.
    pub fn set_input(&mut self, seat: Seat, input: &[u8]) {
        let fits = input.len() <= MAX_INPUT_BYTES;
        let input = Encoded::from_slice(if fits { input } else { &[] });
        match self.inputs.binary_search_by_key(&seat, |(seat, _)| *seat) {
            Ok(at) => self.inputs[at].1 = input,
            Err(at) => self.inputs.insert(at, (seat, input)),
        }
    }

    /// The changes of seats, in order.
    pub fn changes(&self) -> &[(Seat, SeatChange)] {
        &self.changes
    }

    /// The inputs, in order of seat.
    pub fn inputs(&self) -> impl ExactSizeIterator<Item = (Seat, &[u8])> {
        self.inputs
            .iter()
            .map(|(seat, input)| (*seat, input.as_slice()))
    }
}

/// A cue as the rules emitted it.
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct RawCue {
    /// The tick that emitted it.
    pub tick: Tick,
    /// The entity that emitted it.
    pub source: AnyId,
    /// Which variant of the game's enum it is.
    pub variant: u32,
    /// The encoded [`Game::Cue`](crate::Game::Cue).
    pub value: Encoded,
}

/// A message that one entity sent to another.
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct SentMessage {
    /// The sender; not an entity if a hook sent it.
    pub from: AnyId,
    /// The receiver.
    pub to: AnyId,
    /// The encoded [`Entity::Message`](crate::Entity::Message).
    pub value: Vec<u8>,
}

/// What a tick gave off. Each step starts it afresh.
#[derive(Clone, Debug, Default)]
#[non_exhaustive]
pub struct TickOutput {
    /// The cues, in the order emitted.
    pub cues: Vec<RawCue>,
    /// The messages, if this is `Some` when the tick starts.
    #[doc(hidden)]
    pub messages: Option<Vec<SentMessage>>,
    /// An entity whose messages were dropped, because answers to answers did not end.
    pub endless_mail: Option<AnyId>,
}

impl TickOutput {
    pub(crate) fn clear(&mut self) {
        self.cues.clear();
        self.messages.iter_mut().for_each(Vec::clear);
        self.endless_mail = None;
    }
}

/// The hash of a whole world.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash, Serialize, Deserialize)]
pub struct WorldHash(u64);

impl WorldHash {
    /// The hash with these bits.
    pub const fn from_bits(bits: u64) -> Self {
        Self(bits)
    }

    /// This hash's bits.
    pub const fn to_bits(self) -> u64 {
        self.0
    }
}

impl fmt::Display for WorldHash {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "{:016x}", self.0)
    }
}

/// Tells one match from all others. It is made when the match is founded, and every peer, save and
/// replay of that match has it.
#[derive(
    Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord, Hash, Serialize, Deserialize,
)]
pub struct MatchId([u8; 8]);

impl MatchId {
    /// The identity with these bits.
    pub const fn from_bits(bits: u64) -> Self {
        Self(bits.to_le_bytes())
    }

    /// This identity's bits.
    pub const fn to_bits(self) -> u64 {
        u64::from_le_bytes(self.0)
    }

    /// The identity of a match that was given none, which all its peers derive alike.
    pub fn of_seed(seed: u64) -> Self {
        Self::from_bits(xxhash_rust::xxh3::xxh3_64(&seed.to_le_bytes()))
    }
}

impl fmt::Display for MatchId {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "{:016x}", self.to_bits())
    }
}

/// Why a peer's confirmed world starts, or starts again, from a snapshot.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[non_exhaustive]
pub enum Origin {
    /// This peer started the match, or resumed it from a save.
    Founded,
    /// This peer joined a running match.
    Joined,
    /// The room went on without this peer, which has come back.
    Rejoined,
    /// This peer's world differed from the room's, and was replaced.
    Repaired,
}

/// What a peer knew when it first showed a tick. With the true inputs, that is enough to make its
/// picture again.
#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
#[non_exhaustive]
pub struct Arrivals {
    /// The tick.
    pub tick: Tick,
    /// Each seat whose input was guessed, and for how many ticks up to this one.
    pub guessed: Vec<(Seat, u32)>,
    /// How many ticks were computed again since the one shown before.
    pub rolled_back: u32,
    /// The round trip of the slowest link to a player or a host.
    pub ping_ms: Option<u32>,
}

/// Is told of a peer's confirmed world as it advances. A recorder is one; `()` ignores it all.
#[allow(
    unused_variables,
    reason = "the names document the defaults' parameters"
)]
pub trait Journal {
    /// The next [`begin`](Self::begin) is of this match. If that is another than before, all ticks
    /// so far are a branch that the room did not take.
    fn identify(&mut self, id: MatchId) {}

    /// The confirmed world is now `world`. Ticks go on from there, wherever they were before.
    fn begin(&mut self, world: &dyn AnyWorld, origin: Origin) {}

    /// `input` has made `world`. `hash` is its hash, once a second, on the same ticks for all peers.
    fn tick(&mut self, input: &TickInput, world: &dyn AnyWorld, hash: Option<WorldHash>) {}

    /// The ticks after `last_shared` were a branch that the room did not take. A
    /// [`begin`](Self::begin) follows, or the end of the match.
    fn abandon(&mut self, last_shared: Tick) {}

    /// Another peer's hash of `tick` differs. `recent` are the last confirmed worlds, oldest first,
    /// as they were computed live: every tick of a small world, and some of a large one.
    fn desync(&mut self, tick: Tick, recent: &mut dyn Iterator<Item = &dyn AnyWorld>) {}

    /// After a desync, `theirs` is the first of the other peer's worlds that differed, by its own
    /// word. `agreed` is the last tick before on which both had kept the same.
    fn evidence(&mut self, agreed: Option<Tick>, theirs: &dyn AnyWorld) {}

    /// A new tick is on the screen. Only a room that was asked to tells this.
    fn shown(&mut self, arrivals: &Arrivals) {}
}

impl Journal for () {}

impl<J: Journal> Journal for Option<J> {
    fn identify(&mut self, id: MatchId) {
        self.iter_mut().for_each(|journal| journal.identify(id));
    }

    fn begin(&mut self, world: &dyn AnyWorld, origin: Origin) {
        self.iter_mut()
            .for_each(|journal| journal.begin(world, origin));
    }

    fn tick(&mut self, input: &TickInput, world: &dyn AnyWorld, hash: Option<WorldHash>) {
        self.iter_mut()
            .for_each(|journal| journal.tick(input, world, hash));
    }

    fn abandon(&mut self, last_shared: Tick) {
        self.iter_mut()
            .for_each(|journal| journal.abandon(last_shared));
    }

    fn desync(&mut self, tick: Tick, recent: &mut dyn Iterator<Item = &dyn AnyWorld>) {
        self.iter_mut()
            .for_each(|journal| journal.desync(tick, recent));
    }

    fn evidence(&mut self, agreed: Option<Tick>, theirs: &dyn AnyWorld) {
        self.iter_mut()
            .for_each(|journal| journal.evidence(agreed, theirs));
    }

    fn shown(&mut self, arrivals: &Arrivals) {
        self.iter_mut().for_each(|journal| journal.shown(arrivals));
    }
}
