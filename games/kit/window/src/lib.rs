//! The window around a view, natively and in the page. Games reach it through the `instep` crate.
//!
//! | Module | Holds |
//! |---|---|
//! | `window`, `assets` | the [`Window`], which outlives matches, and its files as they change |
//! | `playing`, `running` | the [`Match`] that a [`Setup`] starts, and what is behind that |
//! | `devices`, `controls`, `audio` | from keys and gamepads to one pad a tick; sound |
//! | [`stock`], `overlay`, `seats`, `rematch`, `training` | the stock shell, and what it shows with the game |
//! | `viewer` | the replay viewer |
//! | `native`, `web` | the loop of frames, and what only one of the two has |

#![warn(clippy::print_stderr)]

// What `derive(State)` names, in the game that the viewer's tests share with those of replays.
#[cfg(all(test, feature = "viewer"))]
extern crate instep_core as instep;

mod assets;
mod audio;
mod conf;
mod controls;
mod devices;
mod overlay;
#[cfg_attr(target_arch = "wasm32", path = "web/mod.rs")]
#[cfg_attr(not(target_arch = "wasm32"), path = "native/mod.rs")]
pub mod platform;
mod playing;
mod rematch;
mod running;
mod seats;
pub mod stock;
#[cfg(test)]
#[path = "../../peer/src/test_game.rs"]
pub mod test_game;
mod training;
#[cfg(feature = "viewer")]
mod viewer;
mod window;

pub use audio::Volumes;
pub use instep_peer::{Error, Setup, Status};
pub use playing::Match;
#[cfg(feature = "viewer")]
pub use viewer::OpenFile;
pub use window::{RunShell, Shell, Window, runner_of};
