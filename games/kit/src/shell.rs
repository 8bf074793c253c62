//! A game's own screens around its matches: `use instep::shell::*` in the module that has them.
//!
//! | Part | For |
//! |---|---|
//! | [`Shell`] | the one function that draws those screens |
//! | [`Window`] | what outlives a match: devices, sound, settings, [`Rooms`] |
//! | [`Setup`], [`Match`], [`Status`] | starting a match, playing it, and showing how it goes |
//! | [`stock`] | the stock shell, and each of its overlays |
//!
//! This module holds [`view`](crate::view) too.

pub use instep_netcode::{Companion, Notice, PeerReport};
pub use instep_peer::{Link, OpenRoom, Rooms};
pub use instep_replay::Replay;
pub use instep_view::macroquad::window::next_frame;
#[doc(no_inline)]
pub use instep_view::*;
pub use instep_window::{Error, Match, Setup, Shell, Status, Volumes, Window, stock};
