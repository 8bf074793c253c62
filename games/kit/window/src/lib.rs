//! The window around a view, natively and in the page. Games reach it through the `instep` crate.
//!
//! | Module | Holds |
//! |---|---|
//! | `devices`, `audio` | from keys and gamepads to one pad a tick; sound |
//! | `overlay`, `menu`, `training` | what is drawn over the game, and its keys |
//! | `shell` | one frame: devices in, match on, picture and sound out |
//! | `viewer` | the replay viewer |
//! | `native`, `web` | the loop of frames, and what only one of the two has |

#![warn(clippy::print_stderr)]

mod audio;
mod devices;
mod menu;
mod overlay;
#[cfg_attr(target_arch = "wasm32", path = "web.rs")]
#[cfg_attr(not(target_arch = "wasm32"), path = "native/mod.rs")]
mod platform;
mod setup;
mod shell;
#[cfg(test)]
#[path = "../../peer/src/test_game.rs"]
pub mod test_game;
mod training;
mod viewer;

pub use platform::*;
pub use shell::Shell;
pub use viewer::OpenFile;
