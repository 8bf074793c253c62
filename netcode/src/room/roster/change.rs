//! One step from a roster to the next.

use instep_core::{Seat, SeatKey, Tick};
use serde::{Deserialize, Serialize};

use super::{Application, MAX_MEMBERS, MAX_QUEUE, Queue, RosterId, Stay};
use crate::Misconduct;
use crate::keys::{Signature, Statement};

/// How many are admitted by one change, which must fit in a packet.
pub const MOST_ADMITTED: usize = 16;

/// Orders the attempts to change one roster. A member heeds only the highest that it has seen.
#[derive(
    Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord, Hash, Serialize, Deserialize,
)]
pub struct Ballot {
    pub round: u32,
    pub proposer: Stay,
}

/// Why a stay ends.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, Serialize, Deserialize)]
pub enum Cause {
    /// Its log is too late.
    Silent,
    /// It does not answer a change of the roster.
    Unresponsive,
    /// Its players have asked to come in anew.
    Replaced,
    Left,
    /// It gives up its seats, and goes on watching.
    Stood,
    Expelled(Misconduct),
}

/// The end of a stay's log.
#[derive(Clone, Debug, PartialEq, Eq, Hash, Serialize, Deserialize)]
pub struct Seal {
    pub stay: Stay,
    pub cause: Cause,
    /// The last tick that its owner wrote and all who stay hold. Until the change, the log goes on
    /// from there as they have been guessing it.
    pub written_through: Tick,
}

#[derive(Clone, Debug, Default, PartialEq, Eq, Hash, Serialize, Deserialize)]
pub struct Change {
    pub parent: RosterId,
    pub ballot: Ballot,
    /// The first tick of the new roster.
    pub at: Tick,
    pub seals: Vec<Seal>,
    /// Seats whose players have been away too long.
    pub released: Vec<Seat>,
    pub admitted: Vec<Application>,
    /// Who leaves the queue without a seat, and who goes to its back.
    pub unqueued: Vec<SeatKey>,
    pub queued: Queue,
    /// By its proposer.
    pub signature: Signature,
}

impl Change {
    /// The id of the roster that it makes.
    pub fn id(&self) -> RosterId {
        RosterId::of(self)
    }

    pub fn statement(&self) -> Statement {
        let members = (&self.seals, &self.released, &self.admitted);
        let queue = (&self.unqueued, &self.queued);
        Statement::new(
            "change",
            &(self.parent, self.ballot, self.at, members, queue),
        )
    }

    pub fn is_well_formed(&self) -> bool {
        self.seals.len() <= MAX_MEMBERS
            && self.released.len() <= usize::from(u8::MAX)
            && self.admitted.len() <= MOST_ADMITTED
            && self.admitted.iter().all(Application::is_well_formed)
            && self.unqueued.len() <= MAX_QUEUE
            && self.queued.is_well_formed()
    }

    /// Whether it leaves members and seats alone, and so alters no tick.
    pub fn is_of_queue_only(&self) -> bool {
        self.seals.is_empty() && self.released.is_empty() && self.admitted.is_empty()
    }

    /// The last tick whose inputs are the same with and without this change.
    pub fn last_unchanged(&self) -> Tick {
        if self.is_of_queue_only() {
            return Tick::MAX;
        }
        self.seals
            .iter()
            .map(|seal| seal.written_through)
            .fold(self.at - 1, Tick::min)
    }

    pub fn seal_of(&self, stay: Stay) -> Option<&Seal> {
        self.seals.iter().find(|seal| seal.stay == stay)
    }
}
