//! The present roster and the last changes that led to it, which neighbours may still lack.

use std::collections::VecDeque;
use std::time::Duration;

use super::context::{Context, Facts, Neighbour};
use super::message::Message;
use crate::LinkId;
use crate::room::roster::{Change, Roster, RosterId, RosterTag, Stay};
use crate::transport::Role;

/// How many changes a peer can fall behind by and still be brought up to date.
const KEPT_CHANGES: usize = 48;
const CHANGES_AT_ONCE: usize = 3;
/// With no more neighbours than this, a peer relies on each of them.
pub const FEW_LINKS: usize = 4;

/// What a neighbour is to this peer's match.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub enum Relation {
    /// It is in no match, in another, or has been dropped from this one.
    #[default]
    Outsider,
    /// It has this roster or an earlier one, and no stay.
    Follower,
    Member(Stay),
}

/// A neighbour whose roster is not this peer's.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
struct Laggard {
    link: LinkId,
    roster: RosterId,
    since: Duration,
    told_at: Option<Duration>,
}

#[derive(Clone, Debug, Default, PartialEq, Eq, Hash)]
pub struct Lineage {
    pub roster: Roster,
    /// Oldest first.
    changes: VecDeque<Change>,
    /// Whether this peer decided the last of them, and so is the first to know.
    is_herald: bool,
    differing: Vec<Laggard>,
}

impl Lineage {
    pub fn new(roster: Roster) -> Self {
        Self {
            roster,
            ..Self::default()
        }
    }

    pub fn push(&mut self, change: Change, next: Roster, is_own: bool) {
        (self.roster, self.is_herald) = (next, is_own);
        self.changes.push_back(change);
        if self.changes.len() > KEPT_CHANGES {
            self.changes.pop_front();
        }
        self.differing.clear();
    }

    /// Takes the change before the oldest that is here, if it is that one.
    pub fn push_earlier(&mut self, change: Change) {
        if self.changes.len() < KEPT_CHANGES && self.ids().last() == Some(change.id()) {
            self.changes.push_front(change);
        }
    }

    pub fn change_to(&self, id: RosterId) -> Option<&Change> {
        let mut made = self.ids().zip(self.changes.iter().rev());
        made.find_map(|(made, change)| (made == id).then_some(change))
    }

    /// The rosters' ids, newest first.
    fn ids(&self) -> impl Iterator<Item = RosterId> {
        let earlier = self.changes.iter().rev().map(|change| change.parent);
        [self.roster.id()].into_iter().chain(earlier)
    }

    pub fn contains(&self, id: RosterId) -> bool {
        self.ids().any(|own| own == id)
    }

    pub fn contains_tag(&self, tag: RosterTag) -> bool {
        self.ids().any(|own| own.tag() == tag)
    }

    pub fn relation(&self, neighbour: &Neighbour) -> Relation {
        let Some(standing) = neighbour.standing.filter(|it| self.contains(it.roster)) else {
            return Relation::Outsider;
        };
        match standing.stay.map(|stay| self.roster.member(stay)) {
            None => Relation::Follower,
            Some(Some(member)) if member.peer == neighbour.peer => Relation::Member(member.stay),
            Some(_) => Relation::Outsider,
        }
    }

    /// Whether `neighbour` says that it has the stay of another peer.
    pub fn is_impostor(&self, neighbour: &Neighbour) -> bool {
        let standing = neighbour.standing.filter(|it| self.contains(it.roster));
        let member = standing.and_then(|it| self.roster.member(it.stay?));
        member.is_some_and(|member| member.peer != neighbour.peer)
    }

    /// Whether `neighbour` takes part in this match, and forwards for others.
    pub fn is_relay(&self, neighbour: &Neighbour) -> bool {
        neighbour.role != Role::Spectator && self.relation(neighbour) != Relation::Outsider
    }

    pub fn relays<'a>(&self, facts: &Facts<'a>) -> impl Iterator<Item = &'a Neighbour> + Clone {
        facts.neighbours.iter().filter(|other| self.is_relay(other))
    }

    /// Sends neighbours the changes that they lack. Tells `unknown` of each whose roster is not of
    /// this lineage, and for how long that has been so.
    pub fn gossip(&mut self, cx: &mut Context<'_>, mut unknown: impl FnMut(&Neighbour, Duration)) {
        let (facts, before) = (cx.facts, std::mem::take(&mut self.differing));
        let own = self.roster.id();
        for neighbour in facts.neighbours {
            let Some(theirs) = neighbour.standing.filter(|it| it.roster != own) else {
                continue;
            };
            let known = before
                .iter()
                .find(|known| (known.link, known.roster) == (neighbour.link, theirs.roster));
            // In a crowd, waiting first lets the proposer be the only one who tells everybody.
            let is_urgent = self.is_herald || theirs.is_remote || theirs.stay.is_none();
            let mut laggard = known.cloned().unwrap_or(Laggard {
                link: neighbour.link,
                roster: theirs.roster,
                since: facts.now,
                told_at: (!is_urgent).then_some(facts.now),
            });
            if !self.contains(theirs.roster) {
                unknown(neighbour, facts.since(laggard.since));
                // A newcomer may be the only way to a member that lacks changes from before it came.
                let shared = self.roster.ancestry.unchanged_since(theirs.roster);
                if shared.is_some() && cx.is_due(&mut laggard.told_at, cx.policy.defer) {
                    let oldest = self.ids().last().unwrap_or_default();
                    for relay in self.relays(&facts).take(FEW_LINKS) {
                        cx.send(relay.link, Message::Recall(oldest));
                    }
                }
            } else if !cx.is_spectator()
                && cx.is_due(&mut laggard.told_at, cx.policy.repeat * 3 / 2)
            {
                let changes = self.changes.iter();
                let lacked = changes.skip_while(|change| change.parent != theirs.roster);
                for change in lacked.take(CHANGES_AT_ONCE) {
                    cx.send(neighbour.link, Message::Change(change.clone()));
                }
            }
            self.differing.push(laggard);
        }
    }
}
