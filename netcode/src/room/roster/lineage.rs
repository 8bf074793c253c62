//! The present roster and the last few before it.

use std::collections::VecDeque;

use instep_core::{Seat, SeatChange, Tick};

use super::{Change, Roster, RosterId, RosterTag};

/// How many changes a peer can fall behind by and still be brought up to date.
const KEPT_CHANGES: usize = 48;

/// What is remembered of an earlier roster.
struct Ancestor {
    id: RosterId,
    since: Tick,
    seat_changes: Vec<(Seat, SeatChange)>,
    ended_by: Change,
}

pub struct Lineage {
    /// Oldest first.
    ancestors: VecDeque<Ancestor>,
    current: Roster,
}

impl Lineage {
    pub fn new(current: Roster) -> Self {
        Self {
            ancestors: VecDeque::new(),
            current,
        }
    }

    pub fn current(&self) -> &Roster {
        &self.current
    }

    pub fn push(&mut self, ended_by: Change, next: Roster) {
        let old = std::mem::replace(&mut self.current, next);
        let seat_changes = old.seat_changes().to_vec();
        self.ancestors.push_back(Ancestor {
            id: old.id(),
            since: old.since(),
            seat_changes,
            ended_by,
        });
    }

    /// The rosters' ids, newest first.
    fn ids(&self) -> impl Iterator<Item = RosterId> {
        [self.current.id()]
            .into_iter()
            .chain(self.ancestors.iter().rev().map(|ancestor| ancestor.id))
    }

    pub fn contains(&self, id: RosterId) -> bool {
        self.ids().any(|own| own == id)
    }

    pub fn contains_tag(&self, tag: RosterTag) -> bool {
        self.ids().any(|own| own.tag() == tag)
    }

    /// The changes that lead from roster `id` to the present one.
    pub fn changes_since(&self, id: RosterId) -> impl Iterator<Item = &Change> {
        self.ancestors
            .iter()
            .map(|ancestor| &ancestor.ended_by)
            .skip_while(move |change| change.parent != id)
    }

    pub fn seat_changes_at(&self, tick: Tick) -> &[(Seat, SeatChange)] {
        let earlier = self
            .ancestors
            .iter()
            .rev()
            .map(|ancestor| (ancestor.since, ancestor.seat_changes.as_slice()));
        let mut newest_first = [(self.current.since(), self.current.seat_changes())]
            .into_iter()
            .chain(earlier);
        newest_first
            .find(|&(since, _)| since <= tick)
            .filter(|&(since, _)| since == tick)
            .map_or(&[], |(_, changes)| changes)
    }

    /// Forgets the oldest rosters, but none that began after `tick`.
    pub fn forget_before(&mut self, tick: Tick) {
        while self.ancestors.len() > KEPT_CHANGES
            && self
                .ancestors
                .pop_front_if(|oldest| oldest.since <= tick)
                .is_some()
        {}
    }
}
