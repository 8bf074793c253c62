//! What goes into [`Membership`](super::Membership), and what comes out of it.

use std::time::Duration;

use instep_core::Tick;
use serde::{Deserialize, Serialize};

use super::message::{Message, RosterMessage};
use crate::keys::Keys;
use crate::room::policy::Policy;
use crate::room::probe::Mark;
use crate::room::roster::{Ancestry, Application, Change, Member, PeerId, RosterId, Stay};
use crate::transport::Role;
use crate::{LinkId, Misconduct, Precedence};

/// Enough for a player behind a relay, two hosts and another relay.
pub const MOST_HOPS: u8 = 5;

/// Where a peer stands in its match, as it tells its neighbours.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, Serialize, Deserialize)]
pub struct Standing {
    pub roster: RosterId,
    /// Nothing for one that only follows the match: a spectator, or a peer not yet admitted.
    pub stay: Option<Stay>,
    /// Its confirmed tick, if it has a whole world that it trusts.
    pub confirmed: Option<Tick>,
    /// How many links away the nearest such world is, if there is one in reach.
    pub world_hops: Option<u8>,
    /// Whether it has so few neighbours that it relies on each for news.
    pub is_remote: bool,
}

/// A peer at the end of a working link.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct Neighbour {
    pub link: LinkId,
    pub peer: PeerId,
    pub role: Role,
    pub standing: Option<Standing>,
    /// Whether it waits for players to start a match with.
    pub is_gathering: bool,
}

impl Neighbour {
    /// Whether it can let a peer into a match that still has a world.
    pub fn is_door(&self) -> bool {
        self.role != Role::Spectator && self.standing.is_some_and(|own| own.world_hops.is_some())
    }
}

/// What this peer has of one member.
#[derive(Clone, Copy, Debug)]
pub struct Progress {
    /// The end of its log, unless none of that has come.
    pub written: Option<Tick>,
    /// When it last showed any sign of life, by any route.
    pub heard_at: Duration,
    /// When this peer last had to take back entries of its log, which were forged.
    pub retracted_at: Option<Duration>,
}

/// What the rest of the peer knows at one moment.
#[derive(Clone, Copy)]
pub struct Facts<'a> {
    pub now: Duration,
    pub clock: Tick,
    /// The last tick for which every player's log is here.
    pub known: Tick,
    /// The last tick that this peer has taken for final, if it has a world that it trusts.
    pub confirmed: Option<Tick>,
    /// Whether that world is whole.
    pub is_whole: bool,
    /// Whether it has a world from before to go on from.
    pub has_fallback: bool,
    pub neighbours: &'a [Neighbour],
    pub keys: &'a dyn Keys,
    pub progress: &'a dyn Fn(Stay) -> Progress,
    /// How long the slowest member takes to answer.
    pub round_trip: &'a dyn Fn() -> Duration,
}

impl Facts<'_> {
    pub fn since(&self, time: Duration) -> Duration {
        self.now.saturating_sub(time)
    }

    pub fn heard_at(&self, member: &Member) -> Duration {
        (self.progress)(member.stay).heard_at
    }

    pub fn unheard_for(&self, member: &Member) -> Duration {
        self.since(self.heard_at(member))
    }

    /// How far this peer holds `member`'s log.
    pub fn log_end(&self, member: &Member) -> Tick {
        let written = (self.progress)(member.stay).written;
        written.unwrap_or(member.log_from - 1)
    }
}

/// A history that a peer gives way to, and why.
pub type Winner = (Precedence, Ancestry);

/// What the rest of the peer is to do.
#[derive(Clone, Debug, PartialEq, Eq)]
pub enum Effect {
    Send(LinkId, Message),
    /// Send this the way that its receiver's log comes, but not back by that link.
    Route(RosterMessage, Option<LinkId>),
    /// Give that neighbour the roster.
    Welcome(LinkId),
    /// Ask that neighbour for this member's log.
    Fetch(Stay, LinkId),
    /// Start a match, by calling [`Membership::found`](super::Membership::found).
    Found,
    /// The roster is now the one that this change makes.
    Changed(Change),
    /// This peer is out of its match and looks for the room's. It may have given way to that history.
    Rejoin(Option<Winner>),
    /// Another peer plays with this one's token, so it must apply with a new one.
    NewToken,
    /// Stop listening to that neighbour.
    Ban(LinkId, Misconduct),
    /// Report this peer, whose attempt has failed.
    Name(PeerId, Misconduct),
    End(End),
    Mark(Mark),
}

/// Why a peer is out of the room for good.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum End {
    Left,
    Full,
}

/// What every part works with, for one event.
pub struct Context<'a> {
    pub facts: Facts<'a>,
    pub policy: &'a Policy,
    pub application: &'a Application,
    pub effects: &'a mut Vec<Effect>,
}

impl Context<'_> {
    pub fn send(&mut self, link: LinkId, message: Message) {
        self.effects.push(Effect::Send(link, message));
    }

    pub fn is_spectator(&self) -> bool {
        self.policy.role == Role::Spectator
    }

    pub fn is_me(&self, member: &Member) -> bool {
        member.peer == self.application.peer
    }

    pub fn mark(&mut self, mark: Mark) {
        self.effects.push(Effect::Mark(mark));
    }

    /// Whether `period` has passed since `last`, which then becomes now.
    pub fn is_due(&self, last: &mut Option<Duration>, period: Duration) -> bool {
        let is_due = last.is_none_or(|at| self.facts.since(at) >= period);
        if is_due {
            *last = Some(self.facts.now);
        }
        is_due
    }
}
