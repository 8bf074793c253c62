//! Small parts that a fighting game combines. All are state or assets, so they roll back and replay.
//!
//! | Module | Holds |
//! |---|---|
//! | `command` | [`Command`]: a motion and buttons, in numpad notation |
//! | `reader`, `trail` | [`CommandReader`], which tells what a player asks for, and its [`Leniency`] |
//! | `frame_data` | [`FrameData`]: a move's boxes and timing; [`Cancel`] windows |
//! | `boxes` | [`Side`], and where boxes meet: [`contact`], [`push_apart`] |
//! | `hit_stop` | [`HitStop`] |
//! | `history` | [`InputHistory`], for a training screen |

mod boxes;
mod command;
mod frame_data;
mod history;
mod hit_stop;
mod reader;
#[cfg(test)]
mod tests;
mod trail;

pub use boxes::{Side, contact, push_apart};
pub use command::Command;
pub use frame_data::{BoxKind, Cancel, FrameBox, FrameData, Frames, Phase};
pub use history::{HeldInput, InputHistory};
pub use hit_stop::HitStop;
pub use reader::{CommandReader, Leniency};
