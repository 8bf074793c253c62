//! One state of the modelled room, and what each action makes of it.

use std::collections::BTreeSet;
use std::sync::Arc;
use std::time::Duration;

use super::peer::{Peer, clock};
use crate::LinkId;
use crate::room::membership::{Effect, Message, RosterMessage};
use crate::room::policy::Policy;
use crate::room::roster::{Change, Roster, RosterId, Stay};

/// A peer's place in the room, which outlasts its restarts.
pub type Slot = usize;

/// A promise of `Membership` that has been broken.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Flaw {
    /// A member had confirmed a tick that a change, which keeps it, alters.
    ConfirmedTooFar,
    /// A member lacks inputs that it needs, of one who is gone.
    TailMissing,
    /// Two members followed different changes of one roster, each of which keeps both.
    Forked,
    /// Two peers each gave way to the other.
    BothGaveWay,
    /// Players gave way to a history with fewer.
    Outnumbered,
    /// The links have long been whole, and the peers are not all in one match that advances.
    NeverWell,
}

#[derive(Clone, Debug, PartialEq, Eq, Hash)]
enum Packet {
    Message(Message),
    Welcome(Roster),
}

#[derive(Clone, Debug, Default, PartialEq, Eq, Hash)]
pub struct Room {
    pub now: Duration,
    /// Nothing where no program runs.
    pub peers: Vec<Option<Arc<Peer>>>,
    /// The links, each in one direction, that lose all packets.
    pub muted: BTreeSet<(Slot, Slot)>,
    pub asleep: Option<Slot>,
    /// In order of link, and then of sending.
    in_flight: Vec<((Slot, Slot), Arc<Packet>)>,
    /// The logs that somebody has asked for.
    fetched: BTreeSet<Stay>,
    /// The changes that members have followed, and who has given way from which roster to which.
    followed: BTreeSet<(RosterId, Stay, RosterId, Vec<Stay>)>,
    gave_way: BTreeSet<((Slot, RosterId), (Slot, RosterId))>,
    pub flaw: Option<Flaw>,
}

fn link(slot: Slot) -> LinkId {
    LinkId::new(slot as _)
}

fn slot(link: LinkId) -> Slot {
    link.get() as Slot
}

impl Room {
    pub fn peer(&self, slot: Slot) -> Option<&Peer> {
        self.peers[slot].as_deref()
    }

    pub fn peer_mut(&mut self, slot: Slot) -> &mut Peer {
        Arc::make_mut(self.peers[slot].as_mut().expect("it runs"))
    }

    /// The peers that get frames.
    pub fn awake(&self) -> Vec<Slot> {
        Vec::from_iter((0..self.peers.len()).filter(|&slot| self.is_awake(slot)))
    }

    fn is_awake(&self, slot: Slot) -> bool {
        self.peers[slot].is_some() && self.asleep != Some(slot)
    }

    fn carries(&self, from: Slot, to: Slot) -> bool {
        from != to && self.is_awake(from) && self.is_awake(to) && !self.muted.contains(&(from, to))
    }

    fn working_links(&self) -> Vec<(Slot, Slot)> {
        let slots = 0..self.peers.len();
        let pairs = slots
            .clone()
            .flat_map(|a| slots.clone().map(move |b| (a, b)));
        pairs.filter(|&(from, to)| self.carries(from, to)).collect()
    }

    pub fn start(&mut self, slot: Slot, policy: Policy) {
        self.stop(slot);
        self.peers[slot] = Some(Arc::new(Peer::new(link(slot), policy, self.now)));
    }

    pub fn stop(&mut self, slot: Slot) {
        self.peers[slot] = None;
        self.asleep.take_if(|asleep| *asleep == slot);
        self.in_flight.retain(|((_, to), _)| *to != slot);
    }

    /// Makes one match of all who run.
    pub fn found_together(&mut self) {
        let (slots, now) = (self.awake(), self.now);
        let peers = Vec::from_iter(slots.iter().filter_map(|&slot| self.peer(slot)));
        let founders = Vec::from_iter(peers.iter().map(|p| p.membership.application().clone()));
        let start = peers[0].start();
        let roster = Roster::found(&start, &founders, &peers[0].membership.policy);
        for slot in slots {
            let peer = self.peer_mut(slot);
            peer.membership.enter(roster.clone(), now);
            peer.open_logs(now);
            peer.confirmed = Some(start.tick);
        }
    }

    /// Has a peer write a little more, which reaches one other only.
    pub fn write_last_inputs(&mut self, slot: Slot, witness: Slot) {
        let now = self.now;
        self.peer_mut(slot).write_through(clock(now) + 3, now);
        let stay = self.peer(slot).and_then(Peer::stay);
        stay.into_iter()
            .for_each(|stay| self.pull(stay, slot, witness));
    }

    fn pull(&mut self, stay: Stay, from: Slot, to: Slot) {
        if let Some(source) = self.peers[from].clone().filter(|_| self.carries(from, to)) {
            self.peer_mut(to).pull(stay, &source);
        }
    }

    /// Lets time pass. Statuses, logs and snapshots travel, and everybody has a frame. The log of a
    /// peer that is gone travels only when asked for, so that copies of it differ for long.
    pub fn wait(&mut self, time: Duration) {
        self.now += time;
        let (now, awake, links) = (self.now, self.awake(), self.working_links());
        if let [only] = awake[..] {
            self.peer_mut(only).membership.nobody_to_join();
        }
        for &slot in &awake {
            self.peer_mut(slot).write_through(clock(now), now);
            let status = self.peer_mut(slot).status(now);
            for &(_, to) in links.iter().filter(|(from, _)| *from == slot) {
                self.peer_mut(to).take_status(status, now);
            }
        }
        let running = awake.iter().filter_map(|&slot| self.peer(slot)?.stay());
        for stay in BTreeSet::from_iter(running.chain(self.fetched.iter().copied())) {
            let ways = links.iter().cycle().take(links.len() * (awake.len() - 1));
            ways.for_each(|&(from, to)| self.pull(stay, from, to));
        }
        for &(from, to) in &links {
            let donor = self.peers[from].clone().expect("it runs");
            self.peer_mut(to).download(&donor, now);
        }
        awake.into_iter().for_each(|slot| self.frame(slot));
    }

    pub fn frame(&mut self, slot: Slot) {
        let now = self.now;
        self.peer_mut(slot).confirm(now);
        self.act(slot, None, |peer| {
            peer.consult(now, |membership, facts| membership.update(facts))
        });
    }

    /// The links that have a packet to deliver.
    pub fn busy_links(&self) -> Vec<(Slot, Slot)> {
        let mut links = Vec::from_iter(self.in_flight.iter().map(|(link, _)| *link));
        links.dedup();
        links
    }

    pub fn lose_packets(&mut self) {
        self.in_flight.clear();
    }

    /// Delivers what is on its way over one link, and gives its receiver a frame.
    pub fn deliver(&mut self, (from, to): (Slot, Slot)) {
        let now = self.now;
        let packets = self.in_flight.extract_if(.., |(on, _)| *on == (from, to));
        for (_, packet) in Vec::from_iter(packets) {
            let sender = self.peer(to).and_then(|peer| peer.neighbour(link(from)));
            let Some(sender) = sender.filter(|_| self.asleep != Some(to)) else {
                return;
            };
            match Arc::unwrap_or_clone(packet) {
                Packet::Welcome(roster) => {
                    self.peer_mut(to).membership.enter(roster, now);
                    self.peer_mut(to).open_logs(now);
                }
                Packet::Message(message) => self.act(to, Some(from), |peer| {
                    peer.consult(now, |own, facts| own.handle(&sender, message, facts))
                }),
            }
        }
        if self.peer(to).is_some() {
            self.frame(to);
        }
    }

    fn send(&mut self, from: Slot, to: Slot, packet: Packet) {
        if self.carries(from, to) {
            let at = self.in_flight.partition_point(|(on, _)| *on <= (from, to));
            self.in_flight.insert(at, ((from, to), Arc::new(packet)));
        }
    }

    /// The first link of the shortest way that works in both directions.
    fn route(&self, from: Slot, message: &RosterMessage) -> Option<Slot> {
        let receiver = self.peer(from)?.roster()?.member(message.to)?.peer;
        let is_receiver = |&slot: &Slot| self.peer(slot).is_some_and(|peer| peer.id() == receiver);
        let mut reached = Vec::from_iter(self.awake().into_iter().find(is_receiver));
        for at in 0..self.peers.len() {
            let near = *reached.get(at)?;
            let is_linked = |other: Slot| self.carries(other, near) && self.carries(near, other);
            if is_linked(from) {
                return Some(near);
            }
            let further = self.awake().into_iter().filter(|&other| is_linked(other));
            reached.extend(Vec::from_iter(further.filter(|o| !reached.contains(o))));
        }
        None
    }

    fn act(&mut self, at: Slot, from: Option<Slot>, act: impl FnOnce(&mut Peer) -> Vec<Effect>) {
        let (before, now) = (self.peers[at].clone().expect("it runs"), self.now);
        for effect in act(self.peer_mut(at)) {
            self.peer_mut(at).apply(&effect, now);
            match effect {
                Effect::Send(to, message) => self.send(at, slot(to), Packet::Message(message)),
                Effect::Fetch(stay, _) => drop(self.fetched.insert(stay)),
                Effect::Route(message, _) => {
                    if let Some(to) = self.route(at, &message) {
                        self.send(at, to, Packet::Message(Message::Roster(message)));
                    }
                }
                Effect::Welcome(to) => {
                    let roster = self.peer(at).and_then(Peer::roster).cloned();
                    self.send(at, slot(to), Packet::Welcome(roster.expect("it has one")));
                }
                Effect::Changed(change) => self.judge_change(&before, &change),
                Effect::Rejoin(Some((_, winner))) => {
                    self.judge_verdict(&before, (from.expect("a claim came"), winner.roster))
                }
                _ => {}
            }
        }
        if self.peer(at).is_some_and(|peer| peer.membership.is_gone()) {
            self.stop(at);
        }
    }

    fn judge_change(&mut self, peer: &Peer, change: &Change) {
        let Some((me, roster)) = peer.stay().zip(peer.roster()) else {
            return;
        };
        let (id, ended) = (change.id(), change.seals.iter().map(|seal| seal.stay));
        let is_fork = |(parent, other, made, lacks): &(_, Stay, _, Vec<Stay>)| {
            let is_mutual = change.seal_of(*other).is_none() && !lacks.contains(&me);
            *parent == change.parent && *made != id && is_mutual
        };
        if peer.confirmed > Some(change.last_unchanged()) {
            self.flaw = Some(Flaw::ConfirmedTooFar);
        } else if !peer.holds_tails(change, roster) {
            self.flaw = Some(Flaw::TailMissing);
        } else if self.followed.iter().any(is_fork) {
            self.flaw = Some(Flaw::Forked);
        }
        self.followed
            .insert((change.parent, me, id, ended.collect()));
    }

    fn judge_verdict(&mut self, peer: &Peer, winner: (Slot, RosterId)) {
        let (at, own) = (slot(peer.link), peer.roster().expect("it had one").id());
        let rosters = self.peers.iter().flatten().filter_map(|peer| peer.roster());
        let theirs = rosters.filter(|roster| roster.id() == winner.1);
        let theirs = theirs.map(Roster::player_count).max();
        let is_with = |other: &&Peer| {
            let is_heard = other.link == peer.link || self.carries(slot(other.link), at);
            let is_seated = other.stay().is_some() && !other.membership.application().saves;
            is_heard && is_seated && other.roster().is_some_and(|roster| roster.id() == own)
        };
        let others = self.peers.iter().flatten().map(|peer| &**peer);
        let ours = others.chain([peer]).filter(is_with).count();
        if theirs.is_some_and(|theirs| ours > theirs.max(1)) {
            self.flaw = Some(Flaw::Outnumbered);
        } else if self.gave_way.contains(&(winner, (at, own))) {
            self.flaw = Some(Flaw::BothGaveWay);
        }
        self.gave_way.insert(((at, own), winner));
    }

    /// Whether all who run are the members of one roster, and have confirmed the present.
    pub fn is_well(&self) -> bool {
        let peers = self.peers.iter().flatten();
        let first = peers.clone().next().and_then(|peer| peer.roster());
        peers.clone().all(|peer| {
            let is_everybody = |roster: &Roster| roster.members.len() == peers.clone().count();
            peer.stay().is_some()
                && peer.confirmed == Some(clock(self.now))
                && peer.roster() == first
                && first.is_some_and(is_everybody)
        })
    }
}
