//! Deterministic multiplayer games with rollback, in the browser and native: the one crate that a
//! game depends on.
//!
//! | Part | For | Feature |
//! |---|---|---|
//! | [`prelude`] | the rules: [`Game`], [`Entity`], [`State`], [`Fx`] | |
//! | `physics` | bodies, contacts and ray casts | `physics` |
//! | `view` | drawing, sound and devices | `window` |
//! | `main`, [`App`] | the command line and the page | `online` and `server` add commands |
//! | [`net`] | driving a match from a loop of your own | `online` adds WebRTC |
//! | [`replay`] | recording, playing and checking matches, also in tests | |
//!
//! What this crate shows is instep's whole API. The crates behind it, `instep-core` and the rest,
//! have none of their own, and neither have items that are hidden from these pages.

// Behind that API:
//
// | Module | Holds |
// |---|---|
// | `app`, `cli`, `page` | the list of games, and the two ways in: the command line and the browser |
// | `link`, `options`, `set` | what a user types: links, their options, settings |
// | `peer`, `driver`, `recording`, `files`, `platform` | a session with its transport, recording and stored token |
// | `window`, `practice`, `viewer` | the loop that draws a match, training, and the replay viewer |
// | `serve` | the HTTP server, the site, and building the wasm |
// | `rerun`, `bench` | playing a match in another process or in wasm, and the benchmarks |

// With fewer features, or in the page, parts of the shared wiring go unused.
#![cfg_attr(
    any(
        target_arch = "wasm32",
        not(all(feature = "window", feature = "server"))
    ),
    allow(dead_code, unused_imports)
)]

/// Stands in for the standard macro, which panics once nobody reads the output: a host must outlive
/// its terminal.
macro_rules! eprintln {
    ($($line:tt)*) => {{
        use std::io::Write as _;
        writeln!(std::io::stderr(), $($line)*).ok();
    }};
}

mod app;
#[cfg(all(
    feature = "bench",
    any(feature = "bench-wasm", not(target_arch = "wasm32"))
))]
mod bench;
#[cfg(not(target_arch = "wasm32"))]
mod cli;
mod driver;
#[cfg(not(target_arch = "wasm32"))]
mod files;
mod link;
pub mod net;
#[cfg(any(feature = "window", not(target_arch = "wasm32")))]
mod options;
#[cfg(all(feature = "window", target_arch = "wasm32"))]
mod page;
#[cfg(any(feature = "window", not(target_arch = "wasm32")))]
mod peer;
#[cfg(any(feature = "window", not(target_arch = "wasm32")))]
mod platform;
#[cfg(feature = "window")]
mod practice;
pub mod prelude;
#[cfg(not(target_arch = "wasm32"))]
mod recording;
pub mod replay;
mod rerun;
#[cfg(all(feature = "server", not(target_arch = "wasm32")))]
mod serve;
#[cfg(any(feature = "window", not(target_arch = "wasm32")))]
mod set;
#[cfg(test)]
mod test_game;
#[cfg(feature = "window")]
pub mod view;
#[cfg(feature = "window")]
mod viewer;
#[cfg(feature = "window")]
mod window;

pub use app::App;
#[cfg(feature = "window")]
pub use app::main;
pub use driver::Driver;
#[doc(hidden)]
pub use instep_core::num;
pub use instep_core::num::ParseFxError;
pub use instep_core::{
    AnyWorld, Encoded, Identity, Journal, Kinds, MAX_INPUT_BYTES, MatchId, Mismatch, Origin,
    RawCue, Rules, SeatChange, SeatKey, SettingsError, TickInput, TickOutput, WorldHash, encode,
    state,
};
#[cfg(feature = "physics")]
pub use instep_physics as physics;
pub use link::{Link, LinkError};
#[doc(inline)]
pub use prelude::*;
