//! What a peer decides before it enters a room.

use instep_core::{
    AnyWorld, Edition, Interest, Lag, MAX_WORLD_BYTES, MatchId, Rules, SettingsError, State, state,
};

use instep_core::state::DecodeError;

use super::roster::{Application, MAX_LOCAL_PLAYERS, MAX_NAME_BYTES, MAX_PLAYER_BYTES};
use crate::keys::{self, SeatToken, Signer, SpentToken};
use crate::transport::Role;

/// A [`RoomConfig`] asks for something that cannot be.
#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error)]
#[non_exhaustive]
#[allow(missing_docs, reason = "the messages say it")]
pub enum ConfigError {
    #[error(transparent)]
    Settings(#[from] SettingsError),
    #[error("one peer can have 1 to {most} players of this game, not {asked}")]
    LocalPlayers { asked: usize, most: usize },
    #[error("a player's name and other values take {0} bytes, and the limit is {MAX_PLAYER_BYTES}")]
    PlayerTooLarge(usize),
    #[error("cannot start with {asked} players, as the game has {seats} seats")]
    Gather { asked: u8, seats: u8 },
    #[error(
        "the world takes {} MiB, and the limit for a room is {}; start with fewer or smaller entities",
        .0.div_ceil(1 << 20),
        MAX_WORLD_BYTES >> 20
    )]
    WorldTooLarge(usize),
    #[error("nobody could join this world, as its snapshot does not load: {0}")]
    Unjoinable(DecodeError),
}

/// What a peer decides before it enters a room. The defaults are one player and the game's own.
pub struct RoomConfig {
    pub(crate) rules: Rules,
    pub(crate) entropy: u64,
    pub(crate) signer: Signer,
    pub(crate) token: SeatToken,
    pub(crate) spent: Option<SpentToken>,
    pub(crate) role: Role,
    pub(crate) players: Vec<Vec<u8>>,
    pub(crate) name: String,
    pub(crate) seed: u64,
    pub(crate) settings: Vec<u8>,
    pub(crate) save: Option<Box<dyn AnyWorld>>,
    pub(crate) match_id: Option<MatchId>,
    pub(crate) saves: bool,
    pub(crate) gather: u8,
    pub(crate) lag: Lag,
    pub(crate) interest: Interest,
    pub(crate) easing: bool,
    pub(crate) tells_arrivals: bool,
}

impl RoomConfig {
    /// `entropy` tells this run of the program from every other: make it random. It also seeds a
    /// match that this peer starts, so it is no secret. The peer's keys come from the system.
    pub fn new(rules: Rules, entropy: u64) -> Self {
        Self {
            entropy,
            signer: Signer::new(keys::random()),
            token: SeatToken::new(keys::random()),
            spent: None,
            role: Role::Player,
            players: vec![rules.default_player().to_vec()],
            name: String::new(),
            seed: entropy,
            settings: rules.default_settings().to_vec(),
            save: None,
            match_id: None,
            saves: false,
            gather: 0,
            lag: rules.netplay().lag(),
            interest: rules.netplay().interest(),
            easing: false,
            tells_arrivals: false,
            rules,
        }
    }

    /// Sets the token that reclaims this peer's seats.
    #[must_use]
    pub fn with_token(self, token: SeatToken) -> Self {
        Self { token, ..self }
    }

    /// Makes the keys from the entropy, so that a simulated run repeats. They are then no secret.
    #[doc(hidden)]
    #[must_use]
    pub fn with_known_keys(self) -> Self {
        Self {
            signer: Signer::simulated(keys::digest("peer", &self.entropy)),
            token: SeatToken::new(keys::digest("token", &self.entropy)),
            ..self
        }
    }

    /// Makes this peer a player, a host, or a spectator until it [sits](crate::Session::sit).
    #[must_use]
    pub fn with_role(self, role: Role) -> Self {
        Self { role, ..self }
    }

    /// Sets the local players, by the `Game::Player` that each brings.
    #[must_use]
    pub fn with_players(self, players: &[impl State]) -> Self {
        self.with_encoded_players(players.iter().map(state::to_bytes).collect())
    }

    /// [`with_players`](Self::with_players), from their encodings.
    #[must_use]
    pub fn with_encoded_players(self, players: Vec<Vec<u8>>) -> Self {
        Self { players, ..self }
    }

    /// Sets what the others call this peer. It is cut to 24 bytes.
    #[must_use]
    pub fn with_name(self, name: &str) -> Self {
        let name = name.trim();
        Self {
            name: name[..name.floor_char_boundary(MAX_NAME_BYTES)].into(),
            ..self
        }
    }

    /// Sets the seed of the match, if this peer starts it.
    #[must_use]
    pub fn with_seed(self, seed: u64) -> Self {
        Self { seed, ..self }
    }

    /// Sets the `Game::Settings` of the match, if this peer starts it.
    #[must_use]
    pub fn with_settings(self, settings: &impl State) -> Self {
        self.with_encoded_settings(state::to_bytes(settings))
    }

    /// [`with_settings`](Self::with_settings), from their encoding.
    #[must_use]
    pub fn with_encoded_settings(self, settings: Vec<u8>) -> Self {
        Self { settings, ..self }
    }

    /// Resumes this world, if this peer starts the match, which a host with a save always does. Its
    /// players are away until they return.
    #[must_use]
    pub fn with_save(self, mut world: Box<dyn AnyWorld>) -> Self {
        world.set_edition(Edition::LATEST);
        Self {
            save: Some(world),
            ..self
        }
    }

    /// Sets the identity of the match, if this peer starts it: that of the save which it resumes.
    #[must_use]
    pub fn with_match_id(self, id: MatchId) -> Self {
        Self {
            match_id: Some(id),
            ..self
        }
    }

    /// Says that this host keeps its match saved, as [`with_save`](Self::with_save) also does. Such
    /// a match gives way to another only if several people are playing that one.
    #[must_use]
    pub fn with_saving(self) -> Self {
        Self {
            saves: true,
            ..self
        }
    }

    /// Starts the match, if this peer does, only once this many players are there.
    #[must_use]
    pub fn with_gather(self, players: u8) -> Self {
        Self {
            gather: players,
            ..self
        }
    }

    /// Sets the local lag.
    #[must_use]
    pub fn with_lag(self, lag: Lag) -> Self {
        Self { lag, ..self }
    }

    /// Sets how much of the world is predicted.
    #[must_use]
    pub fn with_interest(self, interest: Interest) -> Self {
        Self { interest, ..self }
    }

    /// Tells the journal when inputs arrive, so that a replay can show what this peer
    /// [really saw](instep_core::Journal::shown).
    #[must_use]
    pub fn with_arrivals(self) -> Self {
        Self {
            tells_arrivals: true,
            ..self
        }
    }

    /// Tracks corrections for [`Picture::easing`](crate::Picture::easing), which only a peer that
    /// draws has use for.
    #[must_use]
    pub fn with_easing(self) -> Self {
        Self {
            easing: true,
            ..self
        }
    }

    pub(super) fn application(&self) -> Application {
        Application {
            saves: self.role == Role::Host && (self.saves || self.save.is_some()),
            name: self.name.clone(),
            ..Application::new(self.signer.public(), &self.players, self.token, self.spent)
        }
    }

    /// Moves on to a new token, as another peer plays with this one or because it has to be `spent`.
    pub(super) fn renew_token(&mut self, spent: Option<SpentToken>) {
        (self.token, self.spent) = (self.signer.token_after(self.token), spent);
    }

    /// The identity and the world of a match that this peer starts.
    pub(super) fn first_world(&mut self) -> (MatchId, Box<dyn AnyWorld>) {
        // Two matches may have one seed, so a new one is known by its founder too.
        let (seed, world) = match self.save.take() {
            Some(world) => (world.seed(), world),
            None => {
                let world = self.rules.start(self.seed, &self.settings);
                (
                    self.entropy ^ self.seed.rotate_left(1),
                    world.expect("the settings were checked"),
                )
            }
        };
        (self.match_id.unwrap_or(MatchId::of_seed(seed)), world)
    }

    pub(crate) fn checked(mut self) -> Result<Self, ConfigError> {
        self.rules.check_settings(&self.settings)?;
        let seats = self.rules.netplay().seats();
        let most = MAX_LOCAL_PLAYERS.min(seats.into());
        if self.role == Role::Host {
            self.players.clear();
        } else if self.role == Role::Spectator && self.players.is_empty() {
            self.players.push(self.rules.default_player().to_vec());
        } else if !(1..=most).contains(&self.players.len()) {
            return Err(ConfigError::LocalPlayers {
                asked: self.players.len(),
                most,
            });
        }
        if let Some(player) = self
            .players
            .iter()
            .find(|player| player.len() > MAX_PLAYER_BYTES)
        {
            return Err(ConfigError::PlayerTooLarge(player.len()));
        }
        if self.gather > seats {
            return Err(ConfigError::Gather {
                asked: self.gather,
                seats,
            });
        }
        self.check_joinable().map(|()| self)
    }

    /// Finds out now what the first friend to arrive otherwise would.
    fn check_joinable(&self) -> Result<(), ConfigError> {
        let snapshot = match &self.save {
            Some(world) => world.snapshot(),
            None => self.rules.start(self.seed, &self.settings)?.snapshot(),
        };
        if snapshot.len() > MAX_WORLD_BYTES {
            return Err(ConfigError::WorldTooLarge(snapshot.len()));
        }
        let restored = self.rules.restore(&snapshot);
        restored.map(drop).map_err(ConfigError::Unjoinable)
    }
}
