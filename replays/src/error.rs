//! Why a file cannot be read or played.

use std::panic::{AssertUnwindSafe, catch_unwind};

use instep_core::state::DecodeError;
use instep_core::{AnyWorld, Mismatch, Tick};

const STILL_READ: &str = "`replay info`, `show` and `diff` still read its snapshots; to play it, use the build that recorded it";

/// Why a file cannot be read or played. The messages read well after the file's name and a colon.
#[derive(Debug, thiserror::Error)]
#[non_exhaustive]
#[allow(missing_docs, reason = "the messages say it")]
pub enum ReplayError {
    #[error(transparent)]
    Io(#[from] std::io::Error),
    #[error("it is not an instep replay")]
    NotAReplay,
    #[error(
        "it is in replay format {0}, and this build reads format {ours}; use a newer instep",
        ours = crate::VERSION
    )]
    NewerFormat(u16),
    #[error(
        "its ticks were computed by edition {0} of instep, which this build does not know; use a newer instep.\n`replay info`, `show` and `diff` still read its snapshots"
    )]
    NewerEdition(u8),
    #[error(
        "it ends before its first world: it is cut short, or its peer never got into the match"
    )]
    NoMatch,
    #[error("it is damaged at byte {at}: {cause}")]
    Damaged { at: usize, cause: String },
    #[error("it claims {claimed} bytes for {what}, and the limit is {limit}")]
    TooLarge {
        what: &'static str,
        claimed: u64,
        limit: usize,
    },
    #[error("it has more than {0} joins, leaves, breaks and desyncs, which is the limit")]
    TooManyEvents(usize),
    #[error("{mismatch}.\n{STILL_READ}")]
    #[non_exhaustive]
    OtherBuild { mismatch: Mismatch },
    #[error(
        "it has {game} rules {theirs}, and this build has rules {ours} and plays none before {oldest}, its `OLDEST_RULES`.\n{STILL_READ}"
    )]
    #[non_exhaustive]
    OlderRules {
        game: String,
        theirs: u32,
        ours: u32,
        oldest: u32,
    },
    #[error("it does not fit this build's types: {0}.\n{STILL_READ}")]
    OtherFields(String),
    #[error(
        "its assets differ from this build's, and it does not hold them: they belong in `{0}`, beside it or among the game's assets.\n{STILL_READ}"
    )]
    MissingAssets(String),
    #[error("the assets that it names cannot be read from {file}: {cause}")]
    #[non_exhaustive]
    UnreadableAssets { file: String, cause: String },
    #[error(
        "its ticks from {tick} on cannot be checked: its hashes cover {gone}, which this build no longer has, and it stores no later world to compare the rest with"
    )]
    #[non_exhaustive]
    Uncheckable { tick: Tick, gone: String },
    #[error("it plays, but cannot go on with this build's assets: {0}")]
    CannotResume(String),
    #[error("it has no tick {tick}: it runs from tick {first} to {last}")]
    NoSuchTick { tick: Tick, first: Tick, last: Tick },
    #[error("it has no tick {tick}: its peer was out of the room until tick {resumes}")]
    InBreak { tick: Tick, resumes: Tick },
    #[error(
        "it has no snapshot of tick {tick}, and this build cannot play it; the nearest is of tick {nearest}"
    )]
    NotStored { tick: Tick, nearest: Tick },
    #[error(
        "it does not play as recorded: on tick {tick} this build's world has another hash than the one stored.\n\
         The rules have changed without a new `RULES`, or are not deterministic. `replay verify` says what differs; to play it, use the build that recorded it"
    )]
    PlaysDifferently { tick: Tick },
    #[error("the rules panic on tick {tick} of it: {message}")]
    Panicked { tick: Tick, message: String },
    #[error("its world cannot be read by field: {0}")]
    Unreadable(DecodeError),
    #[error("the two have no tick in common that both have a hash of")]
    NothingInCommon,
}

impl ReplayError {
    pub(crate) fn damaged(at: usize, cause: impl ToString) -> Self {
        Self::Damaged {
            at,
            cause: cause.to_string(),
        }
    }
}

/// Runs some of the rules, and returns the message if they panic.
///
/// A file can hold any world that decodes, also one that the rules would never make.
#[doc(hidden)]
pub fn contained<T>(rules: impl FnOnce() -> T) -> Result<T, String> {
    catch_unwind(AssertUnwindSafe(rules)).map_err(|panic| {
        let text = panic.downcast_ref::<String>().map(String::as_str);
        text.or(panic.downcast_ref::<&str>().copied())
            .unwrap_or_default()
            .to_owned()
    })
}

/// Does `steps` to `world`, and blames a panic on the tick that it was computing.
pub(crate) fn stepping(
    world: &mut dyn AnyWorld,
    steps: impl FnOnce(&mut dyn AnyWorld),
) -> Result<(), ReplayError> {
    contained(|| steps(world)).map_err(|message| ReplayError::Panicked {
        tick: world.tick(),
        message,
    })
}
