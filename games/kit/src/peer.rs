//! Turns a link and its options into a running peer.

use std::time::Duration;

use anyhow::ensure;
use instep_core::{AnyWorld, Journal, MatchId, Rules};
use instep_netcode::transport::{Failure, Impaired, Role, Transport};
use instep_netcode::{Controller, PeerState, RoomConfig, Session};

use crate::options::{Netcode, Options, check_host_key};
use crate::platform::{self, KeptToken};
use crate::{Driver, Link};

/// How long a peer that leaves waits for the others to hear of it.
const FAREWELL: Duration = Duration::from_secs(1);

#[cfg(not(feature = "online"))]
const NOT_ONLINE: &str = "this program was built without instep's feature `online`";

/// What a peer needs to enter a room.
pub(crate) struct Entrance {
    pub rules: Rules,
    pub link: Link,
    pub options: Options,
    pub is_host: bool,
    /// Whether this host keeps its match saved.
    pub saves: bool,
    /// The saved match, and the world to resume it from.
    pub resumed: Option<(MatchId, Box<dyn AnyWorld>)>,
    pub draws: bool,
}

impl Entrance {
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

    fn config(&mut self) -> anyhow::Result<RoomConfig> {
        let (rules, options) = (&self.rules, &self.options);
        let entropy = platform::entropy()?;
        let players = options.people() + usize::from(options.bots.unwrap_or(0));
        let mut config = RoomConfig::new(rules.clone(), entropy)
            .with_role(self.role())
            .with_encoded_players(options.local_players(rules, players)?)
            .with_encoded_settings(options.set.settings(rules)?)
            .with_seed(options.seed.unwrap_or(entropy))
            .with_gather(options.players.unwrap_or(0))
            .with_lag(options.lag.unwrap_or(rules.netplay().lag()))
            .with_interest(options.interest.unwrap_or(rules.netplay().interest()));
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
        ensure!(
            !self.options.training,
            "training is for one machine; leave out the link"
        );
        let (mut config, role) = (self.config()?, self.role());
        let impairment = self.options.impairment()?;
        let Options {
            listed, host_key, ..
        } = &self.options;
        check_host_key(host_key.as_deref())?;
        // A host that lists its room has to prove, after a restart, that it was the founder.
        let needs_key = role == Role::Host && *listed && host_key.is_none();
        let token = (role == Role::Player || needs_key).then(|| KeptToken::claim(&self.link));
        let token = token.transpose()?;
        let own_key = token.as_ref().filter(|_| needs_key);
        let host_key = own_key
            .map(|it| format!("{:032x}", u128::from_le_bytes(it.get().to_bytes())))
            .or(host_key.clone());
        if let Some(token) = &token {
            config = config.with_token(token.get());
        }
        let session = session(self.options.netcode.unwrap_or(Netcode::Room), config)?;
        let mut transport = transport(&self.link, role, &self.options, host_key)?;
        if let Some(impairment) = impairment {
            transport = Box::new(Impaired::new(transport, impairment, platform::entropy()?));
        }
        Ok(Peer {
            driver: Driver::new(session, transport, journal),
            token,
            leaving_since: None,
        })
    }
}

fn session(netcode: Netcode, config: RoomConfig) -> anyhow::Result<Box<dyn Session>> {
    Ok(match netcode {
        Netcode::Room => Box::new(instep_netcode::Room::new(config)?),
        #[cfg(feature = "online")]
        Netcode::Ggrs => Box::new(instep_netcode::Duel::new(config)?),
        #[cfg(not(feature = "online"))]
        Netcode::Ggrs => anyhow::bail!(NOT_ONLINE),
    })
}

#[cfg(feature = "online")]
fn transport(
    link: &Link,
    role: Role,
    options: &Options,
    host_key: Option<String>,
) -> anyhow::Result<Box<dyn Transport>> {
    use instep_netcode::transport::{self, Access};
    let access = host_key
        .into_iter()
        .fold(Access::default(), Access::with_host_key);
    let access = if options.listed {
        access.listed()
    } else {
        access
    };
    let access = if options.relay {
        access.relayed()
    } else {
        access
    };
    Ok(match link.signalling_url() {
        Some(url) => Box::new(transport::WebRtc::connect_with(&url, role, access)),
        None if options.relay => anyhow::bail!("a lan:// link has no server to relay through"),
        #[cfg(not(target_arch = "wasm32"))]
        None => Box::new(transport::Lan::join(link.game(), link.room(), role)),
        #[cfg(target_arch = "wasm32")]
        None => anyhow::bail!("a browser cannot open a lan:// link"),
    })
}

#[cfg(not(feature = "online"))]
fn transport(
    _: &Link,
    _: Role,
    _: &Options,
    _: Option<String>,
) -> anyhow::Result<Box<dyn Transport>> {
    anyhow::bail!(NOT_ONLINE)
}

/// A [`Driver`] whose seat token outlives the program.
pub(crate) struct Peer<J> {
    pub driver: Driver<J>,
    token: Option<KeptToken>,
    leaving_since: Option<Duration>,
}

impl<J: Journal> Peer<J> {
    pub fn advance(
        &mut self,
        now: Duration,
        controller: &mut dyn Controller,
    ) -> Result<(), Failure> {
        self.driver.advance(now, controller)?;
        if let (Some(kept), Some(token)) = (&mut self.token, self.driver.session().token())
            && kept.get() != token
            && let Err(error) = kept.set(token)
        {
            eprintln!("warning: a restart will not find this seat again: {error:#}");
        }
        Ok(())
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
