//! Where a roster comes from, so that two can tell how much of a match they share.

use instep_core::{MatchId, Tick};
use serde::{Deserialize, Serialize};

use super::{PeerId, RosterId};

const KEPT_ANCESTORS: usize = 64;

#[derive(Clone, Debug, Default, PartialEq, Eq, Hash, Serialize, Deserialize)]
pub struct Ancestry {
    pub match_id: MatchId,
    pub roster: RosterId,
    /// How many rosters came before.
    pub epoch: u32,
    /// The last few, newest first, each with the last tick that is still as it was under that roster.
    ancestors: Vec<(RosterId, Tick)>,
}

impl Ancestry {
    /// What comes before the first roster that one peer founds. It shares nothing with any other.
    pub fn root(match_id: MatchId, founder: PeerId) -> Self {
        Self {
            match_id,
            roster: RosterId::of(&founder),
            ..Self::default()
        }
    }

    /// That of a roster which follows this one, and leaves the ticks through `unchanged` as they are.
    pub fn child(&self, roster: RosterId, unchanged: Tick) -> Self {
        let ancestors = self.line().map(|(id, tick)| (id, tick.min(unchanged)));
        Self {
            match_id: self.match_id,
            roster,
            epoch: self.epoch.saturating_add(1),
            ancestors: ancestors.take(KEPT_ANCESTORS).collect(),
        }
    }

    pub fn is_well_formed(&self) -> bool {
        self.ancestors.len() <= KEPT_ANCESTORS
    }

    /// The last tick that is of this history if it was confirmed under `roster`.
    pub fn unchanged_since(&self, roster: RosterId) -> Option<Tick> {
        let (_, tick) = self.line().find(|&(id, _)| id == roster)?;
        Some(tick)
    }

    /// The last tick that is known to be of both histories.
    pub fn last_shared_with(&self, other: &Self) -> Tick {
        let shared = |(id, tick): (_, Tick)| Some(tick.min(other.unchanged_since(id)?));
        self.line().find_map(shared).unwrap_or_default()
    }

    fn line(&self) -> impl Iterator<Item = (RosterId, Tick)> {
        let ancestors = self.ancestors.iter().copied();
        [(self.roster, Tick::MAX)].into_iter().chain(ancestors)
    }
}

#[test]
fn two_histories_share_what_neither_has_changed_since_their_fork() {
    let child = |parent: &Ancestry, id: u8, tick| parent.child(RosterId::of(&id), Tick::new(tick));
    let root = Ancestry::root(MatchId::default(), PeerId::new(1));
    let (left, right) = (child(&root, 1, 100), child(&root, 2, 90));
    assert_eq!(root.last_shared_with(&left).get(), 100);
    assert_eq!(left.last_shared_with(&right).get(), 90);
    assert_eq!(child(&left, 3, 80).last_shared_with(&right).get(), 80);
    assert_eq!(left.last_shared_with(&Ancestry::default()), Tick::ZERO);
}
