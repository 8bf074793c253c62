//! What peers say to each other about who is in the room.

use instep_core::Tick;
use serde::{Deserialize, Serialize};

use super::verdict::Claim;
use crate::room::roster::{Application, Ballot, Cause, Change, MAX_MEMBERS, RosterId, Stay};

#[derive(Clone, Debug, PartialEq, Eq, Hash, Serialize, Deserialize)]
pub enum Message {
    /// Asks for the roster, and with an application for a place in it.
    Knock {
        application: Option<Application>,
        has_roster: bool,
    },
    Denied {
        attempt: u32,
        denial: Denial,
    },
    /// A change that has taken effect.
    Change(Change),
    /// Asks for the change that made this roster, to pass it on.
    Recall(RosterId),
    /// The sender's history is not the receiver's. `answers` is the receiver's newest claim.
    Claim {
        claim: Claim,
        answers: Option<u64>,
    },
    Roster(RosterMessage),
}

/// Why an applicant is not admitted.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, Serialize, Deserialize)]
pub enum Denial {
    Full,
    /// A peer that is still playing has that seat.
    SeatInUse,
}

/// A message about one roster to one of its members, which may be forwarded `hops` more times.
#[derive(Clone, Debug, PartialEq, Eq, Hash, Serialize, Deserialize)]
pub struct RosterMessage {
    pub roster: RosterId,
    pub to: Stay,
    pub hops: u8,
    pub body: Body,
}

#[derive(Clone, Debug, PartialEq, Eq, Hash, Serialize, Deserialize)]
pub enum Body {
    Request(Request),
    /// A step of a ballot, from this member.
    Vote(Stay, Vote),
}

/// A wish to change the roster, which any peer may hear and passes to the coordinator.
#[derive(Clone, Debug, PartialEq, Eq, Hash, Serialize, Deserialize)]
pub enum Request {
    Join(Application),
    /// A member leaves, or has broken the protocol.
    End(Stay, Cause),
}

#[derive(Clone, Debug, PartialEq, Eq, Hash, Serialize, Deserialize)]
pub enum Vote {
    Prepare(Prepare),
    Promise(Promise),
    /// The sender hears one of the accused well.
    Object(Ballot),
    /// The sender is bound to this ballot, and waits for it or a higher one to finish.
    Bound(Ballot),
    Propose(Change),
    Accept(Ballot),
}

/// A coordinator's call to get ready for a change.
#[derive(Clone, Debug, Default, PartialEq, Eq, Hash, Serialize, Deserialize)]
pub struct Prepare {
    pub ballot: Ballot,
    /// Members may go on confirming through this tick.
    pub through: Tick,
    pub ending: Vec<(Stay, Cause)>,
}

impl Prepare {
    pub fn keeps(&self, stay: Stay) -> bool {
        self.ending.iter().all(|&(ending, _)| ending != stay)
    }
}

/// A member's word that it confirms nothing that the change could contradict.
#[derive(Clone, Debug, PartialEq, Eq, Hash, Serialize, Deserialize)]
pub struct Promise {
    pub ballot: Ballot,
    pub confirmed: Tick,
    /// Where its copy of each ending log ends.
    pub ends: Vec<Tick>,
}

impl Message {
    /// Whether every list in it keeps to its limit.
    pub fn is_well_formed(&self) -> bool {
        match self {
            Self::Knock { application, .. } => application.iter().all(Application::is_well_formed),
            Self::Change(change) => change.is_well_formed(),
            Self::Claim { claim, .. } => claim.ancestry.is_well_formed(),
            Self::Denied { .. } | Self::Recall(_) => true,
            Self::Roster(message) => match &message.body {
                Body::Request(Request::Join(application)) => application.is_well_formed(),
                Body::Vote(_, Vote::Prepare(Prepare { ending, .. })) => {
                    ending.len() <= MAX_MEMBERS && ending.is_sorted_by(|a, b| a.0 < b.0)
                }
                Body::Vote(_, Vote::Promise(promise)) => promise.ends.len() <= MAX_MEMBERS,
                Body::Vote(_, Vote::Propose(change)) => change.is_well_formed(),
                _ => true,
            },
        }
    }
}
