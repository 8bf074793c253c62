//! What is judged of a room as a whole: that it agrees now, and that it converges once healed.

use std::time::Duration;

use instep_core::{Outage, Pacing, Presence, Seat, Tick};

use super::checker::Relation;
use super::{Desync, Peer, PeerId, Problem, Sim, millis, seconds};
use crate::PeerState;
use crate::transport::Role;

/// How long a healed room may take to converge, besides the game's own wait for a lost player.
const CONVERGENCE_LIMIT: Duration = seconds(40);
/// How long it must then keep going.
const PROOF_OF_LIFE: Duration = millis(1500);

impl Sim {
    /// Every time that a peer's confirmed world was not what its inputs give, repaired or not.
    pub fn desyncs(&self) -> &[Desync] {
        self.checker.desyncs()
    }

    /// All that has gone wrong so far, then each disagreement between peers that play together now.
    pub fn problems(&self) -> Vec<Problem> {
        let mut problems = self.checker.problems().to_vec();
        let members: Vec<_> = self.honest().filter(|peer| is_in(peer)).collect();
        for (at, later) in members.iter().enumerate() {
            problems.extend(
                members[..at]
                    .iter()
                    .find_map(|earlier| self.disagreement(earlier, later)),
            );
        }
        problems
    }

    /// Whether some peers have gone on apart from others, as the sides of a cut may.
    pub fn is_split(&self) -> bool {
        let mut members = self.honest().filter(|peer| is_in(peer));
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
    /// match that advances. Gives the [`problems`](Self::problems), and why that never happened.
    pub fn converge(&mut self) -> Vec<Problem> {
        self.heal();
        for peer in self.running().map(Peer::id).collect::<Vec<_>>() {
            self.freeze(peer, Duration::ZERO);
            self.slow(peer, 100.0);
            self.drift(peer, 0.0);
        }
        let waits = if let Outage::Pause(Some(limit)) = self.rules().netplay().outage() {
            limit
        } else {
            Duration::ZERO
        };
        let deadline = (self.now + CONVERGENCE_LIMIT).saturating_add(waits.saturating_mul(2));
        let obstacle = loop {
            match self.obstacle().or_else(|| self.prove_life()) {
                Some(_) if self.now < deadline && self.checker.problems().is_empty() => {
                    self.run(millis(250))
                }
                obstacle => break obstacle,
            }
        };
        let mut problems = self.problems();
        problems.extend(obstacle.filter(|_| problems.is_empty()));
        problems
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

    fn honest(&self) -> impl Iterator<Item = &Peer> {
        self.running().filter(|peer| !peer.rogue)
    }

    fn disagreement(&self, a: &Peer, b: &Peer) -> Option<Problem> {
        let problem = match self.checker.relation(a.id, b.id) {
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
        let apart = !counts_on(a, b) || !counts_on(b, a) || (seatless && !self.network.is_whole());
        (!apart).then_some(problem)
    }

    /// Why the peers are not all in one match at this moment.
    fn obstacle(&self) -> Option<Problem> {
        let peers: Vec<_> = self.honest().collect();
        if peers.iter().all(|peer| peer.role == Role::Spectator) {
            return None;
        }
        if let Some(peer) = peers
            .iter()
            .find(|peer| !is_in(peer) || !counts_on(peer, peer) || peer.is_receiving_snapshot())
        {
            return Some(Problem::Stuck {
                peer: peer.id,
                state: peer.state(),
            });
        }
        let first = peers[0];
        let is_apart = |peer: &&&Peer| {
            self.checker.relation(first.id, peer.id) != Relation::Same || !counts_on(first, peer)
        };
        if let Some(other) = peers.iter().find(is_apart) {
            return Some(Problem::Split {
                a: first.id,
                b: other.id,
            });
        }
        let world = first.picture()?.confirmed;
        let is_ghost = |seat: &Seat| {
            world.presence(*seat) == Presence::Playing
                && !self.running().any(|peer| peer.seats().contains(seat))
        };
        let ghost = (0..self.rules().netplay().seats())
            .map(Seat::new)
            .find(is_ghost);
        ghost.map(|seat| Problem::GhostSeat {
            peer: first.id,
            seat,
        })
    }

    /// Runs on for a moment, in which every peer must advance and all must stay together.
    fn prove_life(&mut self) -> Option<Problem> {
        let confirmed =
            |sim: &Self, peer: PeerId| sim.checker.confirmed(peer).unwrap_or(Tick::ZERO);
        let before: Vec<_> = self
            .honest()
            .map(|peer| (peer.id, confirmed(self, peer.id)))
            .collect();
        self.run(PROOF_OF_LIFE);
        // Turns pass only when somebody acts, and a room with no players need not tick.
        let must_advance = self.rules().netplay().pacing() != Pacing::Turns
            && self.honest().any(|peer| peer.role == Role::Player);
        let least = if must_advance {
            self.rules().ticks_in(PROOF_OF_LIFE) / 4
        } else {
            0
        };
        let halted = before.into_iter().find(|&(peer, tick)| {
            self.peer(peer).running.is_some() && confirmed(self, peer) < tick + least
        });
        self.obstacle()
            .or(halted.map(|(peer, tick)| Problem::Halted { peer, tick }))
    }
}

fn is_in(peer: &Peer) -> bool {
    matches!(peer.state(), PeerState::Playing | PeerState::Watching)
}

/// Whether all of `other`'s players are playing in `peer`'s confirmed world.
fn counts_on(peer: &Peer, other: &Peer) -> bool {
    let (Some(picture), Some(room)) = (peer.picture(), other.room()) else {
        return false;
    };
    other.seats().iter().enumerate().all(|(player, &seat)| {
        picture.confirmed.presence(seat) == Presence::Playing
            && picture.confirmed.seat_key(seat) == room.seat_token().key(player)
    })
}
