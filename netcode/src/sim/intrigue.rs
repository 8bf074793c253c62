//! The seeds of chaos in which one peer is a modified client. Little else goes wrong in them, so
//! that no honest peer has an excuse for being dropped.

use std::time::Duration;

use super::chaos::Storm;
use super::{Event, Offence, Peer, PeerId, Problem, Sim, Topology, millis, seconds};
use crate::transport::Role;
use crate::{Misconduct, Notice};

/// An offence is named within this time.
const NAMED_WITHIN: Duration = seconds(10);

impl Storm {
    /// Plays a room of at least two players.
    pub(super) fn intrigue(&mut self) -> Vec<Problem> {
        self.sim.run(millis(self.rng.u64(1000..3000)));
        let mut players = self.peers(Role::Player);
        self.rng.shuffle(&mut players);
        let (mut offender, victim) = (players[0], players[1]);
        let host = (self.sim.network.neighbours(victim).into_iter())
            .find(|&it| self.sim.peer(it).role == Role::Host);
        let offence = match self.rng.u8(..4) {
            0 => Offence::Impersonate(victim),
            1 => Offence::Accuse(victim),
            2 if host.is_some() || players.len() > 2 => Offence::Forge(victim),
            _ => Offence::Usurp,
        };
        match offence {
            Offence::Forge(_) if self.sim.setup.topology == Topology::Mesh => {
                (players[2..].iter()).for_each(|&other| self.apply(Event::Cut(victim, other)));
            }
            Offence::Forge(_) => offender = host.unwrap_or(offender),
            Offence::Impersonate(_) | Offence::Usurp if self.rng.u8(..4) == 0 => {
                self.apply(Event::Watch);
                offender = self.peers(Role::Spectator)[0];
            }
            _ if self.rng.u8(..3) == 0 => offender = host.unwrap_or(offender),
            _ => {}
        }
        self.apply(Event::Offend(offender, offence));
        let earlier = Vec::from_iter(self.sim.peers().map(Peer::id));
        // With its host put out, a simulated room has no way in.
        if Some(offender) != host && !matches!(offence, Offence::Forge(_)) && self.rng.bool() {
            self.sim.run(millis(self.rng.u64(..1000)));
            self.apply_drawn(|rng| [Event::Join, Event::Watch][rng.usize(..2)]);
        }
        let is_named = |sim: &Sim| sim.named_by_honest().any(|(_, named, _)| named == offender);
        let is_named = self
            .sim
            .run_at_most(NAMED_WITHIN * self.sim.slowness(), is_named);
        self.apply(Event::Heal);
        self.sim.run(millis(self.rng.u64(2000..6000)));

        let mut problems = self.sim.converge();
        problems.extend((!is_named).then_some(Problem::Unnamed { offender }));
        let framed = self
            .sim
            .named_by_honest()
            .filter(|&(_, named, _)| named != offender);
        problems.extend(framed.map(|(by, peer, misconduct)| Problem::Framed {
            peer,
            by,
            misconduct,
        }));
        let was_dropped = |peer: &&Peer| {
            peer.notices()
                .any(|it| matches!(it, Notice::Dropped | Notice::GaveWay(_)))
        };
        // A newcomer may have come in by the door of one who is just being put out.
        let is_owed = |peer: &&Peer| {
            !peer.rogue && (earlier.contains(&peer.id) || offence != Offence::Impersonate(victim))
        };
        let dropped = self.sim.peers().filter(is_owed).filter(was_dropped);
        problems.extend(dropped.map(|peer| Problem::Ousted { peer: peer.id }));
        problems
    }

    fn peers(&self, role: Role) -> Vec<PeerId> {
        self.sim
            .running()
            .filter(|peer| peer.role == role)
            .map(Peer::id)
            .collect()
    }
}

impl Sim {
    /// Who has named whom, and for what.
    fn named_by_honest(&self) -> impl Iterator<Item = (PeerId, PeerId, Misconduct)> {
        self.peers().filter(|peer| !peer.rogue).flat_map(|peer| {
            let offenders = self.report(peer.id).offenders.into_iter();
            offenders.filter_map(|it| Some((peer.id, PeerId::new(it.peer?), it.misconduct)))
        })
    }
}
