//! Model checking of [`Membership`](crate::room::membership::Membership) with `stateright`.
//!
//! A room of up to four peers suffers a few faults, each at any moment. Time moves when no packet is
//! in flight, or as a fault. Then all heals, and the room must get well. `MODEL_DEEPER=1` allows one
//! more fault everywhere.

mod peer;
mod room;

use std::time::Duration;

use instep_core::{Netplay, Outage, Pacing};
use stateright::{Checker, Model, Property};

use self::peer::TICK_RATE;
use self::room::{Flaw, Room, Slot};
use crate::room::Bug;
use crate::room::policy::Policy;
use crate::transport::Role::{self, Host, Player};

/// After this many waits all heals, which is long enough for sides to go on apart.
const STORM_WAITS: u32 = 10;
/// Faults go on for this many more, to strike while histories meet.
const MEETING_WAITS: u32 = 3;
const MOST_WAITS: u32 = 60;

#[derive(Clone, Copy, Debug, PartialEq)]
enum Action {
    Deliver(Slot, Slot),
    Wait,
    Fault(Fault),
}

#[derive(Clone, Copy, Debug, PartialEq)]
enum Fault {
    /// Time passes before the packets in flight arrive.
    Delay,
    Loss,
    /// The second peer is the only one that gets the first's last inputs.
    Crash(Slot, Slot),
    Leave(Slot, Slot),
    /// A peer arrives, or starts afresh.
    Start(Slot),
    Sleep(Slot),
    Mute(Slot, Slot),
    /// The peers whose bits are set lose their links to the rest.
    Split(u8),
    Heal,
}

#[derive(Clone, Debug, PartialEq, Eq, Hash)]
struct State {
    room: Room,
    waits: u32,
    faults: u8,
}

#[derive(Clone)]
struct Scenario {
    netplay: Netplay,
    roles: &'static [Role],
    /// How many of them play from the start. The rest may arrive.
    founders: usize,
    faults: u8,
    /// Whether packets arrive in every order. If not, peers take turns, and only the order of the
    /// packets that wait for the same peer varies.
    tries_every_order: bool,
    bug: Option<Bug>,
}

impl Scenario {
    fn policy(&self, slot: Slot) -> Policy {
        let mut policy = Policy::new(&self.netplay, TICK_RATE, self.roles[slot]);
        policy.bug = self.bug;
        policy
    }

    /// The longest time in which a link that works is not taken for broken.
    fn step(&self) -> Duration {
        self.policy(0).quiet * 5 / 6
    }

    fn faults(&self, room: &Room) -> Vec<Fault> {
        let (mut faults, awake) = (Vec::new(), room.awake());
        for slot in 0..self.roles.len() {
            faults.push(Fault::Start(slot));
        }
        for &slot in &awake {
            for &other in awake.iter().filter(|&&other| other != slot) {
                let pair = [Fault::Crash, Fault::Leave, Fault::Mute];
                faults.extend(pair.map(|fault| fault(slot, other)));
            }
            faults.extend(room.asleep.is_none().then_some(Fault::Sleep(slot)));
        }
        faults.extend((1..1 << (self.roles.len() - 1)).map(Fault::Split));
        faults.push(Fault::Heal);
        if !room.busy_links().is_empty() {
            faults.extend([Fault::Delay, Fault::Loss]);
        }
        faults
    }

    fn strike(&self, fault: Fault, room: &mut Room) {
        let (now, slots) = (room.now, 0..self.roles.len());
        match fault {
            Fault::Delay => room.wait(self.step()),
            Fault::Loss => room.lose_packets(),
            Fault::Crash(slot, witness) => {
                room.write_last_inputs(slot, witness);
                room.stop(slot);
            }
            Fault::Leave(slot, witness) => {
                room.write_last_inputs(slot, witness);
                room.peer_mut(slot).membership.leave(now);
                room.frame(slot);
            }
            Fault::Start(slot) => room.start(slot, self.policy(slot)),
            Fault::Sleep(slot) => room.asleep = Some(slot),
            Fault::Mute(from, to) => drop(room.muted.insert((from, to))),
            Fault::Split(side) => {
                let pairs = slots
                    .clone()
                    .flat_map(|a| slots.clone().map(move |b| (a, b)));
                let is_apart = |(a, b): &(Slot, Slot)| (side >> a ^ side >> b) & 1 == 1;
                room.muted.extend(pairs.filter(is_apart));
            }
            Fault::Heal => {
                room.muted.clear();
                if let Some(slot) = room.asleep.take() {
                    room.peer_mut(slot).membership.wake(now);
                }
            }
        }
    }

    /// Ends every fault. A game that waits for ever gets back the players whom it waits for.
    fn calm(&self, room: &mut Room) {
        self.strike(Fault::Heal, room);
        for slot in 0..self.roles.len() {
            let is_awaited =
                self.netplay.outage() == Outage::Pause(None) && self.roles[slot] == Player;
            if is_awaited && room.peer(slot).is_none() {
                room.start(slot, self.policy(slot));
            }
        }
    }

    /// Tries every run, and gives the first flaw that it finds with the run that shows it.
    fn check(self) -> Option<(Flaw, Vec<Action>)> {
        let story = format!("{:?} with {} faults", self.roles, self.faults);
        let checker = self.checker().spawn_dfs().join();
        println!("{story}: {} states", checker.unique_state_count());
        let path = checker.discovery("has no flaw")?;
        Some((path.last_state().room.flaw?, path.into_actions()))
    }
}

impl Model for Scenario {
    type State = State;
    type Action = Action;

    fn init_states(&self) -> Vec<State> {
        let mut room = Room::default();
        room.peers.resize(self.roles.len(), None);
        (0..self.founders).for_each(|slot| room.start(slot, self.policy(slot)));
        room.found_together();
        // Players behind a host have no links to each other, until all heals.
        for (a, b) in (0..self.founders).flat_map(|a| (0..self.founders).map(move |b| (a, b))) {
            if self.roles[0] == Host && [self.roles[a], self.roles[b]] == [Player; 2] {
                room.muted.insert((a, b));
            }
        }
        (0..3).for_each(|_| room.wait(self.step()));
        vec![State {
            room,
            waits: 0,
            faults: self.faults,
        }]
    }

    fn actions(&self, state: &State, actions: &mut Vec<Action>) {
        let is_stormy = state.waits < STORM_WAITS + MEETING_WAITS;
        if is_stormy && state.faults > 0 {
            actions.extend(self.faults(&state.room).into_iter().map(Action::Fault));
        }
        let busy = state.room.busy_links();
        let turn = busy.iter().map(|&(_, to)| to).max();
        let links = busy
            .iter()
            .filter(|(_, to)| self.tries_every_order || Some(*to) == turn);
        actions.extend(links.map(|&(from, to)| Action::Deliver(from, to)));
        // Before its first fault the room is the same at every moment.
        if busy.is_empty() && state.faults < self.faults && (is_stormy || !state.room.is_well()) {
            actions.push(Action::Wait);
        }
    }

    fn next_state(&self, state: &State, action: Action) -> Option<State> {
        let mut next = state.clone();
        match action {
            Action::Deliver(from, to) => next.room.deliver((from, to)),
            Action::Fault(fault) => {
                self.strike(fault, &mut next.room);
                next.faults -= 1;
                if next.room == state.room {
                    return None;
                }
            }
            Action::Wait => {
                next.waits += 1;
                if next.waits == STORM_WAITS || next.waits >= STORM_WAITS + MEETING_WAITS {
                    self.calm(&mut next.room);
                }
                next.room.wait(self.step());
                if next.waits > MOST_WAITS {
                    next.room.flaw = Some(Flaw::NeverWell);
                }
            }
        }
        Some(next)
    }

    fn properties(&self) -> Vec<Property<Self>> {
        let has_no_flaw = |_: &Self, state: &State| state.room.flaw.is_none();
        vec![Property::always("has no flaw", has_no_flaw)]
    }
}

const PLAYS_ON: Netplay = Netplay::new();
const WAITS: Netplay = PLAYS_ON
    .with_pacing(Pacing::Turns)
    .with_outage(Outage::Pause(None));
const WAITS_A_WHILE: Netplay = WAITS.with_outage(Outage::Pause(Some(Duration::from_secs(20))));

fn deeper() -> u8 {
    let asked = std::env::var("MODEL_DEEPER").ok();
    asked.map_or(0, |asked| asked.parse().expect("a number of faults"))
}

fn scenario(netplay: Netplay, roles: &'static [Role], founders: usize, faults: u8) -> Scenario {
    Scenario {
        netplay,
        roles,
        founders,
        faults,
        tries_every_order: roles.len() as u8 + faults <= 4 + deeper(),
        bug: None,
    }
}

#[track_caller]
fn assert_sound(roles: &'static [Role], founders: usize, most_faults: u8) {
    for faults in 1..=most_faults + deeper() {
        for netplay in [PLAYS_ON, WAITS, WAITS_A_WHILE] {
            let found = scenario(netplay, roles, founders, faults).check();
            assert_eq!(found, None, "{:?}", netplay.outage());
        }
    }
}

#[test]
fn two_players() {
    assert_sound(&[Player; 2], 2, 2);
}

#[test]
fn three_players() {
    assert_sound(&[Player; 3], 3, 2);
}

#[test]
fn a_visitor_who_is_there_before_the_host() {
    assert_sound(&[Player, Host], 1, 2);
}

#[test]
fn two_players_behind_a_host() {
    assert_sound(&[Host, Player, Player], 3, 2);
}

#[test]
fn four_players() {
    assert_sound(&[Player; 4], 4, 1);
}

#[test]
fn two_players_behind_two_hosts() {
    assert_sound(&[Host, Host, Player, Player], 4, 1);
}

#[test]
fn each_planted_bug_is_found() {
    let (mesh, hosted): (&[_], &[_]) = (&[Player; 3], &[Host, Player, Player]);
    for (bug, netplay, roles, flaw) in [
        (Bug::SealAtShortest, PLAYS_ON, mesh, Flaw::ConfirmedTooFar),
        (Bug::NoFence, PLAYS_ON, mesh, Flaw::ConfirmedTooFar),
        (Bug::AcceptWithoutTail, PLAYS_ON, mesh, Flaw::TailMissing),
        (Bug::WaitForHost, WAITS, hosted, Flaw::NeverWell),
        (Bug::FewerPlayersWin, PLAYS_ON, mesh, Flaw::Outnumbered),
        (Bug::NeverGiveWay, PLAYS_ON, mesh, Flaw::NeverWell),
    ] {
        let faulty = Scenario {
            bug: Some(bug),
            ..scenario(netplay, roles, 3, 2)
        };
        assert_eq!(faulty.check().map(|found| found.0), Some(flaw), "{bug:?}");
    }
}
