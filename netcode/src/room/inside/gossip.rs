//! Spreads changes of the roster to neighbours that lack them, and mends splits.

use std::time::Duration;

use instep_core::{Origin, Tick};

use super::{Exit, Inside, Peer};
use crate::room::logs::Track;
use crate::room::net::{FEW_LINKS, MOST_CHANGES_AT_ONCE, Message};
use crate::room::probe::Mark;
use crate::room::roster::{Branch, Cause, Change};
use crate::transport::Role;
use crate::{Ending, LinkId};

const GOSSIP_PERIOD: Duration = Duration::from_millis(120);
/// Sides whose confirmed ticks differ by less than this count as equally far.
const EQUALLY_FAR: Duration = Duration::from_secs(2);
/// If nobody has sent the changes that a neighbour has had for this long, nobody remembers them.
const LEFT_BEHIND_AFTER: Duration = Duration::from_secs(3);

impl Inside {
    pub(super) fn gossip(&mut self, peer: &mut Peer) {
        let (now, current) = (peer.net.now, self.ledger.roster().id());
        for at in 0..peer.net.links.len() {
            let link = peer.net.links.at_mut(at);
            let theirs = link
                .standing
                .as_ref()
                .map(|standing| standing.roster)
                .filter(|&theirs| link.is_alive && theirs != current);
            let Some(theirs) = theirs.filter(|_| self.membership.is_some()) else {
                link.gossip_at = None;
                continue;
            };
            // Waiting first lets the proposer, who tells everybody, be the only one who does.
            if now < *link.gossip_at.get_or_insert(now + GOSSIP_PERIOD) {
                continue;
            }
            link.gossip_at = Some(now + GOSSIP_PERIOD);
            let (id, is_kin) = (link.id, link.is_kin);
            let message = match is_kin {
                true => Message::Changes(
                    self.ledger
                        .lineage()
                        .changes_since(theirs)
                        .take(MOST_CHANGES_AT_ONCE)
                        .cloned()
                        .collect(),
                ),
                false => match self.branch(peer) {
                    Some(branch) => Message::Branch(branch),
                    None => continue,
                },
            };
            peer.net.send(id, &message);
        }
    }

    fn branch(&self, peer: &Peer) -> Option<Branch> {
        let heard = self.ledger.open_tracks().filter(|track| {
            Some(track.member.stay) == self.me()
                || peer.net.now - track.heard_at() < peer.net.pace.quiet * 2
        });
        Some(Branch::of(
            self.ledger.roster().pedigree(),
            heard.map(|track| &track.member),
            peer.replica.confirmed()?,
        ))
    }

    pub(super) fn compare_branch(&mut self, link: LinkId, theirs: &Branch, peer: &mut Peer) {
        if !peer
            .net
            .links
            .get(link)
            .is_some_and(|link| link.is_doorway() && !link.is_kin)
            || self.exit.is_some()
        {
            return;
        }
        let (now, pedigree) = (peer.net.now, self.ledger.roster().pedigree());
        let tolerance = peer
            .config
            .rules
            .ticks_in(EQUALLY_FAR + peer.net.pace.quiet);
        let is_left_behind = pedigree.is_ancestor_of(&theirs.pedigree)
            && now - *self.behind_since.get_or_insert(now) > LEFT_BEHIND_AFTER;
        if is_left_behind
            || self
                .branch(peer)
                .is_some_and(|own| own.yields_to(theirs, tolerance))
        {
            peer.net.probe.mark(Mark::Merged);
            peer.replica
                .abandon_after(pedigree.last_shared_with(&theirs.pedigree), &mut peer.net);
            self.exit = Some(Exit::Rejoin(Some(link)));
        }
    }

    pub(super) fn follow_changes(&mut self, id: LinkId, changes: &[Change], peer: &mut Peer) {
        let Some(link) = peer
            .net
            .links
            .get_mut(id)
            .filter(|link| link.role != Role::Spectator)
        else {
            return;
        };
        link.hasten_status();
        let sender = link.peer;
        for change in changes {
            let witness = sender
                .and_then(|sender| self.ledger.roster().member_of_peer(sender))
                .map(|member| member.stay);
            // Only a member of a roster can have seen it change.
            let may_follow = witness.is_some_and(|witness| {
                self.membership
                    .as_ref()
                    .is_none_or(|membership| membership.council.may_follow(change, witness))
            });
            if change.parent == self.ledger.roster().id() && may_follow && self.exit.is_none() {
                self.enact(change, Some(id), peer);
            }
        }
    }

    /// Moves on to the next roster. `heard_by` is nothing if this peer decided the change.
    pub(super) fn enact(&mut self, change: &Change, heard_by: Option<LinkId>, peer: &mut Peer) {
        if let Some(seal) = self.me().and_then(|me| change.seal_of(me)) {
            peer.replica.abandon_after(change.settled, &mut peer.net);
            self.exit = Some(match seal.cause {
                Cause::Expelled(misconduct) => Exit::Ended(Ending::Expelled(misconduct)),
                _ => Exit::Rejoin(heard_by),
            });
            return peer.net.probe.mark(Mark::Dropped);
        }
        self.mark_seals(change, peer);
        if !self.ledger.apply(change, peer.net.now) {
            return;
        }
        if let Some(membership) = &mut self.membership {
            membership.council.roster_changed();
        }
        (self.vouched, self.behind_since) = (self.vouched.min(change.last_unchanged()), None);
        if self.membership.is_some() {
            self.skip_settled_gaps(change, peer);
        }
        if peer.replica.has_gone_past(change.last_unchanged()) {
            peer.replica.abandon_after(change.settled, &mut peer.net);
            peer.replica.distrust(Origin::Rejoined);
            self.recovery.restart(Tick::ZERO, None);
        }
        self.classify_links(&mut peer.net);
        self.spread(change, heard_by, peer);
        self.welcome_admitted(peer);
        peer.net.announce();
    }

    /// A member can lack only entries from before the settled tick, and no world of the room is that old.
    fn skip_settled_gaps(&mut self, change: &Change, peer: &Peer) {
        for seal in &change.seals {
            let skipped = self
                .ledger
                .track_mut(seal.stay)
                .is_some_and(Track::skip_to_tail);
            if skipped && peer.replica.confirmed().is_none() {
                self.recovery.restart(change.settled, None);
            }
        }
    }

    fn mark_seals(&self, change: &Change, peer: &mut Peer) {
        for seal in &change.seals {
            peer.net.probe.mark(Mark::Sealed);
            if self
                .ledger
                .track(seal.stay)
                .is_some_and(|track| track.log().end() < seal.written_through)
            {
                peer.net.probe.mark(Mark::TailFromSeal);
            }
        }
    }

    /// Has the change passed on at once to neighbours who may have no other way to hear of it.
    fn spread(&self, change: &Change, heard_by: Option<LinkId>, peer: &mut Peer) {
        for link in peer
            .net
            .links
            .iter_mut()
            .filter(|link| Some(link.id) != heard_by)
        {
            let is_sparse = |neighbours: usize| (1..=FEW_LINKS).contains(&neighbours);
            let relies_on_us = link.standing.as_ref().is_some_and(|standing| {
                standing.roster == change.parent && is_sparse(standing.few_neighbours.len())
            });
            if self.membership.is_some() && link.is_kin && (heard_by.is_none() || relies_on_us) {
                peer.net
                    .outbox
                    .send(link.id, &Message::Changes(vec![change.clone()]));
            }
        }
    }
}
