//! Every limit that decides who is waited for, and for how long.

use std::time::Duration;

use instep_core::{Lag, Netplay, Outage, Pacing};

use super::probe::Bug;
use crate::transport::Role;

/// The limits that follow from a game's [`Netplay`] and a peer's role.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct Policy {
    /// A player is a spectator for as long as it neither has a seat nor asks for one.
    pub role: Role,
    pub seats: u8,
    /// Whether this peer waits in the queue of a full room.
    pub queues: bool,
    tick_rate: u32,
    /// How long the match stands still for a player; nothing if it plays on.
    pub pause: Option<Duration>,
    /// How long an away seat is kept for its player.
    pub seat_held: Duration,
    /// Whether the clock stops for a player who cannot move.
    pub holds_clock: bool,
    pacing: Pacing,
    /// The most ticks that the picture runs past the inputs that are final.
    pub max_rollback: u32,

    /// How often an idle link carries logs, and how often a status.
    pub heartbeat: Duration,
    pub status: Duration,
    /// A log that has not grown for this long is sought by another route.
    pub stale: Duration,
    /// A link that has carried nothing for this long is taken for broken, and a request that has not
    /// been repeated for withdrawn.
    pub quiet: Duration,
    /// Word of a running member gets through any relays within this time.
    pub unheard: Duration,
    /// One who is not heard of for this long loses its place in the queue.
    pub place_held: Duration,
    /// How far a log may trail the clock, if the match does not wait for it.
    pub late: Duration,
    /// How long to listen after a gap in one's own clock or hearing, before accusing anybody.
    pub listen: Duration,
    /// A peer that hears nobody takes the fault for its own for this long.
    pub deaf: Duration,
    /// A match that should play on, and has stood still for this long, takes any accusation.
    pub deadlock: Duration,

    /// How often an unanswered message is sent again.
    pub repeat: Duration,
    /// How long another's ballot or change is given to get through, before acting against it.
    pub defer: Duration,
    /// How long a member that is not waited for may take to answer a ballot.
    pub answer: Duration,
    /// How long a leaving peer keeps saying so, if it does not hear that it was heard.
    pub farewell: Duration,
    /// After this long at one door, another is tried.
    pub door: Duration,
    /// With no match or world in reach for this long, there is none to wait for.
    pub stranded: Duration,
    /// Histories whose confirmed ticks are closer than this have got equally far.
    pub equally_far: Duration,
    /// How long a desync waits for every side's check, before numbers decide it.
    pub dispute: Duration,

    pub bug: Option<Bug>,
}

impl Policy {
    pub fn new(netplay: &Netplay, tick_rate: u32, role: Role) -> Self {
        let (millis, seconds) = (Duration::from_millis, Duration::from_secs);
        let turns = netplay.pacing() == Pacing::Turns;
        let either = |usual, in_turns| if turns { in_turns } else { usual };
        let pause = match netplay.outage() {
            Outage::Pause(limit) => Some(limit.unwrap_or(Duration::MAX)),
            _ => None,
        };
        let period = seconds(netplay.send_period().max(2).into()) / tick_rate;
        let quiet = either(millis(600).max(period * 6), seconds(5));
        Self {
            role,
            seats: netplay.seats(),
            queues: netplay.has_queue(),
            tick_rate,
            pause,
            seat_held: pause.unwrap_or(netplay.seat_held_for()),
            holds_clock: pause.is_some() && !turns,
            pacing: netplay.pacing(),
            max_rollback: netplay.max_rollback().unwrap_or(u32::MAX),
            heartbeat: either(millis(200), millis(1500)),
            status: either(millis(400), seconds(3)),
            stale: either(millis(150).max(period * 3), millis(3500)),
            quiet,
            unheard: 2 * quiet + seconds(2),
            place_held: 4 * quiet + seconds(13),
            late: either(netplay.late_after(), netplay.late_after().max(seconds(10))),
            listen: millis(700),
            deaf: millis(2500),
            deadlock: seconds(5),
            repeat: millis(80),
            defer: millis(400),
            answer: quiet + millis(1500),
            farewell: millis(700),
            door: millis(1500),
            stranded: seconds(3),
            equally_far: quiet + seconds(2),
            dispute: millis(1500),
            bug: None,
        }
    }

    /// How many ticks the clock of one in that `role` may run past the inputs that are final.
    pub fn window(&self, role: Role) -> u32 {
        match (self.pacing, self.pause) {
            (Pacing::Turns, _) => u32::MAX,
            // The picture must run on through a time-out, a change of coordinator and a seal.
            (_, None) => 8 * self.tick_rate,
            // It hears of a tick later than the players, and has to keep their time for its turn.
            _ if role == Role::Spectator => self.tick_rate.div_ceil(2),
            (Pacing::Lockstep, _) => 1,
            _ if role == Role::Player && self.max_rollback < u32::MAX => {
                self.max_rollback.min(8 * self.tick_rate)
            }
            _ => self.tick_rate.div_ceil(4),
        }
    }

    /// How many confirmed ticks of the logs a newcomer fetches, as it may be the only way between
    /// members who still lack them.
    pub fn backlog(&self) -> u32 {
        let ahead = match self.role {
            Role::Spectator => return 1,
            _ if self.pacing == Pacing::Turns => return u32::MAX,
            Role::Host => 10 * self.tick_rate,
            Role::Player if self.pause.is_some() => {
                self.window(Role::Player).max(self.tick_rate.div_ceil(4))
            }
            Role::Player => self.tick_rate.div_ceil(4),
        };
        ahead + 2 * Lag::MAX_TICKS
    }

    /// The ticks that `time` spans, rounded up.
    pub fn ticks(&self, time: Duration) -> u32 {
        (time.as_secs_f64() * f64::from(self.tick_rate)).ceil() as u32
    }

    pub fn has(&self, bug: Bug) -> bool {
        self.bug == Some(bug)
    }
}
