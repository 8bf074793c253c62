//! What a session tells its player, each in one plain line.

use std::fmt;

use instep_core::{Mismatch, Origin, Seat, SeatChange, Tick};
use serde::{Deserialize, Serialize};

use crate::{LinkId, Offender};

/// Something that a player should be told. Its `Display` is the line to show.
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum Notice {
    /// A confirmed tick changed who sits in a seat.
    Seat(Seat, SeatChange),
    /// The room went on without this peer, which now tries to return.
    Dropped,
    /// This peer gives up its history for the room's. Its journal has what it played.
    GaveWay(Precedence),
    /// The confirmed world was replaced by a snapshot, so what the view remembers may be stale.
    Restored(Origin),
    /// Another peer's hash of this tick differs. The journal has the evidence.
    Desync(Tick),
    /// Another peer was not let in.
    TurnedAway(Refusal),
    /// Another peer broke the protocol, and its link is ignored from now on.
    Banned(LinkId, Misconduct),
    /// Another peer has done what only a modified client should. It has changed nothing.
    Named(Offender),
    /// Another peer ignores this one from now on, and gives this reason.
    Accused(Misconduct),
    /// This peer is out of the match for good. It is the last notice.
    Ended(Ending),
}

impl fmt::Display for Notice {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::Seat(seat, change) => {
                let what = match change {
                    SeatChange::Away => "lost the connection",
                    SeatChange::Returned => "is back",
                    SeatChange::Left => "left",
                    _ => "joined",
                };
                write!(f, "Player {} {what}", seat.index() + 1)
            }
            Self::Dropped => write!(f, "Lost touch with the room; returning"),
            Self::GaveWay(why) => write!(f, "Moving to the room's match, as {why}"),
            Self::Restored(Origin::Repaired) => write!(f, "Back in step with the others"),
            Self::Restored(_) => write!(f, "Back in the match"),
            Self::Desync(tick) => {
                write!(f, "The players' games differed at tick {tick}; repairing")
            }
            Self::TurnedAway(refusal) => write!(f, "A peer was turned away: {refusal}"),
            Self::Banned(_, misconduct) => write!(f, "A peer was dropped: it {misconduct}"),
            Self::Named(offender) => offender.fmt(f),
            Self::Accused(misconduct) => {
                write!(f, "A peer hung up, and says that this one {misconduct}")
            }
            Self::Ended(ending) => ending.fmt(f),
        }
    }
}

/// Why one history of a room goes on, and another gives way to it.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, thiserror::Error)]
#[non_exhaustive]
pub enum Precedence {
    /// More people are at play in it.
    #[error("more people are playing that one")]
    Players,
    /// A host keeps it saved, and nobody had company in the other.
    #[error("that is the one that the host keeps saved")]
    Saved,
    /// It has as many players, and has got further.
    #[error("that one has gone on for longer")]
    Further,
    /// Nothing sets the two apart, or this peer could not go on with its own.
    #[error("a room holds only one")]
    Order,
}

/// Why two peers cannot play together.
#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error)]
#[non_exhaustive]
pub enum Refusal {
    /// The other peer speaks another version of the protocol.
    #[error("it speaks protocol version {theirs}, and this build speaks {ours}")]
    Protocol {
        /// The other peer's version.
        theirs: u16,
        /// This peer's.
        ours: u16,
    },
    /// One peer uses rooms and the other ggrs.
    #[error("it uses another netcode; both need the same `netcode` option")]
    Netcode,
    /// The other peer computes other matches.
    #[error(transparent)]
    Build(#[from] Mismatch),
    /// No seat is free.
    #[error("the room is full, with all {seats} seats taken")]
    Full {
        /// How many seats the game has.
        seats: u8,
    },
}

/// How a peer broke the protocol.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, Serialize, Deserialize, thiserror::Error)]
#[serde(rename_all = "lowercase")]
#[non_exhaustive]
pub enum Misconduct {
    /// A packet did not parse, or said something impossible.
    #[error("sent a malformed packet")]
    Malformed,
    /// A packet, input or snapshot was past its limit of size.
    #[error("sent more than the size limit")]
    Oversized,
    /// Packets came faster than the limit.
    #[error("sent packets faster than the rate limit")]
    Flooding,
    /// It spoke for a key or a place that is not its own.
    #[error("posed as another peer")]
    Impersonation,
    /// It claimed a match that outranks this one, and could not show its players.
    #[error("claimed a match whose players never showed")]
    Usurpation,
    /// It tried to have a member dropped without grounds.
    #[error("accused a member without grounds")]
    Accusation,
    /// Entries of a log that it sent are not those that the log's owner signed.
    #[error("sent other inputs than their owner signed")]
    Forgery,
}

/// Why a session is over.
#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error)]
#[non_exhaustive]
pub enum Ending {
    /// This peer chose to leave.
    #[error("You left the match")]
    Left,
    /// The room would not have this peer.
    #[error("Cannot join this room: {0}")]
    Refused(Refusal),
    /// The room threw this peer out.
    #[error("Dropped from the room: this peer {0}")]
    Expelled(Misconduct),
    /// Repairs did not help.
    #[error(
        "Stopped: this game keeps differing from the others', last at tick {0}. \
         Run `replay diff` on two players' recordings to see why"
    )]
    KeepsDesyncing(Tick),
    /// The only other player of a duel is gone.
    #[error("The other player left, or lost the connection")]
    OpponentGone,
}
