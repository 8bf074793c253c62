//! Connects the council to the links: knocks, welcomes, and letters that may need forwarding.

use std::time::Duration;

use super::{Inside, Peer};
use crate::LinkId;
use crate::room::net::{Message, Net, Verdict};
use crate::room::roster::{Answer, Application, Cause, Council, Letter, Petition, Sitting, Stay};

/// Enough for a player behind a relay, two hosts and another relay.
const MOST_HOPS: u8 = 5;

impl Inside {
    fn with_council<R>(
        &mut self,
        peer: &mut Peer,
        act: impl FnOnce(&mut Council, &mut Sitting<'_>) -> R,
    ) -> Option<R> {
        let council = &mut self.membership.as_mut()?.council;
        let links = &peer.net.links;
        let round_trip = || links.reach().one_way * 2 + Duration::from_millis(40);
        let mut sitting = Sitting {
            now: peer.net.now,
            clock: self.clock.tick(),
            confirmed: peer.replica.confirmed(),
            ledger: &self.ledger,
            health: &mut self.health,
            probe: &mut peer.net.probe,
            round_trip: &round_trip,
            quiet: peer.net.pace.quiet,
        };
        Some(act(council, &mut sitting))
    }

    pub(super) fn answer_knock(
        &mut self,
        link: LinkId,
        application: Option<Application>,
        peer: &mut Peer,
    ) {
        let Net { links, now, .. } = &mut peer.net;
        if !links
            .get_mut(link)
            .is_some_and(|link| link.hear_knock(*now))
        {
            return;
        }
        let Some(application) = application else {
            return self.welcome(link, peer);
        };
        let attempt = application.attempt;
        let verdict = match self.with_council(peer, |council, sitting| {
            council.consider(application, sitting)
        }) {
            Some(Answer::Admitted) => return self.welcome(link, peer),
            Some(Answer::Admissible) if !self.knocking.contains(&link) => {
                return self.knocking.push(link);
            }
            Some(Answer::Full) => Verdict::Full,
            Some(Answer::SeatInUse) => Verdict::SeatInUse,
            _ => return,
        };
        peer.net.send(link, &Message::Verdict { attempt, verdict });
    }

    fn welcome(&self, link: LinkId, peer: &mut Peer) {
        if self.membership.is_some() {
            let roster = self.ledger.roster().clone();
            let is_member = peer
                .net
                .links
                .get(link)
                .and_then(|link| roster.member_of_peer(link.peer?))
                .is_some();
            let base = peer
                .replica
                .confirmed()
                .filter(|_| !is_member)
                .unwrap_or_default()
                .max(roster.since() - 1);
            peer.net.send(
                link,
                &Message::Welcome {
                    roster,
                    base,
                    clock: self.clock.reading(),
                },
            );
        }
    }

    /// Welcomes those whom the newest change has let in.
    pub(super) fn welcome_admitted(&mut self, peer: &mut Peer) {
        for link in std::mem::take(&mut self.knocking) {
            let member = peer
                .net
                .links
                .get(link)
                .and_then(|link| self.ledger.roster().member_of_peer(link.peer?));
            if member.is_some_and(|member| member.admitted == self.ledger.roster().epoch()) {
                self.welcome(link, peer);
            }
        }
    }

    pub(super) fn take_letter(
        &mut self,
        link: LinkId,
        (from, to, hops): (Stay, Stay, u8),
        letter: Letter,
        peer: &mut Peer,
    ) {
        let is_from_member = peer
            .net
            .links
            .get(link)
            .is_some_and(|link| link.member.is_some());
        if !is_from_member
            || self.ledger.roster().member(from).is_none()
            || self.farewell.is_some() && Some(to) == self.me()
        {
            return;
        }
        if Some(to) == self.me() {
            self.with_council(peer, |council, sitting| council.read(from, letter, sitting));
        } else if let Some(hops) = hops.min(MOST_HOPS).checked_sub(1) {
            self.post((from, to, hops), letter, Some(link), &mut peer.net);
        }
    }

    pub(super) fn hold_council(&mut self, peer: &mut Peer) {
        let Some(me) = self.me() else { return };
        if self.farewell.is_some() {
            // Every neighbour is told, as the coordinator may be out of reach.
            let neighbours: Vec<Stay> = peer
                .net
                .links
                .live_members()
                .filter_map(|link| link.member)
                .collect();
            let farewell = Letter::Petition(Petition::End(me, Cause::Left));
            return neighbours.into_iter().for_each(|to| {
                self.post((me, to, MOST_HOPS), farewell.clone(), None, &mut peer.net)
            });
        }
        let decided = self.with_council(peer, |council, sitting| council.sit(sitting));
        while let Some((to, letter)) = self
            .membership
            .as_mut()
            .and_then(|membership| membership.council.outgoing.pop())
        {
            self.post((me, to, MOST_HOPS), letter, None, &mut peer.net);
        }
        if let Some(change) = decided.flatten() {
            self.enact(&change, None, peer);
        }
    }

    /// Sends a letter back along the way that its receiver's log comes by.
    fn post(
        &self,
        (from, to, hops): (Stay, Stay, u8),
        letter: Letter,
        came_by: Option<LinkId>,
        net: &mut Net,
    ) {
        let Some(route) = self.ledger.track(to).map(|track| track.route) else {
            return;
        };
        let message = Message::Letter {
            roster: self.ledger.roster().id(),
            from,
            to,
            hops,
            letter,
        };
        // A relay that can deliver does just that, so that copies do not multiply.
        let copies = if came_by.is_some() && route.direct.is_some() {
            1
        } else {
            2
        };
        for link in route
            .links()
            .filter(|&link| Some(link) != came_by)
            .take(copies)
        {
            net.send(link, &message);
        }
    }
}
