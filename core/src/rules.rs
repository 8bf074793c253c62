//! A game known only at run time, and what identifies it to peers and replays.

use std::sync::Arc;
use std::time::Duration;

use serde::{Deserialize, Serialize};
use xxhash_rust::xxh3::xxh3_64;

use crate::state::{self, DecodeError, FormerNames, Layout, Unstored};
use crate::world::head_layout;
use crate::{
    AnyWorld, AssetError, Assets, Encoded, Entity, Files, Game, Input, Netplay, Pad, State, World,
    encode,
};

/// What must be equal for two programs to compute the same match.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[non_exhaustive]
pub struct Identity {
    /// [`Game::NAME`].
    pub game: String,
    /// [`Game::RULES`].
    pub rules: u32,
    /// [`Game::TICK_RATE`].
    pub tick_rate: u32,
    /// A hash of the [`GameLayout`].
    pub layout: u64,
    /// A hash of the assets' values, however their files are spaced or commented.
    pub assets: u64,
}

/// How another program's [`Identity`] differs from this one's.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize, thiserror::Error)]
#[non_exhaustive]
#[allow(missing_docs, reason = "the messages say it")]
pub enum Mismatch {
    #[error("it is {theirs:?}, and this is {ours:?}")]
    Game { theirs: String, ours: String },
    #[error("it has {game} rules {theirs}, and this build has rules {ours}")]
    Rules {
        game: String,
        theirs: u32,
        ours: u32,
    },
    #[error("it runs {theirs} ticks a second, and this build runs {ours}")]
    TickRate { theirs: u32, ours: u32 },
    #[error("its entities, inputs or settings have other fields than in this build")]
    Layout,
    #[error("its assets differ from this build's")]
    Assets,
}

impl Identity {
    /// Checks that `theirs` computes the same matches.
    ///
    /// # Errors
    /// The most telling difference.
    pub fn check(&self, theirs: &Self) -> Result<(), Mismatch> {
        Err(if self.game != theirs.game {
            Mismatch::Game {
                theirs: theirs.game.clone(),
                ours: self.game.clone(),
            }
        } else if self.rules != theirs.rules {
            Mismatch::Rules {
                game: self.game.clone(),
                theirs: theirs.rules,
                ours: self.rules,
            }
        } else if self.tick_rate != theirs.tick_rate {
            Mismatch::TickRate {
                theirs: theirs.tick_rate,
                ours: self.tick_rate,
            }
        } else if self.layout != theirs.layout {
            Mismatch::Layout
        } else if self.assets != theirs.assets {
            Mismatch::Assets
        } else {
            return Ok(());
        })
    }
}

/// The layouts of one kind of entity.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[non_exhaustive]
pub struct KindLayout {
    /// The kind's name.
    pub name: String,
    /// Its fields.
    pub entity: Layout,
    /// What can be sent to it.
    pub message: Layout,
    #[doc(hidden)]
    #[serde(skip)]
    pub was: Unstored<FormerNames>,
}

impl KindLayout {
    pub(crate) fn of<G: Game, E: Entity<G>>() -> Self {
        Self {
            name: E::NAME.to_owned(),
            entity: E::layout(),
            message: E::Message::layout(),
            was: Unstored(E::WAS),
        }
    }
}

/// All that is needed to read a game's snapshots and inputs by field name, without its code.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[non_exhaustive]
pub struct GameLayout {
    /// What a snapshot holds before its entities: the tick, seed, settings and seats.
    pub head: Layout,
    /// The kinds of entity, in order.
    pub kinds: Vec<KindLayout>,
    /// [`Game::Input`].
    pub input: Layout,
    /// [`Game::Player`].
    pub player: Layout,
    /// [`Game::Settings`].
    pub settings: Layout,
}

/// Why settings were refused. The message says what would be accepted.
#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error)]
#[error("{0}")]
pub struct SettingsError(pub(crate) String);

/// A [`Game`] with its assets loaded and its type erased. Cheap to clone.
#[derive(Clone)]
pub struct Rules(Arc<Loaded>);

struct Loaded {
    identity: Identity,
    layout: GameLayout,
    netplay: Netplay,
    oldest: u32,
    input_history: u32,
    assets_layout: fn() -> Layout,
    cue_layout: fn() -> Layout,
    assets_size: usize,
    files: Files,
    neutral_input: Encoded,
    default_settings: Vec<u8>,
    default_player: Vec<u8>,
    game: Box<dyn AnyGame>,
}

impl Rules {
    /// Loads the assets of `G`.
    ///
    /// # Errors
    /// If an asset is wrong.
    pub fn of<G: Game>() -> Result<Self, AssetError> {
        Self::with_files::<G>(&G::FOLDER.open(G::NAME)?)
    }

    /// Reads the assets of `G` from these files, in place of its own.
    ///
    /// # Errors
    /// If an asset is wrong.
    pub fn with_files<G: Game>(files: &Files) -> Result<Self, AssetError> {
        let assets = Arc::new(G::Assets::read(files)?);
        Ok(Self::new::<G>(G::RULES, assets, files.clone()))
    }

    /// The rules of `G` with these assets.
    pub fn with_assets<G: Game>(assets: G::Assets) -> Self {
        Self::new::<G>(G::RULES, Arc::new(assets), Files::default())
    }

    fn new<G: Game>(version: u32, assets: Arc<G::Assets>, files: Files) -> Self {
        const {
            assert!(
                G::TICK_RATE >= 1 && G::TICK_RATE <= 240,
                "`TICK_RATE` is from 1 to 240"
            );
            assert!(
                is_name(G::NAME),
                "a game's `NAME` is 1 to 255 lower-case letters, digits, hyphens and underscores"
            );
            assert!(G::NETPLAY.seats() > 0, "a game needs at least one seat");
            assert!(
                G::OLDEST_RULES <= G::RULES,
                "`OLDEST_RULES` is at most `RULES`"
            );
        };
        let layout = GameLayout {
            head: head_layout::<G>(),
            kinds: World::<G>::kind_layouts(),
            input: G::Input::layout(),
            player: G::Player::layout(),
            settings: G::Settings::layout(),
        };
        let encoded = state::to_bytes(&*assets);
        let identity = Identity {
            game: G::NAME.to_owned(),
            rules: version,
            tick_rate: G::TICK_RATE,
            layout: layout.hash(),
            assets: xxh3_64(&encoded),
        };
        Self(Arc::new(Loaded {
            identity,
            layout,
            netplay: G::NETPLAY,
            oldest: G::OLDEST_RULES,
            input_history: G::INPUT_HISTORY,
            assets_layout: G::Assets::layout,
            cue_layout: G::Cue::layout,
            assets_size: encoded.len(),
            files,
            neutral_input: encode(&G::Input::default()),
            default_settings: state::to_bytes(&G::Settings::default()),
            default_player: state::to_bytes(&G::Player::default()),
            game: Box::new(Typed::<G> { assets, version }),
        }))
    }

    /// What peers and replays must have in common with this build.
    pub fn identity(&self) -> &Identity {
        &self.0.identity
    }

    /// [`Game::NAME`].
    pub fn name(&self) -> &str {
        &self.0.identity.game
    }

    /// [`Game::TICK_RATE`].
    pub fn tick_rate(&self) -> u32 {
        self.0.identity.tick_rate
    }

    /// How many whole ticks fit in `duration`.
    #[doc(hidden)]
    pub fn ticks_in(&self, duration: Duration) -> u32 {
        (duration.as_millis() * u128::from(self.tick_rate()) / 1000)
            .try_into()
            .unwrap_or(u32::MAX)
    }

    /// The game's types, by field name.
    #[doc(hidden)]
    pub fn layout(&self) -> &GameLayout {
        &self.0.layout
    }

    /// [`Game::NETPLAY`].
    pub fn netplay(&self) -> &Netplay {
        &self.0.netplay
    }

    /// The encoded default of [`Game::Settings`].
    pub fn default_settings(&self) -> &[u8] {
        &self.0.default_settings
    }

    /// The encoded default of [`Game::Player`].
    pub fn default_player(&self) -> &[u8] {
        &self.0.default_player
    }

    /// The encoded default of [`Game::Input`].
    #[doc(hidden)]
    pub fn neutral_input(&self) -> &[u8] {
        &self.0.neutral_input
    }

    /// [`Input::held`] of an encoded input.
    #[doc(hidden)]
    pub fn held_input(&self, input: &[u8]) -> Encoded {
        self.0.game.held_input(input)
    }

    /// For how many ticks a silent player is guessed to hold their input, before the guess is neutral.
    #[doc(hidden)]
    pub fn guessed_hold(&self) -> u32 {
        self.ticks_in(Duration::from_millis(500))
    }

    /// The type of [`Game::Cue`].
    #[doc(hidden)]
    pub fn cue_layout(&self) -> Layout {
        (self.0.cue_layout)()
    }

    /// [`Input::from_pad`], encoded.
    #[doc(hidden)]
    pub fn input_from_pad(&self, pad: Pad) -> Encoded {
        self.0.game.input_from_pad(pad)
    }

    /// Checks encoded settings without starting a match.
    ///
    /// # Errors
    /// If they do not decode, or [`Game::check_settings`] refuses them.
    pub fn check_settings(&self, settings: &[u8]) -> Result<(), SettingsError> {
        self.0.game.check_settings(settings)
    }

    /// The world at tick 0 of a match with these encoded settings.
    ///
    /// # Errors
    /// As [`check_settings`](Self::check_settings).
    pub fn start(&self, seed: u64, settings: &[u8]) -> Result<Box<dyn AnyWorld>, SettingsError> {
        self.0.game.start(seed, settings)
    }

    /// The world in a snapshot.
    ///
    /// # Errors
    /// If the bytes are not a snapshot of this game.
    pub fn restore(&self, snapshot: &[u8]) -> Result<Box<dyn AnyWorld>, DecodeError> {
        self.0.game.restore(snapshot)
    }
}

/// What replays need, to hold a match's assets and to play it as it was.
#[doc(hidden)]
impl Rules {
    pub fn oldest_version(&self) -> u32 {
        self.0.oldest
    }

    pub fn input_history(&self) -> u32 {
        self.0.input_history
    }

    /// The files that the assets were read from.
    pub fn files(&self) -> &Files {
        &self.0.files
    }

    pub fn assets_layout(&self) -> Layout {
        (self.0.assets_layout)()
    }

    /// The length of [`encoded_assets`](Self::encoded_assets).
    pub fn assets_size(&self) -> usize {
        self.0.assets_size
    }

    pub fn encoded_assets(&self) -> Vec<u8> {
        self.0.game.encoded_assets()
    }

    /// These rules at another version and, if given, with other encoded assets.
    pub fn as_of(&self, version: u32, assets: Option<&[u8]>) -> Result<Self, DecodeError> {
        self.0.game.as_of(version, assets)
    }

    /// The rules that `world` follows, which are older than these if it came out of a replay.
    pub fn followed_by(&self, world: &dyn AnyWorld) -> Self {
        (self.0.game.other_rules_of(world)).unwrap_or_else(|| self.clone())
    }
}

/// Whether `name` can stand as it is in a link, a file's name and a replay's header.
const fn is_name(name: &str) -> bool {
    let mut rest = name.as_bytes();
    while let [b'a'..=b'z' | b'0'..=b'9' | b'-' | b'_', after @ ..] = rest {
        rest = after;
    }
    rest.is_empty() && matches!(name.len(), 1..=255)
}

impl std::fmt::Debug for Rules {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        f.debug_tuple("Rules").field(self.identity()).finish()
    }
}

impl GameLayout {
    fn hash(&self) -> u64 {
        // Messages never outlive a tick, so their layouts do not bear on any stored byte.
        let kinds: Vec<_> = self.kinds.iter().map(|kind| &kind.entity).collect();
        xxh3_64(&postcard::to_stdvec(&(&self.head, kinds)).expect("a layout serialises"))
    }
}

trait AnyGame: Send + Sync {
    fn held_input(&self, input: &[u8]) -> Encoded;
    fn input_from_pad(&self, pad: Pad) -> Encoded;
    fn check_settings(&self, settings: &[u8]) -> Result<(), SettingsError>;
    fn start(&self, seed: u64, settings: &[u8]) -> Result<Box<dyn AnyWorld>, SettingsError>;
    fn restore(&self, snapshot: &[u8]) -> Result<Box<dyn AnyWorld>, DecodeError>;
    fn encoded_assets(&self) -> Vec<u8>;
    fn as_of(&self, version: u32, assets: Option<&[u8]>) -> Result<Rules, DecodeError>;
    fn other_rules_of(&self, world: &dyn AnyWorld) -> Option<Rules>;
}

struct Typed<G: Game> {
    assets: Arc<G::Assets>,
    version: u32,
}

impl<G: Game> Typed<G> {
    fn settings(&self, bytes: &[u8]) -> Result<G::Settings, SettingsError> {
        let settings = state::from_bytes(bytes).map_err(|error| {
            SettingsError(format!("these are not settings of {}: {error}", G::NAME))
        })?;
        G::check_settings(&settings, &self.assets).map_err(SettingsError)?;
        Ok(settings)
    }
}

impl<G: Game> AnyGame for Typed<G> {
    fn held_input(&self, input: &[u8]) -> Encoded {
        encode(
            &state::from_bytes::<G::Input>(input)
                .unwrap_or_default()
                .held(),
        )
    }

    fn input_from_pad(&self, pad: Pad) -> Encoded {
        encode(&G::Input::from_pad(pad))
    }

    fn check_settings(&self, settings: &[u8]) -> Result<(), SettingsError> {
        self.settings(settings).map(drop)
    }

    fn start(&self, seed: u64, settings: &[u8]) -> Result<Box<dyn AnyWorld>, SettingsError> {
        Ok(Box::new(World::<G>::of_version(
            self.version,
            seed,
            self.settings(settings)?,
            Arc::clone(&self.assets),
        )))
    }

    fn restore(&self, snapshot: &[u8]) -> Result<Box<dyn AnyWorld>, DecodeError> {
        let mut world = World::<G>::from_snapshot(snapshot, Arc::clone(&self.assets))?;
        world.set_rules_version(self.version);
        Ok(Box::new(world))
    }

    fn encoded_assets(&self) -> Vec<u8> {
        state::to_bytes(&*self.assets)
    }

    fn as_of(&self, version: u32, assets: Option<&[u8]>) -> Result<Rules, DecodeError> {
        let assets = match assets {
            Some(bytes) => Arc::new(state::from_bytes(bytes)?),
            None => Arc::clone(&self.assets),
        };
        Ok(Rules::new::<G>(version, assets, Files::default()))
    }

    fn other_rules_of(&self, world: &dyn AnyWorld) -> Option<Rules> {
        let world = world.typed::<G>();
        let (version, assets) = (world.rules_version(), world.shared_assets());
        (version != self.version || !Arc::ptr_eq(assets, &self.assets))
            .then(|| Rules::new::<G>(version, Arc::clone(assets), Files::default()))
    }
}

#[test]
fn a_name_is_safe_in_links_and_paths() {
    assert!(["racer", "tug-of-war", "my_game2"].into_iter().all(is_name));
    assert!(!["", "Racer", "a b", "../a", "a?b"].into_iter().any(is_name));
}
