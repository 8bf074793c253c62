//! A whole room in one process: the real protocol, on a simulated clock and network, with a checker
//! that stands outside it.
//!
//! ```
//! # use instep_netcode::sim::{Link, Sim, seconds};
//! # fn test<MyGame: instep_core::Game>() {
//! let mut room = Sim::of::<MyGame>(Link::DSL).with_players(3);
//! room.run(seconds(2));
//! let late = room.join();
//! room.run_until(|room| room.peer(late).is_receiving_snapshot());
//! room.crash(room.coordinator());
//! room.assert_converges();
//! # }
//! ```
//!
//! | Module | Holds |
//! |---|---|
//! | `setup` | [`Setup`] and [`Topology`] |
//! | `link`, `network` | [`Link`] and [`Trace`], and the packets in flight |
//! | `peer`, `lifecycle` | a [`Peer`]'s frames, and its coming and going |
//! | `event`, `faults`, `offence` | [`Event`], and what each does |
//! | `checker`, `watchdog`, `verdict` | what is judged on every tick, as time passes, and at the end |
//! | `chaos`, `intrigue` | [`Chaos`]: faults, or a modified client, that a seed picks |
//! | `model` | in tests only: every order of events, for a few peers |

mod chaos;
mod checker;
mod event;
mod faults;
mod intrigue;
mod lifecycle;
mod link;
#[cfg(test)]
mod model;
mod network;
mod offence;
mod peer;
mod sctp;
mod setup;
mod verdict;
mod watchdog;

use std::cmp::Reverse;
use std::collections::{BTreeMap, BinaryHeap};
use std::time::Duration;

use fastrand::Rng;
use instep_core::{Game, Rules};

pub use self::chaos::{Chaos, ChaosRun};
use self::checker::Checker;
pub use self::checker::{Desync, Problem};
pub use self::event::Event;
pub use self::link::{Link, PACKET_OVERHEAD, Trace, TraceError};
use self::network::Network;
pub use self::offence::Offence;
pub use self::peer::{Peer, PeerId};
pub use self::setup::{Setup, Topology};
use self::watchdog::Watchdog;
use crate::room::Mark;
use crate::{PeerReport, PeerState, Session};

/// How long [`Sim::run_until`] waits.
const PATIENCE: Duration = seconds(60);
const WATCH_PERIOD: Duration = millis(250);

/// This many seconds.
pub const fn seconds(seconds: u64) -> Duration {
    Duration::from_secs(seconds)
}

/// This many milliseconds.
pub const fn millis(millis: u64) -> Duration {
    Duration::from_millis(millis)
}

/// A simulated room. Each peer draws 60 frames a second, or one a tick if that is more.
///
/// Methods that take a [`PeerId`] may panic if there has never been such a peer. Those that need it
/// to be running do nothing once it is gone.
pub struct Sim {
    setup: Setup,
    now: Duration,
    rng: Rng,
    network: Network,
    checker: Checker,
    watchdog: Watchdog,
    peers: BTreeMap<PeerId, Box<Peer>>,
    /// When each running program, known by its arrival, has its next frame.
    frames: BinaryHeap<Reverse<(Duration, PeerId, u64)>>,
    arrivals: u64,
    /// The player or host that came before all others that are still there.
    eldest: Option<PeerId>,
    marks_of_the_gone: BTreeMap<Mark, u64>,
    next_watch: Duration,
    /// Whose each key is, as a report spells it.
    keys: BTreeMap<String, PeerId>,
}

impl Sim {
    /// Sets up a room of the game `G`, with every peer on `link`.
    ///
    /// # Panics
    /// If the game's assets do not load. [`Setup::new`] takes loaded rules.
    pub fn of<G: Game>(link: Link) -> Setup {
        Setup::new(
            Rules::of::<G>().unwrap_or_else(|error| panic!("{error}")),
            link,
        )
    }

    /// The game.
    pub fn rules(&self) -> &Rules {
        &self.setup.rules
    }

    /// The simulated time since the start.
    pub fn now(&self) -> Duration {
        self.now
    }

    /// One peer.
    #[track_caller]
    pub fn peer(&self, peer: PeerId) -> &Peer {
        self.peers
            .get(&peer)
            .expect("the room has had no such peer")
    }

    /// A peer's [report](Peer::report), with the offenders under the simulator's numbers too.
    #[track_caller]
    pub fn report(&self, peer: PeerId) -> PeerReport {
        let mut report = self.peer(peer).report();
        for offender in &mut report.offenders {
            offender.peer = (offender.key.as_ref()).and_then(|key| Some(self.keys.get(key)?.get()));
        }
        report
    }

    /// Every peer that has been in the room, in order of number.
    pub fn peers(&self) -> impl Iterator<Item = &Peer> {
        self.peers.values().map(|peer| &**peer)
    }

    /// The numbers of the first `N` peers: `let [ann, bob] = room.first();`.
    #[track_caller]
    pub fn first<const N: usize>(&self) -> [PeerId; N] {
        let mut peers = self.peers.keys();
        std::array::from_fn(|_| *peers.next().expect("the room has had fewer peers"))
    }

    /// The peer that proposes changes of the roster.
    ///
    /// # Panics
    /// If none does at this moment.
    #[track_caller]
    pub fn coordinator(&self) -> PeerId {
        self.peers()
            .find(|peer| peer.activity().coordinating)
            .expect("nobody coordinates")
            .id
    }

    /// How often any peer has taken a rare path of the protocol.
    #[doc(hidden)]
    pub fn marks(&self, mark: Mark) -> u64 {
        self.marks_of_the_gone.get(&mark).unwrap_or(&0)
            + self.peers().map(|peer| peer.marks(mark)).sum::<u64>()
    }

    /// Lets time pass.
    pub fn run(&mut self, duration: Duration) {
        self.run_at_most(duration, |_| false);
    }

    /// Lets time pass until `done`, which is asked after every frame, and tells how long that took.
    ///
    /// # Panics
    /// After a simulated minute.
    #[track_caller]
    pub fn run_until(&mut self, done: impl FnMut(&Self) -> bool) -> Duration {
        let start = self.now;
        assert!(
            self.run_at_most(PATIENCE, done),
            "it did not happen within {PATIENCE:?}\n{self}"
        );
        self.now - start
    }

    /// Lets time pass until `done` or for `limit`, and tells whether it was done.
    pub fn run_at_most(&mut self, limit: Duration, mut done: impl FnMut(&Self) -> bool) -> bool {
        let end = self.now + limit;
        while !done(self) {
            if !self.next_frame(end) {
                self.now = end;
                return false;
            }
        }
        true
    }

    /// Runs the next frame of any peer, if there is one by `end`.
    fn next_frame(&mut self, end: Duration) -> bool {
        let Some(&Reverse((at, id, arrival))) = self.frames.peek().filter(|next| next.0.0 <= end)
        else {
            return false;
        };
        self.frames.pop();
        self.now = at;
        let period = self.frame_period();
        let peer = self.peers.get_mut(&id).expect("peers are never removed");
        let Some(running) = peer
            .running
            .as_ref()
            .filter(|running| running.arrival == arrival)
        else {
            return true;
        };
        let speed = running.pace.speed;
        let wakes = running.entered.is_none() && at >= running.pace.frozen_until;
        self.frames.push(Reverse((
            at + if speed == 1.0 {
                period
            } else {
                period.div_f64(speed)
            },
            id,
            arrival,
        )));
        peer.frame(
            at,
            self.eldest == Some(id),
            &self.setup.rules,
            &mut self.network,
            &mut self.checker,
        );
        let distrusted = (peer.running.as_mut()).and_then(|it| it.room.poll_distrusted());
        if peer.state() == PeerState::Gone {
            self.exit(id);
        } else if wakes {
            self.enter(id, true);
        } else if let Some(link) = distrusted {
            self.go_around(id, link);
        }
        if at >= self.next_watch {
            self.next_watch = at + WATCH_PERIOD;
            self.checker.prune(at);
            self.watch_progress();
        }
        true
    }

    fn frame_period(&self) -> Duration {
        Duration::from_nanos(1_000_000_000_u64.div_ceil(self.rules().tick_rate().max(60).into()))
    }

    fn running(&self) -> impl Iterator<Item = &Peer> {
        self.peers().filter(|peer| peer.running.is_some())
    }

    #[track_caller]
    fn peer_mut(&mut self, peer: PeerId) -> &mut Peer {
        self.peers
            .get_mut(&peer)
            .expect("the room has had no such peer")
    }
}

/// A line for each peer, to read when a test fails.
impl std::fmt::Display for Sim {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        write!(
            f,
            "at {:.3} s of seed {}:",
            self.now.as_secs_f64(),
            self.setup.seed
        )?;
        for peer in self.peers() {
            let PeerReport {
                state,
                confirmed,
                players,
                ..
            } = peer.report();
            write!(
                f,
                "\n  peer {}: {state:?}, confirmed tick {confirmed} with {players} playing",
                peer.id
            )?;
            if peer.activity().coordinating {
                write!(f, ", coordinating")?;
            }
            if let Some(notice) = peer.notices().next_back() {
                write!(f, "; last told \"{notice}\"")?;
            }
        }
        Ok(())
    }
}
