//! Where a roster comes from, so that two can tell how much of the match they share.

use instep_core::Tick;
use serde::{Deserialize, Serialize};

use super::RosterId;

const KEPT_ANCESTORS: usize = 64;

#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
pub struct Pedigree {
    pub id: RosterId,
    /// How many rosters came before.
    pub epoch: u32,
    /// The first roster of the match.
    root: RosterId,
    /// The last few, newest first, each with the tick that was settled when it ended.
    ancestors: Vec<(RosterId, Tick)>,
}

impl Pedigree {
    pub fn root(id: RosterId) -> Self {
        Self {
            id,
            epoch: 0,
            root: id,
            ancestors: Vec::new(),
        }
    }

    pub fn child(&self, id: RosterId, settled: Tick) -> Self {
        let ancestors = [(self.id, settled)]
            .into_iter()
            .chain(self.ancestors.iter().copied());
        Self {
            id,
            epoch: self.epoch.saturating_add(1),
            root: self.root,
            ancestors: ancestors.take(KEPT_ANCESTORS).collect(),
        }
    }

    pub fn is_well_formed(&self) -> bool {
        self.ancestors.len() <= KEPT_ANCESTORS
    }

    /// The roster of a match that goes on from an older world, and so unsettles what came after `tick`.
    pub fn resumed(&self, id: RosterId, tick: Tick) -> Self {
        let mut resumed = self.child(id, tick);
        for (_, settled) in &mut resumed.ancestors {
            *settled = tick.min(*settled);
        }
        resumed
    }

    /// A tick that all members had confirmed when this roster was agreed.
    pub fn settled(&self) -> Option<Tick> {
        self.ancestors.first().map(|&(_, settled)| settled)
    }

    pub fn is_ancestor_of(&self, other: &Self) -> bool {
        other.ancestors.iter().any(|&(id, _)| id == self.id)
    }

    /// The epoch of the last roster in common, and the last tick that both lines had settled on it.
    pub fn fork_with(&self, other: &Self) -> Option<(u32, Tick)> {
        (0..).zip(self.line()).find_map(|(back, (id, settled))| {
            let (_, theirs) = other.line().find(|&(other, _)| other == id)?;
            Some((self.epoch.saturating_sub(back), settled.min(theirs)))
        })
    }

    /// The last tick of this line that is also `other`'s.
    pub fn last_shared_with(&self, other: &Self) -> Tick {
        match self.fork_with(other) {
            Some((_, settled)) => settled,
            // Too much has changed to tell. The likely story is a long absence, alone since the last change.
            None if self.root == other.root => self.settled().unwrap_or_default(),
            None => Tick::ZERO,
        }
    }

    fn line(&self) -> impl Iterator<Item = (RosterId, Tick)> {
        [(self.id, Tick::MAX)]
            .into_iter()
            .chain(self.ancestors.iter().copied())
    }
}
