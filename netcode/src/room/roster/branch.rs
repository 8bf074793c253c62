//! Deciding, when two sides of a split meet again, which one gives way.

use std::cmp::{Ordering, Reverse};

use instep_core::Tick;
use serde::{Deserialize, Serialize};

use super::{Lineage, Member, PeerId, RosterId, Stay};

/// One side's account of itself.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct Branch {
    roster: RosterId,
    epoch: u32,
    /// The earlier rosters, newest first, each with the tick that was settled when it ended.
    ancestors: Vec<(RosterId, Tick)>,
    /// When each member that it still hears was admitted.
    admissions: Vec<u32>,
    oldest: (Stay, PeerId),
    confirmed: Tick,
}

impl Branch {
    pub fn of<'a>(
        lineage: &Lineage,
        heard: impl Iterator<Item = &'a Member> + Clone,
        confirmed: Tick,
    ) -> Self {
        let nobody = (Stay::new(u32::MAX), PeerId::default());
        Self {
            roster: lineage.current().id(),
            epoch: lineage.current().epoch(),
            ancestors: lineage
                .changes()
                .rev()
                .take(64)
                .map(|change| (change.parent, change.settled))
                .collect(),
            oldest: heard
                .clone()
                .next()
                .map_or(nobody, |member| (member.stay, member.peer)),
            admissions: heard.map(|member| member.admitted).collect(),
            confirmed,
        }
    }

    /// If this side should join `other`: the last tick that the two surely share.
    ///
    /// Sides rank by the members that they took from the fork, then by ticks confirmed, beyond a
    /// `tolerance`, then by their oldest member. Of two unrelated matches, the longer one wins.
    pub fn yields_to(&self, other: &Self, tolerance: u32) -> Option<Tick> {
        if self.descends_from(other) || other.descends_from(self) {
            return None;
        }
        let ticks = match self.confirmed.get().abs_diff(other.confirmed.get()) > tolerance {
            true => self.confirmed.cmp(&other.confirmed),
            false => Ordering::Equal,
        };
        let age = Reverse(self.oldest).cmp(&Reverse(other.oldest));
        let (order, shared) = match self.fork_with(other) {
            Some((epoch, shared)) => (
                self.members_by(epoch)
                    .cmp(&other.members_by(epoch))
                    .then(ticks),
                shared,
            ),
            None => (
                ticks.then(self.admissions.len().cmp(&other.admissions.len())),
                Tick::ZERO,
            ),
        };
        order.then(age).is_lt().then_some(shared)
    }

    fn descends_from(&self, other: &Self) -> bool {
        self.roster == other.roster || self.ancestors.iter().any(|&(id, _)| id == other.roster)
    }

    /// The epoch of the last roster in common, and the last tick that both sides had settled then.
    fn fork_with(&self, other: &Self) -> Option<(u32, Tick)> {
        (1..)
            .zip(&self.ancestors)
            .find_map(|(back, &(id, settled))| {
                let &(_, theirs) = other.ancestors.iter().find(|&&(other, _)| other == id)?;
                Some((self.epoch.saturating_sub(back), settled.min(theirs)))
            })
    }

    fn members_by(&self, epoch: u32) -> usize {
        self.admissions
            .iter()
            .filter(|&&admitted| admitted <= epoch)
            .count()
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn id(byte: u8) -> RosterId {
        postcard::from_bytes(&[byte; 8]).unwrap()
    }

    /// A side that forked from roster 9, at epoch 4.
    fn side(oldest: u8, admissions: &[u32], confirmed: u32) -> Branch {
        Branch {
            roster: id(oldest),
            epoch: 5,
            ancestors: vec![(id(9), Tick::new(100 + u32::from(oldest)))],
            admissions: admissions.to_vec(),
            oldest: (Stay::new(oldest.into()), PeerId::default()),
            confirmed: Tick::new(confirmed),
        }
    }

    fn assert_yields(lower: &Branch, higher: &Branch, shared: u32) {
        assert_eq!(
            (lower.yields_to(higher, 60), higher.yields_to(lower, 60)),
            (Some(Tick::new(shared)), None)
        );
    }

    #[test]
    fn members_from_before_the_fork_count_first_then_ticks_then_age() {
        assert_yields(&side(0, &[0, 5, 5], 900), &side(1, &[0, 4], 200), 100);
        assert_yields(&side(0, &[0], 200), &side(1, &[0], 900), 100);
        assert_yields(&side(1, &[0], 230), &side(0, &[0], 200), 100);
    }

    #[test]
    fn a_long_match_outranks_an_unrelated_crowd() {
        let newcomers = Branch {
            ancestors: Vec::new(),
            ..side(0, &[0, 0, 0], 50)
        };
        assert_yields(&newcomers, &side(1, &[0], 900), 0);
    }
}
