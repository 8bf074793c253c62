//! What plays a match: on this machine, in a room, or from a file.

use std::time::Duration;

use anyhow::ensure;
use instep_core::{Journal, MatchId, Rules, Seat};
use instep_netcode::transport::Failure;
use instep_netcode::{Companion, Controller, CueEvent, Notice, PeerReport, Picture};

use crate::games::GameInfo;
use crate::ghost::Ghost;
use crate::link::Link;
use crate::local::{Dummy, LocalMatch};
use crate::options::Options;
use crate::peer::{Peer, PeerConfig};
use crate::recent::Recent;
use crate::replaying::ReplayMatch;

/// A match that somebody looks at, and the journal that it is recorded in.
pub enum Play<J> {
    /// On this machine.
    Local(Box<LocalMatch>, Recent<J>),
    /// In a room, with the link to give a friend.
    Room(Box<Peer<Recent<J>>>, Link),
    /// From a file. Nothing is written to its journal.
    Replay(Box<ReplayMatch>, Recent<J>),
}

impl<J: Journal> Play<J> {
    /// A match on this machine. It is the ghost's own, seed and settings alike, unless options choose another.
    pub fn local(
        game: &GameInfo,
        rules: Rules,
        options: &Options,
        ghost: Option<&Ghost>,
        journal: J,
    ) -> anyhow::Result<Self> {
        ensure!(
            options.netcode.is_none() && !options.relay && options.impairment()?.is_none(),
            "netcode, relay, delay, jitter and loss need a link to a room"
        );
        let usual = if ghost.is_some() { 1 } else { game.players };
        let players = match options.bots {
            Some(bots) => options.people() + usize::from(bots),
            None => options
                .people()
                .max(options.players.unwrap_or(usual).into()),
        };
        ensure!(
            (1..=game.seats.into()).contains(&players),
            "{} takes 1 to {} players, not {players}",
            game.name,
            game.seats
        );
        let training = if options.training { game.training } else { &[] };
        let is_usual = training.is_empty() && options.settings.is_empty() && options.seed.is_none();
        let world = match ghost.and_then(Ghost::start) {
            Some(world) if is_usual && options.chosen_settings.is_none() => world,
            _ => rules.start(
                options.seed.unwrap_or(getrandom::u64()?),
                &options.encoded_settings(&rules, training)?,
            )?,
        };
        let players = options.local_players(&rules, players)?;
        let id = MatchId::from_bits(getrandom::u64()?);
        let mut local = LocalMatch::new(rules, id, world, players, options.local_lag());
        if options.training && options.people() == 1 {
            local.set_dummy(Dummy::Still);
        }
        Ok(Self::Local(local.into(), Recent::new(journal)))
    }

    /// Begins to enter the room of `link`.
    pub fn room(rules: Rules, link: Link, options: &Options, journal: J) -> anyhow::Result<Self> {
        let invitation = options.invitation(&link);
        let mut config = PeerConfig::new(rules, link, options.clone());
        config.draws = true;
        Ok(Self::Room(
            config.enter(Recent::new(journal))?.into(),
            invitation,
        ))
    }

    /// Call it once the window is open: until then, no earlier recording is moved.
    pub fn begin(&mut self) {
        if let Self::Local(local, journal) = self {
            local.begin(journal);
        }
    }

    /// Plays the ticks that are due by `now`.
    pub fn advance(
        &mut self,
        now: Duration,
        controller: &mut dyn Controller,
    ) -> Result<(), Failure> {
        match self {
            Self::Local(local, journal) => local.advance(now, controller, journal),
            Self::Room(peer, _) => peer.advance(now, controller)?,
            Self::Replay(replay, _) => (replay.advance)(replay, now),
        }
        Ok(())
    }

    /// Lets time pass with no ticks, unless others are playing on. Tells whether it did.
    pub fn rest(&mut self) -> bool {
        match self {
            Self::Local(local, _) => local.rest(),
            Self::Replay(replay, _) => replay.rest(),
            Self::Room(..) => return false,
        }
        true
    }

    /// What to draw, once there is a world.
    pub fn picture(&self) -> Option<Picture<'_>> {
        match self {
            Self::Local(local, _) => Some(local.picture()),
            Self::Room(peer, _) => peer.driver.session().picture(),
            Self::Replay(replay, _) => Some(replay.picture()),
        }
    }

    /// Whether one of this peer's own players sits in `seat`.
    pub fn has_seat(&self, seat: Seat) -> bool {
        self.picture()
            .is_some_and(|picture| picture.seats.contains(&seat))
    }

    /// The next news of a cue.
    pub fn poll_cue(&mut self) -> Option<CueEvent> {
        match self {
            Self::Local(local, _) => local.poll_cue(),
            Self::Room(peer, _) => peer.driver.session_mut().poll_cue(),
            Self::Replay(replay, _) => replay.poll_cue(),
        }
    }

    /// The next thing to tell the player.
    pub fn poll_notice(&mut self) -> Option<Notice> {
        match self {
            Self::Local(..) | Self::Replay(..) => None,
            Self::Room(peer, _) => peer.driver.session_mut().poll_notice(),
        }
    }

    /// How the match is going.
    pub fn report(&self) -> PeerReport {
        match self {
            Self::Local(local, _) => local.report(),
            Self::Room(peer, _) => peer.driver.session().report(),
            Self::Replay(replay, _) => replay.report(),
        }
    }

    /// Who else is in its room.
    pub fn company(&self) -> Vec<Companion> {
        match self {
            Self::Room(peer, _) => peer.driver.company(),
            _ => Vec::new(),
        }
    }

    /// Whether training has paused it.
    pub fn is_paused(&self) -> bool {
        matches!(self, Self::Local(local, _) if local.is_paused())
    }

    /// Its journal.
    pub fn journal(&self) -> &J {
        match self {
            Self::Local(_, recent) | Self::Replay(_, recent) => &recent.journal,
            Self::Room(peer, _) => &peer.driver.journal().journal,
        }
    }

    /// Its journal, to change.
    pub fn journal_mut(&mut self) -> &mut J {
        &mut self.recent().journal
    }

    /// Its last seconds. A replay keeps none.
    pub fn recent(&mut self) -> &mut Recent<J> {
        match self {
            Self::Local(_, recent) | Self::Replay(_, recent) => recent,
            Self::Room(peer, _) => peer.driver.journal_mut(),
        }
    }

    /// Ends the match, and gives the journal back.
    pub fn into_journal(self) -> J {
        match self {
            Self::Local(_, recent) | Self::Replay(_, recent) => recent.journal,
            Self::Room(peer, _) => peer.driver.into_journal().journal,
        }
    }
}
