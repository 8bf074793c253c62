//! Deciding, when two sides of a split meet again, which one gives way.

use std::cmp::{Ordering, Reverse};

use instep_core::Tick;
use serde::{Deserialize, Serialize};

use super::{MAX_MEMBERS, Member, Pedigree, PeerId, Stay};

/// One side's account of itself.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct Branch {
    pub pedigree: Pedigree,
    /// When each member that it still hears was admitted.
    admissions: Vec<u32>,
    oldest: (Stay, PeerId),
    confirmed: Tick,
}

impl Branch {
    pub fn of<'a>(
        pedigree: &Pedigree,
        heard: impl Iterator<Item = &'a Member> + Clone,
        confirmed: Tick,
    ) -> Self {
        let nobody = (Stay::new(u32::MAX), PeerId::default());
        Self {
            pedigree: pedigree.clone(),
            oldest: heard
                .clone()
                .next()
                .map_or(nobody, |member| (member.stay, member.peer)),
            admissions: heard.map(|member| member.admitted).collect(),
            confirmed,
        }
    }

    pub fn is_well_formed(&self) -> bool {
        self.pedigree.is_well_formed() && self.admissions.len() <= MAX_MEMBERS
    }

    /// Whether this side should join `other`.
    ///
    /// Sides rank by the members that they took from the fork, then by ticks confirmed, beyond a
    /// `tolerance`, then by their oldest member. Of two unrelated matches, the longer one wins.
    pub fn yields_to(&self, other: &Self, tolerance: u32) -> bool {
        let is_near = self.confirmed.get().abs_diff(other.confirmed.get()) <= tolerance;
        let ticks = if is_near {
            Ordering::Equal
        } else {
            self.confirmed.cmp(&other.confirmed)
        };
        let order = match self.pedigree.fork_with(&other.pedigree) {
            // One is merely behind the other.
            Some((epoch, _)) if epoch == self.pedigree.epoch || epoch == other.pedigree.epoch => {
                return false;
            }
            Some((epoch, _)) => self
                .members_by(epoch)
                .cmp(&other.members_by(epoch))
                .then(ticks),
            None => ticks.then(self.admissions.len().cmp(&other.admissions.len())),
        };
        order
            .then(Reverse(self.oldest).cmp(&Reverse(other.oldest)))
            .is_lt()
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
    use crate::room::roster::RosterId;

    fn id(byte: u8) -> RosterId {
        postcard::from_bytes(&[byte; 8]).unwrap()
    }

    /// A side that forked from the first roster.
    fn side(oldest: u8, admissions: &[u32], confirmed: u32) -> Branch {
        Branch {
            pedigree: Pedigree::root(id(9)).child(id(oldest), Tick::new(100 + u32::from(oldest))),
            admissions: admissions.to_vec(),
            oldest: (Stay::new(oldest.into()), PeerId::default()),
            confirmed: Tick::new(confirmed),
        }
    }

    fn assert_yields(lower: &Branch, higher: &Branch, shared: u32) {
        assert!(lower.yields_to(higher, 60) && !higher.yields_to(lower, 60));
        assert_eq!(
            lower.pedigree.last_shared_with(&higher.pedigree),
            Tick::new(shared)
        );
    }

    #[test]
    fn members_from_before_the_fork_count_first_then_ticks_then_age() {
        assert_yields(&side(0, &[0, 1, 1], 900), &side(1, &[0, 0], 200), 100);
        assert_yields(&side(0, &[0], 200), &side(1, &[0], 900), 100);
        assert_yields(&side(1, &[0], 230), &side(0, &[0], 200), 100);
    }

    #[test]
    fn a_long_match_outranks_an_unrelated_crowd() {
        let newcomers = Branch {
            pedigree: Pedigree::root(id(7)),
            ..side(0, &[0, 0, 0], 50)
        };
        assert_yields(&newcomers, &side(1, &[0], 900), 0);
    }
}
