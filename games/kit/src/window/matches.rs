//! The match that a window shows: on this machine, or in a room.

use std::time::Duration;

use anyhow::ensure;
use instep_core::{Lag, MatchId, Rules, Seat};
use instep_netcode::transport::Failure;
use instep_netcode::{Controller, CueEvent, Notice, PeerReport, Picture};

use super::Ghost;
use crate::Link;
use crate::app::Entry;
use crate::options::Options;
use crate::peer::{Entrance, Peer};
use crate::platform;
use crate::practice::{Dummy, Practice};

/// Where a window's match is recorded.
#[cfg(not(target_arch = "wasm32"))]
pub(crate) type Tape = Option<crate::recording::Recording>;
/// Where a window's match is recorded.
#[cfg(target_arch = "wasm32")]
pub(crate) type Tape = instep_replay::Recorder<Vec<u8>>;

#[allow(clippy::large_enum_variant, reason = "there is only ever one")]
pub(crate) enum Match {
    Local(Practice, Tape),
    /// With the link to give a friend.
    Room(Peer<Tape>, Link),
}

impl Match {
    /// A match on this machine. It is the ghost's own, seed and settings alike, unless options choose another.
    pub fn local(
        entry: &Entry,
        rules: Rules,
        options: &Options,
        ghost: Option<&Ghost>,
        tape: Tape,
    ) -> anyhow::Result<Self> {
        ensure!(
            options.netcode.is_none() && !options.relay && options.impairment()?.is_none(),
            "netcode, relay, delay, jitter and loss need a link to a room"
        );
        let usual = if ghost.is_some() { 1 } else { entry.players };
        let players = match options.bots {
            Some(bots) => options.people() + usize::from(bots),
            None => options
                .people()
                .max(options.players.unwrap_or(usual).into()),
        };
        ensure!(
            (1..=entry.seats.into()).contains(&players),
            "{} takes 1 to {} players, not {players}",
            entry.name,
            entry.seats
        );
        let mut set = options.set.clone();
        if options.training {
            set.set.splice(
                ..0,
                entry.view()?.training.iter().map(|&pair| pair.to_owned()),
            );
        }
        let world = match ghost.and_then(Ghost::start) {
            Some(world) if set.set.is_empty() && options.seed.is_none() => world,
            _ => rules.start(
                options.seed.unwrap_or(platform::entropy()?),
                &set.settings(&rules)?,
            )?,
        };
        let players = options.local_players(&rules, players)?;
        let lag = if let Some(Lag::Fixed(ticks)) = options.lag {
            ticks
        } else {
            0
        };
        let id = MatchId::from_bits(platform::entropy()?);
        let mut practice = Practice::new(rules, id, world, players, lag);
        if options.training && options.people() == 1 {
            practice.set_dummy(Dummy::Still);
        }
        Ok(Self::Local(practice, tape))
    }

    pub fn room(rules: Rules, link: Link, options: &Options, tape: Tape) -> anyhow::Result<Self> {
        let invitation = options.invitation(&link);
        let mut entrance = Entrance::new(rules, link, options.clone());
        entrance.draws = true;
        Ok(Self::Room(entrance.enter(tape)?, invitation))
    }

    /// Call it once the window is open: until then, no earlier recording is moved.
    pub fn begin(&mut self) {
        if let Self::Local(practice, tape) = self {
            practice.begin(tape);
        }
    }

    pub fn advance(
        &mut self,
        now: Duration,
        controller: &mut dyn Controller,
    ) -> Result<(), Failure> {
        match self {
            Self::Local(practice, tape) => practice.advance(now, controller, tape),
            Self::Room(peer, _) => peer.advance(now, controller)?,
        }
        Ok(())
    }

    pub fn picture(&self) -> Option<Picture<'_>> {
        match self {
            Self::Local(practice, _) => Some(practice.picture()),
            Self::Room(peer, _) => peer.driver.session().picture(),
        }
    }

    /// Whether one of this peer's own players sits in `seat`.
    pub fn has_seat(&self, seat: Seat) -> bool {
        self.picture()
            .is_some_and(|picture| picture.seats.contains(&seat))
    }

    pub fn poll_cue(&mut self) -> Option<CueEvent> {
        match self {
            Self::Local(practice, _) => practice.poll_cue(),
            Self::Room(peer, _) => peer.driver.session_mut().poll_cue(),
        }
    }

    pub fn poll_notice(&mut self) -> Option<Notice> {
        match self {
            Self::Local(..) => None,
            Self::Room(peer, _) => peer.driver.session_mut().poll_notice(),
        }
    }

    pub fn report(&self) -> PeerReport {
        match self {
            Self::Local(practice, _) => practice.report(),
            Self::Room(peer, _) => peer.driver.session().report(),
        }
    }

    pub fn is_paused(&self) -> bool {
        matches!(self, Self::Local(practice, _) if practice.is_paused())
    }

    pub fn tape(&self) -> &Tape {
        match self {
            Self::Local(_, tape) => tape,
            Self::Room(peer, _) => peer.driver.journal(),
        }
    }

    #[cfg(not(target_arch = "wasm32"))]
    pub fn tape_mut(&mut self) -> &mut Tape {
        match self {
            Self::Local(_, tape) => tape,
            Self::Room(peer, _) => peer.driver.journal_mut(),
        }
    }

    #[cfg(not(target_arch = "wasm32"))]
    pub fn into_tape(self) -> Tape {
        match self {
            Self::Local(_, tape) => tape,
            Self::Room(peer, _) => peer.driver.into_journal(),
        }
    }
}
