//! Deterministic numbers, state and worlds: all of instep that the rules of a game touch, and
//! nothing of the network. Games use it through the `instep` crate.
//!
//! | Module | Holds |
//! |---|---|
//! | [`num`] | [`Fx`], [`Vec2`], [`Angle`], [`Rect`], [`Vec3`], [`Quat`] |
//! | [`state`] | [`State`], its encoding, and layouts that read it by field name |
//! | [`asset`] | [`Assets`], and their files |
//! | `game`, `netplay` | the traits [`Game`] and [`Entity`], and a game's choices about the network |
//! | `world` | [`World`], [`Phases`], [`Cx`], [`Query`], snapshots, the interest cut |
//! | `edition` | the versions of what a tick computes, which keep old replays playing |
//! | `input` | [`Input`], [`Pad`] and their history |
//! | `id`, `chance`, `tick`, `seat` | [`Id`], [`Chance`], [`Tick`] and [`Timer`], [`Seat`] |
//! | `record` | [`TickInput`], [`TickOutput`], and the [`Journal`] of confirmed ticks |
//! | `picture` | [`Picture`] and [`CueEvent`]: what a match hands to a view |
//! | `text` | [`decode_text`], for every file that people type |
//! | `dump` | [`Dump`]: a snapshot read by field name, without the game |
//! | `rules` | [`Rules`]: a game with its type erased, for netcode and tools |
//! | `scenario` | [`Scenario`]: a match in a test, driven by hand |

// Lets the derive name this crate from inside it.
extern crate self as instep_core;

pub mod asset;
mod chance;
mod dump;
mod edition;
mod game;
mod id;
mod input;
mod netplay;
pub mod num;
mod picture;
pub mod prelude;
mod record;
mod rules;
mod scenario;
mod seat;
pub mod state;
mod text;
mod tick;
mod world;

pub use asset::{AssetError, Assets, Catalog, Files, Folder, Handle};
pub use chance::Chance;
pub use dump::{Difference, Dump, DumpedEntity};
pub use edition::Edition;
pub use game::{Entity, Game};
pub use id::{AnyId, Id};
pub use input::{Button, Controls, Input, MAX_INPUT_BYTES, Opposites, Pad};
pub use netplay::{Interest, Lag, Netplay, Outage, Pacing};
pub use num::{Angle, Fx, Quat, Rect, Vec2, Vec3};
pub use picture::{CueEvent, CueStage, Easing, Picture};
pub use record::{
    Arrivals, Encoded, Journal, MatchId, Origin, RawCue, SeatChange, SentMessage, TickInput,
    TickOutput, WorldHash, encode,
};
pub use rules::{GameLayout, Identity, KindLayout, Mismatch, Rules, SettingsError};
pub use scenario::Scenario;
pub use seat::{Presence, Seat, SeatKey};
pub use state::State;
pub use text::decode_text;
pub use tick::{Tick, Timer};
pub use world::{
    AnyWorld, Cx, Group, Hook, KindList, KindVisitor, Kinds, MAX_WORLD_BYTES, Names, NearestFirst,
    Phase, Phases, Place, Query, Traits, World,
};
