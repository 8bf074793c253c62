//! Deterministic multiplayer games with rollback, in the browser and native: the one crate that a
//! game depends on.
//!
//! | Part | For | Feature |
//! |---|---|---|
//! | [`prelude`] | the rules: [`Game`], [`Entity`], [`State`], [`Fx`] | |
//! | `physics` | bodies, joints, contacts and ray casts | `physics` |
//! | `physics3d` | the same in 3D, with vehicles and tracks | `physics3d` |
//! | `fighting` | commands, frame data, cancels and hit stop | `fighting` |
//! | `view` | drawing, sound and devices | `window` |
//! | `import` | sprites and maps for the rules; the feature also lets a view draw them, and use sound files and fonts | `assets` |
//! | `import::Model`, `view::Scene` | glTF models for the rules, and drawn in light and shadow | `models` |
//! | `shell` | title screens and menus around matches | `window` |
//! | `main`, [`App`] | the command line and the page | `server` adds `serve` and `export`, and `bench` its command |
//! | [`net`] | driving a match from a loop of your own | `relay` adds rooms of a server; `online` also native WebRTC, LAN and ggrs |
//! | [`replay`] | recording, playing and checking matches, also in tests | |
//!
//! What this crate shows is instep's whole API. The crates behind it, `instep-core` and the rest,
//! have none of their own, and neither have items that are hidden from these pages.

mod app;
pub mod net;
#[cfg_attr(target_arch = "wasm32", path = "web.rs")]
#[cfg_attr(not(target_arch = "wasm32"), path = "native.rs")]
mod platform;
pub mod replay;
#[cfg(feature = "window")]
pub mod shell;
#[cfg(feature = "window")]
mod window;

pub use app::App;
pub use instep_core::num::ParseFxError;
#[doc(inline)]
pub use instep_core::prelude;
pub use instep_core::{
    AnyWorld, Arrivals, Encoded, Group, Identity, Journal, Kinds, MAX_INPUT_BYTES, MatchId,
    Mismatch, Origin, Quat, Query, RawCue, Rules, SeatChange, SeatKey, SettingsError, TickInput,
    TickOutput, Traits, Vec3, WorldHash, encode, state,
};
#[doc(hidden)]
pub use instep_core::{Place, num};
#[cfg(feature = "fighting")]
#[doc(inline)]
pub use instep_fighting as fighting;
#[cfg(feature = "assets")]
#[doc(inline)]
pub use instep_import as import;
pub use instep_peer::{Driver, Link, LinkError};
#[cfg(feature = "physics")]
pub use instep_physics as physics;
#[cfg(feature = "physics3d")]
pub use instep_physics3d as physics3d;
#[cfg(feature = "window")]
#[doc(inline)]
pub use instep_view as view;
#[doc(inline)]
pub use prelude::*;
#[cfg(feature = "window")]
pub use window::main;
