//! What the checker can find.

use std::fmt;

use instep_core::{Seat, Tick};
use serde::Serialize;

use crate::sim::PeerId;
use crate::{Ending, Misconduct, PeerState};

/// A peer's confirmed world is not what its inputs give.
#[derive(Clone, Debug, PartialEq, Eq, Serialize)]
#[non_exhaustive]
pub struct Desync {
    /// The first tick that differs.
    pub tick: Tick,
    /// Whose world it is.
    pub peer: PeerId,
    /// The first entity that differs.
    pub entity: String,
    /// Its first field that does.
    pub field: String,
    /// What the inputs give there.
    pub expected: String,
    /// What the peer has.
    pub found: String,
    /// Whether an [`Event::Corrupt`](crate::sim::Event::Corrupt) caused it.
    pub planted: bool,
}

impl fmt::Display for Desync {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let Self {
            tick,
            peer,
            entity,
            field,
            expected,
            found,
            ..
        } = self;
        write!(
            f,
            "peer {peer} desynced at tick {tick}: {entity} has {field} = {found}, not {expected}"
        )
    }
}

/// A promise of the protocol, or of the game's determinism, that a run broke.
#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error)]
#[non_exhaustive]
#[allow(missing_docs, reason = "the messages say it")]
pub enum Problem {
    #[error("{0}")]
    Desync(Desync),
    #[error(
        "peers {a} and {b} play together, and have confirmed different inputs since tick {tick}"
    )]
    InputsDiffer { a: PeerId, b: PeerId, tick: Tick },
    #[error("peers {a} and {b} play together, and their worlds still differ at tick {tick}")]
    WorldsDiffer { a: PeerId, b: PeerId, tick: Tick },
    #[error(
        "peer {peer} confirmed an input for seat {seat} on tick {tick} that lost or doubled what its player did"
    )]
    InputAltered {
        peer: PeerId,
        seat: Seat,
        tick: Tick,
    },
    #[error("peer {peer} confirmed tick {tick} out of order")]
    OutOfOrder { peer: PeerId, tick: Tick },
    #[error("peer {peer} recorded a hash for tick {tick} that is not its world's")]
    WrongHash { peer: PeerId, tick: Tick },
    #[error("peer {peer} restored a world of tick {tick} that nobody had confirmed")]
    UnknownSnapshot { peer: PeerId, tick: Tick },
    #[error("peer {peer} kept ticks from {tick} on as confirmed, though the room took others")]
    BranchKept { peer: PeerId, tick: Tick },
    #[error("peer {peer} was never dropped, and yet took back tick {tick}, which it had confirmed")]
    TakenBack { peer: PeerId, tick: Tick },
    #[error(
        "peer {peer} reported a desync at tick {tick}, though every world was what its inputs give"
    )]
    FalseAlarm { peer: PeerId, tick: Tick },
    #[error(
        "peer {peer} played with most of the room's players, and lost that play from tick {tick} on"
    )]
    Overruled { peer: PeerId, tick: Tick },
    #[error("what peer {peer} played on tick {tick} is in nobody's recording")]
    Lost { peer: PeerId, tick: Tick },
    #[error(
        "peer {peer} called tick {tick} final, which peer {other} has a seat in and has not confirmed"
    )]
    FinalTooSoon {
        peer: PeerId,
        other: PeerId,
        tick: Tick,
    },
    #[error("peer {peer} had a sound world, and was repaired to a corrupt one of tick {tick}")]
    RepairedToCorrupt { peer: PeerId, tick: Tick },
    #[error("peer {peer} ended though it did nothing wrong: {ending}")]
    Ended { peer: PeerId, ending: Ending },
    #[error("peer {peer} was dropped or gave way, though only a modified client wanted that")]
    Ousted { peer: PeerId },
    #[error("nobody named peer {offender}, which is a modified client")]
    Unnamed { offender: PeerId },
    #[error("peer {peer} is honest, and peer {by} says that it {misconduct}")]
    Framed {
        peer: PeerId,
        by: PeerId,
        misconduct: Misconduct,
    },
    #[error("peer {peer} is still {state:?}, though the links are whole")]
    Stuck { peer: PeerId, state: PeerState },
    #[error("peer {peer} is frozen at tick {tick}, though the links are whole")]
    Halted { peer: PeerId, tick: Tick },
    #[error("peers {a} and {b} stay in different matches, though the links are whole")]
    Split { a: PeerId, b: PeerId },
    #[error("peers {a} and {b} have different queues, though the links are whole")]
    QueuesDiffer { a: PeerId, b: PeerId },
    #[error("peer {peer} wants a seat, and has neither that nor a place behind others")]
    Unseated { peer: PeerId },
    #[error("peer {peer} has stood, and still has a seat or a place in the queue")]
    StillSeated { peer: PeerId },
    #[error("seat {seat} is still playing for peer {peer}, and nobody sits in it")]
    GhostSeat { peer: PeerId, seat: Seat },
}
