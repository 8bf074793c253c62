//! The choices that are made before a simulated room starts.

use instep_core::{AnyWorld, Interest, Journal, Lag, Rules, State, state};

use super::{Link, PeerId, Sim};
use crate::room::{Bug, ConfigError};
use crate::{Bots, Controller, RoomConfig};

/// Which peers get links to each other as they arrive. Rooms route over whatever links there are.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
#[non_exhaustive]
pub enum Topology {
    /// Everybody to everybody.
    #[default]
    Mesh,
    /// This many seatless hosts to each other, and everybody else to one of them. When that one is
    /// gone they move to another.
    Hosts(u32),
    /// Nobody: the test makes each link with [`Sim::connect`].
    Manual,
}

/// A [`Sim`] that has yet to start. [`with_players`](Self::with_players) starts it.
#[must_use]
pub struct Setup {
    pub(super) rules: Rules,
    pub(super) link: Link,
    pub(super) seed: u64,
    pub(super) topology: Topology,
    pub(super) expected: u32,
    pub(super) bug: Option<Bug>,
    pub(super) controllers: Box<dyn FnMut(PeerId) -> Box<dyn Controller>>,
    pub(super) journals: Box<dyn FnMut(PeerId) -> Box<dyn Journal>>,
    settings: Vec<u8>,
    save: Option<Box<dyn AnyWorld>>,
    lag: Lag,
    interest: Interest,
    tells_arrivals: bool,
}

impl Setup {
    /// A mesh of peers on `link`, played by the game's bot, with seed 0 and the game's defaults.
    pub fn new(rules: Rules, link: Link) -> Self {
        Self {
            link,
            seed: 0,
            topology: Topology::Mesh,
            expected: 0,
            bug: None,
            controllers: Box::new(|_| Box::new(Bots)),
            journals: Box::new(|_| Box::new(())),
            settings: rules.default_settings().to_vec(),
            save: None,
            lag: rules.netplay().lag(),
            interest: rules.netplay().interest(),
            tells_arrivals: false,
            rules,
        }
    }

    /// Seeds the match and the network. The same seed gives the same run.
    pub fn with_seed(self, seed: u64) -> Self {
        Self { seed, ..self }
    }

    /// Sets who is linked to whom.
    pub fn with_topology(self, topology: Topology) -> Self {
        Self { topology, ..self }
    }

    /// Keeps numbers free for this many later arrivals, so that the hosts' come after theirs.
    #[doc(hidden)]
    pub fn with_arrivals_expected(self, expected: u32) -> Self {
        Self { expected, ..self }
    }

    /// Sets the game's settings.
    pub fn with_settings(self, settings: &impl State) -> Self {
        self.with_encoded_settings(state::to_bytes(settings))
    }

    /// Sets the game's settings from their encoding.
    pub fn with_encoded_settings(self, settings: Vec<u8>) -> Self {
        Self { settings, ..self }
    }

    /// Has whoever starts the match resume this world.
    pub fn with_save(self, world: Box<dyn AnyWorld>) -> Self {
        Self {
            save: Some(world),
            ..self
        }
    }

    /// Sets every peer's local lag.
    pub fn with_lag(self, lag: Lag) -> Self {
        Self { lag, ..self }
    }

    /// Sets how much of the world every peer predicts.
    pub fn with_interest(self, interest: Interest) -> Self {
        Self { interest, ..self }
    }

    /// Gives every peer [`RoomConfig::with_arrivals`].
    pub fn with_arrivals(self) -> Self {
        Self {
            tells_arrivals: true,
            ..self
        }
    }

    /// Sets who plays on each peer.
    pub fn with_controllers<C: Controller + 'static>(
        self,
        mut make: impl FnMut(PeerId) -> C + 'static,
    ) -> Self {
        Self {
            controllers: Box::new(move |peer| Box::new(make(peer))),
            ..self
        }
    }

    /// Gives each peer a journal, such as a recorder. It is dropped with the [`Sim`].
    pub fn with_journals<J: Journal + 'static>(
        self,
        mut make: impl FnMut(PeerId) -> J + 'static,
    ) -> Self {
        Self {
            journals: Box::new(move |peer| Box::new(make(peer))),
            ..self
        }
    }

    /// Plants a fault in every peer's protocol, which the checker should then catch.
    #[doc(hidden)]
    pub fn with_bug(self, bug: Bug) -> Self {
        Self {
            bug: Some(bug),
            ..self
        }
    }

    /// Starts the room, with this many players seated from the first tick. In a game with a queue,
    /// those past its seats arrive at once and wait.
    ///
    /// # Errors
    /// If the game has fewer seats and no queue, or refuses the settings.
    pub fn start(self, players: u8) -> Result<Sim, ConfigError> {
        Sim::start(self, players)
    }

    /// [`start`](Self::start), for tests.
    ///
    /// # Panics
    /// Where that gives an error.
    #[track_caller]
    pub fn with_players(self, players: u8) -> Sim {
        self.start(players).expect("the room cannot start")
    }

    pub(super) fn config(&self, entropy: u64) -> RoomConfig {
        let mut config = RoomConfig::new(self.rules.clone(), entropy)
            .with_known_keys()
            .with_seed(self.seed)
            .with_encoded_settings(self.settings.clone())
            .with_lag(self.lag)
            .with_interest(self.interest);
        config.tells_arrivals = self.tells_arrivals;
        match &self.save {
            Some(world) => config.with_save(world.duplicate()),
            None => config,
        }
    }
}
