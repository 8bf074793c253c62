//! What peers say to each other about who is in the room.

use instep_core::Tick;
use serde::{Deserialize, Serialize};

use super::verdict::Claim;
use crate::keys::{Keys, Signature, Statement};
use crate::room::roster::{
    Application, Ballot, Cause, Change, MAX_MEMBERS, MOST_ADMITTED, Member, Roster, RosterId, Stay,
};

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
    Vote(Stay, Vote, Signature),
}

/// A wish to change the roster, which any peer may hear and passes to the coordinator.
#[derive(Clone, Debug, PartialEq, Eq, Hash, Serialize, Deserialize)]
pub enum Request {
    Join(Application),
    /// A member leaves, or has broken the protocol.
    End(Motion),
}

impl Request {
    fn is_well_formed(&self) -> bool {
        !matches!(self, Self::Join(application) if !application.is_well_formed())
    }

    /// Whether it is by the peer that it names, and nothing in it is for another to ask.
    pub fn is_authentic(&self, roster: &Roster, keys: &dyn Keys) -> bool {
        match *self {
            Self::Join(ref application) => application.is_authentic(keys),
            Self::End(Motion {
                stay,
                cause,
                by,
                signature,
            }) => {
                let Some((member, mover)) = roster.member(stay).zip(roster.member(by)) else {
                    return false;
                };
                matches!(
                    (cause, by == stay),
                    (Cause::Left, true) | (Cause::Expelled(_), false)
                ) && keys.verify(mover.peer, &Motion::statement(member, cause), signature)
            }
        }
    }
}

/// A member's own farewell, or its accusation of another.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, Serialize, Deserialize)]
pub struct Motion {
    pub stay: Stay,
    pub cause: Cause,
    pub by: Stay,
    pub signature: Signature,
}

impl Motion {
    pub fn new(member: &Member, cause: Cause, by: Stay, keys: &dyn Keys) -> Self {
        let (stay, signature) = (member.stay, keys.sign(&Self::statement(member, cause)));
        Self {
            stay,
            cause,
            by,
            signature,
        }
    }

    fn statement(member: &Member, cause: Cause) -> Statement {
        Statement::new("motion", &(member.peer, member.attempt, cause))
    }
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
    /// The receiver is said not to answer ballots, and is asked to answer this.
    Summon,
    Answer,
}

impl Vote {
    pub fn statement(&self, roster: RosterId) -> Statement {
        Statement::new("vote", &(roster, self))
    }

    pub fn signed(self, me: Stay, roster: RosterId, keys: &dyn Keys) -> Body {
        let signature = keys.sign(&self.statement(roster));
        Body::Vote(me, self, signature)
    }
}

/// A coordinator's call to get ready for a change.
#[derive(Clone, Debug, Default, PartialEq, Eq, Hash, Serialize, Deserialize)]
pub struct Prepare {
    pub ballot: Ballot,
    /// Members may go on confirming through this tick.
    pub through: Tick,
    pub ending: Vec<(Stay, Cause)>,
    /// The requests that are the grounds for those.
    pub grounds: Vec<Request>,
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
                Body::Request(request) => request.is_well_formed(),
                Body::Vote(
                    _,
                    Vote::Prepare(Prepare {
                        ending, grounds, ..
                    }),
                    _,
                ) => {
                    ending.len() <= MAX_MEMBERS
                        && ending.is_sorted_by(|a, b| a.0 < b.0)
                        && grounds.len() <= MAX_MEMBERS + MOST_ADMITTED
                        && grounds.iter().all(Request::is_well_formed)
                }
                Body::Vote(_, Vote::Promise(promise), _) => promise.ends.len() <= MAX_MEMBERS,
                Body::Vote(_, Vote::Propose(change), _) => change.is_well_formed(),
                _ => true,
            },
        }
    }
}
