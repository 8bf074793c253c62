//! Watches that a room whose links are whole is one match, which advances.

use std::collections::{BTreeMap, BTreeSet};
use std::time::Duration;

use instep_core::{AnyWorld, Outage, Pacing, Presence, Seat, Tick};

use super::checker::Relation;
use super::{Peer, PeerId, Problem, Sim, seconds};
use crate::PeerState;
use crate::room::roster::MAX_QUEUE;
use crate::transport::Role;

/// How long a room may take to mend itself, besides the game's own wait for a lost player.
pub(super) const GRACE: Duration = seconds(20);
/// A peer that has confirmed nothing for this long stands still.
const STANDSTILL: Duration = seconds(1);
/// Turns are sent seldom, so there everything takes this many times as long.
const TURNS_FACTOR: u32 = 3;
/// After this long, a fault has done all that it will to a match that still advances.
const AFTERMATH: Duration = seconds(4);

#[derive(Default)]
pub(super) struct Watchdog {
    /// Each peer's confirmed tick, and when that last changed.
    moved: BTreeMap<PeerId, (Tick, Duration)>,
    trouble: Option<Trouble>,
    disturbed_at: Duration,
}

/// An unbroken time in which the room is not well, with nothing in its way.
struct Trouble {
    since: Duration,
    /// Whether a seated player has been missing in it.
    has_waited: bool,
    /// How far the snapshots under way have got, at most.
    transferred: f32,
    is_reported: bool,
}

impl Sim {
    /// Notes that something has been done to the room, which starts every wait afresh.
    pub(super) fn disturb(&mut self) {
        (self.watchdog.trouble, self.watchdog.disturbed_at) = (None, self.now);
        self.checker.protect_nobody();
    }

    pub(super) fn watch_progress(&mut self) {
        for (peer, state) in &self.peers {
            if state.running.iter().any(|it| !it.room.is_member()) {
                self.checker.follow(*peer);
            }
            let tick = self.checker.confirmed(*peer).unwrap_or_default();
            let moved = self.watchdog.moved.entry(*peer).or_default();
            if moved.0 != tick {
                *moved = (tick, self.now);
            }
        }
        if self.now > self.watchdog.disturbed_at + AFTERMATH * self.slowness() {
            self.checker.protect(&self.majority());
        }
        self.check_finality();
        let problem = self.is_whole().then(|| self.ailment()).flatten();
        let Some(problem) = problem else {
            return self.watchdog.trouble = None;
        };
        let mut trouble = self.watchdog.trouble.take().unwrap_or(Trouble {
            since: self.now,
            has_waited: false,
            transferred: 0.0,
            is_reported: false,
        });
        let snapshots = self.honest().map(|peer| peer.report().snapshot_progress);
        let transferred = snapshots.flatten().sum();
        if transferred > trouble.transferred {
            (trouble.since, trouble.transferred) = (self.now, transferred);
        }
        trouble.has_waited |= self.is_missing_a_player();
        let wait = if trouble.has_waited {
            self.wait_for_a_player()
        } else {
            Duration::ZERO
        };
        if self.now - trouble.since > wait.saturating_add(self.grace())
            && !std::mem::replace(&mut trouble.is_reported, true)
        {
            self.checker.report(problem);
        }
        self.watchdog.trouble = Some(trouble);
    }

    /// Has each peer's final tick held against the other players of its match.
    fn check_finality(&mut self) {
        // With two tabs on one token, there is no telling whose the seat is.
        let sole = self
            .peers
            .values()
            .filter(|peer| !peer.rogue && !peer.log.has_twin);
        let holders =
            BTreeMap::from_iter(sole.flat_map(|peer| peer.keys().map(move |key| (key, peer))));
        let seats = self.seats();
        for peer in self.peers.values() {
            let Some(picture) = peer.picture() else {
                continue;
            };
            let keys = seats.clone().map(|seat| picture.confirmed.seat_key(seat));
            let others = keys
                .filter_map(|key| holders.get(&key))
                .filter(|other| other.match_id() == peer.match_id());
            self.checker.claim_final(
                peer.id,
                peer.report().final_tick,
                others.map(|other| other.id),
            );
        }
    }

    pub(super) fn slowness(&self) -> u32 {
        match self.rules().netplay().pacing() {
            Pacing::Turns => TURNS_FACTOR,
            _ => 1,
        }
    }

    pub(super) fn grace(&self) -> Duration {
        GRACE * self.slowness()
    }

    pub(super) fn wait_for_a_player(&self) -> Duration {
        match self.rules().netplay().outage() {
            Outage::Pause(limit) => limit.unwrap_or(Duration::MAX),
            _ => Duration::ZERO,
        }
    }

    /// Whether some seat's player is gone, so that the room may be waiting by right.
    pub(super) fn is_missing_a_player(&self) -> bool {
        let keys: BTreeSet<_> = self.honest().flat_map(Peer::keys).collect();
        let has_empty_chair = |peer: &Peer| {
            peer.picture().is_some_and(|picture| {
                self.seats().any(|seat| {
                    picture.confirmed.presence(seat) != Presence::Empty
                        && !keys.contains(&picture.confirmed.seat_key(seat))
                })
            })
        };
        // One who crashed as it came in is in no world yet.
        let is_just_gone = |peer: &Peer| {
            (peer.role == Role::Player && peer.running.is_none() || peer.log.may_have_seat)
                && peer.ending().is_none()
                && self.now - peer.log.stopped_at < self.wait_for_a_player()
        };
        self.honest().any(has_empty_chair) || self.peers().any(is_just_gone)
    }

    fn seats(&self) -> impl Iterator<Item = Seat> + Clone + use<> {
        (0..self.rules().netplay().seats()).map(Seat::new)
    }

    /// Whether every peer runs at its full pace, and packets have a way from each to each.
    pub(super) fn is_whole(&self) -> bool {
        let carries = |id: PeerId| {
            let peer = self.peer(id);
            !peer.rogue && peer.role != Role::Spectator
        };
        let first = self.running().map(Peer::id).find(|&id| carries(id));
        let (mut reached, mut frontier) = (BTreeSet::from_iter(first), Vec::from_iter(first));
        while let Some(peer) = frontier.pop() {
            let neighbours = self.network.neighbours(peer).into_iter();
            frontier.extend(neighbours.filter(|&next| reached.insert(next) && carries(next)));
        }
        self.network.is_whole()
            && self.honest().all(|peer| {
                reached.contains(&peer.id)
                    && peer.is_steady(self.now)
                    && self.network.is_usable(peer.id)
            })
    }

    fn is_moving(&self, peer: &Peer) -> bool {
        let moved = self.watchdog.moved.get(&peer.id);
        moved.is_some_and(|&(_, at)| self.now - at < STANDSTILL * self.slowness())
    }

    /// The peers of a match that advances with most of the room's players, and more than one.
    fn majority(&self) -> Vec<PeerId> {
        // One that has just woken has yet to learn that it was dropped.
        let woken_by = self.now.saturating_sub(AFTERMATH * self.slowness());
        let at_play = || {
            self.honest().filter(|peer| {
                peer.state() == PeerState::Playing
                    // With two tabs on one token, there is no telling whose the seat is.
                    && !peer.log.has_twin
                    && peer.is_steady(woken_by)
                    && self.network.is_usable(peer.id)
                    && self.is_moving(peer)
            })
        };
        let Some(lead) = at_play().max_by_key(|peer| peer.report().players) else {
            return Vec::new();
        };
        let side: Vec<_> = at_play().filter(|peer| self.is_with(lead, peer)).collect();
        let players: usize = side.iter().map(|peer| peer.seats().len()).sum();
        let all: usize = self.running().map(|peer| peer.keys().count()).sum();
        // Behind a host that limps, anybody may be dropped at any time.
        let mut hosts = self.running().filter(|peer| peer.role == Role::Host);
        let is_majority = hosts.all(|host| host.is_steady(woken_by))
            && players > 1
            && 2 * players > all
            && players == lead.report().players as usize;
        let side = side.into_iter().filter(|_| is_majority);
        side.map(Peer::id).collect()
    }

    fn is_with(&self, lead: &Peer, other: &Peer) -> bool {
        self.relation(lead, other) == Relation::Same && lead.counts_on(other)
    }

    /// A room with no players need not tick, and then has no hashes by which to find a desync.
    pub(super) fn relation(&self, a: &Peer, b: &Peer) -> Relation {
        match self.checker.relation(a.id, b.id) {
            Relation::Desynced(_) if self.honest().all(|peer| peer.role != Role::Player) => {
                Relation::Same
            }
            relation => relation,
        }
    }

    /// Why the peers are not all in one match that advances, at this moment.
    pub(super) fn ailment(&self) -> Option<Problem> {
        let first = self.honest().find(|peer| peer.role != Role::Spectator)?;
        let is_stuck =
            |peer: &&Peer| !peer.is_in() || !peer.counts_on(peer) || peer.is_receiving_snapshot();
        if let Some(peer) = self.honest().find(is_stuck) {
            return Some(Problem::Stuck {
                peer: peer.id,
                state: peer.state(),
            });
        }
        if let Some(other) = self.honest().find(|peer| !self.is_with(first, peer)) {
            return Some(Problem::Split {
                a: first.id,
                b: other.id,
            });
        }
        // A room with no players need not tick.
        if self.honest().any(|peer| peer.role == Role::Player)
            && let Some(peer) = self.honest().find(|peer| !self.is_moving(peer))
        {
            return Some(Problem::Halted {
                peer: peer.id,
                tick: peer.report().confirmed,
            });
        }
        let world = first.picture()?.confirmed;
        let taken: BTreeSet<_> = self.running().flat_map(Peer::seats).collect();
        let is_ghost =
            |seat: &Seat| world.presence(*seat) == Presence::Playing && !taken.contains(seat);
        let ghost = self.seats().find(is_ghost).map(|seat| Problem::GhostSeat {
            peer: first.id,
            seat,
        });
        ghost.or_else(|| self.misplaced(first, world))
    }

    /// Who is not where it has asked to be: in a seat, in the queue that `first` has, or in neither.
    fn misplaced(&self, first: &Peer, world: &dyn AnyWorld) -> Option<Problem> {
        let queue = first.report().queue;
        let is_free = |&seat: &Seat| world.presence(seat) == Presence::Empty;
        let free = self.seats().filter(is_free).count();
        self.peers().filter(|it| !it.rogue).find_map(|peer| {
            let (id, report) = (peer.id, peer.report());
            // With two tabs on one token, there is no telling whose the place is.
            let has_place = queue.contains(&id.to_string()) && !peer.log.has_twin;
            let is_waiting = free < peer.local_players.len()
                && (report.queue_place.is_some() || queue.len() == MAX_QUEUE);
            let (is_running, is_seated) = (peer.running.is_some(), !peer.seats().is_empty());
            match peer.role {
                _ if is_running && report.queue != queue => {
                    Some(Problem::QueuesDiffer { a: first.id, b: id })
                }
                Role::Player if is_running => {
                    (!is_seated && !is_waiting).then_some(Problem::Unseated { peer: id })
                }
                // One who has vanished keeps its place for a while.
                _ if !is_running => None,
                _ => (is_seated || has_place).then_some(Problem::StillSeated { peer: id }),
            }
        })
    }
}
