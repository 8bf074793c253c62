//! Which of two histories goes on, when they meet.
//!
//! Each side counts who is with it, and states that in a numbered [`Claim`]. A peer gives way only to
//! a claim that answers its own newest one, so both ends of a link judge the same pair of claims, and
//! at most one of them gives way. Keys cost nothing, so a claim counts only for as many players as
//! have made it over links of their own, unless it is a host's.

use std::time::Duration;

use instep_core::Tick;
use serde::{Deserialize, Serialize};

use super::context::{Context, Effect, Neighbour};
use super::message::Message;
use crate::room::policy::Policy;
use crate::room::probe::Bug;
use crate::room::roster::{Ancestry, Roster, RosterId, Stay};
use crate::transport::Role;
use crate::{LinkId, Misconduct, Precedence};

/// Who is with one side.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash, Serialize, Deserialize)]
pub struct Strength {
    /// Peers with a seat: one could bring any number of players.
    pub players: u8,
    /// Whether a host among them keeps the match saved.
    pub is_saved: bool,
}

/// One side's account of itself.
#[derive(Clone, Debug, PartialEq, Eq, Hash, Serialize, Deserialize)]
pub struct Claim {
    /// Higher than any that its sender made before, in this match or another.
    pub serial: u64,
    pub ancestry: Ancestry,
    /// Whether its sender will not follow a change that it has heard of.
    pub refuses: bool,
    /// Those who have been heard since the sides met, and those who still may be.
    pub sure: Strength,
    pub possible: Strength,
    pub confirmed: Tick,
}

impl Claim {
    /// Why this side should join `other`; nothing if it should not, or if that is not yet certain.
    fn gives_way_to(&self, other: &Self, policy: &Policy) -> Option<Precedence> {
        // A save outranks one who plays alone, unless that is the saved match, played further.
        let are_unrelated = self.ancestry.match_id != other.ancestry.match_id;
        let rank =
            |Strength { players, is_saved }| (players.max(1), is_saved && are_unrelated, players);
        let (ours, theirs) = (rank(self.possible), rank(other.sure));
        if ours < theirs {
            return Some(match self.possible.players < other.sure.players {
                true => Precedence::Players,
                false => Precedence::Saved,
            });
        }
        if ours > theirs || rank(self.sure) < ours || rank(other.possible) > theirs {
            return None;
        }
        if self.confirmed.get().abs_diff(other.confirmed.get()) > policy.ticks(policy.equally_far) {
            return (self.confirmed < other.confirmed).then_some(Precedence::Further);
        }
        let order = |claim: &Self| (claim.ancestry.epoch, claim.ancestry.roster);
        (order(self) < order(other)).then_some(Precedence::Order)
    }
}

#[derive(Clone, Debug, Default, PartialEq, Eq, Hash)]
struct Rival {
    link: LinkId,
    /// Its newest claim.
    serial: Option<u64>,
    /// The roster that it has claimed to play in.
    plays_in: Option<RosterId>,
    /// Since when its claim would have won, had its players shown.
    doubted_since: Option<Duration>,
    seen_at: Duration,
    told_at: Option<Duration>,
}

/// This peer's dealings with neighbours that are on other histories.
#[derive(Clone, Debug, Default, PartialEq, Eq, Hash)]
pub struct Meeting {
    /// The members that have gone on with a change which this peer does not follow.
    pub departed: Vec<Stay>,
    rivals: Vec<Rival>,
    began_at: Duration,
    own: Option<Claim>,
    serial: u64,
}

impl Meeting {
    /// Notes that the neighbour on `link` is a rival at this moment.
    pub fn meet(&mut self, link: LinkId, now: Duration) {
        if self.rivals.is_empty() {
            self.began_at = now;
        }
        match self.rivals.iter_mut().find(|rival| rival.link == link) {
            Some(rival) => rival.seen_at = now,
            None => {
                self.own = None;
                self.rivals.push(Rival {
                    link,
                    seen_at: now,
                    ..Rival::default()
                });
            }
        }
    }

    /// Takes a rival's claim, and tells whether this peer gives way to it.
    pub fn take_claim(
        &mut self,
        from: &Neighbour,
        theirs: &Claim,
        answers: Option<u64>,
        cx: &mut Context<'_>,
    ) -> Option<Precedence> {
        self.meet(from.link, cx.facts.now);
        let at = self.rivals.iter().position(|it| it.link == from.link)?;
        let rival = &mut self.rivals[at];
        if rival.serial > Some(theirs.serial) {
            return None;
        }
        if rival.serial.replace(theirs.serial) != Some(theirs.serial) {
            rival.told_at = None;
        }
        rival.plays_in = (from.role == Role::Player).then_some(theirs.ancestry.roster);
        let own = (self.own.as_ref()).filter(|own| answers == Some(own.serial))?;
        let verdict = match cx.policy.bug {
            Some(Bug::FewerPlayersWin) => return theirs.gives_way_to(own, cx.policy),
            Some(Bug::NeverGiveWay) => None,
            _ => own.gives_way_to(theirs, cx.policy),
        };
        // One who plays alone has nobody to lose, and may have no link but this one.
        let is_alone = own.possible.players <= 1 && !own.possible.is_saved;
        let is_there = from
            .standing
            .is_some_and(|it| it.roster == theirs.ancestry.roster);
        let backers = self
            .rivals
            .iter()
            .filter(|it| it.plays_in == Some(theirs.ancestry.roster));
        let mut shown = theirs.clone();
        shown.sure.players = backers.count().min(theirs.sure.players.into()) as u8;
        let is_believed = (is_alone && from.role == Role::Player || from.role == Role::Host)
            && is_there
            || cx.policy.has(Bug::BelieveClaims);
        let doubted_since = &mut self.rivals[at].doubted_since;
        if verdict.is_none() || is_believed || own.gives_way_to(&shown, cx.policy).is_some() {
            *doubted_since = None;
            return verdict;
        }
        if cx.facts.since(*doubted_since.get_or_insert(cx.facts.now)) > cx.policy.unheard {
            cx.effects
                .push(Effect::Name(from.peer, Misconduct::Usurpation));
        }
        None
    }

    /// Keeps this peer's claim true, and tells it to the rivals. Only one with a whole world has a claim.
    pub fn update(&mut self, roster: &Roster, cx: &mut Context<'_>) {
        let facts = cx.facts;
        self.rivals
            .retain(|rival| facts.since(rival.seen_at) < cx.policy.unheard);
        let has_claim = facts.is_whole && !self.rivals.is_empty();
        let Some(confirmed) = facts.confirmed.filter(|_| has_claim) else {
            return self.own = None;
        };
        let ([sure, possible], refuses) = (self.count(roster, cx), !self.departed.is_empty());
        let is_true = |own: &Claim| {
            (own.ancestry.roster, own.refuses, own.sure, own.possible)
                == (roster.id(), refuses, sure, possible)
        };
        if !self.own.as_ref().is_some_and(is_true) {
            self.rivals.iter_mut().for_each(|it| it.told_at = None);
            self.own = None;
            self.serial = (self.serial + 1).max(facts.now.as_micros() as u64);
        }
        let own = self.own.get_or_insert_with(|| Claim {
            serial: self.serial,
            ancestry: roster.ancestry.clone(),
            refuses,
            sure,
            possible,
            confirmed,
        });
        for rival in &mut self.rivals {
            let is_current = facts.since(rival.seen_at) < cx.policy.defer;
            if is_current && cx.is_due(&mut rival.told_at, 2 * cx.policy.repeat) {
                let (claim, answers) = (own.clone(), rival.serial);
                cx.send(rival.link, Message::Claim { claim, answers });
            }
        }
    }

    /// Who is surely with this peer, and who possibly. A roster alone would not tell: that of a
    /// machine which has slept names players who are long gone.
    fn count(&self, roster: &Roster, cx: &Context<'_>) -> [Strength; 2] {
        let (facts, unheard) = (&cx.facts, cx.policy.unheard);
        let is_saved = cx.application.saves && roster.is_played;
        let [mut sure, mut possible] = [Strength {
            players: 0,
            is_saved,
        }; 2];
        for member in (roster.members.iter()).filter(|it| !self.departed.contains(&it.stay)) {
            let heard_at = facts.heard_at(member);
            let is_here = cx.is_me(member)
                || heard_at > self.began_at + cx.policy.repeat && facts.since(heard_at) < unheard;
            let may_be_here = is_here || facts.since(self.began_at) < unheard;
            for (side, counts) in [(&mut sure, is_here), (&mut possible, may_be_here)] {
                if counts {
                    side.players = side.players.saturating_add(member.is_player().into());
                    side.is_saved |= member.saves && roster.is_played;
                }
            }
        }
        // A winner who awaits the next challenger is not alone, for as long as that may take.
        let next = roster.queue.next_for(roster.free_seats(cx.policy));
        let is_awaited = next.is_some() && facts.since(self.began_at) < 2 * unheard;
        possible.players = possible.players.saturating_add(is_awaited.into());
        [sure, possible]
    }
}

#[cfg(test)]
mod tests {
    use instep_core::{MatchId, Netplay};

    use super::*;
    use crate::room::roster::PeerId;

    fn policy() -> Policy {
        Policy::new(&Netplay::new(), 60, Role::Player)
    }

    fn claim(match_id: u64, players: [u8; 2], is_saved: bool, confirmed: u32) -> Claim {
        let [sure, possible] = players.map(|players| Strength { players, is_saved });
        Claim {
            serial: 0,
            ancestry: Ancestry::root(MatchId::from_bits(match_id), PeerId::new(confirmed.into())),
            refuses: false,
            sure,
            possible,
            confirmed: Tick::new(confirmed),
        }
    }

    #[test]
    fn players_count_first_then_a_save_of_another_match_then_ticks() {
        let (lone, save) = (claim(1, [1, 1], false, 9000), claim(2, [0, 0], true, 500));
        for (lower, higher, why) in [
            (&lone, &claim(2, [2, 2], false, 10), Precedence::Players),
            (&save, &claim(1, [2, 3], false, 10), Precedence::Players),
            (&save, &claim(2, [1, 1], false, 10), Precedence::Players),
            (&claim(2, [0, 0], false, 99_000), &lone, Precedence::Players),
            (&lone, &save, Precedence::Saved),
            (&claim(2, [1, 1], false, 10), &lone, Precedence::Further),
        ] {
            assert_eq!(lower.gives_way_to(higher, &policy()), Some(why));
        }
    }

    #[test]
    fn of_any_two_claims_at_most_one_gives_way_and_one_does_once_both_have_counted() {
        let mut rng = fastrand::Rng::with_seed(1);
        for _ in 0..5000 {
            let [a, b] = [0, 1].map(|side| {
                let sure = rng.u8(..4);
                claim(
                    rng.u64(..2),
                    [sure, sure + rng.u8(..2)],
                    rng.bool(),
                    2 * rng.u32(..200) + side,
                )
            });
            let yields = [(&a, &b), (&b, &a)]
                .map(|(own, other)| own.gives_way_to(other, &policy()).is_some());
            assert_ne!(yields, [true; 2], "{a:?} {b:?}");
            assert!(
                yields != [false; 2] || a.sure != a.possible || b.sure != b.possible,
                "{a:?} {b:?}"
            );
        }
    }
}
