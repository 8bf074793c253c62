//! What peers say to each other about who is in the room.

use instep_core::Tick;
use serde::{Deserialize, Serialize};

use super::verdict::Claim;
use crate::Misconduct;
use crate::keys::{Keys, Signature, Statement};
use crate::room::roster::{
    Application, Ballot, Cause, Change, MAX_MEMBERS, MOST_ADMITTED, Member, PeerId, Roster,
    RosterId, Stay,
};

#[derive(Clone, Debug, PartialEq, Eq, Hash, Serialize, Deserialize)]
pub enum Message {
    /// Asks for the roster, and for what an application wishes.
    Knock {
        application: Option<Application>,
        has_roster: bool,
    },
    Farewell(Farewell),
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
    /// An application that asks for no stay.
    Stand(Application),
    Leave(Farewell),
    Accuse(Accusation),
}

impl Request {
    fn is_well_formed(&self) -> bool {
        !matches!(self, Self::Join(application) | Self::Stand(application) if !application.is_well_formed())
    }

    /// Whether it is by the peer that it names, and nothing in it is for another to ask.
    pub fn is_authentic(&self, roster: &Roster, keys: &dyn Keys) -> bool {
        match *self {
            Self::Join(ref it) | Self::Stand(ref it) => {
                it.wish.is_to_stay() == matches!(self, Self::Join(_)) && it.is_authentic(keys)
            }
            Self::Leave(it) => keys.verify(it.peer, &Farewell::statement(), it.signature),
            Self::Accuse(it) => {
                let parties = roster.member(it.stay).zip(roster.member(it.by));
                parties.is_some_and(|(accused, by)| {
                    let statement = Accusation::statement(accused, it.misconduct);
                    it.by != it.stay && keys.verify(by.peer, &statement, it.signature)
                })
            }
        }
    }
}

/// A peer's last word, which ends its stay and withdraws its application.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, Serialize, Deserialize)]
pub struct Farewell {
    pub peer: PeerId,
    signature: Signature,
}

impl Farewell {
    pub fn new(peer: PeerId, keys: &dyn Keys) -> Self {
        let signature = keys.sign(&Self::statement());
        Self { peer, signature }
    }

    fn statement() -> Statement {
        Statement::new("farewell", &())
    }
}

/// A member's word that another has broken the protocol.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, Serialize, Deserialize)]
pub struct Accusation {
    pub stay: Stay,
    pub misconduct: Misconduct,
    pub by: Stay,
    signature: Signature,
}

impl Accusation {
    pub fn new(accused: &Member, misconduct: Misconduct, by: Stay, keys: &dyn Keys) -> Self {
        Self {
            stay: accused.stay,
            misconduct,
            by,
            signature: keys.sign(&Self::statement(accused, misconduct)),
        }
    }

    fn statement(accused: &Member, misconduct: Misconduct) -> Statement {
        Statement::new("accusation", &(accused.peer, accused.attempt, misconduct))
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
    /// Members may go on confirming through this tick: the last of all, if only the queue changes.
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
            Self::Farewell(_) | Self::Denied { .. } | Self::Recall(_) => true,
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
