//! What a peer says about itself.

use std::fmt;

use instep_core::{Seat, Tick};
use serde::Serialize;

use crate::transport::{Role, Route};
use crate::{LinkId, Misconduct};

/// What a peer is doing.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize)]
#[serde(rename_all = "lowercase")]
#[non_exhaustive]
pub enum PeerState {
    /// It has no world yet.
    #[default]
    Connecting,
    /// Its inputs move its seats.
    Playing,
    /// It follows the match with no seat: a spectator, one who waits for a seat, or a host.
    Watching,
    /// The room went on without it, and it is trying to return.
    Away,
    /// It has left, or was refused.
    Gone,
}

/// A peer's state, and what the match has cost it so far.
#[derive(Clone, Debug, Default, PartialEq, Serialize)]
#[non_exhaustive]
pub struct PeerReport {
    /// Its number, from 1, in order of arrival; 0 until it has one.
    pub peer: u32,
    /// What it is doing.
    pub state: PeerState,
    /// Its last confirmed tick.
    pub confirmed: Tick,
    /// The last tick that can no longer be overruled; see [`Picture::is_final`](crate::Picture::is_final).
    pub final_tick: Tick,
    /// How many seats are playing on that tick.
    pub players: u32,
    /// Frames since it began to play.
    pub frames: u64,
    /// Frames in which a tick was due and none was shown.
    pub stalled_frames: u64,
    /// The longest run of such frames.
    pub longest_stall_ms: u64,
    /// How often a guess was wrong.
    pub rollbacks: u64,
    /// How many ticks were predicted again.
    pub resimulated_ticks: u64,
    /// The most ticks that one wrong guess undid.
    pub deepest_rollback: u32,
    /// How many ticks the picture is ahead of the confirmed world now.
    pub predicted_ticks: u32,
    /// Its local lag now.
    pub lag_ticks: u32,
    /// The round trip of its slowest link to a player or a host.
    pub ping_ms: Option<u32>,
    /// How far that link's round trips are from their mean, on average.
    pub jitter_ms: Option<u32>,
    /// The lag that [`Lag::Auto`](instep_core::Lag::Auto) would choose for these links.
    pub suggested_lag: Option<u32>,
    /// The names of those who wait for a seat, the next first. They are any text, or empty.
    pub queue: Vec<String>,
    /// This peer's place among them, from 1.
    pub queue_place: Option<u32>,
    /// Which way its packets go, or last went.
    pub route: Option<Route>,
    /// Payload sent, without transport headers.
    pub sent_bytes: u64,
    /// Packets sent.
    pub sent_packets: u64,
    /// Payload received.
    pub received_bytes: u64,
    /// From its first link opening until its input moved its own entity on its screen.
    pub playing_after_ms: Option<u64>,
    /// From its first link opening until its whole world was confirmed.
    pub caught_up_after_ms: Option<u64>,
    /// While a snapshot arrives, the share that has, from 0 to 1.
    pub snapshot_progress: Option<f32>,
    /// How long the match has been waiting for a player, if it is.
    pub paused_ms: Option<u64>,
    /// How often its hash of a tick differed from another peer's.
    pub desyncs: u32,
    /// For how many of those the other peer has handed over its side, which the recording then has.
    pub desyncs_with_evidence: u32,
    /// The players whose inputs have come later than the game allows.
    pub late: Vec<Lateness>,
    /// The first 64 breaches of the protocol that it has seen.
    pub offenders: Vec<Offender>,
}

/// Another peer in the room.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
#[non_exhaustive]
pub struct Companion {
    /// What it calls itself: any text, or none.
    pub name: String,
    /// What it is there for.
    pub role: Role,
    /// The seats that it has now.
    pub seats: Vec<Seat>,
    /// Whether it has the world, or waits only for the match to start.
    pub is_ready: bool,
    /// See [`Session::set_wants_rematch`](crate::Session::set_wants_rematch).
    pub wants_rematch: bool,
    /// The link to it. With none it is reached through others, and only its role and seats are known.
    pub link: Option<LinkId>,
    /// That link's round trip.
    pub ping_ms: Option<u32>,
    /// Which way that link goes. A session does not know; a `Driver` fills it in.
    pub route: Option<Route>,
}

/// How often one player's inputs have fallen behind by more than
/// [`Netplay::late_after`](instep_core::Netplay::late_after). A bad link does that too.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize)]
#[non_exhaustive]
pub struct Lateness {
    /// The player's seat.
    pub seat: Seat,
    /// How many times.
    pub times: u32,
}

/// A peer that has broken the protocol.
#[derive(Clone, Debug, PartialEq, Eq, Serialize)]
#[non_exhaustive]
pub struct Offender {
    /// Its number, as in [`PeerReport::peer`]; nothing if it was no member.
    pub peer: Option<u32>,
    /// The start of its public key, in hexadecimal; nothing if it has proved none.
    pub key: Option<String>,
    /// The seats of its players.
    pub seats: Vec<Seat>,
    /// What it did.
    pub misconduct: Misconduct,
}

impl fmt::Display for Offender {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match (self.seats.first(), self.peer, &self.key) {
            (Some(seat), ..) => write!(f, "Player {}", seat.index() + 1),
            (_, Some(peer), _) => write!(f, "Peer {peer}"),
            (.., Some(key)) => write!(f, "The stranger {key}"),
            _ => write!(f, "A stranger"),
        }?;
        write!(f, " {}", self.misconduct)
    }
}
