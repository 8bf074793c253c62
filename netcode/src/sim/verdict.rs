//! What is judged of a room as a whole: that it agrees now, and that it converges once healed.

use std::time::Duration;

use super::checker::Relation;
use super::{Desync, Peer, Problem, Sim, millis};

/// How long a room must keep going, to have converged.
const PROOF_OF_LIFE: Duration = millis(1500);

impl Sim {
    /// Every time that a peer's confirmed world was not what its inputs give, repaired or not.
    pub fn desyncs(&self) -> &[Desync] {
        self.checker.desyncs()
    }

    /// All that has gone wrong so far, then each disagreement between peers that play together now.
    pub fn problems(&self) -> Vec<Problem> {
        let found = self.checker.problems().iter().cloned();
        found.chain(self.disagreements()).collect()
    }

    fn disagreements(&self) -> impl Iterator<Item = Problem> {
        let members = || self.honest().filter(|peer| peer.is_in());
        members().enumerate().filter_map(move |(at, later)| {
            (members().take(at)).find_map(|earlier| self.disagreement(earlier, later))
        })
    }

    /// Whether some peers have gone on apart from others, as the sides of a cut may.
    pub fn is_split(&self) -> bool {
        let mut members = self.honest().filter(|peer| peer.is_in());
        let first = members.next();
        first.is_some_and(|first| {
            members.any(|other| {
                matches!(
                    self.checker.relation(first.id, other.id),
                    Relation::Forked(_)
                )
            })
        })
    }

    /// Judges the room as it is.
    ///
    /// # Panics
    /// If there are any [`problems`](Self::problems).
    #[track_caller]
    pub fn assert_agreed(&self) {
        self.assert_none(&self.problems());
    }

    /// Ends every cut, freeze, slowness and drift, and runs until all peers that are left are in one
    /// match that advances. Gives the [`problems`](Self::problems), and why that never happened. A
    /// game that waits for ever for a player who is gone does no wrong.
    pub fn converge(&mut self) -> Vec<Problem> {
        self.heal();
        for peer in self.running().map(Peer::id).collect::<Vec<_>>() {
            if self.peer(peer).is_hindered(self.now) {
                self.freeze(peer, Duration::ZERO);
                self.slow(peer, 100.0);
                self.drift(peer, 0.0);
            }
        }
        let ailment = self.run_until_well();
        let mut problems = self.problems();
        problems.extend(ailment.filter(|_| problems.is_empty()));
        problems
    }

    /// If the room is not well though its links are whole, runs on until it is or has had its time,
    /// and tells in which way it is still frozen or split.
    #[doc(hidden)]
    pub fn outcome(&mut self) -> Option<Problem> {
        self.ailment()?;
        let is_judged = self.is_whole() && self.checker.problems().is_empty();
        is_judged.then(|| self.run_until_well()).flatten()
    }

    fn run_until_well(&mut self) -> Option<Problem> {
        let (start, wait) = (self.now, self.wait_for_a_player());
        let limit = self.grace() * 2
            + Some(wait)
                .filter(|&wait| wait < Duration::MAX)
                .unwrap_or_default();
        let mut ailing_at = self.now;
        loop {
            self.run(millis(250));
            match self.ailment().or_else(|| self.disagreements().next()) {
                None if self.now - ailing_at >= PROOF_OF_LIFE * self.slowness() => return None,
                None => {}
                Some(_)
                    if wait == Duration::MAX
                        && self.is_missing_a_player()
                        && self.now - start > self.grace() =>
                {
                    return None;
                }
                Some(problem)
                    if self.now - start > limit || !self.checker.problems().is_empty() =>
                {
                    return Some(problem);
                }
                Some(_) => ailing_at = self.now,
            }
        }
    }

    /// Heals the room, and then judges it.
    ///
    /// # Panics
    /// If [`converge`](Self::converge) finds any problem.
    #[track_caller]
    pub fn assert_converges(&mut self) {
        let problems = self.converge();
        self.assert_none(&problems);
    }

    #[track_caller]
    fn assert_none(&self, problems: &[Problem]) {
        let lines: Vec<_> = problems.iter().take(8).map(Problem::to_string).collect();
        assert!(problems.is_empty(), "{}\n{self}", lines.join("\n"));
    }

    pub(super) fn honest(&self) -> impl Iterator<Item = &Peer> {
        self.running().filter(|peer| !peer.rogue)
    }

    fn disagreement(&self, a: &Peer, b: &Peer) -> Option<Problem> {
        let problem = match self.relation(a, b) {
            Relation::Same | Relation::Unknown => return None,
            Relation::Forked(tick) => Problem::InputsDiffer {
                a: a.id,
                b: b.id,
                tick,
            },
            Relation::Desynced(tick) => Problem::WorldsDiffer {
                a: a.id,
                b: b.id,
                tick,
            },
        };
        // A seatless peer leaves no trace in a world, so only the network can say that it is cut off.
        let seatless = a.seats().is_empty() || b.seats().is_empty();
        let apart = !a.counts_on(b) || !b.counts_on(a) || (seatless && !self.network.is_whole());
        (!apart).then_some(problem)
    }
}
