//! The window around a view, natively and in the page. Games reach it through the `instep` crate.
//!
//! | Module | Holds |
//! |---|---|
//! | `window`, `assets` | the [`Window`], which outlives matches, and its files as they change |
//! | `setup`, `playing`, `running` | a [`Setup`], the [`Match`] that it starts, and what is behind that |
//! | `devices`, `audio` | from keys and gamepads to one pad a tick; sound |
//! | [`stock`], `overlay`, `help`, `seats`, `training` | the stock shell, and what it draws over the game |
//! | `viewer` | the replay viewer |
//! | `native`, `web` | the loop of frames, and what only one of the two has |

#![warn(clippy::print_stderr)]

mod assets;
mod audio;
mod conf;
mod devices;
mod help;
mod overlay;
#[cfg_attr(target_arch = "wasm32", path = "web.rs")]
#[cfg_attr(not(target_arch = "wasm32"), path = "native/mod.rs")]
pub mod platform;
mod playing;
mod running;
mod seats;
mod setup;
pub mod stock;
#[cfg(test)]
#[path = "../../peer/src/test_game.rs"]
pub mod test_game;
mod training;
mod viewer;
mod window;

pub use audio::Volumes;
pub use playing::{Match, Status};
pub use setup::Setup;
pub use viewer::OpenFile;
pub use window::{Error, RunShell, Shell, Window, runner_of};
