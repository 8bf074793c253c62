//! Turns a link and its options into a running peer.

use std::time::Duration;

use instep_core::{AnyWorld, Journal, MatchId, Rules};
use instep_netcode::transport::{Failure, Impaired, Role};
use instep_netcode::{Controller, PeerState, RoomConfig};

use crate::driver::Driver;
use crate::link::Link;
use crate::network::{self, route_advice};
use crate::options::Options;
use crate::platform::StoredToken;

/// How long a peer that leaves waits for the others to hear of it.
const FAREWELL: Duration = Duration::from_secs(1);

/// What a peer needs to enter a room.
pub struct PeerConfig {
    rules: Rules,
    link: Link,
    options: Options,
    /// Whether it takes no seat, and forwards for the others.
    pub is_host: bool,
    /// Whether this host keeps its match saved.
    pub saves: bool,
    /// The saved match, and the world to resume it from.
    pub resumed: Option<(MatchId, Box<dyn AnyWorld>)>,
    pub(crate) draws: bool,
}

impl PeerConfig {
    /// For a player or a spectator with no window. `options` has those of the link already.
    pub fn new(rules: Rules, link: Link, options: Options) -> Self {
        Self {
            rules,
            link,
            options,
            is_host: false,
            saves: false,
            resumed: None,
            draws: false,
        }
    }

    fn role(&self) -> Role {
        match (self.is_host, self.options.watch) {
            (true, _) => Role::Host,
            (false, true) => Role::Spectator,
            (false, false) => Role::Player,
        }
    }

    fn asks(&self) -> bool {
        self.options.ask && self.options.may_change_seats() && self.role() == Role::Player
    }

    fn config(&mut self) -> anyhow::Result<RoomConfig> {
        let (rules, options) = (&self.rules, &self.options);
        let entropy = getrandom::u64()?;
        // A spectator brings its players for when it sits down.
        let players =
            usize::from(options.local.unwrap_or(1)) + usize::from(options.bots.unwrap_or(0));
        let role = if self.asks() {
            Role::Spectator
        } else {
            self.role()
        };
        let mut config = RoomConfig::new(rules.clone(), entropy)
            .with_role(role)
            .with_name(options.name.as_deref().unwrap_or_default())
            .with_encoded_players(options.local_players(rules, players)?)
            .with_encoded_settings(options.encoded_settings(rules, &[])?)
            .with_seed(options.seed.unwrap_or(entropy))
            .with_gather(options.players.unwrap_or(0))
            .with_lag(options.lag.unwrap_or(rules.netplay().lag()))
            .with_interest(options.interest.unwrap_or(rules.netplay().interest()));
        if options.arrivals {
            config = config.with_arrivals();
        }
        if self.saves {
            config = config.with_saving();
        }
        if let Some((id, world)) = self.resumed.take() {
            config = config.with_save(world).with_match_id(id);
        }
        Ok(if self.draws {
            config.with_easing()
        } else {
            config
        })
    }

    /// Begins to connect. An error is a mistake in the options.
    pub fn enter<J: Journal>(mut self, journal: J) -> anyhow::Result<Peer<J>> {
        self.options.check_for_room(&self.rules)?;
        let (mut config, role) = (self.config()?, self.role());
        let impairment = self.options.impairment()?;
        // A host that lists its room has to prove, after a restart, that it was the founder.
        let needs_key =
            role == Role::Host && self.options.listed && self.options.host_key.is_none();
        let token = (role == Role::Player || needs_key).then(|| StoredToken::claim(&self.link));
        let token = token.transpose()?;
        if let Some(token) = token.as_ref().map(StoredToken::get) {
            config = config.with_token(token);
            if needs_key {
                let key = u128::from_le_bytes(token.to_bytes());
                self.options.host_key = Some(format!("{key:032x}"));
            }
        }
        let session = network::session(&self.options, config)?;
        let mut transport = network::transport(&self.link, role, &self.options)?;
        route_advice(&self.options).inspect(|advice| note!("{advice}"));
        if let Some(impairment) = impairment {
            transport = Box::new(Impaired::new(transport, impairment, getrandom::u64()?));
        }
        Ok(Peer {
            driver: Driver::new(session, transport, journal),
            token,
            asks: self.asks(),
            unclaimed: (role == Role::Spectator).then_some(self.link),
            leaving_since: None,
        })
    }
}

/// A [`Driver`] whose seat token outlives the program.
pub struct Peer<J> {
    /// Its session, transport and journal.
    pub driver: Driver<J>,
    token: Option<StoredToken>,
    /// Whether it waits for its player's word, unless it turns out to be the first in the room.
    asks: bool,
    /// The room of a spectator, which needs a token only once it sits down.
    unclaimed: Option<Link>,
    leaving_since: Option<Duration>,
}

impl<J: Journal> Peer<J> {
    /// [`Driver::advance`], which also stores a token that has changed.
    pub fn advance(
        &mut self,
        now: Duration,
        controller: &mut dyn Controller,
    ) -> Result<(), Failure> {
        self.driver.advance(now, controller)?;
        let is_first = self.driver.progress().earlier == Some(0);
        let session = self.driver.session_mut();
        if self.asks && is_first {
            session.sit();
        }
        self.asks &= !session.wants_seat() && session.picture().is_none();
        if let Err(error) = self.keep_token() {
            note!("warning: a restart will not find this seat again: {error:#}");
        }
        Ok(())
    }

    fn keep_token(&mut self) -> anyhow::Result<()> {
        let session = self.driver.session();
        if let Some(link) = self.unclaimed.take_if(|_| session.wants_seat()) {
            self.token = Some(StoredToken::claim(&link)?);
        }
        match (&mut self.token, session.token()) {
            (Some(kept), Some(token)) if kept.get() != token => kept.set(token),
            _ => Ok(()),
        }
    }

    /// Gives up this peer's seats. Go on advancing and asking until it says that it is done.
    pub fn leave(&mut self, now: Duration) -> bool {
        let session = self.driver.session_mut();
        let since = *self.leaving_since.get_or_insert_with(|| {
            session.leave();
            now
        });
        session.report().state == PeerState::Gone || now - since >= FAREWELL
    }
}
