//! Rooms: peers that come and go while all who stay compute the same match.
//!
//! | Module | Decides |
//! |---|---|
//! | `net` | who is at the end of each link, and what packets look like |
//! | `logs` | what this peer writes, what it holds of the others, and whom it asks for more |
//! | `roster` | who is a member from which tick, and which side of a split gives way |
//! | `clock` | which tick it is |
//! | `snapshot` | how a world gets to a peer that has none |
//! | `hashes` | whether worlds differ, and whose is replaced |
//! | `replica` | which of this peer's worlds can be trusted |
//! | `seeker`, `inside` | the two stages of a peer, which connect the parts above |
//! | `session` | which stage gets a packet or a frame |
//! | `config`, `tally`, `probe` | what a peer chose, what it reports, and what the simulator sees of it |

mod clock;
mod config;
mod hashes;
mod inside;
mod logs;
mod net;
mod probe;
mod replica;
mod roster;
mod seeker;
mod session;
mod snapshot;
mod tally;

use std::time::Duration;

use instep_core::{AnyWorld, Tick};

pub use self::config::{ConfigError, RoomConfig, SeatToken};
pub(crate) use self::config::{MAX_LOCAL_PLAYERS, MAX_PLAYER_BYTES};
use self::inside::{Inside, Peer};
use self::net::Net;
pub use self::probe::{Activity, Bug, Mark};
use self::replica::Replica;
use self::roster::{Application, Pedigree, PeerId, Roster, Seats};
use self::seeker::Seeker;
use self::tally::Tally;
use crate::transport::Role;
use crate::{Ending, LinkId, Misconduct, Notice, Refusal};

enum Stage {
    Seeking(Seeker),
    Inside(Box<Inside>),
    Gone,
}

/// The [`Session`](crate::Session) of the room protocol. With no links, it is play on one machine.
pub struct Room {
    peer: Peer,
    stage: Stage,
    attempt: u32,
    /// The seats of the present stay, or of the last.
    seats: Seats,
    /// The roster of the last stay.
    last_roster: Option<Pedigree>,
    drawn_at: Duration,
}

impl Room {
    /// A peer that looks for a match over the links that it will be given.
    ///
    /// # Errors
    /// If the settings or the players do not suit the game.
    pub fn new(config: RoomConfig) -> Result<Self, ConfigError> {
        let config = config.checked()?;
        let net = Net::new(&config.rules, PeerId::new(config.entropy), config.role);
        let peer = Peer {
            replica: Replica::new(&config),
            net,
            config,
            tally: Tally::default(),
        };
        Ok(Self {
            peer,
            stage: Stage::Seeking(Seeker::default()),
            attempt: 0,
            seats: Seats::new(),
            last_roster: None,
            drawn_at: Duration::ZERO,
        })
    }

    /// Peers that are all in one match from its first tick, in this order, without a word between
    /// them. The first one's seed, settings and save count.
    ///
    /// # Errors
    /// As [`new`](Self::new).
    #[doc(hidden)]
    pub fn start_together(
        configs: Vec<RoomConfig>,
        now: Duration,
    ) -> Result<Vec<Self>, ConfigError> {
        let mut rooms = configs
            .into_iter()
            .map(Self::new)
            .collect::<Result<Vec<_>, _>>()?;
        let members = rooms
            .iter()
            .map(|room| &room.peer.config)
            .filter(|config| config.role != Role::Spectator);
        let founders: Vec<Application> = members.map(|config| config.application(0)).collect();
        let Some(world) = rooms
            .first_mut()
            .map(|first| first.peer.config.first_world())
        else {
            return Ok(rooms);
        };
        for room in rooms.iter_mut().filter(|room| {
            founders
                .iter()
                .any(|founder| founder.peer == room.peer.net.me)
        }) {
            room.peer.net.now = now;
            room.found(world.duplicate(), Tick::ZERO, &founders);
        }
        Ok(rooms)
    }

    /// Starts a match from `world`, which is of this peer's last match through tick `shared`.
    fn found(&mut self, world: Box<dyn AnyWorld>, shared: Tick, founders: &[Application]) {
        let before = self
            .last_roster
            .as_ref()
            .filter(|_| shared > Tick::ZERO)
            .map(|roster| (roster, shared));
        let (roster, base) = (
            Roster::found(&*world, founders, before, self.peer.config.rules.netplay()),
            world.tick(),
        );
        if roster.member_of_peer(self.peer.net.me).is_none() {
            let seats = self.peer.config.rules.netplay().seats();
            return self.end(Ending::Refused(Refusal::Full { seats }));
        }
        self.peer.replica.found(world);
        self.peer.tally.begin(self.peer.net.now);
        self.enter(roster, base, None);
    }

    fn enter(&mut self, roster: Roster, base: Tick, welcome: Option<(clock::Reading, Duration)>) {
        if let Some(last) = self.last_roster.take() {
            self.peer
                .replica
                .abandon_after(last.last_shared_with(roster.pedigree()), &mut self.peer.net);
        }
        let inside = Inside::new(&mut self.peer, roster, base, welcome);
        inside.classify_links(&mut self.peer.net);
        self.seats.clone_from(&inside.seats);
        self.peer.tally.report.peer = inside
            .me()
            .map_or(0, |stay| stay.number().saturating_add(1));
        self.stage = Stage::Inside(Box::new(inside));
    }

    fn end(&mut self, ending: Ending) {
        self.stage = Stage::Gone;
        self.peer.net.notices.push_back(Notice::Ended(ending));
    }

    pub(crate) fn seat_token(&self) -> SeatToken {
        self.peer.config.token
    }

    /// What this peer is in the middle of.
    pub(crate) fn activity(&self) -> Activity {
        match &self.stage {
            Stage::Inside(inside) => inside.activity(),
            _ => Activity::default(),
        }
    }

    /// How often this peer has taken a rare path.
    pub(crate) fn marks(&self, mark: Mark) -> u64 {
        self.peer.net.probe.count(mark)
    }

    /// Makes this peer faulty, to test a checker.
    pub(crate) fn plant(&mut self, bug: Bug) {
        self.peer.net.probe.bug = Some(bug);
    }

    /// Replaces the confirmed world behind the protocol's back, to cause a desync.
    pub(crate) fn tamper(&mut self, world: Box<dyn AnyWorld>) {
        self.peer.replica.tamper(world);
    }
}

impl Peer {
    fn ban(&mut self, link: LinkId, misconduct: Misconduct, inside: Option<&mut Inside>) {
        if let Some((inside, stay)) =
            inside.zip(self.net.links.get(link).and_then(|link| link.member))
        {
            inside.expel(stay, misconduct, self.net.now);
        }
        self.net.ban(link, misconduct);
    }
}
